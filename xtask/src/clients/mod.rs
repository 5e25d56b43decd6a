//! `cargo xtask clients`: real MCP clients, registered by `deskhand setup`, do the main job. Only
//! the model is scripted.

mod claude;
mod codex;
mod conversation;
mod gemini;

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use conversation::Conversation;
use rig::{Reply, Value, json, project};
use tempfile::TempDir;

use crate::{conda, setup, shell};

const CLIENTS: [&dyn Client; 3] = [&claude::ClaudeCode, &codex::Codex, &gemini::Gemini];
const KEY: &str = "not-a-real-key";

/// Once it is sent, the form turns green and shows what it got in its title.
const PAGE: &str = "data:text/html,<meta charset=utf-8><form style=font-size:30px onsubmit=\"\
    document.title='got:'+who.value+'/'+city.value;document.body.style.background='lime';return false\">\
    <label>Who <input id=who></label><label>City <input id=city></label><button>Send</button></form>";
const TITLE: &str = "got:Zoë 天/Tromsø";

#[derive(clap::Args)]
pub struct Options {
    /// Which to run [default: all]
    #[arg(value_parser = CLIENTS.map(|client| client.program()))]
    clients: Vec<String>,
}

/// A client, and the dialect of its model's API.
trait Client {
    fn program(&self) -> &'static str;
    /// Its npm package, with the version.
    fn package(&self) -> &'static str;
    /// Switches off its telemetry and updates, before it first runs.
    fn quieten(&self, _user: &mut User) -> Result<()> {
        Ok(())
    }
    /// The command that runs it headless against the API at `url`.
    fn headless(&self, user: &User, url: &str) -> Result<Command>;
    /// The events of a reply that calls one of Deskhand's tools.
    fn call(&self, id: &str, tool: &str, arguments: Value) -> Vec<Value>;
    /// The events of a reply that ends the turn.
    fn finish(&self, text: &str) -> Vec<Value>;
    /// What a request shows the model of the call `id`.
    fn result(&self, request: &Value, id: &str) -> Option<Reply>;
}

/// Someone with an empty home and none of our environment.
struct User {
    folder: TempDir,
    variables: Vec<(&'static str, String)>,
}

impl User {
    fn new(programs: [PathBuf; 2]) -> Result<Self> {
        let path =
            env::join_paths(programs.into_iter().chain(["/usr/bin", "/bin"].map(Into::into)))?;
        let variables = vec![("PATH", path.display().to_string())];
        let user = Self { folder: TempDir::new()?, variables };
        fs::create_dir(user.home())?;
        fs::create_dir(user.project())?;
        Ok(user)
    }

    fn home(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    fn project(&self) -> PathBuf {
        self.folder.path().join("project")
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().envs(self.variables.clone()).env("HOME", self.home());
        command.current_dir(self.project());
        command
    }

    fn set_up(&self) -> Result<String> {
        let mut setup = self.command(project::binary());
        let output = setup.args(["setup", "--yes", "--no-packages"]).output()?;
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        ensure!(output.status.success(), "deskhand setup failed:\n{said}");
        Ok(said)
    }
}

pub fn run(options: &Options) -> Result<()> {
    setup::packages(&[setup::DESKTOP, &[("chromium", "command -v chromium")]])?;
    let folder = project::target().join("clients");
    let node = conda::install(&folder.join("node"), "nodejs=24")?;
    for client in CLIENTS {
        let name = client.program();
        if !options.clients.is_empty() && !options.clients.iter().any(|it| it == name) {
            continue;
        }
        let mut user = User::new([install(client, &node, &folder)?, node.clone()])?;
        client.quieten(&mut user)?;
        let said = user.set_up()?;
        ensure!(said.contains(&format!("{name} mcp add")), "{name} was not registered:\n{said}");
        ensure!(user.set_up()?.contains("Nothing to change"), "a second set-up had work to do");
        println!("{}: registered, and a second set-up changed nothing", client.package());

        let mut conversation = Conversation::start(client, &user)?;
        fill_in_a_page(&mut conversation, &folder.join(format!("{name}.png")))?;
        meet_a_question(&mut conversation)?;
        conversation.finish()?;
    }
    Ok(())
}

/// Gives the folder of its program.
fn install(client: &dyn Client, node: &Path, folder: &Path) -> Result<PathBuf> {
    let folder = folder.join(client.package());
    let programs = folder.join("node_modules/.bin");
    if !programs.exists() {
        let mut npm = Command::new(node.join("node"));
        npm.arg(node.join("npm")).args(["install", "--prefix"]).arg(folder).arg(client.package());
        let path = format!("{}:{}", node.display(), env::var("PATH")?);
        shell::run(npm.env("PATH", path))?;
    }
    Ok(programs)
}

fn fill_in_a_page(model: &mut Conversation, file: &Path) -> Result<()> {
    let launched = model.call("launch", json!({"app": "chromium", "args": [PAGE]}))?.picture();
    ensure!(launched.find(0x00ff00).is_none(), "the page is green before it is sent");
    model.call("wait_for", json!({"text": "City", "timeout": 30}))?;
    let reading = model.call("read", json!({}))?.text();
    let [who, city] = ["Who", "City"].map(|field| click_on(field, &reading));
    let steps = json!([
        who?, {"action": "type", "text": "Zoë 天"},
        city?, {"action": "type", "text": "Tromsø\n"},
        {"action": "wait_for", "window": TITLE},
    ]);
    let picture = model.call("batch", json!({"actions": steps}))?.picture();
    fs::write(file, &picture.file)?;
    ensure!(picture.size() == (1280, 800), "the model got a picture of {:?}", picture.size());
    ensure!(picture.colour(640, 600) == 0x00ff00, "{} is not the sent form", file.display());
    ensure_the_page_is_open(model)?;
    println!("  the page got its text, and the model this picture: {}", file.display());
    Ok(())
}

fn meet_a_question(model: &mut Conversation) -> Result<()> {
    let refusal = model.call("key", json!({"text": "ctrl+w"}))?.text();
    for part in ["nobody could be asked", "--view"] {
        ensure!(refusal.contains(part), "the refusal lacks {part:?}: {refusal}");
    }
    ensure_the_page_is_open(model)?;
    println!("  ctrl+w was not pressed, and the model read that nobody could be asked");
    Ok(())
}

fn ensure_the_page_is_open(model: &mut Conversation) -> Result<()> {
    let windows = model.call("windows", json!({}))?.text();
    ensure!(windows.contains(TITLE), "no window has the title {TITLE}: {windows}");
    Ok(())
}

/// The step that clicks the point which `reading` gives for a field.
fn click_on(field: &str, reading: &str) -> Result<Value> {
    let point = || {
        let line = reading.lines().find(|line| line.contains(&format!("entry \"{field}")))?;
        line.rsplit_once('(')?.1.split_once(')')?.0.split_once(", ")
    };
    let (x, y) = point().with_context(|| format!("no field {field} in: {reading}"))?;
    Ok(json!({"action": "left_click", "x": x.parse::<u32>()?, "y": y.parse::<u32>()?}))
}

/// The items of a JSON list; none if it is no list.
fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
