//! The kinds of feature that have several coordinates: how their columns become those, and how they are shown.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use super::{Feature, Kind};
use crate::{
    Error, Result,
    data::{
        sample::{Column, Vectors},
        table::{number::shortest, quoted},
    },
};

/// The Earth's mean radius in km.
const RADIUS: f64 = 6371.0;

/// What the coordinates of a [`Column::Vectors`] stand for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum VectorKind {
    /// A vector of so many entries, as it was given.
    Embedding(usize),
    /// A point on a globe, in km, from a latitude and a longitude in degrees.
    Location(Box<[Feature; 2]>),
    /// A point on a circle whose circumference is the period.
    Cyclic {
        /// The number that wraps around.
        number: Box<Feature>,
        /// After how much it does.
        period: f64,
        /// Its least value in training. Values are shown from there on, so that December stays 12.
        least: f64,
    },
}

impl VectorKind {
    /// The number of coordinates.
    pub fn width(&self) -> usize {
        match self {
            Self::Embedding(width) => *width,
            Self::Location(_) => 3,
            Self::Cyclic { .. } => 2,
        }
    }

    /// What it is, as a noun phrase.
    pub fn describe(&self) -> String {
        match self {
            Self::Embedding(width) => format!("vector of {width}"),
            Self::Location(_) => "location".to_owned(),
            Self::Cyclic { period, .. } => format!("cyclic, period {}", shortest(*period)),
        }
    }

    pub(super) fn show(&self, vectors: &Vectors, row: u32) -> String {
        let point: Vec<f64> = vectors.row(row).take(3).collect();
        // Enough places to undo the rounding errors of the way there and back.
        let rounded = |value: f64, places: usize| format!("{value:.places$}").parse().unwrap_or(value) + 0.0;
        let turns = |y: f64, x: f64| libm::atan2(y, x) / TAU;
        match self {
            Self::Embedding(width) => {
                let entries: Vec<String> = point.iter().map(|&entry| shortest(rounded(entry, 3))).collect();
                format!("[{}{}]", entries.join(", "), if *width > 3 { ", …" } else { "" })
            }
            Self::Location(_) => {
                let angles = [turns(point[2], libm::hypot(point[0], point[1])), turns(point[1], point[0])];
                angles.map(|turns| shortest(rounded(360.0 * turns, 9))).join(", ")
            }
            Self::Cyclic { number, period, least } => {
                let past = (turns(point[1], point[0]) - least / period + 1e-12).rem_euclid(1.0) - 1e-12;
                let places = (10.0 - period.log10()).max(0.0) as usize;
                number.show(&Column::Numbers(vec![rounded(least + past * period, places)]), 0)
            }
        }
    }
}

impl Feature {
    /// The columns of a table that it is read from: itself, unless it is a location or a cyclic number.
    pub fn sources(&self) -> &[Feature] {
        match &self.kind {
            Kind::Vector(VectorKind::Location(degrees)) => &degrees[..],
            Kind::Vector(VectorKind::Cyclic { number, .. }) => std::slice::from_ref(number),
            _ => std::slice::from_ref(self),
        }
    }

    /// Its column, from the next of `columns`, which are those of its sources. `at` gives an error a row's place.
    pub(super) fn assemble(
        &self,
        columns: &mut dyn Iterator<Item = Column>,
        at: &dyn Fn(Error, usize) -> Error,
    ) -> Result<Column> {
        let mut columns: Vec<Column> = columns.take(self.sources().len()).collect();
        let sin_cos = |value: f64, period: f64| libm::sincos(value.rem_euclid(period) / period * TAU);
        let (width, entries): (_, Vec<f64>) = match (&self.kind, &columns[..]) {
            (Kind::Vector(VectorKind::Location(degrees)), [Column::Numbers(north), Column::Numbers(east)]) => {
                for (source, values, what, most) in
                    [(&degrees[0], north, "latitude", 90.0), (&degrees[1], east, "longitude", 360.0)]
                {
                    if let Some(row) = values.iter().position(|value| value.abs() > most) {
                        let (name, value) = (quoted(&source.name), shortest(values[row]));
                        let error =
                            Error::input(format!("{name} is {value}, but a {what} lies within ±{most} degrees"));
                        return Err(at(error.help("data.location names the latitude first; list a code for an unknown place in data.missing_values"), row));
                    }
                }
                let point = |(&north, &east): (&f64, &f64)| {
                    let ((up, out), (y, x)) = (sin_cos(north, 360.0), sin_cos(east, 360.0));
                    if east.is_nan() { [f64::NAN; 3] } else { [out * x, out * y, up].map(|part| RADIUS * part) }
                };
                (3, north.iter().zip(east).flat_map(point).collect())
            }
            (Kind::Vector(VectorKind::Cyclic { period, .. }), [Column::Numbers(values)]) => {
                let points = values.iter().map(|&value| sin_cos(value, *period));
                (2, points.flat_map(|(y, x)| [x, y].map(|part| part * period / TAU)).collect())
            }
            _ => return Ok(columns.remove(0)),
        };
        Ok(Column::Vectors(Vectors::new(width, entries)))
    }
}
