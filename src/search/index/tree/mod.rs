//! For few columns: a k-d tree in 32-bit floats, with wide leaves that are stored by column.

mod walk;

use rayon::prelude::*;

use super::{
    Batch, Floor, Request,
    axes::Axes,
    bound::{Bound, Shape, spread_out},
    keepers::Keepers,
    order::{Cloud, Cut, LEAF, caps, halfway, place_codes},
};
use crate::{
    sample::gather,
    search::{Points, simd::Level},
};
use walk::{GROUP, Walk};

#[derive(Debug)]
pub(super) struct Tree {
    frame: Frame,
    /// The point in each slot. Slots count through the leaves.
    pub points: Vec<u32>,
    /// For each slot, how far rounding may have moved a distance from its point.
    slacks: Vec<f64>,
    /// Each leaf's columns.
    leaves: Vec<[f32; LEAF]>,
    /// The lowest and highest value in each column of each node. Node i has children 2i and 2i + 1.
    boxes: Vec<[f32; 2]>,
    cuts: Vec<Cut>,
}

/// Turns points into the tree's coordinates: the numbers, then the categories.
#[derive(Debug)]
struct Frame {
    bound: Bound,
    /// A rotation changes no Euclidean distance, and makes boxes fit slanted data.
    axes: Option<Axes>,
    /// How many number columns are read before a leaf may be given up. Axes put those that tell most first.
    leading: usize,
    /// The most that each column's difference counts for.
    caps: Vec<f32>,
}

/// Queries are searched together if their leaves are among the same few.
const LEAVES_PER_GROUP: u32 = (GROUP / LEAF) as u32;
const ROWS_PER_TASK: usize = 1024;

impl Frame {
    fn new(bound: Bound, points: &Points, ids: &[u32]) -> Self {
        let width = bound.width();
        let rotates = bound.shape == Shape::Squares && (2..=64).contains(&width) && ids.len() >= 1500;
        let axes = rotates.then(|| Axes::find(bound.place_all(points, &spread_out(ids, 512)), width, width, 6));
        let leading = if axes.is_some() && width > 12 { 2 * width / 3 } else { width };
        Self { caps: caps(width, &bound.gaps), bound, axes, leading }
    }

    fn width(&self) -> usize {
        self.caps.len()
    }

