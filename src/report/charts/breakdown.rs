//! The errors by period and on a map.

use plotters::prelude::{Color, LineSeries, PathElement, RGBAColor, Rectangle};

use super::{Chart, in_words};
use crate::{
    assess::{
        results::{ErrorBreakdown, ErrorSummary, MapCell, Period, Results},
        round_down,
        wording::{
            Notation,
            breakdown::{error_measure, period, subset},
            capitalised, counted, short, signed,
        },
    },
    report::drawing::{ChartAxis, Frame, LegendKey, Marker, Point, dashed, extent, stroke, theme},
};

/// The opacities of a map's cells, from the smallest values to the largest.
const SHADES: [f64; 4] = [0.14, 0.38, 0.66, 0.95];
/// The least and the largest height of a map, as fractions of its width.
const MAP_HEIGHTS: [f64; 2] = [0.4, 1.0];
/// About what a map's axes take from its width.
const MAP_MARGINS: f64 = 55.0;

/// What a chart shows of the errors.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Size,
    Bias,
}

impl Measure {
    fn of(self, errors: &ErrorSummary) -> Option<f64> {
        if self == Self::Size { Some(errors.error) } else { errors.bias }
    }

    fn name(self, results: &Results) -> &'static str {
        if self == Self::Size { error_measure(results).0 } else { "mean residual" }
    }

    fn write(self, value: f64, results: &Results) -> String {
        let text = error_measure(results).1.write(value);
        if self == Self::Size { text } else { signed(value, text) }
    }

    fn describe(self, errors: &ErrorSummary, results: &Results) -> String {
        let value = self.write(self.of(errors).unwrap_or_default(), results);
        format!("{} {value} on {}", self.name(results), counted(errors.rows, "row"))
    }
}

fn basis(results: &Results, rows: usize) -> String {
    format!("K = {} on {}", results.chosen.k, counted(rows, "held-out row"))
}

pub fn by_period(results: &Results, width: f64, measure: Measure) -> Option<Chart> {
    let breakdown = results.breakdown.as_ref()?;
    let periods = breakdown.periods.as_ref()?;
    let middle = |period: &Period| (period.from + period.to) / 2.0;
    let points = |periods: &[Period]| -> Option<Vec<Point>> {
        periods.iter().map(|period| Some((middle(period), measure.of(&period.errors)?))).collect()
    };
    let mut series = vec![("All rows".to_owned(), points(&periods.all)?, theme::ACCENT, Marker::CIRCLE)];
    let segment = breakdown.segments.first();
    if let Some(name) = segment.and_then(|it| subset(it, breakdown)).filter(|_| !periods.of_segment.is_empty()) {
        let name = if segment?.area.is_some() { "The area outlined on the map".to_owned() } else { name };
        series.push((name, points(&periods.of_segment)?, theme::CONTRAST, Marker::TRIANGLE));
    }

    let x = ChartAxis::times(&periods.column, periods.all.iter().map(middle), periods.is_calendar).padded(0.04, 0.04);
    let heights = series.iter().flat_map(|it| &it.1).map(|point| point.1).chain([0.0]);
    let y = ChartAxis::new(capitalised(measure.name(results)), heights, error_measure(results).1);
    let y = y.padded(if measure == Measure::Bias { 0.06 } else { 0.0 }, 0.06);
    let keys = series.iter().map(|(name, _, colour, marker)| (LegendKey::Point(*colour, *marker), name.clone()));
    let legend = keys.filter(|_| series.len() > 1).collect();
    let describe = |it: &Period| {
        format!("{}: {}", capitalised(&period([it.from, it.to], breakdown)), measure.describe(&it.errors, results))
    };
    let picture = Frame { legend, ..Frame::new(width, 200.0, x, y) }.draw(|plot| {
        if measure == Measure::Bias {
            plot.chart.draw_series(dashed(plot.horizontal(0.0), theme::MUTED))?;
        }
        for (_, points, colour, marker) in &series {
            plot.chart.draw_series(LineSeries::new(points.clone(), stroke(*colour, 2.0)))?;
            plot.chart.draw_series(points.iter().map(|&point| marker.at(point, 3.2, *colour)))?;
        }
        plot.hover_strips(periods.all.iter().map(|period| (middle(period), describe(period))));
        Ok(())
    })?;
    let (title, caption) = match measure {
        Measure::Size => ("Error by period", "Each point is a period, and the periods hold about as many rows each."),
        Measure::Bias => {
            ("Bias by period", "Above the dashed line the predictions are too high on average, and below it too low.")
        }
    };
    let alt_text = format!("Line chart. {}.", in_words(&periods.all, describe));
    Some(Chart::new(title, basis(results, breakdown.overall.rows), caption, (picture, alt_text)))
}

/// The colours of a map: a shade for each round step from 0, in one hue for each sign. The last has no end.
struct ColourScale {
    step: f64,
}

impl ColourScale {
    /// It reaches at least the overall error, so that a bias far below that stays pale.
    fn new(values: impl Iterator<Item = f64>, breakdown: &ErrorBreakdown) -> Self {
        let largest = values.map(f64::abs).fold(breakdown.overall.error, f64::max);
        Self { step: Some(round_down(largest / (SHADES.len() - 1) as f64)).filter(|it| it.is_normal()).unwrap_or(1.0) }
    }

