//! Desktop entries: the applications that a menu knows.

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
};

use freedesktop_desktop_entry::{DesktopEntry, Iter};

use super::catalogue::{self, Program};

const SYSTEM_DATA: &str = "/usr/local/share:/usr/share:/var/lib/snapd/desktop";

/// An entry for an application that has a window.
pub struct Entry(DesktopEntry);

/// In the order of their ids.
pub fn all() -> Vec<Entry> {
    let own = env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    let own = own.or_else(|| Some(env::home_dir()?.join(".local/share")));
    let data = own.into_iter().chain(catalogue::folders("XDG_DATA_DIRS", SYSTEM_DATA));
    let mut by_id = BTreeMap::new();
    for entry in Iter::new(data.map(|it| it.join("applications"))).filter_map(|it| read(&it)) {
        // The first of an id counts, even if all it says is that it is hidden.
        by_id.entry(entry.id().to_owned()).or_insert(entry);
    }
    by_id.into_values().map(Entry).filter(Entry::is_installed).collect()
}

fn read(path: &Path) -> Option<DesktopEntry> {
    parse(path, &String::from_utf8_lossy(&fs::read(path).ok()?))
}

fn parse(path: &Path, text: &str) -> Option<DesktopEntry> {
    // The parser refuses a whole file over `\;`, which lists such as `Keywords` may hold.
    let is_readable = |line: &&str| line.starts_with("Exec") || !line.contains("\\;");
    let lines: Vec<_> = text.lines().map(str::trim).filter(is_readable).collect();
    DesktopEntry::from_str::<&str>(path, &lines.join("\n"), Some(&[])).ok()
}

impl Entry {
    fn get(&self, key: &str) -> Option<&str> {
        self.0.desktop_entry(key).map(str::trim).filter(|value| !value.is_empty())
    }

    fn name(&self) -> &str {
        self.get("Name").unwrap_or(self.0.id())
    }

    fn is_installed(&self) -> bool {
        !self.0.hidden()
            && !self.0.terminal()
            && self.get("Type").is_none_or(|kind| kind == "Application")
            && self.get("TryExec").is_none_or(|name| catalogue::on_path(name).next().is_some())
    }

    pub fn is_listed(&self) -> bool {
        !self.0.no_display()
    }

    /// Whether its id, name or generic name is `wanted`, which is in lower case.
    pub fn is_named(&self, wanted: &str) -> bool {
        let names = [Some(self.0.id()), Some(self.name()), self.get("GenericName")];
        names.into_iter().flatten().any(|name| name.to_lowercase() == wanted)
    }

    /// Such as `Mousepad (Text Editor)`.
    pub fn describe(&self) -> String {
        match self.get("GenericName") {
            Some(kind) if kind != self.name() => format!("{} ({kind})", self.name()),
            _ => self.name().into(),
        }
    }

    /// `given` takes the place of the entry's files or addresses, or else goes last.
    pub fn program(&self, given: &[String]) -> Option<Program> {
        // As the desktops split it. The parser's own way knows no single quotes.
        let words = shlex::split(self.get("Exec")?)?;
        let (variables, words) = without_env(&words);
        let (program, words) = words.split_first()?;
        let folder = self.get("Path").map(PathBuf::from).filter(|it| it.is_absolute());
        let path = match &folder {
            Some(folder) if program.contains('/') => folder.join(program).to_str()?.into(),
            _ => program.clone(),
        };
        let path = catalogue::on_path(&path).next()?;
        let entry = Some(self.0.path.clone());
        Some(Program {
            folder,
            variables,
            entry,
            ..Program::new(path, self.arguments(words, given))
        })
    }

    fn arguments(&self, words: &[String], given: &[String]) -> Vec<String> {
        let (mut arguments, mut given) = (Vec::new(), given.iter().cloned());
        for word in words {
            match (word.as_str(), self.get("Icon")) {
                ("%f" | "%F" | "%u" | "%U", _) => arguments.extend(&mut given),
                ("%i", Some(icon)) => arguments.extend(["--icon".into(), icon.into()]),
                _ => arguments.extend(self.fill(word, &mut given)),
            }
        }
        arguments.extend(given);
        arguments
    }

