//! Withholding keys from a dialog, in the way that a screen reader takes its own keys.
//!
//! GTK 3, Chromium and Firefox ask the registry's listeners about each key just before they handle
//! it, and do nothing but answer questions until they have the reply. So no dialog can open between
//! our decision and the key's effect.

mod listener;
mod place;

use std::{
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use deskhand_core::backend::{Filtered, KeyFilter};
use listener::Order;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

/// How long the listener's thread may take over an order. Its own calls give up sooner.
const PATIENCE: Duration = Duration::from_secs(20);
/// How long a bus that was of no use is left alone.
const RETRY: Duration = Duration::from_secs(10);

/// A [`KeyFilter`] on the accessibility bus.
pub struct BusFilter<F> {
    address: F,
    /// The way to the listener's thread, which ends with it.
    orders: Option<UnboundedSender<Order>>,
    failed: Option<Instant>,
}

impl<F: FnMut() -> Option<String>> BusFilter<F> {
    /// `address` tells the bus's address, if there is a bus.
    pub fn new(address: F) -> Self {
        Self { address, orders: None, failed: None }
    }

    fn tell(&mut self, order: Order) {
        _ = self.orders.as_ref().map(|orders| orders.send(order));
    }

    fn ask<T>(&mut self, order: impl FnOnce(mpsc::Sender<T>) -> Order) -> Option<T> {
        let (reply, answer) = mpsc::channel();
        _ = self.orders.as_ref()?.send(order(reply));
        let answer = answer.recv_timeout(PATIENCE).ok();
        if answer.is_none() {
            (self.orders, self.failed) = (None, Some(Instant::now()));
        }
        answer
    }
}

impl<F: FnMut() -> Option<String>> KeyFilter for BusFilter<F> {
    fn follow(&mut self) {
        let is_listening = self.orders.as_ref().is_some_and(|orders| !orders.is_closed());
        if is_listening || self.failed.is_some_and(|failed| failed.elapsed() < RETRY) {
            return;
        }
        let Some(address) = (self.address)() else { return };
        let (orders, inbox) = unbounded_channel();
        let listen = move || {
            let runtime =
                tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?;
            runtime.block_on(listener::listen(&address, inbox))
        };
        self.orders = thread::Builder::new().name("keys".into()).spawn(listen).ok().map(|_| orders);
    }

    fn mark_seen(&mut self) {
        self.tell(Order::MarkSeen);
    }

    fn start(&mut self, process: u32, in_dialog: bool) {
        self.follow();
        self.ask(|done| Order::Start { process, in_dialog, done });
    }

    fn report(&mut self) -> Filtered {
        self.ask(Order::Report).unwrap_or_default()
    }

    fn stop(&mut self) {
        self.tell(Order::Stop);
    }
}
