//! The same settings, fitted again on a model's rows and new ones.

use super::{Conformal, Model, Training};
use crate::{
    Error, Result,
    basics::{Advance, Progress, Random, counted},
    data::{
        dataset::{Feature, LabelledRows, Texts, limits},
        sample::{Column, Predictions, Sample, Target, UNSEEN, group_codes},
        split::{Constraint, FoldKind, Folds, Plan, SplitInput, copy_groups},
        table::{listed, quoted},
    },
    knn::{Knn, PreprocessorCache, settings::Settings},
    tune::{Validation, metrics::Metric},
};

/// The rows that are cross-validated for the estimate and the prediction interval.
const MAX_RESIDUALS: usize = 20_000;
/// Fewer later rows give a less steady interval than the one that the model has.
const MIN_LATER_ROWS: usize = 100;

const FORWARD_FOLDS: usize = 5;

/// What becomes of a new row that equals one of the model's in every feature, the target and any id.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KnownRows {
    /// It is added, as different cases may well look alike.
    Add,
    /// It is left out. Each of the model's rows accounts for one new row.
    Skip,
}

/// The model's rows and the new ones, as one table.
struct Merged {
    all: LabelledRows,
    /// Those of them that the model did not hold.
    unknown: Vec<u32>,
    known: usize,
}

/// What [`Model::refit`] gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Refit {
    /// The new model.
    pub model: Model,
    /// The new rows that the earlier model held already, and that were left out or now count twice.
    pub known: usize,
    /// Sentences on rows that were left out, and on new classes and categories.
    pub notes: Vec<String>,
}

/// Predictions for some of a refitted model's rows, by models that had not seen them.
pub(crate) struct HeldOut {
    pub rows: Vec<u32>,
    pub predictions: Predictions,
}

impl Model {
    /// All of [`Model::refit`] but the estimate, and the predictions for that unless the rows are too few.
    pub(crate) fn fit_again(
        &self,
        rows: &LabelledRows,
        known_rows: KnownRows,
        progress: &dyn Progress,
    ) -> Result<(Refit, Option<HeldOut>)> {
        let rows = self.labelled(rows)?;
        if let Some(weight) = self.schema().weight.as_ref().filter(|_| rows.weights.is_none()) {
            let cause = format!("the new rows lack the sample weights {}", quoted(&weight.name));
            return Err(Error::input(cause).help("give each a weight, on the scale of the model's own"));
        }
        let Merged { all, unknown, known } = self.merged(&rows, known_rows);
        let target = self.target_of(&all);
        let every_row = all.features.all_rows();
        let sample = Sample { features: &all.features, target: &target, rows: &every_row };
        self.check_refit(sample, &unknown)?;

        progress.begin("Fitting", 0);
        let knn = Knn::fit(sample, self.settings(), self.origin.seed);
        let mut notes = [all.notes.clone(), self.new_labels(&all)].concat();
        let has_groups = all.groups.iter().any(|&group| group != UNSEEN);
        let folds = if self.origin.in_time {
            forward_folds(every_row.len(), &unknown)
        } else {
            self.random_folds(&if has_groups { all.group_codes() } else { copy_groups(&all.features, &target) })
        };
        let held_out = folds.map(|(folds, rows)| self.cross_validated(sample, &folds, rows, progress));
        let conformal = match &held_out {
            Some(HeldOut { rows, predictions }) => Conformal::learn(&target, rows, predictions),
            None => {
                let what = if target.classes() > 0 { "set" } else { "interval" };
                let needed = if self.origin.in_time { format!("{MIN_LATER_ROWS} later") } else { "more".to_owned() };
                notes.push(format!("the estimate and the prediction {what} are kept: new ones take {needed} rows."));
                // New classes may have moved the indices that the usual errors go by.
                self.conformal.iter().map(|it| Conformal { errors: Default::default(), ..it.clone() }).collect()
            }
        };
        let LabelledRows { schema, features, row_numbers, ids, groups, .. } = all;
        let training = Training { schema, features, target, row_numbers, ids, groups: has_groups.then_some(groups) };
        let mut model = Self { conformal, level: self.level, origin: self.origin.clone(), ..Self::of(training, knn) };
        if self.origin.in_time {
            // The rows' times are not known, and the distances between rows of one time would be too short.
            model.far_threshold = self.far_threshold().into();
        }
        Ok((Refit { model, known, notes }, held_out))
    }

