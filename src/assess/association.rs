//! How much of the target each feature explains on its own, whatever the shape of their association.
//!
//! Rows are put in the feature's order, and each one's target is compared with the next one's. If the feature
//! explains nothing, those differ as much as any two rows do.

use super::{TuningRun, stats::sorted};
use crate::{
    basics::parallel,
    data::sample::{Column, Target},
};

/// For each feature, the share of the target's variation that it explains: near 0 for none, 1 for all.
/// It is 0 too where the rows are too few to tell.
pub fn explained_variation(tuning: &TuningRun) -> Vec<f64> {
    let columns = &tuning.dataset.features.columns;
    let mut rows = tuning.some_of(&tuning.split.train, (2_000_000 / columns.len()).clamp(1000, 5000), "association");
    // Rows with equal values must not keep the file's order, which may follow the target.
    tuning.random("association order").shuffle(&mut rows);
    let targets = Targets::new(tuning.target(), &rows);
    let explained = |column: &Column| {
        let (key, is_category): (&dyn Fn(usize) -> f64, bool) = match column {
            Column::Numbers(values) => (&|i| values[rows[i] as usize], false),
            Column::Categories(codes) => (&|i| f64::from(codes[rows[i] as usize]), true),
            // Vectors have no order to put the rows in.
            Column::Vectors(_) => return 0.0,
        };
        let mut order: Vec<(f64, usize)> = (0..rows.len()).map(|i| (key(i), i)).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let one_group =
            |a: usize, b: usize| tuning.groups.is_some_and(|of| of[rows[a] as usize] == of[rows[b] as usize]);
        let informative =
            |pair: &&[(f64, usize)]| (!is_category || pair[0].0 == pair[1].0) && !one_group(pair[0].1, pair[1].1);
        let pairs: Vec<[usize; 2]> = order.windows(2).filter(informative).map(|pair| [pair[0].1, pair[1].1]).collect();
        if pairs.len() * 2 < rows.len() { 0.0 } else { targets.explained(&pairs) }
    };
    parallel::map(columns, explained)
}

/// The targets of some rows: classes, or ranks so that no outlier decides.
struct Targets {
    values: Vec<f64>,
    /// The classes among them; 0 for ranks.
    classes: usize,
    /// The mean difference between two of them.
    by_chance: f64,
}

impl Targets {
    fn new(target: &Target, rows: &[u32]) -> Self {
        let mut values: Vec<f64> = rows.iter().map(|&row| target.of(row)).collect();
        let (ascending, count) = (sorted(values.iter().copied()), rows.len() as f64);
        let runs = ascending.chunk_by(|a, b| a == b).map(|run| run.len() as f64 / count);
        if let Target::Classes { .. } = target {
            return Self { values, classes: runs.clone().count(), by_chance: 1.0 - runs.map(|p| p * p).sum::<f64>() };
        }
        let rank = |value: f64| ascending.partition_point(|&v| v < value) + ascending.partition_point(|&v| v <= value);
        values.iter_mut().for_each(|value| *value = rank(*value) as f64 / (2.0 * count));
        Self { values, classes: 0, by_chance: (1.0 - runs.map(|p| p * p * p).sum::<f64>()) / 6.0 }
    }

    fn explained(&self, pairs: &[[usize; 2]]) -> f64 {
        let differences = pairs.iter().map(|&[a, b]| self.values[a] - self.values[b]);
        let expected = self.by_chance * pairs.len() as f64;
        // Even a perfect feature must pass from each class to the next once.
        let (seen, enough) = match self.classes {
            0 => (differences.map(|difference| difference * difference).sum::<f64>(), 4.0),
            classes => (
                differences.filter(|&difference| difference != 0.0).count().saturating_sub(classes - 1) as f64,
                15.0 + 3.0 * classes as f64,
            ),
        };
        if expected < enough { 0.0 } else { 1.0 - seen / expected }
    }
}
