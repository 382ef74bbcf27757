//! Reads the columns that have a role, from one file or two.

use super::{
    Context, DataOptions, Declared, FixableError, NaValues, Raw, Roles, Sampled, USUALLY_MISSING, arrays,
    kinds::vector, missing, target, totals, units, unused, usable,
};
use crate::{
    Error, Result,
    basics::{Progress, parallel},
    data::{
        sample::Task,
        table::{
            Cell, Cells, Decimal, Dtype, Head, Heading, Hints, Local, NameIndex, Reader, Reading, Table, limits,
            nested, number, quoted,
        },
    },
};

/// How many of the names in the options serve to find the header.
const HINTS: usize = 20;

/// The columns as they were read, and their roles.
pub struct Gathered {
    /// All of the first file's columns; those without a role have no cells.
    pub columns: Vec<Raw>,
    pub roles: Roles,
    pub context: Context,
    pub label: String,
    /// The columns that the second file lacks or has in another unit, and the error for using one.
    pub absent: Vec<(usize, Error)>,
    pub notes: Vec<String>,
}

/// What a column is wanted as.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Want {
    Nothing,
    Whatever,
    Text,
}

/// One file, read.
struct ReadFile {
    head: Head,
    plan: Vec<Reading>,
    table: Table,
    decimal: Option<Decimal>,
    notes: Vec<String>,
}

pub fn files(
    first: &Local,
    second: Option<&Local>,
    options: &DataOptions,
    with_unused: bool,
    progress: &dyn Progress,
) -> Result<Gathered, FixableError> {
    let reader = open(first, options)?;
    let mut whole = reader.head.clone();
    let array_columns = arrays::add_headings(&mut whole.columns, options);
    let mut roles = Roles::new(options, &whole.columns, &first.label)?;
    roles.unused = if with_unused { unused::worth_reading(&roles.unused, &reader.head) } else { Vec::new() };
    let mut wants = wants(&roles, &whole, options);
    array_columns.iter().for_each(|&column| wants[column] = Want::Nothing);
    wants.truncate(reader.head.columns.len());
    let ReadFile { head, mut plan, mut table, decimal, notes } = read(reader, first, &wants, options, progress)?;
    plan.resize(whole.columns.len(), Reading::Skip);
    table.columns.resize(plan.len(), Cells::default());
    let context = Context::new(&options.spelling, table.places, table.rows);
    let context = Context { file_decimal: decimal, delimiter: head.delimiter, ..context };
    let columns = Raw::all(whole.columns, plan, table.columns);
    let label = first.label.clone();
    let mut gathered = Gathered { columns, roles, context, label, absent: Vec::new(), notes };
    let test_dtypes = second.map(|second| gathered.add(second, options, progress)).transpose()?.unwrap_or_default();
    for (column, (_, source)) in array_columns.into_iter().zip(options.arrays()) {
        gathered.columns[column].cells = arrays::read_array(source, gathered.context.row_numbers.len(), progress)?;
    }
    gathered.set_na(options, &test_dtypes);
    for role in &gathered.roles.targets {
        target::refuse_ambiguous(&gathered.columns[role.column], &gathered.context)?;
    }
    Ok(gathered)
}

pub fn open(local: &Local, options: &DataOptions) -> Result<Reader> {
    let listed = options.features.iter().flatten().chain(&options.exclude).chain(&options.categorical);
    let names = options.targets().chain(options.other_roles()).chain(listed).take(HINTS).map(String::as_str).collect();
    let reader = Reader::open(local, &options.layout, &Hints { names, ..Hints::default() })?;
    if reader.head.columns.iter().any(|heading| heading.dtype == Dtype::Array) {
        let help = "name the table that holds the target, and the array in data.vectors or with `init --vectors`";
        return Err(Error::input("is an array, and has no column of targets").at(&local.label).help(help));
    }
    Ok(reader)
}

