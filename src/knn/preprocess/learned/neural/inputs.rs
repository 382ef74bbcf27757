//! Encodes rows for the neural projection.

use std::ops::Range;

use crate::{
    basics::algebra::{Matrix, View, dot, with_wide_vectors},
    data::sample::Features,
    knn::preprocess::learned::{
        AdditiveModel,
        table::{Basis, LearningTable, Place},
    },
};

/// The most numbers that the network sees piece by piece, and the most values of a category that it tells apart.
const MOST_CURVES: usize = 48;
const MOST_LEVELS: usize = 32;

/// The rows as the learners see them: centred columns, each of which is a function of one feature.
pub struct NetworkInputs {
    pub rows: usize,
    /// For each table of the additive model, the place of each row.
    places: Vec<Vec<Place>>,
    /// For each table of the additive model: its columns, and their values in each of its rows.
    pub groups: Vec<Range<usize>>,
    encodings: Vec<Matrix<f32>>,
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
            rows: rows.len(),
            places,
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
            let start = inputs.width();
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
            inputs
                .encodings
                .push(Matrix::from_fn(basis.rows(), columns.len(), |row, j| (columns[j][row] * weight) as f32));
            inputs.groups.push(start..start + columns.len());
            inputs.linear.extend(plain.clone().map(|input| (input, 1.0 / weight)));
            inputs.plain.extend(plain);
        }
        // Together the effects spread half as far as the plain columns.
        let balance = 0.5 * (plain_variance / (dot(&sizes, &sizes) + 1e-12)).sqrt();
        inputs.linear.extend(effects.into_iter().map(|(input, factor)| (input, factor * balance)));

        inputs
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.groups.last().map_or(0, |group| group.end)
    }

    /// Some of the columns, each times a factor, for the first so many rows.
    pub fn columns(&self, picked: &[(usize, f64)], rows: usize) -> Matrix<f64> {
        let table_of = |&(input, _): &(usize, f64)| self.groups.partition_point(|group| group.end <= input);
        let tables: Vec<usize> = picked.iter().map(table_of).collect();
        Matrix::from_fn(rows, picked.len(), |i, j| {
            let (input, factor) = picked[j];
            let (row, part) = self.places[tables[j]][i];
            let at = |row: u32| self.encodings[tables[j]].row(row as usize)[input - self.groups[tables[j]].start];
            f64::from(at(row) + part * (at(row + 1) - at(row))) * factor
        })
    }

    /// For each table: the product of its columns with their rows of `weights`, in each of its rows.
    pub fn tables(&self, weights: &Matrix<f32>) -> Vec<Matrix<f32>> {
        let table =
            |(encoding, group): (&Matrix<f32>, &Range<usize>)| encoding.view().times(weights.part(group.clone()));
        self.encodings.iter().zip(&self.groups).map(table).collect()
    }

    /// The product of these rows with `weights`. A row lies between two rows of each table, and needs no others.
    pub fn times<const N: usize>(&self, rows: &[u32], weights: &Matrix<f32>) -> Vec<[f32; N]> {
        let mut sums = vec![[0.0; N]; rows.len()];
        for (table, places) in self.tables(weights).iter().zip(&self.places) {
            let table = table.cells.as_chunks::<N>().0;
            with_wide_vectors(
                #[inline(always)]
                || {
                    for (to, &row) in sums.iter_mut().zip(rows) {
                        let (at, part) = places[row as usize];
                        let [own, next] = [table[at as usize], table[at as usize + 1]];
                        (0..N).for_each(|j| to[j] += own[j] + part * (next[j] - own[j]));
                    }
                },
            );
        }
        sums
    }

    /// The gradient with respect to those weights, from that with respect to the product.
    pub fn gradient<const N: usize>(&self, rows: &[u32], on_sums: &[[f32; N]]) -> Vec<f32> {
        let mut on_weights = Vec::with_capacity(self.width() * N);
        for (encoding, places) in self.encodings.iter().zip(&self.places) {
            let mut on_table = vec![[0.0; N]; encoding.rows];
            with_wide_vectors(
                #[inline(always)]
                || {
                    for (&from, &row) in on_sums.iter().zip(rows) {
                        let (at, part) = places[row as usize];
                        for (to, share) in on_table[at as usize..][..2].iter_mut().zip([1.0 - part, part]) {
                            (0..N).for_each(|j| to[j] += share * from[j]);
                        }
                    }
                },
            );
            on_weights.extend(encoding.view().transposed().times(View::of_rows(on_table.as_flattened(), N)).cells);
        }
        on_weights
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        basics::Random,
        data::sample::{Column, TargetColumn},
        knn::preprocess::learned::SubsampleTarget,
    };

    #[test]
    fn products_through_the_tables_equal_those_of_the_columns() {
        let mut random = Random::new(0, "inputs");
        let rows: Vec<u32> = (0..90).collect();
        let mut normal = |count: usize| -> Vec<f64> { (0..count).map(|_| random.normal()).collect() };
        let with_missing = normal(90).into_iter().map(|x| if x > 1.0 { f64::NAN } else { x }).collect();
        let codes = rows.iter().map(|row| row % 4).collect();
        let features = Features {
            columns: vec![Column::Numbers(normal(90)), Column::Numbers(with_missing), Column::Categories(codes)],
        };
        let target = SubsampleTarget::of(&TargetColumn::Values(normal(90)).into(), &rows, None);
        let bases = (0..3).flat_map(|feature| Basis::of(&features, feature, &rows, 5, None)).collect();
        let inputs = NetworkInputs::new(&AdditiveModel::fit(bases, &features, &rows, &target), &features, &rows);

        let all: Vec<(usize, f64)> = (0..inputs.width()).map(|input| (input, 1.0)).collect();
        let dense = inputs.columns(&all, 90);
        let [weights, on_sums] = [inputs.width(), 90].map(|rows| Matrix { rows, columns: 3, cells: normal(3 * rows) });
        let narrow = |it: &Matrix<f64>| Matrix::from_fn(it.rows, 3, |i, j| it.row(i)[j] as f32);
        let are_close = |found: &[f32], wanted: Matrix<f64>| {
            assert_eq!(found.len(), wanted.cells.len());
            assert!(found.iter().zip(wanted.cells).all(|(&found, wanted)| (f64::from(found) - wanted).abs() < 1e-4));
        };
        are_close(inputs.times::<3>(&rows, &narrow(&weights)).as_flattened(), dense.view().times(weights.view()));
        let gradient = inputs.gradient::<3>(&rows, narrow(&on_sums).cells.as_chunks().0);
        are_close(&gradient, dense.view().transposed().times(on_sums.view()));
    }
}
