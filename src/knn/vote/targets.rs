//! The targets behind each point. Thousands of equal rows vote as one, less those that a fold holds out.

use std::sync::{Arc, OnceLock};

use super::totals::Totals;
use crate::{
    data::sample::Sample,
    knn::neighbors::{Fold, FoldMask, Neighbor, Query, UniqueRows},
};

/// Some training rows at one distance that vote alike.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct LabeledNeighbor {
    pub distance: f64,
    /// Their class's index, or their mean target.
    pub target: f64,
    pub rows: u32,
    /// With [`Detail::Rows`], the row's position among the training rows.
    pub position: u32,
}

/// How finely equal rows must be told apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// They may be one entry for each class, or one with their mean.
    Totals,
    /// Each is an entry. Only the first so many are needed.
    Rows(usize),
}

/// The targets of the rows that are searched.
#[derive(Debug)]
pub struct TrainingTargets<'a> {
    classes: usize,
    pub(super) positive: Option<u32>,
    pub(super) costs: Vec<f64>,
    /// By position.
    values: Vec<f64>,
    /// By point: the value that all its rows share, or NaN.
    common: Vec<f64>,
    /// Those of each large point whose rows disagree, by point.
    totals: Vec<(u32, Totals)>,
    unique: Arc<UniqueRows>,
    mask: Option<Arc<FoldMask<'a>>>,
    /// Whether adjusted values are kept within bounds.
    pub(crate) is_bounded: bool,
    /// Those of all rows by class, or by a value's sign (below 0, 0, above). Few votings ever ask.
    class_totals: OnceLock<Totals>,
}

/// Up to so many rows are as quickly listed as summed.
const FEW: usize = 8;

impl<'a> TrainingTargets<'a> {
    /// `unique` groups the sample's rows. With a mask, each fold knows only the rows that it trains on.
    pub fn new(sample: Sample, unique: Arc<UniqueRows>, mask: Option<Arc<FoldMask<'a>>>) -> Self {
        let classes = sample.target.classes();
        let positive = sample.target.positive();
        let values: Vec<f64> = sample.rows.iter().map(|&row| sample.target.of(row)).collect();
        let mut totals = Vec::new();
        let common_value = |point: u32| {
            let positions = unique.positions(point);
            let of_point = || positions.iter().map(|&position| values[position as usize]);
            let first = values[positions[0] as usize];
            if of_point().skip(1).all(|value| value == first) {
                return first;
            }
            if positions.len() > FEW {
                let class = |value: f64| if classes > 0 { value as u32 } else { 0 };
                let rows = of_point().zip(positions).map(|(value, &position)| (class(value), value, position));
                totals.push((point, Totals::new(rows.collect(), mask.as_ref().map(|mask| mask.folds))));
            }
            f64::NAN
        };
        let common = (0..unique.count_with_groups() as u32).map(common_value).collect();
        let costs = sample.target.costs().into();
        Self {
            classes,
            positive,
            costs,
            values,
            common,
            totals,
            unique,
            mask,
            is_bounded: true,
            class_totals: OnceLock::new(),
        }
    }

