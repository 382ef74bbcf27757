//! ROC and precision-recall curves.

use plotters::prelude::LineSeries;

use super::{Chart, in_words};
use crate::{
    assess::{
        results::{ClassCurves, Results},
        wording::{Notation, percent, ratio, verdict::held_out_rows},
    },
    report::drawing::{ChartAxis, Frame, LegendKey, Plot, Point, dashed, stroke, theme},
};

/// An axis from none to all.
pub fn percent_axis(title: &str) -> ChartAxis<'static> {
    ChartAxis::new(title, [0.0, 1.0], Notation::Percent).padded(0.02, 0.02)
}

#[derive(Clone, Copy, PartialEq)]
pub enum CurveKind {
    Roc,
    PrecisionRecall,
}

pub fn chart(results: &Results, width: f64, kind: CurveKind) -> Option<Chart> {
    let diagnostics = results.diagnostics.as_ref()?;
    let is_roc = kind == CurveKind::Roc;
    let [title, x_title, y_title, caption] = match kind {
        CurveKind::Roc => [
            "ROC curve",
            "False positive rate",
            "True positive rate (recall)",
            "A lower threshold gives more true positives, and more false positives. The nearer a curve comes to the top \
             left, the better. The number is the area under it (ROC AUC); 1 is perfect.",
        ],
        CurveKind::PrecisionRecall => [
            "Precision-recall curve",
            "Recall",
            "Precision",
            "Higher recall costs precision. The nearer a curve comes to the top right, the better. For a rare class this \
             is more informative than the ROC curve. The number is the average precision.",
        ],
    };
    let points = |curves: &ClassCurves| -> Vec<Point> {
        let points = if is_roc { &curves.roc } else { &curves.precision_recall };
        points.iter().map(|&[x, y]| (x, y)).collect()
    };
    let area = |curves: &ClassCurves| ratio(if is_roc { curves.auc } else { curves.average_precision });
    let guessing = match &diagnostics.curves[..] {
        [] => return None,
        _ if is_roc => Some([(0.0, 0.0), (1.0, 1.0)]),
        [only] => Some([(0.0, only.prevalence), (1.0, only.prevalence)]),
        _ => None,
    };
    let colour = |i: usize, curves: &ClassCurves| match curves.class {
        None => theme::TEXT,
        Some(class) => {
            theme::series(if results.classes.len() <= 6 && diagnostics.curves.len() > 1 { class } else { i })
        }
    };
    let name = |curves: &ClassCurves| curves.class.map_or("Micro average", |class| &results.classes[class]);
    let all: Vec<_> = diagnostics.curves.iter().chain(&diagnostics.pooled_curves).enumerate().collect();
    let entry = |&(i, curves): &(usize, &ClassCurves)| {
        (LegendKey::Line(colour(i, curves)), format!("{} ({})", name(curves), area(curves)))
    };
    let mut legend: Vec<_> = all.iter().map(entry).collect();
    legend.extend(guessing.map(|_| (LegendKey::Dashes(theme::MUTED), "Random guessing".to_owned())));
    let frame = Frame { legend, ..Frame::new(width, 260.0, percent_axis(x_title), percent_axis(y_title)) };
    let picture = frame.draw(|plot| {
        if let Some(line) = guessing {
            plot.chart.draw_series(dashed(line, theme::MUTED))?;
        }
        for &(i, curves) in all.iter().rev() {
            let thickness = match curves.class {
                None => 1.2,
                // Of a few good curves, one often lies on another, so those behind are wider.
                Some(_) if diagnostics.curves.len() <= 3 => 1.9 + 0.7 * i as f64,
                Some(_) => 1.9,
            };
            let line = if is_roc { points(curves) } else { in_steps(&points(curves)) };
            plot.chart.draw_series(LineSeries::new(line, stroke(colour(i, curves), thickness)))?;
        }
        for &(_, curves) in &all {
            let tip = |(x, y): Point| format!("{}\n{y_title}: {}\n{x_title}: {}", name(curves), percent(y), percent(x));
            hover_along(plot, &points(curves), tip);
        }
        Ok(())
    })?;
    let areas = in_words(&all, |(_, curves)| format!("{}: {}", name(curves), area(curves)));
    let which = match (results.classes.len(), diagnostics.curves.len()) {
        (2, _) => String::new(),
        (all, shown) if all > shown => format!("; the {shown} of {all} classes with the lowest ROC AUC, one-vs-rest"),
        _ => "; one-vs-rest".to_owned(),
    };
    let basis = format!("On {}{which}", held_out_rows(diagnostics.rows, diagnostics.source));
    Some(Chart::new(title, basis, caption, (picture, format!("Line chart. Area under each curve: {areas}."))))
}

/// Each height holds back to the point before it.
fn in_steps(points: &[Point]) -> Vec<Point> {
    let steps = points.windows(2).flat_map(|pair| [(pair[0].0, pair[1].1), pair[1]]);
    points.first().copied().into_iter().chain(steps).collect()
}

/// Gives a tooltip to points that lie far enough apart to be pointed at.
fn hover_along(plot: &mut Plot, points: &[Point], tip: impl Fn(Point) -> String) {
    let mut last = (f64::MIN, 0.0);
    for &point in points {
        let pixel = plot.pixel(point);
        if (pixel.0 - last.0).abs() + (pixel.1 - last.1).abs() >= 10.0 {
            plot.hover_near(point, 6.0, &tip(point));
            last = pixel;
        }
    }
}
