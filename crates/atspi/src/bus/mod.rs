//! The calls of AT-SPI that are needed here. Each gives `None` for whatever goes wrong: objects
//! vanish at any moment, and toolkits differ in what they implement.

mod events;

use std::{cell::Cell, collections::HashMap, time::Instant};

pub use events::Event;
use futures_util::future::join_all;
use serde::{Serialize, de::DeserializeOwned};
use tokio::{sync::Semaphore, time::timeout_at};
use zbus::{
    Address, Connection, DynamicType, Message, ObjectPath, OwnedObjectPath, Type,
    address::Transport, as_variant, connection::Builder,
};

use crate::vocabulary::{Role, State, States};

const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";
const COMPONENT: &str = "org.a11y.atspi.Component";
pub const TEXT: &str = "org.a11y.atspi.Text";
const ROOT: &str = "/org/a11y/atspi/accessible/root";
const NULL: &str = "/org/a11y/atspi/null";
const DAEMON: &str = "org.freedesktop.DBus";
/// Enough to keep an application busy, and few enough to leave it no backlog at the deadline.
const IN_FLIGHT: usize = 256;

/// A connection's name, and a path there.
pub type Object = (String, OwnedObjectPath);
/// Left, top, width and height.
pub type Extents = (i32, i32, i32, i32);
/// A name and a version.
pub type Toolkit = (Option<String>, Option<String>);

pub struct Bus {
    connection: Connection,
    deadline: tokio::time::Instant,
    places: Semaphore,
    ran_out: Cell<bool>,
}

fn object(name: &str, path: &'static str) -> Object {
    (name.into(), ObjectPath::from_static_str_unchecked(path).into())
}

fn existing(object: Object) -> Option<Object> {
    (object.1.as_str() != NULL).then_some(object)
}

impl Bus {
    pub async fn connect(address: &str, deadline: Instant) -> Option<Self> {
        let address: Address = address.parse().ok()?;
        // Any client of a display can change the address that it announces.
        let Transport::Unix(_) = address.transport() else { return None };
        let deadline = deadline.into();
        let connection =
            timeout_at(deadline, Builder::address(address).build()).await.ok()?.ok()?;
        Some(Self {
            connection,
            deadline,
            places: Semaphore::new(IN_FLIGHT),
            ran_out: Cell::new(false),
        })
    }

    /// Whether the bus itself still answers by `deadline`, whatever applications have done.
    pub async fn answers(&mut self, deadline: Instant) -> bool {
        self.deadline = deadline.into();
        let daemon = object(DAEMON, "/org/freedesktop/DBus");
        self.send(&daemon, (DAEMON, "GetId"), &()).await.is_some()
    }

    /// Gives the calls from now on until `deadline`.
    pub fn renew(&mut self, deadline: Instant) {
        self.deadline = deadline.into();
        self.ran_out.set(false);
    }

    /// Whether a call went unanswered until the deadline.
    pub fn ran_out(&self) -> bool {
        self.ran_out.get()
    }

    async fn send(
        &self,
        (name, path): &Object,
        (interface, method): (&str, &str),
        arguments: &(impl Serialize + DynamicType),
    ) -> Option<Message> {
        let _place = self.places.acquire().await.ok()?;
        if self.deadline <= tokio::time::Instant::now() {
            self.ran_out.set(true);
            return None;
        }
        let name = Some(name.as_str());
        let call = self.connection.call_method(name, path, Some(interface), method, arguments);
        let reply = timeout_at(self.deadline, Box::pin(call)).await;
        reply.inspect_err(|_| self.ran_out.set(true)).ok()?.ok()
    }

    async fn call<T: DeserializeOwned + Type>(
        &self,
        object: &Object,
        method: (&str, &str),
        arguments: impl Serialize + DynamicType,
    ) -> Option<T> {
        self.send(object, method, &arguments).await?.body().deserialize().ok()
    }

