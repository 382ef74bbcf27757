//! TOML text becomes a checked [`Experiment`]. Reads no data, and runs nothing.
//!
//! Errors name the key at fault with [`Error::key`], here and in the modules below. Only `origin` knows
//! where a key was written, and [`Experiment::locate`] turns the key into a line and a marker.

mod field;
mod fit;
mod keys;
mod named;
mod origin;
mod overrides;
mod read;
mod recipe;
mod render;
mod schema;
mod search;
mod syntax;
#[cfg(test)]
mod tests;

use std::path::Path;

use fit::MAX_CANDIDATES;
pub use overrides::Overrides;
pub use recipe::{Duplicates, Recipe};
pub use schema::json_schema;

use crate::{
    basics::{Error, Result},
    dataset::{DataOptions, Schema},
    sample::Features,
};
use named::ByName;
use origin::Origin;

/// An experiment file: the data, and what to do with it.
#[derive(Debug, Clone)]
pub struct Experiment {
    data: DataOptions,
    /// Lacks what `by_name` holds, until the features are known.
    recipe: Recipe,
    by_name: ByName,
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
        let (data, recipe, by_name) = read::experiment(&origin).map_err(|error| origin.locate(error))?;
        Ok(Self { data, recipe, by_name, origin })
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
        Ok(Recipe { grid: self.by_name.complete(&self.recipe.grid, schema)?, ..self.recipe.clone() })
    }

    /// Its `[[predict]]` rows, encoded by this schema.
    pub(crate) fn questions(&self, schema: &Schema) -> Result<Vec<Features>> {
        self.by_name.questions(schema)
    }

    /// Adds the line and a marker to an error that names one of its keys.
    pub fn locate(&self, error: Error) -> Error {
        self.origin.locate(error)
    }
}
