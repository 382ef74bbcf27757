//! Fits a preprocessor to some rows, one step for each setting of the feature space.

use super::{
    CategoryScale, EffectScale, Ensemble, LevelScale, NumberScale, Preprocessor, ProjectionMatrix, ScalingCurve,
    SeriesScale, SparseScale,
    learned::{Sampler, forest_importances, learn_factors, learn_projection, select_forward},
    transform::{codes_of, numbers_of},
    vectors,
};
use crate::{
    basics::{
        algebra::{Axes, Matrix, whitening},
        parallel,
    },
    data::sample::{Column, Features, Sample, gather},
    knn::{
        scaler::{Dispersion, summarise},
        search::Norm,
        settings::{
            CategoryCoding, Distance, FeatureSpace, FeatureWeights, Projection, Scaling, Selection, TargetScale, Voting,
        },
    },
};

/// The most rows from which weights and projections are learned.
const SUBSAMPLE_ROWS: usize = 3000;
/// With more than two classes, a category is coded by its effects on so many of the most common.
const MOST_EFFECTS: usize = 3;
/// More numbers than this are reduced to their principal components before a projection is learned.
const MOST_PROJECTED: usize = 64;

impl Preprocessor {
    /// Learns from the sample's rows, and no others. The feature space must have passed [`FeatureSpace::check`].
    pub fn learn(feature_space: &FeatureSpace, sample: Sample, seed: u64) -> Self {
        Self::learn_with(Ensemble::Full, feature_space, sample, seed)
    }

    /// The same, with so many networks under the neural projection.
    pub fn learn_with(ensemble: Ensemble, feature_space: &FeatureSpace, sample: Sample, seed: u64) -> Self {
        let mut preprocessor = Self::unscaled(feature_space, sample.features);
        let scaling = scaling_in(feature_space, sample.features);
        let norm = preprocessor.norm;
        let by_feature = preprocessor.numbers.chunk_by_mut(|a, b| a.feature == b.feature);
        parallel::map_in_tasks(20_000 / sample.rows.len().max(1), by_feature, |scales| {
            match &sample.features.columns[scales[0].feature] {
                Column::Vectors(vectors) => vectors::learn(scales, vectors, sample.rows, scaling, norm),
                _ => scales[0].learn(scaling, sample),
            }
        });
        preprocessor.sparse.iter_mut().for_each(|scale| scale.learn(sample.features, sample.rows, scaling, norm));
        preprocessor.series.iter_mut().for_each(|scale| scale.learn(sample.features, sample.rows, scaling));
        let sampler = Sampler::new(sample, preprocessor.features(), seed);
        let has_columns = preprocessor.scales().next().is_some();
        if feature_space.projection == Projection::Neural && has_columns {
            preprocessor.embed(&sampler, sample, ensemble);
            preprocessor.weigh_parts(&sampler);
            return preprocessor;
        }
        if feature_space.distance == Distance::Hamming {
            preprocessor.match_numbers(sample);
        }
        if feature_space.selection == Selection::Forward {
            preprocessor.select(&sampler, seed);
            let is_of_vector =
                |scale: &&NumberScale| matches!(sample.features.columns[scale.feature], Column::Vectors(_));
            preprocessor.kept_coordinates = preprocessor.numbers.iter().filter(is_of_vector).count();
        }
        if codes_by_effect(feature_space) && !preprocessor.categories.is_empty() {
            preprocessor.code_by_effect(&sampler, sample);
        }
        preprocessor.learn_weights(&feature_space.feature_weights, &sampler, seed);
        if !preprocessor.numbers.is_empty() || !preprocessor.effects.is_empty() {
            preprocessor.find_axes(feature_space, sample);
        }
        if feature_space.projection == Projection::Learned && has_columns {
            preprocessor.project(&sampler, seed);
        }
        if feature_space.projection != Projection::None && preprocessor.is_pairwise() {
            preprocessor.weigh_parts(&sampler);
        }
        preprocessor
    }

    /// Adds the additive models that these votings adjust by, unless it has them.
    pub fn with_additive(mut self, votings: impl IntoIterator<Item = Voting>, sample: Sample) -> Self {
        let sampler = Sampler::new(sample, self.features(), 0);
        for voting in votings.into_iter().filter(|voting| voting.uses_additive_model()) {
            let log = voting.target_scale == TargetScale::Log;
            if self.additive.iter().all(|model| model.log != log) {
                self.additive.push(sampler.additive(&self, Some(log)));
            }
        }
        self
    }

