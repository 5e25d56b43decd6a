//! Fetching the part of an application's tree that is in view.

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
    ops::Range,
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
/// How far inside a cell's edge a grid is probed.
const INSET: i32 = 4;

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
            let shows = if self.space.is_gtk4 { State::Visible } else { State::Showing };
            let states = self.bus.states(&object).await.filter(|it| it.has(shows))?;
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
        let view = if role.kind == Kind::Popup { self.space.screen } else { view };
        let bounds = extents.and_then(Bounds::of);
        let shown = match bounds {
            Some(bounds) => Some(bounds.within(view)?),
            None if self.space.is_gtk4 => return None,
            None => None,
        };
        // A window too small for its controls cuts them off, and a click there would hit another.
        let clips = depth == 0 || role.kind == Kind::Viewport || self.space.is_gtk4;
        let inner = shown.filter(|_| clips).unwrap_or(view);
        let children = async {
            let children = self.children(object, role, states, shown).await.into_iter().flatten();
            let nodes = join_all(children.map(|child| self.visit(child, inner, depth + 1))).await;
            // Qt says that a closed combo box shows its list, in a place where it is not.
            let closed = role.kind == Kind::Choice && !states.has(State::Expanded);
            let is_list = |node: &Node| node.children.iter().any(|child| child.role.word == "item");
            nodes.into_iter().flatten().filter(|node| !(closed && is_list(node))).collect()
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
                    // An empty cell's name is its address, which would pass for its content.
                    self.text(object).read(view).await.or((role.word == "cell").then(String::new))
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
        let x = shown.left + (shown.right - shown.left).min(80) / 2;
        let rows = self.cross(grid, shown.top..shown.bottom, |y| (x, y), |it| it.bottom).await;
        let Some(&y) = rows.get(rows.len() / 2) else { return Vec::new() };
        let columns = self.cross(grid, shown.left..shown.right, |x| (x, y), |it| it.right).await;
        let points = rows.iter().flat_map(|&y| columns.iter().map(move |&x| (x, y)));
        let cells = points.take(OBJECTS).map(|at| self.bus.child_at(grid, at, self.space.origin));
        join_all(cells).await.into_iter().flatten().collect()
    }

    /// A place in each cell along a line. Cells go by their bounds: some are new objects each time.
    async fn cross(
        &self,
        grid: &Object,
        mut line: Range<i32>,
        point: impl Fn(i32) -> (i32, i32),
        far_edge: impl Fn(Bounds) -> i32,
    ) -> Vec<i32> {
        let (Self { bus, space, .. }, mut places) = (self, Vec::new());
        while !line.is_empty() && !bus.ran_out() {
            let place = line.start.saturating_add(INSET);
            let cell = async {
                let cell = bus.child_at(grid, point(place), space.origin).await?;
                Bounds::of(bus.extents(&cell, space.origin).await?)
            };
            let edge = cell.await.map(&far_edge).filter(|&edge| edge > place);
            places.extend(edge.map(|_| place));
            line.start = edge.unwrap_or(place.saturating_add(INSET));
        }
        places
    }

    fn text<'b>(&'b self, object: &'b Object) -> Text<'b> {
        Text { bus: self.bus, object, origin: self.space.origin }
    }
}
