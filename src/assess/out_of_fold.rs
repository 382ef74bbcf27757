//! The out-of-fold predictions that comparisons rest on: of every row, or of a sample on large data.

use super::{
    Predicted, TuningRun,
    stats::{Bootstrap, ResampledScorer},
};
use crate::{
    assess::results::{Heuristic, Source},
    data::{
        sample::{Predictions, gather},
        split::{Constraint, Folds},
    },
    knn::settings::Settings,
    tune::metrics::Metric,
};

const MOST_ROWS: usize = 20_000;
const FEWEST_ROWS: usize = 500;
/// The neighbours to find for the rule of thumb whose K grows with the rows.
const MOST_NEIGHBORS: usize = 2_500_000;
/// The predictions to hold at once. One with probabilities counts as several.
const MOST_PREDICTIONS: usize = 4_000_000;

/// Some cross-validated rows, and what the chosen settings predicted for them at each K.
pub struct OutOfFold<'a> {
    pub tuning: &'a TuningRun<'a>,
    /// The run's folds, with as many repeats as can be held.
    pub folds: Folds,
    /// Every position that is in a validated fold.
    pub validated: Vec<u32>,
    /// Those that are compared.
    pub positions: Vec<u32>,
    /// Their rows.
    pub rows: Vec<u32>,
    pub bootstrap: Bootstrap<'a>,
    /// Each candidate of [`TuningRun::family`], with its predictions in each repeat.
    pub family: Vec<(usize, Vec<Predictions>)>,
    /// Each rule of thumb, with its K and predictions.
    pub heuristics: Vec<(Heuristic, usize, Vec<Predictions>)>,
}

impl<'a> OutOfFold<'a> {
    /// `None` without cross-validation.
    pub fn new(tuning: &'a TuningRun<'a>, with_heuristics: bool) -> Option<Self> {
        let all = tuning.split.folds.as_ref()?;
        let validated = validated_positions(all);
        let family = tuning.family();
        let room = most_predictions(tuning) / (family.len() + 2);
        let root = (tuning.split.train.len() as f64).sqrt().round() as usize;
        let most = tuning.affordable_rows(4).min(room).min(MOST_NEIGHBORS / root).clamp(FEWEST_ROWS, MOST_ROWS);
        let positions = tuning.some_of(&validated, most, "compared rows");
        let repeats = all.repeats[..(room / positions.len()).clamp(1, all.repeats.len())].to_vec();
        let folds = Folds { kind: all.kind, count: all.count, repeats };
        let rows = gather(&tuning.split.train, &positions);
        let bootstrap =
            Bootstrap::new(tuning.target(), &rows, tuning.constraint(), &mut tuning.random("out-of-fold resamples"));
        let mut this =
            Self { tuning, folds, validated, positions, rows, bootstrap, family: vec![], heuristics: vec![] };

        let most_k = if with_heuristics { all.fewest_train_rows() } else { 0 };
        let heuristics: Vec<_> =
            [(Heuristic::Five, 5), (Heuristic::SquareRoot, root)].into_iter().filter(|t| t.1 <= most_k).collect();
        let ks = family.iter().map(|&i| tuning.tuned.candidates[i].settings.k).chain(heuristics.iter().map(|t| t.1));
        let settings: Vec<Settings> = ks.map(|k| Settings { k, ..tuning.chosen().clone() }).collect();
        let mut predictions = this.predict(&settings).into_iter();
        this.family = family.into_iter().zip(&mut predictions).collect();
        this.heuristics =
            heuristics.into_iter().zip(predictions).map(|((rule, k), predicted)| (rule, k, predicted)).collect();
        Some(this)
    }

    /// For each candidate, its predictions in each repeat.
    pub fn predict(&self, candidates: &[Settings]) -> Vec<Vec<Predictions>> {
        let validation = self.tuning.validation(&self.folds);
        let mut by_candidate = vec![Vec::new(); candidates.len()];
        for repeat in validation.out_of_fold(candidates, &self.positions, self.tuning.needs_probabilities()) {
            by_candidate.iter_mut().zip(repeat).for_each(|(repeats, predictions)| repeats.push(predictions));
        }
        by_candidate
    }

    /// How many candidates [`OutOfFold::predict`] should be given at once.
    pub fn batch_size(&self) -> usize {
        (2 * most_predictions(self.tuning) / (self.rows.len() * self.folds.repeats.len())).max(1)
    }

    /// The chosen candidate's predictions in each repeat.
    pub fn chosen(&self) -> &[Predictions] {
        let found = self.family.iter().find(|member| member.0 == self.tuning.tuned.chosen);
        &found.expect("the chosen candidate is in its own family").1
    }

    /// A model whose loss on all the cross-validated rows is `loss`, from its predictions for those compared.
    pub fn scorer(&self, metric: Metric, repeats: &[Predictions], loss: f64) -> ResampledScorer {
        self.bootstrap.scorer(metric, repeats).rescaled(loss, self.shrink())
    }

    /// The number of rows whose sampling error an [`OutOfFold::scorer`] has.
    pub fn effective_rows(&self) -> usize {
        // More rows of the same groups or times need not make a score any more precise.
        if matches!(self.tuning.constraint(), Constraint::None) { self.validated.len() } else { self.rows.len() }
    }

    /// The standard error of a score on those rows, as a fraction of that on the compared ones.
    pub fn shrink(&self) -> f64 {
        (self.rows.len() as f64 / self.effective_rows() as f64).sqrt()
    }

    /// The chosen candidate's predictions for every cross-validated row, in the first repeat and with probabilities.
    pub fn of_every_row(&self) -> Predicted {
        let folds = Folds { repeats: self.folds.repeats[..1].to_vec(), ..self.folds };
        let chosen = std::slice::from_ref(self.tuning.chosen());
        let predictions = self.tuning.validation(&folds).out_of_fold(chosen, &self.validated, true).remove(0).remove(0);
        Predicted { source: Source::OutOfFold, rows: gather(&self.tuning.split.train, &self.validated), predictions }
    }
}

/// The positions whose fold is scored.
fn validated_positions(folds: &Folds) -> Vec<u32> {
    let scored = folds.validated();
    (0..).zip(&folds.repeats[0]).filter(|(_, fold)| scored.contains(fold)).map(|(position, _)| position).collect()
}

fn most_predictions(tuning: &TuningRun) -> usize {
    MOST_PREDICTIONS / if tuning.needs_probabilities() { 2 * tuning.target().classes().min(8) } else { 1 }
}
