//! What training learned about the columns: enough to read new rows in the same way.

use serde::{Deserialize, Serialize};

use super::{Categories, Feature, Kind, Matching, NumberStyle, Spelling, kinds::ordinal::Levels, matching};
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
    /// The name of the target, or of the first of [several](Self::target_names).
    pub target: String,
    /// The classes, in class order; empty for regression.
    pub classes: Vec<String>,
    /// Whether the classes were given as strings in memory, so that one that looks like a number is still text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[doc(hidden)]
    pub string_classes: bool,
    /// Whether the classes run from low to high.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_ordinal: bool,
    /// The targets after the first, each as a feature that would be read in the same way.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[doc(hidden)]
    pub other_targets: Vec<Feature>,
    /// The column of sample weights.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weight: Option<Feature>,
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

    /// The name of each target.
    pub fn target_names(&self) -> impl Iterator<Item = &String> + Clone {
        std::iter::once(&self.target).chain(self.other_targets.iter().map(|target| &target.name))
    }

    /// The classes of the target at this index, in class order; none for regression.
    pub fn classes_of(&self, target: usize) -> Vec<&str> {
        match target.checked_sub(1) {
            None => self.classes.iter().map(String::as_str).collect(),
            Some(other) => self.other_targets[other].kind.labels().unwrap_or_default(),
        }
    }

    /// How the numbers of each target are written, such as `$`.
    pub(crate) fn target_units(&self) -> impl Iterator<Item = &str> {
        let others = self.other_targets.iter().map(|target| target.kind.number_style().map_or("", |style| &style.unit));
        std::iter::once(&*self.target_style.unit).chain(others)
    }

    /// That which all targets share, if they share one.
    pub(crate) fn common_unit(&self) -> String {
        let unit = &self.target_style.unit;
        if self.target_units().all(|other| other == unit) { unit.clone() } else { String::new() }
    }

    /// The name of a class of one target.
    pub(crate) fn class_name(&self, target: usize, class: usize) -> &str {
        match target.checked_sub(1).map(|other| &self.other_targets[other].kind) {
            Some(Kind::Category(categories)) => &categories.values[class],
            Some(Kind::Ordered(levels)) => &levels.0[class],
            _ => &self.classes[class],
        }
    }

    /// Each target, as a feature that would be read in the same way.
    #[doc(hidden)]
    pub fn targets(&self) -> Vec<Feature> {
        let kind = match self.task() {
            Task::Regression => Kind::Number(self.target_style.clone()),
            Task::Classification if self.is_ordinal => kind_of_levels(self.classes.clone()),
            Task::Classification => kind_of_classes(self.classes.iter().map(String::as_str), self.string_classes),
        };
        let first = Feature { name: self.target.clone(), kind, missing_values: self.target_missing_values.clone() };
        [first].into_iter().chain(self.other_targets.iter().cloned()).collect()
    }

    /// A schema of these [targets](Self::targets), and of nothing else.
    pub(super) fn of_targets(mut targets: Vec<Feature>) -> Self {
        let Feature { name, kind, missing_values } = targets.remove(0);
        Self {
            target: name,
            classes: kind.labels().into_iter().flatten().map(str::to_owned).collect(),
            string_classes: kind.categories().is_some_and(|classes| classes.matching == Matching::Literal),
            is_ordinal: matches!(kind, Kind::Ordered(_)),
            target_style: kind.number_style().cloned().unwrap_or_default(),
            target_missing_values: missing_values,
            other_targets: targets,
            features: Vec::new(),
            weight: None,
            drops_incomplete: false,
            group: None,
            id: None,
            layout: Layout::default(),
            spelling: Spelling::default(),
        }
    }

    /// The same with other targets.
    pub(crate) fn with_targets(self, targets: Vec<Feature>) -> Self {
        let Self { features, weight, drops_incomplete, group, id, layout, spelling, .. } = self;
        Self { features, weight, drops_incomplete, group, id, layout, spelling, ..Self::of_targets(targets) }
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

/// How classes without an order are matched. Those that `are_strings` match only as they are written.
pub fn kind_of_classes<'a>(classes: impl Iterator<Item = &'a str>, are_strings: bool) -> Kind {
    let values: super::Texts = classes.collect();
    Kind::Category(Categories {
        numeric: !are_strings && values.iter().all(|it| matching::value(it, None).is_some()),
        values,
        has_missing: false,
        matching: if are_strings { Matching::Literal } else { Matching::Lenient },
    })
}

/// That of classes that run from low to high.
pub fn kind_of_levels(classes: Vec<String>) -> Kind {
    Kind::Ordered(Levels(classes))
}
