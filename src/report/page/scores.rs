//! How the chosen model did on held-out rows.

use maud::{Markup, html};

use super::{
    matrix::{self, FEW_CLASSES},
    parts::{captioned, card, figure, table},
};
use crate::{
    assess::{
        results::{HeldOut, Results, Source, TargetScores},
        wording::{
            Notation, TextTable,
            baselines::{baseline_name, lead_over},
            capitalised,
            classes::{self, ConfusionMatrix, MOST_CLASSES, confused_pairs},
            count, counted, cv_score, meaning, name, percent, targets,
            verdict::{held_out_rows, held_out_source},
            written_score,
        },
    },
    report::charts::Gallery,
    tune::metrics::Metric,
};

pub fn section(results: &Results, gallery: &Gallery) -> Option<Markup> {
    let held_out = results.held_out()?;
    let matrix = ConfusionMatrix::of(results);
    let is_large = results.classes.len() > FEW_CLASSES;
    let is_wide = matrix.as_ref().is_some_and(|matrix| matrix.classes.len() > 5 || matrix.has_long_names());
    let matrix = html! {
        @if let Some((matrix, figure)) = matrix.zip(gallery.get("confusion-matrix")) {
            div.card { (captioned(&figure.chart, matrix::table("confusion", "Confusion matrix", &matrix))) }
        }
    };
    let charts = [
        "predicted-vs-actual",
        "residuals",
        "error-by-size",
        "roc",
        "precision-recall",
        "thresholds",
        "threshold-cost",
        "calibration",
    ];
    Some(html! {
        p.intro {
            @match held_out_source(results) {
                Source::Test => { "The test set of " (counted(held_out.rows, "row")) " was held out from the start, and predicted once, after K was chosen." }
                Source::OutOfFold => {
                    "There are no test rows, so each row here was predicted from the other folds."
                    @if results.candidates.len() > 1 { " The same rows chose K, so these figures are a little optimistic; the verdict is corrected for that." }
                }
            }
        }
        (metrics(results, held_out))
        (by_target(&held_out.per_target, &results.metrics))
        @if is_wide { (matrix) }
        div.cards {
            @if !is_wide { (matrix) }
            @if !held_out.per_class.is_empty() { (by_class(held_out)) }
            @if is_large { (frequent_errors(results, held_out)) }
            @for chart in charts { (card(gallery.get(chart))) }
            (baselines(results, gallery))
        }
        (super::thresholds::card(results).unwrap_or_default())
        (prediction_sets(results))
    })
}

fn metrics(results: &Results, held_out: &HeldOut) -> Markup {
    let all = || results.metrics.iter().copied();
    let mut scores = TextTable { highlighted: Some(0), ..TextTable::default() };
    let validated = |metric| cv_score(results, results.chosen_candidate, metric);
    scores.column("Metric", all().map(|metric| capitalised(&name(metric))));
    let rows = held_out_rows(held_out.rows, held_out_source(results));
    scores.column(&rows, all().map(|metric| written_score(&held_out.metrics, metric, results)));
    if results.test.is_some() && validated(results.metric()).is_some() {
        scores.column("Cross-validated", all().map(|metric| Notation::of(metric, results).write(validated(metric))));
    }
    scores.column("What it is", all().map(|metric| capitalised(&meaning(metric, results))));
    html! { div.card #metrics { (table("Scores on held-out rows", &scores)) } }
}

/// Empty for a single target.
pub fn by_target(all: &[TargetScores], metrics: &[Metric]) -> Markup {
    let scores = table("Scores by target", &targets::table(all, metrics));
    html! {
        @if !all.is_empty() {
            div.card #targets {
                h3 { "Scores by target" }
                @if all.len() <= MOST_CLASSES { (scores) } @else { details { summary { "All " (count(all.len())) " targets" } (scores) } }
            }
        }
    }
}

fn prediction_sets(results: &Results) -> Markup {
    html! {
        @if let Some(first) = results.prediction_sets.first() {
            div.card #sets {
                h3 { "Prediction sets: which rows to send to a person" }
                p.basis { "On " (counted(first.rows, "held-out row")) }
                (table("Prediction sets at each level", &targets::sets_table(results)))
                p.note {
                    "A prediction set lists the classes that may be right, and holds the true one at least as often as its level says. "
                    "Accept a set of one class, and have a person look at the others. " code { "ksweep predict --level 0.9" } " writes the sets."
                }
            }
        }
    }
}

fn by_class(held_out: &HeldOut) -> Markup {
    let table = |listed, label| table(label, &classes::table(held_out, listed));
    let all = classes::scored(held_out);
    let weakest = classes::weakest(held_out, 12);
    html! {
        div.card #classes {
            h3 { "Scores by class" }
            @if all.len() <= MOST_CLASSES {
                (table(&all, "Scores by class"))
            } @else {
                p.basis { "The " (weakest.len()) " classes with the lowest F1; the averages are over all" }
                (table(&weakest, "Scores of the weakest classes"))
                @if all.len() <= 1000 {
                    details { summary { "All " (count(all.len())) " classes" } (table(&all, "Scores by class")) }
                }
            }
            p.note {
                @if let Some(absent) = classes::unscored(held_out) { (absent) " " }
                "Precision is the fraction of a class’s predictions that are correct, and recall the fraction of its rows that are found. "
                "F1 is their harmonic mean, and support counts the rows. Micro pools all rows, macro weights the classes equally, "
                "and weighted weights each by its support."
            }
        }
    }
}

fn frequent_errors(results: &Results, held_out: &HeldOut) -> Markup {
    let row = |(actual, predicted): (usize, usize)| {
        let rows = held_out.confusion[actual][predicted];
        let fraction = held_out.confusion_shares[actual][predicted];
        [results.classes[actual].clone(), results.classes[predicted].clone(), count(rows), percent(fraction)]
    };
    let most = if results.classes.len() > MOST_CLASSES { 15 } else { results.classes.len() };
    let rows = confused_pairs(&held_out.confusion).into_iter().take(most).map(row);
    let errors = TextTable::new(["True class", "Predicted class", "Rows", "Of the true class"], rows);
    html! { @if errors.rows.len() > 1 { div.card { h3 { "The most frequent errors" } (table("The most frequent errors", &errors)) } } }
}

fn baselines(results: &Results, gallery: &Gallery) -> Markup {
    let notation = Notation::of(results.metric(), results);
    html! {
        @if let Some(chart) = gallery.get("baselines") {
            div.card #baselines {
                (figure(chart))
                ul.remarks {
                    @for baseline in results.baselines.iter().rev() {
                        @let remark = match (&baseline.failed, &baseline.skipped) {
                            (Some(cause), _) => Some(format!("It failed: {cause}")),
                            (_, Some(reason)) => Some(format!("Not run: {reason}")),
                            _ => lead_over(baseline, results),
                        };
                        @if let Some(remark) = remark {
                            li {
                                strong { (capitalised(baseline_name(baseline.model, results))) "." }
                                " " (remark.trim_end_matches('.')) "."
                                @if let Some(sample) = crate::assess::wording::baselines::sample(baseline, results) {
                                    " To save time, it was cross-validated " (sample)
                                    @if let Some(own) = baseline.knn_score { ", where KNN scores " (notation.write(own)) }
                                    "."
                                }
                                @if let Some(&score) = baseline.test.get(&results.metric()) { " On the test rows it scores " (notation.write(score)) "." }
                            }
                        }
                    }
                }
            }
        }
    }
}
