//! Two models on the same rows: a paired test, which sees differences that their own intervals hide.

use super::scores::{Clusters, Scored};
use crate::{
    Error, Result,
    assess::{
        results::{Change, Interval, ModelComparison, PairedScore},
        stats::{Bootstrap, independent_units},
        wording::listed_up_to,
    },
    basics::{Progress, Random},
    data::{
        dataset::LabelledRows,
        sample::{Predictions, UNSEEN},
        table::{fold, listed},
    },
    deploy::Model,
    tune::metrics::Metric,
};

const SIGNIFICANCE: f64 = 0.05;

/// Compares two models of one target, each with the same table as its own schema has read it. The metrics, the positive
/// class and the costs are the old model's.
pub fn compare(
    old: (&Model, &LabelledRows),
    new: (&Model, &LabelledRows),
    progress: &dyn Progress,
) -> Result<ModelComparison> {
    let models = [old.0, new.0];
    old.0.check_comparable(new.0)?;
    let [of_old, of_new] = in_common([old.0.labelled(old.1)?, new.0.labelled(new.1)?])?;
    old.0.refuse_other_classes(&of_old)?;
    new.0.refuse_other_classes(&of_new)?;
    let known_rows = [old.0.holds(&of_old), new.0.holds(&of_new)].map(|held| held.into_iter().filter(|&it| it).count());
    let notes =
        of_old.notes.iter().chain(of_new.notes.iter().filter(|it| !of_old.notes.contains(it))).cloned().collect();
    let [of_old, of_new] = with_common_classes(of_old, of_new)?;

    progress.begin_parts("Predicting", 2);
    let advance = &|done| progress.advance_part(done);
    let predictions = [old.0.predict_labelled(&of_old, advance).0, new.0.predict_labelled(&of_new, advance).0];
    progress.begin("Comparing", 0);
    let has_groups = of_old.groups.iter().any(|&group| group != UNSEEN);
    let groups = if has_groups { &of_old.groups } else { &of_new.groups };
    let clusters = Clusters::new(groups, models.iter().any(|model| model.origin.in_time));
    let (target, rows) = (&old.0.target_of(&of_old), &of_old.features.all_rows());
    let scored = predictions.each_ref().map(|predictions| Scored {
        target,
        rows,
        predictions,
        constraint: clusters.constraint(),
    });
    let bootstrap = Bootstrap::new(target, rows, clusters.constraint(), &mut Random::new(0, "compared models"));
    let metrics = old.0.monitored_metrics().into_iter();
    let scores: Vec<PairedScore> = metrics.map(|(metric, _)| paired(metric, scored, &bootstrap)).collect();
    Ok(ModelComparison {
        generator: concat!("ksweep ", env!("CARGO_PKG_VERSION")).to_owned(),
        target: listed_up_to(3, old.0.schema().target_names()),
        target_unit: old.0.schema().common_unit(),
        files: None,
        rows: rows.len(),
        groups: clusters.constraint().groups().map(|_| independent_units(rows, clusters.constraint())),
        known_rows,
        primary: scores[0].clone(),
        scores,
        notes,
    })
}

impl Model {
    /// Refuses a model that does not predict the same thing, and so cannot be [compared](compare) with this one.
    pub fn check_comparable(&self, new: &Self) -> Result<()> {
        let [old, new] = [self, new].map(Model::schema);
        if old.task() == new.task() && old.target_names().map(|it| fold(it)).eq(new.target_names().map(|it| fold(it))) {
            return Ok(());
        }
        let [old, new] =
            [old, new].map(|it| format!("{} ({})", listed(it.target_names().map(String::as_str)), it.task()));
        Err(Error::input(format!("the old model predicts {old}, and the new one {new}"))
            .help("compare two models of one target"))
    }
}

/// The rows that neither model has left out.
fn in_common(both: [LabelledRows; 2]) -> Result<[LabelledRows; 2]> {
    let shared = |[own, other]: [&LabelledRows; 2]| {
        own.filtered(|row| other.row_numbers.binary_search(&own.row_numbers[row]).is_ok())
    };
    let both = [[&both[0], &both[1]], [&both[1], &both[0]]].map(shared);
    if both[0].row_numbers.is_empty() {
        return Err(
            Error::input("has no row that both models can score").help("give rows with the target and all features")
        );
    }
    Ok(both)
}

/// Both with one list of classes and the old model's targets, once the two are known to read the same truth.
fn with_common_classes(old: LabelledRows, new: LabelledRows) -> Result<[LabelledRows; 2]> {
    let mut old = old.with_classes_of(&new.schema);
    let agrees = |((ours, theirs), classes): ((&Vec<f64>, &Vec<f64>), Vec<u32>)| {
        let renumbered =
            |value: f64| classes.get(value as usize).filter(|_| !value.is_nan()).map_or(value, |&it| it.into());
        !classes.contains(&UNSEEN)
            && ours.iter().zip(theirs).all(|(&a, &b)| a == renumbered(b) || (a.is_nan() && b.is_nan()))
    };
    if !old.targets.iter().zip(&new.targets).zip(old.schema.class_maps(&new.schema)).all(agrees) {
        return Err(Error::input("the two models read the target differently")
            .help("train both with the same classes, spelled alike, and the same missing values"));
    }
    old.weights = old.weights.or_else(|| new.weights.clone());
    let schema = new.schema.clone().with_targets(old.schema.targets());
    let new = LabelledRows { schema, targets: old.targets.clone(), ..new };
    Ok([old, new])
}

fn paired(metric: Metric, scored: [Scored; 2], bootstrap: &Bootstrap) -> PairedScore {
    let predictions: [&Predictions; 2] = scored.map(|it| it.predictions);
    let [old, new] =
        scored.map(|it| it.defines(metric).then(|| metric.score(it.target, it.rows, it.predictions, None)));
    let [old, new] = [old, new].map(|score| score.filter(|it| it.is_finite()));
    let test = old.zip(new).and_then(|_| {
        let [old, new] = predictions.map(|it| bootstrap.scorer(metric, std::slice::from_ref(it)));
        let losses = bootstrap.losses(&[&new, &old]);
        let worse_by = bootstrap.percentile_difference(new.loss - old.loss, &losses[0], &losses[1])?;
        Some((worse_by, bootstrap.permutation_test(metric, predictions, &mut Random::new(0, "swaps"))))
    });
    let change = |(Interval { low, high, .. }, p_value): (Interval, f64)| match p_value < SIGNIFICANCE {
        true if low > 0.0 => Change::Worse,
        true if high < 0.0 => Change::Better,
        _ => Change::WithinChance,
    };
    let in_score = |it: Interval| {
        if metric.lower_is_better() {
            it
        } else {
            Interval { value: 0.0 - it.value, low: 0.0 - it.high, high: 0.0 - it.low }
        }
    };
    PairedScore {
        metric,
        old,
        new,
        difference: test.map(|it| in_score(it.0)),
        p_value: test.map(|it| it.1),
        change: test.map(change),
    }
}
