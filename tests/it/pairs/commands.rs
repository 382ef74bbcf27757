//! One accepted experiment, through every command.

use std::collections::BTreeMap;

use ksweep::{Experiment, Model, Overrides, Results, Run, basics::Silent, results::Finding};

use super::options::{ROWS, write_tables};
use crate::common::Sandbox;

type Checked<T = ()> = Result<T, String>;
type Record = BTreeMap<String, String>;

const NEW_ROWS: usize = ROWS / 2;

/// The first thing that goes wrong, if any does.
pub fn try_all(experiment: &str) -> Checked {
    let sandbox = &Sandbox::new();
    write_tables(sandbox);
    sandbox.write("case.toml", experiment);
    let results = run(sandbox)?;
    results.findings.iter().try_for_each(|finding| follow(sandbox, finding))?;
    predict(sandbox)?;
    export(sandbox, &results)?;
    monitor(sandbox)
}

fn run(sandbox: &Sandbox) -> Checked<Results> {
    succeed(sandbox, &["check", "case.toml"])?;
    succeed(sandbox, &["case.toml", "--out", "out"])?;
    let results = Results::from_json(&sandbox.read("out/results.json")).map_err(|error| error.to_string())?;
    need(serde_json::to_value(&results).unwrap() == sandbox.json("out/results.json"), "results.json reads back")?;
    for name in ["candidates", "predictions", "splits", "suspects"] {
        records(&sandbox.read(&format!("out/{name}.csv")))?;
    }
    need(results.candidates[results.chosen_candidate].rank == 1, "the chosen candidate ranks first")?;
    let chosen_point = results.curve.iter().flat_map(|curve| &curve.points).find(|point| point.k == results.chosen.k);
    need(chosen_point.is_none_or(|point| point.against_best.as_good), "the chosen K is a good K")?;

    let filled_in = Experiment::load(sandbox.write("again.toml", &results.experiment));
    let again = filled_in.and_then(|it| Run::prepare(&it, &Silent)?.scores_only()).map_err(|it| it.to_string())?;
    need(again.candidates == results.candidates, "the experiment in the results gives the same scores")?;
    Ok(results)
}

/// The finding's lines are accepted and, unless they only mute it, change what it says.
fn follow(sandbox: &Sandbox, finding: &Finding) -> Checked {
    let Some(fix) = finding.fix.clone().filter(|fix| !fix.starts_with("evaluate.mute")) else { return Ok(()) };
    let overrides = Overrides { data: None, set: vec![fix.clone(), "evaluate.baselines = false".to_owned()] };
    let outcome = Experiment::load_with(sandbox.path("case.toml"), &overrides)
        .and_then(|experiment| Run::prepare(&experiment, &Silent)?.complete())
        .map_err(|error| format!("{fix}: {error}"))?;
    need(!outcome.results.findings.contains(finding), &format!("{fix} answers {}", finding.code))
}

fn predict(sandbox: &Sandbox) -> Checked {
    let predicted = records(&succeed(sandbox, &["predict", "out", "new.csv"])?)?;
    need(predicted.len() == NEW_ROWS, "each new row is predicted")?;
    let mut values = predicted.iter().flatten().filter(|cell| cell.0.starts_with("prediction")).map(|cell| cell.1);
    need(
        values.clone().count() >= NEW_ROWS && values.all(|it| !["", "NaN"].contains(&&**it)),
        "each prediction is a value",
    )?;
    succeed_or_refuse(sandbox, &["predict", "out", "new.csv", "--level", "0.8"])?;
    let neighbors = records(&succeed(sandbox, &["neighbors", "out", "new.csv"])?)?;
    let weight: f64 = neighbors.iter().map(|row| row["weight"].parse::<f64>().unwrap_or(f64::NAN)).sum();
    need((weight - NEW_ROWS as f64).abs() < 1e-6, "each row's neighbours have weights that sum to 1")?;

    let of_table = succeed(sandbox, &["predict", "out", "data.csv"])?;
    let of_stream = succeed(sandbox, &["predict", "out", "data.jsonl", "--format", "csv"])?;
    need(of_table == of_stream, "a table and a stream get the same predictions")?;
    if succeed_or_refuse(sandbox, &["transform", "out", "new.csv", "--out", "new.npy"])? {
        let bytes = std::fs::read(sandbox.path("new.npy")).unwrap();
        let array = npyz::NpyFile::new(&bytes[..]).map_err(|error| error.to_string())?;
        need(array.shape()[0] == NEW_ROWS as u64, "the array has a row for each new row")?;
    }
    Ok(())
}

fn export(sandbox: &Sandbox, results: &Results) -> Checked {
    for library in ["scikit-learn", "smartcore", "linfa-nn", "onnx"] {
        succeed_or_refuse(sandbox, &["export", "out", "--to", library, "--out", "exported"])?;
    }
    sandbox.write("exported.csv", succeed(sandbox, &["export", "out", "--to", "csv"])?);
    let predicted = records(&succeed(sandbox, &["predict", "out", "exported.csv"])?)?;
    need(predicted.len() >= results.rows.train + results.rows.test, "every training row is exported")?;
    // Under these two, a row with no direction is at 1 from every row, itself included.
    let has_no_direction =
        |distance: f64| distance == 1.0 && results.chosen.feature_space.distance.to_string().starts_with("co");
    let is_found = |row: &Record| row["distance"].parse().is_ok_and(|it: f64| it < 1e-4 || has_no_direction(it));
    need(predicted.iter().all(is_found), "the exported rows are the training rows")
}

fn monitor(sandbox: &Sandbox) -> Checked {
    let json = succeed(sandbox, &["evaluate", "out", "new.csv", "--json"])?;
    let evaluation: serde_json::Value = serde_json::from_str(&json).map_err(|error| error.to_string())?;
    need(evaluation["metrics"].as_object().is_some_and(|scores| !scores.is_empty()), "the new rows are scored")?;
    succeed(sandbox, &["refit", "out", "new.csv", "--out", "next.ksweep"])?;
    let rows =
        |path| Model::load(sandbox.path(path)).map(|it| it.training().features.rows()).map_err(|it| it.to_string());
    need(rows("next.ksweep")? > rows("out/model.ksweep")?, "the refitted model holds the new rows")?;
    let compared = sandbox.ksweep(&["compare", "out", "next.ksweep", "new.csv"]);
    need(matches!(compared.status, Some(0 | 3)), &format!("the two models are compared: {}", compared.stderr))?;
    succeed(sandbox, &["predict", "next.ksweep", "new.csv"]).map(drop)
}

fn succeed(sandbox: &Sandbox, arguments: &[&str]) -> Checked<String> {
    let ended = sandbox.ksweep(arguments);
    if ended.status == Some(0) { Ok(ended.stdout) } else { Err(format!("{arguments:?}: {}", ended.stderr)) }
}

/// Whether it succeeded, for a command that not every model suits.
fn succeed_or_refuse(sandbox: &Sandbox, arguments: &[&str]) -> Checked<bool> {
    let ended = sandbox.ksweep(arguments);
    match ended.status {
        Some(status @ (0 | 2)) => Ok(status == 0),
        _ => Err(format!("{arguments:?}: {}", ended.stderr)),
    }
}

fn records(text: &str) -> Checked<Vec<Record>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().collect::<Result<_, _>>().map_err(|it| it.to_string())
}

fn need(holds: bool, claim: &str) -> Checked {
    if holds { Ok(()) } else { Err(format!("it is not so that {claim}")) }
}
