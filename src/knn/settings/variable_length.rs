//! The defaults for texts, sparse vectors and series, and the settings that cannot apply to them.

use super::{
    Distance, FeatureSpace, FeatureWeights, Grid, Normalization, Projection, Selection, Settings, Weights,
    check::refuse,
};
use crate::{
    basics::Result,
    data::sample::{Column, Features},
};

const WINDOWS: [f64; 6] = [0.0, 0.02, 0.05, 0.1, 0.2, 1.0];
/// The first so many are always tried, and a wider one if warping all pairs has at most so many cells.
const NARROW_WINDOWS: usize = 3;
const MOST_CELLS: f64 = 2e11;

impl Grid {
    /// The grid with the defaults that these features need: dynamic time warping and its windows where there is a
    /// series, and cosine distance where all are texts.
    pub fn for_features(&self, features: &Features) -> Self {
        let mut grid = self.clone();
        let cells_of_a_pair = |column: &Column| match column {
            Column::Series(series) => Some((series.values().mean_length() as f64).powi(2) / series.channels() as f64),
            _ => None,
        };
        let cells = features.columns.iter().filter_map(cells_of_a_pair).reduce(|a, b| a + b);
        if grid.distance.is_empty() && cells.is_some() {
            grid.distance = vec![Distance::Dtw];
        } else if grid.distance.is_empty() && features.columns.iter().all(|it| matches!(it, Column::Texts(_))) {
            grid.distance = vec![Distance::Cosine];
        }
        if let Some(cells) = cells.filter(|_| grid.window.is_empty() && grid.distance.contains(&Distance::Dtw)) {
            let is_affordable = |window: &f64| window * cells * (features.rows() as f64).powi(2) <= MOST_CELLS;
            let count = WINDOWS.partition_point(is_affordable).max(NARROW_WINDOWS);
            grid.window = WINDOWS[..count].iter().copied().map(Some).collect();
        }
        grid
    }

    /// A window would be dropped in silence from every candidate.
    pub(super) fn check_window_applies(&self) -> Result<()> {
        if self.window.iter().any(Option::is_some) && !self.distance.contains(&Distance::Dtw) {
            return refuse("search.window", "`window` is for the distance \"dtw\" only", "leave it out");
        }
        Ok(())
    }
}

fn noun(column: &Column) -> Option<&'static str> {
    match column {
        Column::Texts(_) => Some("a text"),
        Column::Sparse(_) => Some("a sparse vector"),
        Column::Series(_) => Some("a series"),
        _ => None,
    }
}

impl FeatureSpace {
    pub(super) fn check_variable_length(&self, features: &Features) -> Result<()> {
        let has_series = features.columns.iter().any(|column| matches!(column, Column::Series(_)));
        let help = "name one in `data.series`, or leave this out";
        if self.distance == Distance::Dtw && !has_series {
            return refuse("search.distance", "\"dtw\" needs a series", help);
        } else if self.normalization != Normalization::None && !has_series {
            return refuse("search.normalization", "`normalization` needs a series", help);
        } else if self.window.is_some_and(|window| !(0.0..=1.0).contains(&window)) {
            let cause = "a window is a fraction of the length, from 0 to 1";
            return refuse("search.window", cause, "write 0.05 for 5%");
        }
        let used: Vec<&Column> = self.features(features).into_iter().map(|j| &features.columns[j]).collect();
        let are_all_sparse = used.iter().all(|column| column.is_sparse());
        for (column, noun) in used.iter().filter_map(|column| Some((column, noun(column)?))) {
            let is_measured = match self.distance {
                Distance::Euclidean | Distance::Dtw => true,
                Distance::Cosine => are_all_sparse,
                Distance::Manhattan => matches!(column, Column::Sparse(_)) && self.projection == Projection::None,
                _ => false,
            };
            if !is_measured {
                let beside =
                    if self.distance == Distance::Cosine && used.len() > 1 { " beside other features" } else { "" };
                let cause = format!("\"{}\" cannot measure {noun}{beside}", self.distance);
                return refuse(
                    "search.distance",
                    cause,
                    "leave `distance` out, and its default will suit the features",
                );
            }
            let by_column = [
                ("selection", self.selection != Selection::All),
                ("feature_weights", matches!(self.feature_weights, FeatureWeights::Forest | FeatureWeights::Learned)),
                ("pca", self.pca.is_some()),
            ];
            if let Some((name, _)) = by_column.into_iter().find(|setting| setting.1) {
                let cause = format!("`{name}` is learned from columns, and cannot take {noun}");
                return refuse(&format!("search.{name}"), cause, "projection = \"learned\" learns how much it counts");
            }
        }
        Ok(())
    }
}

impl Settings {
    /// Kriging and local fits need each neighbour's difference from the query as coordinates.
    pub(super) fn check_offsets(&self, features: &Features) -> Result<()> {
        let (key, value) = match self.voting {
            voting if voting.weights == Weights::Kriging => ("search.weights", voting.weights.to_string()),
            voting if voting.adjustment.local_penalty().is_some() => {
                ("search.adjustment", voting.adjustment.to_string())
            }
            _ => return Ok(()),
        };
        match self.feature_space.features(features).into_iter().find_map(|j| noun(&features.columns[j])) {
            Some(noun) => {
                refuse(key, format!("\"{value}\" needs coordinates, which {noun} does not have"), "leave it out")
            }
            None => Ok(()),
        }
    }
}
