//! Turns rows into points, as a fitted preprocessor says, and tells how to measure between them.

use super::{NumberScale, Preprocessor, ProjectionMatrix, fitted::bounded};
use crate::{
    basics::algebra::Matrix,
    data::sample::{Column, Features, gather},
    knn::{
        search::{Columns, FoldDistances, Norm, Points, ScaledDistance},
        settings::{TargetScale, Voting},
    },
};

/// Rows are projected so many at a time, which bounds memory.
const PROJECTED_AT_ONCE: usize = 4096;

pub(super) fn numbers_of(features: &Features, feature: usize) -> &[f64] {
    match &features.columns[feature] {
        Column::Numbers(values) => values,
        _ => unreachable!("a preprocessor is used only on features that it fits"),
    }
}

pub(super) fn codes_of(features: &Features, feature: usize) -> &[u32] {
    match &features.columns[feature] {
        Column::Categories(codes) => codes,
        _ => unreachable!("a preprocessor is used only on features that it fits"),
    }
}

impl Preprocessor {
    /// Whether the search can scale the rows itself. Under cosine that is left to it only to spare a copy of vectors.
    fn is_diagonal(&self) -> bool {
        (self.norm != Norm::Cosine || (self.kept_coordinates > 0 && !self.centres_rows))
            && self.projection.is_none()
            && self.embedding.is_none()
            && self.effects.is_empty()
            && self.levels.is_empty()
            && self.numbers.iter().all(|scale| scale.curve.is_none())
    }

    /// The features, as they are.
    pub(super) fn columns<'a>(&self, features: &'a Features, rows: &'a [u32]) -> Columns<'a> {
        let mut numbers = Vec::new();
        let mut vectors = Vec::new();
        for scale in self.numbers.iter().filter(|scale| scale.coordinate == 0) {
            match &features.columns[scale.feature] {
                Column::Vectors(column) => vectors.push(column),
                _ => numbers.push(numbers_of(features, scale.feature)),
            }
        }
        Columns {
            numbers,
            vectors,
            categories: self.categories.iter().map(|scale| codes_of(features, scale.feature)).collect(),
            rows,
        }
    }

    /// The columns of the scaled numbers and effects, before any projection.
    pub(super) fn scaled(&self, features: &Features, rows: &[u32]) -> Vec<Vec<f64>> {
        let numbers = scaled(&self.numbers, features, rows);
        let effects = self.effects.iter().map(|scale| {
            let codes = codes_of(features, scale.feature);
            rows.iter().map(|&row| scale.apply(codes[row as usize])).collect()
        });
        numbers.chain(effects).collect()
    }

    /// The columns of numbers that distances are taken between.
    pub(crate) fn coordinates(&self, features: &Features, rows: &[u32]) -> Vec<Vec<f64>> {
        if let Some(embedding) = &self.embedding {
            let kept = scaled(&self.numbers[self.numbers.len() - self.kept_coordinates..], features, rows);
            return embedding.transform(features, rows).into_iter().chain(kept).collect();
        }
        let Some(projection) = &self.projection else { return self.scaled(features, rows) };
        let axes = projection.matrix();
        let mut columns = vec![Vec::with_capacity(rows.len()); projection.axes.len()];
        for rows in rows.chunks(PROJECTED_AT_ONCE) {
            let scaled = self.scaled(features, rows);
            let centred = Matrix::from_fn(scaled.len(), rows.len(), |j, i| scaled[j][i] - projection.means[j]);
            let projected = axes.view().times(centred.view());
            columns.iter_mut().enumerate().for_each(|(j, to)| to.extend(projected.row(j).iter().copied().map(bounded)));
        }
        columns
    }

    /// Regression: what the voting adjusts a neighbour's target by for each feature, on the way to a query: an amount,
    /// or on the log scale a factor. Each is a row of some features. Empty if it makes no additive adjustment.
    pub(crate) fn adjustments(&self, voting: &Voting, query: (&Features, u32), neighbor: (&Features, u32)) -> Vec<f64> {
        let log = voting.target_scale == TargetScale::Log;
        let model = self.additive.iter().find(|model| model.log == log && model.classes.is_empty());
        let Some((model, share)) = model.zip(voting.adjustment.additive_share()) else { return Vec::new() };
        let [to, from] = [query, neighbor].map(|(features, row)| model.by_feature(features, row));
        let scale = if log { libm::exp } else { std::convert::identity };
        to.iter().zip(from).map(|(to, from)| scale(share * (to - from))).collect()
    }

    /// The columns of codes that match or differ.
    pub(crate) fn codes(&self, features: &Features, rows: &[u32]) -> Vec<Vec<u32>> {
        let levels = self.levels.iter().map(|scale| {
            let values = numbers_of(features, scale.feature);
            rows.iter().map(|&row| scale.code(values[row as usize])).collect()
        });
        self.categories
            .iter()
            .filter(|_| self.embedding.is_none())
            .map(|scale| gather(codes_of(features, scale.feature), rows))
            .chain(levels)
            .collect()
    }

