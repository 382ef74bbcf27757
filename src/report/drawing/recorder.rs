//! A plotters backend that keeps what is drawn as shapes.

use std::{cell::RefCell, convert::Infallible, rc::Rc};

use plotters::style::RGBAColor;
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind, FontStyle,
    FontTransform,
};

use super::{
    colour::{Colour, Paint},
    scene::{Point, Shape, Text},
};

/// plotters counts in whole units, so a pixel is this many of them.
pub const UNITS: f64 = 10.0;

/// Room enough for any picture, which is cut to size when it is finished.
const SIDE: u32 = 1_000_000;

pub struct Recorder(pub Rc<RefCell<Vec<Shape>>>);

type Drawn = Result<(), DrawingErrorKind<Infallible>>;

pub fn to_units((x, y): Point) -> BackendCoord {
    ((x * UNITS).round() as i32, (y * UNITS).round() as i32)
}

pub fn to_pixels((x, y): BackendCoord) -> Point {
    (f64::from(x) / UNITS, f64::from(y) / UNITS)
}

/// plotters carries only RGB, so a colour of the theme travels as its number.
pub fn to_colour(paint: Paint) -> RGBAColor {
    RGBAColor(paint.colour.0, 0, 0, paint.opacity)
}

fn to_paint(colour: BackendColor) -> Paint {
    Colour(colour.rgb.0).at(colour.alpha)
}

impl Recorder {
    fn push(&mut self, shape: Shape) -> Drawn {
        let mut shapes = self.0.borrow_mut();
        match (shapes.last_mut(), shape) {
            (Some(Shape::Lines { lines, width, paint }), Shape::Lines { lines: more, width: w, paint: p })
                if (*width, *paint) == (w, p) =>
            {
                lines.extend(more);
            }
            (Some(Shape::Polygons { polygons, paint }), Shape::Polygons { polygons: more, paint: p })
                if *paint == p =>
            {
                polygons.extend(more);
            }
            (_, shape) => shapes.push(shape),
        }
        Ok(())
    }
}

impl DrawingBackend for Recorder {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        (SIDE, SIDE)
    }

    fn ensure_prepared(&mut self) -> Drawn {
        Ok(())
    }

    fn present(&mut self) -> Drawn {
        Ok(())
    }

    fn draw_pixel(&mut self, point: BackendCoord, colour: BackendColor) -> Drawn {
        self.draw_circle(point, 1, &colour, true)
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(&mut self, path: I, style: &S) -> Drawn {
        let (width, paint) = (f64::from(style.stroke_width()) / UNITS, to_paint(style.color()));
        self.push(Shape::Lines { lines: vec![path.into_iter().map(to_pixels).collect()], width, paint })
    }

    fn fill_polygon<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(&mut self, corners: I, style: &S) -> Drawn {
        let polygons = vec![corners.into_iter().map(to_pixels).collect()];
        self.push(Shape::Polygons { polygons, paint: to_paint(style.color()) })
    }

    fn draw_rect<S: BackendStyle>(&mut self, a: BackendCoord, b: BackendCoord, style: &S, _fill: bool) -> Drawn {
        self.fill_polygon([a, (b.0, a.1), b, (a.0, b.1)], style)
    }

    fn draw_circle<S: BackendStyle>(&mut self, centre: BackendCoord, radius: u32, style: &S, _fill: bool) -> Drawn {
        let (radius, paint) = (f64::from(radius) / UNITS, to_paint(style.color()));
        self.push(Shape::Circle { centre: to_pixels(centre), radius, paint })
    }

    fn draw_text<S: BackendTextStyle>(&mut self, text: &str, style: &S, at: BackendCoord) -> Drawn {
        self.push(Shape::Text(Text {
            text: text.to_owned(),
            at: to_pixels(at),
            align: style.anchor().h_pos,
            size: style.size(),
            is_bold: matches!(style.style(), FontStyle::Bold),
            is_rotated: matches!(style.transform(), FontTransform::Rotate270),
            paint: to_paint(style.color()),
        }))
    }
}
