//! Counts in bins.

use plotters::prelude::{Color, Polygon};

use super::Chart;
use crate::{
    assess::{
        results::{Histogram, Results},
        wording::{Notation, amount_among, counted, target_amount},
    },
    report::drawing::{ChartAxis, Drawn, Frame, Plot, Point, theme},
};

/// Axes that hold any of these histograms.
pub fn frame_for<'a>(all: &[&Histogram], title: &str, unit: &'a str, width: f64, height: f64) -> Option<Frame<'a>> {
    let tallest = all.iter().flat_map(|histogram| &histogram.counts).max()?;
    let x = ChartAxis::new(title, all.iter().flat_map(|histogram| &histogram.edges).copied(), Notation::Amount(unit));
    let y = ChartAxis::counting("Rows", [0.0, *tallest as f64]).padded(0.0, 0.04);
    Some(Frame::new(width, height, x, y))
}

/// The (from, to, rows) of each bin that has any.
fn bins(histogram: &Histogram) -> impl Iterator<Item = (f64, f64, usize)> {
    let bins = histogram.edges.windows(2).zip(&histogram.counts);
    bins.map(|(edges, &rows)| (edges[0], edges[1], rows)).filter(|bin| bin.2 > 0)
}

/// All columns as one shape, which keeps a page of many histograms small. They are a pixel apart, and at least one high.
pub fn columns(plot: &Plot, histogram: &Histogram) -> Polygon<Point> {
    let [(left, top), (right, bottom)] = plot.corners();
    let x_range = plot.chart.x_range();
    let half_gap = 0.5 * (x_range.end - x_range.start) / (right - left);
    let lowest = plot.chart.y_range().end / (bottom - top);
    let corners = |(from, to, rows): (f64, f64, usize)| {
        let height = lowest.max(rows as f64);
        [(from + half_gap, 0.0), (from + half_gap, height), (to - half_gap, height), (to - half_gap, 0.0)]
    };
    Polygon::new(bins(histogram).flat_map(corners).collect::<Vec<_>>(), theme::ACCENT.mix(0.75).filled())
}

/// Draws its columns, and gives each its numbers under the pointer.
pub fn draw(plot: &mut Plot, histogram: &Histogram, unit: &str) -> Drawn {
    plot.chart.draw_series([columns(plot, histogram)])?;
    for (from, to, rows) in bins(histogram) {
        let top_left = plot.pixel(plot.vertical(from)[0]);
        let bottom_right = plot.pixel((to, 0.0));
        let [from, to] = [from, to].map(|edge| amount_among(edge, unit, Some(to - from)));
        plot.canvas.hover(top_left, bottom_right, &format!("{from} to {to}: {}", counted(rows, "row")));
    }
    Ok(())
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
    let histogram = results.data.target_histogram.as_ref()?;
    let spread = results.data.target_spread?;
    let unit = &results.target_unit;
    let note = omissions(histogram, results.rows.train + results.rows.test);
    let frame = Frame { note, ..frame_for(&[histogram], &results.target, unit, width, 150.0)? };
    let picture = frame.draw(|plot| draw(plot, histogram, unit))?;
    let [min, median, max] = [spread.min, spread.median, spread.max].map(|value| target_amount(value, results));
    let caption = format!("It ranges from {min} to {max}, and its median is {median}.");
    let alt_text = format!("Histogram of {}. {caption}", results.target);
    Some(Chart::new("Distribution of the target", "All rows kept".to_owned(), &caption, (picture, alt_text)))
}
