//! Under cosine: each point's direction as a middle ruler sees it, and how far another ruler can turn it.
//!
//! A ruler makes of a row the vector `ρv + δ`, where `v` is the middle ruler's, `ρ` the ratios of their factors
//! and `δ` the step between their centres. If that moves `v` by the share `t` of its length, it turns it by at
//! most `asin t`. The chord between two directions then shrinks by no more than both their turns.

use rayon::prelude::*;

use super::bound::narrow;
use crate::{
    basics::algebra::dot,
    search::{Points, Ruler, Rulers},
};

#[derive(Debug, Clone)]
pub(super) struct Sphere {
    middle: Rulers,
    /// `None` if there is only one ruler.
    drift: Option<Drift>,
    /// The points that can turn far more than the rest, as they lie near the centre. They are on every shortlist.
    pub strays: Vec<u32>,
    /// The most that any other point turns.
    turn: f64,
    /// The least that a point's mismatch in a category is scaled by.
    pub least_reciprocal: f64,
}

/// The most by which any ruler differs from the middle one.
#[derive(Debug, Clone)]
struct Drift {
    /// For each column, the largest size of `ρ - 1`.
    stretches: Vec<f64>,
    /// For each column, the farthest that another fill moves a missing cell.
    refills: Vec<f64>,
    /// The greatest length of `δ`.
    shift: f64,
}

const MOST_STRAYS: usize = 32;

impl Sphere {
    pub fn new(points: &Points, ids: &[u32], rulers: &Rulers) -> Self {
        let [fills, centres, factors] = middle(rulers, points);
        let middle = Ruler { fills: &fills, centres: &centres, factors: &factors, ..rulers.first() };
        let drift = (rulers.count() > 1).then(|| Drift::new(middle, rulers, points));
        let mut sphere =
            Self { middle: Rulers::one(middle), drift, strays: Vec::new(), turn: 0.0, least_reciprocal: 0.0 };
        if sphere.drift.is_none() && points.categories == 0 {
            return sphere;
        }
        let room = || vec![0.0; 2 * points.width];
        let survey = |room: &mut Vec<f64>, &id: &u32| (sphere.survey(points, id, room), id);
        let mut surveyed: Vec<_> = ids.par_iter().with_min_len(256).map_init(room, survey).collect();
        sphere.least_reciprocal = surveyed.iter().map(|((_, reciprocal), _)| *reciprocal).fold(f64::MAX, f64::min);
        let rank = MOST_STRAYS.min(ids.len() / 8);
        let (most_turned, &mut ((usual, _), _), _) =
            surveyed.select_nth_unstable_by(rank, |a, b| b.0.0.total_cmp(&a.0.0));
        sphere.turn = usual;
        for &((turn, _), id) in &*most_turned {
            if turn > 1.25 * usual {
                sphere.strays.push(id);
            } else {
                sphere.turn = sphere.turn.max(turn);
            }
        }
        sphere.strays.sort_unstable();
        sphere
    }

    /// The numbers, and if there are categories one more: the length of their part.
    pub fn width(points: &Points) -> usize {
        points.width + usize::from(points.categories > 0)
    }

    /// Writes a point's direction. A row without one lies at the origin, and so is nearer than it is.
    #[inline]
    pub fn place(&self, points: &Points, id: u32, to: &mut [f64]) {
        let middle = self.middle.first();
        let reciprocal = middle.locate(points, id, to).reciprocal;
        to[points.width..].fill(reciprocal * middle.one_hot_square().sqrt());
    }

    /// What a chord from this query is to be multiplied by, and what is then to be taken from it.
    pub fn allowance(&self, queries: &Points, query: u32) -> (f64, f64) {
        if self.drift.is_none() && queries.categories == 0 {
            return (1.0, 0.0);
        }
        let (turn, reciprocal) = self.survey(queries, query, &mut vec![0.0; 2 * queries.width]);
        let is_longer = queries.categories > 0 && reciprocal < self.least_reciprocal;
        (if is_longer { (reciprocal / self.least_reciprocal).sqrt() } else { 1.0 }, turn + self.turn)
    }

    /// The longest chord by which a ruler moves the point's direction, and 1 over the point's length.
    fn survey(&self, points: &Points, id: u32, room: &mut [f64]) -> (f64, f64) {
        let (moves, cells) = room.split_at_mut(points.width);
        let reciprocal = self.middle.first().locate(points, id, moves).reciprocal;
        let Some(drift) = &self.drift else { return (0.0, reciprocal) };
        moves.iter_mut().zip(&drift.stretches).for_each(|(x, stretch)| *x = x.abs() * stretch);
        if points.has_gaps {
            points.read(id, cells);
            let missing = moves.iter_mut().zip(&drift.refills).zip(&*cells).filter(|cell| cell.1.is_nan());
            missing.for_each(|((x, refill), _)| *x += refill * reciprocal);
        }
        let share = dot(moves, moves).sqrt() + drift.shift * reciprocal;
        // No two directions are more than 2 apart.
        (if reciprocal > 0.0 && share < 0.9 { share * (1.0 + share * share) } else { 2.0 }, reciprocal)
    }
}

/// Each column's median fill, centre and factor among some of the rulers.
fn middle(rulers: &Rulers, points: &Points) -> [Vec<f64>; 3] {
    let parts = |i: usize| {
        let room = &mut Vec::new();
        let Ruler { fills, centres, factors, .. } = rulers.nth(i, points, room);
        [fills, centres, factors].map(Vec::from)
    };
    let some: Vec<_> = (0..rulers.count()).step_by(rulers.count().div_ceil(15)).map(parts).collect();
    std::array::from_fn(|part| {
        let median = |j: usize| super::bound::middle(some.iter().map(|parts| parts[part][j]).collect());
        (0..some[0][part].len()).map(median).collect()
    })
}

impl Drift {
    fn new(middle: Ruler, rulers: &Rulers, points: &Points) -> Self {
        let width = middle.factors.len();
        let none = Self { stretches: vec![0.0; width], refills: vec![0.0; width], shift: 0.0 };
        rulers.summarise(points, none, |drift, ruler| drift.cover(middle, ruler), Self::join)
    }

    fn cover(&mut self, middle: Ruler, ruler: Ruler) {
        // The bound on the categories' part holds only if they weigh the same under every ruler.
        let mut square = if ruler.gaps == middle.gaps { 0.0 } else { f64::INFINITY };
        for (j, &factor) in ruler.factors.iter().enumerate() {
            // The padding's factors are all 0, and `max` passes over their NaN.
            self.stretches[j] = self.stretches[j].max((factor / middle.factors[j] - 1.0).abs());
            self.refills[j] = self.refills[j].max(((ruler.fills[j] - middle.fills[j]) * factor).abs());
            square += ((ruler.centres[j] - middle.centres[j]) * factor).powi(2);
        }
        self.shift = self.shift.max(square.sqrt());
    }

    fn join(mut self, other: Self) -> Self {
        narrow(&mut self.stretches, &other.stretches, f64::max);
        narrow(&mut self.refills, &other.refills, f64::max);
        Self { shift: self.shift.max(other.shift), ..self }
    }
}
