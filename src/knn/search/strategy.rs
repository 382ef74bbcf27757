//! How to search. It changes the time taken, and never the result.

use std::sync::LazyLock;

use super::simd::InstructionSet;

/// A way to shortlist. All give the same neighbours.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    /// No index: every point is measured exactly.
    Scan,
    /// A k-d tree.
    Tree,
    /// All pairs, in small integers. Distances other than Euclidean, cosine and Manhattan get the tree.
    Tiles,
}

/// The engine and the vector instructions.
#[derive(Debug, Clone, Copy)]
pub struct Strategy {
    /// `None` chooses from the data.
    pub engine: Option<Engine>,
    /// The vector instructions.
    pub simd: InstructionSet,
}

impl Default for Strategy {
    /// The fastest, unless `KSWEEP_ENGINE` or `KSWEEP_SIMD` names another that this processor has.
    fn default() -> Self {
        static FROM_ENVIRONMENT: LazyLock<Strategy> = LazyLock::new(|| {
            let is_named = |variable: &str, name: &str| std::env::var(variable).is_ok_and(|value| value == name);
            let engines = [("scan", Engine::Scan), ("tree", Engine::Tree), ("tiles", Engine::Tiles)];
            let sets = InstructionSet::available();
            Strategy {
                engine: engines.iter().find(|entry| is_named("KSWEEP_ENGINE", entry.0)).map(|entry| entry.1),
                simd: *sets.iter().find(|set| is_named("KSWEEP_SIMD", set.name())).unwrap_or(&sets[0]),
            }
        });
        *FROM_ENVIRONMENT
    }
}
