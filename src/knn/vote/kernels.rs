//! How a neighbour's weight falls with its distance. The kernels that change with K are those of R's kknn
//! (Hechenbichler and Schliep 2004; Samworth 2012).

use statrs::function::erf::erfc_inv;

use super::{
    targets::LabeledNeighbor,
    ties::{TieRange, tied_with_first},
};
use crate::knn::settings::{Voting, Weights};

/// One weighting, for one K.
#[derive(Debug)]
pub(crate) enum Kernel {
    /// The same for every K.
    Fixed(FixedKernel),
    /// A function of the distance as a share of the (K+1)-th row's, and of the number given.
    Bandwidth(fn(f64, f64) -> f64, f64),
    /// For each i from 0 to K, the weight of the first i ranks together.
    ByRank(Vec<f64>),
    /// With this nugget. It starts from uniform weights, and needs the neighbours' offsets.
    Kriging(f64),
}

/// Weights that do not depend on K, so that running sums serve every K.
#[derive(Debug, Clone, Copy)]
pub(crate) enum FixedKernel {
    Uniform,
    Inverse,
    InverseSquare,
    /// With this temperature.
    Softmax(f64),
}

impl Kernel {
    pub fn new(voting: &Voting, k: usize, dimensions: usize) -> Self {
        let by_rank = |total: &dyn Fn(f64) -> f64| Self::ByRank((0..=k).map(|i| total(i as f64)).collect());
        let k = k as f64;
        let half = dimensions as f64 / 2.0;
        match voting.weights {
            Weights::Uniform => Self::Fixed(FixedKernel::Uniform),
            Weights::Distance => Self::Fixed(FixedKernel::Inverse),
            Weights::InverseSquare => Self::Fixed(FixedKernel::InverseSquare),
            Weights::Softmax => Self::Fixed(FixedKernel::Softmax(voting.temperature.unwrap_or(0.07))),
            Weights::Kriging => Self::Kriging(voting.nugget.unwrap_or(1.0)),
            Weights::Triangular => Self::Bandwidth(|u, _| 1.0 - u, 0.0),
            Weights::Epanechnikov => Self::Bandwidth(|u, _| 1.0 - u * u, 0.0),
            Weights::Gaussian => Self::Bandwidth(|u, z| libm::exp(-0.5 * z * z * u * u), two_sided_z(1.0 / (k + 1.0))),
            Weights::Rank => by_rank(&|i| i * (2.0 * k + 1.0 - i) / 2.0),
            Weights::Optimal => by_rank(&|i| i * (1.0 + half - half * libm::pow(i / k, 1.0 / half))),
        }
    }

    /// Whether it reads the distance to the (K+1)-th row.
    pub fn reads_next(&self) -> bool {
        matches!(self, Self::Bandwidth(..))
    }

    /// Writes the weight of each neighbour up to the cut's end, for all its rows.
    pub(super) fn weigh(&self, neighbors: &[LabeledNeighbor], cut: TieRange, to: &mut Vec<f64>) {
        let fixed = if let Self::Fixed(fixed) = self { *fixed } else { FixedKernel::Uniform };
        fixed.weigh(&neighbors[..cut.end], to);
        match *self {
            Self::Fixed(_) | Self::Kriging(_) => {}
            Self::Bandwidth(shape, number) => by_bandwidth(neighbors, cut, to, |u| shape(u, number)),
            Self::ByRank(ref totals) => by_rank(neighbors, cut, totals, to),
        }
    }
}

impl FixedKernel {
    /// Writes each neighbour's weight, for all its rows.
    pub(super) fn weigh(self, neighbors: &[LabeledNeighbor], to: &mut Vec<f64>) {
        let nearest = neighbors[0].distance;
        let all = neighbors.iter().map(|it| (f64::from(it.rows), it.distance));
        to.clear();
        // Relative to the nearest, so that no weight overflows.
        match self {
            Self::Uniform => to.extend(all.map(|(rows, _)| rows)),
            Self::Inverse | Self::InverseSquare if nearest == 0.0 => {
                to.extend(all.map(|(rows, distance)| if distance == 0.0 { rows } else { 0.0 }));
            }
            Self::Softmax(temperature) => {
                to.extend(all.map(|(rows, distance)| rows * libm::exp((nearest - distance) / temperature)))
            }
            Self::Inverse => to.extend(all.map(|(rows, distance)| rows * (nearest / distance))),
            Self::InverseSquare => {
                to.extend(all.map(|(rows, distance)| rows * (nearest / distance) * (nearest / distance)))
            }
        }
    }
}

/// Rows that tie with the (K+1)-th are at exactly 1.
fn by_bandwidth(neighbors: &[LabeledNeighbor], cut: TieRange, weights: &mut [f64], shape: impl Fn(f64) -> f64) {
    let next = neighbors.get(cut.end).filter(|_| cut.share == 1.0);
    let bandwidth = next.unwrap_or(&neighbors[cut.end - 1]).distance;
    let (inner, outer) = weights.split_at_mut(next.map_or(cut.start, |_| cut.end));
    inner.iter_mut().zip(neighbors).for_each(|(weight, neighbor)| *weight *= shape(neighbor.distance / bandwidth));
    outer.iter_mut().for_each(|weight| *weight *= shape(1.0));
}

/// Rows that tie take the mean weight of the ranks that they fill.
fn by_rank(neighbors: &[LabeledNeighbor], cut: TieRange, totals: &[f64], weights: &mut [f64]) {
    let mut start = 0;
    let mut filled = 0;
    while start < cut.end {
        let (end, last) = if start < cut.start {
            let end = start + tied_with_first(neighbors[start..cut.start].iter().map(|it| it.distance));
            (end, filled + neighbors[start..end].iter().map(|it| it.rows as usize).sum::<usize>())
        } else {
            (cut.end, totals.len() - 1)
        };
        let mean = (totals[last] - totals[filled]) / (last - filled) as f64;
        weights[start..end].iter_mut().for_each(|weight| *weight *= mean);
        start = end;
        filled = last;
    }
}

/// How many standard deviations from the mean leave this share of a normal distribution in the two tails.
fn two_sided_z(tails: f64) -> f64 {
    std::f64::consts::SQRT_2 * erfc_inv(tails)
}
