//! Data in memory, as plain numbers. Knows no names, files or settings.

mod costs;
mod documents;
mod predictions;
mod ragged;
mod series;
mod sparse;
mod summary;
mod target;
pub(crate) mod terms;
mod texts;
mod vectors;

pub use costs::{Costs, PairCost};
pub use documents::Documents;
#[doc(hidden)]
pub use predictions::{Predictions, Probabilities};
pub(crate) use ragged::Ragged;
pub use series::{SERIES_STEPS, Series};
pub use sparse::{Entry, SPARSE_COLUMNS, SparseVectors};
pub use target::{Target, TargetColumn, Task, effective_rows};
pub use texts::Texts;
pub use vectors::{Floats, Vectors};

/// One feature, for every row.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Column {
    /// Numbers no larger in size than [`LARGEST_NUMBER`], or NaN where one is missing.
    Numbers(Vec<f64>),
    /// A code for each value, from 0 up. "Missing" has a code like any other value; a value that the
    /// training data never had is [`UNSEEN`].
    Categories(Vec<u32>),
    /// Several coordinates, which share one weight and are never scaled one by one.
    Vectors(Vectors),
    /// Vectors that are mostly 0.
    Sparse(SparseVectors),
    /// Free text.
    Texts(Documents),
    /// Time series.
    Series(Series),
}

/// The code of a category that matches no training row.
pub const UNSEEN: u32 = u32::MAX;

/// The largest size of a feature or target. Sums of squares of such numbers cannot overflow.
pub const LARGEST_NUMBER: f64 = 1e100;

impl Column {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Categories(codes) => codes.len(),
            Self::Vectors(vectors) => vectors.rows(),
            Self::Sparse(vectors) => vectors.rows(),
            Self::Texts(documents) => documents.texts().len(),
            Self::Series(series) => series.rows(),
        }
    }

    /// Whether its rows hold different numbers of values, so that it has a distance of its own and no coordinates.
    #[doc(hidden)]
    pub fn has_variable_length(&self) -> bool {
        matches!(self, Self::Sparse(_) | Self::Texts(_) | Self::Series(_))
    }

    /// Whether each row has one number or category.
    pub(crate) fn is_scalar(&self) -> bool {
        matches!(self, Self::Numbers(_) | Self::Categories(_))
    }

    /// Whether it is measured as a sparse vector, as a text is too.
    pub(crate) fn is_sparse(&self) -> bool {
        matches!(self, Self::Sparse(_) | Self::Texts(_))
    }

    /// Whether a row has no value. Among categories, that is a value like any other.
    #[inline]
    pub(crate) fn is_missing(&self, row: u32) -> bool {
        match self {
            Self::Numbers(values) => values[row as usize].is_nan(),
            Self::Categories(_) | Self::Sparse(_) => false,
            Self::Vectors(vectors) => vectors.is_missing(row),
            Self::Texts(documents) => documents.terms().row(row).is_empty(),
            Self::Series(series) => series.steps(row) == 0,
        }
    }

    /// The values that a row holds, on average.
    pub(crate) fn width(&self) -> usize {
        match self {
            Self::Numbers(_) | Self::Categories(_) => 1,
            Self::Vectors(vectors) => vectors.width(),
            Self::Sparse(vectors) => vectors.entries().mean_length(),
            Self::Texts(documents) => documents.terms().mean_length(),
            Self::Series(series) => series.values().mean_length(),
        }
    }

    /// The coordinates that it adds to a distance; none for a category, or a column of variable length.
    #[doc(hidden)]
    pub fn coordinates(&self) -> usize {
        match self {
            Self::Numbers(_) => 1,
            Self::Vectors(vectors) => vectors.width(),
            _ => 0,
        }
    }

    /// Whether it is a vector with too many coordinates to learn something of each: an embedding, and no location.
    #[doc(hidden)]
    pub fn is_long_vector(&self) -> bool {
        self.coordinates() > 8
    }

    /// Whether it counts in a distance only as a whole, so that no effect is learned for any part of it.
    pub(crate) fn is_high_dimensional(&self) -> bool {
        self.is_long_vector() || self.has_variable_length()
    }

    /// A row's number, or one coordinate of its vector; NaN for a column without coordinates.
    #[inline]
    pub fn number(&self, row: u32, coordinate: usize) -> f64 {
        match self {
            Self::Numbers(values) => values[row as usize],
            Self::Vectors(vectors) => vectors.entry(row, coordinate),
            _ => f64::NAN,
        }
    }

    /// A row's number, code or entries, as words that are the same for equal values: for 0 and -0, and for every NaN.
    #[inline]
    pub(crate) fn words(&self, row: u32) -> impl Iterator<Item = u64> {
        let (one, several, variable) = match self {
            Self::Numbers(values) => (Some(values[row as usize]), None, None),
            Self::Categories(codes) => (Some(codes[row as usize].into()), None, None),
            Self::Vectors(vectors) => (None, Some(vectors.row(row)), None),
            Self::Sparse(vectors) => {
                let words = vectors.row(row).iter().flat_map(|&(column, value)| [column.into(), Self::word(value)]);
                (None, None, Some(digest(words)))
            }
            Self::Texts(it) => (None, None, Some(digest(it.terms().row(row).iter().map(|term| term.bits())))),
            Self::Series(it) => (None, None, Some(digest(it.values().row(row).iter().copied().map(Self::word)))),
        };
        let values = one.into_iter().chain(several.into_iter().flatten());
        values.map(Self::word).chain(variable.into_iter().flatten())
    }

    /// One of [`Column::words`].
    #[inline]
    pub(crate) fn word(value: f64) -> u64 {
        if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() }
    }

    /// Whether its numbers are missing or within [`LARGEST_NUMBER`], and a vector is missing only as a whole.
    pub(crate) fn is_valid(&self) -> bool {
        match self {
            Self::Numbers(values) => {
                !values.iter().fold(false, |beyond, value| beyond | (value.abs() > LARGEST_NUMBER))
            }
            Self::Vectors(vectors) => vectors.are_valid(),
            // Their constructors see to it.
            Self::Categories(_) | Self::Sparse(_) | Self::Texts(_) | Self::Series(_) => true,
        }
    }

    /// Adds the rows of a column of the same kind.
    pub(crate) fn append(&mut self, later: &Self) {
        match (self, later) {
            (Self::Numbers(values), Self::Numbers(more)) => values.extend(more),
            (Self::Categories(codes), Self::Categories(more)) => codes.extend(more),
            (Self::Vectors(vectors), Self::Vectors(more)) => vectors.append(more),
            (Self::Sparse(vectors), Self::Sparse(more)) => vectors.append(more),
            (Self::Texts(documents), Self::Texts(more)) => documents.append(more),
            (Self::Series(series), Self::Series(more)) => series.append(more),
            _ => unreachable!("one schema encoded both"),
        }
    }

    /// A copy of these rows.
    pub fn take(&self, rows: &[u32]) -> Self {
        match self {
            Self::Numbers(values) => Self::Numbers(gather(values, rows)),
            Self::Categories(codes) => Self::Categories(gather(codes, rows)),
            // Clones of the other kinds share their memory.
            _ if rows.iter().copied().eq(0..self.rows() as u32) => self.clone(),
            Self::Vectors(vectors) => Self::Vectors(vectors.take(rows)),
            Self::Sparse(vectors) => Self::Sparse(vectors.take(rows)),
            Self::Texts(documents) => Self::Texts(documents.take(rows)),
            Self::Series(series) => Self::Series(series.take(rows)),
        }
    }
}

