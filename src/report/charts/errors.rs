//! A regression's errors, in the target's units.

use super::{
    Chart,
    histogram::{columns, omissions, plot_for},
    in_words,
};
use crate::{
    assess::{
        results::{ErrorBand, Residuals, Results},
        wording::{Notation, amount, amount_among, counted, signed, verdict::held_out_rows},
    },
    report::drawing::{Axis, Colour, LegendKey, Marker, Plot, Rect, extent},
};

const RESIDUAL: &str = "Residual: predicted minus actual";

/// The residuals, and which rows they are of.
fn residuals_of(results: &Results) -> Option<(&Residuals, String)> {
    let diagnostics = results.diagnostics.as_ref()?;
    let basis = format!("K = {} on {}", results.chosen.k, held_out_rows(diagnostics.rows, diagnostics.source));
    Some((diagnostics.residuals.as_ref().filter(|residuals| !residuals.by_size.is_empty())?, basis))
}

/// A value of the target, with the digits that tell its bands apart.
fn written(value: f64, residuals: &Residuals, unit: &str) -> String {
    let (low, high) = extent(residuals.by_size.iter().flat_map(|band| [band.from, band.to]));
    amount_among(value, unit, Some((high - low) / 4.0))
}

fn band_name(band: &ErrorBand, residuals: &Residuals, unit: &str) -> String {
    let [from, to] = [band.from, band.to].map(|end| written(end, residuals, unit));
    if from == to { from } else { format!("{from} to {to}") }
}

/// Whether a few large values would squeeze the rest into a corner of a plain axis.
fn is_skewed(residuals: &Residuals, (low, high): (f64, f64)) -> bool {
    low > 0.0 && high > 8.0 * low && residuals.by_size[residuals.by_size.len() / 2].actual - low < (high - low) / 6.0
}

pub fn predicted_against_actual(results: &Results, width: f64) -> Option<Chart> {
    let (residuals, mut basis) = residuals_of(results)?;
    if (1..results.diagnostics.as_ref()?.rows).contains(&residuals.points.len()) {
        basis += &format!("; the dots are a sample of {}", counted(residuals.points.len(), "row"));
    }
    Some(prediction_error(residuals, (&results.target, &results.target_unit), basis, width))
}

/// Predicted against actual values, of a target with this name and unit.
pub fn prediction_error(residuals: &Residuals, (target, unit): (&str, &str), basis: String, width: f64) -> Chart {
    let (points, bands, written) = (&residuals.points, &residuals.by_size, |value| written(value, residuals, unit));
    let of_bands = bands.iter().flat_map(|band| [band.actual, band.predicted_range[0], band.predicted_range[1]]);
    let (low, high) = extent(points.iter().flat_map(|point| [point[0], point[1]]).chain(of_bands));
    let axis = |which: &str| {
        let axis = Axis::new(format!("{which} {target}"), [low, high], Notation::Amount(unit));
        axis.log_if(is_skewed(residuals, (low, high))).padded(0.03, 0.03)
    };
    let legend = [
        match points.is_empty() {
            true => (LegendKey::Patch(Colour::ACCENT.at(0.2)), "80% of the predictions".to_owned()),
            false => (LegendKey::Point(Colour::ACCENT, Marker(0)), "One row".to_owned()),
        },
        (LegendKey::Line(Colour::CONTRAST), "Mean prediction".to_owned()),
        (LegendKey::Dashes(Colour::MUTED), "Perfect".to_owned()),
    ];
    let plot = Plot::new(width, 320.0, &legend, axis("Actual"), axis("Predicted"));
    if points.is_empty() {
        let spans: Vec<_> = bands.iter().map(|b| (b.actual, b.predicted_range[0], b.predicted_range[1])).collect();
        plot.band(&spans, Colour::ACCENT.at(0.2));
    }
    let (radius, opacity) = if points.len() > 300 { (2.2, 0.3) } else { (3.0, 0.55) };
    points.iter().for_each(|point| plot.canvas.dot(plot.at((point[0], point[1])), radius, Colour::ACCENT.at(opacity)));
    let (from, to) = plot.x.ends();
    plot.reference(&[(from, from), (to, to)]);
    plot.line(&bands.iter().map(|band| (band.actual, band.predicted)).collect::<Vec<_>>(), Colour::CONTRAST, 2.4);

    let describe = |band: &ErrorBand| {
        format!("Actual {}: predicted {} on average", band_name(band, residuals, unit), written(band.predicted))
    };
    plot.hover_strips(bands.iter().filter(|_| points.is_empty()).map(|band| (band.actual, describe(band))).collect());
    for &[actual, predicted, _] in points {
        let text = format!("Actual {}\nPredicted {}", written(actual), written(predicted));
        plot.canvas.hover(Rect::around(plot.at((actual, predicted)), 4.0), text);
    }
    let caption = "A perfect prediction lies on the dashed line; above it is too high, and below it too low. KNN averages \
                   its neighbours, so it tends to pull extreme values towards the mean.";
    let alt_text = format!("Scatter plot of {target}. {}.", in_words(bands, describe));
    Chart::new("Predicted against actual", basis, caption, (plot.finish(), alt_text))
}

