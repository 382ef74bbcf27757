//! KNN against other models, and the wide search against plain KNN.

use super::{
    Chart,
    bars::{NamedBar, bars},
    k_axes::loss,
};
use crate::{
    assess::{
        results::{Baseline, Results, Stage},
        wording::{
            Notation,
            baselines::{baseline_name, lead_over, sample},
            capitalised, cv_score, direction, listed, meaning, name, percent,
            verdict::interval,
        },
    },
    report::{drawing::theme, ranking::Ranking},
};

pub fn baselines(results: &Results, width: f64) -> Option<Chart> {
    let metric = results.metric();
    let notation = Notation::of(metric, results);
    let other = |baseline: &Baseline| {
        let on = sample(baseline, results).map_or(String::new(), |sample| format!(", {sample}"));
        let name = capitalised(baseline_name(baseline.model, results)) + &on;
        let bar = NamedBar::new(name, (*baseline.metrics.get(&metric)?)?, notation, theme::FAINT);
        let own = baseline.knn_score.map(|score| NamedBar::new(format!("KNN{on}"), score, notation, theme::ACCENT));
        Some(own.into_iter().chain([NamedBar { detail: lead_over(baseline, results).unwrap_or_default(), ..bar }]))
    };
    let own = cv_score(results, results.chosen_candidate, metric)?;
    let mut all = vec![NamedBar::new(format!("KNN with K = {}", results.chosen.k), own, notation, theme::ACCENT)];
    let mut baselines: Vec<_> = results.baselines.iter().rev().collect();
    baselines.sort_by_key(|baseline| baseline.sampled_to.is_some());
    all.extend(baselines.into_iter().filter_map(other).flatten());
    let basis = format!("Cross-validated {}; {}", name(metric), direction(metric));
    let caption = "Each grey bar is a baseline model on the same folds as the blue one above it. KNN’s own score is a \
                   little optimistic, as it is the best of those tried; the differences below are corrected for that.";
    if all.len() == 1 {
        return None;
    }
    Some(Chart::new("KNN against the baselines", basis, caption, bars(&all, width)?))
}

pub fn stages(results: &Results, width: f64) -> Option<Chart> {
    let bar = |stage: &Stage| {
        let colour = if stage.step_gain? > 0.0 { theme::ACCENT } else { theme::FAINT };
        let bar = NamedBar::new(capitalised(&stage.name), stage.step_gain?, Notation::Percent, colour);
        Some(NamedBar { detail: format!("With the earlier steps: {}", percent(stage.gain?)), ..bar })
    };
    let all: Vec<_> = results.stages.iter().skip(1).filter_map(bar).collect();
    let basis = format!("Reduction in cross-validated loss ({}), as a percentage of plain KNN’s", loss(results).name());
    let caption = "Each bar is one step’s own gain, so the bars add up to the total. The search chose on these same \
                   folds, so the gains are a little optimistic for new rows.";
    if all.is_empty() {
        return None;
    }
    Some(Chart::new("What each step gained", basis, caption, bars(&all, width)?))
}

/// The estimates of a ranking, on one axis. The basis names the experiments that are left out.
pub fn estimates(Ranking { ranked, left_out }: &Ranking, width: f64) -> Option<Chart> {
    let first = ranked.first()?;
    let metric = first.metric();
    let bar = |results: &&Results| {
        let estimate = results.estimate.as_ref()?;
        let name = format!("{} (K = {})", results.name, results.chosen.k);
        let bar = NamedBar::new(name, estimate.value, Notation::of(metric, results), theme::ACCENT);
        let detail = interval(estimate, results).map(|ends| format!("95% confidence interval {ends}"));
        Some(NamedBar { interval: estimate.low.zip(estimate.high), detail: detail.unwrap_or_default(), ..bar })
    };
    let all: Vec<_> = ranked.iter().filter_map(bar).collect();
    let mut basis = format!("Expected {} on new rows; {}.", name(metric), direction(metric));
    basis += &format!(" It is {}.", meaning(metric, first));
    if ranked.iter().any(|results| results.data.split_hash != first.data.split_hash) {
        basis += " These have different training and test rows, which alone can change the order.";
    }
    if !left_out.is_empty() {
        let others = left_out.iter().map(|(results, reason)| format!("{} ({reason})", results.name));
        basis += &format!(" Not ranked here: {}.", listed(others));
    }
    let caption = "Error bars are 95% confidence intervals. Where they overlap widely, the order may be due to sampling \
                   error. The best score of many experiments is a little optimistic.";
    Some(Chart::new(&format!("Predicting {}", first.target), basis, caption, bars(&all, width)?))
}
