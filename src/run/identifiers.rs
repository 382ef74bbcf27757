//! The columns that name rows, or things that rows belong to, as a group for each row.

use std::hash::Hash;

use crate::{
    basics::Silent,
    dataset::{Case, DataOptions, Dataset, Kind, Missing, Source, Unusable},
    sample::Column,
};

/// `data.id`, the features that look like identifiers, and the identifiers that were left out or excluded.
pub fn identifiers(dataset: &Dataset, options: Option<&DataOptions>) -> Vec<(String, Vec<u32>)> {
    let named = dataset.schema.id.clone().zip(dataset.ids.as_ref());
    let named = named.map(|(name, ids)| (name, groups(ids.iter().map(|id| (!id.is_empty()).then_some(id)))));
    let unused = options.and_then(|options| read_unused(dataset, options));
    let features =
        (0..dataset.features.columns.len()).filter(|&j| dataset.looks_like_id(j).is_some()).map(|j| (dataset, j));
    let unused = unused.iter().flat_map(|read| (0..read.features.columns.len()).map(move |j| (read, j)));
    let column = |(read, j): (&Dataset, usize)| {
        let feature = &read.schema.features[j];
        let value = |number: &u32| {
            let row = read.row_numbers.binary_search(number).ok()?;
            match (&feature.kind, &read.features.columns[j]) {
                (Kind::Category(all), Column::Categories(codes)) if codes[row] as usize == all.values.len() => None,
                (_, Column::Categories(codes)) => Some(codes[row].into()),
                (_, Column::Numbers(values)) => (!values[row].is_nan()).then(|| values[row].to_bits()),
                (_, Column::Vectors(_)) => None,
            }
        };
        (feature.name.clone(), groups(dataset.row_numbers.iter().map(value)))
    };
    named.into_iter().chain(features.chain(unused).map(column)).collect()
}

/// A dataset does not keep the columns that it leaves out, so they take a second reading, which a pipe does not allow.
fn read_unused(dataset: &Dataset, options: &DataOptions) -> Option<Dataset> {
    let is_id = |name: &&String| {
        name.ends_with("Id")
            || name.split([' ', '_', '.', '-']).any(|word| word.eq_ignore_ascii_case("id"))
            || name.ends_with("ID")
    };
    let left_out = dataset.left_out.iter().filter(|column| column.reason == Unusable::Identifier).map(|it| &it.name);
    let mut names: Vec<String> = left_out.chain(options.exclude.iter().filter(is_id)).cloned().collect();
    names.retain(|name| ![&options.id, &options.group, &options.fold].iter().any(|role| role.as_ref() == Some(name)));
    let can_read =
        matches!(&options.path, Source::Url(_)) || matches!(&options.path, Source::File(path) if path.is_file());
    (can_read && !names.is_empty()).then_some(())?;
    let mut again = DataOptions {
        features: Some(names.clone()),
        categorical: names,
        task: Some(dataset.target.task()),
        missing: Missing::Impute,
        layout: options.layout.clone(),
        spelling: options.spelling.clone(),
        ..DataOptions::new(options.path.clone(), &options.target)
    };
    again.spelling.case.get_or_insert(Case::Keep);
    Dataset::load(&again, &Silent).ok()
}

/// Groups numbered from 0. A row without a value is a group of its own.
fn groups<T: Hash + Eq>(values: impl Iterator<Item = Option<T>>) -> Vec<u32> {
    let mut numbers = foldhash::HashMap::default();
    let number = |(row, value): (usize, Option<T>)| {
        let next = numbers.len() as u32;
        *numbers.entry(value.ok_or(row)).or_insert(next)
    };
    values.enumerate().map(number).collect()
}
