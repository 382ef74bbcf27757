//! Files become cells, cells become a dataset, and its rows are split. Knows nothing of KNN.

pub mod dataset;
pub mod sample;
pub mod split;
pub(crate) mod table;
