//! Cross-validation gives the predictions and scores of refitting everything for every fold and every K.

use ksweep::{
    basics::{Random, Silent},
    knn::Knn,
    sample::{Column, Features, Predictions, Sample, Target, TargetColumn, gather},
    settings::{Distance, Grid, Named, Scaling, Settings, Ties, VoteTies, Weights},
    split::{FoldKind, Folds},
    tune::{Candidate, Validation, metrics::Metric},
};

use super::{
    awkward::{self, Shape, on_threads},
    plain,
};

pub struct Problem {
    pub features: Features,
    pub target: Target,
    /// Every fifth row is left out, as test rows would be.
    pub rows: Vec<u32>,
    pub folds: Folds,
    pub metrics: Vec<Metric>,
}

impl Problem {
    pub fn new(shape: Shape, all_rows: usize, classes: usize, kind: FoldKind) -> Self {
        let random = &mut Random::new(classes as u64, &format!("{shape:?}"));
        let rows: Vec<u32> = (0..all_rows as u32).filter(|row| row % 5 != 2).collect();
        let target = awkward::target(classes, all_rows, random);
        let metrics = Metric::NAMES.iter().map(|name| name.parse::<Metric>().unwrap());
        Self {
            features: awkward::features(shape, all_rows, 5, random),
            folds: awkward::folds(kind, rows.len(), random),
            metrics: metrics.filter(|metric| metric.task() == target.task()).collect(),
            target,
            rows,
        }
    }

    pub fn validation(&self) -> Validation<'_> {
        let sample = Sample { features: &self.features, target: &self.target, rows: &self.rows };
        Validation {
            sample,
            folds: &self.folds,
            metrics: &self.metrics,
            seed: 0,
            preprocessors: Box::leak(Box::default()),
            progress: &Silent,
            work: None,
        }
    }

    /// The rows of these folds of a repeat, and each candidate's predictions for them.
    fn by_the_book(
        &self,
        repeat: usize,
        folds: impl Iterator<Item = u32>,
        candidates: &[Settings],
    ) -> (Vec<u32>, Vec<Predictions>) {
        let (mut queries, mut predictions) = (Vec::new(), vec![Predictions::default(); candidates.len()]);
        for fold in folds {
            let [train, held_out] =
                [self.folds.train(repeat, fold), self.folds.validation(repeat, fold)].map(|p| gather(&self.rows, &p));
            plain::predict(&self.features, &self.target, &train, &held_out, candidates, &mut predictions);
            queries.extend(held_out);
        }
        (queries, predictions)
    }

    fn check(&self, candidates: &[Settings], what: &str) {
        let scored = self.validation().score(candidates).unwrap();
        let repeats = 0..self.folds.repeats.len();
        let pooled: Vec<_> =
            repeats.clone().map(|repeat| self.by_the_book(repeat, self.folds.validated(), candidates)).collect();
        let has_fold_scores = self.folds.kind != FoldKind::LeaveOneOut;
        let folds = repeats
            .flat_map(|repeat| self.folds.validated().filter(|_| has_fold_scores).map(move |fold| (repeat, fold)));
        let by_fold: Vec<_> =
            folds.map(|(repeat, fold)| self.by_the_book(repeat, [fold].into_iter(), candidates)).collect();
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
        for (c, candidate) in scored.iter().enumerate() {
            for (metric, found) in self.metrics.iter().zip(&candidate.scores) {
                let what = format!("{what}: {metric} of {:?}", candidate.settings);
                let score =
                    |(rows, all): &(Vec<u32>, Vec<Predictions>)| metric.score(&self.target, rows, &all[c], None);
                assert_close(found.score, mean(&pooled.iter().map(score).collect::<Vec<_>>()), &what);
                if has_fold_scores {
                    let values: Vec<f64> = by_fold.iter().map(score).collect();
                    let count = self.folds.validated().len();
                    let error = |v: &[f64]| {
                        (v.iter().map(|x| (x - mean(v)).powi(2)).sum::<f64>() / (count * (count - 1)) as f64).sqrt()
                    };
                    assert_close(found.fold_mean, mean(&values), &what);
                    assert_close(found.se, mean(&values.chunks(count).map(error).collect::<Vec<_>>()), &what);
                }
            }
        }
    }
}

fn assert_close(found: f64, expected: f64, what: &str) {
    assert!((found - expected).abs() <= 1e-8 * expected.abs().max(1.0), "{what}: {found} is not {expected}");
}

