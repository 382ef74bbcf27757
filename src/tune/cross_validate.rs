//! Scores candidates: the main loop, and the batches and parts that it runs in.

use std::cell::LazyCell;

use super::{
    OutOfFold, SearchSpace,
    bins::FoldBins,
    candidate::{Candidate, Validation},
    checkpoint::Checkpoints,
    out_of_fold::by_candidate,
};
use crate::{
    basics::{
        Result,
        algebra::with_wide_vectors,
        parallel::{self, Pool, min_jobs_per_task, stop_if_cancelled},
    },
    data::sample::{Predictions, gather},
    knn::{
        Collector, FoldModels, Scope, marked,
        neighbors::Neighbors,
        settings::{Settings, Voting},
        vote::Aggregator,
    },
    tune::metrics::{Accumulator, AccumulatorLayout, Truth},
};

/// Candidates whose accumulators would take more memory than this, and so much more for each row, are
/// searched in several batches.
const ACCUMULATOR_BYTES: (usize, usize) = (48 << 20, 450);

/// The searches that score some candidates.
pub(super) struct CrossValidation<'a> {
    validation: &'a Validation<'a>,
    candidates: &'a [Settings],
    /// By position, if only a sample is scored: whether the row is in it.
    marked: Option<Vec<bool>>,
    scored_rows: usize,
    /// By target and then position. NaN for a row that is not scored, which a search may yet answer for if it equals
    /// one that is.
    truths: Vec<Vec<f64>>,
    /// By position.
    weights: Option<Vec<f64>>,
    bins: FoldBins<'a>,
    /// By target, for one candidate.
    layouts: Vec<AccumulatorLayout>,
    checkpoints: Option<Checkpoints<'a>>,
    /// The candidates of each feature space.
    groups: Vec<Vec<usize>>,
    batch_size: usize,
    /// The parts of each search.
    parts: usize,
}

/// Is shown each block of neighbours, with the candidates' predictions from it.
type Observer<'a> = &'a (dyn Fn(&Neighbors, &Predictions) + Sync);

/// What cross-validation found for one candidate.
struct Validated {
    index: usize,
    scored: Candidate,
    /// By repeat; empty unless they are kept.
    predictions: Vec<Predictions>,
}

impl<'a> CrossValidation<'a> {
    pub fn new(validation: &'a Validation<'a>, space: &'a SearchSpace) -> Result<Self> {
        let Validation { sample, folds, metrics, seed, progress, work, .. } = *validation;
        let candidates = &space.candidates;
        let scored_rows = space.scored.as_ref().map_or(sample.rows.len(), Vec::len);
        let marked = space.scored.as_ref().map(|positions| marked(positions, sample.rows.len()));
        let is_scored = |position: usize| marked.as_ref().is_none_or(|marked| marked[position]);
        let truths_of = |column: usize| {
            let truth = |(position, &row)| sample.target.get(column, row).filter(|_| is_scored(position));
            sample.rows.iter().enumerate().map(|it| truth(it).unwrap_or(f64::NAN)).collect()
        };
        let truths = (0..sample.target.columns.len()).map(truths_of).collect();
        let bins = FoldBins::new(folds, sample.target.classes(), seed);
        let layouts = AccumulatorLayout::each(metrics, sample.target, sample.rows, 1, bins.count());
        let budget = ACCUMULATOR_BYTES.0 + ACCUMULATOR_BYTES.1 * sample.rows.len();
        let bytes: usize = layouts.iter().map(|layout| layout.bytes(scored_rows * folds.repeats.len())).sum();
        let batch_size = (budget / bytes).max(1);
        let checkpoints = work.map(|folder| Checkpoints::open(folder, validation, scored_rows)).transpose()?;
        let groups = by_feature_space(candidates);
        let parts = checkpoints.as_ref().map_or(1, |it| it.parts);
        let searches: usize = groups.iter().map(|group| group.len().div_ceil(batch_size)).sum();
        validation.forecast(candidates, &groups);
        progress.begin_parts("Cross-validating", searches * parts);
        Ok(Self {
            validation,
            candidates,
            marked,
            scored_rows,
            truths,
            weights: sample.target.weights.as_ref().map(|weights| gather(weights, sample.rows)),
            bins,
            layouts,
            checkpoints,
            groups,
            batch_size,
            parts,
        })
    }

