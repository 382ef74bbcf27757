//! Rows that belong together, and inflate the score if a split parts them: copies, or the rows of one identifier.
//!
//! This comes before the split and the search, so plain KNN is the judge.

use std::borrow::Cow;

use super::{holdouts::collect, stats::Bootstrap};
use crate::{
    basics::{Random, Silent, mix},
    data::{
        dataset::Dataset,
        sample::{Column, Features, Predictions, Sample, Target, Task, gather},
        split::{Constraint, FoldCount, Folds, Plan, SplitInput, copy_groups, row_hashes},
    },
    knn::settings::Settings,
    tune::{Validation, best_of, metrics::Metric},
};

/// The rows of a first look, which settles most cases. Their neighbours are farther, so it errs towards a leak.
const FIRST_ROWS: usize = 4000;
const HASHED_COLUMNS: usize = 64;
const MOST_QUERIES: usize = 1000;
const KS: [usize; 4] = [1, 3, 9, 27];
/// Fewer would not fill a test share and ten folds.
const FEWEST_GROUPS: usize = 20;
/// A leak hides at least this share of the loss, and this share of the loss of guessing.
const LEAST_OF_LOSS: f64 = 0.05;
const LEAST_OF_GUESSING: f64 = 0.02;

/// Rows that inflate the score if they are parted.
#[derive(Debug, Clone, PartialEq)]
pub struct Leak {
    /// The identifier that they share; `None` for rows with equal features.
    pub column: Option<String>,
    /// The number of different identifiers or rows.
    pub distinct: usize,
    /// Plain KNN's cross-validated score with such rows parted, and with them held together.
    pub scores: [f64; 2],
    /// Whether the run holds them together.
    pub held_together: bool,
}

/// Looks for leaks. It gives each with every row's group.
pub(crate) struct LeakSearch<'a> {
    pub dataset: &'a Dataset,
    /// The groups that are held together already.
    pub groups: Option<&'a [u32]>,
    pub metric: Metric,
    pub seed: u64,
}

impl LeakSearch<'_> {
    /// Rows with equal features, unless they are equal by chance or do no harm.
    pub fn copies(&self) -> Option<(Leak, Vec<u32>)> {
        let features = &self.dataset.features;
        let hashes = row_hashes(features, HASHED_COLUMNS);
        let among = |rows: &[u32]| self.subset(rows, equal_rows);
        let first = self.first_rows(|row| hashes[row]);
        // Most data has too few equal hashes to be worth a copy of its rows.
        let different = first.iter().map(|&row| hashes[row as usize]).collect::<foldhash::HashSet<_>>().len();
        (2.0 * (first.len() - different) as f64 > LEAST_OF_GUESSING * first.len() as f64).then_some(())?;
        (first.len() == features.rows() || among(&first)?.agrees_more_than_neighbors()?).then_some(())?;
        let all = among(&features.all_rows())?;
        all.agrees_more_than_neighbors()?.then_some(())?;
        let distinct = sizes(&all.groups).len();

        // Coarse features make different cases equal, and then their columns, each shuffled on its own, do so too.
        let mut random = Random::new(self.seed, "copies by chance");
        let shuffled = |column: &Column| {
            // Shuffled whole, an embedding's copies would stay. They are never chance.
            if column.is_long_vector() {
                return Column::Categories(features.all_rows());
            }
            let mut order = features.all_rows();
            random.shuffle(&mut order);
            column.take(&order)
        };
        let by_chance = equal_rows(&Features { columns: features.columns.iter().map(shuffled).collect() });
        let copies = features.rows() - distinct;
        let by_chance = features.rows() - sizes(&by_chance).len();
        (copies >= 3.max(3 * by_chance)).then_some(())?;
        Some((Leak { column: None, distinct, scores: all.scores()?, held_together: false }, all.groups))
    }

    /// Of these identifiers, each with its rows' groups, the one that hides most of the loss.
    pub fn identifier(&self, identifiers: Vec<(String, Vec<u32>)>) -> Option<(Leak, Vec<u32>)> {
        let features = &self.dataset.features;
        let leak = |(name, groups): (String, Vec<u32>)| {
            let distinct = sizes(&groups).len();
            // With a value or two for each class, it is the target under another name.
            (FEWEST_GROUPS.max(3 * self.dataset.target.classes())..groups.len()).contains(&distinct).then_some(())?;
            let look = |rows: &[u32]| self.subset(rows, |_| gather(&groups, rows))?.scores();
            let first = self.first_rows(|row| mix(0, groups[row].into()));
            // A first look at a few large groups would show nothing.
            if first.len() < groups.len() && first.len() * distinct >= 10 * FEWEST_GROUPS * groups.len() {
                look(&first)?;
            }
            let scores = look(&features.all_rows())?;
            Some((Leak { column: Some(name), distinct, scores, held_together: false }, groups))
        };
        let loss = |found: &(Leak, _)| self.metric.loss(found.0.scores[1]);
        identifiers.into_iter().filter_map(leak).max_by(|a, b| loss(a).total_cmp(&loss(b)))
    }

    /// About [`FIRST_ROWS`] rows, drawn by a hash so that groups stay whole.
    fn first_rows(&self, hash: impl Fn(usize) -> u64) -> Vec<u32> {
        let rows = self.dataset.features.rows();
        let limit = u64::MAX / (rows / FIRST_ROWS).max(1) as u64;
        (0..rows as u32).filter(|&row| hash(row as usize) <= limit).collect()
    }

    /// These rising rows, in the groups that `group` gives them. `None` if too few of them share a group to matter.
    fn subset(&self, rows: &[u32], group: impl Fn(&Features) -> Vec<u32>) -> Option<Subset<'_>> {
        let all = &self.dataset.features;
        let features = if rows.len() == all.rows() { Cow::Borrowed(all) } else { Cow::Owned(all.take(rows)) };
        let groups = group(&features);
        let size = sizes(&groups);
        let repeated: Vec<u32> =
            (0..rows.len() as u32).filter(|&row| size[groups[row as usize] as usize] > 1).collect();
        (repeated.len() as f64 > LEAST_OF_GUESSING * rows.len() as f64).then_some(())?;
        let held = self.groups.map(|held| gather(held, rows));
        let target = self.dataset.target.take(rows);
        let joined = joined(&groups, held.as_deref());
        Some(Subset { features, target, groups, repeated, held, joined, metric: self.metric, seed: self.seed })
    }
}

