//! One open page, and all that is said on its socket.
//!
//! Text messages are JSON. A binary one answers a `look`: the desktop's number in four bytes, then
//! an image file if the picture has changed.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use axum::extract::ws::{Message, WebSocket};
use deskhand_core::{person, picture::Image, secret};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{
    sync::mpsc,
    task::JoinSet,
    time::{Instant, MissedTickBehavior, interval, sleep_until, timeout},
};

use super::{
    desk::{Desk, Progress},
    hands::{Control, Input},
    http::Site,
    invitation,
};

/// A page that is silent for this long, or does not read, has gone.
const PATIENCE: Duration = Duration::from_secs(30);
/// Browsers answer pings even for a page whose timers they have slowed.
const PING_EVERY: Duration = Duration::from_secs(5);
/// However fast an agent works, a page hears of it no more often.
const NEWS_EVERY: Duration = Duration::from_millis(30);
const NOT_A_PERSON: &str =
    "ignored: that press may have been the agent's. If it was yours, press again";

#[derive(Deserialize)]
struct Hello {
    ticket: Option<String>,
    token: Option<String>,
}

#[derive(Deserialize)]
struct Request {
    desktop: u64,
    order: Order,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Order {
    Look,
    Input(Input),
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

/// What this page has of one desk.
struct Shown {
    desk: Arc<Desk>,
    progress: Progress,
    picture: Option<Image>,
    looking: bool,
    control: Option<Control>,
}

struct Visit {
    site: Arc<Site>,
    socket: WebSocket,
    page: u64,
    shown: BTreeMap<u64, Shown>,
    looks: JoinSet<(u64, Option<Image>)>,
    complaints: mpsc::Sender<String>,
}

/// Serves a socket until its page goes.
pub async fn receive(site: Arc<Site>, mut socket: WebSocket) {
    static PAGES: AtomicU64 = AtomicU64::new(1);
    let Ok(Some(Ok(Message::Text(hello)))) = timeout(PATIENCE, socket.recv()).await else { return };
    let welcome = serde_json::from_str(&hello).is_ok_and(|Hello { ticket, token }| {
        ticket.is_some_and(|it| invitation::redeem(&it))
            || token.is_some_and(|it| secret::matches(&it, &site.token))
    });
    if !welcome {
        _ = socket.send(text(&json!({"type": "refused"}))).await;
        return;
    }
    site.board.send_modify(|board| board.pages += 1);
    let (page, (complaints, inbox)) = (PAGES.fetch_add(1, Ordering::Relaxed), mpsc::channel(8));
    let (shown, looks) = Default::default();
    Visit { site, socket, page, shown, looks, complaints }.converse(inbox).await;
}

impl Visit {
    /// `None`, here and below, ends the visit.
    async fn converse(mut self, mut complaints: mpsc::Receiver<String>) -> Option<()> {
        self.send(text(&json!({"type": "welcome", "token": self.site.token, "page": self.page})))
            .await?;
        let mut changes = self.site.board.subscribe();
        changes.mark_changed();
        let (mut pings, mut heard, mut next_news) =
            (interval(PING_EVERY), Instant::now(), Instant::now());
        pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let news = async {
                sleep_until(next_news).await;
                changes.changed().await
            };
            tokio::select! {
                message = self.socket.recv() => {
                    heard = Instant::now();
                    if let Message::Text(request) = message?.ok()? {
                        self.obey(serde_json::from_str(&request).ok()?);
                    }
                }
                _ = news => {
                    self.send_news().await?;
                    next_news = Instant::now() + NEWS_EVERY;
                }
                Some(look) = self.looks.join_next() => self.send_picture(look.ok()?).await?,
                Some(why) = complaints.recv() => {
                    self.send(text(&json!({"type": "complaint", "text": why}))).await?;
                }
                _ = pings.tick() => {
                    (heard.elapsed() < PATIENCE).then_some(())?;
                    self.send(Message::Ping(Default::default())).await?;
                }
            }
        }
    }

    fn obey(&mut self, Request { desktop, order }: Request) {
        let Some(shown) = self.shown.get_mut(&desktop) else { return };
        let (desk, complaints) = (shown.desk.clone(), self.complaints.clone());
        let complain = move |why: String| _ = complaints.try_send(why);
        match order {
            _ if order.needs_a_person() && person::agent_pressed_last() => {
                complain(NOT_A_PERSON.into());
            }
            // It would come straight back to the page, which is on that screen.
            Order::Input(_) if desk.personal => {}
            Order::Look if std::mem::replace(&mut shown.looking, true) => {}
            Order::Look => {
                _ = self.looks.spawn(async move { (desktop, desk.watcher.look().await) })
            }
            Order::Input(input) => {
                if shown.control.take_if(|control| !control.send(input)).is_some() {
                    complain("the desktop takes no more input, so your control has ended".into());
                }
            }
            Order::Pause => desk.pause(),
            Order::Resume => desk.resume(),
            Order::Stop => desk.stop(),
            Order::Dismiss => desk.change(|state| state.dismissed = state.stopped),
            Order::Take => {
                shown.control = Control::take(desk, self.page, complain).or(shown.control.take());
            }
            Order::HandBack => shown.control.take().into_iter().for_each(Control::hand_back),
            Order::Approve(call) => desk.answer(call, true),
            Order::Deny(call) => desk.answer(call, false),
        }
    }

    async fn send_news(&mut self) -> Option<()> {
        let desks = self.site.board.borrow().desks.clone();
        let gone = self.shown.extract_if(.., |number, _| !desks.contains_key(number));
        let mut gone: Vec<_> = gone.collect();
        let mut news: Vec<_> = gone
            .iter()
            .map(|(number, _)| text(&json!({"type": "gone", "desktop": number})))
            .collect();
        for (number, desk) in desks {
            // Control of the real screen passes from one desktop on it to the next.
            let earlier = gone.iter_mut().find(|(_, it)| it.desk.state.same_channel(&desk.state));
            let control = earlier.and_then(|(_, it)| it.control.take());
            let shown = self.shown.entry(number).or_insert(Shown {
                desk,
                progress: Progress::default(),
                picture: None,
                looking: false,
                control,
            });
            news.extend(shown.desk.news(number, &mut shown.progress).map(Message::text));
        }
        drop(gone);
        for message in news {
            self.send(message).await?;
        }
        Some(())
    }

    async fn send_picture(&mut self, (desktop, picture): (u64, Option<Image>)) -> Option<()> {
        let Some(shown) = self.shown.get_mut(&desktop) else { return Some(()) };
        let mut message = (desktop as u32).to_be_bytes().to_vec();
        if let Some(picture) = picture.filter(|it| shown.picture.as_ref() != Some(it)) {
            message.append(&mut shown.picture.insert(picture).bytes());
        }
        shown.looking = false;
        self.send(Message::binary(message)).await
    }

    async fn send(&mut self, message: Message) -> Option<()> {
        timeout(PATIENCE, self.socket.send(message)).await.ok()?.ok()
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        self.site.board.send_modify(|board| board.pages -= 1);
    }
}

fn text(message: &Value) -> Message {
    Message::text(message.to_string())
}
