//! One open page, and all that is said on its socket.
//!
//! Text messages are JSON. A binary one answers a `look`: the desktop's number in four bytes, then
//! an image file if the picture has changed.

use std::{
    collections::BTreeMap,
    io,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use axum::extract::ws::{Message, WebSocket};
use deskhand_core::{picture::Image, secret};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{
    sync::mpsc,
    task::JoinSet,
    time::{Instant, MissedTickBehavior, interval, sleep_until, timeout},
};

use super::{
    control::{PageControl, PageInput},
    invitation,
    list::DesktopList,
    shown::{SentSoFar, ShownDesktop},
};

/// A page that is silent for this long, or does not read, has gone.
const SILENCE_LIMIT: Duration = Duration::from_secs(30);
/// Browsers answer pings even for a page whose timers they have slowed.
const PING_EVERY: Duration = Duration::from_secs(5);
/// However fast an agent works, a page hears of it no more often.
const UPDATE_EVERY: Duration = Duration::from_millis(30);
const NOT_A_PERSON: &str =
    "ignored: that press may have been the agent's. If it was yours, press again";

#[derive(Deserialize)]
struct Hello {
    ticket: Option<String>,
    token: Option<String>,
}

#[derive(Deserialize)]
struct PageRequest {
    desktop: u64,
    order: Order,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Order {
    Look,
    Input(PageInput),
    Pause,
    Resume,
    Stop,
    Dismiss,
    Take,
    HandBack,
    Approve(u64),
    Deny(u64),
}

impl Order {
    /// Whether an agent could gain by it. Those that only hold it back are always obeyed.
    fn needs_a_person(&self) -> bool {
        !matches!(self, Self::Look | Self::Input(_) | Self::Pause | Self::Stop | Self::Deny(_))
    }
}

/// What every page's connection shares.
pub struct ViewState {
    list: Arc<DesktopList>,
    token: String,
    last_page: AtomicU64,
}

impl ViewState {
    pub fn new(list: Arc<DesktopList>) -> io::Result<Self> {
        Ok(Self { list, token: secret::unguessable()?, last_page: AtomicU64::new(0) })
    }
}

/// What this page has of one desktop.
struct DesktopOnPage {
    desktop: Arc<ShownDesktop>,
    sent: SentSoFar,
    picture: Option<Image>,
    capturing: bool,
    control: Option<PageControl>,
}

struct PageConnection {
    view: Arc<ViewState>,
    socket: WebSocket,
    page: u64,
    desktops: BTreeMap<u64, DesktopOnPage>,
    captures: JoinSet<(u64, Option<Image>)>,
    complaints: mpsc::Sender<String>,
}

/// The page has gone, has fallen silent, or has sent what no page of ours sends.
struct Disconnected;

/// Serves a socket until its page goes.
pub async fn serve(view: Arc<ViewState>, mut socket: WebSocket) {
    let Ok(Some(Ok(Message::Text(hello)))) = timeout(SILENCE_LIMIT, socket.recv()).await else {
        return;
    };
    let welcome = serde_json::from_str(&hello).is_ok_and(|Hello { ticket, token }| {
        ticket.is_some_and(|it| invitation::redeem(&it))
            || token.is_some_and(|it| secret::matches(&it, &view.token))
    });
    if !welcome {
        _ = socket.send(text(&json!({"type": "refused"}))).await;
        return;
    }
    let page = view.last_page.fetch_add(1, Ordering::Relaxed) + 1;
    let (complaints, inbox) = mpsc::channel(8);
    let (desktops, captures) = (BTreeMap::new(), JoinSet::new());
    _ = PageConnection { view, socket, page, desktops, captures, complaints }.run(inbox).await;
}

impl PageConnection {
    async fn run(mut self, mut complaints: mpsc::Receiver<String>) -> Result<(), Disconnected> {
        let mut changes = self.view.list.changes.subscribe();
        changes.mark_changed();
        let welcome = json!({"type": "welcome", "token": self.view.token, "page": self.page});
        self.send(text(&welcome)).await?;
        let (mut heard, mut next_update) = (Instant::now(), Instant::now());
        let mut pings = interval(PING_EVERY);
        pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let update_due = async {
                sleep_until(next_update).await;
                changes.changed().await
            };
            tokio::select! {
                message = self.socket.recv() => {
                    let Some(Ok(message)) = message else { return Err(Disconnected) };
                    heard = Instant::now();
                    if let Message::Text(request) = message {
                        self.obey(serde_json::from_str(&request).or(Err(Disconnected))?);
                    }
                }
                _ = update_due => {
                    self.send_updates().await?;
                    next_update = Instant::now() + UPDATE_EVERY;
                }
                Some(captured) = self.captures.join_next() => {
                    let (number, picture) = captured.or(Err(Disconnected))?;
                    self.send_picture(number, picture).await?;
                }
                Some(why) = complaints.recv() => {
                    self.send(text(&json!({"type": "complaint", "text": why}))).await?;
                }
                _ = pings.tick() => {
                    if heard.elapsed() >= SILENCE_LIMIT {
                        return Err(Disconnected);
                    }
                    self.send(Message::Ping(Default::default())).await?;
                }
            }
        }
    }

    fn obey(&mut self, PageRequest { desktop: number, order }: PageRequest) {
        let Some(on_page) = self.desktops.get_mut(&number) else { return };
        let (desktop, complaints) = (on_page.desktop.clone(), self.complaints.clone());
        let complain = move |why: String| _ = complaints.try_send(why);
        if order.needs_a_person() && self.view.list.agent_may_have_pressed() {
            return complain(NOT_A_PERSON.into());
        }
        match order {
            Order::Look if on_page.capturing => {}
            Order::Look => {
                on_page.capturing = true;
                self.captures.spawn(async move { (number, desktop.pictures.capture().await) });
            }
            // It would come straight back to the page, which is on that screen.
            Order::Input(_) if desktop.personal => {}
            Order::Input(input) => {
                if on_page.control.take_if(|control| !control.send(input)).is_some() {
                    complain("the desktop takes no more input, so your control has ended".into());
                }
            }
            Order::Pause => desktop.hold.pause(),
            Order::Resume => desktop.hold.resume(),
            Order::Stop => desktop.hold.stop(),
            Order::Dismiss => desktop.hold.dismiss(),
            Order::Take => {
                if let Some(control) = PageControl::take(desktop, self.page, complain) {
                    on_page.control = Some(control);
                }
            }
            Order::HandBack => {
                if let Some(control) = on_page.control.take() {
                    control.hand_back();
                }
            }
            Order::Approve(call) => desktop.answer(call, true),
            Order::Deny(call) => desktop.answer(call, false),
        }
    }

    async fn send_updates(&mut self) -> Result<(), Disconnected> {
        let current = self.view.list.all();
        let gone = self.desktops.extract_if(.., |number, _| !current.contains_key(number));
        let mut gone: Vec<_> = gone.collect();
        let mut updates: Vec<_> = gone
            .iter()
            .map(|(number, _)| text(&json!({"type": "gone", "desktop": number})))
            .collect();
        for (number, desktop) in current {
            // Control of the real screen passes from one desktop on it to the next.
            let earlier = gone.iter_mut().find(|(_, it)| it.desktop.hold.is_same(&desktop.hold));
            let control = earlier.and_then(|(_, it)| it.control.take());
            let on_page = self.desktops.entry(number).or_insert(DesktopOnPage {
                desktop,
                sent: SentSoFar::default(),
                picture: None,
                capturing: false,
                control,
            });
            updates.extend(on_page.desktop.update(number, &mut on_page.sent).map(Message::text));
        }
        drop(gone);
        for message in updates {
            self.send(message).await?;
        }
        Ok(())
    }

    async fn send_picture(
        &mut self,
        number: u64,
        picture: Option<Image>,
    ) -> Result<(), Disconnected> {
        let Some(on_page) = self.desktops.get_mut(&number) else { return Ok(()) };
        let mut message = (number as u32).to_be_bytes().to_vec();
        if let Some(picture) = picture.filter(|it| on_page.picture.as_ref() != Some(it)) {
            message.append(&mut on_page.picture.insert(picture).bytes());
        }
        on_page.capturing = false;
        self.send(Message::binary(message)).await
    }

    async fn send(&mut self, message: Message) -> Result<(), Disconnected> {
        match timeout(SILENCE_LIMIT, self.socket.send(message)).await {
            Ok(Ok(())) => Ok(()),
            _ => Err(Disconnected),
        }
    }
}

fn text(message: &Value) -> Message {
    Message::text(message.to_string())
}
