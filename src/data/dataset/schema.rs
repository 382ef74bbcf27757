//! What training learned about the columns: enough to read new rows in the same way.

use serde::{Deserialize, Serialize};

use super::{Feature, NumberStyle, Spelling};
use crate::data::{
    sample::{Features, Task},
    table::{Layout, NameIndex},
};

/// The names and kinds of the features and the target.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Schema {
    /// The features, in the order of [`Features::columns`].
    pub features: Vec<Feature>,
    /// The target's name.
    pub target: String,
    /// The classes, in class order; empty for regression.
    pub classes: Vec<String>,
    /// Whether the classes were given as strings in memory, so that one that looks like a number is still text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[doc(hidden)]
    pub string_classes: bool,
    /// How a regression target is written.
    #[doc(hidden)]
    pub target_style: NumberStyle,
    /// The values that are missing in the target alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[doc(hidden)]
    pub target_missing_values: Vec<String>,
    /// Whether training left out the rows that lack a feature.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[doc(hidden)]
    pub drops_incomplete: bool,
    /// The column of `split.group`, as a category.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub group: Option<Feature>,
    /// The column that names rows.
    pub id: Option<String>,
    /// How the training file was laid out, as far as the user said so.
    #[doc(hidden)]
    pub layout: Layout,
    /// How its cells were spelled.
    #[doc(hidden)]
    pub spelling: Spelling,
}

impl Schema {
    /// The task.
    pub fn task(&self) -> Task {
        if self.classes.is_empty() { Task::Regression } else { Task::Classification }
    }

    /// The index of the feature of this name, or that is read from this column, despite case and padding.
    pub fn feature_index(&self, name: &str) -> Option<usize> {
        self.features.iter().position(|feature| feature.name == name).or_else(|| {
            let mut owners = self.features.iter().enumerate().flat_map(|(i, it)| it.sources().iter().map(move |_| i));
            owners.nth(self.source_names().find(name)?)
        })
    }

    /// The columns that new rows must have.
    pub fn sources(&self) -> impl Iterator<Item = &Feature> + Clone {
        self.features.iter().flat_map(Feature::sources)
    }

    pub(super) fn source_names(&self) -> NameIndex<'_> {
        NameIndex::new(self.sources().map(|feature| feature.name.as_str()))
    }

    /// A row's features as text, in the order of `features`. A missing value is empty.
    pub fn show_row(&self, features: &Features, row: u32) -> Vec<String> {
        self.features.iter().zip(&features.columns).map(|(feature, column)| feature.show(column, row)).collect()
    }
}
