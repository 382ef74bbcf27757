use std::path::Path;

use ksweep::{
    Metric, Results,
    report::index_page,
    results::{Code, Finding},
};

use super::{EXPERIMENT, results_in, three_classes};

/// The names in each of the index's rankings, the best first.
fn rankings(runs: &[&Results]) -> Vec<Vec<String>> {
    let runs: Vec<_> = runs.iter().map(|&run| (Path::new(&run.name), run)).collect();
    let names = |figure: &str| {
        let bars = figure.split("Bar chart. ").nth(1).unwrap().split('"').next().unwrap();
        bars.split("; ").map(|bar| bar.split(' ').next().unwrap().to_owned()).collect()
    };
    index_page(&runs).split("<figure>").skip(1).map(names).collect()
}

#[test]
fn only_comparable_estimates_share_a_ranking() {
    let sandbox = three_classes();
    sandbox.run(&format!("{EXPERIMENT}search.k = 3"), &["--scores-only"]).succeeded();
    let run = |name: &str, metric: Metric, value: f64| {
        let mut results = results_in(&sandbox);
        results.name = name.to_owned();
        results.metrics = vec![metric];
        let estimate = results.estimate.as_mut().unwrap();
        estimate.metric = metric;
        estimate.value = value;
        results
    };
    let ranked_after = |metric: Metric, change: &dyn Fn(&mut Results)| {
        let mut changed = run("b", metric, 0.9);
        change(&mut changed);
        rankings(&[&run("a", metric, 0.5), &changed])
    };
    let apart = [["a"], ["b"]];
    assert_eq!(ranked_after(Metric::F1, &|_| ()), [["b", "a"]]);
    assert_eq!(ranked_after(Metric::Cost, &|_| ()), [["a", "b"]]);
    assert_eq!(ranked_after(Metric::F1, &|it| it.positive = Some(1)), apart);
    assert_eq!(ranked_after(Metric::Cost, &|it| it.costs = vec![1.0, 9.0, 1.0]), apart);
    assert_eq!(ranked_after(Metric::Accuracy, &|it| it.positive = Some(1)), [["b", "a"]]);
    assert_eq!(ranked_after(Metric::Accuracy, &|it| it.costs = vec![1.0, 9.0, 1.0]), [["b", "a"]]);
    assert_eq!(ranked_after(Metric::Accuracy, &|it| it.method.time = Some("date".to_owned())), apart);
    assert_eq!(ranked_after(Metric::Accuracy, &|it| it.classes.truncate(2)), apart);
    let other_data = |it: &mut Results| {
        it.data.file = "other.csv".to_owned();
        it.data.split_hash = "other".to_owned();
    };
    assert_eq!(ranked_after(Metric::Accuracy, &other_data), apart);

    let mut leaking = run("leaking", Metric::Accuracy, 1.0);
    let honest = run("honest", Metric::Accuracy, 0.8);
    for code in [Code::RepeatedId, Code::DuplicateRows, Code::TargetLeak] {
        let finding = serde_json::json!({ "code": code, "message": "", "advice": "" });
        leaking.findings = vec![serde_json::from_value::<Finding>(finding).unwrap()];
        assert_eq!(rankings(&[&leaking, &honest]), [["honest"]]);
    }
    let page = index_page(&[(Path::new("a"), &leaking), (Path::new("b"), &honest)]);
    assert!(page.contains("Not ranked here: leaking (possible target leakage)."));
}
