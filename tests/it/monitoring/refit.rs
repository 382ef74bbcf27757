//! `ksweep refit` against a run on all the rows.

use std::fs;

use ksweep::{Model, model::Outcome};

use super::{HEADER, flats, trained};
use crate::{common::Sandbox, deployment::commands};

fn refitted(sandbox: &Sandbox, tables: &[&str], flags: &[&str]) -> (Model, String) {
    let names: Vec<String> = (0..tables.len()).map(|i| format!("more-{i}.csv")).collect();
    names.iter().zip(tables).for_each(|(name, rows)| drop(sandbox.write(name, format!("{HEADER}{rows}"))));
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let ended = sandbox.ksweep(&[&["refit", "out", "--out", "next.ksweep"], &names[..], flags].concat()).succeeded();
    (Model::load(sandbox.path("next.ksweep")).unwrap(), ended.stderr)
}

#[test]
fn it_equals_a_run_on_all_rows() {
    let old = flats(120, &["north", "south"], 1);
    let first = flats(40, &["east", "north", "unknown"], 2) + "2,50,,90\n3,50,nowhere,\n";
    let second = flats(40, &["Middle", "east"], 3);
    for (target, lines) in [
        ("price", "seed = 5\nsearch.feature_weights = 'forest'\nsearch.adjustment = 'additive'"),
        ("price", "data.missing = 'drop'"),
        ("price", "split.group = 'area'\nsplit.test = 0\ndata.cyclic = { guests = 7 }"),
        (
            "area",
            "data.positive = 'south'\nevaluate.costs = { south = 3 }\nsearch.class_weights = 'costs'\n\
             data.missing_values = { area = ['unknown'] }",
        ),
    ] {
        let first = if lines.contains("group") { first.replace("2,50,,90\n", "") } else { first.clone() };
        let (model, notes) = refitted(&trained(&old, target, lines), &[&first, &second], &[]);
        let whole = Model::load(trained(&[&*old, &first, &second].concat(), target, lines).path("out")).unwrap();
        // As text, since a missing number does not equal itself.
        assert_eq!(format!("{:?}", model.training()), format!("{:?}", whole.training()), "{lines}");
        assert_eq!((model.preprocessor(), model.far_threshold()), (whole.preprocessor(), whole.far_threshold()));
        let rows = &whole.training().features;
        assert_eq!(model.predict_values(rows).unwrap().values, whole.predict_values(rows).unwrap().values);
        assert!(notes.contains("more-0.csv: the target is missing in"), "{notes}");
        assert_eq!(notes.contains("never saw: \"Middle\""), !lines.contains("group"), "{notes}");
    }
}

#[test]
fn rows_that_it_holds_are_counted_and_may_be_skipped() {
    let old = flats(80, &["north", "south"], 1);
    let (sandbox, both) = (trained(&old, "price", ""), old.clone() + &flats(30, &["north"], 2));
    for (flags, rows) in [(&[][..], 190), (&["--skip-known"], 110)] {
        let (model, notes) = refitted(&sandbox, &[&both], flags);
        assert!(notes.contains("already held 80 of"), "{notes}");
        assert_eq!(model.training().features.rows(), rows);
    }
}

#[test]
fn a_row_with_another_id_is_not_known() {
    let sandbox = commands::flats("k = 1");
    sandbox.write("more.csv", "name,rooms,weight,area,price\na,1,10%,north,1000\nz,20,50%,south,100\n");
    let notes =
        sandbox.ksweep(&["refit", "out", "more.csv", "--skip-known", "--out", "next.ksweep"]).succeeded().stderr;
    let training = Model::load(sandbox.path("next.ksweep")).unwrap().training().clone();
    assert!(notes.contains("already held 1 of"), "{notes}");
    assert_eq!((&training.ids.unwrap()[5], &training.row_numbers[4..]), ("z", &[6, 8][..]));
}

#[test]
fn a_row_with_a_known_id_replaces_the_old_one() {
    let sandbox = commands::flats("k = 1");
    let old = Model::load(sandbox.path("out")).unwrap().training().features.rows();
    sandbox.write("more.csv", "name,rooms,weight,area,price\na,1,10%,north,5\na,1,10%,north,7\n");
    let notes = sandbox.ksweep(&["refit", "out", "more.csv", "--out", "next.ksweep"]).succeeded().stderr;
    let training = Model::load(sandbox.path("next.ksweep")).unwrap().training().clone();
    assert!(notes.contains("same id replace 2 rows"), "{notes}");
    assert_eq!((training.features.rows(), training.target_of(old as u32 - 1)), (old, Outcome::Number(7.0)));
    assert_eq!(training.ids.unwrap().iter().filter(|&id| id == "a").count(), 1);
}

