//! A plotters chart with two axes, given the room that its labels, legend and titles take.

use plotters::prelude::{
    Cartesian2d, ChartBuilder, ChartContext, Color, DrawingArea, LabelAreaPosition, Polygon, RGBAColor, Ranged,
    SVGBackend, TRANSPARENT,
};

use super::{
    Canvas, ChartAxis, Drawn, Font, LegendKey, Picture, Point, Scale, canvas::UNITS_PER_PIXEL, legend::Legend, stroke,
    theme, units,
};

/// plotters sets a label twice this far from its axis.
const TICK_LENGTH: f64 = 4.0;
/// The height of the x axis's ticks and their labels.
const X_LABELS: f64 = 27.0;

type PlotCoordinates = Cartesian2d<Scale, Scale>;

/// All that stands around a plot's data.
pub struct Frame<'a> {
    pub width: f64,
    /// That of the area where the data goes.
    pub height: f64,
    pub x: ChartAxis<'a>,
    pub y: ChartAxis<'a>,
    pub legend: Vec<(LegendKey, String)>,
    /// Whether a line runs across at each tick of the y axis.
    pub has_grid: bool,
    /// Room between the y axis's title and the data.
    pub headroom: f64,
    /// The least room left of the data.
    pub left_margin: f64,
    /// Stands under the x axis's title, unless it is empty.
    pub note: String,
}

/// How many ticks the x axis is asked for, and the margins that their labels need.
struct XAxisLayout {
    ticks: usize,
    left: f64,
    right: f64,
}

/// A plot in the making.
pub struct Plot<'a, 'b> {
    /// Takes the series, in the data's terms.
    pub chart: ChartContext<'a, SVGBackend<'a>, PlotCoordinates>,
    pub canvas: &'b mut Canvas<'a>,
}

impl<'a> Frame<'a> {
    /// One without a legend or a note.
    pub fn new(width: f64, height: f64, x: ChartAxis<'a>, y: ChartAxis<'a>) -> Self {
        Self {
            width,
            height,
            x,
            y,
            legend: Vec::new(),
            has_grid: true,
            headroom: 0.0,
            left_margin: 0.0,
            note: String::new(),
        }
    }

    /// The picture, with what `series` draws over its grid.
    pub fn draw(&self, series: impl FnOnce(&mut Plot) -> Drawn) -> Option<Picture> {
        let title_font = Font::SMALL.bold();
        let legend = Legend::new(&self.legend, self.width);
        let y_title = title_font.wrap(&self.y.title, self.width - 2.0);
        let x_title = title_font.wrap(&self.x.title, self.width - 2.0);
        let note = if self.note.is_empty() { Vec::new() } else { Font::SMALL.wrap(&self.note, self.width - 2.0) };
        let x_axis = self.x_axis_layout();

        let y_title_top = legend.height() + 1.0;
        let data_top = y_title_top + title_font.height(y_title.len()) + 11.0 + self.headroom;
        let x_title_top = data_top + self.height + X_LABELS;
        let x_title_bottom = x_title_top + title_font.height(x_title.len()) + 2.0;
        let note_height = if note.is_empty() { 0.0 } else { Font::SMALL.height(note.len()) + 6.0 };

        Canvas::draw(self.width, x_title_bottom + note_height, |canvas| {
            legend.draw(canvas)?;
            canvas.lines(&y_title, (1.0, y_title_top), title_font)?;
            let middle = (x_axis.left + self.width - x_axis.right) / 2.0;
            let middle = canvas.kept_inside(middle, title_font.widest(&x_title));
            canvas.lines(&x_title, (middle, x_title_top), title_font.centred())?;
            canvas.lines(&note, (1.0, x_title_bottom + 4.0), Font::SMALL)?;

            let chart = ChartBuilder::on(&canvas.area)
                .margin_top(units(data_top))
                .margin_bottom(units(canvas.height - x_title_top))
                .margin_right(units(x_axis.right))
                .y_label_area_size(units(x_axis.left))
                .x_label_area_size(units(X_LABELS))
                .build_cartesian_2d(self.x.scale, self.y.scale)?;
            let mut plot = Plot { chart, canvas };
            self.draw_axes(&mut plot, x_axis.ticks)?;
            series(&mut plot)
        })
    }

    fn y_ticks(&self) -> usize {
        (self.height / 32.0) as usize
    }

