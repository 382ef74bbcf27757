//! Transformed rows are as far apart as the model takes them to be.

use ksweep::{Model, basics::Random, settings::Distance};

use super::{HEADER, flats, trained};
use crate::deployment::cases::{TASKS, awkward_columns, awkward_dataset, settings_in_turn};

fn plain_distance(distance: Distance, a: &[f64], b: &[f64]) -> f64 {
    let differences = || a.iter().zip(b).map(|(a, b)| (a - b).abs());
    let minkowski = |p: f64| differences().map(|it| it.powf(p)).sum::<f64>().powf(1.0 / p);
    match distance {
        Distance::Euclidean => minkowski(2.0),
        Distance::Manhattan => minkowski(1.0),
        Distance::Minkowski(p) => minkowski(p),
        Distance::Chebyshev => differences().fold(0.0, f64::max),
        Distance::Cosine => 1.0 - a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>(),
        other => panic!("no index knows {other}"),
    }
}

#[test]
fn every_feature_space_keeps_its_distances() {
    let (mut random, mut fitted) = (Random::new(0, "transform"), 0);
    for turn in 0..72 {
        let task = TASKS[turn % 2];
        let settings = settings_in_turn(turn, task, &mut random);
        let Ok(model) = Model::fit(awkward_dataset(40, task, &mut random), &settings, 0) else { continue };
        fitted += 1;
        let new = model.schema().encode_columns(awkward_columns(6, &["red", "mauve", ""], &mut random)).unwrap();
        let (width, known) = (model.transformed_width(), model.transform(&model.training().features).unwrap());
        for (asked, neighbors) in model.transform(&new).unwrap().chunks(width).zip(model.neighbors(&new, 40).unwrap()) {
            for near in neighbors {
                let plain =
                    plain_distance(model.transformed_distance(), asked, &known[near.index as usize * width..][..width]);
                assert!((plain - near.distance).abs() < 1e-6 * (1.0 + plain), "{plain}, {near:?}, {settings:?}");
            }
        }
    }
    assert!(fitted > 50, "{fitted}");
}

#[test]
fn the_array_and_the_csv_hold_the_same_rows() {
    let sandbox = trained(&flats(60, &["north", "south"], 1), "price", "search.distance = 'manhattan'");
    let ended = sandbox.ksweep(&["transform", "out", "data.csv"]).succeeded();
    assert!(ended.stdout.starts_with("row,x1,x2,x3,x4,x5\n1,"));
    assert!(ended.stderr.contains("K = 7 and the distance manhattan"), "{}", ended.stderr);
    let cells = ended.stdout.lines().skip(1).flat_map(|line| line.split(',').skip(1));
    let expected: Vec<u8> = cells.flat_map(|cell| cell.parse::<f64>().unwrap().to_le_bytes()).collect();

    sandbox.ksweep(&["transform", "out", "data.csv", "--out", "rows.npy"]).succeeded();
    sandbox.write("bad.csv", format!("{HEADER}2,large,north,1\n"));
    sandbox.ksweep(&["transform", "out", "bad.csv", "--out", "rows.npy"]).refused(&["line 2", "size"]);
    let array = std::fs::read(sandbox.path("rows.npy")).unwrap();
    assert!(String::from_utf8_lossy(&array[..128]).contains("'shape': (60, 5)"));
    assert_eq!(array[128..], expected);
}
