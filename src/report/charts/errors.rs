//! A regression's errors, in the target's units.

use plotters::prelude::{Color, LineSeries};

use super::{Chart, histogram, in_words};
use crate::{
    assess::{
        results::{ErrorBand, Residuals, Results},
        wording::{Notation, amount, amount_among, counted, signed, verdict::held_out_rows},
    },
    report::drawing::{ChartAxis, Frame, LegendKey, Marker, Plot, Point, dashed, extent, stroke, theme},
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

/// Whether a few large values would squeeze the rest into a corner of a linear axis.
fn is_skewed(bands: &[ErrorBand], low: f64, high: f64) -> bool {
    let middle = bands.get(bands.len() / 2);
    low > 0.0 && high > 8.0 * low && middle.is_some_and(|band| band.actual - low < (high - low) / 6.0)
}

pub fn predicted_against_actual(results: &Results, width: f64) -> Option<Chart> {
    let (residuals, mut basis) = residuals_of(results)?;
    if (1..results.diagnostics.as_ref()?.rows).contains(&residuals.points.len()) {
        basis += &format!("; the dots are a sample of {}", counted(residuals.points.len(), "row"));
    }
    prediction_error(residuals, &results.target, &results.target_unit, basis, width)
}

/// Predicted against actual values, of a target with this name and unit.
pub fn prediction_error(residuals: &Residuals, target: &str, unit: &str, basis: String, width: f64) -> Option<Chart> {
    let Residuals { points, by_size: bands, .. } = residuals;
    let of_bands = bands.iter().flat_map(|band| [band.actual, band.predicted_range[0], band.predicted_range[1]]);
    let (low, high) = extent(points.iter().flat_map(|point| [point[0], point[1]]).chain(of_bands));
    let axis = |which: &str| {
        let axis = ChartAxis::new(format!("{which} {target}"), [low, high], Notation::Amount(unit));
        axis.log_if(is_skewed(bands, low, high)).padded(0.03, 0.03)
    };
    let band_colour = theme::ACCENT.mix(0.2);
    let legend = vec![
        match points.is_empty() {
            true => (LegendKey::Patch(band_colour), "80% of the predictions".to_owned()),
            false => (LegendKey::Point(theme::ACCENT, Marker::CIRCLE), "One row".to_owned()),
        },
        (LegendKey::Line(theme::CONTRAST), "Mean prediction".to_owned()),
        (LegendKey::Dashes(theme::MUTED), "Perfect".to_owned()),
    ];
    let written = |value| written(value, residuals, unit);
    let describe = |band: &ErrorBand| {
        format!("Actual {}: predicted {} on average", band_name(band, residuals, unit), written(band.predicted))
    };
    let picture = Frame { legend, ..Frame::new(width, 320.0, axis("Actual"), axis("Predicted")) }.draw(|plot| {
        if points.is_empty() {
            let span = |band: &ErrorBand| (band.actual, band.predicted_range[0], band.predicted_range[1]);
            plot.band(&bands.iter().map(span).collect::<Vec<_>>(), band_colour)?;
            plot.hover_strips(bands.iter().map(|band| (band.actual, describe(band))));
        }
        let is_crowded = points.len() > 300;
        let radius = if is_crowded { 2.2 } else { 3.0 };
        let colour = theme::ACCENT.mix(if is_crowded { 0.3 } else { 0.55 });
        plot.chart.draw_series(points.iter().map(|point| Marker::CIRCLE.at((point[0], point[1]), radius, colour)))?;
        let range = plot.chart.x_range();
        plot.chart.draw_series(dashed([(range.start, range.start), (range.end, range.end)], theme::MUTED))?;
        let means = bands.iter().map(|band| (band.actual, band.predicted));
        plot.chart.draw_series(LineSeries::new(means, stroke(theme::CONTRAST, 2.4)))?;
        for &[actual, predicted, _] in points {
            let tip = format!("Actual {}\nPredicted {}", written(actual), written(predicted));
            plot.hover_near((actual, predicted), 4.0, &tip);
        }
        Ok(())
    })?;
    let caption = "A perfect prediction lies on the dashed line; above it is too high, and below it too low. KNN averages \
                   its neighbours, so it tends to pull extreme values towards the mean.";
    let alt_text = format!("Scatter plot of {target}. {}.", in_words(bands, describe));
    Some(Chart::new("Predicted against actual", basis, caption, (picture, alt_text)))
}

pub fn residuals(results: &Results, width: f64) -> Option<Chart> {
    let (residuals, basis) = residuals_of(results)?;
    let unit = &results.target_unit;
    let note = histogram::omissions(&residuals.histogram, results.diagnostics.as_ref()?.rows);
    let frame = Frame { note, ..histogram::frame_for(&[&residuals.histogram], RESIDUAL, unit, width, 240.0)? };
    let picture = frame.draw(|plot| {
        histogram::draw(plot, &residuals.histogram, unit)?;
        plot.chart.draw_series(zero_line(plot).into_iter().flat_map(|line| dashed(line, theme::TEXT))).map(drop)
    })?;
    let summary = format!(
        "Half of the predictions are within {} of the actual value, and 90% within {}. The mean residual is {}.",
        amount(residuals.half_within, unit),
        amount(residuals.nine_tenths_within, unit),
        signed(residuals.bias, amount(residuals.bias, unit)),
    );
    let caption = format!("Left of the dashed line a prediction was too low, and right of it too high. {summary}");
    Some(Chart::new("Residuals", basis, &caption, (picture, format!("Histogram of the residuals. {summary}"))))
}

/// The errors at each K of the slider, of which the page shows one.
pub fn residuals_by_k(results: &Results, width: f64) -> Option<Chart> {
    let slider = results.slider.as_ref()?;
    let histograms: Vec<_> = slider.steps.iter().map(|step| step.residuals.as_ref()).collect::<Option<_>>()?;
    let picture = histogram::frame_for(&histograms, RESIDUAL, &results.target_unit, width, 150.0)?.draw(|plot| {
        for (step, histogram) in slider.steps.iter().zip(&histograms) {
            let columns = histogram::columns(plot, histogram);
            plot.layer(Some(step.k), step.k == results.chosen.k, |area| area.draw(&columns));
        }
        if let Some(line) = zero_line(plot) {
            plot.layer(None, true, |area| dashed(line, theme::TEXT).into_iter().try_for_each(|it| area.draw(&it)));
        }
        Ok(())
    })?;
    let caption = "The closer the residuals are to the dashed line at zero, the better.";
    let alt_text = "Histogram of the out-of-fold residuals at the K that the slider shows.".to_owned();
    Some(Chart::new("Residuals at this K", String::new(), caption, (picture, alt_text)))
}

fn zero_line(plot: &Plot) -> Option<[Point; 2]> {
    plot.chart.x_range().contains(&0.0).then(|| plot.vertical(0.0))
}

pub fn by_size(results: &Results, width: f64) -> Option<Chart> {
    let (residuals, basis) = residuals_of(results)?;
    let bands = &residuals.by_size;
    let unit = results.target_unit.as_str();
    let (low, high) = extent(bands.iter().map(|band| band.actual));
    let x = ChartAxis::new(format!("Actual {}", results.target), [low, high], Notation::Amount(unit));
    let x = x.log_if(is_skewed(bands, low, high)).padded(0.04, 0.04);
    let heights = bands.iter().flat_map(|band| [band.mae, band.bias, 0.0]);
    let y = ChartAxis::new("Error", heights, Notation::Amount(unit)).padded(0.05, 0.05);
    let legend = vec![
        (LegendKey::Point(theme::ACCENT, Marker::CIRCLE), "Mean absolute error".to_owned()),
        (LegendKey::Point(theme::CONTRAST, Marker::TRIANGLE), "Mean residual (bias)".to_owned()),
    ];
    let describe = |band: &ErrorBand| {
        format!("{}: mean absolute error {}", band_name(band, residuals, unit), amount(band.mae, unit))
    };
    let tip = |band: &ErrorBand| {
        let bias = signed(band.bias, amount(band.bias, unit));
        format!("{}\nMean residual {bias}\n{}", describe(band), counted(band.rows, "row"))
    };
    let biases: Vec<Point> = bands.iter().map(|band| (band.actual, band.bias)).collect();
    let errors: Vec<Point> = bands.iter().map(|band| (band.actual, band.mae)).collect();
    let picture = Frame { legend, ..Frame::new(width, 220.0, x, y) }.draw(|plot| {
        plot.chart.draw_series(dashed(plot.horizontal(0.0), theme::MUTED))?;
        for (points, colour, marker) in
            [(biases, theme::CONTRAST, Marker::TRIANGLE), (errors, theme::ACCENT, Marker::CIRCLE)]
        {
            plot.chart.draw_series(LineSeries::new(points.clone(), stroke(colour, 2.0)))?;
            plot.chart.draw_series(points.into_iter().map(|point| marker.at(point, 3.6, colour)))?;
        }
        plot.hover_strips(bands.iter().map(|band| (band.actual, tip(band))));
        Ok(())
    })?;
    let caption = "Each point is a bin of rows with similar targets. Where the mean residual is above zero the predictions \
                   are too high on average, and below zero too low.";
    let alt_text = format!("Errors by {}. {}.", results.target, in_words(bands, describe));
    Some(Chart::new("Error by size of the target", basis, caption, (picture, alt_text)))
}
