//! What one number column's scaler learns: first the median that imputes its missing values, then a centre and a spread.

use crate::knn::settings::Scaling;

/// The count, mean and sum of squared deviations of some numbers.
#[derive(Debug, Clone, Copy, Default)]
pub struct Dispersion {
    pub count: usize,
    pub mean: f64,
    pub squares: f64,
}

impl Dispersion {
    /// Summing differences from the first value makes a constant column's squares exactly 0.
    pub fn of(values: &[f64]) -> Self {
        let Some(&first) = values.first() else { return Self::default() };
        let mean = first + sum(values, |x| x - first) / values.len() as f64;
        Self { count: values.len(), mean, squares: sum(values, |x| (x - mean) * (x - mean)) }
    }

    fn with_copies(self, value: f64, copies: usize) -> Self {
        let count = self.count + copies;
        let step = value - self.mean;
        if copies == 0 {
            return self;
        }
        let share = copies as f64 / count as f64;
        Self { count, mean: self.mean + step * share, squares: self.squares + step * step * share * self.count as f64 }
    }
}

/// In eight lanes, so that it vectorises.
fn sum(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let (eights, rest) = values.as_chunks::<8>();
    let mut lanes = [0.0; 8];
    for eight in eights {
        (0..8).for_each(|i| lanes[i] += term(eight[i]));
    }
    lanes.iter().sum::<f64>() + rest.iter().map(|&x| term(x)).sum::<f64>()
}

/// What a scaler needs to know of a column.
pub struct Summary<F> {
    /// Of those that are not missing.
    pub observed: Dispersion,
    pub missing: usize,
    /// Gives the observed value of a rank, from 0.
    pub ranked: F,
}

impl<F: FnMut(usize) -> f64> Summary<F> {
    /// The value that imputes the missing ones; 0 if all are missing.
    pub fn median(&mut self) -> f64 {
        match self.observed.count {
            0 => 0.0,
            count if count % 2 == 1 => (self.ranked)(count / 2),
            count => ((self.ranked)(count / 2 - 1) + (self.ranked)(count / 2)) / 2.0,
        }
    }

    /// The centre, and 1 over the spread, once the missing cells hold `fill`.
    #[inline]
    pub fn centre_and_factor(&mut self, scaling: Scaling, fill: f64) -> (f64, f64) {
        let all = self.observed.with_copies(fill, self.missing);
        let deviation = (all.squares / all.count as f64).sqrt();
        let (centre, spread) = match scaling {
            Scaling::None => (0.0, 1.0),
            Scaling::MinMax => {
                let least = self.quantile(0.0, fill);
                (least, self.quantile(1.0, fill) - least)
            }
            Scaling::Robust => {
                let range = self.quantile(0.75, fill) - self.quantile(0.25, fill);
                (self.quantile(0.5, fill), if range > 0.0 { range } else { deviation })
            }
            _ => (all.mean, deviation),
        };
        (centre, if spread > 1e-300 { 1.0 / spread } else { 1.0 })
    }

    /// Interpolated linearly. The filled cells lie in the middle of the observed ones.
    fn quantile(&mut self, share: f64, fill: f64) -> f64 {
        let lower_half = self.observed.count / 2;
        let missing = self.missing;
        let place = share * (self.observed.count + missing - 1) as f64;
        let mut at = |rank: usize| match rank.checked_sub(lower_half) {
            None => (self.ranked)(rank),
            Some(beyond) if beyond < missing => fill,
            Some(_) => (self.ranked)(rank - missing),
        };
        let below = at(place as usize);
        if place.fract() == 0.0 { below } else { below + (at(place as usize + 1) - below) * place.fract() }
    }
}

/// Of a column's cells, in any order.
pub fn summarise(mut values: Vec<f64>) -> Summary<impl FnMut(usize) -> f64> {
    let rows = values.len();
    values.retain(|x| !x.is_nan());
    Summary {
        observed: Dispersion::of(&values),
        missing: rows - values.len(),
        ranked: move |rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1,
    }
}
