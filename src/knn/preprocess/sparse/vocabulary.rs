//! Numbers some terms or columns from 0.

use foldhash::HashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::basics::packed;

/// Keys in rising order, each with its place among them.
#[derive(Debug, Clone, PartialEq)]
pub struct Vocabulary {
    places: HashMap<u64, u32>,
}

impl Vocabulary {
    /// The keys must rise.
    pub fn new(keys: impl IntoIterator<Item = u64>) -> Self {
        Self { places: keys.into_iter().zip(0..).collect() }
    }

    /// Each distinct key and how often it occurs, in rising order.
    pub fn count(keys: impl Iterator<Item = u64>) -> Vec<(u64, u32)> {
        let mut counts = HashMap::default();
        keys.for_each(|key| *counts.entry(key).or_insert(0) += 1);
        let mut counts: Vec<(u64, u32)> = counts.into_iter().collect();
        counts.sort_unstable();
        counts
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    #[inline]
    pub fn place(&self, key: u64) -> Option<u32> {
        self.places.get(&key).copied()
    }
}

impl Serialize for Vocabulary {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut keys: Vec<u64> = self.places.keys().copied().collect();
        keys.sort_unstable();
        packed::serialize(&keys, to)
    }
}

impl<'de> Deserialize<'de> for Vocabulary {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let keys: Vec<u64> = packed::deserialize(from)?;
        keys.is_sorted_by(|a, b| a < b).then(|| Self::new(keys)).ok_or_else(|| D::Error::custom("terms are unsorted"))
    }
}