    /// The points that [`Preprocessor::distances`] measures, for these rows. Where scaling is all, they keep
    /// their values, so that no precision is lost to centring.
    pub(crate) fn transform(&self, features: &Features, rows: &[u32]) -> Points {
        if self.is_diagonal() {
            return Points::new(&self.columns(features, rows));
        }
        let mut numbers = self.coordinates(features, rows);
        if self.centres_rows {
            centre_rows(&mut numbers, rows.len());
        }
        if self.norm == Norm::Cosine && self.mismatches().is_empty() {
            to_unit_length(&mut numbers, rows.len());
        }
        Points::new(&Columns {
            numbers: numbers.iter().map(Vec::as_slice).collect(),
            vectors: Vec::new(),
            categories: self.codes(features, rows).iter().map(Vec::as_slice).collect(),
            rows: &(0..rows.len() as u32).collect::<Vec<u32>>(),
        })
    }

    /// Columns between whose rows the plain norm is the model's distance. `codes` gives a category feature's number of
    /// codes. Each gets a column, and so does the unseen value, which is then as far as any other mismatch.
    pub(crate) fn dense(&self, features: &Features, rows: &[u32], codes: &dyn Fn(usize) -> usize) -> Vec<Vec<f64>> {
        let mut columns = self.coordinates(features, rows);
        if self.centres_rows {
            centre_rows(&mut columns, rows.len());
        }
        let categories = self.categories.iter().filter(|_| self.embedding.is_none());
        let levels = self.levels.iter().map(|scale| (scale.values.len() as u32, scale.factor));
        let one_hot = categories.map(|scale| (codes(scale.feature) as u32, scale.factor)).chain(levels);
        for ((unseen, factor), codes) in one_hot.zip(self.codes(features, rows)) {
            let column =
                |value| codes.iter().map(|&code| if code.min(unseen) == value { factor } else { 0.0 }).collect();
            columns.extend((0..=unseen).map(column));
        }
        if self.norm == Norm::Cosine {
            to_unit_length(&mut columns, rows.len());
        }
        columns
    }

    /// How to measure between the points that [`Preprocessor::transform`] gives.
    pub(crate) fn distances(&self) -> FoldDistances {
        self.with_distance(FoldDistances::one)
    }

    pub(super) fn with_distance<T>(&self, take: impl FnOnce(ScaledDistance) -> T) -> T {
        let (mut fills, mut factors): (Vec<f64>, Vec<f64>) = self.numbers.iter().map(|n| (n.fill, n.factor)).unzip();
        let is_centred = self.norm == Norm::Cosine && self.is_diagonal();
        let centres: Vec<f64> = self.numbers.iter().filter(|_| is_centred).map(|scale| scale.centre).collect();
        if !self.is_diagonal() {
            let projected = self.projection.as_ref().map(|projection| projection.axes.len());
            let width = self.embedding.as_ref().map(|it| it.dimensions() + self.kept_coordinates).or(projected);
            factors = vec![1.0; width.unwrap_or(factors.len() + self.effects.len())];
            fills = vec![0.0; factors.len()];
        }
        take(ScaledDistance {
            norm: self.norm,
            fills: &fills,
            centres: &centres,
            factors: &factors,
            mismatches: &self.mismatches(),
        })
    }

    /// The difference that a mismatch makes in each of [`Preprocessor::codes`].
    pub(crate) fn mismatches(&self) -> Vec<f64> {
        let one_hot = self.scales().skip(self.numbers.len() + self.effects.len()).filter(|_| self.embedding.is_none());
        one_hot.map(|(_, factor)| factor * self.norm.one_hot_mismatch()).collect()
    }
}

fn scaled(scales: &[NumberScale], features: &Features, rows: &[u32]) -> impl Iterator<Item = Vec<f64>> {
    scales.iter().map(|scale| rows.iter().map(|&row| scale.of_row(features, row)).collect())
}

impl ProjectionMatrix {
    /// One axis in each row.
    pub(super) fn matrix(&self) -> Matrix<f64> {
        Matrix { rows: self.axes.len(), columns: self.means.len(), cells: self.axes.concat() }
    }
}

/// Takes from each row its own mean. A row of equal numbers becomes exactly 0.
fn centre_rows(columns: &mut [Vec<f64>], rows: usize) {
    let Some(first) = columns.first().cloned() else { return };
    let count = columns.len() as f64;
    let mut sums = vec![0.0; rows];
    for column in columns.iter_mut() {
        column.iter_mut().zip(&first).for_each(|(x, first)| *x -= first);
        sums.iter_mut().zip(column).for_each(|(sum, x)| *sum += *x);
    }
    columns.iter_mut().for_each(|column| column.iter_mut().zip(&sums).for_each(|(x, sum)| *x -= sum / count));
}

/// Divides each row by its length. That changes no cosine, but makes rows of one direction equal, and so one point.
fn to_unit_length(columns: &mut [Vec<f64>], rows: usize) {
    let mut lengths = vec![0.0; rows];
    for column in columns.iter() {
        lengths.iter_mut().zip(column).for_each(|(square, x)| *square += x * x);
    }
    lengths.iter_mut().for_each(|square| *square = if *square > 0.0 { square.sqrt() } else { 1.0 });
    for column in columns {
        column.iter_mut().zip(&lengths).for_each(|(x, length)| *x /= length);
    }
}
