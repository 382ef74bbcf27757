//! How long work tells its caller how far it is.

/// Receives news of long work, from any thread.
pub trait Progress: Sync {
    /// A new step begins, of `total` units; 0 if that is not known.
    fn begin(&self, step: &str, total: u64);
    /// So many more units of the current step are done.
    fn advance(&self, units: u64);
}

/// Progress that nobody watches.
#[derive(Debug, Clone, Copy)]
pub struct Silent;

impl Progress for Silent {
    fn begin(&self, _step: &str, _total: u64) {}
    fn advance(&self, _units: u64) {}
}
