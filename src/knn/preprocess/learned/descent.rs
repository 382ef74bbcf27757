//! Learns a factor for each input, and perhaps a projection of the numbers, by gradient steps on the soft vote's loss.
//!
//! The steps are few and start from the feature space as given. That is what keeps them from fitting noise.

use super::{Subsample, soft_vote::SoftVote};
use crate::basics::{Random, algebra::Matrix};

const BATCH: usize = 64;
/// The size of the first steps: in the logarithm of a factor, and in the entries of the projection.
const FACTOR_STEP: f32 = 0.18;
const PROJECTION_STEP: f32 = 0.08;
const MOMENTUM: f32 = 0.8;
/// The share of the way back to the identity that each step goes.
const DECAY: f32 = 0.03;
/// 32-bit products lose the neighbours of a point farther out than this.
const FARTHEST: f64 = 300.0;

/// A factor for each input.
pub fn learn_factors(subsample: &Subsample, seed: u64) -> Vec<f64> {
    descend(subsample, false, seed).factors().into_iter().map(f64::from).collect()
}

/// The matrix by which a row of numbers is multiplied, and a factor for each category.
pub fn learn_projection(subsample: &Subsample, seed: u64) -> (Matrix<f64>, Vec<f64>) {
    let state = descend(subsample, true, seed);
    let factors = state.factors();
    let count = subsample.numbers.len();
    let matrix = Matrix::from_fn(count, count, |i, j| f64::from(factors[i] * state.projection.row(i)[j]));
    (matrix, factors[count..].iter().copied().map(f64::from).collect())
}

struct State {
    log_factors: Vec<f32>,
    projection: Matrix<f32>,
}

impl State {
    fn factors(&self) -> Vec<f32> {
        self.log_factors.iter().map(|&log| libm::expf(log)).collect()
    }
}

fn descend(subsample: &Subsample, projects: bool, seed: u64) -> State {
    let rows = subsample.rows();
    let count = subsample.numbers.len();
    let projected = if projects { count } else { 0 };
    let mut state = State { log_factors: vec![0.0; subsample.inputs()], projection: Matrix::identity(projected) };
    if rows < 3 {
        return state;
    }
    let vote = SoftVote::new(&subsample.target, &subsample.categories);
    let mut random = Random::new(seed, "descent");
    let (start, mismatches) = starting_points(subsample, &vote, &mut random);
    let mut factor_optimiser = Optimiser::new(subsample.inputs());
    let mut projection_optimiser = Optimiser::new(projected * projected);
    let steps = 35 + rows / 35;
    for step in 0..steps {
        crate::basics::stop_if_cancelled();
        let factors = state.factors();
        let mut points = start.clone();
        (0..rows).for_each(|i| points.row_mut(i).iter_mut().zip(&factors).for_each(|(x, factor)| *x *= factor));
        let mismatches: Vec<f32> = mismatches.iter().zip(&factors[count..]).map(|(m, f)| m * f * f).collect();
        let batch = random.subset(rows, BATCH);
        let size = 1.0 - 0.9 * step as f32 / steps as f32;
        let mut derivatives = vec![0.0; count];
        if projects {
            let gradient = vote.gradient(&points.view().times(state.projection.view()), &mismatches, &batch);
            let on_projection = points.view().transposed().times(gradient.points.view());
            (0..count).for_each(|i| {
                derivatives[i] = on_projection.row(i).iter().zip(state.projection.row(i)).map(|(g, a)| g * a).sum()
            });
            derivatives.extend(gradient.categories);
            step_projection(&mut state.projection, &on_projection, &mut projection_optimiser, size * PROJECTION_STEP);
        } else {
            let gradient = vote.gradient(&points, &mismatches, &batch);
            for i in 0..rows {
                let terms = gradient.points.row(i).iter().zip(points.row(i));
                derivatives.iter_mut().zip(terms).for_each(|(derivative, (g, x))| *derivative += g * x);
            }
            derivatives.extend(gradient.categories);
        }
        let updates = factor_optimiser.updates_by_entry(&derivatives);
        state.log_factors.iter_mut().zip(updates).for_each(|(log, by)| *log -= size * FACTOR_STEP * by);
    }
    state
}

