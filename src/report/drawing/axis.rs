//! An axis: its range, and round values to mark on it.

use crate::assess::wording::{Notation, count, in_unit, short};

/// One side of a plot.
#[derive(Debug, Clone)]
pub struct Axis<'a> {
    pub(super) title: String,
    /// The ends, as logarithms if the axis is logarithmic.
    range: std::ops::Range<f64>,
    is_log: bool,
    /// The label of a value that lies far above the range, and is marked beyond a break.
    pub(super) beyond: Option<String>,
    /// `None` for counts.
    notation: Option<Notation<'a>>,
}

/// The smallest and the largest of some values; 0 and 1 if there are none.
pub fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let values = values.into_iter().filter(|value| value.is_finite());
    values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0))
}

impl<'a> Axis<'a> {
    /// One that just holds these values.
    pub fn new(title: impl Into<String>, values: impl IntoIterator<Item = f64>, notation: Notation<'a>) -> Self {
        let (mut low, mut high) = extent(values);
        if high - low <= 1e-12 * high.abs() {
            let margin = if high == 0.0 { 0.1 } else { 0.1 * high.abs() };
            (low, high) = (if low == 0.0 { 0.0 } else { low - margin }, high + margin);
        }
        Self { title: title.into(), range: low..high, is_log: false, beyond: None, notation: Some(notation) }
    }

    /// One that is marked at whole numbers only.
    pub fn counting(title: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = extent(values);
        let range = if low < high { low..high } else { (low - 1.0).max(0.0)..high + 1.0 };
        Self { title: title.into(), range, is_log: false, beyond: None, notation: None }
    }

    /// Makes it logarithmic if `wanted`, and if it is all above 0.
    pub fn log_if(mut self, wanted: bool) -> Self {
        if wanted && self.range.start > 0.0 {
            self.is_log = true;
            self.range = self.scaled(self.range.start)..self.scaled(self.range.end);
            self.title += " (log scale)";
        }
        self
    }

    /// Adds room at each end, as a share of its length.
    pub fn padded(mut self, before: f64, after: f64) -> Self {
        let length = self.range.end - self.range.start;
        self.range = self.range.start - before * length..self.range.end + after * length;
        self
    }

    /// Marks a value far above the range, beyond a break in the axis. For a y axis.
    pub fn with_break(self, beyond: Option<String>) -> Self {
        Self { beyond, ..self }
    }

    /// The values at its ends.
    pub fn ends(&self) -> (f64, f64) {
        let plain = |end| if self.is_log { libm::exp10(end) } else { end };
        (plain(self.range.start), plain(self.range.end))
    }

    /// How far along it a value lies, from 0 to 1.
    pub(super) fn fraction(&self, value: f64) -> f64 {
        let std::ops::Range { start, end } = self.range;
        (self.scaled(value).max(start).min(end) - start) / (end - start)
    }

    fn scaled(&self, value: f64) -> f64 {
        if self.is_log { libm::log10(value.max(f64::MIN_POSITIVE)) } else { value }
    }

    /// About `most` or fewer round values, with their labels.
    pub(super) fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let (low, high) = self.ends();
        if self.is_log && high > 6.0 * low {
            return self.log_ticks(most);
        }
        let least = ((high - low) / most as f64).max(if self.notation.is_some() { 0.0 } else { 1.0 });
        let decade = libm::exp10(libm::log10(least).floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|lead| lead * decade >= least).unwrap_or(10.0) * decade;
        let multiples = (low / step - 1e-6).ceil() as i64..=(high / step + 1e-6).floor() as i64;
        let labelled = multiples.map(|multiple| multiple as f64 * step).filter_map(|value| match self.notation {
            Some(notation) => Some((value, notation.tick(value, step, low.abs().max(high.abs())))),
            None => (value >= 0.0).then(|| (value, count(value.round() as usize))),
        });
        labelled.collect()
    }

    fn log_ticks(&self, most: usize) -> Vec<(f64, String)> {
        let decades = self.range.start.floor() as i32..=self.range.end.ceil() as i32;
        let holds = |value: &f64| (self.range.start - 1e-9..self.range.end + 1e-9).contains(&self.scaled(*value));
        let at = |leads: &[f64]| -> Vec<f64> {
            let all = decades.clone().flat_map(|power| leads.iter().map(move |lead| lead * libm::exp10(power.into())));
            all.filter(holds).collect()
        };
        let fitting = [&[1.0, 2.0, 5.0][..], &[1.0, 3.0]].into_iter().map(at).find(|values| values.len() <= most);
        let values = fitting.unwrap_or_else(|| at(&[1.0]));
        let label = |value: f64| match self.notation {
            Some(notation) if value >= 1e4 => notation.tick(value, value, value),
            Some(Notation::Amount(unit)) => in_unit(value, unit, |value| short(value, 2)),
            _ => short(value, 2),
        };
        values.iter().step_by(values.len().div_ceil(most).max(1)).map(|&value| (value, label(value))).collect()
    }
}
