//! A canvas with a legend and two axes, laid out around their measured labels.

use super::{Axis, Canvas, Colour, LegendKey, Point, Rect, Scene, TextStyle, colour::Paint};

/// The room that a break in the y axis takes.
const BREAK: f64 = 30.0;

/// A plot in the making. Its methods take points in the data's terms; those of `canvas` take pixels.
pub struct Plot<'a> {
    pub canvas: Canvas,
    /// Where the data goes.
    pub area: Rect,
    pub x: Axis<'a>,
    pub y: Axis<'a>,
}

impl<'a> Plot<'a> {
    /// Draws the legend, the axes and the grid around an area of this height.
    pub fn new(width: f64, height: f64, legend: &[(LegendKey, String)], x: Axis<'a>, y: Axis<'a>) -> Self {
        let canvas = Canvas::new(width);
        let top = canvas.paragraph(&y.title, canvas.legend(legend) + 1.0, TextStyle::SMALL.bold());

        let y_ticks = y.ticks((height / 32.0) as usize);
        let left = TextStyle::SMALL.widest(y_ticks.iter().map(|tick| &tick.1).chain(&y.beyond)) + 10.0;
        let top = top + 11.0 + if y.beyond.is_some() { BREAK } else { 0.0 };
        let area = Rect { left, top, right: width - 8.0, bottom: top + height };
        let plot = Self { canvas, area, x, y };

        for (value, text) in &y_ticks {
            plot.canvas.line(&plot.horizontal(*value), Colour::GRID, 1.0);
            plot.canvas.text(text, (left - 8.0, plot.y_pixel(*value)), TextStyle::SMALL.right_aligned());
        }
        plot.draw_x_axis();
        plot.draw_break();
        plot
    }

    fn draw_break(&self) {
        let Some(beyond) = &self.y.beyond else { return };
        let (Rect { left, right, .. }, y) = (self.area, self.area.top - BREAK + 2.0);
        self.canvas.dashes(&[(left, y), (right, y)], Colour::MUTED);
        self.canvas.text(beyond, (left - 8.0, y), TextStyle::SMALL.right_aligned());
        for drop in [12.0, 16.0] {
            self.canvas.line(&[(left - 24.0, y + drop + 2.0), (left - 10.0, y + drop - 2.0)], Colour::MUTED, 1.2);
        }
    }

    fn draw_x_axis(&self) {
        let Rect { left, right, bottom, .. } = self.area;
        let style = TextStyle::SMALL.centred();
        let centre = |(value, text): &(f64, String)| self.kept_inside(self.x_pixel(*value), style.width(text));
        let are_apart = |ticks: &Vec<(f64, String)>| {
            let spacing = |a, b| centre(b) - centre(a) - (style.width(&a.1) + style.width(&b.1)) / 2.0;
            ticks.windows(2).all(|pair| spacing(&pair[0], &pair[1]) >= 12.0)
        };
        let choices = (2..=(self.area.width() / 40.0).min(12.0) as usize).rev().map(|most| self.x.ticks(most));
        let ticks = choices.into_iter().find(are_apart).unwrap_or_default();
        self.canvas.line(&[(left, bottom), (right, bottom)], Colour::FAINT, 1.0);
        for tick in &ticks {
            self.canvas.line(&[bottom, bottom + 4.0].map(|y| (self.x_pixel(tick.0), y)), Colour::FAINT, 1.0);
            self.canvas.text(&tick.1, (centre(tick), bottom + 15.0), style);
        }
    }

    /// The nearest place to `centre` at which something of this width stays in the picture.
    pub fn kept_inside(&self, centre: f64, width: f64) -> f64 {
        centre.min(self.canvas.width - width / 2.0 - 1.0).max(width / 2.0 + 1.0)
    }

    /// A point's place in the picture, or the nearest place on the plot's edge.
    pub fn at(&self, (x, y): Point) -> Point {
        (
            self.area.left + self.x.fraction(x) * self.area.width(),
            self.area.bottom - self.y.fraction(y) * self.area.height(),
        )
    }

