//! Rows that are copies of each other, and so are scored against themselves.

use super::{Inputs, Warning};
use crate::{
    assess::TuningRun,
    sample::{Column, Features, Target},
    split::{Constraint, FoldCount, Plan, SplitInput, copy_groups},
    wording::{count, name, percent},
};

/// The share of the distinct rows that must have a copy.
const LEAST_SHARE: f64 = 0.02;
/// Fewer copies than this share of the rows are reported only if they hide `LEAST_LOSS` of the loss.
const LARGE_SHARE: f64 = 0.08;
const LEAST_LOSS: f64 = 0.05;

pub fn duplicate_rows(inputs: &Inputs) -> Option<Warning> {
    let tuning = inputs.tuning;
    let (features, rows) = (&tuning.dataset.features, tuning.dataset.features.rows());
    let copies = copy_groups(features, tuning.target());
    let found = DuplicateCounts::of(&copies, tuning.groups);
    if found.copied < 3 || (found.copied as f64) < LEAST_SHARE * found.distinct as f64 || is_chance(tuning, &found) {
        return None;
    }
    let metric = tuning.metric();
    let (share, scores) = (1.0 - found.distinct as f64 / rows as f64, scores_apart_and_together(inputs, &copies));
    let harmless = |[apart, together]: [f64; 2]| metric.loss(apart) >= (1.0 - LEAST_LOSS) * metric.loss(together);
    if share < LARGE_SHARE && scores.is_some_and(harmless) {
        return None;
    }
    let effect = scores.map_or(String::new(), |scores| {
        let [apart, together] = inputs.written(scores);
        format!(" With copies held out together, cross-validated {} is {together}, against {apart}.", name(metric))
    });
    let free = matches!(tuning.constraint(), Constraint::None) && tuning.dataset.folds.is_none();
    Some(Warning {
        message: format!(
            "{} of {} rows ({}) repeat an earlier row in every feature and the target. A row that is held out can \
             find its own copy as a neighbour, which inflates the score and favours a small K.{effect}",
            count(rows - found.distinct),
            count(rows),
            percent(share),
        ),
        advice: match free {
            true => "Unless new rows will repeat these ones too, keep copies on one side of every split.",
            false => "Remove the copies from the file. If new rows will repeat these ones too, mute this.",
        },
        fix: free.then(|| "split.duplicates = \"together\"".to_owned()),
    })
}

struct DuplicateCounts {
    distinct: usize,
    /// The distinct rows with a copy that a split can part from them.
    copied: usize,
}

impl DuplicateCounts {
    /// `copies` are numbered in order of first appearance.
    fn of(copies: &[u32], groups: Option<&[u32]>) -> Self {
        let mut firsts: Vec<(usize, bool)> = Vec::new();
        for (row, &copy) in copies.iter().enumerate() {
            match firsts.get_mut(copy as usize) {
                Some((first, parted)) => *parted |= groups.is_none_or(|of| of[*first] != of[row]),
                None => firsts.push((row, false)),
            }
        }
        Self { distinct: firsts.len(), copied: firsts.iter().filter(|first| first.1).count() }
    }
}

/// Whether the features are so coarse that different cases would come out equal about this often.
fn is_chance(tuning: &TuningRun, found: &DuplicateCounts) -> bool {
    let (features, rows) = (&tuning.dataset.features, tuning.dataset.features.rows());
    let no_target = Target::Values(vec![0.0; rows]);
    let repeats =
        |features: &Features, target| rows - DuplicateCounts::of(&copy_groups(features, target), None).distinct;
    let copies = rows - found.distinct;
    let mut random = tuning.random("copies by chance");
    let mut shuffled = |column: &Column| {
        let mut order = features.all_rows();
        random.shuffle(&mut order);
        column.take(&order)
    };
    let unrelated = Features { columns: features.columns.iter().map(&mut shuffled).collect() };
    if 3 * repeats(&unrelated, tuning.target()) > copies {
        return true;
    }
    // True copies share their target. Rows that merely look alike often differ in it.
    let nearly_all_copied = 10 * found.copied >= 9 * found.distinct;
    !nearly_all_copied && (copies as f64) < 0.95 * repeats(features, &no_target) as f64
}

/// The chosen candidate's score on the compared rows, in the run's folds and in folds that keep copies together.
fn scores_apart_and_together(inputs: &Inputs, copies: &[u32]) -> Option<[f64; 2]> {
    let (tuning, out_of_fold) = (inputs.tuning, inputs.correction?.out_of_fold);
    let classes = match tuning.target() {
        Target::Classes { labels, .. } => Some(&labels[..]),
        Target::Values(_) => None,
    };
    let rows =
        SplitInput { count: copies.len(), classes, constraint: Constraint::Groups(copies), ..SplitInput::default() };
    let plan = Plan { folds: FoldCount::Usual, repeats: Some(out_of_fold.folds.repeats.len()), ..Plan::default() };
    let folds = plan.folds_of(&rows, &tuning.split.train, tuning.recipe.seed).ok()??;
    if !matches!(tuning.constraint(), Constraint::None) || folds.fewest_train_rows() < tuning.chosen().k {
        return None;
    }
    let (chosen, metric) = (std::slice::from_ref(tuning.chosen()), tuning.metric());
    let together =
        tuning.validation(&folds).out_of_fold(chosen, &out_of_fold.positions, metric.needs_probabilities()).concat();
    let scores = [out_of_fold.chosen(), &together]
        .map(|predicted| metric.loss(out_of_fold.bootstrap.scorer(metric, predicted).loss));
    scores.iter().all(|score| score.is_finite()).then_some(scores)
}
