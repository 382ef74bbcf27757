//! Free text as a feature.

use super::*;

/// One word in ten tells the class, among many that are as rare and tell nothing.
fn message(class: usize, random: &mut Random) -> String {
    let word = |number: usize| {
        (0..4).map(|place| char::from(b'a' + (number * 7919 / 26usize.pow(place) % 26) as u8)).collect::<String>()
    };
    let mut words: Vec<String> = (0..9).map(|_| word(100 + random.below(25))).collect();
    words.insert(random.below(9), word(3 * random.below(6) + class));
    words.join(" ")
}

fn messages(rows: usize) -> String {
    let random = &mut Random::new(0, "messages");
    table("body,subject,size,y", rows, |_| {
        let class = random.below(3);
        format!("{},{},{},c{class}", message(class, random), message(random.below(3), random), random.normal())
    })
}

fn accuracy(results: &Value) -> f64 {
    results["estimate"]["value"].as_f64().unwrap()
}

#[test]
fn the_wide_search_learns_which_words_and_which_text_matter() {
    let sandbox = Sandbox::with_data(messages(400));
    let run = |lines: &str| sandbox.results(&experiment(&format!("cv.folds = 3\n{lines}")), &["--scores-only"]);
    let alone = run("data.features = 'body'\ndata.text = 'body'");
    assert_eq!((&alone["chosen"]["distance"], &alone["features"][0]["kind"]), (&"cosine".into(), &"text".into()));
    let wide = run("data.text = ['body', 'subject']\nsearch.preset = 'wide'");
    assert!(accuracy(&wide) > 0.995 && accuracy(&alone) < 0.98, "{} and {}", accuracy(&wide), accuracy(&alone));
}

#[test]
fn the_learned_projection_finds_nothing_in_random_labels() {
    let random = &mut Random::new(1, "noise");
    let sandbox = Sandbox::with_data(table("body,y", 400, |_| {
        format!("{},c{}", message(random.below(3), random), random.below(2))
    }));
    let lines = "data.text = 'body'\ncv.folds = 4\nsearch.preset = 'wide'\nevaluate.baselines = true";
    let results = sandbox.results(&experiment(lines).replace("evaluate.baselines = false\n", ""), &[]);
    let baselines =
        results["baselines"].as_array().unwrap().iter().map(|it| it["metrics"]["accuracy"].as_f64().unwrap());
    assert!(baselines.chain([accuracy(&results)]).all(|it| (0.4..0.6).contains(&it)), "{}", results["baselines"]);
}

#[test]
fn every_baseline_learns_from_the_text() {
    let sandbox = Sandbox::with_data(messages(300));
    let lines = experiment("data.text = ['body', 'subject']\ncv.folds = 3").replace("evaluate.baselines = false\n", "");
    assert!(sandbox.run(&lines, &[]).succeeded().stdout.contains("SVM"));
    for baseline in &sandbox.json("out/results.json")["baselines"].as_array().unwrap()[1..] {
        assert!(baseline["metrics"]["accuracy"].as_f64().unwrap() > 0.85, "{baseline}");
    }
}

