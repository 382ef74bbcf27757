//! The size of the squares by which new places are told from known ones.

use super::MANY_GROUPS;
use crate::{
    assess::stats::{evenly_spaced, quantile, round_down, sorted},
    data::{dataset::Coordinates, split::counts_of},
};

/// About so many squares span the places.
const ACROSS: f64 = 8.0;
/// Where the places lie in clusters, so many smaller sizes are tried.
const SMALLER_SIZES: usize = 3;

/// The largest round side that gives many squares. If none does, the places are a few sites, which stay whole.
pub fn side_of_squares(coordinates: &Coordinates) -> Option<f64> {
    let known = coordinates.points.iter().copied().filter(|point| !point[0].is_nan());
    let some = Coordinates { points: evenly_spaced(&known.collect::<Vec<_>>(), 5000), ..coordinates.clone() };
    let [east, north] = [0, 1].map(|axis| sorted(some.points.iter().map(|point| point[axis])));
    let units = coordinates.unit_lengths(*north.get(north.len() / 2)?);
    let span = |ascending: &[f64]| quantile(ascending, 0.98) - quantile(ascending, 0.02);
    let extent = f64::max(span(&east) * units[0], span(&north) * units[1]);
    let first = Some(round_down(extent / ACROSS)).filter(|side| side.is_normal())?;
    let mut sides = std::iter::successors(Some(first), |side| Some(round_down(side * 0.9))).take(1 + SMALLER_SIZES);
    Some(sides.find(|&side| counts_of(&some.squares(side)).len() >= MANY_GROUPS).unwrap_or(first))
}
