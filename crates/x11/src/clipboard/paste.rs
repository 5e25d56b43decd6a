//! Lending the clipboard to one paste.
//!
//! Only the application that is to paste gets the text. Anyone else, such as a clipboard manager,
//! finds only a mark that says to keep nothing.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant},
};

use deskhand_core::{
    ToolError,
    backend::{Handover, Paster},
    keys::Key,
};
use x11rb::protocol::{
    Event,
    xproto::{
        AtomEnum, ConnectionExt as _, EventMask, SELECTION_REQUEST_EVENT, SelectionRequestEvent,
        Window,
    },
};

use super::{
    Contents, Exchange, Owner,
    contents::Form,
    exchange::PATIENCE,
    keeper::{Keeper, Saved},
    recipient::{Kind, Recipient},
};
use crate::{Address, Link, Result};

/// How long the text waits for an application that is behind.
const LONGEST_DELAY: Duration = Duration::from_secs(120);
/// One paste may ask several times; after this silence it is over, unless work goes on.
const LAST_REQUEST: Duration = Duration::from_secs(1);

/// Pastes through the selections of a display.
pub struct SelectionPaster {
    address: Address,
    link: Link,
    is_personal: bool,
    loan: Arc<Mutex<Loan>>,
}

/// The selections that one paste has taken over.
#[derive(Default)]
struct Loan {
    recipient: Option<Recipient>,
    borrowed: Vec<Borrowed>,
    requests: Arc<Mutex<Requests>>,
}

struct Borrowed {
    saved: Saved,
    keeper: Option<Keeper>,
    owner: Owner,
}

