//! The settings beyond plain KNN, and the wide search over them.

mod cases;
mod geometries;
mod learned;
mod pinned;
mod search;
mod votes;
