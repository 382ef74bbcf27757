//! The confusion matrix.

use super::Chart;
use crate::{
    report::drawing::{Canvas, Colour, Point, Rect, Scene, TextStyle},
    results::{HeldOut, Results},
    wording::{
        classes::confused_pairs,
        count, counted, percent, rough_percent,
        verdict::{held_out_source, unseen_rows},
    },
};

/// The most classes that are all shown.
const MOST: usize = 30;
/// How many are shown of more than that.
const PICKED: usize = 20;
/// From one line of a name to the next.
const LEADING: f64 = 15.0;

/// How strongly a cell is coloured for its share of a row. Even one row shows, and text stays legible on all.
pub fn shade(share: f64) -> f64 {
    0.13 + 0.52 * share.sqrt()
}

/// It grows beyond `width` where its cells need the room.
pub fn matrix(results: &Results, width: f64) -> Option<Chart> {
    let held_out = results.held_out().filter(|held_out| !held_out.confusion.is_empty())?;
    let classes = shown_classes(held_out);
    let rows = unseen_rows(held_out.rows, held_out_source(results));
    let which = match results.classes.len() {
        all if all > classes.len() => format!("; the {} most often confused of {} classes", classes.len(), count(all)),
        _ => String::new(),
    };
    let describe = |&(actual, predicted): &(usize, usize)| cell_in_words(results, held_out, actual, predicted);
    let names: Vec<_> = classes.iter().map(|&class| results.classes[class].as_str()).collect();
    let worst: Vec<_> = confused_pairs(held_out).iter().take(3).map(describe).collect();
    let alt_text = match worst.is_empty() {
        true => format!("Confusion matrix without a mistake, for {}.", names.join(", ")),
        false => format!("Confusion matrix for {}. The commonest mistakes: {}.", names.join(", "), worst.join("; ")),
    };
    Some(Chart {
        title: "Confusion matrix".to_owned(),
        basis: format!("K = {} on {rows}{which}", results.chosen.k),
        caption: "Each row is a true class, and shows what its rows were predicted as. Blue cells on the diagonal are \
                  right and orange ones are mistakes; the deeper the colour, the larger the share of the row."
            .to_owned(),
        alt_text,
        scene: grid(results, held_out, &classes, width),
    })
}

fn shown_classes(held_out: &HeldOut) -> Vec<usize> {
    let all = held_out.confusion.len();
    if all <= MOST {
        return (0..all).collect();
    }
    let mut picked = std::collections::BTreeSet::new();
    for class in confused_pairs(held_out).into_iter().flat_map(|(actual, predicted)| [actual, predicted]).chain(0..all)
    {
        if picked.len() < PICKED {
            picked.insert(class);
        }
    }
    picked.into_iter().collect()
}

fn cell_in_words(results: &Results, held_out: &HeldOut, actual: usize, predicted: usize) -> String {
    let (rows, share) = (held_out.confusion[actual][predicted], held_out.confusion_shares[actual][predicted]);
    let remark =
        if actual == predicted { "right".to_owned() } else { format!("predicted as {}", results.classes[predicted]) };
    format!("{} of {} ({}) {remark}", counted(rows, "row"), results.classes[actual], percent(share))
}

fn grid(results: &Results, held_out: &HeldOut, classes: &[usize], width: f64) -> Scene {
    let sides = classes.len() as f64;
    let style = if classes.len() > 6 { TextStyle::PLAIN.sized(12.0) } else { TextStyle::PLAIN };
    let names = || classes.iter().map(|&class| &results.classes[class]);
    let short = style.fit_all(names(), 140.0);
    let rows = in_lines(names(), style, 110.0, classes.len()).unwrap_or_else(|| single_lines(&short));
    let left = 24.0 + style.widest(rows.iter().flatten()) + 8.0;
    let largest = classes.iter().flat_map(|&class| &held_out.confusion[class]).max().copied().unwrap_or(0);
    let needed = (style.bold().width(&count(largest)) + 6.0).max(if classes.len() <= 12 { 40.0 } else { 28.0 });
    let cell_width = ((width - left - 1.0) / sides).floor().clamp(needed.ceil(), 130.0_f64.max(needed.ceil()));
    let cell_height = match classes.len() {
        ..=3 => (cell_width * 0.8).clamp(52.0, 84.0).floor(),
        4..=12 => (cell_width * 0.8).clamp(38.0, 84.0).floor(),
        _ => 24.0,
    };
    let canvas = Canvas::new(width.max(left + cell_width * sides + 1.0).ceil());
    let left = left + ((canvas.width - left - cell_width * sides) / 2.0).floor();

    let columns = in_lines(names(), style, cell_width - 2.0, classes.len())
        .or_else(|| (style.widest(&short) <= cell_width - 2.0).then(|| single_lines(&short)));
    let top = 32.0
        + match &columns {
            Some(columns) => LEADING * columns.iter().map(Vec::len).max().unwrap_or(1) as f64,
            None => style.widest(&short).ceil(),
        };
    let title = TextStyle::SMALL.bold().centred();
    canvas.text("Predicted class", (left + cell_width * sides / 2.0, 9.0), title);
    let x = left - style.widest(rows.iter().flatten()) - 23.0;
    canvas.text("True class", (x, top + cell_height * sides / 2.0), title.rotated());
    for (i, lines) in rows.iter().enumerate() {
        let (x, y) = (left + (i as f64 + 0.5) * cell_width, top + (i as f64 + 0.5) * cell_height);
        stack(&canvas, lines, (left - 7.0, y + LEADING * (lines.len() - 1) as f64 / 2.0), style.right_aligned());
        match &columns {
            Some(columns) => stack(&canvas, &columns[i], (x, top - 11.0), style.centred()),
            None => canvas.text(&short[i], (x, top - 6.0), style.rotated()),
        }
    }
    let first = Rect::between((left, top), (left + cell_width, top + cell_height));
    draw_cells(&canvas, results, held_out, classes, style, first);
    canvas.finish(top + cell_height * sides + 1.0)
}

