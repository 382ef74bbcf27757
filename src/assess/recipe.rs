//! What to do with some data, wherever it came from.

use crate::{
    assess::results::Code,
    basics::named,
    data::{
        dataset::Dataset,
        split::{Plan, Split},
    },
    knn::settings::{Grid, Rule},
    tune::metrics::Metric,
};

named! {
    /// What a split does with rows that are copies of each other.
    Duplicates, "way to split duplicates" {
        /// They, or the rows of a repeating identifier, stay on one side of a random split if separating them
        /// inflates the score.
        Auto = "auto",
        /// They are split like any other rows, and so are the rows of a repeating identifier.
        Independent = "independent",
        /// They stay on one side, like a group.
        Together = "together",
    }
}

/// All of an experiment but its data. The default is what a file with only `[data]` gets.
#[derive(Debug, Clone, PartialEq)]
pub struct Recipe {
    /// The name that the results go by.
    pub name: String,
    /// The random seed.
    pub seed: u64,
    /// The test rows and the folds.
    pub plan: Plan,
    /// Whether copies of a row are held out together.
    pub duplicates: Duplicates,
    /// The candidates.
    pub grid: Grid,
    /// The first one chooses. If there are none, the usual ones for the task.
    pub metrics: Vec<Metric>,
    /// The rule that selects a candidate by its score.
    pub rule: Rule,
    /// The misclassification cost of each named class; 1 for the others.
    pub costs: Vec<(String, f64)>,
    /// For some metrics, a floor under the estimate, or a ceiling if lower is better.
    pub require: Vec<(Metric, f64)>,
    /// Whether the linear model, the forest and boosting run; `None` to run them on as many rows as is quick.
    pub baselines: Option<bool>,
    /// Whether the evidence that a report shows is computed, beyond the estimate and the findings.
    pub inspection: bool,
    /// Findings to suppress.
    pub mute: Vec<Code>,
    /// Whether the results may tell of single rows.
    pub report_rows: bool,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            name: "experiment".to_owned(),
            seed: 0,
            plan: Plan::default(),
            duplicates: Duplicates::default(),
            grid: Grid::default(),
            metrics: Vec::new(),
            rule: Rule::default(),
            costs: Vec::new(),
            require: Vec::new(),
            baselines: None,
            inspection: true,
            mute: Vec::new(),
            report_rows: true,
        }
    }
}

impl Recipe {
    /// Whether the test rows alone stand for new rows, as they are no random share or nothing was cross-validated.
    pub(crate) fn only_test_rows_count(&self, dataset: &Dataset, split: &Split) -> bool {
        let is_random = self.plan.shuffle && dataset.times.is_none() && !dataset.has_test_file();
        split.folds.is_none() || !(is_random || split.test.is_empty())
    }
}
