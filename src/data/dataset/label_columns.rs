//! The columns whose values may name what a row belongs to: a patient, a shop, a city.

use super::{Dataset, Feature, Kind, NaValues, UnusedColumn, Values, build, memory::raw_columns, shapes, usable};
use crate::data::sample::{Column, group_codes};

const MOST_NAMED: usize = 500;

/// A column, as a code for each row. A row without a value has a code of its own.
pub struct LabelColumn {
    pub name: String,
    pub codes: Vec<u32>,
    /// Whether it is a feature and no identifier, so that new rows may rightly have the values that it has now.
    pub is_category: bool,
}

/// A column with few values, and the name of each code. Any further code is a missing value.
pub struct NamedCategories {
    pub labels: LabelColumn,
    pub names: Vec<String>,
}

impl Dataset {
    /// `split.group`, the features and the unused columns that have few enough values for each to be named.
    pub(crate) fn named_categories(&self) -> impl Iterator<Item = NamedCategories> {
        let named = |name: &str, codes: &[u32], names: Vec<String>, is_category| NamedCategories {
            labels: LabelColumn { name: name.to_owned(), codes: codes.to_vec(), is_category },
            names,
        };
        let group = self.schema.group.as_ref().zip(self.groups.as_ref());
        let features = self.columns().filter_map(|(feature, column)| match column {
            Column::Categories(codes) => Some((feature, codes)),
            _ => None,
        });
        let declared = group.into_iter().chain(features).filter_map(move |(feature, codes)| {
            let values = Some(&feature.kind.categories()?.values).filter(|values| values.len() <= MOST_NAMED)?;
            Some(named(&feature.name, codes, values.iter().map(str::to_owned).collect(), true))
        });
        declared.chain(self.unused_columns().filter_map(move |column| match column {
            UnusedColumn::Labels(name, codes, names) if (1..=MOST_NAMED).contains(&names.len()) => {
                Some(named(name, codes, names.clone(), false))
            }
            _ => None,
        }))
    }

    /// `data.id`, the unused columns, and the features that are categories or identifiers.
    pub(crate) fn label_columns(&self) -> Vec<LabelColumn> {
        let identifier = |name: &str, codes| LabelColumn { name: name.to_owned(), codes, is_category: false };
        let id = self
            .schema
            .id
            .as_ref()
            .zip(self.ids.as_ref())
            .map(|(name, ids)| identifier(name, group_codes(ids.iter().map(|id| (!id.is_empty()).then_some(id)))));
        let unused = self.unused_columns().filter_map(|column| match column {
            UnusedColumn::Labels(name, codes, _) => Some(identifier(name, codes.clone())),
            UnusedColumn::Numbers(name, values) => are_whole(values).then(|| identifier(name, codes_of(values))),
            UnusedColumn::Dates(dates) => Some(identifier(&dates.name(), codes_of(&dates.values))),
        });
        let features = (0..self.schema.features.len()).filter_map(|index| self.label_feature(index));
        let all = id.into_iter().chain(unused).chain(features);
        // Every hour and month comes again.
        let recurs = |column: &LabelColumn| shapes::named_period(&usable::words_of(&column.name)).is_some();
        all.filter(|column| column.codes.len() == self.features.rows() && !recurs(column)).collect()
    }

    /// Makes `data.id` or an unused column the groups, as `split.group` would have, so that a model reads the groups of
    /// new rows too. `None` if it is neither, or lacks a value.
    pub(crate) fn set_group_column(&mut self, name: &str) -> Option<()> {
        let values = |column: &UnusedColumn| match column {
            UnusedColumn::Labels(own, codes, texts) if own == name && !texts.is_empty() => {
                Some(Values::Texts(codes.iter().map(|&code| texts[code as usize].as_str()).collect()))
            }
            UnusedColumn::Numbers(own, numbers) if own == name => Some(Values::Numbers(numbers.clone())),
            _ => None,
        };
        let ids = self.ids.clone().filter(|_| self.schema.id.as_deref() == Some(name)).map(Values::Texts);
        let values = ids.or_else(|| self.unused_columns().find_map(values))?;
        let (mut columns, context) = raw_columns(vec![(name.to_owned(), values)], &self.schema.spelling).ok()?;
        let mut raw = columns.pop()?;
        raw.set_na(NaValues::of_column(&self.schema.spelling, &[], false));
        let labels = build::labels_of(raw, self.features.rows(), &context).ok()?;
        let kind = Kind::Category(labels.categories);
        self.schema.group = Some(Feature { name: name.to_owned(), kind, missing_values: Vec::new() });
        self.groups = Some(labels.codes);
        Some(())
    }

    fn label_feature(&self, index: usize) -> Option<LabelColumn> {
        let feature = &self.schema.features[index];
        let column = &self.features.columns[index];
        let is_category = feature.kind.categories().is_some();
        let is_id = self.looks_like_id(index).is_some() || (is_category && usable::is_named_as_id(&feature.name));
        let numbers_runs = || feature.quantity(column).is_some_and(|values| is_in_runs(values) && are_whole(values));
        (is_id || is_category || numbers_runs()).then_some(())?;
        let value = |row| column.words(row).next().filter(|_| !feature.is_missing(column, row));
        let codes = group_codes((0..column.rows() as u32).map(value));
        Some(LabelColumn { name: feature.name.clone(), codes, is_category: !is_id })
    }
}

fn codes_of(values: &[f64]) -> Vec<u32> {
    group_codes(values.iter().map(|&value| (!value.is_nan()).then(|| Column::word(value))))
}

fn are_whole(values: &[f64]) -> bool {
    values.iter().all(|value| value.is_nan() || value.fract() == 0.0)
}

/// Whether equal values stand together, as the numbers of subjects do. A quantity fails within a few rows.
fn is_in_runs(values: &[f64]) -> bool {
    let mut seen = foldhash::HashSet::default();
    values.chunk_by(|a, b| a == b).all(|run| run[0].fract() == 0.0 && seen.insert(run[0].to_bits()))
}
