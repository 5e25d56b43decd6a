//! From a tree to lines, with each piece of text said once.

use deskhand_core::backend::Element;

use crate::{
    vocabulary::{Kind, State},
    walk::Node,
};

/// Stands in a text for a child.
const EMBEDDED: char = '\u{fffc}';

pub fn flatten(tree: &Node, elements: &mut Vec<Element>) {
    add(tree, "", elements);
}

/// `said` is the text of the nearest line above `node` in the tree.
fn add(node: &Node, said: &str, elements: &mut Vec<Element>) {
    let own = element(node).filter(|element| {
        let is_plain = element.role == "text" || element.role == "image";
        !(is_plain && element.states.is_empty() && said.contains(&element.name))
    });
    let says = own.as_ref().map(|it| format!("{} {}", it.name, it.value.as_deref().unwrap_or("")));
    elements.extend(own);
    node.children.iter().for_each(|child| add(child, says.as_deref().unwrap_or(said), elements));
}

fn element(node: &Node) -> Option<Element> {
    let (mut role, name) = (node.role.word, tidy(&node.name));
    let is_editable = node.states.has(State::Editable) && node.states.has(State::Focusable);
    let (name, value) = match node.role.kind {
        Kind::Block if is_editable && role == "text" => {
            role = "entry";
            (name, Some(running_text(node)))
        }
        // A list's or a table's cell may be known by its text alone, or have its children for name.
        Kind::Block | Kind::Inline => (Some(prose(node)).filter(|it| !it.is_empty())?, None),
        Kind::Link if name.is_empty() => (tidy(&running_text(node)), None),
        Kind::Field => (name, Some(running_text(node))),
        Kind::Choice | Kind::Gauge => {
            let value = node.text.as_deref().map(tidy).filter(|value| *value != name);
            (name, value)
        }
        Kind::Popup if name.is_empty() => return None,
        _ if role.is_empty() => return None,
        _ => (name, None),
    };
    let value = value.filter(|value| !value.is_empty());
    Some(Element { role, name, value, states: node.states.words(node.role), at: node.at? })
}

/// What a piece of text says itself, beyond what its children say.
fn prose(node: &Node) -> String {
    let text = node.text.as_deref().unwrap_or_default();
    // A bullet or a comma between links says nothing.
    let has_words = if text.contains(EMBEDDED) {
        text.chars().any(char::is_alphanumeric)
    } else {
        !text.trim().is_empty()
    };
    if has_words || node.role.word == "heading" && !text.is_empty() {
        running_text(node).trim().to_owned()
    } else if node.children.is_empty() && node.text.is_none() || node.role.word == "image" {
        tidy(&node.name)
    } else {
        String::new()
    }
}

/// The text of `node`, with that of links and the like in their places.
fn running_text(node: &Node) -> String {
    let Some(text) = &node.text else {
        return if node.role.kind == Kind::Field { String::new() } else { node.name.clone() };
    };
    // Chromium has a child for each stretch of plain text too, which no mark stands for.
    let is_stretch = |child: &&Node| {
        child.role.word == "text"
            && child.children.is_empty()
            && child.text.as_deref().is_some_and(|own| own == child.name && text.contains(own))
    };
    let embedded: Vec<_> = node.children.iter().filter(|child| !is_stretch(child)).collect();
    // Some may be out of view, and then there is no telling which mark is whose.
    let matched = embedded.len() == text.matches(EMBEDDED).count();
    let mut fillings = embedded.into_iter().map(|child| match child.role.kind {
        _ if !matched => "…".into(),
        Kind::Inline | Kind::Link => running_text(child),
        _ => " ".into(),
    });
    let mut pieces = text.split(EMBEDDED);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |all, piece| all + &fillings.next().unwrap_or_else(|| "…".into()) + piece)
}

fn tidy(name: &str) -> String {
    name.replace(EMBEDDED, " ").trim().to_owned()
}
