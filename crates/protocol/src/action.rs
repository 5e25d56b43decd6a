//! What can be asked of any action, whichever tool it is a call of.

use std::{fmt, slice};

use crate::{
    definition::Field,
    effects::{Effects, Shows},
    tools::Action,
    untrusted::quote,
};

impl Action {
    /// The steps of a batch, or else this action alone.
    pub fn steps(&self) -> &[Action] {
        if let Self::Batch(steps) = self { steps } else { slice::from_ref(self) }
    }

    /// The effects of each of its [steps](Self::steps), in order, so that no policy overlooks
    /// what is inside a batch.
    pub fn effects(&self) -> impl Iterator<Item = Effects<'_>> {
        self.steps().iter().map(Self::own_effects)
    }

    /// Whether its result ends with a screenshot that no step asks for.
    pub fn ends_with_screenshot(&self) -> bool {
        self.own_effects().shows == Shows::ScreenshotAfter
    }

    /// All that is written down about it.
    pub(crate) fn fields(&self) -> Vec<Field<'_>> {
        let mut fields = vec![Field::public("tool", self.tool().name())];
        fields.extend(self.own_fields());
        if let Some(held) = self.own_effects().held() {
            fields.push(Field::Chords("held", slice::from_ref(held)));
        }
        fields
    }
}

/// Exactly what will run, for an approver. It holds all typed text, with invisible characters
/// escaped, so a log takes [`TypedText::describe`](crate::TypedText::describe) instead.
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = self.own_words();
        let gap = if words.is_empty() || words.starts_with('\n') { "" } else { " " };
        write!(f, "{}{gap}{words}", self.tool())?;
        if let Some(held) = self.own_effects().held() {
            write!(f, " holding {}", quote(&held.to_string()))?;
        }
        Ok(())
    }
}
