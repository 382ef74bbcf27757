//! `split.group` with `split.time`.

use super::*;

const BOTH: &str = "split = { group = 'patient', time = 'day' }\n";

/// Six weekly visits of each of 100 patients, who begin so many days apart.
fn visits(apart: usize) -> (Sandbox, impl Fn(usize) -> usize) {
    let day = move |row: usize| row / 6 * apart + row % 6 * 7;
    let line = |row: usize| format!("{},{},{},{}", row / 6, day(row), row * 37 % 101, row / 6 % 2);
    (Sandbox::with_data(table("patient,day,x,y", 600, line)), day)
}

#[test]
fn no_scored_row_shares_a_group_with_or_comes_before_a_row_that_it_learned_from() {
    let staggered = ["", "cv.folds = 25", "search.preset = 'wide'"].map(|more| (10, more, [8, 472, 120]));
    for (apart, more, [dropped, train, test]) in staggered.into_iter().chain([(0, "", [266, 268, 66])]) {
        let (sandbox, day) = visits(apart);
        let results = sandbox.results(&experiment(&format!("{BOTH}{more}")), &["--set", "evaluate.baselines=true"]);
        let splits = records(&sandbox.read("out/splits.csv"));
        let place = |row: usize| {
            if splits[row]["part"] == "test" { Some(u32::MAX) } else { splits[row]["fold_1"].parse().ok() }
        };
        for (scored, other) in (0..600).flat_map(|a| (0..600).map(move |b| (a, b))) {
            let learns = (place(scored) == Some(u32::MAX) && splits[other]["part"] == "train")
                || (place(other).is_some() && place(other) < place(scored));
            assert!(!learns || (day(other) < day(scored) && other / 6 != scored / 6), "{scored} from {other}");
        }
        assert_eq!(
            results["rows"],
            serde_json::json!({ "read": 600, "dropped": dropped, "train": train, "test": test })
        );
        assert_eq!(ksweep::Model::load(sandbox.path("out")).unwrap().training().row_numbers.len(), 600);
    }
}

#[test]
fn rows_of_one_time_are_refused_with_both_ways_out() {
    let sandbox =
        Sandbox::with_data(table("patient,day,x,y", 60, |row| format!("{},1,{},{}", row / 6, row % 7, row % 2)));
    for test in ["0.2", "0"] {
        let ended = sandbox.run(&experiment(BOTH), &["--set", &format!("split.test={test}")]);
        ended.refused(&["remove split.group", "known groups", "remove split.time", "new groups"]);
    }
}
