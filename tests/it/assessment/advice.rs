//! Advice, when it is followed, does what it says.

use ksweep::{
    results::{Code, Finding, Results},
    settings::Weights,
};

use super::{assess, experiment, table};
use crate::common::{Sandbox, regression_csv};

const FEW_FOLDS: &str = "cv = { folds = 4, repeats = 1 }";

fn finding(results: &Results, code: Code) -> Option<&Finding> {
    results.findings.iter().find(|finding| finding.code == code)
}

/// The results once the finding's own lines are set, with the sandbox that they are in.
#[track_caller]
fn followed(csv: &str, lines: &str, code: Code) -> (Results, Sandbox) {
    let fix = finding(&assess(csv, lines), code).unwrap_or_else(|| panic!("no {code}")).fix.clone().unwrap();
    let sandbox = Sandbox::with_data(csv);
    sandbox.run(&experiment(lines), &["--set", &fix]).succeeded();
    (Results::from_json(&sandbox.read("out/results.json")).unwrap(), sandbox)
}

#[test]
fn a_wider_range_tries_a_larger_k_with_the_chosen_settings() {
    let lines =
        format!("{FEW_FOLDS}\nsearch = {{ preset = 'wide', k = [3, 40], projection = 'none', adjustment = 'none' }}");
    // A row and its near copies share their noise, so kriging, which counts them as one, wants many neighbours.
    let mut shared = [0.0; 3];
    let csv = table("a,b,y", 480, 0, |row, r| {
        if row % 4 == 0 {
            shared = [r.normal(), r.normal(), r.normal()];
        }
        format!("{},{},{}", shared[0] + r.normal() / 5.0, shared[1] + r.normal() / 5.0, 2.0 * shared[0] + r.normal())
    });
    let before = assess(&csv, &lines);
    assert_eq!((before.chosen.k, before.chosen.voting.weights), (40, Weights::Kriging));
    let fix = finding(&before, Code::KAtEdge).unwrap().fix.as_ref().unwrap();
    let after = Sandbox::with_data(csv).results(&experiment(&lines), &["--set", fix, "--scores-only"]);
    let after = Results::from_json(&after.to_string()).unwrap();
    let tried = after.candidates.iter().filter(|candidate| candidate.settings.same_but_for_k(&before.chosen));
    assert_eq!(tried.map(|candidate| candidate.settings.k).max(), Some(120));
}

#[test]
fn a_long_range_still_reaches_beyond_the_edge() {
    let csv = table("x,y", 400, 0, |_, r| format!("{},{}", r.normal(), r.normal()));
    let (after, _) = followed(&csv, &format!("{FEW_FOLDS}\nsplit.test = 0\nsearch.k = [1, 2, 298]"), Code::KAtEdge);
    assert_eq!(after.candidates.last().unwrap().settings.k, 300);
}

#[test]
fn a_median_whose_total_is_far_off_is_named_and_the_mean_mends_it() {
    let claims = |seed| {
        table("x,y", 600, seed, |_, r| {
            let x = r.normal();
            format!("{x},{:.2}", 100.0 * (x + 1.2 * r.normal()).exp())
        })
    };
    let lines = format!("{FEW_FOLDS}\nsearch = {{ k = 25, average = 'median' }}");
    let message = finding(&assess(&claims(0), &lines), Code::BiasedMean).unwrap().message.clone();
    assert!(message.contains("% too low") && message.contains("median"), "{message}");

    let (after, sandbox) = followed(&claims(0), &lines, Code::BiasedMean);
    assert_eq!(finding(&after, Code::BiasedMean), None);
    let total =
        |csv: &str| csv.lines().skip(1).map(|line| line.split(',').nth(1).unwrap().parse::<f64>().unwrap()).sum();
    sandbox.write("new.csv", claims(1));
    let predicted: f64 = total(&sandbox.ksweep(&["predict", "out", "new.csv"]).succeeded().stdout);
    assert!((0.8..1.25).contains(&(predicted / total(&claims(1)))));
}

#[test]
fn a_bias_by_chance_or_of_a_target_around_0_is_no_finding() {
    for seed in 0..6 {
        let centred = table("x,y", 60, seed, |_, r| format!("{},{}", r.normal(), r.normal()));
        assert_eq!(finding(&assess(&centred, FEW_FOLDS), Code::BiasedMean), None, "seed {seed}");
    }
    let median = format!("{FEW_FOLDS}\nsearch.average = 'median'");
    assert_eq!(finding(&assess(&regression_csv(200, 2, 0), &median), Code::BiasedMean), None);
}

#[test]
fn a_rise_in_the_test_period_is_a_bias() {
    let csv = table("t,x,y", 300, 0, |row, r| format!("{row},{},{}", r.normal(), 100.0 + row as f64 + r.normal()));
    let results = assess(&csv, "split.time = 't'\ndata.features = 'x'");
    assert!(finding(&results, Code::BiasedMean).unwrap().message.contains("too low"));
}

#[test]
fn without_folds_no_advice_needs_a_search() {
    let header = (0..200).map(|j| format!("x{j},")).collect::<String>() + "y";
    let csv = table(&header, 150, 0, |row, r| {
        (0..200).map(|_| format!("{:.3},", r.normal())).collect::<String>() + if row % 10 == 0 { "p" } else { "q" }
    });
    for code in [Code::HighDimension, Code::Imbalance] {
        assert_eq!(finding(&followed(&csv, "cv.folds = 0\nsearch.k = 3", code).0, code), None);
    }
}

#[test]
fn leaving_out_a_leak_names_the_other_keys_to_change() {
    let csv = table("a,b,alias,y", 100, 0, |row, r| format!("{},{},{},c{}", r.normal(), r.normal(), row % 2, row % 2));
    let message = |lines: &str| finding(&assess(&csv, lines), Code::TargetLeak).unwrap().message.clone();
    assert!(!message("search.feature_weights = { a = 2 }").contains("remove it"));
    assert!(message("search.feature_sets = { s = ['a', 'alias'] }").contains("from search.feature_sets too"));
    let both = message("search.feature_weights = { alias = 2 }\n[[predict]]\na = 1\nb = 1\nalias = 0");
    assert!(both.contains("from search.feature_weights and [[predict]] too"), "{both}");
}

#[test]
fn the_wide_search_is_advised_where_it_does_much_better() {
    let run = |csv: &str, lines: &str| {
        let sandbox = Sandbox::with_data(csv);
        let said = sandbox.run(&experiment(&format!("{FEW_FOLDS}\nevaluate.baselines = true\n{lines}")), &[]);
        let said = said.succeeded().stdout;
        (said.contains("\"wide\""), sandbox.json("out/results.json")["estimate"]["value"].as_f64().unwrap())
    };
    let one_of_six = table("a,b,c,d,e,f,y", 300, 0, |_, r| {
        let cells = [(); 6].map(|()| r.normal());
        cells.iter().map(|cell| format!("{cell},")).collect::<String>() + &(cells[0] + r.normal() / 5.0).to_string()
    });
    let ((is_advised, plain), (is_repeated, wide)) = (run(&one_of_six, ""), run(&one_of_six, "search.preset = 'wide'"));
    assert!(is_advised && !is_repeated && wide < 0.7 * plain, "{wide} against {plain}");
    let one_wave = table("x,y", 300, 0, |_, r| {
        let x = r.normal();
        format!("{x},{}", (3.0 * x).sin() + r.normal() / 5.0)
    });
    assert!(!run(&one_wave, "").0);
}
