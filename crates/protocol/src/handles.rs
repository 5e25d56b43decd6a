//! What HTTP adds to the tools: handles, which name a desktop where no session does.
//!
//! `computer_desktop` is no [`Tool`], since it acts on no desktop: it opens and closes them.

use serde_json::{Map, Value};

use crate::{
    arguments::{Arguments, Dialect},
    param::{INTENT, Kind, PHRASE, Param, object_schema},
    tools::Tool,
    valid::Invalid,
};

/// The name of the tool that issues handles.
pub const NAME: &str = "computer_desktop";

/// What the model is told about it.
pub const DESCRIPTION: &str = "Open a desktop of your own and get its handle, to pass as `desktop` \
    in every later call; or close it, which closes its applications, and fails if one of them \
    asks about unsaved work.";

const DESKTOP: Param = Param::new("desktop", PHRASE, "From computer_desktop").optional();
const DESKTOP_ACTION: Param = Param::new("action", Kind::Choice(&["open", "close"]), "");
const FORCE: Param =
    Param::new("force", Kind::Flag, "Close even if unsaved work is lost").optional();

pub(crate) const PARAMS: [Param; 4] = [DESKTOP_ACTION, DESKTOP, FORCE, INTENT];

/// What a call of `computer_desktop` asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// A new desktop and its handle.
    Open,
    /// The end of a desktop.
    Close {
        /// Whether it ends even if that loses unsaved work.
        force: bool,
    },
}

impl Request {
    /// Validates the `arguments` of `computer_desktop`.
    pub fn parse(arguments: &Value) -> Result<Self, Invalid> {
        let args = Arguments::new(Dialect::Mcp, "desktop", PARAMS.iter(), arguments)?;
        let force = args.optional(FORCE)?.unwrap_or(false);
        if args.required::<String>(DESKTOP_ACTION)? == "close" {
            return Ok(Self::Close { force });
        }
        if force {
            return Err(Invalid("`force` goes only with the action close".into()));
        }
        Ok(Self::Open)
    }
}

/// Whether `name` means `computer_desktop`, as leniently as a [`Tool`] is named.
pub fn is_named(name: &str) -> bool {
    [NAME, "desktop"].iter().any(|ours| ours.eq_ignore_ascii_case(name.trim()))
}

/// The JSON Schema of the arguments of `computer_desktop`.
pub fn input_schema() -> Map<String, Value> {
    object_schema(PARAMS.iter())
}

/// The JSON Schema of the arguments of `tool`, with `desktop` among them.
pub fn input_schema_of(tool: Tool) -> Map<String, Value> {
    object_schema(tool.params(Dialect::Mcp).chain([&DESKTOP]))
}

/// Takes the handle out of a call's `arguments`. A blank one is the same as none.
pub fn take(arguments: &mut Map<String, Value>) -> Result<Option<String>, Invalid> {
    let given = Value::Object(arguments.remove_entry(DESKTOP.name).into_iter().collect());
    let args = Arguments::new(Dialect::Mcp, "desktop", [&DESKTOP].into_iter(), &given)?;
    let handle = args.phrase(DESKTOP)?;
    Ok(handle.map(|handle| handle.trim().to_ascii_lowercase()))
}
