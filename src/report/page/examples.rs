//! The answers to `[[predict]]` and the worst mistakes, each beside its neighbours; and the doubtful targets.

use maud::{Markup, html};

use super::parts::Table;
use crate::{
    results::{Answer, Mistake, Neighbor, Results},
    wording::{
        amount, count, counted,
        learned::how_adjusted_combine,
        neighbors::{self, Subject, cell},
        predicted, rough_percent, target_amount,
    },
};

/// The most answers that are shown, and the most neighbours of each.
const ANSWERS: usize = 30;
const NEIGHBORS: usize = 20;

pub fn section(results: &Results) -> Option<Markup> {
    (!results.predictions.is_empty() || !results.mistakes.is_empty() || !results.suspects.is_empty()).then(|| {
        html! {
            @if !results.predictions.is_empty() {
                div.card #answers {
                    h3 { "Your new rows" }
                    p.basis { "Answered by the final model, which has learned from all rows" }
                    @for (i, answered) in results.predictions.iter().take(ANSWERS).enumerate() { (answer(results, i, answered)) }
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
            @if !results.suspects.is_empty() { (suspects(results)) }
        }
    })
}

fn suspects(results: &Results) -> Markup {
    let has_classes = !results.classes.is_empty();
    let header = [results.data.id.as_deref().unwrap_or("row"), &results.target, "neighbours say"];
    let features = || results.shown_features.iter().map(|&feature| &results.features[feature]);
    let header = header.into_iter().chain(has_classes.then_some("share that agree with the label"));
    let mut table = Table::new(header.chain(features().map(|it| it.name.as_str())), if has_classes { 3 } else { 1 });
    for suspect in &results.suspects {
        let name = suspect.id.clone().unwrap_or_else(|| suspect.row.to_string());
        let cells = [name, cell(&suspect.actual, &results.target_unit), predicted(&suspect.predicted, results)];
        let cells = cells.into_iter().chain(suspect.probabilities.map(|[own, _]| rough_percent(own)));
        table.row("", cells.chain(features().zip(&suspect.values).map(|(feature, value)| cell(value, &feature.unit))));
    }
    html! {
        div.card #suspects {
            h3 { @if has_classes { "Doubtful labels" } @else { "Doubtful targets" } }
            p.basis { "The rows that their neighbours most contradict, among all rows" }
            div.neighbors { (table.finish("Rows that their neighbours contradict")) }
            p.note { "Such a row may be wrong, or only unusual: check it at its source. suspects.csv ranks every row." }
        }
    }
}

fn answer(results: &Results, i: usize, answer: &Answer) -> Markup {
    let subject = Subject { name: "New row", actual: None, values: &answer.values };
    let probabilities = answer
        .shares
        .iter()
        .take(4)
        .map(|probability| format!("{} {}", probability.class, rough_percent(probability.share)));
    let warnings = neighbors::warnings(answer, results);
    html! {
        details open[i < 2 || !warnings.is_empty()] {
            summary {
                "New row " (i + 1) ": " strong { bdi { (predicted(&answer.prediction, results)) } } " "
                span.aside {
                    @if let Some([low, high]) = answer.interval { "90% prediction interval " (target_amount(low, results)) " to " (target_amount(high, results)) }
                    @if !answer.shares.is_empty() { "Probabilities: " (probabilities.collect::<Vec<_>>().join(", ")) }
                }
            }
            @for warning in &warnings { p.missed { (warning) } }
            (neighbors(results, &subject, &answer.neighbors, answer.neighbor_count))
        }
    }
}

fn mistake(results: &Results, is_open: bool, mistake: &Mistake) -> Markup {
    let name = mistake.id.clone().unwrap_or_else(|| mistake.row.to_string());
    let subject = Subject { name: &name, actual: Some(&mistake.actual), values: &mistake.values };
    let actual = cell(&mistake.actual, &results.target_unit);
    html! {
        details open[is_open] {
            summary {
                (results.data.id.as_deref().unwrap_or("Row")) " " bdi { (name) } " is " strong { bdi { (actual) } }
                ", but was predicted as " strong { bdi { (predicted(&mistake.predicted, results)) } } " "
                span.aside {
                    @if let Some(probability) = mistake.share { "Probability " (rough_percent(probability)) }
                    @if let Some(residual) = mistake.residual {
                        (amount(residual.abs(), &results.target_unit)) @if residual > 0.0 { " too high" } @else { " too low" }
                    }
                }
            }
            (neighbors(results, &subject, &mistake.neighbors, mistake.neighbor_count))
        }
    }
}

/// A row above its neighbours, of which `all` counted.
fn neighbors(results: &Results, subject: &Subject, neighbors: &[Neighbor], all: usize) -> Markup {
    let shown = &neighbors[..neighbors.len().min(NEIGHBORS)];
    let mut rows = neighbors::table(results, subject, shown).into_iter();
    let mut table = Table::new(rows.next().unwrap_or_default(), if results.classes.is_empty() { 1 } else { 2 });
    rows.enumerate().for_each(|(i, cells)| table.row(if i == 0 { "chosen" } else { "" }, cells));
    html! {
        div.neighbors { (table.finish("The row and its neighbours")) }
        p.note {
            @if shown.is_empty() { "Its " (counted(all, "neighbour")) " are left out of this report. " }
            @else if shown.len() < all { "The nearest " (shown.len()) " of " (counted(all, "neighbour")) ". " }
            @if all > results.chosen.k { "Rows that are equally near share the last places, so more than K count. " }
            @if shown.iter().any(|neighbor| neighbor.adjusted.is_some()) { (how_adjusted_combine(results)) " " }
            @else if results.chosen.voting.adjustment.additive_share().is_some() { "The probabilities are this vote, adjusted for how the neighbours differ from the row. " }
            @if shown.iter().any(|neighbor| neighbor.weight < 0.0) { "A negative weight comes from the local linear adjustment. " }
            @if results.shown_features.len() < results.features.len() {
                (results.shown_features.len()) " of the " (count(results.features.len())) " features are shown."
            }
        }
    }
}
