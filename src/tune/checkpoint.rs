//! Keeps the statistics of finished parts in a folder, so that a run can resume or be spread over machines.
//!
//! A part's file is named by a hash of all that it depends on, and ends in a checksum of that name and
//! its contents. One that is missing, stale, damaged or half-written is simply done again.

use std::{io::Write, path::Path};

use xxhash_rust::xxh3::{Xxh3, xxh3_128, xxh3_128_with_seed};

use super::candidate::Validation;
use crate::{
    basics::{Error, Result},
    knn::settings::Settings,
    tune::metrics::{Accumulator, AccumulatorLayout},
};

/// Rows in a part, and the fewest and most parts of one search. They depend on the data alone, so that
/// any number of shards fits them.
const PART_ROWS: usize = 50_000;
const PARTS: (usize, usize) = (16, 2048);
/// Raise this whenever a part holds other rows or other statistics, so that older parts are not mixed in.
const FORMAT: u32 = 5;

pub(super) struct Checkpoints<'a> {
    folder: &'a Path,
    /// Of the program, the training rows, the folds, the metrics and the seed.
    hash: u128,
    pub parts: usize,
}

/// The name of one part of one search.
#[derive(Debug, Clone, Copy)]
pub(super) struct PartKey(u128);

impl<'a> Checkpoints<'a> {
    pub fn open(folder: &'a Path, validation: &Validation, scored_rows: usize) -> Result<Self> {
        std::fs::create_dir_all(folder).map_err(|error| {
            Error::input(format!("cannot hold the finished searches: {error}")).at(folder.display())
        })?;
        let Validation { sample, folds, metrics, seed, .. } = *validation;
        let mut hasher = Xxh3::new();
        let classes = Vec::from_iter(sample.target.columns.iter().map(|it| (it.classes(), it.positive(), it.costs())));
        let shape = (sample.rows.len(), scored_rows, sample.features.columns.len(), classes, folds.kind, folds.count);
        hasher.update(format!("{} {FORMAT} {shape:?} {metrics:?} {seed}", env!("CARGO_PKG_VERSION")).as_bytes());
        let mut add = |kind: u8, words: &mut dyn Iterator<Item = u64>| {
            hasher.update(&[kind]);
            hasher.update(&words.flat_map(u64::to_le_bytes).collect::<Vec<u8>>());
        };
        for column in &sample.features.columns {
            for rows in sample.rows.chunks(1024) {
                add(column.coordinates().min(2) as u8, &mut rows.iter().flat_map(|&row| column.words(row)));
            }
        }
        add(2, &mut sample.rows.iter().flat_map(|&row| sample.target.words(row)));
        add(2, &mut sample.rows.iter().map(|&row| sample.target.sample_weight(row).to_bits()));
        add(3, &mut folds.repeats.iter().flatten().map(|&fold| u64::from(fold)));
        Ok(Self { folder, hash: hasher.digest128(), parts: (scored_rows / PART_ROWS).clamp(PARTS.0, PARTS.1) })
    }

    pub fn key(&self, candidates: &[&Settings], part: usize) -> PartKey {
        PartKey(xxh3_128(format!("{} {candidates:?} {part}/{}", self.hash, self.parts).as_bytes()))
    }

    /// The part's statistics, if it is there and whole.
    pub fn load<'l>(&self, key: PartKey, layouts: &'l [AccumulatorLayout]) -> Option<Vec<Accumulator<'l>>> {
        let bytes = std::fs::read(self.path(key)).ok()?;
        let (contents, checksum) = bytes.split_last_chunk::<16>()?;
        (*checksum == checksum_of(key, contents)).then_some(())?;
        let words = &mut contents.as_chunks::<8>().0.iter().map(|&word| u64::from_le_bytes(word));
        let by_target = layouts.iter().map(|layout| Accumulator::from_words(layout, words)).collect::<Option<_>>();
        by_target.filter(|_| words.next().is_none())
    }

    pub fn save(&self, key: PartKey, by_target: &[Accumulator]) -> Result<()> {
        let mut bytes: Vec<u8> = by_target.iter().flat_map(Accumulator::to_words).flat_map(u64::to_le_bytes).collect();
        bytes.extend(checksum_of(key, &bytes));
        let path = self.path(key);
        let write = || {
            let mut file = tempfile::Builder::new().prefix("unfinished-").tempfile_in(self.folder)?;
            file.write_all(&bytes)?;
            file.persist(&path).map(drop).map_err(|error| error.error)
        };
        write().map_err(|error| Error::writing(&path, &error))
    }

    fn path(&self, key: PartKey) -> std::path::PathBuf {
        self.folder.join(format!("{:032x}.part", key.0))
    }
}

fn checksum_of(key: PartKey, contents: &[u8]) -> [u8; 16] {
    xxh3_128_with_seed(contents, key.0 as u64).to_le_bytes()
}
