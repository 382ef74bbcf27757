//! Summaries of a list of numbers.

use crate::assess::results::Histogram;

/// The mean; NaN of nothing.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (count, sum) = values.into_iter().fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    sum / count
}

/// The mean of (value, weight) pairs; NaN of nothing.
pub fn weighted_mean(pairs: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    let (total, sum) =
        pairs.into_iter().fold((0.0, 0.0), |(total, sum), (value, weight)| (total + weight, sum + weight * value));
    sum / total
}

/// [`quantile`] for (value, weight) pairs in ascending order. A value stands at the middle of its weight.
pub fn weighted_quantile(ascending: &[(f64, f64)], probability: f64) -> f64 {
    let step = |pair: &[(f64, f64)]| (pair[0].1 + pair[1].1) / 2.0;
    let mut left = probability * ascending.windows(2).map(step).sum::<f64>();
    for pair in ascending.windows(2) {
        if left < step(pair) {
            return pair[0].0 + (pair[1].0 - pair[0].0) * (left / step(pair));
        }
        left -= step(pair);
    }
    ascending.last().map_or(f64::NAN, |last| last.0)
}

/// The median, found by reordering the values; NaN of nothing.
pub fn median(values: &mut [f64]) -> f64 {
    let count = values.len();
    if count == 0 {
        return f64::NAN;
    }
    let (below, &mut upper, _) = values.select_nth_unstable_by(count / 2, f64::total_cmp);
    if count % 2 == 1 { upper } else { (below.iter().copied().fold(f64::MIN, f64::max) + upper) / 2.0 }
}

/// The values that are not NaN, in ascending order.
pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The value that a share of the sorted values lies below, interpolated; NaN of nothing.
pub fn quantile(ascending: &[f64], probability: f64) -> f64 {
    let Some(last) = ascending.len().checked_sub(1) else { return f64::NAN };
    let place = probability * last as f64;
    let (low, high) = (ascending[place as usize], ascending[(place as usize + 1).min(last)]);
    low + (high - low) * place.fract()
}

/// The largest of 1, 2 and 5 times a power of ten that is no more than a positive `value`.
pub fn round_down(value: f64) -> f64 {
    let exponent = libm::log10(value).floor();
    let power = libm::exp10(exponent.abs());
    // Dividing by a whole power of ten gives the nearest number to the decimal.
    let times = |digit: f64| if exponent < 0.0 { digit / power } else { digit * power };
    [5.0, 2.0].into_iter().map(times).find(|&round| round <= value).unwrap_or(times(1.0))
}

/// At most `most` of the items, at even steps from the first to the last.
pub fn evenly_spaced<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    if items.len() <= most {
        return items.to_vec();
    }
    (0..most).map(|i| items[i * (items.len() - 1) / (most - 1)]).collect()
}

/// The values as z-scores of the first `train` of them, whose median imputes the missing ones.
pub fn z_scores(mut values: Vec<f64>, train: usize) -> Vec<f64> {
    let mut present: Vec<f64> = values[..train].iter().copied().filter(|value| !value.is_nan()).collect();
    let fill = if present.is_empty() { 0.0 } else { median(&mut present) };
    values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = fill);
    let Moments { mean, sd, .. } = Moments::of(&values[..train]);
    values.iter_mut().for_each(|value| *value = if sd > 0.0 { ((*value - mean) / sd).clamp(-1e9, 1e9) } else { 0.0 });
    values
}

/// The first three moments of the finite ones among some values.
#[derive(Debug, Clone, Copy)]
pub struct Moments {
    pub mean: f64,
    /// The population standard deviation.
    pub sd: f64,
    pub skew: f64,
}

impl Moments {
    pub fn of(values: &[f64]) -> Self {
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        // Offsets from one of the values make equal ones vary by exactly 0, and their scale keeps powers finite.
        let first = finite().next().unwrap_or(f64::NAN);
        let scale = finite().fold(f64::MIN_POSITIVE, |scale, value| scale.max((value - first).abs()));
        let offsets = || finite().map(|value| (value - first) / scale);
        let centre = mean(offsets());
        let sd = mean(offsets().map(|offset| (offset - centre).powi(2))).sqrt();
        let skew = if sd > 0.0 { mean(offsets().map(|offset| ((offset - centre) / sd).powi(3))) } else { 0.0 };
        Self { mean: first + centre * scale, sd: sd * scale, skew }
    }
}

