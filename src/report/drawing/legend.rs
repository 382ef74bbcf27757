//! A legend above a plot. plotters draws one as a single column, so there are as many of those as fit side by side.

use plotters::{
    element::DashedPathElement,
    prelude::{ChartBuilder, Color, EmptyElement, PathElement, RGBAColor, RGBColor, Rectangle, SeriesLabelPosition},
    style::text_anchor::Pos,
};

use super::{Canvas, Drawn, Font, Marker, font::PLOTTERS_SIZE, stroke, theme, units};
use crate::assess::wording::truncated;

/// The spacing of lines that plotters gives a legend.
const LINE_HEIGHT: f64 = 1.25 * PLOTTERS_SIZE * Font::SMALL.size;
const TOP: f64 = 5.0;
const COLUMN_GAP: f64 = 10.0;
const LINE_LENGTH: f64 = 22.0;
const SYMBOL_WIDTH: f64 = 12.0;
const KEY_GAP: f64 = 6.0;

/// The sample that stands before a name in a legend.
#[derive(Clone, Copy)]
pub enum LegendKey {
    Line(RGBColor),
    Dashes(RGBColor),
    Patch(RGBAColor),
    Point(RGBColor, Marker),
}

impl LegendKey {
    /// With the gap that follows it.
    fn width(self) -> f64 {
        KEY_GAP + if matches!(self, Self::Line(_) | Self::Dashes(_)) { LINE_LENGTH } else { SYMBOL_WIDTH }
    }
}

pub(super) struct Legend {
    columns: Vec<LegendColumn>,
}

struct LegendColumn {
    /// Each line of text. Only the first line of a name has a key.
    lines: Vec<(Option<LegendKey>, String)>,
    key_width: f64,
    width: f64,
}

impl Legend {
    /// In the fewest rows that fit this width.
    pub fn new(entries: &[(LegendKey, String)], width: f64) -> Self {
        let with_rows = |rows: usize| entries.chunks(rows).map(|it| LegendColumn::new(it, width)).collect::<Vec<_>>();
        let fit = |columns: &Vec<LegendColumn>| {
            columns.iter().map(|column| column.width + COLUMN_GAP).sum::<f64>() - COLUMN_GAP < width
        };
        Self { columns: (1..entries.len()).map(with_rows).find(fit).unwrap_or_else(|| with_rows(entries.len().max(1))) }
    }

    pub fn height(&self) -> f64 {
        let lines = self.columns.iter().map(|column| column.lines.len()).max();
        lines.map_or(0.0, |lines| (TOP + lines as f64 * LINE_HEIGHT + 4.0).round())
    }

    pub fn draw(&self, canvas: &Canvas) -> Drawn {
        let mut left = 1.0;
        for column in &self.columns {
            column.draw(canvas, left)?;
            left += column.width + COLUMN_GAP;
        }
        Ok(())
    }
}

impl LegendColumn {
    fn new(entries: &[(LegendKey, String)], room: f64) -> Self {
        let key_width = entries.iter().map(|entry| entry.0.width()).fold(0.0, f64::max);
        let mut lines = Vec::new();
        for (key, name) in entries {
            let wrapped = Font::SMALL.wrap(&truncated(name), room - key_width - 4.0);
            lines.extend(wrapped.into_iter().enumerate().map(|(i, line)| ((i == 0).then_some(*key), line)));
        }
        let width = key_width + Font::SMALL.widest(lines.iter().map(|line| &line.1));
        Self { lines, key_width, width }
    }

    fn draw(&self, canvas: &Canvas, left: f64) -> Drawn {
        // plotters keeps a legend within its chart, so this one has an empty chart of its own.
        let mut chart = ChartBuilder::on(&canvas.area).build_cartesian_2d(0..1, 0..1)?;
        let centre = units((self.key_width - KEY_GAP) / 2.0);
        // plotters puts a key this much below the middle of the capitals.
        let rise = units(1.0);
        let ends = move |(x, y): (i32, i32)| [1.0, LINE_LENGTH - 1.0].map(|along| (x + units(along), y - rise));
        for (key, line) in &self.lines {
            let series = chart.draw_series(None::<EmptyElement<(i32, i32), _>>)?.label(line);
            match *key {
                None => series,
                Some(LegendKey::Line(colour)) => {
                    series.legend(move |at| PathElement::new(ends(at), stroke(colour, 2.5)))
                }
                Some(LegendKey::Dashes(colour)) => series
                    .legend(move |at| DashedPathElement::new(ends(at), units(4.0), units(4.0), stroke(colour, 1.3))),
                Some(LegendKey::Patch(colour)) => series.legend(move |(x, y)| {
                    let corners = [-0.5, 0.5].map(|side| units(side * SYMBOL_WIDTH));
                    Rectangle::new(corners.map(|offset| (x + centre + offset, y - rise + offset)), colour.filled())
                }),
                Some(LegendKey::Point(colour, marker)) => {
                    series.legend(move |(x, y)| marker.at((x + centre, y - rise), 4.2, colour))
                }
            };
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::Coordinate(units(left), units(TOP)))
            .margin(0)
            .legend_area_size(units(self.key_width))
            .label_font(Font::SMALL.coloured(theme::TEXT).style().pos(Pos::default()))
            .draw()
    }
}
