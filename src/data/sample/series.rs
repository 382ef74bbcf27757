//! A feature of time series.

use std::sync::Arc;

use super::{LARGEST_NUMBER, Ragged};
use crate::{Error, Result, basics::counted};

/// The most steps in a series. Warping two takes time in proportion to the product of their lengths.
pub const SERIES_STEPS: usize = 20_000;

/// A series for each row. All have the same channels, but may differ in length. One without steps is missing.
#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    channels: usize,
    values: Arc<Ragged<f64>>,
}

impl Series {
    /// Series of so many channels, with no rows yet.
    ///
    /// # Panics
    /// If `channels` is 0.
    pub fn new(channels: usize) -> Self {
        assert!(channels > 0, "a series has a channel");
        Self { channels, values: Arc::default() }
    }

    /// Adds a row, from the values of each channel. NaN at the end is padding, and anywhere else an error.
    pub fn push(&mut self, channels: &[impl AsRef<[f64]>]) -> Result<()> {
        let unpadded = |values: &[f64]| values.iter().rposition(|value| !value.is_nan()).map_or(0, |last| last + 1);
        let steps = channels.iter().map(|values| unpadded(values.as_ref())).max().unwrap_or(0);
        if steps > 0 && channels.len() != self.channels {
            let cause =
                format!("the series has {}, and should have {}", counted(channels.len(), "channel"), self.channels);
            return Err(Error::input(cause).help("give a list for each channel, with a value for each step"));
        } else if steps > SERIES_STEPS {
            let cause = format!("the series has {steps} steps, and ksweep's limit is {SERIES_STEPS}");
            return Err(Error::input(cause).help("resample it, or cut it into windows"));
        }
        let at = |step: usize, channel: usize| channels[channel].as_ref().get(step).map_or(f64::NAN, |it| it + 0.0);
        let values: Vec<f64> = (0..steps * self.channels).map(|i| at(i / self.channels, i % self.channels)).collect();
        if let Some(i) = values.iter().position(|value| value.is_nan() || value.abs() > LARGEST_NUMBER) {
            let channel = if self.channels > 1 { format!(" of channel {}", i % self.channels + 1) } else { "".into() };
            let what = if values[i].is_nan() { "has a gap" } else { "is not within ±1e100" };
            let cause = format!("the series {what} at step {}{channel}", i / self.channels + 1);
            return Err(Error::input(cause).help("interpolate the value, or leave the step out of every channel"));
        }
        Arc::make_mut(&mut self.values).push(values);
        Ok(())
    }

    /// The number of channels.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.values.rows()
    }

    /// The length of a row's series.
    pub fn steps(&self, row: u32) -> usize {
        self.values.row(row).len() / self.channels
    }

    /// One channel of a row's series.
    pub fn channel(&self, row: u32, channel: usize) -> Vec<f64> {
        self.values.row(row).iter().skip(channel).step_by(self.channels).copied().collect()
    }

    /// For each row, one step's channels after another.
    pub(crate) fn values(&self) -> &Ragged<f64> {
        &self.values
    }

    pub(super) fn take(&self, rows: &[u32]) -> Self {
        Self { values: self.values.take(rows).into(), ..*self }
    }

    pub(super) fn append(&mut self, later: &Self) {
        Arc::make_mut(&mut self.values).append(&later.values);
    }
}
