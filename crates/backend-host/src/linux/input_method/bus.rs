//! Blocking calls on a D-Bus, none of them without bound.

use std::time::Duration;

use deskhand_core::{Result, ToolError};
use futures_util::StreamExt;
use serde::{Serialize, de::DeserializeOwned};
use tokio::runtime::{self, Runtime};
use zbus::{Connection, DynamicType, Message, MessageStream, Type, connection::Builder};

/// An input method may have to load its dictionaries before it answers.
const PATIENCE: Duration = Duration::from_secs(5);

pub const DAEMON: Object<'static> = Object {
    name: "org.freedesktop.DBus",
    path: "/org/freedesktop/DBus",
    interface: "org.freedesktop.DBus",
};

#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub name: &'a str,
    pub path: &'a str,
    pub interface: &'a str,
}

pub struct Bus {
    connection: Connection,
    runtime: Runtime,
}

impl Bus {
    /// `None` if nothing answers there.
    pub fn connect(address: &str) -> Option<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build().ok()?;
        let address: zbus::Address = address.parse().ok()?;
        let connection = within(&runtime, PATIENCE, Builder::address(address).build())?.ok()?;
        Some(Self { connection, runtime })
    }

    /// `None` for a refusal, or an answer of another type. Silence is an error.
    pub fn call<T: DeserializeOwned + Type>(
        &self,
        object: Object<'_>,
        method: &str,
        arguments: impl Serialize + DynamicType,
    ) -> Result<Option<T>> {
        let Object { name, path, interface } = object;
        let call =
            self.connection.call_method(Some(name), path, Some(interface), method, &arguments);
        let reply = within(&self.runtime, PATIENCE, Box::pin(call))
            .ok_or_else(|| ToolError::new("the user's input method is not responding"))?;
        Ok(reply.ok().and_then(|reply| reply.body().deserialize().ok()))
    }

    /// Runs `cause`, and gives what `pick` first finds in a message that comes within `patience`.
    pub fn message_after<T>(
        &self,
        cause: impl FnOnce() -> Result<()>,
        patience: Duration,
        pick: impl Fn(&Message) -> Option<T>,
    ) -> Result<Option<T>> {
        let mut messages = MessageStream::from(&self.connection);
        cause()?;
        let wanted = async {
            while let Some(Ok(message)) = messages.next().await {
                if let Some(found) = pick(&message) {
                    return Some(found);
                }
            }
            None
        };
        Ok(within(&self.runtime, patience, wanted).flatten())
    }
}

fn within<T>(runtime: &Runtime, limit: Duration, work: impl Future<Output = T>) -> Option<T> {
    runtime.block_on(async { tokio::time::timeout(limit, work).await.ok() })
}
