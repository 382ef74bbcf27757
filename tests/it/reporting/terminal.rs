use ksweep::report::summary;

use super::{EXPERIMENT, awkward_classes, results_in, three_classes};
use crate::common::{Sandbox, classification_csv};

#[test]
fn the_summary_leads_with_the_verdict_and_then_has_the_tables() {
    let sandbox = three_classes();
    let text = sandbox.run(&format!("{EXPERIMENT}[[predict]]\nx1 = 0\nx2 = 0\nx3 = 0"), &[]).succeeded().stdout;
    let results = results_in(&sandbox);
    assert_eq!(text.lines().next().unwrap(), format!("case: use K = {}", results.chosen.k));
    let parts = [
        "Expect",
        "95% confidence interval",
        "Baselines",
        "chosen",
        "true \\ predicted",
        "Macro average",
        "Prediction 1",
    ];
    assert!(parts.map(|part| text.find(part).expect(part)).is_sorted(), "{text}");
    assert_eq!(text, summary(&results, false));
}

#[test]
fn a_range_with_a_worse_k_is_not_called_good_throughout() {
    let sandbox = three_classes();
    sandbox.run(&format!("{EXPERIMENT}search.k = [1, 3, 5, 7]"), &[]).succeeded();
    let mut results = results_in(&sandbox);
    for (middle, words) in [(true, "Any K from 1 to 5 is as good"), (false, "from 1 to 5, except 3, is as good")] {
        let curve = results.curve.as_mut().unwrap();
        curve.good_range = [1, 5];
        curve
            .points
            .iter_mut()
            .zip([true, middle, true, false])
            .for_each(|(point, is)| point.against_best.as_good = is);
        assert!(summary(&results, false).contains(words), "{words}");
    }
}

#[test]
fn names_cannot_steer_the_terminal() {
    let sandbox = awkward_classes();
    let ended = sandbox.run(EXPERIMENT, &["--scores-only"]).succeeded();
    assert!(ended.stdout.contains("\\u{1b}[2Jred") && !(ended.stdout + &ended.stderr).contains('\u{1b}'));
    let coloured = summary(&results_in(&sandbox), true);
    assert!(coloured.contains("\u{1b}[1m") && !coloured.contains("\u{1b}[2J"));
}

#[test]
fn many_classes_still_fit_a_screen() {
    let sandbox = Sandbox::with_data(classification_csv(1000, 3, 100, 1));
    let text = sandbox.run(EXPERIMENT, &["--scores-only", "--set", "search.k=3"]).succeeded().stdout;
    assert!(text.lines().count() < 45 && text.lines().all(|line| line.chars().count() <= 120), "{text}");
    assert!(text.contains("results.json has all 100"));
}

#[test]
fn a_class_with_no_row_and_no_prediction_gets_no_scores() {
    let sandbox = Sandbox::with_data(classification_csv(60, 2, 2, 1) + "99,99,stray\n");
    let text = sandbox.run(EXPERIMENT, &["--set", "search.k=5"]).succeeded().stdout;
    assert!(!text.contains("0.000") && text.contains("Not listed: 1 class"), "{text}");
    assert!(sandbox.read("out/report.html").contains("Not listed: 1 class"));
}

#[test]
fn the_features_that_selection_kept_are_named() {
    let line = |i: usize| format!("{},{},{},c{}\n", i * 7 % 11, i % 2 * 9 + i % 3, i * 5 % 13, i % 2);
    let sandbox = Sandbox::with_data(format!("idle,telling,spare,y\n{}", (0..60).map(line).collect::<String>()));
    let text = sandbox.run(EXPERIMENT, &["--set", "search.selection=forward"]).succeeded().stdout;
    assert_eq!(results_in(&sandbox).selected_features, Some(vec![1]));
    for shown in [text, sandbox.read("out/report.html")] {
        assert!(shown.contains("keeps 1 of 3 features: telling."));
    }
}

#[test]
fn baselines_that_were_not_run_are_named() {
    let sandbox = three_classes();
    sandbox.run(EXPERIMENT, &["--set", "search.k=5"]).succeeded();
    let mut results = results_in(&sandbox);
    assert!(!summary(&results, false).contains("Not run"));
    (results.baselines[2].standing, results.baselines[2].skipped) = (None, Some("slow".to_owned()));
    let words: Vec<_> = summary(&results, false).split_whitespace().map(str::to_owned).collect();
    assert!(words.join(" ").contains("Not run: a random forest (slow)."), "{words:?}");
}

