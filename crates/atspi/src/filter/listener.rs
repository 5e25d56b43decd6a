//! The thread that hears of the focus, and answers for each key.

use std::{
    sync::mpsc,
    time::{Duration, Instant},
};

use deskhand_core::{
    backend::{Control, ControlKind, Filtered, Intruder},
    keys::Key,
};
use futures_util::{FutureExt, StreamExt};
use tokio::sync::mpsc::UnboundedReceiver;
use zbus::{Message, MessageStream};

use super::place::{DIALOGS, Place};
use crate::{
    bus::{Bus, Event, Object},
    vocabulary::State,
};

/// What one order may take.
const PATIENCE: Duration = Duration::from_secs(2);
/// What the bus and the registry may take. Without them no key is filtered, so this is generous.
const BUS_PATIENCE: Duration = Duration::from_secs(8);
/// A key that cannot be judged in this time is withheld. The registry passes it unasked after 3 s,
/// and on a starved machine much of that goes in waiting for a CPU.
const KEY_PATIENCE: Duration = Duration::from_millis(700);
/// What applications get to notice a first listener, and to tell where their focus is.
const FIRST_NEWS: Duration = Duration::from_millis(150);
/// The most objects that are kept for a look between two keys.
const MAX_SHOWN: usize = 1000;

pub enum Order {
    MarkSeen,
    Start { process: u32, in_dialog: bool, done: mpsc::Sender<()> },
    Report(mpsc::Sender<Filtered>),
    Stop,
}

#[derive(Clone, Copy, PartialEq)]
enum Toolkit {
    Chromium,
    Gecko,
    /// It drops the keys that were meant for a blocked window, and does not wait for our answer.
    Qt,
    /// GTK and its like, which tell of a window as they show it.
    Other,
}

struct Listener {
    bus: Bus,
    messages: MessageStream,
    /// The object that last got the focus, in any application.
    focus: Option<Object>,
    /// The one that had it when the model last looked.
    seen: Option<Object>,
    /// The latest object whose place was worked out.
    known: Option<Place>,
    watch: Option<Watch>,
}

/// The filtering of one application's keys.
struct Watch {
    /// Its connections to the bus.
    names: Vec<String>,
    toolkit: Toolkit,
    /// The dialogs that the keys are meant for; `None` until the application tells where it is.
    meant: Option<Vec<Object>>,
    in_dialog: bool,
    /// What has opened or begun to show since the last look, and whether it is a window.
    shown: Vec<(Object, bool)>,
    /// The focus that `found` describes.
    examined: Option<Object>,
    found: Filtered,
}

/// Runs until the bus or the sender of orders has gone.
pub async fn listen(address: &str, mut orders: UnboundedReceiver<Order>) -> Option<()> {
    let bus = Bus::connect(address, Instant::now() + BUS_PATIENCE).await?;
    let messages = bus.subscribe().await?;
    tokio::time::sleep(FIRST_NEWS).await;
    let mut listener =
        Listener { bus, messages, focus: None, seen: None, known: None, watch: None };
    loop {
        tokio::select! {
            biased;
            message = listener.messages.next() => listener.receive(message?.ok()?).await,
            order = orders.recv() => listener.obey(order?).await?,
        }
    }
}

impl Listener {
    async fn receive(&mut self, message: Message) {
        let mut keys = vec![];
        self.sort(message, &mut keys);
        self.answer(keys).await;
    }

    async fn obey(&mut self, order: Order) -> Option<()> {
        self.bus.renew(Instant::now() + PATIENCE);
        match order {
            Order::MarkSeen => self.seen = self.focus.clone(),
            Order::Start { process, in_dialog, done } => {
                self.start(process, in_dialog).await?;
                _ = done.send(());
            }
            Order::Report(reply) => {
                self.examine().await;
                _ = reply.send(self.watch.as_ref().map(|it| it.found.clone()).unwrap_or_default());
            }
            Order::Stop => {
                if self.watch.take().is_some_and(|watch| watch.filters()) {
                    self.bus.stop_hearing_keys().await;
                }
            }
        }
        Some(())
    }

