//! The races as an SVG bar chart.

use super::{
    report::{Race, ms},
    stage::NAMES,
};

const COLOURS: [&str; 3] = ["#2563eb", "#9ca3af", "#9ca3af"];
const WIDTH: usize = 720;
const LINE: usize = 20;
const BARS_START: f64 = 150.0;
const LONGEST_BAR: f64 = 480.0;

/// One block of bars for each race, to the scale of its slowest finish.
pub fn draw(races: &[&Race]) -> String {
    let block = LINE * (NAMES.len() + 2);
    let height = block * races.len() + LINE / 2;
    let blocks: String = races.iter().enumerate().map(|(i, race)| bars(race, i * block)).collect();
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13" fill="#1f2937">
<title>Time taken by Deskhand and its peers; shorter is better</title>
<rect width="{WIDTH}" height="{height}" fill="white"/>
{blocks}</svg>
"##
    )
}

fn bars(race: &Race, top: usize) -> String {
    let slowest = race.finishes.iter().filter_map(|finish| finish.time).max().unwrap_or_default();
    let title = race.work.replace('&', "&amp;").replace('<', "&lt;");
    let mut y = top + LINE + LINE / 4;
    let mut svg = format!("<text x=\"12\" y=\"{y}\" font-weight=\"bold\">{title}</text>\n");
    for ((finish, name), colour) in race.finishes.iter().zip(NAMES).zip(COLOURS) {
        y += LINE;
        let length =
            finish.time.map(|time| (LONGEST_BAR * time.div_duration_f64(slowest)).max(1.0));
        let (length, label) =
            (length.unwrap_or(0.0), finish.time.map_or("wrong result".into(), ms));
        let (bar_top, label_start) = (y - 12, BARS_START + length + 6.0);
        svg += &format!(
            r#"<text x="12" y="{y}">{name}</text><rect x="{BARS_START}" y="{bar_top}" width="{length:.1}" height="15" fill="{colour}"/><text x="{label_start:.1}" y="{y}">{label}</text>"#
        );
        svg.push('\n');
    }
    svg
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::{super::report::Finish, *};

    #[test]
    fn bars_are_to_scale_and_a_wrong_result_has_none() {
        let finish = |ms: Option<u64>| Finish { time: ms.map(Duration::from_millis), bytes: None };
        let finishes = [Some(10), None, Some(40)].map(finish).into();
        let svg = draw(&[&Race { work: "a < b".into(), finishes, target: None }]);
        let widths = [r#"width="120.0""#, r#"width="0.0""#, r#"width="480.0""#];
        assert!(widths.iter().all(|width| svg.contains(width)), "{svg}");
        assert!(svg.contains("a &lt; b") && svg.contains("wrong result"), "{svg}");
    }
}
