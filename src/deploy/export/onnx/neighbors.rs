//! One row's neighbours among the training rows, with ksweep's rules for ties.

use super::{graph::Graph, tensor::Tensor};
use crate::{
    data::sample::Features,
    knn::{
        neighbors::TIE,
        preprocess::Preprocessor,
        search::Norm,
        settings::{Settings, Ties},
    },
};

/// A cosine distance below this is rounding error.
const LEAST_COSINE_DISTANCE: f64 = 1e-24;

/// Some rows, or one, as they are measured. There are numbers or codes, or both.
#[derive(Clone, Copy)]
pub struct Points<'g> {
    numbers: Option<Tensor<'g>>,
    codes: Option<Tensor<'g>>,
    /// Under cosine: 1 over each row's length, by which its numbers are multiplied, or 0 if it has no direction.
    reciprocals: Option<Tensor<'g>>,
}

impl<'g> Points<'g> {
    pub fn new(preprocessor: &Preprocessor, mut numbers: Option<Tensor<'g>>, codes: Option<Tensor<'g>>) -> Self {
        if preprocessor.centres_rows {
            // Measured from its first number, a row of equal ones becomes exactly 0.
            let shifted = numbers.map(|it| it - it.slice(0..1));
            numbers = shifted.map(|it| it - (it.sum() / it.equals(it).count()).column());
        }
        let Some(any) = numbers.or(codes).filter(|_| preprocessor.norm == Norm::Cosine) else {
            return Self { numbers, codes, reciprocals: None };
        };
        let squares = numbers.unwrap_or_else(|| any * 0.0).squared().sum() + one_hot_square(preprocessor);
        let reciprocals = squares.above(0.0).select(any.graph.scalar(1.0) / squares.sqrt(), 0.0);
        Self { numbers: numbers.map(|it| it * reciprocals.column()), codes, reciprocals: Some(reciprocals) }
    }

    /// The training rows, as constants.
    pub fn of_training(graph: &'g Graph, preprocessor: &Preprocessor, features: &Features) -> Self {
        let rows = features.all_rows();
        let (numbers, codes) = (preprocessor.coordinates(features, &rows), preprocessor.codes(features, &rows));
        let numbers = (!numbers.is_empty()).then(|| graph.matrix(rows.len(), numbers.len(), |i, j| numbers[j][i]));
        let has_codes = !preprocessor.mismatches().is_empty();
        Self::new(
            preprocessor,
            numbers,
            has_codes.then(|| graph.matrix(rows.len(), codes.len(), |i, j| codes[j][i].into())),
        )
    }

    pub fn take(self, rows: Tensor<'g>) -> Self {
        let [numbers, codes, reciprocals] = [self.numbers, self.codes, self.reciprocals].map(|it| Some(it?.take(rows)));
        Self { numbers, codes, reciprocals }
    }

    /// The difference from a single row to each of these, by coordinate. That of a code is 0 if it matches.
    pub fn offsets(self, from: Self, preprocessor: &Preprocessor) -> Tensor<'g> {
        let of_numbers = self.numbers.zip(from.numbers).map(|(to, from)| to - from);
        let of_codes = self.codes.zip(from.codes).map(|(to, other)| {
            let mismatches = (!to.equals(other)).double() * to.graph.vector(preprocessor.mismatches());
            self.reciprocals.zip(from.reciprocals).map_or(mismatches, |(a, b)| mismatches * (a * b).sqrt().column())
        });
        match (of_numbers, of_codes) {
            (Some(numbers), Some(codes)) => numbers.graph.concat(&[numbers, codes], 1),
            _ => of_numbers.or(of_codes).expect("a model has a feature"),
        }
    }

    fn distances(self, from: Self, preprocessor: &Preprocessor) -> Tensor<'g> {
        let offsets = self.offsets(from, preprocessor);
        match (preprocessor.norm, self.reciprocals.zip(from.reciprocals)) {
            (_, Some((ours, theirs))) => {
                let half = (offsets.squared().sum() + (ours - theirs).squared() * one_hot_square(preprocessor)) / 2.0;
                (ours.equals(0.0) | theirs.equals(0.0)).select(1.0, half.below(LEAST_COSINE_DISTANCE).select(0.0, half))
            }
            (Norm::Manhattan, _) => offsets.abs().sum(),
            (Norm::Chebyshev, _) => offsets.abs().largest(),
            (Norm::Minkowski(power), _) => offsets.abs().pow(power).sum().pow(1.0 / power),
            (Norm::Euclidean | Norm::Cosine, _) => offsets.squared().sum().sqrt(),
        }
    }
}

/// What the categories' 0/1 columns add to every row's squared length.
fn one_hot_square(preprocessor: &Preprocessor) -> f64 {
    preprocessor.mismatches().iter().map(|mismatch| mismatch * mismatch / 2.0).sum()
}

/// The rows that are closer than the K-th or tie with it, in row order.
pub struct Neighbors<'g> {
    pub rows: Tensor<'g>,
    pub distances: Tensor<'g>,
    /// Whether each ties with the K-th.
    pub is_tied: Tensor<'g>,
    /// The part of each that counts, from 0 to 1.
    pub counted: Tensor<'g>,
    /// The K smallest distances in rising order, and the next if there is another row.
    pub smallest: Tensor<'g>,
}

impl<'g> Neighbors<'g> {
    /// Among so many `rows` of training.
    pub fn find(
        training: Points<'g>,
        rows: usize,
        query: Points<'g>,
        preprocessor: &Preprocessor,
        settings: &Settings,
    ) -> Self {
        let all = training.distances(query, preprocessor);
        let smallest = all.first_sorted(all.graph.index(rows.min(settings.k + 1))).0;
        let kth = smallest.at(settings.k - 1);
        let rows = (all - kth).at_most(kth * TIE).true_indices();
        let distances = all.take(rows);
        let is_tied = (kth - distances).at_most(kth * TIE);
        let places_left = all.graph.scalar(settings.k as f64) - (!is_tied).count();
        let part = match settings.voting.ties {
            Ties::Share => places_left / is_tied.count(),
            Ties::RowOrder => is_tied.double().cumulative_sum().at_most(places_left).double(),
        };
        Self { rows, distances, is_tied, counted: is_tied.select(part, 1.0), smallest }
    }
}
