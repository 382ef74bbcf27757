//! The `[[predict]]` rows and the worst errors, each beside its neighbours; and the suspected label errors.

use maud::{Markup, html};

use super::parts::table;
use crate::assess::{
    results::{Answer, DisagreeingRow, Mistake, Neighbor, OtherNeighbors, Results, SeriesChannel, Value},
    wording::{
        TextTable, amount, count, counted,
        learned::{how_adjusted_combine, how_votes_become_probabilities},
        neighbors::{self, PredictedRow, cell, row_name},
        predicted, rough_percent, targets,
    },
};
use crate::report::charts::series_over_neighbors;

/// The most predictions that are shown, and the most neighbours of each.
const ANSWERS: usize = 30;
const NEIGHBORS: usize = 20;

pub fn section(results: &Results) -> Option<Markup> {
    (!results.predictions.is_empty() || !results.mistakes.is_empty() || !results.suspects.is_empty()).then(|| {
        html! {
            @if !results.predictions.is_empty() {
                div.card #answers {
                    h3 { "Your new rows" }
                    p.basis { "Predicted by the final model, which is fitted on all rows" }
                    @for (i, answered) in results.predictions.iter().take(ANSWERS).enumerate() { (answer(results, i, answered)) }
                    @if results.predictions.len() > ANSWERS {
                        p.note { "results.json has all " (count(results.predictions.len())) " predictions." }
                    }
                }
            }
            @if !results.mistakes.is_empty() {
                div.card #mistakes {
                    h3 { "The worst errors" }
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
    let all = || results.suspects.iter();
    let mut suspects = TextTable::default();
    suspects.column(results.data.id.as_deref().unwrap_or("Row"), all().map(|it| row_name(&it.id, it.row)));
    suspects.column(&results.target, all().map(|it| cell(&it.actual, &results.target_unit)));
    suspects.column("Neighbours say", all().map(|it| predicted(&it.predicted, results)));
    if has_classes {
        suspects.column("How sure", all().map(|it| rough_percent(it.probabilities.unwrap_or_default()[1])));
    }
    let named = |it: &DisagreeingRow| {
        let value = if has_classes { String::new() } else { format!(" ({})", cell(&it.target, &results.target_unit)) };
        row_name(&it.id, it.row) + &value
    };
    let disagreeing = all().map(|it| it.disagreeing.iter().map(named).collect::<Vec<_>>().join(", "));
    suspects.column("Nearest that disagree", disagreeing);
    for (place, feature) in results.shown_features.iter().map(|&feature| &results.features[feature]).enumerate() {
        suspects.column(&feature.name, all().map(|it| cell(&it.values[place], &feature.unit)));
    }
    html! {
        div.card #suspects {
            h3 { @if has_classes { "Suspected label errors" } @else { "Suspected errors in the target" } }
            p.basis {
                @if let Some(suspect) = results.suspect_count {
                    "Suspect in all: " span #suspect-count { (count(suspect)) } " of " (counted(results.rows.train + results.rows.test, "row")) ", "
                    @if has_classes { "whose neighbours give another class at least 70% of their vote. " }
                    @else { "which differ from their neighbours by over 10 times the median difference. " }
                }
                "These rows are contradicted most."
            }
            div.neighbors { (table("Suspected errors", &suspects)) }
            p.note { "Such a row may be wrong, or only unusual: check it at its source. suspects.csv ranks every row." }
        }
    }
}

fn answer(results: &Results, i: usize, answer: &Answer) -> Markup {
    let query = PredictedRow { name: "New row", actual: None, values: &answer.values };
    let warnings = neighbors::warnings(answer, results);
    html! {
        details open[i < 2 || !warnings.is_empty()] {
            summary {
                "New row " (i + 1) ": " strong { bdi { (neighbors::headline(answer, results)) } } " "
                span.aside { (neighbors::uncertainty(answer, results).unwrap_or_default()) }
            }
            @for warning in &warnings { p.warning { (warning) } }
            @if let Some(all) = targets::answer_table(answer, results) { (table("The prediction for each target", &all)) }
            (series(results, &answer.series, &answer.neighbors, &answer.prediction))
            (neighbors(results, &query, &answer.neighbors, answer.neighbor_count, None))
        }
    }
}

fn mistake(results: &Results, is_open: bool, mistake: &Mistake) -> Markup {
    let name = row_name(&mistake.id, mistake.row);
    let query = PredictedRow { name: &name, actual: Some(&mistake.actual), values: &mistake.values };
    let actual = cell(&mistake.actual, &results.target_unit);
    html! {
        details open[is_open] {
            summary {
                (results.data.id.as_deref().unwrap_or("Row")) " " bdi { (name) } " is " strong { bdi { (actual) } }
                ", but was predicted as " strong { bdi { (predicted(&mistake.predicted, results)) } } " "
                span.aside {
                    @if let Some(probability) = mistake.share { "probability " (rough_percent(probability)) }
                    @if let Some(residual) = mistake.residual {
                        (amount(residual.abs(), &results.target_unit)) @if residual > 0.0 { " too high" } @else { " too low" }
                    }
                }
            }
            (series(results, &mistake.series, &mistake.neighbors, &mistake.predicted))
            (neighbors(results, &query, &mistake.neighbors, mistake.neighbor_count, mistake.others.clone()))
        }
    }
}

fn series(results: &Results, own: &[SeriesChannel], neighbors: &[Neighbor], predicted: &Value) -> Markup {
    let charts = series_over_neighbors(results, own, neighbors, predicted);
    html! { @if !charts.is_empty() { div.series { @for chart in &charts { (chart.picture.svg("chart", &chart.alt_text)) } } } }
}

/// A row above its neighbours, of which `all` counted.
fn neighbors(
    results: &Results,
    query: &PredictedRow,
    neighbors: &[Neighbor],
    all: usize,
    unlisted: Option<OtherNeighbors>,
) -> Markup {
    let shown = &neighbors[..neighbors.len().min(NEIGHBORS)];
    let others = unlisted.or_else(|| neighbors::others(results, &neighbors[shown.len()..]));
    html! {
        div.neighbors { (table("The row and its neighbours", &neighbors::table(results, query, shown, others.as_ref()))) }
        p.note {
            @if shown.is_empty() { "This report leaves out its " (counted(all, "neighbour")) ". " }
            @else if shown.len() < all { "The nearest " (shown.len()) " of " (counted(all, "neighbour")) @if others.is_some() { ", and the rest taken together by their weights" } ". " }
            @if all > results.chosen.k { "Rows that tie at the K-th distance share its weight, so there are more than K neighbours. " }
            @if shown.iter().any(|neighbor| neighbor.adjusted.is_some()) { (how_adjusted_combine(results)) " " }
            @else if let Some(how) = how_votes_become_probabilities(results).filter(|_| !results.classes.is_empty()) { (how) " " }
            @if shown.iter().any(|neighbor| neighbor.weight < 0.0) { "A negative weight comes from kriging or a local linear fit. " }
            @if results.shown_features.len() < results.features.len() {
                (results.shown_features.len()) " of the " (count(results.features.len())) " features are shown."
            }
        }
    }
}
