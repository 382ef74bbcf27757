//! Rows whose target lies far from all others.

use super::{FindingInputs, MOST_LISTED, Warning};
use crate::{
    assess::{
        stats::median,
        wording::{counted, listed_up_to, original},
    },
    data::{
        dataset::Dataset,
        sample::{TargetColumn, gather},
    },
};

/// Outliers lie at least so many times as far from the median as any other row.
const OUTLIER_FACTOR: f64 = 10.0;
/// Among fewer rows, such a step is no surprise.
const FEWEST_ROWS: usize = 20;

pub fn target_outlier(inputs: &FindingInputs) -> Option<Warning> {
    let data = inputs.tuning.dataset;
    let mut targets = data.schema.target_names().zip(data.schema.target_units()).enumerate();
    targets.find_map(|(column, (name, unit))| outliers_of(data, column, name, unit))
}

fn outliers_of(data: &Dataset, column: usize, name: &str, unit: &str) -> Option<Warning> {
    let TargetColumn::Values(values) = &data.target.columns[column] else { return None };
    let rows = data.target.present(column, &data.features.all_rows());
    let values = gather(values, &rows);
    (values.len() >= FEWEST_ROWS).then_some(())?;
    let centre = median(&mut values.clone());
    let most = values.len().div_ceil(100).max(2);
    let mut far: Vec<(f64, usize)> = values.iter().map(|value| (value - centre).abs()).zip(0..).collect();
    let farther_first = |a: &(f64, usize), b: &(f64, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    far.select_nth_unstable_by(most, farther_first);
    far[..most].sort_by(farther_first);
    let outliers = (1..=most).rfind(|&next| far[next].0 > 0.0 && far[next - 1].0 >= OUTLIER_FACTOR * far[next].0)?;
    let named = |&(_, row): &(f64, usize)| {
        format!("row {} ({})", data.row_numbers[rows[row] as usize], original(values[row], unit))
    };
    Some(Warning {
        message: format!(
            "In {}, \"{}\" lies at least {OUTLIER_FACTOR} times as far from its median as in any other row: {}. Such a value \
             dominates the scores, and every prediction that it is a neighbour for.",
            counted(outliers, "row"),
            name,
            listed_up_to(MOST_LISTED, far[..outliers].iter().map(named)),
        ),
        advice: "Look for a typing error or another unit, and correct the file. If the value is right, mute this.",
        fix: None,
    })
}
