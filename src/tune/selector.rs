//! The one rule that chooses among scored candidates: on all rows, on each bootstrap resample, and on each subsample.

use super::{Candidate, SearchSpace, metrics::Metric};
use crate::knn::settings::Rule;

/// Losses within this share of the lowest one's size are equal.
pub const EQUAL: f64 = 1e-12;
/// A later stage must gain this share of the leader's standard error, and for a bounded loss one row's worst.
const SHARE_OF_SE: f64 = 1.0 / 3.0;

/// A candidate's scores on some rows. NaN where one is not defined.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scored {
    /// Its index in the search.
    pub candidate: usize,
    /// On the first metric.
    pub primary: f64,
    /// On the selection metric.
    pub selection: f64,
}

/// Chooses among any of a search's candidates, from any scores of theirs.
///
/// Each stage puts forward the candidate that the rule picks by the selection metric, and a later stage takes the lead
/// only by a clear margin. No candidate is eligible that the first metric shows to be clearly worse than the best of
/// the first stage, or than itself at another K.
#[derive(Debug, Clone, PartialEq)]
pub struct Selector {
    /// The first metric.
    pub metric: Metric,
    /// The metric that candidates are compared by.
    pub selection_metric: Metric,
    rule: Rule,
    rows: usize,
    entries: Vec<Entry>,
}

/// What the selector knows of a candidate, whatever its scores.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Entry {
    k: usize,
    stage: usize,
    /// Shared by the candidates that differ only in K.
    curve: usize,
    primary_se: f64,
    selection_se: f64,
}

/// Of some (K, loss) pairs, the index of the lowest loss. Among equal losses it is that of the largest K, and then
/// the first. `None` if no loss is defined.
pub fn best_of(pairs: &[(usize, f64)]) -> Option<usize> {
    let lowest = pairs.iter().map(|pair| pair.1).filter(|loss| loss.is_finite()).reduce(f64::min)?;
    let equal = (0..pairs.len()).filter(|&i| (lowest..=lowest + EQUAL * lowest.abs()).contains(&pairs[i].1));
    equal.min_by_key(|&i| std::cmp::Reverse(pairs[i].0))
}

/// A score with the sign that makes lower better.
fn signed(metric: Metric, score: f64) -> f64 {
    if metric.lower_is_better() { score } else { -score }
}

impl Selector {
    /// For these candidates of the space, which were cross-validated on so many rows.
    pub(super) fn new(space: &SearchSpace, candidates: &[Candidate], rule: Rule, rows: usize) -> Self {
        let se = |candidate: &Candidate, metric| candidate.score(&space.metrics, metric).se;
        let metric = space.metrics[0];
        let mut entries = Vec::with_capacity(candidates.len());
        for (curve, members) in candidates.chunk_by(|a, b| a.settings.same_but_for_k(&b.settings)).enumerate() {
            for candidate in members {
                entries.push(Entry {
                    k: candidate.settings.k,
                    stage: space.stage_of(entries.len()),
                    curve,
                    primary_se: se(candidate, metric),
                    selection_se: se(candidate, space.selection_metric),
                });
            }
        }
        Self { metric, selection_metric: space.selection_metric, rule, rows, entries }
    }

    /// The same under another rule.
    pub fn with_rule(&self, rule: Rule) -> Self {
        Self { rule, ..self.clone() }
    }

    /// The index in `scored` of the choice; `None` if no score is defined.
    pub fn choose(&self, scored: &[Scored]) -> Option<usize> {
        self.leaders(scored).pop()?
    }

    /// After each stage, the index in `scored` of the choice so far.
    pub(super) fn leaders(&self, scored: &[Scored]) -> Vec<Option<usize>> {
        let is_eligible = self.eligible(scored);
        let stages = self.entries.last().map_or(0, |last| last.stage + 1);
        let mut leader: Option<usize> = None;
        let lead_after = |stage: usize| {
            let members = (0..scored.len()).filter(|&i| is_eligible[i] && self.entry(&scored[i]).stage == stage);
            let picked = self.pick(scored, &members.collect::<Vec<_>>());
            let takes_lead = |&i: &usize| leader.is_none_or(|leader| self.clearly_beats(&scored[i], &scored[leader]));
            leader = picked.filter(takes_lead).or(leader);
            leader
        };
        (0..stages).map(lead_after).collect()
    }

    /// The indices in `scored` from the choice down: the eligible candidates before the others, and each in the order
    /// of the selection metric.
    pub(super) fn ranking(&self, scored: &[Scored]) -> Vec<usize> {
        let chosen = self.choose(scored);
        let is_eligible = self.eligible(scored);
        let tier = |i: usize| (Some(i) != chosen, !is_eligible[i]);
        // An undefined loss becomes infinite, and so comes last.
        let loss = |i: usize| self.selection_loss(&scored[i]).min(f64::INFINITY);
        let k = |i: usize| self.entry(&scored[i]).k;
        let mut order: Vec<usize> = (0..scored.len()).collect();
        order.sort_by(|&a, &b| tier(a).cmp(&tier(b)).then(loss(a).total_cmp(&loss(b))).then(k(b).cmp(&k(a))));
        order
    }

    /// The one of these members that the rule picks by the selection metric.
    fn pick(&self, scored: &[Scored], members: &[usize]) -> Option<usize> {
        let k = |i: usize| self.entry(&scored[i]).k;
        let loss = |i: usize| self.selection_loss(&scored[i]);
        let best_among =
            |some: &[usize]| best_of(&some.iter().map(|&i| (k(i), loss(i))).collect::<Vec<_>>()).map(|at| some[at]);
        let best = best_among(members)?;
        if self.rule == Rule::Best {
            return Some(best);
        }
        let limit = loss(best) + self.entry(&scored[best]).selection_se.max(0.0);
        let mut within: Vec<usize> = members.iter().copied().filter(|&i| loss(i) <= limit).collect();
        let largest_k = within.iter().map(|&i| k(i)).max()?;
        within.retain(|&i| k(i) == largest_k);
        best_among(&within)
    }

