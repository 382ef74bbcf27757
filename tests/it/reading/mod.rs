//! Tests: reading.
