//! A table of new rows is read a few at a time, as the training table was read whole.

use super::{
    BadLine, Context, Feature, NaValues, NumberStyle, Raw, Sampled, Schema, Storage, UnseenValues,
    records::{self, EachPart},
    units,
};
use crate::{
    Result,
    basics::Silent,
    data::{
        sample::Features,
        table::{
            Dtype, Head, Heading, Hints, Layout, Local, NameIndex, Opened, Reader, Reading, Source, Table, Texts, tidy,
        },
    },
};

/// Some new rows, encoded as the training rows were.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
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
    pub(super) fn append(&mut self, later: Self) {
        self.features.columns.iter_mut().zip(&later.features.columns).for_each(|(column, more)| column.append(more));
        if let Some((ids, more)) = self.ids.as_mut().zip(later.ids) {
            more.iter().for_each(|id| ids.push(id));
        }
    }
}

impl Schema {
    /// Reads a table of new rows, and hands them to `each` in order. Text is read in bounded memory. A table
    /// without rows gives one empty batch.
    ///
    /// `layout` is what the user says of this table; the rest is detected, or as in training. Gives a sentence on
    /// each thing that was passed over, as [`Dataset::skipped_lines`](super::Dataset::skipped_lines) has them,
    /// and on each category with values that training never saw.
    pub fn read_rows(
        &self,
        source: &Source,
        layout: &Layout,
        each: &mut dyn FnMut(Batch) -> Result<()>,
    ) -> Result<Vec<String>> {
        self.read_stream(source, layout, &mut |part, _| each(part.map_err(|bad| bad.error)?))
    }

    /// The same, but a bad line of JSON Lines is handed to `each` in its place, and reading goes on. These lines are
    /// handed on as they arrive, after one empty batch, and have ids if the schema has an id column.
    pub fn read_stream(&self, source: &Source, layout: &Layout, each: EachPart) -> Result<Vec<String>> {
        let local = Local::fetch(source, &Silent)?;
        let mut notes = Vec::from_iter(local.note.clone());
        let mut unseen = UnseenValues::new(self);
        let mut each = |part: Result<Batch, BadLine>, reached| {
            if let Ok(batch) = &part {
                unseen.add(&batch.features, batch.first_row);
            }
            each(part, reached)
        };
        match Opened::new(&local, layout, &self.hints())? {
            Opened::Lines(lines) => notes.extend(records::read(self, lines, &local.label, &mut each)?),
            Opened::Table(reader) => {
                let columns =
                    NeededColumns::find(self, reader.head.clone(), &[]).map_err(|error| error.at(&local.label))?;
                let is_file = matches!(source, Source::File(_));
                notes.extend(columns.stream(reader, is_file, &mut each)?);
            }
        }
        notes.extend(unseen.notes(self));
        Ok(notes)
    }

    pub(super) fn hints(&self) -> Hints<'_> {
        let names = self.sources().map(|feature| feature.name.as_str()).take(20).collect();
        // A model that learned from a file without a header takes such files, with the target or without.
        let all: Option<Vec<&str>> =
            self.layout.columns.as_ref().map(|names| names.iter().map(String::as_str).collect());
        let without = |unknown: &[&String]| {
            all.as_ref()
                .map(|all| all.iter().copied().filter(|name| !unknown.iter().any(|it| tidy(name) == **it)).collect())
        };
        let mut unknown: Vec<&String> = self.target_names().collect();
        let others = without(&unknown);
        unknown.extend(self.weight.iter().map(|weight| &weight.name));
        let features = without(&unknown).filter(|_| self.weight.is_some());
        Hints { names, unheaded: all.into_iter().chain(others).chain(features).collect(), like: Some(&self.layout) }
    }
}

/// The columns of a table that a schema needs.
pub(super) struct NeededColumns<'a> {
    schema: &'a Schema,
    head: Head,
    /// The column of each source.
    wanted: Vec<usize>,
    /// Columns that are read though they are no features.
    further: Vec<(&'a Feature, usize)>,
    id: Option<usize>,
    na: NaValues,
    pub sampled: Sampled,
}

