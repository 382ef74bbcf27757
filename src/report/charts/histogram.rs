//! Counts in bins.

use super::Chart;
use crate::{
    assess::{
        results::{Histogram, Results},
        wording::{Notation, amount_among, counted, target_amount},
    },
    report::drawing::{Axis, Colour, Plot, Rect},
};

/// Axes that hold any of these histograms, which share their bins.
pub fn plot_for<'a>(all: &[&Histogram], title: &str, unit: &'a str, width: f64, height: f64) -> Option<Plot<'a>> {
    let tallest = all.iter().flat_map(|histogram| &histogram.counts).max()?;
    let x = Axis::new(title, all.iter().flat_map(|histogram| &histogram.edges).copied(), Notation::Amount(unit));
    Some(Plot::new(width, height, &[], x, Axis::counting("Rows", [0.0, *tallest as f64]).padded(0.0, 0.04)))
}

/// Draws its columns, and gives each its numbers under the pointer if a `unit` is given.
pub fn columns(plot: &Plot, histogram: &Histogram, unit: Option<&str>) {
    for (edges, &rows) in histogram.edges.windows(2).zip(&histogram.counts).filter(|bin| *bin.1 > 0) {
        let strip = Rect { left: plot.x_pixel(edges[0]), right: plot.x_pixel(edges[1]), ..plot.area };
        let (left, top) = (strip.left + 0.5, plot.y_pixel(rows as f64).min(strip.bottom - 1.0));
        plot.canvas
            .rect(Rect { left, top, right: (strip.right - 0.5).max(left + 1.0), ..strip }, Colour::ACCENT.at(0.75));
        if let Some(unit) = unit {
            let [from, to] = [edges[0], edges[1]].map(|edge| amount_among(edge, unit, Some(edges[1] - edges[0])));
            plot.canvas.hover(strip, format!("{from} to {to}: {}", counted(rows, "row")));
        }
    }
}

/// What a histogram of so many rows does not show; empty if it shows them all.
pub fn omissions(histogram: &Histogram, rows: usize) -> String {
    let sides = [(histogram.below, "left"), (histogram.above, "right")].into_iter().filter(|side| side.0 > 0);
    let sides: Vec<_> = sides.map(|(rows, side)| format!("{} to the {side}", counted(rows, "row"))).collect();
    let mut sentences = Vec::new();
    if !sides.is_empty() {
        sentences.push(format!("Off the chart: {}.", sides.join(" and ")));
    }
    if histogram.below + histogram.counts.iter().sum::<usize>() + histogram.above < rows {
        sentences.push("Bins of very few rows are left out.".to_owned());
    }
    sentences.join(" ")
}

/// The shape of a number target.
pub fn target(results: &Results, width: f64) -> Option<Chart> {
    let (histogram, spread) = (results.data.target_histogram.as_ref()?, results.data.target_spread?);
    let unit = &results.target_unit;
    let plot = plot_for(&[histogram], &results.target, unit, width, 150.0)?;
    columns(&plot, histogram, Some(unit));
    let [min, median, max] = [spread.min, spread.median, spread.max].map(|value| target_amount(value, results));
    let caption = format!("It ranges from {min} to {max}, and its median is {median}.");
    let drawn = (
        plot.finish_with_note(&omissions(histogram, results.rows.train + results.rows.test)),
        format!("Histogram of {}. {caption}", results.target),
    );
    Some(Chart::new("Distribution of the target", "All rows kept".to_owned(), &caption, drawn))
}
