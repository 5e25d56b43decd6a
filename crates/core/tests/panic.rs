//! A panic leaves nothing pressed, and the desktop usable.

use std::{
    sync::{
        Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    time::Duration,
};

use deskhand_core::{
    Context, Desktop, Driver, ErrorKind, Result,
    backend::{Backend, Button, Options, Parts, Registration, Stroke},
    keys::Key,
    person::{Seat, Window},
    picture::{DisplayPoint, Frame, Size},
    protocol::{Action, Direction, Place, Point, Scroll, Valid},
};

const SIZE: Size = Size::new(64, 64);

static EVENTS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// A screen whose wheel panics.
struct Brittle;

fn blank() -> Frame<'static> {
    Frame { size: SIZE, bgrx: &[0; 64 * 64 * 4], damage: None, pointer: None }
}

fn record(what: impl std::fmt::Debug, stroke: Stroke) -> Result<()> {
    EVENTS.lock().unwrap().push(format!("{stroke:?} {what:?}"));
    Ok(())
}

impl Backend for Brittle {
    fn size(&mut self) -> Result<Size> {
        Ok(SIZE)
    }

    fn capture(&mut self) -> Result<Frame<'_>> {
        Ok(blank())
    }

    fn pointer(&mut self) -> Result<DisplayPoint> {
        Ok(DisplayPoint { x: 9, y: 9 })
    }

    fn move_pointer(&mut self, _: DisplayPoint) -> Result<()> {
        Ok(())
    }

    fn button(&mut self, button: Button, stroke: Stroke) -> Result<()> {
        record(button, stroke)
    }

    fn wheel(&mut self, _: Direction) -> Result<()> {
        panic!("the wheel came off")
    }

    fn key(&mut self, key: Key, stroke: Stroke) -> Result<()> {
        record(key, stroke)
    }
}

impl Seat for Brittle {
    fn is_held(&mut self, _: bool) -> Result<bool> {
        Ok(false)
    }

    fn focus(&mut self) -> Result<Option<Window>> {
        Ok(None)
    }

    fn under_pointer(&mut self) -> Result<Option<u64>> {
        Ok(None)
    }

    fn give_focus(&mut self, _: Window) -> Result<()> {
        Ok(())
    }
}

static BRITTLE: Registration = Registration {
    name: "brittle",
    extras: &[],
    exclusive: true,
    prepare: |_| Ok(()),
    examine: |_| Vec::new(),
    open: |_| {
        let mut parts = Parts::new("brittle", Brittle);
        parts.seat = Some(Box::new(Brittle));
        Ok(parts)
    },
};

#[tokio::test]
async fn a_panic_lets_go_of_keys_and_of_the_held_button() {
    let (desktop, cx) = (Desktop::new(&BRITTLE, Options::default()), Context::default());
    desktop.execute(&cx, Action::MouseDown).await.unwrap();
    let held = Some("ctrl".parse().unwrap());
    let scroll = Scroll { direction: Direction::Up, amount: 1, at: Place::Pointer, held };
    let error =
        desktop.execute(&cx, Action::Scroll(Valid::new(scroll).unwrap())).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unexpected);
    let expected = ["Press Left", "Press Key(ctrl)", "Release Key(ctrl)", "Release Left"];
    assert_eq!(*EVENTS.lock().unwrap(), expected);
}

static SHY_OPENED: AtomicUsize = AtomicUsize::new(0);
static SHY_PANICKED: AtomicBool = AtomicBool::new(false);

/// A screen whose first capture after a move panics. That is the one taken between calls.
struct Shy {
    moved: bool,
}

impl Backend for Shy {
    fn size(&mut self) -> Result<Size> {
        Ok(SIZE)
    }

    fn capture(&mut self) -> Result<Frame<'_>> {
        if self.moved && !SHY_PANICKED.swap(true, Ordering::SeqCst) {
            panic!("the camera fell over");
        }
        Ok(blank())
    }

    fn pointer(&mut self) -> Result<DisplayPoint> {
        Ok(DisplayPoint { x: 9, y: 9 })
    }

    fn move_pointer(&mut self, _: DisplayPoint) -> Result<()> {
        self.moved = true;
        Ok(())
    }

    fn button(&mut self, _: Button, _: Stroke) -> Result<()> {
        Ok(())
    }

    fn wheel(&mut self, _: Direction) -> Result<()> {
        Ok(())
    }

    fn key(&mut self, _: Key, _: Stroke) -> Result<()> {
        Ok(())
    }
}

static SHY: Registration = Registration {
    name: "shy",
    exclusive: false,
    open: |_| {
        SHY_OPENED.fetch_add(1, Ordering::SeqCst);
        Ok(Parts::new("shy", Shy { moved: false }))
    },
    ..BRITTLE
};

#[tokio::test]
async fn a_panic_between_calls_leaves_the_same_desktop_open() {
    let (desktop, cx) = (Desktop::new(&SHY, Options::default()), Context::default());
    desktop.execute(&cx, Action::MouseMove(Point { x: 9, y: 9 })).await.unwrap();
    let panicked = async {
        while !SHY_PANICKED.load(Ordering::SeqCst) {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), panicked).await.unwrap();
    assert_eq!(desktop.execute(&cx, Action::Screenshot).await.unwrap().images.len(), 1);
    assert_eq!(SHY_OPENED.load(Ordering::SeqCst), 1);
}
