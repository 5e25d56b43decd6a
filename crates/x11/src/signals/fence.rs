//! Knowing that the focused application has handled all the input sent so far.
//!
//! Events reach a client in order, so its answer to a later message proves it: a ping for GTK, Qt
//! and browsers, a selection request for Tk. A client that answers neither, such as xterm, has
//! caught up when it stays asleep across round trips to the server.

use std::time::{Duration, Instant};

use x11rb::{
    protocol::{
        Event,
        xproto::{
            ClientMessageEvent, ConnectionExt as _, EventMask, SELECTION_REQUEST_EVENT,
            SelectionRequestEvent,
        },
    },
    wrapper::ConnectionExt as _,
};

use super::{focus::Target, procfs};
use crate::{Link, Result};

/// A process that never sleeps, such as a flooded terminal, has been round its event loop by the
/// time that it has used this much CPU.
const ENOUGH_CPU: Duration = Duration::from_millis(250);
/// All that can be done for a client that neither answers nor has a process in sight.
const BLIND_WAIT: Duration = Duration::from_millis(30);
const RETRY: Duration = Duration::from_micros(250);

#[derive(Default)]
pub struct Fence {
    /// Carried by each message, so that a late answer to an earlier one is ignored.
    token: u32,
    stage: Stage,
    /// The last window that answered a selection request.
    answering: Option<Target>,
}

#[derive(Default)]
enum Stage {
    #[default]
    Passed,
    Raised,
    /// The window manager goes first: it holds a click back while it moves the focus.
    Manager(Sleeper),
    Application(Target, Sleeper),
}

/// Watches for a process to fall asleep.
struct Sleeper {
    process: Option<u32>,
    since: Instant,
    cpu_at_start: Option<Duration>,
}

impl Fence {
    pub fn raise(&mut self) {
        self.stage = Stage::Raised;
    }

    pub fn gets_answers(&self, target: &Target) -> bool {
        target.pings || self.answering == Some(*target)
    }

    pub fn passed(&mut self, link: &Link, patience: Duration) -> Result<bool> {
        let end = Instant::now() + patience;
        loop {
            let (next, wait) = match &mut self.stage {
                Stage::Passed => return Ok(true),
                Stage::Raised => match link.window_manager()? {
                    Some(window) => {
                        (Some(Stage::Manager(Sleeper::new(link.processes(window)?.pop()))), None)
                    }
                    None => (Some(self.ask(link)?), None),
                },
                Stage::Manager(manager) => {
                    if manager.process.is_none() || manager.sleeps(link)? {
                        (Some(self.ask(link)?), None)
                    } else {
                        (None, Some(RETRY))
                    }
                }
                Stage::Application(target, _) => {
                    let (target, left) = (*target, end.saturating_duration_since(Instant::now()));
                    (self.follow(link, target, left)?, None)
                }
            };
            match next {
                Some(Stage::Passed) => self.finish(link)?,
                Some(stage) => self.stage = stage,
                None if Instant::now() >= end => return Ok(false),
                None => std::thread::sleep(wait.unwrap_or_default()),
            }
        }
    }

    /// Sends the focused window the message that it may answer.
    fn ask(&mut self, link: &Link) -> Result<Stage> {
        let Some(target) = link.focused()? else { return Ok(Stage::Passed) };
        self.token = self.token.wrapping_add(1).max(1);
        let (window, atoms, direct) = (target.window, &link.atoms, EventMask::NO_EVENT);
        if target.pings {
            // The answer goes to the root: from GTK under the first mask, from Qt under the second.
            link.listen(link.root, EventMask::SUBSTRUCTURE_NOTIFY | EventMask::STRUCTURE_NOTIFY)?;
            let data = [atoms._NET_WM_PING, self.token, window, 0, 0];
            let ping = ClientMessageEvent::new(32, window, atoms.WM_PROTOCOLS, data);
            link.x.send_event(false, window, direct, ping)?;
        } else {
            let request = SelectionRequestEvent {
                response_type: SELECTION_REQUEST_EVENT,
                sequence: 0,
                time: self.token,
                owner: window,
                requestor: link.window,
                selection: atoms._DESKHAND_FENCE,
                target: atoms._DESKHAND_FENCE,
                property: atoms._DESKHAND_FENCE,
            };
            link.x.send_event(false, window, direct, request)?;
        }
        Ok(Stage::Application(target, Sleeper::new(target.process)))
    }

    fn follow(&mut self, link: &Link, target: Target, patience: Duration) -> Result<Option<Stage>> {
        let answers = self.gets_answers(&target);
        let asleep = match &mut self.stage {
            Stage::Application(_, application) if !answers => application.sleeps(link)?,
            _ => false,
        };
        let mut timeout = if asleep {
            Duration::ZERO
        } else if answers {
            patience
        } else {
            RETRY
        };
        while let Some(event) = link.next_event(Some(std::mem::take(&mut timeout)))? {
            match event {
                Event::ClientMessage(pong)
                    if pong.data.as_data32()[..2] == [link.atoms._NET_WM_PING, self.token] =>
                {
                    return Ok(Some(Stage::Passed));
                }
                Event::SelectionNotify(answer) if answer.time == self.token => {
                    self.answering = Some(target);
                    return Ok(Some(Stage::Passed));
                }
                _ => {}
            }
        }
        if asleep {
            return Ok(Some(Stage::Passed));
        }
        // A window that has closed never answers.
        Ok((link.focused()? != Some(target)).then_some(Stage::Raised))
    }

    fn finish(&mut self, link: &Link) -> Result<()> {
        self.stage = Stage::Passed;
        // Nobody reads events between fences, so none may pile up.
        link.listen(link.root, EventMask::NO_EVENT)?;
        link.next_event(Some(Duration::ZERO)).map(drop)
    }
}

impl Sleeper {
    fn new(process: Option<u32>) -> Self {
        Self { process, since: Instant::now(), cpu_at_start: None }
    }

    /// Each round trip has the server deliver what it holds, which would wake the process.
    fn sleeps(&mut self, link: &Link) -> Result<bool> {
        let Some(process) = self.process else { return Ok(self.since.elapsed() >= BLIND_WAIT) };
        let look = || link.x.sync().map(|()| procfs::Vitals::of(process));
        let first = look()?;
        if first.asleep && look()? == first && look()? == first {
            return Ok(true);
        }
        Ok(first.cpu >= *self.cpu_at_start.get_or_insert(first.cpu) + ENOUGH_CPU)
    }
}
