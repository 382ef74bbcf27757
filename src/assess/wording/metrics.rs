//! What each metric is called, what it means, and how its values are written.

use super::{
    neighbors::cell,
    numbers::{UNDEFINED, amount, amount_among, fixed, in_unit, percent, ratio, short, significant},
};
use crate::{
    assess::results::{Results, Scores, Value},
    data::sample::PairCost,
    tune::metrics::{ClassAverage, Formula, Metric, Unit},
};

/// How one quantity's values are written.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Notation<'a> {
    /// A fraction, as a percentage.
    Percent,
    /// A score of about 0 to 1.
    Ratio,
    /// An amount in this unit.
    Amount(&'a str),
}

impl<'a> Notation<'a> {
    /// That of a metric.
    pub fn of(metric: Metric, results: &'a Results) -> Self {
        Self::for_target(metric, &results.target_unit)
    }

    /// That of a metric, where the target has this unit.
    pub fn for_target(metric: Metric, unit: &'a str) -> Self {
        match metric.definition().unit {
            Unit::Percent => Self::Percent,
            Unit::Ratio => Self::Ratio,
            Unit::Target => Self::Amount(unit),
            Unit::Unnamed => Self::Amount(""),
        }
    }

    /// A value, to the digits that matter.
    pub fn write(self, value: impl Into<Option<f64>>) -> String {
        match (self, value.into()) {
            (_, None) => UNDEFINED.to_owned(),
            (Self::Percent, Some(value)) => percent(value),
            (Self::Ratio, Some(value)) => ratio(value),
            (Self::Amount(""), Some(value)) => significant(value, 4),
            (Self::Amount(unit), Some(value)) => amount(value, unit),
        }
    }

    /// Two values, with more digits if it takes more to tell them apart.
    pub fn apart(self, values: [f64; 2]) -> [String; 2] {
        let usual = values.map(|value| self.write(value));
        let longer =
            (4..=12).map(|digits| values.map(|value| in_unit(value, self.unit(), |value| significant(value, digits))));
        // "$40" and "$40.00" are not apart.
        let number = |text: &str| text.replace(self.unit(), "").replace(',', "").parse::<f64>();
        [usual.clone()].into_iter().chain(longer).find(|[a, b]| number(a) != number(b)).unwrap_or(usual)
    }

    fn unit(self) -> &'a str {
        match self {
            Self::Percent => "%",
            Self::Ratio => "",
            Self::Amount(unit) => unit,
        }
    }

    /// A difference between two values. That between two percentages is in points.
    pub fn difference(self, value: f64) -> String {
        if self == Self::Percent { percent(value).replace('%', " points") } else { self.write(value) }
    }

    /// Such as "83.3% to 99.9%".
    pub fn range(self, low: f64, high: f64) -> String {
        let [low, high] = self.apart([low, high]);
        format!("{low} to {high}")
    }

    /// A value, with its confidence interval in brackets if it has one.
    pub fn with_interval(self, value: f64, interval: Option<[f64; 2]>) -> String {
        let interval = interval.map(|[low, high]| format!(" (95% confidence interval {})", self.range(low, high)));
        self.write(value) + &interval.unwrap_or_default()
    }

    /// A tick on an axis whose ticks are `step` apart, and reach the size `largest`.
    pub fn tick(self, value: f64, step: f64, largest: f64) -> String {
        let unit = self.unit();
        let factor = if unit == "%" { 100.0 } else { 1.0 };
        let step = step * factor;
        let largest = largest * factor;
        let decimals = |step: f64| (-(libm::log10(step) + 1e-6).floor()).max(0.0) as usize;
        let multiple = [(1e9, "B"), (1e6, "M"), (1e3, "k")]
            .into_iter()
            .find(|&(size, _)| largest >= f64::max(size, 1e4) && step >= size / 10.0);
        in_unit(value, unit, |value| match multiple {
            _ if value.abs() < step * 1e-6 => "0".to_owned(),
            _ if largest >= 1e12 || step < 1e-6 => short(value, decimals(step / largest) + 1),
            Some((size, letter)) => format!("{}{letter}", fixed(value / size, decimals(step / size))),
            None => fixed(value, decimals(step)),
        })
    }
}

/// The metric's name within a sentence.
pub fn name(metric: Metric) -> String {
    metric.label()
}

/// Which way is good.
pub fn direction(metric: Metric) -> &'static str {
    if metric.lower_is_better() { "lower is better" } else { "higher is better" }
}

/// What the metric measures, for someone who has not met it.
pub fn meaning(metric: Metric, results: &Results) -> String {
    let meaning = metric.definition().meaning;
    if metric == Metric::Cost {
        let named = results.classes.iter().zip(&results.costs).filter(|pair| *pair.1 != 1.0);
        let named = named.map(|(class, &cost)| format!("{} for “{class}”", super::short(cost, 6)));
        let costs: Vec<_> = named.chain(results.costs.contains(&1.0).then(|| "1 for any other class".into())).collect();
        let costs = if costs.len() > 1 { super::listed_up_to(6, costs) } else { "1".to_owned() };
        let pair = |it: &PairCost| {
            let [actual, predicted] = [it.actual, it.predicted].map(|class| &results.classes[class as usize]);
            format!("{} for taking “{actual}” as “{predicted}”", super::short(it.cost, 6))
        };
        let pairs = Some(super::listed_up_to(6, results.pair_costs.iter().map(pair)))
            .filter(|_| !results.pair_costs.is_empty());
        return match pairs {
            Some(pairs) => format!("{meaning}: {pairs}. Any other mistake costs {costs}"),
            None => format!("{meaning}, where misclassifying a row costs {costs}"),
        };
    }
    let Formula::PerClass(_, average) = metric.formula() else { return meaning.to_owned() };
    match (average, results.positive) {
        (ClassAverage::Positive, Some(class)) => format!("{meaning}, for “{}”", results.classes[class]),
        (ClassAverage::Positive, None) | (ClassAverage::Macro, _) => format!("{meaning}, averaged over the classes"),
        (ClassAverage::TrueClasses, _) => format!("{meaning}, with every class weighted equally"),
        (ClassAverage::Weighted, _) => format!("{meaning}, averaged over the classes by their support"),
    }
}

/// One of these scores, as it is written.
pub fn written_score(scores: &Scores, metric: Metric, results: &Results) -> String {
    Notation::of(metric, results).write(scores.get(&metric).copied().flatten())
}

/// A candidate's cross-validated score.
pub fn cv_score(results: &Results, candidate: usize, metric: Metric) -> Option<f64> {
    results.candidates.get(candidate)?.cv.get(&metric)?.score
}

/// A value of the target that was computed, not read.
pub fn target_amount(value: f64, results: &Results) -> String {
    amount_among(value, &results.target_unit, results.data.target_spread.map(|spread| spread.sd))
}

/// A predicted class or value.
pub fn predicted(value: &Value, results: &Results) -> String {
    match value {
        Value::Number(number) => target_amount(*number, results),
        _ => cell(value, ""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_that_differ_are_written_differently() {
        assert_eq!(Notation::Amount("").apart([0.408_12, 0.408_14]), ["0.40812", "0.40814"]);
        assert_eq!(Notation::Amount("$").apart([40.0, 40.001]), ["$40.000", "$40.001"]);
        assert_eq!(Notation::Percent.apart([0.9, 0.899_96]), ["90.000%", "89.996%"]);
        assert_eq!(Notation::Ratio.apart([0.5, 0.25]), ["0.500", "0.250"]);
        assert_eq!(Notation::Ratio.apart([0.5, 0.5]), ["0.500", "0.500"]);
    }
}