/// Some rows, and the groups among them that are suspected to leak.
struct Subset<'a> {
    features: Cow<'a, Features>,
    target: Target,
    groups: Vec<u32>,
    /// The rows that are not alone in their group.
    repeated: Vec<u32>,
    /// The groups that are held together already, and those joined with the suspected ones.
    held: Option<Vec<u32>>,
    joined: Vec<u32>,
    metric: Metric,
    seed: u64,
}

impl Subset<'_> {
    /// Whether a group's rows agree on the target far more often than a row and its nearest neighbour outside it.
    /// Rows that are equal by chance do not.
    fn agrees_more_than_neighbors(&self) -> Option<bool> {
        let metric = if self.target.task() == Task::Regression { Metric::Mae } else { Metric::Error };
        let drawn = Random::new(self.seed, "agreement").subset(self.repeated.len(), MOST_QUERIES / 4);
        let queries = gather(&self.repeated, &drawn);
        let (both, guessing) = self.apart_and_together(metric, &queries, &[1])?;
        let [equal, near] = both.map(|predictions| metric.score(&self.target, &queries, &predictions, None));
        let share = self.repeated.len() as f64 / self.groups.len() as f64;
        Some(2.0 * equal < near && share * (near - equal) > LEAST_OF_GUESSING * guessing)
    }

    /// Plain KNN's scores with the groups parted and held together, if the second is clearly worse.
    fn scores(&self) -> Option<[f64; 2]> {
        let metric = self.metric;
        let mut random = Random::new(self.seed, "leakage");
        let queries = random.subset(self.groups.len(), MOST_QUERIES);
        let (both, guessing) = self.apart_and_together(metric, &queries, &KS)?;
        let bootstrap = Bootstrap::new(&self.target, &queries, Constraint::Groups(&self.joined), &mut random);
        let [apart, together] = both.map(|predictions| bootstrap.scorer(metric, &[predictions]));
        let hidden = together.loss - apart.loss;
        (hidden > (LEAST_OF_LOSS * together.loss).max(LEAST_OF_GUESSING * guessing)).then_some(())?;
        let losses = bootstrap.losses(&[&together, &apart]);
        let is_clear = bootstrap.difference(hidden, &losses[0], &losses[1])?.low > 0.0;
        is_clear.then(|| [apart, together].map(|scorer| metric.loss(scorer.loss)))
    }

    /// Out-of-fold predictions at the best of `ks`, in folds that part the groups and in folds that do not; and the
    /// loss of guessing, which gives the latter to the wrong rows.
    fn apart_and_together(&self, metric: Metric, queries: &[u32], ks: &[usize]) -> Option<([Predictions; 2], f64)> {
        let sample = Sample { features: &self.features, target: &self.target, rows: &self.features.all_rows() };
        let loss = |predictions: &Predictions| metric.loss(metric.score(&self.target, queries, predictions, None));
        let folds_of = |groups: Option<&[u32]>, folds| {
            let constraint = groups.map_or(Constraint::None, Constraint::Groups);
            let rows = SplitInput { count: sample.rows.len(), constraint, ..SplitInput::default() };
            Plan { folds, repeats: Some(1), ..Plan::default() }.folds_of(&rows, sample.rows, self.seed).ok()?
        };
        let together = folds_of(Some(&self.joined), FoldCount::Usual)?;
        let apart = folds_of(self.held.as_deref(), FoldCount::Exactly(together.count))?;
        // As two repeats, they share one search.
        let folds = &Folds { repeats: [apart.repeats, together.repeats].concat(), ..apart };
        let most = folds.fewest_train_rows();
        let ks: Vec<_> = ks.iter().filter(|&&k| k <= most).map(|&k| Settings::new(k)).collect();
        let metrics = &[metric];
        let preprocessors = &Default::default();
        let validation =
            Validation { sample, folds, metrics, seed: self.seed, preprocessors, progress: &Silent, work: None };
        let best = |mut by_k: Vec<Predictions>| {
            let losses: Vec<_> = ks.iter().zip(&by_k).map(|(settings, it)| (settings.k, loss(it))).collect();
            by_k.swap_remove(best_of(&losses).unwrap_or_default())
        };
        let by_repeat: [_; 2] = validation.out_of_fold(&ks, queries, metric.needs_probabilities()).try_into().ok()?;
        let both = by_repeat.map(best);
        let mut order = (0..queries.len()).collect::<Vec<_>>();
        Random::new(self.seed, "guesses").shuffle(&mut order);
        let guessing = loss(&collect(order.into_iter().map(|i| (&both[1], i))));
        Some((both, guessing))
    }
}

