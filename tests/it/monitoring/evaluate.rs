//! `ksweep evaluate`: its scores against those of `predict`, and its false alarms by simulation.

use ksweep::{
    Dataset, Model, Recipe, Values,
    basics::{Random, Silent},
    dataset::Unlabelled,
    results::{Change, Evaluation},
    sample::Task,
    settings::Settings,
};
use serde_json::{Value, json};

use super::{HEADER, flats, trained};
use crate::{
    common::{Sandbox, in_repository},
    deployment::cases::awkward_columns,
};

const AREAS: [&str; 2] = ["north", "south"];

fn evaluated(sandbox: &Sandbox, table: &str, status: i32) -> Value {
    sandbox.write("new.csv", table);
    let ended = sandbox.ksweep(&["evaluate", "out", "new.csv", "--json"]);
    assert_eq!(ended.status, Some(status), "{}", ended.stderr);
    serde_json::from_str(&ended.stdout).unwrap()
}

/// The cells of each row of `new.csv`, and those of its prediction.
fn predicted(sandbox: &Sandbox) -> Vec<[Vec<String>; 2]> {
    let (rows, answers) = (sandbox.read("new.csv"), sandbox.ksweep(&["predict", "out", "new.csv"]).succeeded().stdout);
    let cells = |line: &str| line.split(',').map(str::to_owned).collect();
    rows.lines().zip(answers.lines()).skip(1).map(|(row, answer)| [cells(row), cells(answer)]).collect()
}

fn assert_mean(found: &Value, terms: impl Iterator<Item = f64>) {
    let terms: Vec<f64> = terms.collect();
    let mean = terms.iter().sum::<f64>() / terms.len() as f64;
    assert!((found.as_f64().unwrap() - mean).abs() < 1e-9, "{found} is not {mean}");
}

#[test]
fn a_regression_is_scored_by_its_own_predictions() {
    let sandbox = trained(&flats(300, &AREAS, 1), "price", "evaluate.require = { rmse = 20 }");
    let said = evaluated(&sandbox, &format!("{HEADER}{}90,50,north,\n", flats(300, &AREAS, 2)), 0);
    let (rows, number) = (predicted(&sandbox), |cell: &String| cell.parse::<f64>().unwrap());
    assert_mean(&said["far"], rows.iter().map(|[_, answer]| f64::from(answer[6] == "true")));
    assert_mean(&said["metrics"]["mae"], rows[..300].iter().map(|[row, it]| (number(&row[3]) - number(&it[1])).abs()));
    let covers = |[row, it]: &[Vec<String>; 2]| f64::from((number(&it[3])..=number(&it[4])).contains(&number(&row[3])));
    assert_mean(&said["coverage"]["value"], rows[..300].iter().map(covers));
    assert_eq!(said["scores"][0]["expected"], sandbox.json("out/results.json")["estimate"]["value"]);
    assert_eq!([&said["rows"], &said["scored_rows"], &said["known_rows"]], [301, 300, 0]);
    assert_eq!((&said["drifted"], &said["change"]), (&json!([]), &json!("within-chance")));

    let moved = flats(300, &["north", "south", "east"], 2);
    let said = evaluated(&sandbox, &format!("{HEADER}{moved}"), 3);
    assert_eq!((&said["drifted"], &said["change"]), (&json!(["area"]), &json!("worse")));
    let said = evaluated(&sandbox, &format!("guests,size,area,other\n{moved}"), 0);
    assert_eq!((&said["drifted"], &said["metrics"]), (&json!(["area"]), &json!({})));
    assert_eq!(evaluated(&sandbox, &sandbox.read("data.csv"), 0)["known_rows"], 300);
    let sandbox = trained(&flats(100, &AREAS, 1), "price", "search.weights = 'distance'");
    assert!(
        sandbox.ksweep(&["evaluate", "out", "data.csv"]).stdout.contains("but it already holds many of these rows")
    );
}

