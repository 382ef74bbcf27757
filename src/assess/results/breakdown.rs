//! The errors by period and by place. A time is days since 1970 if it is a date, and else the number as written.

use serde::{Deserialize, Serialize};

/// Where and when the held-out predictions miss. It covers the test rows and the out-of-fold ones together.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ErrorBreakdown {
    /// All those rows.
    pub overall: ErrorSummary,
    /// By period, if the rows have dates.
    pub periods: Option<Periods>,
    /// By place, if they have coordinates.
    pub map: Option<ErrorMap>,
    /// The segments in which the predictions are clearly biased or worse, the clearest first. No row is in two.
    pub segments: Vec<Segment>,
}

/// The errors of some rows.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ErrorSummary {
    /// How many they are.
    pub rows: usize,
    /// Their mean absolute error, or for classes their error rate.
    pub error: f64,
    /// Regression: their mean prediction minus their mean actual value.
    pub bias: Option<f64>,
}

/// Periods with about as many rows in each.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Periods {
    /// The column of the times.
    pub column: String,
    /// Whether they are dates.
    pub is_calendar: bool,
    /// In time order.
    pub all: Vec<Period>,
    /// The same for the category or area of the first segment, if it has one.
    pub of_segment: Vec<Period>,
}

/// The rows between two times.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Period {
    /// The earliest.
    pub from: f64,
    /// The latest.
    pub to: f64,
    /// Their errors.
    #[serde(flatten)]
    pub errors: ErrorSummary,
}

/// A grid over the places. Each pair is the coordinate to the east, and then the one to the north.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ErrorMap {
    /// The columns of the coordinates.
    pub columns: [String; 2],
    /// The size of a cell, in their units.
    pub cell_size: [f64; 2],
    /// A cell's height on the ground, over its width.
    pub aspect: f64,
    /// The first and last time of the rows shown, if they are only those of the first segment's period.
    pub period: Option<[f64; 2]>,
    /// The cells that hold a few rows.
    pub cells: Vec<MapCell>,
}

/// The rows in one cell.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MapCell {
    /// Its south-west corner.
    pub corner: [f64; 2],
    /// Their errors.
    #[serde(flatten)]
    pub errors: ErrorSummary,
}

/// The rows of a category or an area, of a period, or of both.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Segment {
    /// A column, and the value that they have in it.
    pub category: Option<[String; 2]>,
    /// The south-west and north-east corners of the area that they lie in.
    pub area: Option<[[f64; 2]; 2]>,
    /// Their first and last time.
    pub period: Option<[f64; 2]>,
    /// Their errors.
    pub errors: ErrorSummary,
    /// Those of the rows that are in neither this segment nor an earlier one.
    pub others: ErrorSummary,
    /// Whether it stands out by its bias. If not, it does by the size of its errors.
    pub is_biased: bool,
    /// The bias as a fraction of their mean actual value, if no target is negative.
    pub relative_bias: Option<f64>,
}
