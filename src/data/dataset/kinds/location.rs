//! A latitude and a longitude in degrees, held as a point on a globe, in km.

use serde::{Deserialize, Serialize};

use super::{
    AtRow, FeatureKind, Kind, KindMethods, Marginal, Storage, VectorKind, rounded, sin_cos, source_numbers, turns,
};
use crate::{
    Error, Result,
    data::{
        dataset::{Feature, Value, usable::name_has},
        sample::{Column, Vectors},
        table::{Cells, number::shortest, quoted},
    },
};

/// The Earth's mean radius in km.
pub const RADIUS: f64 = 6371.0;

/// The words that name a latitude and a longitude.
pub const NAMES: [&[&str]; 2] = [&["lat", "latitude"], &["lon", "lng", "long", "longitude"]];
/// The largest size of each.
pub const BOUNDS: [f64; 2] = [90.0, 360.0];

/// Among a location's missing values, the place that geocoders give where they have none.
const ZERO: &str = "0,0";
/// 0,0 is a real place if it is among so many nearest neighbours of the place nearest to it.
const NEIGHBORS: usize = 10;

/// A place on the globe.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Location {
    /// The latitude and the longitude.
    pub degrees: Box<[Feature; 2]>,
}

/// Whether their names show that the first of two columns is the longitude, as in GeoJSON.
pub fn is_longitude_first([first, second]: [&str; 2]) -> bool {
    let fits = |latitude, longitude| name_has(latitude, NAMES[0]) || name_has(longitude, NAMES[1]);
    fits(second, first) && !fits(first, second)
}

/// If the training places lie far from 0,0, empties the rows that are there and counts them. The cells are numbers.
pub fn clear_zeros([north, east]: [&mut Cells; 2], training_rows: usize) -> Option<usize> {
    let places = || north.numbers().iter().zip(east.numbers()).map(|(&north, &east)| [north, east]);
    is_far_from_zero(places().take(training_rows)).then_some(())?;
    let rows: Vec<usize> = places().enumerate().filter(|&(_, place)| place == [0.0; 2]).map(|(row, _)| row).collect();
    north.clear_rows(&rows);
    east.clear_rows(&rows);
    Some(rows.len())
}

fn is_far_from_zero(places: impl Iterator<Item = [f64; 2]> + Clone) -> bool {
    // Near 0,0, where it matters, a degree is as long one way as the other.
    let squared_distance = |a: [f64; 2], b: [f64; 2]| (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2);
    let from_zero = |place: &[f64; 2]| squared_distance(*place, [0.0; 2]);
    let wrapped = places.map(|[north, east]| [north, if east > 180.0 { east - 360.0 } else { east }]);
    let others = wrapped.filter(|place| from_zero(place) > 0.0);
    let Some(nearest) = others.clone().min_by(|a, b| from_zero(a).total_cmp(&from_zero(b))) else { return false };
    let mut nearer = vec![nearest];
    let mut all_are_nearer = true;
    for place in others {
        if squared_distance(place, nearest) >= from_zero(&nearest) {
            all_are_nearer = false;
        } else if !nearer.contains(&place) {
            nearer.push(place);
        }
        if nearer.len() > NEIGHBORS {
            return true;
        }
    }
    all_are_nearer
}

/// The location of these two columns.
pub fn fit(degrees: [Feature; 2], zero_is_missing: bool) -> Feature {
    Feature {
        name: format!("{}/{}", degrees[0].name, degrees[1].name),
        kind: Kind::Vector(VectorKind::Location(Location { degrees: degrees.into() })),
        missing_values: Vec::from_iter(zero_is_missing.then(|| ZERO.to_owned())),
    }
}

/// Whether the place 0,0 is a missing value of this location.
pub fn zero_is_missing(feature: &Feature) -> bool {
    feature.missing_values.iter().any(|value| value == ZERO)
}

impl Location {
    /// The latitudes or the longitudes, which must lie within their bounds.
    fn checked<'a>(&self, which: usize, sources: &'a [Column], at: AtRow) -> Result<&'a [f64]> {
        let values = source_numbers(&self.degrees[which], &sources[which], "data.location")?;
        let Some(row) = values.iter().position(|value| value.abs() > BOUNDS[which]) else { return Ok(values) };
        let cause = format!(
            "{} is {}, but a {} lies within ±{} degrees",
            quoted(&self.degrees[which].name),
            shortest(values[row]),
            ["latitude", "longitude"][which],
            BOUNDS[which],
        );
        let help = "data.location names the latitude first; list a code for an unknown place in data.missing_values";
        Err(at(Error::input(cause).help(help), row))
    }
}

/// A row's latitude and longitude, to enough places to undo the rounding errors of the way there and back.
pub fn degrees(column: &Column, row: u32) -> [f64; 2] {
    let [x, y, z] = [0, 1, 2].map(|coordinate| column.number(row, coordinate));
    [turns(z, libm::hypot(x, y)), turns(y, x)].map(|turns| rounded(360.0 * turns, 9))
}

impl KindMethods for Location {
    fn feature_kind(&self) -> FeatureKind {
        FeatureKind::Vector
    }

    fn storage(&self) -> Storage {
        Storage::Vectors(3)
    }

    fn describe(&self) -> String {
        "location".to_owned()
    }

    fn sources(&self) -> Option<&[Feature]> {
        Some(&self.degrees[..])
    }

    fn combine(&self, feature: &Feature, sources: Vec<Column>, at: AtRow) -> Result<Column> {
        let latitudes = self.checked(0, &sources, at)?;
        let longitudes = self.checked(1, &sources, at)?;
        let zero_is_missing = zero_is_missing(feature);
        let point = |(&north, &east): (&f64, &f64)| {
            if east.is_nan() || (zero_is_missing && [north, east] == [0.0; 2]) {
                return [f64::NAN; 3];
            }
            let (up, out) = sin_cos(north, 360.0);
            let (y, x) = sin_cos(east, 360.0);
            [out * x, out * y, up].map(|part| RADIUS * part)
        };
        let entries: Vec<f64> = latitudes.iter().zip(longitudes).flat_map(point).collect();
        Ok(Column::Vectors(Vectors::new(3, entries)))
    }

    fn write(&self, column: &Column, row: u32, each: &mut dyn FnMut(Value)) {
        for (source, angle) in self.degrees.iter().zip(degrees(column, row)) {
            source.write(&Column::Numbers(vec![angle]), 0, each);
        }
    }

    fn show(&self, column: &Column, row: u32) -> String {
        degrees(column, row).map(shortest).join(", ")
    }

    fn marginals<'a>(&self, column: &'a Column) -> Box<dyn Iterator<Item = Marginal<'a>> + 'a> {
        let angles = |which: usize| (0..column.rows() as u32).map(|row| degrees(column, row)[which]).collect();
        Box::new((0..2).map(angles).map(Marginal::Numbers))
    }

    fn marginal_name(&self, index: usize) -> Option<String> {
        Some(["latitude", "longitude"][index].to_owned())
    }
}