/// Bins of one round width.
#[derive(Debug, Clone, Copy)]
pub struct HistogramBins {
    first: f64,
    width: f64,
    count: usize,
}

impl HistogramBins {
    /// Bins for these sorted values. Far outliers are left outside, so that they do not squeeze the rest into one bar.
    pub fn fitted_to(ascending: &[f64]) -> Self {
        let [min, low, high, max] = [0.0, 0.02, 0.98, 1.0].map(|probability| quantile(ascending, probability));
        let margin = (high - low) / 2.0;
        let (from, to) = if margin > 0.0 { (min.max(low - margin), max.min(high + margin)) } else { (min, max) };
        let wanted = (2 * ascending.len().isqrt()).clamp(6, 40) as f64;
        // A bin must be wide enough to tell its edges apart.
        let rough = if to > from { ((to - from) / wanted).max(to.abs() * 1e-12) } else { from.abs().max(1.0) / 10.0 };
        let power = libm::exp10(libm::log10(rough.max(1e-300)).floor());
        let width = [1.0, 2.0, 5.0].into_iter().find(|step| step * power >= rough).unwrap_or(10.0) * power;
        let first = (from / width).floor();
        Self { first, width, count: ((to / width).floor() - first) as usize + 1 }
    }

    /// The same with 0 in the middle of a bin, so that an exact prediction is not counted as one that is too high.
    pub fn centred_on_zero(self) -> Self {
        Self { first: self.first - 0.5, count: self.count + 1, ..self }
    }

    pub fn fill(&self, values: impl IntoIterator<Item = f64>) -> Histogram {
        let edges = (0..=self.count).map(|i| (self.first + i as f64) * self.width).collect();
        let mut histogram = Histogram { edges, counts: vec![0; self.count], below: 0, above: 0 };
        for value in values {
            match (value / self.width - self.first.fract()).floor() - self.first.trunc() {
                bin if bin < 0.0 => histogram.below += 1,
                bin if bin < self.count as f64 => histogram.counts[bin as usize] += 1,
                _ => histogram.above += 1,
            }
        }
        histogram
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn medians_and_quantiles_interpolate() {
        assert_eq!(median(&mut [9.0, 1.0, 4.0, 2.0]), 3.0);
        assert_eq!(median(&mut [9.0, 1.0, 4.0]), 4.0);
        assert_eq!([0.0, 0.25, 1.0].map(|probability| quantile(&[1.0, 2.0, 4.0, 9.0], probability)), [1.0, 1.75, 9.0]);
    }

    #[test]
    fn moments_survive_equal_and_huge_values() {
        assert_eq!(Moments::of(&[0.1, f64::NAN, 0.1, 0.1]).sd, 0.0);
        assert_eq!(Moments::of(&[-1e200, 1e200]).sd, 1e200);
    }

    #[test]
    fn an_outlier_does_not_squeeze_the_bins() {
        let values = sorted((0..200).map(f64::from).chain([1e9]));
        let histogram = HistogramBins::fitted_to(&values).fill(values);
        assert_eq!((histogram.edges[1], histogram.counts[0], histogram.above), (20.0, 20, 1));
    }

    #[test]
    fn exact_predictions_lie_in_the_middle_of_a_bin() {
        let values = [-3.0, -0.4, 0.0, 0.0, 0.0, 0.4, 2.9];
        let Histogram { edges, counts, below, above } =
            HistogramBins::fitted_to(&values).centred_on_zero().fill(values);
        assert_eq!((edges[3], edges[4], below + above), (-0.5, 0.5, 0));
        assert_eq!(counts, [1, 0, 0, 5, 0, 0, 1]);
    }

    #[test]
    fn every_value_is_counted_whatever_its_size() {
        for values in [vec![0.0], vec![7.0; 3], vec![1e100, 1.0000000000000002e100], vec![-1e-310, 1e-310]] {
            let histogram = HistogramBins::fitted_to(&values).fill(values.clone());
            assert_eq!(histogram.counts.iter().sum::<usize>(), values.len());
            assert!(histogram.edges.is_sorted_by(|a, b| a < b));
        }
    }
}
