//! Trains a network of one hidden layer, so that rows that are near in its output predict each other.

use std::ops::Range;

use super::{Subsample, SubsampleTarget, soft_vote::SoftVote};
use crate::basics::{
    Random,
    algebra::{Matrix, lane_fold, with_wide_vectors},
};

pub const HIDDEN: usize = 64;
pub const OUTPUTS: usize = 24;
const BATCH: usize = 256;
const MOST_STEPS: usize = 300;
const LEARNING_RATE: f32 = 0.01;
const WEIGHT_DECAY: f32 = 0.4;
/// At 1,000 rows: the standard deviation of the noise on each input, and the group lasso's strength.
const NOISE: f32 = 0.1;
const LASSO: f32 = 0.15;
/// Outputs are multiplied by this before the soft vote.
const SHARPNESS: f32 = 1.7;

/// `outputs = max(0, inputs * hidden + biases) * last + inputs * direct`.
pub struct Network {
    /// For each input, its `hidden` weights and then its `direct` ones.
    pub first: Matrix<f32>,
    pub biases: Vec<f32>,
    pub last: Matrix<f32>,
}

impl Network {
    /// Starts near the linear map `direct`. The inputs of one of the `groups` are one feature's, and are pruned together.
    pub fn train(
        inputs: &Matrix<f32>,
        groups: &[Range<usize>],
        direct: &Matrix<f64>,
        target: &SubsampleTarget,
        seed: u64,
    ) -> Self {
        let rows = inputs.rows;
        let width = inputs.columns;
        let mut random = Random::new(seed, "network");
        let mut uniform = |count: usize, sd: f32| -> Vec<f32> {
            (0..count).map(|_| (random.uniform() as f32 - 0.5) * 12f32.sqrt() * sd).collect()
        };
        let hidden = uniform(width * HIDDEN, 0.5 / (width as f32).sqrt());
        let start = |i: usize, j: usize| match j.checked_sub(HIDDEN) {
            None => hidden[i * HIDDEN + j],
            Some(j) => direct.row(i).get(j).map_or(0.0, |&weight| weight as f32),
        };
        let last =
            Matrix { rows: HIDDEN, columns: OUTPUTS, cells: uniform(HIDDEN * OUTPUTS, 0.1 / (HIDDEN as f32).sqrt()) };
        let mut network =
            Self { first: Matrix::from_fn(width, HIDDEN + OUTPUTS, start), biases: vec![0.0; HIDDEN], last };

        // The fewer the rows, the more noise is added to them, and the harder features are pruned.
        let scarcity = (1000.0 / rows as f32).min(1.5);
        let noise = uniform(BATCH.min(rows) * width + 4096, NOISE * scarcity.sqrt());
        let steps = (55 + rows / 20).min(MOST_STEPS);
        let mut optimisers = [&network.first.cells, &network.biases, &network.last.cells].map(|it| Adam::new(it.len()));
        let mut batches = Vec::new();
        for step in 0..steps {
            if batches.is_empty() {
                batches = network.batches(inputs, if 5 * step > steps { rows / 4 / BATCH } else { 1 }, &mut random);
            }
            let batch = batches.swap_remove(random.below(batches.len()));
            let mut noisy = inputs.take(&batch);
            noisy.cells.iter_mut().zip(&noise[random.below(4096)..]).for_each(|(x, noise)| *x += noise);
            let gradients = network.gradients(&noisy, target.take(&batch));

            let progress = step as f32 / steps as f32;
            let rate = LEARNING_RATE * (10.0 * progress + 0.01).min(1.0) * (1.0 - progress);
            let weights = [&mut network.first.cells, &mut network.biases, &mut network.last.cells];
            for ((optimiser, weights), gradient) in optimisers.iter_mut().zip(weights).zip(gradients) {
                optimiser.step(weights, &gradient, rate);
            }
            groups.iter().for_each(|group| network.shrink(group, rate * LASSO * scarcity));
        }
        network
    }

    /// The hidden layer and the outputs.
    pub fn forward(&self, inputs: &Matrix<f32>) -> [Matrix<f32>; 2] {
        let sums = inputs.view().times(self.first.view());
        let mut hidden = Matrix::default();
        hidden.refill(inputs.rows, HIDDEN, |i| {
            sums.row(i).iter().zip(&self.biases).map(|(sum, bias)| (sum + bias).max(0.0))
        });
        let mut outputs = hidden.view().times(self.last.view());
        (0..inputs.rows)
            .for_each(|i| outputs.row_mut(i).iter_mut().zip(&sums.row(i)[HIDDEN..]).for_each(|(to, sum)| *to += sum));
        [hidden, outputs]
    }

