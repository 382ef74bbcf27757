//! Dates and times in their usual spellings. Which part is the day is left to whoever sees the whole column.

use jiff::{Timestamp, civil::Date, tz::Offset};

use super::DateOrder;

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// The orders, as [`Written::seconds`] takes them.
pub const ORDERS: [DateOrder; 3] = [DateOrder::Day, DateOrder::Month, DateOrder::Year];

#[derive(Debug, Clone, Copy, PartialEq)]
enum DatePart {
    /// A number, and how many digits it has.
    Number(i16, usize),
    Month(i16),
}

/// A date, a time of day, or both.
#[derive(Debug, Clone, Copy)]
pub struct Written {
    parts: [Option<DatePart>; 3],
    /// Seconds since midnight, by its own clock.
    clock: f64,
    /// The seconds by which that is ahead of UTC. A time without a zone counts as UTC.
    offset: f64,
}

pub const SECONDS_IN_A_DAY: f64 = 86_400.0;

/// Days since 1970 as a date in UTC, with the time of day unless it is midnight. Within the first day, the time alone.
pub fn show(days: f64) -> String {
    let Ok(instant) = Timestamp::from_millisecond((days * SECONDS_IN_A_DAY * 1e3).round() as i64) else {
        return days.to_string();
    };
    match Offset::UTC.to_datetime(instant) {
        moment if days.fract() == 0.0 => moment.date().to_string(),
        moment if (0.0..1.0).contains(&days) => moment.time().to_string(),
        moment => moment.to_string(),
    }
}

pub fn is_date(text: &str) -> bool {
    Written::parse(text).is_some_and(|date| ORDERS.iter().any(|&order| date.seconds(order).is_some()))
}

impl Written {
    pub fn parse(text: &str) -> Option<Self> {
        // ISO 8601's basic format, 20240131T183000, is given its separators.
        if let Some((date, time)) = text.split_once('T').filter(|(date, time)| date.len() == 8 && time.len() >= 4)
            && date.bytes().all(|byte| byte.is_ascii_digit())
        {
            let (digits, zone) = split_while(time, u8::is_ascii_digit);
            let time = match digits.len() {
                4 | 6 => format!("{}:{}:{:0>2}{zone}", &digits[..2], &digits[2..4], &digits[4..]),
                _ => time.to_owned(),
            };
            return Self::parse(&format!("{}-{}-{} {time}", &date[..4], &date[4..6], &date[6..]));
        }
        let Some(colon) = text.find(':') else {
            return Some(Self { parts: date_parts(text)?, clock: 0.0, offset: 0.0 })
                .filter(|date| date.parts[0].is_some());
        };
        let date = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
        let (clock, zone) = clock(&text[date.len()..])?;
        Some(Self { parts: date_parts(date.strip_suffix('T').unwrap_or(date))?, clock, offset: offset(zone)? })
    }

    /// The number of a month, from its name.
    pub fn month_named(text: &str) -> Option<f64> {
        let [Some(DatePart::Month(month)), None, None] = date_parts(text)? else { return None };
        Some(month.into())
    }

    /// The same date and time of day, without its zone.
    pub fn local(self) -> Self {
        Self { offset: 0.0, ..self }
    }

    /// Seconds since 1970, if it is a date in this order. A spelling that fixes its own order ignores `order`.
    pub fn seconds(&self, order: DateOrder) -> Option<f64> {
        use DatePart::{Month, Number};
        let (year, month, day) = match (self.parts, order) {
            ([None, ..], _) => return Some(self.clock - self.offset),
            ([Some(Number(y, 4)), Some(Number(m, ..=2) | Month(m)), Some(Number(d, ..=2))], _)
            | ([Some(Number(d, ..=2)), Some(Month(m)), Some(Number(y, 2 | 4))], _)
            | ([Some(Month(m)), Some(Number(d, ..=2)), Some(Number(y, 2 | 4))], _)
            | ([Some(Number(d, ..=2)), Some(Number(m, ..=2)), Some(Number(y, 2 | 4))], DateOrder::Day)
            | ([Some(Number(m, ..=2)), Some(Number(d, ..=2)), Some(Number(y, 2 | 4))], DateOrder::Month)
            | ([Some(Number(y, 2)), Some(Number(m, 2)), Some(Number(d, 2))], DateOrder::Year) => (y, m, d),
            ([Some(Number(y @ 1800..=2200, 4)), Some(Number(m, 2) | Month(m)), None], _)
            | ([Some(Number(m, 2) | Month(m)), Some(Number(y @ 1800..=2200, 4)), None], _) => (y, m, 1),
            _ => return None,
        };
        // As POSIX has it, 69 is 1969 and 68 is 2068.
        let has_century = self.parts.iter().any(|part| matches!(part, Some(Number(_, 4))));
        let year = if has_century { year } else { 1969 + (year + 31) % 100 };
        let date = Date::new(year, month as i8, day as i8).ok()?;
        Some(date.duration_since(Date::constant(1970, 1, 1)).as_secs() as f64 + (self.clock - self.offset))
    }
}

