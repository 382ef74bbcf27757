//! The answers to `[[predict]]` and the worst mistakes, each beside its neighbours.

use maud::{Markup, html};

use super::parts::Table;
use crate::{
    report::wording::{
        metrics::{cell, predicted, shown_values},
        numbers::{UNDEFINED, amount, count, counted, percent, rough_percent, significant},
    },
    results::{Answer, Mistake, Neighbor, Results, Value},
};

/// The most answers that are shown, and the most neighbours of each.
const ANSWERS: usize = 30;
const NEIGHBORS: usize = 20;

pub fn section(results: &Results) -> Option<Markup> {
    (!results.predictions.is_empty() || !results.mistakes.is_empty()).then(|| {
        html! {
            @if !results.predictions.is_empty() {
                div.card #answers {
                    h3 { "Your new rows" }
                    p.basis { "Answered by the final model, which has learned from all rows" }
                    @for (i, asked) in results.predictions.iter().take(ANSWERS).enumerate() { (answer(results, i, asked)) }
                    @if results.predictions.len() > ANSWERS {
                        p.note { "results.json has all " (count(results.predictions.len())) " answers." }
                    }
                }
            }
            @if !results.mistakes.is_empty() {
                div.card #mistakes {
                    h3 { "The worst mistakes" }
                    p.basis { "Each beside the neighbours that led to it. Look for wrong labels, and for what the features miss." }
                    @for (i, wrong) in results.mistakes.iter().enumerate() { (mistake(results, i == 0, wrong)) }
                }
            }
        }
    })
}

fn answer(results: &Results, i: usize, answer: &Answer) -> Markup {
    let unit = &results.target_unit;
    let shares = answer.shares.iter().take(4).map(|share| format!("{} {}", share.class, rough_percent(share.share)));
    html! {
        details open[i < 2] {
            summary {
                "New row " (i + 1) ": " strong { bdi { (predicted(&answer.prediction, results)) } } " "
                span.aside {
                    @if let Some([low, high]) = answer.interval { "90% interval " (amount(low, unit)) " to " (amount(high, unit)) }
                    @if !answer.shares.is_empty() { "Votes: " (shares.collect::<Vec<_>>().join(", ")) }
                }
            }
            (neighbors(results, ("New row".to_owned(), String::new(), &answer.values), &answer.neighbors, answer.neighbor_count))
        }
    }
}

fn mistake(results: &Results, is_open: bool, mistake: &Mistake) -> Markup {
    let name = mistake.id.clone().unwrap_or_else(|| mistake.row.to_string());
    let actual = cell(&mistake.actual, &results.target_unit);
    html! {
        details open[is_open] {
            summary {
                (row_label(results)) " " bdi { (name) } " is " strong { bdi { (actual) } }
                ", but was predicted as " strong { bdi { (predicted(&mistake.predicted, results)) } } " "
                span.aside {
                    @if let Some(share) = mistake.share { (rough_percent(share)) " of the vote" }
                    @if let Some(gap) = mistake.residual {
                        (amount(gap.abs(), &results.target_unit)) @if gap > 0.0 { " too high" } @else { " too low" }
                    }
                }
            }
            (neighbors(results, (name.clone(), actual.clone(), &mistake.values), &mistake.neighbors, mistake.neighbor_count))
        }
    }
}

fn row_label(results: &Results) -> &str {
    results.data.id.as_deref().unwrap_or("Row")
}

/// A row, as its (name, target, values), above its neighbours, of which `all` counted.
fn neighbors(results: &Results, own: (String, String, &[Value]), neighbors: &[Neighbor], all: usize) -> Markup {
    let features = results.shown_features.iter().map(|&feature| results.features[feature].name.as_str());
    let first = [row_label(results), &results.target, "Distance", "Weight"];
    let mut table = Table::new(first.into_iter().chain(features), if results.classes.is_empty() { 1 } else { 2 });
    let first = [own.0, own.1, String::new(), String::new()];
    table.row("chosen", first.into_iter().chain(shown_values(own.2, results)));
    let shown = &neighbors[..neighbors.len().min(NEIGHBORS)];
    for neighbor in shown {
        let first = [
            neighbor.id.clone().unwrap_or_else(|| neighbor.row.to_string()),
            cell(&neighbor.target, &results.target_unit),
            neighbor.distance.map_or(UNDEFINED.to_owned(), |distance| significant(distance, 3)),
            percent(neighbor.weight),
        ];
        table.row("", first.into_iter().chain(shown_values(&neighbor.values, results)));
    }
    html! {
        div.neighbors { (table.finish("The row and its neighbours")) }
        p.note {
            @if shown.is_empty() { "Its " (counted(all, "neighbour")) " are left out of this report. " }
            @else if shown.len() < all { "The nearest " (shown.len()) " of " (counted(all, "neighbour")) ". " }
            @if all > results.chosen.k { "Rows that are equally near share the last places, so more than K count. " }
            @if shown.iter().any(|neighbor| neighbor.weight < 0.0) { "A negative weight comes from allowing for the slope. " }
            @if results.shown_features.len() < results.features.len() {
                (results.shown_features.len()) " of the " (count(results.features.len())) " features are shown."
            }
        }
    }
}
