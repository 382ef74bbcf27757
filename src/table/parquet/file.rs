//! One Parquet file. Each column is read on its own, all cores at once.

use parquet::file::reader::{FileReader, Length, SerializedFileReader};
use rayon::prelude::*;

use super::{
    arrow, lists,
    shared::Shared,
    values::{FORMAT, Meaning, damaged, meaning_of, read_values},
};
use crate::{
    Result,
    basics::Progress,
    table::{
        Cells, Head, Holds, Reading, Table,
        body::{Body, guarded},
        header,
        input::Input,
        limits,
    },
};

struct ParquetBody {
    file: SerializedFileReader<Shared>,
    /// For each column its name, and its leaf in the file unless it is nested.
    columns: Vec<(String, Option<(usize, Meaning)>)>,
    label: String,
}

pub(in crate::table) fn open(input: Input, label: &str) -> Result<(Head, Box<dyn Body>)> {
    let bytes = Shared::new(input)?;
    let size = bytes.len();
    let file = guarded(FORMAT, || SerializedFileReader::new(bytes).map_err(damaged))?;
    let chunks = file.metadata().row_groups().iter().flat_map(|group| group.columns());
    let unpacked = chunks.fold(0u64, |sum, chunk| sum.saturating_add(chunk.uncompressed_size() as u64));
    limits::check_unpacked(size, unpacked, limits::TEXT_BYTES)?;

    let schema = file.metadata().file_metadata().schema_descr();
    let fields = schema.root_schema().get_fields();
    let declared = guarded(FORMAT, || arrow::meanings(file.metadata().file_metadata()))?;
    let mut leaves = vec![None; fields.len()];
    for (leaf, column) in schema.columns().iter().enumerate() {
        let root = schema.get_column_root_idx(leaf);
        let is_first = leaf == 0 || schema.get_column_root_idx(leaf - 1) != root;
        let meaning = if column.path().parts().len() == 1 && column.max_rep_level() == 0 {
            declared.get(column.name()).copied().or_else(|| meaning_of(column))
        } else {
            (is_first && lists::holds_numbers(column, &fields[root], meaning_of(column))).then_some(Meaning::Lists)
        };
        leaves[root] = meaning.map(|meaning| (leaf, meaning));
    }
    let mut headings = header::headings(fields.iter().map(|field| field.name()));
    for (heading, leaf) in headings.iter_mut().zip(&leaves) {
        heading.holds = match leaf {
            None => Holds::Nested,
            Some((_, Meaning::Days | Meaning::Instant(_) | Meaning::Clock(_) | Meaning::Period(..))) => Holds::Dates,
            Some((_, Meaning::Duration(_))) => Holds::Durations,
            Some((_, Meaning::String)) => Holds::Strings,
            Some((_, Meaning::Lists)) => Holds::Lists,
            Some(_) => Holds::Anything,
        };
    }
    let columns = headings.iter().map(|heading| heading.name.clone()).zip(leaves).collect();
    let head = Head { columns: headings, sample: Vec::new(), delimiter: None };
    Ok((head, Box::new(ParquetBody { file, columns, label: label.to_owned() })))
}

impl Body for ParquetBody {
    fn read(self: Box<Self>, plan: &[Reading], progress: &dyn Progress) -> Result<Table> {
        let groups = self.file.metadata().row_groups().iter();
        let rows = groups.fold(0usize, |sum, group| sum.saturating_add(group.num_rows() as usize));
        let wanted = plan.iter().filter(|&&reading| reading != Reading::Skip).count();
        limits::check_size(rows, wanted)?;
        progress.begin("Reading", wanted as u64);
        let read = |(column, reading): (usize, &Reading)| match reading {
            Reading::Skip => Ok(Cells::default()),
            _ => guarded(FORMAT, || self.column(column, rows)).inspect(|_| progress.advance(1)),
        };
        let columns: Vec<Result<Cells>> = plan.par_iter().enumerate().with_max_len(1).map(read).collect();
        let columns = columns.into_iter().collect::<Result<_>>()?;
        Ok(Table { columns, rows, ..Table::new(0, format!("{}, row", self.label)) })
    }
}

impl ParquetBody {
    fn column(&self, column: usize, rows: usize) -> Result<Cells> {
        let (name, leaf) = &self.columns[column];
        let (leaf, meaning) = leaf.ok_or_else(|| header::nested(name))?;
        let mut cells = Cells::default();
        cells.reserve(rows)?;
        for group in 0..self.file.num_row_groups() {
            let reader = self.file.get_row_group(group).and_then(|group| group.get_column_reader(leaf));
            match (reader.map_err(damaged)?, self.file.metadata().file_metadata().schema_descr()) {
                (reader, schema) if meaning == Meaning::Lists => {
                    lists::read(reader, &schema.column(leaf), rows, &mut cells)?
                }
                (reader, _) => read_values(reader, meaning, rows, &mut cells)?,
            }
        }
        if cells.len() == rows { Ok(cells) } else { Err(damaged("its columns differ in length")) }
    }
}
