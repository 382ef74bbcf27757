//! One key of an experiment: where its value goes, and what is said about it.

use toml::Value;

use super::{Recipe, origin::Origin, render::Prepared};
use crate::{
    basics::Result,
    data::dataset::DataOptions,
    knn::settings::{
        field::Field,
        form::{Form, Shape},
    },
};

type DataReader = dyn Fn(&mut DataOptions, Field, &Origin) -> Result<()> + Send + Sync;
type RecipeReader = dyn Fn(&mut Recipe, Field) -> Result<()> + Send + Sync;
type Filler = dyn Fn(&Prepared) -> Option<Value> + Send + Sync;

/// Reads a key's value into its place.
pub enum KeyReader {
    /// For a key that has a meaning only with a data file.
    Data(Box<DataReader>),
    Recipe(Box<RecipeReader>),
}

pub struct Key {
    /// Such as `split.test`.
    pub path: &'static str,
    pub shape: Shape,
    /// Its description in the JSON Schema.
    pub about: String,
    pub reader: KeyReader,
    /// For a required key, a value to suggest where it is missing.
    pub required: Option<&'static str>,
    /// What the filled-in experiment shows where the key was left out.
    pub filled_in: Box<Filler>,
}

impl Key {
    pub fn new(path: &'static str, shape: Shape, about: &str, reader: KeyReader) -> Self {
        Self { path, shape, about: about.to_owned(), reader, required: None, filled_in: Box::new(|_| None) }
    }

    pub fn required(self, example: &'static str) -> Self {
        Self { required: Some(example), ..self }
    }

    pub fn filled_in<T: Into<Value>>(self, value: impl Fn(&Prepared) -> Option<T> + Send + Sync + 'static) -> Self {
        Self { filled_in: Box::new(move |run| value(run).map(T::into)), ..self }
    }
}

/// A key for one field of the [`DataOptions`]. The field may be an `Option` of what is read.
pub fn data<T: Into<F> + 'static, F: 'static>(
    path: &'static str,
    form: Form<T>,
    place: fn(&mut DataOptions) -> &mut F,
    about: &str,
) -> Key {
    let read = move |data: &mut _, field: Field, _: &_| (form.read)(field).map(|value| *place(data) = value.into());
    Key::new(path, form.shape, about, KeyReader::Data(Box::new(read)))
}

/// A key that changes the [`DataOptions`] in a way of its own.
pub fn data_with(
    path: &'static str,
    shape: Shape,
    read: fn(&mut DataOptions, Field, &Origin) -> Result<()>,
    about: &str,
) -> Key {
    Key::new(path, shape, about, KeyReader::Data(Box::new(read)))
}

/// A key for one field of the [`Recipe`]. The field may be an `Option` of what is read.
pub fn recipe<T: Into<F> + 'static, F: 'static>(
    path: &'static str,
    form: Form<T>,
    place: fn(&mut Recipe) -> &mut F,
    about: &str,
) -> Key {
    let read = move |recipe: &mut _, field: Field| (form.read)(field).map(|value| *place(recipe) = value.into());
    Key::new(path, form.shape, about, KeyReader::Recipe(Box::new(read)))
}

/// The table that a key belongs in (empty at the top), and its name there.
pub fn parts(path: &str) -> (&str, &str) {
    path.split_once('.').unwrap_or(("", path))
}
