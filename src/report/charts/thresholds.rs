//! Precision and recall, or cost, against the threshold.

use super::{Chart, curves::percent_axis};
use crate::{
    assess::{
        results::{Results, ThresholdPoint},
        wording::{Notation, percent, ratio, verdict::held_out_rows},
    },
    report::drawing::{Axis, Colour, LegendKey, Plot, Point},
};

/// A line's name, and its height at a point if it is defined there.
type Line = (&'static str, fn(&ThresholdPoint) -> Option<f64>);

pub fn precision_and_recall(results: &Results, width: f64) -> Option<Chart> {
    let lines: [Line; 2] = [("Precision", |point| point.precision), ("Recall", |point| Some(point.recall))];
    let words =
        ["Precision and recall by threshold", "A lower threshold gives higher recall, and more false positives."];
    chart(results, width, &lines, percent_axis("Precision and recall"), words)
}

/// Only with `evaluate.costs`.
pub fn cost(results: &Results, width: f64) -> Option<Chart> {
    let points = &results.costs.first().and(results.diagnostics.as_ref())?.thresholds.as_ref()?.points;
    let y = Axis::new("Mean cost per row", points.iter().map(|point| point.cost).chain([0.0]), Notation::Ratio);
    let words = ["Cost by threshold", "Lower is better."];
    chart(results, width, &[("Cost", |point| Some(point.cost))], y.padded(0.0, 0.05), words)
}

fn chart(results: &Results, width: f64, lines: &[Line], y: Axis, [title, caption]: [&str; 2]) -> Option<Chart> {
    let diagnostics = results.diagnostics.as_ref()?;
    let thresholds = diagnostics.thresholds.as_ref()?;
    let (points, class, (bottom, top)) = (&thresholds.points, &results.classes[thresholds.class], y.ends());
    let mut legend: Vec<_> =
        (0..).zip(lines).map(|(i, line)| (LegendKey::Line(Colour::series(i)), line.0.to_owned())).collect();
    legend.push((LegendKey::Dashes(Colour::MUTED), format!("In use: {}", percent(thresholds.in_use))));
    let x = percent_axis(&format!("Threshold on the probability of “{class}”"));
    let plot = Plot::new(width, 260.0, &legend, x, y);
    plot.reference(&[(thresholds.in_use, bottom), (thresholds.in_use, top)]);
    for (i, (_, value)) in lines.iter().enumerate() {
        let path: Vec<Point> = points.iter().filter_map(|point| Some((point.threshold, value(point)?))).collect();
        plot.line(&path, Colour::series(i), 1.9);
    }
    let describe = |point: &ThresholdPoint| {
        let (threshold, precision) = (percent(point.threshold), point.precision.map_or("–".to_owned(), percent));
        format!("From {threshold}: precision {precision}, recall {}, cost {}", percent(point.recall), ratio(point.cost))
    };
    plot.hover_strips(points.iter().map(|point| (point.threshold, describe(point))).collect());
    let cheapest = points.iter().min_by(|a, b| a.cost.total_cmp(&b.cost))?;
    let basis = format!("On {}", held_out_rows(diagnostics.rows, diagnostics.source));
    let caption = format!(
        "{caption} A threshold picked from this chart will look better here than on new rows: tune it with \
         search.threshold."
    );
    let drawn = (plot.finish(), format!("Line chart. The lowest cost: {}.", describe(cheapest)));
    Some(Chart::new(title, basis, &caption, drawn))
}
