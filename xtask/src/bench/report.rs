//! Results, and their form as Markdown.

use std::{fmt, time::Duration};

use super::stage::NAMES;

/// The results of one group of rows.
pub struct Table {
    title: &'static str,
    method: &'static str,
    head: Vec<&'static str>,
    rows: Vec<Vec<String>>,
    /// The rows that the chart shows.
    pub charted: Vec<Race>,
    /// The work that Deskhand got wrong. Any fails the run.
    pub faults: Vec<String>,
}

/// One piece of work, done by Deskhand and then by each peer.
pub struct Race {
    pub work: String,
    /// In the order of [`NAMES`].
    pub finishes: Vec<Finish>,
    /// How many times faster than the fastest peer Deskhand should be.
    pub target: Option<f64>,
}

/// How one contender did.
pub struct Finish {
    /// `None` if a result was wrong.
    pub time: Option<Duration>,
    /// The size of the picture, if there is one.
    pub bytes: Option<usize>,
}

impl Table {
    /// An empty table. `method` is a paragraph that says how its figures come about.
    pub fn new(title: &'static str, method: &'static str, head: &[&'static str]) -> Self {
        let (rows, charted, faults) = Default::default();
        Self { title, method, head: head.to_vec(), rows, charted, faults }
    }

    /// An empty table for [`race`](Self::race).
    pub fn of_races(title: &'static str, method: &'static str) -> Self {
        Self::new(title, method, &[&["work"][..], &NAMES, &["speed-up", "target"]].concat())
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }

    /// Adds a race as a row. One with a target also goes into the chart.
    pub fn race(&mut self, race: Race) {
        let speed_up = race.speed_up();
        let mut cells = vec![race.work.clone()];
        cells.extend(race.finishes.iter().map(Finish::to_string));
        cells.resize(1 + NAMES.len(), String::new());
        cells.push(speed_up.map(|ratio| format!("{ratio:.1}x")).unwrap_or_default());
        cells.push(race.target.map_or_else(String::new, |target| {
            if race.fastest_peer().is_none() {
                return format!("{target}x: no peer to compare with");
            }
            let no_larger =
                race.fastest_peer().is_some_and(|it| race.finishes[0].bytes <= it.bytes);
            let size = if race.finishes[0].bytes.is_some() { ", no more bytes" } else { "" };
            verdict(&format!("{target}x{size}"), speed_up >= Some(target) && no_larger)
        }));
        self.row(cells);
        if race.finishes[0].time.is_none() {
            self.faults.push(race.work.clone());
        }
        if race.target.is_some() {
            self.charted.push(race);
        }
    }
}

impl Race {
    /// The fastest of the peers that got the work right.
    fn fastest_peer(&self) -> Option<&Finish> {
        self.finishes[1..].iter().filter(|peer| peer.time.is_some()).min_by_key(|peer| peer.time)
    }

    fn speed_up(&self) -> Option<f64> {
        Some(self.fastest_peer()?.time?.div_duration_f64(self.finishes[0].time?))
    }
}

/// A target, and whether it was met.
pub fn verdict(target: &str, met: bool) -> String {
    format!("{target}: {}", if met { "met" } else { "**missed**" })
}

/// A time in milliseconds, with no more digits than repeat from run to run.
pub fn ms(time: Duration) -> String {
    let ms = time.as_secs_f64() * 1000.0;
    let decimals = usize::from(ms < 10.0) + usize::from(ms < 1.0);
    format!("{ms:.decimals$} ms")
}

impl fmt::Display for Finish {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(time) = self.time else { return f.write_str("wrong result") };
        f.write_str(&ms(time))?;
        self.bytes.map_or(Ok(()), |bytes| write!(f, ", {} KB", bytes.div_ceil(1000)))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "## {}\n\n{}\n", self.title, self.method)?;
        writeln!(f, "| {} |\n|{}", self.head.join(" | "), "---|".repeat(self.head.len()))?;
        self.rows.iter().try_for_each(|row| writeln!(f, "| {} |", row.join(" | ")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(finishes: [(Option<u64>, usize); 3]) -> (String, usize) {
        let finishes = finishes.map(|(time, bytes)| Finish {
            time: time.map(Duration::from_millis),
            bytes: Some(bytes),
        });
        let mut table = Table::of_races("", "");
        table.race(Race { work: "work".into(), finishes: finishes.into(), target: Some(3.0) });
        (table.rows[0][4..].join(" "), table.faults.len())
    }

    #[test]
    fn a_target_needs_speed_size_and_a_right_result() {
        let met = "4.0x 3x, no more bytes: met";
        assert_eq!(row([(Some(2), 9), (None, 1), (Some(8), 9)]), (met.into(), 0));
        assert!(row([(Some(2), 9), (Some(5), 9), (Some(80), 9)]).0.contains("missed"));
        assert!(row([(Some(2), 10), (Some(8), 9), (Some(80), 99)]).0.contains("missed"));
        assert_eq!(row([(None, 9), (Some(8), 9), (Some(80), 9)]).1, 1);
    }
}
