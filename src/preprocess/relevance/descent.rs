//! Learns a factor for each input, and perhaps a mix of the numbers, by gradient steps on the soft vote's loss.
//!
//! The steps are few and start from the geometry as given. That is what keeps them from fitting noise.

use super::{Lesson, soft_vote::SoftVote};
use crate::basics::{Random, algebra::Matrix};

const BATCH: usize = 64;
/// The size of the first steps: in the logarithm of a factor, and in the entries of the mix.
const FACTOR_STEP: f32 = 0.18;
const MIX_STEP: f32 = 0.08;
const MOMENTUM: f32 = 0.8;
/// The share of the way back to no mixing that each step goes.
const PULL_BACK: f32 = 0.03;
/// 32-bit products lose the neighbours of a point farther out than this.
const FARTHEST: f64 = 300.0;

/// A factor for each input.
pub fn learn_factors(lesson: &Lesson, seed: u64) -> Vec<f64> {
    descend(lesson, false, seed).factors().into_iter().map(f64::from).collect()
}

/// The matrix by which a row of numbers is multiplied, and a factor for each category.
pub fn learn_projection(lesson: &Lesson, seed: u64) -> (Matrix<f64>, Vec<f64>) {
    let state = descend(lesson, true, seed);
    let factors = state.factors();
    let count = lesson.numbers.len();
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

fn descend(lesson: &Lesson, mixes: bool, seed: u64) -> State {
    let (rows, count) = (lesson.rows(), lesson.numbers.len());
    let mixed = if mixes { count } else { 0 };
    let mut state = State { log_factors: vec![0.0; lesson.inputs()], projection: Matrix::identity(mixed) };
    if rows < 3 {
        return state;
    }
    let (vote, mut random) = (SoftVote::new(lesson), Random::new(seed, "descent"));
    let (start, mismatches) = starting_points(lesson, &vote, &mut random);
    let (mut factor_pace, mut mix_pace) = (Pace::new(lesson.inputs()), Pace::new(mixed * mixed));
    let steps = 35 + rows / 35;
    for step in 0..steps {
        let factors = state.factors();
        let mut points = start.clone();
        (0..rows).for_each(|i| points.row_mut(i).iter_mut().zip(&factors).for_each(|(x, factor)| *x *= factor));
        let mismatches: Vec<f32> = mismatches.iter().zip(&factors[count..]).map(|(m, f)| m * f * f).collect();
        let batch = random.subset(rows, BATCH);
        let size = 1.0 - 0.9 * step as f32 / steps as f32;
        let mut slopes = vec![0.0; count];
        if mixes {
            let gradient = vote.gradient(&points.view().times(state.projection.view()), &mismatches, &batch);
            let on_mix = points.view().transposed().times(gradient.points.view());
            (0..count)
                .for_each(|i| slopes[i] = on_mix.row(i).iter().zip(state.projection.row(i)).map(|(g, a)| g * a).sum());
            slopes.extend(gradient.categories);
            step_mix(&mut state.projection, &on_mix, &mut mix_pace, size * MIX_STEP);
        } else {
            let gradient = vote.gradient(&points, &mismatches, &batch);
            for i in 0..rows {
                let terms = gradient.points.row(i).iter().zip(points.row(i));
                slopes.iter_mut().zip(terms).for_each(|(slope, (g, x))| *slope += g * x);
            }
            slopes.extend(gradient.categories);
        }
        let moves = factor_pace.each(&slopes);
        state.log_factors.iter_mut().zip(moves).for_each(|(log, by)| *log -= size * FACTOR_STEP * by);
    }
    state
}

/// Stretches the mixed points rather than the inputs, so that long and short axes change at the same rate.
fn step_mix(projection: &mut Matrix<f32>, gradient: &Matrix<f32>, pace: &mut Pace, size: f32) {
    let count = projection.rows;
    let slopes = projection.view().transposed().times(gradient.view());
    // The rest of the slope only turns the points, which changes no distance.
    let mut stretch = Matrix::from_fn(count, count, |i, j| (slopes.row(i)[j] + slopes.row(j)[i]) / 2.0);
    stretch.cells = pace.together(&stretch.cells, count);
    let moves = projection.view().times(stretch.view());
    for (i, (cell, by)) in projection.cells.iter_mut().zip(&moves.cells).enumerate() {
        *cell -= size * by;
        *cell += PULL_BACK * (f32::from(i % (count + 1) == 0) - *cell);
    }
}

/// The centred numbers and the mismatches, in a unit that gives a typical row about 20 neighbours with a say.
fn starting_points(lesson: &Lesson, vote: &SoftVote, random: &mut Random) -> (Matrix<f32>, Vec<f32>) {
    let rows = lesson.rows();
    let means: Vec<f64> = lesson.numbers.iter().map(|column| column.iter().sum::<f64>() / rows as f64).collect();
    let in_unit = |square: f64| {
        let per_unit = square.sqrt().recip();
        let point =
            |i: usize, j: usize| ((lesson.numbers[j][i] - means[j]) * per_unit).clamp(-FARTHEST, FARTHEST) as f32;
        let mismatches = lesson.categories.iter().map(|category| (category.1 / square).min(FARTHEST) as f32);
        (Matrix::from_fn(rows, means.len(), point), mismatches.collect::<Vec<_>>())
    };
    let spread = |(column, mean): (&Vec<f64>, &f64)| column.iter().map(|x| (x - mean) * (x - mean)).sum::<f64>();
    let whole = lesson.numbers.iter().zip(&means).map(spread).sum::<f64>() / rows as f64
        + lesson.categories.iter().map(|category| category.1 / 2.0).sum::<f64>();
    let whole = whole.max(1e-200);
    let (points, mismatches) = in_unit(whole);
    let mut nearness = vote.nearness(&points, &mismatches, &random.subset(rows, BATCH));
    let mut gaps: Vec<f32> = (0..nearness.rows)
        .map(|i| {
            let (nearer, last, _) = nearness.row_mut(i).select_nth_unstable_by(19.min(rows - 2), |a, b| b.total_cmp(a));
            nearer.iter().fold(*last, |a, &b| a.max(b)) - *last
        })
        .collect();
    gaps.sort_by(f32::total_cmp);
    // Where most rows have many copies there is no gap to go by.
    let gap = f64::from(gaps[gaps.len() / 2]);
    in_unit(whole * if gap > 1e-4 { gap / 2.0 } else { 0.1 })
}

/// Turns slopes into moves of about 1: smoothed by momentum, and divided by their usual size.
struct Pace {
    smoothed: Vec<f32>,
    squares: Vec<f32>,
    steps: f32,
}

impl Pace {
    fn new(count: usize) -> Self {
        Self { smoothed: vec![0.0; count], squares: vec![0.0; count], steps: 0.0 }
    }

    /// Notes the slopes, and returns the sum of all squares so far.
    fn note(&mut self, slopes: &[f32]) -> f32 {
        self.steps += 1.0;
        self.smoothed.iter_mut().zip(slopes).for_each(|(old, new)| *old = MOMENTUM * *old + (1.0 - MOMENTUM) * new);
        self.squares.iter_mut().zip(slopes).for_each(|(sum, new)| *sum += new * new);
        self.squares.iter().sum()
    }

    /// Each slope is measured half against its own past and half against the others'.
    fn each(&mut self, slopes: &[f32]) -> Vec<f32> {
        let typical = self.note(slopes) / slopes.len() as f32;
        let size = |squares: f32| ((squares + typical) / 2.0 / self.steps).sqrt() + 1e-4;
        self.smoothed.iter().zip(&self.squares).map(|(slope, &squares)| slope / size(squares)).collect()
    }

    /// The slopes of a matrix are measured against the usual length of one of its rows.
    fn together(&mut self, slopes: &[f32], rows: usize) -> Vec<f32> {
        let size = (self.note(slopes) / rows as f32 / self.steps).sqrt() + 1e-4;
        self.smoothed.iter().map(|slope| slope / size).collect()
    }
}
