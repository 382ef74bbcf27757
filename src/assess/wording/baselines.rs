//! How KNN compares with the baselines, in sentences.

use super::{Notation, capitalised, counted, cv_score, listed};
use crate::{
    assess::results::{Baseline, BaselineModel, Results, Standing},
    data::sample::Task,
    tune::metrics::Metric,
};

/// A baseline's name within a sentence, with the loss that it was fitted to if the first metric favours another.
pub fn baseline_name(model: BaselineModel, results: &Results) -> &'static str {
    let metric = results.metric();
    let is_sparse = results.features.iter().any(|feature| feature.sparse);
    match (model, metric.task()) {
        (BaselineModel::Linear, _) if metric.prefers_median() => "linear regression with squared error",
        (BaselineModel::Linear, _) if metric == Metric::PoissonDeviance && !is_sparse => "Poisson regression",
        (BaselineModel::Forest, _) if metric.prefers_median() => "a random forest with squared error",
        (BaselineModel::Majority, _) => "always predicting the majority class",
        (BaselineModel::Mean, _) => "always predicting the mean",
        (BaselineModel::Median, _) => "always predicting the median",
        (BaselineModel::Linear, Task::Classification) if is_sparse => "a linear SVM",
        (BaselineModel::Linear, Task::Classification) => "logistic regression",
        (BaselineModel::Linear, Task::Regression) => "linear regression",
        (BaselineModel::Forest, _) => "a random forest",
        (BaselineModel::Boosting, _) => "gradient boosting",
    }
}

/// How KNN compares with the baselines; `None` if none was compared.
pub fn against_baselines(results: &Results) -> Option<String> {
    let clauses = comparisons(results);
    let own = cv_score(results, results.chosen_candidate, results.metric())?;
    let decided = results.baselines.iter().filter(|baseline| baseline.knn_score.is_none());
    let written = decided.filter_map(|baseline| Some(scores(baseline, results)?[0].clone()));
    let own = written.max_by_key(String::len).unwrap_or_else(|| Notation::of(results.metric(), results).write(own));
    let compared = format!("In cross-validation, KNN ({own}) {}.", clauses.join("; it "));
    (!clauses.is_empty())
        .then(|| compared + &no_win(results).unwrap_or_default() + &not_run(results).unwrap_or_default())
}

/// A further sentence on the baselines that are worse than a KNN which is no better than the trivial one.
fn no_win(results: &Results) -> Option<String> {
    let worse = results.baselines.iter().filter(|it| it.standing.is_none() && it.knn_better_by.is_some());
    let names: Vec<&str> = worse.map(|baseline| baseline_name(baseline.model, results)).collect();
    let trivial = baseline_name(results.baselines.first()?.model, results);
    (!names.is_empty()).then(|| {
        format!(" {} did worse, but that is no win, as KNN does not beat {trivial}.", capitalised(&listed(&names)))
    })
}

/// A further sentence on the baselines that were skipped, so that none is taken for beaten.
fn not_run(results: &Results) -> Option<String> {
    let skipped = results.baselines.iter().filter(|baseline| baseline.skipped.is_some());
    let reason = skipped.clone().next()?.skipped.as_ref()?;
    let names = skipped.map(|baseline| baseline_name(baseline.model, results));
    Some(format!(" Not run: {} ({reason}).", listed(names)))
}

/// Such as "beats a random forest (94.2%)", for each outcome of a comparison with a baseline.
fn comparisons(results: &Results) -> Vec<String> {
    let verbs = [
        (Standing::Better, "beats"),
        (Standing::Level, "is not significantly different from"),
        (Standing::Worse, "loses to"),
    ];
    let clauses = verbs.into_iter().filter_map(|(standing, verb)| {
        let others = results.baselines.iter().filter(|baseline| baseline.standing == Some(standing));
        let named = others.filter_map(|baseline| {
            let [_, score] = scores(baseline, results)?;
            let name = baseline_name(baseline.model, results);
            Some(match sample(baseline, results).filter(|_| baseline.knn_score.is_some()) {
                // KNN has another score there, which would read as a contradiction of its own.
                Some(sample) if standing == Standing::Level => format!("{name} (compared {sample})"),
                Some(sample) => {
                    let gap = (baseline.knn_score? - (*baseline.metrics.get(&results.metric())?)?).abs();
                    format!(
                        "{name} (by {}, compared {sample})",
                        Notation::of(results.metric(), results).difference(gap)
                    )
                }
                None => format!("{name} ({score})"),
            })
        });
        let named: Vec<_> = named.collect();
        (!named.is_empty()).then(|| format!("{verb} {}", listed(&named)))
    });
    clauses.collect()
}

/// Such as "on 2,000 rows" or "in one run of 3 folds": how a baseline's cross-validation differs from the search's.
pub fn sample(baseline: &Baseline, results: &Results) -> Option<String> {
    Some(match (baseline.sampled_to?, baseline.sample_folds) {
        (rows, Some(folds)) if rows == results.rows.train => format!("in one run of {}", counted(folds, "fold")),
        (rows, _) => format!("on {}", counted(rows, "row")),
    })
}

/// KNN's score and a baseline's on the same rows, with the digits that tell them apart if one of them wins.
fn scores(baseline: &Baseline, results: &Results) -> Option<[String; 2]> {
    let metric = results.metric();
    let notation = Notation::of(results.metric(), results);
    let own = baseline.knn_score.or(cv_score(results, results.chosen_candidate, metric))?;
    let both = [own, (*baseline.metrics.get(&metric)?)?];
    let is_tie = baseline.standing? == Standing::Level;
    Some(if is_tie { both.map(|score| notation.write(score)) } else { notation.apart(both) })
}

/// By how much KNN leads or trails a baseline; `None` if they were not compared.
pub fn lead_over(baseline: &Baseline, results: &Results) -> Option<String> {
    let lead = baseline.knn_better_by?;
    let notation = Notation::of(results.metric(), results);
    let sized = |way: &str, [value, low, high]: [f64; 3]| {
        let [value, low, high] = [value, low, high].map(|difference| notation.difference(difference));
        format!("KNN is {way} by {value} (95% confidence interval {} to {high})", low.trim_end_matches(" points"))
    };
    Some(match baseline.standing {
        Some(Standing::Better) => sized("better", [lead.value, lead.low, lead.high]),
        Some(Standing::Worse) => sized("worse", [-lead.value, -lead.high, -lead.low]),
        Some(Standing::Level) => "KNN is not significantly better or worse".to_owned(),
        None => "It does worse than KNN, but KNN is no better than a constant prediction".to_owned(),
    })
}
