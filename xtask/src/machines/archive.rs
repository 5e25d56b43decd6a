//! Packages of a Debian release, unpacked and not installed.

use std::path::PathBuf;

use anyhow::Result;

use super::{Release, cached, script};

/// apt, with lists and sources of its own, in the folder `$1`. `$2` is the release.
const APT: &str = r#"
    cd "$1"
    mkdir -p apt/lists/partial apt/none
    mirror=$(sed -n 's/^DEF_MIRROR="\(.*\)"/\1/p' "$(command -v debootstrap)")
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" >apt/list
    cat >apt/config <<END
Dir::State "$1/apt"; Dir::State::status "/dev/null"; Dir::Cache "$1/apt";
Dir::Etc::SourceList "$1/apt/list"; Dir::Etc::SourceParts "$1/apt/none"; APT::Sandbox::User "root";
END
    export APT_CONFIG="$1/apt/config"
    apt-get -q update
    unpack() {
        apt-get -q download "$@"
        for package in *.deb; do dpkg-deb --extract "$package" .; done
        rm -r apt ./*.deb
    }
"#;

pub fn unpack((number, name): Release, packages: &[&str]) -> Result<PathBuf> {
    let lines = format!("{APT} unpack {}", packages.join(" "));
    cached(&format!("{}-{number}", packages[0]), |folder| script(&lines, &[&folder, &name]))
}

/// A folder with the release's own `boot/vmlinuz-*` and `lib/modules`.
pub fn kernel((number, name): Release) -> Result<PathBuf> {
    let lines = APT.to_owned()
        + r#"
        unpack $(apt-cache depends linux-image-amd64 | sed -n 's/.*Depends: \(linux-image\)/\1/p')
        [ -d lib ] || ln -s usr/lib lib
        depmod --basedir "$1" "$(ls lib/modules)""#;
    cached(&format!("kernel-{number}"), |folder| script(&lines, &[&folder, &name]))
}
