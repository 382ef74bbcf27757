//! Groups candidates into searches, and runs each in one piece or part by part.

use std::{
    cell::LazyCell,
    sync::atomic::{AtomicU64, Ordering},
};

use rayon::prelude::*;

use super::{
    Candidate, Validation,
    bins::Bins,
    scores::Scoring,
    tally::{Clerk, Layout, Tally},
    work::Work,
};
use crate::{
    basics::Result,
    knn::{FoldedKnn, Memory, Polls, Scope},
    sample::Predictions,
    search::one_at_a_time,
    settings::{Settings, Voting},
    vote::Election,
};

/// Candidates whose tallies would take more memory than this, and so much more for each row, are
/// searched in several batches.
const TALLY_BYTES: (usize, usize) = (48 << 20, 450);
const PROGRESS_PER_SEARCH: f64 = 10_000.0;

/// The searches that score some candidates.
pub(super) struct Searches<'a> {
    validation: &'a Validation<'a>,
    candidates: &'a [Settings],
    bins: Bins,
    /// For one candidate.
    layout: Layout,
    work: Option<Work<'a>>,
    /// The candidates of each geometry.
    groups: Vec<Vec<usize>>,
    batch_size: usize,
}

impl<'a> Searches<'a> {
    pub fn new(validation: &'a Validation<'a>, candidates: &'a [Settings]) -> Result<Self> {
        let Validation { sample, folds, metrics, seed, progress, work } = *validation;
        let bins = Bins::new(sample, folds, seed);
        let layout = Layout::new(sample, metrics, bins.count);
        let budget = TALLY_BYTES.0 + TALLY_BYTES.1 * sample.rows.len();
        let batch_size = (budget / layout.bytes(sample.rows.len() * folds.repeats.len()).max(1)).max(1);
        let work = work.map(|folder| Work::open(folder, validation)).transpose()?;
        let groups = by_geometry(candidates);
        let searches: usize = groups.iter().map(|group| group.len().div_ceil(batch_size)).sum();
        progress.begin("Cross-validating", searches as u64 * PROGRESS_PER_SEARCH as u64);
        Ok(Self { validation, candidates, bins, layout, work, groups, batch_size })
    }

    pub fn score(&self, memory: Option<&Memory>) -> Result<Vec<Candidate>> {
        let Self { validation, bins, .. } = self;
        let score_group = |group: &Vec<usize>| {
            let knn = LazyCell::new(|| validation.folded(self.candidates, group, usize::MAX).remembering(memory));
            let mut scored = Vec::new();
            for batch in group.chunks(self.batch_size) {
                let layout = self.layout_of(batch);
                let parts = self.work.as_ref().map_or(1, |work| work.parts);
                let mut tally = self.part(&|| &knn, batch, 0, parts)?;
                for part in 1..parts {
                    tally = tally.merge(self.part(&|| &knn, batch, part, parts)?);
                }
                scored.extend(batch.iter().copied().zip(Scoring { validation, layout: &layout, bins }.scores(tally)));
            }
            Ok(scored)
        };
        let scored: Vec<_> =
            self.groups.par_iter().with_min_len(validation.at_a_time()).map(score_group).collect::<Result<_>>()?;
        let mut scored = scored.concat();
        scored.sort_unstable_by_key(|entry| entry.0);
        Ok(scored.into_iter().map(|(i, scores)| Candidate { settings: self.candidates[i].clone(), scores }).collect())
    }

    /// Does every `count`-th part of the work, from the `index`-th on.
    pub fn shard(&self, index: usize, count: usize) -> Result<()> {
        let parts = self.work.as_ref().map_or(1, |work| work.parts);
        let mut turns = (0..count).cycle();
        for group in &self.groups {
            let knn = LazyCell::new(|| self.validation.folded(self.candidates, group, usize::MAX));
            for (batch, part) in
                group.chunks(self.batch_size).flat_map(|batch| (0..parts).map(move |part| (batch, part)))
            {
                if turns.next() == Some(index) {
                    self.part(&|| &knn, batch, part, parts)?;
                } else {
                    self.validation.progress.advance((PROGRESS_PER_SEARCH / parts as f64) as u64);
                }
            }
        }
        Ok(())
    }

