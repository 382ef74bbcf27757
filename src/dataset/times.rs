//! A column of dates, whose order of day and month is never guessed: a feature, or `split.time`, which may be numbers.

use rayon::prelude::*;

use super::{
    DateOrder,
    context::{Context, Raw},
    dates::{ORDERS, SECONDS_IN_A_DAY, Written},
    numbers::{Content, Profile},
    refusal::Refusable,
};
use crate::{Error, Result, table::names::quoted};

/// Each row's time.
pub fn of(mut raw: Raw, order: Option<DateOrder>, context: &Context) -> Refusable<Vec<f64>> {
    let profile = Profile::of(&raw, None, context);
    if let Some(row) =
        raw.missing(|word| profile.is_missing(word) || is_missing(&raw, word)).position(|missing| missing)
    {
        return Err(context.unplaceable(&raw, row).into());
    }
    if profile.content != Content::Text {
        return Ok(profile.into_numbers(raw, context, "")?.0);
    }
    raw.cells.spell_numbers();
    let seconds = seconds_of_words(&raw, order, context)?.0;
    Ok(raw.cells.into_numbers(&seconds))
}

/// Each row's days since 1970, NaN where it has no date; and the order of the dates' parts, if only one fits.
pub fn days(mut raw: Raw, order: Option<DateOrder>, context: &Context) -> Result<(Vec<f64>, Option<DateOrder>)> {
    raw.cells.spell_numbers();
    let (seconds, order) = seconds_of_words(&raw, order, context)?;
    let days =
        |(word, seconds): (usize, &f64)| if is_missing(&raw, word) { f64::NAN } else { seconds / SECONDS_IN_A_DAY };
    let days: Vec<f64> = seconds.iter().enumerate().map(days).collect();
    Ok((raw.cells.into_numbers(&days), order))
}

fn is_missing(raw: &Raw, word: usize) -> bool {
    raw.na.among_numbers(&raw.word(word)) || raw.word(word) == "NaT"
}

fn seconds_of_words(raw: &Raw, order: Option<DateOrder>, context: &Context) -> Result<(Vec<f64>, Option<DateOrder>)> {
    let counts = raw.cells.word_counts();
    // Each word's seconds in each order, or NaN. Words that are missing, or that no row holds any longer, fit every order.
    let read = |(word, &count): (usize, &u32)| {
        let written = Written::parse(&raw.word(word));
        let is_absent = count == 0 || (written.is_none() && is_missing(raw, word));
        let allowed = |tried: DateOrder| order.is_none_or(|given| given == tried);
        ORDERS.map(|tried| match written.and_then(|date| date.seconds(tried)) {
            _ if !allowed(tried) => f64::NAN,
            _ if is_absent => 0.0,
            seconds => seconds.unwrap_or(f64::NAN),
        })
    };
    let seconds: Vec<[f64; 3]> = counts.par_iter().enumerate().map(read).collect();
    let misfits = |tried: usize| seconds.iter().filter(|word| word[tried].is_nan()).count();
    let best = (0..ORDERS.len()).min_by_key(|&tried| misfits(tried)).unwrap_or(0);
    if misfits(best) > 0 {
        let (place, text) = context.first(raw, |word| seconds[word][best].is_nan());
        let cause = if super::dates::is_date(&text) {
            "has its day and month in another order than expected"
        } else {
            "is no date"
        };
        let help = "write dates in one way, such as 2024-01-31, 2024-01-31 18:30 or 31 Jan 2024";
        return Err(Error::input(format!("{} {cause}", quoted(&text))).at(place).help(help));
    }
    let fitting: Vec<usize> = (0..ORDERS.len()).filter(|&tried| misfits(tried) == 0).collect();
    let differs = |word: usize| fitting.iter().any(|&tried| seconds[word][tried] != seconds[word][best]);
    if (0..seconds.len()).any(differs) {
        let (place, text) = context.first(raw, differs);
        let orders: Vec<String> = fitting.iter().map(|&tried| format!("\"{}\"", ORDERS[tried])).collect();
        return Err(Error::input(format!(
            "{} is ambiguous: no date in the column tells day from month or year",
            quoted(&text)
        ))
        .at(place)
        .help(format!("set data.date_order = {}, or write dates as 2024-01-31", orders.join(" or "))));
    }
    Ok((seconds.into_iter().map(|word| word[best]).collect(), (fitting.len() == 1).then_some(ORDERS[best])))
}
