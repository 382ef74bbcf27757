//! `split.gap` and `split.block`.

use super::*;

/// The order in which rows are scored: by fold, and the test rows last. `None` for a row that no score learns from.
fn turn(split: &Record) -> Option<u32> {
    if split["part"] == "test" { Some(u32::MAX) } else { split["fold_1"].parse().ok() }
}

#[test]
fn no_row_within_the_gap_is_learned_from() {
    let date = |day: usize| jiff::civil::date(2023, 1, 1) + jiff::Span::new().days(day as i64);
    let spellings: [&dyn Fn(usize) -> String; 3] =
        [&|day| date(day).to_string(), &|day| date(day).strftime("%Y%m%d").to_string(), &|day| day.to_string()];
    for spelled in spellings {
        let line = |day: usize| format!("{},{},{}.5", spelled(day), day * 37 % 101, day % 7);
        let sandbox = Sandbox::with_data(table("date,x,y", 500, line));
        let results = sandbox.results(&experiment("split = { time = 'date', gap = 10 }"), &[]);
        let turns: Vec<_> = records(&sandbox.read("out/splits.csv")).iter().map(turn).collect();
        let pairs = (0..500).flat_map(|scored| (0..500).map(move |other| (scored, other)));
        let learned = pairs.filter(|&(scored, other)| turns[other].is_some() && turns[other] < turns[scored]);
        assert_eq!(learned.map(|(scored, other)| scored as i64 - other as i64).min(), Some(11));
        assert_eq!(results["rows"], serde_json::json!({ "read": 500, "dropped": 10, "train": 390, "test": 100 }));
        assert_eq!(ksweep::Model::load(sandbox.path("out")).unwrap().training().row_numbers.len(), 500);
    }
}

#[test]
fn a_block_stays_on_one_side_in_degrees_and_in_metres() {
    // 40 sites, each in the middle of a square of 10 km.
    let line = |row: usize| {
        let [east, north] = [row % 8, row / 8 % 5].map(|square| 10.0 * square as f64 + 4.0 + (row / 40) as f64 / 5.0);
        format!("{},{},{},{},{}.5", east / 111.195, north / 111.195, 1e3 * east, 1e3 * north, row % 40 * 7 % 13)
    };
    let sandbox = Sandbox::with_data(table("lon,lat,easting,northing,y", 400, line));
    let in_degrees = "data.features = ['lat', 'lon']\ndata.location = ['lat', 'lon']\nsplit.block = 10";
    for lines in [in_degrees, "split = { block = 10_000, coordinates = ['northing', 'easting'] }"] {
        let estimate = &sandbox.results(&experiment(lines), &[])["estimate"];
        assert!(estimate["applies_to"] == "new-places" && estimate["groups"] == 40, "{estimate}");
        let splits = records(&sandbox.read("out/splits.csv"));
        assert!((40..400).all(|row| turn(&splits[row]) == turn(&splits[row % 40])));
    }
}

#[test]
fn a_gap_or_a_block_that_cannot_apply_is_refused_by_name() {
    let sandbox = Sandbox::with_data(table("day,x,y", 60, |row| format!("{row},{},{}.5", row % 7, row % 5)));
    let cases = [
        ("split.gap = 3", ["split.time", "line 5"]),
        ("split = { time = 'day', gap = 100 }", ["leaves no rows", "shorten"]),
        ("split = { time = 'day', gap = -1 }", ["split.gap", "from 0"]),
        ("split.block = 5", ["data.location", "split.coordinates"]),
        ("split = { block = 0, coordinates = ['x', 'day'] }", ["split.block", "found 0"]),
        ("split = { block = 1, coordinates = ['x', 'x'] }", ["twice", "line 5"]),
    ];
    for (line, words) in cases {
        sandbox.run(&experiment(line), &[]).refused(&words);
    }
}
