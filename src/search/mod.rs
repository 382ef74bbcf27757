//! Points in, neighbours out, exactly. Never sees a label.
//!
//! A search has two steps. An *index* shortlists, in 32-bit floats or small integers, and proves a
//! *reach* within which no other point can lie. The shortlist is then measured by the one 64-bit
//! definition of the distance, and sorted. If the K-th distance and its ties are within the reach, the
//! answer is exact; if not, the query is searched again with a longer list. So the engine, the
//! instruction set and the number of threads change the time, and never a bit of the result.
//!
//! In cross-validation each fold has its own *ruler*, as it learned its own scaler. The index measures
//! by a bound that is below all of them, so that one shortlist serves every fold and repeat.

mod index;
mod measure;
mod offsets;
mod points;
mod pool;
mod rank;
mod ruler;
mod seats;
mod simd;
mod sweep;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

pub use index::Engine;
pub use points::{Columns, Points};
pub(crate) use pool::Pool;
pub use ruler::{Norm, Ruler, Rulers};
pub use seats::{Seats, View};
pub use simd::Level;
pub use sweep::{IndexCache, Searcher, Sweep};

/// A distance ties with the K-th, or a vote with the largest, when it is within this share of that one.
pub const TIE: f64 = 1e-9;

/// How far a list of neighbours goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Depth {
    /// Through the K-th row, and all that tie with it.
    pub k: usize,
    /// And then one more point, if there is one.
    pub and_next: bool,
}

/// A point near a query.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Near {
    /// Its exact distance.
    pub distance: f64,
    /// Its number among the points.
    pub point: u32,
    /// How many of its rows the query may see; at least 1.
    pub rows: u32,
}

/// One query's neighbours in one view.
#[derive(Debug, Clone, Copy)]
pub struct Answer<'a> {
    /// The fold that was held out.
    pub view: View,
    /// The query's number among its points.
    pub query: u32,
    /// The positions of the query's rows in that fold. Being equal, they have the same neighbours.
    pub positions: &'a [u32],
    /// Nearest first, and at equal distances by first row.
    pub neighbors: &'a [Near],
}

/// Takes answers, on one thread.
pub trait Listener {
    /// Takes one answer.
    fn hear(&mut self, answer: &Answer);
}

/// Has a listener for each thread that asks.
pub trait Listeners: Sync {
    /// Calls `work` with a listener that no other thread is using.
    fn lend(&self, work: &mut dyn FnMut(&mut dyn Listener));
}

/// How to search. It changes the time taken, and never the result.
#[derive(Debug, Clone, Copy)]
pub struct Strategy {
    /// `None` chooses from the data.
    pub engine: Option<Engine>,
    /// The vector instructions.
    pub level: Level,
}

impl Default for Strategy {
    /// The fastest, unless `KSWEEP_ENGINE` or `KSWEEP_SIMD` names another that this processor has.
    fn default() -> Self {
        static FROM_ENVIRONMENT: LazyLock<Strategy> = LazyLock::new(|| {
            let is_named = |variable: &str, name: &str| std::env::var(variable).is_ok_and(|value| value == name);
            let engines = [("scan", Engine::Scan), ("tree", Engine::Tree), ("tiles", Engine::Tiles)];
            let levels = Level::available();
            Strategy {
                engine: engines.iter().find(|entry| is_named("KSWEEP_ENGINE", entry.0)).map(|entry| entry.1),
                level: *levels.iter().find(|level| is_named("KSWEEP_SIMD", level.name())).unwrap_or(&levels[0]),
            }
        });
        *FROM_ENVIRONMENT
    }
}

/// The fewest folds for one parallel task. Folds of much data go one at a time, which bounds memory;
/// each is then searched on all cores.
pub(crate) fn one_at_a_time(rows: usize, columns: usize) -> usize {
    if rows * (columns + 8) > 1 << 20 { 1 << 30 } else { 1 }
}

/// A panic on another thread is passed on by rayon, so a poisoned lock needs no handling here.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
