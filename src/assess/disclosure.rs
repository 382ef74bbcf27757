//! Under `report.rows = false`, keeps summaries from giving away a single row: figures that may be one row's own are
//! rounded, and counts have a minimum.

use super::{TuningRun, stats::Moments};
use crate::{
    assess::results::{Histogram, Results, Spread},
    data::sample::{Column, Target},
};

/// The fewest rows that a category, a band or a mean may stand for.
pub const FEWEST_ROWS: usize = 5;

/// Rounds to the largest power of ten within half of some values' standard deviation.
#[derive(Clone, Copy)]
pub struct Rounding(f64);

impl Rounding {
    pub fn of(values: &[f64]) -> Self {
        Self(libm::log10(Moments::of(values).sd / 2.0).floor())
    }

    pub fn nearest(self, value: f64) -> f64 {
        self.by(value, f64::round)
    }

    pub fn outwards(self, [low, high]: [f64; 2]) -> [f64; 2] {
        [self.by(low, f64::floor), self.by(high, f64::ceil)]
    }

    fn by(self, value: f64, round: fn(f64) -> f64) -> f64 {
        // Dividing by a whole power of ten gives the nearest number to the decimal.
        let power = libm::exp10(self.0.abs());
        let rounded = if self.0 < 0.0 { round(value * power) / power } else { round(value / power) * power };
        if rounded.is_finite() { rounded + 0.0 } else { value }
    }

    fn spread(self, spread: &mut Spread) {
        [spread.min, spread.max] = self.outwards([spread.min, spread.max]);
        spread.median = self.nearest(spread.median);
    }
}

pub fn limit(tuning: &TuningRun, results: &mut Results) {
    if tuning.recipe.report_rows {
        return;
    }
    for (feature, column) in results.features.iter_mut().zip(&tuning.dataset.features.columns) {
        feature.commonest.retain(|value| value.rows >= FEWEST_ROWS);
        if column.rows() - feature.missing < FEWEST_ROWS {
            (feature.mean, feature.spread) = (None, None);
        } else if let (Some(spread), Column::Numbers(values)) = (&mut feature.spread, column) {
            Rounding::of(values).spread(spread);
        }
    }
    let Target::Values(values) = tuning.target() else { return };
    let rounding = Rounding::of(values);
    results.data.target_spread.iter_mut().for_each(|spread| rounding.spread(spread));
    results.data.target_histogram = results.data.target_histogram.take().and_then(without_thin_tails);
    for residuals in results.diagnostics.iter_mut().flat_map(|diagnostics| &mut diagnostics.residuals) {
        residuals.by_size.retain(|band| band.rows >= FEWEST_ROWS);
        for band in &mut residuals.by_size {
            [band.from, band.to] = rounding.outwards([band.from, band.to]);
            band.predicted_range = rounding.outwards(band.predicted_range);
        }
    }
}

/// Counts the outer bins that hold few rows among the outliers; `None` if that leaves no bin.
fn without_thin_tails(Histogram { edges, counts, below, above }: Histogram) -> Option<Histogram> {
    let is_full = |&count: &usize| count >= FEWEST_ROWS;
    let (first, end) = (counts.iter().position(is_full)?, counts.iter().rposition(is_full)? + 1);
    Some(Histogram {
        edges: edges[first..=end].to_vec(),
        counts: counts[first..end].to_vec(),
        below: below + counts[..first].iter().sum::<usize>(),
        above: above + counts[end..].iter().sum::<usize>(),
    })
}
