//! New rows are read as the training rows were.

use std::borrow::Cow;

use rayon::prelude::*;

use super::{
    Feature, Kind, Schema, Values, build,
    context::{Context, Raw},
    encoder::Encoder,
    marks::Marks,
    memory,
    notation::Sampled,
};
use crate::{
    Error, Result,
    basics::Silent,
    sample::{Column, Features},
    table::{
        Clues, Heading, Layout, Local, Reader, Reading, Source, Table, Texts,
        names::{NameIndex, fold, listed, quoted, tidy},
        number,
    },
};

/// One value of a new row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value<'a> {
    /// A number; NaN if it is missing.
    Number(f64),
    /// Text, which is read as a file's cell would be. Empty if it is missing.
    Text(&'a str),
}

/// Some new rows, encoded as the training rows were.
#[derive(Debug, Clone, PartialEq)]
pub struct Batch {
    /// The number of the first row, from 1. The others follow on; none is dropped.
    pub first_row: u64,
    /// The features.
    pub features: Features,
    /// The rows' ids, if the schema has an id column and so has the table.
    pub ids: Option<Texts>,
}

/// A block of a wide file has too few rows to keep all cores searching, so blocks are joined up to this size.
const BATCH_ROWS: usize = 4096;
const BATCH_CELLS: usize = 2 << 20;

impl Batch {
    fn append(&mut self, later: Self) {
        for pair in self.features.columns.iter_mut().zip(later.features.columns) {
            match pair {
                (Column::Numbers(values), Column::Numbers(more)) => values.extend(more),
                (Column::Categories(codes), Column::Categories(more)) => codes.extend(more),
                _ => unreachable!("one schema encoded both"),
            }
        }
        if let Some((ids, more)) = self.ids.as_mut().zip(later.ids) {
            more.iter().for_each(|id| ids.push(id));
        }
    }
}

impl Schema {
    /// Encodes one row of named values. An unknown name or a lacking feature is an error with the key `predict`.
    pub fn encode_row(&self, values: &[(&str, Value)]) -> Result<Features> {
        let marks = Marks::new(&self.spelling.missing_values, self.spelling.decimal);
        let in_order =
            values.len() == self.features.len() && values.iter().zip(&self.features).all(|(v, f)| v.0 == f.name);
        let values = if in_order { Cow::Borrowed(values) } else { Cow::Owned(self.arrange(values)?) };
        let encode = |(feature, &(name, value)): (&Feature, &(&str, Value))| {
            Encoder::new(feature, &self.spelling).value(value, &marks).map_err(|error| error.key("predict", Some(name)))
        };
        Ok(Features { columns: self.features.iter().zip(&*values).map(encode).collect::<Result<_>>()? })
    }

    /// Encodes columns in memory, in any order. Extra ones are ignored.
    pub fn encode_columns(&self, columns: Vec<(String, Values)>) -> Result<Features> {
        let (columns, rows) = memory::raw_columns(columns)?;
        let wanted = self.find_features(columns.iter().map(|raw| &raw.heading))?;
        let places = memory::places();
        self.encode(pick(columns, &wanted), &self.encoders(), &Context::new(&self.spelling, &places, rows))
    }

    /// Reads a table of new rows, and hands them to `each` in order. Text is read in bounded memory.
    ///
    /// `layout` is what the user says of this table; the rest is detected, or as in training.
    pub fn read_rows(&self, source: &Source, layout: &Layout, each: &mut dyn FnMut(Batch) -> Result<()>) -> Result<()> {
        let local = Local::fetch(source, &Silent)?;
        let reader = Reader::open(&local, layout, &self.clues())?;
        let (headings, delimiter) = (reader.head.columns.clone(), reader.head.delimiter);
        let wanted = self.find_features(headings.iter()).map_err(|error| error.at(&local.label))?;
        let id = self.id.as_ref().and_then(|id| names_of(headings.iter()).find(id));
        let sampled = Sampled::new(&reader.head, &Marks::new(&self.spelling.missing_values, None), None);
        let plan = self.plan(&sampled, &wanted, id, headings.len());
        let encoders = self.encoders();
        let mut first_row = 1;
        // Whoever writes to a pipe may be waiting for the answers.
        let enough = if matches!(source, Source::File(_)) { BATCH_ROWS.min(BATCH_CELLS / wanted.len()) } else { 0 };
        let mut gathered: Option<Batch> = None;
        let read = reader.stream(&plan, &mut |Table { columns, rows, places, .. }| {
            let raw = |((heading, &reading), cells): ((&Heading, &Reading), _)| Raw {
                heading: heading.clone(),
                reading,
                cells,
            };
            let columns: Vec<Raw> = headings.iter().zip(&plan).zip(columns).map(raw).collect();
            let ids = id.map(|id| build::ids(&columns[id]));
            // This file may show another decimal mark than the training file had.
            let given_decimal = sampled.decimal.or(self.spelling.decimal);
            let context = Context { given_decimal, delimiter, ..Context::new(&self.spelling, &places, rows) };
            let batch = Batch { first_row, features: self.encode(pick(columns, &wanted), &encoders, &context)?, ids };
            first_row += rows as u64;
            match &mut gathered {
                Some(earlier) => earlier.append(batch),
                None => gathered = Some(batch).filter(|_| rows > 0),
            }
            gathered.take_if(|batch| batch.features.rows() >= enough).map_or(Ok(()), &mut *each)
        });
        gathered.map_or(Ok(()), each).and(read)
    }

