//! The one error type.

use std::{fmt, io, path::Path};

/// A result whose error is ksweep's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong: the place, the cause and the way out.
#[derive(Debug, Clone, PartialEq)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq, Default)]
struct Details {
    bad_input: bool,
    cause: String,
    place: Option<String>,
    excerpt: Option<String>,
    help: Option<String>,
    key: Option<(String, Option<String>)>,
}

impl Error {
    /// Something the user can fix: a file, an experiment or an argument.
    pub fn input(cause: impl Into<String>) -> Self {
        Self(Box::new(Details { bad_input: true, cause: cause.into(), ..Details::default() }))
    }

    /// Anything else, such as a full disk.
    pub fn failure(cause: impl Into<String>) -> Self {
        Self(Box::new(Details { cause: cause.into(), ..Details::default() }))
    }

    /// A file that the user named could not be read.
    pub fn reading(path: &Path, error: &io::Error) -> Self {
        Self::input(format!("cannot be read: {error}")).at(path.display())
    }

    /// A file could not be written.
    pub fn writing(path: &Path, error: &io::Error) -> Self {
        Self::failure(format!("cannot be written: {error}")).at(path.display())
    }

    /// Sets the place, such as `wine.csv, line 14, column "pH"`.
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.0.place = Some(place.to_string());
        self
    }

    /// Sets the way out.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Sets the lines of source text that show the spot.
    pub fn excerpt(mut self, excerpt: impl Into<String>) -> Self {
        self.0.excerpt = Some(excerpt.into());
        self
    }

    /// Names the experiment's key at fault, such as `data.features`, and the item in its value, if
    /// one is. Modules that never see the experiment's text leave it to its owner to show the line.
    pub fn key(mut self, key: &str, item: Option<&str>) -> Self {
        self.0.key = Some((key.to_owned(), item.map(str::to_owned)));
        self
    }

    /// The key and item that [`Error::key`] set.
    pub fn key_at_fault(&self) -> Option<(&str, Option<&str>)> {
        self.0.key.as_ref().map(|(key, item)| (key.as_str(), item.as_deref()))
    }

    /// Whether [`Error::at`] has set a place.
    pub fn has_place(&self) -> bool {
        self.0.place.is_some()
    }

    /// Whether the user's input is at fault.
    pub fn is_bad_input(&self) -> bool {
        self.0.bad_input
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { cause, place, excerpt, help, .. } = &*self.0;
        if let Some(place) = place {
            write!(f, "{}: ", super::printable(place))?;
        }
        write!(f, "{}", super::printable(cause))?;
        for line in excerpt.iter().flat_map(|text| text.lines()) {
            write!(f, "\n{}", super::printable(line))?;
        }
        for (i, line) in help.iter().flat_map(|text| text.lines()).enumerate() {
            write!(f, "\n{} {}", if i == 0 { "help:" } else { "     " }, super::printable(line))?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}
