//! The evidence for K.

use maud::{Markup, html};
use rayon::prelude::*;

use super::{
    parts::{Table, card, figure},
    slider,
};
use crate::{
    report::charts::{FULL, Figure, Gallery, loss_name, metric_by_k, own_metrics},
    results::{Curve, Heuristic, Results},
    wording::{Notation, capitalised, count, cv_score, name},
};

pub fn section(results: &Results, gallery: &Gallery) -> Option<Markup> {
    let (curve, error) = (results.curve.as_ref()?, gallery.get("k-vs-error")?);
    let view =
        |metric| Some((capitalised(&name(metric)), Figure::new(FULL, &|width| metric_by_k(results, metric, width))?));
    let views: Vec<_> = own_metrics(results).collect::<Vec<_>>().into_par_iter().filter_map(view).collect();
    let views = [(loss_name(results), error)].into_iter().chain(views.iter().map(|(name, view)| (name.clone(), view)));
    Some(html! {
        p.intro {
            "Each K was tried by cross-validation: parts of the training rows are held out in turn, and predicted from the rest."
        }
        div.card {
            // Radio buttons switch the view without a script.
            div.tabs role="group" aria-label="Metric to view against K" {
                @for (i, (name, view)) in views.enumerate() {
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
    let (metric, notation) = (results.metric(), Notation::of(results.metric(), results));
    let mut table = Table::new(["Rule", "K", &capitalised(&name(metric)), "Verdict"], 1).with_text(3);
    let chosen = notation.write(cv_score(results, results.chosen_candidate, metric));
    table.row("chosen", ["Chosen here".to_owned(), count(results.chosen.k), chosen, String::new()]);
    for rule in &curve.rules_of_thumb {
        let name = match rule.rule {
            Heuristic::Five => "The usual default",
            Heuristic::SquareRoot => "Square root of the rows",
        };
        let verdict = match rule.against_best.worse_by {
            Some(difference) if !rule.against_best.as_good => {
                format!("Worse by {}", notation.difference(difference.value))
            }
            _ if rule.against_best.as_good => "As good".to_owned(),
            _ => "Not compared".to_owned(),
        };
        table.row("", [name.to_owned(), count(rule.k), notation.write(rule.score), verdict]);
    }
    html! {
        @if !curve.rules_of_thumb.is_empty() {
            div.card {
                h3 { "Would a rule of thumb have done?" }
                p.basis { "Cross-validated, with the other settings as chosen" }
                (table.finish("Rules of thumb"))
                p.note { "“As good” means that, compared row by row with the best K, the difference could be due to chance." }
            }
        }
    }
}
