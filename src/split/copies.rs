//! Finds the rows that are copies of each other.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::sample::{Column, Features, Target};

/// A group for each row, numbered from 0 in order of first appearance. Rows share a group when all
/// their features and their target are equal.
pub fn copy_groups(features: &Features, target: &Target) -> Vec<u32> {
    let cell = |column: &Column, row: usize| match column {
        Column::Numbers(values) => bits(values[row]),
        Column::Categories(codes) => u64::from(codes[row]),
    };
    let mut hashes: Vec<u64> = (0..features.rows() as u32).map(|row| bits(target.of(row))).collect();
    let hasher = FixedState::default();
    for column in &features.columns {
        for (row, hash) in hashes.iter_mut().enumerate() {
            *hash = hasher.hash_one((*hash, cell(column, row)));
        }
    }
    let equal = |a: usize, b: usize| {
        hashes[a] == hashes[b]
            && target.of(a as u32) == target.of(b as u32)
            && features.columns.iter().all(|column| cell(column, a) == cell(column, b))
    };

    let mut firsts = HashTable::<(u32, u32)>::with_capacity(hashes.len());
    let group_of = |row: usize| {
        let next = firsts.len() as u32;
        let entry = firsts.entry(hashes[row], |first| equal(first.0 as usize, row), |first| hashes[first.0 as usize]);
        entry.or_insert((row as u32, next)).get().1
    };
    (0..hashes.len()).map(group_of).collect()
}

/// The same bits for 0 and -0, and for every missing value.
fn bits(value: f64) -> u64 {
    if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() }
}
