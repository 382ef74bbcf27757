//! A number that wraps around, held as a point on a circle whose circumference is the period.

use std::{f64::consts::TAU, ops::RangeInclusive};

use serde::{Deserialize, Serialize};

use super::{
    AtRow, FeatureKind, Kind, KindMethods, Marginal, Storage, VectorKind, rounded, sin_cos, source_numbers, turns,
};
use crate::{
    Result,
    data::{
        dataset::{Feature, Value},
        sample::{Column, Vectors},
        table::number::shortest,
    },
};

/// The periods that are allowed.
pub const PERIODS: RangeInclusive<f64> = 1e-9..=1e15;

/// A cyclic number, level or time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cyclic {
    /// What wraps around.
    number: Box<Feature>,
    /// After how much it does.
    pub period: f64,
    /// Its least value in training. Values are shown from there on, so that December stays 12.
    least: f64,
}

/// The cyclic feature of a column whose first rows are the training rows.
pub fn fit(source: Feature, column: &Column, period: f64, training_rows: usize) -> Result<Feature> {
    let values = source_numbers(&source, column, "data.cyclic")?;
    let least = values[..training_rows].iter().copied().fold(f64::MAX, f64::min);
    let name = source.name.clone();
    let cyclic = Cyclic { number: source.into(), period, least };
    Ok(Feature { name, kind: Kind::Vector(VectorKind::Cyclic(cyclic)), missing_values: Vec::new() })
}

impl Cyclic {
    /// A row as its source would hold it, within the first period.
    fn unwrapped(&self, column: &Column, row: u32) -> Column {
        let angle = turns(column.number(row, 1), column.number(row, 0));
        // The margin and the rounding undo the errors of the way there and back.
        let past_least = (angle - self.least / self.period + 1e-12).rem_euclid(1.0) - 1e-12;
        let places = (10.0 - self.period.log10()).max(0.0) as usize;
        Column::Numbers(vec![rounded(self.least + past_least * self.period, places)])
    }
}

impl KindMethods for Cyclic {
    fn feature_kind(&self) -> FeatureKind {
        FeatureKind::Vector
    }

    fn storage(&self) -> Storage {
        Storage::Vectors(2)
    }

    fn describe(&self) -> String {
        format!("cyclic, period {}", shortest(self.period))
    }

    fn sources(&self) -> Option<&[Feature]> {
        Some(std::slice::from_ref(&self.number))
    }

    fn combine(&self, _: &Feature, sources: Vec<Column>, _: AtRow) -> Result<Column> {
        let point = |&value: &f64| {
            let (y, x) = sin_cos(value, self.period);
            [x, y].map(|part| part * self.period / TAU)
        };
        let entries: Vec<f64> =
            source_numbers(&self.number, &sources[0], "data.cyclic")?.iter().flat_map(point).collect();
        Ok(Column::Vectors(Vectors::new(2, entries)))
    }

    fn write(&self, column: &Column, row: u32, each: &mut dyn FnMut(Value)) {
        self.number.write(&self.unwrapped(column, row), 0, each);
    }

    fn show(&self, column: &Column, row: u32) -> String {
        self.number.show(&self.unwrapped(column, row), 0)
    }

    fn marginals<'a>(&self, column: &'a Column) -> Box<dyn Iterator<Item = Marginal<'a>> + 'a> {
        let values = (0..column.rows() as u32).map(|row| self.unwrapped(column, row).number(0, 0));
        Box::new(std::iter::once(Marginal::Numbers(values.collect())))
    }

    fn wraps_around(&self) -> bool {
        true
    }

    fn is_valid(&self) -> bool {
        PERIODS.contains(&self.period) && self.number.kind.storage() == Storage::Numbers
    }
}
