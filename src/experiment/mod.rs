//! The experiment module.
