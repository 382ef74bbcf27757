//! Makes equal rows one point.

use hashbrown::HashTable;
use rayon::prelude::*;

use super::{Cell, Points, ROWS_PER_TASK, with_cells};

impl Points {
    pub(super) fn merge_equal_rows(&mut self) {
        let (point_of, firsts) = with_cells!(&self.cells, cells => self.find_equal_rows(cells));
        if firsts.len() == self.count {
            return;
        }
        let quads = self.quads();
        with_cells!(&mut self.cells, cells => keep_rows(cells, quads, &firsts));
        keep_rows(&mut self.codes, self.categories, &firsts);
        self.count = firsts.len();
        self.starts = vec![0; self.count + 1];
        point_of.iter().for_each(|&point| self.starts[point as usize + 1] += 1);
        (0..self.count).for_each(|point| self.starts[point + 1] += self.starts[point]);
        let mut next = self.starts.clone();
        for (position, &point) in (0..).zip(&point_of) {
            self.members[next[point as usize] as usize] = position;
            next[point as usize] += 1;
        }
    }

    /// Each row's point, and each point's first row.
    fn find_equal_rows<T: Cell>(&self, cells: &[[T; 4]]) -> (Vec<u32>, Vec<u32>) {
        let row = |position: u32| &cells[position as usize * self.quads()..][..self.quads()];
        let bits = |cell: T| cell.into().to_bits();
        let hash = |position: u32| {
            let mut lanes = [1, 2, 3, 4];
            row(position).iter().for_each(|quad| lanes = std::array::from_fn(|i| mix(lanes[i], bits(quad[i]))));
            lanes.into_iter().chain(self.codes(position).iter().map(|&code| u64::from(code))).fold(5, mix)
        };
        let equal = |a: u32, b: u32| {
            let mut cells = row(a).as_flattened().iter().zip(row(b).as_flattened());
            cells.all(|(&x, &y)| bits(x) == bits(y)) && self.codes(a).iter().eq(self.codes(b))
        };
        let hashes: Vec<u64> = (0..self.count as u32).into_par_iter().with_min_len(ROWS_PER_TASK).map(hash).collect();
        let mut seen = HashTable::<u32>::with_capacity(self.count);
        let mut firsts = Vec::new();
        let mut point_of = Vec::with_capacity(self.count);
        for (position, &hash) in (0..).zip(&hashes) {
            let point = match seen.find(hash, |&first| equal(first, position)) {
                Some(&first) => point_of[first as usize],
                None => {
                    seen.insert_unique(hash, position, |&first| hashes[first as usize]);
                    firsts.push(position);
                    firsts.len() as u32 - 1
                }
            };
            point_of.push(point);
        }
        (point_of, firsts)
    }
}

#[inline]
fn mix(state: u64, word: u64) -> u64 {
    let product = u128::from(state ^ word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

/// Keeps these rising rows, in place.
fn keep_rows<T: Copy>(cells: &mut Vec<T>, width: usize, rows: &[u32]) {
    for (to, &from) in rows.iter().enumerate() {
        cells.copy_within(from as usize * width..(from as usize + 1) * width, to * width);
    }
    cells.truncate(rows.len() * width);
    cells.shrink_to_fit();
}
