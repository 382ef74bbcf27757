//! What the chosen hyperparameters mean, and how the others did.

use maud::{Markup, html};

use super::{
    glossary::explanation,
    parts::{card, table},
};
use crate::{
    assess::{
        results::Results,
        wording::{
            count, name,
            settings::{Hyperparameters, combinations, how_wide_chooses},
        },
    },
    report::{charts::Gallery, tables},
};

/// The most combinations of hyperparameters that the ranking lists.
const RANKED: usize = 15;

pub fn section(results: &Results, gallery: &Gallery) -> Markup {
    html! {
        div.card {
            h3 { "What the chosen hyperparameters mean" }
            dl.terms {
                @for (key, value) in &Hyperparameters::chosen(results).0 {
                    div { dt { code { (key) " = " (value) } } dd { (explanation(key, value)) } }
                }
            }
        }
        @if !results.stages.is_empty() {
            div.cards {
                (card(gallery.get("stages")))
                div.card {
                    h3 { "The wide search, step by step" }
                    p.basis { "The best candidate after each step, cross-validated" }
                    (table("Steps of the wide search", &tables::stages(results)))
                    p.note { (how_wide_chooses(results)) }
                }
            }
        }
        (card(gallery.get("settings")))
        @if combinations(results).len() > 1 {
            div.card #ranking {
                h3 { "The hyperparameters, ranked" }
                p.basis { "Each combination at its best K, by cross-validated " (name(results.selection_metric())) " ± one standard error" }
                (table("Hyperparameters, ranked", &tables::ranking(results, RANKED, false)))
                p.note {
                    @if !results.stages.is_empty() { "A more complex model ranks first only if it is better by a clear margin. " }
                    "candidates.csv lists all " (count(results.candidates.len())) " candidates."
                }
            }
        }
    }
}
