//! Which experiments' estimates may share a ranking.

use crate::{
    assess::{
        results::{Code, EstimateMethod, Results},
        wording::name,
    },
    tune::metrics::Metric,
};

/// Experiments on one target whose estimates are of the same quantity.
pub struct Ranking<'a> {
    /// The best first. Each has an estimate.
    pub ranked: Vec<&'a Results>,
    /// The other experiments on that target, each with the reason why it is not among them.
    pub left_out: Vec<(&'a Results, String)>,
}

/// The rankings of the targets that several experiments predict.
pub fn rankings<'a>(runs: &[&'a Results]) -> Vec<Ranking<'a>> {
    let mut groups: Vec<Vec<&Results>> = Vec::new();
    for &run in runs.iter().filter(|run| why_unranked(run).is_none()) {
        match groups.iter_mut().find(|group| group.iter().all(|other| difference(run, other).is_none())) {
            Some(group) => group.push(run),
            None => groups.push(vec![run]),
        }
    }
    let all = groups.into_iter().map(|group| ranking(group, runs));
    all.filter(|ranking| ranking.ranked.len() + ranking.left_out.len() > 1).collect()
}

fn ranking<'a>(mut ranked: Vec<&'a Results>, runs: &[&'a Results]) -> Ranking<'a> {
    let loss = |run: &Results| run.estimate.as_ref().map_or(f64::INFINITY, |it| it.metric.loss(it.value));
    ranked.sort_by(|a, b| loss(a).total_cmp(&loss(b)));
    let reason = |run: &Results| why_unranked(run).or_else(|| ranked.iter().find_map(|other| difference(run, other)));
    let same_target = runs.iter().filter(|run| run.target == ranked[0].target);
    let left_out = same_target.filter_map(|&run| Some((run, reason(run)?))).collect();
    Ranking { ranked, left_out }
}

/// Why an experiment belongs in no ranking: a score that leaks would come first, and not hold in use.
fn why_unranked(run: &Results) -> Option<String> {
    let has = |code: Code| run.findings.iter().any(|finding| finding.code == code);
    let splits_copies = has(Code::DuplicateRows) && !run.method.copies_together;
    let splits_identifiers = has(Code::RepeatedId) && run.method.group.is_none();
    let reasons = [
        (run.estimate.is_none(), "no estimate"),
        (has(Code::TargetLeak), "possible target leakage"),
        (
            run.method.separates_related_rows || splits_copies || splits_identifiers,
            "related rows leak across its split",
        ),
    ];
    reasons.into_iter().find(|reason| reason.0).map(|reason| reason.1.to_owned())
}

/// How the estimate of `run` differs in meaning from that of `other`; `None` if they are comparable.
fn difference(run: &Results, other: &Results) -> Option<String> {
    let metric = run.metric();
    let same_data = run.data.file == other.data.file || run.data.split_hash == other.data.split_hash;
    let same_target =
        run.target == other.target && run.targets == other.targets && run.target_unit == other.target_unit;
    let same_split = run.method.time == other.method.time
        && run.method.group == other.method.group
        && run.method.copies_together == other.method.copies_together
        && run.method.runs_together == other.method.runs_together
        && run.method.block == other.method.block
        && run.method.gap == other.method.gap
        && is_of_test_rows_alone(run) == is_of_test_rows_alone(other);
    let weight_of = |it: &Results| it.weights.as_ref().map(|weights| weights.column.clone());
    let differences = [
        (!same_data || !same_target, "other data".to_owned()),
        (run.classes != other.classes, "other classes".to_owned()),
        (metric != other.metric(), format!("tuned for {}", name(metric))),
        (metric.is_of_positive_class() && run.positive != other.positive, "another positive class".to_owned()),
        (metric == Metric::Cost && run.all_costs() != other.all_costs(), "other costs".to_owned()),
        (weight_of(run) != weight_of(other), "other sample weights".to_owned()),
        (!same_split, "another kind of split".to_owned()),
    ];
    differences.into_iter().find(|difference| difference.0).map(|difference| difference.1)
}

fn is_of_test_rows_alone(run: &Results) -> bool {
    run.estimate.as_ref().is_some_and(|estimate| estimate.method == EstimateMethod::Test)
}
