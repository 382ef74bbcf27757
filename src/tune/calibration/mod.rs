//! Gives each candidate that calibrates its calibrator, from its own out-of-fold votes. It is then scored with it.

mod likelihood;

use likelihood::HeldOutVotes;

use super::Validation;
use crate::{
    basics::{Silent, parallel},
    data::{
        sample::{Sample, gather, group_codes},
        split::{Constraint, Folds, Plan, SplitInput},
    },
    knn::{
        PreprocessorCache,
        settings::{Average, Calibration, Calibrator, ClassWeights, ProbabilityRule, Settings, Voting},
    },
    tune::metrics::Metric,
};

/// Three numbers are learned from so many rows, or from more if fewer than so many would not be of the largest class.
const ROWS: usize = 2000;
const MINORITY_ROWS: usize = 200;
const MOST_ROWS: usize = 20_000;
/// The candidates whose votes are held at once.
const BATCH: usize = 128;
/// It gives the additive model's own probabilities.
const ONLY_ADDITIVE: Calibrator = Calibrator { additive_weight: 1.0, temperature: 1.0, smoothing: 0.0 };

impl Validation<'_> {
    /// Fills in each calibrator that is lacking.
    pub fn calibrate(&self, candidates: &mut [Settings]) {
        let mut distinct: Vec<Settings> = Vec::new();
        let mut places = Vec::new();
        for (i, votes) in
            candidates.iter().enumerate().filter(|it| lacks_calibrator(it.1)).map(|(i, it)| (i, votes_of(it)))
        {
            let mut of_feature_space = distinct.iter().rev().take_while(|it| it.feature_space == votes.feature_space);
            let from_end = of_feature_space.position(|it| *it == votes).unwrap_or_else(|| {
                distinct.push(votes);
                0
            });
            places.push((i, distinct.len() - 1 - from_end));
        }
        if distinct.is_empty() {
            return;
        }
        self.progress.begin("Calibrating the probabilities", 0);
        let rows = self.rows_to_hold(MINORITY_ROWS).clamp(ROWS, MOST_ROWS);
        let positions = self.some_validated(rows, "calibration rows");
        let batches: Vec<_> =
            distinct.chunk_by(|a, b| a.feature_space == b.feature_space).flat_map(|it| it.chunks(BATCH)).collect();
        let calibrators =
            parallel::map_in_tasks(self.per_task(), batches, |batch| self.calibrators(batch, &positions)).concat();
        for (candidate, place) in places {
            candidates[candidate].voting.calibrator = Some(calibrators[place]);
        }
    }

    /// For candidates of one feature space, from the rows at these positions in the first repeat.
    fn calibrators(&self, batch: &[Settings], positions: &[u32]) -> Vec<Calibrator> {
        let is_additive = |settings: &Settings| settings.voting.calibration == Calibration::Additive;
        let mut asked = batch.to_vec();
        if let Some(first) = batch.iter().find(|it| is_additive(it)) {
            asked
                .push(Settings { voting: Voting { calibrator: Some(ONLY_ADDITIVE), ..first.voting }, ..first.clone() });
        }
        let folds = &Folds { repeats: self.folds.repeats[..1].to_vec(), ..*self.folds };
        let all = Validation { folds, progress: &Silent, ..*self }.out_of_fold(&asked, positions, true).remove(0);
        // A caller that has been interrupted ends the work from here.
        self.progress.advance(0);
        let target = self.sample.target;
        let rows = gather(self.sample.rows, positions);
        parallel::map(batch.iter().zip(&all), |(settings, votes)| {
            HeldOutVotes::new(target, &rows, votes, all.last().filter(|_| is_additive(settings))).calibrator()
        })
    }
}

/// The settings with any calibrator that they lack, where nothing else is cross-validated. It is learned in folds of its
/// own, which follow the `constraint` on all rows of the table. Too few rows for any folds leave the votes as they are.
pub fn calibrated(settings: &Settings, sample: Sample, constraint: Constraint, seed: u64) -> Settings {
    let learn = || {
        let groups =
            constraint.groups().map(|groups| group_codes(sample.rows.iter().map(|&row| Some(groups[row as usize]))));
        let times = constraint.times().map(|times| gather(times, sample.rows));
        let constraint = Constraint::new(groups.as_deref(), times.as_deref());
        let rows = SplitInput { count: sample.rows.len(), constraint, ..SplitInput::default() };
        let folds = &Plan { test: 0.0, repeats: Some(1), ..Plan::default() }.split(&rows, seed).ok()?.folds?;
        let preprocessors = &PreprocessorCache::default();
        let metrics = &[Metric::LogLoss];
        let mut candidates = [Settings { k: settings.k.min(folds.fewest_train_rows()), ..settings.clone() }];
        Validation { sample, folds, metrics, seed, preprocessors, progress: &Silent, work: None }
            .calibrate(&mut candidates);
        candidates[0].voting.calibrator
    };
    let calibrator = if lacks_calibrator(settings) { learn() } else { settings.voting.calibrator };
    Settings { voting: Voting { calibrator, ..settings.voting }, ..settings.clone() }
}

fn lacks_calibrator(settings: &Settings) -> bool {
    settings.voting.calibration != Calibration::None && settings.voting.calibrator.is_none()
}

/// The settings without what only turns probabilities into a class.
fn votes_of(settings: &Settings) -> Settings {
    let mut voting = Voting { threshold: None, average: Average::Mean, ..settings.voting };
    if (voting.class_weights, voting.probabilities) != (ClassWeights::Balanced, ProbabilityRule::Weighted) {
        voting.class_weights = ClassWeights::Equal;
        voting.probabilities = ProbabilityRule::default();
    }
    Settings { voting, ..settings.clone() }
}
