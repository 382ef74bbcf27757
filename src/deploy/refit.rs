//! The same settings, fitted again on a model's rows and new ones.

use super::{Conformal, Model, Training};
use crate::{
    Error, Result,
    basics::{Advance, Progress, Random},
    data::{
        dataset::{Feature, LabelledRows, limits},
        sample::{Column, Predictions, Sample, Target, UNSEEN, group_codes},
        split::{Constraint, Plan, SplitInput, copy_groups},
        table::{listed, quoted},
    },
    knn::{Knn, PreprocessorCache, settings::Settings},
    tune::{Validation, metrics::Metric},
};

/// The rows that are cross-validated for the prediction interval.
const MAX_RESIDUALS: usize = 20_000;
/// Fewer later rows give a less steady interval than the one that the model has.
const MIN_LATER_ROWS: usize = 100;

/// What becomes of a new row that equals one of the model's in every feature, the target and any id.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KnownRows {
    /// It is added, as different cases may well look alike.
    Add,
    /// It is left out. Each of the model's rows accounts for one new row.
    Skip,
}

/// What [`Model::refit`] gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Refit {
    /// The new model.
    pub model: Model,
    /// The new rows that the earlier model held already.
    pub known: usize,
    /// Sentences on rows that were left out, and on new classes and categories.
    pub notes: Vec<String>,
}

impl Model {
    /// Fits these settings on the training rows and the new ones, as if they had been one table. The scaling, all
    /// else that is learned and the prediction interval are renewed, and so is the far threshold unless it was by time.
    pub fn refit(&self, rows: &LabelledRows, known_rows: KnownRows, progress: &dyn Progress) -> Result<Refit> {
        let rows = self.labelled(rows)?;
        if let Some(weight) = self.schema().weight.as_ref().filter(|_| rows.weights.is_none()) {
            let cause = format!("the new rows lack the sample weights {}", quoted(&weight.name));
            return Err(Error::input(cause).help("give each a weight, on the scale of the model's own"));
        }
        let is_known = self.holds(&rows);
        let unknown = rows.filtered(|row| !is_known[row]);
        let all = self.as_labelled().followed_by(if known_rows == KnownRows::Skip { &unknown } else { &rows });
        let target = self.target_of(&all);
        let every_row = all.features.all_rows();
        let sample = Sample { features: &all.features, target: &target, rows: &every_row };
        self.check_refit(sample)?;

        progress.begin("Fitting", 0);
        let knn = Knn::fit(sample, self.settings(), self.origin.seed);
        let mut notes = [all.notes.clone(), self.new_labels(&all)].concat();
        let has_groups = all.groups.iter().any(|&group| group != UNSEEN);
        let conformal = match self.origin.in_time {
            // Random folds would let later rows predict earlier ones.
            true if unknown.row_numbers.len() >= MIN_LATER_ROWS => {
                progress.begin_parts("Predicting the new rows", 1);
                let predictions = self.predict_labelled(&unknown, &|done| progress.advance_part(done)).0;
                Conformal::learn(&self.target_of(&unknown), &unknown.features.all_rows(), &predictions)
            }
            true => {
                let what = if target.classes() > 0 { "set" } else { "interval" };
                notes.push(format!("the prediction {what} is kept: a new one takes {MIN_LATER_ROWS} later rows."));
                self.conformal.clone()
            }
            false => {
                let groups = if has_groups { all.group_codes() } else { copy_groups(&all.features, &target) };
                self.cross_validated(sample, &groups, progress).unwrap_or_else(|| self.conformal.clone())
            }
        };
        let LabelledRows { schema, features, row_numbers, ids, groups, .. } = all;
        let training = Training { schema, features, target, row_numbers, ids, groups: has_groups.then_some(groups) };
        let mut model = Self { conformal, level: self.level, origin: self.origin.clone(), ..Self::of(training, knn) };
        if self.origin.in_time {
            // The rows' times are not known, and the distances between rows of one time would be too short.
            model.far_threshold = self.far_threshold().into();
        }
        Ok(Refit { model, known: is_known.iter().filter(|&&known| known).count(), notes })
    }

    /// The rows that have a target.
    pub(crate) fn labelled(&self, rows: &LabelledRows) -> Result<LabelledRows> {
        if !rows.cover(self.schema()) {
            return Err(Error::input("these rows were read for another model").help("read them with this one's schema"));
        }
        Ok(rows.filtered(|row| rows.has_target(row)))
    }

    /// For each of some labelled rows, whether it equals a training row that no earlier one has been matched with.
    pub(crate) fn holds(&self, rows: &LabelledRows) -> Vec<bool> {
        let mut all = self.as_labelled().followed_by(rows);
        if let Some(ids) = all.ids.as_ref().filter(|ids| !ids.iter().any(str::is_empty)) {
            all.features.columns.push(Column::Categories(group_codes(ids.iter().map(Some))));
        }
        let copies = copy_groups(&all.features, &self.target_of(&all));
        let (old, new) = copies.split_at(self.training.features.rows());
        let mut unmatched = vec![0_i64; copies.len()];
        old.iter().for_each(|&copy| unmatched[copy as usize] += 1);
        let is_held = |&copy: &u32| {
            unmatched[copy as usize] -= 1;
            unmatched[copy as usize] >= 0
        };
        new.iter().map(is_held).collect()
    }

