//! How long work tells its caller how far it is.

/// Receives news of long work, from any thread.
pub trait Progress: Sync {
    /// A new step begins, of `total` units; 0 if that is not known.
    fn begin(&self, step: &str, total: u64);
    /// So many more units of the current step are done.
    fn advance(&self, units: u64);
    /// A sentence to show before a long wait, which says what would be quicker.
    fn warn(&self, _sentence: &str) {}
}

/// Is told what further fraction of some work is done.
pub type Advance<'a> = &'a (dyn Fn(f64) + Sync);

/// So many that the smallest piece of a part still counts.
const UNITS_PER_PART: f64 = 1e10;

impl dyn Progress + '_ {
    /// Begins a step of so many parts that take about equally long.
    pub(crate) fn begin_parts(&self, step: &str, parts: usize) {
        self.begin(step, (parts as f64 * UNITS_PER_PART) as u64);
    }

    /// This fraction more of one part is done.
    pub(crate) fn advance_part(&self, fraction: f64) {
        self.advance((fraction * UNITS_PER_PART) as u64);
    }
}

/// Progress that nobody watches.
#[derive(Debug, Clone, Copy)]
pub struct Silent;

impl Progress for Silent {
    fn begin(&self, _step: &str, _total: u64) {}
    fn advance(&self, _units: u64) {}
}
