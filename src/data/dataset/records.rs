//! JSON Lines of new rows are encoded line by line, so that no prediction depends on which lines arrived together.

use std::{
    borrow::Cow,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use serde_json::Value as Json;

use super::{Batch, Encoder, Schema, Value};
use crate::{
    Error, Result,
    basics::parallel,
    data::{
        sample::Column,
        table::{Dtype, JsonCell, JsonRecord, Lines, NameIndex, Texts, fold, headings, nested, number, quoted, tidy},
    },
};

/// The lines that one thread encodes at a time.
const LINES_PER_TASK: usize = 256;

/// A line of JSON Lines that cannot be answered. It has a row's number, so that the answers stay in step.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct BadLine {
    /// Its number among the rows, from 1.
    pub row: u64,
    /// Its place, and what is wrong.
    pub error: Error,
}

/// Takes some rows or a bad line, in the order of the input, and the fraction of the input that they reach if known.
pub type EachPart<'a> = &'a mut dyn FnMut(Result<Batch, BadLine>, Option<f64>) -> Result<()>;

/// A line that is not blank.
struct NumberedLine<'a> {
    row: u64,
    number: u64,
    text: &'a [u8],
}

/// Encodes the lines of one stream.
struct LineEncoder<'a> {
    schema: &'a Schema,
    label: &'a str,
    encoders: Vec<Encoder<'a>>,
    /// For each source, whether any line has had its key.
    was_given: Vec<AtomicBool>,
}

/// A record's keys, and where the model's columns are among them. The next record is likely to have the same.
struct Keys<'a> {
    names: Vec<Cow<'a, str>>,
    sources: Vec<Option<usize>>,
    id: Option<usize>,
}

/// Hands on each block's lines before the next block is waited for. The first part is an empty batch. Gives a
/// sentence on each feature that no line had.
pub fn read(schema: &Schema, mut lines: Lines, label: &str, each: EachPart) -> Result<Vec<String>> {
    let was_given = schema.sources().map(|_| AtomicBool::new(false)).collect();
    let encoder = LineEncoder { schema, label, encoders: schema.encoders(), was_given };
    // The columns of the output are known before any line is good.
    each(Ok(encoder.empty_batch()?), lines.reached().and(Some(0.0)))?;
    let mut row = 0;
    let mut number = 0;
    while let Some(block) = lines.next_block().map_err(|error| error.at(label))? {
        let mut filled = Vec::new();
        for text in block.split(|&byte| byte == b'\n') {
            number += 1;
            if !JsonRecord::is_blank(text) {
                row += 1;
                filled.push(NumberedLine { row, number, text });
            }
        }
        let encoded = parallel::map(filled.chunks(LINES_PER_TASK), |lines| encoder.encode_all(lines));
        let mut parts = Vec::new();
        encoded.into_iter().flatten().for_each(|part| join(&mut parts, part));
        parts.into_iter().try_for_each(|part| each(part, lines.reached()))?;
    }
    Ok(encoder.never_given())
}

/// Good rows that follow each other are one batch.
fn join(parts: &mut Vec<Result<Batch, BadLine>>, part: Result<Batch, BadLine>) {
    match (parts.last_mut(), part) {
        (Some(Ok(earlier)), Ok(later)) => earlier.append(later),
        (_, part) => parts.push(part),
    }
}

