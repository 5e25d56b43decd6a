//! Fetching the part of an application's tree that is in view.

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
};

use deskhand_core::picture::DisplayPoint;
use futures_util::future::{LocalBoxFuture, join_all};

use crate::{
    bus::{Bus, Object, TEXT},
    geometry::{Bounds, Space},
    text::Text,
    vocabulary::{Kind, Role, State, States},
};

/// Objects that one reading looks at.
const OBJECTS: usize = 10_000;
const DEPTH: usize = 100;
/// Up to this many children are looked at one by one.
const FEW: i32 = 40;
/// Up to this many can be listed in good time.
const MANY: i32 = 20_000;
/// The distance between the points at which a grid is probed: less than any row's height.
const PROBE: usize = 8;
const PROBES: usize = 500;

pub struct Node {
    pub role: Role,
    pub states: States,
    pub name: String,
    /// Its text or value. U+FFFC stands for a child.
    pub text: Option<String>,
    /// `None` if it takes no room of its own.
    pub at: Option<DisplayPoint>,
    pub children: Vec<Node>,
}

pub struct Walk<'a> {
    bus: &'a Bus,
    space: Space,
    /// A menu can be both its button's child and a window, and a faulty tree can have a loop.
    seen: RefCell<HashSet<Object>>,
    partial: Cell<bool>,
}

impl<'a> Walk<'a> {
    pub fn new(bus: &'a Bus, space: Space) -> Self {
        Self { bus, space, seen: RefCell::default(), partial: Cell::new(false) }
    }

    /// Whether a limit was reached.
    pub fn is_partial(&self) -> bool {
        self.partial.get()
    }

