//! What is derived from the declaration of a setting.

use super::{FeatureSet, Grid, Named, Settings, declarations::DECLARED, field::Field, form::Shape};
use crate::basics::Result;

/// When results show a setting.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shown {
    Always,
    IfChanged,
}

/// One setting other than K, for code that treats all settings alike.
pub struct Setting {
    /// Its name in results.
    pub name: &'static str,
    /// Its dotted key in an experiment.
    pub key: &'static str,
    pub about: &'static str,
    /// Its phrase in a report, with `{}` for the value.
    pub phrase: &'static str,
    pub shown: Shown,
    /// Whether a grid lists values for it, or holds just one.
    pub is_list: bool,
    pub shape: Shape,
    pub read: fn(&mut Grid, Field) -> Result<()>,
    /// A candidate's value, in words.
    pub value: fn(&Settings) -> String,
    pub is_default: fn(&Settings) -> bool,
    /// How many values a grid has for it.
    pub count: fn(&Grid) -> usize,
    /// Gives a candidate the grid's value of this index.
    pub assign: fn(&mut Settings, &Grid, usize),
    pub remove_repeats: fn(&mut Grid),
}

impl Setting {
    /// All of them, in the order in which experiments and reports list them.
    pub fn all() -> Vec<&'static Self> {
        let mut all: Vec<_> = DECLARED.iter().collect();
        all.sort_by_key(|setting| (setting.shown, !setting.is_list));
        all
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        DECLARED.iter().find(|setting| setting.name == name)
    }

    /// Its default, in words.
    pub fn default_value(&self) -> String {
        (self.value)(&Settings::new(1))
    }
}

/// A setting's value, as an experiment spells it.
pub trait Spelled {
    fn spelled(&self) -> String;
}

impl<T: Named> Spelled for T {
    fn spelled(&self) -> String {
        self.to_string()
    }
}

impl<T: ToString> Spelled for Option<T> {
    fn spelled(&self) -> String {
        self.as_ref().map_or("none".to_owned(), T::to_string)
    }
}

impl Spelled for Option<FeatureSet> {
    fn spelled(&self) -> String {
        self.as_ref().map_or("all", |set| &set.name).to_owned()
    }
}

/// What a grid holds for a setting: a list of values, or one word.
pub trait GridValues {
    type Value;
    const IS_LIST: bool;
    fn values(&self) -> &[Self::Value];
    fn remove_repeats(&mut self) {}
}

impl<T: Named> GridValues for T {
    type Value = T;
    const IS_LIST: bool = false;

    fn values(&self) -> &[T] {
        std::slice::from_ref(self)
    }
}

impl<T: PartialEq> GridValues for Vec<T> {
    type Value = T;
    const IS_LIST: bool = true;

    fn values(&self) -> &[T] {
        self
    }

    fn remove_repeats(&mut self) {
        for value in std::mem::take(self) {
            if !self.contains(&value) {
                self.push(value);
            }
        }
    }
}

/// Makes a struct for each group of settings, `Grid`, and `DECLARED`, which has a [`Setting`] for each line. What
/// is `learned` is a field of its group, and no key.
macro_rules! settings {
    ($($(#[$group_doc:meta])* $group:ident: $group_type:ident $(+ $derive:ident)? {$(
        $(#[doc = $doc:literal])+
        $name:ident: $type:ty = search.$key:ident: $grid_type:ty, $form:expr, $shown:ident, $phrase:literal;
    )*} $(+ learned { $(#[$learned_doc:meta])* $learned:ident: $learned_type:ty; })?)*) => {
        use serde::ser::SerializeMap;
        use $crate::knn::settings::{form::Form, setting::{GridValues, Setting, Shown, Spelled}};

        $(
            $(#[$group_doc])*
            #[derive(Debug, Clone, Default, PartialEq, serde::Deserialize, $($derive)?)]
            #[serde(default)]
            pub struct $group_type {
                $($(#[doc = $doc])+ pub $name: $type,)*
                $($(#[$learned_doc])* pub $learned: $learned_type,)?
            }

            impl serde::Serialize for $group_type {
                fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    let mut map = serializer.serialize_map(None)?;
                    $(if Shown::$shown == Shown::Always || self.$name != <$type>::default() {
                        map.serialize_entry(stringify!($name), &self.$name)?;
                    })*
                    $(if let Some(learned) = &self.$learned {
                        map.serialize_entry(stringify!($learned), learned)?;
                    })?
                    map.end()
                }
            }
        )*

        /// The values to try for each setting. An empty list leaves the setting to the preset.
        #[derive(Debug, Clone, Default, PartialEq)]
        pub struct Grid {
            /// What is done with the settings that are left empty.
            pub preset: Preset,
            /// The numbers of neighbours.
            pub k: Vec<usize>,
            $($($(#[doc = $doc])+ pub $key: $grid_type,)*)*
        }

        pub(super) static DECLARED: &[Setting] = &[$($({
            const FORM: Form<$grid_type> = $form;
            Setting {
                name: stringify!($name),
                key: concat!("search.", stringify!($key)),
                about: concat!($($doc),+).trim_ascii(),
                phrase: $phrase,
                shown: Shown::$shown,
                is_list: <$grid_type>::IS_LIST,
                shape: FORM.shape,
                read: |grid, field| (FORM.read)(field).map(|values| grid.$key = values),
                value: |settings| settings.$group.$name.spelled(),
                is_default: |settings| settings.$group.$name == <$type>::default(),
                count: |grid| grid.$key.values().len(),
                assign: |settings: &mut Settings, grid, i| settings.$group.$name = grid.$key.values()[i].clone().into(),
                remove_repeats: |grid| grid.$key.remove_repeats(),
            }
        },)*)*];
    };
}
pub(super) use settings;