pub fn grid(scaling: Scaling, distance: Distance) -> Grid {
    let (scaling, distance, weights) = (vec![scaling], vec![distance], vec![Weights::Uniform, Weights::Distance]);
    Grid { k: vec![1, 2, 3, 6, 13], scaling, distance, weights, ..Grid::default() }
}

/// Equal if they print alike, which tells every bit and lets NaN equal NaN.
pub fn bits(candidates: &[Candidate]) -> String {
    format!("{candidates:?}")
}

#[test]
fn scores_are_those_of_refitting_everything() {
    use Distance::*;
    use Shape::*;
    let shapes = [Noise, Grid, Copies, Magnitudes, Outliers, RareValues, Missing, Mixed, Categories];
    let scalings = [Scaling::ZScore, Scaling::MinMax, Scaling::Robust, Scaling::None];
    let mut random = Random::new(0, "settings");
    for (i, (shape, scaling)) in shapes.iter().flat_map(|&shape| scalings.map(|scaling| (shape, scaling))).enumerate() {
        for classes in [0, 2 + i % 3] {
            let kind = [FoldKind::KFold, FoldKind::LeaveOneOut, FoldKind::TimeSeries][(i + classes) % 3];
            // Centring leaves rounding noise in cells that should be 0, and their cosine is anyone's guess.
            let choices =
                if matches!(shape, Grid | Copies | Magnitudes) && i % 4 < 3 || shape == Magnitudes { 4 } else { 5 };
            let mut grid =
                grid(scaling, [Euclidean, Manhattan, Chebyshev, Minkowski(1.5), Cosine][random.below(choices)]);
            if random.below(3) == 0 {
                (grid.ties, grid.vote_ties) = (Ties::RowOrder, VoteTies::FirstLabel);
            }
            Problem::new(shape, 110, classes, kind).check(&grid.candidates(0), &format!("{shape:?}, {kind:?}"));
        }
    }
}

#[test]
fn tie_groups_vote_as_their_rows_do() {
    use Distance::*;
    use FoldKind::*;
    let cases = [(0, KFold, Euclidean), (3, KFold, Chebyshev), (0, TimeSeries, Cosine), (2, LeaveOneOut, Manhattan)];
    for (i, (classes, kind, distance)) in cases.into_iter().enumerate() {
        // Only the larger size has a frequent value.
        let problem = Problem::new(Shape::Infrequent, if i == 0 { 700 } else { 220 }, classes, kind);
        for ties in [Ties::Share, Ties::RowOrder].into_iter().take(1 + i % 2) {
            let grid = Grid { k: vec![2, 30], ties, ..grid(Scaling::None, distance) };
            problem.check(&grid.candidates(0), &format!("{kind:?}, {distance:?}"));
        }
    }
}

#[test]
fn cosines_of_scaled_rows_are_those_of_refitting_everything() {
    let scalings = [Scaling::ZScore, Scaling::MinMax, Scaling::Robust, Scaling::None];
    for (i, shape) in [Shape::Noise, Shape::Outliers, Shape::Missing, Shape::Mixed].into_iter().enumerate() {
        for (j, scaling) in scalings.into_iter().enumerate() {
            let kind = [FoldKind::KFold, FoldKind::LeaveOneOut][(i + j) % 2];
            let candidates = grid(scaling, Distance::Cosine).candidates(0);
            Problem::new(shape, 130, 0, kind).check(&candidates, &format!("{shape:?}, {kind:?}"));
        }
    }
}

/// A row at its fold's very centre has no direction, and rounding in the fold's sums must not give it one.
#[test]
fn a_row_at_the_centre_is_at_1_from_every_other() {
    let mut problem = Problem::new(Shape::Noise, 51, 0, FoldKind::LeaveOneOut);
    // The 41 training rows lie evenly around the last of them.
    let column = |step: usize| {
        let mut values = vec![0.0; 51];
        for (i, pair) in problem.rows.chunks(2).enumerate() {
            let away = if pair.len() == 2 { (i * step % 23 + 1) as f64 } else { 0.0 };
            pair.iter().zip([away, -away]).for_each(|(&row, away)| values[row as usize] = 7.0 + away);
        }
        Column::Numbers(values)
    };
    problem.features.columns = [1, 5, 7].map(column).into();
    problem.check(&grid(Scaling::ZScore, Distance::Cosine).candidates(0), "centred");
}

