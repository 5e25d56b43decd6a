//! What `setup` will do. All of it is shown before any of it is done.

use std::{
    fmt,
    io::{self, Write},
    path::PathBuf,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, bail, ensure};

use super::{file, system};

#[derive(Default)]
pub struct Plan {
    steps: Vec<Step>,
    notes: Vec<String>,
    problems: Vec<String>,
}

pub struct Step {
    /// An order, such as "Install the missing packages".
    purpose: String,
    work: Work,
    as_root: bool,
    may_fail: bool,
}

/// From a file's text to its new text.
type Edit = Box<dyn Fn(&str) -> Result<String>>;

enum Work {
    Run(Vec<String>),
    /// The file is read when the step runs: its owner may have saved it since the plan was made.
    Write(PathBuf, Edit),
}

impl Plan {
    pub fn add(&mut self, step: Step) {
        self.steps.push(step);
    }

    /// Tells the user something that needs no step.
    pub fn note(&mut self, sentence: impl Into<String>) {
        self.notes.push(sentence.into());
    }

    /// Tells the user of something that cannot be done for them. The set-up then ends as a failure.
    pub fn problem(&mut self, sentence: impl Into<String>) {
        self.problems.push(sentence.into());
    }

    pub fn has_steps(&self) -> bool {
        !self.steps.is_empty()
    }

    /// Root's steps build on each other, so they end at their first failure. The others go on.
    pub fn carry_out(self) -> Result<()> {
        let mut undone = self.problems;
        let mut root_failed = false;
        for step in self.steps {
            if step.as_root && root_failed {
                undone.push(format!("{}: not tried.", step.purpose));
                continue;
            }
            writeln!(io::stdout(), "\n==> {}", step.purpose)?;
            match step.carry_out() {
                Ok(()) => {}
                Err(error) if step.may_fail => writeln!(io::stdout(), "{error:#}; going on.")?,
                Err(error) => {
                    root_failed |= step.as_root;
                    undone.push(format!("{}: {error:#}.", step.purpose));
                }
            }
        }
        ensure!(undone.is_empty(), "the set-up is not complete.\n  {}", undone.join("\n  "));
        Ok(())
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for sentence in self.notes.iter().chain(&self.problems) {
            writeln!(f, "{sentence}")?;
        }
        writeln!(f, "{}", if self.has_steps() { "The plan:" } else { "Nothing to change." })?;
        for (number, step) in (1..).zip(&self.steps) {
            let who = if step.as_root { ", as root" } else { "" };
            writeln!(f, "  {number}. {}{who}:", step.purpose)?;
            match &step.work {
                Work::Run(words) => writeln!(f, "       {}", command_line(words))?,
                Work::Write(path, _) => writeln!(f, "       write {}", path.display())?,
            }
        }
        Ok(())
    }
}

impl Step {
    /// Runs a program, which is the first of `words`.
    pub fn run(purpose: impl Into<String>, words: &[impl AsRef<str>]) -> Self {
        Self::new(purpose, Work::Run(words.iter().map(|it| it.as_ref().to_owned()).collect()))
    }

    /// Writes a file, and makes its folder. `edit` gets the present text, empty if there is none.
    pub fn write(
        purpose: impl Into<String>,
        path: impl Into<PathBuf>,
        edit: impl Fn(&str) -> Result<String> + 'static,
    ) -> Self {
        Self::new(purpose, Work::Write(path.into(), Box::new(edit)))
    }

    /// Through sudo, unless we are root.
    pub fn with_root(self) -> Self {
        Self { as_root: true, ..self }
    }

    /// A failure is shown, and is no failure of the set-up.
    pub fn may_fail(self) -> Self {
        Self { may_fail: true, ..self }
    }

    fn new(purpose: impl Into<String>, work: Work) -> Self {
        Self { purpose: purpose.into(), work, as_root: false, may_fail: false }
    }

    fn carry_out(&self) -> Result<()> {
        let (path, edit) = match &self.work {
            Work::Run(words) => return self.execute(words),
            Work::Write(path, edit) => (path, edit),
        };
        let text = edit(&file::read(path)?)?;
        if !self.as_root {
            return file::replace(path, &text);
        }
        let mut draft = tempfile::NamedTempFile::new()?;
        draft.write_all(text.as_bytes())?;
        let [from, to] = [draft.path(), path].map(|it| it.display().to_string());
        self.execute(&["install", "-D", "--mode=644", &from, &to].map(String::from))
    }

    fn execute(&self, words: &[String]) -> Result<()> {
        let mut words = words.to_vec();
        if self.as_root && !system::is_root() {
            if !system::has("sudo") {
                bail!("there is no sudo, so run `{}` as root", command_line(&words));
            }
            words.insert(0, "sudo".into());
        }
        // sudo asks for a password on the terminal itself, and nothing else is to ask anything.
        let status = Command::new(&words[0]).args(&words[1..]).stdin(Stdio::null()).status();
        let status = status.with_context(|| format!("cannot run {}", words[0]))?;
        ensure!(status.success(), "`{}` failed ({status})", command_line(&words));
        Ok(())
    }
}

fn command_line(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_else(|_| words.join(" "))
}
