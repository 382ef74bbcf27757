//! The summary of an evaluation.

use super::{BOLD, BOLD_GREEN, BOLD_YELLOW, Screen};
use crate::{basics::printable, results::Evaluation, wording::evaluation as words};

/// The verdict on new rows, and its tables. `colour` allows ANSI styles.
pub fn evaluation_summary(evaluation: &Evaluation, colour: bool) -> String {
    let (mut screen, (headline, is_bad)) = (Screen { text: String::new(), colour }, words::headline(evaluation));
    let headline = format!("{}: {headline}", printable(&evaluation.target));
    screen.text += &format!("{}\n", screen.styled(if is_bad { BOLD_YELLOW } else { BOLD_GREEN }, &headline));
    for fact in words::facts(evaluation) {
        screen.entry(fact.label, if fact.is_warning { BOLD_YELLOW } else { BOLD }, &fact.text);
    }
    if !evaluation.scores.is_empty() {
        screen.heading("Scores");
        screen.table(&words::score_table(evaluation), 1);
    }
    screen.heading("The features that differ most");
    screen.table(&words::drift_table(evaluation), 3);
    screen.text
}
