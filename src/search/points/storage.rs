//! The types in which the points' numbers are stored.

use std::sync::Arc;

use rayon::prelude::*;

use crate::{
    sample::{Floats, Vectors},
    search::simd::Quads,
};

pub(super) const ROWS_PER_TASK: usize = 512;

/// Some rows of some columns. A row is known by its *position* in `rows`.
#[derive(Debug, Clone)]
pub struct Columns<'a> {
    /// NaN where a number is missing.
    pub numbers: Vec<&'a [f64]>,
    /// Their coordinates follow the numbers.
    pub vectors: Vec<&'a Vectors>,
    /// Codes, which only match or differ.
    pub categories: Vec<&'a [u32]>,
    /// The rows to take from each column.
    pub rows: &'a [u32],
}

impl Columns<'_> {
    /// The numbers and coordinates in a row.
    pub(super) fn width(&self) -> usize {
        self.numbers.len() + self.vectors.iter().map(|vectors| vectors.width()).sum::<usize>()
    }
}

/// The numbers, point by point and padded with zeros to fours, in the narrowest type that holds them
/// exactly: with many columns, measuring is bound by memory.
#[derive(Debug)]
pub(in crate::search) enum Storage {
    Uint8(Arc<Vec<u8>>),
    Float32(Arc<Vec<f32>>),
    Float64(Arc<Vec<f64>>),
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
    /// The entries of all rows of a lone long vector, which are laid out as points are already.
    pub(super) fn shared(columns: &Columns) -> Option<Self> {
        let ([], [vectors]) = (&columns.numbers[..], &columns.vectors[..]) else { return None };
        (vectors.width() > NARROW_ABOVE && vectors.width() % 4 == 0).then(|| match vectors.entries() {
            Floats::Single(entries) => Self::Float32(entries.clone()),
            Floats::Double(entries) => Self::Float64(entries.clone()),
        })
    }

    pub(super) fn narrowest(columns: &Columns) -> Self {
        let narrow = || laid_out(columns).map(Self::Uint8).or_else(|| laid_out(columns).map(Self::Float32));
        let narrowed = if columns.width() > NARROW_ABOVE { narrow() } else { None };
        narrowed.unwrap_or_else(|| Self::Float64(laid_out(columns).unwrap_or_default()))
    }
}

/// The numbers row by row, or `None` if one of them does not fit the type.
fn laid_out<T: Element>(columns: &Columns) -> Option<Arc<Vec<T>>> {
    let quads = columns.width().div_ceil(4);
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
        for (cells, &row) in block.chunks_mut(quads.max(1)).zip(rows).take_while(|_| !columns.vectors.is_empty()) {
            let entries = columns.vectors.iter().flat_map(|vectors| vectors.row(row));
            for (cell, value) in cells.as_flattened_mut()[columns.numbers.len()..].iter_mut().zip(entries) {
                *cell = T::narrowed(value);
                let kept: f64 = (*cell).into();
                (kept == value || kept.is_nan()).then_some(())?;
            }
        }
        Some(())
    };
    // A task's rows are written column by column, so they must all stay in the cache.
    let per_task = (4096 / quads.max(1)).clamp(32, ROWS_PER_TASK);
    if (1..=per_task).contains(&columns.rows.len()) {
        return fill((&mut cells, columns.rows)).map(|()| cells.into_flattened().into());
    }
    let blocks = cells.par_chunks_mut(per_task * quads.max(1));
    blocks.zip(columns.rows.par_chunks(per_task)).try_for_each(fill)?;
    Some(cells.into_flattened().into())
}
