//! Trains a network of one hidden layer, so that rows that are near in its output predict each other.

use std::ops::Range;

use super::{
    adam::Adam,
    batches::{BATCH, near_batches},
    inputs::NetworkInputs,
};
use crate::{
    basics::{
        Random,
        algebra::{Matrix, View, lane_fold},
        stop_if_cancelled,
    },
    knn::preprocess::learned::{SubsampleTarget, soft_vote::SoftVote},
};

pub const HIDDEN: usize = 32;
pub const OUTPUTS: usize = 16;
/// What the first layer gives for a row: a sum for each hidden unit, and then one for each output.
const SUMS: usize = HIDDEN + OUTPUTS;
const LEARNING_RATE: f32 = 0.01;
/// At 1,000 rows of classes: the standard deviation of the noise on each input, and the group lasso's strength.
const NOISE: f32 = 0.1;
const LASSO: f32 = 0.15;
/// The rows of a batch take turns in so many draws of the noise, which then costs little.
const NOISE_ROWS: usize = 36;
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
    /// Starts near the linear map `direct`, and takes so many gradient `steps`.
    pub fn train(
        inputs: &NetworkInputs,
        direct: &Matrix<f64>,
        target: &SubsampleTarget,
        steps: usize,
        random: &mut Random,
    ) -> Self {
        let mut network = Self::near(direct, random);
        // The fewer the rows, the more noise is added to them, and the harder features are pruned. A class tells about
        // half as much as a value does.
        let enough_rows = if target.has_classes() { 1000.0 } else { 500.0 };
        let scarcity = (enough_rows / inputs.rows as f32).min(1.5);
        let noise_cells = NOISE_ROWS * inputs.width();
        let noise = uniform(noise_cells + 4096, NOISE * scarcity.sqrt(), random);
        let mut optimisers = [&network.first.cells, &network.biases, &network.last.cells].map(|it| Adam::new(it.len()));
        let mut batches = Vec::new();
        for step in 0..steps {
            stop_if_cancelled();
            if batches.is_empty() {
                batches = network.batches(inputs, if 5 * step > steps { inputs.rows / 4 / BATCH } else { 1 }, random);
            }
            let batch = batches.swap_remove(random.below(batches.len()));
            let noise = View::of_rows(&noise[random.below(4096)..][..noise_cells], inputs.width());
            let gradients = network.gradients(inputs, &batch, noise, &SoftVote::new(&target.take(&batch), &[]));

            let progress = step as f32 / steps as f32;
            let rate = LEARNING_RATE * (10.0 * progress + 0.01).min(1.0) * (1.0 - progress);
            let weights = [&mut network.first.cells, &mut network.biases, &mut network.last.cells];
            for ((optimiser, weights), gradient) in optimisers.iter_mut().zip(weights).zip(gradients) {
                optimiser.step(weights, &gradient, rate);
            }
            inputs.groups.iter().for_each(|group| network.shrink(group, rate * LASSO * scarcity));
        }
        network
    }

    fn near(direct: &Matrix<f64>, random: &mut Random) -> Self {
        let width = direct.rows;
        let hidden = uniform(width * HIDDEN, 0.5 / (width as f32).sqrt(), random);
        let first = |i: usize, j: usize| match j.checked_sub(HIDDEN) {
            None => hidden[i * HIDDEN + j],
            Some(j) => direct.row(i).get(j).map_or(0.0, |&weight| weight as f32),
        };
        let last = uniform(HIDDEN * OUTPUTS, 0.1 / (HIDDEN as f32).sqrt(), random);
        Self {
            first: Matrix::from_fn(width, SUMS, first),
            biases: vec![0.0; HIDDEN],
            last: Matrix { rows: HIDDEN, columns: OUTPUTS, cells: last },
        }
    }

    /// The outputs for these rows.
    pub fn outputs(&self, inputs: &NetworkInputs, rows: &[u32]) -> Matrix<f32> {
        let [_, outputs] = self.forward(&inputs.times::<SUMS>(rows, &self.first));
        outputs
    }

    /// The hidden layer and the outputs, from the first layer's sums.
    fn forward(&self, sums: &[[f32; SUMS]]) -> [Matrix<f32>; 2] {
        let mut hidden = Matrix::default();
        hidden
            .refill(sums.len(), HIDDEN, |i| sums[i].iter().zip(&self.biases).map(|(sum, bias)| (sum + bias).max(0.0)));
        let mut outputs = hidden.view().times(self.last.view());
        outputs.cells.chunks_exact_mut(OUTPUTS).zip(sums).for_each(|(to, sums)| add(to, &sums[HIDDEN..]));
        [hidden, outputs]
    }

    /// Of the vote's loss among these rows, up to a factor: for `first`, `biases` and `last`.
    fn gradients(&self, inputs: &NetworkInputs, rows: &[u32], noise: View<f32>, vote: &SoftVote) -> [Vec<f32>; 3] {
        let mut sums = inputs.times::<SUMS>(rows, &self.first);
        let of_noise = noise.times(self.first.view());
        sums.chunks_mut(NOISE_ROWS).for_each(|sums| add(sums.as_flattened_mut(), &of_noise.cells));
        let [hidden, mut outputs] = self.forward(&sums);
        outputs.cells.iter_mut().for_each(|output| *output *= SHARPNESS);

        let on_outputs = vote.gradient(&outputs, &[], &(0..rows.len() as u32).collect::<Vec<_>>()).points;
        let on_hidden = on_outputs.view().times(self.last.view().transposed());
        let mut on_sums = sums;
        let mut on_biases = [0.0; HIDDEN];
        for (i, on_sums) in on_sums.iter_mut().enumerate() {
            for ((to, &derivative), &unit) in on_sums.iter_mut().zip(on_hidden.row(i)).zip(hidden.row(i)) {
                *to = if unit > 0.0 { derivative } else { 0.0 };
            }
            on_sums[HIDDEN..].copy_from_slice(on_outputs.row(i));
            add(&mut on_biases, on_sums);
        }
        let mut on_noise = vec![0.0; NOISE_ROWS * SUMS];
        on_sums.chunks(NOISE_ROWS).for_each(|on_sums| add(&mut on_noise, on_sums.as_flattened()));
        let mut on_first = inputs.gradient(rows, &on_sums);
        add(&mut on_first, &noise.transposed().times(View::of_rows(&on_noise, SUMS)).cells);
        [on_first, on_biases.into(), hidden.view().transposed().times(on_outputs.view()).cells]
    }

    /// Random rows, in so many batches.
    fn batches(&self, inputs: &NetworkInputs, count: usize, random: &mut Random) -> Vec<Vec<u32>> {
        let rows = random.subset(inputs.rows, count.max(1) * BATCH);
        if count <= 1 { vec![rows] } else { near_batches(&rows, &self.outputs(inputs, &rows), random) }
    }

    /// The group lasso: takes this much off the root mean square of one feature's weights.
    fn shrink(&mut self, inputs: &Range<usize>, by: f32) {
        let weights = &mut self.first.cells[inputs.start * SUMS..inputs.end * SUMS];
        let squares = lane_fold(weights, weights, 0.0, |a, b| a * b, |a, b| a + b);
        let kept = (1.0 - by / ((squares / weights.len() as f32).sqrt() + 1e-9)).max(0.0);
        weights.iter_mut().for_each(|weight| *weight *= kept);
    }
}

/// Draws with a mean of 0 and this standard deviation.
fn uniform(count: usize, deviation: f32, random: &mut Random) -> Vec<f32> {
    (0..count).map(|_| (random.uniform() as f32 - 0.5) * 12f32.sqrt() * deviation).collect()
}

#[inline(always)]
fn add(to: &mut [f32], terms: &[f32]) {
    to.iter_mut().zip(terms).for_each(|(to, term)| *to += term);
}
