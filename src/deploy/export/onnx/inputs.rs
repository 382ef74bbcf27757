//! The graph's inputs, and the features that they become: what the schema does for a table.

use std::{collections::BTreeMap, f64::consts::TAU};

use super::{graph::Graph, proto::Element, tensor::Tensor};
use crate::data::dataset::{Feature, Kind, Schema, Storage, USUALLY_MISSING, VectorKind, location};

/// The features of `N` rows.
pub struct Inputs<'g> {
    pub graph: &'g Graph,
    /// `N`.
    pub rows: Tensor<'g>,
    /// By feature: doubles of shape `[N, coordinates]` with NaN where missing, or codes of shape `[N]`.
    pub features: Vec<Tensor<'g>>,
    /// By feature: a category's number of codes. The last is that of an unseen value.
    pub codes: Vec<usize>,
}

impl<'g> Inputs<'g> {
    pub fn new(graph: &'g Graph, schema: &Schema) -> Self {
        let features: Vec<_> = schema.features.iter().map(|it| feature(graph, schema, it)).collect();
        let codes = schema.features.iter().map(|it| it.kind.categories().map_or(0, |it| it.codes() + 1)).collect();
        Self { graph, rows: features[0].rows(), features, codes }
    }

    /// These numbers for every row.
    pub fn for_each_row(&self, values: &[f64]) -> Tensor<'g> {
        self.graph.numbers(&[1, values.len()], values).repeated(self.rows)
    }
}

fn feature<'g>(graph: &'g Graph, schema: &Schema, feature: &Feature) -> Tensor<'g> {
    let source = |index: usize| self::feature(graph, schema, &feature.sources()[index]);
    let strings = || graph.input(&feature.name, Element::String, None);
    let na = feature.na_values(&schema.spelling);
    match &feature.kind {
        Kind::Number(_) => {
            let given = graph.input(&feature.name, Element::Double, None).column();
            na.numbers.iter().fold(given, |values, &code| values.equals(code).select(f64::NAN, values))
        }
        Kind::Date(_) | Kind::LocalTime(_) => graph.input(&feature.name, Element::Double, None).column(),
        Kind::Ordered(levels) => {
            let rank =
                strings().look_up(spellings(levels.0.iter().map(String::as_str)).into_iter(), -1).double().column();
            rank.below(0.0).select(f64::NAN, rank)
        }
        Kind::Category(categories) => {
            let mut codes = spellings(categories.values.iter());
            let words = USUALLY_MISSING.into_iter().chain(na.words.iter().map(String::as_str));
            // Without a missing value in training, that code is the unseen value's.
            for word in words.filter(|word| na.among_labels(word)) {
                codes.entry(word.to_owned()).or_insert(categories.missing_code().into());
            }
            strings().look_up(codes.into_iter(), categories.codes() as i64)
        }
        Kind::Vector(VectorKind::Cyclic(cyclic)) => {
            let [sin, cos] = sin_cos(source(0), cyclic.period);
            graph.concat(&[cos, sin], 1) * cyclic.period / TAU
        }
        Kind::Vector(VectorKind::Location(_)) => {
            let (north, east) = (source(0), source(1));
            let is_zero = north.equals(0.0) & east.equals(0.0);
            let is_missing = if location::zero_is_missing(feature) { east.missing() | is_zero } else { east.missing() };
            let ([up, out], [y, x]) = (sin_cos(north, 360.0), sin_cos(east, 360.0));
            is_missing.select(f64::NAN, graph.concat(&[out * x, out * y, up], 1) * location::RADIUS)
        }
        Kind::Vector(VectorKind::Embedding(_)) => {
            let Storage::Vectors(width) = feature.kind.storage() else { unreachable!("it is a vector") };
            graph.input(&feature.name, Element::Float, Some(width)).double()
        }
        Kind::Vector(VectorKind::Sparse(_)) | Kind::Text(_) | Kind::Series(_) => unreachable!("these were refused"),
    }
}

/// Each label's index. A whole number may also end in `.0`, as a column with gaps does in pandas.
fn spellings<'a>(labels: impl Iterator<Item = &'a str> + Clone) -> BTreeMap<String, i64> {
    let whole = labels.clone().zip(0..).filter(|(label, _)| label.parse::<i64>().is_ok());
    let exact = labels.map(str::to_owned).zip(0..);
    whole.map(|(label, index)| (format!("{label}.0"), index)).chain(exact).collect()
}

/// Not every runtime has `Cos` for doubles.
fn sin_cos(value: Tensor, period: f64) -> [Tensor; 2] {
    let angle = value.remainder(period) / period * TAU;
    [angle.sin(), (angle + TAU / 4.0).sin()]
}
