//! TF-IDF, with a sublinear term frequency and a smoothed inverse document frequency.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{to_unit_length, vocabulary::Vocabulary};
use crate::{
    basics::packed,
    data::sample::{Documents, Entry, terms::TermCount},
};

static SMALL_FREQUENCIES: LazyLock<Vec<f64>> = LazyLock::new(|| (1..=16).map(sublinear).collect());

fn sublinear(count: u32) -> f64 {
    1.0 + libm::log(count.into())
}

/// The terms of some training texts, and their weights. Any other term is ignored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TfIdf {
    terms: Vocabulary,
    #[serde(with = "packed")]
    idf: Vec<f64>,
}

impl TfIdf {
    pub fn fit(documents: &Documents, rows: &[u32]) -> Self {
        let counts = Vocabulary::count(rows.iter().flat_map(|&row| documents.terms().row(row)).map(|it| it.term()));
        let idf = |&(_, count): &(u64, u32)| libm::log((1 + rows.len()) as f64 / f64::from(1 + count)) + 1.0;
        Self { idf: counts.iter().map(idf).collect(), terms: Vocabulary::new(counts.iter().map(|it| it.0)) }
    }

    /// Adds a text's entries. Its words and its n-grams each get unit length, so that they count alike.
    pub fn encode(&self, terms: &[TermCount], entries: &mut Vec<Entry>) {
        // As among categories, a missing value is a value of its own.
        entries.extend(terms.is_empty().then_some((self.terms.len() as u32, 1.0)));
        let (words, n_grams) = terms.split_at(terms.partition_point(|term| term.is_word()));
        let small = &*SMALL_FREQUENCIES;
        for terms in [words, n_grams] {
            let start = entries.len();
            for term in terms {
                let Some(place) = self.terms.place(term.term()) else { continue };
                let frequency =
                    small.get(term.count() as usize - 1).copied().unwrap_or_else(|| sublinear(term.count()));
                entries.push((place, frequency * self.idf[place as usize]));
            }
            to_unit_length(&mut entries[start..]);
        }
    }

    pub fn idf(&self, term: u64) -> Option<f64> {
        self.terms.place(term).map(|place| self.idf[place as usize])
    }

    pub fn is_sound(&self) -> bool {
        self.idf.len() == self.terms.len() && self.idf.iter().all(|idf| (1.0..100.0).contains(idf))
    }
}