    /// How far across a value of x lies.
    pub fn x_pixel(&self, x: f64) -> f64 {
        self.at((x, 0.0)).0
    }

    /// How far down a value of y lies.
    pub fn y_pixel(&self, y: f64) -> f64 {
        self.at((0.0, y)).1
    }

    /// The ends of the horizontal line at `y`, in pixels.
    pub fn horizontal(&self, y: f64) -> [Point; 2] {
        [self.area.left, self.area.right].map(|x| (x, self.y_pixel(y)))
    }

    /// The ends of the vertical line at `x`, in pixels.
    pub fn vertical(&self, x: f64) -> [Point; 2] {
        [self.area.top, self.area.bottom].map(|y| (self.x_pixel(x), y))
    }

    fn all_at(&self, points: &[Point]) -> Vec<Point> {
        points.iter().map(|&point| self.at(point)).collect()
    }

    pub fn line(&self, points: &[Point], paint: impl Into<Paint>, width: f64) {
        self.canvas.line(&self.all_at(points), paint, width);
    }

    /// A line that leaves the plot where it rises above it. The y axis must be a plain one.
    pub fn line_below_top(&self, points: &[Point], paint: Paint, width: f64) {
        let top = self.y.ends().1;
        let mut run = Vec::new();
        for (i, &point) in points.iter().enumerate() {
            if let Some(&before) = points[..i].last().filter(|before| (before.1 > top) != (point.1 > top)) {
                let (from, to) = (self.x_pixel(before.0), self.x_pixel(point.0));
                run.push((from + (to - from) * (top - before.1) / (point.1 - before.1), self.area.top));
            }
            if point.1 <= top {
                run.push(self.at(point));
            } else if !run.is_empty() {
                self.canvas.line(&std::mem::take(&mut run), paint, width);
            }
        }
        self.canvas.line(&run, paint, width);
    }

    /// A dashed line to compare with.
    pub fn reference(&self, points: &[Point]) {
        self.canvas.dashes(&self.all_at(points), Colour::MUTED);
    }

    /// The area between the lows and the highs of (x, low, high).
    pub fn band(&self, spans: &[(f64, f64, f64)], paint: Paint) {
        let outline = spans.iter().map(|span| (span.0, span.1)).chain(spans.iter().rev().map(|span| (span.0, span.2)));
        self.canvas.polygon(&self.all_at(&outline.collect::<Vec<_>>()), paint);
    }

    /// A dot that stands out from what lies under it.
    pub fn point(&self, point: Point, radius: f64, colour: Colour) {
        self.canvas.dot(self.at(point), radius + 1.5, Colour::BACKGROUND);
        self.canvas.dot(self.at(point), radius, colour);
    }

    /// Gives each (x, text), in ascending x, the strip of the plot that is nearest to it.
    pub fn hover_strips(&self, strips: Vec<(f64, String)>) {
        let places: Vec<f64> = strips.iter().map(|strip| self.x_pixel(strip.0)).collect();
        let mut left = self.area.left;
        for (i, (_, text)) in strips.into_iter().enumerate() {
            let right = places.get(i + 1).map_or(self.area.right, |next| (places[i] + next) / 2.0);
            if right - left >= 2.0 {
                self.canvas.hover(Rect { left, right, ..self.area }, text);
                left = right;
            }
        }
    }

    /// The picture.
    pub fn finish(self) -> Scene {
        self.finish_with_note("")
    }

    /// The picture, with the x axis's title, and under that a note unless it is empty.
    pub fn finish_with_note(self, note: &str) -> Scene {
        let (Rect { left, right, bottom, .. }, style) = (self.area, TextStyle::SMALL.centred().bold());
        let title = style.wrap(&self.x.title, self.canvas.width - 2.0);
        let middle = self.kept_inside((left + right) / 2.0, style.widest(&title));
        let end = self.canvas.lines(&title, (middle, bottom + 28.0), style) + 2.0;
        let end = if note.is_empty() { end } else { self.canvas.paragraph(note, end + 4.0, TextStyle::SMALL) + 2.0 };
        self.canvas.finish(end)
    }
}