    fn colour(&self, value: f64) -> RGBAColor {
        let hue = if value < 0.0 { theme::RIGHT } else { theme::WRONG };
        hue.mix(SHADES[((value.abs() / self.step) as usize).min(SHADES.len() - 1)])
    }

    /// The legend's entries for the values of this sign, from 0 outwards.
    fn keys(&self, sign: f64, notation: Notation) -> Vec<(LegendKey, String)> {
        let edge =
            |steps: usize| notation.tick(sign * steps as f64 * self.step, self.step, SHADES.len() as f64 * self.step);
        let range = |shade: usize| match (shade + 1 == SHADES.len(), sign < 0.0) {
            (true, true) => format!("below {}", edge(shade)),
            (true, false) => format!("above {}", edge(shade)),
            (false, true) => format!("{} to {}", edge(shade + 1), edge(shade)),
            (false, false) => format!("{} to {}", edge(shade), edge(shade + 1)),
        };
        let patch = |shade: usize| LegendKey::Patch(self.colour(sign * (shade as f64 + 0.5) * self.step));
        (0..SHADES.len()).map(|shade| (patch(shade), range(shade))).collect()
    }
}

pub fn on_map(results: &Results, width: f64, measure: Measure) -> Option<Chart> {
    let breakdown = results.breakdown.as_ref()?;
    let map = breakdown.map.as_ref()?;
    let values: Vec<f64> = map.cells.iter().map(|cell| measure.of(&cell.errors)).collect::<Option<_>>()?;
    let scale = ColourScale::new(values.iter().copied(), breakdown);
    let notation = error_measure(results).1;
    let negative = scale.keys(-1.0, notation).into_iter().rev().filter(|_| measure == Measure::Bias);
    let legend = negative.chain(scale.keys(1.0, notation)).collect();

    // The shorter side is padded, so that a km is as long one way as the other.
    let ends = [0, 1]
        .map(|axis| extent(map.cells.iter().flat_map(|it| [0.0, map.cell_size[axis]].map(|by| it.corner[axis] + by))));
    let [across, up] = [0, 1].map(|axis| (ends[axis].1 - ends[axis].0) / map.cell_size[axis]);
    let true_height = up * map.aspect / across;
    let height = true_height.clamp(MAP_HEIGHTS[0], MAP_HEIGHTS[1]);
    let padding = [true_height / height, height / true_height].map(|stretch| (stretch.max(1.0) * 1.04 - 1.0) / 2.0);
    let [x, y] = [0, 1].map(|axis| {
        let (low, high) = ends[axis];
        ChartAxis::new(&map.columns[axis], [low, high], Notation::Amount("")).padded(padding[axis], padding[axis])
    });

    let corners = |MapCell { corner: [east, north], .. }: &MapCell| {
        [(*east, north + map.cell_size[1]), (east + map.cell_size[0], *north)]
    };
    let describe = |cell: &MapCell| {
        let [east, north] = cell.corner.map(|edge| short(edge, 9));
        format!("From {north} north and {east} east: {}", measure.describe(&cell.errors, results))
    };
    let outlined = breakdown.segments.first().and_then(|segment| segment.area);
    let frame = Frame { legend, has_grid: false, ..Frame::new(width, height * (width - MAP_MARGINS), x, y) };
    let picture = frame.draw(|plot| {
        for (cell, &value) in map.cells.iter().zip(&values) {
            plot.chart.draw_series([Rectangle::new(corners(cell), scale.colour(value).filled())])?;
            let [top_left, bottom_right] = corners(cell).map(|corner| plot.pixel(corner));
            plot.canvas.hover(top_left, bottom_right, &describe(cell));
        }
        let outline = |[[west, south], [east, north]]: [[f64; 2]; 2]| {
            let corners = [(west, south), (west, north), (east, north), (east, south), (west, south)];
            PathElement::new(corners, stroke(theme::TEXT, 2.0))
        };
        plot.chart.draw_series(outlined.map(outline)).map(drop)
    })?;

    let (title, caption) = match measure {
        Measure::Size => ("Error on the map", "The deeper a cell’s colour, the larger its"),
        Measure::Bias => {
            ("Bias on the map", "Predictions are too low in blue cells and too high in orange ones, by the")
        }
    };
    let outline = if outlined.is_some() { " The outline is the area that stands out most." } else { "" };
    let caption = format!("{caption} {}. Cells with hardly any rows are empty.{outline}", measure.name(results));
    let when = map.period.map(|span| format!(", {}", period(span, breakdown))).unwrap_or_default();
    let basis = basis(results, map.cells.iter().map(|cell| cell.errors.rows).sum()) + &when;
    let mut largest: Vec<_> = map.cells.iter().zip(&values).collect();
    largest.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    largest.truncate(3);
    let alt_text = format!("Map. The largest values: {}.", in_words(&largest, |it| describe(it.0)));
    Some(Chart::new(title, basis, &caption, (picture, alt_text)))
}
