//! `data.weight`.

use super::*;

#[test]
fn weighted_votes_and_scores_follow_their_definitions_among_few_and_many_equal_rows() {
    for (seed, values) in (0..).zip([3, 20, 1 << 20]) {
        let random = &mut Random::new(seed, "weights");
        let mut row =
            |_| Row { x: random.below(values) as f64, y: random.below(2) as f64, weight: random.normal().exp() };
        let rows: Vec<Row> = (0..160).map(&mut row).collect();
        let sandbox = Sandbox::with_data(table("x,y,w,fold", 160, |i| {
            format!("{},{},{},{}", rows[i].x, rows[i].y, rows[i].weight, i % 4)
        }));
        // On a target of 0 and 1, both are the squared error of the weighted mean.
        for metric in ["mse", "brier"] {
            let lines =
                format!("{GIVEN_FOLDS}\ndata.weight = 'w'\nsearch.k = [1, 4, 50]\nevaluate.metrics = '{metric}'");
            let results = sandbox.results(&experiment(&lines), &[]);
            assert_eq!(results["features"].as_array().unwrap().len(), 1);
            for candidate in results["candidates"].as_array().unwrap() {
                let k = candidate["k"].as_u64().unwrap() as usize;
                let wanted = cross_validated(&rows, |known, row| (vote(known, row.x, k, |y| y) - row.y).powi(2));
                assert_close(&candidate["cv"][metric]["score"], wanted);
            }
            let said =
                number(&ask(&sandbox, "predict", "x\n1\n")[0], if metric == "mse" { "prediction" } else { "p_1" });
            assert_close(&said.into(), vote(&rows, 1.0, results["chosen"]["k"].as_u64().unwrap() as usize, |y| y));
        }
    }
}

/// A tenth of the population is noisy, and is half of the sample.
fn survey(rows: usize, random: &mut Random) -> String {
    table("x,noisy,w,y", rows, |row| {
        let (x, is_noisy) = (random.normal(), row % 2 == 0);
        format!(
            "{x},{is_noisy},{},{}",
            if is_noisy { 1 } else { 9 },
            x + random.normal() * if is_noisy { 5.0 } else { 0.5 }
        )
    })
}

#[test]
fn the_estimate_the_intervals_and_the_baselines_are_for_the_population() {
    let random = &mut Random::new(0, "survey");
    let sandbox = Sandbox::with_data(survey(1600, random));
    let lines =
        experiment("data.weight = 'w'\ncv.folds = 3\nsearch.k = [10, 40]").replace("evaluate.baselines = false\n", "");
    let results = sandbox.results(&lines, &[]);
    // The least MAE is 0.8 times the noise: 0.76 for the population, and 2.2 for the sample.
    let of_baselines = results["baselines"].as_array().unwrap()[1..].iter().map(|it| &it["metrics"]["mae"]);
    for mae in of_baselines.chain([&results["estimate"]["value"]]) {
        assert!((0.7..1.0).contains(&mae.as_f64().unwrap()), "{mae}");
    }
    sandbox.write("new.csv", survey(4000, random));
    let new = records(&sandbox.read("new.csv"));
    let said = records(&sandbox.ksweep(&["predict", "out", "new.csv"]).succeeded().stdout);
    let covered = |(row, said): (&Record, &Record)| {
        number(row, "w") * f64::from((number(said, "low")..number(said, "high")).contains(&number(row, "y")))
    };
    let coverage = new.iter().zip(&said).map(covered).sum::<f64>() / 20_000.0;
    assert!((0.87..0.93).contains(&coverage), "{coverage}");
    let evaluation: Value =
        serde_json::from_str(&sandbox.ksweep(&["evaluate", "out", "new.csv", "--json"]).stdout).unwrap();
    assert_close(&evaluation["coverage"]["value"], coverage);
    assert_eq!(evaluation["change"], "within-chance");
}

