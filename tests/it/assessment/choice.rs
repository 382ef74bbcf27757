//! One rule chooses, and all that is said of the choice agrees with it.

use ksweep::{
    Dataset, Metric, Results, Values,
    basics::{Random, Silent},
    sample::Sample,
    settings::{Distance, Grid, Rule},
    split::{Plan, SplitInput},
    tune::Validation,
};

use super::{assess, table};
use crate::common::classification_csv;

const WIDE: &str = "cv = { folds = 5, repeats = 1 }\nsearch = { preset = 'wide', projection = 'none' }";

/// Many small classes in noisy pairs. One neighbour is most often right, and several give the better probabilities.
fn pairs_csv(seed: u64) -> String {
    let mut centre = [0.0; 2];
    table("a,b,y", 480, seed, |row, r| {
        if row % 2 == 0 {
            centre = [r.uniform(), r.uniform()];
        }
        format!("{},{},c{}", centre[0] + r.normal() / 70.0, centre[1] + r.normal() / 70.0, row / 2 % 20)
    })
}

fn accuracy(results: &Results, candidate: usize) -> (f64, f64) {
    let score = results.candidates[candidate].cv[&Metric::Accuracy];
    (score.score.unwrap(), score.se.unwrap())
}

#[test]
fn the_wide_search_is_not_clearly_worse_than_plain_knn_on_the_first_metric() {
    let results = assess(&pairs_csv(0), WIDE);
    let brier = |&candidate: &usize| results.candidates[candidate].cv[&Metric::Brier].score.unwrap();
    let by_brier = (0..results.candidates.len()).min_by(|a, b| brier(a).total_cmp(&brier(b))).unwrap();
    let (nearest, se) = accuracy(&results, 0);
    assert!(accuracy(&results, by_brier).0 < nearest - 2.0 * se, "the Brier score alone must mislead here");
    assert!(accuracy(&results, results.chosen_candidate).0 >= nearest - se);
}

#[test]
fn the_chosen_k_is_a_good_k_and_ranks_first() {
    for seed in 0..3 {
        for csv in [pairs_csv(seed), classification_csv(150, 3, 3, seed)] {
            for lines in
                [WIDE.to_owned(), format!("{WIDE}\nevaluate.rule = 'one-se'"), "evaluate.rule = 'one-se'".into()]
            {
                let results = assess(&csv, &lines);
                let curve = results.curve.as_ref().unwrap();
                let chosen = curve.points.iter().find(|point| point.k == results.chosen.k).unwrap();
                assert!(chosen.against_best.as_good && chosen.wins > 0.0, "{lines}: {chosen:?}");
                assert!((curve.good_range[0]..=curve.good_range[1]).contains(&chosen.k));
                assert_eq!(results.candidates[results.chosen_candidate].rank, 1);
            }
        }
    }
}

#[test]
fn the_predictions_that_the_search_keeps_are_those_of_a_search_of_their_own() {
    let mut random = Random::new(0, "kept");
    // So many rows that only a sample is kept, and so coarse that many are equal.
    let rows = 21_000;
    let mut column =
        |j: usize| (format!("x{j}"), Values::Numbers((0..rows).map(|_| random.below(90) as f64).collect()));
    let target = ("y".to_owned(), Values::Texts((0..rows).map(|row| ["a", "b", "c"][row * row % 7 % 3]).collect()));
    let Dataset { features, target, .. } = &Dataset::from_columns(vec![column(0), column(1)], target, None).unwrap();
    let plan = Plan { test: 0.0, repeats: Some(2), ..Plan::default() };
    let split = plan.split(&SplitInput { count: rows, ..SplitInput::default() }, 0).unwrap();
    let validation = Validation {
        sample: Sample { features, target, rows: &split.train },
        folds: split.folds.as_ref().unwrap(),
        metrics: &[Metric::Brier],
        seed: 0,
        preprocessors: &Default::default(),
        progress: &Silent,
        work: None,
    };
    let distance = vec![Distance::Euclidean, Distance::Manhattan];
    let grid = Grid { k: vec![1, 4], distance, ..Grid::default() };
    let space = validation.space(&grid);
    let kept = validation.tune_and_keep(&space, Rule::Best).unwrap().1.out_of_fold.unwrap();
    assert!(kept.is_sampled() && kept.folds.repeats.len() == 2);
    for (candidate, searched) in kept.predict(&validation, &space.candidates).iter().enumerate() {
        assert!(kept.of(candidate) == searched, "candidate {candidate}");
    }
}
