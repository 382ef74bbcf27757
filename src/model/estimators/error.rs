//! The estimators' error, which linfa's own must be able to become.

use std::fmt;

use crate::Error;

/// Why an estimator could not be fitted or cross-validated.
#[derive(Debug, Clone)]
pub enum KnnError {
    /// The parameters or the dataset were refused.
    Refused(Error),
    /// Something failed within linfa.
    Linfa(linfa::Error),
}

impl From<Error> for KnnError {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<linfa::Error> for KnnError {
    fn from(error: linfa::Error) -> Self {
        Self::Linfa(error)
    }
}

impl fmt::Display for KnnError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(error) => error.fmt(f),
            Self::Linfa(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for KnnError {}