    /// The values in the order of the features.
    fn arrange<'a>(&self, values: &[(&'a str, Value<'a>)]) -> Result<Vec<(&'a str, Value<'a>)>> {
        let names = self.feature_names();
        let mut arranged = vec![None; self.features.len()];
        for &(name, value) in values {
            let fault = |what: &str| Error::input(format!("{} {what}", quoted(name))).key("predict", Some(name));
            match names.find(name) {
                Some(index) if arranged[index].replace((name, value)).is_some() => return Err(fault("is given twice")),
                Some(_) => {}
                None if self.id.as_ref().is_some_and(|id| fold(id) == fold(name)) => {}
                None => return Err(fault("is not a feature").help(names.advice(name, "features"))),
            }
        }
        let lacking = self.features.iter().zip(&arranged).filter(|(_, value)| value.is_none());
        let lacking = listed(lacking.map(|(feature, _)| feature.name.as_str()));
        arranged.into_iter().collect::<Option<_>>().ok_or_else(|| {
            Error::input(format!("the row to predict lacks {lacking}"))
                .help("give every feature a value; \"\" stands for one that is not known")
                .key("predict", None)
        })
    }

    fn clues(&self) -> Clues<'_> {
        let names = self.features.iter().map(|feature| feature.name.as_str()).take(20).collect();
        // A model that learned from a file without a header takes such files, with the target or without.
        let all: Option<Vec<&str>> =
            self.layout.columns.as_ref().map(|names| names.iter().map(String::as_str).collect());
        let others = all.as_ref().map(|all| all.iter().copied().filter(|name| tidy(name) != self.target).collect());
        Clues { names, unheaded: all.into_iter().chain(others).collect(), like: Some(&self.layout) }
    }

    /// The column of each feature.
    fn find_features<'a>(&self, headings: impl Iterator<Item = &'a Heading>) -> Result<Vec<usize>> {
        let names = names_of(headings);
        let mut taken = foldhash::HashSet::default();
        // Of the features `T` and `t`, one column must not serve both.
        let mut find = |feature: &Feature| names.find(&feature.name).filter(|&column| taken.insert(column));
        let found: Vec<Option<usize>> = self.features.iter().map(&mut find).collect();
        let lacking = self.features.iter().zip(&found).filter(|(_, column)| column.is_none());
        let lacking: Vec<&str> = lacking.map(|(feature, _)| feature.name.as_str()).collect();
        found.into_iter().collect::<Option<_>>().ok_or_else(|| {
            let noun = if lacking.len() == 1 { "column" } else { "columns" };
            Error::input(format!("lacks the {noun} {}, which the model needs", listed(lacking.iter().copied())))
                .help(names.advice(lacking[0], "columns").replace("did you mean", "is it named"))
        })
    }

    fn plan(&self, sampled: &Sampled, wanted: &[usize], id: Option<usize>, width: usize) -> Vec<Reading> {
        let mut plan = vec![Reading::Skip; width];
        for (feature, &column) in self.features.iter().zip(wanted) {
            plan[column] = match &feature.kind {
                Kind::Number(style) => sampled.numbers(column, style.decimal, number::unit_named(&style.unit)),
                Kind::Ordered(_) | Kind::Category(_) => Reading::Text,
            };
        }
        id.into_iter().for_each(|id| plan[id] = Reading::Text);
        plan
    }

    fn encoders(&self) -> Vec<Encoder<'_>> {
        self.features.iter().map(|feature| Encoder::new(feature, &self.spelling)).collect()
    }

    fn encode(&self, columns: Vec<Raw>, encoders: &[Encoder], context: &Context) -> Result<Features> {
        let columns: Vec<_> =
            columns.into_par_iter().zip(encoders).map(|(raw, encoder)| encoder.column(raw, context)).collect();
        Ok(Features { columns: columns.into_iter().collect::<Result<_>>()? })
    }
}

fn names_of<'a>(headings: impl Iterator<Item = &'a Heading>) -> NameIndex<'a> {
    NameIndex::new(headings.map(|heading| heading.name.as_str()))
}

fn pick(columns: Vec<Raw>, wanted: &[usize]) -> Vec<Raw> {
    let mut columns: Vec<Option<Raw>> = columns.into_iter().map(Some).collect();
    wanted.iter().filter_map(|&column| columns[column].take()).collect()
}
