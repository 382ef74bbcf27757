//! The searches behind out-of-fold predictions under one feature space: one for all folds where they can share their
//! points, and else one for each fold.

use std::sync::Arc;

use super::{
    algorithms::{self, Algorithm, NeighborSearch, NewRows, Queries, Scope, SearchTask, marked},
    cache::PreprocessorCache,
    collect::{Collector, predict},
    fitted::Knn,
    fitted_values::FittedValues,
};
use crate::{
    basics::{
        Advance,
        parallel::{self, min_jobs_per_task},
    },
    data::{
        sample::{Predictions, Sample, gather},
        split::{FoldKind, Folds},
    },
    knn::{
        neighbors::{Fold, FoldMask, Request},
        preprocess::{Ensemble, Preprocessor},
        settings::{Average, FeatureSpace, Projection, Settings, Voting},
        vote::{AdditivePredictions, Aggregator, TrainingTargets},
    },
};

/// The most folds whose preprocessors are held at once.
const MOST_LEARNED_FIRST: usize = 250;

/// The models of all folds.
pub(crate) struct FoldModels<'a> {
    algorithm: &'a dyn Algorithm,
    sample: Sample<'a>,
    folds: &'a Folds,
    feature_space: &'a FeatureSpace,
    /// Those of the candidates that use an additive model.
    adjusted: Vec<Voting>,
    seed: u64,
    shared: Option<SharedSearch<'a>>,
    preprocessors: &'a PreprocessorCache,
}

/// The one search that serves all folds.
struct SharedSearch<'a> {
    search: Box<dyn NeighborSearch>,
    mask: Arc<FoldMask<'a>>,
    targets: Vec<TrainingTargets<'a>>,
}

/// Takes a search, the targets of the rows that it finds, and what the additive models predict.
type EachSearch<'a> = &'a (dyn Fn(&SearchTask, &[TrainingTargets], &[AdditivePredictions]) + Sync);

/// Each row's prediction from its `k` nearest others under one preprocessor. Without a voting it is their plain vote, or
/// their median; tie groups then give their mean, as a median would have to list their rows.
pub(crate) fn leave_one_out(
    sample: Sample,
    preprocessor: &Preprocessor,
    (k, voting): (usize, Option<Voting>),
    advance: Advance,
) -> Predictions {
    let count = sample.rows.len();
    let folds = &Folds { kind: FoldKind::LeaveOneOut, count, repeats: vec![(0..count as u32).collect()] };
    let algorithm = algorithms::for_features(sample.features, &preprocessor.features());
    let request = Aggregator::request_for(&[(k, voting.unwrap_or_default())]);
    let SharedSearch { search, mask, mut targets } =
        SharedSearch::new(algorithm.fit(sample, preprocessor), sample, folds, Some(request));
    targets.iter_mut().for_each(|target| target.is_bounded = preprocessor.bounds_predictions);
    let classes = sample.target.classes();
    let average = if classes > 0 || search.unique().has_tie_groups() { Average::Mean } else { Average::Median };
    let voting = voting.unwrap_or(Voting { average, ..Voting::default() });
    let rows =
        NewRows { preprocessor, features: sample.features, rows: sample.rows, positions: None, fold: Fold::default() };
    let additive = if voting.uses_additive_model() {
        FittedValues::new(preprocessor, sample).with_queries(rows)
    } else {
        Vec::new()
    };
    let aggregator = Aggregator::new(&[(k, voting)], classes, search.dimensions(), true);
    let queries = Queries::OutOfFold(Scope { marked: None, part: 0, parts: 1 }, &mask);
    let task = SearchTask { search: &*search, queries, advance };
    predict(&task, &aggregator, (&targets, &additive), count, |_| ()).0.swap_remove(0)
}

impl<'a> SharedSearch<'a> {
    /// The request is one that most rows are going to make.
    fn new(
        mut search: Box<dyn NeighborSearch>,
        sample: Sample<'a>,
        folds: &'a Folds,
        request: Option<Request>,
    ) -> Self {
        if let Some(request) = request {
            search.prepare(folds, request);
        }
        let mask = Arc::new(FoldMask::new(search.unique().clone(), folds));
        let targets = TrainingTargets::each(sample, search.unique(), Some(&mask));
        Self { search, mask, targets }
    }
}

/// The votings that use an additive model.
fn adjusted(candidates: &[(usize, Voting)]) -> Vec<Voting> {
    candidates.iter().map(|&(_, voting)| voting).filter(|voting| voting.uses_additive_model()).collect()
}

/// A fold in time trains on only some of the others, and each fold has additive models of its own.
fn can_share(
    algorithm: &dyn Algorithm,
    sample: Sample,
    folds: &Folds,
    feature_space: &FeatureSpace,
    adjusted: &[Voting],
) -> bool {
    folds.kind != FoldKind::TimeSeries
        && adjusted.is_empty()
        && algorithm.serves_all_folds(feature_space, sample, folds)
}

impl<'a> FoldModels<'a> {
    /// About so many `queries` are going to be searched for, for these candidates.
    pub fn new(
        sample: Sample<'a>,
        folds: &'a Folds,
        feature_space: &'a FeatureSpace,
        seed: u64,
        preprocessors: &'a PreprocessorCache,
        queries: usize,
        candidates: &[(usize, Voting)],
    ) -> Self {
        let algorithm = algorithms::for_features(sample.features, &feature_space.features(sample.features));
        Self::with_algorithm(algorithm, sample, folds, feature_space, seed, preprocessors, queries, candidates)
    }

