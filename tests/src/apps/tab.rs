use std::{
    cell::{Cell, RefCell},
    fs,
    net::TcpStream,
};

use serde_json::{Value, json};
use tungstenite::WebSocket;

use super::browser::start_chromium;
use crate::{App, Display, PATIENCE, wait_for, wait_until};

/// Chromium on a page that is not the rig's own, driven through its DevTools protocol.
pub struct Tab {
    /// The browser.
    pub app: App,
    socket: RefCell<WebSocket<TcpStream>>,
    session: Value,
    last_id: Cell<u64>,
    faults: RefCell<Vec<Value>>,
}

impl Tab {
    /// Opens `address` so that it fills the screen.
    pub fn open(display: &Display, address: &str) -> Self {
        let app = start_chromium(display, &["--remote-debugging-port=0", address], false);
        let (port, path) = wait_for("Chromium's DevTools", || {
            let file = fs::read_to_string(app.home().join("profile/DevToolsActivePort")).ok()?;
            file.split_once('\n').map(|(port, path)| (port.to_owned(), path.to_owned()))
        });
        let stream = TcpStream::connect(format!("127.0.0.1:{port}")).expect("DevTools listens");
        stream.set_read_timeout(Some(PATIENCE)).expect("a timeout");
        let (socket, _) =
            tungstenite::client(format!("ws://127.0.0.1:{port}{path}"), stream).unwrap();
        let (socket, last_id, faults) = (socket.into(), 0.into(), RefCell::default());
        let mut tab = Self { app, socket, session: Value::Null, last_id, faults };
        let target = wait_for("a page", || {
            let mut all = tab.command("Target.getTargets", json!({}))["targetInfos"].take();
            all.as_array_mut()?.iter_mut().find(|it| it["type"] == "page").map(Value::take)
        });
        let attach = json!({"targetId": target["targetId"], "flatten": true});
        tab.session = tab.command("Target.attachToTarget", attach)["sessionId"].take();
        tab.command("Runtime.enable", json!({}));
        tab.command("Log.enable", json!({}));
        tab
    }

    /// Sends a DevTools command and gives its result.
    #[track_caller]
    pub fn command(&self, method: &str, params: Value) -> Value {
        let mut response = self.exchange(method, params);
        assert!(response["error"].is_null(), "{method}: {}", response["error"]);
        response["result"].take()
    }

    /// The awaited value of a script; null if it throws, or the page is being replaced.
    pub fn eval(&self, script: &str) -> Value {
        let params = json!({"expression": script, "awaitPromise": true, "returnByValue": true});
        self.exchange("Runtime.evaluate", params)["result"]["result"]["value"].take()
    }

    /// Waits until the page shows `text`.
    #[track_caller]
    pub fn expect_text(&self, text: &str) {
        wait_until(&format!("the page to show {text:?}"), || {
            self.eval("document.body.innerText").as_str().is_some_and(|all| all.contains(text))
        });
    }

    /// The middle of the button with this label, once it can be pressed.
    #[track_caller]
    pub fn button(&self, label: &str) -> (f64, f64) {
        let script = format!(
            "[...(document.querySelector('dialog[open]') ?? document).querySelectorAll('button')]
               .filter(it => it.checkVisibility() && !it.disabled && it.innerText.trim() == {})
               .map(it => it.getBoundingClientRect())
               .map(box => [box.x + box.width / 2, box.y + box.height / 2])[0]",
            json!(label)
        );
        wait_for(&format!("the button {label:?}"), || {
            serde_json::from_value(self.eval(&script)).ok()
        })
    }

    /// Clicks the button with this label.
    #[track_caller]
    pub fn press(&self, label: &str) {
        self.click(self.button(label));
    }

    /// Clicks a point of the page.
    pub fn click(&self, at: (f64, f64)) {
        self.mouse("mousePressed", at);
        self.mouse("mouseReleased", at);
    }

    /// Sends `mousePressed` or `mouseReleased` for the left button.
    pub fn mouse(&self, kind: &str, (x, y): (f64, f64)) {
        let event = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1});
        self.command("Input.dispatchMouseEvent", event);
    }

    /// A PNG file of the page in the `light` or `dark` scheme.
    pub fn screenshot(&self, scheme: &str) -> Vec<u8> {
        let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        self.command("Emulation.setEmulatedMedia", json!({"features": features}));
        self.eval("Promise.all(document.getAnimations().map(it => it.finished))");
        let shot = self.command("Page.captureScreenshot", json!({}));
        base64_simd::STANDARD.decode_to_vec(shot["data"].as_str().expect("data")).expect("base64")
    }

    /// Uncaught exceptions, and what the content security policy blocked.
    pub fn faults(&self) -> Vec<Value> {
        self.eval("0");
        self.faults.borrow().clone()
    }

    fn exchange(&self, method: &str, params: Value) -> Value {
        let (id, mut socket) = (self.last_id.get() + 1, self.socket.borrow_mut());
        self.last_id.set(id);
        let mut request = json!({"id": id, "method": method, "params": params});
        if self.session.is_string() {
            request["sessionId"] = self.session.clone();
        }
        socket.send(request.to_string().into()).expect("Chromium is running");
        loop {
            let message = socket.read().expect("Chromium answers").into_data();
            let message: Value = serde_json::from_slice(&message).expect("JSON");
            let blocked = message["params"]["entry"]["source"] == "security";
            if message["id"] == id {
                return message;
            } else if blocked || message["method"] == "Runtime.exceptionThrown" {
                self.faults.borrow_mut().push(message);
            }
        }
    }
}
