//! Pictures: drawn once with plotters into a list of shapes, which is then written as SVG and as PNG.
//! Knows nothing of KNN or of what a chart shows.
//!
//! plotters' own backends round to whole pixels and fix the colours. Recording its output instead keeps
//! lines smooth, and lets the page follow a dark theme.

mod axis;
mod canvas;
pub mod font;
mod ink;
mod label;
mod plot;
mod raster;
mod recorder;
mod scene;
mod svg;

pub use axis::{Axis, extent};
pub use canvas::{Canvas, Key, Marker};
pub use ink::{Ink, theme_css};
pub use label::Label;
pub use plot::Plot;
pub use raster::png;
pub use scene::{Point, Rect, Scene};
pub use svg::svg;
