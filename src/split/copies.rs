//! Finds the rows that are copies of each other.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::sample::{Features, Target};

/// A group for each row, numbered from 0 in order of first appearance. Rows share a group when all
/// their features and their target are equal.
pub fn copy_groups(features: &Features, target: &Target) -> Vec<u32> {
    let mut hashes: Vec<u64> = (0..features.rows() as u32).map(|row| (target.of(row) + 0.0).to_bits()).collect();
    let hasher = FixedState::default();
    for column in &features.columns {
        for (row, hash) in hashes.iter_mut().enumerate() {
            *hash = column.words(row as u32).fold(*hash, |hash, word| hasher.hash_one((hash, word)));
        }
    }
    let equal = |a: usize, b: usize| {
        hashes[a] == hashes[b]
            && target.of(a as u32) == target.of(b as u32)
            && features.columns.iter().all(|column| column.words(a as u32).eq(column.words(b as u32)))
    };

    let mut firsts = HashTable::<(u32, u32)>::with_capacity(hashes.len());
    let group_of = |row: usize| {
        let next = firsts.len() as u32;
        let entry = firsts.entry(hashes[row], |first| equal(first.0 as usize, row), |first| hashes[first.0 as usize]);
        entry.or_insert((row as u32, next)).get().1
    };
    (0..hashes.len()).map(group_of).collect()
}