/// Two words that tell any number of them apart.
fn digest(words: impl Iterator<Item = u64>) -> [u64; 2] {
    let hash = xxhash_rust::xxh3::xxh3_128(&words.flat_map(u64::to_le_bytes).collect::<Vec<_>>());
    [hash as u64, (hash >> 64) as u64]
}

/// One or more columns of one length.
#[derive(Debug, Clone, PartialEq)]
pub struct Features {
    /// The columns, in the order of the features' names.
    pub columns: Vec<Column>,
}

impl Features {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, Column::rows)
    }

    /// The numbers, coordinates and categories in a row, which is what the cost of a search grows with.
    #[doc(hidden)]
    pub fn width(&self) -> usize {
        self.columns.iter().map(|column| column.width().max(1)).sum()
    }

    /// The index of every row.
    pub fn all_rows(&self) -> Vec<u32> {
        (0..self.rows() as u32).collect()
    }

    /// A copy of these rows.
    pub fn take(&self, rows: &[u32]) -> Self {
        Self { columns: self.columns.iter().map(|column| column.take(rows)).collect() }
    }
}

/// Some rows of the data, to learn from. Whoever is handed one looks at no other row.
///
/// A *row* is an index into `features` and `target`; a *position* is an index into `rows`.
#[derive(Debug, Clone, Copy)]
#[doc(hidden)]
pub struct Sample<'a> {
    /// The features of all rows.
    pub features: &'a Features,
    /// The target of all rows.
    pub target: &'a Target,
    /// The rows that belong to the sample, in rising order.
    pub rows: &'a [u32],
}

/// The values at these indices.
#[doc(hidden)]
pub fn gather<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    indices.iter().map(|&i| values[i as usize]).collect()
}

/// Equal values get one code, counted from 0 in order of appearance. A row without a value gets a code of its own.
pub(crate) fn group_codes<T: std::hash::Hash + Eq>(values: impl Iterator<Item = Option<T>>) -> Vec<u32> {
    let mut codes = foldhash::HashMap::default();
    let code = |(row, value): (usize, Option<T>)| {
        let next = codes.len() as u32;
        *codes.entry(value.ok_or(row)).or_insert(next)
    };
    values.enumerate().map(code).collect()
}

/// The first row of each group.
pub(crate) fn first_rows(groups: &[u32]) -> Vec<u32> {
    let mut firsts = vec![0; groups.iter().max().map_or(0, |&last| last as usize + 1)];
    groups.iter().enumerate().rev().for_each(|(row, &group)| firsts[group as usize] = row as u32);
    firsts
}
