//! Numbers, settings and the verdict in plain words, alike in the terminal and on the page. Knows no layout.
// Without the page, some of the words go unused.
#![cfg_attr(not(feature = "report"), allow(dead_code))]

pub mod metrics;
pub mod names;
pub mod neighbors;
pub mod numbers;
pub mod settings;
pub mod verdict;
