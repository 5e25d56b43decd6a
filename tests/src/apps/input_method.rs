use std::{fs, path::Path, process::Command};

use crate::{App, Display, wait_until};

const FCITX_PROFILE: &str = "\
[Groups/0]
Name=Default
Default Layout=us
DefaultIM=pinyin
[Groups/0/Items/0]
Name=FIRST
[Groups/0/Items/1]
Name=pinyin
[GroupOrder]
0=Default
";

/// An input method for Chinese, on a session bus of its own.
pub struct InputMethod {
    _daemon: App,
    bus: App,
    /// What its session sets, for applications.
    pub variables: Vec<(&'static str, String)>,
}

impl InputMethod {
    /// Starts fcitx5, whose methods are `first` and pinyin. `behaviour` is a line of its settings.
    pub fn fcitx(display: &Display, first: &str, behaviour: &str) -> Self {
        let method = Self::start(display, "fcitx", "fcitx5", |command, config| {
            let config = config.join("fcitx5");
            fs::create_dir_all(&config).expect("the folder can be made");
            fs::write(config.join("profile"), FCITX_PROFILE.replace("FIRST", first)).unwrap();
            fs::write(config.join("config"), format!("[Behavior]\n{behaviour}\n")).unwrap();
            command.arg("--disable=cloudpinyin");
        });
        let ask =
            ["--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames"];
        wait_until("fcitx5", || {
            method.run(display, "dbus-send", &ask).contains("org.fcitx.Fcitx5")
        });
        method.run(display, "fcitx5-remote", &[]);
        method
    }

    /// Starts IBus, with pinyin as its engine.
    pub fn ibus(display: &Display) -> Self {
        let mut method = Self::start(display, "ibus", "ibus-daemon", |command, _| {
            command.args(["--xim", "--panel=disable", "--emoji-extension=disable"]);
        });
        wait_until("IBus to take the engine", || {
            method.run(display, "ibus", &["engine", "libpinyin"]);
            method.run(display, "ibus", &["engine"]) == "libpinyin"
        });
        wait_until("its XIM server", || display.run("xprop", &["-root"]).contains("@server=ibus"));
        // Applications have homes of their own.
        let mut files = fs::read_dir(method.home().join(".config/ibus/bus")).expect("the folder");
        let file = files.next().expect("the daemon's address").unwrap().path();
        method.variables.push(("IBUS_ADDRESS_FILE", file.display().to_string()));
        method
    }

    fn start(
        display: &Display,
        module: &str,
        program: &str,
        prepare: impl FnOnce(&mut Command, &Path),
    ) -> Self {
        let bus = App::start(display, "dbus-daemon", |command, home| {
            command.args(["--session", &format!("--address=unix:path={}/bus", home.display())]);
        });
        wait_until("the bus", || bus.home().join("bus").exists());
        let (home, config) = (bus.home().display(), bus.home().join(".config"));
        let variables = vec![
            ("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={home}/bus")),
            ("XMODIFIERS", format!("@im={module}")),
            ("GTK_IM_MODULE", module.into()),
            ("QT_IM_MODULE", module.into()),
        ];
        let daemon = App::start(display, program, |command, _| {
            prepare(command.envs(variables.clone()).env("HOME", bus.home()), &config);
        });
        Self { _daemon: daemon, bus, variables }
    }

    /// The session's `HOME` and `XDG_RUNTIME_DIR`.
    pub fn home(&self) -> &Path {
        self.bus.home()
    }

    /// Runs one of its tools, and gives what that printed.
    pub fn run(&self, display: &Display, program: &str, arguments: &[&str]) -> String {
        let mut command = display.command(program);
        command.envs(self.variables.clone()).env("HOME", self.bus.home()).args(arguments);
        String::from_utf8_lossy(&command.output().expect(program).stdout).trim().to_owned()
    }
}
