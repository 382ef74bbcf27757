//! The confusion matrix as a picture. The page shows it as a table, whose row labels can stay in view.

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
    report::drawing::{Canvas, Colour, Rect, Scene, TextStyle},
};

/// The opacity of a cell that holds this fraction of its row. Even one row shows, and text stays legible on all.
pub fn shade(fraction: f64) -> f64 {
    0.13 + 0.52 * fraction.sqrt()
}

pub fn chart(results: &Results, width: f64) -> Option<Chart> {
    let rows = held_out_rows(results.held_out()?.rows, held_out_source(results));
    Some(confusion_matrix(&ConfusionMatrix::of(results)?, format!("K = {} on {rows}", results.chosen.k), width))
}

/// It grows beyond `width` where its cells need the room.
pub fn confusion_matrix(matrix: &ConfusionMatrix, mut basis: String, width: f64) -> Chart {
    if matrix.classes.len() < matrix.counts.len() {
        basis +=
            &format!("; the {} most often confused of {} classes", matrix.classes.len(), count(matrix.counts.len()));
    }
    let caption = "Rows are true classes and columns are predicted classes. Blue cells on the diagonal are correct, and \
                   orange ones are errors. The deeper the colour, the larger the fraction of the true class.";
    let alt_text = format!("The classes: {}.", in_words(&matrix.classes, |class| class.2.to_owned()));
    Chart::new("Confusion matrix", basis, caption, (draw(matrix, width), alt_text))
}

fn draw(matrix: &ConfusionMatrix, width: f64) -> Scene {
    let (side, style) = (matrix.classes.len() as f64, TextStyle::PLAIN.sized(12.0));
    let (rows, columns) = matrix.labels(matrix.has_long_names());
    let rows: Vec<_> = rows.iter().map(|label| style.wrap(label, if side > 8.0 { 320.0 } else { 190.0 })).collect();
    let left = (32.0 + style.widest(rows.iter().flatten())).ceil();
    let largest = matrix.counts.iter().flatten().max().copied().unwrap_or(0);
    let needed = (style.bold().width(&count(largest)) + 6.0).max(if side <= 12.0 { 42.0 } else { 30.0 });
    let cell_width = ((width - left - 1.0) / side).min(130.0).max(needed).floor();
    let label_height = rows.iter().map(Vec::len).max().unwrap_or(1) as f64 * style.leading() + 6.0;
    let cell_height = if side <= 12.0 { (0.8 * cell_width).clamp(38.0, 84.0).floor() } else { 24.0 }.max(label_height);
    let canvas = Canvas::new(width.max(left + cell_width * side + 1.0));
    let is_rotated = style.widest(&columns) > cell_width - 2.0;
    let top = 32.0 + if is_rotated { style.widest(&columns).ceil() } else { 15.0 };

    let title = TextStyle::SMALL.bold().centred();
    canvas.text("Predicted class", (left + cell_width * side / 2.0, 9.0), title);
    canvas.text("True class", (9.0, top + cell_height * side / 2.0), title.rotated());
    let centre =
        |row: usize, column: usize| (left + (column as f64 + 0.5) * cell_width, top + (row as f64 + 0.5) * cell_height);
    for (i, lines) in rows.iter().enumerate() {
        let (x, y) = centre(i, i);
        canvas.lines(lines, (left - 7.0, y - style.leading() * lines.len() as f64 / 2.0), style.right_aligned());
        canvas.text(&columns[i], (x, top - 9.0), if is_rotated { style.rotated() } else { style.centred() });
        for j in 0..rows.len() {
            let ((x, y), (dx, dy)) = (centre(i, j), (cell_width / 2.0 - 1.0, cell_height / 2.0 - 1.0));
            let area = Rect::between((x - dx, y - dy), (x + dx, y + dy));
            let Some((rows, fraction)) = matrix.cell(i, j) else {
                canvas.rect(area, Colour::GRID.at(0.45));
                continue;
            };
            canvas.rect(area, if i == j { Colour::RIGHT } else { Colour::WRONG }.at(shade(fraction)));
            if side <= 12.0 {
                canvas.text(
                    &count(rows),
                    (x, y - 8.0),
                    style.bold().sized(if cell_width > 80.0 { 17.0 } else { 12.0 }).centred(),
                );
                canvas.text(&rough_percent(fraction), (x, y + 9.0), style.sized(11.0).centred());
            } else {
                canvas.text(&count(rows), (x, y), style.centred());
            }
        }
    }
    canvas.finish(top + cell_height * side + 1.0)
}
