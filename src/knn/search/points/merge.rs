//! Finds the rows that are equal.

use hashbrown::HashTable;

use super::{
    Points,
    storage::{Element, ROWS_PER_TASK},
};
use crate::basics::{mix, parallel};

/// For points that are each one row, and have these `cells`: each row's merged point, and each such point's first row.
pub(super) fn find_equal_rows<T: Element>(points: &Points, cells: &[T]) -> (Vec<u32>, Vec<u32>) {
    let rows = points.count();
    let numbers = |position| points.row(cells, position);
    let codes = |position| points.codes(position);
    let hash = |position: u32| {
        let mut lanes = [1, 2, 3, 4];
        for quad in numbers(position) {
            (0..4).for_each(|i| lanes[i] = mix(lanes[i], quad[i].bits()));
        }
        lanes.into_iter().chain(codes(position).iter().map(|&code| u64::from(code))).fold(5, mix)
    };
    let equal = |a: u32, b: u32| {
        let mut cells = numbers(a).as_flattened().iter().zip(numbers(b).as_flattened());
        cells.all(|(&x, &y)| x.bits() == y.bits()) && codes(a).iter().eq(codes(b))
    };
    let mut hashes = vec![0; rows];
    parallel::map(hashes.chunks_mut(ROWS_PER_TASK).zip((0..).step_by(ROWS_PER_TASK)), |(hashes, first)| {
        hashes.iter_mut().zip(first..).for_each(|(to, position)| *to = hash(position));
    });
    let mut seen = HashTable::<u32>::with_capacity(rows);
    let mut point_of = Vec::with_capacity(rows);
    let mut firsts = Vec::new();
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

/// Keeps these rising rows, in place.
pub(super) fn keep_rows<T: Copy>(cells: &mut Vec<T>, width: usize, rows: &[u32]) {
    for (to, &from) in rows.iter().enumerate() {
        cells.copy_within(from as usize * width..(from as usize + 1) * width, to * width);
    }
    cells.truncate(rows.len() * width);
    cells.shrink_to_fit();
}
