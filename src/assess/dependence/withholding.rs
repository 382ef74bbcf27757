//! The test itself: plain KNN's loss in folds that withhold a row's group, against folds that withhold other rows.

use crate::{
    assess::stats::{Moments, mean},
    basics::{Random, Silent},
    data::{
        dataset::Dataset,
        sample::{Predictions, Target, TargetColumn, first_rows, gather},
        split::{Constraint, FoldKind, Folds, Plan, SplitInput, counts_of},
    },
    knn::settings::Settings,
    tune::{Validation, metrics::Metric},
};

const QUERIES: usize = 2000;
/// Each kind of fold is scored at the best of these.
const KS: [usize; 4] = [1, 3, 9, 27];
/// In standard errors. It is high, as one file may take a dozen tests.
const SIGNIFICANT: f64 = 3.0;
/// A large rise is at least this fraction of the loss of guessing.
const LARGE: f64 = 0.02;
/// With the latest rows as one fold, the others make so many more.
const EARLIER_FOLDS: usize = 4;

pub struct Withholding<'a> {
    pub dataset: &'a Dataset,
    pub seed: u64,
    /// The groups that are withheld in both kinds of fold.
    pub held: Option<&'a [u32]>,
    /// The other rows that are withheld are drawn from the same strata as the group's.
    pub strata: &'a [u32],
}

/// The mean loss of some rows: their Brier score or their absolute error.
pub struct Evidence {
    without_others: f64,
    without_group: f64,
    /// Whether the rise is beyond what independent rows would show.
    pub is_significant: bool,
    pub is_large: bool,
}

impl Evidence {
    pub fn ratio(&self) -> f64 {
        self.without_group / self.without_others
    }
}

impl Withholding<'_> {
    /// `None` if the rows are too few for folds.
    pub fn of_groups(&self, groups: &[u32], scored: &[u32]) -> Option<Evidence> {
        let rows = self.dataset.features.all_rows();
        let input = SplitInput { count: rows.len(), constraint: Constraint::Groups(groups), ..SplitInput::default() };
        let mut folds = Plan { repeats: Some(1), ..Plan::default() }.folds_of(&input, &rows, self.seed).ok()??;
        self.compare(folds.repeats.remove(0), folds.count, scored)
    }

    /// The same for the rows whose part is 1, withheld all together.
    pub fn of_latest(&self, parts: &[u32]) -> Option<Evidence> {
        let mut random = Random::new(self.seed, "earlier folds");
        let fold = |&part: &u32| if part == 1 { 0 } else { 1 + random.below(EARLIER_FOLDS) as u32 };
        let folds = self.with_groups_whole(parts.iter().map(fold).collect());
        let latest: Vec<u32> = (0..).zip(&folds).filter(|(_, fold)| **fold == 0).map(|(row, _)| row).collect();
        self.compare(folds, 1 + EARLIER_FOLDS, &latest)
    }

    fn compare(&self, by_group: Vec<u32>, count: usize, scored: &[u32]) -> Option<Evidence> {
        let Self { dataset, seed, .. } = *self;
        let mut random = Random::new(seed, "dependence");
        let shuffled = self.with_groups_whole(shuffled_within(self.strata, &by_group, &mut random));
        let has_every_fold = |folds: &[u32]| counts_of(folds).iter().filter(|&&size| size > 0).count() == count;
        (shuffled != by_group && has_every_fold(&shuffled) && has_every_fold(&by_group)).then_some(())?;
        let queries = sampled_by_class(&dataset.target, scored, QUERIES, &mut random);

        // As two repeats, they share one search.
        let folds = &Folds { kind: FoldKind::KFold, count, repeats: vec![shuffled, by_group] };
        let ks: Vec<_> = KS.into_iter().filter(|&k| k <= folds.fewest_train_rows()).map(Settings::new).collect();
        let has_classes = dataset.target.classes() > 0;
        let rows = dataset.features.all_rows();
        let validation = Validation {
            sample: dataset.sample(&rows),
            folds,
            metrics: &[if has_classes { Metric::Brier } else { Metric::Mae }],
            seed,
            preprocessors: &Default::default(),
            progress: &Silent,
            work: None,
        };
        let by_repeat: [Vec<Predictions>; 2] = validation.out_of_fold(&ks, &queries, has_classes).try_into().ok()?;

        let losses = |predictions: &Predictions, rows: &[u32]| row_losses(&dataset.target, rows, predictions);
        let at_best_k = |by_k: &[Predictions]| {
            let all = by_k.iter().map(|predictions| losses(predictions, &queries));
            all.min_by(|a, b| mean(a.iter().copied()).total_cmp(&mean(b.iter().copied())))
        };
        let without_others = at_best_k(&by_repeat[0])?;
        let without_group = at_best_k(&by_repeat[1])?;
        let rises: Vec<f64> = without_group.iter().zip(&without_others).map(|(a, b)| a - b).collect();
        let rise = Moments::of(&rises);
        let mut wrong_rows = queries.clone();
        random.shuffle(&mut wrong_rows);
        let guessing = mean(losses(by_repeat[1].last()?, &wrong_rows));
        Some(Evidence {
            without_others: mean(without_others),
            without_group: mean(without_group),
            is_significant: rise.mean > SIGNIFICANT * rise.sd / (rises.len() as f64).sqrt(),
            is_large: rise.mean > LARGE * guessing,
        })
    }

    /// The folds, with each group that is held together in the fold of its first row.
    fn with_groups_whole(&self, folds: Vec<u32>) -> Vec<u32> {
        match self.held {
            Some(held) => gather(&gather(&folds, &first_rows(held)), held),
            None => folds,
        }
    }
}

