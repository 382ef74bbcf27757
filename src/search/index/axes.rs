//! Principal axes only speed a search up, so they need to be orthonormal but not accurate.

pub(super) use crate::basics::algebra::Axes;
