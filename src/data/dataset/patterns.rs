//! Patterns such as `t*`, which stand for several columns wherever a list of them is given.

use wildmatch::WildMatch;

use super::{DataOptions, SeriesSource};
use crate::{
    Error, Result,
    data::table::{Heading, NameIndex, fold, quoted},
};

/// The indices of the names that a pattern matches, despite case. `*` stands for any characters, and `?` for one.
pub fn matching<'a>(pattern: &str, names: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let pattern = WildMatch::new(&fold(pattern));
    names.enumerate().filter(|(_, name)| pattern.matches(&fold(name))).map(|(index, _)| index).collect()
}

/// A series, and the columns of each of its parts by name or by index.
#[derive(Debug, Clone)]
pub struct SeriesColumns<T> {
    pub name: String,
    pub patterns: Vec<String>,
    pub parts: Vec<Vec<T>>,
}

/// The names of a table's columns, for resolving patterns.
pub struct Patterns<'a> {
    headings: &'a [Heading],
    index: NameIndex<'a>,
    /// The columns that only their own names stand for: the targets, the weight and those of the split.
    has_role: Vec<bool>,
}

impl<'a> Patterns<'a> {
    pub fn new(options: &DataOptions, headings: &'a [Heading]) -> Self {
        let index = NameIndex::of(headings);
        let mut has_role = vec![false; headings.len()];
        options.other_roles().filter_map(|name| index.find(name)).for_each(|column| has_role[column] = true);
        Self { headings, index, has_role }
    }

    /// The options with the columns in place of each pattern, and the columns of each series.
    pub fn expanded(mut self, options: &DataOptions) -> Result<(DataOptions, Vec<SeriesColumns<String>>)> {
        let mut expanded = options.clone();
        let mut series = Vec::new();
        let targets = self.list(&Vec::from_iter(options.targets().cloned()), "data.target")?;
        targets.iter().filter_map(|name| self.index.find(name)).for_each(|it| self.has_role[it] = true);
        (expanded.target, expanded.other_targets) = (targets[0].clone(), targets[1..].to_vec());
        expanded.exclude = self.list(&options.exclude, "data.exclude")?;
        expanded.exclude.iter().filter_map(|name| self.index.find(name)).for_each(|it| self.has_role[it] = true);
        expanded.categorical = self.list(&options.categorical, "data.categorical")?;
        expanded.literal = self.list(&options.literal, "data.literal")?;
        expanded.text = self.list(&options.text, "data.text")?;
        for (name, source) in &options.series {
            let patterns = match source {
                SeriesSource::Columns(patterns) => patterns.clone(),
                SeriesSource::Array(_) => vec![name.clone()],
            };
            let parts = patterns.iter().map(|part| self.columns(part, "data.series")).collect::<Result<_>>()?;
            series.push(SeriesColumns { name: name.clone(), patterns, parts });
        }
        // The name of a series stands for its columns.
        let of_feature = |name: &String, key: &str| match series.iter().find(|series| series.name == *name) {
            Some(series) => Ok(series.parts.concat()),
            None => self.columns(name, key),
        };
        let mut features = Vec::new();
        let mut written = foldhash::HashSet::default();
        let mut listed = foldhash::HashSet::default();
        for name in options.features.iter().flatten() {
            let columns = of_feature(name, "data.features")?;
            // Patterns may overlap, whereas a name that is written twice is a mistake, and is refused later.
            let is_repeated = !written.insert(name);
            features.extend(columns.into_iter().filter(|column| listed.insert(column.clone()) || is_repeated));
        }
        let mut also_features = Vec::new();
        for (key, name) in &options.also_features {
            also_features.extend(of_feature(name, key)?.into_iter().map(|column| (key.clone(), column)));
        }
        Ok((DataOptions { features: options.features.as_ref().map(|_| features), also_features, ..expanded }, series))
    }

    fn list(&self, names: &[String], key: &str) -> Result<Vec<String>> {
        Ok(names.iter().map(|name| self.columns(name, key)).collect::<Result<Vec<_>>>()?.concat())
    }

    /// A column's own name comes before any reading as a pattern.
    fn columns(&self, name: &str, key: &str) -> Result<Vec<String>> {
        if !name.contains(['*', '?']) || self.index.find(name).is_some() {
            return Ok(vec![name.to_owned()]);
        }
        let mut columns = matching(name, self.headings.iter().map(|heading| heading.name.as_str()));
        columns.retain(|&column| !self.has_role[column]);
        if columns.is_empty() {
            let cause = format!("no column without another role matches {}", quoted(name));
            return Err(Error::input(cause).help(self.index.advice(name, "columns")).key(key, Some(name)));
        }
        Ok(columns.into_iter().map(|column| self.headings[column].name.clone()).collect())
    }
}
