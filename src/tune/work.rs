//! Keeps the tallies of finished parts in a folder, so that a run can resume or be spread over machines.
//!
//! A part's file is named by a hash of all that it depends on, and ends in a checksum of that name and
//! its contents. One that is missing, stale, damaged or half-written is simply done again.

use std::{io::Write, path::Path};

use xxhash_rust::xxh3::{Xxh3, xxh3_128, xxh3_128_with_seed};

use super::{
    Validation,
    tally::{Layout, Tally},
};
use crate::{
    basics::{Error, Result},
    sample::Column,
    settings::Settings,
};

/// Rows in a part, and the fewest and most parts of one search. They depend on the data alone, so that
/// any number of shards fits them.
const PART_ROWS: usize = 50_000;
const PARTS: (usize, usize) = (16, 2048);
/// Raise this whenever rows are dealt to parts in another way, so that older parts are not mixed in.
const DEALING: u32 = 2;

pub(super) struct Work<'a> {
    folder: &'a Path,
    /// Of the program, the training rows, the folds, the metrics and the seed.
    hash: u128,
    pub parts: usize,
}

/// The name of one part of one search.
#[derive(Debug, Clone, Copy)]
pub(super) struct Key(u128);

impl<'a> Work<'a> {
    pub fn open(folder: &'a Path, validation: &Validation) -> Result<Self> {
        std::fs::create_dir_all(folder).map_err(|error| {
            Error::input(format!("cannot hold the finished searches: {error}")).at(folder.display())
        })?;
        let Validation { sample, folds, metrics, seed, .. } = *validation;
        let mut hasher = Xxh3::new();
        let classes = (sample.target.classes(), sample.target.positive());
        let shape = (sample.rows.len(), sample.features.columns.len(), classes, folds.kind, folds.count);
        hasher.update(format!("{} {DEALING} {shape:?} {metrics:?} {seed}", env!("CARGO_PKG_VERSION")).as_bytes());
        let mut add = |kind: u8, words: &mut dyn Iterator<Item = u64>| {
            hasher.update(&[kind]);
            hasher.update(&words.flat_map(u64::to_le_bytes).collect::<Vec<u8>>());
        };
        let rows = || sample.rows.iter().map(|&row| row as usize);
        for column in &sample.features.columns {
            match column {
                Column::Numbers(values) => add(0, &mut rows().map(|row| values[row].to_bits())),
                Column::Categories(codes) => add(1, &mut rows().map(|row| u64::from(codes[row]))),
            }
        }
        add(2, &mut sample.rows.iter().map(|&row| sample.target.of(row).to_bits()));
        add(3, &mut folds.repeats.iter().flatten().map(|&fold| u64::from(fold)));
        Ok(Self { folder, hash: hasher.digest128(), parts: (sample.rows.len() / PART_ROWS).clamp(PARTS.0, PARTS.1) })
    }

    pub fn key(&self, candidates: &[&Settings], part: usize) -> Key {
        Key(xxh3_128(format!("{} {candidates:?} {part}/{}", self.hash, self.parts).as_bytes()))
    }

    /// The part's tally, if it is there and whole.
    pub fn find(&self, key: Key, layout: &Layout) -> Option<Tally> {
        let bytes = std::fs::read(self.path(key)).ok()?;
        let (contents, checksum) = bytes.split_last_chunk::<16>()?;
        (*checksum == checksum_of(key, contents)).then_some(())?;
        let mut words = contents.as_chunks::<8>().0.iter().map(|&word| u64::from_le_bytes(word));
        let mut tally = Tally::new(layout);
        tally.counts.iter_mut().try_for_each(|count| words.next().map(|word| *count = word as u32))?;
        tally.sums.iter_mut().try_for_each(|sum| words.next().map(|word| *sum = f64::from_bits(word)))?;
        for ranked in &mut tally.ranked {
            let length = words.next()? as usize;
            ranked.extend(words.by_ref().take(length));
        }
        words.next().is_none().then_some(tally)
    }

    pub fn keep(&self, key: Key, tally: &Tally) -> Result<()> {
        let counts = tally.counts.iter().map(|&count| u64::from(count));
        let ranked =
            tally.ranked.iter().flat_map(|ranked| [ranked.len() as u64].into_iter().chain(ranked.iter().copied()));
        let words = counts.chain(tally.sums.iter().map(|sum| sum.to_bits())).chain(ranked);
        let mut bytes: Vec<u8> = words.flat_map(u64::to_le_bytes).collect();
        bytes.extend(checksum_of(key, &bytes));
        let path = self.path(key);
        let write = || {
            let mut file = tempfile::Builder::new().prefix("unfinished-").tempfile_in(self.folder)?;
            file.write_all(&bytes)?;
            file.persist(&path).map(drop).map_err(|error| error.error)
        };
        write().map_err(|error| Error::writing(&path, &error))
    }

    fn path(&self, key: Key) -> std::path::PathBuf {
        self.folder.join(format!("{:032x}.part", key.0))
    }
}

fn checksum_of(key: Key, contents: &[u8]) -> [u8; 16] {
    xxh3_128_with_seed(contents, key.0 as u64).to_le_bytes()
}