#[test]
fn the_learned_steps_follow_the_rows_that_weigh_most() {
    let random = &mut Random::new(0, "learned");
    // In most rows the target is b, and in the heavy ones it is a.
    let sandbox = Sandbox::with_data(table("a,b,w,y", 400, |row| {
        let [a, b] = [random.normal(), random.normal()];
        if row % 3 == 0 { format!("{a},{b},1000,{a}") } else { format!("{a},{b},1,{b}") }
    }));
    let mae = |line: &str| {
        let lines = format!("data.weight = 'w'\nsplit.test = 0\ncv.folds = 3\nsearch.k = 20\n{line}");
        sandbox.results(&experiment(&lines), &["--scores-only"])["candidates"][0]["cv"]["mae"]["score"]
            .as_f64()
            .unwrap()
    };
    let plain = mae("");
    for line in [
        "feature_weights = 'learned'",
        "feature_weights = 'forest'",
        "selection = 'forward'",
        "projection = 'neural'",
        "adjustment = 'additive'",
    ] {
        assert!(mae(&format!("search.{line}")) < 0.75 * plain, "{line}");
    }
}

#[test]
fn a_bad_weight_gets_its_row_and_a_weight_of_0_drops_it() {
    let with = |cell: &str| {
        Sandbox::with_data(table("x,w,y", 30, |row| {
            format!("{},{},{}.5", row * 7 % 30, if row == 4 { cell } else { "2" }, row % 9)
        }))
    };
    let lines = &experiment("data.weight = 'w'");
    for (cell, word) in [("-1", "-1"), ("", "missing"), ("inf", "inf"), ("heavy", "heavy")] {
        with(cell).run(lines, &[]).refused(&["line 6", word]);
    }
    let sandbox = with("0");
    assert_eq!(sandbox.results(lines, &[])["rows"]["dropped"], 1);
    sandbox.run(&experiment("data.weight = 'w'\ndata.features = ['x', 'w']"), &[]).refused(&["data.weight"]);
    sandbox.write("new.csv", "x,y\n1,2\n");
    sandbox.ksweep(&["refit", "out", "new.csv", "--out", "next"]).refused(&["lack the sample weights \"w\""]);
    assert!(sandbox.ksweep(&["evaluate", "out", "new.csv"]).succeeded().stderr.contains("all count alike"));
}

#[test]
fn init_leaves_a_sample_weight_out_and_keeps_a_measured_one() {
    let random = &mut Random::new(0, "init");
    let sandbox = Sandbox::with_data(table("weight,fnlwgt,y", 40, |row| {
        format!("{},{},c{}", random.normal(), random.below(999), row % 2)
    }));
    assert!(sandbox.ksweep(&["init", "data.csv", "--target", "y"]).succeeded().stderr.contains("sample weight"));
    assert!(sandbox.read("data.toml").contains("exclude = [\"fnlwgt\"]"));
}

#[cfg(feature = "linfa")]
#[test]
fn linfa_takes_weights_and_several_targets() {
    use ksweep::model::estimators::{KnnClassifier, KnnRegressor};
    use linfa::prelude::*;
    use ndarray::array;

    let records = array![[0.0], [1.0], [2.0], [0.9]];
    let weights = array![1.0, 3.0, 1.0, 0.0];
    let numbers = Dataset::new(records.clone(), array![[0.0, 8.0], [4.0, 0.0], [9.0, 9.0], [99.0, 99.0]])
        .with_weights(weights.clone());
    assert_eq!(KnnRegressor::params(2).fit(&numbers).unwrap().predict(&array![[0.4]]), array![[3.0, 2.0]]);
    let labels = Dataset::new(records, array![0usize, 1, 0, 0]).with_weights(weights);
    assert_eq!(KnnClassifier::params(3).fit(&labels).unwrap().predict(&array![[0.4]]), array![1]);
    let negative = labels.with_weights(array![1.0, -1.0, 1.0, 1.0]);
    assert!(KnnClassifier::params(1).fit(&negative).unwrap_err().to_string().contains("row 2"));
}
