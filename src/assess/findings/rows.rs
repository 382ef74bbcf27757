//! Rows whose target lies far from all others.

use super::{FindingInputs, MOST_LISTED, Warning};
use crate::{
    assess::{
        stats::median,
        wording::{counted, listed_up_to, original},
    },
    data::sample::Target,
};

/// Outliers lie at least so many times as far from the median as any other row.
const OUTLIER_FACTOR: f64 = 10.0;
/// Among fewer rows, such a step is no surprise.
const FEWEST_ROWS: usize = 20;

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
