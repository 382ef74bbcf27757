//! Which way a model errs on new rows: the bias of its values, or the recall of each class, beside what is usual for it.

use super::scores::Scored;
use crate::{
    assess::{
        results::{Bias, ClassRecall, Interval, defined},
        stats::{Bootstrap, fisher_exact, independent_units, weighted_mean},
    },
    basics::Random,
    deploy::conformal::{ResidualMoments, UsualErrors},
};

/// How often unchanged rows may have a bias or a recall named.
const FALSE_ALARM_RATE: f64 = 0.01;
/// The normal quantile for that rate, on two sides.
const Z: f64 = 2.576;
/// Enough rows make any change significant. It must also be this part of the errors' standard deviation, or of a class.
const LEAST_CHANGE: f64 = 0.05;

/// Of a single regression target.
pub fn bias(scored: Scored, usual: &UsualErrors) -> Option<Bias> {
    let Scored { target, rows, predictions, constraint } = scored;
    let errors: Vec<f64> = rows.iter().zip(&predictions.values).map(|(&row, value)| value - target.of(row)).collect();
    let Interval { value, low, high } =
        Bootstrap::new(target, rows, constraint, &mut Random::new(0, "bias")).mean(&errors)?;
    let has_changed = usual.residuals.is_none_or(|ResidualMoments { mean, sd, rows: usual_rows }| {
        // As with the score, few rows are taken to vary at least as much as so few usually do.
        let own = ((high - low) / (2.0 * 1.96)).max(sd / (rows.len() as f64).sqrt());
        let margin = Z * own.hypot(sd / (usual_rows as f64).sqrt());
        (value - mean) * value.signum() > margin.max(LEAST_CHANGE * sd)
    });
    let actual = weighted_mean(rows.iter().map(|&row| (target.of(row), target.sample_weight(row))));
    let is_positive = rows.iter().all(|&row| target.of(row) >= 0.0);
    Some(Bias {
        value,
        low,
        high,
        relative: defined(value / actual).filter(|_| is_positive),
        expected: usual.residuals.map(|it| it.mean),
        is_new: has_changed && (low > 0.0 || high < 0.0),
    })
}

/// Of each class that the rows have. `places` gives the place among `names` of each class of the model.
pub fn recalls(scored: Scored, names: &[String], places: &[u32], usual: &UsualErrors) -> Vec<ClassRecall> {
    let Scored { target, rows, predictions, constraint } = scored;
    let outcomes: Vec<_> =
        rows.iter().zip(&predictions.values).map(|(&row, &value)| [value, target.of(row), 1.0]).collect();
    let hits = UsualErrors::learn(&outcomes, names.len()).hits;
    let mut before = vec![[0; 2]; names.len()];
    places.iter().zip(&usual.hits).for_each(|(&place, &hits)| before[place as usize] = hits);
    // Rows of one group tell no more than one row may.
    let worth = constraint.groups().map_or(1.0, |_| independent_units(rows, constraint) as f64 / rows.len() as f64);
    let tests = hits.iter().filter(|it| it[1] > 0).count() as f64;
    let recall = |((class, now), before): ((&String, [u32; 2]), [u32; 2])| {
        let [expected, recall] = [before, now].map(|[right, all]| f64::from(right) / f64::from(all));
        let p_value = || fisher_exact([expected, recall], [before, now].map(|it| worth * f64::from(it[1])));
        let has_fallen = expected - recall >= LEAST_CHANGE && p_value() * tests < FALSE_ALARM_RATE;
        Some(ClassRecall {
            class: class.clone(),
            rows: now[1] as usize,
            recall: defined(recall)?,
            expected: defined(expected),
            has_fallen,
        })
    };
    names.iter().zip(hits).zip(before).filter_map(recall).collect()
}
