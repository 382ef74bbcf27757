//! The targets behind each point. Thousands of equal rows vote as one, less those that a fold holds out.

use std::sync::{Arc, OnceLock};

use super::totals::{Total, Totals};
use crate::{
    data::sample::{Costs, Sample},
    knn::neighbors::{Fold, FoldMask, Neighbor, Query, UniqueRows},
};

/// Some training rows at one distance that vote alike.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct LabeledNeighbor {
    pub distance: f64,
    /// Their class's index, or their mean target.
    pub target: f64,
    /// Their mean sample weight.
    pub weight: f64,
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

/// One target of the rows that are searched.
#[derive(Debug)]
pub struct TrainingTargets<'a> {
    classes: usize,
    pub(super) positive: Option<u32>,
    pub(super) costs: Costs,
    /// By position.
    values: Vec<f64>,
    /// By position, unless all rows count alike. It is 0 where this target is missing.
    weights: Option<Vec<f64>>,
    /// By point: the value that all its rows share along with their weight, or NaN.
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
    /// One for each of the sample's targets. `unique` groups its rows. With a mask, each fold knows only the rows that
    /// it trains on.
    pub fn each(sample: Sample, unique: &Arc<UniqueRows>, mask: Option<&Arc<FoldMask<'a>>>) -> Vec<Self> {
        (0..sample.target.columns.len())
            .map(|column| Self::new(sample, column, unique.clone(), mask.cloned()))
            .collect()
    }

    fn new(sample: Sample, column: usize, unique: Arc<UniqueRows>, mask: Option<Arc<FoldMask<'a>>>) -> Self {
        let target = &sample.target.columns[column];
        let classes = target.classes();
        let values: Vec<f64> = sample.rows.iter().map(|&row| target.of(row)).collect();
        let weights = sample.target.weights_of(column, sample.rows);
        let weight = |position: u32| weights.as_ref().map_or(1.0, |weights| weights[position as usize]);
        let mut totals = Vec::new();
        let common_value = |point: u32| {
            let positions = unique.positions(point);
            let of_point = || positions.iter().map(|&position| values[position as usize]);
            let first = values[positions[0] as usize];
            let are_alike =
                |&position: &u32| values[position as usize] == first && weight(position) == weight(positions[0]);
            if positions[1..].iter().all(are_alike) {
                return first;
            }
            if positions.len() > FEW {
                let class = |value: f64| if classes > 0 { value as u32 } else { 0 };
                let rows = of_point().zip(positions).map(|(value, &position)| (class(value), value, position));
                totals.push((point, Totals::new(rows.collect(), weight, mask.as_ref().map(|mask| mask.folds))));
            }
            f64::NAN
        };
        let common = (0..unique.count_with_groups() as u32).map(common_value).collect();
        Self {
            classes,
            positive: target.positive(),
            costs: target.costs().clone(),
            values,
            weights,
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

    /// Whether its rows count unequally.
    pub(super) fn is_weighted(&self) -> bool {
        self.weights.is_some()
    }

    fn weight(&self, position: u32) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[position as usize])
    }

    /// Writes the query's neighbours with their targets, nearest first.
    pub(super) fn label(&self, query: &Query, detail: Detail, to: &mut Vec<LabeledNeighbor>) {
        let weight = |point: u32| self.weights.as_ref().map_or(1.0, |it| it[self.unique.positions(point)[0] as usize]);
        let common = |neighbor: &Neighbor| self.common[neighbor.point as usize];
        let whole = |neighbor: &Neighbor, position| LabeledNeighbor {
            distance: neighbor.distance,
            target: common(neighbor),
            weight: weight(neighbor.point),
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
            weight: self.weight(position),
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
        let mut in_fold: Vec<Total> = totals.in_fold(fold).collect();
        for row in left_out {
            let (value, weight) = (self.values[row as usize], self.weight(row));
            let class = if self.classes > 0 { value as u32 } else { 0 };
            let at = in_fold.partition_point(|it| it.class < class);
            in_fold[at] = in_fold[at].without(&Total { class, rows: 1, weight, sum: weight * value });
        }
        let labeled = |Total { class, rows, weight, sum }: Total| LabeledNeighbor {
            distance: neighbor.distance,
            target: if self.classes > 0 || weight == 0.0 { class.into() } else { sum / weight },
            weight: weight / f64::from(rows),
            rows,
            position: 0,
        };
        to.extend(in_fold.into_iter().filter(|total| total.rows > 0).map(labeled));
    }

    /// Regression: the value with the sign that all of the fold's training rows share, if they share one.
    pub(super) fn with_common_sign(&self, fold: Fold, value: f64) -> f64 {
        if self.class_totals().of_class(fold, if value < 0.0 { 0 } else { 2 }).rows == 0 { 0.0 } else { value }
    }

    /// The weight of the class's rows that the fold trains on. Without sample weights, that is their number.
    pub(super) fn class_weight(&self, fold: Fold, class: usize) -> f64 {
        self.class_totals().of_class(fold, class as u32).weight
    }

    /// Regression: the mean of all rows that the fold trains on, or 0 if none has this target.
    pub(super) fn mean(&self, fold: Fold) -> f64 {
        let [weight, sum] =
            self.class_totals().in_fold(fold).fold([0.0; 2], |all, it| [all[0] + it.weight, all[1] + it.sum]);
        if weight > 0.0 { sum / weight } else { 0.0 }
    }

    fn class_totals(&self) -> &Totals {
        let class_of = |value: f64| {
            if self.classes > 0 { value as u32 } else { u32::from(value >= 0.0) + u32::from(value > 0.0) }
        };
        let rows =
            || self.values.iter().zip(0..).map(|(&value, position)| (class_of(value), value, position)).collect();
        let folds = self.mask.as_ref().map(|mask| mask.folds);
        self.class_totals.get_or_init(|| Totals::new(rows(), |position| self.weight(position), folds))
    }
}
