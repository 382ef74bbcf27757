//! The evidence for K, and for the other settings.

use maud::{Markup, html};
use rayon::prelude::*;

use super::{
    glossary::explanation,
    parts::{Table, card, figure},
    slider,
};
use crate::{
    report::{
        charts::{FULL, Figure, Gallery, loss_name, metric_by_k, own_metrics},
        wording::{
            metrics::{Notation, cv_score, name},
            numbers::{capitalised, count},
            settings::{Family, Words, families, keys_of, label, varied_keys},
        },
    },
    results::{Curve, Results, Thumb},
};

/// The most combinations of settings that the ranking lists.
const RANKED: usize = 15;

pub fn k(results: &Results, gallery: &Gallery) -> Option<Markup> {
    let (curve, error) = (results.curve.as_ref()?, gallery.get("k-vs-error")?);
    let view =
        |metric| Some((capitalised(&name(metric)), Figure::new(FULL, &|width| metric_by_k(results, metric, width))?));
    let views: Vec<_> = own_metrics(results).collect::<Vec<_>>().into_par_iter().filter_map(view).collect();
    let views = [(loss_name(results), error)].into_iter().chain(views.iter().map(|(name, view)| (name.clone(), view)));
    Some(html! {
        p.intro {
            "Each K was tried by cross-validation: parts of the training rows are hidden in turn, and predicted from the rest."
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
            Thumb::Five => "The usual default",
            Thumb::SquareRoot => "Square root of the rows",
        };
        let verdict = match rule.against_best.worse_by {
            Some(gap) if !rule.against_best.as_good => format!("Worse by {}", notation.difference(gap.value)),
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
                p.note { "“As good” means that, compared row by row with the best K, the gap could be chance." }
            }
        }
    }
}

pub fn settings(results: &Results, gallery: &Gallery) -> Markup {
    let families = families(results);
    html! {
        div.card {
            h3 { "What the chosen settings mean" }
            dl.terms {
                @for (key, value) in &Words::of(&results.chosen).0 {
                    div { dt { code { (key) " = " (value) } } dd { (explanation(key, value)) } }
                }
            }
        }
        div.cards { (card(gallery.get("stages"))) (stages(results)) }
        (card(gallery.get("settings")))
        @if families.len() > 1 { (ranking(results, &families)) }
    }
}

fn stages(results: &Results) -> Markup {
    let metric = results.metric();
    let mut table = Table::new(["Step", "What it changed", "K", &capitalised(&name(metric))], 2);
    let mut before: Option<Words> = None;
    for stage in &results.stages {
        let settings = &results.candidates[stage.leader].settings;
        let words = Words::of(settings);
        let changed = before.as_ref().map_or_else(|| keys_of([&words]), |before| varied_keys(&[before, &words]));
        let change = if changed.is_empty() { "–".to_owned() } else { words.phrase_of(&changed) };
        let score = Notation::of(metric, results).write(stage.score);
        table.row("", [capitalised(&stage.name), change, count(settings.k), score]);
        before = Some(words);
    }
    html! {
        @if !results.stages.is_empty() {
            div.card {
                h3 { "The wide search, step by step" }
                p.basis { "The leading candidate after each step, cross-validated" }
                (table.finish("Steps of the wide search"))
            }
        }
    }
}

fn ranking(results: &Results, families: &[Family]) -> Markup {
    let is_chosen = |family: &Family| family.members.contains(&results.chosen_candidate);
    let shown: Vec<_> = (1..).zip(families).filter(|&(rank, family)| rank <= RANKED || is_chosen(family)).collect();
    let keys = varied_keys(&shown.iter().map(|(_, family)| &family.words).collect::<Vec<_>>());
    let metrics = &results.metrics[..results.metrics.len().min(if keys.len() > 4 { 1 } else { 3 })];
    let names = keys.iter().map(|key| label(key)).chain(["K".to_owned()]).chain(metrics.iter().map(|&m| name(m)));
    let mut table =
        Table::new(["Rank".to_owned()].into_iter().chain(names.map(|name| capitalised(&name))), keys.len() + 1);
    for &(rank, family) in &shown {
        let i = if is_chosen(family) { results.chosen_candidate } else { family.leader };
        let mut cells = vec![if is_chosen(family) { format!("{rank}\u{a0}(chosen)") } else { rank.to_string() }];
        cells.extend(keys.iter().map(|key| family.words.get(key).to_owned()));
        cells.push(count(results.candidates[i].settings.k));
        for (place, &metric) in metrics.iter().enumerate() {
            let (notation, cv) = (Notation::of(metric, results), results.candidates[i].cv.get(&metric));
            let se = cv.and_then(|cv| cv.se).filter(|_| place == 0);
            let se = se.map_or(String::new(), |se| format!(" ± {}", notation.write(se)));
            cells.push(notation.write(cv_score(results, i, metric)) + &se);
        }
        table.row(if is_chosen(family) { "chosen" } else { "" }, cells);
    }
    html! {
        div.card #ranking {
            h3 { "The settings, ranked" }
            p.basis { "Each combination at its best K, cross-validated, give or take one standard error" }
            (table.finish("Settings, ranked"))
            p.note { "candidates.csv lists all " (count(results.candidates.len())) " candidates." }
        }
    }
}