    /// The points' coordinates, and for each how far rounding may have moved a distance from it.
    fn place(&self, points: &Points, ids: &[u32]) -> (Vec<f32>, Vec<f64>) {
        let (numbers, width) = (self.bound.width(), self.width());
        let (mut cells, mut slacks) = (vec![0.0; ids.len() * width], vec![0.0; ids.len()]);
        let place_task = |((cells, slacks), ids): ((&mut [f32], &mut [f64]), &[u32])| {
            let mut placed = self.bound.place_all(points, ids);
            if let Some(axes) = &self.axes {
                placed = axes.project(&placed);
            }
            for (i, row) in cells.chunks_exact_mut(width).enumerate() {
                let exact = &placed[i * numbers..][..numbers];
                row.iter_mut().zip(exact).for_each(|(to, &from)| *to = from as f32);
                place_codes(points.codes(ids[i]), &mut row[numbers..]);
                // Rounding moves a point by half an epsilon of its length. Another point is no longer than
                // this one plus their distance, whose part is in the floor's factor. The rest is to spare.
                slacks[i] = self.bound.shape.length(exact) * 2.0 * f64::from(f32::EPSILON) + 1e-30;
            }
        };
        if ids.len() <= ROWS_PER_TASK {
            place_task(((&mut cells, &mut slacks), ids));
        } else {
            let tasks = cells.par_chunks_mut(ROWS_PER_TASK * width).zip(slacks.par_chunks_mut(ROWS_PER_TASK));
            tasks.zip(ids.par_chunks(ROWS_PER_TASK)).for_each(place_task);
        }
        (cells, slacks)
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
    pub fn new(bound: Bound, points: &Points, ids: &[u32]) -> Self {
        let frame = Frame::new(bound, points, ids);
        let width = frame.width();
        let (cells, slacks) = frame.place(points, ids);
        let (order, cuts) = Cloud { cells: &cells, caps: &frame.caps }.arrange();
        let mut leaves = vec![[0.0; LEAF]; cuts.len() * width];
        leaves.par_chunks_mut(width).zip(order.par_chunks(LEAF)).with_min_len(64).for_each(|(leaf, rows)| {
            // A last leaf that is not full repeats its rows, which leaves its box as it is.
            for (slot, &row) in (0..LEAF).zip(rows.iter().cycle()) {
                leaf.iter_mut().zip(&cells[row as usize * width..]).for_each(|(column, &x)| column[slot] = x);
            }
        });
        let boxes = vec![[0.0; 2]; 2 * cuts.len().next_power_of_two() * width];
        let points = gather(ids, &order);
        let mut tree = Self { frame, points, slacks: gather(&slacks, &order), leaves, boxes, cuts };
        tree.enclose(1, 0, tree.cuts.len());
        tree
    }

    /// For points that have been given their slots' numbers.
    pub fn number_by_slot(&mut self) {
        self.frame.bound.renumber(&mut self.points);
    }

    fn enclose(&mut self, node: usize, start: usize, end: usize) {
        let width = self.frame.width();
        if end - start == 1 {
            let sides =
                self.leaves[start * width..][..width].iter().map(|column| [least(*column), -least(column.map(|x| -x))]);
            self.boxes[node * width..].iter_mut().zip(sides).for_each(|(to, sides)| *to = sides);
            return;
        }
        self.enclose(2 * node, start, halfway(start, end));
        self.enclose(2 * node + 1, halfway(start, end), end);
        for j in 0..width {
            let (low, high) = (self.boxes[2 * node * width + j], self.boxes[(2 * node + 1) * width + j]);
            self.boxes[node * width + j] = [low[0].min(high[0]), low[1].max(high[1])];
        }
    }

    fn home_leaf(&self, row: &[f32]) -> u32 {
        let (mut start, mut end) = (0, self.cuts.len());
        while end - start > 1 {
            let half = halfway(start, end);
            let cut = self.cuts[half];
            (start, end) =
                std::hint::select_unpredictable(row[cut.column as usize] < cut.value, (start, half), (half, end));
        }
        start as u32
    }

    /// Searches, and returns how many leaves the queries read in all.
    pub fn search(&self, level: Level, request: &Request) -> usize {
        if request.are_the_points {
            return self.search_own_leaves(level, request);
        }
        let width = self.frame.width();
        let (cells, slacks) = self.frame.place(request.queries, request.ids);
        if let [_] = request.ids {
            return self.search_group(level, request, request.ids, &cells, &slacks);
        }
        let homes = cells.par_chunks_exact(width).enumerate().with_min_len(ROWS_PER_TASK);
        let mut homes: Vec<u64> = homes.map(|(i, row)| u64::from(self.home_leaf(row)) << 32 | i as u64).collect();
        homes.par_sort_unstable();
        let area = |home: &u64| (home >> 32) as u32 / LEAVES_PER_GROUP;
        let groups: Vec<&[u64]> =
            homes.chunk_by(|a, b| area(a) == area(b)).flat_map(|area| area.chunks(GROUP)).collect();
        let search_group = |group: &[u64]| {
            let members = || group.iter().map(|&home| home as u32 as usize);
            let rows: Vec<f32> = members().flat_map(|i| &cells[i * width..][..width]).copied().collect();
            let queries: Vec<u32> = members().map(|i| request.ids[i]).collect();
            self.search_group(level, request, &queries, &rows, &members().map(|i| slacks[i]).collect::<Vec<f64>>())
        };
        groups.into_par_iter().with_max_len(16).map(search_group).sum()
    }

    /// The points are already placed and in order.
    fn search_own_leaves(&self, level: Level, request: &Request) -> usize {
        let width = self.frame.width();
        let search = |(i, queries): (usize, &[u32])| {
            let slots = i * GROUP..i * GROUP + queries.len();
            let mut rows = Vec::with_capacity(GROUP * width);
            for slot in slots.clone() {
                rows.extend(self.leaves[slot / LEAF * width..][..width].iter().map(|column| column[slot % LEAF]));
            }
            self.search_group(level, request, queries, &rows, &self.slacks[slots])
        };
        self.points.par_chunks(GROUP).enumerate().with_max_len(16).map(search).sum()
    }

    fn search_group(&self, level: Level, request: &Request, queries: &[u32], rows: &[f32], slacks: &[f64]) -> usize {
        let mut keepers = Keepers::new(queries.len(), request.length.min(self.points.len()), LEAF);
        let leaves = level.run(Walk { tree: self, rows, keepers: &mut keepers });
        keepers.finish(level);
        // Each difference, power and sum is rounded once; a power's roots and products a few times.
        let factor = 1.0 - (self.frame.width() + 24) as f64 * f64::from(f32::EPSILON);
        let floor = Floor { bound: &self.frame.bound, factor, slacks, queries: request.queries };
        (request.receive)(&Batch::kept(queries, &keepers, &self.points, floor));
        (request.advance)(queries.len() as f64);
        leaves
    }
}
