//! The MCP clients that Deskhand registers itself with, and where each keeps its servers.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde_json::json;

use super::{
    entry::{Entry, Server},
    file,
    format::{Fields, Format, NAME, Syntax},
    plan::{Plan, Step},
};
use crate::flags::variable;

/// Without it, `codex exec` cancels every call that acts.
const CODEX_APPROVAL: &str = "default_tools_approval_mode";

struct Client {
    name: &'static str,
    /// It is installed if this program is on the `PATH`, or `folder` or `file` exists.
    program: &'static str,
    folder: PathBuf,
    /// Its servers for all of the user's projects.
    file: PathBuf,
    format: Format,
    /// What an entry needs beside the command.
    settings: Fields,
    adding: Adding,
}

/// Whether a new entry is added by the client's own command, and that command's arguments.
enum Adding {
    Editing,
    Command(Vec<String>),
    /// The command changes other parts of a file, so it is used only where there is none.
    CommandAtFirst(Vec<String>),
}

pub fn plan(server: &Server, plan: &mut Plan) -> Result<()> {
    let home = env::home_dir().context("there is no home folder to look for clients in")?;
    let mut clients = all(&home, server);
    let names: Vec<_> = clients.iter().map(|client| client.name).collect();
    clients.retain(Client::is_installed);
    if clients.is_empty() {
        plan.note(format!(
            "No client was found ({}). Install one and run this again, or give another client \
             this command: {}",
            names.join(", "),
            server.words().join(" ")
        ));
    }
    for client in clients {
        if let Err(error) = client.plan(server, plan) {
            let (name, file) = (client.name, client.file.display());
            plan.problem(format!("{name} is left out, and {file} is left alone: {error:#}."));
        }
    }
    Ok(())
}

impl Client {
    fn is_installed(&self) -> bool {
        which::which(self.program).is_ok() || self.folder.is_dir() || self.file.exists()
    }

    fn plan(&self, server: &Server, plan: &mut Plan) -> Result<()> {
        let (name, settings) = (self.name, self.settings.clone());
        let entry = Entry { server: server.clone(), format: self.format, settings };
        let text = file::read(&self.file)?;
        let present = self.format.entry(&text)?;
        if entry.put_into(&text)? == text {
            // It may be an older copy.
            let command = present.as_ref().and_then(|it| it.get("command")?.as_str());
            let other = command.filter(|command| server.program != Path::new(command));
            let other = other.map(|it| format!(", and starts it with {it:?}")).unwrap_or_default();
            plan.note(format!("{name} has Deskhand already{other}."));
            return Ok(());
        }
        let changes = entry.changes(present.as_ref());
        let mut purpose = format!("Register with {name}");
        if present.is_some() {
            let keys: Vec<_> = changes.keys().map(String::as_str).collect();
            purpose = format!("Update Deskhand's entry in {name} ({})", keys.join(", "));
        } else if let Some(words) = self.command() {
            plan.add(Step::run(purpose, &words));
            if self.settings.is_empty() {
                return Ok(());
            }
            purpose = format!("Complete the entry in {name}");
        }
        if changes.contains_key(CODEX_APPROVAL) {
            purpose += ", so that it calls Deskhand's tools without asking each time";
        }
        plan.add(Step::write(purpose, &self.file, move |text| entry.put_into(text)));
        Ok(())
    }

    fn command(&self) -> Option<Vec<String>> {
        let arguments = match &self.adding {
            Adding::Command(arguments) => arguments,
            Adding::CommandAtFirst(arguments) if self.file.symlink_metadata().is_err() => arguments,
            _ => return None,
        };
        let program = which::which(self.program).ok()?.display().to_string();
        Some([program].into_iter().chain(arguments.iter().cloned()).collect())
    }
}

fn all(home: &Path, server: &Server) -> Vec<Client> {
    vec![
        claude_code(home, server),
        claude_desktop(home),
        codex(home, server),
        gemini(home, server),
        cursor(home),
        vs_code(home, server),
    ]
}