#[test]
fn init_takes_sentences_in_any_script_and_leaves_names_and_identifiers_out() {
    let random = &mut Random::new(0, "init");
    let row = |row: usize| {
        let chinese: String = (0..12).map(|_| char::from_u32(0x4e00 + random.below(50) as u32).unwrap()).collect();
        let name = format!("\"Name{row}, Mr. First{} Middle\"", row % 13);
        format!(
            "{},{chinese},{name},{row} lane{} west,ab{row}-{},c{}",
            message(row % 2, random),
            row % 7,
            row * 7,
            row % 2
        )
    };
    let sandbox = Sandbox::with_data(table("body,评论,passenger,address,ticket,y", 60, row));
    sandbox.ksweep(&["init", "data.csv", "--target", "y"]).succeeded();
    let written = sandbox.read("data.toml");
    assert!(written.contains(r#"text = ["body", "评论"]"#), "{written}");
    assert!(written.contains(r#"exclude = ["passenger", "address", "ticket"]"#), "{written}");
}

#[test]
fn a_new_text_is_shown_with_the_words_that_it_shares_and_stays_text() {
    let texts = ["the <script>card</script> is lost", "the parcel is late", "我的卡丢了", "包裹还没到", ""];
    let sandbox = Sandbox::with_data(table("body,y", 10, |row| format!("{},c{}", texts[row % 5], row % 5)));
    let lines =
        "data.text = 'body'\nsplit.test = 0\ncv.folds = 0\nsearch.k = 1\n[[predict]]\nbody = 'The CARD was lost!'";
    let results = sandbox.results(&experiment(lines), &[]);
    assert_eq!(results["features"][0]["missing"], 2);
    assert_eq!(results["predictions"][0]["neighbors"][0]["shared_words"].to_string(), r#"["card","lost","the"]"#);
    assert!(sandbox.read("out/report.html").contains("&lt;script&gt;card"));
    assert_eq!(predictions(&sandbox, "body,n\n卡丢了怎么办,1\nlate parcels,2\n,3\nNA,4\n"), ["c2", "c1", "c4", "c4"]);
    sandbox.ksweep(&["transform", "out", "data.csv"]).refused(&["\"body\" (text) has no coordinates"]);
}

#[test]
fn texts_that_differ_in_case_or_by_a_typo_are_found_as_copies() {
    let random = &mut Random::new(0, "copies");
    let long = |random: &mut Random| (0..40).map(|_| format!("w{}", random.below(5000))).collect::<Vec<_>>().join(" ");
    let originals: Vec<(String, usize)> = (0..150).map(|_| (long(random), random.below(2))).collect();
    for vary in [|text: &str, _| text.to_uppercase(), |text: &str, row: usize| format!("{text}{}", row % 9)] {
        let mut rows: Vec<String> = (0..450)
            .map(|row| format!("{},c{}", vary(&originals[row % 150].0, row / 150), originals[row % 150].1))
            .collect();
        random.shuffle(&mut rows);
        let sandbox = Sandbox::with_data(format!("body,y\n{}\n", rows.join("\n")));
        let results = sandbox.results(&experiment("data.text = 'body'\ncv.folds = 3"), &["--scores-only"]);
        assert!(results["method"]["copies_together"] == true && accuracy(&results) < 0.62, "{}", results["estimate"]);
    }
}

#[test]
fn a_change_of_vocabulary_is_drift_and_more_of_the_same_is_none() {
    let all = messages(900);
    let (training, later) = all.split_at(all.match_indices('\n').nth(500).unwrap().0 + 1);
    let sandbox = Sandbox::with_data(training);
    sandbox.results(&experiment("data.text = 'body'\ndata.features = 'body'\ncv.folds = 3"), &[]);
    let drifted = |rows: &str| {
        sandbox.write("new.csv", format!("body,subject,size,y\n{rows}"));
        let json = sandbox.ksweep(&["evaluate", "out", "new.csv", "--json"]).succeeded().stdout;
        serde_json::from_str::<Value>(&json).unwrap()["drifted"].to_string()
    };
    assert_eq!((drifted(later), drifted(&later.replace('a', "q"))), ("[]".into(), r#"["body"]"#.into()));
}

#[test]
fn settings_that_cannot_apply_are_refused_by_name() {
    let sandbox = Sandbox::with_data(messages(40));
    for (line, words) in [
        ("search.distance = 'manhattan'", "\"manhattan\" cannot measure a text"),
        ("search.distance = 'cosine'", "beside other features"),
        ("search.distance = 'dtw'", "needs a series"),
        ("search.window = 0.1", "`window`"),
        ("search.normalization = 'z-score'", "`normalization`"),
        ("search.weights = ['uniform', 'kriging']", "\"kriging\" needs coordinates"),
        ("search.adjustment = 'linear'", "\"linear\" needs coordinates"),
        ("search.pca = 1", "`pca`"),
        ("search.selection = 'forward'", "`selection`"),
        ("data.categorical = 'body'", "two kinds"),
    ] {
        sandbox.run(&experiment(&format!("data.text = 'body'\n{line}")), &[]).refused(&[words, "case.toml"]);
    }
}