    /// `object` and all in it, as far as it shows in `view`.
    pub fn visit(
        &self,
        object: Object,
        view: Bounds,
        depth: usize,
    ) -> LocalBoxFuture<'_, Option<Node>> {
        Box::pin(async move {
            if depth > DEPTH || self.seen.borrow().len() >= OBJECTS {
                self.partial.set(true);
                return None;
            }
            self.seen.borrow_mut().insert(object.clone()).then_some(())?;
            let states = self.bus.states(&object).await.filter(|it| it.has(State::Showing))?;
            self.describe(&object, states, view, depth).await
        })
    }

    async fn describe(
        &self,
        object: &Object,
        states: States,
        view: Bounds,
        depth: usize,
    ) -> Option<Node> {
        let (bus, origin) = (self.bus, self.space.origin);
        let (role, extents) = tokio::join!(bus.role(object), bus.extents(object, origin));
        let role = role.filter(|role| role.kind != Kind::Decoration)?;
        let view = if role.kind == Kind::Popup { Bounds::ALL } else { view };
        let bounds = extents.and_then(Bounds::of);
        let shown = match bounds {
            Some(bounds) => Some(bounds.within(view)?),
            None => None,
        };
        let inner = shown.filter(|_| role.kind == Kind::Viewport).unwrap_or(view);
        let children = async {
            let children = self.children(object, role, states, shown).await.into_iter().flatten();
            let nodes = join_all(children.map(|child| self.visit(child, inner, depth + 1))).await;
            nodes.into_iter().flatten().collect()
        };
        // A text area scrolls within its own bounds.
        let scrolls = bounds != shown || role.kind == Kind::Field && states.has(State::MultiLine);
        let content = self.content(object, role, shown.filter(|_| scrolls));
        let ((name, text), children, target) =
            tokio::join!(content, children, self.target(object, role, shown));
        Some(Node {
            role,
            states,
            name,
            text,
            at: target.map(|it| self.space.centre(it)),
            children,
        })
    }

    /// The name, and the text or value.
    async fn content(
        &self,
        object: &Object,
        role: Role,
        view: Option<Bounds>,
    ) -> (String, Option<String>) {
        let bus = self.bus;
        if role.word.is_empty() {
            return Default::default();
        }
        let text = async {
            match role.kind {
                Kind::Password | Kind::Control | Kind::Popup => None,
                Kind::Gauge => Some(bus.number(object).await?.to_string()),
                Kind::Choice if let Some(option) = self.chosen(object).await => Some(option),
                _ => {
                    bus.interfaces(object).await?.iter().find(|name| *name == TEXT)?;
                    self.text(object).read(view).await
                }
            }
        };
        let (mut name, text) = tokio::join!(bus.name(object), text);
        // A button that shows only an icon may have nothing but its tooltip.
        if role.kind == Kind::Control && name.as_ref().is_some_and(String::is_empty) {
            name = bus.description(object).await;
        }
        (name.unwrap_or_default(), text)
    }

    /// The option that a combo box shows. Some keep their options in a menu of their own.
    async fn chosen(&self, object: &Object) -> Option<String> {
        let option = match self.bus.selected_child(object).await {
            None => self.bus.selected_child(&self.bus.first_child(object).await?).await,
            option => option,
        };
        self.bus.name(&option?).await
    }

    /// Where to click. The middle of a link that wraps may lie on other text.
    async fn target(&self, object: &Object, role: Role, shown: Option<Bounds>) -> Option<Bounds> {
        let shown = shown?;
        if role.kind == Kind::Link
            && let Some(first) =
                self.text(object).character(0).await.and_then(|it| it.within(shown))
            && shown.bottom - shown.top > (first.bottom - first.top) * 3 / 2
        {
            return Some(first);
        }
        Some(shown)
    }

    async fn children(
        &self,
        object: &Object,
        role: Role,
        states: States,
        shown: Option<Bounds>,
    ) -> Option<Vec<Object>> {
        if role.kind == Kind::Password {
            return None;
        }
        // Such an object makes each child when it is asked for, and a spreadsheet has billions.
        let listable = if states.has(State::ManagesDescendants) { 10 * FEW } else { MANY };
        match self.bus.child_count(object).await? {
            0 => None,
            1..=FEW => self.bus.children(object).await,
            count if (0..=listable).contains(&count) => {
                match self.bus.showing_children(object).await {
                    None if count <= 10 * FEW => self.bus.children(object).await,
                    None => Some(self.probe(object, shown?).await),
                    showing => showing,
                }
            }
            _ => Some(self.probe(object, shown?).await),
        }
    }

    /// The cells of a grid or list that are in `shown`: it finds the rows, then the columns.
    async fn probe(&self, grid: &Object, shown: Bounds) -> Vec<Object> {
        let steps = |from: i32, to| (from + 2..to).step_by(PROBE).take(PROBES);
        let x = shown.left + (shown.right - shown.left).min(80) / 2;
        let rows = self.distinct(grid, steps(shown.top, shown.bottom).map(|y| (x, y))).await;
        let Some(&((_, y), _)) = rows.get(rows.len() / 2) else { return Vec::new() };
        let columns = self.distinct(grid, steps(shown.left, shown.right).map(|x| (x, y))).await;
        let crossings =
            rows.iter().flat_map(|((_, y), _)| columns.iter().map(|((x, _), _)| (*x, *y)));
        let cells = self.distinct(grid, crossings.take(OBJECTS)).await;
        cells.into_iter().map(|(_, cell)| cell).collect()
    }

    /// Each child that `points` run into, with the first point that does.
    async fn distinct(
        &self,
        grid: &Object,
        points: impl Iterator<Item = (i32, i32)>,
    ) -> Vec<((i32, i32), Object)> {
        let hit = |point| async move {
            Some((point, self.bus.child_at(grid, point, self.space.origin).await?))
        };
        let mut hits: Vec<_> = join_all(points.map(hit)).await.into_iter().flatten().collect();
        hits.dedup_by(|(_, one), (_, other)| one == other);
        hits
    }

    fn text<'b>(&'b self, object: &'b Object) -> Text<'b> {
        Text { bus: self.bus, object, origin: self.space.origin }
    }
}
