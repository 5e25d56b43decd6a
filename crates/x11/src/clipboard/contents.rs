//! What a selection holds: the same thing in several forms, such as HTML and plain text.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use deskhand_core::ToolError;
use x11rb::{
    NONE,
    protocol::xproto::{Atom, AtomEnum},
};

use super::exchange::{Atoms, Exchange};
use crate::Result;

/// The bytes of a copy in all its forms. Toolkits offer a picture in a dozen, some uncompressed.
const LARGEST_COPY: usize = 256 << 20;
const LONGEST_COPYING: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub struct Form {
    /// What it is asked for by.
    pub target: Atom,
    /// The type of the answer.
    pub kind: Atom,
    /// The bits in each of its units: 8, 16 or 32.
    pub format: u8,
    pub bytes: Arc<[u8]>,
}

#[derive(Clone, Default)]
pub struct Contents(pub Vec<Form>);

impl Form {
    fn of_bytes(target: Atom, kind: Atom, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self { target, kind, format: 8, bytes: bytes.into() }
    }

    /// The mark by which clipboard managers know what to leave out of their history.
    pub fn secret_hint(atoms: &Atoms) -> Self {
        Self::of_bytes(atoms.SECRET_HINT, atoms.SECRET_HINT, *b"secret")
    }
}

impl Contents {
    pub fn text(atoms: &Atoms, text: &str) -> Self {
        let (utf8, string) = (Arc::<[u8]>::from(text.as_bytes()), AtomEnum::STRING.into());
        let mut forms = vec![
            Form::of_bytes(atoms.UTF8_STRING, atoms.UTF8_STRING, utf8.clone()),
            Form::of_bytes(atoms.PLAIN_TEXT, atoms.PLAIN_TEXT, utf8.clone()),
            Form::of_bytes(atoms.TEXT, atoms.UTF8_STRING, utf8),
        ];
        let latin1: Option<Vec<u8>> = text.chars().map(|c| u8::try_from(c).ok()).collect();
        forms.extend(latin1.map(|bytes| Form::of_bytes(string, string, bytes)));
        Self(forms)
    }

    /// Every form that the selection's owner offers.
    pub fn copy(exchange: &Exchange) -> Result<Self> {
        let (mut copy, mut size) = (Self::default(), 0);
        if exchange.owner()? == NONE {
            return Ok(copy);
        }
        let end = Instant::now() + LONGEST_COPYING;
        for target in targets(exchange)? {
            if Instant::now() > end {
                return Err(ToolError::new("the clipboard takes too long to read").into());
            }
            if copy.form(target).is_none()
                && let Some(form) = exchange.fetch(target, LARGEST_COPY - size)?
            {
                size += form.bytes.len();
                copy.0.push(form);
            }
        }
        Ok(copy)
    }

    pub fn form(&self, target: Atom) -> Option<&Form> {
        self.0.iter().find(|form| form.target == target)
    }
}

/// The targets that stand for data.
fn targets(exchange: &Exchange) -> Result<Vec<Atom>> {
    let atoms = &exchange.atoms;
    let Some(list) = exchange.fetch(atoms.TARGETS, LARGEST_COPY)?.filter(|it| it.format == 32)
    else {
        return Ok(vec![atoms.UTF8_STRING, AtomEnum::STRING.into()]);
    };
    let others = [
        NONE,
        atoms.TARGETS,
        atoms.TIMESTAMP,
        atoms.MULTIPLE,
        // To ask for one of these is to give an order.
        atoms.DELETE,
        atoms.INSERT_PROPERTY,
        atoms.INSERT_SELECTION,
        atoms.SAVE_TARGETS,
        // These name something that the owner frees when it loses the selection.
        AtomEnum::BITMAP.into(),
        AtomEnum::PIXMAP.into(),
    ];
    let all = list.bytes.as_chunks().0.iter().map(|&bytes| Atom::from_ne_bytes(bytes));
    Ok(all.filter(|target| !others.contains(target)).collect())
}
