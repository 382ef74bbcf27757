//! Whether more rows would help.

use super::{Chart, in_words};
use crate::{
    assess::{
        results::{LearningPoint, Outlook, Results},
        wording::{Notation, capitalised, counted, direction, name},
    },
    report::drawing::{Axis, Colour, Plot, TextStyle},
};

pub fn chart(results: &Results, width: f64) -> Option<Chart> {
    let curve = results.learning_curve.as_ref().filter(|curve| curve.points.len() > 1)?;
    let (metric, notation) = (results.metric(), Notation::of(results.metric(), results));
    let spans: Vec<_> = curve.points.iter().map(|p| (p.rows as f64, p.score.low, p.score.high)).collect();
    let points: Vec<_> = curve.points.iter().map(|point| (point.rows as f64, point.score.value)).collect();
    let x = Axis::counting("Training rows", points.iter().map(|point| point.0)).log_if(true).padded(0.08, 0.08);
    let heights = spans.iter().flat_map(|span| [span.1, span.2]);
    let y = Axis::new(format!("{} ({})", capitalised(&name(metric)), direction(metric)), heights, notation);
    let plot = Plot::new(width, 220.0, &[], x, y.padded(0.12, 0.1));
    plot.band(&spans, Colour::ACCENT.at(0.14));
    plot.line(&points, Colour::ACCENT, 2.4);
    let style = TextStyle::SMALL.centred().coloured(Colour::TEXT);
    // Labels go on the side that the line moves away from.
    let is_rising = points[0].1 < points[points.len() - 1].1;
    let mut free_until = width;
    for (entry, &point) in curve.points.iter().zip(&points).rev() {
        plot.point(point, 3.5, Colour::ACCENT);
        let (text, (x, y)) = (format!("K = {}", entry.k), plot.at(point));
        let (x, half_width) = (plot.kept_inside(x + 10.0, style.width(&text)), style.width(&text) / 2.0);
        if x + half_width <= free_until && x - half_width > plot.area.left - 6.0 {
            plot.canvas.text(&text, (x, if is_rising { y + 15.0 } else { y - 15.0 }), style);
            free_until = x - half_width - 4.0;
        }
    }
    let describe = |point: &LearningPoint| {
        format!("{}: {} at K = {}", counted(point.rows, "row"), notation.write(point.score.value), point.k)
    };
    let tip = |p: &LearningPoint| {
        format!("{}\n95% confidence interval {}", describe(p), notation.range(p.score.low, p.score.high))
    };
    plot.hover_strips(curve.points.iter().map(|point| (point.rows as f64, tip(point))).collect());
    let outlook = match curve.outlook {
        Outlook::Improving => "The score clearly improved over the last sizes, so more rows would probably help.",
        Outlook::Flat => "The last sizes show no clear gain, so more rows of the same kind may not help much.",
    };
    let sample = if curve.sampled { ", from a sample" } else { "" };
    let basis = format!("Scored on {}{sample}", counted(curve.rows, "held-out row"));
    let caption = format!("Each point is the best K for that many rows, with its 95% confidence interval. {outlook}");
    let alt_text = format!("Line chart. {}.", in_words(&curve.points, describe));
    Some(Chart::new("Learning curve", basis, &caption, (plot.finish(), alt_text)))
}
