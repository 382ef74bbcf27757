//! `evaluation.html`: how a saved model does on new rows.

use maud::html;

use super::{
    matrix,
    parts::{captioned, card, document, facts, table},
    scores::by_target,
};
use crate::{
    assess::{
        results::Evaluation,
        wording::{capitalised, classes::ConfusionMatrix, counted, evaluation as words},
    },
    report::charts::{FULL, Figure, HALF, confusion_matrix, drift, prediction_error},
};

const MOST_CHARTS: usize = 6;

/// The page of an evaluation.
pub fn evaluation_page(evaluation: &Evaluation) -> String {
    let headline = capitalised(&words::headline(evaluation).0);
    let basis = format!("On {}", counted(evaluation.scored_rows, "new row"));
    let errors = |width| {
        let residuals = evaluation.residuals.as_ref()?;
        prediction_error(residuals, &evaluation.target, &evaluation.target_unit, basis.clone(), width)
    };
    let drifted = evaluation.target_drift.iter().chain(&evaluation.drift).filter(|it| it.drifted).take(MOST_CHARTS);
    let moved: Vec<Figure> = drifted.filter_map(|it| Figure::new(HALF, &|width| drift(it, width))).collect();
    let body = html! {
        header {
            p.eyebrow { "K-nearest-neighbours evaluation" }
            h1 { (headline) }
            p.lede { "Predicting " strong { bdi { (evaluation.target) } } ". " (words::subject(evaluation)) }
        }
        main {
            section #verdict aria-label="The verdict" {
                dl.facts {
                    (facts(words::facts(evaluation)))
                    @for note in &evaluation.notes { div { dt { "Note" } dd { (note) } } }
                }
            }
            @if !moved.is_empty() {
                section #moved {
                    h2 { "What moved" }
                    div.cards { @for figure in &moved { (card(Some(figure))) } }
                }
            }
            @if !evaluation.scores.is_empty() {
                section #scores {
                    h2 { "Scores" }
                    div.card {
                        (table("The scores", &words::score_table(evaluation)))
                        p.note { (words::EXPECTED) }
                    }
                    (by_target(&evaluation.per_target, &evaluation.metric_order()))
                    @if !evaluation.recalls.is_empty() {
                        div.card { h3 { "Recall by class" } (table("Recall by class", &words::recall_table(evaluation))) }
                    }
                    @if let Some(matrix) = ConfusionMatrix::new(&evaluation.classes, &evaluation.confusion, &evaluation.confusion_shares) {
                        @if let Some(chart) = confusion_matrix(&matrix, basis.clone(), HALF) {
                            div.card { (captioned(&chart, matrix::table("confusion", "Confusion matrix", &matrix))) }
                        }
                    }
                    (card(Figure::new(FULL, &errors).as_ref()))
                }
            }
            section #drift {
                h2 { "The features that differ most" }
                div.card {
                    (table("The drift of each feature", &words::drift_table(evaluation)))
                    p.note { "The statistic runs from 0 to 1: Kolmogorov-Smirnov’s for a number, and the total variation distance for a category. A feature has drifted if that is at least 0.1, or the share of missing values or of a tail has changed by 0.05, with a p-value below 0.01 after Bonferroni’s correction." }
                }
            }
        }
        footer { "Made by " (evaluation.generator) ". Every number here is in evaluation.json." }
    };
    document(&format!("{}: {headline}", evaluation.target), body)
}