    fn merged(&self, rows: &LabelledRows, known_rows: KnownRows) -> Merged {
        let is_known = self.holds(rows);
        let old_rows = self.training.features.rows();
        let are_distinct = |ids: &&Texts| ids.iter().collect::<foldhash::HashSet<_>>().len() == old_rows;
        // An id that several of the model's rows share names a case, such as a patient, and no row.
        let has_row_ids = self.training.ids.as_ref().filter(are_distinct).is_some() && rows.ids.is_some();
        let is_added = |row: usize| !is_known[row] || (known_rows == KnownRows::Add && !has_row_ids);
        let mut all = self.as_labelled().followed_by(&rows.filtered(is_added));
        let added = (0..is_known.len()).filter(|&row| is_added(row)).map(|row| !is_known[row]);
        let mut is_unknown: Vec<bool> = std::iter::repeat_n(false, old_rows).chain(added).collect();
        if let Some(ids) = all.ids.as_ref().filter(|_| has_row_ids) {
            let latest: foldhash::HashMap<&str, usize> = ids.iter().zip(0..).collect();
            let stays: Vec<bool> = ids.iter().zip(0..).map(|(id, row)| id.is_empty() || latest[id] == row).collect();
            is_unknown = is_unknown.into_iter().zip(&stays).filter(|it| *it.1).map(|it| it.0).collect();
            all = all.filtered(|row| stays[row]);
            if let replaced @ 1.. = stays.len() - is_unknown.len() {
                all.notes.push(format!("later rows with the same id replace {}.", counted(replaced, "row")));
            }
        }
        let known = is_known.iter().filter(|&&known| known).count();
        Merged {
            all,
            unknown: (0..).zip(is_unknown).filter(|it| it.1).map(|it| it.0).collect(),
            known: if has_row_ids && known_rows == KnownRows::Add { 0 } else { known },
        }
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

    fn check_refit(&self, all: Sample, new_rows: &[u32]) -> Result<()> {
        limits::check_size(all.rows.len(), all.features.width())?;
        if all.target.classes() > limits::CLASSES {
            let cause =
                format!("there are now {} classes, and ksweep's limit is {}", all.target.classes(), limits::CLASSES);
            return Err(Error::input(cause).help("check that the target's column holds classes"));
        }
        // The model's own rows may hold a 0 that its log scale met only among the test rows.
        let new = Sample { rows: new_rows, ..all };
        let Settings { feature_space, voting, .. } = self.settings();
        let help = "the model's settings do not suit the new rows: correct them, or run the experiment on all rows";
        feature_space.check(all).and(voting.check(new)).map_err(|error| error.help(help))
    }

    /// Folds that keep each group whole, and the rows to predict in them; `None` if the rows are too few.
    fn random_folds(&self, groups: &[u32]) -> Option<(Folds, Vec<u32>)> {
        let (count, seed) = (groups.len(), self.origin.seed);
        let rows = SplitInput { count, constraint: Constraint::Groups(groups), ..SplitInput::default() };
        let folds = Plan { test: 0.0, repeats: Some(1), ..Plan::default() }.split(&rows, seed).ok()?.folds?;
        Some((folds, Random::new(seed, "refit residuals").subset(count, MAX_RESIDUALS)))
    }

    fn cross_validated(&self, sample: Sample, folds: &Folds, rows: Vec<u32>, progress: &dyn Progress) -> HeldOut {
        let settings = Settings { k: self.settings().k.min(folds.fewest_train_rows()), ..self.settings().clone() };
        let preprocessors = &PreprocessorCache::default();
        let (metrics, seed) = (&[Metric::Mae], self.origin.seed);
        let validation = Validation { sample, folds, metrics, seed, preprocessors, progress, work: None };
        HeldOut { predictions: validation.out_of_fold(&[settings], &rows, true).remove(0).remove(0), rows }
    }
}

/// Folds in which the later half of the new rows is predicted from the rows before it, and those rows. Random folds
/// would let later rows predict earlier ones. The order of the rows is taken for that of time.
fn forward_folds(count: usize, new_rows: &[u32]) -> Option<(Folds, Vec<u32>)> {
    let scored = (new_rows.len() / 2).clamp(MIN_LATER_ROWS, MAX_RESIDUALS);
    let latest = &new_rows[new_rows.len().checked_sub(scored)?..];
    let starts: Vec<u32> = (0..FORWARD_FOLDS).map(|fold| latest[fold * scored / FORWARD_FOLDS]).collect();
    let fold_of = (0..count as u32).map(|row| starts.partition_point(|&start| start <= row) as u32).collect();
    let folds = Folds { kind: FoldKind::TimeSeries, count: FORWARD_FOLDS + 1, repeats: vec![fold_of] };
    (latest[0] > 0).then(|| (folds, latest.to_vec()))
}
