//! The drift of numbers: of their whole distribution and of each tail, and what it is in words.

use super::{Test, bin, changed, in_words, of_share, of_whole};
use crate::{
    assess::{
        results::DriftBin,
        stats::{Moments, kolmogorov_smirnov, sorted},
        wording::{amount, amount_among},
    },
    data::{
        dataset::{Feature, Storage},
        sample::Column,
    },
};

/// A tail is what lies beyond all but this share of the training rows.
const TAIL: f64 = 0.01;
/// The training quantiles at which the bins of a chart are cut.
const CUTS: [f64; 5] = [TAIL, 0.25, 0.5, 0.75, 1.0 - TAIL];

/// The values of one of a feature's marginal distributions, in training and in the new rows. Each side rises.
struct Samples<'a> {
    feature: &'a Feature,
    marginal: usize,
    sides: [Vec<f64>; 2],
}

/// None if one side has no value.
pub fn tests(feature: &Feature, marginal: usize, values: [Vec<f64>; 2], sizes: [f64; 2]) -> Vec<Test> {
    let rows = values.each_ref().map(Vec::len);
    let [old, mut new] = values.map(|values| sorted(values.into_iter().filter(|value| !value.is_nan())));
    if old.is_empty() || new.is_empty() {
        return Vec::new();
    }
    undo_rounding(&mut new, &old);
    let sizes = [(0, &old), (1, &new)].map(|(side, present)| sizes[side] * present.len() as f64 / rows[side] as f64);
    let samples = Samples { feature, marginal, sides: [old, new] };
    let difference = kolmogorov_smirnov([&samples.sides[0], &samples.sides[1]], sizes);
    let mut tests = vec![of_whole(difference, samples.summary(), samples.bins())];
    if !feature.kind.wraps_around() {
        let grown = samples.tails().into_iter().filter(|tail| tail.new > tail.training);
        tests.extend(
            grown.map(|it| of_share(&DriftBin { values: samples.named(&it.values), ..it }, samples.bins(), sizes)),
        );
    }
    tests
}

/// Makes a value that differs from one of training only as a 32-bit float does equal to it.
fn undo_rounding(new: &mut [f64], old: &[f64]) {
    for value in new.iter_mut() {
        let next = old.partition_point(|it| it < value);
        let around = old[next.saturating_sub(1)..old.len().min(next + 1)].iter().copied();
        let nearest = around.min_by(|a, b| (a - *value).abs().total_cmp(&(b - *value).abs()));
        *value = nearest.filter(|it| (it - *value).abs() <= f64::from(f32::EPSILON) * it.abs()).unwrap_or(*value);
    }
}

impl Samples<'_> {
    fn summary(&self) -> String {
        if self.feature.kind.wraps_around() {
            let most_grown =
                self.bins().into_iter().max_by(|a, b| (a.new - a.training).total_cmp(&(b.new - b.training)));
            return most_grown.as_ref().map(in_words).unwrap_or_default();
        }
        let [lower, median, upper] = [0.25, 0.5, 0.75].map(|it| self.quantiles(it));
        let shift = |[old, new]: [f64; 2]| new - old;
        let shown = |name: &str, both: [f64; 2]| changed(&self.named(name), both.map(|value| self.show(value)));
        if shift(lower) * shift(upper) < 0.0 {
            let range = |side: usize| format!("{} to {}", self.show(lower[side]), self.show(upper[side]));
            return changed(&self.named("middle half"), [0, 1].map(range));
        }
        let (name, quartile) =
            if shift(lower).abs() > shift(upper).abs() { ("lower quartile", lower) } else { ("upper quartile", upper) };
        if shift(quartile).abs() > 2.0 * shift(median).abs() {
            return shown(name, quartile);
        }
        match self.feature.kind.number_style().filter(|_| shift(median) == 0.0) {
            Some(style) => changed("mean", self.sides.each_ref().map(|it| amount(Moments::of(it).mean, &style.unit))),
            None => shown("median", median),
        }
    }

    fn tails(&self) -> [DriftBin; 2] {
        let [low, high] = [TAIL, 1.0 - TAIL].map(|it| self.quantiles(it)[0]);
        [
            bin(format!("below {}", self.show(low)), self.shares(|value| value < low)),
            bin(format!("above {}", self.show(high)), self.shares(|value| value > high)),
        ]
    }

    /// From low to high, without those that are empty on both sides.
    fn bins(&self) -> Vec<DriftBin> {
        let mut cuts = CUTS.map(|it| self.quantiles(it)[0]).to_vec();
        cuts.dedup();
        let last = cuts[cuts.len() - 1];
        let between = cuts.windows(2).map(|ends| {
            let values = format!("{} to under {}", self.show(ends[0]), self.show(ends[1]));
            bin(values, self.shares(|value| (ends[0]..ends[1]).contains(&value)))
        });
        let below = bin(format!("below {}", self.show(cuts[0])), self.shares(|value| value < cuts[0]));
        let top = bin(format!("{} or more", self.show(last)), self.shares(|value| value >= last));
        [below].into_iter().chain(between).chain([top]).filter(|it| it.training + it.new > 0.0).collect()
    }

    fn quantiles(&self, probability: f64) -> [f64; 2] {
        self.sides.each_ref().map(|values| values[(values.len() as f64 * probability) as usize])
    }

    fn shares(&self, is_in: impl Fn(f64) -> bool) -> [f64; 2] {
        self.sides
            .each_ref()
            .map(|values| values.iter().filter(|&&value| is_in(value)).count() as f64 / values.len() as f64)
    }

    /// These words, after the name of the marginal if the feature has several.
    fn named(&self, words: &str) -> String {
        if self.number().is_some() {
            return words.to_owned();
        }
        let name = self.feature.kind.marginal_name(self.marginal);
        format!("{}: {words}", name.unwrap_or_else(|| format!("coordinate {}", self.marginal + 1)))
    }

    fn show(&self, value: f64) -> String {
        let spread = Some(self.quantiles(0.75)[0] - self.quantiles(0.25)[0]).filter(|&spread| spread > 0.0);
        match self.number() {
            Some(number) if number.kind.number_style().is_none() || value.fract() == 0.0 => {
                number.show(&Column::Numbers(vec![value]), 0)
            }
            number => {
                amount_among(value, number.and_then(|it| it.kind.number_style()).map_or("", |it| &it.unit), spread)
            }
        }
    }

    /// The column whose numbers these are, if they are one's own.
    fn number(&self) -> Option<&Feature> {
        let [only] = self.feature.sources() else { return None };
        (only.kind.storage() == Storage::Numbers).then_some(only)
    }
}
