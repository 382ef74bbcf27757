//! A Parquet file. Each column is read on its own, all cores at once.

mod annotations;
pub mod folder;
mod lists;
mod shared;
mod values;

use parquet::file::reader::{FileReader, Length, SerializedFileReader};

use self::{
    annotations::Annotation,
    shared::Shared,
    values::{FORMAT, Meaning, damaged, meaning_of, read_values},
};
use super::{Body, Cells, Dtype, Head, Heading, Input, Reading, Table, body::guarded, header, limits, width};
use crate::{
    Result,
    basics::{Progress, parallel},
};

pub(super) fn open(input: Input, label: &str) -> Result<(Head, Box<dyn Body>)> {
    let bytes = Shared::new(input)?;
    let size = bytes.len();
    let file = guarded(FORMAT, || SerializedFileReader::new(bytes).map_err(damaged))?;
    let chunks = file.metadata().row_groups().iter().flat_map(|group| group.columns());
    let unpacked = chunks.fold(0u64, |sum, chunk| sum.saturating_add(chunk.uncompressed_size() as u64));
    limits::check_unpacked(size, unpacked, limits::TEXT_BYTES)?;

    let schema = file.metadata().file_metadata().schema_descr();
    let fields = schema.root_schema().get_fields();
    let by_name = guarded(FORMAT, || annotations::annotations(file.metadata().file_metadata()))?;
    let annotations: Vec<Annotation> =
        fields.iter().map(|field| by_name.get(field.name()).cloned().unwrap_or_default()).collect();
    let mut leaves = vec![None; fields.len()];
    for (leaf, column) in schema.columns().iter().enumerate() {
        let root = schema.get_column_root_idx(leaf);
        let is_first = leaf == 0 || schema.get_column_root_idx(leaf - 1) != root;
        let meaning = if column.path().parts().len() == 1 && column.max_rep_level() == 0 {
            annotations[root].meaning.or_else(|| meaning_of(column))
        } else {
            (is_first && lists::holds_numbers(column, &fields[root], meaning_of(column))).then_some(Meaning::Lists)
        };
        leaves[root] = meaning.map(|meaning| (leaf, meaning));
    }
    let mut headings = header::headings(fields.iter().map(|field| field.name()));
    for ((heading, leaf), annotation) in headings.iter_mut().zip(&leaves).zip(&annotations) {
        heading.categorical = annotation.categorical;
        heading.dtype = match leaf {
            None => Dtype::Nested,
            Some(_) if annotation.has_unknown_zone => Dtype::UtcDates,
            Some((_, Meaning::Days | Meaning::Instant(_) | Meaning::Clock(_) | Meaning::Period(..))) => Dtype::Dates,
            Some((_, Meaning::Duration(_))) => Dtype::Durations,
            Some((_, Meaning::String)) => Dtype::Strings,
            Some((leaf, Meaning::Lists)) if schema.column(*leaf).max_rep_level() > 1 => Dtype::NestedLists,
            Some((_, Meaning::Lists)) => Dtype::Lists,
            Some(_) => Dtype::Any,
        };
    }
    let head = Head { columns: headings.clone(), ..Head::default() };
    Ok((head, Box::new(File { file, headings, leaves, annotations, label: label.to_owned() })))
}

struct File {
    file: SerializedFileReader<Shared>,
    headings: Vec<Heading>,
    /// Each column's leaf in the file, unless it is nested.
    leaves: Vec<Option<(usize, Meaning)>>,
    annotations: Vec<Annotation>,
    label: String,
}

impl Body for File {
    fn read(self: Box<Self>, plan: &[Reading], progress: &dyn Progress) -> Result<Table> {
        let file = &self.file;
        let metadata = file.metadata();
        let rows =
            metadata.row_groups().iter().fold(0usize, |sum, group| sum.saturating_add(group.num_rows() as usize));
        limits::check_size(rows, width(plan))?;
        progress.begin("Reading", width(plan) as u64);
        let read_column = |column: usize| {
            let (leaf, meaning) = self.leaves[column].ok_or_else(|| header::nested(&self.headings[column].name))?;
            let annotation = &self.annotations[column];
            let mut cells = Cells::default();
            cells.reserve(rows)?;
            for group in 0..file.num_row_groups() {
                let reader = file.get_row_group(group).and_then(|it| it.get_column_reader(leaf)).map_err(damaged)?;
                match meaning {
                    Meaning::Lists => {
                        lists::read(reader, &metadata.file_metadata().schema_descr().column(leaf), rows, &mut cells)?
                    }
                    _ => read_values(reader, meaning, annotation.zone.as_ref(), rows, &mut cells)?,
                }
            }
            if annotation.is_class_label {
                cells.clear_numbers(&[-1.0]);
            }
            if cells.len() == rows { Ok(cells) } else { Err(damaged("its columns differ in length")) }
        };
        let read = |(column, reading): (usize, &Reading)| match reading {
            Reading::Skip => Ok(Cells::default()),
            _ => guarded(FORMAT, || read_column(column)).inspect(|_| progress.advance(1)),
        };
        let columns = parallel::map(plan.iter().enumerate(), read).into_iter().collect::<Result<_>>()?;
        Ok(Table { columns, rows, ..Table::new(0, format!("{}, row", self.label)) })
    }
}
