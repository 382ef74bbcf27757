//! The settings beyond plain KNN, and the wide search over them.

mod cases;
mod geometries;
mod pinned;
mod search;
mod votes;
