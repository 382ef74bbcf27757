//! What the Python package needs beyond the public API. Knows nothing of Python.

pub use crate::basics::parallel::locked;
use crate::{
    Error, Result,
    assess::{Recipe, results::Results, wording::verdict},
    basics::Progress,
    data::{
        dataset::{
            Dataset, Feature, Kind, LabelledRows, NumberStyle, Schema, check_classes, kind_of_classes, kind_of_levels,
        },
        sample::{Costs, Target, group_codes},
        split::{FoldKind, Folds},
        table::{listed, quoted},
    },
    deploy::{Model, Training},
    experiment::run::{Outcome, Run},
    knn::settings::{Preset, Setting},
};

/// A search on all rows of some data.
pub struct Search {
    /// The keys of an experiment, as [`Recipe::from_table`] reads them.
    pub keys: toml::Table,
    /// Each row's group, as a code from 0.
    pub groups: Option<Vec<u32>>,
    /// The folds of every row, in place of those that `keys` would draw.
    pub folds: Option<Folds>,
}

/// A model, with or without the run that chose it.
pub enum Fitted {
    /// It was the only candidate, or was read from a file.
    Alone(Box<Model>),
    /// It was chosen.
    Tuned(Box<Outcome>),
}

impl Fitted {
    /// The final model.
    pub fn model(&self) -> &Model {
        match self {
            Self::Alone(model) => model,
            Self::Tuned(outcome) => &outcome.model,
        }
    }
}

impl Search {
    /// Chooses and fits, and computes nothing that only a report shows. A single candidate is only fitted.
    pub fn fit(self, mut dataset: Dataset, progress: &dyn Progress) -> Result<Fitted> {
        let mut recipe = Recipe::from_table(&self.keys, &dataset.schema)?;
        let rows = dataset.features.rows();
        if recipe.grid.preset == Preset::Plain && recipe.grid.for_features(&dataset.features).size(rows) == 1 {
            progress.begin("Fitting", 0);
            dataset.groups = self.of_kept(&dataset.row_numbers).groups;
            dataset.set_costs(&recipe.costs, &recipe.pair_costs)?;
            recipe.decide_by_costs(&dataset.target);
            recipe.grid.check(dataset.sample(&dataset.features.all_rows()))?;
            let only = &recipe.grid.for_features(&dataset.features).candidates(rows)[0];
            let model = Model::fit(dataset, only, recipe.seed)?;
            return Ok(Fitted::Alone(Box::new(model)));
        }
        self.of_kept(&dataset.row_numbers).run(
            dataset,
            Recipe { baselines: Some(false), inspection: false, ..recipe },
            progress,
        )
    }

    /// The whole run on a model's training rows. It makes the choice that [`Search::fit`] made.
    pub fn assess(self, model: &Model, progress: &dyn Progress) -> Result<Fitted> {
        let Training { schema, features, target, row_numbers, .. } = model.training().clone();
        let recipe = Recipe::from_table(&self.keys, &schema)?;
        let rows_read = row_numbers.last().map_or(0, |&last| last as usize);
        self.of_kept(&row_numbers).run(
            Dataset { row_numbers, rows_read, ..Dataset::of_encoded(schema, features, target) },
            recipe,
            progress,
        )
    }

    /// With the groups and folds of these rows alone, as those of weight 0 are dropped.
    fn of_kept(self, row_numbers: &[u32]) -> Self {
        let kept = |all: &Vec<u32>| row_numbers.iter().map(|&number| all[number as usize - 1]).collect::<Vec<u32>>();
        let groups = self.groups.as_ref().map(|groups| {
            if groups.len() == row_numbers.len() {
                groups.clone()
            } else {
                group_codes(kept(groups).into_iter().map(Some))
            }
        });
        let folds = self.folds.map(|folds| Folds { repeats: folds.repeats.iter().map(kept).collect(), ..folds });
        Self { keys: self.keys, groups, folds }
    }

