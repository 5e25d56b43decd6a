//! Asking the registry for events and for keys.

use std::{
    num::NonZeroUsize,
    time::{Duration, Instant},
};

use deskhand_core::keys::Key;
use futures_util::future::join_all;
use zbus::{Message, MessageStream, ObjectPath, as_variant};

use super::{Bus, DAEMON, Object, ROOT, object};

const REGISTRY: &str = "org.a11y.atspi.Registry";
const CONTROLLER: &str = "org.a11y.atspi.DeviceEventController";
const LISTENER: ObjectPath<'static> = ObjectPath::from_static_str_unchecked("/deskhand/keys");
/// Events that may pile up during one call. Beyond that, its answer could not get through.
const BACKLOG: NonZeroUsize = NonZeroUsize::new(8192).unwrap();
/// How long a registry may take to appear on the bus.
const REGISTRY_START: Duration = Duration::from_secs(3);
/// The bit of `ATSPI_KEY_PRESSED_EVENT`.
const PRESSES: u32 = 1;
/// X's masks for no modifier, Shift, AltGr, both, Alt and Ctrl.
const HELD: [u32; 6] = [0, 0x01, 0x80, 0x81, 0x08, 0x04];
/// Those for no lock, Caps Lock, Num Lock and both.
const LOCKED: [u32; 4] = [0, 0x02, 0x10, 0x12];

/// A keycode, a keysym, a name and an unused number. An empty list stands for all keys.
type KeySet = Vec<(i32, i32, String, i32)>;

/// What a subscriber hears.
pub enum Event {
    /// An application asks whether it may handle this key, and waits for the reply.
    Key(Key),
    Focused(Object),
    Showing(Object),
    /// An application has a new top-level object.
    Window(Object),
}

impl Event {
    /// Only the first arguments are read: the later ones differ between toolkits and versions.
    pub fn read(message: &Message) -> Option<Self> {
        let (header, body) = (message.header(), message.body());
        let member = header.member()?.as_str();
        if member == "NotifyEvent" {
            let (_kind, keysym): (u32, u32) = body.deserialize_ignore_signature().ok()?;
            return Some(Self::Key(Key::from_keysym(keysym)));
        }
        let source = (header.sender()?.to_string(), header.path()?.clone().into());
        match (member, body.deserialize_ignore_signature::<(&str, i32)>().ok()?) {
            ("StateChanged", ("focused", 1)) => Some(Self::Focused(source)),
            ("StateChanged", ("showing", 1)) => Some(Self::Showing(source)),
            ("ChildrenChanged", ("add", _)) => {
                let (.., child): (&str, i32, i32, as_variant::Deserialize<'_, Object>) =
                    body.deserialize_ignore_signature().ok()?;
                Some(Self::Window(child.0))
            }
            _ => None,
        }
    }
}

fn controller() -> Object {
    object(REGISTRY, "/org/a11y/atspi/registry/deviceeventcontroller")
}

impl Bus {
    /// All that comes unasked from now on: moves of the focus, what begins to show, and new windows.
    pub async fn subscribe(&self) -> Option<MessageStream> {
        let mut messages = MessageStream::from(&self.connection);
        messages.set_max_queued(BACKLOG);
        let daemon = object(DAEMON, "/org/freedesktop/DBus");
        let registry = object(REGISTRY, "/org/a11y/atspi/registry");
        for (event, rule) in [
            ("object:state-changed:focused", "member=StateChanged,arg0=focused".into()),
            ("object:state-changed:showing", "member=StateChanged,arg0=showing".into()),
            ("object:children-changed:add", format!("member=ChildrenChanged,path={ROOT}")),
        ] {
            let rule = format!("type=signal,interface=org.a11y.atspi.Event.Object,{rule}");
            self.send(&daemon, (DAEMON, "AddMatch"), &rule).await?;
            // The registry may still be starting.
            let end = Instant::now() + REGISTRY_START;
            while self.send(&registry, (REGISTRY, "RegisterEvent"), &event).await.is_none() {
                if Instant::now() >= end {
                    return None;
                }
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        }
        Some(messages)
    }

    /// Has applications ask about each key that is pressed. A listener is for one set of modifiers.
    pub async fn hear_keys(&self) -> Option<()> {
        let (synchronous, may_withhold, grabs_keys) = (true, true, false);
        let masks = HELD.into_iter().flat_map(|held| LOCKED.map(|locked| held | locked));
        let registered = join_all(masks.map(|mask| async move {
            let mode = (synchronous, may_withhold, grabs_keys);
            let arguments = (LISTENER, KeySet::new(), mask, PRESSES, mode);
            self.send(&controller(), (CONTROLLER, "RegisterKeystrokeListener"), &arguments).await
        }));
        registered.await.into_iter().try_for_each(|reply| reply.map(drop))
    }

    /// Removes all the listeners: the registry goes by their path alone.
    pub async fn stop_hearing_keys(&self) {
        let arguments = (LISTENER, KeySet::new(), 0u32, PRESSES);
        self.send(&controller(), (CONTROLLER, "DeregisterKeystrokeListener"), &arguments).await;
    }

    /// Answers a question about a key.
    pub async fn reply(&self, question: &Message, withhold: bool) {
        _ = self.connection.reply(&question.header(), &withhold).await;
    }
}
