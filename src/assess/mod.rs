//! The assess module.
