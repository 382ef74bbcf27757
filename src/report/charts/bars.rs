//! Named values as horizontal bars, each under its name, so that long names have room.

use super::in_words;
use crate::{
    assess::wording::{Notation, truncated},
    report::drawing::{Canvas, Colour, Rect, Scene, TextStyle, extent},
};

pub struct Bar {
    pub name: String,
    pub value: f64,
    /// The value in words.
    pub shown: String,
    pub interval: Option<(f64, f64)>,
    pub colour: Colour,
    /// A further line of its tooltip.
    pub detail: String,
}

impl Bar {
    pub fn new(name: String, value: f64, notation: Notation, colour: Colour) -> Self {
        Self { name, value, shown: notation.write(value), interval: None, colour, detail: String::new() }
    }
}

/// The bars, all from 0, and their alternative text.
pub fn bars(bars: &[Bar], width: f64) -> (Scene, String) {
    let canvas = Canvas::new(width);
    let ends = bars.iter().filter_map(|bar| bar.interval).flat_map(|(low, high)| [low, high]);
    let (low, high) = extent(bars.iter().map(|bar| bar.value).chain(ends).chain([0.0]));
    // The track ends at a round value, so that a score short of 100% does not fill it.
    let decade = libm::exp10(libm::log10(high).floor());
    let high = if high > 0.0 { (high / decade).ceil() * decade } else { high };
    let along = |value: f64| 2.0 + (value - low) / (high - low).max(f64::MIN_POSITIVE) * (width - 4.0);
    let value_style = TextStyle::PLAIN.bold().right_aligned();
    let room = width - value_style.widest(bars.iter().map(|bar| &bar.shown)) - 16.0;
    let mut top = 0.0;
    for bar in bars {
        let name = TextStyle::PLAIN.wrap(&truncated(&bar.name), room);
        let middle = canvas.lines(&name, (2.0, top + 1.0), TextStyle::PLAIN) + 7.0;
        canvas.text(&bar.shown, (width - 2.0, middle - 16.0), value_style);
        let span = |from: f64, to: f64| Rect::between((along(from), middle - 5.0), (along(to), middle + 5.0));
        canvas.rect(Rect { right: width - 2.0, ..span(low, high) }, Colour::GRID.at(0.6));
        canvas.rect(span(0.0, bar.value), bar.colour.at(if bar.interval.is_some() { 0.6 } else { 1.0 }));
        if low < 0.0 {
            canvas.line(&[(along(0.0), middle - 6.0), (along(0.0), middle + 6.0)], Colour::FAINT, 1.0);
        }
        if let Some((from, to)) = bar.interval.filter(|(from, to)| from < to) {
            canvas.line(&[(along(from), middle), (along(to), middle)], Colour::TEXT, 1.3);
            for end in [from, to] {
                canvas.line(&[(along(end), middle - 3.0), (along(end), middle + 3.0)], Colour::TEXT, 1.3);
            }
        }
        let text = format!("{}: {}\n{}", bar.name, bar.shown, bar.detail);
        canvas.hover(Rect::between((0.0, top), (width, middle + 10.0)), text.trim_end().to_owned());
        top = middle + 14.0;
    }
    (canvas.finish(top - 4.0), format!("Bar chart. {}.", in_words(bars, |bar| format!("{}: {}", bar.name, bar.shown))))
}
