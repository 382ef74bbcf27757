//! What the chosen settings mean, and how the others did.

use maud::{Markup, html};

use super::{
    glossary::explanation,
    parts::{Table, card},
};
use crate::{
    report::charts::Gallery,
    results::Results,
    wording::{
        Notation, capitalised, count, cv_score, name,
        settings::{Family, Words, families, how_wide_chooses, keys_of, label, varied_keys},
    },
};

/// The most combinations of settings that the ranking lists.
const RANKED: usize = 15;

pub fn section(results: &Results, gallery: &Gallery) -> Markup {
    let families = families(results);
    html! {
        div.card {
            h3 { "What the chosen hyperparameters mean" }
            dl.terms {
                @for (key, value) in &Words::chosen(results).0 {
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
                p.basis { "The leader after each group of candidates, cross-validated" }
                (table.finish("Steps of the wide search"))
                p.note { (how_wide_chooses(results)) }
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