    /// Of the soft vote's loss among these rows, up to a factor: for `first`, `biases` and `last`.
    fn gradients(&self, inputs: &Matrix<f32>, target: SubsampleTarget) -> [Vec<f32>; 3] {
        let [hidden, mut outputs] = self.forward(inputs);
        outputs.cells.iter_mut().for_each(|output| *output *= SHARPNESS);
        let batch = Subsample { numbers: Vec::new(), categories: Vec::new(), target };
        let on_outputs =
            SoftVote::new(&batch).gradient(&outputs, &[], &(0..inputs.rows as u32).collect::<Vec<_>>()).points;
        let on_hidden = on_outputs.view().times(self.last.view().transposed());
        let mut on_sums = Matrix::default();
        let mut on_biases = vec![0.0; HIDDEN];
        on_sums.refill(inputs.rows, HIDDEN + OUTPUTS, |i| {
            let active =
                on_hidden.row(i).iter().zip(hidden.row(i)).map(|(&it, &unit)| if unit > 0.0 { it } else { 0.0 });
            active.chain(on_outputs.row(i).iter().copied())
        });
        (0..inputs.rows).for_each(|i| on_biases.iter_mut().zip(on_sums.row(i)).for_each(|(sum, term)| *sum += term));
        let product = |a: &Matrix<f32>, b: &Matrix<f32>| a.view().transposed().times(b.view()).cells;
        [product(inputs, &on_sums), on_biases, product(&hidden, &on_outputs)]
    }

    /// Random rows, divided into so many batches of rows that are near each other. A random batch of much data has no
    /// near neighbours in it, and would teach only the coarse structure.
    fn batches(&self, inputs: &Matrix<f32>, count: usize, random: &mut Random) -> Vec<Vec<u32>> {
        let rows = random.subset(inputs.rows, count.max(1) * BATCH);
        if count <= 1 {
            return vec![rows];
        }
        let [_, outputs] = self.forward(&inputs.take(&rows));
        let mut open = vec![(0..rows.len()).collect::<Vec<usize>>()];
        let mut batches = Vec::new();
        while let Some(part) = open.pop() {
            if part.len() <= BATCH {
                batches.push(part.iter().map(|&i| rows[i]).collect());
                continue;
            }
            let [a, b] = [(); 2].map(|()| outputs.row(part[random.below(part.len())]));
            let along = |&i: &usize| (outputs.row(i).iter().zip(a).zip(b).map(|((x, a), b)| x * (a - b)).sum(), i);
            let mut sorted: Vec<(f32, usize)> = part.iter().map(along).collect();
            sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (low, high) = sorted.split_at(part.len() / BATCH / 2 * BATCH);
            open.extend([low, high].map(|half| half.iter().map(|entry| entry.1).collect()));
        }
        batches
    }

    /// The group lasso: takes this much off the root mean square of some inputs' weights.
    fn shrink(&mut self, inputs: &Range<usize>, by: f32) {
        let weights = &mut self.first.cells[inputs.start * (HIDDEN + OUTPUTS)..inputs.end * (HIDDEN + OUTPUTS)];
        let squares = lane_fold(weights, weights, 0.0, |a, b| a * b, |a, b| a + b);
        let kept = (1.0 - by / ((squares / weights.len() as f32).sqrt() + 1e-9)).max(0.0);
        weights.iter_mut().for_each(|weight| *weight *= kept);
    }
}

/// Adam with decoupled weight decay (Loshchilov and Hutter 2019).
struct Adam {
    means: Vec<f32>,
    squares: Vec<f32>,
    /// What is left of the two averages' starting zeros.
    start: [f32; 2],
}

impl Adam {
    const DECAYS: [f32; 2] = [0.9, 0.97];

    fn new(count: usize) -> Self {
        Self { means: vec![0.0; count], squares: vec![0.0; count], start: [1.0; 2] }
    }

    fn step(&mut self, weights: &mut [f32], gradient: &[f32], rate: f32) {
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