/// Up to three numbers and month names. Weekdays and the endings of `1st` and `2nd` are passed over.
fn date_parts(text: &str) -> Option<[Option<DatePart>; 3]> {
    let is_separator = |c| matches!(c, '-' | '/' | '.' | ',' | ' ' | '年' | '月' | '日');
    let mut parts = [None; 3];
    let mut slots = parts.iter_mut();
    let mut rest = text.trim_start_matches(is_separator);
    while !rest.is_empty() {
        let (digits, after) = split_while(rest, u8::is_ascii_digit);
        let (word, after) = if digits.is_empty() { split_while(rest, u8::is_ascii_alphabetic) } else { ("", after) };
        let begins = |name: &&str| {
            word.len() >= 3 && name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        rest = after.trim_start_matches(is_separator);
        if !digits.is_empty() {
            *slots.next()? = Some(DatePart::Number(digits.parse().ok()?, digits.len()));
        } else if let Some(month) = MONTHS.iter().position(begins) {
            *slots.next()? = Some(DatePart::Month(month as i16 + 1));
        } else if word == "Q" {
            let (quarter, after) = split_while(rest, u8::is_ascii_digit);
            *slots.next()? =
                Some(DatePart::Month(quarter.parse().ok().filter(|q| (1..=4).contains(q)).map(|q: i16| 3 * q - 2)?));
            rest = after.trim_start_matches(is_separator);
        } else if !WEEKDAYS.iter().any(begins) && !["st", "nd", "rd", "th", "at"].contains(&word) {
            return None;
        }
    }
    Some(parts)
}

/// The seconds of `18:30` or `6:30:15.5 PM`, and the zone that follows, such as `Z`, `UTC` or `+05:30`.
fn clock(text: &str) -> Option<(f64, &str)> {
    let (time, rest) = split_while(text, |byte| byte.is_ascii_digit() || matches!(byte, b':' | b'.' | b','));
    let mut fields = time.splitn(3, ':');
    let hour: u8 = fields.next()?.parse().ok().filter(|&hour| hour <= 24)?;
    let minute: u8 = fields.next().filter(|digits| digits.len() == 2)?.parse().ok().filter(|&minute| minute < 60)?;
    let second = fields.next().map_or(Some(0.0), |text| text.parse().or_else(|_| text.replace(',', ".").parse()).ok());
    let (word, after) = split_while(rest.trim_start(), |byte| byte.is_ascii_alphabetic() || *byte == b'.');
    let is = |spellings: [&str; 2]| hour <= 12 && spellings.iter().any(|spelling| word.eq_ignore_ascii_case(spelling));
    let (hour, zone) = match () {
        () if is(["am", "a.m."]) => (hour % 12, after),
        () if is(["pm", "p.m."]) => (hour % 12 + 12, after),
        () => (hour, rest),
    };
    let second = second.filter(|&second: &f64| second < 61.0)?;
    Some((f64::from(hour) * 3600.0 + f64::from(minute) * 60.0 + second, zone.trim()))
}

/// A zone's seconds ahead of UTC. Names such as `CST` mean several, and are not read.
fn offset(zone: &str) -> Option<f64> {
    let zone = ["Z", "UTC", "GMT"].iter().find_map(|name| zone.strip_prefix(name)).unwrap_or(zone);
    let (sign, digits) = match zone.as_bytes().first() {
        None => return Some(0.0),
        Some(b'+') => (1.0, &zone[1..]),
        Some(b'-') => (-1.0, &zone[1..]),
        Some(_) => return None,
    };
    let (hours, minutes) = digits
        .split_once(':')
        .or_else(|| digits.split_at_checked(2).filter(|_| digits.len() == 4))
        .unwrap_or((digits, "0"));
    let hours: u8 = hours.parse().ok()?;
    let minutes: u8 = minutes.parse().ok()?;
    (hours < 24 && minutes < 60).then(|| sign * (f64::from(hours) * 3600.0 + f64::from(minutes) * 60.0))
}

/// The test must pass only ASCII.
fn split_while(text: &str, test: impl Fn(&u8) -> bool) -> (&str, &str) {
    text.split_at(text.bytes().take_while(test).count())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 2024-01-31 00:00 UTC.
    const DAY: f64 = 1_706_659_200.0;

    #[test]
    fn the_usual_spellings_agree() {
        let spellings = [
            ("2024-01-31", DAY),
            ("2024/1/31", DAY),
            ("31.01.2024", DAY),
            ("31/1/24", DAY),
            ("31 Jan 2024", DAY),
            ("31-JAN-24", DAY),
            ("31JAN2024", DAY),
            ("January 31st, 2024", DAY),
            ("2024年1月31日", DAY),
            ("2024-01-31T18:30:00Z", DAY + 66_600.0),
            ("2024-01-31 6:30 PM", DAY + 66_600.0),
            ("2024-01-31 12:00:01.5 a.m.", DAY + 1.5),
            ("2024-01-31T05:30+05:30", DAY),
            ("Tue, 30 Jan 2024 19:00:00 -0500", DAY),
            ("20240131T183000", DAY + 66_600.0),
            ("20240131T0530+0530", DAY),
            ("2024-02", DAY + 86_400.0),
            ("Feb 2024", DAY + 86_400.0),
            ("2024-Q1", DAY - 30.0 * 86_400.0),
            ("18:30:00", 66_600.0),
            ("0001-01-01", -62_135_596_800.0),
            ("01.01.0001", -62_135_596_800.0),
        ];
        for (text, seconds) in spellings {
            assert_eq!(Written::parse(text).and_then(|date| date.seconds(DateOrder::Day)), Some(seconds), "{text}");
        }
    }

    #[test]
    fn other_text_is_no_date() {
        let others =
            ["", "May", "Monday", "10-12", "2023-02-29", "1.2.3", "16:9", "25:00", "2019-20", "12", "é:", "1:00 CST"];
        assert_eq!(others.into_iter().find(|text| is_date(text)), None);
    }
}
