//! The styles of points and lines, as plotters' elements.

use plotters::{
    element::ComposedElement,
    prelude::{
        Circle, Color, DashedLineSeries, DrawingBackend, EmptyElement, Polygon, RGBColor, ShapeStyle, TRANSPARENT,
    },
};

use super::{Point, theme, units};

/// From an element's place, in plotters' units.
type Offset = (i32, i32);

/// The corners of each marker at radius 1. The first is a circle.
const SHAPES: [&[Point]; 7] = [
    &[],
    &[(0.0, -1.3), (1.2, 0.9), (-1.2, 0.9)],
    &[(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
    &[(0.0, -1.3), (1.3, 0.0), (0.0, 1.3), (-1.3, 0.0)],
    &[(-1.2, -0.9), (1.2, -0.9), (0.0, 1.3)],
    &[(-0.9, -1.2), (1.3, 0.0), (-0.9, 1.2)],
    &[(0.9, -1.2), (0.9, 1.2), (-1.3, 0.0)],
];

/// The shape of a point, so that series differ by more than colour.
#[derive(Debug, Clone, Copy)]
pub struct Marker(pub usize);

impl Marker {
    pub const CIRCLE: Self = Self(0);
    pub const TRIANGLE: Self = Self(1);

    pub fn at<Place, Backend: DrawingBackend>(
        self,
        place: Place,
        radius: f64,
        colour: impl Color,
    ) -> ComposedElement<Place, Backend, Circle<Offset, i32>, Polygon<Offset>> {
        let corners = SHAPES[self.0 % SHAPES.len()].iter().map(|(x, y)| (units(x * radius), units(y * radius)));
        let corners: Vec<Offset> = corners.collect();
        // Every marker has both parts, so that all are of one type. plotters skips the transparent one.
        let fill = |is_used: bool| if is_used { colour.filled() } else { TRANSPARENT.filled() };
        let circle = Circle::new((0, 0), units(radius), fill(corners.is_empty()));
        let polygon_fill = fill(!corners.is_empty());
        EmptyElement::at(place) + circle + Polygon::new(corners, polygon_fill)
    }
}

/// A dot that stands out from what lies under it.
pub fn outlined_dot<Backend: DrawingBackend>(
    place: Point,
    radius: f64,
    colour: RGBColor,
) -> ComposedElement<Point, Backend, Circle<Offset, i32>, Circle<Offset, i32>> {
    let outline = Circle::new((0, 0), units(radius + 1.5), theme::BACKGROUND.filled());
    EmptyElement::at(place) + outline + Circle::new((0, 0), units(radius), colour.filled())
}

/// The style of a line.
pub fn stroke(colour: impl Color, width: f64) -> ShapeStyle {
    colour.stroke_width(units(width) as u32)
}

/// A dashed line to compare with.
pub fn dashed<Place: Clone>(
    ends: [Place; 2],
    colour: RGBColor,
) -> DashedLineSeries<std::array::IntoIter<Place, 2>, i32> {
    DashedLineSeries::new(ends, units(4.0), units(5.0), stroke(colour, 1.3))
}
