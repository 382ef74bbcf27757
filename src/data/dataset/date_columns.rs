//! The columns that say when each row came about: dates, years, or a year with its month and day.

use jiff::civil::Date;

use super::{
    Dataset, DateOrder, UnusedColumn,
    dates::{self, SECONDS_IN_A_DAY, Written},
    usable::{self, name_has, words_of},
};
use crate::data::table::number::shortest;

const YEAR_WORDS: [&str; 2] = ["year", "yr"];
const MONTH_WORDS: [&str; 4] = ["month", "mnth", "mon", "mo"];
const DAY_WORDS: [&str; 1] = ["day"];
const DATE_WORDS: [&str; 5] = ["date", "datum", "datetime", "time", "timestamp"];
/// Such a date is a property of the row, and new rows have early ones as well as late ones.
const ORIGIN_WORDS: [&str; 6] = ["birth", "birthdate", "birthday", "born", "dob", "built"];
const YEARS: std::ops::Range<f64> = 1500.0..2200.0;

/// A time for each row.
#[derive(Debug, Clone, PartialEq)]
pub struct DateColumn {
    /// The column that holds them, or those of the year, the month and perhaps the day.
    pub columns: Vec<String>,
    /// Seconds since 1970 if `is_calendar`, and else the numbers as written. NaN where one is missing.
    pub values: Vec<f64>,
    /// Whether they are dates.
    pub is_calendar: bool,
    /// The order of day, month and year that they were taken to have, if several fit.
    pub order: Option<DateOrder>,
}

impl DateColumn {
    /// Its columns' names as one.
    pub fn name(&self) -> String {
        self.columns.join("/")
    }

    /// One of its values as text; empty if it is missing.
    pub fn show(&self, value: f64) -> String {
        match value {
            _ if value.is_nan() => String::new(),
            seconds if self.is_calendar => dates::show(seconds / SECONDS_IN_A_DAY),
            number => shortest(number),
        }
    }

    /// Whether its first column would do as `split.time`: no value is missing, and a year stands for several.
    pub fn can_be_split_time(&self) -> bool {
        const THREE_YEARS: f64 = 3.0 * 366.0 * SECONDS_IN_A_DAY;
        let [first, last] = [f64::min, f64::max].map(|pick| self.values.iter().copied().fold(f64::NAN, pick));
        !self.values.iter().any(|value| value.is_nan()) && (self.columns.len() == 1 || last - first > THREE_YEARS)
    }

    /// Whether it orders nearly all rows in time. A time of day does not.
    fn orders_rows(&self) -> bool {
        let known = || self.values.iter().filter(|value| !value.is_nan());
        let is_clock = self.is_calendar && known().all(|seconds| seconds.abs() <= SECONDS_IN_A_DAY);
        let varies = known().zip(known().skip(1)).any(|(a, b)| a != b);
        10 * known().count() >= 9 * self.values.len() && varies && !is_clock && !name_has(&self.name(), &ORIGIN_WORDS)
    }
}

pub fn is_named_as_date(name: &str) -> bool {
    name_has(name, &DATE_WORDS) || name_has(name, &YEAR_WORDS)
}

impl Dataset {
    /// [`Dataset::times`], under the name of their column.
    pub(crate) fn split_dates(&self) -> Option<DateColumn> {
        let (name, is_calendar) = self.time_column.clone()?;
        Some(DateColumn { columns: vec![name], values: self.times.clone()?, is_calendar, order: None })
    }

