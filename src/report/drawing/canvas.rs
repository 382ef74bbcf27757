//! Drawing in pixels.

use std::cell::RefCell;

use super::{
    TextStyle,
    colour::{Colour, Paint},
    scene::{Point, Rect, Scene, Shape, Stroke},
};
use crate::{assess::wording::truncated, basics::printable};

/// The shape of a point, so that series differ by more than colour.
#[derive(Debug, Clone, Copy)]
pub struct Marker(pub usize);

/// The sample that stands before a name in a legend.
#[derive(Clone, Copy)]
pub enum LegendKey {
    Line(Colour),
    Dashes(Colour),
    Patch(Paint),
    Point(Colour, Marker),
}

/// A picture in the making.
pub struct Canvas {
    pub width: f64,
    shapes: RefCell<Vec<Shape>>,
}

impl Canvas {
    pub fn new(width: f64) -> Self {
        Self { width, shapes: RefCell::default() }
    }

    /// The picture, cut to this height.
    pub fn finish(self, height: f64) -> Scene {
        Scene { width: self.width, height: height.ceil(), shapes: self.shapes.take() }
    }

    /// Consecutive lines or polygons of one style become one shape, which keeps the page small.
    fn path(&self, points: &[Point], paint: Paint, stroke: Option<Stroke>) {
        let mut shapes = self.shapes.borrow_mut();
        match shapes.last_mut() {
            _ if points.len() < 2 => {}
            Some(Shape::Path { parts, paint: p, stroke: s }) if (*p, *s) == (paint, stroke) => {
                parts.push(points.to_vec())
            }
            _ => shapes.push(Shape::Path { parts: vec![points.to_vec()], paint, stroke }),
        }
    }

    pub fn line(&self, points: &[Point], paint: impl Into<Paint>, width: f64) {
        self.path(points, paint.into(), Some(Stroke { width, is_dashed: false }));
    }

    pub fn dashes(&self, points: &[Point], colour: Colour) {
        self.path(points, colour.into(), Some(Stroke { width: 1.3, is_dashed: true }));
    }

    pub fn polygon(&self, corners: &[Point], paint: impl Into<Paint>) {
        self.path(corners, paint.into(), None);
    }

    pub fn rect(&self, Rect { left, top, right, bottom }: Rect, paint: impl Into<Paint>) {
        self.polygon(&[(left, top), (right, top), (right, bottom), (left, bottom)], paint);
    }

    pub fn dot(&self, centre: Point, radius: f64, paint: impl Into<Paint>) {
        self.shapes.borrow_mut().push(Shape::Circle { centre, radius, paint: paint.into() });
    }

    pub fn marker(&self, (x, y): Point, radius: f64, paint: impl Into<Paint>, marker: Marker) {
        let corners: &[Point] = match marker.0 % 7 {
            0 => return self.dot((x, y), radius, paint),
            1 => &[(0.0, -1.3), (1.2, 0.9), (-1.2, 0.9)],
            2 => &[(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
            3 => &[(0.0, -1.3), (1.3, 0.0), (0.0, 1.3), (-1.3, 0.0)],
            4 => &[(-1.2, -0.9), (1.2, -0.9), (0.0, 1.3)],
            5 => &[(-0.9, -1.2), (1.3, 0.0), (-0.9, 1.2)],
            _ => &[(0.9, -1.2), (0.9, 1.2), (-1.3, 0.0)],
        };
        self.polygon(&corners.iter().map(|(dx, dy)| (x + dx * radius, y + dy * radius)).collect::<Vec<_>>(), paint);
    }

    /// `at` is level with the middle of the letters.
    pub fn text(&self, text: &str, at: Point, style: TextStyle) {
        self.shapes.borrow_mut().push(Shape::Text { text: printable(text).into_owned(), at, style });
    }

    /// Sets lines from `top` down, and returns where they end.
    pub fn lines(&self, lines: &[String], (x, top): Point, style: TextStyle) -> f64 {
        for (i, line) in lines.iter().enumerate() {
            self.text(line, (x, top + (i as f64 + 0.5) * style.leading()), style);
        }
        top + lines.len() as f64 * style.leading()
    }

    /// The same, of text that is wrapped to the picture's width.
    pub fn paragraph(&self, text: &str, top: f64, style: TextStyle) -> f64 {
        self.lines(&style.wrap(text, self.width - 2.0), (1.0, top), style)
    }

    /// Sets a legend from the top down, and returns where it ends.
    pub fn legend(&self, entries: &[(LegendKey, String)]) -> f64 {
        let style = TextStyle::SMALL.coloured(Colour::TEXT);
        let (mut x, mut y) = (1.0, 10.0);
        for (key, name) in entries {
            let sample = if matches!(key, LegendKey::Line(_) | LegendKey::Dashes(_)) { 22.0 } else { 12.0 };
            let lines = style.wrap(&truncated(name), self.width - sample - 10.0);
            let room = if lines.len() > 1 { self.width } else { sample + 6.0 + style.widest(&lines) };
            if x > 1.0 && x + room > self.width {
                (x, y) = (1.0, y + 20.0);
            }
            match *key {
                LegendKey::Line(colour) => self.line(&[(x + 1.0, y), (x + sample - 1.0, y)], colour, 2.5),
                LegendKey::Dashes(colour) => self.dashes(&[(x + 1.0, y), (x + sample + 1.0, y)], colour),
                LegendKey::Patch(paint) => self.rect(Rect::around((x + 6.0, y), 6.0), paint),
                LegendKey::Point(colour, marker) => self.marker((x + 6.0, y), 4.2, colour, marker),
            }
            y = self.lines(&lines, (x + sample + 6.0, y - style.leading() / 2.0), style) - style.leading() / 2.0;
            x += room + 12.0;
        }
        if entries.is_empty() { 0.0 } else { y + 18.0 }
    }

    /// Text for the page to show while the pointer is over this area. It may have several lines.
    pub fn hover(&self, area: Rect, text: String) {
        self.shapes.borrow_mut().push(Shape::Hover { area, text });
    }

    /// What `draw` adds is seen on the page while its slider stands at `k`.
    pub fn at_k(&self, k: usize, is_shown: bool, draw: impl FnOnce()) {
        let earlier = self.shapes.take();
        draw();
        let shapes = self.shapes.replace(earlier);
        self.shapes.borrow_mut().push(Shape::AtK { k, is_shown, shapes });
    }
}
