//! Whatever cannot paste says so, and types nothing instead.

use deskhand_core::{
    Context, Desktop, Driver, ErrorKind, Reply, Result,
    backend::{Backend, Button, Options, Parts, Registration, Stroke},
    keys::Key,
    picture::{DisplayPoint, Frame, Size},
    protocol::{Action, Direction, Text, Valid},
};

const SIZE: Size = Size::new(64, 64);

/// A screen with no clipboard, and a driver with only `type_text`. Any input is a failure.
struct Bare;

impl Backend for Bare {
    fn size(&mut self) -> Result<Size> {
        Ok(SIZE)
    }

    fn capture(&mut self) -> Result<Frame<'_>> {
        Ok(Frame { size: SIZE, bgrx: &[0; 64 * 64 * 4], damage: None, pointer: None })
    }

    fn pointer(&mut self) -> Result<DisplayPoint> {
        Ok(DisplayPoint { x: 9, y: 9 })
    }

    fn move_pointer(&mut self, _: DisplayPoint) -> Result<()> {
        panic!("the pointer moved")
    }

    fn button(&mut self, _: Button, _: Stroke) -> Result<()> {
        panic!("a button was pressed")
    }

    fn wheel(&mut self, _: Direction) -> Result<()> {
        panic!("the wheel turned")
    }

    fn key(&mut self, _: Key, _: Stroke) -> Result<()> {
        panic!("a key was pressed")
    }
}

impl Driver for Bare {
    async fn type_text(&self, _: &Context, _: String) -> Result<Reply> {
        panic!("the text was typed")
    }
}

static BARE: Registration = Registration {
    name: "bare",
    extras: &[],
    exclusive: false,
    prepare: |_| Ok(()),
    examine: |_| Vec::new(),
    open: |_| Ok(Parts::new("bare", Bare)),
};

async fn assert_refused(driver: &impl Driver, action: Action) {
    let error = driver.execute(&Context::default(), action).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
    assert!(error.to_string().contains("leave out `paste`"), "{error}");
}

#[tokio::test]
async fn a_paste_is_refused_before_any_step_runs() {
    let paste = Action::Type(Valid::new(Text { string: "a".into(), paste: true }).unwrap());
    assert_refused(&Bare, paste.clone()).await;
    let desktop = Desktop::new(&BARE, Options::default());
    assert_refused(&desktop, paste.clone()).await;
    let typing = Action::Type(Valid::new("b".into()).unwrap());
    assert_refused(&desktop, Action::Batch(Valid::new(vec![typing, paste]).unwrap())).await;
}
