//! A linear or logarithmic range for plotters. Its own ranges panic or hang on ends that are not finite, and lose their
//! ticks on very short ones, so it is given only ranges that it is sound on.

use std::ops::Range;

use plotters::{
    coord::{
        ranged1d::{DefaultFormatting, KeyPointHint},
        types::{RangedCoordf64, RangedCoordi64},
    },
    prelude::{IntoLogRange, LogCoord, Ranged},
};

/// Leaves room to subtract and pad the ends.
const LARGEST: f64 = 1e300;
/// The values that a logarithmic scale may span.
const LOGARITHMIC: Range<f64> = 1e-12..1e100;

/// The smallest and the largest of some values; 0 and 1 if there are none.
pub fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let values = values.into_iter().filter(|value| value.is_finite());
    values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0))
}

/// A finite range whose ends lie clearly apart.
#[derive(Debug, Clone, Copy)]
pub struct Scale {
    low: f64,
    high: f64,
    is_log: bool,
    marks: Marks,
}

/// Where ticks may stand.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Marks {
    Numbers,
    Counts,
    Dates,
}

/// Round values to mark on a scale.
pub(super) struct Ticks {
    pub values: Vec<f64>,
    /// From one to the next; `None` if they grow by factors.
    pub step: Option<f64>,
}

impl Scale {
    /// One that just holds these values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let (mut low, mut high) = extent(values.into_iter().map(|value| value.clamp(-LARGEST, LARGEST)));
        if high - low <= f64::max(1e-12 * high.abs(), 1.0 / LARGEST) {
            let margin = if high.abs() < 1e3 / LARGEST { 0.1 } else { 0.1 * high.abs() };
            low = if low == 0.0 { 0.0 } else { low - margin };
            high += margin;
        }
        Self { low, high, is_log: false, marks: Marks::Numbers }
    }

    /// One that just holds these counts.
    pub(super) fn of_counts(counts: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = extent(counts);
        let ends = if low < high { [low, high] } else { [(low - 1.0).max(0.0), high + 1.0] };
        Self { marks: Marks::Counts, ..Self::of(ends) }
    }

    /// One that just holds these days since 1970.
    pub(super) fn of_dates(days: impl IntoIterator<Item = f64>) -> Self {
        Self { marks: Marks::Dates, ..Self::of(days) }
    }

    /// About `most` ticks with their labels, if it is one of dates.
    pub(super) fn date_ticks(&self, most: usize) -> Option<Vec<(f64, String)>> {
        (self.marks == Marks::Dates).then(|| super::calendar::ticks(self.low, self.high, most))
    }

    /// `None` if its values do not allow it.
    pub(super) fn logarithmic(self) -> Option<Self> {
        [self.low, self.high].iter().all(|end| LOGARITHMIC.contains(end)).then_some(Self { is_log: true, ..self })
    }

    /// Adds room at each end, as a share of its length.
    pub(super) fn padded(self, before: f64, after: f64) -> Self {
        let Self { low, high, .. } = self;
        if self.is_log {
            Self { low: low / libm::pow(high / low, before), high: high * libm::pow(high / low, after), ..self }
        } else {
            Self { low: low - before * (high - low), high: high + after * (high - low), ..self }
        }
    }

    /// About `most` or fewer.
    pub(super) fn ticks(&self, most: usize) -> Ticks {
        if let Some(dates) = self.date_ticks(most) {
            return Ticks { values: dates.into_iter().map(|tick| tick.0).collect(), step: None };
        }
        if self.is_log && self.high > 6.0 * self.low { self.log_ticks(most) } else { self.linear_ticks(most) }
    }

    /// plotters finds them among whole multiples of a power of ten, which is exact at any size.
    fn linear_ticks(&self, most: usize) -> Ticks {
        let exponent = libm::log10(self.high - self.low).floor() - 2.0;
        let unit = libm::exp10(if self.marks == Marks::Counts { exponent.max(0.0) } else { exponent });
        let first = (self.low / unit - 1e-6).ceil() as i64;
        let last = (self.high / unit + 1e-6).floor() as i64;
        let mut multiples = RangedCoordi64::from(first..last).key_points(most.max(1) + 1);
        multiples
            .retain(|multiple| (first..=last).contains(multiple) && !(self.marks == Marks::Counts && *multiple < 0));
        let step = if let [first, second, ..] = multiples[..] { second - first } else { 10 };
        Ticks { values: multiples.iter().map(|&it| it as f64 * unit).collect(), step: Some(step as f64 * unit) }
    }

    /// plotters finds powers of ten, so it is asked once for each leading digit.
    fn log_ticks(&self, most: usize) -> Ticks {
        let with_digit = |&digit: &f64| {
            let range = self.low / digit * (1.0 - 1e-9)..self.high / digit * (1.0 + 1e-9);
            // From ten on, it would add points between the powers.
            let powers = LogCoord::from(range.log_scale()).key_points(most.clamp(1, 9));
            powers.into_iter().map(move |power| digit * power)
        };
        let with_digits = |digits: &[f64]| digits.iter().flat_map(with_digit).collect::<Vec<f64>>();
        let fitting = [&[1.0, 2.0, 5.0][..], &[1.0, 3.0]].into_iter().map(with_digits).find(|it| it.len() <= most);
        let mut values = fitting.unwrap_or_else(|| with_digits(&[1.0]));
        values.sort_by(f64::total_cmp);
        Ticks { values, step: None }
    }
}

impl Ranged for Scale {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, pixels: (i32, i32)) -> i32 {
        let inside = value.max(self.low).min(self.high);
        if self.is_log {
            LogCoord::from(self.range().log_scale()).map(&inside, pixels)
        } else {
            RangedCoordf64::from(self.range()).map(&inside, pixels)
        }
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() { Vec::new() } else { self.ticks(hint.max_num_points()).values }
    }

    fn range(&self) -> Range<f64> {
        self.low..self.high
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round() {
        assert_eq!(Scale::of([-7.0, 21.0]).ticks(6).values, [-5.0, 0.0, 5.0, 10.0, 15.0, 20.0]);
        assert_eq!(Scale::of_counts([0.0, 2.0]).padded(0.6, 0.0).ticks(8).values, [0.0, 1.0, 2.0]);
        let prices = Scale::of([18.0, 900.0]).logarithmic().unwrap();
        assert_eq!(prices.ticks(8).values, [20.0, 50.0, 100.0, 200.0, 500.0]);
    }

    #[test]
    fn any_two_values_give_a_few_ticks_within_the_scale() {
        let sizes =
            [0.0, 5e-324, 1e-299, 1e-17, 1e-11, 1.0, 1.0 + 1e-15, 1.0 + 2e-12, 1e15, 1e99, f64::MAX, f64::INFINITY];
        let values: Vec<f64> = sizes.into_iter().flat_map(|size| [size, -size]).chain([f64::NAN]).collect();
        for ends in values.iter().flat_map(|&a| values.iter().map(move |&b| [a, b])) {
            let linear = Scale::of(ends);
            for scale in [linear].into_iter().chain(linear.logarithmic()).map(|scale| scale.padded(0.1, 0.1)) {
                let pixels: Vec<i32> = scale.ticks(8).values.iter().map(|tick| scale.map(tick, (0, 1000))).collect();
                assert!((2..=10).contains(&pixels.len()) && pixels.is_sorted_by(|a, b| a < b), "{ends:?}: {pixels:?}");
                assert!(values.iter().all(|value| (0..=1000).contains(&scale.map(value, (0, 1000)))));
            }
        }
    }
}
