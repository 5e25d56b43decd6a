//! Confinement with bubblewrap.

use std::{
    env,
    ffi::OsString,
    fs,
    io::{self, BufRead, BufReader},
    os::fd::AsRawFd,
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
};

use deskhand_core::{Result, ToolError, backend::Launching, exposure::Exposure, system_programs};
use deskhand_x11::procfs;
use rustix::{
    fs::{Access, access},
    process::{getegid, geteuid},
};

use super::{
    AccessibilityBus, Surroundings,
    caps::{Caps, TaskLimit},
    catalogue::Program,
    folders::Folders,
    keeper::{Keeper, Report},
    mounts::Mounts,
    shares,
};
use crate::{
    fork,
    lifeline::Lifeline,
    network::{Namespaces, Network, Policy, resolver},
    process::{self, Process},
    seccomp::{self, Filter},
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
const HOST_FILES: [&str; 7] =
    ["/proc", "/dev/full", "/dev/null", "/dev/random", "/dev/tty", "/dev/urandom", "/dev/zero"];
const USERS: &str = "/etc/passwd";

pub struct Bubblewrap {
    program: PathBuf,
    showing_arguments: Vec<OsString>,
    namespaces: Arc<Namespaces>,
    filter: Filter,
    caps: Caps,
    /// `None` when applications are offline.
    pub network: Option<Network>,
}

/// What `XDG_RUNTIME_DIR` is inside.
pub fn runtime_folder() -> PathBuf {
    format!("/run/user/{}", geteuid().as_raw()).into()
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
        let mut exposure = Exposure::read();
        shares::writable(settings).try_for_each(|folder| exposure.add(folder))?;
        let mounts = mounts_for(settings, surroundings, folders, accessibility)?;
        let showing_arguments = mounts.showing_arguments();
        let namespaces = make_namespaces(&program, mounts, &surroundings.lifelines.applications)?;
        let network = policy.map(|policy| Network::start(&namespaces, policy)).transpose();
        let network = network.map_err(|error| {
            refused(
                &format!("they cannot be given a network of their own ({error})"),
                "load the kernel's module veth, start Deskhand with --offline",
            )
        })?;

        // Applications can have these two hold any amount of memory for them.
        let mut caps = Caps::new()?;
        let helpers = accessibility.processes().chain([surroundings.display_process]);
        procfs::with_descendants(helpers.collect()).for_each(|helper| caps.add(helper));
        Ok(Self {
            program,
            showing_arguments,
            namespaces: Arc::new(namespaces),
            filter: Filter::for_applications()?,
            caps,
            network,
        })
    }

    /// Runs `program` inside, with `variables` and in `home` unless it has a folder of its own.
    pub fn spawn(
        &mut self,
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
        command.args(OPTIONS.concat()).args(&self.showing_arguments);
        for (name, value) in variables {
            command.args(["--setenv", name]).arg(value);
        }
        if program.folder.is_none() {
            command.arg("--chdir").arg(home);
        }
        command.args(program.bubblewrap_arguments()).args(&program.arguments);

        let (namespaces, filter) = (self.namespaces.clone(), self.filter.clone());
        let task_limit = TaskLimit::new();
        let (keeper, report) = Keeper::spawn(command, lifeline, move || {
            fork::pass_on_only_standard_streams();
            rustix::io::fcntl_setfd(&more_arguments, rustix::io::FdFlags::empty())?;
            namespaces.enter()?;
            task_limit.apply()?;
            seccomp::leave_keyring();
            filter.apply()
        })?;
        keeper.children().into_iter().for_each(|child| self.caps.add(child));
        drop(hold);
        Ok((keeper, report))
    }
}

fn mounts_for(
    settings: &Launching,
    surroundings: &Surroundings,
    folders: &Folders,
    accessibility: &AccessibilityBus,
) -> Result<Mounts> {
    let mut mounts = Mounts::new(settings)?;
    mounts.writable(&folders.home, &folders.home);
    mounts.writable(&folders.temporary, "/tmp");
    mounts.writable(&folders.temporary, "/var/tmp");
    mounts.writable(&folders.runtime, runtime_folder());
    let socket = &surroundings.display_socket;
    mounts.hide(DISPLAYS);
    mounts.read_only(socket, Path::new(DISPLAYS).join(socket.file_name().unwrap_or_default()));
    mounts.read_only(accessibility.folder(), accessibility.folder());

    let mut replaced = vec![(resolver::CONFIGURATION, resolver::configuration())];
    replaced.extend(users_with_own(&folders.home).map(|users| (USERS, users)));
    for (number, (path, content)) in replaced.into_iter().enumerate() {
        // The resolver's is often a link into /run.
        let Ok(real) = Path::new(path).canonicalize() else { continue };
        let stand_in = folders.configuration.join(number.to_string());
        fs::write(&stand_in, content)?;
        mounts.read_only(&stand_in, real);
    }
    Ok(mounts)
}

/// [`USERS`] with a line for the user, if it lacks one: a directory service is out of reach inside.
fn users_with_own(home: &Path) -> Option<String> {
    let (user, group) = (geteuid().as_raw().to_string(), getegid().as_raw());
    let users = fs::read_to_string(USERS).ok()?;
    if users.lines().any(|line| line.split(':').nth(2) == Some(&user)) {
        return None;
    }
    let name = env::var("USER").unwrap_or_else(|_| "user".into());
    Some(format!("{name}:x:{user}:{group}::{}:/bin/sh\n{users}", home.display()))
}

/// The files are mounted once, before any application runs that could put a link in their way.
/// bubblewrap does it, because a system that restricts namespaces allows them by program.
fn make_namespaces(bubblewrap: &Path, mounts: Mounts, lifeline: &Lifeline) -> Result<Namespaces> {
    let mut command = process::command(bubblewrap);
    command.args(["--unshare-user", "--unshare-net"]);
    // Each application's own /proc and /dev are made from these, which it does not get.
    for path in HOST_FILES {
        command.args(["--dev-bind", path, path]);
    }
    command.args(mounts.into_arguments()?).args(["--", "/bin/sh", "-c", "echo $$; read _"]);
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
