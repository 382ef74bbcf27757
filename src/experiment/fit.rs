//! Whether a recipe fits the data. All of it is known before the slow work.

use super::Recipe;
use crate::{
    basics::{Error, Result},
    dataset::Dataset,
    metrics::Metric,
    sample::{Column, Target, Task},
    settings::{Average, ClassWeights, FeatureWeights, Grid, Preset, TargetScale},
    split::Split,
};

/// The most candidates that one experiment may try.
pub const MAX_CANDIDATES: usize = 100_000;

impl Recipe {
    /// Each metric that it names, with the key that does.
    pub(super) fn named_metrics(&self) -> impl Iterator<Item = (&'static str, Metric)> {
        let required = self.require.iter().map(|&(metric, _)| ("evaluate.require", metric));
        self.metrics.iter().map(|&metric| ("evaluate.metrics", metric)).chain(required)
    }

    /// The metrics to compute: those listed or else the usual ones, then any others that are required.
    pub fn metrics_for(&self, target: &Target) -> Vec<Metric> {
        let mut metrics = self.metrics.clone();
        if metrics.is_empty() {
            metrics = Metric::defaults(target.task(), target.positive().is_some());
        }
        for &(metric, _) in &self.require {
            if !metrics.contains(&metric) {
                metrics.push(metric);
            }
        }
        metrics
    }

    /// Refuses what cannot be done with this data, split this way.
    pub fn check(&self, dataset: &Dataset, split: &Split) -> Result<()> {
        self.check_metrics(dataset)?;
        self.check_requirements(split)?;
        check_votes(&self.grid, dataset)?;
        check_geometry(&self.grid, dataset)?;
        check_size(&self.grid, split)
    }

    fn check_metrics(&self, dataset: &Dataset) -> Result<()> {
        for (key, metric) in self.named_metrics() {
            let blame = |error: Error| error.key(key, Some(&metric.to_string()));
            needs_task(metric.task(), &metric.to_string(), dataset).map_err(blame)?;
            if metric == Metric::Mape
                && let Some(row) = first_row_where(dataset, |value| value == 0.0)
            {
                let error = Error::input(format!("mape divides by the target, which is 0 in row {row}"));
                return Err(blame(error).help("use mae or median-ae"));
            }
        }
        Ok(())
    }

    fn check_requirements(&self, split: &Split) -> Result<()> {
        for &(metric, limit) in &self.require {
            let is_bounded = metric.task() == Task::Classification || metric == Metric::R2;
            let error = if split.test.is_empty() && split.folds.is_none() {
                Error::input("without test rows or folds there is no estimate to require anything of")
                    .help("set split.test or cv.folds")
            } else if is_bounded && limit > 1.0 {
                Error::input(format!("{metric} is never above 1, so {limit} is no limit for it"))
                    .help("write a share, such as 0.9 for 90%")
            } else {
                continue;
            };
            return Err(error.key("evaluate.require", Some(&metric.to_string())));
        }
        Ok(())
    }
}

fn needs_task(task: Task, what: &str, dataset: &Dataset) -> Result<()> {
    if dataset.target.task() == task {
        return Ok(());
    }
    let (wanted, found) = match task {
        Task::Classification => ("classification", "regression"),
        Task::Regression => ("regression", "classification"),
    };
    Err(Error::input(format!("{what} is for {wanted}, but predicting \"{}\" is {found}", dataset.schema.target))
        .help(format!("remove it, or set data.task = \"{wanted}\"")))
}

/// The number of the first row whose regression target passes the test.
fn first_row_where(dataset: &Dataset, test: fn(f64) -> bool) -> Option<u32> {
    let Target::Values(values) = &dataset.target else { return None };
    values.iter().position(|&value| test(value)).map(|row| dataset.row_numbers[row])
}