#[test]
fn the_estimate_is_the_new_models_own() {
    let areas = ["north", "south"];
    let (model, _) = refitted(&trained(&flats(30, &areas, 1), "price", ""), &[&flats(1500, &areas, 2)], &[]);
    let later = Model::load(trained(&flats(1500, &areas, 3), "price", "").path("out")).unwrap();
    let predicted = model.predict_values(&later.training().features).unwrap().values;
    let error =
        (0..).zip(predicted).map(|(row, it)| (it - later.training().target.of(row)).abs()).sum::<f64>() / 1500.0;
    let (_, value, interval) = model.estimate().unwrap();
    assert!((value / error - 1.0).abs() < 0.08 && interval.unwrap()[1] < 1.15 * value, "{value} for {error}");
}

#[test]
fn a_model_in_time_learns_its_interval_from_the_latest_rows() {
    let table = |days: std::ops::Range<usize>| -> String {
        let rows = days.map(|day| {
            format!(
                "{day},{},{}\n",
                day % 5 + 10 * usize::from(day >= 200),
                10 * (day % 5) + if day < 200 { day % 2 } else { 500 }
            )
        });
        format!("day,x,y\n{}", rows.collect::<String>())
    };
    let sandbox = Sandbox::with_data(table(0..200));
    let data = "data = { path = 'data.csv', target = 'y', task = 'regression' }";
    sandbox.results(&format!("{data}\nsplit.time = 'day'\nsearch.k = 3\nevaluate.baselines = false"), &[]);
    for end in [220, 400] {
        sandbox.write("later.csv", table(200..end));
        let ended = sandbox.ksweep(&["refit", "out", "later.csv", "--out", "next.ksweep"]).succeeded();
        let model = Model::load(sandbox.path("next.ksweep")).unwrap();
        // The old model is 500 off on the later rows, and one that has seen some of them is exact.
        assert_eq!(model.estimate().unwrap().1 < 1e-9, end == 400);
        assert_eq!(ended.stderr.contains("interval are kept"), end == 220);
    }
}

#[test]
fn the_interval_follows_the_new_rows() {
    let noisy = |rows, seed| -> String {
        let spoil = |(i, line): (usize, &str)| {
            let (features, price) = line.rsplit_once(',').unwrap();
            format!("{features},{}\n", price.parse::<f64>().unwrap() + 300.0 + (i * 37 % 200) as f64)
        };
        flats(rows, &["north", "south"], seed).lines().enumerate().map(spoil).collect()
    };
    let sandbox = trained(&flats(60, &["north", "south"], 1), "price", "");
    let (model, _) = refitted(&sandbox, &[&noisy(900, 2)], &[]);
    let later = Model::load(trained(&noisy(400, 3), "price", "").path("out")).unwrap();
    let covers = |(row, prediction): &(u32, ksweep::model::Prediction)| {
        let (Outcome::Number(actual), Some((low, high))) = (later.training().target_of(*row), prediction.interval)
        else {
            panic!("no interval")
        };
        (low..=high).contains(&actual)
    };
    let covered = (0..).zip(model.predict(&later.training().features).unwrap()).filter(covers).count();
    assert!((340..396).contains(&covered), "{covered} of 400");
}

#[test]
fn bad_rows_spoil_no_model() {
    let sandbox = trained(&flats(60, &["north", "south"], 1), "price", "search.target_scale = 'log'");
    let before = fs::read(sandbox.path("out/model.ksweep")).unwrap();
    sandbox.write("next.ksweep", "earlier");
    for (table, words) in [
        ("guests,size,area,prise\n2,50,north,9\n", &["more.csv", "lacks the target", "prise"][..]),
        ("guests,size,area,price\n2,50,north,9\n2,50,north,cheap\n", &["line 3", "cheap"]),
        ("guests,size,area,price\n2,50,north,\n", &["no rows", "target is missing in 1"]),
        ("guests,size,area,price\n2,50,north,0\n", &["above 0"]),
    ] {
        sandbox.write("more.csv", table);
        sandbox.ksweep(&["refit", "out", "more.csv", "--out", "next.ksweep"]).refused(words);
    }
    sandbox.ksweep(&["refit", "out", "data.csv", "--out", "out/model.ksweep"]).refused(&["overwritten"]);
    assert_eq!(fs::read(sandbox.path("out/model.ksweep")).unwrap(), before);
    assert_eq!(sandbox.read("next.ksweep"), "earlier");
}
