//! A best K at the end of the range that was tried.

use super::{FindingInputs, Warning};
use crate::{
    assess::{
        TuningRun,
        results::Interval,
        wording::{Notation, name},
    },
    knn::settings::{Grid, Preset, Rule, Weights},
    tune::{EQUAL, Scored, metrics::Metric},
};

/// A plain search tries every K of a range up to so long.
const LONGEST_RANGE: usize = 100;
/// Where doubling K last took less than this share off the loss, doubling it again gains nothing worth a warning.
const LEAST_GAIN: f64 = 0.01;

/// The smallest or largest K that was tried, where the selector prefers it to all others.
struct Edge {
    candidate: usize,
    /// The candidate with the next K.
    beside: usize,
    /// A metric on which it beats every other K.
    metric: Metric,
}

/// Whether [`k_at_edge`] is going to look at the validation curve.
pub fn needs_curve(tuning: &TuningRun) -> bool {
    edge(tuning).is_some()
}

fn edge(tuning: &TuningRun) -> Option<Edge> {
    let curve = tuning.tuned.curve();
    let scored: Vec<Scored> = curve.iter().map(|&candidate| tuning.tuned.scored(candidate)).collect();
    let selector = tuning.tuned.selector.with_rule(Rule::Best);
    let best = selector.choose(&scored)?;
    let beside = match best {
        0 => *curve.get(1)?,
        _ if best + 1 == curve.len() => curve[best - 1],
        _ => return None,
    };
    let candidate = curve[best];
    let beats_all = |&metric: &Metric| {
        let loss = |candidate: usize| tuning.loss_of(candidate, metric);
        let mut others = curve.iter().filter(|&&other| other != candidate);
        others.all(|&other| loss(candidate) < loss(other) - EQUAL * loss(other).abs())
    };
    let metric = [selector.metric, selector.selection_metric].into_iter().find(beats_all)?;
    Some(Edge { candidate, beside, metric })
}

pub fn k_at_edge(inputs: &FindingInputs) -> Option<Warning> {
    let tuning = inputs.tuning;
    let Edge { candidate, beside, metric } = edge(tuning)?;
    let points = &inputs.results.curve.as_ref()?.points;
    let smallest = points.first()?.k;
    let largest = points.last()?.k;
    let most = tuning.split.fewest_train_rows();
    // On a long, flat curve the last K often wins by noise, and a larger one would gain nothing.
    let is_short = largest < *Grid::default().ks(most).last()?;
    let at_half = points.iter().rfind(|point| 2 * point.k <= largest);
    let is_worthwhile =
        |by: Interval| by.low > 0.0 && by.value >= LEAST_GAIN * tuning.loss_of(candidate, tuning.metric());
    let is_improving = at_half.and_then(|half| half.against_best.worse_by).is_some_and(is_worthwhile);
    let k = tuning.tuned.k(candidate);
    let (which, from, to) = if k == largest && k < most && (is_short || is_improving) {
        ("largest", smallest, (3 * largest).max(30).min(most))
    } else if k == smallest && k > 1 {
        ("smallest", 1, largest)
    } else {
        return None;
    };
    let scores = [candidate, beside].map(|candidate| tuning.tuned.score(candidate, metric));
    let [there, near] = Notation::of(metric, inputs.results).apart(scores);
    Some(Warning {
        message: format!(
            "The best K, {k}, is the {which} that was tried, so a better one may lie beyond it: {} is {there} there and \
             {near} at K = {}.",
            name(metric),
            tuning.tuned.k(beside),
        ),
        advice: "Try a wider range of K.",
        fix: Some(wider_range(tuning, from, k, to)),
    })
}

/// The lines that try the chosen settings from one K to another, and again at the best one so far.
fn wider_range(tuning: &TuningRun, from: usize, best: usize, to: usize) -> String {
    let grid = &tuning.recipe.grid;
    if grid.preset == Preset::Plain && to - from <= LONGEST_RANGE {
        return format!("search.k = {{ from = {from}, to = {to} }}");
    }
    let steps = std::iter::successors(Some(from), |&k| Some((k * 7).div_ceil(5)).filter(|&next| next < to));
    let mut ks: Vec<usize> = steps.chain([best, to]).collect();
    ks.sort_unstable();
    ks.dedup();
    // Unless kriging is named, the wide search tries it with few neighbours only.
    let limits_k = tuning.chosen().voting.weights == Weights::Kriging && grid.weights.is_empty();
    format!("search.k = {ks:?}{}", if limits_k { "\nsearch.weights = \"kriging\"" } else { "" })
}
