//! How often each K is the best.

use super::{Chart, k_axes::k_axis};
use crate::{
    assess::{
        results::{CurvePoint, Results},
        wording::{Notation, counted, name, percent},
    },
    report::drawing::{Axis, Colour, Plot, Rect, extent},
};

pub fn chart(results: &Results, width: f64) -> Option<Chart> {
    let curve = results.curve.as_ref().filter(|curve| curve.points.len() > 1)?;
    let ks: Vec<_> = curve.points.iter().map(|point| point.k).collect();
    let most = curve.points.iter().max_by(|a, b| a.wins.total_cmp(&b.wins))?;
    let y = Axis::new("Resamples won", [0.0, most.wins], Notation::Percent).padded(0.0, 0.05);
    let plot = Plot::new(width, 170.0, &[], k_axis(&ks).padded(0.02, 0.02), y);
    let places: Vec<_> = ks.iter().map(|&k| plot.x_pixel(k as f64)).collect();
    for (i, point) in curve.points.iter().enumerate().filter(|(_, point)| point.wins > 0.0) {
        let spacings = places[i.saturating_sub(1)..places.len().min(i + 2)].windows(2).map(|pair| pair[1] - pair[0]);
        let half_width = (0.42 * extent(spacings).0).clamp(0.8, if ks.len() > 30 { 3.0 } else { 6.0 });
        let (left, right) = (places[i] - half_width, places[i] + half_width);
        let colour = if point.k == results.chosen.k { Colour::ACCENT } else { Colour::FAINT };
        plot.canvas.rect(Rect { left, right, top: plot.y_pixel(point.wins), ..plot.area }, colour);
    }
    let describe = |point: &CurvePoint| format!("K = {} wins {} of the time", point.k, percent(point.wins));
    plot.hover_strips(curve.points.iter().map(|point| (point.k as f64, describe(point))).collect());
    let sample = if curve.sampled { "a sample of " } else { "" };
    let (metric, rows) = (name(results.selection_metric()), counted(curve.compared_rows, "row"));
    let basis = format!("The K with the best {metric} in bootstrap resamples of {sample}{rows}");
    let caption = "With slightly different rows, another K might have won. One tall column means a stable choice, and \
                   many short ones that the exact K matters little. Blue is the chosen K.";
    let alt_text = format!("Column chart. The tallest column: {}.", describe(most));
    Some(Chart::new("How stable is the choice?", basis, caption, (plot.finish(), alt_text)))
}
