//! Texts and sparse vectors: how a row becomes entries, and what is learned for that.

mod projection;
mod tf_idf;
mod vocabulary;

use std::sync::Arc;

pub(crate) use projection::SparseInputs;
use serde::{Deserialize, Serialize};

use self::{projection::SparseProjection, tf_idf::TfIdf};
use super::{learned::SubsampleTarget, vectors::factor_for};
use crate::{
    data::sample::{Column, Entry, Features},
    knn::{search::Norm, settings::Scaling},
};

/// A text or a sparse vector becomes its entries, and any scores of the projection, times `factor`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SparseScale {
    /// Its index among the features.
    pub feature: usize,
    /// 1 over the spread, times the feature's weight.
    pub factor: f64,
    /// Whether rows are brought to unit length, as texts always are.
    pub is_unit: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tf_idf: Option<Arc<TfIdf>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    projection: Option<Arc<SparseProjection>>,
}

impl SparseScale {
    pub(crate) fn times(factor: f64, feature: usize, column: &Column, norm: Norm) -> Self {
        let is_unit = norm == Norm::Cosine || matches!(column, Column::Texts(_));
        Self { feature, factor, is_unit, tf_idf: None, projection: None }
    }

    /// Learns the terms' weights and the spread from these rows. Unit vectors have a spread of about 1.
    pub(crate) fn learn(&mut self, features: &Features, rows: &[u32], scaling: Scaling, norm: Norm) {
        if let Column::Texts(documents) = &features.columns[self.feature] {
            self.tf_idf = Some(TfIdf::fit(documents, rows).into());
        }
        let is_measured = scaling != Scaling::None && !self.is_unit;
        let spread = if is_measured { self.spread(features, rows, norm) } else { 1.0 };
        self.factor = (self.factor * factor_for(spread, scaling)).min(f64::MAX);
    }

    /// Adds a linear model's scores as further coordinates, which together vary as much as the entries do.
    pub(in crate::knn::preprocess) fn project(
        &mut self,
        features: &Features,
        rows: &[u32],
        target: &SubsampleTarget,
        seed: u64,
    ) {
        let spread = if self.is_unit { 1.0 } else { self.spread(features, rows, Norm::Euclidean) };
        self.projection = Some(SparseProjection::fit(self, features, rows, target, spread, seed).into());
    }

    /// Writes a row's entries, by rising column.
    pub(crate) fn encode(&self, features: &Features, row: u32, entries: &mut Vec<Entry>) {
        entries.clear();
        match (&features.columns[self.feature], &self.tf_idf) {
            (Column::Texts(documents), Some(tf_idf)) => tf_idf.encode(documents.terms().row(row), entries),
            (Column::Sparse(vectors), None) => entries.extend(vectors.row(row)),
            _ => unreachable!("a preprocessor is used only on features that it fits"),
        }
        if self.is_unit {
            to_unit_length(entries);
        }
    }

    /// The number of the projection's scores.
    pub(super) fn scores_per_row(&self) -> usize {
        self.projection.as_ref().map_or(0, |projection| projection.outputs())
    }

    /// The projection's scores for a row with these entries, times the factor.
    pub(super) fn scores(&self, entries: &[Entry]) -> impl Iterator<Item = f64> {
        let scores = self.projection.as_ref().map(|projection| projection.scores(entries));
        scores.into_iter().flatten().map(|score| super::fitted::bounded(score * self.factor))
    }

    /// How much a term tells texts apart, if training saw it.
    pub(crate) fn idf(&self, term: u64) -> Option<f64> {
        self.tf_idf.as_ref()?.idf(term)
    }

    /// The distance that the columns' standard deviations make.
    fn spread(&self, features: &Features, rows: &[u32], norm: Norm) -> f64 {
        let mut sums = foldhash::HashMap::<u32, [f64; 2]>::default();
        let entries = &mut Vec::new();
        for &row in rows {
            self.encode(features, row, entries);
            for &(column, value) in &*entries {
                let [sum, squares] = sums.entry(column).or_default();
                *sum += value;
                *squares += value * value;
            }
        }
        let count = rows.len() as f64;
        let mut variances: Vec<f64> =
            sums.into_values().map(|[sum, squares]| (squares / count - (sum / count).powi(2)).max(0.0)).collect();
        variances.sort_unstable_by(f64::total_cmp);
        match norm {
            Norm::Manhattan => variances.into_iter().map(f64::sqrt).sum(),
            _ => variances.iter().sum::<f64>().sqrt(),
        }
    }

    /// Whether it can encode rows of these features. One that was read from a file may not.
    pub(super) fn fits(&self, features: &Features) -> bool {
        let suits_column = match (features.columns.get(self.feature), &self.tf_idf) {
            (Some(Column::Texts(_)), Some(tf_idf)) => self.is_unit && tf_idf.is_sound(),
            (Some(Column::Sparse(_)), None) => true,
            _ => false,
        };
        suits_column && self.projection.iter().all(|projection| projection.is_sound())
    }
}

/// Entries that are all too small to square stay as they are.
fn to_unit_length(entries: &mut [Entry]) {
    let length = entries.iter().map(|entry| entry.1 * entry.1).sum::<f64>().sqrt();
    if length > 0.0 {
        let factor = 1.0 / length;
        entries.iter_mut().for_each(|entry| entry.1 *= factor);
    }
}
