//! Numbers such as -200 or 999 that were written for "no value". A code is spelled like one, recurs, and lies apart
//! from the column's other values.

use super::Dataset;
use crate::{
    basics::parallel,
    data::{sample::Task, table::number},
};

/// Fewer rows may be a typing error, or a price.
const FEWEST_ROWS: usize = 3;
/// How many times the range of the other values a code lies from them. Real values are far more often 0 or 99 than -99.
const GAP_IF_NEGATIVE: f64 = 2.0;
const GAP_OTHERWISE: f64 = 5.0;
/// So many distinct values show how closely a measurement's values lie.
const LOWEST_VALUES: usize = 10;

/// The limits of the usual integer types.
const INTEGER_LIMITS: [f64; 7] = [-32767.0, -32768.0, 32767.0, 65535.0, -2147483648.0, 2147483647.0, 4294967295.0];

/// A value of one column that seems to stand for none.
#[derive(Debug, Clone, PartialEq)]
pub struct MissingCode {
    pub column: String,
    /// As `data.missing_values` would list it.
    pub value: String,
    pub rows: usize,
}

/// The codes in a regression's target. 0 is none there, as claims and sales are often 0 or else large.
pub fn in_target(dataset: &Dataset) -> Vec<MissingCode> {
    let targets = dataset.schema.target_names().enumerate().filter(|_| dataset.target.task() == Task::Regression);
    let mut codes =
        parallel::map(targets, |(column, name)| in_column(name, &dataset.target.values(column), None)).concat();
    codes.retain(|code| code.value != "0");
    codes
}

/// The codes in the features that are quantities or cyclic.
pub fn in_features(dataset: &Dataset) -> Vec<MissingCode> {
    let mut codes = parallel::map(dataset.quantities(), |(feature, values)| in_column(&feature.name, values, None));
    codes.push(dataset.codes_in_cycles.clone());
    codes.concat()
}

/// The codes among a column's numbers, which wrap around after any `period`.
pub(super) fn in_column(name: &str, values: &[f64], period: Option<f64>) -> Vec<MissingCode> {
    // The range of the values that are not spelled like codes, and those outside it that are.
    let mut low = f64::INFINITY;
    let mut high = f64::NEG_INFINITY;
    let mut suspects: Vec<(f64, usize)> = Vec::new();
    for &value in values {
        if (low..=high).contains(&value) || value.is_nan() {
            continue;
        } else if let Some((_, rows)) = suspects.iter_mut().find(|(suspect, _)| *suspect == value) {
            *rows += 1;
        } else if is_spelled_like_a_code(value) {
            suspects.push((value, 1));
        } else {
            low = low.min(value);
            high = high.max(value);
        }
    }
    let lies_apart = |value: f64| {
        let gap = (low - value).max(value - high);
        let lowest_span = || span_of_lowest(values, low);
        if let Some(period) = period.filter(|&period| high - low <= period) {
            // The others lie within one period, and this does not. But a cycle's start may be written as 0 and as its end.
            gap > 0.0 && high - low + gap >= period && value != 0.0
        } else if value < 0.0 {
            // No quantity that is otherwise never negative has one negative value, well below its smallest steps.
            gap >= GAP_IF_NEGATIVE * (high - low) || (low > 0.0 && lowest_span().is_some_and(|span| gap > span))
        } else {
            gap >= GAP_OTHERWISE * (high - low) && (value != 0.0 || lowest_span().is_some())
        }
    };
    suspects.retain(|&(value, rows)| rows >= FEWEST_ROWS && low < high && lies_apart(value));
    suspects.sort_by(|a, b| a.0.total_cmp(&b.0));
    let code = |(value, rows)| MissingCode { column: name.to_owned(), value: number::as_label(value), rows };
    suspects.into_iter().map(code).collect()
}

/// 0, -1, -9, 99, -999.9, 998, 777, -200 and the like.
fn is_spelled_like_a_code(value: f64) -> bool {
    if [0.0, -1.0, -9.0].contains(&value) || INTEGER_LIMITS.contains(&value) {
        return true;
    } else if value.abs() < 77.0 || (value * 100.0 - (value * 100.0).round()).abs() > 0.25 {
        return false;
    }
    let digits = number::as_label(value.abs()).replace('.', "");
    let repeats = |digit: char| digits.chars().all(|other| other == digit);
    let is_round = value <= -100.0 && digits.trim_end_matches('0').len() == 1;
    let ends_nines = digits.starts_with('9') && ["7", "8"].contains(&digits.trim_start_matches('9'));
    repeats('9') || repeats('8') || repeats('7') || ends_nines || is_round
}

/// The range of the lowest distinct values from `low` on, if there are [`LOWEST_VALUES`].
fn span_of_lowest(values: &[f64], low: f64) -> Option<f64> {
    let mut lowest: Vec<f64> = Vec::new();
    for &value in values.iter().filter(|&&value| value >= low) {
        if let Err(place @ ..LOWEST_VALUES) = lowest.binary_search_by(|known| known.total_cmp(&value)) {
            lowest.insert(place, value);
            lowest.truncate(LOWEST_VALUES);
        }
    }
    Some(lowest.get(LOWEST_VALUES - 1)? - low)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The codes among 100 values from `from` in steps of `step`, and three rows of each further one.
    fn codes(from: f64, step: f64, further: &[f64]) -> Vec<String> {
        codes_in_cycle(from, step, further, None)
    }

    fn codes_in_cycle(from: f64, step: f64, further: &[f64], period: Option<f64>) -> Vec<String> {
        let values: Vec<f64> = (0..100).map(|i| from + step * f64::from(i)).chain(further.repeat(3)).collect();
        let reversed: Vec<f64> = values.iter().rev().copied().collect();
        assert_eq!(in_column("x", &values, period), in_column("x", &reversed, period));
        in_column("x", &values, period).into_iter().map(|code| code.value).collect()
    }

    #[test]
    fn a_code_is_spelled_like_one_and_lies_apart() {
        assert_eq!(codes(-2.0, 0.5, &[-200.0]), ["-200"]);
        assert_eq!(codes(2.0, 15.0, &[-200.0]), ["-200"]);
        assert_eq!(codes(18.0, 1.0, &[-1.0, 998.0, 999.0]), ["-1", "998", "999"]);
        assert_eq!(codes(1900.0, 1.0, &[0.0]), ["0"]);
        assert_eq!(codes(0.5, 0.1, &[f64::from(-999.9_f32), 65535.0]), ["-999.9", "65535"]);
    }

    #[test]
    fn a_code_in_a_cycle_lies_outside_the_period_that_holds_the_other_values() {
        let degrees = Some(360.0);
        assert_eq!(codes_in_cycle(3.6, 3.6, &[-9.0, 0.0, 99.0, 999.0], degrees), ["-9", "999"]);
        assert_eq!(codes_in_cycle(10.0, 0.1, &[-9.0, 99.0], degrees), [""; 0]);
        // These count on past the period, as the hours of a year do.
        assert_eq!(codes_in_cycle(1.0, 8.0, &[-999.0, 999.0], degrees), ["-999"]);
    }

    #[test]
    fn real_values_are_no_codes() {
        let real = [
            (0.0, 1.0, -1.0),
            (0.0, 3.0, 999.0),
            (100.0, 7.0, 0.0),
            (0.5, 0.1, -213.0),
            (0.5, 0.1, 1000.0),
            (-90.0, 2.0, -200.0),
            (1.0, 0.0, 99.0),
        ];
        for (from, step, further) in real {
            assert_eq!(codes(from, step, &[further]), [""; 0], "{further} beside {from}");
        }
    }
}
