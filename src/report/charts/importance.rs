//! The permutation importance of each feature.

use super::{
    Chart,
    bars::{NamedBar, bars},
};
use crate::{
    assess::{
        results::{FeatureImportance, Interval, Results},
        wording::{Notation, count, name, verdict::held_out_rows},
    },
    report::drawing::theme,
};

const SHOWN: usize = 12;

pub fn chart(results: &Results, width: f64) -> Option<Chart> {
    let importance = results.importance.as_ref().filter(|importance| !importance.features.is_empty())?;
    let notation = Notation::of(results.metric(), results);
    let bar = |entry: &FeatureImportance| {
        let Interval { value, low, high } = entry.worse_by;
        NamedBar {
            name: results.features[entry.feature].name.clone(),
            value,
            shown: notation.difference(value),
            interval: Some((low, high)),
            before: None,
            colour: if low > 0.0 { theme::ACCENT } else { theme::FAINT },
            detail: format!("95% confidence interval {} to {}", notation.difference(low), notation.difference(high)),
        }
    };
    let all: Vec<_> = importance.features.iter().take(SHOWN).map(bar).collect();
    let sample = if importance.sampled { ", from a sample" } else { "" };
    let among = match results.features.len() {
        features if features > all.len() => format!("; the top {} of {}", all.len(), count(features)),
        _ => String::new(),
    };
    let rows = held_out_rows(importance.rows, importance.source);
    let basis =
        format!("How much worse {} gets when a feature is shuffled, on {rows}{sample}{among}", name(results.metric()));
    let caption = "The longer the bar, the more the model relies on that feature. Grey ones may not matter at all: their \
                   95% confidence interval includes zero. Correlated features can each look unimportant.";
    Some(Chart::new("Permutation importance", basis, caption, bars(&all, width)?))
}
