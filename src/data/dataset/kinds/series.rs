//! A time series. It is read from a column of lists, or combined from a column for each step or for each channel.

use serde::{Deserialize, Serialize};

use super::{
    AtRow, FeatureKind, Kind, KindMethods, Storage,
    vector::{parse_list, show_entry, show_list},
};
use crate::{
    Error, Result,
    basics::counted,
    data::{
        dataset::{Context, Encoder, Feature, Raw, Value},
        sample::{Column, Series},
        table::{Dtype, quoted},
    },
};

/// The rows, and the fewest steps in each, that tell a series from other lists.
const SAMPLED_ROWS: usize = 200;
const FEWEST_STEPS: usize = 10;
/// The correlation between one step and the next, which is about 0 in an embedding.
const LEAST_AUTOCORRELATION: f64 = 0.4;

/// Series of one number of channels.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TimeSeries {
    channels: usize,
    /// The columns that it is combined from, if it has none of its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    sources: Vec<Feature>,
    /// How many of the sources make each part: a series of its own, or numbers that are the steps of one channel.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parts: Vec<usize>,
    /// The column or the pattern that named each part.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    patterns: Vec<String>,
}

/// The series of a training column. They have the channels that most of its first rows have.
pub fn fit(raw: &Raw, context: &Context) -> Result<(Kind, Column)> {
    let mut counts: Vec<usize> = first_series(raw, context).map(|channels| channels.len()).collect();
    counts.sort_unstable();
    let channels = counts.chunk_by(|a, b| a == b).max_by_key(|same| same.len()).map_or(1, |same| same[0]);
    let kind = TimeSeries { channels, sources: Vec::new(), parts: Vec::new(), patterns: Vec::new() };
    let column = kind.column(raw, context)?;
    Ok((Kind::Series(kind), column))
}

/// The feature whose parts are these columns.
pub fn fit_combined(name: &str, patterns: &[String], parts: Vec<Vec<Feature>>) -> Result<Feature> {
    let sizes = parts.iter().map(Vec::len).collect();
    let mut kind = TimeSeries { channels: 0, sources: parts.concat(), parts: sizes, patterns: patterns.to_vec() };
    if let Some(odd) = kind.sources.iter().find(|it| it.kind.number_style().is_none() && channels_of(it).is_none()) {
        let cause = format!("{} holds neither numbers nor lists of numbers", quoted(&odd.name));
        return Err(Error::input(cause).help("a series is read from nothing else").key("data.series", Some(name)));
    }
    kind.channels = kind.channels_of_parts().ok_or_else(|| {
        Error::input(format!("a pattern of {} matches both lists and numbers", quoted(name)))
            .help("give each channel as one column of lists, or as a column for each step")
            .key("data.series", Some(name))
    })?;
    Ok(Feature { name: name.to_owned(), kind: Kind::Series(kind), missing_values: Vec::new() })
}

/// Whether a column's lists have several channels, or change little from one entry to the next.
pub fn looks_like_series(raw: &Raw, context: &Context) -> bool {
    let is_series = |channels: Vec<Vec<f64>>| {
        let values: Vec<f64> = channels[0].iter().copied().filter(|value| !value.is_nan()).collect();
        values.len() >= FEWEST_STEPS && (channels.len() > 1 || autocorrelation(&values) >= LEAST_AUTOCORRELATION)
    };
    let votes: Vec<bool> = first_series(raw, context).map(is_series).collect();
    2 * votes.iter().filter(|&&vote| vote).count() > votes.len()
}

fn autocorrelation(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let products: f64 = values.windows(2).map(|pair| (pair[0] - mean) * (pair[1] - mean)).sum();
    products / values.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
}

fn first_series(raw: &Raw, context: &Context) -> impl Iterator<Item = Vec<Vec<f64>>> {
    let all = (0..context.training_rows()).filter_map(|row| read_channels(raw, row).ok());
    all.filter(|channels| channels.iter().any(|values| !values.is_empty())).take(SAMPLED_ROWS)
}

/// A cell's channels; none if it is missing.
fn read_channels(raw: &Raw, row: usize) -> Result<Vec<Vec<f64>>> {
    if let Some(((entries, list), lists)) = raw.list(row).zip(raw.cells.list(row)).zip(raw.cells.lists.as_ref()) {
        let steps = entries.len() / lists.inner_lists(list).max(1);
        return Ok(entries.chunks(steps.max(1)).map(<[f64]>::to_vec).collect());
    }
    let text = raw.text(raw.cells.get(row));
    if raw.na.among_numbers(&text) {
        return Ok(Vec::new());
    }
    parse_list(&text).map(|values| vec![values]).or_else(|| parse_lists(&text)).ok_or_else(|| {
        Error::input(format!("expected a series, found {}", quoted(&text)))
            .help("give a list such as [0.5, 1.2, 0.7], or a list of them with one for each channel")
    })
}

/// The lists in `[[1, 2], [3, 4]]`.
fn parse_lists(text: &str) -> Option<Vec<Vec<f64>>> {
    let inner = text.strip_prefix('[')?.strip_suffix(']')?.trim();
    inner.split_inclusive(']').map(|list| parse_list(list.trim_start_matches(',').trim())).collect()
}

