//! The candidates to try, and the rule that chooses among them.

use super::{
    Adjustment, Average, CategoryCoding, ClassWeights, Distance, FeatureSet, FeatureWeights, Geometry, Projection,
    Scaling, Selection, Settings, TargetScale, Ties, VoteTies, Voting, Weights, named,
};

named! {
    /// What is done with the settings that a grid does not name.
    Preset, "preset" {
        /// They keep their defaults.
        Plain = "plain",
        /// They are tuned, in stages.
        Wide = "wide",
    }
}

named! {
    /// How the scores decide.
    Rule, "rule" {
        /// The best score.
        Best = "best",
        /// The largest K within one standard error of the best score.
        OneSe = "one-se",
    }
}

/// The values to try for each setting. An empty list leaves the setting to the preset.
#[derive(Debug, Clone, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Grid {
    pub preset: Preset,
    pub k: Vec<usize>,
    pub scaling: Vec<Scaling>,
    pub distance: Vec<Distance>,
    pub feature_sets: Vec<FeatureSet>,
    pub selection: Vec<Selection>,
    pub categories: Vec<CategoryCoding>,
    pub feature_weights: Vec<FeatureWeights>,
    pub pca: Vec<Option<usize>>,
    pub projection: Vec<Projection>,
    pub weights: Vec<Weights>,
    pub adjustment: Vec<Adjustment>,
    pub average: Vec<Average>,
    pub target_scale: Vec<TargetScale>,
    pub class_weights: Vec<ClassWeights>,
    pub threshold: Vec<Option<f64>>,
    pub ties: Ties,
    pub vote_ties: VoteTies,
}

impl Grid {
    /// The values of K to try when every fold learns from at least `rows` rows.
    pub fn ks(&self, rows: usize) -> Vec<usize> {
        if !self.k.is_empty() {
            return self.k.clone();
        }
        // Every small K, then steps of about a fifth: large values differ little from their neighbours.
        // A wide search tries local fits, which gain from many more neighbours than a plain vote does.
        let wanted = if self.preset == Preset::Wide { 120 } else { (2 * rows.isqrt()).clamp(30, 100) };
        let largest = wanted.min(rows / 2).max(1);
        let next = |&k: &usize| (k < largest).then(|| if k < 30 { k + 1 } else { ((k + k / 5) / 5 * 5).min(largest) });
        std::iter::successors(Some(1), next).collect()
    }

    /// How many candidates [`Grid::candidates`] makes, without making them.
    pub fn size(&self, rows: usize) -> usize {
        let lengths = [
            self.scaling.len(),
            self.distance.len(),
            self.feature_sets.len(),
            self.selection.len(),
            self.categories.len(),
            self.feature_weights.len(),
            self.pca.len(),
            self.projection.len(),
            self.weights.len(),
            self.adjustment.len(),
            self.average.len(),
            self.target_scale.len(),
            self.class_weights.len(),
            self.threshold.len(),
        ];
        lengths.iter().fold(self.ks(rows).len(), |size, &length| size.saturating_mul(length.max(1)))
    }

    /// Every combination of the listed values, in the order listed, with K changing fastest.
    pub fn candidates(&self, rows: usize) -> Vec<Settings> {
        let voting = Voting { ties: self.ties, vote_ties: self.vote_ties, ..Voting::default() };
        let mut all = vec![Settings { k: 0, geometry: Geometry::default(), voting }];
        vary(&mut all, &self.feature_sets, |s, v| s.geometry.feature_set = Some(v));
        vary(&mut all, &self.scaling, |s, v| s.geometry.scaling = v);
        vary(&mut all, &self.distance, |s, v| s.geometry.distance = v);
        vary(&mut all, &self.selection, |s, v| s.geometry.selection = v);
        vary(&mut all, &self.categories, |s, v| s.geometry.categories = v);
        vary(&mut all, &self.feature_weights, |s, v| s.geometry.feature_weights = v);
        vary(&mut all, &self.pca, |s, v| s.geometry.pca = v);
        vary(&mut all, &self.projection, |s, v| s.geometry.projection = v);
        vary(&mut all, &self.weights, |s, v| s.voting.weights = v);
        vary(&mut all, &self.adjustment, |s, v| s.voting.adjustment = v);
        vary(&mut all, &self.average, |s, v| s.voting.average = v);
        vary(&mut all, &self.target_scale, |s, v| s.voting.target_scale = v);
        vary(&mut all, &self.class_weights, |s, v| s.voting.class_weights = v);
        vary(&mut all, &self.threshold, |s, v| s.voting.threshold = v);
        vary(&mut all, &self.ks(rows), |s, v| s.k = v);
        all
    }
}

/// Replaces each candidate by one copy for each of the values, if there are any.
fn vary<T: Clone>(all: &mut Vec<Settings>, values: &[T], set: fn(&mut Settings, T)) {
    if values.is_empty() {
        return;
    }
    for settings in std::mem::take(all) {
        all.extend(values.iter().map(|value| {
            let mut copy = settings.clone();
            set(&mut copy, value.clone());
            copy
        }));
    }
}
