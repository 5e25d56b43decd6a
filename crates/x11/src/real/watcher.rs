//! Telling the person's input from the agent's, by the raw events of XInput 2.
//!
//! Any device but XTEST is the person's. VNC servers and other tools use XTEST too, so the agent's
//! events are counted off as they come back, and the surplus is the person's as well.

use std::{
    collections::VecDeque,
    os::fd::AsFd,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
    time::Instant,
};

use deskhand_core::{
    ToolError,
    keys::{Chord, Key},
    person::{Input, SharedTakeover, Stop, WatcherGuard},
};
use rustix::event::PollFlags;
use x11rb::{
    connection::Connection,
    protocol::{
        Event,
        randr::{ConnectionExt as _, NotifyMask},
        xinput::{self, ConnectionExt as _, Device, DeviceId, XIEventMask},
        xkb::{ConnectionExt as _, ID},
        xproto::{
            BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt as _, EventMask,
            KEY_PRESS_EVENT, KEY_RELEASE_EVENT, Keycode, MOTION_NOTIFY_EVENT,
        },
    },
    wrapper::ConnectionExt as _,
};

use crate::{Error, Link, Result, capture::pointer_position, keyboard::us_letter, stream::ready};

/// A core event type, and for a key its keycode.
type Sent = (u8, Keycode);

pub struct Watcher {
    link: Link,
    /// Where the person's input is reported.
    pub takeover: SharedTakeover,
    /// XTEST's devices.
    shared: Vec<DeviceId>,
    /// The one of them that the agent's keys come from.
    pub own_keyboard: DeviceId,
    /// The agent's events that have yet to come back. It is never held while the server is asked
    /// anything, since the agent adds to it while it has the server grabbed.
    expected: Mutex<VecDeque<Sent>>,
    /// Whoever reads events holds this.
    reading: Mutex<()>,
}

impl Watcher {
    pub fn start(link: Link, hotkey: &Chord) -> Result<Arc<Self>> {
        let x = &link.x;
        // From 2.1 on, raw events arrive even while another client has a grab.
        let version = x.xinput_xi_query_version(2, 2)?.reply()?;
        if (version.major_version, version.minor_version) < (2, 2) {
            return Err(ToolError::new("the kill switch needs XInput 2.2 on the X server").into());
        }
        x.xkb_use_extension(1, 0)?.reply()?;
        let master = DeviceId::from(x.xkb_get_state(ID::USE_CORE_KBD.into())?.reply()?.device_id);
        let mut devices = x.xinput_xi_query_device(Device::ALL)?.reply()?.infos;
        devices.retain(|it| String::from_utf8_lossy(&it.name).contains(" XTEST "));
        let own = devices.iter().find(|it| it.attachment == master);
        let own = own.ok_or_else(|| ToolError::new("the X server lacks the XTEST extension"))?;

        let mask = XIEventMask::RAW_KEY_PRESS
            | XIEventMask::RAW_KEY_RELEASE
            | XIEventMask::RAW_BUTTON_PRESS
            | XIEventMask::RAW_BUTTON_RELEASE
            | XIEventMask::RAW_MOTION
            | XIEventMask::RAW_TOUCH_BEGIN
            | XIEventMask::RAW_TOUCH_UPDATE;
        let raw = xinput::EventMask { deviceid: Device::ALL.into(), mask: vec![mask] };
        x.xinput_xi_select_events(link.root, &[raw])?.check()?;
        x.randr_select_input(link.root, NotifyMask::SCREEN_CHANGE)?;
        link.listen(link.root, EventMask::STRUCTURE_NOTIFY)?;

        let (own_keyboard, shared) = (own.deviceid, devices.iter().map(|it| it.deviceid).collect());
        let (takeover, expected, reading) = Default::default();
        let watcher = Arc::new(Self { link, takeover, shared, own_keyboard, expected, reading });
        watcher.check_reachable(hotkey)?;
        let monitors = watcher.link.monitors()?;
        watcher.takeover.lock().set_monitors(&monitors);
        watcher.takeover.lock().set_hotkey(hotkey.clone());
        let own = watcher.clone();
        thread::Builder::new().name("watcher".into()).spawn(move || {
            let _guard = WatcherGuard(own.takeover.clone());
            own.catch_up();
            while own.takeover.lock().check().is_ok()
                && ready(own.link.x.stream().as_fd(), PollFlags::IN, None).is_ok()
            {
                own.catch_up();
            }
            // The server would hoard events for a client that no longer reads them.
            _ = rustix::net::shutdown(own.link.x.stream(), rustix::net::Shutdown::Both);
        })?;
        Ok(watcher)
    }

    /// Notes an event that the agent is about to send.
    pub fn expect(&self, kind: u8, detail: u8) {
        let is_key = [KEY_PRESS_EVENT, KEY_RELEASE_EVENT].contains(&kind);
        self.expected().push_back((kind, if is_key { detail } else { 0 }));
    }

    /// Reports the events that have arrived. The agent's thread does this too, so that takeover does
    /// not wait for ours to be given a CPU.
    pub fn catch_up(&self) {
        let _reading = self.reading();
        self.read();
    }