pub fn residuals(results: &Results, width: f64) -> Option<Chart> {
    let (residuals, basis) = residuals_of(results)?;
    let unit = &results.target_unit;
    let plot = plot_for(&[&residuals.histogram], RESIDUAL, unit, width, 240.0)?;
    columns(&plot, &residuals.histogram, Some(unit));
    mark_zero(&plot);
    let summary = format!(
        "Half of the predictions are within {} of the actual value, and 90% within {}. The mean residual is {}.",
        amount(residuals.half_within, unit),
        amount(residuals.nine_tenths_within, unit),
        signed(residuals.bias, amount(residuals.bias, unit)),
    );
    let caption = format!("Left of the dashed line a prediction was too low, and right of it too high. {summary}");
    let drawn = (
        plot.finish_with_note(&omissions(&residuals.histogram, results.diagnostics.as_ref()?.rows)),
        format!("Histogram of the residuals. {summary}"),
    );
    Some(Chart::new("Residuals", basis, &caption, drawn))
}

/// The errors at each K of the slider, of which the page shows one.
pub fn residuals_by_k(results: &Results, width: f64) -> Option<Chart> {
    let slider = results.slider.as_ref()?;
    let histograms: Vec<_> = slider.steps.iter().map(|step| step.residuals.as_ref()).collect::<Option<_>>()?;
    let plot = plot_for(&histograms, RESIDUAL, &results.target_unit, width, 150.0)?;
    for (step, histogram) in slider.steps.iter().zip(histograms) {
        plot.canvas.at_k(step.k, step.k == results.chosen.k, || columns(&plot, histogram, None));
    }
    mark_zero(&plot);
    let caption = "The closer the residuals are to the dashed line at zero, the better.";
    let alt_text = "Histogram of the out-of-fold residuals at the K that the slider shows.".to_owned();
    Some(Chart::new("Residuals at this K", String::new(), caption, (plot.finish(), alt_text)))
}

fn mark_zero(plot: &Plot) {
    let (low, high) = plot.x.ends();
    if (low..=high).contains(&0.0) {
        plot.canvas.dashes(&plot.vertical(0.0), Colour::TEXT);
    }
}

pub fn by_size(results: &Results, width: f64) -> Option<Chart> {
    let (residuals, basis) = residuals_of(results)?;
    let (bands, unit) = (&residuals.by_size, results.target_unit.as_str());
    let ends = extent(bands.iter().map(|band| band.actual));
    let x = Axis::new(format!("Actual {}", results.target), [ends.0, ends.1], Notation::Amount(unit));
    let heights = bands.iter().flat_map(|band| [band.mae, band.bias, 0.0]);
    let legend = [
        (LegendKey::Point(Colour::ACCENT, Marker(0)), "Mean absolute error".to_owned()),
        (LegendKey::Point(Colour::CONTRAST, Marker(1)), "Mean residual (bias)".to_owned()),
    ];
    let y = Axis::new("Error", heights, Notation::Amount(unit)).padded(0.05, 0.05);
    let plot = Plot::new(width, 220.0, &legend, x.log_if(is_skewed(residuals, ends)).padded(0.04, 0.04), y);
    plot.reference(&[(plot.x.ends().0, 0.0), (plot.x.ends().1, 0.0)]);
    for (colour, marker, is_bias) in [(Colour::CONTRAST, Marker(1), true), (Colour::ACCENT, Marker(0), false)] {
        let points: Vec<_> =
            bands.iter().map(|band| (band.actual, if is_bias { band.bias } else { band.mae })).collect();
        plot.line(&points, colour, 2.0);
        points.iter().for_each(|&point| plot.canvas.marker(plot.at(point), 3.6, colour, marker));
    }
    let describe = |band: &ErrorBand| {
        format!("{}: mean absolute error {}", band_name(band, residuals, unit), amount(band.mae, unit))
    };
    let tip = |band: &ErrorBand| {
        let bias = signed(band.bias, amount(band.bias, unit));
        format!("{}\nMean residual {bias}\n{}", describe(band), counted(band.rows, "row"))
    };
    plot.hover_strips(bands.iter().map(|band| (band.actual, tip(band))).collect());
    let caption = "Each point is a bin of rows with similar targets. Where the mean residual is above zero the predictions \
                   are too high on average, and below zero too low.";
    let alt_text = format!("Errors by {}. {}.", results.target, in_words(bands, describe));
    Some(Chart::new("Error by size of the target", basis, caption, (plot.finish(), alt_text)))
}
