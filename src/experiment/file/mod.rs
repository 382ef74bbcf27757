//! TOML text becomes a checked [`Experiment`]. Reads no data, and runs nothing.
//!
//! Errors name the key at fault with [`Error::key`], here and in the modules below. Only `origin` knows
//! where a key was written, and [`Experiment::locate`] turns the key into a line and a marker.

mod check;
mod forms;
mod key;
mod keys;
mod origin;
mod overrides;
mod predict;
mod read;
mod render;
mod schema;
mod syntax;
#[cfg(test)]
mod tests;

use std::path::Path;

use origin::Origin;
pub use overrides::Overrides;
pub use schema::json_schema;

pub use crate::assess::{Duplicates, Recipe};
use crate::{
    basics::{Error, Result},
    data::{
        dataset::{DataOptions, Schema},
        sample::Features,
    },
};

/// An experiment file: the data, and what to do with it.
#[derive(Debug, Clone)]
pub struct Experiment {
    data: DataOptions,
    /// Its settings that name features are incomplete, as the data is not read yet.
    recipe: Recipe,
    origin: Origin,
}

impl Experiment {
    /// Reads an experiment file. Its paths are relative to its folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &Overrides::default())
    }

    /// Reads an experiment file, and changes some of its keys.
    pub fn load_with(path: impl AsRef<Path>, overrides: &Overrides) -> Result<Self> {
        Self::parse(&syntax::text_of(path.as_ref())?, path, overrides)
    }

    /// Reads an experiment's text, as if it stood in the file `path`.
    pub fn parse(text: &str, path: impl AsRef<Path>, overrides: &Overrides) -> Result<Self> {
        let origin = Origin::new(path.as_ref(), text, overrides)?;
        let (data, recipe) = read::experiment(&origin).map_err(|error| origin.locate(error))?;
        Ok(Self { data, recipe, origin })
    }

    /// The name that its results go by.
    pub fn name(&self) -> &str {
        &self.recipe.name
    }

    /// The data that it reads.
    pub fn data(&self) -> &DataOptions {
        &self.data
    }

    /// What it does with data of this schema.
    pub(crate) fn recipe(&self, schema: &Schema) -> Result<Recipe> {
        read::recipe(self.origin.table(), self.origin.default_name(), Some(schema))
    }

    /// Its `[[predict]]` rows, encoded by this schema.
    pub(crate) fn predict_rows(&self, schema: &Schema) -> Result<Vec<Features>> {
        self.origin.field("predict").map_or(Ok(Vec::new()), |field| predict::encoded_rows(field, schema))
    }

    /// Adds the line and a marker to an error that names one of its keys.
    pub fn locate(&self, error: Error) -> Error {
        self.origin.locate(error)
    }
}
