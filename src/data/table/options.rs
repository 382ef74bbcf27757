//! What the user may say about a file, where detection cannot decide.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// How a file is laid out. Whatever is `None` is detected.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// Names for the columns of a file that has no header.
    pub columns: Option<Vec<String>>,
    /// What stands between cells.
    pub delimiter: Option<Delimiter>,
    /// A label of the WHATWG Encoding Standard, such as `windows-1252`.
    pub encoding: Option<String>,
    /// A workbook's sheet, by name or by its number from 1.
    pub sheet: Option<String>,
}

/// What stands between the cells of a text table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Delimiter {
    /// One ASCII character.
    Byte(u8),
    /// Any run of spaces and tabs.
    Spaces,
}

impl FromStr for Delimiter {
    type Err = Error;

    fn from_str(written: &str) -> Result<Self> {
        match (written, written.as_bytes()) {
            (" " | "space" | "spaces" | "whitespace", _) => Ok(Self::Spaces),
            ("\t" | "\\t" | "tab", _) => Ok(Self::Byte(b'\t')),
            (_, &[byte]) if byte.is_ascii_punctuation() && byte != b'"' => Ok(Self::Byte(byte)),
            _ => Err(Error::input(format!("{written:?} is not a delimiter"))
                .help(r#"write one character, such as "," or ";" or "|", or else "tab" or "spaces""#)
                .key("data.delimiter", None)),
        }
    }
}

impl fmt::Display for Delimiter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Spaces => f.write_str("spaces"),
            Self::Byte(b'\t') => f.write_str("tab"),
            Self::Byte(byte) => char::from(byte).fmt(f),
        }
    }
}

/// The decimal mark. The other of the two separates thousands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Decimal {
    /// `1,234.5`
    #[serde(rename = ".")]
    Point,
    /// `1.234,5`
    #[serde(rename = ",")]
    Comma,
}

impl Decimal {
    pub(crate) fn byte(self) -> u8 {
        if self == Self::Point { b'.' } else { b',' }
    }
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(written: &str) -> Result<Self> {
        match written {
            "." | "point" | "dot" => Ok(Self::Point),
            "," | "comma" => Ok(Self::Comma),
            _ => Err(Error::input(format!("{written:?} is not a decimal mark"))
                .help(r#"write "." or ",""#)
                .key("data.decimal", None)),
        }
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        char::from(self.byte()).fmt(f)
    }
}
