//! The summary for a terminal: the verdict, the findings, then the tables behind them.

mod evidence;
mod screen;

use screen::{BOLD, GREEN, Screen, YELLOW};

use crate::assess::{
    results::{Evaluation, ModelComparison, Results},
    wording::{Fact, comparison, evaluation, neighbors, settings::Hyperparameters, verdict, ways_to_apply},
};

/// The verdict and its tables, in lines that each end with a newline. `colour` allows ANSI styles.
pub fn summary(results: &Results, colour: bool) -> String {
    summary_parts(results, colour).concat()
}

/// The verdict and the tables apart, for [`findings`] to stand between them.
pub fn summary_parts(results: &Results, colour: bool) -> [String; 2] {
    let mut head = Screen::new(colour);
    let mut tables = Screen::new(colour);
    head.line(GREEN, &format!("{}: use K = {}", results.name, results.chosen.k));
    head.fact(&Fact { label: "With", text: Hyperparameters::chosen(results).phrase(), is_warning: false });
    verdict::summary(results)[1..].iter().for_each(|fact| head.fact(fact));
    if !results.findings.is_empty() {
        let codes: Vec<_> = results.findings.iter().map(|finding| finding.code.to_string()).collect();
        head.fact(&Fact { label: "Findings", text: codes.join(", "), is_warning: true });
    }
    evidence::candidates(&mut tables, results);
    evidence::held_out(&mut tables, results);
    evidence::predictions(&mut tables, results);
    [head.text, tables.text]
}

/// The findings with their fixes, then the warnings on predictions; empty if there are none.
/// `colour` allows ANSI styles.
pub fn findings(results: &Results, colour: bool) -> String {
    let mut screen = Screen::new(colour);
    for finding in &results.findings {
        screen.heading(YELLOW, &format!("finding: {}", finding.code));
        screen.paragraph("", 2, &format!("{} {}", finding.message, finding.advice));
        for (place, line) in finding.fix.iter().flat_map(|fix| ways_to_apply(fix)) {
            screen.note(&place);
            screen.line(BOLD, &format!("      {line}"));
        }
    }
    for (number, answer) in (1..).zip(&results.predictions) {
        for warning in neighbors::warnings(answer, results) {
            screen.heading(YELLOW, &format!("warning: prediction {number}"));
            screen.paragraph("", 2, &warning);
        }
    }
    screen.text
}

/// The verdict on new rows, and its tables. `colour` allows ANSI styles.
pub fn evaluation_summary(evaluation: &Evaluation, colour: bool) -> String {
    let mut screen = Screen::new(colour);
    let (headline, is_bad) = evaluation::headline(evaluation);
    screen.line(if is_bad { YELLOW } else { GREEN }, &format!("{}: {headline}", evaluation.target));
    evaluation::facts(evaluation).iter().for_each(|fact| screen.fact(fact));
    if !evaluation.scores.is_empty() {
        screen.heading(BOLD, "Scores");
        screen.table(&evaluation::score_table(evaluation));
        screen.note(evaluation::EXPECTED);
        evidence::by_target(&mut screen, &evaluation.per_target, &evaluation.metric_order());
    }
    if !evaluation.recalls.is_empty() {
        screen.heading(BOLD, "Recall by class");
        screen.table(&evaluation::recall_table(evaluation));
    }
    screen.heading(BOLD, "The features that differ most");
    screen.table(&evaluation::drift_table(evaluation));
    screen.text
}

/// The verdict on two models, and their scores. `colour` allows ANSI styles.
pub fn comparison_summary(compared: &ModelComparison, colour: bool) -> String {
    let mut screen = Screen::new(colour);
    let (headline, is_bad) = comparison::headline(compared);
    screen.line(if is_bad { YELLOW } else { GREEN }, &format!("{}: {headline}", compared.target));
    comparison::facts(compared).iter().for_each(|fact| screen.fact(fact));
    screen.heading(BOLD, "Scores");
    screen.table(&comparison::table(compared));
    screen.text
}