#[test]
fn a_finding_gives_its_fix_as_a_line_and_as_an_option() {
    let counter = |(i, line)| if i == 0 { format!("{line},it's $x\n") } else { format!("{line},{i}\n") };
    let sandbox =
        Sandbox::with_data(classification_csv(60, 2, 2, 1).lines().enumerate().map(counter).collect::<String>());
    let experiment = "search.k = 5\n[data]\npath = \"data.csv\"\ntarget = \"y\"\n";
    let stderr = sandbox.run(experiment, &[]).succeeded().stderr;
    let after = |words: &str| stderr.lines().skip_while(|line| !line.contains(words)).nth(1).expect(&stderr);
    sandbox
        .run(&format!("{experiment}{}", after("Under [data], replacing any line that sets \"exclude\"")), &[])
        .succeeded();
    assert_eq!(results_in(&sandbox).findings, []);

    sandbox.run(&format!("{experiment}exclude = []"), &[]).succeeded();
    assert_eq!(results_in(&sandbox).findings.len(), 1);
    in_shell(&sandbox, &format!("ksweep case.toml --out out {}", after("command line")));
    assert_eq!(results_in(&sandbox).findings, []);
}

/// What a terminal would show of this command.
fn in_shell(sandbox: &Sandbox, command: &str) -> String {
    let script = format!("ksweep() {{ \"$0\" \"$@\"; }}; {command} 2>&1");
    let mut shell = std::process::Command::new("sh");
    let output =
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_ksweep")]).current_dir(sandbox.path("")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn findings_stand_between_the_verdict_and_the_tables() {
    let sandbox = Sandbox::with_data(classification_csv(60, 2, 2, 1) + "1,1,\n");
    sandbox.write("case.toml", EXPERIMENT);
    let text = in_shell(&sandbox, "ksweep case.toml");
    let parts = ["Expect", "finding: dropped-rows", "Cross-validation on", "Report:"];
    assert!(parts.map(|part| text.find(part).expect(part)).is_sorted(), "{text}");
}

#[test]
fn set_without_a_value_unsets_a_key() {
    let sandbox = three_classes();
    let experiment = "data = { path = \"data.csv\", target = \"y\", id = \"id\" }\nsearch.k = 3";
    sandbox.run(experiment, &[]).refused(&["no column \"id\"", "--set data.id="]);
    sandbox.run(experiment, &["--scores-only", "--set", "data.id=", "--set", "split.group="]).succeeded();
    assert_eq!(results_in(&sandbox).data.id, None);
    sandbox.run(experiment, &["--set", "data.idd="]).refused(&["--set data.idd=", "did you mean id"]);
    sandbox.run(experiment, &["--set", "data.target="]).refused(&["target"]);
}

#[test]
fn counts_of_one_are_singular_and_the_advice_on_folds_works() {
    let line = |i: usize| format!("{},{},{}.5\n", i * 7 % 11, i / 8, i % 5);
    let sandbox = Sandbox::with_data(format!("x,g,y\n{}", (0..16).map(line).collect::<String>()));
    let run = |lines: &str| {
        sandbox.run(&format!("data = {{ path = \"data.csv\", target = \"y\" }}\n{lines}"), &["--scores-only"])
    };
    run("split = { group = \"g\", test = 0.5 }").refused(&["1 group among"]);
    run("split = { time = \"g\", test = 0 }\ncv.folds = 3").refused(&["leave out cv.folds"]);
    run("split = { time = \"g\", test = 0 }").succeeded();
}

#[test]
fn long_names_are_wrapped_whole() {
    let sandbox = three_classes();
    sandbox.run(EXPERIMENT, &["--scores-only"]).succeeded();
    let mut results = results_in(&sandbox);
    let kinds = ["autonomic", "peripheral", "focal"];
    results.classes = kinds.map(|kind| format!("Diabetes mellitus of type 2 with diabetic {kind} neuropathy")).to_vec();
    let text = summary(&results, false);
    assert!(
        kinds.iter().all(|kind| text.contains(kind)) && text.contains("#3 Diabetes") && !text.contains('…'),
        "{text}"
    );
}

#[test]
fn test_rows_that_are_far_easier_than_the_rest_get_a_caution() {
    for (noisy_rows, is_doubted) in [(0..80, true), (0..100, false), (80..100, false)] {
        let line = |i: usize| format!("{},{}.5\n", i % 7, if noisy_rows.contains(&i) { i * i % 53 } else { 25 });
        let sandbox = Sandbox::with_data(format!("x,y\n{}", (0..100).map(line).collect::<String>()));
        let text = sandbox.run(&format!("{EXPERIMENT}split.shuffle = false"), &["--scores-only"]).succeeded().stdout;
        assert_eq!(text.contains("may be easier"), is_doubted, "{text}");
    }
}
