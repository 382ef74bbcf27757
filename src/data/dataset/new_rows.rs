//! New rows are encoded as the training rows were.

use std::borrow::Cow;

use super::{Context, Encoder, Feature, Raw, Schema, Values, kinds::AtRow, memory};
use crate::{
    Error, Result,
    basics::parallel,
    data::{
        sample::{Column, Features},
        table::{NameIndex, fold, listed, quoted},
    },
};

/// One value of a new row.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// A number; NaN if it is missing.
    Number(f64),
    /// Text, which is read as a file's cell would be. Empty if it is missing.
    Text(&'a str),
    /// The entries of a vector.
    Vector(&'a [f64]),
}

impl Schema {
    /// Encodes one row of named values. An unknown name or a lacking feature is an error with the key `predict`.
    pub fn encode_row(&self, values: &[(&str, Value)]) -> Result<Features> {
        self.encode_row_unplaced(values).map_err(|error| match error.key_at_fault() {
            Some((_, Some(name))) if self.source_names().find(name).is_some() => {
                let place = format!("column {}", quoted(name));
                error.at(place)
            }
            _ => error,
        })
    }

    /// The same, where the caller finds an error's place from its key.
    pub(crate) fn encode_row_unplaced(&self, values: &[(&str, Value)]) -> Result<Features> {
        let in_order = values.iter().map(|value| value.0).eq(self.sources().map(|source| &source.name));
        let values = if in_order { Cow::Borrowed(values) } else { Cow::Owned(self.arrange(values)?) };
        let encode = |(feature, &(name, value)): (&Feature, &(&str, Value))| {
            Encoder::new(feature, &self.spelling).value(value).map_err(|error| error.key("predict", Some(name)))
        };
        let columns = self.sources().zip(&*values).map(encode).collect::<Result<_>>()?;
        self.combine(columns, &|error, _| error.key("predict", None))
    }

    /// Encodes columns in memory, in any order. Extra ones are ignored.
    pub fn encode_columns(&self, columns: Vec<(String, Values)>) -> Result<Features> {
        let (columns, context) = memory::raw_columns(columns, &self.spelling)?;
        let wanted = self.find_features(&NameIndex::of(columns.iter().map(|raw| &raw.heading)))?;
        self.encode(columns, &wanted, &self.encoders(), &context)
    }

    /// The values in the order of the sources.
    fn arrange<'a>(&self, values: &[(&'a str, Value<'a>)]) -> Result<Vec<(&'a str, Value<'a>)>> {
        let names = self.source_names();
        let mut arranged = vec![None; self.sources().count()];
        for &(name, value) in values {
            let fault = |what: &str| Error::input(format!("{} {what}", quoted(name))).key("predict", Some(name));
            match names.find(name) {
                Some(index) if arranged[index].replace((name, value)).is_some() => return Err(fault("is given twice")),
                Some(_) => {}
                None if self.id.as_ref().is_some_and(|id| fold(id) == fold(name)) => {}
                None => return Err(fault("is not a feature").help(names.advice(name, "features"))),
            }
        }
        let lacking = self.sources().zip(&arranged).filter(|(_, value)| value.is_none());
        let lacking = listed(lacking.map(|(feature, _)| feature.name.as_str()));
        arranged.into_iter().collect::<Option<_>>().ok_or_else(|| {
            Error::input(format!("the row to predict lacks {lacking}"))
                .help("give every feature a value; \"\" stands for one that is not known")
                .key("predict", None)
        })
    }

    /// The column of each source, where there is one.
    pub(super) fn find_sources(&self, names: &NameIndex) -> Vec<Option<usize>> {
        let mut taken = foldhash::HashSet::default();
        // Of the features `T` and `t`, one column must not serve both.
        self.sources().map(|source| names.find(&source.name).filter(|&column| taken.insert(column))).collect()
    }

    /// The column of each source.
    pub(super) fn find_features(&self, names: &NameIndex) -> Result<Vec<usize>> {
        let found = self.find_sources(names);
        let lacking = self.sources().zip(&found).filter(|(_, column)| column.is_none());
        let lacking: Vec<&str> = lacking.map(|(feature, _)| feature.name.as_str()).collect();
        found.into_iter().collect::<Option<_>>().ok_or_else(|| {
            let noun = if lacking.len() == 1 { "column" } else { "columns" };
            // With many lacking, a similar name is a coincidence.
            let help = match lacking[..] {
                [only] => names.advice(only, "columns").replace("did you mean", "is it named"),
                _ => names.all("columns"),
            };
            Error::input(format!("lacks the {noun} {}, which the model needs", listed(lacking.iter().copied())))
                .help(help)
        })
    }

    pub(super) fn encoders(&self) -> Vec<Encoder<'_>> {
        self.sources().map(|feature| Encoder::new(feature, &self.spelling)).collect()
    }

    /// Encodes the `wanted` columns, each with its encoder.
    pub(super) fn encode(
        &self,
        columns: Vec<Raw>,
        wanted: &[usize],
        encoders: &[Encoder],
        context: &Context,
    ) -> Result<Features> {
        let mut columns: Vec<Option<Raw>> = columns.into_iter().map(Some).collect();
        let picked: Vec<Raw> = wanted.iter().filter_map(|&column| columns[column].take()).collect();
        let encoded: Vec<_> =
            parallel::map(picked.into_iter().zip(encoders), |(raw, encoder)| encoder.column(raw, context));
        self.combine(encoded.into_iter().collect::<Result<_>>()?, &|error, row| context.row(row).mark(error))
    }

    /// The features, from the column of each source.
    pub(super) fn combine(&self, sources: Vec<Column>, at: AtRow) -> Result<Features> {
        if self.features.iter().all(|feature| feature.kind.sources().is_none()) {
            return Ok(Features { columns: sources });
        }
        let sources = &mut sources.into_iter();
        Ok(Features { columns: self.features.iter().map(|it| it.combine(sources, at)).collect::<Result<_>>()? })
    }
}
