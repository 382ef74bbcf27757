//! Whether more rows would help.

use super::{Chart, in_words};
use crate::{
    report::drawing::{Axis, Ink, Label, Plot},
    results::{LearningPoint, Outlook, Results},
    wording::{Notation, capitalised, counted, direction, name},
};

pub fn chart(results: &Results, width: f64) -> Option<Chart> {
    let curve = results.learning_curve.as_ref().filter(|curve| curve.points.len() > 1)?;
    let (metric, notation) = (results.metric(), Notation::of(results.metric(), results));
    let spans: Vec<_> = curve.points.iter().map(|p| (p.rows as f64, p.score.low, p.score.high)).collect();
    let points: Vec<_> = curve.points.iter().map(|point| (point.rows as f64, point.score.value)).collect();
    let x = Axis::counting("Rows learned from", points.iter().map(|point| point.0)).log_if(true).padded(0.08, 0.08);
    let heights = spans.iter().flat_map(|span| [span.1, span.2]);
    let y = Axis::new(format!("{} ({})", capitalised(&name(metric)), direction(metric)), heights, notation);
    let plot = Plot::new(width, 220.0, &[], x, y.padded(0.12, 0.1));
    plot.band(&spans, Ink::ACCENT.at(0.14));
    plot.line(&points, Ink::ACCENT, 2.4);
    let label = Label::SMALL.centred().in_ink(Ink::TEXT);
    // Labels go on the side that the line moves away from.
    let is_rising = points[0].1 < points[points.len() - 1].1;
    let mut free_until = width;
    for (entry, &point) in curve.points.iter().zip(&points).rev() {
        plot.point(point, 3.5, Ink::ACCENT);
        let (text, (x, y)) = (format!("K = {}", entry.k), plot.at(point));
        let (x, reach) = (plot.kept_inside(x + 10.0, label.width(&text)), label.width(&text) / 2.0);
        if x + reach <= free_until && x - reach > plot.area.left - 6.0 {
            plot.canvas.text(&text, (x, if is_rising { y + 15.0 } else { y - 15.0 }), label);
            free_until = x - reach - 4.0;
        }
    }
    let told = |point: &LearningPoint| {
        format!("{}: {} at K = {}", counted(point.rows, "row"), notation.write(point.score.value), point.k)
    };
    let tip = |p: &LearningPoint| format!("{}\n95% interval {}", told(p), notation.range(p.score.low, p.score.high));
    plot.hover_strips(curve.points.iter().map(|point| (point.rows as f64, tip(point))).collect());
    let outlook = match curve.outlook {
        Outlook::Improving => "The score clearly improved over the last sizes, so more rows would probably help.",
        Outlook::Flat => "The last sizes show no clear gain, so more rows of the same kind may not help much.",
    };
    let sample = if curve.sampled { ", from a sample" } else { "" };
    Some(Chart {
        title: "Would more rows help?".to_owned(),
        basis: format!("Scored on {}{sample}", counted(curve.rows, "held-out row")),
        reading: format!("Each point is the best K for that many rows, in its 95% interval. {outlook}"),
        alternative: format!("Line chart. {}.", in_words(&curve.points, told)),
        scene: plot.finish(),
    })
}
