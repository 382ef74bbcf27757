//! A feature of free text.

use std::sync::Arc;

use super::{
    Ragged, Texts,
    terms::{TermCount, count_terms},
};
use crate::basics::parallel;

/// The texts that are split into terms at one time, which bounds the memory that this takes.
const TEXTS_AT_ONCE: usize = 8192;

/// A text for each row; an empty one is missing. Each is split into terms once, however many folds weigh them.
#[derive(Debug, Clone, PartialEq)]
pub struct Documents {
    texts: Arc<Texts>,
    terms: Arc<Ragged<TermCount>>,
}

impl Documents {
    /// From one text for each row.
    pub fn new(texts: Texts) -> Self {
        let mut terms = Ragged::default();
        for start in (0..texts.len()).step_by(TEXTS_AT_ONCE) {
            let rows = start..texts.len().min(start + TEXTS_AT_ONCE);
            parallel::map_in_tasks(256, rows, |row| count_terms(&texts[row])).into_iter().for_each(|it| terms.push(it));
        }
        Self { texts: texts.into(), terms: terms.into() }
    }

    /// The texts, as they were given.
    pub fn texts(&self) -> &Texts {
        &self.texts
    }

    pub(crate) fn terms(&self) -> &Ragged<TermCount> {
        &self.terms
    }

    pub(super) fn take(&self, rows: &[u32]) -> Self {
        let texts: Texts = rows.iter().map(|&row| &self.texts[row as usize]).collect();
        Self { texts: texts.into(), terms: self.terms.take(rows).into() }
    }

    pub(super) fn append(&mut self, later: &Self) {
        later.texts.iter().for_each(|text| Arc::make_mut(&mut self.texts).push(text));
        Arc::make_mut(&mut self.terms).append(&later.terms);
    }
}
