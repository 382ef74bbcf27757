//! Counts in bins.

use super::Chart;
use crate::{
    report::drawing::{Axis, Colour, Plot, Rect},
    results::{Histogram, Results},
    wording::{Notation, amount_among, counted, target_amount},
};

/// Axes that hold any of these histograms, which share their bins.
pub fn plot_for<'a>(all: &[&Histogram], title: &str, unit: &'a str, width: f64, height: f64) -> Option<Plot<'a>> {
    let tallest = all.iter().flat_map(|histogram| &histogram.counts).max()?;
    let x = Axis::new(title, all[0].edges.iter().copied(), Notation::Amount(unit));
    Some(Plot::new(width, height, &[], x, Axis::counting("Rows", [0.0, *tallest as f64]).padded(0.0, 0.04)))
}

/// Draws its columns, and gives each its numbers under the pointer if a `unit` is given.
pub fn columns(plot: &Plot, histogram: &Histogram, unit: Option<&str>) {
    let bins = || histogram.edges.windows(2).zip(&histogram.counts).filter(|bin| *bin.1 > 0);
    for (edges, &rows) in bins() {
        let Rect { left, top, right, bottom } =
            Rect::between(plot.at((edges[0], 0.0)), plot.at((edges[1], rows as f64)));
        let column =
            Rect { left: left + 0.5, top: top.min(bottom - 1.0), right: (right - 0.5).max(left + 1.5), bottom };
        plot.canvas.rect(column, Colour::ACCENT.at(0.75));
    }
    let Some(unit) = unit else { return };
    for (edges, &rows) in bins() {
        let strip = Rect { left: plot.x_pixel(edges[0]), right: plot.x_pixel(edges[1]), ..plot.area };
        let [from, to] = [edges[0], edges[1]].map(|edge| amount_among(edge, unit, Some(edges[1] - edges[0])));
        let text = format!("{from} to {to}: {}", counted(rows, "row"));
        plot.canvas.hover(strip, text);
    }
}

/// What lies beyond its ends; empty if nothing does.
pub fn outliers(histogram: &Histogram) -> String {
    let sides = [(histogram.below, "left"), (histogram.above, "right")].into_iter().filter(|side| side.0 > 0);
    let sides: Vec<_> = sides.map(|(rows, side)| format!("{} to the {side}", counted(rows, "row"))).collect();
    if sides.is_empty() { String::new() } else { format!("Off the chart: {}.", sides.join(" and ")) }
}

/// The shape of a number target.
pub fn target(results: &Results, width: f64) -> Option<Chart> {
    let (histogram, spread) = (results.data.target_histogram.as_ref()?, results.data.target_spread?);
    let unit = &results.target_unit;
    let plot = plot_for(&[histogram], &results.target, unit, width, 150.0)?;
    columns(&plot, histogram, Some(unit));
    let [min, median, max] = [spread.min, spread.median, spread.max].map(|value| target_amount(value, results));
    let summary = format!("It runs from {min} to {max}, and its median is {median}.");
    Some(Chart {
        title: "The target".to_owned(),
        basis: "All rows kept".to_owned(),
        caption: format!("Each column counts the rows with about that value. {summary}"),
        alt_text: format!("Histogram of {}. {summary}", results.target),
        scene: plot.finish_with_note(&outliers(histogram)),
    })
}
