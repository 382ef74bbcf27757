//! Whether settings suit the data that they are to learn from.

use super::{
    Average, CategoryCoding, ClassWeights, Distance, FeatureWeights, Geometry, Grid, Projection, Selection, Settings,
    TargetScale, Voting,
};
use crate::{
    basics::{Error, Result, counted},
    sample::{Column, Features, Sample, Target},
};

/// The most number features whose covariance matrix is decomposed.
const MOST_COVARYING: usize = 2000;

impl Settings {
    /// Refuses what cannot be learned from this sample. K is left to the caller, who knows the folds.
    pub fn check(&self, sample: Sample) -> Result<()> {
        self.geometry.check(sample)?;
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
        let all = Self { k: vec![1], ..self.clone() }.candidates(1);
        let mut by_geometry = all.chunk_by(|a, b| a.geometry == b.geometry).peekable();
        by_geometry.peek().into_iter().copied().flatten().try_for_each(|settings| settings.voting.check(sample))?;
        by_geometry.try_for_each(|alike| alike[0].geometry.check(sample))
    }
}

fn refuse(key: &'static str, cause: impl Into<String>, way_out: &str) -> Result<()> {
    Err(Error::input(cause).help(way_out).key(key, None))
}

impl Geometry {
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
            let way_out = "leave out `selection`, `categories`, `feature_weights`, `pca`, and the distances mahalanobis and correlation; or use projection = \"learned\"";
            return refuse("search.projection", cause, way_out);
        }
        let used = self.features(sample.features);
        if used.is_empty() {
            return refuse("search.feature_weights", "no feature in use has a weight above 0", "raise one of them");
        }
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
        match (self.distance, self.pca) {
            (Distance::Minkowski(p), _) if !(1.0..=100.0).contains(&p) => {
                refuse("search.distance", "a Minkowski power must be from 1 to 100", "write it as in \"minkowski:3\"")
            }
            (Distance::Gower | Distance::Hamming, _) if projects => refuse(
                "search.distance",
                format!(
                    "\"{}\" compares features one by one, so `pca` and `projection` cannot combine them",
                    self.distance
                ),
                "try them in separate experiments",
            ),
            (_, Some(0)) => refuse("search.pca", "PCA must keep at least 1 component", "leave `pca` out for no PCA"),
            (_, Some(components)) if components > numbers => refuse(
                "search.pca",
                format!("{} cannot come from {}", counted(components, "component"), counted(numbers, "number feature")),
                "ask for fewer; categories take no part in PCA",
            ),
            (_, Some(_)) if numbers.min(rows) > MOST_COVARYING => refuse(
                "search.pca",
                format!("PCA takes at most {MOST_COVARYING} number features from this many rows, not {numbers}"),
                "name fewer in `data.features`",
            ),
            (_, None) if projects && numbers.min(rows) > MOST_COVARYING => refuse(
                "search.projection",
                format!(
                    "a projection takes at most {MOST_COVARYING} number features from this many rows, not {numbers}"
                ),
                "name fewer in `data.features`",
            ),
            (Distance::Mahalanobis, None) if numbers > MOST_COVARYING => refuse(
                "search.distance",
                format!("\"mahalanobis\" takes at most {MOST_COVARYING} number features, not {numbers}"),
                "name fewer in `data.features`, or set `pca`",
            ),
            (Distance::Correlation, components) if components.unwrap_or(numbers) < 2 => refuse(
                "search.distance",
                "\"correlation\" needs at least 2 number features",
                "use another distance, such as \"euclidean\"",
            ),
            _ => Ok(()),
        }
    }
}

impl Voting {
    /// See [`Settings::check`].
    pub fn check(&self, sample: Sample) -> Result<()> {
        let misplaced = |key: &'static str, task: &str| {
            refuse(key, format!("`{}` is for {task} only", key.trim_start_matches("search.")), "leave it out")
        };
        match sample.target {
            Target::Classes { .. } if self.average != Average::Mean => misplaced("search.average", "regression"),
            Target::Classes { .. } if self.target_scale != TargetScale::Plain => {
                misplaced("search.target_scale", "regression")
            }
            Target::Values(_) if self.class_weights != ClassWeights::Equal => {
                misplaced("search.class_weights", "classification")
            }
            _ if self.temperature.is_some_and(|it| !(1e-100..=1e100).contains(&it)) => refuse(
                "search.temperature",
                "a temperature is a number above 0",
                "0.07 suits the cosine distance of embeddings",
            ),
            _ if self.nugget.is_some_and(|it| !(1e-3..=1e6).contains(&it)) => refuse(
                "search.nugget",
                "a nugget is a number from 0.001 to 1,000,000",
                "try 0.3 for a smooth target, and 3 for a noisy one",
            ),
            _ if self.threshold.is_some() && sample.target.classes() == 0 => {
                misplaced("search.threshold", "classification")
            }
            _ if self.threshold.is_some() && sample.target.positive().is_none() => {
                refuse("search.threshold", "a threshold needs a positive class", "name one in `data.positive`")
            }
            _ if self.threshold.is_some_and(|threshold| !(threshold > 0.0 && threshold <= 1.0)) => refuse(
                "search.threshold",
                "a threshold is a probability above 0 and at most 1",
                "0.5 is the plain majority",
            ),
            Target::Values(values) if self.target_scale == TargetScale::Log => {
                match sample.rows.iter().map(|&row| values[row as usize]).find(|&value| value <= 0.0) {
                    Some(value) => refuse(
                        "search.target_scale",
                        format!("\"log\" needs every target to be above 0, but one is {value}"),
                        "use \"plain\", perhaps with average = \"median\"",
                    ),
                    None => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }
}
