//! Other models on the same folds, so that users learn whether KNN is the right one at all.

mod ensembles;
mod linear;
mod problem;
mod sparse;
mod variants;

use super::{
    Comparison, TuningRun,
    bias_correction::{BiasCorrection, best_variant},
    holdouts::{USUAL_FOLDS, collect, few_folds},
};
use crate::{
    assess::results::{Baseline, BaselineModel, Interval, Scores, Standing, defined},
    basics::{Advance, Silent, outputs, parallel},
    data::{
        sample::{Predictions, Task, gather},
        split::{FoldKind, Folds, Split},
    },
    knn::settings::Settings,
    tune::SearchSpace,
};

/// The [`cost_per_row`] of all training rows that each model may have: that of boosting on 10,000 rows of 30 columns.
const BUDGET: usize = 300_000;
/// And under `evaluate.baselines = true`.
const LARGE_BUDGET: usize = 30 * BUDGET;
/// A sample is cross-validated in so few folds that it can have twice the rows, and still cost less.
const FOLDS_OF_A_SAMPLE: usize = 3;
const MOST_TEST_ROWS_OF_A_SAMPLE: usize = 20_000;
/// A smaller sample says little about all the rows.
const FEWEST_ROWS: usize = 500;
const FEWEST_ROWS_PER_CLASS: usize = 20;

/// The parts of progress that [`compare`] makes, unless the recipe turns the baselines off.
pub const PARTS: usize = 3;

/// The trivial baseline, the linear model, the forest and boosting, each compared with KNN.
pub fn compare(correction: &BiasCorrection) -> Vec<Baseline> {
    use BaselineModel::*;
    let tuning = correction.comparison.tuning;
    let trivial = match tuning.target().task() {
        Task::Classification => Majority,
        Task::Regression if tuning.metric().prefers_median() => Median,
        Task::Regression => Mean,
    };
    let mut all = vec![on_same_folds(correction, trivial, &|_| {})];
    if tuning.recipe.baselines == Some(false) {
        return all;
    }
    let rows = tuning.split.train.len();
    let classes = tuning.target().classes();
    let columns = problem::width(&tuning.dataset.features, &tuning.some_of(&tuning.split.train, 10_000, "width"));
    let sparse = tuning.dataset.features.columns.iter().filter(|column| column.is_sparse());
    let entries = sparse.map(|column| column.width().max(1)).sum();
    let useful = rows.min(FEWEST_ROWS).max(FEWEST_ROWS_PER_CLASS * classes);
    let (budget, help) = match tuning.recipe.baselines {
        Some(_) => (LARGE_BUDGET, ""),
        None => (BUDGET, "; to allow more time, set evaluate.baselines = true"),
    };
    let advance = &|fraction| tuning.progress.advance_part(fraction);
    all.extend(parallel::map([Linear, Forest, Boosting], |model| {
        // Each target has a model of its own.
        let affordable = budget
            / tuning.target().columns.len()
            / match (model, entries) {
                (_, 0) => cost_per_row(model, columns, classes),
                (Linear, _) => cost_of_svm(entries + columns, classes),
                _ => cost_per_row(model, columns + outputs(classes), classes) + 2 * cost_of_svm(entries, classes),
            };
        let scored = match 2 * affordable {
            _ if rows <= affordable => Some(on_same_folds(correction, model, advance)),
            sample if sample < useful => None,
            sample => on_a_sample(tuning, model, sample, advance),
        };
        let reason = || format!("too slow for so many columns, classes or targets on any useful sample{help}");
        scored.unwrap_or_else(|| Baseline { skipped: Some(reason()), ..unscored(model) })
    }));
    // Beating another model shows nothing where a constant does as well as KNN.
    if all[0].standing != Some(Standing::Better) {
        for baseline in &mut all {
            baseline.standing = baseline.standing.filter(|&standing| standing != Standing::Better);
        }
    }
    all
}

/// The time that a row takes, in that of one column of it in boosting.
fn cost_per_row(model: BaselineModel, columns: usize, classes: usize) -> usize {
    let outputs = outputs(classes);
    match model {
        BaselineModel::Linear => (columns + 30) * (outputs + 1) / 8,
        BaselineModel::Forest if classes > 0 => {
            2 * columns.isqrt().max(1) * (classes.min(9) + 3) / 3 + (columns + classes) / 4
        }
        _ => columns.max(8) * outputs,
    }
}

/// The same for a linear SVM on rows of so many entries.
fn cost_of_svm(entries: usize, classes: usize) -> usize {
    (entries * (outputs(classes) + 30)).div_ceil(400)
}

fn unscored(model: BaselineModel) -> Baseline {
    Baseline {
        model,
        metrics: Scores::new(),
        test: Scores::new(),
        knn_better_by: None,
        standing: None,
        sampled_to: None,
        sample_folds: None,
        knn_score: None,
        skipped: None,
        failed: None,
    }
}

