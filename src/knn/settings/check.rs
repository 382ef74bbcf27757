//! Whether settings suit the data that they are to learn from.

use super::{
    Average, Calibration, CategoryCoding, ClassWeights, Distance, FeatureSpace, FeatureWeights, Grid, Projection,
    Selection, Settings, TargetScale, Voting,
};
use crate::{
    basics::{Error, Result, counted},
    data::sample::{Column, Features, Sample, Task},
};

/// The most number features whose covariance matrix is decomposed.
const MAX_COVARIANCE: usize = 2000;

impl Settings {
    /// Refuses what cannot be learned from this sample. K is left to the caller, who knows the folds.
    pub fn check(&self, sample: Sample) -> Result<()> {
        self.feature_space.check(sample)?;
        self.check_offsets(sample.features)?;
        self.voting.check(sample)
    }
}

impl Grid {
    /// Refuses a grid that has a candidate which [`Settings::check`] would refuse.
    pub fn check(&self, sample: Sample) -> Result<()> {
        let mut names = std::collections::BTreeSet::new();
        if let Some(set) = self.feature_sets.iter().find(|set| !names.insert(&set.name)) {
            let cause = format!("two feature sets are named \"{}\"", set.name);
            return refuse("search.feature_sets", cause, "give each its own name");
        }
        let grid = Self { k: vec![1], ..self.for_features(sample.features) };
        grid.check_window_applies()?;
        let all = grid.candidates(1);
        let mut by_feature_space = all.chunk_by(|a, b| a.feature_space == b.feature_space).peekable();
        by_feature_space
            .peek()
            .into_iter()
            .copied()
            .flatten()
            .try_for_each(|settings| settings.voting.check(sample))?;
        by_feature_space.try_for_each(|alike| alike[0].feature_space.check(sample))?;
        all.iter().try_for_each(|settings| settings.check_offsets(sample.features))
    }
}

pub(super) fn refuse(key: &str, cause: impl Into<String>, help: &str) -> Result<()> {
    Err(Error::input(cause).help(help).key(key, None))
}

impl FeatureSpace {
    /// The features that it may use, in rising order.
    pub fn features(&self, features: &Features) -> Vec<usize> {
        let named =
            self.feature_set.as_ref().map_or_else(|| (0..features.columns.len()).collect(), |s| s.features.clone());
        match &self.feature_weights {
            FeatureWeights::Given(factors) => named.into_iter().filter(|&feature| factors[feature] > 0.0).collect(),
            _ => named,
        }
    }

    /// See [`Settings::check`].
    pub fn check(&self, sample: Sample) -> Result<()> {
        let columns = &sample.features.columns;
        if let Some(set) = &self.feature_set
            && !(set.features.is_sorted_by(|a, b| a < b) && set.features.last().is_some_and(|&f| f < columns.len()))
        {
            let cause = format!("the feature set \"{}\" must name one or more of the features, each once", set.name);
            return refuse("search.feature_sets", cause, "list the features that it is to use");
        }
        if let FeatureWeights::Given(factors) = &self.feature_weights {
            let is_usable = |&factor: &f64| factor == 0.0 || (1e-12..=1e12).contains(&factor);
            if factors.len() != columns.len() || !factors.iter().all(is_usable) {
                let cause =
                    format!("expected {}, each 0 or from 1e-12 to 1e12", counted(columns.len(), "feature weight"));
                return refuse("search.feature_weights", cause, "only the weights' ratios matter");
            }
        }
        let is_beside_neural = self.pca.is_some()
            || self.selection != Selection::All
            || self.categories != CategoryCoding::OneHot
            || self.feature_weights != FeatureWeights::Equal
            || matches!(self.distance, Distance::Mahalanobis | Distance::Correlation);
        if self.projection == Projection::Neural && is_beside_neural {
            let cause = "the neural projection selects, codes, weighs and whitens the features itself";
            let help = "leave out `selection`, `categories`, `feature_weights`, `pca`, and the distances mahalanobis and correlation; or use projection = \"learned\"";
            return refuse("search.projection", cause, help);
        }
        let used = self.features(sample.features);
        if used.is_empty() {
            return refuse("search.feature_weights", "no feature in use has a weight above 0", "raise one of them");
        }
        self.check_variable_length(sample.features)?;
        if self.distance == Distance::Hamming && used.iter().any(|&f| matches!(columns[f], Column::Vectors(_))) {
            let cause = "\"hamming\" cannot measure a vector, a location or a cyclic number";
            return refuse("search.distance", cause, "on vectors of 0 and 1, \"manhattan\" counts the differences");
        }
        // The neural projection leaves long vectors as they are.
        let is_projected = |&&f: &&usize| self.projection != Projection::Neural || !columns[f].is_long_vector();
        self.check_numbers(used.iter().filter(is_projected).map(|&f| columns[f].coordinates()).sum(), sample.rows.len())
    }

