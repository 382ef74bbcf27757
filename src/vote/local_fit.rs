//! Weights that allow for the target's slope among the neighbours.
//!
//! A ridge regression on the neighbours, read off at the query, is a weighted sum of their targets. Those
//! weights depend on the neighbours' places alone, so one set serves values and every class alike.

use crate::{
    basics::algebra::{Matrix, add_scaled, dot, solve},
    settings::Adjustment,
};

/// Replaces the neighbours' weights by those of the fit. Their sum stays positive, but is not kept.
///
/// Row i of `offsets` leads from the query to neighbour i. The fit minimises the weighted squared errors, plus
/// the squared slope times a penalty: a multiple of the weighted squared offsets' sum, over `k`.
/// `design` is working memory.
pub(super) fn adjust(
    adjustment: Adjustment,
    k: usize,
    offsets: &Matrix<f64>,
    design: &mut Matrix<f64>,
    weights: &mut [f64],
) {
    let penalty = match adjustment {
        Adjustment::None => return,
        Adjustment::Linear => 0.2,
        Adjustment::Damped => 2.0,
    };
    let roots: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
    let width = offsets.columns;
    (design.rows, design.columns) = (roots.len(), width);
    design.cells.clear();
    roots.iter().enumerate().for_each(|(i, root)| design.cells.extend(offsets.row(i).iter().map(|cell| cell * root)));
    let penalty = penalty * dot(&design.cells, &design.cells) / k as f64;
    // Copies of the query show no slope, and rows too far to measure no usable one.
    if !(1e-250..1e250).contains(&penalty) {
        return;
    }
    // The same answer comes from the neighbours' products or from the columns'; the fewer are quicker.
    let by_neighbors = roots.len() < width;
    let side = if by_neighbors { design.view() } else { design.view().transposed() };
    let mut products = side.times(side.transposed());
    products.cells.iter_mut().step_by(products.columns + 1).for_each(|cell| *cell += penalty);
    if by_neighbors {
        weights.copy_from_slice(&roots);
        solve(&mut products, weights);
        weights.iter_mut().zip(&roots).for_each(|(weight, root)| *weight *= root * penalty);
    } else {
        let mut lean = vec![0.0; width];
        roots.iter().enumerate().for_each(|(i, &root)| add_scaled(&mut lean, root, design.row(i)));
        solve(&mut products, &mut lean);
        weights.iter_mut().enumerate().for_each(|(i, weight)| *weight *= 1.0 - dot(&lean, offsets.row(i)));
    }
}
