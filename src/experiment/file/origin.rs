//! Where each key of an experiment was written: in its file, or on the command line.

use std::{
    ops::Range,
    path::{Path, PathBuf},
    str::FromStr,
};

use toml::{
    Spanned, Table, Value,
    de::{DeTable, DeValue},
};

use super::{Overrides, Recipe, check::is_folder_name, overrides::Assignment, syntax};
use crate::{
    basics::{Error, Result},
    data::dataset::Source,
    knn::settings::field::{Field, spelling},
};

/// An experiment as it was written.
#[derive(Debug, Clone)]
pub struct Origin {
    path: PathBuf,
    text: String,
    assignments: Vec<Assignment>,
    /// The file's keys, with the assignments made.
    merged: Table,
}

impl Origin {
    pub fn new(path: &Path, text: &str, overrides: &Overrides) -> Result<Self> {
        let mut merged = syntax::parse(path, text)?;
        let assignments = overrides.assignments()?;
        assignments.iter().for_each(|assignment| assignment.apply(&mut merged));
        Ok(Self { path: path.to_owned(), text: text.to_owned(), assignments, merged })
    }

    pub fn table(&self) -> &Table {
        &self.merged
    }

    pub fn field(&self, key: &'static str) -> Option<Field<'_>> {
        Field::find(&self.merged, key)
    }

    /// The file's stem, if a folder can have that name.
    pub fn default_name(&self) -> String {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        if is_folder_name(&stem) { stem.into_owned() } else { Recipe::default().name }
    }

    /// The file or URL that a field names.
    pub fn source(&self, field: Field) -> Result<Source> {
        let written = field.text()?;
        if written.trim().is_empty() {
            return Err(field.expected("a path or a URL"));
        }
        if written.contains(char::is_control) {
            return Err(field
                .fault(Error::input("this path holds a control character, as a backslash is special in double quotes"))
                .help(r"write 'data\train.csv' in single quotes, or data/train.csv"));
        }
        let is_assigned = self.assignment_of(&field.key.split('.').collect::<Vec<_>>()).is_some();
        let folder = self.path.parent().filter(|_| !is_assigned).unwrap_or(Path::new(""));
        match Source::new(written, folder) {
            Source::File(path) if !path.exists() => match portable(written, folder) {
                None if Path::new(written).exists() => Err(field
                    .fault(Error::input(format!("there is no file {}", path.display())))
                    .help("a path in an experiment is relative to the experiment, and not to the working directory")),
                found => Ok(Source::File(found.unwrap_or(path))),
            },
            source => Ok(source),
        }
    }

    /// Gives an error that names a key, and has no place yet, the place where that key was written.
    pub fn locate(&self, error: Error) -> Error {
        let Some((key, item)) = error.key_at_fault().filter(|_| !error.has_place()) else { return error };
        let path: Vec<&str> = key.split('.').filter(|name| !name.is_empty()).collect();
        let spot = span_of(&self.text, &path, item);
        // An unknown key is an item of its table, whose other keys may well be assigned.
        let within: Vec<&str> = path.iter().copied().chain(item.filter(|_| path.len() < 2)).collect();
        match (self.assignment_of(&within), spot) {
            (Some(assignment), _) => error.at(&assignment.written),
            (None, Some(spot)) => syntax::mark(error, &self.path, &self.text, spot),
            (None, None) => error.at(self.path.display()),
        }
    }

    fn assignment_of(&self, path: &[&str]) -> Option<&Assignment> {
        self.assignments.iter().rfind(|assignment| assignment.touches(path))
    }
}

/// The file that a path means on another system or in a shell, if that file is there.
fn portable(written: &str, folder: &Path) -> Option<PathBuf> {
    let written = written.replace('\\', "/");
    let path = match written.strip_prefix("~/") {
        Some(rest) => std::env::home_dir()?.join(rest),
        None => folder.join(written),
    };
    path.exists().then_some(path)
}

/// The span of `item` within the value at `path`, or else of that value.
fn span_of(text: &str, path: &[&str], item: Option<&str>) -> Option<Range<usize>> {
    let root = DeTable::parse(text).ok()?;
    let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
    let value = path.iter().try_fold(&root, |value, &name| match name.parse::<usize>() {
        Ok(index) => value.get_ref().get(index),
        Err(_) => value.get_ref().get(name),
    })?;
    item.and_then(|item| span_within(text, value, item)).or(Some(value.span()))
}

/// The span of a value or of a key, which may be dotted.
fn span_within(text: &str, value: &Spanned<DeValue>, item: &str) -> Option<Range<usize>> {
    match value.get_ref() {
        DeValue::Array(values) => values.iter().find_map(|value| span_within(text, value, item)),
        DeValue::Table(table) => table.keys().find(|key| key.get_ref() == item).map(Spanned::span).or_else(|| {
            let rest = |key: &str| item.strip_prefix(&format!("{key}.")).unwrap_or(item);
            table.iter().find_map(|(key, value)| span_within(text, value, rest(key.get_ref())))
        }),
        _ => (spelling(&Value::from_str(text.get(value.span())?).ok()?)? == item).then(|| value.span()),
    }
}
