//! Decision regions: the predicted class at each point of a plane.

use std::cmp::{Ordering, Reverse};

use super::Chart;
use crate::{
    assess::{
        results::{self, Plane, RegionGrid, Regions, Results},
        wording::{Notation, capitalised, counted, rough_percent},
    },
    report::drawing::{Axis, Colour, LegendKey, Marker, Plot, Point, Rect},
};

/// The map whose K stands so to the chosen one.
pub fn map(results: &Results, width: f64, to_chosen: Ordering) -> Option<Chart> {
    let regions = results.regions.as_ref()?;
    // The chosen K's map has a smaller K where it was fitted on too few rows for it.
    let chosen = regions.grids.iter().map(|grid| grid.k).min_by_key(|k| k.abs_diff(results.chosen.k))?;
    let grid = regions.grids.iter().rfind(|grid| grid.k.cmp(&chosen) == to_chosen)?;
    let coloured = coloured_classes(results, regions);
    let series = |class: usize| coloured.iter().position(|&other| other == class).unwrap_or(Colour::SERIES);

    let key = |(i, name): (usize, String)| (LegendKey::Point(Colour::series(i), Marker(i)), name);
    let names: Vec<_> = coloured.iter().map(|&class| results.classes[class].clone()).collect();
    let mut legend: Vec<_> = names.iter().cloned().enumerate().map(key).collect();
    legend.extend((coloured.len() < results.classes.len()).then(|| key((Colour::SERIES, "Other classes".to_owned()))));
    let plot = Plot::new(width, 230.0, &legend, axis(&regions.x), axis(&regions.y));
    plot.canvas.rect(Rect { bottom: plot.area.bottom - 0.5, ..plot.area }, Colour::BACKGROUND);
    let mut runs = runs(&plot, regions, grid);
    runs.sort_by_key(|run| series(run.0));
    runs.iter().for_each(|&(class, area)| plot.canvas.rect(area, Colour::series(series(class)).at(0.24)));
    borders(&plot, regions, grid).iter().for_each(|border| plot.canvas.line(border, Colour::MUTED.at(0.55), 0.6));
    let radius = if regions.points.len() > 200 { 1.9 } else { 2.5 };
    for &(x, y, class) in &regions.points {
        plot.canvas.marker(plot.at((x, y)), radius, Colour::series(series(class)), Marker(series(class)));
    }
    let (kind, caption) = match to_chosen {
        Ordering::Less => ("smaller", "Single rows get regions of their own."),
        Ordering::Equal if grid.k == results.chosen.k => ("as chosen", "The K to use."),
        Ordering::Equal => ("near the chosen one", "The closest that these rows allow."),
        Ordering::Greater => ("larger", "Boundaries are smooth, and small groups get outvoted."),
    };
    let plane = if regions.plane == Plane::Features { "two features" } else { "two principal components" };
    let basis = format!("Decision regions on {plane}, from {}", counted(regions.rows, "row"));
    let (k, x, y) = (grid.k, &regions.x.name, &regions.y.name);
    let alt_text = format!("The predicted class at K = {k}, over {x} and {y}. Coloured classes: {}.", names.join(", "));
    Some(Chart::new(&format!("K = {k}, {kind}"), basis, caption, (plot.finish(), alt_text)))
}

fn axis(axis: &results::Axis) -> Axis<'static> {
    let title = match axis.variance_share {
        Some(share) => format!("{} ({} of the variance)", capitalised(&axis.name), rough_percent(share)),
        None => axis.name.clone(),
    };
    Axis::new(title, [axis.from, axis.to], Notation::Amount(""))
}

/// The classes that get a colour: all, or those that cover the most of the maps.
fn coloured_classes(results: &Results, regions: &Regions) -> Vec<usize> {
    let mut cells = vec![0; results.classes.len()];
    regions.grids.iter().flat_map(|grid| grid.lines.iter().flatten()).for_each(|&(class, run)| cells[class] += run);
    let mut classes: Vec<usize> = (0..cells.len()).collect();
    if classes.len() > Colour::SERIES {
        classes.sort_by_key(|&class| Reverse(cells[class]));
        // The last colour is too near to the grey of the other classes.
        classes.truncate(Colour::SERIES - 1);
        classes.sort_unstable();
    }
    classes
}

/// The place in the picture of the lower left corner of a cell.
fn corner(plot: &Plot, regions: &Regions, column: usize, line: usize) -> Point {
    let (area, [across, up]) = (plot.area, [column, line].map(|cells| cells as f64 / regions.side as f64));
    // Cells meet on whole pixels of the PNG, so that no seam shows between two colours.
    let snapped = |length: f64| (length * 2.0).round() / 2.0;
    (snapped(area.left + area.width() * across), snapped(area.bottom - area.height() * up))
}

/// The straight stretches between cells of different classes. They show a border whatever the colours.
fn borders(plot: &Plot, regions: &Regions, grid: &RegionGrid) -> Vec<[Point; 2]> {
    let spelled = |line: &Vec<(usize, usize)>| line.iter().flat_map(|&(class, run)| vec![class; run]).collect();
    let cells: Vec<Vec<usize>> = grid.lines.iter().map(spelled).collect();
    let mut borders = Vec::new();
    for is_level in [true, false] {
        let turned = |across: usize, along: usize| if is_level { (along, across) } else { (across, along) };
        let class = |(column, line): (usize, usize)| cells[line][column];
        for across in 1..regions.side {
            let is_border = |along: usize| class(turned(across - 1, along)) != class(turned(across, along));
            let places: Vec<usize> = (0..regions.side).filter(|&along| is_border(along)).collect();
            for stretch in places.chunk_by(|a, b| a + 1 == *b) {
                let ends = [stretch[0], stretch[0] + stretch.len()].map(|along| turned(across, along));
                borders.push(ends.map(|(column, line)| corner(plot, regions, column, line)));
            }
        }
    }
    borders
}

/// Each run of cells, with its class.
fn runs(plot: &Plot, regions: &Regions, grid: &RegionGrid) -> Vec<(usize, Rect)> {
    let corner = |column, line| corner(plot, regions, column, line);
    let mut runs = Vec::new();
    for (line, cells) in grid.lines.iter().enumerate() {
        let mut column = 0;
        for &(class, length) in cells {
            runs.push((class, Rect::between(corner(column, line), corner(column + length, line + 1))));
            column += length;
        }
    }
    runs
}
