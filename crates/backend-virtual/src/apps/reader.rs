//! Reading applications over a bus that may have ended, or been replaced.

use std::{cell::RefCell, rc::Rc};

use deskhand_atspi::Accessibility;
use deskhand_core::{
    Result, ToolError,
    backend::{ReadRequest, Reader, Reading},
};

use super::AccessibilityBus;

const REMEDY: &str = "to read it again, save its work, close the application and launch it again";

pub struct BusReader(pub(super) Rc<RefCell<AccessibilityBus>>);

impl Reader for BusReader {
    fn read(&mut self, request: &ReadRequest<'_>) -> Result<Option<Reading>> {
        let mut bus = self.0.borrow_mut();
        bus.await_socket()?;
        let mut reader = Accessibility::new(|| Ok(Some(bus.address())));
        let reading = reader.read(request).map_err(|it| it.and(REMEDY))?;
        let silent = reading.is_none() && !request.stop.is_cancelled();
        if silent && request.window.process.is_some_and(|process| bus.has_lost(process)) {
            let why = "the accessibility bus was restarted after this application began, so \
                       nothing was read; use a screenshot";
            return Err(ToolError::new(why).and(REMEDY));
        }
        Ok(reading)
    }
}
