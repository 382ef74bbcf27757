//! The distances that are taken between every query and every row: of sparse vectors, and of time series.

pub mod dtw;
pub mod inverted;

/// The queries or the series that are measured side by side, in the lanes of a vector instruction.
pub const LANES: usize = 8;

/// One number for each.
pub type Lanes = [f64; LANES];

/// What each difference adds to a *sum*, whose root is the distance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Power {
    /// Its size.
    One,
    /// Its square.
    Two,
}

impl Power {
    /// The size of a number, to this power.
    #[inline(always)]
    pub fn of(self, x: f64) -> f64 {
        match self {
            Self::One => x.abs(),
            Self::Two => x * x,
        }
    }
}
