//! One column's scaler without any one row, from a summary whose size does not grow with the rows.

use super::{
    column::{Dispersion, Summary, summarise},
    sums::{Scaler, Sums, pivot_of},
};
use crate::knn::settings::Scaling;

#[derive(Debug, Clone)]
pub struct LeaveOneOutScaler {
    scaling: Scaling,
    weight: f64,
    pivot: f64,
    whole: Sums,
    /// The one or two values that hold nearly all the variation, and the dispersion without each.
    dominant: Vec<(f64, Dispersion)>,
    /// Each rank that the scaler asks for, with the whole column's values of that rank and the next.
    ranks: Vec<(usize, [f64; 2])>,
}

impl LeaveOneOutScaler {
    pub fn new(values: &[f64], scaling: Scaling, weight: f64) -> Self {
        let pivot = pivot_of(values);
        let whole = values.iter().map(|&x| Sums::of_cell(x, pivot)).fold(Sums::default(), Sums::plus);
        let is_dominant = |&i: &usize| whole.dispersion_without(Sums::of_cell(values[i], pivot), pivot).is_none();
        let from_scratch = |i: usize| (values[i], summarise([&values[..i], &values[i + 1..]].concat()).observed);
        let dominant = (0..values.len()).filter(is_dominant).map(from_scratch).collect();
        let mut column = Self { scaling, weight, pivot, whole, dominant, ranks: Vec::new() };

        // Which ranks are asked for turns only on whether the cell that is left out is missing.
        let mut asked = Vec::new();
        for &x in [true, false].iter().filter_map(|&is_missing| values.iter().find(|x| x.is_nan() == is_missing)) {
            column.fit(x, |rank| {
                asked.push(rank);
                0.0
            });
        }
        asked.sort_unstable();
        asked.dedup();
        if !asked.is_empty() {
            let Summary { observed, mut ranked, .. } = summarise(values.to_vec());
            let pair = |rank: usize| (rank, [rank, (rank + 1).min(observed.count - 1)].map(&mut ranked));
            column.ranks = asked.into_iter().map(pair).collect();
        }
        column
    }

    /// The scaler of all rows but one whose value is `x`, with the column's weight in its factor.
    #[inline]
    pub fn without(&self, x: f64) -> Scaler {
        let scaler = self.fit(x, |rank| {
            let (_, [value, next]) = self.ranks.iter().find(|it| it.0 == rank).expect("`new` noted every rank");
            if x <= *value { *next } else { *value }
        });
        Scaler { factor: scaler.factor * self.weight, ..scaler }
    }

    #[inline]
    fn fit(&self, x: f64, ranked: impl FnMut(usize) -> f64) -> Scaler {
        let part = Sums::of_cell(x, self.pivot);
        let noted = || self.dominant.iter().find(|it| it.0 == x).expect("`new` noted every such value").1;
        let observed = self.whole.dispersion_without(part, self.pivot).unwrap_or_else(noted);
        Scaler::fit(Summary { observed, missing: self.whole.missing - part.missing, ranked }, self.whole, self.scaling)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::basics::Random;

    #[test]
    fn every_scaler_is_that_of_the_other_cells() {
        let mut random = Random::new(0, "one out");
        let kinds = [f64::NAN, 0.0, 1.0, 0.1, 0.3, -2.5, 7.0, 1e9];
        for round in 0..2000 {
            let values: Vec<f64> = (0..2 + round % 13).map(|_| kinds[random.below(1 + round % 8)]).collect();
            for scaling in [Scaling::ZScore, Scaling::MinMax, Scaling::Robust, Scaling::None] {
                let column = LeaveOneOutScaler::new(&values, scaling, 1.0);
                for (i, &x) in values.iter().enumerate() {
                    let others = summarise([&values[..i], &values[i + 1..]].concat());
                    let [found, expected] = [column.without(x), Scaler::fit(others, column.whole, scaling)];
                    assert_eq!(found.fill, expected.fill, "{values:?} without {x}");
                    assert!((found.factor / expected.factor - 1.0).abs() < 1e-9, "{values:?} without {x}");
                    assert!((found.centre - expected.centre).abs() * expected.factor < 1e-9, "{values:?} without {x}");
                }
            }
        }
    }
}
