//! A fitted preprocessor and its additive models, as nodes that take all rows at once.

use super::{inputs::Inputs, tensor::Tensor};
use crate::knn::preprocess::{
    AdditiveModel, Basis, LearningTable, NeuralProjection, NumberScale, Preprocessor, ScalingCurve,
};

impl<'g> Inputs<'g> {
    /// The numbers that distances are taken between, if there are any.
    pub fn coordinates(&self, preprocessor: &Preprocessor) -> Option<Tensor<'g>> {
        let Preprocessor { numbers, effects, projection, embedding, kept_coordinates, .. } = preprocessor;
        if let Some(embedding) = embedding {
            let kept = self.scaled(&numbers[numbers.len() - kept_coordinates..]);
            return Some(self.graph.concat(&[vec![self.embedded(embedding)], kept].concat(), 1));
        }
        let mut parts = self.scaled(numbers);
        parts.extend(effects.iter().map(|scale| {
            let by_code = (0..self.codes[scale.feature] as u32).map(|code| scale.apply(code));
            self.graph.vector(by_code).take(self.features[scale.feature]).column()
        }));
        let scaled = (!parts.is_empty()).then(|| self.graph.concat(&parts, 1))?;
        Some(projection.as_ref().map_or(scaled, |it| {
            let axes = self.graph.matrix(it.means.len(), it.axes.len(), |column, axis| it.axes[axis][column]);
            (scaled - self.graph.vector(it.means.iter().copied())).dot(axes)
        }))
    }

    /// The codes that match or differ, as doubles, if there are any.
    pub fn match_codes(&self, preprocessor: &Preprocessor) -> Option<Tensor<'g>> {
        let categories = preprocessor.categories.iter().map(|scale| self.features[scale.feature].double().column());
        let levels = preprocessor.levels.iter().map(|scale| {
            let value = self.features[scale.feature];
            let matches = value.missing().select(scale.fill, value).equals(self.graph.vector(scale.values.clone()));
            // An unseen value gets -1.
            (matches.double() * self.graph.vector((1..=scale.values.len()).map(|it| it as f64))).sum().column() - 1.0
        });
        let has_codes = !preprocessor.mismatches().is_empty();
        has_codes.then(|| self.graph.concat(&categories.chain(levels).collect::<Vec<_>>(), 1))
    }

    /// Of shape `[N, 1]` for a regression, and else each class's probability.
    pub fn additive(&self, model: &AdditiveModel, classes: usize) -> Tensor<'g> {
        let scores = self.sum_of_tables(&model.intercepts, &model.tables);
        if classes == 0 {
            return scores * model.unit;
        }
        let is_binary = model.classes.len() == 2;
        let logits = if is_binary { self.graph.concat(&[self.for_each_row(&[0.0]), scores], 1) } else { scores };
        let odds = (logits - logits.largest().column()).exp();
        let places =
            self.graph.matrix(model.classes.len(), classes, |i, class| (model.classes[i] == class as u32).into());
        (odds / odds.sum().column()).dot(places)
    }

    /// A matrix for each feature, or for each coordinate that has a curve.
    fn scaled(&self, scales: &[NumberScale]) -> Vec<Tensor<'g>> {
        let scale = |scales: &[NumberScale]| {
            let each = |field: fn(&NumberScale) -> f64| self.graph.vector(scales.iter().map(field));
            let first = &scales[0];
            let values = self.features[first.feature].slice(first.coordinate..first.coordinate + scales.len());
            let filled = values.missing().select(each(|it| it.fill), values);
            let curved = first.curve.as_ref().map_or(filled, |curve| along_curve(curve, filled));
            (curved - each(|it| it.centre)) * each(|it| it.factor)
        };
        scales.chunk_by(|a, b| a.feature == b.feature && a.curve.is_none() && b.curve.is_none()).map(scale).collect()
    }

    fn embedded(&self, network: &NeuralProjection) -> Tensor<'g> {
        let NeuralProjection { tables, biases, weights } = network;
        let (units, outputs) = (biases.len(), network.dimensions() - 1);
        let excess = tables.iter().filter_map(|table| self.excess(&table.basis));
        let excess = excess.fold(self.for_each_row(&[0.0]), |sum, it| sum + it) / (tables.len().max(1) as f64).sqrt();
        if outputs == 0 {
            return excess;
        }
        let start: Vec<f64> = biases.iter().map(|&bias| bias.into()).chain((0..outputs).map(|_| 0.0)).collect();
        let sums = self.sum_of_tables(&start, tables);
        let last_layer = self.graph.matrix(units, outputs, |unit, output| weights[unit * outputs + output].into());
        let coordinates = sums.slice(units..units + outputs) + sums.slice(0..units).max(0.0).dot(last_layer);
        self.graph.concat(&[coordinates, excess], 1).clamp(-1e30, 1e30).rounded_to_float()
    }

    fn sum_of_tables(&self, start: &[f64], tables: &[LearningTable]) -> Tensor<'g> {
        tables.iter().fold(self.for_each_row(start), |sum, table| sum + self.table(table, start.len()))
    }

    fn table(&self, LearningTable { basis, cells }: &LearningTable, width: usize) -> Tensor<'g> {
        let graph = self.graph;
        let cell = |row: usize, column: usize| f64::from(cells[row * width + column]);
        match basis {
            Basis::Knots { scale, knots } => {
                // A piecewise linear function is its first value plus a ramp for each piece.
                let value = soft_clip(self.scaled(std::slice::from_ref(scale))[0]);
                let starts = graph.vector(knots.windows(2).map(|piece| piece[0]));
                let lengths = graph.vector(knots.windows(2).map(|piece| piece[1] - piece[0]));
                let ramps = ((value - starts) / lengths).clamp(0.0, 1.0).rounded_to_float();
                let rises =
                    graph.matrix(knots.len() - 1, width, |row, column| cell(row + 1, column) - cell(row, column));
                ramps.dot(rises) + graph.vector((0..width).map(|column| cell(0, column)))
            }
            Basis::Levels { feature, row_of, rows } => {
                let row = |code: usize| row_of.get(code).map_or(rows - 1, |&row| row as usize);
                let by_code = graph.matrix(self.codes[*feature], width, |code, column| cell(row(code), column));
                by_code.take(self.features[*feature])
            }
            Basis::IsMissing { feature } => graph
                .matrix(2, width, cell)
                .take(self.features[*feature].take_columns(graph.index(0)).missing().integer()),
        }
    }

    /// What [`Basis::excess`] gives.
    fn excess(&self, basis: &Basis) -> Option<Tensor<'g>> {
        let Basis::Knots { scale, knots } = basis else { return None };
        let z = self.scaled(std::slice::from_ref(scale))[0];
        let clipped = soft_clip(z);
        let edge = clipped.clamp(knots[0], knots[knots.len() - 1]);
        let unclipped = edge / (edge.squared() / -9.0 + 1.0).max(1e-300).sqrt();
        Some(edge.equals(clipped).select(0.0, (z - unclipped).abs()))
    }
}

