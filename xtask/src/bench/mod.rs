//! `cargo xtask bench`: the release binary beside its peers, through one client, on one screen.
//!
//! A group of rows is a module with a `measure` function and a line in [`GROUPS`].

mod applications;
mod chart;
mod clicks;
mod footprint;
mod host;
mod http;
mod matrix;
mod report;
mod screenshots;
mod stage;
mod tools;
mod toolset;
mod typing;
mod watching;

use std::{
    env, fs, thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use report::Table;
use rig::project;

use crate::{
    setup::{self, Package},
    shell,
};

type Group = (&'static str, fn(&Options) -> Table);

const GROUPS: &[Group] = &[
    ("screenshots", screenshots::measure),
    ("large-screenshots", screenshots::measure_large),
    ("toolset", toolset::measure),
    ("clicks", clicks::measure),
    ("typing", typing::measure),
    ("each-tool", tools::measure),
    ("reading", applications::measure_reading),
    ("launching", applications::measure_launching),
    ("matrix", matrix::measure),
    ("http-overhead", http::measure_overhead),
    ("http-desktops", http::measure_crowd),
    ("host-takeover", host::measure_takeover),
    ("host-screenshots", host::measure_screenshots),
    ("footprint", footprint::measure),
    ("watching", watching::measure),
];

/// cua-driver captures the screen with ImageMagick when it is installed.
const PEER_PACKAGES: &[Package] = &[("imagemagick", "command -v import")];

const PAGE: &str = "docs/performance.md";
const CHART: &str = "docs/performance.svg";
const MARKERS: [&str; 2] = ["<!-- bench -->", "<!-- /bench -->"];

#[derive(Args)]
pub struct Options {
    /// Run only the groups whose name contains this
    filter: Option<String>,
    /// Few rounds: enough to see that it works, not to quote
    #[arg(long)]
    quick: bool,
    /// Rewrite the tables in docs/performance.md, and its chart, from a full run
    #[arg(long, conflicts_with_all = ["filter", "quick"])]
    publish: bool,
}

impl Options {
    /// How many rounds to run where a full run has this many.
    fn rounds(&self, full: usize) -> usize {
        if self.quick { full.div_ceil(10).max(2) } else { full }
    }
}

pub fn run(options: &Options) -> Result<()> {
    if cfg!(debug_assertions) {
        return shell::rerun_in_release();
    }
    let filter = options.filter.as_deref().unwrap_or_default();
    let groups: Vec<_> = GROUPS.iter().filter(|(name, _)| name.contains(filter)).collect();
    let names: Vec<_> = GROUPS.iter().map(|(name, _)| *name).collect();
    ensure!(!groups.is_empty(), "no group matches {filter:?}; they are {}", names.join(", "));

    setup::packages(&[setup::DESKTOP, setup::RIG, setup::HOST, PEER_PACKAGES])?;
    setup::python_environment(&stage::peers_folder(), stage::PEER_REQUIREMENTS)?;
    eprintln!("Measuring {}", project::binary().display());

    let mut text = conditions()?;
    println!("{text}");
    let mut tables = Vec::new();
    for (name, measure) in groups {
        let (time, table) = timed(|| measure(options));
        println!("{table}");
        eprintln!("({name} took {time:.0?})\n");
        text += &format!("\n{table}");
        tables.push(table);
    }
    if options.publish {
        publish(&text, &tables)?;
    }
    let faults: Vec<_> = tables.iter().flat_map(|table| table.faults.iter().cloned()).collect();
    ensure!(faults.is_empty(), "Deskhand gave wrong results: {}", faults.join("; "));
    Ok(())
}

/// The machine and the peers' versions.
fn conditions() -> Result<String> {
    let processors = fs::read_to_string("/proc/cpuinfo")?;
    let model = processors.lines().find_map(|line| line.strip_prefix("model name\t: "));
    let peers = fs::read_to_string(project::root().join(stage::PEER_REQUIREMENTS))?;
    Ok(format!(
        "Measured by `cargo xtask bench` on {} cores of {}, beside {}. Times are medians.\n",
        thread::available_parallelism()?,
        model.unwrap_or(env::consts::ARCH),
        peers.trim().replace("==", " ").replace('\n', " and "),
    ))
}

fn publish(text: &str, tables: &[Table]) -> Result<()> {
    let path = project::root().join(PAGE);
    let page = fs::read_to_string(&path).with_context(|| format!("cannot read {PAGE}"))?;
    fs::write(path, replace_between_markers(&page, text)?)?;
    let races: Vec<_> = tables.iter().flat_map(|table| &table.charted).collect();
    fs::write(project::root().join(CHART), chart::draw(&races))?;
    eprintln!("Wrote {PAGE} and {CHART}");
    Ok(())
}

fn replace_between_markers(page: &str, text: &str) -> Result<String> {
    let [start, end] = MARKERS;
    let parts =
        page.split_once(start).and_then(|(head, rest)| Some((head, rest.split_once(end)?.1)));
    let (head, tail) = parts.with_context(|| format!("{PAGE} needs {start} and then {end}"))?;
    Ok(format!("{head}{start}\n{text}{end}{tail}"))
}

fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let value = work();
    (start.elapsed(), value)
}

fn median<T: Ord>(values: impl IntoIterator<Item = T>) -> T {
    let mut values: Vec<T> = values.into_iter().collect();
    values.sort();
    values.swap_remove(values.len() / 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn publishing_replaces_only_what_is_between_the_markers() {
        let page = "before\n<!-- bench -->\nold\n<!-- /bench -->\nafter\n";
        assert_eq!(replace_between_markers(page, "new\n").unwrap(), page.replace("old", "new"));
        assert!(replace_between_markers("<!-- /bench --><!-- bench -->", "new").is_err());
    }
}
