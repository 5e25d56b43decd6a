//! Keys and clicks go where the agent meant them, although the person has approved them elsewhere.

use rig::{Answer, Era, OwnDisplay, Session, Setup, Terminal, Value, json, wait_eq, wait_until};

use super::{desk, person_moves};

/// The agent's window, and the window of the MCP client. The client's has the focus.
struct Scene {
    agent: Session,
    work: (Terminal, u32),
    client: (Terminal, u32),
    desk: OwnDisplay,
}

impl Scene {
    fn new(era: Era) -> Self {
        let desk = desk();
        let open = || (Terminal::open(&desk.display), desk.display.active_window().unwrap());
        let (work, client) = (open(), open());
        let setup = Setup::new().on_host(&desk.display).era(era).answering(Answer::Approve);
        Self { agent: setup.start(), work, client, desk }
    }

    fn agent_clicks_its_window(&mut self) {
        let rect = self.desk.display.rect(self.work.1);
        self.agent.click(rect.x + 50, rect.y + 50);
        self.agent.screenshot();
        assert_eq!(self.desk.display.active_window(), Some(self.work.1));
    }

    fn person_approves(&self) {
        let typed = self.client.0.text() + "y";
        self.desk.person().click_into(&self.desk.display, self.client.1);
        self.desk.person().press("y");
        wait_eq(typed, || self.client.0.text());
    }

    /// The client answers the server's question only once the person has.
    fn approved(&mut self, keys: &str) -> rig::Reply {
        let call = self.agent.send("key", json!({"text": keys}));
        self.person_approves();
        self.agent.client.finish(call)
    }

    fn is_open(&self, window: u32) -> bool {
        self.desk.display.windows().contains(&window)
    }
}

#[test]
fn an_approved_alt_f4_closes_the_agents_window() {
    let mut scene = Scene::new(Era::Handshake);
    scene.agent_clicks_its_window();
    assert!(scene.approved("alt+F4").ok().text().contains("given back"));
    wait_until("the agent's window to close", || !scene.is_open(scene.work.1));
    assert!(scene.is_open(scene.client.1));
}

#[test]
fn text_goes_back_to_the_agents_window_unless_it_has_looked_since() {
    let mut scene = Scene::new(Era::Handshake);
    scene.agent_clicks_its_window();
    scene.person_approves();
    scene.agent.ok("mouse_move", json!({"x": 5, "y": 5}));
    scene.agent.type_text("one");
    wait_eq("one", || scene.work.0.text());
    scene.person_approves();
    scene.agent.screenshot();
    scene.agent.type_text("two");
    wait_eq("yytwo", || scene.client.0.text());
}

#[test]
fn keys_never_reach_the_window_in_which_they_were_approved() {
    let mut scene = Scene::new(Era::Handshake);
    // The agent has seen the client's window in focus, and takes it for its own.
    scene.agent.screenshot();
    assert!(scene.approved("alt+F4").error().contains("approve"));
    // A look that comes between the person's yes and the keys changes nothing.
    scene.agent.screenshot();
    assert!(scene.agent.error("key", json!({"text": "alt+F4"})).contains("approve"));
    // Nor does switching to it within the call.
    scene.agent_clicks_its_window();
    let error = scene.approved("alt+Tab alt+F4").error();
    assert!(error.contains("approve") && error.contains("1 of 2"), "{error}");
    assert!(scene.is_open(scene.client.1) && scene.is_open(scene.work.1));
}

#[test]
fn approved_keys_are_not_sent_into_a_window_switcher() {
    use x11rb::protocol::xproto::{ConnectionExt as _, GrabMode, GrabStatus};
    let mut scene = Scene::new(Era::Handshake);
    scene.agent_clicks_its_window();
    let call = scene.agent.send("key", json!({"text": "alt+F4"}));
    scene.person_approves();
    // A switcher takes the keyboard like this, and leaves the focus where it is.
    let (display, mode) = (&scene.desk.display, GrabMode::ASYNC);
    let grab = display.connection().grab_keyboard(false, display.root(), 0u32, mode, mode);
    assert_eq!(grab.unwrap().reply().unwrap().status, GrabStatus::SUCCESS);
    let error = scene.agent.client.finish(call).error();
    assert!(error.contains("grabbed the keyboard") && error.contains("0 of 1"), "{error}");
}

#[test]
fn keys_are_refused_when_the_agents_window_has_gone() {
    let mut scene = Scene::new(Era::Handshake);
    scene.agent_clicks_its_window();
    scene.person_approves();
    let Scene { mut agent, work, client, desk } = scene;
    drop(work.0);
    wait_eq([client.1], || desk.display.windows());
    assert!(agent.error("type", json!({"text": "lost"})).contains("no key was sent"));
    assert_eq!(client.0.text(), "y");
}

#[test]
fn a_press_at_the_pointer_is_where_the_agent_left_it() {
    let desk = desk();
    let probe = rig::Probe::open(&desk.display);
    let mut agent = super::agent(&desk);
    agent.ok("mouse_move", json!({"x": 100, "y": 100}));
    person_moves(&desk, 700, 700);
    agent.screenshot();
    agent.ok("left_mouse_down", json!({}));
    probe.expect(&["press 1 at 100,100"]);
}

#[test]
fn an_approval_is_void_if_the_agent_could_have_given_it() {
    let mut scene = Scene::new(Era::Stateless);
    scene.agent_clicks_its_window();
    let mut call = json!({"name": "computer_key", "arguments": {"text": "alt+F4"}});
    let asked: Value = scene.agent.client.request("tools/call", call.clone())["result"].take();
    scene.agent.type_text("y");
    call["requestState"] = asked["requestState"].clone();
    call["inputResponses"] = json!({"approve": Answer::Approve.to_json()});
    let reply = rig::Reply(scene.agent.client.request("tools/call", call)["result"].take());
    assert!(reply.error().contains("other input was sent"));
    assert!(scene.is_open(scene.work.1));
}

#[test]
fn a_click_never_lands_in_the_window_that_was_raised_to_approve_it() {
    use x11rb::protocol::xproto::{ConfigureWindowAux, ConnectionExt as _};
    let mut scene = Scene::new(Era::Handshake);
    for (window, x) in [(scene.work.1, 100), (scene.client.1, 400)] {
        let place = ConfigureWindowAux::new().x(x).y(100).width(400).height(300);
        scene.desk.display.connection().configure_window(window, &place).unwrap().check().unwrap();
        wait_until("the move", || scene.desk.display.rect(window).x.abs_diff(x as u32) < 20);
    }
    scene.agent_clicks_its_window();
    // Where the two overlap, with an approval before every call.
    scene.person_approves();
    assert!(scene.agent.ok("left_click", json!({"x": 450, "y": 200})).text().contains("raised"));
    scene.agent.screenshot();
    scene.person_approves();
    scene.agent.type_text("one");
    wait_eq("one", || scene.work.0.text());

    // Where only the client is, its title bar included, a second try is no better.
    scene.person_approves();
    for y in [200, 110, 200] {
        let error = scene.agent.error("left_click", json!({"x": 700, "y": y}));
        assert!(error.contains("take a screenshot"), "{error}");
    }
    scene.agent.screenshot();
    scene.agent.click(700, 200);
    scene.agent.type_text("two");
    wait_eq("yyytwo", || scene.client.0.text());
}
