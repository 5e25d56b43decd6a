//! Which clients are found, and what becomes of their files.

use std::{
    fs::{self, Permissions},
    os::unix::fs::{MetadataExt, PermissionsExt, symlink},
};

use rig::{Value, json, project};

use super::Machine;

const REGISTER: &[&str] = &["--yes", "--no-packages"];

#[test]
fn all_six_are_registered_and_a_second_run_changes_nothing() {
    let machine = Machine::new("", &[]);
    let json_files = [
        ("home/.claude.json", "mcpServers"),
        ("home/.config/Claude/claude_desktop_config.json", "mcpServers"),
        ("home/.gemini/settings.json", "mcpServers"),
        ("home/.cursor/mcp.json", "mcpServers"),
        ("home/.config/Code/User/mcp.json", "servers"),
    ];
    json_files.iter().for_each(|(file, _)| machine.write(file, r#"{"mine": 1}"#));
    machine.write("home/.codex/config.toml", "");
    machine.setup(REGISTER);

    let entry = json!({"command": project::binary(), "args": ["serve"]});
    for (file, key) in json_files {
        let settings: Value = machine.read(file).parse().unwrap();
        assert_eq!(settings, json!({"mine": 1, key: {"deskhand": entry}}), "{file}");
    }
    let codex = format!(
        "[mcp_servers.deskhand]\ncommand = {:?}\nargs = [\"serve\"]\n\
         default_tools_approval_mode = \"approve\"\n",
        project::binary()
    );
    assert_eq!(machine.read("home/.codex/config.toml"), codex);

    let inodes = || json_files.map(|(file, _)| fs::metadata(machine.path(file)).unwrap().ino());
    let before = inodes();
    let said = machine.setup(&["--no-packages"]);
    assert_eq!(said.matches("has Deskhand already.").count(), 6, "{said}");
    assert!(said.contains("Nothing to change") && !said.contains("--yes"), "{said}");
    assert_eq!(inodes(), before);
}

#[test]
fn a_clients_own_command_is_used_where_it_disturbs_nothing() {
    let machine = Machine::new("", &["claude", "codex", "gemini", "code"]);
    machine.write("home/.claude.json", "{}");
    machine.write("home/.gemini/settings.json", "{}");
    machine.write("home/.config/Code/User/settings.json", "{}");
    machine.setup(REGISTER);
    let program = project::binary().display();
    assert_eq!(
        machine.calls(),
        [
            format!("claude mcp add --scope user deskhand -- {program} serve"),
            format!("codex mcp add deskhand -- {program} serve"),
            format!(
                r#"code --add-mcp {{"name":"deskhand","command":"{program}","args":["serve"]}}"#
            ),
        ]
    );
    assert!(machine.read("home/.gemini/settings.json").contains("serve"));
}

#[test]
fn a_remote_vs_code_is_registered_on_this_side() {
    let machine = Machine::new("", &["code"]);
    machine.write("home/.vscode-server/data/machineid", "");
    machine.setup(REGISTER);
    assert!(machine.read("home/.vscode-server/data/User/mcp.json").contains("serve"));
    assert_eq!(machine.calls(), [""; 0]);
}

#[test]
fn links_and_permissions_stay() {
    let machine = Machine::new("", &[]);
    machine.write("dotfiles/cursor.json", "{}");
    machine.write("dotfiles/claude.json", "{}");
    let cursor = machine.path("dotfiles/cursor.json");
    fs::set_permissions(&cursor, Permissions::from_mode(0o640)).unwrap();
    for (link, target) in [(".cursor/mcp.json", "cursor.json"), (".codex/config.toml", "new.toml")]
    {
        let link = machine.path("home").join(link);
        fs::create_dir(link.parent().unwrap()).unwrap();
        symlink(format!("../../dotfiles/{target}"), link).unwrap();
    }
    fs::hard_link(machine.path("dotfiles/claude.json"), machine.path("home/.claude.json")).unwrap();

    machine.setup(REGISTER);
    for file in ["cursor.json", "new.toml", "claude.json"] {
        assert!(machine.read(&format!("dotfiles/{file}")).contains("serve"), "{file}");
    }
    assert_eq!(fs::metadata(cursor).unwrap().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(machine.path("dotfiles")).unwrap().count(), 3);
}

#[test]
fn a_file_that_cannot_be_used_is_left_alone_and_the_other_clients_are_served() {
    let machine = Machine::new("", &["claude", "cursor"]);
    let files: [(_, &[u8], _); 3] = [
        ("home/.claude.json", b"{\"cut\": ", "not valid JSON"),
        ("home/.codex/config.toml", b"\xff\xfea\0=\x001\0", "not UTF-8"),
        ("home/.gemini/settings.json", b"{}", "read-only"),
    ];
    files.iter().for_each(|(file, contents, _)| machine.write(file, contents));
    fs::set_permissions(machine.path(files[2].0), Permissions::from_mode(0o444)).unwrap();

    let said = machine.setup(REGISTER);
    let (_, undone) = said.split_once("the set-up is not complete").expect(&said);
    for (file, contents, cause) in files {
        assert_eq!(fs::read(machine.path(file)).unwrap(), contents);
        assert!(undone.lines().any(|line| line.contains(file) && line.contains(cause)), "{undone}");
    }
    assert_eq!(machine.calls(), [""; 0]);
    assert!(machine.read("home/.cursor/mcp.json").contains("serve"));
}

#[test]
fn what_a_client_saves_while_packages_install_is_not_lost() {
    let machine = Machine::new("ID=arch", &["pacman"]);
    machine.write("home/.cursor/mcp.json", "{}");
    machine.install("sudo", r#"echo '{"later": 1}' >"$HOME/.cursor/mcp.json""#);
    machine.setup(&["--yes"]);
    let settings = machine.read("home/.cursor/mcp.json");
    assert!(settings.contains("later") && settings.contains("serve"), "{settings}");
}