#[test]
fn winners_alone_are_found_as_when_shares_are_counted() {
    for (shape, classes) in [(Shape::Noise, 2), (Shape::Grid, 3), (Shape::NearTies, 2), (Shape::Copies, 4)] {
        let problem = Problem::new(shape, 400, classes, FoldKind::KFold);
        let candidates = Grid { k: (1..60).collect(), ..grid(Scaling::None, Distance::Manhattan) }.candidates(0);
        let positions: Vec<u32> = (0..problem.rows.len() as u32).collect();
        let [quick, full] = [false, true]
            .map(|probabilities| problem.validation().out_of_fold(&candidates, &positions, probabilities).concat());
        assert!(quick.iter().zip(&full).all(|(quick, full)| quick.values == full.values), "{shape:?}");
    }
}

#[test]
fn a_fitted_model_predicts_by_the_book_under_cosine_with_categories() {
    let mut problem = Problem::new(Shape::Mixed, 700, 0, FoldKind::KFold);
    let queries: Vec<u32> = (2..700).step_by(5).collect();
    assert_cosines_by_the_book(&problem, &queries);

    // A category counts for less in a row that is far longer than any training row.
    let length = |row: u32| if queries.contains(&row) { 1000.0 } else { 1.0 };
    let around = |f: fn(f64) -> f64| Column::Numbers((0..700).map(|row| length(row) * f(row.into())).collect());
    let categories = Column::Categories((0..700).map(|row| row % 9).collect());
    problem.features.columns = vec![around(f64::sin), around(f64::cos), categories];
    assert_cosines_by_the_book(&problem, &queries);
}

fn assert_cosines_by_the_book(problem: &Problem, queries: &[u32]) {
    let candidates = grid(Scaling::ZScore, Distance::Cosine).candidates(0);
    let mut expected = vec![Predictions::default(); candidates.len()];
    plain::predict(&problem.features, &problem.target, &problem.rows, queries, &candidates, &mut expected);
    for (settings, expected) in candidates.iter().zip(expected) {
        let found = Knn::fit(problem.validation().sample, settings, 0).predict(&problem.features, queries);
        found.values.iter().zip(expected.values).for_each(|(&found, expected)| assert_close(found, expected, "cosine"));
    }
}

#[test]
fn no_rows_get_no_predictions() {
    let problem = Problem::new(Shape::Mixed, 50, 2, FoldKind::KFold);
    let knn = Knn::fit(problem.validation().sample, &Settings::new(3), 0);
    assert_eq!(knn.predict(&problem.features, &[]), Predictions::default());
}

#[test]
fn threads_change_no_bit() {
    for (shape, classes, kind) in [(Shape::Missing, 0, FoldKind::KFold), (Shape::Grid, 3, FoldKind::LeaveOneOut)] {
        let problem = Problem::new(shape, 2500, classes, kind);
        let candidates = grid(Scaling::ZScore, Distance::Euclidean).candidates(0);
        let [one, five] =
            [1, 5].map(|threads| on_threads(threads, || bits(&problem.validation().score(&candidates).unwrap())));
        assert_eq!(one, five);
    }
}

#[test]
fn changing_the_test_rows_changes_no_score() {
    let mut problem = Problem::new(Shape::Missing, 200, 0, FoldKind::KFold);
    let scaling = vec![Scaling::ZScore, Scaling::MinMax, Scaling::Robust];
    let candidates =
        Grid { scaling, distance: vec![Distance::Euclidean, Distance::Cosine], ..Grid::default() }.candidates(20);
    let before = bits(&problem.validation().score(&candidates).unwrap());
    let numbers = problem
        .features
        .columns
        .iter_mut()
        .filter_map(|c| if let Column::Numbers(values) = c { Some(values) } else { None });
    let TargetColumn::Values(targets) = &mut problem.target.columns[0] else { unreachable!() };
    numbers.chain([targets]).for_each(|values| values.iter_mut().skip(2).step_by(5).for_each(|x| *x = 1e9));
    assert_eq!(bits(&problem.validation().score(&candidates).unwrap()), before);
}

#[test]
fn leave_one_out_has_the_standard_error_of_a_mean() {
    let mut problem = Problem::new(Shape::Noise, 2500, 2, FoldKind::LeaveOneOut);
    problem.metrics = vec![Metric::Accuracy];
    let score = problem.validation().score(&[Settings::new(5)]).unwrap()[0].scores[0];
    let expected = (score.score * (1.0 - score.score) / problem.rows.len() as f64).sqrt();
    assert!((score.se / expected - 1.0).abs() < 0.2, "{} is not near {expected}", score.se);
    assert_eq!(score.fold_mean, score.score);
}
