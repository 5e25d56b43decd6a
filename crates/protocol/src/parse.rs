//! From a call's JSON to its [`Action`].

use deskhand_keys::{Chord, check_typed_text};
use serde_json::Value;

use crate::{
    Tool,
    action::*,
    arguments::{Arguments, Invalid, Result},
    limits,
    param::*,
};

/// The two spellings of a call's arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// The `computer_<member>` tools: `x`, `y`, `modifiers`.
    Mcp,
    /// `computer_toolset_20260801`: `coordinate`, `text`.
    Toolset,
}

/// A parsed call.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// What it asks for.
    pub action: Action,
    /// The model's note on why. It is untrusted and has no effect.
    pub intent: Option<String>,
}

impl Call {
    /// Validates all the `arguments` of a call of `tool`. Null is the same as absent.
    pub fn parse(dialect: Dialect, tool: Tool, arguments: &Value) -> Result<Self> {
        let parser = Parser { args: Arguments::new(dialect, tool, arguments)?, dialect };
        let intent = parser.args.phrase(INTENT)?;
        Ok(Self {
            action: parser.action(tool)?,
            intent: intent.map(|intent| intent.chars().take(limits::INTENT).collect()),
        })
    }
}

struct Parser<'a> {
    args: Arguments<'a>,
    dialect: Dialect,
}

