//! What a distance is made of.

use std::sync::Arc;

use rayon::prelude::*;

use super::Points;
use crate::scaler::{LeaveOneOutScaler, Scaler};

/// How the columns' differences make one distance.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Norm {
    /// The root of the sum of squares.
    Euclidean,
    /// The sum of sizes.
    Manhattan,
    /// The largest size.
    Chebyshev,
    /// The p-th root of the sum of p-th powers, for a p of at least 1.
    Minkowski(f64),
    /// Half the sum of squares, between rows that are centred, scaled and divided by their lengths.
    Cosine,
}

impl Norm {
    /// The distance between two values of a category that is one 0/1 column per value.
    pub fn one_hot_gap(self) -> f64 {
        match self {
            Self::Euclidean | Self::Cosine => std::f64::consts::SQRT_2,
            Self::Manhattan => 2.0,
            Self::Chebyshev => 1.0,
            Self::Minkowski(p) => libm::pow(2.0, 1.0 / p),
        }
    }
}

/// One way to measure: what a fold, or a final model, learned.
#[derive(Debug, Clone, Copy)]
pub struct Ruler<'a> {
    /// How the differences add up.
    pub norm: Norm,
    /// For each number column, the value of a missing cell.
    pub fills: &'a [f64],
    /// Under cosine, for each number column, the value from which directions are taken. Otherwise unused.
    pub centres: &'a [f64],
    /// For each number column, what a difference is multiplied by. None is negative.
    pub factors: &'a [f64],
    /// For each category column, the difference that a mismatch makes.
    pub gaps: &'a [f64],
}

/// Rulers of one norm over the same columns: one for each fold of each repeat, or just one.
#[derive(Debug, Clone)]
pub struct Rulers {
    pub(super) norm: Norm,
    count: usize,
    /// Number columns, padded with zeros to fours like the points.
    stride: usize,
    categories: usize,
    /// The first ruler's alone, for as long as all agree.
    fills: Vec<f64>,
    centres: Vec<f64>,
    factors: Vec<f64>,
    gaps: Vec<f64>,
    /// With this, the tables hold only the first ruler.
    one_out: Option<Arc<Vec<LeaveOneOutScaler>>>,
}

const RULERS_PER_TASK: usize = 256;

impl Rulers {
    /// Just this ruler.
    pub fn one(ruler: Ruler) -> Self {
        let [fills, centres, factors, gaps] = Default::default();
        let (stride, categories) = (ruler.factors.len().next_multiple_of(4), ruler.gaps.len());
        let mut rulers =
            Self { norm: ruler.norm, count: 0, stride, categories, fills, centres, factors, gaps, one_out: None };
        rulers.push(ruler);
        rulers
    }

    /// Adds the next ruler, which has the first one's norm.
    pub fn push(&mut self, ruler: Ruler) {
        push_row(&mut self.fills, ruler.fills, self.stride, self.count);
        push_row(&mut self.centres, ruler.centres, self.stride, self.count);
        push_row(&mut self.factors, ruler.factors, self.stride, self.count);
        push_row(&mut self.gaps, ruler.gaps, self.categories, self.count);
        self.count += 1;
    }

    /// A ruler for each of the points, with the norm and the gaps of `like`.
    pub(crate) fn leaving_out(points: &Points, like: Ruler, learner: Vec<LeaveOneOutScaler>) -> Self {
        let one_out: Option<Arc<Vec<LeaveOneOutScaler>>> = Some(Arc::new(learner));
        let draft = Self { one_out: one_out.clone(), ..Self::one(like) };
        Self { count: points.count(), one_out, ..Self::one(draft.nth(0, points, &mut Vec::new())) }
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub(super) fn first(&self) -> Ruler<'_> {
        self.tabled(0)
    }

    /// The ruler of the view with this number, in which `query` is asked. It may be made in `room`.
    #[inline]
    pub(crate) fn of_view<'a>(
        &'a self,
        view: usize,
        queries: &Points,
        query: u32,
        room: &'a mut Vec<f64>,
    ) -> Ruler<'a> {
        let Some(learner) = &self.one_out else { return self.tabled(view) };
        room.resize(4 * self.stride, 0.0);
        let (fills, rest) = room.split_at_mut(self.stride);
        let (centres, rest) = rest.split_at_mut(self.stride);
        let (factors, row) = rest.split_at_mut(self.stride);
        queries.read(query, row);
        for (j, column) in learner.iter().enumerate() {
            Scaler { fill: fills[j], centre: centres[j], factor: factors[j] } = column.without(row[j]);
        }
        Ruler { fills, centres, factors, ..self.first() }
    }

    /// Any of the [`Rulers::count`] rulers, in no set order.
    pub(super) fn nth<'a>(&'a self, index: usize, points: &Points, room: &'a mut Vec<f64>) -> Ruler<'a> {
        self.of_view(index, points, index as u32, room)
    }

    /// Adds every ruler to a copy of `start`, and joins the copies.
    pub(super) fn summarise<T: Clone + Send + Sync>(
        &self,
        points: &Points,
        start: T,
        add: impl Fn(&mut T, Ruler) + Sync,
        join: impl Fn(T, T) -> T + Sync + Send,
    ) -> T {
        let summarise_from = |first: usize| {
            let (mut summary, mut room) = (start.clone(), Vec::new());
            (first..self.count.min(first + RULERS_PER_TASK))
                .for_each(|i| add(&mut summary, self.nth(i, points, &mut room)));
            summary
        };
        (0..self.count).into_par_iter().step_by(RULERS_PER_TASK).map(summarise_from).reduce_with(join).unwrap_or(start)
    }

    #[inline]
    fn tabled(&self, index: usize) -> Ruler<'_> {
        Ruler {
            norm: self.norm,
            fills: row(&self.fills, self.stride, index),
            centres: row(&self.centres, self.stride, index),
            factors: row(&self.factors, self.stride, index),
            gaps: row(&self.gaps, self.categories, index),
        }
    }
}

fn push_row(table: &mut Vec<f64>, values: &[f64], stride: usize, count: usize) {
    if count > 0 && table.len() == stride {
        if table[..values.len()] == *values {
            return;
        }
        *table = table.repeat(count);
    }
    table.extend(values);
    table.resize((count + 1) * stride, 0.0);
}

#[inline]
fn row(table: &[f64], stride: usize, index: usize) -> &[f64] {
    if table.len() == stride { table } else { &table[index * stride..][..stride] }
}