fn soft_clip(z: Tensor) -> Tensor {
    z / (z.squared() / 9.0 + 1.0).sqrt()
}

/// What [`ScalingCurve::at`] gives for a column.
fn along_curve<'g>(curve: &ScalingCurve, x: Tensor<'g>) -> Tensor<'g> {
    match *curve {
        ScalingCurve::Rank(ref all) => {
            let last = (all.len() - 1) as f64;
            let quantiles = x.graph.vector(all.clone());
            let [below, up_to] = [quantiles.below(x), quantiles.at_most(x)].map(|it| it.count().column());
            let next = below.clamp(1.0, last);
            let [low, high] = [next - 1.0, next].map(|index| quantiles.take(index.integer()));
            let rank = up_to.above(below).select((below + up_to - 1.0) / 2.0, next - (high - x) / (high - low));
            x.at_most(all[0]).select(0.0, x.at_least(all[all.len() - 1]).select(1.0, rank / last))
        }
        ScalingCurve::Power { centre, factor, power } => {
            let z = (x - centre) * factor;
            let log = (z.abs() + 1.0).ln();
            let size = |power: f64| if power.abs() < 1e-12 { log } else { ((log * power).exp() - 1.0) / power };
            z.below(0.0).select(size(2.0 - power) * -1.0, size(power))
        }
    }
}
