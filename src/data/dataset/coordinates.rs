//! Where each row lies: `data.location`, `split.coordinates`, or two columns that are named like coordinates.

use super::{
    Context, Dataset, FixableError, Kind, Profile, Raw, VectorKind, date_columns::other_words, kinds::location,
    usable::name_has,
};
use crate::data::sample::group_codes;

/// The words for the coordinate that grows to the east, and for the one that grows to the north.
const AXES: [[&[&str]; 2]; 3] =
    [[location::NAMES[1], location::NAMES[0]], [&["easting"], &["northing"]], [&["x"], &["y"]]];
/// `x` and `y` are coordinates only beside one of these.
const MAP_WORDS: [&str; 4] = ["coord", "coords", "coordinate", "utm"];

/// A place for each row.
#[derive(Debug, Clone, PartialEq)]
pub struct Coordinates {
    /// The columns: to the east, then to the north.
    pub columns: [String; 2],
    /// NaN where a place is missing.
    pub points: Vec<[f64; 2]>,
    /// Whether they are the degrees of `data.location`, so that lengths are in km. Otherwise lengths are in their unit.
    pub is_on_globe: bool,
}

pub fn is_named_as_coordinate(name: &str) -> bool {
    AXES.iter().flatten().any(|words| names_axis(name, words))
}

fn names_axis(name: &str, words: &[&str]) -> bool {
    name_has(name, words) && (words[0].len() > 1 || name_has(name, &MAP_WORDS))
}

impl Coordinates {
    /// Those of `split.coordinates`.
    pub(super) fn read(mut columns: [Raw; 2], context: &Context) -> Result<Self, FixableError> {
        if AXES.iter().any(|[_, north]| name_has(columns[0].name(), north)) {
            columns.reverse();
        }
        for raw in &mut columns {
            Profile::of(raw, None, context).parse(raw, context, ", or name other columns in split.coordinates")?;
        }
        Ok(Self::planar(columns.each_ref().map(|raw| (raw.name(), raw.cells.numbers()))))
    }

    fn planar([east, north]: [(&str, &[f64]); 2]) -> Self {
        let point = |(&x, &y): (&f64, &f64)| if (x + y).is_nan() { [f64::NAN; 2] } else { [x, y] };
        let points = east.1.iter().zip(north.1).map(point).collect();
        Self { columns: [east.0.to_owned(), north.0.to_owned()], points, is_on_globe: false }
    }

    /// The length of one unit of each coordinate, so far north.
    pub fn unit_lengths(&self, north: f64) -> [f64; 2] {
        let degree = location::RADIUS.to_radians();
        if self.is_on_globe { [degree * libm::cos(north.to_radians()), degree] } else { [1.0; 2] }
    }

    /// Each row's square in a grid of this side, as a code from 0. A row without a place has a code of its own.
    pub fn squares(&self, side: f64) -> Vec<u32> {
        let height = side / self.unit_lengths(0.0)[1];
        let square = |&[east, north]: &[f64; 2]| {
            let line = (north / height).floor();
            let width = side / self.unit_lengths((line + 0.5) * height)[0].abs();
            (!east.is_nan()).then(|| [(east / width).floor(), line].map(|index| (index + 0.0).to_bits()))
        };
        group_codes(self.points.iter().map(square))
    }
}

impl Dataset {
    /// Where the rows lie, if any columns say so.
    pub(crate) fn coordinates(&self) -> Option<Coordinates> {
        self.declared_coordinates().or_else(|| self.named_coordinates())
    }

    /// The same, if the experiment names the columns.
    pub(crate) fn declared_coordinates(&self) -> Option<Coordinates> {
        let of_feature = self.columns().find_map(|(feature, column)| {
            let Kind::Vector(VectorKind::Location(place)) = &feature.kind else { return None };
            let point = |row| {
                let [north, east] = location::degrees(column, row);
                [east, north]
            };
            let [north, east] = place.degrees.each_ref().map(|source| source.name.clone());
            let points = (0..column.rows() as u32).map(point).collect();
            Some(Coordinates { columns: [east, north], points, is_on_globe: true })
        });
        self.split_coordinates.clone().filter(|it| it.points.len() == self.features.rows()).or(of_feature)
    }

    fn named_coordinates(&self) -> Option<Coordinates> {
        AXES.iter().find_map(|[eastward, northward]| {
            let east = self.numbers().find(|(name, _)| names_axis(name, eastward))?;
            let rest = other_words(east.0, eastward);
            let north = self.numbers().find(|it| name_has(it.0, northward) && other_words(it.0, northward) == rest)?;
            Some(Coordinates::planar([east, north]))
        })
    }
}
