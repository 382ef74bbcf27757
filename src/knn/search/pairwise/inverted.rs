//! An inverted index, which lists the rows that have each column. A query visits only the entries that it shares.

use super::Power;
use crate::{
    basics::algebra::with_wide_vectors,
    data::sample::{Entry, Ragged},
};

/// Below this fraction of two rows' own sums, too many digits of their sum have cancelled.
const CANCELLED: f64 = 1e-3;
/// A column that one in so many rows have is held whole, as vector instructions then pass over it sooner.
const DENSE_FROM: usize = 8;
/// The entries that are kept between the two passes that make an index. Later rows are encoded twice.
const MOST_KEPT: usize = 2 << 20;

/// Writes the entries of the row with this number, by rising column.
pub type Encode<'a> = &'a dyn Fn(usize, &mut Vec<Entry>);

/// The entries of some sparse rows, by column.
#[derive(Debug)]
pub struct InvertedIndex {
    power: Power,
    /// Whether every row counts as a unit vector, an empty one as orthogonal to all others.
    is_unit: bool,
    /// Where each column's entries start, and where the last one's end. A frequent column has none here.
    starts: Vec<u32>,
    rows: Vec<u32>,
    values: Vec<f64>,
    /// The frequent columns, with a value for every row.
    dense: foldhash::HashMap<u32, Vec<f64>>,
    /// Each row's sum from the origin.
    own_sums: Vec<f64>,
}

impl InvertedIndex {
    pub fn new(count: usize, encode: Encode, power: Power, is_unit: bool) -> Self {
        let dense = Default::default();
        let mut index = Self { power, is_unit, starts: vec![0], rows: vec![], values: vec![], dense, own_sums: vec![] };
        let mut kept = Ragged::default();
        let entries = &mut Vec::new();
        for row in 0..count {
            encode(row, entries);
            index.own_sums.push(index.own_sum(entries));
            let columns = entries.last().map_or(0, |last| last.0 as usize + 1);
            index.starts.resize(index.starts.len().max(columns + 1), 0);
            entries.iter().for_each(|entry| index.starts[entry.0 as usize + 1] += 1);
            if kept.items().len() < MOST_KEPT {
                kept.push(entries.iter().copied());
            }
        }
        index.make_room();
        let mut next = index.starts.clone();
        for row in 0..count {
            if row >= kept.rows() {
                encode(row, entries);
            }
            for &(column, value) in if row < kept.rows() { kept.row(row as u32) } else { &entries[..] } {
                let place = next[column as usize];
                if place < index.starts[column as usize + 1] {
                    next[column as usize] += 1;
                    index.rows[place as usize] = row as u32;
                    index.values[place as usize] = value;
                } else if let Some(values) = index.dense.get_mut(&column) {
                    values[row] = value;
                }
            }
        }
        index
    }

    /// From each column's number of entries, which stands after its start.
    fn make_room(&mut self) {
        let rows = self.own_sums.len();
        for column in 0..self.columns() {
            if DENSE_FROM * self.starts[column + 1] as usize > rows {
                self.dense.insert(column as u32, vec![0.0; rows]);
                self.starts[column + 1] = 0;
            }
            self.starts[column + 1] += self.starts[column];
        }
        self.rows = vec![0; self.starts[self.columns()] as usize];
        self.values = vec![0.0; self.rows.len()];
    }

    /// The number of columns, up to the last that is used.
    pub fn columns(&self) -> usize {
        self.starts.len() - 1
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        4 * self.starts.len() + 12 * self.rows.len() + 8 * self.dense.len() * self.own_sums.len()
    }

    /// Writes the sum from the query to each row. `encode` gives the rows, as when the index was made.
    pub fn write_sums(&self, query: &[Entry], sums: &mut Vec<f64>, encode: Encode) {
        let own = self.own_sum(query);
        sums.clear();
        sums.extend(self.own_sums.iter().map(|other| own + other));
        let has_cancelled = |sum: f64, other: f64| sum < CANCELLED * (own + other);
        let any_has_cancelled = with_wide_vectors(
            #[inline(always)]
            || {
                match self.power {
                    Power::One => self.add_shared(query, sums, |x, y| (x - y).abs() - y.abs() - x.abs()),
                    Power::Two => self.add_shared(query, sums, |x, y| -2.0 * x * y),
                }
                sums.iter().zip(&self.own_sums).fold(false, |any, (&sum, &other)| any | has_cancelled(sum, other))
            },
        );
        let entries = &mut Vec::new();
        for row in (0..sums.len()).take_while(|_| any_has_cancelled) {
            if has_cancelled(sums[row], self.own_sums[row]) {
                encode(row, entries);
                sums[row] = sum_of_differences(query, entries, self.power);
            }
        }
    }

    /// `shared` tells what a query's and a row's value in one column add to their own sums. It is 0 where either is 0.
    #[inline(always)]
    fn add_shared(&self, query: &[Entry], sums: &mut [f64], shared: impl Fn(f64, f64) -> f64) {
        let mut dense: Vec<(f64, &[f64])> = Vec::new();
        for &(column, own) in query.iter().take_while(|entry| (entry.0 as usize) < self.columns()) {
            let span = self.starts[column as usize] as usize..self.starts[column as usize + 1] as usize;
            if span.is_empty() {
                dense.extend(self.dense.get(&column).map(|values| (own, &values[..])));
            }
            for (&row, &value) in self.rows[span.clone()].iter().zip(&self.values[span]) {
                sums[row as usize] += shared(own, value);
            }
        }
        let (fours, rest) = dense.as_chunks();
        for &[a, b, c, d] in fours {
            for ((((sum, &w), &x), &y), &z) in sums.iter_mut().zip(a.1).zip(b.1).zip(c.1).zip(d.1) {
                *sum += (shared(a.0, w) + shared(b.0, x)) + (shared(c.0, y) + shared(d.0, z));
            }
        }
        for &(own, values) in rest {
            sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += shared(own, value));
        }
    }

    fn own_sum(&self, entries: &[Entry]) -> f64 {
        if self.is_unit { 1.0 } else { entries.iter().fold(0.0, |sum, entry| sum + self.power.of(entry.1)) }
    }
}

fn sum_of_differences(mut a: &[Entry], mut b: &[Entry], power: Power) -> f64 {
    let mut sum = 0.0;
    while let Some(column) = a.first().into_iter().chain(b.first()).map(|entry| entry.0).min() {
        let take = |rest: &mut &[Entry]| match rest.first() {
            Some(&(own, value)) if own == column => rest.split_off_first().map_or(0.0, |_| value),
            _ => 0.0,
        };
        sum += power.of(take(&mut a) - take(&mut b));
    }
    sum
}
