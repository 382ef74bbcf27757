//! What only a file's metadata says of its columns: durations, pandas' periods, time zones and categorical types.

use base64::{Engine, prelude::BASE64_STANDARD};
use foldhash::HashMap;
use jiff::{fmt::temporal::DateTimeParser, tz::TimeZone};
use parquet::file::metadata::FileMetaData;
use polars_arrow_format::ipc::{Field, MessageHeaderRef, MessageRef, TimeUnit, Type, planus::ReadAsRoot};

use super::values::{Meaning, Resolution, damaged};
use crate::{Result, data::table::Categorical};

const SECOND: i128 = 1_000_000_000;

/// What the metadata says of one column.
#[derive(Debug, Clone, Default)]
pub struct Annotation {
    pub meaning: Option<Meaning>,
    pub categorical: Option<Categorical>,
    /// Whether it is a `ClassLabel` of Hugging Face, where -1 stands for no label.
    pub is_class_label: bool,
    /// The time zone of its timestamps, unless that is UTC or not known.
    pub zone: Option<TimeZone>,
    pub has_unknown_zone: bool,
}

/// The annotations, by column name.
pub fn annotations(file: &FileMetaData) -> Result<HashMap<String, Annotation>> {
    let fields = metadata(file, "ARROW:schema").map(arrow_fields).transpose()?.unwrap_or_default();
    let annotated = |field: &Field| Some((field.name.clone()?, annotation_of(field)));
    let mut annotations: HashMap<String, Annotation> = fields.iter().filter_map(annotated).collect();

    let hugging_face = json_metadata(file, "huggingface");
    for (name, feature) in hugging_face["info"]["features"].as_object().into_iter().flatten() {
        if feature["_type"] == "ClassLabel" {
            let annotation = annotations.entry(name.clone()).or_default();
            annotation.categorical = Some(Categorical::Unordered);
            annotation.is_class_label = true;
        }
    }
    // fastparquet writes no Arrow schema.
    let pandas = json_metadata(file, "pandas");
    for column in pandas["columns"].as_array().into_iter().flatten() {
        if let Some(name) = column["name"].as_str().filter(|_| column["pandas_type"] == "categorical") {
            let is_ordered = column["metadata"]["ordered"] == true;
            annotations.entry(name.to_owned()).or_default().categorical = Some(categorical(is_ordered));
        }
    }
    Ok(annotations)
}

fn metadata<'a>(file: &'a FileMetaData, key: &str) -> Option<&'a str> {
    file.key_value_metadata()?.iter().find(|entry| entry.key == key)?.value.as_deref()
}

fn json_metadata(file: &FileMetaData, key: &str) -> serde_json::Value {
    metadata(file, key).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}

fn categorical(is_ordered: bool) -> Categorical {
    if is_ordered { Categorical::Ordered } else { Categorical::Unordered }
}

fn annotation_of(field: &Field) -> Annotation {
    let zone_name = match &field.type_ {
        Some(Type::Timestamp(timestamp)) => timestamp.timezone.as_deref(),
        _ => None,
    };
    let zone_name = zone_name.filter(|name| !["", "UTC", "Etc/UTC", "Z"].contains(name));
    let zone = zone_name.and_then(|name| DateTimeParser::new().parse_time_zone(name).ok());
    Annotation {
        meaning: meaning_of(field),
        categorical: field.dictionary.as_ref().map(|dictionary| categorical(dictionary.is_ordered)),
        is_class_label: false,
        has_unknown_zone: zone_name.is_some() && zone.is_none(),
        zone,
    }
}

fn arrow_fields(text: &str) -> Result<Vec<Field>> {
    let bytes = BASE64_STANDARD.decode(text).map_err(damaged)?;
    // A marker and a length come first.
    let message = bytes.get(if bytes.starts_with(&[0xff; 4]) { 8 } else { 4 }..).unwrap_or_default();
    let Some(MessageHeaderRef::Schema(schema)) =
        MessageRef::read_as_root(message).and_then(|it| it.header()).map_err(damaged)?
    else {
        return Err(damaged("its Arrow schema is invalid"));
    };
    // A field that cannot be decoded has a type from a newer Arrow, and so is none of those that are annotated.
    let fields = schema.fields().map_err(damaged)?.into_iter().flatten();
    Ok(fields.filter_map(|field| field.and_then(Field::try_from).ok()).collect())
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
        "Y" | "A" => Meaning::Period(Resolution::Month, 12, first_month),
        "Q" => Meaning::Period(Resolution::Month, 3, first_month),
        "M" => Meaning::Period(Resolution::Month, 1, 0),
        "W" => Meaning::Period(Resolution::Day, 7, place("SUN MON TUE WED THU FRI SAT").unwrap_or(0) - 10),
        "B" => Meaning::Period(Resolution::Weekday, 1, 0),
        "D" => Meaning::Days,
        "h" | "H" => Meaning::Instant(3600 * SECOND),
        "min" | "T" => Meaning::Instant(60 * SECOND),
        "s" | "S" => Meaning::Instant(SECOND),
        "ms" | "L" => Meaning::Instant(1_000_000),
        "us" | "U" => Meaning::Instant(1_000),
        _ => Meaning::Instant(1),
    })
}