#[test]
fn a_new_class_is_a_mistake_and_other_spellings_are_refused() {
    let sandbox = trained(&flats(200, &AREAS, 1), "area", "data.positive = 'south'");
    let said = evaluated(&sandbox, &format!("{HEADER}{}", flats(200, &["NORTH", "south", "east"], 2)), 0);
    let rows = predicted(&sandbox);
    assert_mean(&said["metrics"]["accuracy"], rows.iter().map(|[row, it]| f64::from(row[2].to_lowercase() == it[1])));
    let of_south = rows.iter().filter(|[_, answer]| answer[1] == "south");
    assert_mean(&said["metrics"]["precision"], of_south.map(|[row, _]| f64::from(row[2] == "south")));
    assert_eq!(said["notes"], json!(["\"area\" has classes that training never saw: \"east\"."]));
    sandbox.write("new.csv", format!("{HEADER}{}", flats(9, &["N", "S"], 2)));
    sandbox.ksweep(&["evaluate", "out", "new.csv"]).refused(&["new.csv", "none of the model's classes"]);
}

#[test]
fn the_page_keeps_text_as_text_and_harms_no_file() {
    let sandbox = trained(&flats(100, &AREAS, 1), "price", "");
    sandbox.write("new.csv", format!("{HEADER}{}", flats(60, &["<b>\u{1b}[2J"], 2)));
    for _ in 0..2 {
        let ended = sandbox.ksweep(&["evaluate", "out", "new.csv", "--out", "out"]).succeeded();
        assert!(ended.stdout.contains("drift in 1 feature") && !(ended.stdout + &ended.stderr).contains('\u{1b}'));
    }
    let page = sandbox.read("out/evaluation.html");
    assert!(page.contains("&lt;b&gt;") && !page.contains("<b>") && sandbox.path("out/model.ksweep").exists());
    assert_eq!(sandbox.json("out/evaluation.json")["drifted"], json!(["area"]));
    sandbox.write("mine/evaluation.json", "{}");
    sandbox.ksweep(&["evaluate", "out", "new.csv", "--out", "mine"]).refused(&["in the way"]);
    assert!(!sandbox.path("mine/evaluation.html").exists());
}

#[test]
fn a_model_of_format_1_works_with_every_command() {
    let (sandbox, data) = (Sandbox::new(), in_repository("experiments/data/listings-generated.csv"));
    for name in ["price", "room-type"] {
        let model = in_repository(&format!("tests/it/deployment/format-1/{name}.ksweep"));
        let run = |command, flags: &[&str]| {
            sandbox.ksweep(&[&[command, model.to_str().unwrap(), data.to_str().unwrap()], flags].concat()).succeeded()
        };
        assert!(run("evaluate", &[]).stdout.contains("holds no estimate"));
        assert_eq!(run("transform", &[]).stdout.lines().count(), 1201);
        run("refit", &["--skip-known", "--out", "next.ksweep"]);
        assert!(Model::load(sandbox.path("next.ksweep")).unwrap().training().features.rows() > 1100);
    }
}

fn evaluate(model: &Model, columns: Vec<(String, Values)>) -> Evaluation {
    model.evaluate(&model.schema().encode_labelled(columns, Unlabelled::Keep).unwrap(), &Silent).unwrap()
}

/// Awkward features, one with many rare categories, a normal one around `shift`, and last the target.
fn drawn(rows: usize, shift: f64, random: &mut Random) -> Vec<(String, Values)> {
    let mut columns = awkward_columns(rows, &["red", "red", "red", "green", "blue", ""], random);
    let codes = (0..rows).map(|_| format!("c{}", (80.0 * random.uniform().powi(3)) as usize));
    columns.push(("code".to_owned(), Values::Texts(codes.collect())));
    let x: Vec<f64> = (0..rows).map(|_| random.normal() + shift).collect();
    let y = x.iter().map(|x| 3.0 * x + random.normal()).collect();
    columns.extend([("x".to_owned(), Values::Numbers(x)), ("y".to_owned(), Values::Numbers(y))]);
    columns
}