/// Each name whole, in the few lines that so many classes leave room for; `None` unless they all fit.
fn in_lines<'a>(
    names: impl Iterator<Item = &'a String>,
    style: TextStyle,
    room: f64,
    classes: usize,
) -> Option<Vec<Vec<String>>> {
    let most = match classes {
        ..=3 => 3,
        4..=12 => 2,
        _ => 1,
    };
    let fits = |lines: &Vec<String>| lines.len() <= most && !lines.iter().any(|line| line.contains('…'));
    names.map(|name| Some(style.wrap(name, room)).filter(fits)).collect()
}

fn single_lines(names: &[String]) -> Vec<Vec<String>> {
    names.iter().map(|name| vec![name.clone()]).collect()
}

/// Sets lines one above another, with the last at `at`.
fn stack(canvas: &Canvas, lines: &[String], (x, y): Point, style: TextStyle) {
    for (rise, line) in lines.iter().rev().enumerate() {
        canvas.text(line, (x, y - LEADING * rise as f64), style);
    }
}

/// `first` is the room of the top left cell.
fn draw_cells(
    canvas: &Canvas,
    results: &Results,
    held_out: &HeldOut,
    classes: &[usize],
    style: TextStyle,
    first: Rect,
) {
    let (left, top, cell_width, cell_height) = (first.left, first.top, first.width(), first.height());
    let cell = |row: usize, column: usize| {
        let (x, y) = (left + column as f64 * cell_width, top + row as f64 * cell_height);
        Rect::between((x + 1.0, y + 1.0), (x + cell_width - 1.0, y + cell_height - 1.0))
    };
    let places = (0..classes.len()).flat_map(|row| (0..classes.len()).map(move |column| (row, column)));
    let (empty, filled): (Vec<_>, Vec<_>) = places.partition(|&(r, c)| held_out.confusion[classes[r]][classes[c]] == 0);
    empty.into_iter().for_each(|(row, column)| canvas.rect(cell(row, column), Colour::GRID.at(0.45)));
    for (row, column) in filled {
        let (actual, predicted) = (classes[row], classes[column]);
        draw_cell(canvas, cell(row, column), style, held_out, (actual, predicted));
        canvas.hover(cell(row, column), cell_in_words(results, held_out, actual, predicted));
    }
}

fn draw_cell(canvas: &Canvas, area: Rect, style: TextStyle, held_out: &HeldOut, (actual, predicted): (usize, usize)) {
    let (rows, share) = (held_out.confusion[actual][predicted], held_out.confusion_shares[actual][predicted]);
    canvas.rect(area, if actual == predicted { Colour::RIGHT } else { Colour::WRONG }.at(shade(share)));
    let (x, y) = ((area.left + area.right) / 2.0, (area.top + area.bottom) / 2.0);
    if area.height() < 30.0 {
        return canvas.text(&count(rows), (x, y), style.centred());
    }
    let is_roomy = area.height() > 50.0 && style.bold().sized(18.0).width(&count(rows)) < area.width();
    let (size, spacing) = if is_roomy { (18.0, 10.0) } else { (style.size, 8.0) };
    canvas.text(&count(rows), (x, y - spacing + 0.5), style.bold().sized(size).centred());
    canvas.text(
        &rough_percent(share),
        (x, y + spacing + 0.5),
        style.sized(if is_roomy { 12.0 } else { 10.5 }).centred(),
    );
}
