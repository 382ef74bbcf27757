//! The settings beyond plain KNN, and the wide search over them.

mod calibration;
mod cases;
mod feature_spaces;
mod learned;
mod pinned;
mod search;
mod votes;
