//! A person's turn at the mouse and keyboard. None of their input is logged or recorded.

use std::sync::Arc;

use deskhand_core::{
    CancellationToken, Hands, Result, ToolError,
    backend::Button,
    keys::Key,
    protocol::{Direction, limits},
};
use serde::Deserialize;
use tokio::sync::mpsc;

use super::desk::Desk;

/// Input that may wait for an application: a minute of moving the mouse.
const BACKLOG: usize = 4096;

/// Each says what is down from now on, so that no release can go missing.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Input {
    /// Fractions of the screen's width and height.
    Point(f64, f64),
    /// The button, by its number in the DOM.
    Button(Option<u8>),
    Wheel(i8, i8),
    Keys(Vec<String>),
    Text(String),
}

/// Dropped without [`hand_back`](Self::hand_back), it discards what is left and keeps the agent
/// paused.
pub struct Control {
    inputs: mpsc::Sender<Input>,
    abandon: Option<CancellationToken>,
}

impl Control {
    /// `None` if a page has control already. `complain` tells the person what failed.
    pub fn take(
        desk: Arc<Desk>,
        page: u64,
        complain: impl Fn(String) + Send + 'static,
    ) -> Option<Self> {
        desk.take(page).then_some(())?;
        let ((inputs, mut inbox), abandoned) = (mpsc::channel(BACKLOG), CancellationToken::new());
        let abandon = Some(abandoned.clone());
        tokio::spawn(async move {
            _ = desk.state.subscribe().wait_for(|state| !state.acting).await;
            let (screen, personal) = (desk.screen.clone(), desk.personal);
            let turn = tokio::task::spawn_blocking(move || {
                if personal {
                    // The person has their own mouse and keyboard, even if the desktop has closed.
                    _ = screen.release().recv();
                    while inbox.blocking_recv().is_some() {}
                    return !abandoned.is_cancelled();
                }
                let hands = screen.hands(abandoned.clone());
                let Ok(hands) = hands.map_err(|error| complain(error.to_string())) else {
                    return false;
                };
                follow(hands, inbox, &abandoned, complain);
                !abandoned.is_cancelled()
            });
            desk.end_control(turn.await.unwrap_or(false));
        });
        Some(Self { inputs, abandon })
    }

    /// False if the input cannot be taken.
    pub fn send(&self, input: Input) -> bool {
        self.inputs.try_send(input).is_ok()
    }

    /// The agent goes on once all input so far has arrived.
    pub fn hand_back(mut self) {
        self.abandon = None;
    }
}

impl Drop for Control {
    fn drop(&mut self) {
        self.abandon.iter().for_each(CancellationToken::cancel);
    }
}

fn follow(
    mut hands: Hands,
    mut inbox: mpsc::Receiver<Input>,
    abandoned: &CancellationToken,
    complain: impl Fn(String),
) {
    while let Some(input) = inbox.blocking_recv().filter(|_| !abandoned.is_cancelled()) {
        if let Err(error) = perform(&mut hands, input) {
            complain(error.to_string());
        }
    }
}

fn perform(hands: &mut Hands, input: Input) -> Result<()> {
    match input {
        Input::Point(across, down) => hands.point(across, down),
        Input::Button(number) => {
            let buttons = [Button::Left, Button::Middle, Button::Right];
            hands.hold_button(number.and_then(|it| buttons.get(usize::from(it)).copied()))
        }
        Input::Wheel(right, down) => {
            let across = if right < 0 { Direction::Left } else { Direction::Right };
            let along = if down < 0 { Direction::Up } else { Direction::Down };
            (0..right.unsigned_abs()).try_for_each(|_| hands.wheel(across))?;
            (0..down.unsigned_abs()).try_for_each(|_| hands.wheel(along))
        }
        Input::Keys(names) => {
            let keys: Result<Vec<Key>, _> = names.iter().map(|name| name.parse()).collect();
            hands.hold_keys(&keys.map_err(|_| ToolError::new("the desktop has no such key"))?)
        }
        Input::Text(text) if text.chars().count() > limits::TEXT => Err(ToolError::new(format!(
            "nothing was pasted: the limit is {} characters",
            limits::TEXT
        ))),
        Input::Text(text) => hands.type_text(&text),
    }
}
