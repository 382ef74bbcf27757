//! The targets behind each point. Thousands of equal rows vote as one, less those that a fold holds out.

use std::sync::{Arc, OnceLock};

use crate::{
    neighbors::{Fold, FoldMask, Neighbor, Query, UniqueRows},
    sample::Sample,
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
    /// For each large point whose rows disagree, by point: its rows of each class, or its sum of targets.
    totals: Vec<(u32, Vec<(f64, u32)>)>,
    unique: Arc<UniqueRows>,
    mask: Option<Arc<FoldMask<'a>>>,
    /// Whether adjusted values are kept within bounds.
    pub(crate) is_bounded: bool,
    /// For each repeat and class (or sign of a value: below 0, 0, above), the folds of its rows, rising. Few votings ever ask.
    class_folds: OnceLock<Vec<Vec<Vec<u32>>>>,
}

/// Up to so many rows are as quickly listed as summed.
const FEW: usize = 8;

impl<'a> TrainingTargets<'a> {
    /// `unique` groups the sample's rows. With a mask, each fold knows only the rows that it trains on.
    pub fn new(sample: Sample, unique: Arc<UniqueRows>, mask: Option<Arc<FoldMask<'a>>>) -> Self {
        let (classes, positive) = (sample.target.classes(), sample.target.positive());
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
                totals.push((point, total(of_point().collect(), classes)));
            }
            f64::NAN
        };
        let common = (0..unique.count() as u32).map(common_value).collect();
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
            class_folds: OnceLock::new(),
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
        for neighbor in query.neighbors {
            match detail {
                Detail::Totals if common(neighbor).is_nan() => self.label_mixed(query.fold, neighbor, to),
                Detail::Totals => to.push(whole(neighbor, 0)),
                Detail::Rows(most) => {
                    let trains_on =
                        |&&row: &&u32| self.mask.as_ref().is_none_or(|mask| mask.trains_on(query.fold, row));
                    let rows = self.unique.positions(neighbor.point).iter().filter(trains_on);
                    to.extend(rows.take(most).map(|&row| self.one_row(neighbor, row)));
                }
            }
        }
    }

    #[inline]
    fn one_row(&self, neighbor: &Neighbor, position: u32) -> LabeledNeighbor {
        LabeledNeighbor { distance: neighbor.distance, target: self.values[position as usize], rows: 1, position }
    }

    /// Equal rows with different targets: lists the training rows or subtracts the held-out ones, whichever are fewer.
    fn label_mixed(&self, fold: Fold, neighbor: &Neighbor, to: &mut Vec<LabeledNeighbor>) {
        let (rows, held_out) = match &self.mask {
            Some(mask) => mask.held_out(fold, neighbor.point),
            None => (self.unique.positions(neighbor.point), 0..0),
        };
        let totals = self.totals.binary_search_by_key(&neighbor.point, |entry| entry.0).map(|at| &self.totals[at].1);
        let Some(totals) = totals.ok().filter(|_| neighbor.rows as usize > held_out.len()) else {
            let train = rows[..held_out.start].iter().chain(&rows[held_out.end..]);
            return to.extend(train.map(|&row| self.one_row(neighbor, row)));
        };
        let held_out = rows[held_out].iter().map(|&row| self.values[row as usize]);
        let labeled = |target, rows| LabeledNeighbor { distance: neighbor.distance, target, rows, position: 0 };
        if self.classes == 0 {
            return to.push(labeled((totals[0].0 - held_out.sum::<f64>()) / f64::from(neighbor.rows), neighbor.rows));
        }
        let mut left = totals.clone();
        held_out.for_each(|class| left[totals.partition_point(|total| total.0 < class)].1 -= 1);
        to.extend(left.into_iter().filter(|total| total.1 > 0).map(|(class, rows)| labeled(class, rows)));
    }

    /// Regression: the value with the sign that all of the fold's training rows share, if they share one.
    pub(super) fn with_common_sign(&self, fold: Fold, value: f64) -> f64 {
        if self.class_count(fold, if value < 0.0 { 0 } else { 2 }) == 0 { 0.0 } else { value }
    }

    /// How many rows of the class the fold trains on.
    pub(super) fn class_count(&self, fold: Fold, class: usize) -> usize {
        let by_class = |fold_of: &Vec<u32>| {
            let mut by_class = vec![Vec::new(); self.classes.max(3)];
            let class = |value: f64| {
                if self.classes > 0 { value as usize } else { usize::from(value >= 0.0) + usize::from(value > 0.0) }
            };
            self.values.iter().zip(fold_of).for_each(|(&value, &fold)| by_class[class(value)].push(fold));
            by_class.iter_mut().for_each(|folds| folds.sort_unstable());
            by_class
        };
        let by_repeat = self.class_folds.get_or_init(|| match &self.mask {
            Some(mask) => mask.folds.repeats.iter().map(by_class).collect(),
            None => vec![by_class(&vec![u32::MAX; self.values.len()])],
        });
        let folds = &by_repeat[if self.mask.is_some() { fold.repeat as usize } else { 0 }][class];
        folds.len() - (folds.partition_point(|&it| it <= fold.index) - folds.partition_point(|&it| it < fold.index))
    }
}

fn total(mut values: Vec<f64>, classes: usize) -> Vec<(f64, u32)> {
    values.sort_unstable_by(f64::total_cmp);
    if classes == 0 {
        return vec![(values.iter().sum(), values.len() as u32)];
    }
    values.chunk_by(|a, b| a == b).map(|class| (class[0], class.len() as u32)).collect()
}
