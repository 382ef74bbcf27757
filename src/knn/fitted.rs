//! One fitted model.

use super::{
    Polls, Sink,
    census::Census,
    collect::{Collector, Whereabouts},
    poll::{Constituency, Spares},
};
use crate::{
    preprocess::Preprocessor,
    sample::{Features, Predictions, Sample},
    search::{Answer, IndexCache, Listeners, Near, Points, Rulers, Searcher, Strategy, Sweep, TIE, View},
    settings::{Settings, Voting},
    vote::{Context, Detail, Election, Electorate, Outcome, Voter},
};

/// A training row in one of a prediction's K places.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Neighbor {
    /// Its row in the features that the model was fitted on.
    pub row: u32,
    /// Its distance from the query.
    pub distance: f64,
    /// Its share of the vote, which may be 0, or below 0 after an adjustment. The weights of one prediction sum to 1.
    pub weight: f64,
}

/// A fitted model. It owns a copy of its training rows, and builds an index once that pays.
#[derive(Debug)]
pub struct Knn {
    settings: Settings,
    preprocessor: Preprocessor,
    rows: Vec<u32>,
    points: Points,
    rulers: Rulers,
    electorate: Electorate,
    census: Census,
    cache: IndexCache,
    /// For its own K and voting, with shares.
    spares: Spares,
}

impl Knn {
    /// Learns from the sample, which must have at least `settings.k` rows.
    pub fn fit(sample: Sample, settings: &Settings, seed: u64) -> Self {
        Self::with_preprocessor(sample, settings, Preprocessor::learn(&settings.geometry, sample, seed))
    }

    /// The same model again, from what [`Knn::preprocessor`] returned. Learns nothing.
    pub fn with_preprocessor(sample: Sample, settings: &Settings, preprocessor: Preprocessor) -> Self {
        let points = preprocessor.place(sample.features, sample.rows);
        Self {
            settings: settings.clone(),
            rows: sample.rows.to_vec(),
            rulers: preprocessor.rulers(),
            electorate: Electorate::new(sample, &points),
            census: Census::default(),
            cache: IndexCache::default(),
            spares: Spares::default(),
            points,
            preprocessor,
        }
    }

    /// What it was fitted with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// What its geometry learned.
    pub fn preprocessor(&self) -> &Preprocessor {
        &self.preprocessor
    }

    /// The memory that its copy of the rows' numbers takes.
    pub(crate) fn bytes(&self) -> usize {
        self.points.bytes()
    }

    /// Predictions, with vote shares, for these rows of `features`.
    pub fn predict(&self, features: &Features, rows: &[u32]) -> Predictions {
        self.predict_with_nearest(features, rows).0
    }

    /// What [`Knn::predict`] gives, and each row's distance to the nearest training row.
    pub fn predict_with_nearest(&self, features: &Features, rows: &[u32]) -> (Predictions, Vec<f64>) {
        let each = [(self.settings.k, self.settings.voting)];
        let polls = Polls::new(&each, true, &Collector::default).with_spares(Some(&self.spares));
        self.poll(features, rows, &polls, None);
        let collectors = polls.into_sinks();
        let found = Whereabouts::find(&collectors, 0, rows.len(), &|position| Some(position as usize));
        (found.predictions(&collectors, 1).swap_remove(0), found.nearest(&collectors))
    }

    /// Predictions for each of several K and votings, from one search.
    pub fn predict_each(
        &self,
        features: &Features,
        rows: &[u32],
        each: &[(usize, Voting)],
        with_probabilities: bool,
    ) -> Vec<Predictions> {
        let polls = Polls::new(each, with_probabilities, &Collector::default);
        self.poll(features, rows, &polls, None);
        let collectors = polls.into_sinks();
        Whereabouts::find(&collectors, 0, rows.len(), &|position| Some(position as usize))
            .predictions(&collectors, each.len())
    }

