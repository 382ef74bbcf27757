//! Weights that allow for the target's gradient among the neighbours.
//!
//! A ridge regression on the neighbours, read off at the query, is a weighted sum of their targets. Those
//! weights depend on the neighbours' offsets alone, so one set serves values and every class alike.

use crate::basics::algebra::{Matrix, add_scaled, dot, solve};

/// Fits to one query's neighbours. It keeps its working memory.
#[derive(Debug, Default)]
pub(super) struct LocalFit {
    /// The offsets' products with each other, which serve every K. Without rows until they are needed.
    products: Matrix<f64>,
    design: Matrix<f64>,
    roots: Vec<f64>,
}

impl LocalFit {
    /// Prepares for another query.
    pub fn clear(&mut self) {
        self.products.rows = 0;
    }

    /// Replaces the first neighbours' weights by those of the fit. Their sum stays positive, but is not kept.
    ///
    /// The fit minimises the weighted squared errors, plus the squared gradient times `penalty` times the weighted
    /// squared offsets' sum. Row `i` of `offsets` leads from the query to neighbour `i`.
    pub fn adjust(&mut self, offsets: &Matrix<f64>, penalty: f64, weights: &mut [f64]) {
        self.roots.clear();
        self.roots.extend(weights.iter().map(|weight| weight.sqrt()));
        // The same answer comes from the neighbours' products or from the columns'; the fewer are quicker.
        if weights.len() < offsets.columns {
            self.by_neighbors(offsets, penalty, weights);
        } else {
            self.by_columns(offsets, penalty, weights);
        }
    }

    fn by_neighbors(&mut self, offsets: &Matrix<f64>, penalty: f64, weights: &mut [f64]) -> Option<()> {
        let Self { products, design, roots } = self;
        if products.rows == 0 {
            let nearest = offsets.view().top(offsets.columns);
            *products = nearest.times(nearest.transposed());
        }
        design.refill(roots.len(), roots.len(), |i| {
            let own = roots[i];
            products.row(i).iter().zip(&*roots).map(move |(cell, root)| cell * root * own)
        });
        let penalty = penalise(design, penalty)?;
        weights.copy_from_slice(roots);
        solve(design, weights);
        weights.iter_mut().zip(roots).for_each(|(weight, root)| *weight *= *root * penalty);
        Some(())
    }

    fn by_columns(&mut self, offsets: &Matrix<f64>, penalty: f64, weights: &mut [f64]) -> Option<()> {
        let Self { design, roots, .. } = self;
        design.refill(roots.len(), offsets.columns, |i| {
            let root = roots[i];
            offsets.row(i).iter().map(move |cell| cell * root)
        });
        let mut products = design.view().transposed().times(design.view());
        penalise(&mut products, penalty)?;
        let mut solution = vec![0.0; offsets.columns];
        roots.iter().enumerate().for_each(|(i, &root)| add_scaled(&mut solution, root, design.row(i)));
        solve(&mut products, &mut solution);
        weights.iter_mut().enumerate().for_each(|(i, weight)| *weight *= 1.0 - dot(&solution, offsets.row(i)));
        Some(())
    }
}

/// Adds this share of the diagonal's sum to the diagonal, and returns what it added.
///
/// `None` where there is no gradient to fit: among copies of the query, or rows too far to measure.
fn penalise(products: &mut Matrix<f64>, share: f64) -> Option<f64> {
    let penalty = share * products.cells.iter().step_by(products.columns + 1).sum::<f64>();
    products.cells.iter_mut().step_by(products.columns + 1).for_each(|cell| *cell += penalty);
    (1e-250..1e250).contains(&penalty).then_some(penalty)
}
