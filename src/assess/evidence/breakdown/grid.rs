//! The cells of the map.

use std::ops::Range;

use crate::{
    assess::stats::{quantile, round_down, sorted},
    data::{dataset::Coordinates, sample::gather},
};

/// About so many cells span the longer side.
const ACROSS: f64 = 8.0;
/// The grid need not reach this fraction of the rows at each edge, so that a stray place does not stretch it.
const OUTSIDE: f64 = 0.005;

/// A cell's place in the grid: to the east, then to the north.
pub type Cell = [usize; 2];

/// A rectangle of cells.
#[derive(Debug, Clone, PartialEq)]
pub struct Area(pub [Range<usize>; 2]);

impl Area {
    pub fn holds(&self, [east, north]: Cell) -> bool {
        self.0[0].contains(&east) && self.0[1].contains(&north)
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.0[0].clone().flat_map(|east| self.0[1].clone().map(move |north| [east, north]))
    }
}

/// Cells of a round size, whose edges are multiples of it.
pub struct MapGrid {
    pub cell_size: [f64; 2],
    pub aspect: f64,
    /// The first cell's edges, as such multiples.
    origin: [f64; 2],
    pub counts: [usize; 2],
    /// Each row's cell, unless it has no place or lies outside.
    pub cells: Vec<Option<Cell>>,
}

impl MapGrid {
    /// `None` if these rows all lie at one place.
    pub fn new(coordinates: &Coordinates, rows: &[u32]) -> Option<Self> {
        let points = gather(&coordinates.points, rows);
        let ends = [0, 1].map(|axis| {
            let ascending = sorted(points.iter().map(|point| point[axis]));
            [OUTSIDE, 1.0 - OUTSIDE].map(|probability| quantile(&ascending, probability))
        });
        let units = coordinates.unit_lengths((ends[1][0] + ends[1][1]) / 2.0);
        let [width, height] = [0, 1].map(|axis| (ends[axis][1] - ends[axis][0]) * units[axis]);
        let cell_size = units.map(|unit| round_down(width.max(height) / ACROSS / unit));
        cell_size.iter().all(|size| size.is_normal()).then_some(())?;

        let origin = [0, 1].map(|axis| (ends[axis][0] / cell_size[axis]).floor());
        let index = |axis: usize, value: f64| (value / cell_size[axis]).floor() - origin[axis];
        let counts = [0, 1].map(|axis| index(axis, ends[axis][1]) as usize + 1);
        let inside = |axis: usize, value| Some(index(axis, value)).filter(|it| (0.0..counts[axis] as f64).contains(it));
        let cell = |&[east, north]: &[f64; 2]| Some([inside(0, east)? as usize, inside(1, north)? as usize]);
        let cells = points.iter().map(cell).collect();
        Some(Self { cell_size, aspect: cell_size[1] * units[1] / (cell_size[0] * units[0]), origin, counts, cells })
    }

    /// A cell's south-west corner.
    pub fn corner(&self, cell: Cell) -> [f64; 2] {
        [0, 1].map(|axis| (self.origin[axis] + cell[axis] as f64) * self.cell_size[axis])
    }

    /// An area's south-west and north-east corners.
    pub fn corners(&self, Area([east, north]): &Area) -> [[f64; 2]; 2] {
        [self.corner([east.start, north.start]), self.corner([east.end, north.end])]
    }

    /// Every area with sides of at most so many cells, the smallest first.
    pub fn areas(&self, longest: usize) -> Vec<Area> {
        let ranges = |count: usize| {
            (0..count).flat_map(move |start| (start + 1..=count.min(start + longest)).map(move |end| start..end))
        };
        let with_north = |east: Range<usize>| ranges(self.counts[1]).map(move |north| Area([east.clone(), north]));
        let mut areas: Vec<Area> = ranges(self.counts[0]).flat_map(with_north).collect();
        areas.sort_by_key(|Area([east, north])| east.len() * north.len());
        areas
    }
}