fn channels_of(source: &Feature) -> Option<usize> {
    match &source.kind {
        Kind::Series(kind) if kind.sources.is_empty() => Some(kind.channels),
        _ => None,
    }
}

fn series_of(column: &Column) -> &Series {
    let Column::Series(series) = column else { unreachable!("a kind is given only its own columns") };
    series
}

/// Writes some channels as the cell of one column.
fn write_channels(channels: &[Vec<f64>], each: &mut dyn FnMut(Value)) {
    match channels {
        [only] => each(Value::Vector(only)),
        several => each(Value::Text(&serde_json::json!(several).to_string())),
    }
}

impl TimeSeries {
    /// What `data.series` gives for a feature of this kind and name.
    pub fn patterns(&self, name: &str) -> Vec<String> {
        if self.sources.is_empty() { vec![name.to_owned()] } else { self.patterns.clone() }
    }

    fn column(&self, raw: &Raw, context: &Context) -> Result<Column> {
        let mut series = Series::new(self.channels);
        for row in 0..raw.cells.len() {
            let added = read_channels(raw, row).and_then(|channels| series.push(&channels));
            added.map_err(|error| context.place(raw, row).mark(error))?;
        }
        Ok(Column::Series(series))
    }

    /// Divides what is listed by source into the parts.
    fn by_part<'a, T>(&'a self, mut rest: &'a [T]) -> impl Iterator<Item = &'a [T]> {
        self.parts.iter().map(move |&size| rest.split_off(..size).unwrap_or_default())
    }

    fn channels_of_parts(&self) -> Option<usize> {
        let of_part = |sources: &[Feature]| {
            let are_steps = !sources.is_empty() && sources.iter().all(|it| it.kind.number_style().is_some());
            if are_steps { Some(1) } else { sources.iter().map(channels_of).sum() }
        };
        self.by_part(&self.sources).map(of_part).sum()
    }
}

impl KindMethods for TimeSeries {
    fn feature_kind(&self) -> FeatureKind {
        FeatureKind::Series
    }

    fn storage(&self) -> Storage {
        Storage::Series(self.channels)
    }

    fn describe(&self) -> String {
        format!("series of {}", counted(self.channels, "channel"))
    }

    fn sources(&self) -> Option<&[Feature]> {
        (!self.sources.is_empty()).then_some(&self.sources)
    }

    fn takes(&self, dtype: Dtype) -> bool {
        !matches!(dtype, Dtype::Sparse(_))
    }

    fn read(&self, raw: Raw, _: &Encoder, context: &Context) -> Result<Column> {
        self.column(&raw, context)
    }

    fn combine(&self, _: &Feature, mut sources: Vec<Column>, at: AtRow) -> Result<Column> {
        if self.sources.is_empty() {
            return Ok(sources.remove(0));
        }
        let mut series = Series::new(self.channels);
        for row in 0..sources[0].rows() as u32 {
            let mut channels = Vec::new();
            for part in self.by_part(&sources) {
                if let [Column::Numbers(_), ..] = part {
                    channels.push(part.iter().map(|step| step.number(row, 0)).collect());
                } else {
                    let all = part.iter().map(series_of);
                    channels.extend(all.flat_map(|it| (0..it.channels()).map(move |channel| it.channel(row, channel))));
                }
            }
            series.push(&channels).map_err(|error| at(error, row as usize))?;
        }
        Ok(Column::Series(series))
    }

    fn write(&self, column: &Column, row: u32, each: &mut dyn FnMut(Value)) {
        let all: Vec<Vec<f64>> = (0..self.channels).map(|channel| series_of(column).channel(row, channel)).collect();
        if self.sources.is_empty() {
            return write_channels(&all, each);
        }
        let mut rest = &all[..];
        let mut next = |count: usize| rest.split_off(..count).unwrap_or_default();
        for part in self.by_part(&self.sources) {
            if channels_of(&part[0]).is_some() {
                part.iter().filter_map(channels_of).for_each(|count| write_channels(next(count), each));
            } else {
                let steps = &next(1)[0];
                (0..part.len()).for_each(|step| each(Value::Number(steps.get(step).copied().unwrap_or(f64::NAN))));
            }
        }
    }

    fn show(&self, column: &Column, row: u32) -> String {
        let first = series_of(column).channel(row, 0);
        format!("{}, {}", show_list(first.iter().copied().map(show_entry)), counted(first.len(), "step"))
    }

    fn marginal_name(&self, index: usize) -> Option<String> {
        let Some(index) = index.checked_sub(1) else { return Some("number of steps".to_owned()) };
        let statistic = ["mean", "standard deviation", "mean change"].get(index / self.channels)?;
        let channel = if self.channels > 1 { format!(" of channel {}", index % self.channels + 1) } else { "".into() };
        Some(format!("{statistic}{channel}"))
    }

    fn is_valid(&self) -> bool {
        let has_all_parts =
            self.parts.iter().try_fold(0usize, |sum, &size| sum.checked_add(size)) == Some(self.sources.len());
        let are_channels =
            || self.sources.iter().all(|it| it.kind.is_valid()) && self.channels_of_parts() == Some(self.channels);
        (1..=crate::data::table::limits::COLUMNS).contains(&self.channels)
            && has_all_parts
            && !self.parts.contains(&0)
            && (self.sources.is_empty() || are_channels())
    }
}
