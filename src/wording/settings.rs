//! Candidates' settings as words, and candidates grouped by them.

use std::{collections::BTreeMap, sync::LazyLock};

use super::{metrics::cv_score, name};
use crate::{
    results::{FeatureKind, Results},
    settings::{Setting, Settings},
};

static DEFAULTS: LazyLock<BTreeMap<&str, String>> =
    LazyLock::new(|| Setting::all().into_iter().map(|setting| (setting.name, setting.default_value())).collect());

/// All of a candidate's settings but K, as (key, value) in the experiment's words.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Words(pub Vec<(&'static str, String)>);

impl Words {
    /// Those of a candidate.
    pub fn of(settings: &Settings) -> Self {
        Self(settings.entries())
    }

    /// Those of the chosen one, without a scaling that does nothing: a vector alone is measured as it is.
    pub fn chosen(results: &Results) -> Self {
        let is_unscaled = matches!(&results.features[..], [only] if only.kind == FeatureKind::Vector);
        Self(results.chosen.entries().into_iter().filter(|entry| !(is_unscaled && entry.0 == "scaling")).collect())
    }

    /// One setting's value.
    pub fn get(&self, key: &str) -> &str {
        match self.0.iter().find(|entry| entry.0 == key) {
            Some(entry) => &entry.1,
            None => DEFAULTS.get(key).map_or("default", String::as_str),
        }
    }

    /// Such as "z-score scaling, euclidean distance, uniform weights".
    pub fn phrase(&self) -> String {
        self.phrase_of(&keys_of([self]))
    }

    /// The phrase for these keys alone.
    pub fn phrase_of(&self, keys: &[&str]) -> String {
        keys.iter().map(|key| phrase(key, self.get(key))).collect::<Vec<_>>().join(", ")
    }
}

/// Where a finding's line goes in an experiment, and the line as it is written there.
pub fn placed(fix: &str) -> (String, &str) {
    let (table, line) = fix.split_once('.').unwrap_or(("", fix));
    (format!("under [{table}]:"), line)
}

/// A setting's key as a label.
pub fn label(key: &str) -> String {
    if key == "pca" { "PCA".to_owned() } else { key.replace('_', " ") }
}

fn phrase(key: &str, value: &str) -> String {
    match (key, value) {
        ("selection" | "feature_set", "all") => "all features".to_owned(),
        ("class_weights", "costs") => "decisions by cost".to_owned(),
        (_, "none") => format!("no {}", label(key)),
        ("feature_weights", _) if value.contains(|c: char| c.is_ascii_digit()) => "given feature weights".to_owned(),
        _ => Setting::named(key).map_or("{}", |setting| setting.phrase).replace("{}", value),
    }
}

/// Every key that any of these have, in the order met.
pub fn keys_of<'a>(all: impl IntoIterator<Item = &'a Words>) -> Vec<&'static str> {
    let mut keys = Vec::new();
    for (key, _) in all.into_iter().flat_map(|words| &words.0) {
        if !keys.contains(key) {
            keys.push(*key);
        }
    }
    keys
}

/// The keys whose values are not the same in all of these.
pub fn varied_keys(all: &[&Words]) -> Vec<&'static str> {
    let mut keys = keys_of(all.iter().copied());
    keys.retain(|key| all.iter().any(|words| words.get(key) != all[0].get(key)));
    keys
}

/// The candidates that differ only in K.
#[derive(Debug, Clone)]
pub struct Family {
    /// What they share.
    pub words: Words,
    /// Their indices among the candidates, in rising K.
    pub members: Vec<usize>,
    /// The one that scores best.
    pub leader: usize,
}

/// The candidates in families, the best first.
pub fn families(results: &Results) -> Vec<Family> {
    let mut grouped: BTreeMap<Words, Vec<usize>> = BTreeMap::new();
    let mut next = 0;
    for run in results.candidates.chunk_by(|a, b| a.settings.same_but_for_k(&b.settings)) {
        grouped.entry(Words::of(&run[0].settings)).or_default().extend(next..next + run.len());
        next += run.len();
    }
    let family = |(words, mut members): (Words, Vec<usize>)| {
        members.sort_by_key(|&member| results.candidates[member].settings.k);
        let leader = members.iter().copied().min_by(|&a, &b| by_rank(results, a, b)).unwrap_or_default();
        Family { words, members, leader }
    };
    let mut families: Vec<_> = grouped.into_iter().map(family).collect();
    families.sort_by(|a, b| by_rank(results, a.leader, b.leader));
    families
}

/// Why a wide search may choose another candidate than the one with the best score.
pub fn how_wide_chooses(results: &Results) -> String {
    let (metric, margin) =
        (results.metric(), "A group takes the lead only by a clear margin, so the simpler model wins a draw.");
    match metric.counts_hits() {
        true => {
            format!("{margin} Candidates are compared by the Brier score, which is steadier than {}.", name(metric))
        }
        false => margin.to_owned(),
    }
}

/// Orders candidates from the best score down, and equal scores as the choice does.
pub fn by_rank(results: &Results, a: usize, b: usize) -> std::cmp::Ordering {
    let metric = results.metric();
    let sign = if metric.lower_is_better() { 1.0 } else { -1.0 };
    let loss = |i| cv_score(results, i, metric).map_or(f64::INFINITY, |score| sign * score);
    let k = |i: usize| results.candidates[i].settings.k;
    let is_best = |i| i == results.best_candidate;
    is_best(b).cmp(&is_best(a)).then(loss(a).total_cmp(&loss(b))).then(k(b).cmp(&k(a))).then(a.cmp(&b))
}
