//! Excel and OpenDocument workbooks: which sheet is meant, and where its header is.

mod ods;
mod rows;
mod scan;

use std::{io::Cursor, ops::ControlFlow};

use bytes::Bytes;
use calamine::{Reader as _, SheetType, SheetVisible};

use self::{
    rows::SheetBody,
    scan::{CellValue, FORMAT, Workbook, scan},
};
use super::{
    Body, Dtype, Head, Hints, Layout, NameIndex,
    body::guarded,
    header::{self, Header, Line},
    listed, quoted,
};
use crate::{Error, Result};

const SAMPLE_ROWS: usize = 50;

struct Sheet {
    name: String,
    header: Header,
    /// The index of the first row below the header.
    first_row: u32,
    /// The number of cells in its first rows.
    size: usize,
}

pub(super) fn open(file: Bytes, label: &str, layout: &Layout, hints: &Hints) -> Result<(Head, Box<dyn Body>)> {
    let merged = ods::inspect(&file)?;
    guarded(FORMAT, || {
        let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(file.clone())).map_err(|_| {
            let cause = "is not a readable workbook: it is damaged, has a password, or is another kind of document";
            Error::input(cause).help("save it again as .xlsx without a password, or as CSV")
        })?;
        let mut sheets = Vec::new();
        for name in candidates(&workbook, layout)? {
            sheets.extend(Sheet::sample(&mut workbook, name, layout, hints)?);
        }
        let Sheet { name, header, first_row, .. } = choose(sheets, hints)?;
        let is_ours = |sheet: usize| workbook.sheets_metadata().get(sheet).is_some_and(|sheet| sheet.name == name);
        let merged = merged.into_iter().filter(|range| is_ours(range.0)).map(|range| range.1).collect();
        let columns = header.columns.clone();
        let place = format!("{label}, sheet {}, row", quoted(&name));
        let rows = SheetBody { file, workbook, sheet: name, columns, first_row, place, merged };
        Ok((Head { columns: header.columns, ..Head::default() }, Box::new(rows) as Box<dyn Body>))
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
fn choose(mut sheets: Vec<Sheet>, hints: &Hints) -> Result<Sheet> {
    let most = sheets.iter().map(|sheet| sheet.header.hits).max().unwrap_or(0);
    sheets.retain(|sheet| sheet.header.hits == most);
    let likely = |sheet: &Sheet| hints.like.is_some_and(|like| like.sheet.as_ref() == Some(&sheet.name));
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
    fn sample(workbook: &mut Workbook, name: String, layout: &Layout, hints: &Hints) -> Result<Option<Self>> {
        let mut rows: Vec<(u32, Line)> = Vec::new();
        let mut size = 0;
        let mut durations = Vec::new();
        scan(workbook, &name, &mut |row, column, value| {
            if rows.last().is_none_or(|last| last.0 != row) {
                if rows.len() == SAMPLE_ROWS {
                    return Ok(ControlFlow::Break(()));
                }
                rows.push((row, Line::default()));
            }
            if let Some((_, line)) = rows.last_mut() {
                pad(line, column);
                line.cells.push(&value.text());
            }
            durations.extend(matches!(value, CellValue::Duration(_)).then_some((row, column)));
            size += 1;
            Ok(ControlFlow::Continue(()))
        })?;
        let Some(width) = rows.iter().map(|(_, line)| line.cells.len()).max() else { return Ok(None) };
        let (numbers, mut lines): (Vec<u32>, Vec<Line>) = rows.into_iter().unzip();
        lines.iter_mut().for_each(|line| pad(line, width));
        let mut header = header::find(&lines, layout, hints);
        let first_row = header.first_row.checked_sub(1).map_or(0, |above| numbers[above].saturating_add(1));
        for (_, column) in durations.into_iter().filter(|cell| cell.0 >= first_row) {
            header.columns.get_mut(column).into_iter().for_each(|heading| heading.dtype = Dtype::Durations);
        }
        Ok(Some(Self { name, header, first_row, size }))
    }
}

fn pad(line: &mut Line, width: usize) {
    (line.cells.len()..width).for_each(|_| line.cells.push(""));
}
