//! Reads the columns that have a role, from one file or two.

use super::{
    DataOptions,
    context::Raw,
    margins::Margins,
    marks::Marks,
    notation::Sampled,
    roles::{Demand, Roles},
    target,
};
use crate::{
    Error, Result,
    basics::Progress,
    table::{
        Cell, Cells, Clues, Decimal, Delimiter, Head, Holds, Local, Places, Reader, Reading, Table, limits,
        names::{NameIndex, quoted},
        number,
    },
};

/// How many of the names in the options serve to find the header.
const CLUES: usize = 20;

/// The columns as they were read, and their roles.
pub struct Gathered {
    /// All of the first file's columns; those without a role have no cells.
    pub columns: Vec<Raw>,
    pub roles: Roles,
    pub rows: usize,
    pub first_file_rows: usize,
    pub places: Places,
    pub label: String,
    pub decimal: Option<Decimal>,
    pub delimiter: Option<Delimiter>,
    /// The columns that the second file lacks or has in another unit, and the error for using one.
    pub absent: Vec<(usize, Error)>,
    pub remarks: Vec<String>,
}

/// What a column is wanted as.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Want {
    Nothing,
    Whatever,
    Text,
}

/// One file, read.
struct Part {
    head: Head,
    plan: Vec<Reading>,
    table: Table,
    decimal: Option<Decimal>,
    remarks: Vec<String>,
}

pub fn files(
    first: &Local,
    second: Option<&Local>,
    options: &DataOptions,
    progress: &dyn Progress,
) -> Result<Gathered> {
    let marks = Marks::new(&options.spelling.missing_values, options.spelling.decimal);
    let reader = open(first, options)?;
    let roles = Roles::new(options, &reader.head.columns, &first.label)?;
    let wants = wants(&roles, &reader.head, options);
    let Part { head, plan, table, decimal, remarks } = read(reader, first, &wants, options, &marks, progress)?;
    let mut gathered = Gathered {
        columns: Raw::all(head.columns, plan, table.columns),
        roles,
        rows: table.rows,
        first_file_rows: table.rows,
        places: table.places,
        label: first.label.clone(),
        decimal,
        delimiter: head.delimiter,
        absent: Vec::new(),
        remarks,
    };
    if let Some(second) = second {
        gathered.add(second, options, &marks, progress)?;
    }
    Ok(gathered)
}

pub fn open(local: &Local, options: &DataOptions) -> Result<Reader> {
    let roles = [&options.id, &options.group, &options.time, &options.fold].into_iter().flatten();
    let listed = options.features.iter().flatten().chain(&options.exclude).chain(&options.categorical);
    let names = [&options.target].into_iter().chain(roles).chain(listed).take(CLUES).map(String::as_str).collect();
    Reader::open(local, &options.layout, &Clues { names, ..Clues::default() })
}

fn wants(roles: &Roles, head: &Head, options: &DataOptions) -> Vec<Want> {
    let mut wants = vec![Want::Nothing; head.columns.len()];
    let mut want = |column: usize, as_text: bool| {
        let as_text = as_text || head.columns[column].holds == Holds::Labels;
        wants[column] = wants[column].max(if as_text { Want::Text } else { Want::Whatever });
    };
    for (column, demand) in &roles.features {
        want(*column, matches!(demand, Demand::Category | Demand::Ordered(_)));
    }
    [roles.id, roles.group, roles.fold].into_iter().flatten().for_each(|column| want(column, true));
    roles.time.into_iter().for_each(|column| want(column, false));
    want(roles.target, target::known_task(options, roles) == Some(crate::sample::Task::Classification));
    wants
}

