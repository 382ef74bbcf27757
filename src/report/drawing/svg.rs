//! A scene as SVG for the page, whose style sheet gives the colours and the font.

use std::fmt::Write;

use maud::{Markup, html};

use super::{
    colour::Paint,
    scene::{Point, Scene, Shape},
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
        Shape::Path { parts, paint, stroke: Some(stroke) } => html! {
            path class={ "s-" (paint.colour.name()) } stroke-width=(stroke.width) opacity=[opacity(paint)]
                stroke-dasharray=[stroke.is_dashed.then_some("4 5")] d=(outline(parts, "")) {}
        },
        Shape::Path { parts, paint, stroke: None } => html! {
            path class=(fill(paint)) opacity=[opacity(paint)] d=(outline(parts, "z")) {}
        },
        Shape::Circle { centre: (x, y), radius, paint } => html! {
            circle class=(fill(paint)) opacity=[opacity(paint)] cx=(tenths(*x)) cy=(tenths(*y)) r=(tenths(*radius)) {}
        },
        Shape::Text { text, at: (x, y), style } => html! {
            text class=(fill(&style.colour.into())) x=(tenths(*x)) y=(tenths(y + style.baseline())) font-size=(style.size)
                text-anchor=[[None, Some("middle"), Some("end")][style.align as usize]] font-weight=[style.is_bold.then_some(600)]
                transform=[style.is_rotated.then(|| format!("rotate(-90 {x:.1} {y:.1})"))] { (text) }
        },
        Shape::Hover { area, text } => html! {
            rect.hover x=(tenths(area.left)) y=(tenths(area.top))
                width=(tenths(area.width())) height=(tenths(area.height())) { title { (text) } }
        },
        Shape::AtK { k, is_shown, shapes } => html! {
            g.off[!is_shown] data-k=(k) { @for shape in shapes { (element(shape)) } }
        },
    }
}

fn outline(parts: &[Vec<Point>], close: &str) -> String {
    let mut path = String::new();
    for part in parts {
        let run: Vec<Point> = part.iter().map(|&(x, y)| (tenths(x), tenths(y))).collect();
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