    /// The main loop: neighbours become predictions, and predictions the statistics of the metrics.
    fn accumulate<'l>(
        &self,
        models: &FoldModels,
        batch: &[usize],
        layouts: &'l [AccumulatorLayout],
        part: usize,
        observer: Observer,
    ) -> Vec<Accumulator<'l>> {
        let empty = || layouts.iter().map(Accumulator::new).collect::<Vec<_>>();
        let with_probabilities = self.validation.needs_probabilities();
        let votes = votes_of(self.candidates, batch);
        let accumulators = Pool::default();
        models.for_each_search(
            Scope { marked: self.marked.as_deref(), part, parts: self.parts },
            &|fraction| self.validation.progress.advance_part(fraction),
            &|search, targets, additive| {
                let aggregator = Aggregator::new(&votes, targets[0].classes(), search.dimensions(), with_probabilities);
                search.kneighbors(aggregator.request(), &|neighbors| {
                    stop_if_cancelled();
                    aggregator.predict(neighbors, targets, additive, &|neighbors, predictions| {
                        for (column, accumulator) in accumulators.take(empty).iter_mut().enumerate() {
                            self.add(accumulator, column, neighbors, predictions.of_target(column));
                        }
                        observer(neighbors, &predictions);
                    });
                });
            },
        );
        accumulators.into_values().into_iter().reduce(merged).unwrap_or_else(empty)
    }

    fn add(&self, accumulator: &mut Accumulator, column: usize, neighbors: &Neighbors, predictions: &Predictions) {
        // Looked up together, the truths' cache misses overlap.
        let truths = gather(&self.truths[column], neighbors.positions());
        let mut truths = &truths[..];
        let candidates = predictions.values.len() / neighbors.count();
        with_wide_vectors(
            #[inline(always)]
            || {
                for (i, query) in neighbors.queries().enumerate() {
                    let of_query = truths.split_off(..query.positions.len()).unwrap_or_default();
                    let (bin, first) = (self.bins.of(query.fold), i * candidates);
                    let Some(weights) = &self.weights else {
                        for same in of_query.chunk_by(|a, b| a == b).filter(|same| !same[0].is_nan()) {
                            accumulator.add(
                                bin,
                                Truth { value: same[0], weight: 1.0, rows: same.len() as u32 },
                                predictions,
                                first,
                            );
                        }
                        continue;
                    };
                    for (&value, &position) in of_query.iter().zip(query.positions).filter(|it| !it.0.is_nan()) {
                        accumulator.add(
                            bin,
                            Truth { value, weight: weights[position as usize], rows: 1 },
                            predictions,
                            first,
                        );
                    }
                }
            },
        );
    }

    pub fn score(&self) -> Result<Vec<Candidate>> {
        Ok(self.validate(None)?.into_iter().map(|it| it.scored).collect())
    }

    /// The same, and fills in the predictions that `out_of_fold` keeps.
    pub fn score_and_keep(&self, out_of_fold: &mut OutOfFold) -> Result<Vec<Candidate>> {
        // A checkpoint holds statistics and no predictions.
        let all = self.validate(self.checkpoints.is_none().then_some(out_of_fold))?;
        let keep = |Validated { index, scored, predictions }| {
            out_of_fold.predictions[index] = predictions;
            scored
        };
        Ok(all.into_iter().map(keep).collect())
    }

    /// Every candidate, in order.
    fn validate(&self, kept: Option<&OutOfFold>) -> Result<Vec<Validated>> {
        let validate_group = |group: &Vec<usize>| -> Result<Vec<_>> {
            let models = LazyCell::new(|| self.validation.models(self.candidates, group, self.scored_rows));
            group.chunks(self.batch_size).map(|batch| self.validate_batch(&|| &models, batch, kept)).collect()
        };
        let mut all = Vec::new();
        for batches in parallel::map_in_tasks(self.validation.per_task(), &self.groups, validate_group) {
            all.extend(batches?.into_iter().flatten());
        }
        all.sort_by_key(|it| it.index);
        Ok(all)
    }

    /// Candidates that share one search.
    fn validate_batch<'m>(
        &self,
        models: &dyn Fn() -> &'m FoldModels<'m>,
        batch: &[usize],
        kept: Option<&OutOfFold>,
    ) -> Result<Vec<Validated>> {
        let is_kept = |&column: &usize| kept.is_some_and(|it| it.candidates.binary_search(&batch[column]).is_ok());
        let columns: Vec<usize> = (0..batch.len()).filter(is_kept).collect();
        let kept = kept.filter(|_| !columns.is_empty());
        let collector = Collector::default();
        let observer = |neighbors: &Neighbors, predictions: &Predictions| {
            if let Some(OutOfFold { positions, folds, .. }) = kept {
                collector.add_some(neighbors, predictions, &columns, positions, folds.repeats.len());
            }
        };

        let layouts = &self.layouts_of(batch);
        let mut statistics = self.part(models, batch, layouts, 0, &observer)?;
        for part in 1..self.parts {
            statistics = merged(statistics, self.part(models, batch, layouts, part, &observer)?);
        }
        statistics.iter_mut().for_each(Accumulator::sort);
        let mut all = parallel::map(batch.iter().enumerate(), |(column, &index)| {
            let score = |&metric| self.bins.score(&statistics, column, metric);
            let (scores, mut by_fold): (_, Vec<_>) = self.validation.metrics.iter().map(score).unzip();
            let settings = self.candidates[index].clone();
            let scored = Candidate { settings, scores, fold_scores: by_fold.swap_remove(0) };
            Validated { index, scored, predictions: Vec::new() }
        });

        if let Some(OutOfFold { positions, folds, .. }) = kept {
            let by_repeat = collector.into_repeats(columns.len(), positions, folds.repeats.len());
            for (&column, predictions) in columns.iter().zip(by_candidate(by_repeat)) {
                all[column].predictions = predictions;
            }
        }
        Ok(all)
    }

    /// Does every `count`-th part of the work, from the `index`-th on.
    pub fn shard(&self, index: usize, count: usize) -> Result<()> {
        let mut turns = (0..count).cycle();
        for group in &self.groups {
            let models = LazyCell::new(|| self.validation.models(self.candidates, group, self.scored_rows));
            for batch in group.chunks(self.batch_size) {
                for part in 0..self.parts {
                    if turns.next() == Some(index) {
                        self.part(&|| &models, batch, &self.layouts_of(batch), part, &|_, _| {})?;
                    } else {
                        self.validation.progress.advance_part(1.0);
                    }
                }
            }
        }
        Ok(())
    }

    fn layouts_of(&self, batch: &[usize]) -> Vec<AccumulatorLayout> {
        self.layouts.iter().map(|layout| layout.of_candidates(batch.len())).collect()
    }

    /// One part's statistics, from its checkpoint if there is one. The models are not even fitted if all have one.
    fn part<'l, 'm>(
        &self,
        models: &dyn Fn() -> &'m FoldModels<'m>,
        batch: &[usize],
        layouts: &'l [AccumulatorLayout],
        part: usize,
        observer: Observer,
    ) -> Result<Vec<Accumulator<'l>>> {
        let accumulate = || self.accumulate(models(), batch, layouts, part, observer);
        let Some(checkpoints) = &self.checkpoints else { return Ok(accumulate()) };
        let key = checkpoints.key(&batch.iter().map(|&i| &self.candidates[i]).collect::<Vec<_>>(), part);
        if let Some(accumulator) = checkpoints.load(key, layouts) {
            self.validation.progress.advance_part(1.0);
            return Ok(accumulator);
        }
        let accumulator = accumulate();
        checkpoints.save(key, &accumulator).map(|()| accumulator)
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
        let groups = by_feature_space(candidates);
        self.progress.begin_parts("Predicting out of fold", groups.len());
        let advance = &|fraction| self.progress.advance_part(fraction);
        let predict = |group: &Vec<usize>| {
            let models = self.models(candidates, group, positions.len());
            models.predict(&votes_of(candidates, group), positions, with_probabilities, advance)
        };
        let by_group = parallel::map_in_tasks(self.per_task(), &groups, predict);
        let mut all = vec![vec![Predictions::default(); candidates.len()]; self.folds.repeats.len()];
        for (group, repeats) in groups.iter().zip(by_group) {
            for (to, predictions) in all.iter_mut().zip(repeats) {
                group.iter().zip(predictions).for_each(|(&i, predictions)| to[i] = predictions);
            }
        }
        all
    }

    /// The folds' models for a group of candidates, and for at most so many queries.
    pub(super) fn models(&self, candidates: &'a [Settings], group: &[usize], queries: usize) -> FoldModels<'a> {
        let feature_space = &candidates[group[0]].feature_space;
        let votes = &votes_of(candidates, group);
        let queries = queries.min(self.sample.rows.len());
        FoldModels::new(self.sample, self.folds, feature_space, self.seed, self.preprocessors, queries, votes)
    }

    pub(super) fn per_task(&self) -> usize {
        min_jobs_per_task(self.sample.rows.len(), self.sample.features.width())
    }
}

fn merged<'a>(by_target: Vec<Accumulator<'a>>, more: Vec<Accumulator<'a>>) -> Vec<Accumulator<'a>> {
    by_target.into_iter().zip(more).map(|(accumulator, more)| accumulator.merge(more)).collect()
}

/// The candidates that share each feature space, and so one search.
fn by_feature_space(candidates: &[Settings]) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (i, settings) in candidates.iter().enumerate() {
        match groups.iter_mut().rev().find(|group| candidates[group[0]].feature_space == settings.feature_space) {
            Some(group) => group.push(i),
            None => groups.push(vec![i]),
        }
    }
    groups
}

pub(super) fn votes_of(candidates: &[Settings], chosen: &[usize]) -> Vec<(usize, Voting)> {
    chosen.iter().map(|&i| (candidates[i].k, candidates[i].voting)).collect()
}
