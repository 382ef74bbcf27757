//! ROC and precision-recall curves.

use super::{Chart, in_words};
use crate::{
    assess::{
        results::{ClassCurves, Results},
        wording::{Notation, percent, ratio, verdict::held_out_rows},
    },
    report::drawing::{Axis, Colour, LegendKey, Plot, Point, Rect},
};

/// An axis from none to all.
pub fn percent_axis(title: &str) -> Axis<'static> {
    Axis::new(title, [0.0, 1.0], Notation::Percent).padded(0.02, 0.02)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Roc,
    PrecisionRecall,
}

pub fn chart(results: &Results, width: f64, kind: Kind) -> Option<Chart> {
    let (diagnostics, is_roc) = (results.diagnostics.as_ref()?, kind == Kind::Roc);
    let [title, x_title, y_title, caption] = match kind {
        Kind::Roc => [
            "ROC curve",
            "False positive rate",
            "True positive rate (recall)",
            "A lower threshold gives more true positives, and more false positives. The nearer a curve comes to the top \
             left, the better. The number is the area under it (ROC AUC); 1 is perfect.",
        ],
        Kind::PrecisionRecall => [
            "Precision-recall curve",
            "Recall",
            "Precision",
            "Higher recall costs precision. The nearer a curve comes to the top right, the better. For a rare class this \
             is more informative than the ROC curve. The number is the average precision.",
        ],
    };
    let points = |curves: &ClassCurves| if is_roc { curves.roc.clone() } else { curves.precision_recall.clone() };
    let area = |curves: &ClassCurves| ratio(if is_roc { curves.auc } else { curves.average_precision });
    let guessing = match &diagnostics.curves[..] {
        [] => return None,
        _ if is_roc => Some([(0.0, 0.0), (1.0, 1.0)]),
        [only] => Some([(0.0, only.prevalence), (1.0, only.prevalence)]),
        _ => None,
    };
    let colour = |i: usize, curves: &ClassCurves| match curves.class {
        None => Colour::TEXT,
        Some(class) => {
            Colour::series(if results.classes.len() <= 6 && diagnostics.curves.len() > 1 { class } else { i })
        }
    };
    let name = |curves: &ClassCurves| curves.class.map_or("Micro average", |class| &results.classes[class]);
    let all: Vec<_> = diagnostics.curves.iter().chain(&diagnostics.pooled_curves).enumerate().collect();
    let entry = |&(i, curves): &(usize, &ClassCurves)| {
        (LegendKey::Line(colour(i, curves)), format!("{} ({})", name(curves), area(curves)))
    };
    let mut legend: Vec<_> = all.iter().map(entry).collect();
    legend.extend(guessing.map(|_| (LegendKey::Dashes(Colour::MUTED), "Random guessing".to_owned())));
    let plot = Plot::new(width, 260.0, &legend, percent_axis(x_title), percent_axis(y_title));
    guessing.inspect(|line| plot.reference(line));
    for &(i, curves) in all.iter().rev() {
        let mut path: Vec<Point> = Vec::new();
        for [x, y] in points(curves) {
            path.extend(path.last().filter(|_| !is_roc).map(|last| (last.0, y)));
            path.push((x, y));
        }
        // Of a few good curves, one often lies on another, so those behind are wider.
        let thickness = if diagnostics.curves.len() <= 3 { 1.9 + 0.7 * i as f64 } else { 1.9 };
        plot.line(&path, colour(i, curves), if curves.class.is_some() { thickness } else { 1.2 });
    }
    for &(_, curves) in &all {
        let mut last = (f64::MIN, 0.0);
        for [x, y] in points(curves) {
            let at = plot.at((x, y));
            if (at.0 - last.0).abs() + (at.1 - last.1).abs() >= 10.0 {
                let tip = format!("{}\n{y_title}: {}\n{x_title}: {}", name(curves), percent(y), percent(x));
                plot.canvas.hover(Rect::around(at, 6.0), tip);
                last = at;
            }
        }
    }
    let areas = in_words(&all, |(_, curves)| format!("{}: {}", name(curves), area(curves)));
    let which = match (results.classes.len(), diagnostics.curves.len()) {
        (2, _) => String::new(),
        (all, shown) if all > shown => format!("; the {shown} of {all} classes with the lowest ROC AUC, one-vs-rest"),
        _ => "; one-vs-rest".to_owned(),
    };
    let basis = format!("On {}{which}", held_out_rows(diagnostics.rows, diagnostics.source));
    Some(Chart::new(title, basis, caption, (plot.finish(), format!("Line chart. Area under each curve: {areas}."))))
}
