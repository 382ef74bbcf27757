//! Choices that are spelled as words in experiments and results.

use std::{fmt, str::FromStr};

use super::{Error, nearest_name};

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

pub fn index_of_name(names: &[&str], what: &str, word: &str) -> Result<usize, Error> {
    names.iter().position(|name| *name == word).ok_or_else(|| unknown_name(what, word, names))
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
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[$first_doc])* #[default] $first,
            $($(#[$variant_doc])* $variant,)*
        }

        impl $crate::basics::Named for $name {
            const NAMES: &'static [&'static str] = &[$first_word, $($word),*];
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(<Self as $crate::basics::Named>::NAMES[*self as usize])
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::basics::Error;

            fn from_str(word: &str) -> Result<Self, Self::Err> {
                let index = $crate::basics::index_of_name(<Self as $crate::basics::Named>::NAMES, $what, word)?;
                Ok([Self::$first, $(Self::$variant),*][index])
            }
        }

        // Derived, these two make many times as much code.
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(<Self as $crate::basics::Named>::NAMES[*self as usize])
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let word = <String as serde::Deserialize>::deserialize(deserializer)?;
                word.parse().map_err(|_| serde::de::Error::unknown_variant(&word, <Self as $crate::basics::Named>::NAMES))
            }
        }
    };
}
pub(crate) use named;