fn read(
    reader: Reader,
    local: &Local,
    wants: &[Want],
    options: &DataOptions,
    marks: &Marks,
    progress: &dyn Progress,
) -> Result<Part> {
    let head = reader.head.clone();
    let sampled = Sampled::new(&head, marks, options.spelling.decimal);
    let reading = |(column, want): (usize, &Want)| match want {
        Want::Nothing => Reading::Skip,
        Want::Whatever => sampled.reading(column),
        Want::Text => Reading::Text,
    };
    let mut plan: Vec<Reading> = wants.iter().enumerate().map(reading).collect();
    let mut table = reader.read(&plan, progress)?;

    // Where the first rows misled, numbers have lost spellings that tell labels apart, as 07 from 7.
    let is_misread = |column: &usize| plan[*column] != Reading::Text && is_partly_text(&table.columns[*column], marks);
    let misread: Vec<usize> = (0..plan.len()).filter(is_misread).collect();
    if !misread.is_empty() && !head.sample.is_empty() && local.can_be_read_again() {
        misread.into_iter().for_each(|column| plan[column] = Reading::Text);
        drop(table);
        let reader = open(local, options)?;
        if reader.head.columns != head.columns {
            return Err(Error::input("changed while it was being read").at(&local.label));
        }
        table = reader.read(&plan, progress)?;
    }
    let decimal = sampled.decimal.or_else(|| Sampled::of_words(&table.columns, marks).decimal);
    let remarks = local.remark.iter().cloned().chain(Margins::new(decimal, marks).remove(&mut table, true)).collect();
    if table.rows == 0 {
        return Err(Error::input("has a header, but no rows").at(&local.label));
    }
    Ok(Part { head, plan, table, decimal, remarks })
}

/// Whether a column holds parsed numbers, and too much text for that to be a few strays.
fn is_partly_text(cells: &Cells, marks: &Marks) -> bool {
    let is_text = |text: &str| !marks.hides_number(text) && number::value_of(text).is_none();
    let counts = cells.words().iter().zip(cells.word_counts());
    let texts: usize = counts.filter(|(text, _)| is_text(text)).map(|(_, count)| count as usize).sum();
    texts > 0 && (1..9 * texts).contains(&cells.iter().filter(|cell| matches!(cell, Cell::Number(_))).count())
}

impl Gathered {
    /// Adds a second file's rows, whose columns may stand in another order.
    fn add(&mut self, local: &Local, options: &DataOptions, marks: &Marks, progress: &dyn Progress) -> Result<()> {
        let reader = open(local, options)?;
        let index = NameIndex::new(reader.head.columns.iter().map(|heading| heading.name.as_str()));
        let mut wants = vec![Want::Nothing; reader.head.columns.len()];
        let mut twins = Vec::new();
        for (column, raw) in self.columns.iter().enumerate().filter(|(_, raw)| raw.reading != Reading::Skip) {
            let twin = index.find(raw.name());
            match twin {
                Some(twin) => wants[twin] = if raw.reading == Reading::Text { Want::Text } else { Want::Whatever },
                None => self.absent.push((column, lacking(raw.name(), &index, &local.label))),
            }
            twins.push((column, twin));
        }
        if let Some((_, error)) = self.absent.iter().find(|(column, _)| *column == self.roles.target) {
            return Err(error
                .clone()
                .help("test rows need their true answers; `ksweep predict` is for rows without them"));
        }
        let Part { table, plan, remarks, .. } = read(reader, local, &wants, options, marks, progress)?;
        limits::check_size(self.rows + table.rows, twins.len()).map_err(|error| error.at(&local.label))?;
        let empty = Cells::empty(table.rows);
        for (column, twin) in twins {
            if let (Reading::Numbers { unit: ours, .. }, Some(Reading::Numbers { unit, .. })) =
                (self.columns[column].reading, twin.map(|twin| plan[twin]))
                && !(ours == unit || ours.is_empty() || unit.is_empty())
            {
                let cause = format!(
                    "has {} in {unit}, but the training file has it in {ours}",
                    quoted(self.columns[column].name())
                );
                self.absent.push((column, Error::input(cause).at(&local.label).help("convert the column to one unit")));
            }
            self.columns[column].cells.append(twin.map_or(&empty, |twin| &table.columns[twin]));
        }
        self.places.append(self.rows, table.places);
        self.rows += table.rows;
        self.remarks.extend(remarks);
        Ok(())
    }
}

fn lacking(name: &str, index: &NameIndex, label: &str) -> Error {
    let cause = format!("has no column {}, as the training file does", quoted(name));
    Error::input(cause).at(label).help(index.advice(name, "columns"))
}
