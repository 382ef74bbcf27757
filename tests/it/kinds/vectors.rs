//! A vector is one feature: in the search, the model file and `predict`.

use super::*;

const ARRAY: &str = "data.vectors = { e = 'e.npy' }\n";

fn with_array(table: String, vectors: &[Vec<f32>]) -> Sandbox {
    let sandbox = Sandbox::with_data(table);
    sandbox.write("e.npy", array(vectors));
    sandbox
}

/// 24 entries are searched where they lie, and 5 in a copy.
#[test]
fn alone_a_vector_scores_as_its_entries_do_unscaled() {
    for (width, folds) in [(24, "5"), (5, "5"), (24, "'loo'")] {
        let mut vectors = embeddings(150, width, 0.4);
        vectors[6] = vectors[3].clone();
        let search = format!(
            "cv.folds = {folds}\nsearch.k = [1, 7]\nsearch.distance = ['cosine', 'euclidean', 'manhattan', 'correlation']\n"
        );
        let header: String = (0..width).map(|j| format!("x{j},")).collect();
        let line = |row: usize| {
            vectors[row].iter().map(|&x| format!("{},", f64::from(x))).collect::<String>() + &format!("c{}", row % 3)
        };
        let spread = Sandbox::with_data(table(&(header + "y"), 150, line));
        let wanted = spread.results(&experiment(&format!("{search}search.scaling = 'none'")), &["--scores-only"]);
        let from_array =
            with_array(labels(150), &vectors).results(&experiment(&format!("{ARRAY}{search}")), &["--scores-only"]);
        let from_lists = Sandbox::with_data(json_lines(&vectors)).results(&experiment(&search), &["--scores-only"]);
        for found in [from_array, from_lists] {
            assert_eq!((scores(&found), &found["test"]), (scores(&wanted), &wanted["test"]));
            assert_eq!(found["features"][0]["kind"], "vector");
        }
    }
}

#[test]
fn beside_a_number_a_vector_has_the_spread_of_one_feature() {
    // The vector's two coordinates have variances of 900 and 1,600, and the number's is 4.
    let vectors: Vec<Vec<f32>> =
        (0..40).map(|row| vec![60.0 * (row % 2) as f32, 80.0 * (row / 2 % 2) as f32]).collect();
    let sandbox = with_array(table("x,y", 40, |row| format!("{},c{}", 4 * (row / 4 % 2), row % 3)), &vectors);
    sandbox.results(&experiment(&format!("{ARRAY}search.k = 1\n[[predict]]\nx = -4\ne = [0, -50]")), &[]);
    let found = ask(&sandbox, "neighbors", "x,e\n0,\"[-10, 0]\"\n0,\"[0, -10]\"\n-4,\"[0, -50]\"\n");
    for (row, wanted) in [("1", 0.2), ("2", 0.2), ("3", 5f64.sqrt())] {
        let nearest = found.iter().find(|record| record["row"] == row).unwrap();
        assert!((number(nearest, "distance") - wanted).abs() < 1e-12, "{nearest:?}");
    }
    let answered = sandbox.json("out/results.json")["predictions"][0]["neighbors"][0]["distance"].as_f64().unwrap();
    assert!((answered - 5f64.sqrt()).abs() < 1e-12);
}

#[test]
fn every_feature_space_takes_a_vector_with_missing_values_beside_other_features() {
    let line = |(row, vector): (usize, &Vec<f32>)| {
        let vector = if row % 17 == 0 { "null".to_owned() } else { format!("{vector:?}") };
        format!("{{\"x\": {}, \"kind\": \"k{}\", \"e\": {vector}, \"y\": \"c{}\"}}\n", row % 5, row % 2, row % 3)
    };
    let sandbox = Sandbox::with_data(embeddings(120, 20, 2.0).iter().enumerate().map(line).collect::<String>());
    for search in [
        "scaling = ['z-score', 'min-max', 'robust', 'rank', 'power', 'none'], distance = ['cosine', 'euclidean', 'chebyshev']",
        "distance = ['gower', 'mahalanobis', 'correlation', 'minkowski:3']",
        "pca = 4",
        "feature_weights = ['forest', 'learned'], categories = 'effect'",
        "selection = 'forward'",
        "projection = 'learned'",
        "adjustment = ['linear', 'additive']",
        "preset = 'wide'",
    ] {
        let results = sandbox.results(&experiment(&format!("cv.folds = 3\nsearch = {{ k = 3, {search} }}")), &[]);
        assert!(scores(&results).into_iter().fold(0.0, f64::max) > 0.6, "{search}: {:?}", scores(&results));
        assert_eq!(predictions(&sandbox, sandbox.read("data.csv")).len(), 120);
    }
}

