//! How much each feature matters.

use super::{
    Chart,
    bars::{Bar, bars, spoken},
};
use crate::{
    report::drawing::Ink,
    results::{FeatureImportance, Interval, Results},
    wording::{Notation, count, name, verdict::unseen_rows},
};

const SHOWN: usize = 12;

pub fn chart(results: &Results, width: f64) -> Option<Chart> {
    let importance = results.importance.as_ref().filter(|importance| !importance.features.is_empty())?;
    let notation = Notation::of(results.metric(), results);
    let bar = |entry: &FeatureImportance| {
        let Interval { value, low, high } = entry.worse_by;
        Bar {
            name: results.features[entry.feature].name.clone(),
            value,
            shown: notation.difference(value),
            interval: Some((low, high)),
            ink: if low > 0.0 { Ink::ACCENT } else { Ink::FAINT },
            detail: format!("95% interval {} to {}", notation.difference(low), notation.difference(high)),
        }
    };
    let all: Vec<_> = importance.features.iter().take(SHOWN).map(bar).collect();
    let sample = if importance.sampled { ", from a sample" } else { "" };
    let among = match results.features.len() {
        features if features > all.len() => format!("; the top {} of {}", all.len(), count(features)),
        _ => String::new(),
    };
    let rows = unseen_rows(importance.rows, importance.source);
    Some(Chart {
        title: "Which features matter".to_owned(),
        basis: format!("How much worse {} gets when one is shuffled, on {rows}{sample}{among}", name(results.metric())),
        reading: "The longer the bar, the more the model leans on that feature. Grey ones may not matter at all: \
                  their 95% interval reaches zero. Features that repeat each other can each look small."
            .to_owned(),
        alternative: spoken(&all),
        scene: bars(&all, width),
    })
}