/// The rows in each group.
fn sizes(groups: &[u32]) -> Vec<u32> {
    let mut sizes = vec![0; groups.iter().max().map_or(0, |&last| last as usize + 1)];
    groups.iter().for_each(|&group| sizes[group as usize] += 1);
    sizes
}

/// A group for each row, which it shares with the rows whose features are equal.
fn equal_rows(features: &Features) -> Vec<u32> {
    copy_groups(features, &Target::Values(vec![0.0; features.rows()]))
}

/// The smallest groups that part no group of either kind. Each has the number of one of its rows.
pub(crate) fn joined(groups: &[u32], others: Option<&[u32]>) -> Vec<u32> {
    fn root(parents: &mut [u32], mut row: u32) -> u32 {
        while parents[row as usize] != row {
            parents[row as usize] = parents[parents[row as usize] as usize];
            row = parents[row as usize];
        }
        row
    }
    let mut parents: Vec<u32> = (0..groups.len() as u32).collect();
    for groups in [Some(groups), others].into_iter().flatten() {
        let mut firsts = vec![None; sizes(groups).len()];
        for (row, &group) in (0..).zip(groups) {
            let roots = [*firsts[group as usize].get_or_insert(row), row].map(|row| root(&mut parents, row));
            parents[roots[1] as usize] = roots[0];
        }
    }
    (0..groups.len() as u32).map(|row| root(&mut parents, row)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn groups_that_share_a_row_become_one() {
        let joined = super::joined(&[0, 0, 1, 1, 2, 3, 3], Some(&[5, 4, 4, 3, 2, 1, 3]));
        assert_eq!(
            joined.iter().map(|&group| group == joined[0]).collect::<Vec<_>>(),
            [true, true, true, true, false, true, true]
        );
    }
}
