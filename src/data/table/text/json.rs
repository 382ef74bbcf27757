//! JSON: an array of records, or JSON Lines. Any record may bring a new key, so the text is read whole.

use std::{borrow::Cow, fmt};

use foldhash::HashMap;
use serde::de::{DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::{
    Error, Result,
    basics::Progress,
    data::table::{Body, Cells, Dtype, Head, JsonRecord, Reading, Table, cells::spelled, header, limits, quoted},
};

const HELP: &str = r#"ksweep reads records such as {"x": 1.5, "y": null}, in an array or one on each line
pandas writes them with to_json(orient="records")"#;

#[derive(Default)]
struct JsonTable {
    /// Each key, and what its values hold; `None` while all are null.
    keys: Vec<(String, Option<Dtype>)>,
    index: HashMap<String, usize>,
    columns: Vec<Cells>,
    rows: usize,
    label: String,
    /// The refusal of a table past a limit, which serde's errors cannot carry.
    refusal: Option<Error>,
}

/// JSON below a comment or in a Markdown fence counts, so that it is refused as JSON and not misread as CSV.
pub fn is_json(text: &[u8]) -> bool {
    let lines = text[..text.len().min(1024)]
        .split(|&byte| byte == b'\n')
        .skip_while(|line| line.starts_with(b"//") || line.starts_with(b"```"));
    let mut signs = lines.flatten().filter(|byte| !byte.is_ascii_whitespace());
    matches!((signs.next(), signs.next()), (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b'[' | b']')))
}

pub fn open(text: &[u8], label: &str, are_new_rows: bool) -> Result<(Head, Box<dyn Body>)> {
    let mut records = JsonTable { label: label.to_owned(), ..JsonTable::default() };
    let text = standard_json(text);
    records.read_all(&text)?;
    // Nothing but lists is a table written column by column, unless they are vectors to be answered.
    let is_no_cell = |dtype: Dtype| dtype == Dtype::Nested || (dtype.is_vectors() && !are_new_rows);
    if records.keys.iter().all(|key| key.1.is_some_and(is_no_cell)) {
        return Err(Error::input("is JSON, but holds no records of plain values").help(HELP));
    }
    let mut columns = header::headings(records.keys.iter().map(|key| key.0.as_str()));
    columns.iter_mut().zip(&records.keys).for_each(|(column, key)| column.dtype = key.1.unwrap_or(Dtype::Any));
    Ok((Head { columns, ..Head::default() }, Box::new(records)))
}

/// The text with the words that Python's `json` adds to JSON made standard: `NaN` is null, and an infinity is a string.
pub fn standard_json(text: &[u8]) -> Cow<'_, [u8]> {
    const WORDS: [(&[u8], &[u8]); 3] =
        [(b"NaN", b"null"), (b"Infinity", b"\"Infinity\""), (b"-Infinity", b"\"-Infinity\"")];
    let may_have_word = |at: usize| WORDS.iter().any(|(word, _)| text[at..].starts_with(word));
    if !memchr::memchr2_iter(b'N', b'I', text).any(may_have_word) {
        return Cow::Borrowed(text);
    }
    let mut standard = Vec::with_capacity(text.len());
    let mut is_in_string = false;
    let mut rest = text;
    while let Some(&byte) = rest.first() {
        is_in_string ^= byte == b'"';
        let length = if is_in_string && byte == b'\\' { rest.len().min(2) } else { 1 };
        let word = WORDS.iter().find(|(word, _)| !is_in_string && rest.starts_with(word));
        let (read, written) = word.copied().unwrap_or((&rest[..length], &rest[..length]));
        standard.extend_from_slice(written);
        rest = &rest[read.len()..];
    }
    Cow::Owned(standard)
}

/// A JSON value as the cell of a table.
pub enum JsonCell<'a> {
    Number(f64),
    /// Empty for null.
    Text(Cow<'a, str>),
    /// An entry that is no number is NaN, and is named when the vectors are read.
    List(Vec<f64>),
    /// Lists of numbers in a list, as text.
    NestedLists(String),
    Nested,
}

