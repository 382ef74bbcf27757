//! The vote module.
