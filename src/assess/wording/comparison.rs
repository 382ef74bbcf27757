//! The comparison of two models in sentences and a table.

use super::{Fact, Notation, TextTable, UNDEFINED, capitalised, count, counted, evaluation::p_value, name};
use crate::assess::results::{Change, ModelComparison, PairedScore};

/// The verdict in a few words, and whether it is bad news.
pub fn headline(comparison: &ModelComparison) -> (String, bool) {
    let verdict = match comparison.primary.change {
        Some(Change::Better) => "the new model is better",
        Some(Change::Worse) => "the new model is worse",
        Some(Change::WithinChance) => "no significant difference between the models",
        None => "these rows cannot tell the models apart",
    };
    let is_unfair = comparison.known_rows != [0, 0];
    let caution = if is_unfair { ", but some of these rows were trained on" } else { "" };
    (format!("{verdict}{caution}"), is_unfair || comparison.primary.change == Some(Change::Worse))
}

pub fn facts(comparison: &ModelComparison) -> Vec<Fact> {
    let PairedScore { metric, old, new, change, .. } = comparison.primary;
    let notation = Notation::for_target(metric, &comparison.target_unit);
    let rows = counted(comparison.rows, "row");
    let groups = comparison.groups.map(|groups| format!(" in {}", counted(groups, "group"))).unwrap_or_default();
    let [old, new] = [old, new].map(|score| score.map_or("not defined".to_owned(), |it| notation.write(it)));
    let text = format!(
        "{} on {rows}{groups} is {old} for the old model, and {new} for the new one.",
        capitalised(&name(metric))
    );
    let mut facts = vec![Fact { label: "Score", text, is_warning: change == Some(Change::Worse) }];
    facts.extend(cautions(comparison).map(|text| Fact { label: "Caution", text, is_warning: true }));
    facts
}

/// A sentence on each model that holds some of the rows.
pub fn cautions(comparison: &ModelComparison) -> impl Iterator<Item = String> {
    let holders = ["old", "new"].into_iter().zip(comparison.known_rows).filter(|it| it.1 > 0);
    holders.map(|(which, known)| {
        format!("The {which} model was trained on {} of these rows, which favours it.", count(known))
    })
}

pub fn table(comparison: &ModelComparison) -> TextTable {
    let row = |score: &PairedScore| {
        let notation = Notation::for_target(score.metric, &comparison.target_unit);
        let interval = score.difference.map_or(UNDEFINED.to_owned(), |it| notation.range(it.low, it.high));
        let [old, new, difference] =
            [score.old, score.new, score.difference.map(|it| it.value)].map(|it| notation.write(it));
        [
            capitalised(&name(score.metric)),
            old,
            new,
            difference,
            interval,
            score.p_value.map_or(UNDEFINED.to_owned(), p_value),
        ]
    };
    TextTable::new(["Metric", "Old", "New", "Difference", "95% interval", "p-value"], comparison.scores.iter().map(row))
}
