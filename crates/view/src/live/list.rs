//! The desktops that the view shows, by number, and the pages that it shows them to.

use std::{
    collections::BTreeMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

use deskhand_core::lock;
use tokio::sync::watch;

use super::shown::ShownDesktop;

#[derive(Default)]
pub struct DesktopList {
    desktops: Mutex<BTreeMap<u64, Arc<ShownDesktop>>>,
    last_number: AtomicU64,
    /// Announces every change of the list or of a desktop in it. Each open page subscribes.
    pub changes: watch::Sender<()>,
}

impl DesktopList {
    /// Gives `desktop` its number. It takes the place of an earlier desktop on the same screen.
    pub fn add(&self, desktop: Arc<ShownDesktop>) -> u64 {
        let mut desktops = lock(&self.desktops);
        let number = self.last_number.fetch_add(1, Ordering::Relaxed) + 1;
        desktops.retain(|_, earlier| !earlier.hold.is_same(&desktop.hold));
        desktops.insert(number, desktop);
        self.changes.send_replace(());
        number
    }

    pub fn remove(&self, number: u64) {
        lock(&self.desktops).remove(&number);
        self.changes.send_replace(());
    }

    pub fn all(&self) -> BTreeMap<u64, Arc<ShownDesktop>> {
        lock(&self.desktops).clone()
    }

    pub fn has_open_page(&self) -> bool {
        self.changes.receiver_count() > 0
    }

    /// A page may be on a screen that an agent drives, whichever desktop its buttons are for.
    pub fn agent_may_have_pressed(&self) -> bool {
        self.all().values().any(|desktop| desktop.hold.agent_may_have_pressed())
    }
}