    /// The features and unused columns that may order the rows in time, the likeliest first.
    pub(crate) fn date_columns(&self) -> Vec<DateColumn> {
        let of = |name: &str, values, is_calendar| DateColumn {
            columns: vec![name.to_owned()],
            values,
            is_calendar,
            order: None,
        };
        let unused = self.unused_columns().filter_map(|column| match column {
            UnusedColumn::Dates(dates) => Some(dates.clone()),
            _ => None,
        });
        let features = self.columns().filter_map(|(feature, column)| {
            Some(of(&feature.name, feature.days(column)?.iter().map(|day| day * SECONDS_IN_A_DAY).collect(), true))
        });
        let numbered = self.numbers().filter_map(|(name, values)| Some(of(name, as_seconds(name, values)?, true)));
        let are_years = |values: &[f64]| values.iter().all(|value| value.is_nan() || YEARS.contains(value));
        let years: Vec<_> =
            self.numbers().filter(|(name, values)| is_named_as_date(name) && are_years(values)).collect();
        // Among several years, one such as `year_renovated` is a property of the row.
        let is_the_date =
            |name| years.len() == 1 || name_has(name, &DATE_WORDS) || other_words(name, &YEAR_WORDS).is_empty();
        let years = years.iter().filter_map(|&(name, years)| {
            self.with_months(name, years).or_else(|| is_the_date(name).then(|| of(name, years.to_vec(), false)))
        });
        let mut all: Vec<_> =
            unused.chain(features).chain(numbered).chain(years).filter(DateColumn::orders_rows).collect();
        all.sort_by_key(|dates| dates.columns.len() > 1);
        all
    }

    /// The dates of a column of years, if another holds the months.
    fn with_months(&self, name: &str, years: &[f64]) -> Option<DateColumn> {
        let (month_name, months) = self.part_of_date(name, &MONTH_WORDS)?;
        // The days of a week are no part of a date.
        let days = self.part_of_date(name, &DAY_WORDS).filter(|(_, days)| days.iter().any(|&day| day > 7.0));
        let seconds = |row: usize| {
            let day = days.as_ref().map_or(1.0, |(_, days)| days[row]);
            seconds_of(years[row], months[row], day).unwrap_or(f64::NAN)
        };
        let values = (0..years.len()).map(seconds).collect();
        let columns = [name.to_owned(), month_name].into_iter().chain(days.map(|(name, _)| name)).collect();
        Some(DateColumn { columns, values, is_calendar: true, order: None }).filter(DateColumn::orders_rows)
    }

    /// The column whose name has one of these words where the year's has its own, as `sale_month` to `sale_year`.
    fn part_of_date(&self, year: &str, words: &[&str]) -> Option<(String, Vec<f64>)> {
        let is_part = |name: &str| name_has(name, words) && other_words(name, words) == other_words(year, &YEAR_WORDS);
        if let Some((name, values)) = self.numbers().find(|(name, _)| is_part(name)) {
            return Some((name.to_owned(), values.to_vec()));
        }
        // It is cyclic, or a category.
        let (feature, column) = self.columns().find(|(feature, _)| is_part(&feature.name))?;
        let number = |row: u32| {
            let text = feature.show(column, row);
            text.parse().ok().or_else(|| Written::month_named(&text)).unwrap_or(f64::NAN)
        };
        Some((feature.name.clone(), (0..column.rows() as u32).map(number).collect()))
    }
}

/// The words of a name, without these.
pub fn other_words(name: &str, words: &[&str]) -> Vec<String> {
    words_of(name).into_iter().filter(|word| !words.contains(&word.as_str())).collect()
}

fn seconds_of(year: f64, month: f64, day: f64) -> Option<f64> {
    [year, month, day].iter().all(|part| part.fract() == 0.0).then_some(())?;
    let date = Date::new(year as i16, month as i8, day as i8).ok()?;
    Some(date.duration_since(Date::constant(1970, 1, 1)).as_secs() as f64)
}

/// The seconds since 1970 of numbers that stand for dates.
pub fn as_seconds(name: &str, values: &[f64]) -> Option<Vec<f64>> {
    /// 1970 in a spreadsheet's serial days.
    const SERIAL_1970: f64 = 25_569.0;
    let notation = usable::date_notation(name, values)?;
    let seconds = |&value: &f64| match notation {
        _ if value.is_nan() => Some(value),
        usable::DateNotation::SerialDays => Some((value - SERIAL_1970) * SECONDS_IN_A_DAY),
        usable::DateNotation::Digits => seconds_of((value / 1e4).floor(), (value % 1e4 / 100.0).floor(), value % 100.0),
        usable::DateNotation::Seconds => Some(value),
        usable::DateNotation::Milliseconds => Some(value / 1e3),
    };
    values.iter().map(seconds).collect()
}