    fn run(self, mut dataset: Dataset, mut recipe: Recipe, progress: &dyn Progress) -> Result<Fitted> {
        dataset.groups = self.groups;
        recipe.plan.test = 0.0;
        match self.folds.as_ref().map(|folds| (folds.kind, &folds.repeats[0])) {
            Some((FoldKind::TimeSeries, folds)) => {
                // Within a fold, the order of the rows is taken for that of time.
                let time = |(row, &fold): (usize, &u32)| f64::from(fold) * folds.len() as f64 + row as f64;
                dataset.times = Some(folds.iter().enumerate().map(time).collect());
            }
            given => dataset.folds = given.map(|(_, folds)| folds.clone()),
        }
        let mut outcome = Run::new(None, dataset, recipe, self.folds.as_ref(), progress)?.complete()?;
        outcome.results.experiment = self.keys.to_string();
        Ok(Fitted::Tuned(Box::new(outcome)))
    }
}

/// The classes of one target.
pub struct Classes {
    /// In the order of their indices.
    pub names: Vec<String>,
    /// Whether they were given as strings.
    pub are_strings: bool,
    /// Whether they run from low to high.
    pub are_ordered: bool,
}

/// Turns targets that hold indices into these classes. They keep their spelling and their order.
pub fn with_classes(mut dataset: Dataset, by_target: Vec<Classes>, positive: Option<u32>) -> Result<Dataset> {
    let mut targets = dataset.schema.targets();
    for (target, Classes { names, are_strings, are_ordered }) in targets.iter_mut().zip(by_target) {
        let help =
            if names.len() < 2 { "give rows of at least two classes" } else { "to predict a number, use a regressor" };
        let classes = names.iter().map(String::as_str);
        check_classes(&quoted(&target.name), names.len(), &listed(classes.clone()))
            .map_err(|error| error.help(help))?;
        target.kind = if are_ordered { kind_of_levels(names) } else { kind_of_classes(classes, are_strings) };
    }
    let values: Vec<_> = (0..targets.len()).map(|column| dataset.target.values(column)).collect();
    let columns = targets.iter().map(|target| target.as_target(positive, Costs::default()));
    dataset.target = Target::of_values(columns.zip(values.iter().map(Vec::as_slice)), dataset.target.weights);
    dataset.schema = dataset.schema.with_targets(targets);
    Ok(dataset)
}

/// The schema that reads new rows with a column of sample weights, and that column's name.
pub fn with_weights(schema: &Schema) -> (Schema, String) {
    let mut name = "sample_weight".to_owned();
    while schema.feature_index(&name).is_some() || schema.target_names().any(|target| *target == name) {
        name.push('_');
    }
    let mut schema = schema.clone();
    let new = Feature { name, kind: Kind::Number(NumberStyle::default()), missing_values: Vec::new() };
    let name = schema.weight.get_or_insert(new).name.clone();
    (schema, name)
}

/// Gives new rows their groups, as codes that agree with the model's. There is one for each row that was read.
pub fn with_groups(mut rows: LabelledRows, groups: &[u32]) -> Result<LabelledRows> {
    if let Some(group) = &rows.schema.group {
        let cause = format!("this model takes its groups from the column {}", quoted(&group.name));
        return Err(Error::input(cause).help("give that column in X, and leave `groups` out"));
    }
    rows.groups = rows.row_numbers.iter().map(|&number| groups[number as usize - 1]).collect();
    Ok(rows)
}

/// Each setting's name, and its default as an experiment spells it.
pub fn defaults() -> Vec<(&'static str, String)> {
    Setting::all().into_iter().map(|setting| (setting.name, setting.default_value())).collect()
}

/// The candidates' indices, from the chosen one down.
pub fn ranking(results: &Results) -> Vec<usize> {
    let mut order: Vec<usize> = (0..results.candidates.len()).collect();
    order.sort_by_key(|&candidate| results.candidates[candidate].rank);
    order
}

/// The verdict as (label, sentence) pairs. The first two say what to use and what to expect.
pub fn verdict(results: &Results) -> Vec<(&'static str, String)> {
    verdict::summary(results).into_iter().map(|fact| (fact.label, fact.text)).collect()
}
