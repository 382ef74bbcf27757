//! Splits that follow an order, such as time, and keep equal keys together.

use rayon::slice::ParallelSliceMut;

/// Rows in the order of a key.
pub(super) struct SortedKeys<'a> {
    keys: &'a [f64],
    /// Each distinct key, in rising order, with the number of rows before it.
    steps: Vec<(f64, usize)>,
}

impl<'a> SortedKeys<'a> {
    pub fn new(keys: &'a [f64]) -> Self {
        let mut sorted = keys.to_vec();
        sorted.par_sort_unstable_by(f64::total_cmp);
        let first_of_its_kind = |&i: &usize| i == 0 || sorted[i] != sorted[i - 1];
        Self { keys, steps: (0..sorted.len()).filter(first_of_its_kind).map(|i| (sorted[i], i)).collect() }
    }

    pub fn distinct(&self) -> usize {
        self.steps.len()
    }

    /// A block for each row, with the cuts as near as they can be to having `wanted` rows before them.
    /// There must be more distinct keys than cuts; no block is empty.
    pub fn cut(&self, wanted: &[usize]) -> Vec<u32> {
        let mut starts = Vec::with_capacity(wanted.len());
        let mut earliest = 1;
        for (i, &rows) in wanted.iter().enumerate() {
            let after = self.steps.partition_point(|step| step.1 < rows).clamp(1, self.distinct() - 1);
            let miss = |step: usize| self.steps[step].1.abs_diff(rows);
            let nearest = if miss(after - 1) <= miss(after) { after - 1 } else { after };
            let step = nearest.clamp(earliest, self.distinct() - (wanted.len() - i));
            starts.push(self.steps[step].0);
            earliest = step + 1;
        }
        self.keys.iter().map(|key| starts.partition_point(|start| start <= key) as u32).collect()
    }
}
