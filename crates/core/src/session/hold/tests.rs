//! A hold on a session with no view and no desktop.

use std::{pin::pin, sync::Mutex, time::Duration};

use deskhand_picture::{Encoder, Frame, Image, Limits, Size};
use deskhand_protocol::Action;
use futures_util::FutureExt;

use super::{Mode, PersonHold};
use crate::{Context, Driver, ErrorKind, Gate, Outcome, Reply, Result, Session, ToolError, lock};

/// Its left button goes down at once, and takes for ever to come up.
#[derive(Default)]
struct StickyButton {
    personal: bool,
    log: Mutex<Vec<&'static str>>,
}

impl Driver for StickyButton {
    async fn screenshot(&self, _: &Context) -> Result<Image> {
        let size = Size::new(1, 1);
        let frame = Frame { size, bgrx: &[0; 4], damage: None, pointer: None };
        Ok(Encoder::new(Limits::default(), size).screenshot(&frame)?.image)
    }

    async fn left_mouse_down(&self, _: &Context) -> Result<Reply> {
        lock(&self.log).push("down");
        Ok(None)
    }

    async fn left_mouse_up(&self, cx: &Context) -> Result<Reply> {
        cx.cancellation().cancelled().await;
        lock(&self.log).push("cancelled");
        Err(ToolError::cancelled())
    }

    fn is_personal(&self) -> bool {
        self.personal
    }

    async fn close(&self) {
        lock(&self.log).push("close");
    }
}

fn held(personal: bool) -> (Session<StickyButton>, PersonHold) {
    let (driver, hold) = (StickyButton { personal, ..Default::default() }, PersonHold::default());
    (Session::new(driver, Gate::default()).held_by(hold.clone()), hold)
}

async fn run(session: &Session<StickyButton>, action: Action) -> Result<Outcome, ErrorKind> {
    let result = session.run(session.reserve().unwrap(), &Context::default(), action, None).await;
    result.map_err(|error| error.kind())
}

#[tokio::test]
async fn a_pause_between_calls_only_delays_the_next() {
    let (session, hold) = held(false);
    hold.pause();
    let mut press = pin!(run(&session, Action::MouseDown));
    assert!(press.as_mut().now_or_never().is_none());
    assert!(lock(&session.driver().log).is_empty());
    hold.resume();
    assert!(press.await.is_ok());
}

#[tokio::test]
async fn after_a_call_is_cut_short_input_waits_for_a_look() {
    let (session, hold) = held(false);
    let mut slow = pin!(run(&session, Action::MouseUp));
    assert!(slow.as_mut().now_or_never().is_none());
    assert!(hold.take_control(1) && !hold.take_control(2));
    assert_eq!(slow.await.unwrap_err(), ErrorKind::Interrupted);
    hold.hand_back();
    assert_eq!(run(&session, Action::MouseDown).await.unwrap_err(), ErrorKind::Interrupted);
    run(&session, Action::Screenshot).await.unwrap();
    run(&session, Action::MouseDown).await.unwrap();
}

#[tokio::test]
async fn nothing_undoes_a_stop_and_the_desktop_stays_until_dismissed() {
    let (session, hold) = held(false);
    hold.dismiss();
    hold.stop();
    hold.pause();
    hold.resume();
    hold.take_control(1);
    assert_eq!((hold.status().mode, hold.status().stopped), (Mode::Control, true));
    hold.hand_back();
    assert_eq!(run(&session, Action::Screenshot).await.unwrap_err(), ErrorKind::Stopped);

    let mut closing = pin!(session.close());
    assert!(closing.as_mut().now_or_never().is_none());
    hold.dismiss();
    closing.await;
    assert_eq!(*lock(&session.driver().log), ["close"]);
}

#[tokio::test]
async fn closing_now_ends_the_call_first_and_closes_the_driver_once() {
    let (session, _) = held(false);
    let (slow, ()) = tokio::join!(biased; run(&session, Action::MouseUp), session.close_now());
    assert_eq!(slow.unwrap_err(), ErrorKind::Cancelled);
    session.close().await;
    assert_eq!(*lock(&session.driver().log), ["cancelled", "close"]);
}

#[tokio::test]
async fn on_a_persons_screen_a_press_during_or_just_after_input_may_be_the_agents() {
    for personal in [true, false] {
        let (session, hold) = held(personal);
        run(&session, Action::Screenshot).await.unwrap();
        assert!(!hold.agent_may_have_pressed());

        let before = std::time::Instant::now();
        let mut slow = Box::pin(run(&session, Action::MouseUp));
        assert!(slow.as_mut().now_or_never().is_none());
        assert_eq!(hold.agent_may_have_pressed(), personal);
        drop(slow);
        let (state, after) = (hold.0.state.borrow(), std::time::Instant::now());
        assert!(state.agent_acted_lately(before + Duration::from_millis(999)));
        assert!(!state.agent_acted_lately(after + Duration::from_secs(1)));
    }
}
