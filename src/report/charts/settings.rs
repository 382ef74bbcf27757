//! The curves of the best few settings, in front of some of the others.

use super::{
    Chart,
    k_axes::{k_axis, loss, thinned},
};
use crate::{
    assess::{
        results::Results,
        wording::{
            Notation, counted, cv_score,
            settings::{Family, Hyperparameters, families, varied_keys},
        },
    },
    report::drawing::{Axis, Colour, LegendKey, Marker, Plot, Point, extent},
};

pub fn chart(results: &Results, width: f64) -> Option<Chart> {
    const COLOURED: usize = 5;
    const DRAWN: usize = 30;
    if !results.stages.is_empty() {
        return None; // A staged search tries most settings at too few K to make a curve.
    }
    let (families, plotted) = (families(results), loss(results));
    let points = |family: &Family| -> Vec<Point> {
        let point = |&i: &usize| {
            Some((results.candidates[i].settings.k as f64, plotted.of(cv_score(results, i, plotted.metric))?))
        };
        thinned(&family.members, 100, |&i| i == family.best).into_iter().filter_map(point).collect()
    };
    let curves: Vec<_> = families.iter().take(DRAWN).map(points).collect();
    curves.get(1)?;
    let top = &families[..families.len().min(COLOURED)];
    let keys = varied_keys(&top.iter().map(|family| &family.hyperparameters).collect::<Vec<_>>());
    let phrase =
        |it: &Family| Hyperparameters::phrase_for(keys.clone(), &results.candidates[it.best].settings, results);
    let names: Vec<_> = (1..).zip(top).map(|(rank, family)| format!("{rank}. {}", phrase(family))).collect();
    let mut legend: Vec<_> =
        (0..).zip(&names).map(|(i, name)| (LegendKey::Point(Colour::series(i), Marker(i)), name.clone())).collect();
    legend.extend(
        (curves.len() > COLOURED)
            .then(|| (LegendKey::Line(Colour::FAINT), format!("The next {}", curves.len() - COLOURED))),
    );

    let notation = Notation::of(plotted.metric, results);
    let mut ks: Vec<_> = curves.iter().flatten().map(|point| point.0 as usize).collect();
    ks.sort_unstable();
    ks.dedup();
    // The axis holds the best few curves whole, and the best point of every other curve.
    let bests = curves.iter().filter(|curve| !curve.is_empty()).map(|curve| extent(curve.iter().map(|p| p.1)).0);
    let heights = curves.iter().take(COLOURED).flatten().map(|point| point.1).chain(bests);
    let y = Axis::new(plotted.axis_title(), heights, notation).padded(0.04, 0.04);
    let plot = Plot::new(width, 280.0, &legend, k_axis(&ks), y);
    for (i, curve) in curves.iter().enumerate().rev() {
        let (paint, thickness) =
            if i < COLOURED { (Colour::series(i).at(1.0), 2.0) } else { (Colour::FAINT.at(0.5), 1.0) };
        plot.line_below_top(curve, paint, thickness);
        let best_k = results.candidates[families[i].best].settings.k as f64;
        if let Some(&best) = curve.iter().find(|point| point.0 == best_k) {
            let (radius, marker) = if i < COLOURED { (5.0, Marker(i)) } else { (2.0, Marker(0)) };
            plot.canvas.marker(plot.at(best), radius, paint, marker);
        }
    }
    let tip = |k: usize| {
        let at_k = |(rank, curve): (usize, &Vec<Point>)| {
            Some(format!("\n{rank}. {}", notation.write(curve.iter().find(|point| point.0 == k as f64)?.1)))
        };
        format!("K = {k}{}", (1..=COLOURED).zip(&curves).filter_map(at_k).collect::<String>())
    };
    plot.hover_strips(ks.iter().map(|&k| (k as f64, tip(k))).collect());
    let basis = format!("{} of hyperparameters, cross-validated", counted(families.len(), "combination"));
    let caption = "Each line is one combination of hyperparameters, with a marker at its best K. Lines that run close \
                   together are much the same in practice.";
    let alt_text = format!("{} by K for the best combinations: {}.", plotted.name(), names.join("; "));
    Some(Chart::new("The hyperparameters compared", basis, caption, (plot.finish(), alt_text)))
}