    /// Takes note of an event. A question about a key is put in `keys`.
    fn sort(&mut self, message: Message, keys: &mut Vec<(Key, Message)>) {
        let shown = match Event::read(&message) {
            Some(Event::Key(key)) => return keys.push((key, message)),
            Some(Event::Focused(object)) => return self.focus = Some(object),
            Some(Event::Showing(object)) => Some((object, false)),
            Some(Event::Window(object)) => Some((object, true)),
            None => None,
        };
        if let Some((watch, shown)) = self.watch.as_mut().zip(shown)
            && watch.toolkit == Toolkit::Other
            && watch.names.contains(&shown.0.0)
            && (shown.1 || watch.shown.len() < MAX_SHOWN)
        {
            watch.shown.push(shown);
        }
    }

    async fn answer(&mut self, mut keys: Vec<(Key, Message)>) {
        while !keys.is_empty() {
            let (key, question) = keys.remove(0);
            self.bus.renew(Instant::now() + KEY_PATIENCE);
            let withhold = self.judge(key, &mut keys).await;
            self.bus.reply(&question, withhold).await;
        }
    }

    /// Whether to withhold `key`. What the application did before it asked has come before.
    async fn judge(&mut self, key: Key, later: &mut Vec<(Key, Message)>) -> bool {
        if key.is_modifier() || !self.watch.as_ref().is_some_and(Watch::filters) {
            return false;
        }
        let mut has_left = false;
        if self.watch.as_ref().is_some_and(|watch| watch.found.intruder.is_none()) {
            let may_answer = key == Key::RETURN || key.to_char() == Some(' ');
            self.examine().await;
            has_left = may_answer && self.has_left_page_untold(later).await;
            self.examine().await;
        }
        let Some(Watch { found, .. }) = &mut self.watch else { return false };
        found.asks = true;
        if has_left || self.bus.ran_out() {
            found.intruder.get_or_insert(Intruder::Dialog(None));
        }
        found.withheld += usize::from(found.intruder.is_some());
        found.intruder.is_some()
    }

    /// Firefox tells of a move of the focus a frame late, but answers truly at once.
    async fn has_left_page_untold(&mut self, later: &mut Vec<(Key, Message)>) -> bool {
        let is_gecko = self.watch.as_ref().is_some_and(|watch| watch.toolkit == Toolkit::Gecko);
        let Some(focus) = self.own_focus().filter(|_| is_gecko) else { return false };
        if !self.place(&focus).await.is_some_and(|place| place.is_in_page()) {
            return false;
        }
        let Some(states) = self.bus.states(&focus).await else { return false };
        while let Some(Some(Ok(message))) = self.messages.next().now_or_never() {
            self.sort(message, later);
        }
        // An open list of options has the focus in its control's stead.
        let has_it = [State::Focused, State::Expanded, State::Defunct].map(|it| states.has(it));
        !has_it.contains(&true) && self.focus == Some(focus)
    }

    async fn start(&mut self, process: u32, in_dialog: bool) -> Option<()> {
        self.bus.renew(Instant::now() + BUS_PATIENCE);
        let roots = self.bus.applications_of(process).await;
        if self.bus.ran_out() {
            return None;
        }
        self.bus.renew(Instant::now() + PATIENCE);
        let mut watch = Watch {
            names: roots.iter().map(|root| root.0.clone()).collect(),
            toolkit: Toolkit::Other,
            meant: None,
            in_dialog,
            shown: Vec::new(),
            examined: None,
            found: Filtered::default(),
        };
        let focus = self.focus.clone().filter(|focus| watch.names.contains(&focus.0));
        if let Some(object) = focus.as_ref().or(roots.first()) {
            watch.toolkit = self.toolkit(object).await;
        }
        if let Some(focus) = &focus
            && let Some(place) = self.place(focus).await
        {
            watch.meant = Some(place.dialogs().cloned().collect());
            watch.found.control =
                Some(self.describe(&place, self.unseen_dialog(&place).await).await);
        }
        watch.examined = focus;
        if watch.filters() {
            // An application that is slow to answer must not cost it its filter.
            self.bus.renew(Instant::now() + BUS_PATIENCE);
            self.bus.hear_keys().await?;
        }
        self.watch = Some(watch);
        Some(())
    }

    async fn toolkit(&self, object: &Object) -> Toolkit {
        match self.bus.toolkit(object).await.0.as_deref() {
            Some("Chromium") => Toolkit::Chromium,
            Some("Gecko") => Toolkit::Gecko,
            Some("Qt") => Toolkit::Qt,
            _ => Toolkit::Other,
        }
    }

