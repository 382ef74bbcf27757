//! Builds the tree: places the points, orders them into leaves, and encloses each node in a box.

use crate::{
    basics::{algebra::Axes, parallel},
    data::sample::gather,
    knn::search::{
        index::{
            aligned::Aligned,
            bound::{Bound, IndexNorm},
            order::{Coordinates, LEAF, NodeSplit, caps, halfway, place_codes},
            sampling::evenly_spaced,
        },
        points::Points,
    },
};

#[derive(Debug)]
pub struct Tree {
    pub(super) coordinate_map: CoordinateMap,
    /// The point in each slot. Slots count through the leaves.
    pub points: Vec<u32>,
    /// For each slot, how far rounding may have moved a distance from its point.
    pub(super) rounding_errors: Vec<f64>,
    leaves: Aligned<f32>,
    /// The lowest and highest value in each column of each node. Node i has children 2i and 2i + 1.
    pub(super) boxes: Vec<[f32; 2]>,
    pub(super) splits: Vec<NodeSplit>,
}

/// Turns points into the tree's coordinates: the numbers, then the categories.
#[derive(Debug)]
pub(super) struct CoordinateMap {
    pub bound: Bound,
    /// A rotation changes no Euclidean distance, and makes boxes fit slanted data.
    axes: Option<Axes>,
    /// How many number columns are read before a leaf may be given up. Axes put those that tell most first.
    pub leading: usize,
    /// The most that each column's difference counts for.
    pub caps: Vec<f32>,
}

const ROWS_PER_TASK: usize = 1024;

impl CoordinateMap {
    fn new(bound: Bound, points: &Points, ids: &[u32]) -> Self {
        let width = bound.width();
        let rotates = bound.norm == IndexNorm::L2 && (2..=64).contains(&width) && ids.len() >= 1500;
        let axes = rotates.then(|| Axes::find(bound.place_all(points, &evenly_spaced(ids, 512)), width, width, 6));
        let leading = if axes.is_some() && width > 12 { 2 * width / 3 } else { width };
        Self { caps: caps(width, &bound.mismatches), bound, axes, leading }
    }

    #[inline(always)]
    pub(super) fn width(&self) -> usize {
        self.caps.len()
    }

    /// The points' coordinates, and for each how far rounding may have moved a distance from it.
    pub(super) fn place(&self, points: &Points, ids: &[u32]) -> (Vec<f32>, Vec<f64>) {
        let numbers = self.bound.width();
        let width = self.width();
        let mut cells = vec![0.0; ids.len() * width];
        let mut rounding_errors = vec![0.0; ids.len()];
        let place_task = |((cells, rounding_errors), ids): ((&mut [f32], &mut [f64]), &[u32])| {
            let mut placed = self.bound.place_all(points, ids);
            if let Some(axes) = &self.axes {
                placed = axes.project(&placed);
            }
            for (i, row) in cells.chunks_exact_mut(width).enumerate() {
                let exact = &placed[i * numbers..][..numbers];
                row.iter_mut().zip(exact).for_each(|(to, &from)| *to = from as f32);
                place_codes(points.codes(ids[i]), &mut row[numbers..]);
                // Rounding moves a point by half an epsilon of its length. Another point is no longer than
                // this one plus their distance, whose part is in the lower bound's factor. The rest is to spare.
                rounding_errors[i] = self.bound.norm.length(exact) * 2.0 * f64::from(f32::EPSILON) + 1e-30;
            }
        };
        let tasks = cells.chunks_mut(ROWS_PER_TASK * width).zip(rounding_errors.chunks_mut(ROWS_PER_TASK));
        parallel::map(tasks.zip(ids.chunks(ROWS_PER_TASK)), place_task);
        (cells, rounding_errors)
    }
}

/// By halves, so that it vectorises.
#[inline]
fn least(mut column: [f32; LEAF]) -> f32 {
    for half in [16, 8, 4, 2, 1] {
        for i in 0..half {
            column[i] = std::hint::select_unpredictable(column[i] < column[i + half], column[i], column[i + half]);
        }
    }
    column[0]
}

impl Tree {
    pub(in crate::knn::search::index) fn new(bound: Bound, points: &Points, ids: &[u32]) -> Self {
        let coordinate_map = CoordinateMap::new(bound, points, ids);
        let width = coordinate_map.width();
        let (cells, rounding_errors) = coordinate_map.place(points, ids);
        let (order, splits) = Coordinates { cells: &cells, caps: &coordinate_map.caps }.reorder();
        let mut leaves = Aligned::zeros(splits.len() * width * LEAF);
        parallel::map_in_tasks(
            64,
            leaves.as_chunks_mut::<LEAF>().0.chunks_mut(width).zip(order.chunks(LEAF)),
            |(leaf, rows)| {
                // A last leaf that is not full repeats its rows, which leaves its box as it is.
                for (slot, &row) in (0..LEAF).zip(rows.iter().cycle()) {
                    leaf.iter_mut().zip(&cells[row as usize * width..]).for_each(|(column, &x)| column[slot] = x);
                }
            },
        );
        let boxes = vec![[0.0; 2]; 2 * splits.len().next_power_of_two() * width];
        let points = gather(ids, &order);
        let mut tree =
            Self { coordinate_map, points, rounding_errors: gather(&rounding_errors, &order), leaves, boxes, splits };
        tree.enclose(1, 0, tree.splits.len());
        tree
    }

    /// For points that have been given their slots' numbers.
    pub fn number_by_slot(&mut self) {
        self.coordinate_map.bound.renumber(&mut self.points);
    }

    /// A leaf's columns.
    #[inline(always)]
    pub(super) fn leaf(&self, leaf: usize) -> &[[f32; LEAF]] {
        &self.leaves.as_chunks().0[leaf * self.coordinate_map.width()..][..self.coordinate_map.width()]
    }

    fn enclose(&mut self, node: usize, start: usize, end: usize) {
        let width = self.coordinate_map.width();
        if end - start == 1 {
            for j in 0..width {
                let column = self.leaf(start)[j];
                self.boxes[node * width + j] = [least(column), -least(column.map(|x| -x))];
            }
            return;
        }
        self.enclose(2 * node, start, halfway(start, end));
        self.enclose(2 * node + 1, halfway(start, end), end);
        for j in 0..width {
            let (low, high) = (self.boxes[2 * node * width + j], self.boxes[(2 * node + 1) * width + j]);
            self.boxes[node * width + j] = [low[0].min(high[0]), low[1].max(high[1])];
        }
    }

    pub(super) fn home_leaf(&self, row: &[f32]) -> u32 {
        let (mut start, mut end) = (0, self.splits.len());
        while end - start > 1 {
            let half = halfway(start, end);
            let split = self.splits[half];
            (start, end) =
                std::hint::select_unpredictable(row[split.column as usize] < split.value, (start, half), (half, end));
        }
        start as u32
    }
}
