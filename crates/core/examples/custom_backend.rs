//! A backend in memory: a sheet on which the left button draws. From its seven primitives, a
//! `Desktop` makes all 17 members, with scaling, pacing and settling.
//!
//! `cargo run -p deskhand-core --example custom_backend`

#![allow(clippy::print_stdout)]

use deskhand_core::{
    Desktop, Result,
    backend::{Backend, Button, Finding, Options, Parts, Registration, Stroke, inventory},
    keys::Key,
    picture::{DisplayPoint, Frame, Size},
    protocol::Direction,
    toolset::{ToolUse, Toolset},
};
use serde_json::json;

inventory::submit! {
    Registration {
        name: "sheet",
        extras: &[],
        exclusive: false,
        prepare: |_| Ok(()),
        examine: |options| Finding::from_trial(open(options), options),
        open,
    }
}

struct Sheet {
    size: Size,
    bgrx: Vec<u8>,
    pointer: DisplayPoint,
    drawing: bool,
}

fn open(options: &Options) -> Result<Parts> {
    let (size, pointer) = (options.size, DisplayPoint { x: 0, y: 0 });
    let bgrx = vec![0xff; size.width as usize * size.height as usize * 4];
    Ok(Parts::new("a sheet", Sheet { size, bgrx, pointer, drawing: false }))
}

impl Backend for Sheet {
    fn size(&mut self) -> Result<Size> {
        Ok(self.size)
    }

    fn capture(&mut self) -> Result<Frame<'_>> {
        Ok(Frame { size: self.size, bgrx: &self.bgrx, damage: None, pointer: None })
    }

    fn pointer(&mut self) -> Result<DisplayPoint> {
        Ok(self.pointer)
    }

    fn move_pointer(&mut self, to: DisplayPoint) -> Result<()> {
        self.pointer = to;
        if self.drawing {
            let pixel = to.y as usize * self.size.width as usize + to.x as usize;
            self.bgrx[pixel * 4..][..3].fill(0);
        }
        Ok(())
    }

    fn button(&mut self, button: Button, stroke: Stroke) -> Result<()> {
        self.drawing = (button, stroke) == (Button::Left, Stroke::Press);
        self.move_pointer(self.pointer)
    }

    fn wheel(&mut self, direction: Direction) -> Result<()> {
        println!("wheel {direction}");
        Ok(())
    }

    fn key(&mut self, key: Key, stroke: Stroke) -> Result<()> {
        println!("{stroke:?} {key}");
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let desktop = Desktop::new(Registration::find("sheet")?, Options::default());
    let toolset = Toolset::builder(desktop).confirm(|_| async { Ok(true) }).build()?.blocking()?;
    for (member, input) in [
        ("left_click_drag", json!({"start_coordinate": [10, 10], "coordinate": [200, 90]})),
        ("key", json!({"text": "Ctrl+Z"})),
        ("screenshot", json!({})),
    ] {
        let result = toolset.tool_result(&ToolUse::member("toolu_1", member, input))?;
        println!("{member}: {:?}", result.content);
    }
    toolset.close();
    Ok(())
}
