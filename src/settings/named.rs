//! Choices that are spelled as words in experiments and results.

use std::{fmt, str::FromStr};

use crate::{
    basics::{Error, nearest_name},
    sample::Task,
};

/// A choice with a fixed list of spellings.
pub trait Named: FromStr<Err = Error> + fmt::Display {
    /// Every spelling, for suggestions and for the schema.
    const NAMES: &'static [&'static str];
}

/// The error for a word that is none of `names`.
fn unknown_name(what: &str, word: &str, names: &[&str]) -> Error {
    let list = names.iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(", ");
    Error::input(format!("unknown {what} \"{word}\"")).help(match nearest_name(word, names.iter().copied()) {
        Some(name) => format!("did you mean \"{name}\"? The choices are {list}"),
        None => format!("the choices are {list}"),
    })
}

impl Named for Task {
    const NAMES: &'static [&'static str] = &["classification", "regression"];
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize])
    }
}

impl FromStr for Task {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        parse_among([Self::Classification, Self::Regression], "task", word)
    }
}

/// The one of some `choices` that is spelled so.
pub fn parse_among<T: Named>(choices: impl IntoIterator<Item = T>, what: &str, word: &str) -> Result<T, Error> {
    choices.into_iter().find(|choice| choice.to_string() == word).ok_or_else(|| unknown_name(what, word, T::NAMES))
}

/// Declares an enum whose variants are spelled as words. The first is the default.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident, $what:literal {
        $(#[$first_doc:meta])* $first:ident = $first_word:literal,
        $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)*
    }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $(#[$first_doc])* #[default] #[serde(rename = $first_word)] $first,
            $($(#[$variant_doc])* #[serde(rename = $word)] $variant,)*
        }

        impl $crate::settings::Named for $name {
            const NAMES: &'static [&'static str] = &[$first_word, $($word),*];
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(<Self as $crate::settings::Named>::NAMES[*self as usize])
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::basics::Error;

            fn from_str(word: &str) -> Result<Self, Self::Err> {
                $crate::settings::parse_among([Self::$first, $(Self::$variant),*], $what, word)
            }
        }
    };
}
pub(crate) use named;
