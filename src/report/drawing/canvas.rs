//! Drawing in pixels, through plotters.

use std::{cell::RefCell, rc::Rc};

use plotters::{
    coord::Shift,
    element::{DashedPathElement, Drawable, PointCollection},
    prelude::*,
    style::text_anchor::{Pos, VPos},
};

use super::{
    TextStyle,
    colour::{Colour, Paint},
    recorder::{Recorder, UNITS, to_colour, to_units},
    scene::{Point, Rect, Scene, Shape},
};
use crate::basics::printable;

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
    area: DrawingArea<Recorder, Shift>,
    shapes: Rc<RefCell<Vec<Shape>>>,
}

impl Canvas {
    pub fn new(width: f64) -> Self {
        let shapes = Rc::new(RefCell::new(Vec::new()));
        Self { width, area: Recorder(shapes.clone()).into_drawing_area(), shapes }
    }

    /// The picture, cut to this height.
    pub fn finish(self, height: f64) -> Scene {
        Scene { width: self.width, height: height.ceil(), shapes: self.shapes.take() }
    }

    fn draw<E: Drawable<Recorder>>(&self, element: &E)
    where
        for<'a> &'a E: PointCollection<'a, (i32, i32)>,
    {
        self.area.draw(element).expect("recording cannot fail");
    }

    pub fn line(&self, points: &[Point], paint: impl Into<Paint>, width: f64) {
        self.draw(&PathElement::new(in_units(points), stroke(paint.into(), width)));
    }

    pub fn dashes(&self, points: &[Point], paint: impl Into<Paint>, width: f64) {
        let (dash, space) = to_units((4.0, 5.0));
        self.draw(&DashedPathElement::new(in_units(points), dash, space, stroke(paint.into(), width)));
    }

    pub fn polygon(&self, corners: &[Point], paint: impl Into<Paint>) {
        self.draw(&Polygon::new(in_units(corners), to_colour(paint.into())));
    }

    pub fn rect(&self, rect: Rect, paint: impl Into<Paint>) {
        let corners = [(rect.left, rect.top), (rect.right, rect.bottom)].map(to_units);
        self.draw(&Rectangle::new(corners, to_colour(paint.into()).filled()));
    }

    pub fn dot(&self, centre: Point, radius: f64, paint: impl Into<Paint>) {
        self.draw(&Circle::new(to_units(centre), (radius * UNITS) as i32, to_colour(paint.into()).filled()));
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
        let weight = if style.is_bold { FontStyle::Bold } else { FontStyle::Normal };
        let turn = if style.is_rotated { FontTransform::Rotate270 } else { FontTransform::None };
        let font = FontDesc::new(FontFamily::SansSerif, style.size, weight).transform(turn);
        let style = font.color(&to_colour(style.colour.into())).pos(Pos::new(style.align, VPos::Center));
        self.draw(&Text::new(printable(text).into_owned(), to_units(at), style));
    }

    /// Sets text in lines from `top` down, and returns where they end.
    pub fn paragraph(&self, text: &str, top: f64, style: TextStyle) -> f64 {
        let lines = style.wrap(text, self.width - 2.0);
        let leading = (style.size * 1.42).round();
        for (i, line) in lines.iter().enumerate() {
            self.text(line, (1.0, top + (i as f64 + 0.5) * leading), style);
        }
        top + lines.len() as f64 * leading
    }

    /// Sets a legend from the top down, and returns where it ends.
    pub fn legend(&self, entries: &[(LegendKey, String)]) -> f64 {
        let style = TextStyle::SMALL.coloured(Colour::TEXT);
        let (mut x, mut y) = (1.0, 10.0);
        for (key, name) in entries {
            let sample = if matches!(key, LegendKey::Line(_) | LegendKey::Dashes(_)) { 22.0 } else { 12.0 };
            let name = style.fit(name, self.width - sample - 10.0);
            let room = sample + 6.0 + style.width(&name);
            if x + room > self.width {
                (x, y) = (1.0, y + 20.0);
            }
            match *key {
                LegendKey::Line(colour) => self.line(&[(x + 1.0, y), (x + sample - 1.0, y)], colour, 2.5),
                LegendKey::Dashes(colour) => self.dashes(&[(x + 1.0, y), (x + sample + 1.0, y)], colour, 1.6),
                LegendKey::Patch(paint) => self.rect(Rect::around((x + 6.0, y), 6.0), paint),
                LegendKey::Point(colour, marker) => self.marker((x + 6.0, y), 4.2, colour, marker),
            }
            self.text(&name, (x + sample + 6.0, y), style);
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

fn in_units(points: &[Point]) -> Vec<(i32, i32)> {
    points.iter().copied().map(to_units).collect()
}

fn stroke(paint: Paint, width: f64) -> ShapeStyle {
    to_colour(paint).stroke_width((width * UNITS) as u32)
}
