//! The verdict, in sentences.

use super::{
    Notation,
    baselines::{against_baselines, baseline_name},
    capitalised,
    choice::{good_range, why_this_k},
    count, counted, cv_score, listed, listed_up_to, meaning, name, rough_percent,
    settings::Hyperparameters,
    targets,
};
use crate::{
    assess::results::{
        Baseline, Estimate, EstimateMethod, Feature, FoldScheme, Requirement, Results, Source, Standing,
    },
    data::dataset::FeatureKind,
    knn::settings::{Preset, Projection},
    tune::{MOST_FITS, metrics::Metric},
};

/// A baseline with this much less loss shows what a learned distance would gain.
const LARGE_GAIN: f64 = 0.1;

/// One labelled line of a verdict.
pub struct Fact {
    pub label: &'static str,
    pub text: String,
    pub is_warning: bool,
}

/// The whole verdict but for the findings. The first two say what to use and what to expect.
pub fn summary(results: &Results) -> Vec<Fact> {
    let expected = results.estimate.as_ref().map(|estimate| expected(estimate, " on new rows", results));
    let texts = [
        ("Use", Some(format!("K = {}, {}", results.chosen.k, Hyperparameters::chosen(results).phrase()))),
        ("Expect", Some(expected.unwrap_or_else(|| no_estimate(results)))),
        ("Cost", (results.metric() == Metric::Cost).then(|| capitalised(&meaning(Metric::Cost, results)) + ".")),
        ("Basis", results.estimate.as_ref().map(basis)),
    ];
    facts(texts).chain(details(results)).collect()
}

/// Such as "MAE 4.2 on new rows (95% confidence interval 3.9 to 4.6)".
fn expected(estimate: &Estimate, on_what: &str, results: &Results) -> String {
    let value = Notation::of(estimate.metric, results).write(estimate.value);
    let interval = interval(estimate, results).map(|ends| format!("95% confidence interval {ends}"));
    let interval = interval.as_deref().unwrap_or("too few rows for a confidence interval");
    format!("{} {value}{on_what} ({interval})", name(estimate.metric))
}

/// Which new rows the estimate is for, and what to expect on other kinds.
fn new_rows(results: &Results) -> impl Iterator<Item = Fact> {
    let described = results.estimate.as_ref().filter(|estimate| !estimate.new_rows.is_empty());
    let own = described.map(|estimate| format!("The estimate is for {}.", estimate.new_rows));
    let other = |other: &Estimate| {
        let fix =
            other.fix.as_ref().map(|fix| format!(" To tune and estimate for such rows, set {}.", listed(fix.lines())));
        let text =
            format!("For {}, expect {}.{}", other.new_rows, expected(other, "", results), fix.unwrap_or_default());
        let loss = |estimate: &Estimate| estimate.metric.loss(estimate.value);
        Fact {
            label: "Other rows",
            text,
            is_warning: results.estimate.as_ref().is_some_and(|it| loss(other) > loss(it)),
        }
    };
    facts([("New rows", own)]).chain(results.other_estimates.iter().map(other))
}

/// What follows the choice and the estimate.
pub fn details(results: &Results) -> impl Iterator<Item = Fact> {
    let texts = [
        ("Targets", targets::range(results)),
        ("Weights", targets::weights(results)),
        ("Caution", targets::unused_costs(results)),
        ("Caution", untested_classes(results)),
        ("Caution", test_score_warning(results)),
        ("Errors", super::breakdown::sentences(results).into_iter().next()),
        ("Why", why_this_k(results)),
        ("Other K", good_range(results)),
        ("Features", selection(results)),
        ("Baselines", against_baselines(results)),
        ("Tuning", search_gain(results).or_else(|| wide_search_advice(results))),
    ];
    let requirements = results.requirements.iter().map(|required| requirement(required, &results.target_unit));
    new_rows(results).chain(facts(texts)).chain(requirements)
}

