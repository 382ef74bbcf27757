//! How often each K is the best.

use super::{Chart, k_axes::k_axis};
use crate::{
    report::drawing::{Axis, Ink, Plot, Rect, extent},
    results::{CurvePoint, Results},
    wording::{Notation, counted, percent},
};

pub fn chart(results: &Results, width: f64) -> Option<Chart> {
    let curve = results.curve.as_ref().filter(|curve| curve.points.len() > 1)?;
    let ks: Vec<_> = curve.points.iter().map(|point| point.k).collect();
    let most = curve.points.iter().max_by(|a, b| a.wins.total_cmp(&b.wins))?;
    let y = Axis::new("Share of the resamples won", [0.0, most.wins], Notation::Percent).padded(0.0, 0.05);
    let plot = Plot::new(width, 170.0, &[], k_axis(&ks).padded(0.02, 0.02), y);
    let places: Vec<_> = ks.iter().map(|&k| plot.along(k as f64)).collect();
    for (i, point) in curve.points.iter().enumerate().filter(|(_, point)| point.wins > 0.0) {
        let gaps = places[i.saturating_sub(1)..places.len().min(i + 2)].windows(2).map(|pair| pair[1] - pair[0]);
        let (x, reach) = (places[i], (0.42 * extent(gaps).0).clamp(0.8, if ks.len() > 30 { 3.0 } else { 6.0 }));
        let ink = if point.k == results.chosen.k { Ink::ACCENT } else { Ink::FAINT };
        plot.canvas.rect(Rect::between((x - reach, plot.down(point.wins)), (x + reach, plot.area.bottom)), ink);
    }
    let told = |point: &CurvePoint| format!("K = {} wins {} of the time", point.k, percent(point.wins));
    plot.hover_strips(curve.points.iter().map(|point| (point.k as f64, told(point))).collect());
    let sample = if curve.sampled { "a sample of " } else { "" };
    Some(Chart {
        title: "How firm is the choice?".to_owned(),
        basis: format!("The best K in resamples of {sample}{}", counted(curve.compared_rows, "row")),
        reading: "With slightly different rows, another K might have won. One tall column means a firm choice, and \
                  many short ones that the exact K matters little. Blue is the chosen K."
            .to_owned(),
        alternative: format!("Column chart. The tallest column: {}.", told(most)),
        scene: plot.finish(),
    })
}
