//! A finished picture, as shapes. Lengths are in CSS pixels, from the top left.

use super::{TextStyle, colour::Paint};

/// (across, down) in a picture, or (x, y) in a plot.
pub type Point = (f64, f64);

/// An upright rectangle.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rect {
    /// The one with these opposite corners.
    pub fn between(a: Point, b: Point) -> Self {
        Self { left: a.0.min(b.0), top: a.1.min(b.1), right: a.0.max(b.0), bottom: a.1.max(b.1) }
    }

    /// The square that reaches so far from its centre.
    pub fn around((x, y): Point, half_width: f64) -> Self {
        Self::between((x - half_width, y - half_width), (x + half_width, y + half_width))
    }

    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    pub fn height(&self) -> f64 {
        self.bottom - self.top
    }
}

/// A picture.
pub struct Scene {
    pub width: f64,
    pub height: f64,
    pub(super) shapes: Vec<Shape>,
}

pub(super) enum Shape {
    /// Lines or, without a stroke, polygons. Those are filled as one, so that no seam shows where they touch.
    Path { parts: Vec<Vec<Point>>, paint: Paint, stroke: Option<Stroke> },
    /// A filled circle.
    Circle { centre: Point, radius: f64, paint: Paint },
    /// One line of text. `at` is level with the middle of its capitals.
    Text { text: String, at: Point, style: TextStyle },
    /// Shows its text under the pointer. Only on the page.
    Hover { area: Rect, text: String },
    /// Shown while the slider stands at this K. Only on the page.
    AtK { k: usize, is_shown: bool, shapes: Vec<Shape> },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stroke {
    pub width: f64,
    pub is_dashed: bool,
}
