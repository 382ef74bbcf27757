use std::fs;

use ksweep::{
    Metric,
    report::{page_and_charts, results_json},
};

use super::{EXPERIMENT, awkward_classes, results_in, three_classes};
use crate::common::{Sandbox, regression_csv};

#[test]
fn the_page_and_its_pictures_come_from_the_results_alone() {
    for sandbox in [three_classes(), Sandbox::with_data(regression_csv(120, 3, 1))] {
        let more = "search.weights = [\"uniform\", \"distance\"]\n[[predict]]\nx1 = 0\nx2 = 0\nx3 = 0";
        sandbox.run(&format!("{EXPERIMENT}{more}"), &[]).succeeded();
        let results = results_in(&sandbox);
        let files = page_and_charts(&results);
        assert!(files.len() >= 10);
        for file in files.into_iter().chain([results_json(&results)]) {
            assert!(fs::read(sandbox.path("out").join(file.name)).unwrap() == file.bytes, "{} differs", file.name);
        }
    }
}

#[test]
fn names_stay_text_in_the_page() {
    let sandbox = awkward_classes();
    sandbox.run(EXPERIMENT, &[]).succeeded();
    let page = sandbox.read("out/report.html");
    assert!(page.contains("&lt;/script&gt;&lt;b&gt;") && !page.contains("</script><b>") && !page.contains('\u{1b}'));
}

#[test]
fn a_report_without_rows_names_none_and_says_so() {
    let csv = regression_csv(60, 2, 1);
    let id = |(i, line)| if i == 0 { format!("{line},who\n") } else { format!("{line},person-{i}\n") };
    let sandbox = Sandbox::with_data(csv.lines().enumerate().map(id).collect::<String>());
    for (rows, notice) in [(true, "shows some rows"), (false, "shows no single row")] {
        let experiment = format!("{EXPERIMENT}report.rows = {rows}\n[[predict]]\nx1 = 0\nx2 = 0");
        sandbox.run(&experiment, &["--set", "data.id=who"]).succeeded();
        let page = sandbox.read("out/report.html");
        assert!(page.contains(notice));
        assert_eq!([page.contains("person-"), page.contains("One row")], [rows; 2]);
    }
}

#[test]
fn names_that_no_font_has_are_numbered_in_pictures_and_kept_in_the_page() {
    let sandbox = three_classes();
    sandbox.run(EXPERIMENT, &[]).succeeded();
    let files = |names: [&str; 3]| {
        let mut results = results_in(&sandbox);
        results.classes = names.map(str::to_owned).to_vec();
        page_and_charts(&results)
    };
    // Unicode will never assign these two.
    let [one, other, latin] = [["\u{fdd0}", "b", "c"], ["\u{fdd1}", "b", "c"], ["a", "b", "c"]].map(files);
    let matrix =
        |files: &[ksweep::report::OutputFile]| files.iter().find(|file| file.name == "confusion-matrix.png").cloned();
    assert!(matrix(&one) == matrix(&other) && matrix(&one) != matrix(&latin));
    let page = String::from_utf8_lossy(&one.last().unwrap().bytes);
    assert!(page.contains("class #1</span></th><td>\u{fdd0}<"));
}

#[test]
fn a_picture_is_drawn_at_twice_its_size_on_white() {
    let sandbox = three_classes();
    sandbox.run(EXPERIMENT, &[]).succeeded();
    let bytes = fs::read(sandbox.path("out/k-vs-error.png")).unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    assert_eq!(reader.next_frame(&mut pixels).unwrap().width, 1800);
    let count = |colour: [u8; 4]| pixels.chunks(4).filter(|pixel| *pixel == colour).count();
    assert!(count([255; 4]) > pixels.len() / 16, "the paper");
    assert!(count([0x1a, 0x62, 0xd0, 255]) > 4000, "the cross-validated curve");
}

#[test]
fn targets_of_any_size_get_their_charts() {
    let targets: [fn(f64) -> f64; 4] =
        [|x| f64::from(x == 0.0) * 1e-9, |x| 1e99 * x, |x| 1e-300 * x, |x| 1.0 + 1e-15 * x];
    for target in targets {
        let lines = (0..60).map(|row| format!("{row},{:e}\n", target(f64::from(row * 7 % 10))));
        let sandbox = Sandbox::with_data(lines.fold("x,y\n".to_owned(), |csv, line| csv + &line));
        let flags = ["--set", "data.task=regression", "--set", "data.features=['x']", "--set", "search.k=[1, 5]"];
        sandbox.run(&format!("{EXPERIMENT}evaluate.baselines = false"), &flags).succeeded();
        for name in ["k-vs-error", "predicted-vs-actual", "residuals", "error-by-size"] {
            assert!(sandbox.path(&format!("out/{name}.png")).exists(), "{name} at {:e}", target(1.0));
        }
    }
}

#[test]
fn a_wide_search_is_ranked_by_the_metric_that_chose() {
    let sandbox = three_classes();
    let experiment =
        format!("{EXPERIMENT}search = {{ preset = \"wide\", projection = \"none\" }}\nevaluate.baselines = false");
    let text = sandbox.run(&experiment, &[]).succeeded().stdout;
    let results = results_in(&sandbox);
    assert_eq!((results.metric(), results.selection_metric()), (Metric::Accuracy, Metric::Brier));
    let ranked = text.lines().skip_while(|line| !line.contains("Rank")).skip(1).take_while(|line| !line.is_empty());
    let brier = |line: &str| line.split(" ± ").next().unwrap().rsplit(' ').next().unwrap().parse::<f64>().unwrap();
    let scores: Vec<f64> = ranked.map(brier).collect();
    assert!(scores.len() > 2 && scores[1..].is_sorted(), "{text}");
}
