//! Precision and recall, or cost, against the threshold.

use plotters::prelude::LineSeries;

use super::{Chart, curves::percent_axis};
use crate::{
    assess::{
        results::{Results, ThresholdPoint},
        wording::{Notation, percent, ratio, verdict::held_out_rows},
    },
    report::drawing::{ChartAxis, Frame, LegendKey, dashed, stroke, theme},
};

/// A line's name, and its height at a point if it is defined there.
type ThresholdLine = (&'static str, fn(&ThresholdPoint) -> Option<f64>);

pub fn precision_and_recall(results: &Results, width: f64) -> Option<Chart> {
    let lines: [ThresholdLine; 2] = [("Precision", |point| point.precision), ("Recall", |point| Some(point.recall))];
    let words =
        ["Precision and recall by threshold", "A lower threshold gives higher recall, and more false positives."];
    chart(results, width, &lines, percent_axis("Precision and recall"), words)
}

/// Only with `evaluate.costs`.
pub fn cost(results: &Results, width: f64) -> Option<Chart> {
    let points = &results.costs.first().and(results.diagnostics.as_ref())?.thresholds.as_ref()?.points;
    let y = ChartAxis::new("Mean cost per row", points.iter().map(|point| point.cost).chain([0.0]), Notation::Ratio);
    let words = ["Cost by threshold", "Lower is better."];
    chart(results, width, &[("Cost", |point| Some(point.cost))], y.padded(0.0, 0.05), words)
}

fn chart(
    results: &Results,
    width: f64,
    lines: &[ThresholdLine],
    y: ChartAxis,
    [title, caption]: [&str; 2],
) -> Option<Chart> {
    let diagnostics = results.diagnostics.as_ref()?;
    let thresholds = diagnostics.thresholds.as_ref()?;
    let points = &thresholds.points;
    let class = &results.classes[thresholds.class];
    let mut legend: Vec<_> =
        (0..).zip(lines).map(|(i, line)| (LegendKey::Line(theme::series(i)), line.0.to_owned())).collect();
    legend.push((LegendKey::Dashes(theme::MUTED), format!("In use: {}", percent(thresholds.in_use))));
    let x = percent_axis(&format!("Threshold on the probability of “{class}”"));
    let describe = |point: &ThresholdPoint| {
        let threshold = percent(point.threshold);
        let precision = point.precision.map_or("–".to_owned(), percent);
        format!("From {threshold}: precision {precision}, recall {}, cost {}", percent(point.recall), ratio(point.cost))
    };
    let picture = Frame { legend, ..Frame::new(width, 260.0, x, y) }.draw(|plot| {
        plot.chart.draw_series(dashed(plot.vertical(thresholds.in_use), theme::MUTED))?;
        for (i, (_, value)) in lines.iter().enumerate() {
            let line = points.iter().filter_map(|point| Some((point.threshold, value(point)?)));
            plot.chart.draw_series(LineSeries::new(line, stroke(theme::series(i), 1.9)))?;
        }
        plot.hover_strips(points.iter().map(|point| (point.threshold, describe(point))));
        Ok(())
    })?;
    let cheapest = points.iter().min_by(|a, b| a.cost.total_cmp(&b.cost))?;
    let basis = format!("On {}", held_out_rows(diagnostics.rows, diagnostics.source));
    let caption = format!(
        "{caption} A threshold picked from this chart will look better here than on new rows: tune it with \
         search.threshold."
    );
    let drawn = (picture, format!("Line chart. The lowest cost: {}.", describe(cheapest)));
    Some(Chart::new(title, basis, &caption, drawn))
}
