//! The targets behind each point. Thousands of equal rows vote as one, less those that a fold hides.

use super::{Detail, Voter};
use crate::{
    sample::Sample,
    search::{Near, Points, Seats, View},
};

#[derive(Debug)]
pub(crate) struct Electorate {
    pub classes: usize,
    pub positive: Option<u32>,
    /// By position.
    pub values: Vec<f64>,
    /// By point: the value that all its rows share, or NaN.
    agreed: Vec<f64>,
    /// For each large point whose rows disagree, by point: its rows of each class, or its sum of targets.
    totals: Vec<(u32, Vec<(f64, u32)>)>,
}

/// Up to so many rows are as quickly listed as summed.
const FEW: usize = 8;

impl Electorate {
    /// `points` holds the sample's rows.
    pub fn new(sample: Sample, points: &Points) -> Self {
        let values: Vec<f64> = sample.rows.iter().map(|&row| sample.target.of(row)).collect();
        let mut electorate = Self {
            classes: sample.target.classes(),
            positive: sample.target.positive(),
            values,
            agreed: Vec::new(),
            totals: Vec::new(),
        };
        electorate.agreed.reserve_exact(points.count());
        for point in 0..points.count() as u32 {
            if let [position] = *points.members(point) {
                electorate.agreed.push(electorate.values[position as usize]);
                continue;
            }
            let mut values = points.members(point).iter().map(|&position| electorate.values[position as usize]);
            let first = values.clone().next().unwrap_or(f64::NAN);
            if values.len() > FEW && values.clone().any(|value| value != first) {
                electorate.totals.push((point, totals(values.clone().collect(), electorate.classes)));
            }
            electorate.agreed.push(if values.all(|value| value == first) { first } else { f64::NAN });
        }
        electorate
    }

    /// The target that all of a point's rows share, if they do.
    #[inline]
    pub fn agreed(&self, point: u32) -> Option<f64> {
        Some(self.agreed[point as usize]).filter(|value| !value.is_nan())
    }

    /// Appends the voters for these neighbours. `seen` is the fold that is held out, if one is.
    pub fn voters(
        &self,
        points: &Points,
        seen: Option<(&Seats, View)>,
        neighbors: &[Near],
        detail: Detail,
        to: &mut Vec<Voter>,
    ) {
        let agreed = |near: &Near| self.agreed[near.point as usize];
        let as_one =
            |near: &Near, position| Voter { distance: near.distance, value: agreed(near), rows: near.rows, position };
        if detail == Detail::Totals {
            let (start, mut all_agree) = (to.len(), true);
            to.extend(neighbors.iter().map(|near| {
                all_agree &= !agreed(near).is_nan();
                as_one(near, 0)
            }));
            if all_agree {
                return;
            }
            to.truncate(start);
        } else if points.are_distinct() {
            return to.extend(neighbors.iter().map(|near| as_one(near, points.first_row(near.point))));
        }
        for near in neighbors {
            match detail {
                Detail::Totals if agreed(near).is_nan() => self.mixed(points, seen, near, to),
                Detail::Totals => to.push(as_one(near, 0)),
                Detail::Rows(most) => {
                    let is_seen = |&&row: &&u32| seen.is_none_or(|(seats, view)| seats.sees(view, row));
                    to.extend(
                        points.members(near.point).iter().filter(is_seen).take(most).map(|&row| self.single(near, row)),
                    );
                }
            }
        }
    }

    #[inline]
    fn single(&self, near: &Near, position: u32) -> Voter {
        Voter { distance: near.distance, value: self.values[position as usize], rows: 1, position }
    }

    /// Equal rows with different targets: whichever is shorter, list those seen or subtract those hidden.
    fn mixed(&self, points: &Points, seen: Option<(&Seats, View)>, near: &Near, to: &mut Vec<Voter>) {
        let (rows, hidden) = match seen {
            Some((seats, view)) => (seats.by_fold(view.repeat, near.point), seats.hidden(view, near.point)),
            None => (points.members(near.point), 0..0),
        };
        let totals = self.totals.binary_search_by_key(&near.point, |entry| entry.0).map(|at| &self.totals[at].1);
        let Some(totals) = totals.ok().filter(|_| near.rows as usize > hidden.len()) else {
            return to
                .extend(rows[..hidden.start].iter().chain(&rows[hidden.end..]).map(|&row| self.single(near, row)));
        };
        let hidden = rows[hidden].iter().map(|&row| self.values[row as usize]);
        let voter = |value, rows| Voter { distance: near.distance, value, rows, position: 0 };
        if self.classes == 0 {
            return to.push(voter((totals[0].0 - hidden.sum::<f64>()) / f64::from(near.rows), near.rows));
        }
        let mut left = totals.clone();
        hidden.for_each(|class| left[totals.partition_point(|total| total.0 < class)].1 -= 1);
        to.extend(left.into_iter().filter(|total| total.1 > 0).map(|(class, rows)| voter(class, rows)));
    }
}

fn totals(mut values: Vec<f64>, classes: usize) -> Vec<(f64, u32)> {
    values.sort_unstable_by(f64::total_cmp);
    if classes == 0 {
        return vec![(values.iter().sum(), values.len() as u32)];
    }
    values.chunk_by(|a, b| a == b).map(|class| (class[0], class.len() as u32)).collect()
}
