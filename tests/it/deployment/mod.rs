//! Tests: deployment.
