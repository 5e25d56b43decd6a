//! The tool that runs other tools.

use serde_json::Value;

use super::{Action, Tool};
use crate::{
    arguments::{Arguments, Dialect},
    call::Call,
    definition::{Definition, Field, Hint, Listing, Origin},
    effects::{Changes, Effects, KeyboardUse, PointerUse, Risk, Shows},
    limits::{BATCH, PICTURES},
    param::{Kind, Param},
    valid::{Check, Invalid, Result, Valid},
};

const NESTED: &str = "a batch cannot hold a batch";

impl Check for Vec<Action> {
    fn check(&self) -> Result<()> {
        if !(1..=BATCH).contains(&self.len()) {
            return Err(ACTIONS.refusal());
        }
        if self.iter().any(|step| step.tool() == Tool::Batch) {
            return Err(Invalid(NESTED.into()));
        }
        let pictures = self.iter().filter(|step| step.own_effects().shows == Shows::Picture);
        if pictures.count() > PICTURES {
            let why = format!("a batch takes at most {PICTURES} pictures; no step has run");
            return Err(Invalid(why));
        }
        Ok(())
    }
}

const ACTIONS: Param = Param::new("actions", Kind::Steps, "");

// This is an associated constant so that the list of tools, which a batch needs, need not import it.
impl Definition<Valid<Vec<Action>>> {
    pub const BATCH: Self = Self {
        listing: Listing {
            name: "batch",
            description: "Run several steps in one call and end with a screenshot; it stops at the first failure. \
                A step is a tool's name without computer_ and its arguments: \
                {\"action\":\"left_click\",\"x\":9,\"y\":9}. For windows, give its own action as \
                window_action.",
            params: &[ACTIONS],
            origin: Origin::Extra(&[]),
            hint: Hint::Destructive,
            label: "Batch",
            icon: "batch",
        },
        parse: steps,
        // These are its own. `Action::effects` gives those of its steps.
        effects: |steps| Effects {
            keyboard: KeyboardUse::None,
            pointer: PointerUse::None,
            changes: Changes::Nothing,
            shows: match steps.last() {
                Some(Action::Screenshot) => Shows::Nothing,
                _ => Shows::ScreenshotAfter,
            },
            risk: Risk::None,
        },
        describe: |steps| {
            (1..).zip(steps.iter()).map(|(number, step)| format!("\n{number}. {step}")).collect()
        },
        done: |_| None,
        record: |steps| vec![Field::Nested("steps", steps.iter().map(Action::fields).collect())],
    };
}

fn steps(args: &Arguments) -> Result<Valid<Vec<Action>>> {
    let mut steps = Vec::new();
    for (number, json) in (1..).zip(args.required::<Vec<Value>>(ACTIONS)?) {
        let numbered = |why| Invalid(format!("step {number}: {why}; no step has run"));
        steps.push(step(json).map_err(numbered)?);
    }
    Valid::new(steps)
}

fn step(mut json: Value) -> Result<Action> {
    let name = json["action"].take();
    let tool = name.as_str().unwrap_or_default().parse::<Tool>();
    let tool = tool.map_err(|unknown| Invalid(unknown.to_string()))?;
    if tool == Tool::Batch {
        return Err(Invalid(NESTED.into()));
    }
    for param in tool.params(Dialect::Mcp) {
        if let Some(alias) = param.name_in_batch {
            json[param.name] = json[alias].take();
        }
    }
    Ok(Call::parse(Dialect::Mcp, tool, &json)?.action)
}
