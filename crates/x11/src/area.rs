//! The part of a display that a desktop covers.

use std::sync::{Arc, Mutex, PoisonError};

use deskhand_core::{
    person::Monitor,
    picture::{DisplayPoint, Rect},
};
use x11rb::protocol::{randr::ConnectionExt as _, xproto::ConnectionExt as _};

use crate::{Link, Result, error::unless_refused};

/// The whole of a display, which is the default, or one of its monitors. Clones share one place.
#[derive(Clone, Default)]
pub struct Area(Option<Arc<Mutex<Monitor>>>);

impl Area {
    /// The monitor that `wanted` names or counts to, or the primary one. It is followed by name from
    /// then on, wherever it is moved.
    pub fn monitor(link: &Link, wanted: Option<&str>) -> Result<Self> {
        let mut all = link.monitors()?;
        let chosen = Monitor::choose(&all, wanted)?;
        Ok(Self(Some(Arc::new(Mutex::new(all.swap_remove(chosen))))))
    }

    /// Its top-left corner on the root window, as last measured.
    pub fn origin(&self) -> DisplayPoint {
        let (x, y) = self.last().map_or((0, 0), |it| (it.area.x, it.area.y));
        DisplayPoint { x, y }
    }

    /// A rectangle of the root window in the area's own coordinates, unless none of it is inside.
    pub fn place(&self, rect: Rect) -> Option<Rect> {
        let Some(monitor) = self.last() else { return Some(rect) };
        let (x, y) = (rect.x - monitor.area.x, rect.y - monitor.area.y);
        monitor.shows(rect).then_some(Rect { x, y, ..rect })
    }

    pub(crate) fn is_monitor(&self) -> bool {
        self.0.is_some()
    }

    /// Where it is on the root window now.
    pub(crate) fn measure(&self, link: &Link) -> Result<Rect> {
        let Some(shared) = &self.0 else { return link.root_rect() };
        let mut all = link.monitors()?;
        let mut monitor = shared.lock().unwrap_or_else(PoisonError::into_inner);
        *monitor = all.swap_remove(Monitor::choose(&all, Some(&monitor.name))?);
        Ok(monitor.area)
    }

    fn last(&self) -> Option<std::sync::MutexGuard<'_, Monitor>> {
        Some(self.0.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Link {
    /// The monitors that are on, from left to right. A display that lists none is one monitor.
    pub fn monitors(&self) -> Result<Vec<Monitor>> {
        let listed = unless_refused(self.x.randr_get_monitors(self.root, true)?.reply())?;
        let mut all = Vec::new();
        for it in listed.into_iter().flat_map(|reply| reply.monitors) {
            let name = self.x.get_atom_name(it.name)?.reply()?.name;
            let (x, y, width, height) =
                (it.x.into(), it.y.into(), it.width.into(), it.height.into());
            let (name, area) =
                (String::from_utf8_lossy(&name).into(), Rect { x, y, width, height });
            all.push(Monitor { name, area, primary: it.primary });
        }
        if all.is_empty() {
            all.push(Monitor { name: "screen".into(), area: self.root_rect()?, primary: true });
        }
        all.sort_by_key(|it| (it.area.x, it.area.y));
        Ok(all)
    }

    fn root_rect(&self) -> Result<Rect> {
        let root = self.x.get_geometry(self.root)?.reply()?;
        Ok(Rect { x: 0, y: 0, width: root.width.into(), height: root.height.into() })
    }
}
