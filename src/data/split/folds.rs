//! Which training rows are held out together, and what each such fold learns from.

/// What a fold learns from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FoldKind {
    /// All the other folds: shuffled, grouped or given ones.
    KFold,
    /// All the other rows. Each row is the fold numbered by its position, in one repeat.
    LeaveOneOut,
    /// The folds below it, in one repeat. Fold 0 is never validated.
    TimeSeries,
}

/// The folds of the training rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Folds {
    /// What a fold learns from.
    pub kind: FoldKind,
    /// Folds are numbered from 0 to `count - 1`, and none is empty. In time, a row may also be [`Folds::UNUSED`].
    pub count: usize,
    /// For each repeat, the fold of the training row at each position.
    pub repeats: Vec<Vec<u32>>,
}

impl Folds {
    /// In place of a fold, for a row that no fold validates or learns from, as it lies in a gap or its group is in another fold.
    pub const UNUSED: u32 = u32::MAX;

    /// The folds that are scored.
    pub fn validated(&self) -> std::ops::Range<u32> {
        u32::from(self.kind == FoldKind::TimeSeries)..self.count as u32
    }

    /// Whether `fold` learns from the rows of fold `other`.
    #[inline]
    pub fn learns_from(&self, fold: u32, other: u32) -> bool {
        if self.kind == FoldKind::TimeSeries { other < fold } else { other != fold }
    }

    /// The positions that a fold learns from.
    pub fn train(&self, repeat: usize, fold: u32) -> Vec<u32> {
        self.positions(repeat, |other| self.learns_from(fold, other))
    }

    /// The positions in a fold.
    pub fn validation(&self, repeat: usize, fold: u32) -> Vec<u32> {
        self.positions(repeat, |other| other == fold)
    }

    /// The fewest rows that any validated fold learns from, which is the largest K there can be.
    pub fn fewest_train_rows(&self) -> usize {
        let of_repeat = |folds: &Vec<u32>| {
            let mut sizes = vec![0; self.count];
            folds.iter().filter(|&&fold| fold != Self::UNUSED).for_each(|&fold| sizes[fold as usize] += 1);
            match self.kind {
                FoldKind::TimeSeries => sizes[0],
                _ => folds.len() - sizes.iter().max().unwrap_or(&0),
            }
        };
        self.repeats.iter().map(of_repeat).min().unwrap_or(0)
    }

    fn positions(&self, repeat: usize, wanted: impl Fn(u32) -> bool) -> Vec<u32> {
        (0..).zip(&self.repeats[repeat]).filter(|&(_, &fold)| wanted(fold)).map(|(position, _)| position).collect()
    }
}
