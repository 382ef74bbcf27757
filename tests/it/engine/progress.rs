//! Each step that searches tells how long it is, and gets to its end.

use ksweep::{
    Dataset, Recipe, Run, Values,
    basics::Random,
    settings::{Distance, Scaling},
    split::FoldKind,
    tune::Validation,
};

use super::{
    awkward::Shape,
    scores::{Problem, grid},
};
use crate::common::Steps;

#[test]
fn every_long_step_of_a_run_reaches_its_total() {
    let mut random = Random::new(0, "progress");
    let mut column = |name: &str| (name.to_owned(), Values::Numbers((0..400).map(|_| random.normal()).collect()));
    let dataset = Dataset::from_columns(vec![column("a"), column("b")], column("y"), None).unwrap();
    let steps = Steps::default();
    Run::prepare_dataset(dataset, Recipe::default(), &steps).unwrap().complete().unwrap();
    let finished = steps.finished().join("; ");
    for step in ["Cross-validating", "baselines", "test rows", "inspecting", "suspect"] {
        assert!(finished.contains(step), "{step} is not among {finished}");
    }
    // The search kept its predictions, and both rules of thumb are among its K.
    assert!(!finished.contains("out of fold"), "{finished}");
}

#[test]
fn so_does_a_search_that_fits_each_fold_on_its_own() {
    let (problem, steps) = (Problem::new(Shape::Noise, 140, 0, FoldKind::LeaveOneOut), Steps::default());
    let validation = Validation { progress: &steps, ..problem.validation() };
    validation.score(&grid(Scaling::Rank, Distance::Euclidean).candidates(0)).unwrap();
    assert_eq!(steps.finished(), ["Cross-validating"]);
}
