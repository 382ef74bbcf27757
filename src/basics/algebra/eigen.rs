//! Eigenvalues of a symmetric matrix: Householder reflections to three diagonals, then shifted QR steps.

use super::{Matrix, add_scaled, dot};

/// Two or three steps for each value are usual.
const MOST_STEPS: usize = 60;

/// The eigenvalues, largest first, each with its unit vector.
pub fn eigen(mut matrix: Matrix<f64>) -> Vec<(f64, Vec<f64>)> {
    let size = matrix.rows;
    let largest = matrix.cells.iter().fold(f64::MIN_POSITIVE, |largest, cell| largest.max(cell.abs()));
    matrix.cells.iter_mut().for_each(|cell| *cell /= largest);
    let mut vectors = Matrix::identity(size);
    (1..size.saturating_sub(1)).for_each(|from| reflect(&mut matrix, &mut vectors, from));
    let mut diagonal: Vec<f64> = (0..size).map(|i| matrix.row(i)[i]).collect();
    let mut beside: Vec<f64> = (1..size).map(|i| matrix.row(i - 1)[i]).collect();
    for last in (1..size).rev() {
        for _ in 0..MOST_STEPS {
            let first = (0..last).rev().find(|&i| beside[i].abs() <= f64::EPSILON).map_or(0, |i| i + 1);
            if first == last {
                break;
            }
            chase(&mut diagonal, &mut beside, &mut vectors, first, last);
        }
    }
    let mut pairs: Vec<_> = (0..size).map(|i| (diagonal[i] * largest, vectors.row(i).to_vec())).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    pairs
}

/// Clears row `from - 1` beyond column `from`, by reflecting the axes from there on.
fn reflect(matrix: &mut Matrix<f64>, vectors: &mut Matrix<f64>, from: usize) {
    let mut normal = matrix.row(from - 1)[from..].to_vec();
    if dot(&normal[1..], &normal[1..]) < 1e-200 {
        return;
    }
    let length = dot(&normal, &normal).sqrt().copysign(normal[0]);
    matrix.row_mut(from - 1)[from] = -length;
    normal[0] += length;
    let scale = (2.0 / dot(&normal, &normal)).sqrt();
    normal.iter_mut().for_each(|x| *x *= scale);
    let mut image: Vec<f64> = (from..matrix.rows).map(|i| dot(&matrix.row(i)[from..], &normal)).collect();
    let along = dot(&image, &normal);
    add_scaled(&mut image, -along / 2.0, &normal);
    let mut mixed = vec![0.0; vectors.columns];
    for i in 0..normal.len() {
        add_scaled(&mut matrix.row_mut(from + i)[from..], -normal[i], &image);
        add_scaled(&mut matrix.row_mut(from + i)[from..], -image[i], &normal);
        add_scaled(&mut mixed, normal[i], vectors.row(from + i));
    }
    (0..normal.len()).for_each(|i| add_scaled(vectors.row_mut(from + i), -normal[i], &mixed));
}

/// One QR step with Wilkinson's shift: a turn of the first two axes makes a bulge, which is chased off the end.
fn chase(diagonal: &mut [f64], beside: &mut [f64], vectors: &mut Matrix<f64>, first: usize, last: usize) {
    let (half_difference, corner) = ((diagonal[last - 1] - diagonal[last]) / 2.0, beside[last - 1]);
    let shift = diagonal[last]
        - corner * corner / (half_difference + libm::hypot(half_difference, corner).copysign(half_difference));
    let (mut kept, mut bulge) = (diagonal[first] - shift, beside[first]);
    for i in first..last {
        let length = libm::hypot(kept, bulge);
        let (cos, sin) = if length > 0.0 { (kept / length, bulge / length) } else { (1.0, 0.0) };
        if i > first {
            beside[i - 1] = length;
        }
        let (upper, lower, between) = (diagonal[i], diagonal[i + 1], beside[i]);
        diagonal[i] = cos * cos * upper + 2.0 * cos * sin * between + sin * sin * lower;
        diagonal[i + 1] = upper + lower - diagonal[i];
        beside[i] = cos * sin * (lower - upper) + (cos * cos - sin * sin) * between;
        if i + 1 < last {
            (kept, bulge) = (beside[i], sin * beside[i + 1]);
            beside[i + 1] *= cos;
        }
        let (upper, lower) = vectors.cells[i * vectors.columns..].split_at_mut(vectors.columns);
        upper.iter_mut().zip(lower).for_each(|(a, b)| (*a, *b) = (cos * *a + sin * *b, cos * *b - sin * *a));
    }
}
