//! Single predictions with their neighbours: the worst mistakes, and the answers to `[[predict]]`.

use std::sync::Arc;

use super::likeness;
use crate::{
    Result,
    assess::{
        Predicted, TuningRun,
        disclosure::{Rounding, limit_answer},
        holdouts::Holdout,
        results::{Answer, ClassProbability, Mistake, Neighbor, OtherNeighbors, Source, Value, defined},
    },
    basics::parallel,
    data::{
        dataset::{Dataset, Schema, Texts},
        sample::{Column, Features, Target, TargetColumn, UNSEEN},
    },
    deploy::{Model, Outcome, Prediction},
    knn::{
        Knn,
        preprocess::Preprocessor,
        settings::{TargetScale, Voting},
        vote::WeightedNeighbor,
    },
};

const MOST_MISTAKES: usize = 10;
const NEIGHBORS_OF_A_MISTAKE: usize = 5;
/// The neighbours of an answer that list their values. A tie can make thousands count.
const NEIGHBORS_WITH_VALUES: usize = 20;
const NEIGHBORS_DRAWN: usize = 5;

/// Rows of the data, and the features to show them by.
pub(super) struct RowView<'a> {
    schema: &'a Schema,
    features: &'a Features,
    target: &'a Target,
    row_numbers: &'a [u32],
    ids: Option<&'a Texts>,
    by: &'a [usize],
}

impl<'a> RowView<'a> {
    pub fn of(tuning: &TuningRun<'a>, by: &'a [usize]) -> Self {
        let Dataset { schema, features, target, row_numbers, ids, .. } = tuning.dataset;
        Self { schema, features, target, row_numbers, ids: ids.as_ref(), by }
    }

    pub fn value_of(&self, value: f64) -> Value {
        match self.target.first() {
            TargetColumn::Classes { .. } => Value::Text(self.schema.classes[value as usize].clone()),
            TargetColumn::Values(_) => Value::Number(value),
        }
    }

    pub fn id(&self, row: u32) -> Option<String> {
        self.ids.map(|ids| ids[row as usize].to_owned())
    }

    pub fn values(&self, features: &Features, row: u32) -> Vec<Value> {
        let value = |&j: &usize| {
            let feature = &self.schema.features[j];
            let column = &features.columns[j];
            let value = match feature.quantity(column) {
                Some(values) => defined(values[row as usize]).map(Value::Number),
                None => Some(feature.show(column, row)).filter(|text| !text.is_empty()).map(Value::Text),
            };
            value.unwrap_or(Value::Missing)
        };
        self.by.iter().map(value).collect()
    }

    /// The neighbours of a query, which is a row of some features, under this preprocessor and voting.
    fn neighbors(
        &self,
        found: impl Iterator<Item = WeightedNeighbor>,
        query: (&Features, u32),
        (preprocessor, voting): (&Preprocessor, &Voting),
    ) -> Vec<Neighbor> {
        let neighbor = |(place, WeightedNeighbor { row, distance, weight, adjusted })| {
            let all = preprocessor.adjustments(voting, query, (self.features, row));
            let is_shown = place < NEIGHBORS_WITH_VALUES;
            let others = (0..all.len()).filter(|feature| !self.by.contains(feature)).map(|feature| all[feature]);
            let others = others.reduce(|a, b| if voting.target_scale == TargetScale::Log { a * b } else { a + b });
            Neighbor {
                row: self.row_numbers[row as usize] as usize,
                id: self.id(row),
                distance: defined(distance),
                weight,
                target: self.target.get(0, row).map_or(Value::Missing, |value| self.value_of(value)),
                adjusted: (!all.is_empty()).then_some(adjusted),
                adjustments: self
                    .by
                    .iter()
                    .filter_map(|&it| all.get(it).copied())
                    .chain(others)
                    .filter(|_| is_shown)
                    .collect(),
                values: if is_shown { self.values(self.features, row) } else { Vec::new() },
                shared_words: if is_shown {
                    likeness::shared_words(preprocessor, [query, (self.features, row)])
                } else {
                    Vec::new()
                },
                series: if place < NEIGHBORS_DRAWN {
                    likeness::series(preprocessor, (self.features, row))
                } else {
                    Vec::new()
                },
            }
        };
        found.enumerate().map(neighbor).collect()
    }
}

/// The final model's answer for every row of the `queries`, with neighbours that are shown `by` these features.
pub fn answers(model: &Model, queries: &[Features], by: &[usize], with_rows: bool) -> Result<Vec<Answer>> {
    let mut all = Vec::new();
    for rows in queries {
        all.extend(answer(model, rows, by)?);
    }
    if !with_rows {
        let roundings = Rounding::of_targets(&model.training().target);
        all.iter_mut().for_each(|answer| limit_answer(answer, &roundings));
    }
    Ok(all)
}

