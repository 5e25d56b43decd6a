use super::*;
use crate::setup::format::Syntax;

const JSON: Format = Format { syntax: Syntax::Json, servers: "servers" };
const JSONC: Format = Format { syntax: Syntax::JsonWithComments, ..JSON };
const TOML: Format = Format { syntax: Syntax::Toml, ..JSON };

fn entry(format: Format, backend: &'static str) -> Entry {
    let server = Server { program: "/new/deskhand".into(), backend };
    Entry { server, format, settings: Fields::new() }
}

/// `[-this-]` is only in the text before, and `{+this+}` only in the text after.
#[track_caller]
fn check(entry: &Entry, marked: &str) {
    let version = |dropped: [&str; 2], kept: [&str; 2]| {
        let parts = marked.split(dropped[0]);
        let text: String =
            parts.map(|it| it.split_once(dropped[1]).map_or(it, |it| it.1)).collect();
        text.replace(kept[0], "").replace(kept[1], "")
    };
    let [before, after] =
        [version(["{+", "+}"], ["[-", "-]"]), version(["[-", "-]"], ["{+", "+}"])];
    for (start, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let [before, after] =
            [&before, &after].map(|it| start.to_owned() + &it.replace('\n', line_end));
        assert_eq!(entry.put_into(&before).unwrap(), after);
        assert_eq!(entry.put_into(&after).unwrap(), after, "a second time");
    }
}

#[test]
fn a_new_entry_is_all_that_changes() {
    check(
        &entry(JSONC, "virtual"),
        "// Mine\n{\n\t\"z\": 1.50, /* kept */\n\t\"servers\": {\n\t\t\"b\": {\"env\": {\"K\": \"$K\\u00e9\"}}, // b\n\
         {+\t\t\"deskhand\": {\n\t\t\t\"command\": \"/new/deskhand\",\n\t\t\t\"args\": [\"serve\"],\n\t\t},\n+}\
         \t},\n\t\"a\": 99999999999999999999999,\n}",
    );
    check(
        &entry(TOML, "virtual"),
        "# Mine\nz = 'x'   # kept\n\n[servers.b]\nargs = [\n  \"b\", # b\n]\n\
         {+\n[servers.deskhand]\ncommand = \"/new/deskhand\"\nargs = [\"serve\"]\n+}\
         \n[a]\ntext = \"\"\"\ntwo\nlines\"\"\"\n",
    );
}

#[test]
fn toml_takes_an_entry_however_its_servers_are_written() {
    for text in ["", "servers = { b = { command = 'b' } }", "servers.b.command = 'b'", "[servers]"]
    {
        let changed = entry(TOML, "virtual").put_into(text).unwrap();
        assert_eq!(TOML.entry(&changed).unwrap().unwrap()["args"], json!(["serve"]), "{changed}");
        assert_eq!(changed.contains("command = 'b'"), text.contains("command = 'b'"));
    }
}

#[test]
fn lines_keep_their_own_ends() {
    let text = "a = 1\r\nb = 2\n[servers.deskhand]\r\ncommand = 'ssh'\n\n[z]\nc = 3\r\n";
    let mut entry = entry(TOML, "virtual");
    entry.settings.insert("mode".into(), "on".into());
    assert_eq!(entry.put_into(text).unwrap(), text.replace("'ssh'\n", "'ssh'\nmode = \"on\"\r\n"));
}

#[test]
fn a_program_that_is_gone_is_replaced_and_the_users_flags_stay() {
    check(
        &entry(JSON, "virtual"),
        "{\"servers\": {\"deskhand\": {\n\"args\": [\"serve\", \"--view\"], \"command\": \"/[-old-]{+new+}/deskhand\"}}}",
    );
    check(
        &entry(TOML, "host"),
        "[servers.deskhand]\ncommand = \"/[-old-]{+new+}/deskhand\" # mine\n\
         args = [\"serve\", \"--view\"{+, \"--backend\", \"host\"+}]\n",
    );
}

#[test]
fn the_users_own_choices_stay() {
    let mut entry = entry(TOML, "host");
    entry.settings.insert("mode".into(), "ours".into());
    for own in [
        "command = 'docker'\nargs = ['run', 'deskhand', 'serve']\nmode = 'theirs'",
        "command = '${HOME}/deskhand'\nargs = ['serve', '--backend=virtual']\nmode = 'theirs'",
        "url = 'http://localhost:8000/mcp'",
    ] {
        check(&entry, &format!("[servers.deskhand]\n{own}"));
    }
}

#[test]
fn a_file_that_cannot_be_understood_is_refused_with_the_cause_and_none_of_its_text() {
    for (format, text, cause) in [
        (JSON, "{\n\"a\": \"secret\" \"b\": 1}", "line 2"),
        (JSON, "// secret\n{}", "Comments are not allowed"),
        (JSON, "[\"secret\"]", "the file does not hold"),
        (JSONC, "{\"servers\": [\"secret\"]}", "servers does not hold"),
        (JSONC, "{\"servers\": {}, \"servers\": {}}", "a key twice"),
        (TOML, "a = 1\nkey = \"secret", "line 2"),
        (TOML, "servers.deskhand.args = 'serve --share secret'", "`args` a list"),
        (TOML, "[[servers]]\na = 'secret'", "servers does not hold"),
    ] {
        let error = format!("{:#}", entry(format, "virtual").put_into(text).unwrap_err());
        assert!(error.contains(cause) && !error.contains("secret"), "{error}");
    }
}