fn wants(roles: &Roles, head: &Head, options: &DataOptions) -> Vec<Want> {
    let mut wants = vec![Want::Nothing; head.columns.len()];
    let mut want = |column: usize, as_text: bool| {
        let as_text = as_text || head.columns[column].dtype == Dtype::Labels;
        wants[column] = wants[column].max(if as_text { Want::Text } else { Want::Whatever });
    };
    let is_long_id = |column: usize| {
        let first = head.sample.first().and_then(|row| row.get(column));
        first.is_some_and(usable::is_long_id) && usable::is_named_as_id(&head.columns[column].name)
    };
    for (column, declared) in &roles.features {
        let is_date = matches!(head.columns[*column].dtype, Dtype::Dates | Dtype::UtcDates);
        let is_text = matches!(declared, Declared::Category | Declared::Ordered(_) | Declared::Text);
        want(*column, is_date || is_long_id(*column) || is_text);
    }
    roles.unused.iter().for_each(|&column| want(column, is_long_id(column)));
    [roles.id, roles.group, roles.fold].into_iter().flatten().for_each(|column| want(column, true));
    roles
        .time
        .into_iter()
        .chain(roles.weight)
        .chain(roles.coordinates.into_iter().flatten())
        .for_each(|column| want(column, false));
    for role in &roles.targets {
        // Two values may turn out to be classes, whose spelling counts.
        let first_values = head.sample.iter().filter_map(|row| number::value_with(row.get(role.column)?, None));
        let has_two =
            head.delimiter.is_some() && first_values.map(f64::to_bits).collect::<foldhash::HashSet<_>>().len() <= 2;
        want(role.column, target::known_task(options, role).map_or(has_two, |task| task == Task::Classification));
    }
    wants
}

fn read(
    reader: Reader,
    local: &Local,
    wants: &[Want],
    options: &DataOptions,
    progress: &dyn Progress,
) -> Result<ReadFile> {
    // Those of any column say nothing of how the file is written.
    let by_column = options.missing_values_by_column.iter().flat_map(|column| &column.1);
    let na = &NaValues::new(options.spelling.missing_values.iter().chain(by_column), false, options.spelling.decimal);
    let head = reader.head.clone();
    let sampled = Sampled::new(&head, na, options.spelling.decimal);
    let reading = |(column, want): (usize, &Want)| match want {
        Want::Nothing => Reading::Skip,
        Want::Whatever => sampled.reading(column),
        Want::Text => Reading::Text,
    };
    let mut plan: Vec<Reading> = wants.iter().enumerate().map(reading).collect();
    let mut table = reader.read(&plan, progress)?;

    // Where the first rows misled, numbers have lost spellings that tell labels apart, as 07 from 7.
    let is_misread = |column: &usize| plan[*column] != Reading::Text && is_partly_text(&table.columns[*column], na);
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
    let decimal = sampled.decimal.or_else(|| Sampled::of_words(&table.columns, na).decimal);
    let units = units::remove_row(&mut table, decimal, na);
    let totals = totals::remove_row(&mut table, decimal);
    let notes = [local.note.clone(), units, totals, table.footer.take()].into_iter().flatten().collect();
    if table.rows == 0 {
        return Err(Error::input("has a header, but no rows").at(&local.label));
    }
    Ok(ReadFile { head, plan, table, decimal, notes })
}

/// Whether a column holds parsed numbers, and too much text for that to be a few strays.
fn is_partly_text(cells: &Cells, na: &NaValues) -> bool {
    let is_text = |text: &str| !na.among_numbers(text) && number::value_of(text).is_none();
    let counts = cells.words().iter().zip(cells.word_counts(0..cells.len()));
    let texts: usize = counts.filter(|(text, _)| is_text(text)).map(|(_, count)| count as usize).sum();
    texts > 0 && (1..9 * texts).contains(&cells.iter().filter(|cell| matches!(cell, Cell::Number(_))).count())
}

