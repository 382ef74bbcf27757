//! An axis: its scale, its title, and how its ticks are written.

use plotters::prelude::Ranged;

use super::scale::{Scale, Ticks};
use crate::assess::wording::{Notation, count, in_unit, short, unmarked};

/// One side of a plot.
#[derive(Debug, Clone)]
pub struct ChartAxis<'a> {
    pub(super) title: String,
    pub(super) scale: Scale,
    /// `None` for counts.
    notation: Option<Notation<'a>>,
    /// Whether its numbers may be years, which have no thousands mark.
    is_time: bool,
}

impl<'a> ChartAxis<'a> {
    /// One that just holds these values.
    pub fn new(title: impl Into<String>, values: impl IntoIterator<Item = f64>, notation: Notation<'a>) -> Self {
        Self { title: title.into(), scale: Scale::of(values), notation: Some(notation), is_time: false }
    }

    /// One that is marked at whole numbers only.
    pub fn counting(title: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        Self { title: title.into(), scale: Scale::of_counts(values), notation: None, is_time: false }
    }

    /// One of days since 1970 if `are_dates`, and else of times as plain numbers.
    pub fn times(title: impl Into<String>, values: impl IntoIterator<Item = f64>, are_dates: bool) -> Self {
        let scale = if are_dates { Scale::of_dates(values) } else { Scale::of(values) };
        Self { title: title.into(), scale, notation: Some(Notation::Amount("")), is_time: true }
    }

    /// Makes it logarithmic if `wanted`, and if its values allow it.
    pub fn log_if(self, wanted: bool) -> Self {
        match self.scale.logarithmic().filter(|_| wanted) {
            Some(scale) => Self { title: self.title + " (log scale)", scale, ..self },
            None => self,
        }
    }

    /// Adds room at each end, as a share of its length.
    pub fn padded(self, before: f64, after: f64) -> Self {
        Self { scale: self.scale.padded(before, after), ..self }
    }

    /// The ticks that plotters draws when it is asked for `most`, with their labels.
    pub(super) fn labels(&self, most: usize) -> Vec<(f64, String)> {
        if let Some(dates) = self.scale.date_ticks(most) {
            return dates;
        }
        let Ticks { values, step } = self.scale.ticks(most);
        let range = self.scale.range();
        let largest = range.start.abs().max(range.end.abs());
        let label = |value: f64| match (self.notation, step) {
            (Some(notation), Some(step)) => notation.tick(value, step, largest),
            (Some(notation), None) if value >= 1e4 => notation.tick(value, value, value),
            (Some(Notation::Amount(unit)), None) => in_unit(value, unit, |value| short(value, 2)),
            (_, None) => short(value, 2),
            (None, Some(_)) => count(value.round() as usize),
        };
        let label = |value: f64| if self.is_time { unmarked(label(value)) } else { label(value) };
        values.into_iter().map(|value| (value, label(value))).collect()
    }
}
