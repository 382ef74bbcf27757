//! Whether a recipe fits the data. All of it is known before the slow work.

use super::Recipe;
use crate::{
    basics::{Error, Result},
    dataset::Dataset,
    metrics::Metric,
    sample::{Sample, Target, Task},
    settings::{Grid, Preset},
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
    pub(crate) fn metrics_for(&self, target: &Target) -> Vec<Metric> {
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
    pub(crate) fn check(&self, dataset: &Dataset, split: &Split) -> Result<()> {
        self.check_metrics(dataset)?;
        self.check_requirements(split)?;
        check_size(&self.grid, split)?;
        let (features, target) = (&dataset.features, &dataset.target);
        self.grid.check(Sample { features, target, rows: &features.all_rows() })
    }

    fn check_metrics(&self, dataset: &Dataset) -> Result<()> {
        for (key, metric) in self.named_metrics() {
            let blame = |error: Error| error.key(key, Some(&metric.to_string()));
            check_task(metric, dataset).map_err(blame)?;
            if metric == Metric::Mape
                && let Target::Values(values) = &dataset.target
                && let Some(zero) = values.iter().position(|&value| value == 0.0)
            {
                let row = dataset.row_numbers[zero];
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

fn check_task(metric: Metric, dataset: &Dataset) -> Result<()> {
    let (wanted, found) = (metric.task(), dataset.target.task());
    if wanted == found {
        return Ok(());
    }
    Err(Error::input(format!("{metric} is for {wanted}, but predicting \"{}\" is {found}", dataset.schema.target))
        .help(format!("remove it, or set data.task = \"{wanted}\"")))
}

fn check_size(grid: &Grid, split: &Split) -> Result<()> {
    let rows = split.fewest_train_rows();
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
