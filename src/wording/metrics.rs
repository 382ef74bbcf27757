//! What each metric is called, what it means, and how its values are written.

use super::{
    neighbors::cell,
    numbers::{UNDEFINED, amount, amount_among, fixed, in_unit, percent, ratio, short, significant},
};
use crate::{
    metrics::Metric,
    results::{Results, Value},
};

/// How one quantity's values are written.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Notation<'a> {
    /// A share, as a percentage.
    Percent,
    /// A score of about 0 to 1.
    Ratio,
    /// An amount in this unit.
    Amount(&'a str),
}

impl<'a> Notation<'a> {
    /// That of a metric.
    pub fn of(metric: Metric, results: &'a Results) -> Self {
        match metric {
            Metric::Accuracy | Metric::Error | Metric::BalancedAccuracy | Metric::Mape => Self::Percent,
            Metric::Mae | Metric::Rmse | Metric::MedianAe => Self::Amount(&results.target_unit),
            Metric::Mse => Self::Amount(""),
            _ => Self::Ratio,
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

    /// A gap between two values. That between two percentages is in points.
    pub fn difference(self, value: f64) -> String {
        if self == Self::Percent { percent(value).replace('%', " points") } else { self.write(value) }
    }

    /// Such as "83.3% to 99.9%".
    pub fn range(self, low: f64, high: f64) -> String {
        format!("{} to {}", self.write(low), self.write(high))
    }

    /// A mark on an axis whose marks are `step` apart, and reach the size `largest`.
    pub fn tick(self, value: f64, step: f64, largest: f64) -> String {
        let unit = self.unit();
        let factor = if unit == "%" { 100.0 } else { 1.0 };
        let (step, largest) = (step * factor, largest * factor);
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
    let word = metric.to_string();
    match metric {
        Metric::Error => "error rate".to_owned(),
        Metric::BalancedAccuracy => "balanced accuracy".to_owned(),
        Metric::RocAuc => "ROC AUC".to_owned(),
        Metric::Brier => "Brier score".to_owned(),
        Metric::MedianAe => "median error".to_owned(),
        Metric::R2 => "R²".to_owned(),
        Metric::F1 | Metric::Mcc | Metric::Mae | Metric::Rmse | Metric::Mse | Metric::Mape => word.to_uppercase(),
        _ => match word.split_once('-') {
            Some((score, average)) => format!("{average} {}", score.replace("f1", "F1")),
            None => word,
        },
    }
}

/// Which way is good.
pub fn direction(metric: Metric) -> &'static str {
    if metric.lower_is_better() { "lower is better" } else { "higher is better" }
}

/// What the metric measures, for someone who has not met it.
pub fn meaning(metric: Metric, results: &Results) -> String {
    use Metric::*;
    let over = match (metric, results.positive) {
        (Precision | Recall | F1, Some(class)) => format!("for “{}”", results.classes[class]),
        (PrecisionMicro | RecallMicro | F1Micro, _) => "with all classes pooled".to_owned(),
        (PrecisionWeighted | RecallWeighted | F1Weighted, _) => "averaged over the classes by their size".to_owned(),
        _ => "averaged over the classes".to_owned(),
    };
    let text = match metric {
        Precision | PrecisionMacro | PrecisionMicro | PrecisionWeighted => {
            return format!("how often a predicted class is the true one, {over}");
        }
        Recall | RecallMacro | RecallMicro | RecallWeighted => {
            return format!("the share of a class’s rows that are found, {over}");
        }
        F1 | F1Macro | F1Micro | F1Weighted => {
            return format!(
                "a score from 0 to 1 that is high only if few rows are missed and few are wrongly claimed, {over}"
            );
        }
        Accuracy => "the share of rows that get the right class",
        Error => "the share of rows that get a wrong class",
        BalancedAccuracy => "the share of a class’s rows that are found, with every class counting alike",
        Mcc => "the correlation of predicted and true classes: 0 is guessing and 1 is perfect",
        Kappa => "agreement with the truth beyond what chance gives: 0 is guessing and 1 is perfect",
        RocAuc => "the chance that a row of a class gets more of its votes than another row does: 0.5 is guessing",
        Brier => "how far the vote shares are from the truth: 0 is perfect",
        Mae => "the mean absolute error: how far off a prediction is on average",
        Rmse => "the root mean squared error: a typical error, with large ones counting for more",
        Mse => "the mean squared error, in the target’s units squared",
        MedianAe => "the error that half of the predictions stay within",
        Mape => "how far off a prediction is on average, as a share of the true value",
        R2 => "the share of the target’s variation that is explained: 0 is no better than the mean and 1 is perfect",
    };
    text.to_owned()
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