    /// What is known before any row is seen: the norm, the features in use, and the weights given to them.
    pub(super) fn unscaled(feature_space: &FeatureSpace, features: &Features) -> Self {
        let norm = norm_of(feature_space.distance);
        let used = feature_space.features(features);
        let weight = |feature: usize| match &feature_space.feature_weights {
            FeatureWeights::Given(factors) => factors[feature],
            _ => 1.0,
        };
        // These two are means over the features, in which a mismatch counts 1 and not its two 0/1 columns.
        let (whole, of_category) = match feature_space.distance {
            Distance::Gower => (used.iter().map(|&feature| weight(feature)).sum(), 0.5),
            Distance::Hamming => (2.0 * used.iter().map(|&feature| weight(feature)).sum::<f64>(), 1.0),
            _ => (1.0, 1.0),
        };
        let mut numbers = Vec::new();
        let mut coordinates = Vec::new();
        let mut categories = Vec::new();
        let mut sparse = Vec::new();
        let mut series = Vec::new();
        for feature in used {
            let factor = weight(feature) / whole;
            match &features.columns[feature] {
                Column::Numbers(_) => numbers.push(NumberScale::times(factor, feature, 0)),
                Column::Vectors(it) => {
                    coordinates.extend((0..it.width()).map(|j| NumberScale::times(factor, feature, j)))
                }
                Column::Categories(_) => categories.push(CategoryScale { feature, factor: factor * of_category }),
                column @ (Column::Texts(_) | Column::Sparse(_)) => {
                    sparse.push(SparseScale::times(factor, feature, column, norm))
                }
                Column::Series(_) => series.push(SeriesScale::times(factor, feature, feature_space)),
            }
        }
        coordinates.sort_by_key(|scale| features.columns[scale.feature].is_long_vector());
        let kept_coordinates = coordinates.len();
        numbers.extend(coordinates);
        let centres_rows = feature_space.distance == Distance::Correlation;
        Self { numbers, categories, sparse, series, kept_coordinates, centres_rows, ..Self::of_no_features(norm) }
    }

    pub(super) fn of_no_features(norm: Norm) -> Self {
        Self {
            norm,
            numbers: Vec::new(),
            categories: Vec::new(),
            effects: Vec::new(),
            levels: Vec::new(),
            sparse: Vec::new(),
            series: Vec::new(),
            projection: None,
            embedding: None,
            kept_coordinates: 0,
            centres_rows: false,
            additive: Vec::new(),
            bounds_predictions: true,
        }
    }

    /// The neural projection. Long vectors stay beside it.
    fn embed(&mut self, sampler: &Sampler, sample: Sample, ensemble: Ensemble) {
        let (projection, additive) = sampler.neural_projection(self, ensemble);
        let first = self.numbers.partition_point(|scale| !sample.features.columns[scale.feature].is_long_vector());
        self.kept_coordinates = self.numbers.len() - first;
        self.embedding = Some(projection);
        self.additive.extend(additive);
    }

    /// Projects the sparse features, and learns a weight for each feature that stays beside the projection of the others.
    fn weigh_parts(&mut self, sampler: &Sampler) {
        let first_kept = self.numbers.len() - if self.embedding.is_some() { self.kept_coordinates } else { 0 };
        if (first_kept < self.numbers.len() || self.is_pairwise()) && self.features().len() > 1 {
            let mut weights = sampler.part_weights(self, &self.numbers[first_kept..]).into_iter();
            let weigh = |factor: &mut f64, weight: f64| *factor = (*factor * weight).min(f64::MAX);
            let vectors = self.numbers[first_kept..].chunk_by_mut(|a, b| a.feature == b.feature);
            for (scales, weight) in vectors.zip(&mut weights) {
                scales.iter_mut().for_each(|scale| weigh(&mut scale.factor, weight));
            }
            let others =
                self.sparse.iter_mut().map(|it| &mut it.factor).chain(self.series.iter_mut().map(|it| &mut it.factor));
            others.zip(weights).for_each(|(factor, weight)| weigh(factor, weight));
        }
        self.sparse.iter_mut().for_each(|scale| sampler.project_sparse(scale));
    }

    fn match_numbers(&mut self, sample: Sample) {
        for scale in std::mem::take(&mut self.numbers) {
            let mut values = scale.sorted_cells(sample);
            values.dedup();
            self.levels.push(LevelScale { feature: scale.feature, fill: scale.fill, values, factor: scale.factor });
        }
    }

    fn select(&mut self, sampler: &Sampler, seed: u64) {
        let (subsample, columns) = sampler.subsample(self, SUBSAMPLE_ROWS);
        let features: Vec<usize> = self.scales().map(|scale| scale.0).collect();
        // One number alone correlates with nothing.
        let fewest = if self.centres_rows { 3 } else { 1 };
        let picked: Vec<usize> =
            select_forward(&subsample, fewest, seed).iter().map(|&i| features[columns[i]]).collect();
        self.numbers.retain(|scale| picked.contains(&scale.feature));
        self.categories.retain(|scale| picked.contains(&scale.feature));
        self.levels.retain(|scale| picked.contains(&scale.feature));
    }

