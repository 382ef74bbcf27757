//! Encodes rows for the neural projection.

use std::ops::Range;

use super::{
    AdditiveModel,
    table::{Basis, LearningTable, Place, add_at},
};
use crate::{
    basics::algebra::{Matrix, dot},
    data::sample::Features,
};

/// The most numbers that the network sees piece by piece, and the most values of a category that it tells apart.
const MOST_CURVES: usize = 48;
const MOST_LEVELS: usize = 32;

/// The rows as the learners see them: centred columns, each of which is a function of one feature.
pub struct NetworkInputs {
    pub cells: Matrix<f32>,
    /// For each table of the additive model: its columns, and their values in each of its rows.
    pub groups: Vec<Range<usize>>,
    pub encodings: Vec<Matrix<f64>>,
    /// The columns that hold a number itself, or a category's value.
    pub plain: Vec<usize>,
    /// The columns of the linear map, with factors: those at their own scale, and the additive effects.
    pub linear: Vec<(usize, f64)>,
}

impl NetworkInputs {
    pub fn new(additive: &AdditiveModel, features: &Features, rows: &[u32]) -> Self {
        let tables = &additive.tables;
        let outputs = additive.intercepts.len();
        let of_table = |table: &LearningTable| rows.iter().map(|&row| table.basis.place(features, row)).collect();
        let places: Vec<Vec<Place>> = tables.iter().map(of_table).collect();
        // How many rows lie at each row of a table.
        let counts_of = |(table, places): (&LearningTable, &Vec<Place>)| {
            let mut counts = vec![0.0; table.basis.rows()];
            for &(row, part) in places {
                counts[row as usize] += 1.0 - f64::from(part);
                counts[row as usize + 1] += f64::from(part);
            }
            counts
        };
        let counts: Vec<Vec<f64>> = tables.iter().zip(&places).map(counts_of).collect();
        let size = |(table, counts): (&LearningTable, &Vec<f64>)| {
            let squares = table.cells.chunks(outputs).map(|effects| effects.iter().map(|&it| f64::from(it * it)).sum());
            (dot(counts, &squares.collect::<Vec<f64>>()) / rows.len() as f64).sqrt()
        };
        let sizes: Vec<f64> = tables.iter().zip(&counts).map(size).collect();
        let mean_size = sizes.iter().sum::<f64>() / sizes.len() as f64 + 1e-12;

        let mut inputs = Self {
            cells: Matrix::default(),
            groups: Vec::new(),
            encodings: Vec::new(),
            plain: Vec::new(),
            linear: Vec::new(),
        };
        let mut plain_variance = 0.0;
        let mut effects = Vec::new();
        for (i, LearningTable { basis, cells }) in tables.iter().enumerate() {
            let counts = &counts[i];
            let by_row = |value: &dyn Fn(usize) -> f64| (0..basis.rows()).map(value).collect::<Vec<f64>>();
            let mut columns: Vec<Vec<f64>> = match basis {
                Basis::Knots { knots, .. } => vec![knots.clone()],
                Basis::IsMissing { .. } | Basis::Levels { .. } => {
                    let common = (0..basis.rows().min(MOST_LEVELS)).filter(|&level| level == 0 || counts[level] >= 3.0);
                    common.map(|level| by_row(&|row| f64::from(row == level))).collect()
                }
            };
            // A feature starts with a weight by the root of its effect's size.
            let start = inputs.groups.last().map_or(0, |group| group.end);
            let weight = ((sizes[i] / mean_size + 0.1) / 1.1).sqrt();
            let plain = start..start + columns.len();
            let is_curve = matches!(basis, Basis::Knots { .. })
                && sizes.iter().filter(|&&other| other > sizes[i]).count() < MOST_CURVES;
            columns.extend(
                (1..basis.rows())
                    .filter(|_| is_curve && basis.rows() > 2)
                    .map(|knot| by_row(&|row| f64::from(row >= knot))),
            );
            if outputs == 1 {
                effects.push((start + columns.len(), 1.0 / weight));
                columns.push(by_row(&|row| cells[row].into()));
            }
            for (input, column) in (start..).zip(&mut columns) {
                let mean = dot(column, counts) / rows.len() as f64;
                column.iter_mut().for_each(|cell| *cell -= mean);
                let variance =
                    column.iter().zip(counts).map(|(cell, count)| cell * cell * count).sum::<f64>() / rows.len() as f64;
                plain_variance += if plain.contains(&input) { variance } else { 0.0 };
            }
            inputs.encodings.push(Matrix::from_fn(basis.rows(), columns.len(), |row, j| columns[j][row] * weight));
            inputs.groups.push(start..start + columns.len());
            inputs.linear.extend(plain.clone().map(|input| (input, 1.0 / weight)));
            inputs.plain.extend(plain);
        }
        // Together the effects spread half as far as the plain columns.
        let balance = 0.5 * (plain_variance / (dot(&sizes, &sizes) + 1e-12)).sqrt();
        inputs.linear.extend(effects.into_iter().map(|(input, factor)| (input, factor * balance)));

        let mut row = vec![0.0; inputs.groups.last().map_or(0, |group| group.end)];
        inputs.cells.rows = rows.len();
        inputs.cells.columns = row.len();
        for i in 0..rows.len() {
            row.fill(0.0);
            for ((encoding, group), places) in inputs.encodings.iter().zip(&inputs.groups).zip(&places) {
                add_at(&encoding.cells, places[i], &mut row[group.clone()]);
            }
            inputs.cells.cells.extend(row.iter().map(|&cell| cell as f32));
        }
        inputs
    }
}
