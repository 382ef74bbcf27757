//! Rows that mislead: those that leak across a split, and those whose target lies far from all others.

use super::{FindingInputs, MOST_LISTED, Warning};
use crate::{
    assess::{
        Duplicates, Leak, TuningRun,
        results::Results,
        stats::median,
        wording::{Notation, count, counted, listed_up_to, name, original, percent, toml_string},
    },
    data::sample::Target,
};

/// Outliers lie at least so many times as far from the median as any other row.
const OUTLIER_FACTOR: f64 = 10.0;
/// Among fewer rows, such a step is no surprise.
const FEWEST_ROWS: usize = 20;

pub fn leak(tuning: &TuningRun, leak: &Leak, results: &Results) -> Warning {
    let rows = tuning.dataset.features.rows();
    let cause = match &leak.column {
        Some(column) => format!("\"{column}\" has {} in {} rows", counted(leak.distinct, "value"), count(rows)),
        None => {
            let copies = count(rows - leak.distinct);
            let percentage = percent(1.0 - leak.distinct as f64 / rows as f64);
            format!("In {copies} of {} rows ({percentage}), every feature equals that of an earlier row", count(rows))
        }
    };
    let [apart, together] = Notation::of(tuning.metric(), results).apart(leak.scores);
    let outcome = match leak.held_together {
        true => "So they were kept on one side of the test split and of every fold.",
        false => "This run's split was left as it is, and separates them, so its scores are optimistic.",
    };
    let can_group = tuning.about.group.is_none() && tuning.dataset.times.is_none() && tuning.dataset.folds.is_none();
    let fix = match &leak.column {
        _ if leak.held_together || !can_group || tuning.recipe.duplicates == Duplicates::Together => None,
        _ if tuning.dataset.has_test_file() => None,
        Some(column) => Some(format!("split.group = {}", toml_string(column))),
        None => Some("split.duplicates = \"together\"".to_owned()),
    };
    Warning {
        message: format!(
            "{cause}, and a held-out row finds such rows as its neighbours. This is leakage: plain KNN's cross-validated \
             {} is {together} with them held out together, against {apart}. {outcome}",
            name(tuning.metric()),
        ),
        advice: match (leak.held_together, &fix) {
            (true, _) => {
                "If new rows will repeat these too, set split.duplicates = \"independent\". Otherwise mute this."
            }
            (_, Some(_)) => "Unless new rows will repeat these too, keep them on one side of every split.",
            _ => "Keep such rows on one side, or keep one of each. If new rows will repeat these too, mute this.",
        },
        fix,
    }
}

pub fn target_outlier(inputs: &FindingInputs) -> Option<Warning> {
    let data = inputs.tuning.dataset;
    let unit = &inputs.results.target_unit;
    let Target::Values(values) = &data.target else { return None };
    (values.len() >= FEWEST_ROWS).then_some(())?;
    let centre = median(&mut values.clone());
    let most = values.len().div_ceil(100).max(2);
    let mut far: Vec<(f64, usize)> = values.iter().map(|value| (value - centre).abs()).zip(0..).collect();
    let farther_first = |a: &(f64, usize), b: &(f64, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    far.select_nth_unstable_by(most, farther_first);
    far[..most].sort_by(farther_first);
    let outliers = (1..=most).rfind(|&next| far[next].0 > 0.0 && far[next - 1].0 >= OUTLIER_FACTOR * far[next].0)?;
    let named = |&(_, row): &(f64, usize)| format!("row {} ({})", data.row_numbers[row], original(values[row], unit));
    Some(Warning {
        message: format!(
            "In {}, \"{}\" lies at least {OUTLIER_FACTOR} times as far from its median as in any other row: {}. Such a value \
             dominates the scores, and every prediction that it is a neighbour for.",
            counted(outliers, "row"),
            inputs.results.target,
            listed_up_to(MOST_LISTED, far[..outliers].iter().map(named)),
        ),
        advice: "Look for a typing error or another unit, and correct the file. If the value is right, mute this.",
        fix: None,
    })
}