fn dataset(rows: usize, random: &mut Random) -> Dataset {
    let mut columns = drawn(rows, 0.0, random);
    let target = columns.pop().unwrap();
    Dataset::from_columns(columns, target, Some(Task::Regression)).unwrap()
}

#[test]
fn drift_is_rarely_a_false_alarm_and_a_shift_is_found() {
    let mut random = Random::new(0, "drift");
    for rows in [10, 50, 300] {
        let [mut false_alarms, mut found] = [0; 2];
        for _ in 0..200 {
            let model = Model::fit(dataset(300, &mut random), &Settings::new(1), 0).unwrap();
            let mut drifted = |shift| evaluate(&model, drawn(rows, shift, &mut random)[..7].to_vec()).drifted;
            false_alarms += usize::from(!drifted(0.0).is_empty());
            found += usize::from(drifted(0.5).contains(&"x".to_owned()));
        }
        println!("{rows} rows: {false_alarms} false alarms, and the shift found {found} times, in 200");
        assert!(false_alarms <= 6 && (rows < 300 || found >= 180));
    }
}

#[test]
fn rows_of_one_group_count_as_one_case() {
    let mut random = Random::new(0, "groups");
    let mut patients = |first: usize| -> String {
        let rows = |patient: usize| {
            let level = 5.0 * random.normal();
            (0..25)
                .map(|_| format!("p{patient},{:.3},{:.3}\n", level + random.normal(), random.normal()))
                .collect::<String>()
        };
        (first..first + 12).map(rows).collect()
    };
    let sandbox = Sandbox::with_data(format!("patient,x,y\n{}", patients(0)));
    let data = "data = { path = 'data.csv', target = 'y' }\nsearch.k = 5\nevaluate.baselines = false";
    sandbox.results(&format!("{data}\nsplit.group = 'patient'"), &[]);
    for (turn, header) in ["patient,x,y", "other,x,y"].iter().cycle().take(8).enumerate() {
        assert_eq!(evaluated(&sandbox, &format!("{header}\n{}", patients(20 * turn + 20)), 0)["drifted"], json!([]));
    }
}

#[test]
fn a_gap_is_rarely_called_more_than_chance_without_cause() {
    let (mut random, mut changes) = (Random::new(0, "gap"), Vec::new());
    for _ in 0..25 {
        let mut recipe = Recipe { baselines: Some(false), inspection: false, ..Recipe::default() };
        (recipe.grid.k, recipe.plan.repeats) = (vec![3, 9], Some(1));
        let model = ksweep::tune_dataset(dataset(200, &mut random), recipe).unwrap().model;
        changes
            .extend([30, 100, 300, 1000].map(|rows| evaluate(&model, drawn(rows, 0.0, &mut random)).change.unwrap()));
        assert_eq!(evaluate(&model, drawn(300, 2.0, &mut random)).change, Some(Change::Worse));
    }
    let false_alarms = changes.iter().filter(|&&change| change != Change::WithinChance).count();
    println!("{false_alarms} of {} gaps were called more than chance", changes.len());
    assert!(false_alarms <= 10);
}

#[test]
fn the_summary_explains_what_was_expected_and_shows_a_figure_that_moved() {
    let rows = flats(300, &["a", "b"], 0);
    let sandbox = trained(&rows, "price", "");
    sandbox.write("new.csv", format!("{HEADER}{rows}{}", flats(3, &["a"], 1)));
    let summary = sandbox.ksweep(&["evaluate", "out", "new.csv"]).succeeded().stdout;
    assert!(summary.contains("“Expected” is the model’s estimate"), "{summary}");
    assert!(summary.lines().any(|line| line.contains("guests") && line.contains("mean 3.")), "{summary}");
}
