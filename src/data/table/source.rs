//! Where a table comes from.

use std::{
    fmt,
    path::{Path, PathBuf},
};

/// Where a table comes from.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Source {
    /// A file.
    File(PathBuf),
    /// An http(s) address, which is downloaded and then kept in the user's cache.
    Url(String),
    /// Standard input.
    #[default]
    Stdin,
}

impl Source {
    /// A URL, or else a path that is relative to `folder`.
    pub fn new(written: &str, folder: &Path) -> Self {
        let scheme = written.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
        match scheme.as_deref() {
            Some("http" | "https") => Self::Url(written.to_owned()),
            _ => Self::File(folder.join(written)),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Url(url) => f.write_str(&without_secrets(url)),
            Self::Stdin => f.write_str("standard input"),
        }
    }
}

/// A password or a signed query has no place in messages and reports.
fn without_secrets(url: &str) -> String {
    let url = url.split(['?', '#']).next().unwrap_or(url);
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let authority = rest.split('/').next().unwrap_or(rest);
    format!("{scheme}://{}", &rest[authority.rfind('@').map_or(0, |at| at + 1)..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_shown_without_its_secrets() {
        let source = Source::new("https://ann:pw@example.org/a@b.csv?token=1", Path::new("folder"));
        assert_eq!(source.to_string(), "https://example.org/a@b.csv");
    }
}
