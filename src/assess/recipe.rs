//! What to do with some data, wherever it came from.

use crate::{
    assess::results::Code,
    basics::named,
    data::{
        dataset::{Dataset, SECONDS_IN_A_DAY},
        split::{Plan, Split, copy_groups, joined},
    },
    knn::settings::{Grid, Rule},
    tune::metrics::Metric,
};

named! {
    /// What a split does with rows that depend on each other.
    Duplicates, "way to split duplicates" {
        /// It follows whatever dependence is found: by groups, or by time.
        Auto = "auto",
        /// None is looked for, and the split is as the experiment says.
        Independent = "independent",
        /// As `Auto`, and copies of a row stay on one side even if they do no harm.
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
    /// With times: rows this close before the scored ones are not learned from. In days, for dates.
    pub gap: Option<f64>,
    /// The side of the squares that are groups: in km for a location, or in the unit of the coordinates.
    pub block: Option<f64>,
    /// Whether the split follows any dependence between rows.
    pub duplicates: Duplicates,
    /// The candidates.
    pub grid: Grid,
    /// The first one chooses. If there are none, the usual ones for the task.
    pub metrics: Vec<Metric>,
    /// The rule that selects a candidate by its score.
    pub rule: Rule,
    /// The misclassification cost of each named class; 1 for the others.
    pub costs: Vec<(String, f64)>,
    /// The costs of some pairs of a true and a predicted class, which come before those.
    pub pair_costs: Vec<(String, String, f64)>,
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
            gap: None,
            block: None,
            duplicates: Duplicates::default(),
            grid: Grid::default(),
            metrics: Vec::new(),
            rule: Rule::default(),
            costs: Vec::new(),
            pair_costs: Vec::new(),
            require: Vec::new(),
            baselines: None,
            inspection: true,
            mute: Vec::new(),
            report_rows: true,
        }
    }
}

impl Recipe {
    /// With fewer rows, none can be spared for a test, and a wide search has too little to learn from.
    pub(crate) const FEW_ROWS: usize = 30;
    /// From so many rows on, 5 folds choose as well as 10.
    pub(crate) const MANY_ROWS: usize = 2000;

    /// The groups that the experiment asks for: those of `split.group`, its blocks, and copies if they go together.
    pub(crate) fn given_groups(&self, dataset: &Dataset) -> Option<Vec<u32>> {
        let blocks = self.block.and_then(|side| Some(dataset.declared_coordinates()?.squares(side)));
        let copies = (self.duplicates == Duplicates::Together).then(|| copy_groups(&dataset.features, &dataset.target));
        [dataset.groups.clone(), blocks, copies].into_iter().flatten().reduce(|all, more| joined(&all, Some(&more)))
    }

    /// The gap, in the unit of the dataset's times.
    pub(crate) fn gap_in_times(&self, dataset: &Dataset) -> f64 {
        let are_dates = dataset.time_column.as_ref().is_some_and(|column| column.1);
        self.gap.unwrap_or(0.0) * if are_dates { SECONDS_IN_A_DAY } else { 1.0 }
    }

    /// Whether the test rows alone stand for new rows, as they are no random share or nothing was cross-validated.
    pub(crate) fn only_test_rows_count(&self, dataset: &Dataset, split: &Split) -> bool {
        let is_random = self.plan.shuffle && dataset.times.is_none() && !dataset.has_test_file();
        split.folds.is_none() || !(is_random || split.test.is_empty())
    }
}
