//! Decision regions: the predicted class at each point of a plane.

use std::{
    cmp::{Ordering, Reverse},
    collections::BTreeMap,
};

use plotters::prelude::{Color, PathElement, Polygon};

use super::Chart;
use crate::{
    assess::{
        results::{self, Plane, RegionGrid, Regions, Results},
        wording::{Notation, capitalised, counted, rough_percent},
    },
    report::drawing::{ChartAxis, Frame, LegendKey, Marker, Point, stroke, theme},
};

/// The lower left corner of a cell, as (column, line).
type Corner = (usize, usize);

/// The map whose K stands so to the chosen one.
pub fn map(results: &Results, width: f64, to_chosen: Ordering) -> Option<Chart> {
    let regions = results.regions.as_ref()?;
    // The chosen K's map has a smaller K where it was fitted on too few rows for it.
    let chosen = regions.grids.iter().map(|grid| grid.k).min_by_key(|k| k.abs_diff(results.chosen.k))?;
    let grid = regions.grids.iter().rfind(|grid| grid.k.cmp(&chosen) == to_chosen)?;
    let coloured = coloured_classes(results, regions);
    let series = |class: usize| coloured.iter().position(|&other| other == class).unwrap_or(theme::SERIES.len());

    let key = |(i, name): (usize, String)| (LegendKey::Point(theme::series(i), Marker(i)), name);
    let names: Vec<_> = coloured.iter().map(|&class| results.classes[class].clone()).collect();
    let mut legend: Vec<_> = names.iter().cloned().enumerate().map(key).collect();
    legend.extend(
        (coloured.len() < results.classes.len()).then(|| key((theme::SERIES.len(), "Other classes".to_owned()))),
    );
    let picture = Frame { legend, has_grid: false, ..Frame::new(width, 230.0, axis(&regions.x), axis(&regions.y)) }
        .draw(|plot| {
            let area = |i: usize| {
                let outline = outline(grid, |class| series(class) == i);
                Polygon::new(places(regions, &outline), theme::series(i).mix(0.24).filled())
            };
            plot.chart.draw_series((0..=theme::SERIES.len()).map(area))?;
            let border =
                |corners: Vec<Corner>| PathElement::new(places(regions, &corners), stroke(theme::MUTED.mix(0.55), 0.6));
            plot.chart.draw_series(joined(&borders(regions.side, grid)).into_iter().map(border))?;
            let radius = if regions.points.len() > 200 { 1.9 } else { 2.5 };
            let marker = |&(x, y, class): &(f64, f64, usize)| {
                Marker(series(class)).at((x, y), radius, theme::series(series(class)))
            };
            plot.chart.draw_series(regions.points.iter().map(marker)).map(drop)
        })?;
    let (kind, caption) = match to_chosen {
        Ordering::Less => ("smaller", "Single rows get regions of their own."),
        Ordering::Equal if grid.k == results.chosen.k => ("as chosen", "The K to use."),
        Ordering::Equal => ("near the chosen one", "The closest that these rows allow."),
        Ordering::Greater => ("larger", "Boundaries are smooth, and small groups get outvoted."),
    };
    let plane = if regions.plane == Plane::Features { "two features" } else { "two principal components" };
    let basis = format!("Decision regions on {plane}, from {}", counted(regions.rows, "row"));
    let k = grid.k;
    let axes = format!("{} and {}", regions.x.name, regions.y.name);
    let alt_text = format!("The predicted class at K = {k}, over {axes}. Coloured classes: {}.", names.join(", "));
    Some(Chart::new(&format!("K = {k}, {kind}"), basis, caption, (picture, alt_text)))
}

fn axis(axis: &results::Axis) -> ChartAxis<'static> {
    let title = match axis.variance_share {
        Some(share) => format!("{} ({} of the variance)", capitalised(&axis.name), rough_percent(share)),
        None => axis.name.clone(),
    };
    ChartAxis::new(title, [axis.from, axis.to], Notation::Amount(""))
}

