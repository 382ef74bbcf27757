//! What `report.rows = false` keeps out of the summaries.

use super::{experiment, table};
use crate::common::Sandbox;

#[test]
fn no_figure_is_one_rows_own() {
    let mut pays = Vec::new();
    let csv = table("x,post,y", 151, 0, |row, r| {
        let x = r.normal();
        pays.push((500_000.0 + 70_000.0 * x) as usize * 10 + 7);
        format!("{x},{},{}", if row == 0 { "Chief" } else { ["clerk", "nurse"][row % 2] }, pays[row])
    });
    let shown = |rows: bool| {
        let sandbox = Sandbox::with_data(&csv);
        let lines = format!("report.rows = {rows}\nsearch.k = 1\n[[predict]]\nx = 0.3\npost = \"clerk\"");
        sandbox.run(&experiment(&lines), &[]).succeeded();
        let text = sandbox.read("out/results.json") + &sandbox.read("out/report.html").replace(',', "");
        let numbers: Vec<f64> =
            text.split(|c: char| !(c.is_ascii_digit() || c == '.')).filter_map(|word| word.parse().ok()).collect();
        (pays.iter().filter(|&&pay| numbers.contains(&(pay as f64))).count(), text.contains("Chief"))
    };
    assert!(matches!(shown(true), (30.., true)));
    assert_eq!(shown(false), (0, false));
}
