//! Batches of rows that are near each other. A random batch of much data has no near neighbours in it, and would teach
//! only the coarse structure.

use crate::basics::{
    Random,
    algebra::{Matrix, lane_fold},
};

pub const BATCH: usize = 256;

/// Divides the `rows`, which lie at these `points`, as a random projection tree does.
pub fn near_batches(rows: &[u32], points: &Matrix<f32>, random: &mut Random) -> Vec<Vec<u32>> {
    let mut open = vec![(0..rows.len()).collect::<Vec<usize>>()];
    let mut batches = Vec::new();
    while let Some(part) = open.pop() {
        if part.len() < 2 * BATCH {
            batches.push(part.iter().map(|&i| rows[i]).collect());
            continue;
        }
        let [from, to] = [(); 2].map(|()| points.row(part[random.below(part.len())]));
        let direction: Vec<f32> = from.iter().zip(to).map(|(from, to)| to - from).collect();
        let along = |&i: &usize| (lane_fold(points.row(i), &direction, 0.0, |a, b| a * b, |a, b| a + b), i);
        let mut sorted: Vec<(f32, usize)> = part.iter().map(along).collect();
        let middle = part.len() / BATCH / 2 * BATCH;
        sorted.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
        let (low, high) = sorted.split_at(middle);
        open.extend([low, high].map(|half| half.iter().map(|entry| entry.1).collect()));
    }
    batches
}
