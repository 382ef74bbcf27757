//! The confusion matrix as a picture. The page shows it as a table, whose row labels can stay in view.

use plotters::prelude::{ChartBuilder, Color, Rectangle};

use super::{Chart, in_words};
use crate::{
    assess::{
        results::Results,
        wording::{
            classes::ConfusionMatrix,
            count, rough_percent,
            verdict::{held_out_rows, held_out_source},
        },
    },
    report::drawing::{Canvas, Drawn, Font, Picture, Point, theme, units},
};

/// The opacity of a cell that holds this fraction of its row. Even one row shows, and text stays legible on all.
pub fn shade(fraction: f64) -> f64 {
    0.13 + 0.52 * fraction.sqrt()
}

pub fn chart(results: &Results, width: f64) -> Option<Chart> {
    let rows = held_out_rows(results.held_out()?.rows, held_out_source(results));
    confusion_matrix(&ConfusionMatrix::of(results)?, format!("K = {} on {rows}", results.chosen.k), width)
}

/// It grows beyond `width` where its cells need the room.
pub fn confusion_matrix(matrix: &ConfusionMatrix, mut basis: String, width: f64) -> Option<Chart> {
    if matrix.classes.len() < matrix.counts.len() {
        basis +=
            &format!("; the {} most often confused of {} classes", matrix.classes.len(), count(matrix.counts.len()));
    }
    let caption = "Rows are true classes and columns are predicted classes. Blue cells on the diagonal are correct, and \
                   orange ones are errors. The deeper the colour, the larger the fraction of the true class.";
    let alt_text = format!("The classes: {}.", in_words(&matrix.classes, |class| class.2.to_owned()));
    Some(Chart::new("Confusion matrix", basis, caption, (draw(matrix, width)?, alt_text)))
}

/// The labels of a matrix, and the room that they and its cells take.
struct MatrixLayout {
    /// The lines of each row's label.
    rows: Vec<Vec<String>>,
    columns: Vec<String>,
    columns_are_rotated: bool,
    /// Whether a cell has room for its percentage.
    is_roomy: bool,
    left: f64,
    top: f64,
    cell_width: f64,
    cell_height: f64,
}

impl MatrixLayout {
    fn new(matrix: &ConfusionMatrix, width: f64) -> Self {
        let font = label_font();
        let side = matrix.classes.len();
        let is_roomy = side <= 12;
        let (rows, columns) = matrix.labels(matrix.has_long_names());
        let rows: Vec<_> = rows.iter().map(|label| font.wrap(label, if side > 8 { 320.0 } else { 190.0 })).collect();
        let left = (32.0 + font.widest(rows.iter().flatten())).ceil();

        let largest = matrix.counts.iter().flatten().max().copied().unwrap_or(0);
        let narrowest = (font.bold().width(&count(largest)) + 6.0).max(if is_roomy { 42.0 } else { 30.0 });
        let cell_width = ((width - left - 1.0) / side as f64).min(130.0).max(narrowest).floor();
        let label_height = font.height(rows.iter().map(Vec::len).max().unwrap_or(1)) + 6.0;
        let usual_height = if is_roomy { (0.8 * cell_width).clamp(38.0, 84.0).floor() } else { 24.0 };
        let cell_height = usual_height.max(label_height);

        let columns_are_rotated = font.widest(&columns) > cell_width - 2.0;
        let top = 32.0 + if columns_are_rotated { font.widest(&columns).ceil() } else { 15.0 };
        Self { rows, columns, columns_are_rotated, is_roomy, left, top, cell_width, cell_height }
    }

    fn right(&self) -> f64 {
        self.left + self.cell_width * self.rows.len() as f64
    }

    fn bottom(&self) -> f64 {
        self.top + self.cell_height * self.rows.len() as f64
    }

    fn centre(&self, row: usize, column: usize) -> Point {
        (self.left + (column as f64 + 0.5) * self.cell_width, self.top + (row as f64 + 0.5) * self.cell_height)
    }
}

fn label_font() -> Font {
    Font::PLAIN.sized(12.0)
}

fn draw(matrix: &ConfusionMatrix, width: f64) -> Option<Picture> {
    let layout = MatrixLayout::new(matrix, width);
    Canvas::draw(width.max(layout.right() + 1.0), layout.bottom() + 1.0, |canvas| {
        draw_labels(canvas, &layout)?;
        draw_cells(canvas, matrix, &layout)
    })
}

/// plotters' own tick labels can neither wrap nor start at the axis when rotated.
fn draw_labels(canvas: &Canvas, layout: &MatrixLayout) -> Drawn {
    let title_font = Font::SMALL.bold().centred();
    canvas.text("Predicted class", ((layout.left + layout.right()) / 2.0, 9.0), title_font)?;
    canvas.text("True class", (9.0, (layout.top + layout.bottom()) / 2.0), title_font.rotated())?;
    let font = label_font();
    let column_font = if layout.columns_are_rotated { font.rotated() } else { font.centred() };
    for (i, (lines, column)) in layout.rows.iter().zip(&layout.columns).enumerate() {
        let (x, y) = layout.centre(i, i);
        canvas.lines(lines, (layout.left - 7.0, y - font.height(lines.len()) / 2.0), font.right_aligned())?;
        canvas.text(column, (x, layout.top - 9.0), column_font)?;
    }
    Ok(())
}

fn draw_cells(canvas: &Canvas, matrix: &ConfusionMatrix, layout: &MatrixLayout) -> Drawn {
    let side = layout.rows.len();
    // plotters' coordinates end one unit short of an area's edge.
    let size = (units(layout.right() - layout.left) + 1, units(layout.bottom() - layout.top) + 1);
    let area = canvas.area.clone().shrink((units(layout.left), units(layout.top)), size);
    let mut chart = ChartBuilder::on(&area).build_cartesian_2d(0.0..side as f64, side as f64..0.0)?;
    let cells = || (0..side).flat_map(|row| (0..side).map(move |column| (row, column)));
    chart.draw_series(cells().map(|(row, column)| {
        let hue = if row == column { theme::RIGHT } else { theme::WRONG };
        let colour = matrix.cell(row, column).map_or(theme::GRID.mix(0.45), |(_, fraction)| hue.mix(shade(fraction)));
        let corners = [0.0, 1.0].map(|offset| (column as f64 + offset, row as f64 + offset));
        let mut cell = Rectangle::new(corners, colour.filled());
        let gap = units(1.0) as u32;
        cell.set_margin(gap, gap, gap, gap);
        cell
    }))?;

    let font = label_font().centred();
    let count_font = font.bold().sized(if layout.cell_width > 80.0 { 17.0 } else { 12.0 });
    for (row, column) in cells() {
        let Some((rows, fraction)) = matrix.cell(row, column) else { continue };
        let (x, y) = layout.centre(row, column);
        if layout.is_roomy {
            canvas.text(&count(rows), (x, y - 8.0), count_font)?;
            canvas.text(&rough_percent(fraction), (x, y + 9.0), font.sized(11.0))?;
        } else {
            canvas.text(&count(rows), (x, y), font)?;
        }
    }
    Ok(())
}
