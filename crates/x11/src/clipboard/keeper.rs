//! Putting back what a selection held before a paste.
//!
//! X cannot return a selection to its former owner, so we hold a copy in its place. On a person's
//! screen that copy must outlast this process. There a helper process gets it before the paste, and
//! puts it back when its standard input ends, which also happens if this process is killed. It stays
//! until something else is copied or the display ends.

use std::{
    env, fs,
    io::{self, BufWriter, Read, Write},
    os::unix::process::CommandExt,
    process::{Child, Stdio},
    thread::{self, JoinHandle},
};

use deskhand_core::backend::{Helper, inventory};
use rustix::process::{DumpableBehavior, set_dumpable_behavior};
use x11rb::{
    NONE,
    protocol::xproto::{Atom, ConnectionExt as _, Window},
};

use super::{Contents, Exchange, Owner, contents::Form};
use crate::{Address, Result};

const KEEPER: Helper = Helper { name: "deskhand-clipboard", main: || _ = keep() };

inventory::submit!(KEEPER);

/// What a selection held.
pub struct Saved {
    pub selection: Atom,
    /// The window that owns the selection during the paste.
    pub borrower: Window,
    pub contents: Contents,
}

impl Saved {
    /// Gives the thread that now holds the copy. Anything that was copied meanwhile stays instead.
    pub fn put_back(&self, address: &Address) -> Result<Option<JoinHandle<()>>> {
        let exchange = Exchange::open(address)?.about(self.selection);
        let now = exchange.now()?;
        if ![self.borrower, NONE].contains(&exchange.owner()?) {
            return Ok(None);
        }
        if self.contents.0.is_empty() {
            exchange.link.x.set_selection_owner(NONE, self.selection, now)?;
            return exchange.link.sync().map(|()| None);
        }
        let contents = self.contents.clone();
        Ok(Owner::claim(exchange, now, move |_, _| contents.clone())?.detach())
    }

    fn write_to(&self, mut pipe: impl Write) -> io::Result<()> {
        let forms = &self.contents.0;
        write_numbers(&mut pipe, &[self.selection, self.borrower, forms.len() as u32])?;
        for Form { target, kind, format, bytes } in forms {
            write_numbers(&mut pipe, &[*target, *kind, u32::from(*format), bytes.len() as u32])?;
            pipe.write_all(bytes)?;
        }
        pipe.flush()
    }

    fn read_from(mut pipe: impl Read) -> io::Result<Self> {
        let [selection, borrower, count] = read_numbers(&mut pipe)?;
        let mut contents = Contents::default();
        for _ in 0..count {
            let [target, kind, format, length] = read_numbers(&mut pipe)?;
            let mut bytes = vec![0; length as usize];
            pipe.read_exact(&mut bytes)?;
            contents.0.push(Form { target, kind, format: format as u8, bytes: bytes.into() });
        }
        Ok(Self { selection, borrower, contents })
    }
}

fn write_numbers(pipe: &mut impl Write, numbers: &[u32]) -> io::Result<()> {
    numbers.iter().try_for_each(|number| pipe.write_all(&number.to_ne_bytes()))
}

fn read_numbers<const N: usize>(pipe: &mut impl Read) -> io::Result<[u32; N]> {
    let mut numbers = [[0; 4]; N];
    pipe.read_exact(numbers.as_flattened_mut())?;
    Ok(numbers.map(u32::from_ne_bytes))
}

/// The helper process, while it waits to put its copy back.
pub struct Keeper(Child);

impl Keeper {
    /// `None` in a program that runs no helpers.
    pub fn start(address: &Address, saved: &Saved) -> io::Result<Option<Self>> {
        let Some(mut command) = KEEPER.command() else { return Ok(None) };
        let needed = ["HOME", "XAUTHORITY"].map(|name| Some((name, env::var_os(name)?)));
        let mut child = command
            .envs(needed.into_iter().flatten())
            .env("DISPLAY", &address.display)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        if let Some(pipe) = &mut child.stdin {
            saved.write_to(BufWriter::new(pipe))?;
        }
        Ok(Some(Self(child)))
    }

    /// Whether it has put the copy back.
    pub fn put_back(self) -> bool {
        let Self(mut child) = self;
        child.stdin = None;
        let done = child.stdout.take().is_some_and(|mut pipe| pipe.read_exact(&mut [0]).is_ok());
        thread::spawn(move || child.wait());
        done
    }
}

/// The helper's whole life.
fn keep() -> Result<()> {
    _ = fs::write("/proc/self/comm", KEEPER.name);
    // A clipboard can hold a password.
    set_dumpable_behavior(DumpableBehavior::NotDumpable).map_err(io::Error::from)?;
    let saved = Saved::read_from(io::stdin())?;
    io::copy(&mut io::stdin(), &mut io::sink())?;
    let address = Address { display: env::var("DISPLAY").unwrap_or_default(), cookie: None };
    let holder = saved.put_back(&address)?;
    // Nobody listens if the server was killed.
    _ = writeln!(io::stdout());
    _ = holder.map(JoinHandle::join);
    Ok(())
}