fn facts<const N: usize>(texts: [(&'static str, Option<String>); N]) -> impl Iterator<Item = Fact> {
    texts.into_iter().filter_map(|(label, text)| Some(Fact { label, text: text?, is_warning: label == "Caution" }))
}

/// Why there is no estimate.
pub fn no_estimate(results: &Results) -> String {
    if results.test.is_none() && results.method.scheme == FoldScheme::None {
        "No rows were held out, so there is no score to expect.".to_owned()
    } else {
        let lacking = lacking_classes(results).map_or(String::new(), |classes| format!(", which lack {classes}"));
        format!("There is no estimate: {} is not defined on the rows held out{lacking}.", name(results.metric()))
    }
}

/// The classes that no held-out row has.
fn lacking_classes(results: &Results) -> Option<String> {
    let lacking = results.held_out()?.per_class.iter().filter(|class| class.support == 0);
    let names: Vec<String> = lacking.map(|class| format!("“{}”", class.class)).collect();
    (!names.is_empty()).then(|| listed_up_to(3, names))
}

fn untested_classes(results: &Results) -> Option<String> {
    let Some(estimate) = &results.estimate else {
        let advice = "To get an estimate, hold out rows of every class: change split.test, or the test file.";
        return lacking_classes(results).map(|_| advice.to_owned());
    };
    let classes = lacking_classes(results).filter(|_| estimate.method == EstimateMethod::Test)?;
    Some(format!("The test rows lack {classes}, so the estimate says nothing about such rows."))
}

/// The estimate's interval, if it has one.
pub fn interval(estimate: &Estimate, results: &Results) -> Option<String> {
    Some(Notation::of(estimate.metric, results).range(estimate.low?, estimate.high?))
}

/// Where the estimate comes from.
pub fn basis(estimate: &Estimate) -> String {
    let groups = estimate.groups.map_or(String::new(), |groups| format!(" in {}", counted(groups, "group")));
    let rows = counted(estimate.rows, "row");
    match estimate.method {
        EstimateMethod::Test => {
            format!("Measured on {}{groups} that were not used for tuning.", counted(estimate.rows, "test row"))
        }
        EstimateMethod::CorrectedCrossValidation => {
            format!("Cross-validated on {rows}{groups}, and corrected for selection bias.")
        }
        EstimateMethod::CrossValidation => format!("Cross-validated on {rows}{groups}."),
        EstimateMethod::TestAndCrossValidation => format!(
            "From {rows}{groups}: the test rows, and cross-validation{}.",
            if estimate.optimism.is_some() { " corrected for selection bias" } else { " of the others" }
        ),
    }
}

/// A warning, if cross-validation loses a quarter more than even the bad end of the test rows' interval.
///
/// A few test rows or groups can miss the hard cases altogether, and then their interval does not show it.
fn test_score_warning(results: &Results) -> Option<String> {
    let estimate = results.estimate.as_ref().filter(|estimate| estimate.method == EstimateMethod::Test)?;
    let metric = estimate.metric;
    let validated = cv_score(results, results.chosen_candidate, metric)?;
    let bad_end = metric.loss(estimate.low?).max(metric.loss(estimate.high?));
    (metric.loss(validated) > 1.25 * bad_end).then(|| {
        let score = Notation::of(metric, results).write(validated);
        format!("Cross-validation gave a much worse {}, {score}. The test rows may be easier than most.", name(metric))
    })
}

/// The features that the final model's selection kept; `None` if it selects none.
fn selection(results: &Results) -> Option<String> {
    let kept = results.selected_features.as_ref()?;
    let names = listed_up_to(20, kept.iter().map(|&feature| &results.features[feature].name));
    let all = counted(results.features.len(), "feature");
    Some(format!("The final model keeps {} of {all}: {names}.", count(kept.len())))
}

/// What a wide search gained; `None` if the search was not one.
fn search_gain(results: &Results) -> Option<String> {
    let (first, last) = (results.stages.first()?, results.stages.last()?);
    let notation = Notation::of(results.metric(), results);
    Some(match last.gain? {
        _ if last.leader == first.leader => "No other hyperparameters did clearly better than plain KNN.".to_owned(),
        ..=0.0 => {
            let [chose, first] = [results.selection_metric(), results.metric()].map(name);
            format!("The chosen hyperparameters have a better {chose} than plain KNN, but not a better {first}.")
        }
        gain => format!(
            "Tuning more than K took the cross-validated {} from {}, which is {} less loss.",
            name(results.metric()),
            notation.range(first.score?, last.score?),
            Notation::Percent.write(gain)
        ),
    })
}

/// For a plain search that learns no distance, and has much more loss than a baseline.
fn wide_search_advice(results: &Results) -> Option<String> {
    let metric = results.metric();
    let fits = results.method.folds * results.method.repeats;
    let is_plain = fits <= MOST_FITS
        && results.method.preset == Preset::Plain
        && results.chosen.feature_space.projection == Projection::None;
    // A projection leaves long vectors and series as they are.
    let is_projected = |it: &Feature| it.sparse || !matches!(it.kind, FeatureKind::Vector | FeatureKind::Series);
    let has_columns = results.features.iter().any(is_projected);
    let own = cv_score(results, results.chosen_candidate, metric).filter(|_| is_plain && has_columns)?;
    let gain = |baseline: &Baseline| {
        let score =
            baseline.metrics.get(&metric).copied().flatten().filter(|_| baseline.standing == Some(Standing::Worse))?;
        Some((1.0 - metric.loss(score) / metric.loss(baseline.knn_score.unwrap_or(own)), baseline.model))
    };
    let (gain, model) = results.baselines.iter().skip(1).filter_map(gain).max_by(|a, b| a.0.total_cmp(&b.0))?;
    (gain >= LARGE_GAIN).then(|| {
        format!(
            "{} has {} less loss than KNN, so a learned distance is likely to do much better: set search.preset = \"wide\".",
            capitalised(baseline_name(model, results)),
            rough_percent(gain),
        )
    })
}

/// Such as "Accuracy must be at least 90.0%, and is 96.7%."
pub fn requirement(&Requirement { metric, limit, value, met }: &Requirement, target_unit: &str) -> Fact {
    let notation = Notation::for_target(metric, target_unit);
    let [limit, found] = match value {
        None => [notation.write(limit), "not defined".to_owned()],
        Some(value) if met => [limit, value].map(|value| notation.write(value)),
        Some(value) => notation.apart([limit, value]),
    };
    let bound = if metric.lower_is_better() { "at most" } else { "at least" };
    let (label, but) = if met { ("Met", "and") } else { ("Missed", "but") };
    let text = format!("{} must be {bound} {limit}, {but} is {found}.", capitalised(&name(metric)));
    Fact { label, text, is_warning: !met }
}

/// How the candidates were scored; `None` without cross-validation.
pub fn validation(results: &Results) -> Option<String> {
    let method = &results.method;
    let scheme = match method.scheme {
        FoldScheme::None => return None,
        FoldScheme::LeaveOneOut => "leave-one-out".to_owned(),
        FoldScheme::Forward => format!("{} in time order", counted(method.folds, "fold")),
        FoldScheme::Rotating if method.repeats > 1 => format!("{} folds, {} repeats", method.folds, method.repeats),
        FoldScheme::Rotating => counted(method.folds, "fold"),
    };
    let sample = method.scored_rows.map_or(String::new(), |rows| format!("{} of ", count(rows)));
    Some(format!("{sample}{} ({scheme})", counted(results.rows.train, "training row")))
}

/// Such as "30 test rows".
pub fn held_out_rows(rows: usize, source: Source) -> String {
    match source {
        Source::Test => counted(rows, "test row"),
        Source::OutOfFold => counted(rows, "out-of-fold row"),
    }
}

/// Which rows [`Results::held_out`] tells of.
pub fn held_out_source(results: &Results) -> Source {
    if results.test.is_some() { Source::Test } else { Source::OutOfFold }
}
