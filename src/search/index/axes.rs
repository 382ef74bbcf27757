//! Rough principal axes. They only speed a search up, so they need to be orthonormal but not accurate.

use crate::basics::{
    Random,
    algebra::{View, add_scaled, dot, with_wide_vectors},
};

/// Orthonormal directions, those of most variance first.
#[derive(Debug, Clone)]
pub(super) struct Axes {
    width: usize,
    directions: Vec<f64>,
}

impl Axes {
    /// Subspace iteration on a sample of rows.
    pub fn find(mut rows: Vec<f64>, width: usize, count: usize, rounds: usize) -> Self {
        let sampled = rows.len() / width;
        let mut mean = vec![0.0; width];
        rows.chunks_exact(width).for_each(|row| add_scaled(&mut mean, 1.0 / sampled as f64, row));
        rows.chunks_exact_mut(width).for_each(|row| add_scaled(row, -1.0, &mean));
        // The shift keeps the directions independent where the sample spans fewer of them.
        let shift = 1e-6 * dot(&rows, &rows) + 1e-30;
        let mut random = Random::new(0, "axes");
        let mut axes = Self { width, directions: (0..count * width).map(|_| random.uniform() - 0.5).collect() };
        for _ in 0..rounds {
            let along = axes.project(&rows);
            let mut next = View::of_rows(&along, count).transposed().times(View::of_rows(&rows, width)).cells;
            add_scaled(&mut next, shift, &axes.directions);
            axes.directions = next;
            axes.orthonormalise();
        }
        // A second pass removes what rounding left of the first.
        axes.orthonormalise();
        axes
    }

    pub fn count(&self) -> usize {
        self.directions.len() / self.width
    }

    pub fn truncate(&mut self, count: usize) {
        self.directions.truncate(count * self.width);
    }

    /// Each row's coordinates along the axes.
    pub fn project(&self, rows: &[f64]) -> Vec<f64> {
        if rows.len() == self.width {
            // A matrix product takes longer than this to set up.
            return self.directions.chunks_exact(self.width).map(|direction| dot(direction, rows)).collect();
        }
        View::of_rows(rows, self.width).times(View::of_rows(&self.directions, self.width).transposed()).cells
    }

    fn orthonormalise(&mut self) {
        for i in 0..self.count() {
            let (earlier, rest) = self.directions.split_at_mut(i * self.width);
            let direction = &mut rest[..self.width];
            with_wide_vectors(
                #[inline(always)]
                || {
                    for other in earlier.chunks_exact(self.width) {
                        add_scaled(direction, -dot(direction, other), other);
                    }
                },
            );
            let length = dot(direction, direction).sqrt();
            direction.iter_mut().for_each(|x| *x = if length > 0.0 { *x / length } else { 0.0 });
        }
    }
}
