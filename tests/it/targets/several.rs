//! Several targets from one list of neighbours.

use super::*;

fn on(targets: &str, lines: &str) -> String {
    experiment(lines).replace("'y'", targets)
}

#[test]
fn each_target_is_voted_on_by_the_neighbours_that_have_it() {
    for (seed, values) in (0..).zip([3, 20, 1 << 20]) {
        let random = &mut Random::new(seed, "several");
        let mut row = |_| Row { x: random.below(values) as f64, y: random.below(2) as f64, weight: 1.0 };
        let whole: Vec<Row> = (0..160).map(&mut row).collect();
        let mut sometimes = |row: &Row| Row { y: [0.0, 1.0, f64::NAN, f64::NAN][random.below(4)], ..*row };
        let gappy: Vec<Row> = whole.iter().map(&mut sometimes).collect();
        let sandbox = Sandbox::with_data(table("x,y_a,y_b,fold", 160, |i| {
            format!("{},{},{},{}", whole[i].x, gappy[i].y, whole[i].y, i % 4)
        }));
        for metric in ["mse", "brier"] {
            let lines = format!("{GIVEN_FOLDS}\nsearch.k = [1, 4, 50]\nevaluate.metrics = '{metric}'");
            let results = sandbox.results(&on("'y_*'", &lines), &[]);
            let of_target =
                |rows, k| cross_validated(rows, |known, row| (vote(known, row.x, k, |y| y) - row.y).powi(2));
            for candidate in results["candidates"].as_array().unwrap() {
                let k = candidate["k"].as_u64().unwrap() as usize;
                assert_close(&candidate["cv"][metric]["score"], (of_target(&gappy, k) + of_target(&whole, k)) / 2.0);
            }
            let k = results["chosen"]["k"].as_u64().unwrap() as usize;
            assert_close(&results["out_of_fold"]["per_target"][0]["metrics"][metric], of_target(&gappy, k));
            let said = &ask(&sandbox, "predict", "x\n1\n")[0];
            for (name, rows) in [("y_a", &gappy), ("y_b", &whole)] {
                let column = if metric == "mse" { format!("prediction_{name}") } else { format!("p_{name}_1") };
                assert_close(&number(said, &column).into(), vote(rows, 1.0, k, |y| y));
            }
        }
    }
}

#[test]
fn the_wide_search_learns_one_distance_for_all() {
    let random = &mut Random::new(0, "one distance");
    let sandbox = Sandbox::with_data(table("x0,x1,x2,x3,x4,x5,x6,x7,a,b", 400, |_| {
        let x: Vec<f64> = (0..8).map(|_| random.normal()).collect();
        x.iter().chain(&[1000.0 * x[0], x[1].abs()]).map(f64::to_string).collect::<Vec<_>>().join(",")
    }));
    let r2 = |preset: &str| {
        let results = sandbox.results(&on("['a', 'b']", &format!("cv.folds = 3\nsearch.preset = '{preset}'")), &[]);
        [0, 1].map(|target| results["test"]["per_target"][target]["metrics"]["r2"].as_f64().unwrap())
    };
    let (plain, wide) = (r2("plain"), r2("wide"));
    assert!(plain.iter().all(|&it| it < 0.85) && wide.iter().all(|&it| it > 0.9), "{plain:?} and {wide:?}");
    assert!(sandbox.read("out/report.html").contains("Scores by target"));
}

#[test]
fn a_refit_equals_a_fit_on_all_rows_and_learns_new_classes() {
    let row = |i: usize| {
        format!("{},{},{}", i * 37 % 101, ["p", "q", ""][i % 3], if i < 50 { ["r", "s"][i % 2] } else { "a" })
    };
    let lines = &on("['u', 'v']", "search.k = 3");
    let sandbox = Sandbox::with_data(table("x,u,v", 70, row));
    sandbox.results(lines, &[]);
    let wanted = sandbox.ksweep(&["predict", "out", "data.csv"]).succeeded().stdout;
    sandbox.write("all.csv", table("x,u,v", 70, row));
    sandbox.write("more.csv", table("x,u,v", 20, |i| row(i + 50)));
    sandbox.write("data.csv", table("x,u,v", 50, row));
    sandbox.results(lines, &[]);
    sandbox.ksweep(&["refit", "out", "more.csv", "--out", "next"]).succeeded();
    assert_eq!(sandbox.ksweep(&["predict", "next", "all.csv"]).succeeded().stdout, wanted);
}

#[test]
fn targets_share_one_task_and_a_leak_into_any_is_found() {
    let random = &mut Random::new(0, "tasks");
    let sandbox = Sandbox::with_data(table("x,z,price,stars,kind,twice", 200, |row| {
        let z = random.normal();
        format!("{},{z},{},{},k{},{}", random.normal(), random.normal(), row % 5, row % 2, 2.0 * z)
    }));
    let run =
        |targets: &str, lines: &str| sandbox.run(&on(targets, &format!("data.features = ['x', 'z']\n{lines}")), &[]);
    run("['stars', 'price']", "").succeeded();
    assert_eq!(sandbox.json("out/results.json")["metrics"][0], "r2");
    assert!(run("['price', 'twice']", "").succeeded().stderr.contains("of \"twice\""));
    run("['price', 'kind']", "").refused(&["\"price\" holds numbers and \"kind\" holds classes"]);
    run("['price', 'price']", "").refused(&["listed twice"]);
    run("['price', 'stars']", "search.adjustment = 'additive'").refused(&["single target"]);
}
