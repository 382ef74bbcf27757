//! The model file. It is plain data: opening one runs nothing, and trusts nothing in it.
//!
//! `docs/deployment.md` gives the layout: an envelope, a JSON header, then the training rows as arrays.

mod arrays;
mod envelope;
mod replace;
mod validate;

use std::{
    fs::File,
    io::{self, Write},
    path::Path,
};

use serde::{Deserialize, Serialize};

use self::arrays::{ArrayReader, ArrayWriter};
pub use self::replace::replace_file;
use super::{
    Conformal, DEFAULT_LEVEL, Model, Provenance, ResidualBands, Training,
    conformal::{TrueProbabilities, UsualErrors},
};
use crate::{
    Error, Result,
    data::{
        dataset::{Schema, Storage},
        sample::{Column, Costs, Documents, Features, PairCost, Target, TargetColumn},
    },
    knn::{Knn, preprocess::Preprocessor, settings::Settings},
};

/// All that is not an array with one entry for each row.
#[derive(Serialize, Deserialize)]
struct ModelHeader {
    rows: u32,
    has_ids: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    has_groups: bool,
    positive: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    costs: Vec<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pair_costs: Vec<PairCost>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    has_weights: bool,
    schema: Schema,
    settings: Settings,
    #[serde(rename = "space")]
    preprocessor: Preprocessor,
    #[serde(rename = "reach")]
    far_threshold: f64,
    residuals: ResidualBands,
    #[serde(default, skip_serializing_if = "TrueProbabilities::is_empty")]
    true_probabilities: TrueProbabilities,
    #[serde(default)]
    usual_errors: UsualErrors,
    /// The last three for each target after the first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    other_targets: Vec<Conformal>,
    /// The level of the prediction interval, unless it is the default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    level: Option<f64>,
    #[serde(default)]
    run: Provenance,
}

impl ModelHeader {
    fn conformal(&self) -> Vec<Conformal> {
        let first = Conformal {
            residuals: self.residuals.clone(),
            probabilities: self.true_probabilities.clone(),
            errors: self.usual_errors.clone(),
        };
        [first].into_iter().chain(self.other_targets.iter().cloned()).collect()
    }
}

impl Model {
    /// Opens a model file, or the one in a run's folder. One that is damaged, cut short or of a newer format is refused.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let path = &if path.is_dir() { path.join("model.ksweep") } else { path.to_owned() };
        let bytes = File::open(path).and_then(envelope::read).map_err(|error| Error::reading(path, &error))?;
        let contents = Self::unpack(&bytes).map_err(|error| error.at(path.display()))?;
        drop(bytes); // Fitting copies the rows once more.
        Ok(Self::restore(contents))
    }

    /// Opens a model file that is in memory, such as one from `include_bytes!`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::unpack(bytes).map(Self::restore)
    }

    /// Writes the model file. A file that is there already stays whole until the new one is, and
    /// passes its permissions on.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        replace_file(path, &mut |file| self.write_to(file).map_err(|error| Error::writing(path, &error)))
    }

    /// The bytes of the model file. They hold the training rows.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write_to(&mut bytes).expect("memory takes any bytes");
        bytes
    }

    pub(crate) fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        let Training { schema, features, target, row_numbers, ids, groups } = &self.training;
        let header = ModelHeader {
            rows: row_numbers.len() as u32,
            has_ids: ids.is_some(),
            has_groups: groups.is_some(),
            run: self.origin.clone(),
            positive: target.positive(),
            costs: target.costs().by_class.clone(),
            pair_costs: target.costs().pairs.clone(),
            has_weights: target.weights.is_some(),
            schema: schema.clone(),
            settings: self.settings().clone(),
            preprocessor: self.preprocessor().clone(),
            far_threshold: self.far_threshold(),
            residuals: self.conformal[0].residuals.clone(),
            true_probabilities: self.conformal[0].probabilities.clone(),
            usual_errors: self.conformal[0].errors.clone(),
            other_targets: self.conformal[1..].to_vec(),
            level: (self.level != DEFAULT_LEVEL).then_some(self.level),
        };
        let header = serde_json::to_string(&header).expect("the header has no map and no fallible field");
        let contents = |mut out: ArrayWriter| {
            out.text(&header);
            features.columns.iter().for_each(|column| match column {
                Column::Numbers(values) => out.numbers(values),
                Column::Categories(codes) => out.codes(codes),
                Column::Vectors(vectors) => out.vectors(vectors),
                Column::Sparse(vectors) => out.sparse(vectors),
                Column::Texts(documents) => out.texts(documents.texts()),
                Column::Series(series) => out.series(series),
            });
            match &target.columns[..] {
                [TargetColumn::Classes { labels, .. }] => out.codes(labels),
                all => (0..all.len()).for_each(|column| out.numbers(&target.values(column))),
            }
            target.weights.iter().for_each(|weights| out.numbers(weights));
            out.codes(row_numbers);
            ids.iter().for_each(|ids| out.texts(ids));
            groups.iter().for_each(|groups| out.codes(groups));
        };
        envelope::seal(&contents, out)
    }

    fn unpack(bytes: &[u8]) -> Result<(ModelHeader, Training)> {
        let mut reader = ArrayReader(envelope::open(bytes)?);
        let header = reader.text().ok_or_else(|| invalid("its header is no text"))?;
        let header: ModelHeader =
            serde_json::from_str(header).map_err(|error| invalid(format!("in its header, {error}")))?;
        let training = read_training(&header, reader).ok_or_else(|| invalid("its rows do not match its header"))?;
        validate::check(&header, &training).map_err(invalid)?;
        Ok((header, training))
    }

    fn restore((header, training): (ModelHeader, Training)) -> Self {
        let rows = training.features.all_rows();
        let conformal = header.conformal();
        let knn = Knn::with_preprocessor(training.sample(&rows), &header.settings, header.preprocessor);
        let ModelHeader { far_threshold, run: origin, level, .. } = header;
        let far_threshold = far_threshold.into();
        let level = level.unwrap_or(DEFAULT_LEVEL);
        Self { far_threshold, conformal, origin, level, ..Self::of(training, knn) }
    }
}

