//! An action in words, exactly as it will run.

use std::fmt::{self, Display, Formatter};

use crate::{Action, Direction, Place, Point, WindowChange, quote};

/// For an approver: it holds all typed text, with invisible characters escaped. Not for logs.
impl Display for Action {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let quoted = |text: &dyn Display| quote(&text.to_string());
        write!(f, "{}", self.tool())?;
        match self {
            Self::Screenshot | Self::CursorPosition | Self::MouseDown | Self::MouseUp => {}
            Self::Launch(None) | Self::Windows(None) | Self::Read(None) => {}
            Self::Zoom(region) => write!(f, " from {} to {}", region.start, region.end)?,
            Self::MouseMove(to) => write!(f, " to {to}")?,
            Self::Click(_, click) => {
                write!(f, " at {}", click.at.map_or(Place::Pointer, Place::Point))?
            }
            Self::Drag(drag) => write!(f, " from {} to {}", drag.from, drag.to)?,
            Self::Scroll(s) => write!(f, " {} by {} at {}", s.direction, s.amount, s.at)?,
            Self::Type(text) => write!(f, " {}", quote(text))?,
            Self::Key(press) if press.repeat == 1 => write!(f, " {}", quoted(&press.keys))?,
            Self::Key(press) => write!(f, " {} {} times", quoted(&press.keys), press.repeat)?,
            Self::HoldKey(hold) => write!(f, " {} for {:?}", quoted(&hold.chord), hold.duration)?,
            Self::Wait(duration) => write!(f, " {duration:?}")?,
            Self::Launch(Some(launch)) => {
                for word in [&launch.app].into_iter().chain(&launch.args) {
                    write!(f, " {}", quote(word))?;
                }
            }
            Self::Windows(Some((change, window))) => write!(f, " {change} {}", quote(window))?,
            Self::Clipboard(None) => write!(f, " read")?,
            Self::Clipboard(Some(text)) => write!(f, " write {}", quote(text))?,
            Self::Read(Some(find)) => write!(f, " find {}", quote(find))?,
            Self::WaitFor(wait) => {
                for (name, value) in [("text", &wait.text), ("window", &wait.window)] {
                    value.iter().try_for_each(|value| write!(f, " {name} {}", quote(value)))?;
                }
                write!(f, " up to {:?}", wait.timeout)?;
            }
            Self::Batch(steps) => {
                for (number, step) in (1..).zip(steps) {
                    write!(f, "\n{number}. {step}")?;
                }
            }
        }
        self.held().map_or(Ok(()), |held| write!(f, " holding {}", quoted(held)))
    }
}

impl Display for Point {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Point(point) => point.fmt(f),
            Self::Pointer => f.write_str("the pointer"),
            Self::Centre => f.write_str("the centre"),
        }
    }
}

impl Display for Direction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Up => "up",
            Self::Down => "down",
            Self::Left => "left",
            Self::Right => "right",
        })
    }
}

impl Display for WindowChange {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Focus => "focus",
            Self::Maximize => "maximize",
            Self::Close => "close",
        })
    }
}
