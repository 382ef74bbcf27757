//! How often a library's tie rules change a prediction, on training rows that are held out.

use super::{Export, Library};
use crate::{
    Error, Result,
    basics::Random,
    data::sample::Sample,
    deploy::Training,
    knn::{
        Knn,
        settings::{Settings, Ties, VoteTies},
    },
};

const MAX_ROWS: usize = 500;

/// What a replay found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replay {
    /// How many rows were held out and predicted.
    pub rows: usize,
    /// For how many of them the library's tie rules gave another prediction than the model's.
    pub differing: usize,
}

impl Export<'_> {
    /// Predicts a fifth of the training rows, or at most 500, from the rest: with the model's tie rules, and with the
    /// library's. A library may take any of the rows that tie at the K-th distance, and the replay takes the last.
    pub fn replay(&self) -> Result<Replay> {
        let Training { features, target, .. } = self.model.training();
        let settings = self.model.settings();
        let count = features.rows().div_ceil(5).min(MAX_ROWS).min(features.rows() - settings.k);
        if count == 0 {
            return Err(Error::input("K takes every row, and leaves none to hold out"));
        }
        let held_out = Random::new(0, "replay").subset(features.rows(), count);
        let predict = |rows: &[u32], settings: &Settings| {
            let train = &features.take(rows);
            let target = &target.take(rows);
            let sample = Sample { features: train, target, rows: &train.all_rows() };
            Knn::with_preprocessor(sample, settings, self.model.preprocessor().clone()).predict(features, &held_out)
        };
        let mut rest = features.all_rows();
        rest.retain(|row| held_out.binary_search(row).is_err());
        let ours = predict(&rest, settings).values;

        let mut settings = settings.clone();
        settings.voting.ties = Ties::RowOrder;
        if self.library == Library::Smartcore {
            settings.voting.vote_ties = VoteTies::FirstLabel;
        }
        rest.reverse();
        let theirs = predict(&rest, &settings).values;
        let tolerance = 1e-9 * ours.iter().map(|value| value.abs()).sum::<f64>() / count as f64;
        let differing = ours.iter().zip(theirs).filter(|&(ours, theirs)| (ours - theirs).abs() > tolerance).count();
        Ok(Replay { rows: count, differing })
    }
}
