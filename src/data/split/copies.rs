//! Finds the rows that are copies of each other.

use hashbrown::HashTable;

use crate::{
    basics::mix,
    data::sample::{Column, Features, Target, TargetColumn},
};

fn row_hashes(features: &Features) -> Vec<u64> {
    let mut hashes = vec![0; features.rows()];
    for column in &features.columns {
        match column {
            Column::Numbers(values) => {
                hashes.iter_mut().zip(values).for_each(|(to, &it)| *to = mix(*to, Column::word(it)))
            }
            Column::Categories(codes) => hashes.iter_mut().zip(codes).for_each(|(to, &it)| *to = mix(*to, it.into())),
            _ => {
                (0..).zip(&mut hashes).for_each(|(row, to)| *to = column.words(row).fold(*to, mix));
            }
        }
    }
    hashes
}

/// A group for each row, numbered from 0 in order of first appearance. Rows share a group when all
/// their features and their target are equal.
pub fn copy_groups(features: &Features, target: &Target) -> Vec<u32> {
    let mut hashes = row_hashes(features);
    (0..).zip(&mut hashes).for_each(|(row, hash)| *hash = target.words(row).fold(*hash, mix));
    let equal = |a: usize, b: usize| {
        hashes[a] == hashes[b]
            && target.words(a as u32).eq(target.words(b as u32))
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

/// The same, whatever the target.
pub fn equal_rows(features: &Features) -> Vec<u32> {
    copy_groups(features, &TargetColumn::Values(vec![0.0; features.rows()]).into())
}