    /// The same, where this algorithm finds the neighbours.
    #[allow(clippy::too_many_arguments)]
    pub fn with_algorithm(
        algorithm: &'a dyn Algorithm,
        sample: Sample<'a>,
        folds: &'a Folds,
        feature_space: &'a FeatureSpace,
        seed: u64,
        preprocessors: &'a PreprocessorCache,
        queries: usize,
        candidates: &[(usize, Voting)],
    ) -> Self {
        let adjusted = adjusted(candidates);
        let request = (4 * queries >= sample.rows.len()).then(|| Aggregator::request_for(candidates));
        let shared = can_share(algorithm, sample, folds, feature_space, &adjusted).then(|| {
            SharedSearch::new(algorithm.fit_for_all_folds(feature_space, sample, folds), sample, folds, request)
        });
        Self { algorithm, sample, folds, feature_space, adjusted, seed, shared, preprocessors }
    }

    /// Whether one search serves all folds. If not, each is fitted on its own.
    pub fn share_a_search(
        sample: Sample,
        folds: &Folds,
        feature_space: &FeatureSpace,
        candidates: &[(usize, Voting)],
    ) -> bool {
        can_share(
            algorithms::for_features(sample.features, &feature_space.features(sample.features)),
            sample,
            folds,
            feature_space,
            &adjusted(candidates),
        )
    }

    /// Predictions by repeat and then by candidate, for these rising positions.
    pub fn predict(
        &self,
        candidates: &[(usize, Voting)],
        positions: &[u32],
        with_probabilities: bool,
        advance: Advance,
    ) -> Vec<Vec<Predictions>> {
        let marked = marked(positions, self.sample.rows.len());
        let collector = Collector::default();
        let scope = Scope { marked: Some(&marked), part: 0, parts: 1 };
        self.for_each_search(scope, advance, &|search, targets, additive| {
            let aggregator = Aggregator::new(candidates, targets[0].classes(), search.dimensions(), with_probabilities);
            search.kneighbors(aggregator.request(), &|neighbors| {
                aggregator
                    .predict(neighbors, targets, additive, &|neighbors, all| collector.add(neighbors, all, |_| ()));
            });
        });
        collector.into_repeats(candidates.len(), positions, self.folds.repeats.len())
    }

    /// The searches that together cover the scope.
    pub fn for_each_search(&self, scope: Scope, advance: Advance, each: EachSearch) {
        let Some(SharedSearch { search, mask, targets }) = &self.shared else {
            return self.for_each_fold(scope, advance, each);
        };
        each(&SearchTask { search: &**search, queries: Queries::OutOfFold(scope, mask), advance }, targets, &[]);
    }

    fn for_each_fold(&self, scope: Scope, advance: Advance, each: EachSearch) {
        let Self { sample, folds, feature_space, .. } = *self;
        let is_in_scope = |&(fold, position): &(Fold, u32)| {
            folds.validated().contains(&fold.index)
                && fold.number(folds) % scope.parts == scope.part
                && scope.has(position)
        };
        let mut queries: Vec<(Fold, u32)> = Vec::new();
        for (repeat, fold_of) in (0..).zip(&folds.repeats) {
            queries.extend(fold_of.iter().map(|&index| Fold { repeat, index }).zip(0..).filter(is_in_scope));
        }
        queries.sort_unstable();
        let by_fold: Vec<&[(Fold, u32)]> = queries.chunk_by(|a, b| a.0 == b.0).collect();
        let settings = Settings { feature_space: feature_space.clone(), ..Settings::new(1) };
        let rows_of = |fold: Fold| gather(sample.rows, &folds.train(fold.repeat as usize, fold.index));
        let learn = |rows: &[u32]| {
            self.preprocessors.fit(
                Ensemble::Single,
                feature_space,
                &self.adjusted,
                Sample { rows, ..sample },
                self.seed,
            )
        };
        // Large folds are searched one at a time. A network has one thread and needs little memory, so all learn at once.
        let learns_first = feature_space.projection == Projection::Neural && by_fold.len() <= MOST_LEARNED_FIRST;
        let learned = parallel::map_in_tasks(if learns_first { 1 } else { usize::MAX }, &by_fold, |queries| {
            learns_first.then(|| Box::new(learn(&rows_of(queries[0].0))))
        });
        let per_task = min_jobs_per_task(sample.rows.len(), sample.features.width());
        parallel::map_in_tasks(per_task, by_fold.iter().zip(learned), |(queries, learned)| {
            let fold = queries[0].0;
            let positions: Vec<u32> = queries.iter().map(|query| query.1).collect();
            let train = Sample { rows: &rows_of(fold), ..sample };
            let preprocessor = learned.map_or_else(|| learn(train.rows), |learned| *learned);
            let rows = gather(sample.rows, &positions);
            let knn = Knn::with_algorithm(self.algorithm, train, &settings, preprocessor);
            let queries = NewRows {
                preprocessor: knn.preprocessor(),
                features: sample.features,
                rows: &rows,
                positions: Some(&positions),
                fold,
            };
            let advance = &|fraction| advance(fraction / by_fold.len() as f64);
            let search = SearchTask { search: &*knn.search, queries: Queries::New(queries), advance };
            each(&search, &knn.targets, &knn.fitted_values.with_queries(queries));
        });
    }
}
