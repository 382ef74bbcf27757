//! The nearest neighbours of a sample of rows. One search tells which causes are worth a test, and most data has none.

use super::{Settled, withholding::sampled_by_class};
use crate::{
    assess::stats::median,
    basics::Random,
    data::{
        dataset::Dataset,
        sample::{Column, Sample},
        split::{Folds, counts_of},
    },
    knn::{
        Knn,
        settings::{Distance, Settings, Ties},
        vote::WeightedNeighbor,
    },
};

const QUERIES: usize = 500;
/// The neighbours that are listed for each.
const DEPTH: usize = 32;
/// The nearest ones, among which related rows are counted.
const NEAREST: usize = 3;
/// Fewer rows than this fraction cannot move a score.
const LEAST_FRACTION: f64 = 0.02;
/// Near copies are so many times nearer than the next neighbour.
const DISTANCE_RATIO: f64 = 10.0;

pub struct Screen(Vec<Query>);

struct Query {
    row: u32,
    /// The other rows and their distances, nearest first.
    neighbors: Vec<(u32, f64)>,
}

/// How far a split lets rows find others of their group as neighbours.
pub struct Exposure {
    /// The fraction of the rows that do, beyond chance.
    pub excess: f64,
    pub reaches_test_rows: bool,
}

/// Which rows each row is predicted from, leaving out those that an earlier step has tied to it.
pub struct Learners<'a> {
    settled: &'a Settled<'a>,
    parts: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Dropped,
    /// With its fold in the first repeat.
    Train(u32),
    Test,
}

impl<'a> Learners<'a> {
    pub fn of(settled: &'a Settled<'a>, rows: usize) -> Self {
        let split = settled.split;
        let mut parts = vec![Part::Dropped; rows];
        for (position, &row) in split.train.iter().enumerate() {
            parts[row as usize] = Part::Train(split.folds.as_ref().map_or(Folds::UNUSED, |it| it.repeats[0][position]));
        }
        split.test.iter().for_each(|&row| parts[row as usize] = Part::Test);
        Self { settled, parts }
    }

    fn learns(&self, query: u32, row: u32) -> bool {
        let by_split = match (self.parts[query as usize], self.parts[row as usize], &self.settled.split.folds) {
            (Part::Test, Part::Train(_), _) => true,
            (Part::Train(fold), Part::Train(other), Some(folds)) => {
                fold != Folds::UNUSED && folds.learns_from(fold, other)
            }
            _ => false,
        };
        // Rows of one category or place may be known, so that they hide no other cause.
        let mut earlier = self.settled.found.iter().filter(|it| !it.cause.may_be_known());
        by_split && earlier.all(|it| it.groups[query as usize] != it.groups[row as usize])
    }
}

impl Screen {
    pub fn new(dataset: &Dataset, seed: u64) -> Self {
        let rows = dataset.features.all_rows();
        let queries = sampled_by_class(&dataset.target, &rows, QUERIES, &mut Random::new(seed, "dependence screen"));
        let depth = rows.len().min(DEPTH + 1);
        let knn = plain_knn(dataset.sample(&rows), depth);
        let list = |neighbors: &[_]| neighbors.iter().map(row_and_distance).collect::<Vec<_>>();
        let (_, lists) = knn.explain(&dataset.features, &queries, depth, list);
        let query = |(row, mut neighbors): (u32, Vec<(u32, f64)>)| {
            neighbors.retain(|neighbor| neighbor.0 != row);
            Query { row, neighbors }
        };
        Self(queries.into_iter().zip(lists).map(query).collect())
    }

    /// `None` unless the nearest rows are of a row's own group clearly more often than by chance.
    pub fn exposure(&self, groups: &[u32], learners: &Learners) -> Option<Exposure> {
        let sizes = counts_of(groups);
        let mut all = Tally::default();
        let mut of_test_rows = Tally::default();
        for Query { row, neighbors } in &self.0 {
            let group = groups[*row as usize];
            let learned = neighbors.iter().filter(|neighbor| learners.learns(*row, neighbor.0)).take(NEAREST);
            let is_hit = learned.clone().any(|neighbor| groups[neighbor.0 as usize] == group);
            let related = (sizes[group as usize] - 1) as f64 / (groups.len() - 1) as f64;
            let chance = 1.0 - libm::pow(1.0 - related, learned.count() as f64);
            all.add(is_hit, chance);
            if learners.parts[*row as usize] == Part::Test {
                of_test_rows.add(is_hit, chance);
            }
        }
        // The rows on either side of a cut in the file are related too, and are few beside all test rows.
        let reaches_test_rows = of_test_rows.excess() >= all.excess() / 3.0;
        let is_clear = all.beyond_chance > 3.0 * all.variance.sqrt() && all.excess() >= LEAST_FRACTION;
        is_clear.then(|| Exposure { excess: all.excess(), reaches_test_rows })
    }

    /// Whether enough rows have an equal one to matter.
    pub fn has_equal_rows(&self) -> bool {
        self.are_enough(self.0.iter().filter(|query| query.neighbors[0].1 == 0.0).count())
    }

    /// The distance within which rows are near copies, if enough rows have some that are not accounted for.
    pub fn radius_of_near_copies(&self, learners: &Learners) -> Option<f64> {
        let step = |query: &Query| {
            let is_step = |pair: &[(u32, f64)]| pair[0].1 > 0.0 && pair[1].1 >= DISTANCE_RATIO * pair[0].1;
            let last = query.neighbors.windows(2).rposition(is_step)?;
            let is_learned = query.neighbors[..=last].iter().any(|it| it.1 > 0.0 && learners.learns(query.row, it.0));
            is_learned.then(|| (query.neighbors[last].1, query.neighbors[last + 1].1))
        };
        let (mut within, mut beyond): (Vec<f64>, Vec<f64>) = self.0.iter().filter_map(step).unzip();
        // Halfway between the two, on a log scale.
        self.are_enough(within.len()).then(|| (median(&mut within) * median(&mut beyond)).sqrt())
    }

    fn are_enough(&self, queries: usize) -> bool {
        queries as f64 >= LEAST_FRACTION * self.0.len() as f64
    }
}

/// Queries with a related neighbour, against their number by chance.
#[derive(Default)]
struct Tally {
    queries: f64,
    beyond_chance: f64,
    variance: f64,
}

impl Tally {
    fn add(&mut self, is_hit: bool, chance: f64) {
        self.queries += 1.0;
        self.beyond_chance += f64::from(is_hit) - chance;
        self.variance += chance * (1.0 - chance);
    }

    fn excess(&self) -> f64 {
        self.beyond_chance / self.queries.max(1.0)
    }
}

/// One that lists no more than `k` neighbours, however many rows tie.
pub fn plain_knn(sample: Sample, k: usize) -> Knn {
    let mut settings = Settings::new(k);
    settings.voting.ties = Ties::RowOrder;
    // It grows with the share of the terms that differ. The Euclidean distance grows with its root, and hides copies.
    if sample.features.columns.iter().all(|column| matches!(column, Column::Texts(_))) {
        settings.feature_space.distance = Distance::Cosine;
    }
    Knn::fit(sample, &settings, 0)
}

fn row_and_distance(neighbor: &WeightedNeighbor) -> (u32, f64) {
    (neighbor.row, neighbor.distance)
}
