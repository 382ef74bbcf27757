//! The fast path for the usual block: no quotes, and on every line one cell for each column.
//!
//! One pass finds where all cells begin. Each column is then read on its own, straight from the text, so no
//! cell waits for the end of the one before it.

use memchr::{memchr, memchr_iter};

use crate::data::table::{Cell, Cells, Reading, number};

/// Where the cells of a block are.
#[derive(Default)]
pub struct CellOffsets {
    /// Row by row, the offset of each cell; then where one more would begin. One byte stands between cells.
    starts: Vec<u32>,
    width: usize,
}

impl CellOffsets {
    /// Finds the cells of a block, and gives its rows. `None` if any line needs more thought.
    pub fn survey(&mut self, block: &[u8], delimiter: u8, width: usize) -> Option<usize> {
        if memchr(b'"', block).is_some() {
            return None;
        }
        let is_open = block.last() != Some(&b'\n');
        let rows = memchr_iter(b'\n', block).count() + usize::from(is_open);
        self.width = width;
        self.starts.clear();
        self.starts.reserve(block.len().min(rows * width) + 2);
        self.starts.push(0);
        push_starts(block, delimiter, &mut self.starts);
        self.starts.extend(is_open.then_some(block.len() as u32 + 1));
        (self.starts.len() == rows * width + 1 && self.lines_are_rows(block, delimiter)).then_some(rows)
    }

    /// Whether each row ends its line, none is blank, and every CR is half of a CRLF.
    fn lines_are_rows(&self, block: &[u8], delimiter: u8) -> bool {
        let mut crlfs = 0;
        let is_row = |row: &[u32]| {
            let (start, end) = (row[0] as usize, row[self.width] as usize - 1);
            crlfs += usize::from(block[start..end].ends_with(b"\r"));
            block.get(end).is_none_or(|&byte| byte == b'\n')
                && block[start..end].iter().any(|&byte| byte > b' ' && byte != delimiter)
        };
        self.starts.windows(self.width + 1).step_by(self.width).all(is_row)
            && crlfs == memchr_iter(b'\r', block).count()
    }

    /// Adds a column's cells to `cells`. Fails with the first row whose text is not UTF-8.
    pub fn copy_column(&self, block: &[u8], column: usize, reading: Reading, cells: &mut Cells) -> Result<(), usize> {
        let starts = &self.starts[column..];
        let width = self.width;
        let span = |row: usize| starts[row * width] as usize..starts[row * width + 1] as usize - 1;
        let rows = 0..(self.starts.len() - 1) / width;
        let text_of = |row: usize| unpadded(&block[span(row)]);
        let Reading::Numbers { decimal, .. } = reading else {
            return cells.extend(rows.map(|row| Cell::Word(row).pack()), text_of);
        };
        let mark = decimal.map(|decimal| decimal.byte());
        let is_last = column + 1 == width;
        let packed = move |row: usize| {
            let [start, next] = starts[row * width..][..2] else { unreachable!() };
            let cell = &block[start as usize..];
            let length = (next - start - 1) as usize;
            let length = length - usize::from(is_last && cell[..length].ends_with(b"\r"));
            match number::plain_cell(cell, length, mark) {
                Some(value) => value,
                None => other_cell(&cell[..length], row, reading),
            }
        };
        cells.extend(rows.map(packed), text_of)
    }
}

#[inline(never)]
fn other_cell(text: &[u8], row: usize, reading: Reading) -> f64 {
    reading.parse(unpadded(text)).unwrap_or(Cell::Word(row)).pack()
}

/// Adds the offset after each delimiter and each LF.
fn push_starts(block: &[u8], delimiter: u8, starts: &mut Vec<u32>) {
    let (runs, rest) = block.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    for (run, offset) in runs.iter().chain([&last]).zip((1..).step_by(64)) {
        let mut ends = cell_ends(run, delimiter);
        starts.extend((0..ends.count_ones()).map(|_| {
            let start = offset + ends.trailing_zeros();
            ends &= ends - 1;
            start
        }));
    }
}

/// A bit for each byte that ends a cell.
#[inline]
fn cell_ends(run: &[u8; 64], delimiter: u8) -> u64 {
    let flags = run.map(|byte| u8::from((byte == delimiter) | (byte == b'\n')));
    // The product gathers the low bits of eight bytes in its top byte.
    let bits = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rfold(0, |ends, eight| ends << 8 | bits(eight))
}

#[inline]
fn unpadded(cell: &[u8]) -> &[u8] {
    cell[cell.iter().take_while(|&&byte| matches!(byte, b' ' | b'\t')).count()..].trim_ascii_end()
}

#[cfg(test)]
mod tests {
    use super::{
        super::{Syntax, chunk::Chunk, delimited::Delimited},
        *,
    };
    use crate::{
        basics::Random,
        data::table::{Decimal, Delimiter},
    };

    const PIECES: [&[u8]; 20] = [
        b"0", b"7", b"42", b"255", b"1234567", b"9", b"1", b".", b"-", b" ", b"\t", b"e", b"$", b"x", b"#", b"\0",
        b"\x0c", b"\xff", b":", b"/",
    ];

    fn random_block(random: &mut Random, delimiter: u8, width: usize) -> Vec<u8> {
        let mut block = Vec::new();
        for cell in 1..=width * (1 + random.below(12)) {
            let choices = [7, 9, PIECES.len()][random.below(3)];
            (0..random.below(4)).for_each(|_| block.extend(PIECES[random.below(choices)]));
            let ends: [&[u8]; 5] = [&[delimiter], b"\n", b"\r\n", b"\r", b""];
            let usual = if cell % width == 0 { 1 + random.below(2) } else { 0 };
            block.extend(ends[if random.below(40) == 0 { random.below(5) } else { usual }]);
        }
        block
    }

    #[test]
    fn a_grid_has_the_cells_that_a_walk_through_the_rows_finds() {
        let random = &mut Random::new(0, "grid");
        let numbers = |decimal, unit| Reading::Numbers { decimal, unit };
        let readings =
            [Reading::Text, numbers(None, ""), numbers(Some(Decimal::Point), "$"), numbers(Some(Decimal::Comma), "")];
        let mut grids = 0;
        for _ in 0..20_000 {
            let delimiter = b",;\t"[random.below(3)];
            let width = 1 + random.below(5);
            let block = random_block(random, delimiter, width);
            let mut grid = CellOffsets::default();
            let Some(rows) = grid.survey(&block, delimiter, width) else { continue };
            let plan: Vec<Reading> = (0..width).map(|_| readings[random.below(4)]).collect();
            let syntax = Delimited { delimiter: Delimiter::Byte(delimiter), fewest: width, given_names: false };
            let mut walked = Chunk::new(width);
            assert_eq!((syntax.parse(&block, &plan, &mut walked).unwrap(), walked.rows()), (rows as u64, rows));
            for (column, &reading) in plan.iter().enumerate() {
                let mut fast = Cells::default();
                let mut slow = Cells::default();
                let outcome = grid.copy_column(&block, column, reading, &mut fast);
                assert_eq!(outcome, walked.copy_column(&block, column, reading, &mut slow));
                let same = fast.iter().eq(slow.iter()) && fast.words() == slow.words();
                assert!(same || outcome.is_err(), "column {column} of {}", block.escape_ascii());
            }
            grids += 1;
        }
        assert!(grids > 5000);
    }
}
