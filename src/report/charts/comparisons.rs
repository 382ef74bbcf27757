//! KNN against other models, and the wide search against plain KNN.

use super::{
    Chart,
    bars::{Bar, bars, describe},
};
use crate::{
    report::drawing::Colour,
    results::{Baseline, Results, Stage},
    wording::{
        Notation, capitalised, counted, cv_score, direction, name, percent,
        verdict::{baseline_name, interval, lead_over},
    },
};

pub fn baselines(results: &Results, width: f64) -> Option<Chart> {
    let (metric, notation) = (results.metric(), Notation::of(results.metric(), results));
    let other = |baseline: &Baseline| {
        let on = baseline.sampled_to.map_or(String::new(), |rows| format!(", on {}", counted(rows, "row")));
        let name = capitalised(baseline_name(baseline.model, results.task)) + &on;
        let bar = Bar::new(name, (*baseline.metrics.get(&metric)?)?, notation, Colour::FAINT);
        let own = baseline.knn_score.map(|score| Bar::new(format!("KNN{on}"), score, notation, Colour::ACCENT));
        Some(own.into_iter().chain([Bar { detail: lead_over(baseline, results).unwrap_or_default(), ..bar }]))
    };
    let own = cv_score(results, results.chosen_candidate, metric)?;
    let mut all = vec![Bar::new(format!("KNN with K = {}", results.chosen.k), own, notation, Colour::ACCENT)];
    let mut baselines: Vec<_> = results.baselines.iter().rev().collect();
    baselines.sort_by_key(|baseline| baseline.sampled_to.is_some());
    all.extend(baselines.into_iter().filter_map(other).flatten());
    (all.len() > 1).then(|| Chart {
        title: "Is KNN the right model?".to_owned(),
        basis: format!("Cross-validated {}; {}", name(metric), direction(metric)),
        caption:
            "Each grey bar is another model on the same folds as the blue one above it. KNN’s own bar is a little optimistic, as it is the \
                  best of those tried; the comparisons in words are corrected for that."
                .to_owned(),
        alt_text: describe(&all),
        scene: bars(&all, width),
    })
}

pub fn stages(results: &Results, width: f64) -> Option<Chart> {
    let metric = results.metric();
    let bar = |stage: &Stage| {
        let (gain, step_gain) = (stage.gain?, stage.step_gain.unwrap_or(0.0));
        let score = Notation::of(metric, results).write(stage.score);
        let colour = if step_gain > 0.0 { Colour::ACCENT } else { Colour::FAINT };
        let detail = format!("This step: {}\n{}: {score}", percent(step_gain), capitalised(&name(metric)));
        Some(Bar { name: capitalised(&stage.name), value: gain, shown: percent(gain), interval: None, colour, detail })
    };
    let all: Vec<_> = results.stages.iter().skip(1).filter_map(bar).collect();
    (!all.is_empty()).then(|| Chart {
        title: "What each step gained".to_owned(),
        basis: "Share of plain KNN’s cross-validated loss that is gone after the step".to_owned(),
        caption: "Blue steps improved on the one before. These are the scores that guided \
                  the search, so they are a little optimistic for new rows."
            .to_owned(),
        alt_text: describe(&all),
        scene: bars(&all, width),
    })
}

/// The estimates of experiments that share a target and a metric; `None` unless two of them have one.
pub fn estimates(runs: &[&Results], width: f64) -> Option<Chart> {
    let bar = |results: &&Results| {
        let estimate = results.estimate.as_ref()?;
        let name = format!("{} (K = {})", results.name, results.chosen.k);
        let bar = Bar::new(name, estimate.value, Notation::of(estimate.metric, results), Colour::ACCENT);
        let detail =
            interval(estimate, results).map(|ends| format!("95% confidence interval {ends}")).unwrap_or_default();
        Some(Bar { interval: estimate.low.zip(estimate.high), detail, ..bar })
    };
    let (mut all, metric): (Vec<_>, _) = (runs.iter().filter_map(bar).collect(), runs.first()?.metric());
    all.sort_by(|a, b| metric.loss(a.value).total_cmp(&metric.loss(b.value)));
    let is_one_table =
        runs.iter().all(|results| (&results.data.file, results.rows) == (&runs[0].data.file, runs[0].rows));
    let caution = if is_one_table { "" } else { ". These were not all scored on the same rows" };
    (all.len() > 1).then(|| Chart {
        title: format!("Predicting {}", runs[0].target),
        basis: format!("Expected {} on new rows; {}{caution}", name(metric), direction(metric)),
        caption:
            "The strokes are 95% confidence intervals. Where they overlap widely, the order may be due to chance; \
                  and the best score of many experiments is a little optimistic."
                .to_owned(),
        alt_text: describe(&all),
        scene: bars(&all, width),
    })
}
