//! `evaluation.html`: how a saved model does on new rows.

use maud::{Markup, html};

use super::parts::{Table, document};
use crate::{
    results::Evaluation,
    wording::{capitalised, counted, evaluation as words},
};

/// The page of an evaluation.
pub fn evaluation_page(evaluation: &Evaluation) -> String {
    let headline = capitalised(&words::headline(evaluation).0);
    let body = html! {
        header {
            p.eyebrow { "K-nearest-neighbours evaluation" }
            h1 { (headline) }
            p.lede { "A saved model of " strong { bdi { (evaluation.target) } } ", on " (counted(evaluation.rows, "new row")) "." }
        }
        main {
            section #verdict aria-label="The verdict" {
                dl.facts {
                    @for fact in words::facts(evaluation) { div { dt.missed[fact.is_warning] { (fact.label) } dd { (fact.text) } } }
                    @for note in &evaluation.notes { div { dt { "Note" } dd { (note) } } }
                }
            }
            @if !evaluation.scores.is_empty() {
                section #scores {
                    h2 { "Scores" }
                    div.card {
                        (table(words::score_table(evaluation), 1, "The scores"))
                        p.note { "For the first metric, the run’s figure is its estimate. For the others it is the cross-validated score, or the test score if the estimate rests on the test rows alone." }
                    }
                }
            }
            section #drift {
                h2 { "The features that differ most" }
                div.card {
                    (table(words::drift_table(evaluation), 3, "The drift of each feature"))
                    p.note { "The statistic runs from 0 to 1: Kolmogorov-Smirnov’s for a number, and the total variation distance for a category. A feature has drifted if it is at least 0.1, with a p-value below 0.01 after Bonferroni’s correction." }
                }
            }
        }
        footer { "Made by " (evaluation.generator) ". Every number here is in evaluation.json." }
    };
    document(&format!("{}: {headline}", evaluation.target), body)
}

fn table(rows: Vec<Vec<String>>, left: usize, label: &str) -> Markup {
    let mut rows = rows.into_iter();
    let mut table = Table::new(rows.next().unwrap_or_default(), left);
    rows.for_each(|cells| table.row("", cells));
    table.finish(label)
}
