//! Excel and OpenDocument workbooks: which sheet is meant, where its header is, and its rows.

mod ods;
mod scan;

use std::{borrow::Cow, io::Cursor, ops::ControlFlow};

use bytes::Bytes;
use calamine::{Reader as _, SheetType, SheetVisible};

use self::scan::{Value, Workbook, scan};
use super::{
    Cells, Clues, Head, Layout, Reading, Table,
    header::{self, Header, Line},
    limits,
    names::{NameIndex, listed, quoted},
    number,
    reader::{Body, guarded},
};
use crate::{Error, Result, basics::Progress};

const FORM: &str = "workbook";
const SAMPLE_ROWS: usize = 50;

struct Sheet {
    name: String,
    header: Header,
    /// The index of the first row below the header.
    first_row: u32,
    /// The number of cells in its first rows.
    size: usize,
}

struct SheetBody {
    workbook: Workbook,
    name: String,
    first_row: u32,
    label: String,
}

pub(super) fn open(bytes: Vec<u8>, label: &str, layout: &Layout, clues: &Clues) -> Result<(Head, Box<dyn Body>)> {
    ods::check_size(&bytes)?;
    guarded(FORM, || {
        let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(Bytes::from(bytes))).map_err(|_| {
            Error::input(
                "is no workbook that can be read: it is damaged, has a password, or is another kind of document",
            )
            .help("save it again as .xlsx without a password, or as CSV")
        })?;
        let mut sheets = Vec::new();
        for name in candidates(&workbook, layout)? {
            sheets.extend(Sheet::sample(&mut workbook, name, layout, clues)?);
        }
        let Sheet { name, header, first_row, .. } = choose(sheets, clues)?;
        let head = Head { columns: header.columns, sample: Vec::new(), delimiter: None };
        Ok((head, Box::new(SheetBody { workbook, name, first_row, label: label.to_owned() }) as Box<dyn Body>))
    })
}

/// The sheet that the user named, or else those that can be seen.
fn candidates(workbook: &Workbook, layout: &Layout) -> Result<Vec<String>> {
    let sheets = workbook.sheets_metadata();
    let Some(wanted) = &layout.sheet else {
        let shown =
            sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
        return Ok(shown.map(|sheet| sheet.name.clone()).collect());
    };
    let names = NameIndex::new(sheets.iter().map(|sheet| sheet.name.as_str()));
    let index = names.find(wanted).or_else(|| wanted.parse::<usize>().ok()?.checked_sub(1));
    let sheet = index.and_then(|index| sheets.get(index)).ok_or_else(|| {
        Error::input(format!("has no sheet {}", quoted(wanted)))
            .help(names.advice(wanted, "sheets"))
            .key("data.sheet", None)
    })?;
    Ok(vec![sheet.name.clone()])
}

/// The one sheet that has the columns expected. If none has, the fullest, whose columns the error will list.
fn choose(mut sheets: Vec<Sheet>, clues: &Clues) -> Result<Sheet> {
    let most = sheets.iter().map(|sheet| sheet.header.hits).max().unwrap_or(0);
    sheets.retain(|sheet| sheet.header.hits == most);
    let likely = |sheet: &Sheet| clues.like.is_some_and(|like| like.sheet.as_ref() == Some(&sheet.name));
    if most > 0 && sheets.len() > 1 && !sheets.iter().any(likely) {
        let names = listed(sheets.iter().map(|sheet| sheet.name.as_str()));
        return Err(Error::input(format!("has several sheets that could be meant: {names}"))
            .help(format!("choose one, as in data.sheet = {}", quoted(&sheets[0].name)))
            .key("data.sheet", Some(&sheets[0].name)));
    }
    let fullest = sheets.into_iter().rev().max_by_key(|sheet| (likely(sheet), sheet.size));
    fullest.ok_or_else(|| Error::input("the sheet is empty"))
}

impl Sheet {
    /// `None` if the sheet is empty.
    fn sample(workbook: &mut Workbook, name: String, layout: &Layout, clues: &Clues) -> Result<Option<Self>> {
        let mut rows: Vec<(u32, Line)> = Vec::new();
        let mut size = 0;
        scan(workbook, &name, &mut |row, column, value| {
            if rows.last().is_none_or(|last| last.0 != row) {
                if rows.len() == SAMPLE_ROWS {
                    return Ok(ControlFlow::Break(()));
                }
                rows.push((row, Line::default()));
            }
            if let Some((_, line)) = rows.last_mut() {
                pad(line, column);
                line.cells.push(&match value {
                    Value::Number(value) => Cow::Owned(number::shortest(value)),
                    Value::Text(text) => text,
                });
            }
            size += 1;
            Ok(ControlFlow::Continue(()))
        })?;
        let Some(width) = rows.iter().map(|(_, line)| line.cells.len()).max() else { return Ok(None) };
        let (numbers, mut lines): (Vec<u32>, Vec<Line>) = rows.into_iter().unzip();
        lines.iter_mut().for_each(|line| pad(line, width));
        let header = header::find(&lines, layout, clues);
        let first_row = header.first_row.checked_sub(1).map_or(0, |above| numbers[above].saturating_add(1));
        Ok(Some(Self { name, header, first_row, size }))
    }
}

fn pad(line: &mut Line, width: usize) {
    (line.cells.len()..width).for_each(|_| line.cells.push(""));
}

impl Body for SheetBody {
    fn read(mut self: Box<Self>, plan: &[Reading], progress: &dyn Progress) -> Result<Table> {
        progress.begin("Reading", 0);
        let mut table = Table::new(plan.len(), format!("{}, sheet {}, row", self.label, quoted(&self.name)));
        let mut current = None;
        let mut add = |row: u32, column: usize, value: Value| {
            // Cells right of the table are notes, as they have no heading.
            if row < self.first_row || column >= plan.len() {
                return Ok(ControlFlow::Continue(()));
            }
            if current.replace(row) != Some(row) {
                table.places.note(table.rows, u64::from(row) + 1);
                table.rows += 1;
                limits::check_size(table.rows, plan.len())?;
            }
            let cells = &mut table.columns[column];
            if plan[column] != Reading::Skip {
                fill_up(cells, table.rows - 1)?;
                match value {
                    Value::Number(value) => cells.push_number(value),
                    Value::Text(text) => cells.push_text(&text),
                }
            }
            Ok(ControlFlow::Continue(()))
        };
        guarded(FORM, || scan(&mut self.workbook, &self.name, &mut add))?;
        for (cells, _) in table.columns.iter_mut().zip(plan).filter(|(_, reading)| **reading != Reading::Skip) {
            fill_up(cells, table.rows)?;
        }
        Ok(table)
    }
}

fn fill_up(cells: &mut Cells, rows: usize) -> Result<()> {
    cells.reserve(rows + 1 - cells.len())?;
    (cells.len()..rows).for_each(|_| cells.push_empty());
    Ok(())
}
