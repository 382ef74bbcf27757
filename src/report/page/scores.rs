//! How the chosen model did on unseen rows.

use maud::{Markup, html};

use super::parts::{Table, card, figure};
use crate::{
    report::charts::{Gallery, HALF},
    results::{ClassScores, HeldOut, Results, Source},
    wording::{
        Notation, capitalised,
        classes::{self, confused_pairs},
        count, counted, cv_score, meaning, name, percent,
        verdict::{baseline_name, held_out_source, lead_over, unseen_rows},
    },
};

/// The most classes that are listed before the reader asks for all.
const LISTED: usize = 30;

pub fn section(results: &Results, gallery: &Gallery) -> Option<Markup> {
    let held_out = results.held_out()?;
    let matrix = gallery.get("confusion-matrix");
    let is_large = matrix.is_some_and(|matrix| matrix.chart.scene.width > HALF);
    let charts =
        ["predicted-vs-actual", "residuals", "error-by-size", "roc", "precision-recall", "thresholds", "calibration"];
    Some(html! {
        p.intro {
            @match held_out_source(results) {
                Source::Test => { "The " (counted(held_out.rows, "test row")) " were set aside first, and predicted once, after K was chosen." }
                Source::OutOfFold => {
                    "There are no test rows, so each row here was predicted from the other folds."
                    @if results.candidates.len() > 1 { " The same rows chose K, so these figures are a little optimistic; the verdict is corrected for that." }
                }
            }
        }
        (metrics(results, held_out))
        @if is_large { (card(matrix)) }
        div.cards {
            @if !is_large { (card(matrix)) }
            @if !held_out.per_class.is_empty() { (by_class(held_out)) }
            @if is_large { (commonest_mistakes(results, held_out)) }
            @for chart in charts { (card(gallery.get(chart))) }
            (baselines(results, gallery))
        }
    })
}

fn metrics(results: &Results, held_out: &HeldOut) -> Markup {
    let has_both = results.test.is_some() && cv_score(results, results.chosen_candidate, results.metric()).is_some();
    let mut header = vec!["Metric".to_owned(), capitalised(&unseen_rows(held_out.rows, held_out_source(results)))];
    header.extend(has_both.then(|| "Cross-validated".to_owned()).into_iter().chain(["What it is".to_owned()]));
    let last = header.len() - 1;
    let mut table = Table::new(header, 1).with_text(last);
    for &metric in &results.metrics {
        let notation = Notation::of(metric, results);
        let mut cells =
            vec![capitalised(&name(metric)), notation.write(held_out.metrics.get(&metric).copied().flatten())];
        cells.extend(has_both.then(|| notation.write(cv_score(results, results.chosen_candidate, metric))));
        cells.push(capitalised(&meaning(metric, results)));
        table.row(if metric == results.metric() { "chosen" } else { "" }, cells);
    }
    html! { div.card #metrics { (table.finish("Scores on unseen rows")) } }
}

fn by_class(held_out: &HeldOut) -> Markup {
    let table = |listed: &[&ClassScores], label: &str| {
        let mut table = Table::new(["Class", "Precision", "Recall", "F1", "Support"], 1);
        listed.iter().for_each(|scores| table.row("", classes::cells(&scores.class, scores)));
        for (name, scores) in classes::averages(held_out) {
            table.row("total", classes::cells(&capitalised(&name), scores));
        }
        table.finish(label)
    };
    let (all, weakest) = (classes::scored(held_out), classes::weakest(held_out, 12));
    html! {
        div.card #classes {
            h3 { "Class by class" }
            @if all.len() <= LISTED {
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
                "Precision: when it names this class, how often is it right? Recall: of this class’s rows, how many does it find? "
                "F1 is their harmonic mean, and support counts the rows. Micro pools all rows, macro counts each class alike, "
                "and weighted counts each by its support."
            }
        }
    }
}

fn commonest_mistakes(results: &Results, held_out: &HeldOut) -> Markup {
    let pairs = confused_pairs(held_out);
    let mut table = Table::new(["True class", "Predicted class", "Rows", "Of the class"], 2);
    for &(actual, predicted) in
        pairs.iter().take(if results.classes.len() > LISTED { 15 } else { results.classes.len() })
    {
        let (rows, share) = (held_out.confusion[actual][predicted], held_out.confusion_shares[actual][predicted]);
        let [actual, predicted] = [actual, predicted].map(|class| results.classes[class].clone());
        table.row("", [actual, predicted, count(rows), percent(share)]);
    }
    html! { @if !pairs.is_empty() { div.card { h3 { "The commonest confusions" } (table.finish("The commonest confusions")) } } }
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
                                strong { (capitalised(baseline_name(baseline.model, results.task))) "." }
                                " " (remark.trim_end_matches('.')) "."
                                @if let Some(rows) = baseline.sampled_to {
                                    " It was cross-validated on " (counted(rows, "row")) " in fewer folds"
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
