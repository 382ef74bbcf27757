//! The evidence for K.

use maud::{Markup, html};

use super::{
    parts::{card, figure, table},
    slider,
};
use crate::{
    assess::{
        results::{Curve, Heuristic, Results, RuleOfThumb},
        wording::{Notation, TextTable, capitalised, count, cv_score, name},
    },
    basics::parallel,
    report::charts::{FULL, Figure, Gallery, PlottedMetric, by_k, selection_loss},
};

pub fn section(results: &Results, gallery: &Gallery) -> Option<Markup> {
    let curve = results.curve.as_ref()?;
    let error = gallery.get("k-vs-error")?;
    let view = |&metric| {
        let plotted = PlottedMetric { metric, is_flipped: false };
        Some((plotted.name(), Figure::new(FULL, &|width| by_k(results, plotted, width))?))
    };
    let first = selection_loss(results).name();
    let views: Vec<_> = parallel::map(&results.metrics, view).into_iter().flatten().collect();
    let others = views.iter().map(|(name, view)| (name, view)).filter(|view| *view.0 != first);
    Some(html! {
        p.intro {
            "Each K was tried by cross-validation: parts of the training rows are held out in turn, and predicted from the rest."
        }
        div.card {
            // Radio buttons switch the view without a script.
            div.tabs role="group" aria-label="Metric to view against K" {
                @for (i, (name, view)) in [(&first, error)].into_iter().chain(others).enumerate() {
                    input type="radio" name="metric" id={ "metric-" (i) } checked[i == 0];
                    label for={ "metric-" (i) } { (name) }
                    (figure(view))
                }
            }
            @if let Some(slider) = slider::panel(results) { (slider) }
        }
        div.cards { (card(gallery.get("k-wins"))) (rules_of_thumb(results, curve)) }
    })
}

fn rules_of_thumb(results: &Results, curve: &Curve) -> Markup {
    let metric = results.metric();
    let notation = Notation::of(results.metric(), results);
    let score = notation.write(cv_score(results, results.chosen_candidate, metric));
    let chosen = ["Chosen here".to_owned(), count(results.chosen.k), score, String::new()];
    let row = |rule: &RuleOfThumb| {
        let name = if rule.rule == Heuristic::Five { "The usual default" } else { "Square root of the rows" };
        let verdict = match rule.against_best.worse_by {
            _ if rule.against_best.as_good => "As good".to_owned(),
            Some(difference) => format!("Worse by {}", notation.difference(difference.value)),
            None => "Not compared".to_owned(),
        };
        [name.to_owned(), count(rule.k), notation.write(rule.score), verdict]
    };
    let rows = [chosen].into_iter().chain(curve.rules_of_thumb.iter().map(row));
    let rules = TextTable {
        highlighted: Some(0),
        ..TextTable::new(["Rule", "K", &capitalised(&name(metric)), "Verdict"], rows)
    };
    html! {
        @if !curve.rules_of_thumb.is_empty() {
            div.card {
                h3 { "Would a rule of thumb have done?" }
                p.basis { "Cross-validated, with the other hyperparameters as chosen" }
                (table("Rules of thumb", &rules))
                p.note { "“As good” means that, in a paired comparison with the best K, the difference is within sampling error." }
            }
        }
    }
}