/// Stretches the projected points rather than the inputs, so that long and short axes change at the same rate.
fn step_projection(projection: &mut Matrix<f32>, gradient: &Matrix<f32>, optimiser: &mut Optimiser, size: f32) {
    let count = projection.rows;
    let derivatives = projection.view().transposed().times(gradient.view());
    // The rest of the gradient only rotates the points, which changes no distance.
    let mut stretch = Matrix::from_fn(count, count, |i, j| (derivatives.row(i)[j] + derivatives.row(j)[i]) / 2.0);
    stretch.cells = optimiser.updates_by_row(&stretch.cells, count);
    let updates = projection.view().times(stretch.view());
    for (i, (cell, by)) in projection.cells.iter_mut().zip(&updates.cells).enumerate() {
        *cell -= size * by;
        *cell += DECAY * (f32::from(i % (count + 1) == 0) - *cell);
    }
}

/// The centred numbers and the mismatches, in a unit that gives a typical row about 20 neighbours of some weight.
fn starting_points(subsample: &Subsample, vote: &SoftVote, random: &mut Random) -> (Matrix<f32>, Vec<f32>) {
    let rows = subsample.rows();
    let means: Vec<f64> = subsample.numbers.iter().map(|column| column.iter().sum::<f64>() / rows as f64).collect();
    let in_unit = |square: f64| {
        let per_unit = square.sqrt().recip();
        let point =
            |i: usize, j: usize| ((subsample.numbers[j][i] - means[j]) * per_unit).clamp(-FARTHEST, FARTHEST) as f32;
        let mismatches = subsample.categories.iter().map(|category| (category.1 / square).min(FARTHEST) as f32);
        (Matrix::from_fn(rows, means.len(), point), mismatches.collect::<Vec<_>>())
    };
    let spread = |(column, mean): (&Vec<f64>, &f64)| column.iter().map(|x| (x - mean) * (x - mean)).sum::<f64>();
    let whole = subsample.numbers.iter().zip(&means).map(spread).sum::<f64>() / rows as f64
        + subsample.categories.iter().map(|category| category.1 / 2.0).sum::<f64>();
    let whole = whole.max(1e-200);
    let (points, mismatches) = in_unit(whole);
    let logits = vote.logits(&points, &mismatches, &random.subset(rows, BATCH));
    let mut ranges: Vec<f32> = (0..logits.columns)
        .map(|j| {
            let mut column: Vec<f32> = (0..rows).map(|i| logits.row(i)[j]).collect();
            let (nearer, last, _) = column.select_nth_unstable_by(19.min(rows - 2), |a, b| b.total_cmp(a));
            nearer.iter().fold(*last, |a, &b| a.max(b)) - *last
        })
        .collect();
    ranges.sort_by(f32::total_cmp);
    // Where most rows have many copies these distances are all equal.
    let range = f64::from(ranges[ranges.len() / 2]);
    in_unit(whole * if range > 1e-4 { range / 2.0 } else { 0.1 })
}

/// Turns gradients into updates of about 1: smoothed by momentum, and divided by their usual size.
struct Optimiser {
    smoothed: Vec<f32>,
    squares: Vec<f32>,
    steps: f32,
}

impl Optimiser {
    fn new(count: usize) -> Self {
        Self { smoothed: vec![0.0; count], squares: vec![0.0; count], steps: 0.0 }
    }

    /// Records a gradient, and returns the sum of all squares so far.
    fn record(&mut self, derivatives: &[f32]) -> f32 {
        self.steps += 1.0;
        self.smoothed
            .iter_mut()
            .zip(derivatives)
            .for_each(|(old, new)| *old = MOMENTUM * *old + (1.0 - MOMENTUM) * new);
        self.squares.iter_mut().zip(derivatives).for_each(|(sum, new)| *sum += new * new);
        self.squares.iter().sum()
    }

    /// Each derivative is measured half against its own past and half against the others'.
    fn updates_by_entry(&mut self, derivatives: &[f32]) -> Vec<f32> {
        let typical = self.record(derivatives) / derivatives.len() as f32;
        let size = |squares: f32| ((squares + typical) / 2.0 / self.steps).sqrt() + 1e-4;
        self.smoothed.iter().zip(&self.squares).map(|(derivative, &squares)| derivative / size(squares)).collect()
    }

    /// The gradient of a matrix is measured against the usual length of one of its rows.
    fn updates_by_row(&mut self, derivatives: &[f32], rows: usize) -> Vec<f32> {
        let size = (self.record(derivatives) / rows as f32 / self.steps).sqrt() + 1e-4;
        self.smoothed.iter().map(|derivative| derivative / size).collect()
    }
}
