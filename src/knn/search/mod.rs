//! The fast search among rows of numbers and categories, which is exact. Never sees a target.
//!
//! It has two steps. An *index* shortlists, in 32-bit floats or small integers, and proves a *radius* within which
//! no other point can lie. The shortlist is then *refined*: measured by the one 64-bit definition of the distance, and
//! sorted. If the K-th distance and its ties are within the radius, the answer is exact; if not, the query is searched
//! again with a longer list. So the engine, the instruction set and the number of threads change the time, and never
//! a bit of the result.
//!
//! In cross-validation each fold has its own *scaled distance*, as it fitted its own scaler. The index measures by a
//! bound that is below them all, so that one shortlist serves every fold and repeat.

mod distance;
mod index;
mod kneighbors;
mod length;
mod measure;
mod offsets;
pub(crate) mod pairwise;
mod points;
mod refine;
#[allow(unsafe_code)]
mod simd;
mod strategy;

pub use distance::{FoldDistances, Norm, ScaledDistance};
pub use kneighbors::{IndexCache, PointQueries, PointSearch};
pub use points::{Columns, Points};
pub use simd::InstructionSet;
pub use strategy::{Engine, Strategy};