impl Parser<'_> {
    fn action(&self, tool: Tool) -> Result<Action> {
        let args = &self.args;
        let duration = || args.required(self.pick(DURATION, LONG_DURATION));
        Ok(match tool {
            Tool::Screenshot => Action::Screenshot,
            Tool::Zoom => Action::Zoom(self.region()?),
            Tool::CursorPosition => Action::CursorPosition,
            Tool::MouseMove => Action::MouseMove(self.point([X, Y], COORDINATE)?),
            Tool::LeftClick => self.click(ClickKind::Left)?,
            Tool::RightClick => self.click(ClickKind::Right)?,
            Tool::MiddleClick => self.click(ClickKind::Middle)?,
            Tool::DoubleClick => self.click(ClickKind::Double)?,
            Tool::TripleClick => self.click(ClickKind::Triple)?,
            Tool::LeftClickDrag => Action::Drag(Drag {
                from: self.point([FROM_X, FROM_Y], START)?,
                to: self.point([X, Y], COORDINATE)?,
                held: self.held()?,
            }),
            Tool::LeftMouseDown => Action::MouseDown,
            Tool::LeftMouseUp => Action::MouseUp,
            Tool::Scroll => Action::Scroll(self.scroll()?),
            Tool::Type => Action::Type(self.text()?),
            Tool::Key => Action::Key(Press {
                keys: args.required::<String>(KEYS)?.parse()?,
                repeat: args.required(REPEAT)?,
            }),
            Tool::HoldKey => Action::HoldKey(Hold {
                chord: args.required::<String>(KEYS)?.parse()?,
                duration: duration()?,
            }),
            Tool::Wait => Action::Wait(duration()?),
            Tool::Launch => Action::Launch(self.launch()?),
            Tool::Windows => Action::Windows(self.window_change()?),
            Tool::Clipboard => Action::Clipboard(self.clipboard()?),
            Tool::Read => Action::Read(args.phrase(FIND)?),
            Tool::WaitFor => Action::WaitFor(self.wait_for()?),
            Tool::Batch => Action::Batch(self.steps()?),
        })
    }

    fn pick<T>(&self, mcp: T, toolset: T) -> T {
        if self.dialect == Dialect::Mcp { mcp } else { toolset }
    }

    fn pixels<const N: usize>(&self, flat: [Param; N], list: Param) -> Result<[i32; N]> {
        if self.dialect == Dialect::Toolset {
            return self.args.required(list);
        }
        let mut values = [0; N];
        for (value, param) in values.iter_mut().zip(flat) {
            *value = self.args.required(param)?;
        }
        Ok(values)
    }

    fn point(&self, flat: [Param; 2], list: Param) -> Result<Point> {
        self.pixels(flat, list).map(|[x, y]| Point { x, y })
    }

    fn optional_point(&self) -> Result<Option<Point>> {
        let absent = self.args.optional::<i32>(X)?.or(self.args.optional(Y)?).is_none()
            && self.args.optional::<[i32; 2]>(COORDINATE)?.is_none();
        if absent { Ok(None) } else { self.point([X, Y], COORDINATE).map(Some) }
    }

    fn region(&self) -> Result<Region> {
        let [x0, y0, x1, y1] = self.pixels([X0, Y0, X1, Y1], REGION)?;
        if x0 >= x1 || y0 >= y1 {
            return Err(Invalid("the region is empty; it needs x0 < x1 and y0 < y1".into()));
        }
        Ok(Region { start: Point { x: x0, y: y0 }, end: Point { x: x1, y: y1 } })
    }

    fn held(&self) -> Result<Option<Chord>> {
        let text = self.args.phrase(self.pick(MODIFIERS, HELD))?;
        Ok(text.map(|text| text.parse()).transpose()?)
    }

    fn click(&self, kind: ClickKind) -> Result<Action> {
        let at = match self.dialect {
            Dialect::Mcp => Some(self.point([X, Y], COORDINATE)?),
            Dialect::Toolset => self.optional_point()?,
        };
        Ok(Action::Click(kind, Click { at, held: self.held()? }))
    }

    fn scroll(&self) -> Result<Scroll> {
        Ok(Scroll {
            direction: match self.args.required::<String>(DIRECTION)?.as_str() {
                "up" => Direction::Up,
                "down" => Direction::Down,
                "left" => Direction::Left,
                _ => Direction::Right,
            },
            amount: self.args.required(self.pick(AMOUNT, LONG_AMOUNT))?,
            at: self
                .optional_point()?
                .map_or(self.pick(Place::Centre, Place::Pointer), Place::Point),
            held: self.held()?,
        })
    }

    fn text(&self) -> Result<Text> {
        let string: String = self.args.required(TEXT)?;
        check_typed_text(&string)?;
        Ok(Text { string, paste: self.args.optional(PASTE)?.unwrap_or(false) })
    }

    fn launch(&self) -> Result<Option<Launch>> {
        let args: Vec<String> = self.args.optional(ARGS)?.unwrap_or_default();
        match self.args.phrase(APP)? {
            Some(app) => Ok(Some(Launch { app, args })),
            None if args.is_empty() => Ok(None),
            None => Err(Invalid("`args` needs an `app` to pass them to".into())),
        }
    }

    fn window_change(&self) -> Result<Option<(WindowChange, String)>> {
        let change = match self.args.optional::<String>(WINDOW_ACTION)?.as_deref() {
            Some("focus") => WindowChange::Focus,
            Some("maximize") => WindowChange::Maximize,
            Some("close") => WindowChange::Close,
            _ if self.args.phrase(WINDOW)?.is_none() => return Ok(None),
            _ => {
                return Err(Invalid(
                    "`window` has no effect on the list; give `action` (in a batch, \
                     `window_action`) as focus, maximize or close, or leave `window` out"
                        .into(),
                ));
            }
        };
        let missing = || Invalid(format!("{change} needs `window`: an id or part of a title"));
        Ok(Some((change, self.args.phrase(WINDOW)?.ok_or_else(missing)?)))
    }

    fn clipboard(&self) -> Result<Option<String>> {
        match self.args.optional::<String>(CLIPBOARD)? {
            Some(text) if text.len() > limits::CLIPBOARD => {
                Err(Invalid(format!("`text` must be at most {} bytes", limits::CLIPBOARD)))
            }
            Some(text) if text.is_empty() => Err(Invalid(
                "`text` is empty; leave it out to read the clipboard, or write a space to clear it"
                    .into(),
            )),
            text => Ok(text),
        }
    }

    fn wait_for(&self) -> Result<WaitFor> {
        match (self.args.phrase(AWAITED_TEXT)?, self.args.phrase(AWAITED_WINDOW)?) {
            (None, None) => Err(Invalid("wait_for needs `text`, `window` or both".into())),
            (text, window) => Ok(WaitFor { text, window, timeout: self.args.required(TIMEOUT)? }),
        }
    }

    fn steps(&self) -> Result<Vec<Action>> {
        let steps: Vec<Value> = self.args.required(ACTIONS)?;
        let numbered = |number, why| Invalid(format!("step {number}: {why}; no step has run"));
        (1..).zip(steps).map(|(n, json)| step(json).map_err(|why| numbered(n, why))).collect()
    }
}

fn step(mut json: Value) -> Result<Action> {
    let name = json["action"].take();
    let tool = name.as_str().unwrap_or_default().parse::<Tool>();
    match tool.map_err(|unknown| Invalid(unknown.to_string()))? {
        Tool::Batch => Err(Invalid("a batch cannot hold a batch".into())),
        tool => {
            // The step's `action` names the tool, so the windows tool's own needs another name.
            if tool == Tool::Windows {
                json["action"] = json["window_action"].take();
            }
            Ok(Call::parse(Dialect::Mcp, tool, &json)?.action)
        }
    }
}

#[cfg(test)]
mod tests;
