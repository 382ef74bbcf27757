//! The candidates to try, and the rule that chooses among them.

use super::{ClassWeights, Grid, ProbabilityRule, Settings, Weights, declarations::DECLARED};
use crate::basics::named;

named! {
    /// What is done with the settings that a grid does not name.
    Preset, "preset" {
        /// They keep their defaults.
        Plain = "plain",
        /// They are tuned, among a fixed list of candidates.
        Wide = "wide",
    }
}

named! {
    /// The rule that selects a candidate by its score.
    Rule, "rule" {
        /// The best score.
        Best = "best",
        /// The largest K within one standard error of the best score.
        OneSe = "one-se",
    }
}

impl Grid {
    /// The values of K to try when every fold learns from at least `rows` rows.
    pub fn ks(&self, rows: usize) -> Vec<usize> {
        if !self.k.is_empty() {
            return self.k.clone();
        }
        // Every small K, then steps of about a fifth: large values differ little from their neighbours.
        let largest = (2 * rows.isqrt()).clamp(30, 100).min(rows / 2).max(1);
        let next = |&k: &usize| (k < largest).then(|| if k < 30 { k + 1 } else { ((k + k / 5) / 5 * 5).min(largest) });
        std::iter::successors(Some(1), next).collect()
    }

    /// The most candidates that [`Grid::candidates`] can make, without making them.
    pub fn size(&self, rows: usize) -> usize {
        DECLARED.iter().fold(self.ks(rows).len(), |size, setting| size.saturating_mul((setting.count)(self).max(1)))
    }

    /// Every combination of the listed values, in the order listed, with K changing fastest.
    pub fn candidates(&self, rows: usize) -> Vec<Settings> {
        let mut listed: Vec<_> = DECLARED.iter().filter(|setting| (setting.count)(self) > 0).collect();
        // The candidates of one feature set stand together.
        listed.sort_by_key(|setting| setting.name != "feature_set");
        let mut all = vec![Settings::new(0)];
        for setting in listed {
            all = vary(&all, (setting.count)(self), |settings, i| (setting.assign)(settings, self, i));
        }
        // A setting that belongs to another value of another setting would only repeat a candidate.
        let mut distinct: Vec<Settings> = Vec::new();
        for mut settings in all {
            settings.feature_space.window = settings.feature_space.window.filter(|_| settings.uses("window"));
            let voting = &mut settings.voting;
            voting.temperature = voting.temperature.filter(|_| voting.weights == Weights::Softmax);
            voting.nugget = voting.nugget.filter(|_| voting.weights == Weights::Kriging);
            voting.probabilities = match (voting.class_weights, self.preset) {
                (ClassWeights::Equal | ClassWeights::Costs, _) => ProbabilityRule::default(),
                (_, Preset::Wide) if self.probabilities.is_empty() => ProbabilityRule::Unweighted,
                _ => voting.probabilities,
            };
            // Only a window that was dropped can repeat a feature space that is not the latest.
            let is_window_dropped = self.window.len() > 1 && !settings.uses("window");
            let may_repeat = |other: &&Settings| is_window_dropped || other.feature_space == settings.feature_space;
            if !distinct.iter().rev().take_while(may_repeat).any(|other| *other == settings) {
                distinct.push(settings);
            }
        }
        let all = distinct;
        let ks = self.ks(rows);
        vary(&all, ks.len(), |settings, i| settings.k = ks[i])
    }

    /// Keeps only the first of the equal values in each list.
    pub(crate) fn remove_repeats(&mut self) {
        let mut seen = std::collections::BTreeSet::new();
        self.k.retain(|&k| seen.insert(k));
        DECLARED.iter().for_each(|setting| (setting.remove_repeats)(self));
    }
}

/// So many copies of each candidate, each changed by its index.
fn vary(all: &[Settings], count: usize, change: impl Fn(&mut Settings, usize)) -> Vec<Settings> {
    let mut copies: Vec<_> = all.iter().flat_map(|settings| std::iter::repeat_n(settings, count)).cloned().collect();
    copies.iter_mut().enumerate().for_each(|(i, copy)| change(copy, i % count));
    copies
}
