//! The settings beyond plain KNN, and the wide search over them.

mod cases;
mod feature_spaces;
mod learned;
mod pinned;
mod search;
mod votes;
