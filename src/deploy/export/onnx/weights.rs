//! The neighbours' weights: the kernel, kriging and the local fit, as [`crate::knn::vote`] has them.

use super::{neighbors::Neighbors, tensor::Tensor};
use crate::knn::{
    neighbors::TIE,
    settings::{Settings, Weights},
    vote::{FixedKernel, Kernel, MOST_SOLVED},
};

/// The weights that all targets share. `offsets` gives the neighbours' offsets, over so many `dimensions`.
pub fn shared<'g>(
    neighbors: &Neighbors<'g>,
    settings: &Settings,
    dimensions: usize,
    offsets: impl FnOnce() -> Tensor<'g>,
) -> Tensor<'g> {
    let &Neighbors { distances, is_tied, counted, smallest, .. } = neighbors;
    let graph = distances.graph;
    let nearest = smallest.at(0);
    let inverse = || nearest.equals(0.0).select(distances.equals(0.0).double(), nearest / distances);
    let kernel = match Kernel::new(&settings.voting, settings.k, dimensions) {
        Kernel::Fixed(FixedKernel::Uniform) => return counted,
        Kernel::Kriging(nugget) => return kriged(counted, offsets(), nugget),
        Kernel::Fixed(FixedKernel::Inverse) => inverse(),
        Kernel::Fixed(FixedKernel::InverseSquare) => inverse().squared(),
        Kernel::Fixed(FixedKernel::Softmax(temperature)) => ((nearest - distances) / temperature).exp(),
        Kernel::Bandwidth(_, z) => {
            // Rows that tie with the (K+1)-th are at exactly 1.
            let is_at_edge = is_tied & distances.size().at_least(smallest.size());
            let relative = is_at_edge.select(1.0, distances / smallest.largest());
            match settings.voting.weights {
                Weights::Triangular => graph.scalar(1.0) - relative,
                Weights::Epanechnikov => graph.scalar(1.0) - relative.squared(),
                _ => (relative.squared() * (-0.5 * z * z)).exp(),
            }
        }
        Kernel::ByRank(totals) => {
            // Rows that tie take the mean weight of the ranks that they fill.
            let lead = distances.column() - smallest.slice(0..settings.k);
            let tolerance = distances.column() * TIE;
            let [before, through] = [lead.above(tolerance), lead.at_least(tolerance * -1.0)].map(Tensor::count);
            let totals = graph.vector(totals);
            (totals.take(through.integer()) - totals.take(before.integer())) / (through - before)
        }
    };
    let weights = kernel * counted;
    weights.sum().equals(0.0).select(counted, weights)
}

fn kriged<'g>(counted: Tensor<'g>, offsets: Tensor<'g>, nugget: f64) -> Tensor<'g> {
    let graph = counted.graph;
    let lengths = offsets.squared().sum().sqrt();
    let scale = (counted * lengths).sum() / counted.sum();
    let weigh = || {
        let apart = (offsets.with_axis(1) - offsets).squared().sum().sqrt();
        let identity = counted.identity_matrix();
        let is_counted = counted.above(0.0);
        let system = lengths.column() + lengths - apart + identity * is_counted.select(scale * nugget / counted, 0.0);
        // Neighbours whose weight is negative are left out, until none is.
        let solution = graph.repeat(graph.index(MOST_SOLVED + 1), &[is_counted.double()], |_, last| {
            let is_active = last[0].above(0.0);
            let solution = solve((is_active.column() & is_active).select(system, identity), is_active.double());
            (Some(solution.smallest().below(0.0)), vec![solution])
        })[0];
        solution.sum().above(0.0).select(solution, counted)
    };
    let is_small = counted.size().at_most(graph.index(MOST_SOLVED));
    graph.only_if(is_small & scale.at_least(1e-150) & scale.below(1e150), weigh, counted)
}

/// The weights of a ridge regression on the neighbours, read off at the query. The same answer comes from the products
/// of the neighbours or of the columns; the fewer are quicker.
pub fn locally_fitted<'g>(weights: Tensor<'g>, offsets: Tensor<'g>, penalty: f64, by_neighbors: bool) -> Tensor<'g> {
    let roots = weights.sqrt();
    let design = offsets * roots.column();
    let penalty = design.squared().sum().sum() * penalty;
    let fit = || {
        if by_neighbors {
            return roots * solve(design.dot(design.transposed()) + roots.identity_matrix() * penalty, roots) * penalty;
        }
        let moments = (design.transposed() * roots).sum();
        let gradient = solve(design.transposed().dot(design) + moments.identity_matrix() * penalty, moments);
        weights - weights * (offsets * gradient).sum()
    };
    weights.graph.only_if(penalty.at_least(1e-250) & penalty.below(1e250), fit, weights)
}

/// Gauss-Jordan elimination, as ONNX has no solver. The matrix is positive definite, so no rows are swapped.
fn solve<'g>(matrix: Tensor<'g>, right_side: Tensor<'g>) -> Tensor<'g> {
    let graph = matrix.graph;
    let (size, identity) = (right_side.size(), right_side.identity_matrix());
    let reduced = graph.repeat(size, &[graph.concat(&[matrix, right_side.column()], 1)], |pivot, system| {
        let row = system[0].take(pivot);
        let factors = system[0].take_columns(pivot) - identity.take(pivot);
        (None, vec![system[0] - factors.column() * (row / row.take(pivot))])
    });
    reduced[0].take_columns(size)
}