    /// The number of classes; 0 for regression.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// Writes the query's neighbours with their targets, nearest first.
    pub(super) fn label(&self, query: &Query, detail: Detail, to: &mut Vec<LabeledNeighbor>) {
        let common = |neighbor: &Neighbor| self.common[neighbor.point as usize];
        let whole = |neighbor: &Neighbor, position| LabeledNeighbor {
            distance: neighbor.distance,
            target: common(neighbor),
            rows: neighbor.rows,
            position,
        };
        to.clear();
        if detail == Detail::Totals {
            let mut all_agree = true;
            to.extend(query.neighbors.iter().map(|neighbor| {
                all_agree &= !common(neighbor).is_nan();
                whole(neighbor, 0)
            }));
            if all_agree {
                return;
            }
            to.clear();
        } else if self.unique.are_distinct() {
            return to.extend(query.neighbors.iter().map(|it| whole(it, self.unique.first_row(it.point))));
        }
        for (i, neighbor) in query.neighbors.iter().enumerate() {
            if detail == Detail::Totals && !common(neighbor).is_nan() {
                to.push(whole(neighbor, 0));
                continue;
            }
            // A tie group leaves out the rows of its points that came earlier.
            let earlier = &query.neighbors[..if (neighbor.point as usize) < self.unique.count() { 0 } else { i }];
            let members = earlier.iter().filter(|it| self.unique.tie_group(it.point) == Some(neighbor.point));
            let left_out = members.flat_map(|member| self.train_rows(query.fold, member.point));
            match (detail, self.totals.binary_search_by_key(&neighbor.point, |entry| entry.0)) {
                (Detail::Totals, Ok(at)) => self.label_totals(query.fold, neighbor, &self.totals[at].1, left_out, to),
                (Detail::Totals, Err(_)) => self.label_rows(query.fold, neighbor, left_out.collect(), usize::MAX, to),
                (Detail::Rows(most), _) => self.label_rows(query.fold, neighbor, left_out.collect(), most, to),
            }
        }
    }

    /// The positions of a point's rows that the fold trains on, rising.
    #[inline]
    fn train_rows(&self, fold: Fold, point: u32) -> impl Iterator<Item = u32> {
        let trains_on = move |&row: &u32| self.mask.as_ref().is_none_or(|mask| mask.trains_on(fold, row));
        self.unique.positions(point).iter().copied().filter(trains_on)
    }

    /// An entry for each of the first `most` rows.
    fn label_rows(
        &self,
        fold: Fold,
        it: &Neighbor,
        mut left_out: Vec<u32>,
        most: usize,
        to: &mut Vec<LabeledNeighbor>,
    ) {
        left_out.sort_unstable();
        let rows = self.train_rows(fold, it.point).filter(|row| left_out.binary_search(row).is_err());
        to.extend(rows.take(most).map(|position| LabeledNeighbor {
            distance: it.distance,
            target: self.values[position as usize],
            rows: 1,
            position,
        }));
    }

    /// An entry for each class, or one with the mean.
    fn label_totals(
        &self,
        fold: Fold,
        neighbor: &Neighbor,
        totals: &Totals,
        left_out: impl Iterator<Item = u32>,
        to: &mut Vec<LabeledNeighbor>,
    ) {
        let labeled = |target, rows| LabeledNeighbor { distance: neighbor.distance, target, rows, position: 0 };
        let left_out = left_out.map(|row| self.values[row as usize]);
        let start = to.len();
        if self.classes == 0 {
            let sum = totals.in_fold(fold).map(|total| total.sum).sum::<f64>() - left_out.sum::<f64>();
            return to.push(labeled(sum / f64::from(neighbor.rows), neighbor.rows));
        }
        to.extend(totals.in_fold(fold).map(|total| labeled(total.class.into(), total.rows)));
        for class in left_out {
            let at = start + to[start..].partition_point(|it| it.target < class);
            to[at].rows -= 1;
        }
        to.extract_if(start.., |it| it.rows == 0).for_each(drop);
    }

    /// Regression: the value with the sign that all of the fold's training rows share, if they share one.
    pub(super) fn with_common_sign(&self, fold: Fold, value: f64) -> f64 {
        if self.class_count(fold, if value < 0.0 { 0 } else { 2 }) == 0 { 0.0 } else { value }
    }

    /// How many rows of the class the fold trains on.
    pub(super) fn class_count(&self, fold: Fold, class: usize) -> usize {
        let class_of = |value: f64| {
            if self.classes > 0 { value as u32 } else { u32::from(value >= 0.0) + u32::from(value > 0.0) }
        };
        let rows = || self.values.iter().zip(0..).map(|(&value, position)| (class_of(value), 0.0, position)).collect();
        let totals = self.class_totals.get_or_init(|| Totals::new(rows(), self.mask.as_ref().map(|mask| mask.folds)));
        totals.rows(fold, class as u32) as usize
    }
}
