//! Named values as horizontal bars, each under its name, so that long names have room.

use plotters::prelude::{ChartBuilder, Color, ErrorBar, LineSeries, RGBColor, Ranged, Rectangle};

use super::in_words;
use crate::{
    assess::wording::{Notation, truncated},
    report::drawing::{Canvas, Drawn, Font, Picture, Scale, extent, stroke, theme, units},
};

/// The room under a name, for its bar and the gap to the next.
const BAR_ROOM: f64 = 22.0;

pub struct NamedBar {
    pub name: String,
    pub value: f64,
    /// The value in words.
    pub shown: String,
    pub interval: Option<(f64, f64)>,
    /// An earlier value, for a grey bar above this one.
    pub before: Option<f64>,
    pub colour: RGBColor,
    /// A further line of its tooltip.
    pub detail: String,
}

impl NamedBar {
    pub fn new(name: String, value: f64, notation: Notation, colour: RGBColor) -> Self {
        Self { name, value, shown: notation.write(value), interval: None, before: None, colour, detail: String::new() }
    }
}

/// The bars, all from 0, and their alternative text.
pub fn bars(bars: &[NamedBar], width: f64) -> Option<(Picture, String)> {
    let value_font = Font::PLAIN.bold().right_aligned();
    let name_room = width - value_font.widest(bars.iter().map(|bar| &bar.shown)) - 16.0;
    let names: Vec<_> = bars.iter().map(|bar| Font::PLAIN.wrap(&truncated(&bar.name), name_room)).collect();
    let height = names.iter().map(|name| Font::PLAIN.height(name.len()) + BAR_ROOM).sum::<f64>();
    let scale = scale(bars);
    let picture = Canvas::draw(width, (height - 4.0).max(0.0), |canvas| {
        let mut top = 0.0;
        for (bar, name) in bars.iter().zip(&names) {
            let name_bottom = top + Font::PLAIN.height(name.len());
            canvas.lines(name, (2.0, top + 1.0), Font::PLAIN)?;
            canvas.text(&bar.shown, (width - 2.0, name_bottom - 8.0), value_font)?;
            draw_bar(canvas, bar, scale, name_bottom + 2.0)?;
            let tip = format!("{}: {}\n{}", bar.name, bar.shown, bar.detail);
            canvas.hover((0.0, top), (width, name_bottom + BAR_ROOM - 4.0), tip.trim_end());
            top = name_bottom + BAR_ROOM;
        }
        Ok(())
    })?;
    Some((picture, format!("Bar chart. {}.", in_words(bars, |bar| format!("{}: {}", bar.name, bar.shown)))))
}

/// It ends at a round value, so that a score short of 100% does not fill it.
fn scale(bars: &[NamedBar]) -> Scale {
    let ends = bars.iter().filter_map(|bar| bar.interval).flat_map(|(low, high)| [low, high]);
    let (low, high) = extent(
        bars.iter().map(|bar| bar.value).chain(ends).chain(bars.iter().filter_map(|bar| bar.before)).chain([0.0]),
    );
    let decade = libm::exp10(libm::log10(high).floor());
    Scale::of([low, high, (high / decade).ceil() * decade])
}

/// Each bar is a chart of its own, whose y counts pixels from its middle.
fn draw_bar(canvas: &Canvas, bar: &NamedBar, scale: Scale, top: f64) -> Drawn {
    let area = canvas.area.clone().shrink((units(2.0), units(top)), (units(canvas.width - 4.0), units(12.0)));
    let mut chart = ChartBuilder::on(&area).build_cartesian_2d(scale, -6.0..6.0)?;
    let range = scale.range();
    let track = Rectangle::new([(range.start, -5.0), (range.end, 5.0)], theme::GRID.mix(0.6).filled());
    let opacity = if bar.interval.is_some() { 0.6 } else { 1.0 };
    let top = if bar.before.is_some() { 0.0 } else { 5.0 };
    chart.draw_series([track, Rectangle::new([(0.0, -5.0), (bar.value, top)], bar.colour.mix(opacity).filled())])?;
    chart.draw_series(bar.before.map(|before| Rectangle::new([(0.0, 0.0), (before, 5.0)], theme::FAINT.filled())))?;
    if range.start < 0.0 {
        chart.draw_series(LineSeries::new([(0.0, -6.0), (0.0, 6.0)], stroke(theme::FAINT, 1.0)))?;
    }
    if let Some((low, high)) = bar.interval.filter(|(low, high)| low < high) {
        let style = stroke(theme::TEXT, 1.3).filled();
        chart.draw_series([ErrorBar::new_horizontal(0.0, low, bar.value, high, style, units(5.5) as u32)])?;
    }
    Ok(())
}
