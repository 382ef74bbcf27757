//! Durations and pandas' periods. Parquet stores them as bare whole numbers, and only Arrow's schema says what they are.

use base64::{Engine, prelude::BASE64_STANDARD};
use foldhash::HashMap;
use parquet::file::metadata::FileMetaData;
use polars_arrow_format::ipc::{Field, MessageHeaderRef, MessageRef, TimeUnit, Type, planus::ReadAsRoot};

use super::values::{Meaning, Unit, damaged};
use crate::Result;

const SECOND: i128 = 1_000_000_000;

/// The meaning of each such column, by its name.
pub fn meanings(file: &FileMetaData) -> Result<HashMap<String, Meaning>> {
    let entry = file.key_value_metadata().into_iter().flatten().find(|entry| entry.key == "ARROW:schema");
    let Some(text) = entry.and_then(|entry| entry.value.as_ref()) else { return Ok(HashMap::default()) };
    let bytes = BASE64_STANDARD.decode(text).map_err(damaged)?;
    // A marker and a length come first.
    let message = bytes.get(if bytes.starts_with(&[0xff; 4]) { 8 } else { 4 }..).unwrap_or_default();
    let Some(MessageHeaderRef::Schema(schema)) =
        MessageRef::read_as_root(message).and_then(|it| it.header()).map_err(damaged)?
    else {
        return Err(damaged("its Arrow schema is invalid"));
    };
    // A field that cannot be decoded has a type from a newer Arrow, and so is neither.
    let fields = schema.fields().map_err(damaged)?.into_iter().flatten();
    let fields = fields.filter_map(|field| field.and_then(Field::try_from).ok());
    Ok(fields.filter_map(|field| field.name.clone().zip(meaning_of(&field))).collect())
}

fn meaning_of(field: &Field) -> Option<Meaning> {
    if let Some(Type::Duration(duration)) = &field.type_ {
        return Some(Meaning::Duration(match duration.unit {
            TimeUnit::Second => SECOND,
            TimeUnit::Millisecond => 1_000_000,
            TimeUnit::Microsecond => 1_000,
            TimeUnit::Nanosecond => 1,
        }));
    }
    let entry = |key| field.custom_metadata.as_ref()?.iter().find(|it| it.key.as_deref() == Some(key))?.value.as_ref();
    entry("ARROW:extension:name").filter(|name| *name == "pandas.period")?;
    period(serde_json::from_str::<serde_json::Value>(entry("ARROW:extension:metadata")?).ok()?["freq"].as_str()?)
}

/// A frequency such as `M`, `Q-DEC` or `15min`. What follows a hyphen ends the year or the week.
fn period(frequency: &str) -> Option<Meaning> {
    let frequency = frequency.trim_start_matches(|c: char| c.is_ascii_digit());
    let (unit, end) = frequency.split_once('-').unwrap_or((frequency, ""));
    let place = |names: &str| names.split(' ').position(|name| name == end).map(|place| place as i128);
    let first_month = place("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC").map_or(0, |last| last - 11);
    Some(match unit {
        "Y" | "A" => Meaning::Period(Unit::Month, 12, first_month),
        "Q" => Meaning::Period(Unit::Month, 3, first_month),
        "M" => Meaning::Period(Unit::Month, 1, 0),
        "W" => Meaning::Period(Unit::Day, 7, place("SUN MON TUE WED THU FRI SAT").unwrap_or(0) - 10),
        "B" => Meaning::Period(Unit::Weekday, 1, 0),
        "D" => Meaning::Days,
        "h" | "H" => Meaning::Instant(3600 * SECOND),
        "min" | "T" => Meaning::Instant(60 * SECOND),
        "s" | "S" => Meaning::Instant(SECOND),
        "ms" | "L" => Meaning::Instant(1_000_000),
        "us" | "U" => Meaning::Instant(1_000),
        _ => Meaning::Instant(1),
    })
}
