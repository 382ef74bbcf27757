//! Precision, recall and cost against the threshold.

use super::{Chart, curves::percent_axis};
use crate::{
    report::drawing::{Colour, LegendKey, Plot, Point},
    results::{Results, ThresholdPoint},
    wording::{percent, ratio, verdict::held_out_rows},
};

/// How high a line is at a point, if it is defined there.
type Height<'a> = &'a dyn Fn(&ThresholdPoint) -> Option<f64>;

pub fn chart(results: &Results, width: f64) -> Option<Chart> {
    let diagnostics = results.diagnostics.as_ref()?;
    let thresholds = diagnostics.thresholds.as_ref()?;
    let (points, class) = (&thresholds.points, &results.classes[thresholds.class]);
    let highest = points.iter().map(|point| point.cost).fold(f64::MIN_POSITIVE, f64::max);
    let lines: [(String, Height); 3] = [
        ("Precision".to_owned(), &|point| point.precision),
        ("Recall".to_owned(), &|point| Some(point.recall)),
        (format!("Cost (100% is {})", ratio(highest)), &|point| Some(point.cost / highest)),
    ];
    let mut legend: Vec<_> =
        (0..).zip(&lines).map(|(i, line)| (LegendKey::Line(Colour::series(i)), line.0.clone())).collect();
    legend.push((LegendKey::Dashes(Colour::MUTED), format!("In use: {}", percent(thresholds.in_use))));
    let x = percent_axis(&format!("Threshold on the probability of “{class}”"));
    let plot = Plot::new(width, 260.0, &legend, x, percent_axis("Score"));
    plot.reference(&[(thresholds.in_use, 0.0), (thresholds.in_use, 1.0)]);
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
    let caption = "A lower threshold gives higher recall, and more false positives. Each error costs 1, unless \
                   evaluate.costs sets another cost. A threshold picked from this chart will look better here than on new \
                   rows: tune it with search.threshold.";
    let drawn = (plot.finish(), format!("Line chart. The lowest cost: {}.", describe(cheapest)));
    Some(Chart::new("Precision, recall and cost by threshold", basis, caption, drawn))
}