impl LineEncoder<'_> {
    fn empty_batch(&self) -> Result<Batch> {
        let missing: Vec<_> = self.schema.sources().map(|source| (&*source.name, Value::Text(""))).collect();
        let features = self.schema.encode_row(&missing)?.take(&[]);
        Ok(Batch { first_row: 1, features, ids: self.schema.id.as_ref().map(|_| Texts::default()) })
    }

    fn encode_all(&self, lines: &[NumberedLine]) -> Vec<Result<Batch, BadLine>> {
        let mut parts = Vec::new();
        let mut keys = None;
        for line in lines {
            join(&mut parts, self.encode(line, &mut keys).map_err(|error| BadLine { row: line.row, error }));
        }
        parts
    }

    fn encode<'l>(&self, line: &NumberedLine<'l>, last: &mut Option<Keys<'l>>) -> Result<Batch> {
        let at_line = |error: Error| error.at(format_args!("{}, line {}", self.label, line.number));
        let JsonRecord { keys, values } = JsonRecord::parse(line.text).map_err(at_line)?;
        let keys = match last.take().filter(|last| last.names == keys) {
            Some(same) => last.insert(same),
            None => last.insert(self.find_keys(keys).map_err(at_line)?),
        };
        let value = |key: Option<usize>| key.map_or(&Json::Null, |key| &values[key]);
        let cell = |(encoder, &key): (&Encoder, &Option<usize>)| {
            encode_cell(encoder, value(key)).map_err(|error| {
                error.at(format_args!("{}, line {}, column {}", self.label, line.number, quoted(&encoder.feature.name)))
            })
        };
        let columns = self.encoders.iter().zip(&keys.sources).map(cell).collect::<Result<_>>()?;
        let features = self.schema.combine(columns, &|error, _| at_line(error))?;
        let ids = self.schema.id.as_ref().map(|_| Texts::from_iter([id_of(value(keys.id))]));
        Ok(Batch { first_row: line.row, features, ids })
    }

    /// An absent key is a missing value, as in training, unless it looks like a mistake.
    fn find_keys<'l>(&self, names: Vec<Cow<'l, str>>) -> Result<Keys<'l>> {
        let mut seen = foldhash::HashSet::default();
        if let Some(twice) = names.iter().find(|name| !seen.insert(&***name)) {
            return Err(Error::input(format!("has the key {} twice", quoted(twice))).help("give each key once"));
        }
        let headings = headings(names.iter().map(|name| &**name));
        let index = NameIndex::of(&headings);
        let sources = self.schema.find_sources(&index);
        let id = self.schema.id.as_ref().and_then(|id| index.find(id));
        if sources.contains(&None) {
            let others = self.schema.target_names().chain(self.schema.weight.iter().map(|weight| &weight.name));
            let known = sources.iter().copied().chain([id]).chain(others.map(|name| index.find(name))).flatten();
            let known: foldhash::HashSet<usize> = known.collect();
            let unknown: Vec<&str> =
                (0..names.len()).filter(|key| !known.contains(key)).map(|key| &*names[key]).collect();
            if !unknown.is_empty() && sources.iter().all(Option::is_none) {
                self.schema.find_features(&index)?;
            }
            self.refuse_misspelt(&sources, &unknown)?;
        }
        for (was_given, key) in self.was_given.iter().zip(&sources) {
            was_given.fetch_or(key.is_some(), Relaxed);
        }
        Ok(Keys { names, sources, id })
    }

    fn refuse_misspelt(&self, sources: &[Option<usize>], unknown: &[&str]) -> Result<()> {
        for (source, _) in self.schema.sources().zip(sources).filter(|(_, key)| key.is_none()) {
            if let Some(key) = unknown.iter().find(|key| is_misspelling(key, &source.name)) {
                return Err(Error::input(format!("lacks the key {}, and has {}", quoted(&source.name), quoted(key)))
                    .help("spell it as in training, or give it as null if it is missing"));
            }
        }
        Ok(())
    }

    fn never_given(&self) -> Vec<String> {
        let absent = self.schema.sources().zip(&self.was_given).filter(|(_, was_given)| !was_given.load(Relaxed));
        let any_was_given = self.was_given.iter().any(|was_given| was_given.load(Relaxed));
        let sentence = |name| format!("no line has the key {}, so it was missing in every row", quoted(name));
        absent.filter(|_| any_was_given).map(|(source, _)| sentence(&source.name)).collect()
    }
}

fn encode_cell(encoder: &Encoder, value: &Json) -> Result<Column> {
    match JsonCell::of(value) {
        JsonCell::Number(number) => encoder.value(Value::Number(number)),
        JsonCell::Text(text) => encoder.value(Value::Text(&text)),
        JsonCell::List(entries) => encoder.value(Value::Vector(&entries)),
        JsonCell::NestedLists(text) if encoder.feature.kind.takes(Dtype::NestedLists) => {
            encoder.value(Value::Text(&text))
        }
        JsonCell::NestedLists(_) | JsonCell::Nested => Err(nested(&encoder.feature.name)),
    }
}

fn id_of(value: &Json) -> String {
    match JsonCell::of(value) {
        JsonCell::Number(number) => number::shortest(number),
        JsonCell::Text(text) => tidy(&text).into_owned(),
        JsonCell::List(_) | JsonCell::NestedLists(_) | JsonCell::Nested => value.to_string(),
    }
}

/// Whether two names differ only in punctuation, or by one letter in a word. `x1` and `x2` are different columns.
fn is_misspelling(key: &str, name: &str) -> bool {
    let only = |keep: fn(char) -> bool| [key, name].map(|text| fold(text).replace(|c| !keep(c), ""));
    let [key_letters, name_letters] = only(char::is_alphabetic);
    let [key_digits, name_digits] = only(char::is_numeric);
    let allowed = usize::from(name_letters.len() > 3);
    key_digits == name_digits && strsim::osa_distance(&key_letters, &name_letters) <= allowed
}
