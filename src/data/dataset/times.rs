//! A column of dates, whose order of day and month is never guessed for a feature or for `split.time`.

use super::{
    Content, Context, DateOrder, FixableError, Profile, Raw,
    date_columns::as_seconds,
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

/// Each row's time, and whether those are the seconds of dates.
pub fn of(mut raw: Raw, order: Option<DateOrder>, context: &Context) -> Result<(Vec<f64>, bool), FixableError> {
    let profile = Profile::of(&raw, None, context);
    let is_missing = |word| profile.is_missing(word) || is_missing(&raw, word);
    if let Some(row) = raw.missing(is_missing).position(|missing| missing) {
        return Err(context.unplaceable(&raw, row).into());
    } else if profile.content == Content::Text {
        parse(&mut raw, 1.0, Clock::Utc, order, context)?;
        return Ok((raw.cells.into_numbers(), true));
    }
    profile.parse(&mut raw, context, "")?;
    let seconds = as_seconds(raw.name(), raw.cells.numbers());
    Ok(seconds.map_or_else(|| (raw.cells.into_numbers(), false), |seconds| (seconds, true)))
}

/// The seconds of a column of dates that nobody asked for, and so cannot be asked about. Where several orders fit, it
/// takes and gives the one that leaves the shortest stretch without a date.
pub fn in_likeliest_order(
    raw: &Raw,
    order: Option<DateOrder>,
    context: &Context,
) -> Option<(Vec<f64>, Option<DateOrder>)> {
    let read = |order| {
        let mut raw = raw.clone();
        parse(&mut raw, 1.0, Clock::Utc, order, context).ok().map(|_| raw.cells.into_numbers())
    };
    let longest_gap = |seconds: &[f64]| {
        let mut sorted: Vec<f64> = seconds.iter().copied().filter(|it| !it.is_nan()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        sorted.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max)
    };
    read(order).map(|seconds| (seconds, None)).or_else(|| {
        let open = ORDERS.into_iter().filter(|_| order.is_none());
        let fitting = open.filter_map(|order| Some((read(Some(order))?, Some(order))));
        fitting.min_by(|a, b| longest_gap(&a.0).total_cmp(&longest_gap(&b.0)))
    })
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
