//! A run on folds that the caller drew.

use std::mem::replace;

use super::Run;
use crate::{
    basics::{Progress, Result},
    dataset::Dataset,
    experiment::Recipe,
    settings::Grid,
    split::{Constraint, FoldCount, FoldKind, Folds, Plan, Split, SplitInput},
};

impl<'a> Run<'a> {
    /// Like [`Run::prepare_dataset`], with no test rows and with these folds, which must cover every row.
    pub(crate) fn prepare_folds(
        mut dataset: Dataset,
        mut recipe: Recipe,
        folds: Folds,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let first = &folds.repeats[0];
        if folds.kind == FoldKind::TimeSeries {
            // Within a fold, the order of the rows is taken for that of time.
            let time = |(row, &fold): (usize, &u32)| f64::from(fold) * first.len() as f64 + row as f64;
            dataset.times = Some(first.iter().enumerate().map(time).collect());
        } else {
            dataset.folds = Some(first.clone());
        }
        // The grid is checked against the given folds, and so not before they are in place.
        let grid = replace(&mut recipe.grid, Grid { k: vec![1], ..Grid::default() });
        recipe.plan = Plan { test: 0.0, folds: FoldCount::None, ..recipe.plan };
        let mut run = Self::prepare_dataset(dataset, recipe, progress)?;
        let constraint = run.dataset.groups.as_deref().map_or(Constraint::None, Constraint::Groups);
        for repeat in &folds.repeats {
            let folds = Some(Folds { repeats: vec![repeat.clone()], ..folds });
            let rows = SplitInput { constraint, given_folds: Some(repeat), ..SplitInput::default() };
            Split { folds, ..run.split.clone() }
                .check_given(&rows, &run.dataset.row_numbers)
                .map_err(|error| error.help("use a splitter that keeps groups whole, or a number of folds"))?;
        }
        let plan = Plan { folds: FoldCount::Usual, ..run.recipe.plan };
        (run.recipe, run.split.folds) = (Recipe { grid, plan, ..run.recipe }.checked()?, Some(folds));
        run.recipe.check_after_split(&run.dataset, &run.split)?;
        Ok(run)
    }
}