fn check_votes(grid: &Grid, dataset: &Dataset) -> Result<()> {
    let thresholds = || grid.threshold.iter().flatten();
    let by_task = [
        ("search.average", Task::Regression, grid.average.iter().any(|&it| it != Average::default())),
        ("search.target_scale", Task::Regression, grid.target_scale.iter().any(|&it| it != TargetScale::default())),
        ("search.class_weights", Task::Classification, grid.class_weights.contains(&ClassWeights::Balanced)),
        ("search.threshold", Task::Classification, thresholds().next().is_some()),
    ];
    for (key, task, _) in by_task.into_iter().filter(|entry| entry.2) {
        needs_task(task, key, dataset).map_err(|error| error.key(key, None))?;
    }
    if grid.target_scale.contains(&TargetScale::Log)
        && let Some(row) = first_row_where(dataset, |value| value <= 0.0)
    {
        return Err(Error::input(format!("a logarithm needs every target above 0, and that of row {row} is not"))
            .key("search.target_scale", Some("log"))
            .help("use \"plain\"; or, if such values mark gaps, list them under data.missing_values"));
    }
    thresholds().try_for_each(|&threshold| check_threshold(threshold, dataset))
}

fn check_threshold(threshold: f64, dataset: &Dataset) -> Result<()> {
    let classes = &dataset.schema.classes;
    let error = if classes.len() != 2 {
        Error::input(format!("a threshold decides between two classes, and there are {}", classes.len()))
            .help("remove it; search.class_weights = \"balanced\" favours rare classes of any number")
    } else if dataset.target.positive().is_none() {
        Error::input("a threshold is a share of the vote for the positive class, and none is named")
            .help(format!("set data.positive to \"{}\" or \"{}\"", classes[0], classes[1]))
    } else if !(threshold > 0.0 && threshold <= 1.0) {
        Error::input(format!("a threshold is a share above 0 and at most 1, not {threshold}"))
            .help("write 0.3 for 30% of the vote")
    } else {
        return Ok(());
    };
    Err(error.key("search.threshold", Some(&threshold.to_string())))
}

fn check_geometry(grid: &Grid, dataset: &Dataset) -> Result<()> {
    let columns = &dataset.features.columns;
    let mut sets: Vec<Vec<usize>> = grid.feature_sets.iter().map(|set| set.features.clone()).collect();
    if sets.iter().any(|set| !set.is_sorted_by(|a, b| a < b) || set.last().is_none_or(|&last| last >= columns.len())) {
        return Err(Error::input("a feature set must list some of the features, in rising order"));
    }
    if sets.is_empty() {
        sets.push((0..columns.len()).collect());
    }

    let numbers_in = |set: &Vec<usize>| set.iter().filter(|&&i| matches!(columns[i], Column::Numbers(_))).count();
    let numbers = sets.iter().map(numbers_in).min().unwrap_or(0);
    if let Some(count) = grid.pca.iter().flatten().find(|&&count| !(1..=numbers).contains(&count)) {
        return Err(Error::input(format!(
            "{count} principal components cannot be made from {numbers} number features"
        ))
        .key("search.pca", Some(&count.to_string()))
        .help("ask for fewer, or for \"none\""));
    }

    for weights in &grid.feature_weights {
        let FeatureWeights::Given(factors) = weights else { continue };
        let cause = if factors.len() != columns.len() {
            "there must be one factor for each feature"
        } else if factors.iter().any(|&factor| factor != 0.0 && !(1e-12..=1e12).contains(&factor)) {
            "a feature's factor must be 0, or from 1e-12 to 1e12"
        } else if sets.iter().any(|set| set.iter().all(|&i| factors[i] == 0.0)) {
            "every feature's factor is 0, so all rows would be equally near"
        } else {
            continue;
        };
        return Err(Error::input(cause).key("search.feature_weights", None));
    }
    Ok(())
}

fn check_size(grid: &Grid, split: &Split) -> Result<()> {
    let rows = split.fewest_known();
    if let Some(k) = grid.k.iter().copied().filter(|k| !(1..=rows).contains(k)).max() {
        let learner = if split.folds.is_some() { "a fold" } else { "the model" };
        return Err(Error::input(format!("K = {k} is not possible: {learner} learns from {rows} rows"))
            .key("search.k", Some(&k.to_string()))
            .help(format!("keep K from 1 to {rows}")));
    }
    let size = grid.size(rows);
    if size > MAX_CANDIDATES {
        return Err(Error::input(format!("these lists make {size} candidates, and the limit is {MAX_CANDIDATES}"))
            .key("search", None)
            .help("shorten the lists, or let search.preset = \"wide\" try the settings in stages"));
    }
    if split.folds.is_none() && (size > 1 || grid.preset != Preset::Plain) {
        return Err(Error::input("without cross-validation nothing can choose among several candidates")
            .key("cv.folds", None)
            .help("give search.k and every other setting one value, with the plain preset; or use folds"));
    }
    Ok(())
}
