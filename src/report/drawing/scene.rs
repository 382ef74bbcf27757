//! A finished picture, as shapes. Lengths are in CSS pixels, from the top left.

use plotters_backend::text_anchor::HPos;

use super::colour::Paint;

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
#[derive(Clone)]
pub struct Scene {
    pub width: f64,
    pub height: f64,
    pub(super) shapes: Vec<Shape>,
}

#[derive(Clone)]
pub(super) enum Shape {
    Lines {
        lines: Vec<Vec<Point>>,
        width: f64,
        paint: Paint,
    },
    /// Filled as one, so that no seam shows where they touch.
    Polygons {
        polygons: Vec<Vec<Point>>,
        paint: Paint,
    },
    Circle {
        centre: Point,
        radius: f64,
        paint: Paint,
    },
    Text(Text),
    /// Shows its text under the pointer. Only on the page.
    Hover {
        area: Rect,
        text: String,
    },
    /// Shown while the slider stands at this K. Only on the page.
    AtK {
        k: usize,
        is_shown: bool,
        shapes: Vec<Shape>,
    },
}

#[derive(Clone)]
pub(super) struct Text {
    pub text: String,
    /// On the line through the middle of its capitals.
    pub at: Point,
    pub align: HPos,
    pub size: f64,
    pub is_bold: bool,
    /// Whether it reads upwards.
    pub is_rotated: bool,
    pub paint: Paint,
}

impl Text {
    /// How far its baseline lies below `at`.
    pub fn drop(&self) -> f64 {
        0.35 * self.size
    }
}