    /// Each category gets the spread of a typical number.
    fn code_by_effect(&mut self, sampler: &Sampler, sample: Sample) {
        let additive = sampler.additive(self, None);
        let (subsample, _) = sampler.subsample(self, SUBSAMPLE_ROWS);
        let variance = |values: &[f64]| Dispersion::of(values).squares / values.len() as f64;
        let typical =
            subsample.numbers.iter().map(|column| variance(column)).sum::<f64>() / subsample.numbers.len() as f64;
        let mut outputs: Vec<usize> =
            (0..if additive.classes.len() > 2 { additive.classes.len() } else { 1 }).collect();
        let rows_of = |class: u32| sample.rows.iter().filter(|&&row| sample.target.of(row) == f64::from(class)).count();
        outputs
            .sort_by_cached_key(|&output| std::cmp::Reverse(additive.classes.get(output).map(|&class| rows_of(class))));
        outputs.truncate(MOST_EFFECTS);
        for CategoryScale { feature, factor } in std::mem::take(&mut self.categories) {
            let codes = gather(codes_of(sample.features, feature), sample.rows);
            let mut tables = vec![vec![0.0; codes.iter().max().map_or(0, |&code| code as usize + 1)]; outputs.len()];
            for (&row, &code) in sample.rows.iter().zip(&codes) {
                if tables[0][code as usize] == 0.0 {
                    let effects = additive.effects(sample.features, row, feature);
                    tables
                        .iter_mut()
                        .zip(&outputs)
                        .for_each(|(table, &i)| table[code as usize] = effects[i] / additive.unit.max(1e-200));
                }
            }
            let spread: f64 = tables.iter().map(|table| variance(&gather(table, &codes))).sum();
            let wanted = if typical > 0.0 { typical } else { 1.0 };
            let factor = if spread > 1e-20 { factor * (wanted / spread).sqrt() } else { 0.0 };
            self.effects.extend(tables.into_iter().map(|places| EffectScale { feature, places, factor }));
        }
    }

    fn learn_weights(&mut self, how: &FeatureWeights, sampler: &Sampler, seed: u64) {
        let learn: fn(&_, u64) -> Vec<f64> = match how {
            FeatureWeights::Equal | FeatureWeights::Given(_) => return,
            FeatureWeights::Forest => {
                |subsample, seed| forest_importances(subsample, seed).iter().map(|i| i.sqrt()).collect()
            }
            FeatureWeights::Learned => learn_factors,
        };
        let (subsample, columns) = sampler.subsample(self, SUBSAMPLE_ROWS);
        let weights = learn(&subsample, seed);
        let largest = weights.iter().fold(f64::MIN_POSITIVE, |a, &b| a.max(b));
        let mut factors: Vec<&mut f64> = self.factors_mut().collect();
        columns.iter().zip(weights).for_each(|(&column, weight)| *factors[column] *= weight / largest);
        // A vector keeps one weight. Its importance is the sum of its coordinates', and a learned factor their mean.
        for scales in self.numbers.chunk_by_mut(|a, b| a.feature == b.feature).filter(|scales| scales.len() > 1) {
            let count = if *how == FeatureWeights::Forest { 1.0 } else { scales.len() as f64 };
            let factor = scales.iter().map(|scale| scale.factor).fold(0.0, libm::hypot) / count.sqrt();
            scales.iter_mut().for_each(|scale| scale.factor = factor);
        }
    }

    /// Principal components and whitening, which look at all the rows and not at the target.
    fn find_axes(&mut self, feature_space: &FeatureSpace, sample: Sample) {
        let width = self.numbers.len() + self.effects.len();
        let is_too_wide = feature_space.projection == Projection::Learned && width > MOST_PROJECTED;
        let components = feature_space.pca.or(is_too_wide.then_some(MOST_PROJECTED));
        let whitens = feature_space.distance == Distance::Mahalanobis;
        if components.is_none() && !whitens {
            return;
        }
        let columns = self.scaled(sample.features, sample.rows);
        let means: Vec<f64> = columns.iter().map(|column| Dispersion::of(column).mean).collect();
        let rows = Matrix::from_fn(sample.rows.len(), width, |i, j| columns[j][i] - means[j]);
        drop(columns);
        let map = match components.map(|count| Axes::exact(&rows, count).matrix()) {
            Some(axes) if whitens => axes.view().times(whitening(&rows.view().times(axes.view())).view()),
            Some(axes) => axes,
            None => whitening(&rows),
        };
        self.projection = Some(ProjectionMatrix::new(means, &map));
    }

