//! Rows that depend on each other, and an estimate that rests on few independent ones.

use super::Warning;
use crate::assess::{
    TuningRun,
    dependence::{Cause, Dependence},
    estimate::scored_periods,
    new_rows::lines_to_follow,
    results::{Code, Results},
    stats::FEW_UNITS,
    wording::{count, counted, percent, rough_percent, short},
};

/// With fewer groups, an interval is several times as wide as the rows suggest.
const FEW_GROUPS: usize = 10;

/// `None` for a cause that new rows may rightly share with the known ones, which the verdict tells of.
pub fn code_of(cause: &Cause) -> Option<Code> {
    match cause {
        Cause::Identifier(_) => Some(Code::RepeatedId),
        Cause::Copies | Cause::NearCopies => Some(Code::DuplicateRows),
        Cause::Dates(_) | Cause::Runs => Some(Code::DependentRows),
        Cause::Category(_) | Cause::Places(..) | Cause::Trend(_) => None,
    }
}

pub fn dependent_rows(tuning: &TuningRun, dependence: &Dependence) -> Warning {
    let outcome = match (dependence.is_followed, dependence.cause.dates()) {
        (true, Some(_)) => "So the rows were split by time.",
        (true, None) => "So they were kept on one side of the test split and of every fold.",
        _ if tuning.is_reached_by(dependence) => {
            "This run’s split was left as it is, and separates them, so its scores are optimistic for unrelated rows."
        }
        _ => "The test rows are hardly affected, but the folds separate them, which favours too small a K.",
    };
    let fix =
        (!dependence.is_followed).then(|| lines_to_follow(tuning, &dependence.cause, tuning.followed())).flatten();
    Warning {
        message: format!(
            "{}, and a held-out row finds such rows as its neighbours. This is leakage: without them, plain KNN’s loss \
             is {}. {outcome}",
            related_rows(dependence),
            rise(dependence.ratio),
        ),
        advice: match (dependence.is_followed, &fix) {
            (true, _) => {
                "If new rows will have such neighbours too, set split.duplicates = \"independent\". Otherwise mute this."
            }
            (_, Some(_)) => "Unless new rows will have such neighbours too, keep them on one side of every split.",
            _ => "Keep such rows on one side of every split. If new rows will have such neighbours too, mute this.",
        },
        fix,
    }
}

fn related_rows(dependence: &Dependence) -> String {
    let rows = dependence.groups.len();
    let groups = dependence.group_count();
    let copies =
        format!("In {} of {} rows ({})", count(rows - groups), count(rows), percent(1.0 - groups as f64 / rows as f64));
    match &dependence.cause {
        Cause::Identifier(column) | Cause::Category(column) => {
            format!("\"{column}\" has {} in {} rows", counted(groups, "value"), count(rows))
        }
        Cause::Copies => format!("{copies}, every feature equals that of an earlier row"),
        Cause::NearCopies => format!("{copies}, the features nearly equal those of an earlier row"),
        Cause::Dates(dates) | Cause::Trend(dates) => format!("Rows that are close in \"{}\" are alike", dates.name()),
        Cause::Runs | Cause::Places(..) => {
            format!("Rows that stand together in the file are alike, in runs of about {}", count(rows / groups))
        }
    }
}

fn rise(ratio: f64) -> String {
    match ratio {
        ..2.0 => format!("{} higher", rough_percent(ratio - 1.0)),
        ..100.0 => format!("{} times as high", short(ratio, 2)),
        _ => "over 100 times as high".to_owned(),
    }
}

pub fn few_groups(tuning: &TuningRun, results: &Results) -> Option<Warning> {
    let estimate = results.estimate.as_ref()?;
    let groups = estimate.groups.filter(|&groups| groups < FEW_GROUPS).map(|groups| counted(groups, "group"));
    let periods = scored_periods(tuning).filter(|&periods| periods < FEW_UNITS).map(|it| counted(it, "distinct time"));
    let consequence =
        if estimate.low.is_some() { "its confidence interval is wide" } else { "it has no confidence interval" };
    Some(Warning {
        message: format!(
            "The estimate rests on only {}, however many rows they hold, so {consequence}.",
            groups.or(periods)?
        ),
        advice: "More groups or periods would make it more precise, and more rows of the same ones would not. If there \
                 are no more, mute this.",
        fix: None,
    })
}
