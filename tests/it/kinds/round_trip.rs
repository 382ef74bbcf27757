//! Whatever a model writes of its rows reads back as those rows, for every kind of feature.

use ksweep::Model;

use super::*;

const COLUMNS: &str = "cost;share;town;size;day;sold;at;angle;lat;lon;e;y";
const KINDS: &str = "data.features = ['cost', 'share', 'town', 'size', 'day', 'sold', 'at', 'angle', 'e']
data.ordered = { size = ['S', 'M', 'L'], day = ['mon', 'tue', 'wed'] }
data.cyclic = { day = 3, at = 1, angle = 360 }
data.location = ['lat', 'lon']
search.k = 1";

/// With a decimal comma, and a missing value in each column.
fn every_kind() -> String {
    let mut random = Random::new(0, "every kind");
    table(COLUMNS, 60, |row| {
        let mut below = |end: usize| random.below(end);
        let mut cells = [
            format!("{},{}1 €", 1 + below(900), 10 + below(90)),
            format!("{},5%", below(100)),
            ["Ulm", "\"St. \"\"Gallen\"\", CH\"", "=1+1"][below(3)].to_owned(),
            ["S", "M", "L"][below(3)].to_owned(),
            ["mon", "tue", "wed"][below(3)].to_owned(),
            format!("{}.03.2024", 13 + below(15)),
            format!("2025-06-{:02}T{:02}:{:02}:00+02:00", 1 + below(28), below(24), below(60)),
            format!("{},5", below(360)),
            format!("{},{}7", 40 + below(9), 10 + below(90)),
            format!("-{},{}3", 70 + below(9), 10 + below(90)),
            format!("{:?}", [(); 12].map(|()| below(1 << 20) as f64 / 3e5)),
        ];
        cells.iter_mut().skip(row).take(1).for_each(String::clear);
        format!("{};{},25", cells.join(";"), row)
    })
}

#[test]
fn exported_rows_are_the_training_rows() {
    let sandbox = Sandbox::with_data(every_kind());
    sandbox.results(&experiment(KINDS), &[]);
    let exported = sandbox.ksweep(&["export", "out", "--to", "csv"]).succeeded().stdout;
    let found = ask(&sandbox, "predict", &exported);
    assert_eq!(found.len(), 60);
    for (row, record) in found.iter().enumerate() {
        assert!(number(record, "distance") < 1e-6, "row {row} of\n{exported}");
        assert_eq!(number(record, "prediction"), row as f64 + 0.25);
    }
}

#[test]
fn the_values_of_a_neighbour_are_that_neighbour_in_either_format() {
    let sandbox = Sandbox::with_data(every_kind());
    sandbox.results(&experiment(KINDS), &[]);
    for format in ["csv", "jsonl"] {
        let neighbours = sandbox.ksweep(&["neighbors", "out", "data.csv", "--format", format]).succeeded().stdout;
        let found = ask(&sandbox, "predict", &neighbours);
        assert_eq!(found.len(), 60);
        assert!(found.iter().all(|record| number(record, "distance") < 1e-6), "{neighbours}");
    }
}

#[test]
fn a_model_file_keeps_every_kind() {
    let sandbox = Sandbox::with_data(every_kind());
    sandbox.results(&experiment(KINDS), &[]);
    let model = Model::load(sandbox.path("out")).unwrap();
    assert_eq!(model.schema().features.len(), 10);
    assert_eq!(model.to_bytes(), std::fs::read(sandbox.path("out/model.ksweep")).unwrap());
}
