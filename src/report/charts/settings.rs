//! The curves of the best few settings, in front of some of the others.

use plotters::prelude::{Color, PathElement};

use super::{
    Chart,
    k_axes::{k_axis, loss, thinned},
};
use crate::{
    assess::{
        results::Results,
        wording::{
            Notation, counted, cv_score,
            settings::{Combination, Hyperparameters, combinations, varied_keys},
        },
    },
    report::drawing::{ChartAxis, Frame, LegendKey, Marker, Point, extent, stroke, theme},
};

pub fn chart(results: &Results, width: f64) -> Option<Chart> {
    const COLOURED: usize = 5;
    const DRAWN: usize = 30;
    if !results.stages.is_empty() {
        return None; // A staged search tries most settings at too few K to make a curve.
    }
    let combinations = combinations(results);
    let plotted = loss(results);
    let points = |combination: &Combination| -> Vec<Point> {
        let point = |&i: &usize| {
            Some((results.candidates[i].settings.k as f64, plotted.of(cv_score(results, i, plotted.metric))?))
        };
        thinned(&combination.members, 100, |&i| i == combination.best).into_iter().filter_map(point).collect()
    };
    let curves: Vec<_> = combinations.iter().take(DRAWN).map(points).collect();
    curves.get(1)?;
    let top = &combinations[..combinations.len().min(COLOURED)];
    let keys = varied_keys(&top.iter().map(|combination| &combination.hyperparameters).collect::<Vec<_>>());
    let phrase =
        |it: &Combination| Hyperparameters::phrase_for(keys.clone(), &results.candidates[it.best].settings, results);
    let names: Vec<_> = (1..).zip(top).map(|(rank, combination)| format!("{rank}. {}", phrase(combination))).collect();
    let mut legend: Vec<_> =
        (0..).zip(&names).map(|(i, name)| (LegendKey::Point(theme::series(i), Marker(i)), name.clone())).collect();
    legend.extend(
        (curves.len() > COLOURED)
            .then(|| (LegendKey::Line(theme::FAINT), format!("The next {}", curves.len() - COLOURED))),
    );

    let notation = Notation::of(plotted.metric, results);
    let mut ks: Vec<_> = curves.iter().flatten().map(|point| point.0 as usize).collect();
    ks.sort_unstable();
    ks.dedup();
    // The axis holds the best few curves whole, and the best point of every other curve.
    let bests = curves.iter().filter(|curve| !curve.is_empty()).map(|curve| extent(curve.iter().map(|p| p.1)).0);
    let heights = curves.iter().take(COLOURED).flatten().map(|point| point.1).chain(bests);
    let y = ChartAxis::new(plotted.axis_title(), heights, notation).padded(0.04, 0.04);
    let tip = |k: usize| {
        let at_k = |(rank, curve): (usize, &Vec<Point>)| {
            Some(format!("\n{rank}. {}", notation.write(curve.iter().find(|point| point.0 == k as f64)?.1)))
        };
        format!("K = {k}{}", (1..=COLOURED).zip(&curves).filter_map(at_k).collect::<String>())
    };
    let picture = Frame { legend, ..Frame::new(width, 280.0, k_axis(&ks), y) }.draw(|plot| {
        for (i, curve) in curves.iter().enumerate().rev() {
            let is_coloured = i < COLOURED;
            let colour = if is_coloured { theme::series(i).to_rgba() } else { theme::FAINT.mix(0.5) };
            let style = stroke(colour, if is_coloured { 2.0 } else { 1.0 });
            let parts = parts_below(plot.chart.y_range().end, curve);
            plot.chart.draw_series(parts.into_iter().map(|part| PathElement::new(part, style)))?;

            let best_k = results.candidates[combinations[i].best].settings.k as f64;
            let best = curve.iter().find(|point| point.0 == best_k);
            let marker = if is_coloured { Marker(i) } else { Marker::CIRCLE };
            let radius = if is_coloured { 5.0 } else { 2.0 };
            plot.chart.draw_series(best.map(|&best| marker.at(best, radius, colour)))?;
        }
        plot.hover_strips(ks.iter().map(|&k| (k as f64, tip(k))));
        Ok(())
    })?;
    let basis = format!("{} of hyperparameters, cross-validated", counted(combinations.len(), "combination"));
    let caption = "Each line is one combination of hyperparameters, with a marker at its best K. Lines that run close \
                   together are much the same in practice.";
    let alt_text = format!("{} by K for the best combinations: {}.", plotted.name(), names.join("; "));
    Some(Chart::new("The hyperparameters compared", basis, caption, (picture, alt_text)))
}

/// The parts of a line that lie at or below `top`. plotters would draw the rest along the plot's edge.
fn parts_below(top: f64, line: &[Point]) -> Vec<Vec<Point>> {
    let mut parts = Vec::new();
    let mut part = Vec::new();
    for (i, &(x, y)) in line.iter().enumerate() {
        if let Some(&(last_x, last_y)) = line[..i].last().filter(|last| (last.1 > top) != (y > top)) {
            part.push((last_x + (x - last_x) * (top - last_y) / (y - last_y), top));
        }
        if y <= top {
            part.push((x, y));
        } else if !part.is_empty() {
            parts.push(std::mem::take(&mut part));
        }
    }
    parts.extend((!part.is_empty()).then_some(part));
    parts
}