    /// Once the server has carried out the agent's events: forgets any that it did not echo, which
    /// could hide one of the person's.
    pub fn settle_accounts(&self) {
        let _reading = self.reading();
        let synced = self.link.x.sync().is_ok();
        self.read();
        if synced {
            self.expected().clear();
        }
    }

    fn expected(&self) -> MutexGuard<'_, VecDeque<Sent>> {
        self.expected.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn reading(&self) -> MutexGuard<'_, ()> {
        self.reading.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Crosses `sent` off, if it is one of the agent's.
    fn was_expected(&self, sent: Sent) -> bool {
        let mut expected = self.expected();
        expected.iter().position(|own| *own == sent).and_then(|it| expected.remove(it)).is_some()
    }

    fn read(&self) {
        loop {
            let reported = match self.link.x.poll_for_event() {
                Ok(None) => return,
                Ok(Some(event)) => self.report(event),
                Err(_) => Err(Error::Gone),
            };
            match reported {
                Ok(()) => {}
                // The details are lost, but the person was there.
                Err(Error::Stalled | Error::Refused(_)) => {
                    self.takeover.lock().person_did(Input::Other, Instant::now());
                }
                Err(_) => return self.takeover.lock().halt(Stop::Blind),
            }
        }
    }

    fn report(&self, event: Event) -> Result<()> {
        let (device, source, sent, button) = match event {
            Event::XinputRawKeyPress(it) => {
                (it.deviceid, it.sourceid, (KEY_PRESS_EVENT, it.detail as u8), 0)
            }
            Event::XinputRawKeyRelease(it) => {
                (it.deviceid, it.sourceid, (KEY_RELEASE_EVENT, it.detail as u8), 0)
            }
            Event::XinputRawButtonPress(it) => {
                (it.deviceid, it.sourceid, (BUTTON_PRESS_EVENT, 0), it.detail)
            }
            Event::XinputRawButtonRelease(it) => {
                (it.deviceid, it.sourceid, (BUTTON_RELEASE_EVENT, 0), 0)
            }
            Event::XinputRawMotion(it) => (it.deviceid, it.sourceid, (MOTION_NOTIFY_EVENT, 0), 0),
            Event::XinputRawTouchBegin(it) => {
                (it.deviceid, it.sourceid, (BUTTON_PRESS_EVENT, 0), 1)
            }
            Event::XinputRawTouchUpdate(it) => {
                (it.deviceid, it.sourceid, (MOTION_NOTIFY_EVENT, 0), 0)
            }
            Event::RandrScreenChangeNotify(_) | Event::ConfigureNotify(_) => {
                let monitors = self.link.monitors().unwrap_or_default();
                if !monitors.is_empty() {
                    self.takeover.lock().set_monitors(&monitors);
                }
                return Ok(());
            }
            _ => return Ok(()),
        };
        // Each event comes again from the master device, and there a grab can delay it.
        if device != source {
            return Ok(());
        }
        if self.shared.contains(&source) && self.was_expected(sent) {
            return Ok(());
        }
        let link = &self.link;
        let input = match sent {
            (KEY_PRESS_EVENT, code) => Input::KeyDown {
                code: code.into(),
                window: link.family(link.focus_window()?)?,
                meanings: self.meanings(code)?,
            },
            (KEY_RELEASE_EVENT, code) => Input::KeyUp { code: code.into() },
            (BUTTON_PRESS_EVENT, _) if button <= 3 => {
                Input::Click { window: link.family_under_pointer()? }
            }
            (MOTION_NOTIFY_EVENT, _) => Input::Move(pointer_position(link)?),
            _ => Input::Other,
        };
        self.takeover.lock().person_did(input, Instant::now());
        Ok(())
    }

    /// Every key on a keycode. One with no Latin letter also stands for the letter at its place, so
    /// that the hotkey works under a Cyrillic layout.
    fn meanings(&self, code: Keycode) -> Result<Vec<Key>> {
        let syms = self.link.x.get_keyboard_mapping(code, 1)?.reply()?.keysyms;
        let mut keys: Vec<_> = syms.into_iter().map(Key::from_keysym).collect();
        if keys.first().and_then(|key| key.to_char()).is_some_and(|c| !c.is_ascii()) {
            keys.extend(us_letter(code).map(Key::from_char));
        }
        Ok(keys)
    }

    fn check_reachable(&self, hotkey: &Chord) -> Result<()> {
        let (first, last) = (self.link.x.setup().min_keycode, self.link.x.setup().max_keycode);
        let syms = self.link.x.get_keyboard_mapping(first, last - first + 1)?.reply()?.keysyms;
        let is_there = |key: &&Key| {
            key.to_char().is_some_and(|c| c.is_ascii_alphabetic())
                || syms.iter().any(|&sym| Key::from_keysym(sym) == **key)
        };
        let missing = hotkey.keys().iter().find(|key| !is_there(key));
        missing.map_or(Ok(()), |key| {
            let message = format!("this keyboard has no key {key}; choose another --kill-hotkey");
            Err(ToolError::new(message).into())
        })
    }
}