impl<'a> JsonCell<'a> {
    pub fn of(value: &'a Value) -> Self {
        let is_stray = |item: &&Value| !(item.is_number() || item.is_null());
        match value {
            Value::Null => Self::Text("".into()),
            Value::Bool(value) => Self::Text(spelled(*value).into()),
            Value::String(text) => Self::Text(text.into()),
            // A longer whole number may be an identifier, which keeps all its digits as text.
            Value::Number(number) => match number.as_f64().filter(|it| number.is_f64() || it.abs() < 1e15) {
                Some(number) => Self::Number(number),
                None => Self::Text(number.to_string().into()),
            },
            Value::Array(items) if items.iter().filter(is_stray).count() * 2 < items.len().max(1) => {
                Self::List(items.iter().map(|item| item.as_f64().unwrap_or(f64::NAN)).collect())
            }
            Value::Array(items) if items.iter().all(|it| matches!(Self::of(it), Self::List(_))) => {
                Self::NestedLists(value.to_string())
            }
            Value::Array(_) | Value::Object(_) => Self::Nested,
        }
    }
}

impl JsonTable {
    fn read_all(&mut self, text: &[u8]) -> Result<()> {
        let invalid = |error| Error::input(format!("is not a JSON table: {error}")).help(HELP);
        let mut parser = serde_json::Deserializer::from_slice(text);
        if text.trim_ascii_start().starts_with(b"[") {
            while parser.end().is_err() {
                self.deserialize(&mut parser).map_err(|error| self.refusal.take().unwrap_or_else(|| invalid(error)))?;
            }
            return Ok(());
        }
        // Asking for the end after each line would take quadratic time, as each error counts the lines before it.
        for record in parser.into_iter() {
            let JsonRecord { keys, values } = record.map_err(invalid)?;
            keys.into_iter().zip(values).try_for_each(|(key, value)| self.push(key.into_owned(), value))?;
            self.rows += 1;
        }
        Ok(())
    }

    fn push(&mut self, key: String, value: Value) -> Result<()> {
        let column = *self.index.entry(key).or_insert_with_key(|key| {
            self.keys.push((key.clone(), None));
            self.columns.push(Cells::default());
            self.keys.len() - 1
        });
        limits::check_size(self.rows + 1, self.keys.len())?;
        let (key, so_far) = &mut self.keys[column];
        let cells = &mut self.columns[column];
        if cells.len() > self.rows {
            return Err(Error::input(format!("record {} has the key {} twice", self.rows + 1, quoted(key))));
        } else if value.is_null() {
            return Ok(());
        }
        cells.pad(self.rows)?;
        let cell = JsonCell::of(&value);
        let dtype = match cell {
            _ if value.is_string() => Dtype::Strings,
            JsonCell::Number(_) | JsonCell::Text(_) => Dtype::Any,
            JsonCell::List(_) => Dtype::Lists,
            JsonCell::NestedLists(_) => Dtype::NestedLists,
            JsonCell::Nested => Dtype::Nested,
        };
        *so_far = Some(match (so_far.unwrap_or(dtype), dtype) {
            (before, _) if before == dtype => dtype,
            (Dtype::Nested, _) | (_, Dtype::Nested) => Dtype::Nested,
            (Dtype::NestedLists, _) | (_, Dtype::NestedLists) => Dtype::NestedLists,
            // A stray cell is named when the vectors are read.
            (Dtype::Lists, _) | (_, Dtype::Lists) => Dtype::Lists,
            _ => Dtype::Any,
        });
        match cell {
            JsonCell::Number(number) => cells.push_number(number),
            JsonCell::Text(text) => cells.push_text(&text),
            JsonCell::NestedLists(text) => cells.push_text(&text),
            JsonCell::List(entries) => cells.push_list(entries.iter().copied())?,
            JsonCell::Nested => {}
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut JsonTable {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut JsonTable {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a record")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut records: A) -> Result<(), A::Error> {
        while records.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut record: A) -> Result<(), A::Error> {
        while let Some((key, value)) = record.next_entry()? {
            self.push(key, value).map_err(|error| A::Error::custom(self.refusal.insert(error)))?;
        }
        self.rows += 1;
        Ok(())
    }
}

impl Body for JsonTable {
    fn read(mut self: Box<Self>, plan: &[Reading], _: &dyn Progress) -> Result<Table> {
        for ((cells, (key, dtype)), reading) in self.columns.iter_mut().zip(&self.keys).zip(plan) {
            match (reading, dtype) {
                (Reading::Skip, _) => *cells = Cells::default(),
                (_, Some(Dtype::Nested)) => return Err(header::nested(key)),
                _ => cells.pad(self.rows)?,
            }
        }
        Ok(Table { columns: self.columns, rows: self.rows, ..Table::new(0, format!("{}, record", self.label)) })
    }
}
