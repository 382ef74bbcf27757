//! `comparison.html`: two saved models on the same rows.

use maud::html;

use super::parts::{document, facts, table};
use crate::assess::{
    results::ModelComparison,
    wording::{capitalised, comparison as words},
};

/// The page of a comparison.
pub fn comparison_page(comparison: &ModelComparison) -> String {
    let headline = capitalised(&words::headline(comparison).0);
    let body = html! {
        header {
            p.eyebrow { "K-nearest-neighbours comparison" }
            h1 { (headline) }
            p.lede {
                "Predicting " strong { bdi { (comparison.target) } } "."
                @if let Some([old, new, rows]) = &comparison.files { " The old model is " (old) ", the new one " (new) ", and the rows are from " (rows) "." }
            }
        }
        main {
            section #verdict aria-label="The verdict" {
                dl.facts {
                    (facts(words::facts(comparison)))
                    @for note in &comparison.notes { div { dt { "Note" } dd { (note) } } }
                }
            }
            section #scores {
                h2 { "Scores" }
                div.card {
                    (table("The scores", &words::table(comparison)))
                    p.note { "The difference is the new score less the old one. The first metric decides: its p-value, from a paired permutation test, must be below 0.05, and its interval must not hold 0." }
                }
            }
        }
        footer { "Made by " (comparison.generator) ". Every number here is in comparison.json." }
    };
    document(&format!("{}: {headline}", comparison.target), body)
}