    /// Replaces the field codes in a word. An option such as `--file=%f` goes if it has no value.
    fn fill(&self, word: &str, given: &mut impl Iterator<Item = String>) -> Option<String> {
        // A word with spaces is a script, as in `sh -c "view %f"`, where a value must stay text.
        let is_script = word.contains(' ');
        let (mut filled, mut characters) = (String::new(), word.chars());
        while let Some(character) = characters.next() {
            if character != '%' {
                filled.push(character);
                continue;
            }
            let value = match characters.next() {
                Some('%') | None => {
                    filled.push('%');
                    continue;
                }
                Some('f' | 'F' | 'u' | 'U') => given.next(),
                Some('c') => Some(self.name().into()),
                Some('k') => Some(self.0.path.display().to_string()),
                Some(_) => None,
            };
            match value {
                Some(value) if is_script => filled += &shlex::try_quote(&value).ok()?,
                Some(value) => filled += &value,
                None if is_script => {}
                None => return None,
            }
        }
        Some(filled)
    }
}

/// Takes `env NAME=VALUE ...` off a command, so that the program that it runs is known.
fn without_env(words: &[String]) -> (Vec<(String, String)>, &[String]) {
    let Some(("env" | "/usr/bin/env", rest)) = words.split_first().map(|(a, b)| (a.as_str(), b))
    else {
        return (Vec::new(), words);
    };
    let assignments = rest.iter().map_while(|word| word.split_once('='));
    let variables: Vec<_> = assignments.map(|(name, value)| (name.into(), value.into())).collect();
    if rest.iter().take(variables.len() + 1).any(|word| word.starts_with('-')) {
        return (Vec::new(), words);
    }
    let command = &rest[variables.len()..];
    (variables, command)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn program(exec: &str, given: &[&str]) -> Program {
        let text = format!(
            "# x\r\n[Desktop Entry]\r\nName[de]=Muschel\r\nName = A Shell \r\nIcon=shell\r\n\
             Keywords=a\\;b;\r\nExec={exec}\r\n[Desktop Action new]\r\nExec=other\r\n"
        );
        let given: Vec<_> = given.iter().map(|&it| it.into()).collect();
        Entry(parse(Path::new("/a/shell.desktop"), &text).unwrap()).program(&given).unwrap()
    }

    #[test]
    fn arguments_take_the_place_of_field_codes_and_stay_whole() {
        let cases: [(&str, &[&str], &[&str]); 8] = [
            (r#"sh "-a b" %U 5%%"#, &["$x; y", "%c"], &["-a b", "$x; y", "%c", "5%"]),
            ("sh %i %c %k %d", &[], &["--icon", "shell", "A Shell", "/a/shell.desktop"]),
            ("sh --file=%f -z", &["a b", "c"], &["--file=a b", "-z", "c"]),
            ("sh --file=%f -z %u", &[], &["-z"]),
            ("sh -c 'view %f'", &["a; b"], &["-c", "view 'a; b'"]),
            ("sh -c 'view %f'", &[], &["-c", "view "]),
            (r#"sh "\\$a\\\\b" """#, &[], &["$a\\b", ""]),
            ("sh", &["last"], &["last"]),
        ];
        for (exec, given, arguments) in cases {
            assert_eq!(program(exec, given).arguments, arguments, "{exec}");
        }
    }

    #[test]
    fn env_is_taken_off_unless_it_has_options() {
        let plain = program("env A=1 B=x=y sh C=3", &[]);
        assert!(plain.path.ends_with("sh"));
        assert_eq!(plain.variables, [("A".into(), "1".into()), ("B".into(), "x=y".into())]);
        assert_eq!(plain.arguments, ["C=3"]);
        assert!(program("env -u A sh", &[]).path.ends_with("env"));
        assert!(program("env --unset=A sh", &[]).path.ends_with("env"));
    }
}
