//! Says before a cross-validation starts that it will fit a model in very many folds, and how long that takes.

use std::time::Instant;

use super::Validation;
use crate::{knn::FoldModels, settings::Settings};

/// With no more folds than this, the progress bar tells enough.
const USUAL_FITS: usize = 100;
const SHORT_SECONDS: f64 = 2.0;

impl Validation<'_> {
    /// Times one fold of each of these groups of candidates that cannot share a search. The clock changes no result.
    pub(super) fn forecast(&self, candidates: &[Settings], groups: &[Vec<usize>]) {
        let fits = self.folds.repeats.len() * self.folds.count;
        if fits <= USUAL_FITS {
            return;
        }
        let mut seconds = 0.0;
        for group in groups {
            let votes = super::cross_validate::votes_of(candidates, group);
            if !FoldModels::share_a_search(self.sample, self.folds, &candidates[group[0]].geometry, &votes) {
                let (start, models) = (Instant::now(), self.models(candidates, group, 1));
                let fold = self.folds.validation(0, self.folds.validated().end - 1);
                models.predict(&votes, &fold, false, &|_| {});
                // That predicted those rows in every repeat.
                seconds += start.elapsed().as_secs_f64() * self.folds.count as f64;
            }
        }
        let warning = warning(fits, seconds / rayon::current_num_threads() as f64);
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
        "These settings must be fitted again in each of {fits} folds, which will take about {duration}. cv.folds = 10 is \
         far quicker. So is z-score, min-max or robust scaling with nothing else to fit, as all folds then share one search."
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
