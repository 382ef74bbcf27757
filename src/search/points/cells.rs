//! The types in which the points' numbers are stored.

use rayon::prelude::*;

use super::{Columns, ROWS_PER_TASK};
use crate::search::simd::Quads;

/// The numbers, point by point and padded with zeros to fours, in the narrowest type that holds them
/// exactly: with many columns, measuring is bound by memory.
#[derive(Debug)]
pub(in crate::search) enum Cells {
    Bytes(Vec<[u8; 4]>),
    Singles(Vec<[f32; 4]>),
    Doubles(Vec<[f64; 4]>),
}

/// Evaluates the body with the vector inside [`Cells`], whatever its type.
macro_rules! with_cells {
    ($cells:expr, $name:ident => $body:expr) => {
        match $cells {
            $crate::search::points::Cells::Bytes($name) => $body,
            $crate::search::points::Cells::Singles($name) => $body,
            $crate::search::points::Cells::Doubles($name) => $body,
        }
    };
}
pub(in crate::search) use with_cells;

pub(in crate::search) trait Cell: Copy + Default + Into<f64> + Send + Sync {
    fn narrowed(value: f64) -> Self;
    fn load<Q: Quads>(quads: Q, from: &[Self; 4]) -> Q::Q;
}

macro_rules! cell {
    ($($kind:ty: $load:ident),*) => {$(
        impl Cell for $kind {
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
cell!(u8: load_bytes, f32: load_singles, f64: load);

/// Up to this many columns, converting a narrow cell costs more than its size saves.
const NARROW_ABOVE: usize = 16;

impl Cells {
    pub(super) fn narrowest(columns: &Columns) -> Self {
        let narrow = || laid_out(columns).map(Self::Bytes).or_else(|| laid_out(columns).map(Self::Singles));
        let narrowed = if columns.numbers.len() > NARROW_ABOVE { narrow() } else { None };
        narrowed.unwrap_or_else(|| Self::Doubles(laid_out(columns).unwrap_or_default()))
    }
}

/// The numbers row by row, or `None` if one of them does not fit the type.
fn laid_out<T: Cell>(columns: &Columns) -> Option<Vec<[T; 4]>> {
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
