//! The types in which the points' numbers are stored.

use std::sync::Arc;

use crate::{
    basics::parallel,
    data::sample::{Floats, Vectors},
    knn::search::simd::{Blocks, FourRows},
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
pub(in crate::knn::search) enum PointStorage {
    Uint8(Arc<Vec<u8>>),
    Float32(Arc<Vec<f32>>),
    Float64(Arc<Vec<f64>>),
}

/// Evaluates the body with the vector inside [`PointStorage`], whatever its type.
macro_rules! with_elements {
    ($cells:expr, $name:ident => $body:expr) => {
        match $cells {
            $crate::knn::search::points::PointStorage::Uint8($name) => $body,
            $crate::knn::search::points::PointStorage::Float32($name) => $body,
            $crate::knn::search::points::PointStorage::Float64($name) => $body,
        }
    };
}
pub(in crate::knn::search) use with_elements;

pub(in crate::knn::search) trait Element: Copy + Default + Into<f64> + Send + Sync {
    fn narrowed(value: f64) -> Self;
    fn load<B: Blocks>(blocks: B, rows: FourRows<Self>) -> B::B;
    fn bits(self) -> u64;
}

macro_rules! element {
    ($($kind:ty: $load:ident, $bits:expr);*) => {$(
        impl Element for $kind {
            #[inline(always)]
            fn narrowed(value: f64) -> Self {
                value as $kind
            }

            #[inline(always)]
            fn load<B: Blocks>(blocks: B, rows: FourRows<Self>) -> B::B {
                blocks.$load(rows)
            }

            #[inline(always)]
            fn bits(self) -> u64 {
                $bits(self).into()
            }
        }
    )*};
}
element!(u8: load_bytes, u32::from; f32: load_singles, f32::to_bits; f64: load, f64::to_bits);

/// Up to this many columns, converting a narrow cell costs more than its size saves.
const NARROW_ABOVE: usize = 16;

impl PointStorage {
    /// The entries of all rows of a lone long vector, which are laid out as points are already.
    pub(super) fn shared(columns: &Columns) -> Option<Self> {
        let ([], [vectors]) = (&columns.numbers[..], &columns.vectors[..]) else { return None };
        (vectors.width() > NARROW_ABOVE && vectors.width() % 4 == 0).then(|| match vectors.entries() {
            Floats::Single(entries) => Self::Float32(entries.clone()),
            Floats::Double(entries) => Self::Float64(entries.clone()),
        })
    }

    pub(super) fn narrowest(columns: &Columns) -> Self {
        // The first rows usually show that a type is too narrow, before memory is taken for all.
        fn narrow<T: Element>(columns: &Columns) -> Option<Arc<Vec<T>>> {
            let first = Columns { rows: columns.rows.get(..8).unwrap_or_default(), ..columns.clone() };
            laid_out::<T>(&first).and_then(|_| laid_out(columns))
        }
        let narrow = || narrow(columns).map(Self::Uint8).or_else(|| narrow(columns).map(Self::Float32));
        let narrowed = if columns.width() > NARROW_ABOVE { narrow() } else { None };
        narrowed.unwrap_or_else(|| Self::Float64(laid_out(columns).unwrap_or_default()))
    }
}

/// The numbers row by row, or `None` if one of them does not fit the type.
fn laid_out<T: Element>(columns: &Columns) -> Option<Arc<Vec<T>>> {
    let quads = columns.width().div_ceil(4);
    let mut cells = vec![[T::default(); 4]; quads * columns.rows.len()];
    let is_kept = |cell: T, value: f64| (cell.into() == value) | cell.into().is_nan();
    let fill = |(block, rows): (&mut [[T; 4]], &[u32])| {
        for (j, four) in columns.numbers.chunks(4).enumerate() {
            let mut fits = true;
            let four: [&[f64]; 4] = std::array::from_fn(|i| *four.get(i).unwrap_or(&&[][..]));
            for (cells, &row) in block[j..].chunks_mut(quads).zip(rows) {
                for i in 0..4 {
                    let value = four[i].get(row as usize).copied().unwrap_or(0.0);
                    cells[0][i] = T::narrowed(value);
                    fits &= is_kept(cells[0][i], value);
                }
            }
            fits.then_some(())?;
        }
        for (cells, &row) in block.chunks_mut(quads.max(1)).zip(rows).take_while(|_| !columns.vectors.is_empty()) {
            let entries = columns.vectors.iter().flat_map(|vectors| vectors.row(row));
            for (cell, value) in cells.as_flattened_mut()[columns.numbers.len()..].iter_mut().zip(entries) {
                *cell = T::narrowed(value);
                is_kept(*cell, value).then_some(())?;
            }
        }
        Some(())
    };
    // A task's rows are written column by column, so they must all stay in the cache.
    let per_task = (4096 / quads.max(1)).clamp(128, ROWS_PER_TASK);
    let blocks = cells.chunks_mut(per_task * quads.max(1)).zip(columns.rows.chunks(per_task));
    parallel::map(blocks, fill).into_iter().collect::<Option<()>>()?;
    Some(cells.into_flattened().into())
}
