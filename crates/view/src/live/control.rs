//! A person's turn at the mouse and keyboard. None of their input is logged or recorded.

use std::sync::Arc;

use deskhand_core::{
    CancellationToken, PersonInput, Result, ToolError,
    backend::Button,
    keys::Key,
    protocol::{Direction, limits},
};
use serde::Deserialize;
use tokio::{sync::mpsc, task::spawn_blocking};

use super::shown::ShownDesktop;

/// Input that may wait for an application: a minute of moving the mouse.
const BACKLOG: usize = 4096;

/// Each says what is down from now on, so that no release can go missing.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PageInput {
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
pub struct PageControl {
    inputs: mpsc::Sender<PageInput>,
    abandon: Option<CancellationToken>,
}

impl PageControl {
    /// `None` if a page has control already. `complain` tells the person what failed.
    pub fn take(
        desktop: Arc<ShownDesktop>,
        page: u64,
        complain: impl Fn(String) + Send + 'static,
    ) -> Option<Self> {
        if !desktop.hold.take_control(page) {
            return None;
        }
        let (inputs, inbox) = mpsc::channel(BACKLOG);
        let abandoned = CancellationToken::new();
        let control = Self { inputs, abandon: Some(abandoned.clone()) };
        tokio::spawn(async move {
            let hold = desktop.hold.clone();
            hold.until_agent_rests().await;
            let forwarding = spawn_blocking(move || forward(&desktop, inbox, &abandoned, complain));
            match forwarding.await {
                Ok(true) => hold.hand_back(),
                _ => hold.abandon_control(),
            }
        });
        Some(control)
    }

    /// False if the input cannot be taken.
    pub fn send(&self, input: PageInput) -> bool {
        self.inputs.try_send(input).is_ok()
    }

    /// The agent goes on once all input so far has arrived.
    pub fn hand_back(mut self) {
        self.abandon = None;
    }
}

impl Drop for PageControl {
    fn drop(&mut self) {
        self.abandon.iter().for_each(CancellationToken::cancel);
    }
}

/// Sends the page's input to the desktop until control ends. It is true if the person handed back.
fn forward(
    desktop: &ShownDesktop,
    mut inbox: mpsc::Receiver<PageInput>,
    abandoned: &CancellationToken,
    complain: impl Fn(String),
) -> bool {
    _ = desktop.screen.live.release_agent_input().recv();
    if desktop.personal {
        // The person has their own mouse and keyboard, even if the desktop has closed.
        while inbox.blocking_recv().is_some() {}
        return !abandoned.is_cancelled();
    }
    let mut devices = match desktop.screen.live.open_input(abandoned.clone()) {
        Ok(devices) => devices,
        Err(error) => {
            complain(error.to_string());
            return false;
        }
    };
    while let Some(input) = inbox.blocking_recv().filter(|_| !abandoned.is_cancelled()) {
        if let Err(error) = perform(&mut *devices, input) {
            complain(error.to_string());
        }
    }
    !abandoned.is_cancelled()
}

fn perform(devices: &mut dyn PersonInput, input: PageInput) -> Result<()> {
    match input {
        PageInput::Point(across, down) => devices.point(across, down),
        PageInput::Button(number) => {
            let buttons = [Button::Left, Button::Middle, Button::Right];
            devices.hold_button(number.and_then(|it| buttons.get(usize::from(it)).copied()))
        }
        PageInput::Wheel(right, down) => {
            let across = if right < 0 { Direction::Left } else { Direction::Right };
            let along = if down < 0 { Direction::Up } else { Direction::Down };
            (0..right.unsigned_abs()).try_for_each(|_| devices.wheel(across))?;
            (0..down.unsigned_abs()).try_for_each(|_| devices.wheel(along))
        }
        PageInput::Keys(names) => {
            let keys: Result<Vec<Key>, _> = names.iter().map(|name| name.parse()).collect();
            devices.hold_keys(&keys.map_err(|_| ToolError::new("the desktop has no such key"))?)
        }
        PageInput::Text(text) if text.chars().count() > limits::TEXT => Err(ToolError::new(
            format!("nothing was pasted: the limit is {} characters", limits::TEXT),
        )),
        PageInput::Text(text) => devices.type_text(&text),
    }
}
