//! `ksweep check`: all that a run does before its slow work, and what that work would be.

use std::fmt::Display;

use ksweep::{
    Experiment, Result, Run,
    assess::wording::{count, counted, listed_up_to},
    basics::printable,
    dataset::{Dataset, Feature, FeatureKind},
    settings::{Preset, Settings},
    split::{FoldKind, Split},
};

use super::{console, inputs::Inputs, progress::with_progress};

/// Longer lists are cut short.
const LISTED: usize = 12;

pub fn run(inputs: &Inputs) -> Result<()> {
    for experiment in inputs.load()? {
        let text = with_progress(false, |progress| {
            Run::prepare(&experiment, progress).map(|run| describe(&experiment, &run))
        })?;
        console::result(|_| text)?;
    }
    Ok(())
}

fn describe(experiment: &Experiment, run: &Run) -> String {
    let dataset = run.dataset();
    let split = run.split();
    let schema = &run.dataset().schema;
    let read = dataset.rows_read;
    let train = split.train.len();
    let test = split.test.len();
    let [read, dropped, train, test] = [read, read - train - test, train, test].map(count);
    let target = match schema.classes.len() {
        0 => "regression".to_owned(),
        _ if dataset.target.are_several() => "classification".to_owned(),
        classes => format!("classification into {classes} classes: {}", listed(&schema.classes)),
    };
    let mut lines = vec![
        ("Data", experiment.data().path.to_string()),
        ("Rows", format!("{read} read: {train} to train on, {test} to test on, {dropped} dropped")),
        ("Target", format!("{} ({target})", listed(&Vec::from_iter(schema.target_names())))),
    ];
    lines.extend(schema.weight.as_ref().map(|weight| ("Weight", weight.name.clone())));
    lines.extend(columns(dataset));
    lines.extend(
        run.followed_dependence().map(|rows| ("Split", format!("for {rows}, as the rows depend on each other"))),
    );
    lines.extend([("Folds", folds(split)), ("Search", search(run))]);
    lines.push(("Metrics", format!("{}; rule: {}", listed(run.metrics()), run.recipe().rule)));
    let lines = lines.iter().map(|(label, text)| format!("  {label:<11}{}\n", printable(text)));
    format!("{} is ready to run.\n{}", printable(experiment.name()), lines.collect::<String>())
}

fn columns(dataset: &Dataset) -> Vec<(&'static str, String)> {
    let mut lines = Vec::new();
    let entry = |Feature { name, kind, .. }: &Feature| {
        if kind.is_basic() { name.clone() } else { format!("{name} ({})", kind.describe()) }
    };
    let headings = [
        (FeatureKind::Number, "Numbers"),
        (FeatureKind::Category, "Categories"),
        (FeatureKind::Vector, "Vectors"),
        (FeatureKind::Text, "Texts"),
        (FeatureKind::Series, "Series"),
    ];
    for (kind, heading) in headings {
        let features = dataset.schema.features.iter().filter(|feature| feature.kind.feature_kind() == kind);
        let names: Vec<String> = features.map(entry).collect();
        lines.extend((!names.is_empty()).then(|| (heading, listed(&names))));
    }
    lines.extend(dataset.left_out.iter().map(|column| ("Left out", format!("\"{}\": {}", column.name, column.reason))));
    lines.extend(dataset.skipped_lines.iter().map(|sentence| ("Skipped", sentence.clone())));
    lines
}

fn folds(split: &Split) -> String {
    let Some(folds) = &split.folds else { return "none".to_owned() };
    let kind = match (folds.kind, folds.repeats.len()) {
        (FoldKind::LeaveOneOut, _) => "of one row each".to_owned(),
        (FoldKind::TimeSeries, _) => "in order of time".to_owned(),
        (FoldKind::KFold, 1) => "in one repeat".to_owned(),
        (FoldKind::KFold, repeats) => format!("in each of {repeats} repeats"),
    };
    let fewest = counted(folds.fewest_train_rows(), "row");
    format!("{} {kind}, each trained on at least {fewest}", count(folds.validated().len()))
}

fn search(run: &Run) -> String {
    let grid = run.recipe().grid.for_features(&run.dataset().features);
    let rows = run.split().fewest_train_rows();
    let ks = grid.ks(rows);
    let ks = match (ks.iter().min(), ks.iter().max()) {
        (Some(least), Some(most)) if least < most => format!("{} values of K from {least} to {most}", ks.len()),
        _ => format!("K = {}", listed(&ks)),
    };
    if grid.preset != Preset::Plain {
        return format!("{}, beside plain KNN with {ks}", grid.preset);
    }
    let candidates = grid.candidates(rows);
    let searches = candidates.chunk_by(|a: &Settings, b| a.feature_space == b.feature_space).count();
    format!("{} ({ks}), from {} for neighbours", counted(candidates.len(), "candidate"), counted(searches, "search"))
}

fn listed(items: &[impl Display]) -> String {
    listed_up_to(LISTED, items)
}
