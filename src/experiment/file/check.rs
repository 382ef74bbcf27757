//! What is refused before the slow work. A recipe passes the same checks whether a file or a program made it.

use super::{Duplicates, Recipe};
use crate::{
    basics::{Error, Result},
    data::{
        dataset::Dataset,
        sample::Target,
        split::{Plan, Split},
    },
    knn::settings::{ClassWeights, Grid, GridValues, Preset},
    tune::metrics::Metric,
};

/// The most candidates that one experiment may try.
pub const MAX_CANDIDATES: usize = 100_000;

/// Which of the keys that decide the split are set.
pub struct SplitKeys {
    pub test: bool,
    pub path: bool,
    pub group: bool,
    pub time: bool,
    pub column: bool,
}

impl Recipe {
    /// Refuses what is wrong whatever the data, and removes values that are listed twice.
    pub(crate) fn checked(mut self) -> Result<Self> {
        if !is_folder_name(&self.name) {
            let error =
                Error::input(format!("name: expected a name that a folder could have, found \"{}\"", self.name));
            return Err(error.key("name", None).help("to choose the folder, use --out"));
        }
        self.plan.check()?;
        self.check_lengths()?;
        self.grid.remove_repeats();
        self.metrics.remove_repeats();
        Ok(self)
    }

    fn check_lengths(&self) -> Result<()> {
        if let Some(gap) = self.gap.filter(|gap| !(0.0..=1e15).contains(gap)) {
            let error = Error::input(format!("split.gap: expected a length of time from 0 to 1e15, found {gap}"));
            return Err(error.key("split.gap", None).help("write 30 for 30 days, or leave it out"));
        }
        if let Some(block) = self.block.filter(|block| !(1e-9..=1e15).contains(block)) {
            let error = Error::input(format!("split.block: expected a length from 1e-9 to 1e15, found {block}"));
            return Err(error.key("split.block", None).help("write 5 for squares of 5 km, or leave it out"));
        }
        Ok(())
    }

    /// Refuses two keys that each say how the rows are split.
    pub(super) fn check_split_keys(&self, SplitKeys { test, path, group, time, column }: SplitKeys) -> Result<()> {
        let together = self.duplicates == Duplicates::Together;
        let pairs = [
            (column && time, "split.time", "cv.column"),
            (path && test && self.plan.test > 0.0, "split.path", "split.test"),
            (together && group, "split.group", "split.duplicates"),
            (together && time, "split.time", "split.duplicates"),
            (together && column, "cv.column", "split.duplicates"),
        ];
        match pairs.into_iter().find(|pair| pair.0) {
            Some((_, one, other)) => Err(Error::input(format!("{one} and {other} cannot be used together"))
                .key(other, None)
                .help("both control how the rows are split; remove one of them")),
            None => Ok(()),
        }
    }

    /// Refuses data whose target, groups, times or folds cannot be used, or not with this recipe.
    pub(crate) fn check_before_split(&self, dataset: &Dataset) -> Result<()> {
        let Dataset { groups, times, folds, first_file_rows, .. } = dataset;
        let rows = dataset.features.rows();
        let lengths = [
            ("groups", groups.as_ref().map(Vec::len), rows),
            ("times", times.as_ref().map(Vec::len), rows),
            ("folds", folds.as_ref().map(Vec::len), *first_file_rows),
        ];
        dataset.target.check(rows)?;
        for (name, length, rows) in lengths {
            if let Some(length) = length.filter(|&length| length != rows) {
                let error = Error::input(format!("the dataset has {length} {name} for {rows} rows"));
                return Err(error.help("give one for each row that was kept; `row_numbers` lists those"));
            }
        }
        if let Some(row) = times.iter().flatten().position(|time| time.is_nan()) {
            let error = Error::input(format!("the time of row {} is missing", dataset.row_numbers[row]));
            return Err(error.help("fill it in, or leave the row out"));
        }
        self.check_split_keys(SplitKeys {
            test: self.plan.test != Plan::default().test,
            path: dataset.has_test_file(),
            group: groups.is_some(),
            time: times.is_some(),
            column: folds.is_some(),
        })?;
        if self.gap.is_some() && times.is_none() {
            let error = Error::input("a gap needs the rows' times").key("split.gap", None);
            return Err(error.help("name their column in split.time, or remove split.gap"));
        }
        if self.block.is_some() && dataset.declared_coordinates().is_none() {
            let error = Error::input("blocks need the rows' places").key("split.block", None);
            return Err(error.help("name degrees in data.location, or projected coordinates in split.coordinates"));
        }
        self.check_metrics(dataset)
    }

    /// Each metric that it names, with the key that does.
    pub(super) fn named_metrics(&self) -> impl Iterator<Item = (&'static str, Metric)> {
        let required = self.require.iter().map(|&(metric, _)| ("evaluate.require", metric));
        self.metrics.iter().map(|&metric| ("evaluate.metrics", metric)).chain(required)
    }

    /// The metrics to compute: those listed or else the usual ones, then any others that are required.
    pub(crate) fn metrics_for(&self, target: &Target) -> Vec<Metric> {
        let mut metrics = self.metrics.clone();
        if metrics.is_empty() {
            metrics = Metric::defaults(target);
            if !target.costs().is_empty() {
                metrics.insert(0, Metric::Cost);
                metrics.extend(target.positive().iter().flat_map(|_| [Metric::AveragePrecision, Metric::RocAuc]));
            }
        }
        for &(metric, _) in &self.require {
            if !metrics.contains(&metric) {
                metrics.push(metric);
            }
        }
        metrics
    }