/// The comparison on some training rows, on which KNN chooses its K anew. `None` if they leave a fold empty.
fn on_a_sample(tuning: &TuningRun, model: BaselineModel, rows: usize, advance: Advance) -> Option<Baseline> {
    let positions = tuning.random("baseline rows").subset(tuning.split.train.len(), rows);
    let merged = few_folds(tuning, tuning.split.folds.as_ref()?, FOLDS_OF_A_SAMPLE);
    let folds = Folds { repeats: vec![gather(&merged.repeats[0], &positions)], ..merged };
    (0..folds.count as u32).all(|fold| folds.repeats[0].contains(&fold)).then_some(())?;
    let test = tuning.some_of(&tuning.split.test, MOST_TEST_ROWS_OF_A_SAMPLE, "baseline test rows");
    let split = &Split { train: gather(&tuning.split.train, &positions), test, folds: Some(folds.clone()) };
    let sampled = TuningRun { about: tuning.about.clone(), split, progress: &Silent, ..*tuning };

    let most = folds.fewest_train_rows();
    let at_k = |candidate: usize| Settings { k: tuning.tuned.k(candidate).min(most), ..tuning.chosen().clone() };
    let mut curve: Vec<Settings> = tuning.tuned.curve().into_iter().map(at_k).collect();
    curve.dedup();
    let space = SearchSpace::new(curve, tuning.metrics, tuning.tuned.selector.selection_metric);
    let (tuned, store) = &sampled.validation(&folds).tune_and_keep(&space, tuning.recipe.rule).ok()?;
    let knn_score = defined(tuned.score(tuned.chosen, tuning.metric()));
    let sampled = TuningRun { about: tuning.about.clone(), tuned, store, ..sampled };
    let baseline = on_same_folds(&BiasCorrection::new(&Comparison::new(&sampled)?), model, advance);
    Some(Baseline {
        sampled_to: Some(positions.len()),
        sample_folds: Some(folds.validated().len()),
        knn_score,
        ..baseline
    })
}

fn on_same_folds(correction: &BiasCorrection, model: BaselineModel, advance: Advance) -> Baseline {
    let Comparison { tuning, out_of_fold, .. } = correction.comparison;
    let Split { train, test, .. } = tuning.split;
    let (validated, tested) = parallel::join(
        || {
            cross_validate(
                tuning,
                &few_folds(tuning, &out_of_fold.folds, USUAL_FOLDS),
                &out_of_fold.validated,
                model,
                advance,
            )
        },
        || (!test.is_empty()).then(|| variants::predict(tuning, model, train, test)),
    );
    let rows = gather(train, &out_of_fold.validated);
    let index = |position: &u32| out_of_fold.validated.partition_point(|other| other < position);
    let scorer = |predictions: &Predictions| {
        let compared = collect(out_of_fold.positions.iter().map(|position| (predictions, index(position))));
        correction.comparison.scorer(tuning.metric(), &[compared], tuning.loss(&rows, predictions))
    };
    let scorers = parallel::map(&validated, scorer);
    let best = best_variant(&scorers, |scorer| scorer.loss);
    let knn_better_by = correction.knn_better_by(&scorers);
    Baseline {
        metrics: tuning.scores(&rows, &validated[best]),
        test: tested.map(|variants| tuning.scores(test, &variants[best])).unwrap_or_default(),
        knn_better_by,
        standing: knn_better_by.map(|Interval { low, high, .. }| match (low > 0.0, high < 0.0) {
            (true, _) => Standing::Better,
            (_, true) => Standing::Worse,
            _ => Standing::Level,
        }),
        ..unscored(model)
    }
}

/// For each variant of the model, a prediction for the training row at each `scored` position.
fn cross_validate(
    tuning: &TuningRun,
    folds: &Folds,
    scored: &[u32],
    model: BaselineModel,
    advance: Advance,
) -> Vec<Predictions> {
    // Holding out a fold tips evenly matched classes against that very fold, which would make this too easy to beat.
    if model == BaselineModel::Majority && folds.kind != FoldKind::TimeSeries {
        return variants::predict(tuning, model, &tuning.split.train, &gather(&tuning.split.train, scored));
    }
    let predict = |fold: u32| {
        let is_in_fold = |&position: &u32| folds.repeats[0][position as usize] == fold;
        let positions: Vec<u32> = scored.iter().copied().filter(is_in_fold).collect();
        let [train, queries] = [folds.train(0, fold), positions].map(|it| gather(&tuning.split.train, &it));
        let variants = variants::predict(tuning, model, &train, &queries);
        advance(1.0 / folds.count as f64);
        variants
    };
    let parts = parallel::map(folds.validated(), predict);
    let in_order = |variant: usize| {
        let mut taken = vec![0; parts.len()];
        collect(gather(&folds.repeats[0], scored).into_iter().map(|fold| {
            let part = (fold - folds.validated().start) as usize;
            taken[part] += 1;
            (&parts[part][variant], taken[part] - 1)
        }))
    };
    (0..parts[0].len()).map(in_order).collect()
}
