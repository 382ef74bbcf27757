//! How often each K is the best.

use plotters::prelude::{Color, EmptyElement, Rectangle};

use super::{Chart, k_axes::k_axis};
use crate::{
    assess::{
        results::{CurvePoint, Results},
        wording::{Notation, counted, name, percent},
    },
    report::drawing::{ChartAxis, Frame, extent, theme, units},
};

pub fn chart(results: &Results, width: f64) -> Option<Chart> {
    let curve = results.curve.as_ref().filter(|curve| curve.points.len() > 1)?;
    let ks: Vec<_> = curve.points.iter().map(|point| point.k).collect();
    let most = curve.points.iter().max_by(|a, b| a.wins.total_cmp(&b.wins))?;
    let y = ChartAxis::new("Resamples won", [0.0, most.wins], Notation::Percent).padded(0.0, 0.05);
    let describe = |point: &CurvePoint| format!("K = {} wins {} of the time", point.k, percent(point.wins));
    let picture = Frame::new(width, 170.0, k_axis(&ks).padded(0.02, 0.02), y).draw(|plot| {
        let feet: Vec<_> = ks.iter().map(|&k| plot.pixel((k as f64, 0.0))).collect();
        let widest = if ks.len() > 30 { 3.0 } else { 6.0 };
        let column = |(i, point): (usize, &CurvePoint)| {
            let spacings = feet[i.saturating_sub(1)..feet.len().min(i + 2)].windows(2).map(|it| it[1].0 - it[0].0);
            let half_width = units((0.42 * extent(spacings).0).clamp(0.8, widest));
            let top = (point.k as f64, point.wins);
            let height = units(feet[i].1 - plot.pixel(top).1);
            let colour = if point.k == results.chosen.k { theme::ACCENT } else { theme::FAINT };
            EmptyElement::at(top) + Rectangle::new([(-half_width, 0), (half_width, height)], colour.filled())
        };
        let columns: Vec<_> =
            curve.points.iter().enumerate().filter(|(_, point)| point.wins > 0.0).map(column).collect();
        plot.chart.draw_series(columns)?;
        plot.hover_strips(curve.points.iter().map(|point| (point.k as f64, describe(point))));
        Ok(())
    })?;
    let sample = if curve.sampled { "a sample of " } else { "" };
    let metric = name(results.selection_metric());
    let rows = counted(curve.compared_rows, "row");
    let basis = format!("The K chosen by {metric} in bootstrap resamples of {sample}{rows}");
    let caption = "With slightly different rows, another K might have won. One tall column means a stable choice, and \
                   many short ones that the exact K matters little. Blue is the chosen K.";
    let alt_text = format!("Column chart. The tallest column: {}.", describe(most));
    Some(Chart::new("How stable is the choice?", basis, caption, (picture, alt_text)))
}