fn read_training(header: &ModelHeader, mut reader: ArrayReader) -> Option<Training> {
    let rows = header.rows as usize;
    let schema = header.schema.clone();
    let mut columns = Vec::new();
    for feature in &schema.features {
        columns.push(match feature.kind.storage() {
            Storage::Numbers => Column::Numbers(reader.numbers(rows)?),
            Storage::Codes(_) => Column::Categories(reader.codes(rows)?),
            Storage::Vectors(width) => Column::Vectors(reader.vectors(rows, width)?),
            Storage::Sparse(width) => Column::Sparse(reader.sparse(rows, width)?),
            Storage::Texts => Column::Texts(Documents::new(reader.texts(rows)?)),
            Storage::Series(channels) => Column::Series(reader.series(rows, channels)?),
        });
    }
    let target = read_target(header, &mut reader)?;
    let row_numbers = reader.codes(rows)?;
    let ids = if header.has_ids { Some(reader.texts(rows)?) } else { None };
    let groups = if header.has_groups { Some(reader.codes(rows)?) } else { None };
    reader.0.is_empty().then_some(Training { schema, features: Features { columns }, target, row_numbers, ids, groups })
}

fn read_target(header: &ModelHeader, reader: &mut ArrayReader) -> Option<Target> {
    let rows = header.rows as usize;
    let targets = header.schema.targets();
    let costs = Costs { by_class: header.costs.clone(), pairs: header.pair_costs.clone() };
    let mut columns = Vec::new();
    for target in &targets {
        let like = target.as_target(header.positive, costs.clone());
        let values: Vec<f64> = match like.classes() {
            1.. if targets.len() == 1 => reader.codes(rows)?.into_iter().map(f64::from).collect(),
            _ => reader.numbers(rows)?,
        };
        (targets.len() > 1 || !values.iter().any(|value| value.is_nan())).then_some(())?;
        columns.push((like, values));
    }
    let weights = if header.has_weights { Some(reader.numbers(rows)?) } else { None };
    Some(Target::of_values(columns.iter().map(|(like, values)| (like.clone(), &values[..])), weights))
}

/// The checksum holds, so the file is as its writer left it.
fn invalid(why: impl std::fmt::Display) -> Error {
    Error::input(format!("the model file is not valid: {why}"))
        .help("it was edited, or written by another version of ksweep; run the experiment again to make a new one")
}