/// The classes that get a colour: all, or those that cover the most of the maps.
fn coloured_classes(results: &Results, regions: &Regions) -> Vec<usize> {
    let mut cells = vec![0; results.classes.len()];
    regions.grids.iter().flat_map(|grid| grid.lines.iter().flatten()).for_each(|&(class, run)| cells[class] += run);
    let mut classes: Vec<usize> = (0..cells.len()).collect();
    if classes.len() > theme::SERIES.len() {
        classes.sort_by_key(|&class| Reverse(cells[class]));
        // The last colour is too near to the grey of the other classes.
        classes.truncate(theme::SERIES.len() - 1);
        classes.sort_unstable();
    }
    classes
}

/// Corners of cells in the data's terms.
fn places(regions: &Regions, corners: &[Corner]) -> Vec<Point> {
    let along =
        |axis: &results::Axis, cells: usize| axis.from + (axis.to - axis.from) * cells as f64 / regions.side as f64;
    corners.iter().map(|&(column, line)| (along(&regions.x, column), along(&regions.y, line))).collect()
}

/// One polygon around the cells of the `wanted` classes, so that no seam shows within them. It goes out along each line
/// of cells and back, and the stretches that it retraces have no area.
fn outline(grid: &RegionGrid, wanted: impl Fn(usize) -> bool) -> Vec<Corner> {
    let mut corners = Vec::new();
    for (line, runs) in grid.lines.iter().enumerate().filter(|(_, runs)| runs.iter().any(|run| wanted(run.0))) {
        corners.push((0, line));
        let mut left = 0;
        for &(class, length) in runs {
            let right = left + length;
            if wanted(class) {
                corners.extend([(left, line), (left, line + 1), (right, line + 1), (right, line)]);
            }
            left = right;
        }
        corners.push((0, line));
    }
    corners.dedup();
    corners
}

/// The straight stretches between cells of different classes. They show a border whatever the colours.
fn borders(side: usize, grid: &RegionGrid) -> Vec<[Corner; 2]> {
    let spelled = |line: &Vec<(usize, usize)>| line.iter().flat_map(|&(class, run)| vec![class; run]).collect();
    let cells: Vec<Vec<usize>> = grid.lines.iter().map(spelled).collect();
    let class = |(column, line): Corner| cells[line][column];
    let mut borders = Vec::new();
    for is_level in [true, false] {
        let corner = |across: usize, along: usize| if is_level { (along, across) } else { (across, along) };
        for across in 1..side {
            let is_border = |&along: &usize| class(corner(across - 1, along)) != class(corner(across, along));
            let places: Vec<usize> = (0..side).filter(is_border).collect();
            for stretch in places.chunk_by(|a, b| a + 1 == *b) {
                borders.push([stretch[0], stretch[0] + stretch.len()].map(|along| corner(across, along)));
            }
        }
    }
    borders
}

/// Stretches that share an end, joined into longer lines, which keeps the page small.
fn joined(stretches: &[[Corner; 2]]) -> Vec<Vec<Corner>> {
    let mut other_ends: BTreeMap<Corner, Vec<Corner>> = BTreeMap::new();
    for &[from, to] in stretches {
        other_ends.entry(from).or_default().push(to);
        other_ends.entry(to).or_default().push(from);
    }
    let mut follow = |from: &Corner| {
        let to = other_ends.get_mut(from)?.pop()?;
        other_ends.get_mut(&to)?.retain(|end| end != from);
        Some(to)
    };
    let starts = stretches.iter().flatten();
    let lines = starts.map(|&start| std::iter::successors(Some(start), &mut follow).collect::<Vec<_>>());
    lines.filter(|line| line.len() > 1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_island_has_its_area_and_one_border() {
        let lines = vec![vec![(0, 4)], vec![(0, 1), (1, 2), (0, 1)], vec![(0, 2), (1, 1), (0, 1)], vec![(0, 4)]];
        let grid = RegionGrid { k: 1, lines };
        let area = |class: usize| {
            let corners = outline(&grid, |other| other == class);
            corners.windows(2).map(|it| (it[1].0 as i32 - it[0].0 as i32) * it[0].1 as i32).sum::<i32>()
        };
        assert_eq!([area(0), area(1)], [13, 3]);
        assert_eq!(joined(&borders(4, &grid)), [[(1, 1), (1, 2), (2, 2), (2, 3), (3, 3), (3, 1), (1, 1)]]);
    }
}
