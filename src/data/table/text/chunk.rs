//! The rows of one block, until they are added to the columns.

use super::{LineError, Syntax, grid::CellOffsets};
use crate::data::table::{Cell, Cells, Delimiter, Reading};

pub struct Chunk {
    width: usize,
    rows: usize,
    /// Where the cells are, if `is_grid`. They are then left in the block's text.
    grid: CellOffsets,
    is_grid: bool,
    /// Packed cells, row by row. Past the rows that are done, it holds what an earlier block left.
    cells: Vec<f64>,
    /// The text of every cell that is no number, and where each ends.
    text: Vec<u8>,
    text_ends: Vec<usize>,
    /// The rows that do not begin on the line after the row before, with their lines.
    jumps: Vec<(usize, u64)>,
    /// The number of lines in the block, or its first fault.
    pub outcome: Result<u64, LineError>,
    /// A line that is no row, and is harmless only if no row follows it.
    pub footer: Option<LineError>,
}

impl Chunk {
    pub fn new(width: usize) -> Self {
        let (grid, cells, text, text_ends, jumps) = Default::default();
        Self { width, rows: 0, grid, is_grid: false, cells, text, text_ends, jumps, outcome: Ok(0), footer: None }
    }

    /// Replaces the rows with those of a block: as a grid if it is one, or else row by row.
    pub fn fill(&mut self, block: &[u8], syntax: &dyn Syntax, plan: &[Reading]) {
        self.rows = 0;
        self.text.clear();
        self.text_ends.clear();
        self.jumps.clear();
        let grid_rows = syntax.grid_delimiter().and_then(|delimiter| self.grid.survey(block, delimiter, self.width));
        self.is_grid = grid_rows.is_some();
        self.outcome = match grid_rows {
            Some(rows) => {
                self.rows = rows;
                self.jumps.push((0, 0));
                Ok(rows as u64)
            }
            None => syntax.parse(block, plan, self),
        };
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn row_lines(&self) -> impl Iterator<Item = (usize, u64)> {
        self.jumps.iter().copied()
    }

    /// The cells of the row in the making, all of which are to be set.
    #[inline]
    pub fn row(&mut self) -> &mut [f64] {
        let start = self.rows * self.width;
        if self.cells.len() < start + self.width {
            self.cells.resize(start + self.width + 1024, 0.0);
        }
        &mut self.cells[start..start + self.width]
    }

    /// Sets a cell of the row in the making.
    #[inline]
    pub fn set(&mut self, column: usize, text: &[u8], reading: Reading) {
        let cell = reading.parse(text).unwrap_or_else(|| self.word(text));
        self.row()[column] = cell.pack();
    }

    /// Keeps the row in the making, which began on this line of the block.
    #[inline]
    pub fn finish_row(&mut self, line: u64) -> Result<(), LineError> {
        if let Some(fault) = self.footer.take() {
            return Err(fault);
        }
        if self.jumps.last().is_none_or(|&(row, start)| start + (self.rows - row) as u64 != line) {
            self.jumps.push((self.rows, line));
        }
        self.rows += 1;
        Ok(())
    }

    /// Adds a column's cells to `cells`. Fails with the first row whose text is not UTF-8.
    pub fn copy_column(&self, block: &[u8], column: usize, reading: Reading, cells: &mut Cells) -> Result<(), usize> {
        if self.is_grid {
            return self.grid.copy_column(block, column, reading, cells);
        }
        let packed = self.cells[..self.rows * self.width].chunks_exact(self.width).map(|row| row[column]);
        cells.extend(packed, |word| {
            &self.text[if word == 0 { 0 } else { self.text_ends[word - 1] }..self.text_ends[word]]
        })
    }

    fn word(&mut self, text: &[u8]) -> Cell {
        self.text.extend_from_slice(text);
        self.text_ends.push(self.text.len());
        Cell::Word(self.text_ends.len() - 1)
    }
}

/// Which columns the fast path may read, and with which decimal mark.
pub struct ColumnLanes {
    marks: Vec<Option<u8>>,
    /// For each column, the first from there on that is not read as numbers.
    ends: Vec<usize>,
}

impl ColumnLanes {
    pub fn new(plan: &[Reading], delimiter: Delimiter) -> Self {
        let mark = |reading: &Reading| match reading {
            Reading::Numbers { decimal: Some(decimal), .. } => Some(decimal.byte()),
            _ => None,
        };
        let usable = |mark: &u8| delimiter != Delimiter::Byte(*mark);
        let mut ends = vec![plan.len(); plan.len() + 1];
        for (column, reading) in plan.iter().enumerate().rev() {
            ends[column] = if matches!(reading, Reading::Numbers { .. }) { ends[column + 1] } else { column };
        }
        Self { marks: plan.iter().map(|reading| mark(reading).filter(usable)).collect(), ends }
    }

    /// The marks of the run of number columns that begins at `column`.
    #[inline]
    pub fn from(&self, column: usize) -> &[Option<u8>] {
        self.ends.get(column).map_or(&[], |&end| &self.marks[column..end])
    }
}