#[test]
fn a_saved_model_answers_a_bare_array_and_a_list_column_alike() {
    let vectors = embeddings(90, 20, 0.5);
    let sandbox = with_array(labels(90), &vectors);
    sandbox.results(&experiment(&format!("{ARRAY}search.k = 1\nsearch.distance = 'cosine'")), &[]);
    let wanted: Vec<String> = (0..90).map(|row| format!("c{}", row % 3)).collect();
    assert_eq!(predictions(&sandbox, array(&vectors)), wanted);
    assert_eq!(predictions(&sandbox, json_lines(&vectors)), wanted);
    assert!(sandbox.path("out/model.ksweep").metadata().unwrap().len() < 90 * 20 * 6);
    sandbox.write("short.npy", array(&embeddings(2, 19, 0.5)));
    sandbox.ksweep(&["predict", "out", "short.npy"]).refused(&["short.npy, row 1", "19 values", "20"]);
    sandbox.ksweep(&["export", "out", "--to", "scikit-learn"]).refused(&["\"e\"", "ksweep predict"]);
}

#[test]
fn copies_of_an_embedding_are_held_together() {
    let vectors = embeddings(150, 20, 0.0);
    let sandbox = with_array(labels(300), &[&vectors[..], &vectors].concat());
    let results = sandbox.results(&experiment(&format!("{ARRAY}search.k = 1")), &["--scores-only"]);
    assert!(results["method"]["copies_together"] == true && scores(&results)[0] < 0.5, "{:?}", scores(&results));
}

#[test]
fn init_tries_cosine_and_it_wins_where_length_is_noise() {
    let sandbox = with_array(labels(150), &embeddings(150, 40, 0.35));
    sandbox.ksweep(&["init", "data.csv", "--target", "y", "--vectors", "e.npy"]).succeeded();
    let results = sandbox.results(&sandbox.read("data.toml"), &["--scores-only", "--set", "cv.repeats=1"]);
    assert_eq!(results["chosen"]["distance"], "cosine");
}

#[test]
fn the_summary_names_no_setting_that_does_not_apply() {
    let sandbox = with_array(labels(90), &embeddings(90, 24, 0.4));
    let summary = sandbox.run(&experiment(&format!("{ARRAY}search.preset = 'wide'")), &[]).succeeded().stdout;
    assert!(summary.contains("Temperature") && summary.contains("euclidean distance"), "{summary}");
    assert!(!["z-score", "none", "no temperature"].iter().any(|word| summary.contains(word)), "{summary}");
}

#[test]
fn the_linear_baseline_scales_a_vector_as_a_whole() {
    // The class shows in one entry. Scaled one by one, the many small entries would drown it.
    let mut random = Random::new(0, "entries");
    let mut entry = |row: usize, j: usize| match j {
        0 => (row % 2) as f64 + 0.2 * random.normal(),
        _ => 0.01 * random.normal(),
    };
    let vectors: Vec<Vec<f32>> = (0..80).map(|row| (0..200).map(|j| entry(row, j) as f32).collect()).collect();
    let sandbox = with_array(table("y", 80, |row| format!("c{}", row % 2)), &vectors);
    let lines = experiment(&format!("{ARRAY}search.k = 5\ncv.folds = 3"));
    let linear = &sandbox.results(&lines, &["--set", "evaluate.baselines=true"])["baselines"][1];
    assert!(linear["model"] == "linear" && linear["metrics"]["accuracy"].as_f64() > Some(0.95), "{linear}");
}

#[test]
fn a_leak_is_found_beside_a_vector_unless_the_vector_explains_as_much() {
    let has_finding = |signal: f64| {
        let aliased = table("alias,y", 300, |row| format!("a{},c{}", row % 3, row % 3));
        let sandbox = with_array(aliased, &embeddings(300, 16, signal));
        let results = sandbox.results(&experiment(&format!("{ARRAY}search.k = 3")), &[]);
        results["findings"].as_array().unwrap().iter().any(|finding| finding["code"] == "target-leak")
    };
    assert!(has_finding(0.0) && has_finding(0.4));
    assert!(!has_finding(5.0));
}

/// Unweighted, a vector counts as much as all other features together.
#[test]
fn the_neural_projection_learns_how_much_a_vector_counts() {
    let mut random = ksweep::basics::Random::new(0, "vector weights");
    let vectors = embeddings(240, 24, 1.0);
    let numbers: Vec<f64> = (0..240).map(|_| random.normal()).collect();
    let factor = |target: &dyn Fn(usize) -> String| {
        let sandbox = with_array(table("x,y", 240, |row| format!("{},{}", numbers[row], target(row))), &vectors);
        let search = format!("{ARRAY}cv.folds = 0\nsearch = {{ k = 5, projection = 'neural' }}");
        sandbox.results(&experiment(&search), &[]);
        let model = ksweep::Model::load(sandbox.path("out/model.ksweep")).unwrap();
        model.preprocessor().numbers.last().unwrap().factor
    };
    let where_it_tells = factor(&|row| format!("c{}", row % 3));
    let where_it_is_noise = factor(&|row| format!("c{}", (3.0 * numbers[row]).sin() > 0.0));
    assert!(where_it_tells >= 8.0 * where_it_is_noise, "{where_it_tells} against {where_it_is_noise}");
}
