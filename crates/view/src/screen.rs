//! What the view and the recorder know of a desktop's screen.

use std::sync::{Arc, Mutex};

use deskhand_core::{
    Attempt, LiveDesktop, Observer, Outcome, Result, lock,
    picture::{Image, Size},
    protocol::Tool,
};

/// What the driver tells, with the agent's latest screenshot in place of what it does not.
pub struct ObservedScreen {
    pub live: Arc<dyn LiveDesktop>,
    latest_screenshot: Mutex<Option<Image>>,
}

impl ObservedScreen {
    pub fn new(live: Arc<dyn LiveDesktop>) -> Self {
        Self { live, latest_screenshot: Mutex::default() }
    }

    pub fn name(&self) -> Option<String> {
        self.live.name()
    }

    /// The width and height of the agent's screenshots.
    pub fn size(&self) -> Option<[u32; 2]> {
        let of_latest = || lock(&self.latest_screenshot).as_ref().map(Image::size);
        let Size { width, height } = self.live.screenshot_size().or_else(of_latest)?;
        Some([width, height])
    }

    pub fn latest_screenshot(&self) -> Option<Image> {
        lock(&self.latest_screenshot).clone()
    }
}

impl Observer for ObservedScreen {
    fn finished(&self, attempt: &Attempt, result: &Result<Outcome>) {
        // A zoom shows only a part of the screen.
        let zooms = attempt.action.steps().iter().any(|step| step.tool() == Tool::Zoom);
        if let Ok(outcome) = result
            && let Some(image) = outcome.images.last()
            && !zooms
        {
            *lock(&self.latest_screenshot) = Some(image.clone());
        }
    }
}
