//! Which calls may run, and which need a yes first.

use std::{collections::BTreeSet, fmt, str::FromStr, time::Duration};

use deskhand_keys::Dangers;
use deskhand_protocol::{Action, Changes, Risk, Tool};

use crate::{BoxFuture, Driver, ErrorKind, Result, ToolError, backend::Service};

/// Which calls need approval. Each level includes the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confirm {
    /// No call is asked about, and one that would open a service is refused.
    Never,
    /// Chords that close, quit, delete, lock or run something.
    #[default]
    Dangerous,
    /// Whatever presses a key, held keys included.
    Keyboard,
    /// Every call.
    All,
}

impl FromStr for Confirm {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_ascii_lowercase().as_str() {
            "never" => Ok(Self::Never),
            "dangerous" => Ok(Self::Dangerous),
            "keyboard" => Ok(Self::Keyboard),
            "all" => Ok(Self::All),
            _ => Err("it must be dangerous, keyboard, all or never"),
        }
    }
}

/// The rules that every call passes before any part of it acts.
#[derive(Clone, Debug, Default)]
pub struct Gate {
    /// Which calls need approval.
    pub confirm: Confirm,
    /// Tools that are neither offered nor run.
    pub disabled: BTreeSet<Tool>,
    /// The chords that count as dangerous.
    pub dangers: Dangers,
    /// The way out that a refusal names when nobody can be asked, where that of MCP does not fit.
    pub remedy: Option<&'static str>,
}

/// A call that waits for approval. Its `Display` is the prompt: exactly what will run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Question {
    /// What will run on a yes.
    pub action: Action,
    /// Why it is dangerous, a sentence each; empty if it is not.
    pub dangers: Vec<String>,
    /// The services that a yes opens to applications.
    pub(crate) services: Vec<Service>,
    remedy: Option<&'static str>,
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Allow this on the desktop?\n{}", self.action)?;
        self.dangers.iter().try_for_each(|danger| write!(f, "\n{danger}"))
    }
}

/// Someone who can be asked.
pub trait Approver: Send + Sync {
    /// Only `Ok(true)` approves. An error refuses, and the model reads it.
    fn approve<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Result<bool>>;
}

impl Gate {
    /// Whether `tool` is both switched on and served by `driver`.
    pub fn offers(&self, driver: &impl Driver, tool: Tool) -> bool {
        !self.disabled.contains(&tool) && driver.serves(tool)
    }

    /// Refuses `action`, or says what must be asked before it runs.
    pub(crate) async fn judge(
        &self,
        driver: &impl Driver,
        action: &Action,
    ) -> Result<Option<Question>> {
        self.check_offered(driver, action.tool())?;
        for step in action.steps() {
            self.check_offered(driver, step.tool())?;
            self.check_held_keys(step)?;
        }
        let services = driver.services_opened(action).await?;
        if self.confirm == Confirm::Never && services.is_empty() {
            return Ok(None);
        }
        if self.confirm == Confirm::Never {
            let why = "the address is closed to applications, and --confirm never opens nothing, so \
                       nothing was done";
            return Err(ToolError::new(format!("{why}. {}", Service::how_to_allow(&services))));
        }
        let mut dangers = self.dangers_in(driver, action).await?;
        dangers.extend(services.iter().map(|service| {
            format!("It opens {service} to every application on this desktop, until it closes.")
        }));
        // A program's arguments can do whatever typing into a terminal can.
        let could_type =
            action.effects().any(|it| it.uses_keyboard() || it.changes == Changes::Programs);
        let asked_from = if !dangers.is_empty() {
            Confirm::Dangerous
        } else if could_type {
            Confirm::Keyboard
        } else {
            Confirm::All
        };
        let question =
            || Question { action: action.clone(), dangers, services, remedy: self.remedy };
        Ok((self.confirm >= asked_from).then(question))
    }

    fn check_offered(&self, driver: &impl Driver, tool: Tool) -> Result<()> {
        if !driver.serves(tool) {
            return Err(ToolError::unsupported(tool));
        }
        if self.disabled.contains(&tool) {
            let message = format!("{tool} is disabled here; use another tool");
            return Err(ToolError::of(ErrorKind::Disabled, message));
        }
        Ok(())
    }

    /// Holding a key during a click presses it, which must be no way around a disabled `key`.
    fn check_held_keys(&self, step: &Action) -> Result<()> {
        if self.disabled.contains(&Tool::Key)
            && step.effects().any(|it| it.holds_more_than_modifiers())
        {
            let message =
                format!("key is disabled here, so {} can hold only modifier keys", step.tool());
            return Err(ToolError::of(ErrorKind::Disabled, message));
        }
        Ok(())
    }

    async fn dangers_in(&self, driver: &impl Driver, action: &Action) -> Result<Vec<String>> {
        let (mut found, mut latched) = (BTreeSet::new(), Vec::new());
        for effects in action.effects() {
            match effects.risk {
                Risk::Always(why) => _ = found.insert(why.into()),
                Risk::OnPersonalDesktop(why) if driver.is_personal() => {
                    _ = found.insert(why.into())
                }
                Risk::OnPersonalDesktop(_) | Risk::None => {}
            }
            for chord in effects.chords() {
                latched.extend(driver.keys_pressed(chord).await?);
                let danger = self.dangers.find(&latched);
                // With sticky keys, modifiers pressed alone apply to the next chord.
                if !chord.keys().iter().all(|key| key.is_modifier()) {
                    latched.clear();
                }
                found.extend(danger.map(|it| format!("{} {}.", it.chord(), it.reason())));
            }
        }
        Ok(found.into_iter().collect())
    }
}

/// Turns a no into the refusal that the model reads.
pub fn verdict(approved: bool) -> Result<()> {
    if approved {
        return Ok(());
    }
    let message = "the user declined this call, and nothing was done; do not retry it another way";
    Err(ToolError::of(ErrorKind::Declined, message))
}

impl Question {
    /// How long the user has to answer.
    pub const TIME_TO_ANSWER: Duration = Duration::from_secs(600);

    /// Whether any key would go down, keys held during a pointer action included.
    pub fn uses_keyboard(&self) -> bool {
        self.action.effects().any(|it| it.uses_keyboard())
    }

    /// Whether it would close, quit, delete, lock or run something, as far as its keys tell.
    pub fn is_dangerous(&self) -> bool {
        !self.dangers.is_empty()
    }

    /// Asks `approver`, and turns anything but a yes into the refusal that the model reads.
    pub(crate) async fn put_to(&self, approver: Option<&dyn Approver>) -> Result<()> {
        let Some(approver) = approver else { return Err(self.unanswerable()) };
        verdict(approver.approve(self).await?)
    }

    /// The refusal for when nobody could be asked. It names the ways out.
    pub fn unanswerable(&self) -> ToolError {
        let why: String = self.dangers.iter().map(|danger| format!(" {danger}")).collect();
        let ways_to_ask = "The user can answer in the live view (--view), or work interactively in a \
                           client that supports elicitation";
        let remedy = match self.remedy {
            _ if !self.services.is_empty() => {
                format!("{}. {ways_to_ask} instead", Service::how_to_allow(&self.services))
            }
            Some(remedy) => remedy.into(),
            None => format!("{ways_to_ask}, or start Deskhand with --confirm never"),
        };
        let message = format!(
            "this call needs the user's approval, and nobody could be asked, so nothing \
             was done.{why} {remedy}"
        );
        ToolError::of(ErrorKind::Unconfirmed, message)
    }
}