    /// The target of labelled rows, with this model's positive class and costs. A new class costs 1.
    pub(crate) fn target_of(&self, rows: &LabelledRows) -> Target {
        let index = rows.schema.class_maps(self.schema()).swap_remove(0);
        let positive = self.training.target.positive().map(|class| index[class as usize]);
        let costs = self.training.target.costs().renumbered(&index, rows.schema.classes.len());
        let columns = rows.schema.targets().into_iter().map(|target| target.as_target(positive, costs.clone()));
        Target::of_values(columns.zip(rows.targets.iter().map(Vec::as_slice)), rows.weights.clone())
    }

    /// The predictions for these rows, with classes numbered as they number them, and each one's distance to the
    /// nearest training row.
    pub(crate) fn predict_labelled(&self, rows: &LabelledRows, advance: Advance) -> (Predictions, Vec<f64>) {
        let features = self.schema().recoded(&rows.features, &rows.schema);
        let (predictions, distances) = self.knn.predict_with_nearest(&features, &features.all_rows(), advance);
        let renumbered = |(from, index): (&Predictions, Vec<u32>)| {
            let mut to = Predictions { values: from.values.clone(), ..Predictions::default() };
            for (i, class) in to.values.iter_mut().enumerate().filter(|_| !index.is_empty()) {
                *class = index[*class as usize].into();
                let all = index.iter().copied().zip(from.probabilities.of_all(i, index.len()));
                to.probabilities.push(all.filter(|entry| entry.1 > 0.0));
            }
            to
        };
        let by_target = predictions.by_target().zip(rows.schema.class_maps(self.schema()));
        (Predictions::of_targets(by_target.map(renumbered)), distances)
    }

    pub(crate) fn as_labelled(&self) -> LabelledRows {
        let Training { schema, features, target, row_numbers, ids, groups } = self.training.clone();
        LabelledRows {
            targets: (0..target.columns.len()).map(|column| target.values(column)).collect(),
            weights: target.weights,
            groups: groups.unwrap_or_else(|| vec![UNSEEN; features.rows()]),
            rows_read: row_numbers.last().copied().unwrap_or(0),
            notes: Vec::new(),
            schema,
            features,
            ids,
            row_numbers,
        }
    }

    /// A sentence on the classes that the rows add, and on each feature that they add categories to.
    pub(crate) fn new_labels(&self, rows: &LabelledRows) -> Vec<String> {
        fn values(feature: &Feature) -> Vec<&str> {
            feature.kind.labels().unwrap_or_default()
        }
        let sentence = |name: &str, what: &str, old: Vec<&str>, all: Vec<&str>| {
            let old: foldhash::HashSet<&str> = old.into_iter().collect();
            let new = listed(all.iter().copied().filter(|value| !old.contains(value)));
            (all.len() > old.len()).then(|| format!("{} has {what} that training never saw: {new}.", quoted(name)))
        };
        let [old, all] = [self.schema(), &rows.schema];
        let of_targets = old
            .target_names()
            .enumerate()
            .map(|(i, name)| sentence(name, "classes", old.classes_of(i), all.classes_of(i)));
        let of_features = old
            .features
            .iter()
            .zip(&all.features)
            .map(|(old, all)| sentence(&old.name, "values", values(old), values(all)));
        of_targets.chain(of_features).flatten().collect()
    }

    fn check_refit(&self, all: Sample) -> Result<()> {
        limits::check_size(all.rows.len(), all.features.width())?;
        if all.target.classes() > limits::CLASSES {
            let cause =
                format!("there are now {} classes, and ksweep's limit is {}", all.target.classes(), limits::CLASSES);
            return Err(Error::input(cause).help("check that the target's column holds classes"));
        }
        // The model's own rows may hold a 0 that its log scale met only among the test rows.
        let new = Sample { rows: &all.rows[self.training.features.rows()..], ..all };
        let Settings { feature_space, voting, .. } = self.settings();
        let help = "the model's settings do not suit the new rows: correct them, or run the experiment on all rows";
        feature_space.check(all).and(voting.check(new)).map_err(|error| error.help(help))
    }

    /// The errors of these settings in folds that keep each group whole; `None` if the rows are too few for folds.
    fn cross_validated(&self, sample: Sample, groups: &[u32], progress: &dyn Progress) -> Option<Vec<Conformal>> {
        let count = sample.rows.len();
        let seed = self.origin.seed;
        let rows = SplitInput { count, constraint: Constraint::Groups(groups), ..SplitInput::default() };
        let folds = &Plan { test: 0.0, repeats: Some(1), ..Plan::default() }.split(&rows, seed).ok()?.folds?;
        let settings = Settings { k: self.settings().k.min(folds.fewest_train_rows()), ..self.settings().clone() };
        let preprocessors = &PreprocessorCache::default();
        let metrics = &[Metric::Mae];
        let validation = Validation { sample, folds, metrics, seed, preprocessors, progress, work: None };
        let validated = Random::new(seed, "refit residuals").subset(count, MAX_RESIDUALS);
        let predictions = validation.out_of_fold(&[settings], &validated, true).remove(0).remove(0);
        Some(Conformal::learn(sample.target, &validated, &predictions))
    }
}
