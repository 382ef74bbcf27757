//! ROC and precision-recall curves.

use super::{Chart, in_words};
use crate::{
    report::drawing::{Axis, Colour, LegendKey, Plot, Point, Rect, Scene, TextStyle},
    results::{ClassCurves, Diagnostics, Results},
    wording::{Notation, percent, ratio, verdict::unseen_rows},
};

/// An axis from none to all.
pub fn percent_axis(title: &str) -> Axis<'static> {
    Axis::new(title, [0.0, 1.0], Notation::Percent).padded(0.02, 0.02)
}

/// What sets the two charts apart.
struct Kind {
    x_title: &'static str,
    y_title: &'static str,
    points: fn(&ClassCurves) -> &[[f64; 2]],
    area: fn(&ClassCurves) -> f64,
    is_stepped: bool,
}

pub fn roc(results: &Results, width: f64) -> Option<Chart> {
    let diagnostics = results.diagnostics.as_ref()?;
    let (x_title, y_title) = ("False positive rate", "True positive rate (recall)");
    let kind = Kind { x_title, y_title, points: |curves| &curves.roc, area: |curves| curves.auc, is_stepped: false };
    let (scene, alt_text) = draw(results, diagnostics, width, &kind, Some([(0.0, 0.0), (1.0, 1.0)]))?;
    Some(Chart {
        title: "ROC curve".to_owned(),
        basis: basis(results, diagnostics),
        caption: "A lower threshold finds more of a class, and gives more false positives. The nearer a \
                  curve comes to the top left, the better. The number is the area under it; 1 is perfect."
            .to_owned(),
        alt_text,
        scene,
    })
}

pub fn precision_recall(results: &Results, width: f64) -> Option<Chart> {
    let diagnostics = results.diagnostics.as_ref()?;
    let kind = Kind {
        x_title: "Recall",
        y_title: "Precision",
        points: |curves| &curves.precision_recall,
        area: |curves| curves.average_precision,
        is_stepped: true,
    };
    let guessing = match &diagnostics.curves[..] {
        [only] => Some([(0.0, only.prevalence), (1.0, only.prevalence)]),
        _ => None,
    };
    let (scene, alt_text) = draw(results, diagnostics, width, &kind, guessing)?;
    Some(Chart {
        title: "Precision-recall curve".to_owned(),
        basis: basis(results, diagnostics),
        caption: "Finding more of a class costs precision. The nearer a curve comes to the top right, the better; for \
                  a rare class this says more than the ROC curve. The number is the average precision."
            .to_owned(),
        alt_text,
        scene,
    })
}

fn basis(results: &Results, diagnostics: &Diagnostics) -> String {
    let which = match (results.classes.len(), diagnostics.curves.len()) {
        (2, _) => String::new(),
        (all, shown) if all > shown => format!("; the {shown} hardest of {all} classes, each against the rest"),
        _ => "; each class against the rest".to_owned(),
    };
    format!("On {}{which}", unseen_rows(diagnostics.rows, diagnostics.source))
}

fn draw(
    results: &Results,
    diagnostics: &Diagnostics,
    width: f64,
    kind: &Kind,
    guessing: Option<[Point; 2]>,
) -> Option<(Scene, String)> {
    diagnostics.curves.first()?;
    let colour = |i: usize, curves: &ClassCurves| match curves.class {
        None => Colour::TEXT,
        Some(class) => {
            Colour::series(if results.classes.len() <= 6 && diagnostics.curves.len() > 1 { class } else { i })
        }
    };
    let name = |curves: &ClassCurves| curves.class.map_or("All classes", |class| &results.classes[class]);
    let all: Vec<_> = diagnostics.curves.iter().chain(&diagnostics.pooled_curves).enumerate().collect();
    let names: Vec<_> = all.iter().map(|(_, curves)| name(curves).to_owned()).collect();
    let entry = |(&(i, curves), name): (&(usize, &ClassCurves), String)| {
        (LegendKey::Line(colour(i, curves)), format!("{name} ({})", ratio((kind.area)(curves))))
    };
    let mut legend: Vec<_> = all.iter().zip(TextStyle::SMALL.fit_all(&names, 260.0)).map(entry).collect();
    legend.extend(guessing.map(|_| (LegendKey::Dashes(Colour::MUTED), "Guessing".to_owned())));
    let plot = Plot::new(width, 260.0, &legend, percent_axis(kind.x_title), percent_axis(kind.y_title));
    guessing.inspect(|line| plot.reference(line));
    for &(i, curves) in all.iter().rev() {
        let mut path: Vec<Point> = Vec::new();
        for &[x, y] in (kind.points)(curves) {
            path.extend(path.last().filter(|_| kind.is_stepped).map(|last| (last.0, y)));
            path.push((x, y));
        }
        // Of a few good curves, one often lies on another, so those behind are wider.
        let thickness = if diagnostics.curves.len() <= 3 { 1.9 + 0.7 * i as f64 } else { 1.9 };
        plot.line(&path, colour(i, curves), if curves.class.is_some() { thickness } else { 1.2 });
    }
    for &(_, curves) in &all {
        let mut last = (f64::MIN, 0.0);
        for &[x, y] in (kind.points)(curves) {
            let at = plot.at((x, y));
            if (at.0 - last.0).abs() + (at.1 - last.1).abs() >= 10.0 {
                let tip =
                    format!("{}\n{}: {}\n{}: {}", name(curves), kind.y_title, percent(y), kind.x_title, percent(x));
                plot.canvas.hover(Rect::around(at, 6.0), tip);
                last = at;
            }
        }
    }
    let areas = in_words(&all, |(_, curves)| format!("{}: {}", name(curves), ratio((kind.area)(curves))));
    Some((plot.finish(), format!("Line chart. Area under each curve: {areas}.")))
}
