//! The scores decide.

use super::candidate::{Candidate, Score};
use crate::{knn::settings::Rule, tune::metrics::Metric};

/// Scores within this share of the best one's size are equal.
const EQUAL: f64 = 1e-12;

/// The candidate that the rule picks by the first score. `None` if no candidate has one that is defined.
pub fn choose(candidates: &[Candidate], metric: Metric, rule: Rule) -> Option<usize> {
    choose_by(&candidates.iter().map(|it| (it.settings.k, it.scores[0])).collect::<Vec<_>>(), metric, rule)
}

/// The same, of some candidates' K and score.
pub(super) fn choose_by(candidates: &[(usize, Score)], metric: Metric, rule: Rule) -> Option<usize> {
    let loss = |i: usize| candidates[i].1.score * if metric.lower_is_better() { 1.0 } else { -1.0 };
    let lowest = |among: &[usize]| among.iter().map(|&i| loss(i)).fold(f64::INFINITY, f64::min);
    let within =
        |among: &[usize], limit: f64| -> Vec<usize> { among.iter().copied().filter(|&i| loss(i) <= limit).collect() };
    let equal_best = |among: &[usize]| within(among, lowest(among) + EQUAL * lowest(among).abs());
    let of_largest_k = |mut among: Vec<usize>| {
        let largest = among.iter().map(|&i| candidates[i].0).max();
        among.retain(|&i| Some(candidates[i].0) == largest);
        among
    };
    let all: Vec<usize> = (0..candidates.len()).filter(|&i| loss(i).is_finite()).collect();
    let best = *of_largest_k(equal_best(&all)).first()?;
    if rule == Rule::Best {
        return Some(best);
    }
    let limit = (lowest(&all) + candidates[best].1.se).max(loss(best));
    equal_best(&of_largest_k(within(&all, limit))).first().copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(scores: &[(usize, f64)], se: f64, metric: Metric, rule: Rule) -> Option<usize> {
        let candidate = |&(k, score)| (k, Score { score, fold_mean: score, se });
        choose_by(&scores.iter().map(candidate).collect::<Vec<_>>(), metric, rule)
    }

    #[test]
    fn equal_scores_go_to_the_largest_k_and_then_the_first() {
        assert_eq!(
            chosen(&[(1, 0.9), (7, 0.9 - 1e-14), (7, 0.9), (9, 0.8)], 0.0, Metric::Accuracy, Rule::Best),
            Some(1)
        );
    }

    #[test]
    fn one_se_takes_the_largest_k_within_it() {
        assert_eq!(chosen(&[(1, 5.0), (3, 4.0), (5, 4.4), (7, 4.6)], 0.5, Metric::Mae, Rule::OneSe), Some(2));
    }

    #[test]
    fn what_is_not_defined_neither_wins_nor_widens() {
        assert_eq!(chosen(&[(1, -3.0), (3, f64::NAN), (5, -4.0)], f64::NAN, Metric::R2, Rule::OneSe), Some(0));
        assert_eq!(chosen(&[(1, f64::NAN), (3, f64::NAN)], 0.0, Metric::Kappa, Rule::Best), None);
    }
}