/// Most clients are like this one.
fn usual(name: &'static str, program: &'static str, folder: PathBuf, file: &str) -> Client {
    Client {
        name,
        program,
        file: folder.join(file),
        folder,
        format: Format { syntax: Syntax::JsonWithComments, servers: "mcpServers" },
        settings: Fields::new(),
        adding: Adding::Editing,
    }
}

fn claude_code(home: &Path, server: &Server) -> Client {
    let mut client = usual("Claude Code", "claude", home.join(".claude"), "");
    client.file = folder_in("CLAUDE_CONFIG_DIR", home).join(".claude.json");
    client.format.syntax = Syntax::Json;
    // Without the scope, the server would exist in the current folder only.
    client.adding = Adding::Command(adding(&["mcp", "add", "--scope", "user", NAME, "--"], server));
    client
}

fn claude_desktop(home: &Path) -> Client {
    // On Windows, the packaged application sees a copy of the settings folder that is its own.
    let packaged = folder_in("LOCALAPPDATA", home)
        .join("Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude");
    let folder = if packaged.is_dir() { packaged } else { settings_folder(home).join("Claude") };
    let mut client =
        usual("Claude Desktop", "claude-desktop", folder, "claude_desktop_config.json");
    client.format.syntax = Syntax::Json;
    client
}

fn codex(home: &Path, server: &Server) -> Client {
    let folder = folder_in("CODEX_HOME", &home.join(".codex"));
    let mut client = usual("Codex", "codex", folder, "config.toml");
    client.format = Format { syntax: Syntax::Toml, servers: "mcp_servers" };
    client.settings.insert(CODEX_APPROVAL.into(), "approve".into());
    if server.backend == "host" && cfg!(target_os = "linux") {
        // Codex passes on only the variables that it is told to.
        let session = ["DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "WAYLAND_DISPLAY"];
        client.settings.insert("env_vars".into(), json!(session));
    }
    // It resets a file's line ends and permissions.
    client.adding = Adding::CommandAtFirst(adding(&["mcp", "add", NAME, "--"], server));
    client
}

fn gemini(home: &Path, server: &Server) -> Client {
    let folder = folder_in("GEMINI_CLI_HOME", home).join(".gemini");
    let mut client = usual("Gemini CLI", "gemini", folder, "settings.json");
    if server.backend == "host" && variable("XAUTHORITY").is_some() {
        // It takes this variable for a secret, and passes it on only if the entry names it.
        client.settings.insert("env".into(), json!({"XAUTHORITY": "$XAUTHORITY"}));
    }
    // It saves other servers' entries with their `$VARIABLES` replaced by the values, secrets too.
    client.adding =
        Adding::CommandAtFirst(adding(&["mcp", "add", "--scope", "user", NAME], server));
    client
}

fn cursor(home: &Path) -> Client {
    usual("Cursor", "cursor", home.join(".cursor"), "mcp.json")
}

fn vs_code(home: &Path, server: &Server) -> Client {
    let mut client = usual("VS Code", "code", settings_folder(home).join("Code/User"), "mcp.json");
    client.format.servers = "servers";
    // Under WSL and over SSH, `code` belongs to a window on another system, whose settings it would
    // change.
    if !client.folder.is_dir() {
        let remote = home.join(".vscode-server/data");
        if remote.is_dir() {
            client.file = remote.join("User/mcp.json");
            client.folder = remote;
        }
        return client;
    }
    let command = server.program.display().to_string();
    let entry = json!({"name": NAME, "command": command, "args": server.arguments()});
    client.adding = Adding::CommandAtFirst(vec!["--add-mcp".into(), entry.to_string()]);
    client
}

fn adding(words: &[&str], server: &Server) -> Vec<String> {
    words.iter().map(|&word| word.into()).chain(server.words()).collect()
}

/// Where desktop applications keep their settings.
fn settings_folder(home: &Path) -> PathBuf {
    match env::consts::OS {
        "macos" => home.join("Library/Application Support"),
        "windows" => folder_in("APPDATA", &home.join("AppData/Roaming")),
        _ => folder_in("XDG_CONFIG_HOME", &home.join(".config")),
    }
}

fn folder_in(name: &str, default: &Path) -> PathBuf {
    variable(name).map_or_else(|| default.to_owned(), PathBuf::from)
}