    /// The title of the dialog that `place` is in, if the focus was outside it at the last look.
    async fn unseen_dialog(&self, place: &Place) -> Option<String> {
        let (dialog, seen) = (place.dialogs().next()?, self.seen.as_ref()?);
        if *seen == place.object || seen.0 != place.object.0 {
            return None;
        }
        // What has gone may have been in this very dialog, but a question keeps its buttons.
        let was_inside = match Place::of(&self.bus, seen).await {
            Some(seen) => seen.dialogs().any(|it| it == dialog),
            None => place.is_in_page() || place.kind() != ControlKind::Button,
        };
        if was_inside { None } else { Some(self.title(dialog).await) }
    }

    /// Brings the findings up to date with the events so far.
    async fn examine(&mut self) {
        let focus = self.own_focus();
        let Some(mut watch) = self.watch.take() else { return };
        while watch.found.intruder.is_none()
            && let Some((object, is_window)) = watch.shown.last()
        {
            watch.found.intruder = self.intruder_shown(object, *is_window).await;
            watch.found.exact = watch.found.intruder.is_some();
            if self.bus.ran_out() {
                break;
            }
            watch.shown.pop();
        }
        if let Some(focus) = focus.filter(|focus| watch.examined.as_ref() != Some(focus)) {
            if let Some(place) = self.place(&focus).await {
                self.examine_focus(&mut watch, &place).await;
            }
            if !self.bus.ran_out() {
                watch.examined = Some(focus);
            }
        }
        self.watch = Some(watch);
    }

    async fn intruder_shown(&self, object: &Object, is_window: bool) -> Option<Intruder> {
        if !is_window {
            return self.menu_shown(object).await;
        }
        if DIALOGS.contains(&self.bus.role_number(object).await?)
            || self.bus.states(object).await?.has(State::Modal)
        {
            return Some(Intruder::Dialog(Some(self.title(object).await)));
        }
        self.menu_shown(&self.bus.first_child(object).await?).await
    }

    async fn menu_shown(&self, object: &Object) -> Option<Intruder> {
        let is_menu = Place::may_be_menu(self.bus.role_number(object).await?)
            && Place::of(&self.bus, object).await?.is_command_menu();
        is_menu.then_some(Intruder::Menu)
    }

    async fn examine_focus(&self, watch: &mut Watch, place: &Place) {
        watch.found.control = Some(self.describe(place, None).await);
        // With no earlier word of the focus, a dialog that may have been there all along was.
        let may_be_meant = watch.in_dialog || place.is_in_page();
        let meant = watch
            .meant
            .get_or_insert_with(|| place.dialogs().filter(|_| may_be_meant).cloned().collect());
        if matches!(watch.found.intruder, Some(Intruder::Dialog(Some(_)) | Intruder::Menu))
            || watch.toolkit == Toolkit::Qt
        {
            return;
        }
        match place.dialogs().next() {
            Some(dialog) if !meant.contains(dialog) => {
                watch.found.intruder = Some(Intruder::Dialog(Some(self.title(dialog).await)));
            }
            // Firefox takes the focus off the page well before its prompt is ready.
            None if watch.toolkit == Toolkit::Gecko && place.is_frame() => {
                watch.found.intruder = Some(Intruder::Dialog(None));
            }
            _ => {}
        }
    }

    /// The focus, if it is in the application that is watched.
    fn own_focus(&self) -> Option<Object> {
        let watch = self.watch.as_ref()?;
        self.focus.clone().filter(|focus| watch.names.contains(&focus.0))
    }

    async fn place(&mut self, object: &Object) -> Option<Place> {
        if self.known.as_ref().is_none_or(|known| known.object != *object) {
            self.known = Place::of(&self.bus, object).await.filter(|_| !self.bus.ran_out());
        }
        self.known.clone()
    }

    async fn describe(&self, place: &Place, unseen_dialog: Option<String>) -> Control {
        Control {
            id: format!("{}{}", place.object.0, place.object.1.as_str()),
            role: place.word(),
            name: self.bus.name(&place.object).await.unwrap_or_default(),
            kind: place.kind(),
            unseen_dialog,
        }
    }

    async fn title(&self, dialog: &Object) -> String {
        let (name, text) = tokio::join!(self.bus.name(dialog), self.bus.description(dialog));
        let parts: Vec<_> =
            [name, text].into_iter().flatten().filter(|it| !it.is_empty()).collect();
        parts.join(": ")
    }
}

impl Watch {
    fn filters(&self) -> bool {
        !self.names.is_empty() && self.toolkit != Toolkit::Qt
    }
}
