use super::*;
use crate::{Values, basics::Random};

/// Whole numbers are held as bytes. Scaled exactly out of that range they are bulky, by the unit tests' measure.
#[test]
fn a_bulky_model_gives_the_evidence_of_one_that_is_kept() {
    let evidence = |scale: f64, test: f64| {
        let mut random = Random::new(0, "bulky");
        let mut column = |j: usize| {
            let cell = |row: usize| (random.below(60) + row % 2 * 8) as f64 * scale;
            (format!("x{j}"), Values::Numbers((0..200).map(cell).collect()))
        };
        let features: Vec<_> = (0..24).map(&mut column).collect();
        let target = ("y".to_owned(), Values::Texts((0..200).map(|row| ["a", "b"][row % 2]).collect()));
        let mut recipe = Recipe { baselines: Some(false), ..Recipe::default() };
        (recipe.grid.k, recipe.plan.repeats, recipe.plan.test) = (vec![1, 5], Some(1), test);
        let results = tune_dataset(Dataset::from_columns(features, target, None).unwrap(), recipe).unwrap().results;
        let mistakes: Vec<_> = results.mistakes.iter().map(|it| (it.row, it.neighbors[0].row)).collect();
        assert!(!mistakes.is_empty() && results.importance.is_some() && results.learning_curve.is_some());
        (results.curve, results.test, results.importance, results.learning_curve, results.findings, mistakes)
    };
    for test in [0.0, 0.2] {
        assert_eq!(evidence(1.0, test), evidence(0.5f64.powi(200), test));
    }
}