    fn project(&mut self, sampler: &Sampler, seed: u64) {
        let (subsample, columns) = sampler.subsample(self, SUBSAMPLE_ROWS);
        let (learned, weights) = learn_projection(&subsample, seed);
        let width = learned.rows;
        let unprojected = self.numbers.len() + self.effects.len();
        let mut factors: Vec<&mut f64> = self.factors_mut().skip(unprojected).collect();
        columns[width..].iter().zip(weights).for_each(|(&column, weight)| *factors[column - width] *= weight);
        if width == 0 {
            return;
        }
        let mut map = Matrix::identity(width);
        let mut means = vec![0.0; width];
        for (i, &column) in columns[..width].iter().enumerate() {
            map.row_mut(column).copy_from_slice(learned.row(i));
            means[column] = Dispersion::of(&subsample.numbers[i]).mean;
        }
        self.projection = Some(match self.projection.take() {
            Some(before) => {
                ProjectionMatrix::new(before.means.clone(), &before.matrix().view().transposed().times(map.view()))
            }
            None => ProjectionMatrix::new(means, &map),
        });
    }
}

impl ProjectionMatrix {
    /// `map` has one axis in each column.
    fn new(means: Vec<f64>, map: &Matrix<f64>) -> Self {
        Self { means, axes: (0..map.columns).map(|j| (0..map.rows).map(|i| map.row(i)[j]).collect()).collect() }
    }
}

impl NumberScale {
    fn learn(&mut self, scaling: Scaling, sample: Sample) {
        let mut cells = summarise(gather(numbers_of(sample.features, self.feature), sample.rows));
        self.fill = cells.median();
        let (mut centre, mut factor) = cells.centre_and_factor(scaling, self.fill);
        if scaling == Scaling::Rank {
            self.curve = Some(ScalingCurve::rank(&self.sorted_cells(sample)));
            centre = 0.0;
            factor = 1.0;
        } else if scaling == Scaling::Power {
            // Summed in rising order, the dispersion does not depend on the order of the rows.
            let sorted = self.sorted_cells(sample);
            let z_score = |values: Vec<f64>| summarise(values).centre_and_factor(Scaling::ZScore, 0.0);
            let before = z_score(sorted.clone());
            let curve = ScalingCurve::power(&sorted, before.0, before.1);
            (centre, factor) = z_score(sorted.iter().map(|&x| curve.at(x)).collect());
            self.curve = Some(curve);
        }
        self.centre = centre;
        self.factor = (self.factor * factor).min(f64::MAX);
    }

    /// With the missing values filled.
    fn sorted_cells(&self, sample: Sample) -> Vec<f64> {
        let mut cells = gather(numbers_of(sample.features, self.feature), sample.rows);
        cells.iter_mut().for_each(|x| *x = if x.is_nan() { self.fill } else { *x });
        cells.sort_unstable_by(f64::total_cmp);
        cells
    }
}

/// The scaling in force: Gower and Hamming bring their own.
fn scaling_of(feature_space: &FeatureSpace) -> Scaling {
    match feature_space.distance {
        Distance::Gower => Scaling::MinMax,
        Distance::Hamming => Scaling::None,
        _ => feature_space.scaling,
    }
}

/// The same, but a vector, a text or a series that is the only feature is measured as it is.
pub(super) fn scaling_in(feature_space: &FeatureSpace, features: &Features) -> Scaling {
    match feature_space.features(features)[..] {
        [only] if !features.columns[only].is_scalar() => Scaling::None,
        _ => scaling_of(feature_space),
    }
}

fn codes_by_effect(feature_space: &FeatureSpace) -> bool {
    feature_space.categories == CategoryCoding::Effect && feature_space.distance != Distance::Hamming
}

/// Whether this feature space learns nothing but a fill, a centre and a spread for each number.
pub(crate) fn only_scales(feature_space: &FeatureSpace) -> bool {
    !matches!(scaling_of(feature_space), Scaling::Rank | Scaling::Power)
        && !matches!(feature_space.distance, Distance::Hamming | Distance::Mahalanobis)
        && feature_space.pca.is_none()
        && !reads_target(feature_space)
}

/// How the distance joins the differences of preprocessed rows.
fn norm_of(distance: Distance) -> Norm {
    match distance {
        Distance::Euclidean | Distance::Mahalanobis | Distance::Dtw => Norm::Euclidean,
        Distance::Manhattan | Distance::Gower | Distance::Hamming => Norm::Manhattan,
        Distance::Chebyshev => Norm::Chebyshev,
        Distance::Minkowski(p) => Norm::Minkowski(p),
        Distance::Cosine | Distance::Correlation => Norm::Cosine,
    }
}

/// Whether the feature space is learned from the target too.
pub(crate) fn reads_target(feature_space: &FeatureSpace) -> bool {
    !matches!(feature_space.feature_weights, FeatureWeights::Equal | FeatureWeights::Given(_))
        || feature_space.selection != Selection::All
        || codes_by_effect(feature_space)
        || feature_space.projection != Projection::None
}
