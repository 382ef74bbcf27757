//! A model as an ONNX graph, or as code for another library with the learned preprocessing as constants.

mod cells;
mod encode;
mod expressible;
mod language;
mod onnx;
mod python;
mod replay;
mod rust;

use std::fmt;

pub use self::{onnx::Onnx, replay::Replay};
use super::Model;
use crate::{
    Result,
    data::sample::Task,
    knn::{
        preprocess::Preprocessor,
        settings::{Distance, Settings, Ties, VoteTies},
    },
};

/// A library that code can be made for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Library {
    /// Python's scikit-learn.
    ScikitLearn,
    /// The smartcore crate.
    Smartcore,
    /// The linfa-nn crate. It only finds neighbours, so the code counts their votes.
    LinfaNn,
}

/// A model that a library can express.
#[derive(Debug)]
pub struct Export<'m> {
    model: &'m Model,
    library: Library,
    /// The distance that the library applies to the encoded rows.
    distance: Distance,
    /// The model's preprocessor, in the form that `distance` takes.
    preprocessor: Preprocessor,
}

impl<'m> Export<'m> {
    /// The error names every setting that the library cannot express.
    pub fn new(model: &'m Model, library: Library) -> Result<Self> {
        let distance = expressible::check(model, library)?;
        Ok(Self { model, library, distance, preprocessor: expressible::preprocessor_for(distance, model) })
    }

    /// A whole program, which learns from one CSV file and predicts the rows of another.
    pub fn code(&self) -> String {
        match self.library {
            Library::ScikitLearn => python::program(self),
            Library::Smartcore | Library::LinfaNn => rust::program(self),
        }
    }

    /// Where the program's predictions may differ from the model's.
    pub fn caveat(&self) -> String {
        let library = self.library;
        let voting = self.model.settings().voting;
        let ours = match voting.ties {
            Ties::Share => "ksweep splits the remaining weight among them",
            Ties::RowOrder => "ksweep takes the earliest",
        };
        let mut caveat = format!("where rows tie at the K-th distance, {library} takes any of them, and {ours}");
        if library == Library::Smartcore && self.is_classifier() && voting.vote_ties == VoteTies::Nearest {
            caveat += "; a tied vote goes to the first class, and in ksweep to the nearest";
        }
        caveat
    }

    fn is_classifier(&self) -> bool {
        self.model.schema().task() == Task::Classification
    }

    /// The main settings, for a comment. It holds none of the user's text.
    fn summary(&self) -> String {
        let Settings { k, feature_space, voting } = self.model.settings();
        format!(
            "K = {k}, scaling {}, distance {}, weights {}",
            feature_space.scaling, feature_space.distance, voting.weights
        )
    }
}

impl fmt::Display for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::ScikitLearn => "scikit-learn",
            Self::Smartcore => "smartcore",
            Self::LinfaNn => "linfa-nn",
        })
    }
}
