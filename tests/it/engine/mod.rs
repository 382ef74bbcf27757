//! The search, the vote and the tuner, each against a slow and obvious twin.

mod awkward;
mod neighbours;
mod parts;
mod plain;
mod progress;
mod scores;
