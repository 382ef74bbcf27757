//! A scene as SVG for the page, whose style sheet gives the colours and the font.

use std::fmt::Write;

use maud::{Markup, html};
use plotters_backend::text_anchor::HPos;

use super::{
    colour::Paint,
    scene::{Point, Scene, Shape, Text},
};

/// The picture, with `alt_text` for those who cannot see it.
pub fn svg(scene: &Scene, class: &str, alt_text: &str) -> Markup {
    let Scene { width, height, shapes } = scene;
    html! {
        svg class=(class) viewBox={ "0 0 " (width) " " (height) } role="img" aria-label=(alt_text)
            style={ "--width:" (width) "px" } {
            @for shape in shapes { (element(shape)) }
        }
    }
}

fn element(shape: &Shape) -> Markup {
    let fill = |paint: &Paint| format!("f-{}", paint.colour.name());
    let opacity = |paint: &Paint| (paint.opacity < 1.0).then(|| (paint.opacity * 100.0).round() / 100.0);
    match shape {
        Shape::Lines { lines, width, paint } => html! {
            path class={ "s-" (paint.colour.name()) } stroke-width=(width) opacity=[opacity(paint)] d=(outline(lines, "")) {}
        },
        Shape::Polygons { polygons, paint } => html! {
            path class=(fill(paint)) opacity=[opacity(paint)] d=(outline(polygons, "z")) {}
        },
        Shape::Circle { centre, radius, paint } => html! {
            circle class=(fill(paint)) opacity=[opacity(paint)] cx=(centre.0) cy=(centre.1) r=(radius) {}
        },
        Shape::Text(text) => letters(text, &fill(&text.paint)),
        Shape::Hover { area, text } => html! {
            rect.hover x=(tenths(area.left)) y=(tenths(area.top))
                width=(tenths(area.width())) height=(tenths(area.height())) { title { (text) } }
        },
        Shape::AtK { k, is_shown, shapes } => html! {
            g.off[!is_shown] data-k=(k) { @for shape in shapes { (element(shape)) } }
        },
    }
}

fn letters(text: &Text, class: &str) -> Markup {
    let (x, y) = text.at;
    let anchor = match text.align {
        HPos::Left => None,
        HPos::Center => Some("middle"),
        HPos::Right => Some("end"),
    };
    let turn = text.is_rotated.then(|| format!("rotate(-90 {x} {y})"));
    html! {
        text class=(class) x=(x) y=(tenths(y + text.drop())) font-size=(text.size) text-anchor=[anchor]
            font-weight=[text.is_bold.then_some(600)] transform=[turn] { (text.text) }
    }
}

fn outline(runs: &[Vec<Point>], close: &str) -> String {
    let mut path = String::new();
    for run in runs.iter().filter(|run| run.len() > 1) {
        let _ = write!(path, "M{} {}", run[0].0, run[0].1);
        for (from, &(x, y)) in run.iter().zip(&run[1..]) {
            let _ = match (from.0 == x, from.1 == y) {
                (true, _) => write!(path, "V{y}"),
                (_, true) => write!(path, "H{x}"),
                _ => write!(path, "L{x} {y}"),
            };
        }
        path += close;
    }
    path
}

fn tenths(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}