    fn check_numbers(&self, numbers: usize, rows: usize) -> Result<()> {
        let projects = self.pca.is_some() || self.projection != Projection::None;
        let distance = self.distance;
        let fewer = "name fewer in `data.features`";
        let too_many = |what: &str| format!("{what} takes at most {MAX_COVARIANCE} number features, not {numbers}");
        match (distance, self.pca) {
            (Distance::Minkowski(p), _) if !(1.0..=100.0).contains(&p) => {
                refuse("search.distance", "a Minkowski power must be from 1 to 100", "write it as in \"minkowski:3\"")
            }
            (Distance::Gower | Distance::Hamming, _) if projects => {
                let cause = format!(
                    "\"{distance}\" compares features one by one, so `pca` and `projection` cannot combine them"
                );
                refuse("search.distance", cause, "try them in separate experiments")
            }
            (_, Some(0)) => refuse("search.pca", "PCA must keep at least 1 component", "leave `pca` out for no PCA"),
            (_, Some(components)) if components > numbers => {
                let cause = format!(
                    "{} cannot come from {}",
                    counted(components, "component"),
                    counted(numbers, "number feature")
                );
                refuse("search.pca", cause, "ask for fewer; categories take no part in PCA")
            }
            (_, pca) if projects && numbers.min(rows) > MAX_COVARIANCE => {
                let (key, what) =
                    if pca.is_some() { ("search.pca", "PCA") } else { ("search.projection", "a projection") };
                refuse(key, too_many(&format!("on this many rows, {what}")), fewer)
            }
            (Distance::Mahalanobis, None) if numbers > MAX_COVARIANCE => {
                refuse("search.distance", too_many("\"mahalanobis\""), &format!("{fewer}, or set `pca`"))
            }
            (Distance::Correlation, components) if components.unwrap_or(numbers) < 2 => {
                let cause = "\"correlation\" needs at least 2 number features";
                refuse("search.distance", cause, "use another distance, such as \"euclidean\"")
            }
            _ => Ok(()),
        }
    }
}

impl Voting {
    /// See [`Settings::check`].
    pub fn check(&self, sample: Sample) -> Result<()> {
        let misplaced = [
            ("target_scale", self.target_scale != TargetScale::Plain, Task::Regression),
            ("class_weights", self.class_weights != ClassWeights::Equal, Task::Classification),
            ("threshold", self.threshold.is_some(), Task::Classification),
            ("calibration", self.calibration != Calibration::None, Task::Classification),
        ];
        if let Some((name, _, task)) = misplaced.into_iter().find(|it| it.1 && it.2 != sample.target.task()) {
            return refuse(&format!("search.{name}"), format!("`{name}` is for {task} only"), "leave it out");
        }
        let target = sample.target;
        let has_average = match self.average {
            Average::Mean => true,
            Average::Median => target.task() == Task::Regression || target.is_ordinal(),
            Average::TrimmedMean => target.task() == Task::Regression,
        };
        let columns = target.columns.iter().filter(|_| self.target_scale == TargetScale::Log);
        let mut logged = columns.flat_map(|column| sample.rows.iter().map(|&row| column.of(row)));
        if !has_average {
            let help = "leave it out; classes that data.ordered lists from low to high have a median";
            refuse("search.average", format!("`average` = \"{}\" does not apply to these classes", self.average), help)
        } else if self.uses_additive_model() && target.are_several() {
            let key =
                if self.calibration == Calibration::Additive { "search.calibration" } else { "search.adjustment" };
            refuse(key, "an additive model is of a single target", "leave it out, or predict each target on its own")
        } else if self.temperature.is_some_and(|it| !(1e-100..=1e100).contains(&it)) {
            let help = "0.07 suits the cosine distance of embeddings";
            refuse("search.temperature", "a temperature is a number above 0", help)
        } else if self.nugget.is_some_and(|it| !(1e-3..=1e6).contains(&it)) {
            let help = "try 0.3 for a smooth target, and 3 for a noisy one";
            refuse("search.nugget", "a nugget is a number from 0.001 to 1,000,000", help)
        } else if self.threshold.is_some() && sample.target.positive().is_none() {
            refuse("search.threshold", "a threshold needs a positive class", "name one in `data.positive`")
        } else if self.threshold.is_some_and(|threshold| !(threshold > 0.0 && threshold <= 1.0)) {
            let cause = "a threshold is a probability above 0 and at most 1";
            refuse("search.threshold", cause, "0.5 is the plain majority")
        } else if self.calibrator.is_some_and(|it| self.calibration == Calibration::None || !it.is_valid()) {
            refuse("search.calibration", "the calibrator does not suit it", "leave the calibrator to be learned")
        } else if let Some(value) = logged.find(|&value| value <= 0.0) {
            let cause = format!("\"log\" needs every target to be above 0, but one is {value}");
            refuse("search.target_scale", cause, "use \"plain\", perhaps with average = \"median\"")
        } else {
            Ok(())
        }
    }
}
