//! Forward selection, scored by how well each row is predicted from its neighbours among the others.

use super::Subsample;
use crate::basics::Random;

/// The neighbours that predict a row. Rows that tie with the last of them count too.
const NEIGHBORS: usize = 7;
const MOST_ROWS: usize = 600;
const MOST_SCORED: usize = 250;
/// After the first step, only this many of the inputs that did best alone are tried.
const SHORTLIST: usize = 24;
/// An input must take this share off the loss to be added.
const LEAST_GAIN: f64 = 0.01;

/// The inputs picked, in the order of picking. They are at least `fewest`, if there are so many.
pub fn select_forward(subsample: &Subsample, fewest: usize, seed: u64) -> Vec<usize> {
    let mut scorer = SubsetScorer::new(subsample, seed);
    let mut open: Vec<usize> = (0..subsample.inputs()).collect();
    let mut picked = Vec::new();
    let mut loss = f64::INFINITY;
    while !open.is_empty() {
        let mut tried: Vec<(f64, usize)> = open.iter().map(|&input| (scorer.loss_with(input), input)).collect();
        tried.sort_by(|a, b| a.0.total_cmp(&b.0));
        if picked.len() >= fewest && tried[0].0 >= loss * (1.0 - LEAST_GAIN) {
            break;
        }
        loss = tried[0].0;
        picked.push(tried[0].1);
        scorer.add(tried[0].1);
        open = tried.iter().take(SHORTLIST).skip(1).map(|entry| entry.1).collect();
    }
    picked
}

struct SubsetScorer<'a> {
    subsample: &'a Subsample,
    /// The rows of the subsample in use. The first of them are the ones predicted.
    rows: Vec<u32>,
    /// From each row that is predicted to each row in use, over the inputs picked so far.
    squares: Vec<Vec<f64>>,
}

impl<'a> SubsetScorer<'a> {
    fn new(subsample: &'a Subsample, seed: u64) -> Self {
        let mut random = Random::new(seed, "forward selection");
        let mut rows = random.subset(subsample.rows(), MOST_ROWS);
        random.shuffle(&mut rows);
        let mut squares = vec![vec![0.0; rows.len()]; rows.len().min(MOST_SCORED)];
        squares.iter_mut().enumerate().for_each(|(own, squares)| squares[own] = f64::INFINITY);
        Self { subsample, rows, squares }
    }

    /// An input's cells in the rows in use, and for a category what a mismatch adds.
    fn cells(&self, input: usize) -> (Vec<f64>, Option<f64>) {
        let rows = self.rows.iter().map(|&row| row as usize);
        match input.checked_sub(self.subsample.numbers.len()) {
            None => (rows.map(|row| self.subsample.numbers[input][row]).collect(), None),
            Some(category) => {
                let (codes, mismatch) = &self.subsample.categories[category];
                (rows.map(|row| f64::from(codes[row])).collect(), Some(*mismatch))
            }
        }
    }

    fn add(&mut self, input: usize) {
        let (cells, mismatch) = self.cells(input);
        self.squares.iter_mut().zip(&cells).for_each(|(squares, &own)| add_squares(squares, &cells, own, mismatch));
    }

    /// The summed absolute error, or Brier score, with one more input.
    fn loss_with(&self, input: usize) -> f64 {
        let (cells, mismatch) = self.cells(input);
        let mut squares = Vec::new();
        let mut near = Vec::new();
        let mut loss = 0.0;
        for (own, before) in self.squares.iter().enumerate() {
            squares.clone_from(before);
            add_squares(&mut squares, &cells, cells[own], mismatch);
            nearest(&squares, &mut near);
            let near = near.iter().map(|&i| self.rows[i] as usize);
            loss += self.subsample.target.loss_of_vote(self.rows[own] as usize, near);
        }
        loss
    }
}

fn add_squares(squares: &mut [f64], cells: &[f64], own: f64, mismatch: Option<f64>) {
    let pairs = squares.iter_mut().zip(cells);
    match mismatch {
        None => pairs.for_each(|(square, cell)| *square += (cell - own) * (cell - own)),
        Some(mismatch) => pairs.for_each(|(square, &cell)| *square += if cell == own { 0.0 } else { mismatch }),
    }
}

/// The indices of the [`NEIGHBORS`] least finite squares, and of those that tie with the last.
fn nearest(squares: &[f64], near: &mut Vec<usize>) {
    // The least of each lane is another row's, so the lanes bound the answer, and without a branch.
    let mut lanes = [f64::MAX; 2 * NEIGHBORS + 2];
    for chunk in squares.chunks_exact(lanes.len()) {
        lanes.iter_mut().zip(chunk).for_each(|(least, &square)| *least = if square < *least { square } else { *least });
    }
    let bound = last_with_ties(lanes.into_iter());
    near.clear();
    for (i, eight) in squares.chunks(8).enumerate() {
        let mut within = eight.iter().rev().fold(0u32, |bits, &square| bits << 1 | u32::from(square <= bound));
        while within != 0 {
            near.push(8 * i + within.trailing_zeros() as usize);
            within &= within - 1;
        }
    }
    let bound = last_with_ties(near.iter().map(|&i| squares[i]));
    near.retain(|&i| squares[i] <= bound);
}

/// The largest square that ties with the last of the [`NEIGHBORS`] least.
fn last_with_ties(squares: impl Iterator<Item = f64>) -> f64 {
    let mut least = [f64::MAX; NEIGHBORS];
    for mut square in squares {
        for kept in &mut least {
            (*kept, square) =
                (if square < *kept { square } else { *kept }, if square > *kept { square } else { *kept });
        }
    }
    (least[NEIGHBORS - 1] * (1.0 + 1e-9)).min(f64::MAX)
}
