//! The types in which the points' numbers are stored.

use rayon::prelude::*;

use crate::search::simd::Quads;

pub(super) const ROWS_PER_TASK: usize = 512;

/// Some rows of some columns. A row is known by its *position* in `rows`.
#[derive(Debug, Clone)]
pub struct Columns<'a> {
    /// NaN where a number is missing.
    pub numbers: Vec<&'a [f64]>,
    /// Codes, which only match or differ.
    pub categories: Vec<&'a [u32]>,
    /// The rows to take from each column.
    pub rows: &'a [u32],
}

/// The numbers, point by point and padded with zeros to fours, in the narrowest type that holds them
/// exactly: with many columns, measuring is bound by memory.
#[derive(Debug)]
pub(in crate::search) enum Storage {
    Uint8(Vec<[u8; 4]>),
    Float32(Vec<[f32; 4]>),
    Float64(Vec<[f64; 4]>),
}

/// Evaluates the body with the vector inside [`Storage`], whatever its type.
macro_rules! with_elements {
    ($cells:expr, $name:ident => $body:expr) => {
        match $cells {
            $crate::search::points::Storage::Uint8($name) => $body,
            $crate::search::points::Storage::Float32($name) => $body,
            $crate::search::points::Storage::Float64($name) => $body,
        }
    };
}
pub(in crate::search) use with_elements;

pub(in crate::search) trait Element: Copy + Default + Into<f64> + Send + Sync {
    fn narrowed(value: f64) -> Self;
    fn load<Q: Quads>(quads: Q, from: &[Self; 4]) -> Q::Q;
}

macro_rules! element {
    ($($kind:ty: $load:ident),*) => {$(
        impl Element for $kind {
            #[inline(always)]
            fn narrowed(value: f64) -> Self {
                value as $kind
            }

            #[inline(always)]
            fn load<Q: Quads>(quads: Q, from: &[Self; 4]) -> Q::Q {
                quads.$load(from)
            }
        }
    )*};
}
element!(u8: load_bytes, f32: load_singles, f64: load);

/// Up to this many columns, converting a narrow cell costs more than its size saves.
const NARROW_ABOVE: usize = 16;

impl Storage {
    pub(super) fn narrowest(columns: &Columns) -> Self {
        let narrow = || laid_out(columns).map(Self::Uint8).or_else(|| laid_out(columns).map(Self::Float32));
        let narrowed = if columns.numbers.len() > NARROW_ABOVE { narrow() } else { None };
        narrowed.unwrap_or_else(|| Self::Float64(laid_out(columns).unwrap_or_default()))
    }
}

/// The numbers row by row, or `None` if one of them does not fit the type.
fn laid_out<T: Element>(columns: &Columns) -> Option<Vec<[T; 4]>> {
    let quads = columns.numbers.len().div_ceil(4);
    let mut cells = vec![[T::default(); 4]; quads * columns.rows.len()];
    let fill = |(block, rows): (&mut [[T; 4]], &[u32])| {
        for (j, column) in columns.numbers.iter().enumerate() {
            let mut fits = true;
            for (cell, &row) in block.as_flattened_mut()[j..].chunks_mut(quads * 4).zip(rows) {
                let value = column[row as usize];
                cell[0] = T::narrowed(value);
                let kept: f64 = cell[0].into();
                fits &= (kept == value) | kept.is_nan();
            }
            fits.then_some(())?;
        }
        Some(())
    };
    // A task's rows are written column by column, so they must all stay in the cache.
    let per_task = (4096 / quads.max(1)).clamp(32, ROWS_PER_TASK);
    if (1..=per_task).contains(&columns.rows.len()) {
        return fill((&mut cells, columns.rows)).map(|()| cells);
    }
    let blocks = cells.par_chunks_mut(per_task * quads.max(1));
    blocks.zip(columns.rows.par_chunks(per_task)).try_for_each(fill)?;
    Some(cells)
}
