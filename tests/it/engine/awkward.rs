//! Generated data that is built to break bounds, margins and tie rules.

use ksweep::{
    basics::Random,
    sample::{Column, Features, Target, TargetColumn},
    split::{FoldKind, Folds},
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    Noise,
    /// Small whole numbers: ties and equal rows everywhere.
    Grid,
    /// A grid, moved by about the tolerance of a tie.
    NearTies,
    /// A few rows, many times each.
    Copies,
    /// Differences that 32-bit floats cannot hold.
    LargeOffsets,
    /// Differences that they round by about the distance between neighbours.
    MiddlingOffsets,
    /// Columns from 1e-60 to 1e60.
    Magnitudes,
    /// A few huge cells, which move the scaler of every fold but one.
    Outliers,
    /// Columns that are constant but for one row, and so in one fold.
    RareValues,
    Missing,
    /// Numbers with missing values, a category of few values and one of many.
    Mixed,
    Categories,
    /// Categories with a few frequent values and many infrequent ones, beside a 0/1 number: most rows tie.
    Infrequent,
    /// Whole numbers up to 255, alike in neighbouring columns, around a few far centres.
    Pixels,
}

pub const SHAPES: [Shape; 13] = {
    use Shape::*;
    [
        Noise,
        Grid,
        NearTies,
        Copies,
        LargeOffsets,
        Magnitudes,
        Outliers,
        RareValues,
        Missing,
        Mixed,
        Categories,
        Pixels,
        MiddlingOffsets,
    ]
};

pub fn features(shape: Shape, rows: usize, width: usize, random: &mut Random) -> Features {
    let hidden: Vec<Vec<f64>> = (0..rows).map(|_| (0..=width / 4).map(|_| random.normal()).collect()).collect();
    let originals: Vec<usize> = (0..rows).map(|_| random.below(9).min(random.below(9))).collect();
    let column = |j: usize| {
        if shape == Shape::Categories || (shape == Shape::Mixed && j % 3 == 1) {
            let levels = if j % 2 == 1 { 3 } else { rows / 4 + 1 };
            return Column::Categories((0..rows).map(|_| random.below(levels) as u32).collect());
        }
        if shape == Shape::Infrequent && j > 0 {
            let mut code =
                |row: usize| if j == 1 && row.is_multiple_of(4) { 0 } else { 1 + random.below(rows / (3 * j)) as u32 };
            return Column::Categories((0..rows).map(&mut code).collect());
        }
        let rare = random.below(rows);
        let cell = |row: usize| match shape {
            Shape::Infrequent => random.below(2) as f64,
            Shape::Grid => random.below(3) as f64,
            Shape::NearTies => random.below(3) as f64 + random.below(4) as f64 * 4e-10,
            Shape::Copies => (originals[row] * (j + 2) % 7) as f64 / 10.0,
            Shape::LargeOffsets => 1.7e9 * random.below(2) as f64 + random.uniform(),
            Shape::MiddlingOffsets => 6e5 * random.below(2) as f64 + random.uniform(),
            Shape::Magnitudes => random.normal() * 10f64.powi([60, -60, 0][j % 3]),
            Shape::Outliers if row == rare && j < 3 => 1e7,
            Shape::Outliers => random.normal() / random.uniform().max(0.01),
            Shape::RareValues if j.is_multiple_of(2) => 0.1 + 5.0 * f64::from(row == rare),
            Shape::Missing | Shape::Mixed if random.below(5) == 0 => f64::NAN,
            Shape::Missing if j.is_multiple_of(2) => random.below(2) as f64,
            Shape::Pixels => {
                let centre = 50.0 * ((row % 4 * (j / 16 + 1)) % 5) as f64;
                (30.0 + centre + 12.0 * hidden[row][j / 4] + 0.3 * random.normal()).round().clamp(0.0, 255.0)
            }
            _ => random.normal(),
        };
        Column::Numbers((0..rows).map(cell).collect())
    };
    Features { columns: (0..width).map(column).collect() }
}

/// `classes` is 0 for regression.
pub fn target(classes: usize, rows: usize, random: &mut Random) -> Target {
    if classes == 0 {
        return TargetColumn::Values((0..rows).map(|_| 5.0 + random.uniform()).collect()).into();
    }
    TargetColumn::of_labels((0..rows).map(|_| random.below(classes) as u32).collect(), classes, None).into()
}

pub fn folds(kind: FoldKind, rows: usize, random: &mut Random) -> Folds {
    let count = if kind == FoldKind::LeaveOneOut { rows } else { 4 };
    let deal = |_| {
        let mut fold_of: Vec<u32> = (0..rows).map(|position| (position % count) as u32).collect();
        if kind != FoldKind::LeaveOneOut {
            random.shuffle(&mut fold_of);
        }
        fold_of
    };
    Folds { kind, count, repeats: (0..if kind == FoldKind::KFold { 2 } else { 1 }).map(deal).collect() }
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