/// What the recipient has asked for.
#[derive(Default)]
struct Requests {
    /// The window from which it last asked anything.
    window: Option<Window>,
    /// When it last got the text.
    taken: Option<Instant>,
    /// Whether the call has given up waiting. Others then get what the selection held before.
    overdue: bool,
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl SelectionPaster {
    /// For a display that ends with this process.
    pub fn open(address: &Address) -> Result<Self> {
        let link = Link::connect(address)?;
        Ok(Self { address: address.clone(), link, is_personal: false, loan: Arc::default() })
    }

    /// For a person's display, whose clipboard must outlast this process.
    pub fn open_personal(address: &Address) -> Result<Self> {
        let mut paster = Self::open(address)?;
        paster.is_personal = true;
        Ok(paster)
    }

    fn recipient(&self, window: u64) -> Result<Recipient> {
        let recipient = Recipient::of(&self.link, window as Window)?;
        // Every client is told of each change of the keymap.
        self.link.drop_events()?;
        Ok(recipient)
    }

    fn lend(&self, recipient: Recipient, text: &str) -> Result<()> {
        self.borrow(Exchange::open(&self.address)?, recipient, text)?;
        match recipient.kind {
            // Only for these: an editor drops its selected text when it loses this selection.
            Kind::Terminal => {
                let primary = Exchange::open(&self.address)?.about(AtomEnum::PRIMARY.into());
                self.borrow(primary, recipient, text)
            }
            Kind::Wine => self.await_wine(),
            Kind::Java | Kind::Browser | Kind::Other => Ok(()),
        }
    }

    fn borrow(&self, exchange: Exchange, recipient: Recipient, text: &str) -> Result<()> {
        // From before the copy, so that the claim fails if the selection changes meanwhile.
        let since = exchange.now()?;
        let former = Contents::copy(&exchange).map_err(|error| {
            ToolError::from(error).and("a paste would lose what it holds, so type without `paste`")
        })?;
        let (selection, borrower) = (exchange.selection, exchange.link.window);
        let saved = Saved { selection, borrower, contents: former.clone() };
        let must_last = self.is_personal && !former.0.is_empty();
        let keeper = if must_last { Keeper::start(&self.address, &saved)? } else { None };

        let text = Contents::text(&exchange.atoms, text);
        let mut loan = locked(&self.loan);
        let requests = loan.requests.clone();
        let owner = Owner::claim(exchange, since, move |exchange, request| {
            let is_recipient = recipient.owns(&exchange.link, request.requestor);
            let mut requests = locked(&requests);
            let mut contents = if is_recipient {
                requests.note(request, &text);
                text.clone()
            } else if requests.overdue {
                former.clone()
            } else {
                Contents::default()
            };
            contents.0.push(Form::secret_hint(&exchange.atoms));
            contents
        })?;
        loan.borrowed.push(Borrowed { saved, keeper, owner });
        Ok(())
    }

    /// Wine's programs paste what its desktop process last learned of the clipboard. That process
    /// asks each new owner what it has, and has finished by the time that it answers a request.
    fn await_wine(&self) -> Result<()> {
        let (requests, end) = (locked(&self.loan).requests.clone(), Instant::now() + PATIENCE);
        let unaware = || ToolError::new("wine did not notice the text on the clipboard");
        let window = loop {
            if let Some(window) = locked(&requests).window {
                break window;
            }
            if Instant::now() > end {
                return Err(unaware().into());
            }
            thread::sleep(Duration::from_millis(1));
        };
        let exchange = Exchange::open(&self.address)?;
        let fence = exchange.link.atoms._DESKHAND_FENCE;
        let request = SelectionRequestEvent {
            response_type: SELECTION_REQUEST_EVENT,
            owner: window,
            requestor: exchange.link.window,
            selection: fence,
            target: fence,
            property: fence,
            ..Default::default()
        };
        exchange.link.x.send_event(false, window, EventMask::NO_EVENT, request)?;
        let answer = exchange.await_event(Instant::now() + PATIENCE, |event| match event {
            Event::SelectionNotify(_) => Some(()),
            _ => None,
        });
        answer.map_err(|_| unaware().into())
    }

    fn is_displaced(&self) -> Result<bool> {
        for Borrowed { saved, .. } in &locked(&self.loan).borrowed {
            if self.link.x.get_selection_owner(saved.selection)?.reply()?.owner != saved.borrower {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Requests {
    fn note(&mut self, request: &SelectionRequestEvent, text: &Contents) {
        self.window = Some(request.requestor);
        if text.form(request.target).is_some() {
            self.taken = Some(Instant::now());
        }
    }
}

impl Loan {
    /// Each selection is put back, whether or not the one before could be.
    fn end(&mut self, address: &Address) -> Result<()> {
        let mut result = Ok(());
        for Borrowed { saved, keeper, owner } in self.borrowed.drain(..) {
            if !keeper.is_some_and(Keeper::put_back)
                && let Err(error) = saved.put_back(address)
            {
                result = Err(error);
                continue;
            }
            // It has lost the selection, and may still be sending a long text.
            owner.detach();
        }
        result
    }

    fn is_still_needed(&self) -> bool {
        let is_taken = locked(&self.requests).taken.is_some_and(|at| at.elapsed() > LAST_REQUEST);
        !self.borrowed.is_empty() && (!is_taken || self.recipient.is_some_and(|it| it.is_busy()))
    }
}

impl Paster for SelectionPaster {
    fn misreads_keys(&mut self, window: u64) -> deskhand_core::Result<bool> {
        Ok([Kind::Wine, Kind::Java].contains(&self.recipient(window)?.kind))
    }

    fn offer(&mut self, window: u64, text: &str) -> deskhand_core::Result<Vec<Key>> {
        self.withdraw()?;
        let recipient = self.recipient(window)?;
        self.loan = Arc::new(Mutex::new(Loan { recipient: Some(recipient), ..Loan::default() }));
        self.lend(recipient, text)?;
        Ok(recipient.chord())
    }

    fn handover(&mut self) -> deskhand_core::Result<Handover> {
        let displaced = self.is_displaced()?;
        Ok(Handover { taken: locked(&locked(&self.loan).requests).taken, displaced })
    }

    fn withdraw(&mut self) -> deskhand_core::Result<()> {
        Ok(locked(&self.loan).end(&self.address)?)
    }

    fn withdraw_once_taken(&mut self) {
        let (loan, address) = (self.loan.clone(), self.address.clone());
        locked(&locked(&loan).requests).overdue = true;
        thread::spawn(move || {
            let end = Instant::now() + LONGEST_DELAY;
            while Instant::now() < end && locked(&loan).is_still_needed() {
                thread::sleep(Duration::from_millis(50));
            }
            _ = locked(&loan).end(&address);
        });
    }
}

impl Drop for SelectionPaster {
    fn drop(&mut self) {
        _ = self.withdraw();
    }
}