impl Gathered {
    /// Settles which values are missing in each column. `test_dtypes` is what the second file says of each, if any.
    pub fn set_na(&mut self, options: &DataOptions, test_dtypes: &[Dtype]) {
        parallel::map(self.columns.iter_mut().enumerate(), |(column, raw)| {
            raw.literal = self.roles.literal[column];
            let mut na = NaValues::of_column(&options.spelling, &self.roles.missing_values[column], raw.literal);
            let words = raw.cells.words();
            let mut counts = None;
            for (word, text) in words.iter().enumerate() {
                let Some(&usual) = USUALLY_MISSING[1..].iter().find(|&&usual| usual == text && !na.lists(text)) else {
                    continue;
                };
                let counts: &Vec<u32> =
                    counts.get_or_insert_with(|| raw.cells.word_counts(0..self.context.first_file_rows));
                let dtype = test_dtypes.get(column).filter(|_| counts[word] == 0).unwrap_or(&raw.heading.dtype);
                let labels = words.iter().zip(counts).filter(|it| *it.1 > 0).map(|it| it.0);
                let has_numbers = || raw.cells.iter().any(|cell| matches!(cell, Cell::Number(_)));
                let is_code = usual == "NA" && missing::are_codes(labels) && !has_numbers();
                na.labels.extend((dtype.is_typed_text() || is_code).then_some(usual));
            }
            raw.set_na(na);
        });
    }

    /// Adds a second file's rows, whose columns may stand in another order. Gives what it says that each holds.
    fn add(&mut self, local: &Local, options: &DataOptions, progress: &dyn Progress) -> Result<Vec<Dtype>> {
        let reader = open(local, options)?;
        let index = NameIndex::of(&reader.head.columns);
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
        if let Some((_, error)) = self.absent.iter().find(|(column, _)| self.roles.is_target(*column)) {
            return Err(error.clone().help("test rows need their targets; `ksweep predict` is for rows without them"));
        }
        let ReadFile { head, table, plan, notes, .. } = read(reader, local, &wants, options, progress)?;
        let rows = self.context.first_file_rows;
        limits::check_size(rows + table.rows, twins.len()).map_err(|error| error.at(&local.label))?;
        let mut empty = Cells::default();
        empty.pad(table.rows)?;
        let mut dtype = vec![Dtype::Any; self.columns.len()];
        for (column, twin) in twins {
            let unit = |heading: &Heading, reading| match reading {
                _ if heading.dtype == Dtype::Durations => units::SECONDS,
                Reading::Numbers { unit, .. } => unit,
                _ => "",
            };
            let ours = unit(&self.columns[column].heading, self.columns[column].reading);
            let theirs = twin.map_or("", |twin| unit(&head.columns[twin], plan[twin]));
            if ours != theirs && (theirs == units::SECONDS || !(ours.is_empty() || theirs.is_empty())) {
                let name = quoted(self.columns[column].name());
                let ours = if ours.is_empty() { "no unit" } else { ours };
                let cause = format!("has {name} in {theirs}, but the training file has it in {ours}");
                self.absent.push((column, Error::input(cause).at(&local.label).help("convert the column to one unit")));
            }
            dtype[column] = twin.map_or(Dtype::Any, |twin| head.columns[twin].dtype);
            if dtype[column].is_vectors() && !vector::may_hold_lists(&self.columns[column]) {
                self.absent.push((column, nested(self.columns[column].name()).at(&local.label)));
            }
            self.columns[column].cells.append(twin.map_or(&empty, |twin| &table.columns[twin]))?;
        }
        if let Some(places) = &mut self.context.places {
            places.append(rows, table.places);
        }
        self.context.row_numbers.extend(rows as u32 + 1..=(rows + table.rows) as u32);
        self.notes.extend(notes);
        Ok(dtype)
    }
}

fn lacking(name: &str, index: &NameIndex, label: &str) -> Error {
    let cause = format!("has no column {}, as the training file does", quoted(name));
    Error::input(cause).at(label).help(index.advice(name, "columns"))
}
