//! Tests: reporting.
