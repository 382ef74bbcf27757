//! Where each row of a table stood in its file.

/// The line of each row, stored only where it is not the line after the row before.
#[derive(Debug, Clone)]
pub struct Places {
    /// The first row of each file, and what comes before a number in its places, such as `wine.csv, line`.
    files: Vec<(usize, String)>,
    jumps: Vec<(usize, u64)>,
}

impl Places {
    /// Rows are numbered from 1 until [`Places::note`] says otherwise.
    pub fn new(prefix: String) -> Self {
        Self { files: vec![(0, prefix)], jumps: vec![(0, 1)] }
    }

    /// Records a row's line. Rows must come in order.
    pub fn note(&mut self, row: usize, line: u64) {
        if self.jumps.last().is_none_or(|&(from, start)| start + (row - from) as u64 != line) {
            self.jumps.push((row, line));
        }
    }

    /// Moves every row up by one, in a table from one file.
    pub fn remove_first_row(&mut self) {
        for (row, line) in &mut self.jumps {
            (*row, *line) = if *row == 0 { (0, *line + 1) } else { (*row - 1, *line) };
        }
    }

    /// Adds the places of another table, whose rows follow on from `first_row`.
    pub fn append(&mut self, first_row: usize, other: Self) {
        self.files.extend(other.files.into_iter().map(|(row, prefix)| (first_row + row, prefix)));
        self.jumps.extend(other.jumps.into_iter().map(|(row, line)| (first_row + row, line)));
    }

    /// A row's place, such as `wine.csv, line 14`.
    pub fn row(&self, row: usize) -> String {
        let (_, prefix) = &self.files[self.files.partition_point(|file| file.0 <= row) - 1];
        let (from, start) = self.jumps[self.jumps.partition_point(|jump| jump.0 <= row) - 1];
        format!("{prefix} {}", start + (row - from) as u64)
    }

    /// A cell's place, such as `wine.csv, line 14, column "pH"`.
    pub fn cell(&self, row: usize, column: &str) -> String {
        format!("{}, column {}", self.row(row), super::names::quoted(column))
    }
}