    /// Where cost is the first metric, the costs say how to decide, unless the grid does.
    pub(crate) fn decide_by_costs(&mut self, target: &Target) {
        let is_open = self.grid.class_weights.is_empty() && self.grid.threshold.is_empty();
        if !is_open || target.costs().is_empty() || self.metrics_for(target)[0] != Metric::Cost {
            return;
        }
        match target
            .positive()
            .filter(|_| target.classes() == 2)
            .and_then(|positive| target.costs().threshold(positive))
        {
            Some(threshold) => self.grid.threshold = vec![Some(threshold)],
            None => self.grid.class_weights = vec![ClassWeights::Costs],
        }
    }

    /// Refuses what cannot be done with this data, split this way.
    pub(crate) fn check_after_split(&self, dataset: &Dataset, split: &Split) -> Result<()> {
        self.check_requirements(split)?;
        check_size(&self.grid.for_features(&dataset.features), split)?;
        self.grid.check(dataset.sample(&dataset.features.all_rows()))
    }

    fn check_metrics(&self, dataset: &Dataset) -> Result<()> {
        for (key, metric) in self.named_metrics() {
            let at_key = |error: Error| error.key(key, Some(&metric.to_string()));
            check_task(metric, dataset).map_err(at_key)?;
            check_values(metric, dataset).map_err(at_key)?;
        }
        Ok(())
    }

    fn check_requirements(&self, split: &Split) -> Result<()> {
        for &(metric, limit) in &self.require {
            let is_bounded = metric.definition().best.max(metric.definition().worst) == 1.0;
            let error = if split.test.is_empty() && split.folds.is_none() {
                Error::input("without test rows or folds there is no estimate to check it against")
                    .help("set split.test or cv.folds")
            } else if !limit.is_finite() {
                Error::input(format!("{limit} is not a valid limit for {metric}")).help("give a finite number")
            } else if is_bounded && limit > 1.0 {
                Error::input(format!("{metric} is never above 1, so {limit} cannot be required"))
                    .help("write a fraction, such as 0.9 for 90%")
            } else {
                continue;
            };
            return Err(error.key("evaluate.require", Some(&metric.to_string())));
        }
        Ok(())
    }
}

/// The name becomes a folder under `reports`, and must not lead out of it.
pub fn is_folder_name(name: &str) -> bool {
    !name.trim_matches(['.', ' ']).is_empty() && !name.contains(|c: char| c.is_control() || "/\\".contains(c))
}

fn check_task(metric: Metric, dataset: &Dataset) -> Result<()> {
    let wanted = metric.task();
    let found = dataset.target.task();
    if wanted == found {
        return Ok(());
    }
    Err(Error::input(format!("{metric} is for {wanted}, but predicting \"{}\" is {found}", dataset.schema.target))
        .help(format!("remove it, or set data.task = \"{wanted}\"")))
}

fn check_values(metric: Metric, dataset: &Dataset) -> Result<()> {
    let Dataset { target, schema, row_numbers, .. } = dataset;
    for (column, name) in schema.target_names().enumerate() {
        let first_with = |test: fn(f64) -> bool| {
            (0..).zip(row_numbers).find(|it| target.get(column, it.0).is_some_and(test)).map(|it| it.1)
        };
        let classes = schema.classes_of(column);
        let has_order = target.columns[column].is_ordinal()
            || classes.len() <= 2
            || classes.iter().all(|it| it.parse::<f64>().is_ok());
        if metric == Metric::Mape
            && let Some(row) = first_with(|value| value == 0.0)
        {
            return Err(Error::input(format!("mape divides by the target, which is 0 in row {row}"))
                .help("use mae or median-ae"));
        } else if metric == Metric::PoissonDeviance
            && let Some(row) = first_with(|value| value < 0.0)
        {
            return Err(Error::input(format!(
                "{metric} is for counts and rates, but \"{name}\" is below 0 in row {row}"
            ))
            .help("use rmse"));
        } else if metric.needs_order() && !has_order {
            return Err(Error::input(format!("{metric} needs the order of the classes of \"{name}\""))
                .help("list them from low to high in data.ordered"));
        }
    }
    Ok(())
}

fn check_size(grid: &Grid, split: &Split) -> Result<()> {
    let rows = split.fewest_train_rows();
    if let Some(k) = grid.k.iter().copied().filter(|k| !(1..=rows).contains(k)).max() {
        let learner = if split.folds.is_some() { "a fold" } else { "the model" };
        return Err(Error::input(format!("K = {k} is not possible: {learner} is trained on {rows} rows"))
            .key("search.k", Some(&k.to_string()))
            .help(format!("keep K from 1 to {rows}")));
    }
    let size = grid.size(rows);
    if size > MAX_CANDIDATES {
        return Err(Error::input(format!("these lists make {size} candidates, and the limit is {MAX_CANDIDATES}"))
            .key("search", None)
            .help("shorten the lists, or leave the settings to search.preset = \"wide\""));
    }
    if split.folds.is_none() && (size > 1 || grid.preset != Preset::Plain) {
        return Err(Error::input("without cross-validation nothing can choose among several candidates")
            .key("cv.folds", None)
            .help("give search.k and every other setting one value, with the plain preset; or use folds"));
    }
    Ok(())
}
