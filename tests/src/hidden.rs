//! A machine that lacks one of its programs.

use std::path::Path;

use tempfile::TempDir;

use crate::project;

/// Run by the root of new namespaces: `/usr/bin` becomes a folder of links to the real programs.
const HIDE: &str =
    r#"mount --bind /usr/bin "$0/real" && mount --bind "$0/bin" /usr/bin && exec "$@""#;

/// A program of `/usr/bin` that a server does not find. Nothing on the machine changes.
pub struct Hidden {
    program: &'static str,
    folder: TempDir,
}

impl Hidden {
    /// Prepares a `/usr/bin` without `program`.
    pub fn new(program: &'static str) -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        let links = r#"mkdir real bin; ls /usr/bin | grep -vx "$0" | sed "s|^|$PWD/real/|" | xargs ln -st bin"#;
        run(folder.path(), &[links, program]);
        Self { program, folder }
    }

    /// For [`project::through`].
    pub fn wrapper(&self) -> [&str; 6] {
        ["unshare", "-Urm", "sh", "-c", HIDE, self.folder.path().to_str().expect("a plain path")]
    }

    /// Installs a shell script in the program's place. `$REAL` in it is the program.
    pub fn replace_with(&self, script: &str) {
        // A file that this process had open for writing could be inherited by another test's fork,
        // and be "busy" when it is run.
        let write =
            r#"printf '#!/bin/sh\nREAL=%s\n%s\n' "$PWD/real/$0" "$1" >"bin/$0"; chmod +x "bin/$0""#;
        run(self.folder.path(), &[write, self.program, script]);
    }
}

fn run(folder: &Path, script_and_arguments: &[&str]) {
    let status =
        project::bare("sh").arg("-c").args(script_and_arguments).current_dir(folder).status();
    assert!(status.expect("a shell").success());
}
