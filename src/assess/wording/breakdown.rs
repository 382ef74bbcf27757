//! Where and when the predictions miss, in sentences.

use super::{Notation, capitalised, counted, listed, rough_percent, short, unmarked};
use crate::{
    assess::results::{ErrorBreakdown, Results, Segment},
    data::dataset::show_date,
};

/// What [`ErrorSummary::error`](crate::results::ErrorSummary::error) is called, and how it is written.
pub fn error_measure(results: &Results) -> (&'static str, Notation<'_>) {
    match results.classes.is_empty() {
        true => ("mean absolute error", Notation::Amount(&results.target_unit)),
        false => ("error rate", Notation::Percent),
    }
}

/// A time as the data has it. The time of day is shown only within a span of a few days.
pub fn time(value: f64, breakdown: &ErrorBreakdown) -> String {
    let Some(periods) = breakdown.periods.as_ref().filter(|periods| periods.is_calendar) else {
        return unmarked(short(value, 7));
    };
    let span = periods.all.first().zip(periods.all.last()).map_or(0.0, |(first, last)| last.to - first.from);
    show_date(if span > 10.0 { value.floor() } else { value })
}

/// Such as "from 2024-03-01 on".
pub fn period([from, to]: [f64; 2], breakdown: &ErrorBreakdown) -> String {
    let all = breakdown.periods.as_ref().map_or(&[][..], |periods| &periods.all);
    let [first, last] = [from, to].map(|end| time(end, breakdown));
    match () {
        () if first == last => format!("at {first}"),
        () if all.last().is_some_and(|period| to >= period.to) => format!("from {first} on"),
        () if all.first().is_some_and(|period| from <= period.from) => format!("up to {last}"),
        () => format!("from {first} to {last}"),
    }
}

/// Such as "“district” is “North”"; `None` for a segment that is only a period.
pub fn subset(segment: &Segment, breakdown: &ErrorBreakdown) -> Option<String> {
    if let Some([column, value]) = &segment.category {
        return Some(format!("“{column}” is “{value}”"));
    }
    let [low, high] = segment.area?;
    let written = |value: f64| short(value, 9);
    let name = |axis: usize| breakdown.map.as_ref().map_or(["east", "north"][axis], |map| &map.columns[axis]);
    Some(listed([1, 0].map(|axis| format!("“{}” is {} to {}", name(axis), written(low[axis]), written(high[axis])))))
}

/// One for each segment.
pub fn sentences(results: &Results) -> Vec<String> {
    let Some(breakdown) = &results.breakdown else { return Vec::new() };
    let (measure, notation) = error_measure(results);
    let sentence = |segment: &Segment| {
        let place = subset(segment, breakdown).map(|subset| format!("where {subset}"));
        let scope: Vec<String> = place.into_iter().chain(segment.period.map(|it| period(it, breakdown))).collect();
        let bias = segment.errors.bias.filter(|_| segment.is_biased).map(|bias| {
            let relative =
                segment.relative_bias.map(|it| format!(" ({})", rough_percent(it.abs()))).unwrap_or_default();
            let direction = if bias > 0.0 { "high" } else { "low" };
            format!("predictions are {}{relative} too {direction} on average, and ", notation.write(bias.abs()))
        });
        format!(
            "{}, {}the {measure} is {} on {}, against {} on the others.",
            capitalised(&scope.join(", ")),
            bias.unwrap_or_default(),
            notation.write(segment.errors.error),
            counted(segment.errors.rows, "held-out row"),
            notation.write(segment.others.error),
        )
    };
    breakdown.segments.iter().map(sentence).collect()
}