    fn layout_of(&self, batch: &[usize]) -> Layout {
        Layout { candidates: batch.len(), ..self.layout.clone() }
    }

    /// One part's tally: the kept one, or else a new one. The model is not even prepared if all are kept.
    fn part<'k>(
        &self,
        knn: &dyn Fn() -> &'k FoldedKnn<'k>,
        batch: &[usize],
        index: usize,
        count: usize,
    ) -> Result<Tally> {
        let Validation { sample, progress, .. } = *self.validation;
        let (layout, units) = (self.layout_of(batch), PROGRESS_PER_SEARCH / count as f64);
        let settings: Vec<&Settings> = batch.iter().map(|&i| &self.candidates[i]).collect();
        let kept = self.work.as_ref().map(|work| (work, work.key(&settings, index)));
        if let Some(tally) = kept.and_then(|(work, key)| work.find(key, &layout)) {
            progress.advance(units as u64);
            return Ok(tally);
        }
        // Shares come in pieces far below one unit, so they are added up in millionths of it.
        let done = AtomicU64::new(0);
        let advance = |share: f64| {
            let step = (share * units * 1e6) as u64;
            let before = done.fetch_add(step, Ordering::Relaxed);
            progress.advance((before + step) / 1_000_000 - before / 1_000_000);
        };
        let (each, new_clerk) = (votes_of(self.candidates, batch), || Clerk::new(&layout, &self.bins, sample));
        let polls = Polls::new(&each, layout.with_probabilities, &new_clerk);
        knn().poll(&polls, Scope::Part { index, count }, &advance);
        let tallies = polls.into_sinks().into_iter().map(|clerk| clerk.tally);
        let tally = tallies.reduce(Tally::merge).unwrap_or_else(|| Tally::new(&layout));
        kept.map_or(Ok(()), |(work, key)| work.keep(key, &tally))?;
        Ok(tally)
    }
}

impl<'a> Validation<'a> {
    /// Out-of-fold predictions by repeat and then candidate, for the training rows at these positions
    /// (rising, all in validated folds). Costs a search for those rows only.
    pub fn out_of_fold(
        &self,
        candidates: &[Settings],
        positions: &[u32],
        with_probabilities: bool,
    ) -> Vec<Vec<Predictions>> {
        let groups = by_geometry(candidates);
        let predict = |group: &Vec<usize>| {
            self.folded(candidates, group, positions.len()).predict(
                &votes_of(candidates, group),
                positions,
                with_probabilities,
            )
        };
        let by_group: Vec<_> = groups.par_iter().with_min_len(self.at_a_time()).map(predict).collect();
        let mut all = vec![vec![Predictions::default(); candidates.len()]; self.folds.repeats.len()];
        for (group, repeats) in groups.iter().zip(by_group) {
            for (to, predictions) in all.iter_mut().zip(repeats) {
                group.iter().zip(predictions).for_each(|(&i, predictions)| to[i] = predictions);
            }
        }
        all
    }

    /// The folds' models for a group of candidates, and for at most so many rows to predict.
    fn folded(&self, candidates: &'a [Settings], group: &[usize], asked: usize) -> FoldedKnn<'a> {
        let (geometry, depth) = (&candidates[group[0]].geometry, Election::depth(&votes_of(candidates, group)));
        FoldedKnn::new(self.sample, self.folds, geometry, self.seed, asked.min(self.sample.rows.len()), depth)
    }

    fn at_a_time(&self) -> usize {
        one_at_a_time(self.sample.rows.len(), self.sample.features.columns.len())
    }
}

/// The candidates that share each geometry, and so one search.
fn by_geometry(candidates: &[Settings]) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (i, settings) in candidates.iter().enumerate() {
        match groups.iter_mut().rev().find(|group| candidates[group[0]].geometry == settings.geometry) {
            Some(group) => group.push(i),
            None => groups.push(vec![i]),
        }
    }
    groups
}

fn votes_of(candidates: &[Settings], chosen: &[usize]) -> Vec<(usize, Voting)> {
    chosen.iter().map(|&i| (candidates[i].k, candidates[i].voting)).collect()
}
