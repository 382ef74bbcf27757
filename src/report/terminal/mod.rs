//! The summary for a terminal: the answer, then the tables behind it. All of users' text is made printable here.

mod evaluation;
mod grid;
mod tables;

pub use evaluation::evaluation_summary;

use crate::{
    basics::printable,
    results::Results,
    wording::{
        Notation, name, neighbors,
        settings::{Words, placed},
        verdict,
    },
};

const BOLD: &str = "1";
const FAINT: &str = "2";
const BOLD_GREEN: &str = "1;32";
const BOLD_RED: &str = "1;31";
const BOLD_YELLOW: &str = "1;33";

/// The answer and its tables, in lines that each end with a newline. `colour` allows ANSI styles.
pub fn summary(results: &Results, colour: bool) -> String {
    let mut screen = Screen { text: String::new(), colour };
    answer(&mut screen, results);
    tables::candidates(&mut screen, results);
    tables::stages(&mut screen, results);
    tables::held_out(&mut screen, results);
    tables::answers(&mut screen, results);
    screen.text
}

/// The warnings on answers, then the findings with their fixes; empty if there are none.
/// `colour` allows ANSI styles.
pub fn findings(results: &Results, colour: bool) -> String {
    let mut screen = Screen { text: String::new(), colour };
    for (number, answer) in (1..).zip(&results.predictions) {
        for warning in neighbors::warnings(answer, results) {
            let head = screen.styled(BOLD_YELLOW, &format!("warning: prediction {number}"));
            screen.text += &format!("\n{head}\n  {}\n", grid::wrapped(&warning, 2));
        }
    }
    for finding in &results.findings {
        let head = screen.styled(BOLD_YELLOW, &format!("finding: {}", finding.code));
        screen.text +=
            &format!("\n{head}\n  {}\n", grid::wrapped(&format!("{} {}", finding.message, finding.advice), 2));
        for (place, line) in finding.fix.iter().flat_map(|fix| fix.lines()).map(placed) {
            screen.text += &format!("      {place}  {}\n", screen.styled(BOLD, &printable(line)));
        }
    }
    screen.text
}

fn answer(screen: &mut Screen, results: &Results) {
    let headline = format!("{}: use K = {}", printable(&results.name), results.chosen.k);
    screen.text += &format!("{}\n", screen.styled(BOLD_GREEN, &headline));
    screen.entry("With", BOLD, &Words::chosen(results).phrase());
    verdict::selection(results).inspect(|kept| screen.entry("", BOLD, kept));
    let expectation = results.estimate.as_ref().map(|estimate| {
        let value = Notation::of(estimate.metric, results).write(estimate.value);
        let interval = verdict::interval(estimate, results);
        let interval = interval
            .map_or("too few rows for an interval".to_owned(), |ends| format!("95% confidence interval {ends}"));
        format!("{} {value} on new rows ({interval})", name(estimate.metric))
    });
    screen.entry("Expect", BOLD, &expectation.unwrap_or_else(|| verdict::no_estimate(results)));
    let entries = [
        ("", BOLD, results.estimate.as_ref().map(verdict::basis)),
        ("Caution", BOLD_YELLOW, verdict::test_score_warning(results)),
        ("Range", BOLD, verdict::good_range(results)),
        ("Baselines", BOLD, verdict::standing(results)),
    ];
    for (label, style, text) in entries {
        text.inspect(|text| screen.entry(label, style, text));
    }
    for requirement in &results.requirements {
        let (label, style) = if requirement.met { ("Met", BOLD_GREEN) } else { ("Missed", BOLD_RED) };
        screen.entry(label, style, &verdict::requirement(requirement, results));
    }
    if !results.findings.is_empty() {
        let codes: Vec<_> = results.findings.iter().map(|finding| finding.code.to_string()).collect();
        screen.entry("Findings", BOLD_YELLOW, &codes.join(", "));
    }
}

struct Screen {
    text: String,
    colour: bool,
}

impl Screen {
    fn styled(&self, style: &str, text: &str) -> String {
        if self.colour { format!("\x1b[{style}m{text}\x1b[0m") } else { text.to_owned() }
    }

    fn entry(&mut self, label: &str, style: &str, text: &str) {
        self.text += &format!("  {} {}\n", self.styled(style, &format!("{label:10}")), grid::wrapped(text, 13));
    }

    fn heading(&mut self, text: &str) {
        self.text += &format!("\n{}\n", self.styled(BOLD, &grid::wrapped(text, 0)));
    }

    fn note(&mut self, text: &str) {
        self.text += &format!("  {}\n", self.styled(FAINT, &grid::wrapped(text, 2)));
    }

    /// The first row is the header; the first `left` columns hold text.
    fn table(&mut self, rows: &[Vec<String>], left: usize) {
        for (i, line) in grid::aligned(rows, left).into_iter().enumerate() {
            self.text += &if i == 0 { self.styled(FAINT, &line) } else { line };
            self.text.push('\n');
        }
    }
}