    /// The most ticks whose labels stay apart.
    fn x_axis_layout(&self) -> XAxisLayout {
        let y_labels = self.y.labels(self.y_ticks());
        let least_left = self.left_margin.max(Font::SMALL.widest(y_labels.iter().map(|label| &label.1)) + 10.0);
        let fitted = |ticks: usize| {
            let labels = self.x.labels(ticks);
            // Where each label starts and ends, with these margins.
            let spans = |left: f64, right: f64| -> Vec<[f64; 2]> {
                let span = |(value, text): &(f64, String)| {
                    let centre = self.x.scale.map(value, (units(left), units(self.width - right)));
                    [-0.5, 0.5].map(|side| f64::from(centre) / UNITS_PER_PIXEL + side * Font::SMALL.width(text))
                };
                labels.iter().map(span).collect()
            };
            let widest = spans(least_left, 8.0);
            let left = (least_left + widest.first().map_or(0.0, |span| (2.0 - span[0]).max(0.0))).ceil();
            let right = (8.0 + widest.last().map_or(0.0, |span| (span[1] + 2.0 - self.width).max(0.0))).ceil();
            let are_apart = spans(left, right).windows(2).all(|pair| pair[1][0] - pair[0][1] >= 12.0);
            are_apart.then_some(XAxisLayout { ticks, left, right })
        };
        let most = ((self.width - least_left - 8.0) / 40.0).min(12.0) as usize;
        (2..=most).rev().find_map(fitted).unwrap_or(XAxisLayout { ticks: 0, left: least_left, right: 8.0 })
    }

    /// In two passes, as the y axis has a grid but no line, and plotters has one style for both axes.
    fn draw_axes(&self, plot: &mut Plot, x_ticks: usize) -> Drawn {
        let label_of = |labels: Vec<(f64, String)>| {
            move |value: &f64| labels.iter().find(|it| it.0 == *value).map(|it| it.1.clone()).unwrap_or_default()
        };
        plot.chart
            .configure_mesh()
            .disable_x_axis()
            .disable_x_mesh()
            .bold_line_style(if self.has_grid { stroke(theme::GRID, 1.0) } else { TRANSPARENT.into() })
            .axis_style(TRANSPARENT)
            .set_tick_mark_size(LabelAreaPosition::Left, units(TICK_LENGTH))
            .label_style(Font::SMALL.style())
            .y_labels(self.y_ticks())
            .y_label_formatter(&label_of(self.y.labels(self.y_ticks())))
            .draw()?;
        plot.chart
            .configure_mesh()
            .disable_y_axis()
            .disable_mesh()
            .axis_style(stroke(theme::FAINT, 1.0))
            .set_tick_mark_size(LabelAreaPosition::Bottom, units(TICK_LENGTH + 0.5))
            .label_style(Font::SMALL.style())
            .x_labels(x_ticks)
            .x_label_formatter(&label_of(self.x.labels(x_ticks)))
            .draw()
    }
}

impl Plot<'_, '_> {
    /// A point's place on the canvas, or the nearest place on the plot's edge.
    pub fn pixel(&self, point: Point) -> Point {
        let (x, y) = self.chart.backend_coord(&point);
        (f64::from(x) / UNITS_PER_PIXEL, f64::from(y) / UNITS_PER_PIXEL)
    }

    /// The places of the plot's top left and bottom right corners.
    pub fn corners(&self) -> [Point; 2] {
        [self.pixel((f64::MIN, f64::MAX)), self.pixel((f64::MAX, f64::MIN))]
    }

    /// The ends of the line across the plot at `y`.
    pub fn horizontal(&self, y: f64) -> [Point; 2] {
        let range = self.chart.x_range();
        [(range.start, y), (range.end, y)]
    }

    /// The ends of the line down the plot at `x`.
    pub fn vertical(&self, x: f64) -> [Point; 2] {
        let range = self.chart.y_range();
        [(x, range.end), (x, range.start)]
    }

    /// Fills the area between the lows and the highs of (x, low, high).
    pub fn band(&mut self, spans: &[(f64, f64, f64)], colour: RGBAColor) -> Drawn {
        let lows = spans.iter().map(|&(x, low, _)| (x, low));
        let highs = spans.iter().rev().map(|&(x, _, high)| (x, high));
        self.chart.draw_series([Polygon::new(lows.chain(highs).collect::<Vec<_>>(), colour.filled())]).map(drop)
    }

    /// Shows `text` under the pointer within `reach` of a point.
    pub fn hover_near(&mut self, point: Point, reach: f64, text: &str) {
        let (x, y) = self.pixel(point);
        self.canvas.hover((x - reach, y - reach), (x + reach, y + reach), text);
    }

    /// Gives each (x, text), in ascending x, the strip of the plot that is nearest to it.
    pub fn hover_strips(&mut self, strips: impl IntoIterator<Item = (f64, String)>) {
        let [(mut left, top), (end, bottom)] = self.corners();
        let strips: Vec<_> = strips.into_iter().map(|(x, text)| (self.pixel((x, 0.0)).0, text)).collect();
        for (i, (place, text)) in strips.iter().enumerate() {
            let right = strips.get(i + 1).map_or(end, |next| (place + next.0) / 2.0);
            if right - left >= 2.0 {
                self.canvas.hover((left, top), (right, bottom), text);
                left = right;
            }
        }
    }

    /// Lays what `draw` makes, in the data's terms, over the plot on the page: while its slider stands at `k`, or always
    /// without one.
    pub fn layer(
        &mut self,
        k: Option<usize>,
        is_shown: bool,
        draw: impl FnOnce(&DrawingArea<SVGBackend, PlotCoordinates>) -> Drawn,
    ) {
        let coordinates = self.chart.as_coord_spec().clone();
        self.canvas.layer(k, is_shown, |canvas| draw(&canvas.area.apply_coord_spec(coordinates)));
    }
}
