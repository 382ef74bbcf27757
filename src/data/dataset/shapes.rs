//! Which columns of numbers are a location or cyclic, going by their names and values.

use super::{
    Dataset, Guess, Remedy,
    kinds::location::{BOUNDS, NAMES},
    usable::words_of,
};
use crate::data::table::quoted;

/// How the names of cyclic numbers end, without their spaces; and the periods.
const CYCLES: [(&[&str], f64); 6] = [
    (&["hour", "hourofday", "hr"], 24.0),
    (&["weekday", "dayofweek", "dow", "wday"], 7.0),
    (&["month", "monthofyear", "mnth"], 12.0),
    (&["weekofyear"], 53.0),
    (&["dayofyear", "doy", "yday"], 366.0),
    (&["direction", "winddir", "bearing", "heading", "azimuth"], 360.0),
];

/// A column of plain numbers: its name, the words of that, and its least and largest value.
type Span<'a> = (&'a String, Vec<String>, [f64; 2]);

pub fn guesses(dataset: &Dataset) -> Vec<Guess> {
    let mut spans = Vec::new();
    for (feature, values) in dataset.quantities() {
        let ends = [f64::min, f64::max].map(|pick| values.iter().copied().fold(f64::NAN, pick));
        spans.push((&feature.name, words_of(&feature.name), ends));
    }
    location(&spans).into_iter().chain(spans.iter().filter_map(cycle)).collect()
}

/// The only pair of names that differ in nothing but the words for latitude and longitude.
fn location(spans: &[Span]) -> Option<Guess> {
    let named = |words: &[&str], most: f64| {
        let mut found = spans.iter().filter(|span| span.1.iter().any(|word| words.contains(&word.as_str())));
        let (name, all, ends) = found.next().filter(|_| found.next().is_none())?;
        let others: Vec<&String> = all.iter().filter(|word| !words.contains(&word.as_str())).collect();
        ends.iter().all(|end| end.abs() <= most).then_some(((*name).clone(), others))
    };
    let north = named(NAMES[0], BOUNDS[0])?;
    let east = named(NAMES[1], BOUNDS[1])?;
    let reason = format!("{} and {} look like a latitude and a longitude", quoted(&north.0), quoted(&east.0));
    (north.1 == east.1).then_some(Guess { remedy: Remedy::Location([north.0, east.0]), reason, column: None })
}

/// The period of a number whose name has these words, if that says that it wraps around.
pub fn named_period(words: &[String]) -> Option<f64> {
    let is_named = |ends: &[&str]| (0..words.len()).any(|from| ends.contains(&words[from..].concat().as_str()));
    Some(CYCLES.iter().find(|cycle| is_named(cycle.0))?.1)
}

/// The values must come near both ends of the period, or wrapping changes little and the name may mean a quantity.
fn cycle((name, words, [least, largest]): &Span) -> Option<Guess> {
    let period = named_period(words)?;
    let is_rate = words.iter().any(|word| ["per", "last", "past", "a"].contains(&word.as_str()));
    let fills_period = *least >= 0.0 && *largest <= period && largest - least >= 0.85 * period;
    let reason = format!("{} looks like a number that wraps around at {period}", quoted(name));
    (fills_period && !is_rate).then(|| Guess::new(name, Remedy::Cyclic((*name).clone(), period), reason))
}
