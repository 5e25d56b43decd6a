//! Real browsers, laid out as Ubuntu's snaps are, on a system too old to run them by itself.

use anyhow::{Result, ensure};

use super::{DEBIAN_12, DEBIAN_13, bare, bare::Bare, script};
use crate::shell;

/// Makes snaps in the system `$1`: a base of the bare `$2`, and the rest of the full `$3`.
const LAY_OUT: &str = r#"
    rm -rf "$1/snap"
    mkdir -p "$1/snap/bin"
    cd "$1/snap"
    snap() {
        mkdir -p "$1/1/meta" "$1/1/usr/lib"
        ln -s 1 "$1/current"
        printf 'name: %s\nbase: core\nplugs:\n  gnome:\n    default-provider: gnome\n' "$1" \
            >"$1/1/meta/snap.yaml"
    }
    for name in core gnome firefox chromium; do snap $name; done
    cp -al "$2/usr" core/1
    cp -al "$3"/usr/lib/*-linux-gnu gnome/1/usr/lib
    cp -al "$3/usr/share" gnome/1/usr

    cp -aL "$3/usr/lib/firefox-esr" firefox/1/usr/lib/firefox
    ln firefox/1/usr/lib/firefox/firefox-esr firefox/1/usr/lib/firefox/firefox
    cp -al "$3/usr/lib/chromium" chromium/1/usr/lib/chromium-browser
    mv chromium/1/usr/lib/chromium-browser/chromium chromium/1/usr/lib/chromium-browser/chrome

    for name in firefox:firefox chromium-browser:chromium; do
        ln -s /bin/false "bin/${name#*:}"
        printf '#!/bin/sh\nexec /snap/bin/%s "$@"\n' "${name#*:}" >"../usr/bin/${name%:*}"
        chmod +x "../usr/bin/${name%:*}"
    done
"#;

pub fn check() -> Result<()> {
    let (old, new) = (Bare::reuse(DEBIAN_12)?, Bare::reuse(DEBIAN_13)?);
    let install = "sudo apt-get install --yes --no-install-recommends firefox-esr librsvg2-common";
    shell::run(&mut new.command(&["sh", "-c", install]))?;
    script(LAY_OUT, &[&old.root, &bare::pristine(DEBIAN_13)?, &new.root])?;

    let alone =
        old.command(&["/snap/firefox/current/usr/lib/firefox/firefox", "--version"]).output()?;
    let said = String::from_utf8_lossy(&alone.stderr);
    ensure!(said.contains("GLIBC_"), "the system's C library is not too old for the snap: {said}");
    ["firefox", "chromium-browser"].into_iter().try_for_each(|stub| old.browse(stub))
}