    async fn property<T: DeserializeOwned + Type>(
        &self,
        object: &Object,
        name: (&str, &str),
    ) -> Option<T> {
        let body =
            self.send(object, ("org.freedesktop.DBus.Properties", "Get"), &name).await?.body();
        Some(body.deserialize::<as_variant::Deserialize<'_, T>>().ok()?.0)
    }

    /// The root object of each connection that `process` has to the bus.
    pub async fn applications_of(&self, process: u32) -> Vec<Object> {
        let daemon = &object(DAEMON, "/org/freedesktop/DBus");
        let names = self.call::<Vec<String>>(daemon, (DAEMON, "ListNames"), ()).await;
        let unique = names.iter().flatten().filter(|name| name.starts_with(':'));
        let roots = join_all(unique.map(|name| async move {
            let owner = self.call(daemon, (DAEMON, "GetConnectionUnixProcessID"), name).await;
            (owner == Some(process)).then(|| object(name, ROOT))
        }));
        roots.await.into_iter().flatten().collect()
    }

    pub async fn toolkit(&self, of: &Object) -> Toolkit {
        let root = object(&of.0, ROOT);
        let ask = |name| self.property(&root, ("org.a11y.atspi.Application", name));
        tokio::join!(ask("ToolkitName"), ask("Version"))
    }

    pub async fn name(&self, of: &Object) -> Option<String> {
        self.property(of, (ACCESSIBLE, "Name")).await
    }

    pub async fn description(&self, of: &Object) -> Option<String> {
        self.property(of, (ACCESSIBLE, "Description")).await
    }

    pub async fn role(&self, of: &Object) -> Option<Role> {
        self.role_number(of).await.map(Role::from_number)
    }

    pub async fn role_number(&self, of: &Object) -> Option<u32> {
        self.call(of, (ACCESSIBLE, "GetRole"), ()).await
    }

    pub async fn parent(&self, of: &Object) -> Option<Object> {
        existing(self.property(of, (ACCESSIBLE, "Parent")).await?)
    }

    pub async fn states(&self, of: &Object) -> Option<States> {
        let words: Vec<u32> = self.call(of, (ACCESSIBLE, "GetState"), ()).await?;
        Some(States::from_words(words.try_into().ok()?))
    }

    pub async fn interfaces(&self, of: &Object) -> Option<Vec<String>> {
        self.call(of, (ACCESSIBLE, "GetInterfaces"), ()).await
    }

    pub async fn child_count(&self, of: &Object) -> Option<i32> {
        self.property(of, (ACCESSIBLE, "ChildCount")).await
    }

    pub async fn children(&self, of: &Object) -> Option<Vec<Object>> {
        self.call(of, (ACCESSIBLE, "GetChildren"), ()).await
    }

    pub async fn first_child(&self, of: &Object) -> Option<Object> {
        existing(self.call(of, (ACCESSIBLE, "GetChildAtIndex"), 0).await?)
    }

    /// The children that are showing, picked by the application in one call.
    pub async fn showing_children(&self, of: &Object) -> Option<Vec<Object>> {
        let (all, in_order, unlimited, descend) = (1, 1u32, 0, false);
        let states = vec![State::Showing as i32, 0];
        let (attributes, interfaces) = (HashMap::<&str, &str>::new(), Vec::<&str>::new());
        let rule = (states, all, attributes, all, vec![0; 4], all, interfaces, all, false);
        let method = ("org.a11y.atspi.Collection", "GetMatches");
        self.call(of, method, (rule, in_order, unlimited, descend)).await
    }

    pub async fn child_at(&self, of: &Object, (x, y): (i32, i32), origin: u32) -> Option<Object> {
        existing(self.call(of, (COMPONENT, "GetAccessibleAtPoint"), (x, y, origin)).await?)
    }

    pub async fn selected_child(&self, of: &Object) -> Option<Object> {
        existing(self.call(of, ("org.a11y.atspi.Selection", "GetSelectedChild"), 0).await?)
    }

    pub async fn extents(&self, of: &Object, origin: u32) -> Option<Extents> {
        self.call(of, (COMPONENT, "GetExtents"), origin).await
    }

    pub async fn number(&self, of: &Object) -> Option<f64> {
        self.property(of, ("org.a11y.atspi.Value", "CurrentValue")).await
    }

    pub async fn character_count(&self, of: &Object) -> Option<i32> {
        self.property(of, (TEXT, "CharacterCount")).await
    }

    pub async fn caret(&self, of: &Object) -> Option<i32> {
        self.property(of, (TEXT, "CaretOffset")).await
    }

    pub async fn text(&self, of: &Object, start: i32, end: i32) -> Option<String> {
        self.call(of, (TEXT, "GetText"), (start, end)).await
    }

    pub async fn character_extents(&self, of: &Object, at: i32, origin: u32) -> Option<Extents> {
        self.call(of, (TEXT, "GetCharacterExtents"), (at, origin)).await
    }
}
