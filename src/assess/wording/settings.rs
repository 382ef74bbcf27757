//! Candidates' hyperparameters as text, and candidates grouped by them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use toml::{Table, Value};

use super::{name, short, truncated};
use crate::{
    assess::results::{FeatureKind, Results},
    knn::settings::{FeatureWeights, Setting, Settings},
};

static DEFAULTS: LazyLock<foldhash::HashMap<&str, String>> =
    LazyLock::new(|| Setting::all().into_iter().map(|setting| (setting.name, setting.default_value())).collect());

/// All of a candidate's settings but K, as (key, value) in the experiment's words.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hyperparameters(pub Vec<(&'static str, String)>);

impl Hyperparameters {
    /// Those of a candidate, with given feature weights under their features' names.
    pub fn of(settings: &Settings, results: &Results) -> Self {
        let mut entries = settings.entries();
        for (key, value) in &mut entries {
            match (*key, &settings.feature_space.feature_weights, threshold_from_costs(settings, results)) {
                ("feature_weights", FeatureWeights::Given(weights), _) => {
                    let changed = results.features.iter().zip(weights).filter(|pair| *pair.1 != 1.0);
                    let named: Table = changed.map(|(it, &weight)| (it.name.clone(), weight.into())).collect();
                    *value = Value::from(named).to_string();
                }
                ("threshold", _, Some(threshold)) => *value = format!("{} (from the costs)", short(threshold, 3)),
                _ => {}
            }
        }
        Self(entries)
    }

    /// Those of the chosen candidate that apply.
    pub fn chosen(results: &Results) -> Self {
        let mut all = Self::of(&results.chosen, results);
        all.0.retain(|entry| applies(entry.0, &results.chosen, results));
        all
    }

    /// One setting's value.
    pub fn get(&self, key: &str) -> &str {
        let own = self.0.iter().find(|entry| entry.0 == key).map(|entry| &entry.1);
        own.or(DEFAULTS.get(key)).map_or("default", String::as_str)
    }

    /// Such as "z-score scaling, euclidean distance, uniform weights".
    pub fn phrase(&self) -> String {
        self.phrase_of(&keys_of([self]))
    }

    /// The phrase for those of these keys that apply to the candidate.
    pub fn phrase_for(mut keys: Vec<&str>, settings: &Settings, results: &Results) -> String {
        keys.retain(|key| applies(key, settings, results));
        if keys.is_empty() { "–".to_owned() } else { Self::of(settings, results).phrase_of(&keys) }
    }

    /// The phrase for these keys alone.
    pub fn phrase_of(&self, keys: &[&str]) -> String {
        keys.iter().map(|key| phrase(key, self.get(key))).collect::<Vec<_>>().join(", ")
    }
}

/// Whether a setting makes any difference to this candidate. A vector, a text or a series alone is not scaled.
pub fn applies(key: &str, settings: &Settings, results: &Results) -> bool {
    let is_unscaled =
        matches!(&results.features[..], [only] if !matches!(only.kind, FeatureKind::Number | FeatureKind::Category));
    settings.uses(key) && !(is_unscaled && key == "scaling")
}

/// The candidate's threshold, if it is the one that the costs give.
pub fn threshold_from_costs(settings: &Settings, results: &Results) -> Option<f64> {
    let positive = results.positive.filter(|_| results.costs.len() == 2)?;
    results.all_costs().threshold(positive as u32).filter(|&threshold| settings.voting.threshold == Some(threshold))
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
        ("feature_weights", _) if value.starts_with('{') => format!("feature weights {}", truncated(value)),
        _ => Setting::named(key).map_or("{}", |setting| setting.phrase).replace("{}", value),
    }
}

/// Every key that any of these have, in the order met.
pub fn keys_of<'a>(all: impl IntoIterator<Item = &'a Hyperparameters>) -> Vec<&'static str> {
    let keys = all.into_iter().flat_map(|it| &it.0).map(|entry| entry.0);
    let mut seen = BTreeSet::new();
    keys.filter(|&key| seen.insert(key)).collect()
}

/// The keys whose values are not the same in all of these.
pub fn varied_keys(all: &[&Hyperparameters]) -> Vec<&'static str> {
    let mut keys = keys_of(all.iter().copied());
    keys.retain(|key| all.iter().any(|it| it.get(key) != all[0].get(key)));
    keys
}

/// A combination of hyperparameters, and the candidates that have it at some K.
#[derive(Debug, Clone)]
pub struct Combination {
    /// What they share.
    pub hyperparameters: Hyperparameters,
    /// Their indices among the candidates, in rising K.
    pub members: Vec<usize>,
    /// The one that scores best.
    pub best: usize,
}

/// Each combination of hyperparameters with its candidates, the best first.
pub fn combinations(results: &Results) -> Vec<Combination> {
    let mut grouped: BTreeMap<Hyperparameters, Vec<usize>> = BTreeMap::new();
    let mut next = 0;
    for run in results.candidates.chunk_by(|a, b| a.settings.same_but_for_k(&b.settings)) {
        grouped.entry(Hyperparameters::of(&run[0].settings, results)).or_default().extend(next..next + run.len());
        next += run.len();
    }
    let combination = |(hyperparameters, mut members): (Hyperparameters, Vec<usize>)| {
        members.sort_by_key(|&member| results.candidates[member].settings.k);
        let best = members.iter().copied().min_by(|&a, &b| by_rank(results, a, b)).unwrap_or_default();
        Combination { hyperparameters, members, best }
    };
    let mut combinations: Vec<_> = grouped.into_iter().map(combination).collect();
    combinations.sort_by(|a, b| by_rank(results, a.best, b.best));
    combinations
}

/// Why a wide search may choose another candidate than the one with the best score.
pub fn how_wide_chooses(results: &Results) -> String {
    let margin =
        "A step’s best candidate is kept only if it is better by a clear margin, so the simpler model wins a tie.";
    let [first, used] = [results.metric(), results.selection_metric()].map(name);
    if first == used {
        margin.to_owned()
    } else {
        format!(
            "{margin} Candidates are compared by {used}, which is less noisy than {first}. None is chosen whose {first} is \
             over a standard error worse than plain KNN’s, or than its own at another K."
        )
    }
}

/// Orders candidates from the chosen one down.
pub fn by_rank(results: &Results, a: usize, b: usize) -> std::cmp::Ordering {
    results.candidates[a].rank.cmp(&results.candidates[b].rank)
}
