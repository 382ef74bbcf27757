//! Adam with decoupled weight decay (Loshchilov and Hutter 2019).

use crate::basics::algebra::with_wide_vectors;

const WEIGHT_DECAY: f32 = 0.4;

pub struct Adam {
    means: Vec<f32>,
    squares: Vec<f32>,
    /// What is left of the two averages' starting zeros.
    start: [f32; 2],
}

impl Adam {
    const DECAYS: [f32; 2] = [0.9, 0.97];

    pub fn new(count: usize) -> Self {
        Self { means: vec![0.0; count], squares: vec![0.0; count], start: [1.0; 2] }
    }

    pub fn step(&mut self, weights: &mut [f32], gradient: &[f32], rate: f32) {
        let [first, second] = Self::DECAYS;
        self.start = [self.start[0] * first, self.start[1] * second];
        let size = rate * (1.0 - self.start[1]).sqrt() / (1.0 - self.start[0]);
        with_wide_vectors(
            #[inline(always)]
            || {
                for (((weight, derivative), mean), square) in
                    weights.iter_mut().zip(gradient).zip(&mut self.means).zip(&mut self.squares)
                {
                    *mean = first * *mean + (1.0 - first) * derivative;
                    // The last term keeps the average clear of subnormal numbers, which are slow.
                    *square = second * *square + (1.0 - second) * derivative * derivative + 1e-16;
                    *weight = *weight * (1.0 - rate * WEIGHT_DECAY) - size * *mean / square.sqrt();
                }
            },
        );
    }
}