    /// From one search with `k` neighbours: the predictions, and for each row what `digest` makes of the
    /// rows in its places (nearest first, tied rows in row order).
    pub fn explain<T: Clone + Send>(
        &self,
        features: &Features,
        rows: &[u32],
        k: usize,
        digest: impl Fn(&[Neighbor]) -> T + Sync,
    ) -> (Predictions, Vec<T>) {
        let each = [(k, self.settings.voting)];
        let new_sink = || Explainer {
            collector: Collector::default(),
            digests: Vec::new(),
            neighbors: Vec::new(),
            rows: &self.rows,
            digest: &digest,
        };
        let polls = Polls::new(&each, true, &new_sink).with_spares((k == self.settings.k).then_some(&self.spares));
        self.poll(features, rows, &polls, None);
        let (collectors, digests): (Vec<_>, Vec<_>) =
            polls.into_sinks().into_iter().map(|sink| (sink.collector, sink.digests)).unzip();
        let found = Whereabouts::find(&collectors, 0, rows.len(), &|position| Some(position as usize));
        let digests = found.0.iter().map(|&(sink, outcome)| digests[sink as usize][outcome as usize].clone()).collect();
        (found.predictions(&collectors, 1).swap_remove(0), digests)
    }

    /// The predictions under a distance of the caller's, which is measured to every training row.
    ///
    /// `distance` takes an index into `rows` and a training row's position. It gives no NaN, and nothing below 0.
    pub fn predict_by(&self, features: &Features, rows: &[u32], distance: &dyn Fn(usize, usize) -> f64) -> Predictions {
        let Self { points, rulers, electorate, census, .. } = self;
        let (each, queries) = ([(self.settings.k, self.settings.voting)], &self.preprocessor.place(features, rows));
        let polls = Polls::new(&each, true, &Collector::default);
        let constituency = Constituency { points, queries, rulers, electorate, census, seats: None, fold: None };
        (constituency, &polls).lend(&mut |listener| {
            for query in 0..queries.count() as u32 {
                let positions = queries.members(query);
                let near = |point: u32| {
                    let rows = points.members(point);
                    Near { distance: distance(positions[0] as usize, rows[0] as usize), point, rows: rows.len() as u32 }
                };
                let mut neighbors: Vec<Near> = (0..points.count() as u32).map(near).collect();
                neighbors.sort_by(|a, b| a.distance.total_cmp(&b.distance));
                let next = neighbors[each[0].0.min(neighbors.len() - 1)].distance;
                neighbors.retain(|near| near.distance <= next * (1.0 + TIE));
                listener.hear(&Answer { view: View::default(), query, positions, neighbors: &neighbors });
            }
        });
        let collectors = polls.into_sinks();
        let found = Whereabouts::find(&collectors, 0, rows.len(), &|position| Some(position as usize));
        found.predictions(&collectors, 1).swap_remove(0)
    }

    pub(super) fn poll<S: Sink>(
        &self,
        features: &Features,
        rows: &[u32],
        polls: &Polls<S>,
        fold: Option<(View, &[u32])>,
    ) {
        let Self { points, rulers, electorate, census, cache, .. } = self;
        let queries = self.preprocessor.place(features, rows);
        Searcher { points, rulers, seats: None, cache, strategy: Strategy::default() }.sweep(Sweep {
            queries: &queries,
            ids: &(0..queries.count() as u32).collect::<Vec<u32>>(),
            depth: Election::depth(polls.each),
            listeners: &(
                Constituency { points, queries: &queries, rulers, electorate, census, seats: None, fold },
                polls,
            ),
            advance: &|_| {},
        });
    }
}

struct Explainer<'a, T> {
    collector: Collector,
    /// One for each of the collector's outcomes.
    digests: Vec<T>,
    /// Those of the latest query.
    neighbors: Vec<Neighbor>,
    rows: &'a [u32],
    digest: &'a (dyn Fn(&[Neighbor]) -> T + Sync),
}

impl<T: Send> Sink for Explainer<'_, T> {
    fn take(&mut self, view: View, positions: &[u32], truth: Option<f64>, outcome: &Outcome) {
        self.collector.take(view, positions, truth, outcome);
    }

    fn inquire(&mut self, election: &mut Election, gather: &dyn Fn(Detail, &mut Vec<Voter>), context: &Context) {
        let neighbor = |&(voter, weight): &(Voter, f64)| Neighbor {
            row: self.rows[voter.position as usize],
            distance: voter.distance,
            weight,
        };
        self.neighbors.clear();
        self.neighbors.extend(election.explain(gather, context).iter().map(neighbor));
        self.digests.push((self.digest)(&self.neighbors));
    }
}