fn answer(model: &Model, queries: &Features, by: &[usize]) -> Result<Vec<Answer>> {
    let mut answers = Vec::new();
    let training = model.training();
    let shown = RowView {
        schema: &training.schema,
        features: &training.features,
        target: &training.target,
        row_numbers: &training.row_numbers,
        ids: training.ids.as_ref(),
        by,
    };
    let neighbors = model.neighbors(queries, model.settings().k)?;
    let by_target = model.predict_targets(queries)?;
    let value_of = |prediction: &Prediction| match prediction.value {
        Outcome::Class(name) => Value::Text(name.to_owned()),
        Outcome::Number(value) => Value::Number(value),
    };
    for ((row, prediction), mut similar) in (0..).zip(&by_target[0]).zip(neighbors) {
        // A neighbour that lacks the first target may count for another.
        similar.retain(|near| near.weight != 0.0 || training.target.get(0, near.index).is_none());
        let all = prediction.probabilities.iter();
        let mut probabilities: Vec<_> =
            all.map(|it| ClassProbability { class: it.class.to_owned(), share: it.share }).collect();
        probabilities.sort_by(|a, b| b.share.total_cmp(&a.share));
        let listed = similar.iter().map(|near| WeightedNeighbor {
            row: near.index,
            distance: near.distance,
            weight: near.weight,
            adjusted: if let Outcome::Number(value) = near.adjusted { value } else { f64::NAN },
        });
        let is_unseen =
            |&j: &usize| matches!(&queries.columns[j], Column::Categories(codes) if codes[row as usize] == UNSEEN);
        answers.push(Answer {
            values: shown.values(queries, row),
            series: likeness::series(model.preprocessor(), (queries, row)),
            prediction: value_of(prediction),
            per_target: by_target
                .iter()
                .filter(|_| by_target.len() > 1)
                .map(|all| value_of(&all[row as usize]))
                .collect(),
            shares: probabilities,
            interval: prediction.interval.map(<[f64; 2]>::from),
            far: prediction.far,
            unseen: (0..queries.columns.len()).filter(is_unseen).collect(),
            neighbor_count: similar.len(),
            neighbors: shown.neighbors(listed, (queries, row), (model.preprocessor(), &model.settings().voting)),
        });
    }
    Ok(answers)
}

/// The worst of these predictions.
pub fn mistakes(tuning: &TuningRun, predicted: &Predicted, by: &[usize]) -> Vec<Mistake> {
    let data = tuning.dataset;
    let Dataset { features, target, .. } = data;
    let shown = RowView::of(tuning, by);
    let test_model = (predicted.source == Source::Test).then(|| tuning.model());
    let mistake = |i: usize| {
        let row = predicted.rows[i];
        let prediction = predicted.predictions.values[i];
        let model = test_model.clone().unwrap_or_else(|| model_without(tuning, row));
        let digest = |all: &[WeightedNeighbor]| {
            let counted = all.iter().filter(|near| near.weight != 0.0);
            let nearest = counted.clone().take(NEIGHBORS_OF_A_MISTAKE);
            let value = |it: &WeightedNeighbor| {
                shown.value_of(if target.classes() > 0 { target.of(it.row) } else { it.adjusted })
            };
            let others: Vec<_> =
                counted.clone().skip(NEIGHBORS_OF_A_MISTAKE).map(|it| (it.weight, value(it))).collect();
            (
                counted.count(),
                OtherNeighbors::of(&others, model.settings().voting.target_scale == TargetScale::Log),
                shown.neighbors(nearest.copied(), (features, row), (model.preprocessor(), &model.settings().voting)),
            )
        };
        let (neighbor_count, others, neighbors) =
            model.explain(features, &[row], model.settings().k, digest).1.remove(0);
        let is_class = target.classes() > 0;
        Mistake {
            row: data.row_numbers[row as usize] as usize,
            id: shown.id(row),
            values: shown.values(features, row),
            series: likeness::series(model.preprocessor(), (features, row)),
            actual: shown.value_of(target.of(row)),
            predicted: shown.value_of(prediction),
            share: is_class.then(|| predicted.predictions.probabilities.of_class(i, prediction as u32)),
            residual: (!is_class).then(|| prediction - target.of(row)),
            neighbor_count,
            neighbors,
            others,
        }
    };
    // An out-of-fold mistake needs its fold's model, and fitting one passes over all the data.
    let affordable = match predicted.source {
        Source::Test => MOST_MISTAKES,
        Source::OutOfFold => tuning.store.budget.single_fits(),
    };
    let chosen = worst(target, predicted).into_iter().take(affordable);
    parallel::map_in_tasks(tuning.jobs_per_task(), chosen, mistake)
}

/// The indices of the largest errors, or of the wrong classes that won by the widest margins.
fn worst(target: &Target, predicted: &Predicted) -> Vec<usize> {
    let Predicted { rows, predictions, .. } = predicted;
    let severity = |i: usize| {
        let prediction = predictions.values[i];
        let truth = target.of(rows[i]);
        let probability = |class: f64| predictions.probabilities.of_class(i, class as u32);
        match target.first() {
            TargetColumn::Values(_) => (prediction - truth).abs(),
            TargetColumn::Classes { .. } => probability(prediction) - probability(truth),
        }
    };
    let wrong = (0..rows.len()).filter(|&i| predictions.values[i] != target.of(rows[i]));
    let mut wrong: Vec<(f64, usize)> = wrong.map(|i| (severity(i), i)).collect();
    let worse_first = |a: &(f64, usize), b: &(f64, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    if wrong.len() > MOST_MISTAKES {
        wrong.select_nth_unstable_by(MOST_MISTAKES, worse_first);
        wrong.truncate(MOST_MISTAKES);
    }
    wrong.sort_by(worse_first);
    wrong.into_iter().map(|entry| entry.1).collect()
}

/// The model of the first repeat's fold that holds out this training row.
fn model_without(tuning: &TuningRun, row: u32) -> Arc<Knn> {
    let folds = tuning.split.folds.as_ref().expect("an out-of-fold prediction has folds");
    let fold = folds.repeats[0][tuning.split.train.partition_point(|&other| other < row)];
    tuning.model_of(&Holdout::of(tuning, folds, fold).train)
}