/// The values, shuffled among the rows of each stratum.
fn shuffled_within(strata: &[u32], values: &[u32], random: &mut Random) -> Vec<u32> {
    let mut rows: Vec<u32> = (0..values.len() as u32).collect();
    let mut sources = rows.clone();
    random.shuffle(&mut sources);
    rows.sort_by_key(|&row| strata[row as usize]);
    sources.sort_by_key(|&row| strata[row as usize]);
    let mut shuffled = values.to_vec();
    rows.into_iter().zip(sources).for_each(|(row, source)| shuffled[row as usize] = values[source as usize]);
    shuffled
}

/// Several targets of numbers count alike, each in its standard deviation.
fn row_losses(target: &Target, rows: &[u32], predictions: &Predictions) -> Vec<f64> {
    let mut losses = vec![0.0; rows.len()];
    for (column, Predictions { values, probabilities, .. }) in predictions.by_target().enumerate() {
        let spread = || Moments::of(&target.values(column)).sd.max(f64::MIN_POSITIVE);
        let unit = if target.are_several() && target.classes() == 0 { spread() } else { 1.0 };
        for (i, truth) in rows.iter().enumerate().filter_map(|(i, &row)| Some((i, target.get(column, row)?))) {
            losses[i] += if target.classes() == 0 {
                (values[i] - truth).abs() / unit
            } else {
                let squares: f64 = probabilities.listed(i).iter().map(|(_, it)| it * it).sum();
                (1.0 + squares) / 2.0 - probabilities.of_class(i, truth as u32)
            };
        }
    }
    losses
}

/// At most `count` of these rising rows, from each class alike as far as it has rows. What leaks in a rare class
/// would not show in a plain sample.
pub fn sampled_by_class(target: &Target, rows: &[u32], count: usize, random: &mut Random) -> Vec<u32> {
    let TargetColumn::Classes { labels, .. } = target.first() else {
        return gather(rows, &random.subset(rows.len(), count));
    };
    let mut by_class = vec![Vec::new(); target.classes()];
    rows.iter().for_each(|&row| by_class[labels[row as usize] as usize].push(row));
    by_class.sort_by_key(Vec::len);
    let mut sampled = Vec::new();
    for (done, class) in by_class.iter().enumerate() {
        let wanted = (count - sampled.len()) / (by_class.len() - done);
        sampled.extend(gather(class, &random.subset(class.len(), wanted)));
    }
    sampled.sort_unstable();
    sampled
}
