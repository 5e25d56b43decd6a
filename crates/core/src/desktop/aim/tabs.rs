//! Saying where the text went after a Tab that left its field.

use std::time::Duration;

use super::{Operator, control_label};
use crate::{
    Result, ToolError,
    backend::{Control, ControlKind},
    desktop::extras::UNTRUSTED,
};

/// The most moves of the focus that one result tells of.
const TOLD: usize = 5;
/// How long after the screen is at rest an application may tell that its focus has moved.
const LATE_NEWS: Duration = Duration::from_millis(150);

/// What the Tabs of one text have done so far.
#[derive(Default)]
pub struct Tabs {
    moves: usize,
    /// The latest Tab that stayed in its control, as those after it will.
    stayed: Option<Tab>,
}

/// A Tab whose effect is followed.
#[derive(PartialEq)]
pub struct Tab {
    /// The id of the control that it was pressed in, where the application tells.
    from: Option<String>,
}

impl Operator {
    /// `None` if the next Tab is not worth waiting for.
    pub fn before_tab(&mut self, tabs: &Tabs) -> Option<Tab> {
        let tab = Tab { from: self.focused_control().map(|control| control.id) };
        Some(tab).filter(|tab| tabs.moves < TOLD && tabs.stayed.as_ref() != Some(tab))
    }

    /// Says where `rest` is about to go. It fails if that would press a button by mistake.
    pub fn after_tab(&mut self, tabs: &mut Tabs, tab: Tab, rest: &[char]) -> Result<()> {
        let moved = |it: &mut Self| {
            Ok(it.focused_control().filter(|control| Some(&control.id) != tab.from.as_ref()))
        };
        let advice = self.tab_advice();
        let tells = tab.from.is_some() || self.aim.is_guarded();
        let Some(control) =
            self.watch_for(if tells { LATE_NEWS } else { Duration::ZERO }, moved)?
        else {
            if !tells {
                self.note(format!(
                    "If a Tab moved the focus, the text after it went to the next control; {advice}."
                ));
            }
            tabs.stayed = Some(tab);
            return Ok(());
        };
        let focus = self.focus()?;
        self.check_for_dialog(focus)?;
        if would_press_by_mistake(&control, rest) {
            let why = "a Tab moved the focus to a button, which the text after it would press";
            return Err(ToolError::new(why).and(advice).with_detail(control_label(&control)));
        }
        tabs.moves += 1;
        self.note(format!(
            "A Tab moved the focus, so what came after it went to {} ({UNTRUSTED}).",
            control_label(&control)
        ));
        if tabs.moves == 1 {
            self.note(format!("If that was not meant: {advice}."));
        }
        Ok(())
    }

    /// The toolset's `type` has no `paste`, and nor has every backend.
    fn tab_advice(&self) -> &'static str {
        if self.cx.tool_use().is_none() && self.parts.abilities.paster.is_some() {
            "text that holds tabs goes into one field with `paste: true`"
        } else {
            "spaces in place of tabs keep the text in one field"
        }
    }
}

/// A space or Return that comes alone is meant for the button. One among words is not.
fn would_press_by_mistake(control: &Control, rest: &[char]) -> bool {
    let until_next_tab = || rest.iter().take_while(|&&c| c != '\t');
    let mut first_line = until_next_tab().take_while(|c| !matches!(c, '\n' | '\r'));
    control.kind == ControlKind::Button
        && until_next_tab().any(|c| matches!(c, ' ' | '\n' | '\r'))
        && first_line.any(|&c| c != ' ')
}
