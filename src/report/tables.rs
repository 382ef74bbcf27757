//! The tables of candidates, which the terminal and the page share.

use crate::{
    assess::{
        results::Results,
        wording::{
            Notation, TextTable, capitalised, count, cv_score, name,
            settings::{Hyperparameters, applies, by_rank, combinations, keys_of, label, varied_keys},
        },
    },
    tune::metrics::Metric,
};

/// The best `most` combinations of hyperparameters at their best K, or else the best K of the only one. The chosen
/// candidate is always among them, and under `only_chosen` the others differ from it in K alone.
pub fn ranking(results: &Results, most: usize, only_chosen: bool) -> TextTable {
    let chosen = results.chosen_candidate;
    let mut combinations = combinations(results);
    combinations.retain(|combination| !only_chosen || combination.members.contains(&chosen));
    let mut ranked: Vec<usize> = match &combinations[..] {
        [only] => only.members.clone(),
        _ => combinations.iter().map(|combination| combination.best).collect(),
    };
    ranked.extend((!ranked.contains(&chosen)).then_some(chosen));
    ranked.sort_by(|&a, &b| by_rank(results, a, b));
    let (ranks, shown): (Vec<usize>, Vec<usize>) =
        (1..).zip(ranked).filter(|&(rank, i)| rank <= most || i == chosen).unzip();

    let mut table = TextTable { highlighted: shown.iter().position(|&i| i == chosen), ..TextTable::default() };
    let rank =
        |(rank, &i): (&usize, &usize)| if i == chosen { format!("{rank}\u{a0}(chosen)") } else { rank.to_string() };
    table.column("Rank", ranks.iter().zip(&shown).map(rank));
    let all: Vec<_> = shown.iter().map(|&i| Hyperparameters::of(&results.candidates[i].settings, results)).collect();
    let keys = varied_keys(&all.iter().collect::<Vec<_>>());
    for key in &keys {
        let cell = |(&i, values): (&usize, &Hyperparameters)| {
            if applies(key, &results.candidates[i].settings, results) { values.get(key) } else { "–" }.to_owned()
        };
        table.column(&capitalised(&label(key)), shown.iter().zip(&all).map(cell));
    }
    add_scores(&mut table, results, &shown, 5_usize.saturating_sub(keys.len()).clamp(1, 4), true);
    table
}

/// The best candidate after each step of a wide search.
pub fn stages(results: &Results) -> TextTable {
    let best: Vec<usize> = results.stages.iter().map(|stage| stage.leader).collect();
    let all: Vec<_> = best.iter().map(|&i| Hyperparameters::of(&results.candidates[i].settings, results)).collect();
    let row = |i: usize| {
        let changed = if i == 0 { keys_of(&all[..1]) } else { varied_keys(&[&all[i - 1], &all[i]]) };
        let change = Hyperparameters::phrase_for(changed, &results.candidates[best[i]].settings, results);
        [capitalised(&results.stages[i].name), change]
    };
    let mut table = TextTable::new(["Step", "What it changed"], (0..all.len()).map(row));
    add_scores(&mut table, results, &best, 1, false);
    table
}

/// Adds K and the cross-validated scores of these candidates: on the metric that chose, and on the first `metrics`.
fn add_scores(table: &mut TextTable, results: &Results, candidates: &[usize], metrics: usize, with_se: bool) {
    table.column("K", candidates.iter().map(|&i| count(results.candidates[i].settings.k)));
    let first = results.selection_metric();
    let score = |i: usize, metric: Metric| {
        let notation = Notation::of(metric, results);
        let se = results.candidates[i].cv.get(&metric).and_then(|cv| cv.se).filter(|_| with_se && metric == first);
        notation.write(cv_score(results, i, metric))
            + &se.map_or(String::new(), |se| format!(" ± {}", notation.write(se)))
    };
    for metric in [first].into_iter().chain(results.metrics.iter().copied().take(metrics).filter(|&it| it != first)) {
        table.column(&capitalised(&name(metric)), candidates.iter().map(|&i| score(i, metric)));
    }
}
