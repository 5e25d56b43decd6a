//! The monitors of a real screen.

use std::fmt;

use deskhand_picture::{DisplayPoint, Rect};

use crate::{Result, ToolError};

/// One monitor, placed among the others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Monitor {
    /// The system's name for it, such as `DP-1`.
    pub name: String,
    /// Its place, in the system's own coordinates. These can be negative.
    pub area: Rect,
    /// Whether the system calls it the main one.
    pub primary: bool,
}

impl Monitor {
    /// The index of the monitor that `wanted` names or counts to from 1, or else of the primary one.
    pub fn choose(all: &[Self], wanted: Option<&str>) -> Result<usize> {
        let found = match wanted.map(str::trim) {
            None => all.iter().position(|it| it.primary).or((!all.is_empty()).then_some(0)),
            Some(wanted) => {
                let counted = || wanted.parse::<usize>().ok()?.checked_sub(1);
                let named = all.iter().position(|it| it.name.eq_ignore_ascii_case(wanted));
                named.or_else(|| counted().filter(|&index| index < all.len()))
            }
        };
        found.ok_or_else(|| {
            let (wanted, all) = (wanted.unwrap_or("1"), Self::list(all));
            ToolError::new(format!("no monitor {wanted:?} is connected; --monitor takes: {all}"))
        })
    }

    /// All of them on one line, numbered.
    pub fn list(all: &[Self]) -> String {
        let numbered: Vec<_> = all.iter().zip(1..).map(|(it, n)| format!("{n} or {it}")).collect();
        numbered.join(", ")
    }

    /// Whether it shows any of `other`.
    pub fn shows(&self, other: Rect) -> bool {
        let meet = |a: i32, a_length: u32, b: i32, b_length: u32| {
            a < b.saturating_add_unsigned(b_length) && b < a.saturating_add_unsigned(a_length)
        };
        let area = self.area;
        meet(area.x, area.width, other.x, other.width)
            && meet(area.y, area.height, other.y, other.height)
    }

    /// The top-left corners that stop the pointer. It merely passes those that adjoin a monitor.
    pub(super) fn corners(all: &[Self]) -> Vec<DisplayPoint> {
        let shown = |x, y| all.iter().any(|it| it.shows(Rect { x, y, width: 1, height: 1 }));
        let origins = all.iter().map(|it| DisplayPoint { x: it.area.x, y: it.area.y });
        origins.filter(|at| !shown(at.x - 1, at.y) && !shown(at.x, at.y - 1)).collect()
    }
}

impl fmt::Display for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Rect { x, y, width, height } = self.area;
        let primary = if self.primary { ", primary" } else { "" };
        write!(f, "{} ({width}x{height} at {x},{y}{primary})", self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pair(left_top: i32) -> [Monitor; 2] {
        [("DP-1", -1920, left_top), ("eDP-1", 0, 0)].map(|(name, x, y)| Monitor {
            name: name.into(),
            area: Rect { x, y, width: 1920, height: 1080 },
            primary: x == 0,
        })
    }

    #[test]
    fn a_monitor_is_chosen_by_name_or_number_and_is_the_primary_by_default() {
        let choose = |wanted| Monitor::choose(&pair(0), wanted).ok();
        let wanted = [None, Some("1"), Some(" dp-1 "), Some("2"), Some("0"), Some("3"), Some("DP")];
        assert_eq!(wanted.map(choose), [Some(1), Some(0), Some(0), Some(1), None, None, None]);
    }

    #[test]
    fn only_corners_that_stop_the_pointer_count() {
        let at = |x, y| DisplayPoint { x, y };
        assert_eq!(Monitor::corners(&pair(0)), [at(-1920, 0)]);
        assert_eq!(Monitor::corners(&pair(200)), [at(-1920, 200), at(0, 0)]);
    }
}
