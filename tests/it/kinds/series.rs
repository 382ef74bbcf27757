//! Time series as a feature.

use std::sync::Arc;

use parquet::{data_type::DoubleType, file::writer::SerializedFileWriter, schema::parser::parse_message_type};

use super::*;

const ROWS: usize = 60;
const STEPS: usize = 24;

/// A bump of one or of two peaks, anywhere, in the first channel, and noise in the second.
fn bumps() -> Vec<[Vec<f64>; 2]> {
    let random = &mut Random::new(0, "bumps");
    let series = |row: usize| {
        let at = 2 + random.below(STEPS - 8);
        let height = |step: usize| f64::from(step == at || (row % 2 == 1 && step == at + 3));
        [1.0, 0.0].map(|size| (0..STEPS).map(|step| size * height(step) + random.below(8) as f64 / 128.0).collect())
    };
    (0..ROWS).map(series).collect()
}

fn with_lists(cell: impl Fn(usize, &[Vec<f64>; 2]) -> String) -> String {
    let all = bumps();
    table("s,y", ROWS, |row| format!("\"{}\",{}", cell(row, &all[row]), row % 2))
}

fn parquet(all: &[[Vec<f64>; 2]]) -> Vec<u8> {
    let schema = "message m { optional group s (LIST) { repeated group list { optional group element (LIST) { \
                  repeated group list { optional double element; } } } } required double y; }";
    let values: Vec<f64> = all.iter().flat_map(|channels| channels.concat()).collect();
    let repeated: Vec<i16> =
        (0..values.len()).map(|i| i16::from(i % (2 * STEPS) > 0) + i16::from(i % STEPS > 0)).collect();
    let classes: Vec<f64> = (0..ROWS).map(|row| (row % 2) as f64).collect();
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    for (values, defined, repeated) in [(&values, Some(vec![5; values.len()]), Some(repeated)), (&classes, None, None)]
    {
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<DoubleType>().write_batch(values, defined.as_deref(), repeated.as_deref()).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn warping_is_the_default_and_its_window_is_tuned() {
    let sandbox = Sandbox::with_data(with_lists(|_, channels| format!("{:?}", channels[0])));
    let results = sandbox.results(&experiment("data.series.s = 's'\nsearch.k = 3"), &[]);
    let score = |candidate: &Value| candidate["cv"]["accuracy"]["score"].as_f64().unwrap();
    let candidates = results["candidates"].as_array().unwrap();
    assert_eq!((&results["chosen"]["distance"], &candidates[0]["window"]), (&"dtw".into(), &0.0.into()));
    assert!(score(&candidates[0]) < 0.85 && score(&candidates[5]) == 1.0, "{candidates:?}");
    let straight = sandbox.results(&experiment("data.series.s = 's'\nsearch = { k = 3, distance = 'euclidean' }"), &[]);
    assert_eq!(straight["candidates"][0]["cv"], candidates[0]["cv"]);
}

#[test]
fn every_form_of_two_channels_gives_the_same_model() {
    let all = bumps();
    let labels = table("y", ROWS, |row| (row % 2).to_string());
    let names = |channel: &str| (0..STEPS).map(|step| format!("{channel}{step},")).collect::<String>();
    let cells = |row: usize| all[row].concat().iter().map(|value| format!("{value},")).collect::<String>();
    let shape = format!("{ROWS}, 2, {STEPS}");
    let by_row = all.iter().flat_map(|channels| channels.concat()).flat_map(f64::to_le_bytes);
    let by_column = (0..ROWS * 2 * STEPS).map(|i| all[i % ROWS][i / ROWS % 2][i / ROWS / 2]).flat_map(f64::to_le_bytes);
    let record = |row: usize| serde_json::json!({ "s": all[row], "y": row % 2 }).to_string() + "\n";
    let forms: [(Vec<u8>, &str); 7] = [
        (with_lists(|_, channels| format!("{channels:?}")).into(), "'s'"),
        ((0..ROWS).map(record).collect::<String>().into(), "'s'"),
        (parquet(&all), "'s'"),
        (
            table("b,a,y", ROWS, |row| format!("\"{:?}\",\"{:?}\",{}", all[row][1], all[row][0], row % 2)).into(),
            "['a', 'b']",
        ),
        (
            table(&(names("a") + &names("b") + "y"), ROWS, |row| cells(row) + &(row % 2).to_string()).into(),
            "['a*', 'b*']",
        ),
        (labels.clone().into(), "'rows.npy'"),
        (labels.into(), "'columns.npy'"),
    ];
    let distances = forms.map(|(data, source)| {
        let sandbox = Sandbox::with_data(&data);
        sandbox.write("rows.npy", npy("<f8", false, &shape, by_row.clone()));
        sandbox.write("columns.npy", npy("<f8", true, &shape, by_column.clone()));
        let results =
            sandbox.results(&experiment(&format!("data.series.s = {source}\nsearch = {{ k = 3, window = 0.2 }}")), &[]);
        assert_eq!(results["features"][0]["description"], "series of 2 channels");
        let new = if source.contains("npy") { npy("<f8", false, &shape, by_row.clone()) } else { data };
        ask(&sandbox, "neighbors", new).iter().map(|it| number(it, "distance")).collect::<Vec<_>>()
    });
    assert!(distances[0].len() >= 3 * ROWS && distances.iter().all(|it| *it == distances[0]));
}

#[test]
fn empty_cells_at_the_end_make_a_series_shorter_and_a_gap_names_its_row() {
    let rows = "t1,t2,t3,t4,y\n1,2,3,4,a\n1,2,,,b\n4,3,2,,a\n,,,,b\n";
    let lines = experiment("data.series.s = 't*'\nsplit.test = 0\ncv.folds = 0\nsearch = { k = 1, window = 0 }");
    let sandbox = Sandbox::with_data(rows);
    assert_eq!(sandbox.results(&lines, &[])["features"][0]["missing"], 1);
    let found = ask(&sandbox, "neighbors", "t1,t2,t3,t4\n1,1,2,\n");
    assert_eq!((&*found[0]["neighbor_row"], number(&found[0], "distance")), ("2", 0.0));
    assert_eq!(sandbox.results(&format!("data.missing = 'drop'\n{lines}"), &[])["rows"]["dropped"], 1);
    Sandbox::with_data(rows.replace("4,3,2,", "4,,2,")).run(&lines, &[]).refused(&["line 4", "gap at step 2"]);
}

#[test]
fn a_bad_series_is_refused_with_its_row() {
    let long = format!("[{}1]", "1,".repeat(20_000));
    for (cell, words) in [
        ("[1, 2]", "has 1 channel, and should have 2"),
        ("[[1, 2], [1]]", "gap at step 2 of channel 2"),
        ("[[1, null, 2], [1, 2, 3]]", "gap at step 2 of channel 1"),
        ("[[1, 1e200], [1, 2]]", "1e100"),
        ("tomorrow", "expected a series"),
        (&format!("[{long},{long}]"), "limit is 20000"),
    ] {
        let data = with_lists(|row, channels| if row == 7 { cell.to_owned() } else { format!("{channels:?}") });
        Sandbox::with_data(data).run(&experiment("data.series.s = 's'"), &[]).refused(&["line 9", words]);
    }
}

#[test]
fn init_tells_a_series_from_an_embedding() {
    let random = &mut Random::new(0, "init");
    let row = |row: usize| {
        let embedding: Vec<f64> = (0..30).map(|_| random.normal()).collect();
        let walk: Vec<f64> = (1..=30 - row % 4).map(|steps| embedding[..steps].iter().sum()).collect();
        format!("\"{embedding:?}\",\"{walk:?}\",{}", row % 2)
    };
    let sandbox = Sandbox::with_data(table("e,walk,y", 40, row));
    sandbox.ksweep(&["init", "data.csv", "--target", "y"]).succeeded();
    let written = sandbox.read("data.toml");
    assert!(written.contains(r#"series = { "walk" = "walk" }"#) && written.contains("vector of 30"), "{written}");
}

#[test]
fn a_new_series_is_drawn_over_its_neighbours_unless_rows_are_left_out() {
    let sandbox = Sandbox::with_data(with_lists(|_, channels| format!("{channels:?}")));
    let lines = experiment("data.series.s = 's'\nsearch.k = 3\n[[predict]]\ns = [[0, 1, 0, 0], [0, 0, 0, 0]]");
    let answer = &sandbox.results(&lines, &[])["predictions"][0];
    assert_eq!(answer["series"][0]["values"].to_string(), "[0.0,1.0,0.0,0.0]");
    assert_eq!((&answer["prediction"], &answer["neighbors"][2]["series"][1]["steps"]), (&"0".into(), &STEPS.into()));
    let chart = "Line chart of s, channel 2 over 4 steps, and of 3 neighbours.";
    assert!(sandbox.read("out/report.html").contains(chart));
    sandbox.results(&lines, &["--set", "report.rows=false"]);
    assert!(
        !sandbox.read("out/report.html").contains("Line chart of s")
            && !sandbox.read("out/results.json").contains("\"series\":")
    );
}

#[test]
fn near_copies_of_a_series_stay_together() {
    let random = &mut Random::new(0, "copies");
    let originals: Vec<Vec<f64>> = (0..100).map(|_| (0..12).map(|_| random.normal()).collect()).collect();
    let row = |_| {
        let original = random.below(100);
        let copy: Vec<f64> = originals[original].iter().map(|value| value + 1e-4 * random.normal()).collect();
        format!("\"{copy:?}\",{}", original % 2)
    };
    let results =
        Sandbox::with_data(table("s,y", 300, row)).results(&experiment("data.series.s = 's'"), &["--scores-only"]);
    assert!(results["estimate"]["value"].as_f64().unwrap() < 0.65, "{}", results["estimate"]);
}
