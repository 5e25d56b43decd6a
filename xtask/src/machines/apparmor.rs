//! What `setup` does for Ubuntu, under Debian 13's kernel and AppArmor 4.
//!
//! That kernel lacks Ubuntu's rule for unconfined programs. But it enforces AppArmor's own profile
//! for bubblewrap, which Ubuntu has beside that rule, and under which a browser's sandbox fails.

use anyhow::Result;

use super::{DEBIAN_13, archive, bare, guest::Guest};
use crate::setup::{self, Package};

/// So that `setup` finds no package to install, which it could not in the guest.
const PACKAGES: &[Package] = &[
    ("acl", "command -v setfacl"),
    ("fonts-noto-cjk", "fc-list | grep -q NotoSansCJK"),
    ("fonts-noto-color-emoji", "fc-list | grep -q NotoColorEmoji"),
    ("sudo", "command -v sudo"),
];

pub fn check() -> Result<()> {
    setup::packages(&[PACKAGES])?;
    let guest = Guest::new(DEBIAN_13)?;
    guest.link("apparmor", archive::unpack(DEBIAN_13, &["apparmor", "apparmor-profiles"])?)?;
    guest.link("debian", bare::pristine(DEBIAN_13)?)?;
    guest.run(include_str!("apparmor.sh"))
}
