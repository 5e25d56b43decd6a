//! Closing a desktop's applications as a person would: work finishes, then windows are asked.

use std::{
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use deskhand_core::{
    ErrorKind, Result,
    backend::{Unfinished, Window, Windows},
    protocol::WindowChange,
};
use deskhand_x11::{Address, Area, WindowList};

use crate::activity::{Activity, Doing};

/// The longest that applications get in all. Kubernetes kills a pod after 30 s.
pub const LIMIT: Duration = Duration::from_secs(25);
/// The longest wait, before the windows are asked and again after, for an application that computes
/// and writes no file. It may only be playing a film.
const COMPUTING_LIMIT: Duration = Duration::from_secs(8);
/// A window that is still there after this much rest is not going to close.
const REST_WITH_WINDOWS: Duration = Duration::from_millis(700);
/// A program that still runs after this much rest, with no window, has nothing more to write.
const REST_WITHOUT_WINDOWS: Duration = Duration::from_millis(300);
const SAMPLE: Duration = Duration::from_millis(10);

/// What is to be closed.
#[derive(Clone)]
pub struct Applications {
    pub display: Address,
    /// The processes under which programs were launched. Some have no window.
    pub programs: Vec<u32>,
    /// Where they keep their settings, in hidden folders.
    pub home: Option<PathBuf>,
}

struct Closing<'a> {
    windows: OpenWindows<'a>,
    activity: Activity,
    deadline: Instant,
    is_cancelled: &'a dyn Fn() -> bool,
}

/// The windows as they were last seen. A display that stalls is no reason to end a save.
struct OpenWindows<'a> {
    display: &'a Address,
    list: Option<WindowList>,
    ids: Vec<u64>,
    /// Those of them that are no splash screen or the like.
    open: Vec<Window>,
    is_stalled: bool,
}

impl Applications {
    /// Work counts as finished after `rest` without any. What is unfinished at the end runs on.
    pub fn close(&self, rest: Duration, is_cancelled: &dyn Fn() -> bool) -> Unfinished {
        let mut closing = Closing {
            windows: OpenWindows::of(&self.display),
            activity: Activity::new(self.programs.clone(), self.home.clone()),
            deadline: Instant::now() + LIMIT,
            is_cancelled,
        };
        let mut doing = closing.wait_for_rest(rest, rest);
        if doing != Doing::Writing && !is_cancelled() {
            doing = closing.ask_all();
        }
        let unseen = closing.windows.is_stalled && !closing.activity.has_ended();
        let windows = closing.windows.open.len().max(unseen.into());
        Unfinished { windows, writing: doing == Doing::Writing }
    }
}

impl Closing<'_> {
    fn ask_all(&mut self) -> Doing {
        let mut asked = to_be_asked(&self.windows.open);
        loop {
            self.windows.ask_to_close(&asked);
            let doing = self.wait_for_rest(REST_WITH_WINDOWS, REST_WITHOUT_WINDOWS);
            let (before, open) = (asked.len(), &self.windows.ids);
            asked.retain(|window| open.contains(window));
            // An application that is closing one window may ignore the request for another.
            let asks_again = !asked.is_empty() && asked.len() < before && asked.len() == open.len();
            if !asks_again || doing == Doing::Writing {
                return doing;
            }
        }
    }

    /// Waits until the applications have ended or rested, and says what they were doing last.
    fn wait_for_rest(&mut self, with_windows: Duration, without: Duration) -> Doing {
        let began = Instant::now();
        let mut last_work = began;
        loop {
            if self.windows.have_changed() {
                self.activity.watch(self.windows.open.iter().filter_map(|window| window.process));
                last_work = Instant::now();
            }
            let has_windows = !self.windows.ids.is_empty();
            if !has_windows && self.activity.has_ended() {
                return Doing::Nothing;
            }
            let doing = self.activity.sample();
            let is_waited_for = match doing {
                Doing::Nothing => false,
                Doing::Computing => began.elapsed() < COMPUTING_LIMIT,
                Doing::Writing => true,
            };
            if is_waited_for {
                last_work = Instant::now();
            }
            let has_rested =
                last_work.elapsed() >= if has_windows { with_windows } else { without };
            if has_rested || Instant::now() >= self.deadline || (self.is_cancelled)() {
                return doing;
            }
            thread::sleep(SAMPLE);
        }
    }
}

impl<'a> OpenWindows<'a> {
    fn of(display: &'a Address) -> Self {
        Self { display, list: None, ids: Vec::new(), open: Vec::new(), is_stalled: false }
    }

    fn have_changed(&mut self) -> bool {
        // A new connection to a display that has stalled would wait as long again.
        if self.is_stalled && self.list.is_none() {
            return false;
        }
        let changed = self.look();
        self.is_stalled = changed.as_ref().is_err_and(|error| error.kind() != ErrorKind::Lost);
        changed.unwrap_or(false)
    }

    fn look(&mut self) -> Result<bool> {
        let list = match &mut self.list {
            Some(list) => list,
            none => none.insert(WindowList::open(self.display, Area::default())?),
        };
        let ids = list.ids()?;
        if ids == self.ids {
            return Ok(false);
        }
        let described = ids.iter().filter_map(|&id| list.describe(id).transpose());
        self.open = described.collect::<Result<_>>()?;
        self.ids = ids;
        Ok(true)
    }

    fn ask_to_close(&mut self, windows: &[u64]) {
        let Some(list) = &mut self.list else { return };
        // A window that the request does not reach stays open, and is reported.
        _ = windows.iter().try_for_each(|&window| list.change(window, WindowChange::Close));
    }
}

/// To close a dialog is to cancel it, and it may be asking where to save. So only one that is all
/// that its application shows is asked.
fn to_be_asked(open: &[Window]) -> Vec<u64> {
    let has_main_window = |process| open.iter().any(|it| !it.dialog && it.process == process);
    let asked = open.iter().filter(|window| !window.dialog || !has_main_window(window.process));
    asked.map(|window| window.id).collect()
}
