//! Arrival order: one call at a time, first come first served.

use std::{collections::BTreeSet, sync::Arc};

use tokio::sync::watch;

use crate::{Result, ToolError};

/// Calls that may wait on one desktop.
const LIMIT: usize = 1024;

#[derive(Default)]
struct Places {
    taken: BTreeSet<u64>,
    next: u64,
    closed: bool,
    /// Once a call is refused, so are all until the queue is empty: input must not arrive with holes.
    overflowed: bool,
}

#[derive(Default)]
pub struct Queue(Arc<watch::Sender<Places>>);

/// A place in a session's queue. Dropping it lets the next call go.
pub struct Ticket {
    places: Arc<watch::Sender<Places>>,
    number: u64,
}

impl Queue {
    pub fn join(&self) -> Result<Ticket> {
        let mut ticket = None;
        self.0.send_if_modified(|places| {
            places.overflowed =
                places.taken.len() == LIMIT || places.overflowed && !places.taken.is_empty();
            if !places.closed && !places.overflowed {
                places.next += 1;
                places.taken.insert(places.next);
                ticket = Some(Ticket { places: self.0.clone(), number: places.next });
            }
            false
        });
        ticket.ok_or_else(|| {
            if self.0.borrow().closed {
                ToolError::closed()
            } else {
                ToolError::new(format!("{LIMIT} calls are waiting; let them finish first"))
            }
        })
    }

    /// Refuses new calls and waits for those that have a place.
    pub async fn close(&self) {
        self.0.send_modify(|places| places.closed = true);
        _ = self.0.subscribe().wait_for(|places| places.taken.is_empty()).await;
    }
}

impl Ticket {
    pub(crate) async fn turn(&self) {
        let mut places = self.places.subscribe();
        _ = places.wait_for(|places| places.taken.first() == Some(&self.number)).await;
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.places.send_modify(|places| _ = places.taken.remove(&self.number));
    }
}
