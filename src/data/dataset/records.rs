//! JSON Lines of new rows are encoded line by line, so that no prediction depends on which lines arrived together.

use std::borrow::Cow;

use serde_json::Value as Json;

use super::{Batch, Encoder, Schema, Value};
use crate::{
    Error, Result,
    basics::parallel,
    data::table::{Lines, NameIndex, Record, Texts, headings, json_number, json_text, nested, quoted, tidy},
};

/// The lines that one thread encodes at a time.
const LINES_PER_TASK: usize = 256;

/// A line of JSON Lines that cannot be answered. It has a row's number, so that the answers stay in step.
#[derive(Debug, Clone, PartialEq)]
pub struct BadLine {
    /// Its number among the rows, from 1.
    pub row: u64,
    /// Its place, and what is wrong.
    pub error: Error,
}

/// Takes some rows or a bad line, in the order of the input, and the fraction of the input that they reach if known.
pub type EachPart<'a> = &'a mut dyn FnMut(Result<Batch, BadLine>, Option<f64>) -> Result<()>;

/// Hands on each block's lines before the next block is waited for. The first part is an empty batch.
pub fn read(schema: &Schema, mut lines: Lines, label: &str, each: EachPart) -> Result<()> {
    let (encoders, mut rows, mut lines_read) = (schema.encoders(), 0, 0);
    // The columns of the output are known before any line is good.
    let none =
        schema.encode_row(&schema.sources().map(|it| (&*it.name, Value::Text(""))).collect::<Vec<_>>())?.take(&[]);
    let ids = schema.id.as_ref().map(|_| Default::default());
    each(Ok(Batch { first_row: 1, features: none, ids }), lines.reached().and(Some(0.0)))?;
    while let Some(block) = lines.next_block().map_err(|error| error.at(label))? {
        let mut filled = Vec::new();
        for line in block.split(|&byte| byte == b'\n') {
            lines_read += 1;
            if !Record::is_blank(line) {
                rows += 1;
                filled.push((rows, lines_read, line));
            }
        }
        let encode_some = |some: &[(u64, u64, &[u8])]| {
            let (mut parts, mut keys) = (Vec::new(), None);
            for &(row, number, line) in some {
                let bad = |error: Error| BadLine { row, error: error.at(format_args!("{label}, line {number}")) };
                join(&mut parts, encode(schema, &encoders, line, row, &mut keys).map_err(bad));
            }
            parts
        };
        let (encoded, mut parts): (Vec<_>, _) = (parallel::map(filled.chunks(LINES_PER_TASK), encode_some), Vec::new());
        encoded.into_iter().flatten().for_each(|part| join(&mut parts, part));
        parts.into_iter().try_for_each(|part| each(part, lines.reached()))?;
    }
    Ok(())
}

/// Good rows that follow each other are one batch.
fn join(parts: &mut Vec<Result<Batch, BadLine>>, part: Result<Batch, BadLine>) {
    match (parts.last_mut(), part) {
        (Some(Ok(earlier)), Ok(later)) => earlier.append(later),
        (_, part) => parts.push(part),
    }
}

/// A record's keys, and where the model's columns are among them. The next record is likely to have the same.
struct Keys<'a> {
    names: Vec<Cow<'a, str>>,
    wanted: Vec<usize>,
    id: Option<usize>,
}

impl<'a> Keys<'a> {
    fn find(schema: &Schema, names: Vec<Cow<'a, str>>) -> Result<Self> {
        let mut seen = foldhash::HashSet::default();
        if let Some(twice) = names.iter().find(|name| !seen.insert(&***name)) {
            return Err(Error::input(format!("has the key {} twice", quoted(twice))).help("give each key once"));
        }
        let headings = headings(names.iter().map(|name| &**name));
        let (index, help) = (NameIndex::of(&headings), "give every feature on every line, with null if it is missing");
        let wanted = schema.find_features(&index).map_err(|error| error.help(help))?;
        Ok(Self { wanted, id: schema.id.as_ref().and_then(|id| index.find(id)), names })
    }
}

fn encode<'a>(
    schema: &Schema,
    encoders: &[Encoder],
    line: &'a [u8],
    row: u64,
    last: &mut Option<Keys<'a>>,
) -> Result<Batch> {
    let Record { keys, values } = Record::parse(line)?;
    let keys = match last.take().filter(|last| last.names == keys) {
        Some(same) => last.insert(same),
        None => last.insert(Keys::find(schema, keys)?),
    };
    let cell = |(encoder, &at): (&Encoder, &usize)| match &values[at] {
        Json::Array(items) => {
            let entries: Option<Vec<f64>> =
                items.iter().map(|it| it.as_f64().or(it.is_null().then_some(f64::NAN))).collect();
            encoder.value(Value::Vector(&entries.ok_or_else(|| nested(&keys.names[at]))?))
        }
        Json::Object(_) => Err(nested(&keys.names[at])),
        value => match json_number(value) {
            Some(number) => encoder.value(Value::Number(number)),
            None => encoder.value(Value::Text(&json_text(value))),
        },
    };
    let columns = encoders.iter().zip(&keys.wanted).map(cell).collect::<Result<_>>()?;
    let features = schema.assemble(columns, &|error, _| error)?;
    let id = |_| Texts::from_iter([tidy(&json_text(keys.id.map_or(&Json::Null, |at| &values[at])))]);
    Ok(Batch { first_row: row, features, ids: schema.id.as_ref().map(id) })
}
