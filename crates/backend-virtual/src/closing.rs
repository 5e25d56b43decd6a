//! Closing a desktop's applications as a person would: work finishes, then windows are asked.

use std::{
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use deskhand_core::{
    Result,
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
    windows: WindowList,
    activity: Activity,
    deadline: Instant,
    is_cancelled: &'a dyn Fn() -> bool,
}

impl Applications {
    /// Work counts as finished after `rest` without any. What is unfinished at the end runs on.
    pub fn close(&self, rest: Duration, is_cancelled: &dyn Fn() -> bool) -> Result<Unfinished> {
        let mut closing = Closing {
            windows: WindowList::open(&self.display, Area::default())?,
            activity: Activity::new(self.programs.clone(), self.home.clone()),
            deadline: Instant::now() + LIMIT,
            is_cancelled,
        };
        let open = closing.open_windows()?;
        if closing.wait_for_rest(rest, rest)? == Doing::Writing || is_cancelled() {
            return Ok(Unfinished { windows: open.len(), writing: true });
        }
        closing.ask_all()
    }
}

impl Closing<'_> {
    fn ask_all(&mut self) -> Result<Unfinished> {
        let mut asked = to_be_asked(self.open_windows()?);
        loop {
            for &window in &asked {
                self.windows.change(window, WindowChange::Close)?;
            }
            let doing = self.wait_for_rest(REST_WITH_WINDOWS, REST_WITHOUT_WINDOWS)?;
            let open = self.windows.ids()?;
            let before = asked.len();
            asked.retain(|window| open.contains(window));
            // An application that is closing one window may ignore the request for another.
            let asks_again = !asked.is_empty() && asked.len() < before && asked.len() == open.len();
            if !asks_again || doing == Doing::Writing {
                let windows = self.open_windows()?.len();
                return Ok(Unfinished { windows, writing: doing == Doing::Writing });
            }
        }
    }

    /// Waits until the applications have ended or rested, and says what they were doing last.
    fn wait_for_rest(&mut self, with_windows: Duration, without: Duration) -> Result<Doing> {
        let began = Instant::now();
        let (mut open, mut last_work) = (Vec::new(), began);
        loop {
            let open_now = self.windows.ids()?;
            if open_now != open {
                self.open_windows()?;
                open = open_now;
                last_work = Instant::now();
            }
            if open.is_empty() && self.activity.has_ended() {
                return Ok(Doing::Nothing);
            }
            let doing = self.activity.sample();
            if doing == Doing::Writing
                || doing == Doing::Computing && began.elapsed() < COMPUTING_LIMIT
            {
                last_work = Instant::now();
            }
            let rest = if open.is_empty() { without } else { with_windows };
            if last_work.elapsed() >= rest
                || Instant::now() >= self.deadline
                || (self.is_cancelled)()
            {
                return Ok(doing);
            }
            thread::sleep(SAMPLE);
        }
    }

    /// Their processes are watched from now on.
    fn open_windows(&mut self) -> Result<Vec<Window>> {
        let mut open = Vec::new();
        for id in self.windows.ids()? {
            open.extend(self.windows.describe(id)?);
        }
        self.activity.watch(open.iter().filter_map(|window| window.process));
        Ok(open)
    }
}

/// To close a dialog is to cancel it, and it may be asking where to save. So only one that is all
/// that its application shows is asked.
fn to_be_asked(open: Vec<Window>) -> Vec<u64> {
    let has_main_window = |process| open.iter().any(|it| !it.dialog && it.process == process);
    let asked = open.iter().filter(|window| !window.dialog || !has_main_window(window.process));
    asked.map(|window| window.id).collect()
}
