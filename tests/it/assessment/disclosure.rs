//! What `report.rows = false` keeps out of the summaries.

use ksweep::results::{Code, Histogram, Results, Value};

use super::{assess, experiment, table};
use crate::common::{Sandbox, classification_csv, regression_csv};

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

#[test]
fn a_mistyped_price_leaves_the_prediction_and_is_not_shown() {
    let csv = table("x,y", 400, 0, |row, r| {
        let x = r.normal();
        format!("{x},{}", if row == 5 { 151_234.0 } else { (200.0 + 50.0 * x).round() })
    });
    let results = assess(&csv, "report.rows = false\nsearch.k = 5\npredict = [{ x = -1 }]");
    assert_eq!(results.predictions[0].prediction, Value::Number(150.0));
    let spread = results.data.target_spread.unwrap();
    assert_eq!([spread.median, spread.max], [200.0, 160_000.0]);
}

#[test]
fn no_bin_or_region_stands_for_under_five_rows() {
    let counts = |results: &Results| {
        let diagnostics = results.diagnostics.as_ref().unwrap();
        let of_slider = results.slider.iter().flat_map(|slider| &slider.steps).flat_map(|step| &step.residuals);
        let of_residuals = diagnostics.residuals.iter().map(|residuals| &residuals.histogram);
        let histograms = of_slider.chain(of_residuals).chain(&results.data.target_histogram);
        let bins = |it: &Histogram| [&it.counts[..], &[it.below, it.above]].concat();
        let calibration = diagnostics.calibration.iter().flat_map(|it| &it.bins).map(|bin| bin.rows);
        let regions = results.regions.iter().flat_map(|it| &it.grids).map(|grid| grid.k);
        histograms.flat_map(bins).chain(calibration).chain(regions).filter(|&rows| rows > 0).collect::<Vec<_>>()
    };
    for csv in [regression_csv(200, 2, 1), classification_csv(200, 2, 3, 1)] {
        let smallest = |rows: bool| counts(&assess(&csv, &format!("report.rows = {rows}"))).into_iter().min().unwrap();
        assert_eq!(smallest(true), 1);
        assert!(smallest(false) >= 5);
    }
}

#[test]
fn a_mean_does_not_give_away_the_one_row_that_differs() {
    let csv = table("x,bonus,y", 100, 0, |row, r| {
        format!("{},{},{}", r.normal(), if row == 7 { 4321 } else { 0 }, r.normal())
    });
    let results = assess(&csv, "report.rows = false\nsearch.k = 5");
    let has_statistics = results.features.iter().map(|feature| [feature.mean.is_some(), feature.spread.is_some()]);
    assert_eq!(has_statistics.collect::<Vec<_>>(), [[true; 2], [false; 2]]);
}

#[test]
fn no_coordinates_folder_or_skipped_line_is_shown() {
    let csv = table("lat,lon,x,y", 200, 0, |row, r| {
        let building = row % 8;
        format!("38.9{building}4321,-77.0{building}8765,{},{}", r.normal(), 40.0 * building as f64 + r.normal())
    });
    let sandbox = Sandbox::new();
    let path = sandbox.write("client-acme/data.csv", csv + "Exported for the head office at the end of March\n");
    let shown = |rows: bool| {
        let lines = format!(
            "data = {{ path = '{}', target = 'y', location = ['lat', 'lon'] }}\nreport.rows = {rows}\n\
             search = {{ k = 5, adjustment = 'additive' }}\nevaluate = {{ baselines = false }}",
            path.display()
        );
        sandbox.run(&lines, &[]).succeeded();
        let results = Results::from_json(&sandbox.read("out/results.json")).unwrap();
        assert!(results.findings.iter().any(|finding| finding.code == Code::DroppedRows));
        let text = sandbox.read("out/results.json") + &sandbox.read("out/report.html");
        ["4321, -77.0", "client-acme", "is a note below the table"].map(|secret| text.contains(secret))
    };
    assert_eq!(shown(true), [true; 3]);
    assert_eq!(shown(false), [false; 3]);
}
