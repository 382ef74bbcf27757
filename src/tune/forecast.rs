//! Says before a cross-validation starts that it will fit a model in very many folds, and how long that takes.

use std::time::Instant;

use super::Validation;
use crate::{
    data::split::Folds,
    knn::{FoldModels, settings::Settings},
};

/// With no more folds than this, the progress bar tells enough.
const USUAL_FITS: usize = 100;
const SHORT_SECONDS: f64 = 2.0;

impl Validation<'_> {
    /// Times a few folds of each of these groups of candidates that cannot share a search. The clock changes no result.
    pub(super) fn forecast(&self, candidates: &[Settings], groups: &[Vec<usize>]) {
        let fits = self.folds.repeats.len() * self.folds.count;
        if fits <= USUAL_FITS {
            return;
        }
        // A few folds of one repeat for each thread.
        let folds = &Folds { repeats: self.folds.repeats[..1].to_vec(), ..*self.folds };
        let tried = (2 * rayon::current_num_threads()).min(self.folds.validated().len());
        let mut positions: Vec<u32> =
            self.folds.validated().rev().take(tried).flat_map(|fold| self.folds.validation(0, fold)).collect();
        positions.sort_unstable();
        let mut seconds = 0.0;
        for group in groups {
            let votes = super::cross_validate::votes_of(candidates, group);
            if !FoldModels::share_a_search(self.sample, self.folds, &candidates[group[0]].feature_space, &votes) {
                let start = Instant::now();
                let models = Validation { folds, ..*self }.models(candidates, group, 1);
                models.predict(&votes, &positions, false, &|_| {});
                seconds += start.elapsed().as_secs_f64();
            }
        }
        let warning = warning(fits, seconds * fits as f64 / tried as f64);
        warning.into_iter().for_each(|sentence| self.progress.warn(&sentence));
    }
}

fn warning(fits: usize, seconds: f64) -> Option<String> {
    let duration = match seconds {
        ..SHORT_SECONDS => return None,
        ..100.0 => format!("{seconds:.0} seconds"),
        ..6000.0 => format!("{:.0} minutes", seconds / 60.0),
        _ => format!("{:.0} hours", seconds / 3600.0),
    };
    Some(format!(
        "These settings must be fitted again in each of {fits} folds, which will take about {duration}, and up to as \
         long again for the report. cv.folds = 10 is far quicker. So is z-score, min-max or robust scaling with \
         nothing else to fit, as all folds then share one search."
    ))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_long_wait_is_announced() {
        assert_eq!(super::warning(500, 1.5), None);
        assert!(super::warning(16_000, 185.0).unwrap().contains("16000 folds, which will take about 3 minutes"));
    }
}