impl<'a> NeededColumns<'a> {
    /// The `further` columns are read too, where the table has them.
    pub fn find(schema: &'a Schema, mut head: Head, further: &[&'a Feature]) -> Result<Self> {
        // An array has no name of its own, and is the model's vector or series.
        let embedding =
            schema.sources().find(|source| matches!(source.kind.storage(), Storage::Vectors(_) | Storage::Series(_)));
        if let (Some(embedding), [Heading { name, dtype: Dtype::Array, .. }]) = (embedding, &mut head.columns[..]) {
            name.clone_from(&embedding.name);
        }
        let by_column = schema.sources().flat_map(|feature| &feature.missing_values);
        let na = NaValues::new(schema.spelling.missing_values.iter().chain(by_column), false, None);
        let names = NameIndex::of(&head.columns);
        let wanted = schema.find_features(&names)?;
        let id = schema.id.as_ref().and_then(|id| names.find(id));
        let further = further.iter().filter_map(|&feature| Some((feature, names.find(&feature.name)?))).collect();
        Ok(Self { sampled: Sampled::new(&head, &na, None), schema, head, wanted, further, id, na })
    }

    /// Takes a line of units out of the table's first part, and gives a sentence on it and on any footer.
    pub fn skipped(&self, table: &mut Table, is_first: bool) -> impl Iterator<Item = String> + use<> {
        let units = is_first.then(|| units::remove_row(table, self.sampled.decimal, &self.na));
        units.flatten().into_iter().chain(table.footer.take())
    }

    /// The table may show another decimal mark than the training table had.
    pub fn plan(&self, sampled: &Sampled) -> Vec<Reading> {
        let mut plan = vec![Reading::Skip; self.head.columns.len()];
        for (feature, column) in self.further.iter().copied().chain(self.schema.sources().zip(self.wanted.clone())) {
            let as_numbers = |style: &NumberStyle| sampled.numbers(column, style.decimal, &style.unit);
            plan[column] = feature.kind.number_style().map_or(Reading::Text, as_numbers);
        }
        self.id.into_iter().for_each(|id| plan[id] = Reading::Text);
        plan
    }

    /// Hands on the table's rows, and gives the sentences on what was passed over.
    fn stream(&self, reader: Reader, is_file: bool, each: EachPart) -> Result<Vec<String>> {
        // Whoever writes to a pipe may be waiting for the answers.
        let enough = if is_file { BATCH_ROWS.min(BATCH_CELLS / self.schema.features.len()) } else { 0 };
        let mut first_row = 1;
        let mut notes = Vec::new();
        let mut gathered = None::<Batch>;
        let encoders = self.schema.encoders();
        let mut reached = None;
        let read = reader.stream(&self.plan(&self.sampled), &mut |mut table, is_last| {
            notes.extend(self.skipped(&mut table, first_row == 1));
            reached = table.reached;
            let (columns, context) = self.cells(table);
            let ids = self.id.map(|id| columns[id].texts());
            let batch =
                Batch { first_row, ids, features: self.schema.encode(columns, &self.wanted, &encoders, &context)? };
            first_row += batch.features.rows() as u64;
            let is_news = batch.features.rows() > 0 || (is_last && first_row == 1);
            match &mut gathered {
                Some(earlier) => earlier.append(batch),
                None => gathered = is_news.then_some(batch),
            }
            gathered.take_if(|batch| batch.features.rows() >= enough).map_or(Ok(()), |batch| each(Ok(batch), reached))
        });
        gathered.map_or(Ok(()), |batch| each(Ok(batch), reached)).and(read).map(|()| notes)
    }

    /// The columns of a table that was read by the plan.
    pub fn cells(&self, Table { columns, rows, places, .. }: Table) -> (Vec<Raw>, Context) {
        // A workbook has no sample, as it says itself what is a number. But some of its numbers may be typed as text.
        let of_words = self.head.sample.is_empty().then(|| Sampled::of_words(&columns, &self.na));
        let sampled = of_words.as_ref().unwrap_or(&self.sampled);
        let spelling = &self.schema.spelling;
        let given_decimal = sampled.decimal.or(spelling.decimal);
        let delimiter = self.head.delimiter;
        let context = Context { given_decimal, delimiter, ..Context::new(spelling, places, rows) };
        (Raw::all(self.head.columns.clone(), self.plan(sampled), columns), context)
    }
}