    /// Whether each is, on the first metric, within a standard error of the best of the first stage and of the best of
    /// its own curve.
    fn eligible(&self, scored: &[Scored]) -> Vec<bool> {
        if self.selection_metric == self.metric {
            return vec![true; scored.len()];
        }
        // For each set of candidates: its lowest loss, and the highest that is within a standard error of that.
        let mut of_first_stage = (f64::INFINITY, f64::INFINITY);
        let mut of_curve = vec![of_first_stage; self.entries.last().map_or(0, |last| last.curve + 1)];
        for it in scored {
            let entry = self.entry(it);
            let loss = self.primary_loss(it);
            let own = (loss, loss + entry.primary_se.max(EQUAL));
            if own < of_curve[entry.curve] {
                of_curve[entry.curve] = own;
            }
            if entry.stage == 0 && own < of_first_stage {
                of_first_stage = own;
            }
        }
        let limit = |it: &Scored| of_first_stage.1.min(of_curve[self.entry(it).curve].1);
        scored.iter().map(|it| self.primary_loss(it) <= limit(it)).collect()
    }

    /// The best of many noisy scores always looks a little better, so a more complex model needs a margin.
    fn clearly_beats(&self, later: &Scored, leader: &Scored) -> bool {
        let gain = self.selection_loss(leader) - self.selection_loss(later);
        // Where few rows are wrong at all, the standard error is no guide: it takes a whole row's loss.
        let one_row = self.selection_metric.worst_loss().map_or(0.0, |_| 1.0 / self.rows as f64);
        gain > one_row.max(SHARE_OF_SE * self.entry(leader).selection_se)
    }

    fn entry(&self, scored: &Scored) -> &Entry {
        &self.entries[scored.candidate]
    }

    fn primary_loss(&self, scored: &Scored) -> f64 {
        signed(self.metric, scored.primary)
    }

    fn selection_loss(&self, scored: &Scored) -> f64 {
        signed(self.selection_metric, scored.selection)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        knn::settings::{Settings, Weights},
        tune::{Score, Tuned},
    };

    fn score(score: f64, se: f64) -> Score {
        Score { score, fold_mean: score, se }
    }

    fn plain_choice(scores: &[(usize, f64)], se: f64, metric: Metric, rule: Rule) -> Option<usize> {
        let candidate = |&(k, value)| Candidate {
            settings: Settings::new(k),
            scores: vec![score(value, se)],
            fold_scores: Vec::new(),
        };
        let space = SearchSpace::new(Vec::new(), &[metric], metric);
        Tuned::new(&space, scores.iter().map(candidate).collect(), rule, 100).map(|tuned| tuned.chosen)
    }

    /// Each stage lists (K, accuracy, Brier score). Every standard error is 0.01.
    fn wide_search(stages: &[&[(usize, f64, f64)]]) -> Tuned {
        let mut space = SearchSpace::new(Vec::new(), &[Metric::Accuracy], Metric::Brier);
        let mut candidates = Vec::new();
        for (members, weights) in stages.iter().zip([Weights::Uniform, Weights::Triangular]) {
            for &(k, accuracy, brier) in *members {
                let mut settings = Settings::new(k);
                settings.voting.weights = weights;
                candidates.push(Candidate {
                    settings,
                    scores: vec![score(accuracy, 0.01), score(brier, 0.01)],
                    fold_scores: Vec::new(),
                });
            }
            space.add_stage("stage", candidates.iter().map(|it| it.settings.clone()).collect());
        }
        Tuned::new(&space, candidates, Rule::Best, 10_000).unwrap()
    }

    #[test]
    fn equal_scores_go_to_the_largest_k_and_then_the_first() {
        let scores = [(1, 0.9), (7, 0.9 - 1e-14), (7, 0.9), (9, 0.8)];
        assert_eq!(plain_choice(&scores, 0.0, Metric::Accuracy, Rule::Best), Some(1));
    }

    #[test]
    fn one_se_takes_the_largest_k_within_it() {
        assert_eq!(plain_choice(&[(1, 5.0), (3, 4.0), (5, 4.4), (7, 4.6)], 0.5, Metric::Mae, Rule::OneSe), Some(2));
    }

    #[test]
    fn what_is_not_defined_neither_wins_nor_widens() {
        assert_eq!(plain_choice(&[(1, -3.0), (3, f64::NAN), (5, -4.0)], f64::NAN, Metric::R2, Rule::OneSe), Some(0));
        assert_eq!(plain_choice(&[(1, f64::NAN), (3, f64::NAN)], 0.0, Metric::Kappa, Rule::Best), None);
    }

    #[test]
    fn the_selection_metric_chooses_only_among_the_k_that_the_first_metric_allows() {
        let tuned = wide_search(&[&[(1, 0.9, 0.3), (3, 0.895, 0.2), (10, 0.8, 0.1)]]);
        assert_eq!((tuned.chosen, tuned.ranks), (1, vec![2, 1, 3]));
    }

    #[test]
    fn a_later_stage_must_be_no_worse_than_plain_knn_and_gain_clearly() {
        let plain: &[_] = &[(1, 0.9, 0.2)];
        assert_eq!(wide_search(&[plain, &[(5, 0.85, 0.1)]]).chosen, 0);
        assert_eq!(wide_search(&[plain, &[(5, 0.9, 0.199)]]).chosen, 0);
        assert_eq!(wide_search(&[plain, &[(5, 0.895, 0.19)]]).chosen, 1);
    }
}
