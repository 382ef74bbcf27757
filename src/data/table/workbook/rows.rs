//! The rows of a sheet. A merged range holds its value in every cell.

use std::{
    io::{Cursor, Read},
    ops::ControlFlow,
};

use bytes::Bytes;
use calamine::{Dimensions, Sheets};
use foldhash::HashMap;

use super::scan::{CellValue, FORMAT, Workbook, damaged, declared_rows, merged_ranges, scan};
use crate::{
    Error, Result,
    basics::Progress,
    data::table::{Body, Cell, Heading, Reading, Table, body::guarded, limits},
};

pub struct SheetBody {
    pub file: Bytes,
    pub workbook: Workbook,
    pub sheet: String,
    pub columns: Vec<Heading>,
    /// The index of the first row below the header.
    pub first_row: u32,
    /// What comes before a row's number in messages.
    pub place: String,
    /// The merged ranges that are known so far.
    pub merged: Vec<Dimensions>,
}

impl Body for SheetBody {
    fn read(mut self: Box<Self>, plan: &[Reading], progress: &dyn Progress) -> Result<Table> {
        guarded(FORMAT, || {
            let table = self.table(plan, progress)?;
            // An .xlsx sheet lists its merged ranges after its cells, so they cost another pass.
            let has_empty_cells = table.columns.iter().any(|cells| cells.iter().any(|cell| cell == Cell::Empty));
            if has_empty_cells && (!matches!(self.workbook, Sheets::Xlsx(_)) || mentions_merging(&self.file)) {
                self.merged = merged_ranges(&mut self.workbook, &self.sheet)?;
                if self.merged.iter().any(|range| range.start.0 >= self.first_row) {
                    drop(table);
                    return self.table(plan, progress);
                }
            }
            Ok(table)
        })
    }
}

impl SheetBody {
    fn table(&mut self, plan: &[Reading], progress: &dyn Progress) -> Result<Table> {
        progress.begin("Reading", declared_rows(&mut self.workbook, &self.sheet).saturating_sub(self.first_row).into());
        let mut table = Table::new(plan.len(), self.place.clone());
        let ends: HashMap<_, _> = self.merged.iter().map(|range| (range.start, range.end)).collect();
        // Each row's index in the sheet and its number of values; each merged range's first cell, last cell and value.
        let mut rows = Vec::<(u32, u32)>::new();
        let mut ranges = Vec::new();
        scan(&mut self.workbook, &self.sheet, &mut |row, column, value| {
            // Cells right of the table are notes, as they have no heading.
            if row < self.first_row || column >= plan.len() {
                return Ok(ControlFlow::Continue(()));
            }
            if rows.last().is_none_or(|last| last.0 != row) {
                table.places.note(rows.len(), u64::from(row) + 1);
                progress.advance(rows.last().map_or(u64::from(row - self.first_row) + 1, |last| (row - last.0).into()));
                rows.push((row, 0));
                limits::check_size(rows.len(), plan.len())?;
            }
            let last = rows.len() - 1;
            rows[last].1 += 1;
            if plan[column] != Reading::Skip {
                if let CellValue::Unsaved = value {
                    return Err(Error::input("this formula has no saved value")
                        .at(table.places.cell(last, &self.columns[column].name))
                        .help("open the workbook in Excel or LibreOffice and save it, which calculates its formulas"));
                }
                table.columns[column].pad(last)?;
                value.push_to(&mut table.columns[column], plan[column]);
            }
            ranges.extend(ends.get(&(row, column as u32)).map(|&end| ((last, column), end, value.into_owned())));
            Ok(ControlFlow::Continue(()))
        })?;
        table.rows = rows.len();
        let is_read = |column: &usize| plan[*column] != Reading::Skip;
        (0..plan.len()).filter(is_read).try_for_each(|column| table.columns[column].pad(rows.len()))?;
        let mut unfilled = rows.len() * plan.len();
        for ((top, left), (bottom, right), value) in ranges {
            let down = top..top + rows[top..].partition_point(|row| row.0 <= bottom);
            let across = left..plan.len().min(right as usize + 1);
            unfilled =
                unfilled.checked_sub(down.len() * across.len()).ok_or_else(|| damaged("its merged ranges overlap"))?;
            // Alone on its row, it is a heading or a note.
            for column in across.filter(|column| is_read(column) && (down.len() > 1 || rows[top].1 > 1)) {
                value.push_to(&mut table.columns[column], plan[column]);
                table.columns[column].spread_last(down.clone());
            }
        }
        Ok(table)
    }
}

/// Whether any sheet may have merged ranges. Searching the XML takes a fraction of the time of parsing it.
fn mentions_merging(file: &Bytes) -> bool {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(file.clone())) else { return true };
    (0..archive.len()).any(|index| {
        let Ok(mut entry) = archive.by_index(index) else { return true };
        let mut text = Vec::new();
        while entry.by_ref().take(1 << 16).read_to_end(&mut text).is_ok_and(|length| length > 0) {
            if memchr::memmem::find(&text, b"mergeCell ").is_some() {
                return true;
            }
            text.drain(..text.len().saturating_sub(16));
        }
        false
    })
}
