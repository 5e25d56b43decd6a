//! What is installed: desktop entries, and programs on the search path.

use std::{
    collections::{BTreeMap, HashMap},
    env, fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use deskhand_core::protocol::Launch;

const DATA: &str = "/usr/local/share:/usr/share";
const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/games";

/// What to run.
pub struct Program {
    pub path: PathBuf,
    pub arguments: Vec<String>,
}

/// An application that has a window, by its desktop entry.
#[derive(Debug, PartialEq)]
struct Entry {
    name: String,
    /// Such as "Text Editor".
    kind: Option<String>,
    /// The program and its arguments, field codes included.
    command: Vec<String>,
    listed: bool,
}

/// Every program that `launch` may mean, best first.
pub fn find(launch: &Launch) -> impl Iterator<Item = Program> {
    let (app, given) = (launch.app.trim().to_owned(), launch.args.clone());
    let wanted = app.to_lowercase();
    let plain = |name: &str| {
        let given = given.clone();
        on_path(name).map(move |path| Program { path, arguments: given.clone() })
    };
    let (exact, any_case) = (plain(&app), plain(&wanted));
    // The entries are read only if no program has that very name.
    let by_entry = std::iter::once_with(entries).flatten().filter_map(move |(id, entry)| {
        let names = [Some(&id), Some(&entry.name), entry.kind.as_ref()];
        let is_named = names.into_iter().flatten().any(|name| name.to_lowercase() == wanted);
        is_named.then(|| entry.program(&given)).flatten()
    });
    exact.chain(by_entry).chain(any_case)
}

/// The applications that a menu would show, such as `Mousepad (Text Editor)`.
pub fn list(can_run: impl Fn(&Program) -> bool) -> Vec<String> {
    let runs = |entry: &Entry| entry.listed && entry.program(&[]).is_some_and(|it| can_run(&it));
    let describe = |Entry { name, kind, .. }| match kind {
        Some(kind) if kind != name => format!("{name} ({kind})"),
        _ => name,
    };
    let mut names: Vec<_> = entries().into_values().filter(runs).map(describe).collect();
    names.sort_by_key(|name| name.to_lowercase());
    names.dedup();
    names
}

/// The user's `PATH`, then the system's: some MCP clients pass none.
pub fn search_path() -> impl Iterator<Item = PathBuf> + use<> {
    folders("PATH", SYSTEM_PATH)
}

/// The programs called `name`, or the one at that absolute path.
pub fn on_path(name: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let candidates: Vec<_> = if name.contains('/') {
        Some(PathBuf::from(name)).into_iter().filter(|it| it.is_absolute()).collect()
    } else {
        search_path().map(|folder| folder.join(name)).collect()
    };
    let runs = |file: fs::Metadata| file.is_file() && file.permissions().mode() & 0o111 != 0;
    candidates.into_iter().filter(move |path| path.metadata().is_ok_and(runs))
}

fn folders(variable: &str, system: &str) -> std::vec::IntoIter<PathBuf> {
    let (own, mut all) = (env::var_os(variable).unwrap_or_default(), Vec::new());
    for folder in env::split_paths(&own).chain(env::split_paths(system)) {
        if folder.is_absolute() && !all.contains(&folder) {
            all.push(folder);
        }
    }
    all.into_iter()
}

/// By id. An earlier folder's entry hides a later one's.
fn entries() -> BTreeMap<String, Entry> {
    let folders = folders("XDG_DATA_DIRS", DATA).rev();
    let files = folders.flat_map(|it| fs::read_dir(it.join("applications"))).flatten().flatten();
    let read = |path: &Path| {
        let id = path.file_name()?.to_str()?.strip_suffix(".desktop")?.to_owned();
        Some((id, Entry::parse(&fs::read_to_string(path).ok()?)?))
    };
    files.filter_map(|file| read(&file.path())).collect()
}

impl Entry {
    fn parse(text: &str) -> Option<Self> {
        let lines = text.lines().map(str::trim).skip_while(|line| *line != "[Desktop Entry]");
        let lines = lines.skip(1).take_while(|line| !line.starts_with('['));
        let keys: HashMap<_, _> = lines
            .filter_map(|line| line.split_once('='))
            .map(|(key, value)| (key.trim(), value.trim()))
            .collect();
        let is = |key| keys.get(key) == Some(&"true");
        if is("Hidden") || is("Terminal") {
            return None;
        }
        Some(Self {
            name: (*keys.get("Name")?).into(),
            kind: keys.get("GenericName").map(|&kind| kind.into()),
            command: shlex::split(&keys.get("Exec")?.replace("\\\\", "\\"))?,
            listed: !is("NoDisplay"),
        })
    }

    /// `given` takes the place of the entry's files or addresses, or else goes last.
    fn program(&self, given: &[String]) -> Option<Program> {
        let (program, words) = self.command.split_first()?;
        let (mut arguments, mut given) = (Vec::new(), given.iter().cloned());
        for word in words {
            match word.as_str() {
                "%f" | "%F" | "%u" | "%U" => arguments.extend(&mut given),
                "%c" => arguments.push(self.name.clone()),
                "%i" | "%k" => {}
                word => arguments.push(word.replace("%%", "%")),
            }
        }
        arguments.extend(given);
        Some(Program { path: on_path(program).next()?, arguments })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_take_the_place_of_field_codes_and_stay_whole() {
        let text = "# x\r\n[Desktop Entry]\r\nName[de]=Muschel\r\nName = Shell\r\n\
                    Exec=sh \"-a b\" %i %U 5%%\r\n[Desktop Action new]\r\nExec=other\r\n";
        let program = Entry::parse(text).unwrap().program(&["$x; y".into()]).unwrap();
        assert!(program.path.ends_with("sh"));
        assert_eq!(program.arguments, ["-a b", "$x; y", "5%"]);
        assert_eq!(Entry::parse("[Desktop Entry]\nName=Vim\nExec=vim\nTerminal=true"), None);
    }
}
