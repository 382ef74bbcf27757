//! A confusion matrix as a table, whose row labels stay in view as it scrolls.

use maud::{Markup, html};

use super::parts::scroller;
use crate::{
    assess::wording::{classes::ConfusionMatrix, count, rough_percent},
    report::charts::shade,
};

/// With more classes than this, cells have room for a count alone.
pub const FEW_CLASSES: usize = 8;

/// A cell's count, its percentage of its row, and how deep its colour is, from 0 to 100; `None` if it is empty.
pub fn cell(matrix: &ConfusionMatrix, row: usize, column: usize) -> Option<(String, String, u8)> {
    matrix
        .cell(row, column)
        .map(|(rows, fraction)| (count(rows), rough_percent(fraction), (100.0 * shade(fraction)) as u8))
}

pub fn table(id: &str, label: &str, matrix: &ConfusionMatrix) -> Markup {
    let side = matrix.classes.len();
    let is_numbered = matrix.has_long_names();
    let (rows, columns) = matrix.labels(is_numbered);
    let is_turned = columns.iter().any(|name| name.chars().count() > if side > FEW_CLASSES { 3 } else { 40 / side });
    let table = html! {
        table.matrix.dense[side > FEW_CLASSES].turned[is_turned].numbered[is_numbered] id=(id) {
            thead { tr { td.corner { "Predicted\u{a0}→ True\u{a0}↓" } @for name in &columns { th scope="col" { span { (name) } } } } }
            tbody {
                @for (row, name) in rows.iter().enumerate() {
                    tr {
                        th scope="row" { (name) }
                        @for column in 0..side {
                            @let (rows, percentage, depth) = cell(matrix, row, column).unwrap_or_default();
                            // The pooled classes' own cell holds their errors among themselves too.
                            @let kind = if row != column { "wrong" } else if matrix.classes[row].1 > 0 { "right" } else { "mixed" };
                            td class=(kind) style={ "--depth:" (depth) "%" } { b { (rows) } small { (percentage) } }
                        }
                    }
                }
            }
        }
    };
    let widest = matrix.counts.iter().flatten().max().map_or(0, |&largest| count(largest).len());
    scroller(label, 24 + side * (widest.max(3) + 1), table)
}
