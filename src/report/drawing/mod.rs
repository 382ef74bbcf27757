//! Pictures: drawn once into a list of shapes, which is then written as SVG in the page's theme and as PNG.
//! Knows nothing of KNN or of what a chart shows.

mod axis;
mod canvas;
mod colour;
pub mod font;
mod plot;
mod raster;
mod scene;
mod svg;
mod text_style;

pub use axis::{Axis, extent};
pub use canvas::{Canvas, LegendKey, Marker};
pub use colour::{Colour, theme_css};
pub use plot::Plot;
pub use raster::png;
pub use scene::{Point, Rect, Scene};
pub use svg::svg;
pub use text_style::TextStyle;
