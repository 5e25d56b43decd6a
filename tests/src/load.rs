//! Keeping a test that loads the machine away from those that such a load would upset.

use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::Process;

static CORES: RwLock<()> = RwLock::new(());

/// Busy processes on every core, until it is dropped.
pub struct Hogs {
    _processes: [Process; 4],
    _alone: RwLockWriteGuard<'static, ()>,
}

impl Hogs {
    /// Starts them once no test holds [`no_hogs`].
    pub fn start() -> Self {
        let alone = CORES.write().unwrap_or_else(PoisonError::into_inner);
        Self { _processes: [(); 4].map(|()| Process::hog()), _alone: alone }
    }
}

/// Keeps other tests' [`Hogs`] off the machine, for a test whose application must draw or run a
/// timer within some tens of milliseconds. Hogs that start in the middle of that would delay it.
pub fn no_hogs() -> RwLockReadGuard<'static, ()> {
    CORES.read().unwrap_or_else(PoisonError::into_inner)
}
