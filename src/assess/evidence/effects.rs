//! The main features' effects, if the chosen candidate has an additive model.

use crate::{
    assess::{
        TuningRun,
        disclosure::FEWEST_ROWS,
        results::{Effect, Effects, Value},
        stats::sorted,
    },
    data::sample::{Column, gather},
    knn::{
        preprocess::{AdditiveModel, Preprocessor},
        settings::TargetScale,
    },
};

const MOST_FEATURES: usize = 4;
const MOST_CATEGORIES: usize = 7;
const STEPS: usize = 40;

pub fn effects(tuning: &TuningRun, preprocessor: &Preprocessor) -> Option<Effects> {
    let is_log = tuning.chosen().voting.target_scale == TargetScale::Log;
    let model = preprocessor.additive.iter().max_by_key(|model| model.log == is_log)?;
    let features = &tuning.dataset.features;
    let rows = tuning.some_of(&tuning.split.train, 1000, "effects");
    // For each feature: its effects' size, and the output on which that is largest.
    let measure = |feature: usize| {
        let by_row: Vec<Vec<f64>> = rows.iter().map(|&row| model.effects(features, row, feature)).collect();
        let size =
            |i: usize| (by_row.iter().map(|effects| effects[i] * effects[i]).sum::<f64>() / rows.len() as f64).sqrt();
        let (size, output) =
            (0..by_row[0].len()).map(|i| (size(i), i)).fold((0.0, 0), |a, b| if b.0 > a.0 { b } else { a });
        (feature, size, output)
    };
    let is_modelled = |&feature: &usize| !features.columns[feature].is_high_dimensional();
    let mut all: Vec<_> = preprocessor.features().into_iter().filter(is_modelled).map(measure).collect();
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    let main = all.iter().filter(|it| it.1 > all[0].1 / 10.0).map(|it| effect(tuning, model, it.0, it.2));
    Some(Effects {
        log: model.log,
        main: main.filter(|effect| effect.points.len() > 1).take(MOST_FEATURES).collect(),
        sizes: all.iter().map(|it| (it.0, it.1)).collect(),
    })
}

fn effect(tuning: &TuningRun, model: &AdditiveModel, feature: usize, output: usize) -> Effect {
    let features = &tuning.dataset.features;
    let rows = &tuning.split.train;
    let column = &features.columns[feature];
    let about = &tuning.dataset.schema.features[feature];
    // Of two classes the model holds the second's log-odds, and the positive class is the one to show.
    let class = match model.classes[..] {
        [first, second] => Some(tuning.target().positive().filter(|&class| class == first).unwrap_or(second)),
        _ => model.classes.get(output).copied(),
    };
    let sign = if model.classes.len() == 2 && class == Some(model.classes[0]) { -1.0 } else { 1.0 };
    let days = about.days(column);
    let points = if let Some(values) = about.quantity(column).or(days) {
        let ascending = sorted(gather(values, rows));
        let tail = ascending.len() / 100;
        let ends = [tail, ascending.len().saturating_sub(tail + 1)];
        let [low, high] = ends.map(|i| ascending.get(i).copied().unwrap_or(0.0));
        let steps: Vec<f64> =
            (0..=STEPS).filter(|_| high > low).map(|i| low + (high - low) * i as f64 / STEPS as f64).collect();
        let mut at = features.take(&vec![0; steps.len()]);
        at.columns[feature] = Column::Numbers(steps.clone());
        (0..).zip(steps).map(|(row, x)| (Value::Number(x), sign * model.effects(&at, row, feature)[output])).collect()
    } else {
        let some = tuning.some_of(rows, 20_000, "effects");
        let mut labeled: Vec<(String, u32)> = some.into_iter().map(|row| (about.show(column, row), row)).collect();
        labeled.sort_unstable();
        let mut values: Vec<_> = labeled.chunk_by(|a, b| a.0 == b.0).filter(|rows| rows.len() >= FEWEST_ROWS).collect();
        values.sort_by_key(|rows| std::cmp::Reverse(rows.len()));
        let point = |rows: &[(String, u32)]| {
            let value = if rows[0].0.is_empty() { Value::Missing } else { Value::Text(rows[0].0.clone()) };
            (value, sign * model.effects(features, rows[0].1, feature)[output])
        };
        let mut points: Vec<_> = values.into_iter().take(MOST_CATEGORIES).map(point).collect();
        points.sort_by(|a, b| b.1.total_cmp(&a.1));
        points
    };
    Effect { feature, class: class.map(|class| class as usize), is_date: days.is_some(), points }
}
