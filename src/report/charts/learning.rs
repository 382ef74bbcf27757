//! Whether more rows would help.

use plotters::prelude::{Color, LineSeries};

use super::{Chart, in_words};
use crate::{
    assess::{
        results::{LearningPoint, Outlook, Results},
        wording::{Notation, capitalised, counted, direction, name},
    },
    report::drawing::{ChartAxis, Drawn, Font, Frame, Plot, outlined_dot, stroke, theme},
};

pub fn chart(results: &Results, width: f64) -> Option<Chart> {
    let curve = results.learning_curve.as_ref().filter(|curve| curve.points.len() > 1)?;
    let metric = results.metric();
    let notation = Notation::of(metric, results);
    let spans: Vec<_> = curve.points.iter().map(|p| (p.rows as f64, p.score.low, p.score.high)).collect();
    let points: Vec<_> = curve.points.iter().map(|point| (point.rows as f64, point.score.value)).collect();
    let x = ChartAxis::counting("Training rows", points.iter().map(|point| point.0)).log_if(true).padded(0.08, 0.08);
    let heights = spans.iter().flat_map(|span| [span.1, span.2]);
    let y = ChartAxis::new(format!("{} ({})", capitalised(&name(metric)), direction(metric)), heights, notation);
    let describe = |point: &LearningPoint| {
        format!("{}: {} at K = {}", counted(point.rows, "row"), notation.write(point.score.value), point.k)
    };
    let tip = |p: &LearningPoint| {
        format!("{}\n95% confidence interval {}", describe(p), notation.range(p.score.low, p.score.high))
    };
    let picture = Frame::new(width, 220.0, x, y.padded(0.12, 0.1)).draw(|plot| {
        plot.band(&spans, theme::ACCENT.mix(0.14))?;
        plot.chart.draw_series(LineSeries::new(points.clone(), stroke(theme::ACCENT, 2.4)))?;
        plot.chart.draw_series(points.iter().map(|&point| outlined_dot(point, 3.5, theme::ACCENT)))?;
        plot.hover_strips(curve.points.iter().map(|point| (point.rows as f64, tip(point))));
        label_ks(plot, &curve.points)
    })?;
    let outlook = match curve.outlook {
        Outlook::Improving => "The score clearly improved over the last sizes, so more rows would probably help.",
        Outlook::Flat => "The last sizes show no clear gain, so more rows of the same kind may not help much.",
    };
    let sample = if curve.sampled { ", from a sample" } else { "" };
    let basis = format!("Scored on {}{sample}", counted(curve.rows, "held-out row"));
    let caption = format!("Each point is the K chosen for that many rows, with its 95% confidence interval. {outlook}");
    let alt_text = format!("Line chart. {}.", in_words(&curve.points, describe));
    Some(Chart::new("Learning curve", basis, &caption, (picture, alt_text)))
}

/// Names the K of each point that has room for it, from the last one back.
fn label_ks(plot: &Plot, points: &[LearningPoint]) -> Drawn {
    let font = Font::SMALL.centred().coloured(theme::TEXT);
    // Labels go on the side that the line moves away from.
    let is_rising = points[0].score.value < points[points.len() - 1].score.value;
    let drop = if is_rising { 15.0 } else { -15.0 };
    let [(left, _), _] = plot.corners();
    let mut free_until = plot.canvas.width;
    for point in points.iter().rev() {
        let text = format!("K = {}", point.k);
        let half_width = font.width(&text) / 2.0;
        let (x, y) = plot.pixel((point.rows as f64, point.score.value));
        let x = plot.canvas.kept_inside(x + 10.0, 2.0 * half_width);
        if x + half_width <= free_until && x - half_width > left - 6.0 {
            plot.canvas.text(&text, (x, y + drop), font)?;
            free_until = x - half_width - 4.0;
        }
    }
    Ok(())
}
