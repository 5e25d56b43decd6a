//! Confinement with bubblewrap.

use std::{
    ffi::OsString,
    fs,
    io::{self, BufRead, BufReader},
    os::fd::AsRawFd,
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
};

use deskhand_core::{Result, ToolError, backend::Launching, exposure::Exposure, system_programs};
use rustix::fs::{Access, access};

use super::{
    AccessibilityBus, Surroundings,
    caps::{Caps, ProcessCaps},
    catalogue::Program,
    folders::Folders,
    keeper::{Keeper, Report},
    mounts::Mounts,
    shares,
};
use crate::{
    lifeline::Lifeline,
    network::{Namespaces, Network, Policy, resolver},
    process::{self, Process},
    seccomp::Filter,
    xvfb::DISPLAYS,
};

/// Where AppArmor restricts user namespaces, `deskhand setup` or the package installs one of these.
/// It runs bubblewrap under a profile that allows them, for the users who may run it.
const WRAPPERS: [&str; 2] = ["/usr/local/libexec/deskhand/bwrap", "/usr/libexec/deskhand/bwrap"];
/// Each application has namespaces of its own, except for the network, which is the desktop's.
const OPTIONS: &[&[&str]] = &[
    &["--unshare-user", "--unshare-all", "--share-net", "--cap-drop", "ALL"],
    &["--proc", "/proc", "--dev", "/dev"],
];

pub struct Bubblewrap {
    program: PathBuf,
    mounts: Vec<OsString>,
    namespaces: Arc<Namespaces>,
    filter: Filter,
    caps: Caps,
    /// `None` when applications are offline.
    pub network: Option<Network>,
}

/// What `XDG_RUNTIME_DIR` is inside.
pub fn runtime_folder() -> PathBuf {
    format!("/run/user/{}", rustix::process::geteuid().as_raw()).into()
}

pub fn program() -> Result<PathBuf> {
    let missing = || refused("bubblewrap is missing", "run `deskhand setup`, which installs it");
    let system = system_programs::find("bwrap").ok_or_else(missing)?;
    let wrapper = WRAPPERS.into_iter().find(|&path| access(path, Access::EXEC_OK).is_ok());
    Ok(wrapper.map_or(system, PathBuf::from))
}

impl Bubblewrap {
    pub fn new(
        settings: &Launching,
        surroundings: &Surroundings,
        folders: &Folders,
        accessibility: &AccessibilityBus,
        policy: Option<Arc<Policy>>,
    ) -> Result<Self> {
        let program = program()?;
        let namespaces = make_namespaces(&program, &surroundings.lifelines.applications)?;
        let network = policy.map(|policy| Network::start(&namespaces, policy)).transpose();
        let network = network.map_err(|error| {
            refused(
                &format!("they cannot be given a network of their own ({error})"),
                "load the kernel's module veth, start Deskhand with --offline",
            )
        })?;

        let mut mounts = Mounts::new(settings)?;
        let mut exposure = Exposure::read();
        shares::writable(settings).try_for_each(|folder| exposure.add(folder))?;
        mounts.writable(&folders.home, &folders.home);
        mounts.writable(&folders.temporary, "/tmp");
        mounts.writable(&folders.temporary, "/var/tmp");
        mounts.writable(&folders.runtime, runtime_folder());
        let socket = &surroundings.display_socket;
        for folder in [Path::new(DISPLAYS)].into_iter().chain(accessibility.socket.parent()) {
            mounts.hide(folder);
        }
        mounts.read_only(socket, Path::new(DISPLAYS).join(socket.file_name().unwrap_or_default()));
        mounts.read_only(&accessibility.socket, &accessibility.socket);
        // It is often a link into /run.
        if let Ok(real) = Path::new(resolver::CONFIGURATION).canonicalize() {
            fs::write(&folders.resolver, resolver::configuration())?;
            mounts.read_only(&folders.resolver, real);
        }
        Ok(Self {
            program,
            mounts: mounts.into_arguments()?,
            namespaces: Arc::new(namespaces),
            filter: Filter::for_applications()?,
            caps: Caps::new()?,
            network,
        })
    }

    /// Runs `program` inside, with `variables` and in `home` unless it has a folder of its own.
    pub fn spawn(
        &self,
        program: &Program,
        variables: &[(&str, OsString)],
        home: &Path,
        lifeline: &Lifeline,
    ) -> Result<(Keeper, Report)> {
        // bubblewrap reads this pipe to its end before it starts anything, which leaves the time to
        // put it under the caps.
        let (more_arguments, hold) = io::pipe()?;
        let mut command = process::command(&self.program);
        command.args(["--args", &more_arguments.as_raw_fd().to_string()]);
        command.args(OPTIONS.concat()).args(&self.mounts);
        for (name, value) in variables {
            command.args(["--setenv", name]).arg(value);
        }
        if program.folder.is_none() {
            command.arg("--chdir").arg(home);
        }
        command.args(program.bubblewrap_arguments()).args(&program.arguments);

        let (namespaces, filter) = (self.namespaces.clone(), self.filter.clone());
        let process_caps = ProcessCaps::new();
        let (keeper, report) = Keeper::spawn(command, lifeline, move || {
            rustix::io::fcntl_setfd(&more_arguments, rustix::io::FdFlags::empty())?;
            namespaces.enter()?;
            process_caps.apply()?;
            filter.apply()
        })?;
        self.caps.add_children_of(keeper.id());
        drop(hold);
        Ok((keeper, report))
    }
}

/// bubblewrap makes them, because a system that restricts namespaces allows them by program.
fn make_namespaces(bubblewrap: &Path, lifeline: &Lifeline) -> Result<Namespaces> {
    let mut command = process::command(bubblewrap);
    command.args(["--unshare-user", "--unshare-net", "--dev-bind", "/", "/", "--"]);
    command.args(["/bin/sh", "-c", "echo $$; read _"]);
    let (said, says) = io::pipe()?;
    command.stdin(Stdio::piped()).stdout(says.try_clone()?).stderr(says);
    let mut holder = Process::spawn(command, lifeline)?;
    let mut line = String::new();
    BufReader::new(said).read_line(&mut line)?;
    let Ok(shell) = line.trim().parse() else { return Err(refused_by_system(line.trim())) };
    let namespaces = Namespaces::of(shell)?;
    holder.0.wait()?;
    Ok(namespaces)
}

/// For bubblewrap's own complaint.
pub fn refused_by_system(complaint: &str) -> ToolError {
    refused(
        &format!("bubblewrap says {:?}", complaint.trim_start_matches("bwrap: ")),
        "allow it user namespaces (on Ubuntu, `deskhand setup` does that; in a container, relax its \
         seccomp and AppArmor profiles)",
    )
}

fn refused(reason: &str, remedy: &str) -> ToolError {
    ToolError::new(format!(
        "nothing was started, because applications cannot be confined here: {reason}. The user can \
         {remedy}, or give applications all of the user's rights with --sandbox off"
    ))
}
