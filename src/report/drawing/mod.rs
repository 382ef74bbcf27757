//! What the charts share around plotters, which draws them as SVG, and resvg, which makes a PNG of that.
//! Knows nothing of KNN or of what a chart shows. Lengths are in CSS pixels, from the top left.

mod axis;
mod calendar;
mod canvas;
mod font;
mod legend;
mod marker;
mod picture;
mod plot;
mod png;
mod scale;
pub mod theme;
pub mod typefaces;

pub use axis::ChartAxis;
pub use canvas::{Canvas, Drawn, Point, units};
pub use font::Font;
pub use legend::LegendKey;
pub use marker::{Marker, dashed, outlined_dot, stroke};
pub use picture::Picture;
pub use plot::{Frame, Plot};
pub use png::png;
pub use scale::{Scale, extent};
