//! A column of dates, whose order of day and month is never guessed: a feature, or `split.time`, which may be numbers.

use super::{
    Content, Context, DateOrder, FixableError, Profile, Raw,
    dates::{ORDERS, Written, is_date},
};
use crate::{Error, Result, basics::parallel, data::table::quoted};

/// The clock by which a time with an offset from UTC is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Clock {
    Utc,
    /// Its own, as it is written.
    Local,
}

/// Each row's time.
pub fn of(mut raw: Raw, order: Option<DateOrder>, context: &Context) -> Result<Vec<f64>, FixableError> {
    let profile = Profile::of(&raw, None, context);
    let is_missing = |word| profile.is_missing(word) || is_missing(&raw, word);
    if let Some(row) = raw.missing(is_missing).position(|missing| missing) {
        return Err(context.unplaceable(&raw, row).into());
    } else if profile.content == Content::Text {
        parse(&mut raw, 1.0, Clock::Utc, order, context)?;
    } else {
        profile.parse(&mut raw, context, "")?;
    }
    Ok(raw.cells.into_numbers())
}

fn is_missing(raw: &Raw, word: usize) -> bool {
    raw.na.among_numbers(&raw.word(word)) || raw.word(word) == "NaT"
}

/// Makes each date the time since 1970, in units of so many seconds. Gives the order of the parts, if only one fits.
pub fn parse(
    raw: &mut Raw,
    unit: f64,
    clock: Clock,
    order: Option<DateOrder>,
    context: &Context,
) -> Result<Option<DateOrder>> {
    raw.cells.spell_numbers();
    let counts = raw.cells.word_counts(0..raw.cells.len());
    // Each word's seconds in each order, or NaN. Words that are missing, or that no row holds any longer, fit every order.
    let read = |(word, &count): (usize, &u32)| {
        let written =
            Written::parse(&raw.word(word)).map(|date| if clock == Clock::Local { date.local() } else { date });
        let is_absent = count == 0 || (written.is_none() && is_missing(raw, word));
        let allowed = |tried: DateOrder| order.is_none_or(|given| given == tried);
        ORDERS.map(|tried| match written.and_then(|date| date.seconds(tried)) {
            _ if !allowed(tried) => f64::NAN,
            _ if is_absent => 0.0,
            seconds => seconds.unwrap_or(f64::NAN),
        })
    };
    let seconds = parallel::map_in_tasks(256, counts.iter().enumerate(), read);
    let misfits = |tried: usize| seconds.iter().filter(|word| word[tried].is_nan()).count();
    let best = (0..ORDERS.len()).min_by_key(|&tried| misfits(tried)).unwrap_or(0);
    if misfits(best) > 0 {
        let (place, text) = context.first(raw, |word| seconds[word][best].is_nan());
        let cause = if is_date(&text) { "has day and month in another order than expected" } else { "is not a date" };
        let help = "write dates in one way, such as 2024-01-31, 2024-01-31 18:30 or 31 Jan 2024";
        return Err(place.mark(Error::input(format!("{} {cause}", quoted(&text))).help(help)));
    }
    let fitting: Vec<usize> = (0..ORDERS.len()).filter(|&tried| misfits(tried) == 0).collect();
    let differs = |word: usize| fitting.iter().any(|&tried| seconds[word][tried] != seconds[word][best]);
    if (0..seconds.len()).any(differs) {
        let (place, text) = context.first(raw, differs);
        let orders: Vec<String> = fitting.iter().map(|&tried| format!("\"{}\"", ORDERS[tried])).collect();
        let cause = format!("{} is ambiguous: no date in the column tells day from month or year", quoted(&text));
        let help = format!("set data.date_order = {}, or write dates as 2024-01-31", orders.join(" or "));
        return Err(place.mark(Error::input(cause).help(help)));
    }
    let time = |word| if is_missing(raw, word) { f64::NAN } else { seconds[word][best] / unit };
    let times: Vec<f64> = (0..seconds.len()).map(time).collect();
    raw.cells.replace_words(&times);
    Ok((fitting.len() == 1).then_some(ORDERS[best]))
}
