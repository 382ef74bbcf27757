//! Small helpers with which indexes look at a sample of the points.

/// At most `count` of the ids, at even steps.
pub fn evenly_spaced(ids: &[u32], count: usize) -> Vec<u32> {
    let count = count.min(ids.len());
    (0..count).map(|i| ids[i * ids.len() / count]).collect()
}

/// A middle one of the values.
pub(super) fn median(mut values: Vec<f64>) -> f64 {
    let half = values.len() / 2;
    *values.select_nth_unstable_by(half, f64::total_cmp).1
}

/// Replaces each kept value by the pick of it and the other.
pub(super) fn combine(kept: &mut [f64], others: &[f64], pick: impl Fn(f64, f64) -> f64) {
    kept.iter_mut().zip(others).for_each(|(kept, &other)| *kept = pick(*kept, other));
}
