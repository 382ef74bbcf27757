//! Pictures: drawn once with plotters into a list of shapes, which is then written as SVG and as PNG.
//! Knows nothing of KNN or of what a chart shows.
//!
//! plotters' own backends round to whole pixels and fix the colours. Recording its output instead keeps
//! lines smooth, and lets the page follow a dark theme.

mod axis;
mod canvas;
mod colour;
pub mod font;
mod plot;
mod raster;
mod recorder;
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
