//! What the Python package needs beyond the public API. Knows nothing of Python.

pub use crate::basics::parallel::locked;
use crate::{
    Error, Result,
    assess::{Recipe, results::Results, wording::verdict},
    basics::Progress,
    data::{
        dataset::{
            Dataset, Feature, Kind, LabelledRows, Matching, NumberStyle, SECONDS_IN_A_DAY, Schema, UnseenValues,
            check_classes, kind_of_classes, kind_of_levels,
        },
        sample::{Costs, Features, Target, group_codes},
        split::{FoldKind, Folds},
        table::{listed, number, quoted},
    },
    deploy::{Model, Training},
    experiment::run::{KeptSearch, Outcome, Run},
    knn::settings::{Preset, Setting},
    tune::metrics::Metric,
};

/// A search on all rows of some data.
pub struct Search {
    /// The keys of an experiment, as [`Recipe::from_table`] reads them.
    pub keys: toml::Table,
    /// Each row's group, as a code from 0.
    pub groups: Option<Vec<u32>>,
    /// The folds of every row, in place of those that `keys` would draw.
    pub folds: Option<Folds>,
    /// The feature that is `split.time` too.
    pub time: Option<String>,
}

/// A model, with or without the run that chose it.
pub enum Fitted {
    /// It was the only candidate, or was read from a file.
    Alone(Box<Model>),
    /// It was chosen, and what only a report shows is yet to be computed.
    Searched(Box<Outcome>, Box<KeptSearch>),
    /// It was chosen by a whole run.
    Complete(Box<Outcome>),
}

impl Fitted {
    /// The final model.
    pub fn model(&self) -> &Model {
        match self {
            Self::Alone(model) => model,
            Self::Searched(outcome, _) | Self::Complete(outcome) => &outcome.model,
        }
    }
}

impl Search {
    /// Chooses and fits, and computes nothing that only a report shows. A single candidate is only fitted.
    pub fn fit(self, mut dataset: Dataset, progress: &dyn Progress) -> Result<Fitted> {
        let search = self.for_rows(&dataset.row_numbers);
        let mut recipe = Recipe::from_table(&search.keys, &dataset.schema)?;
        let rows = dataset.features.rows();
        if recipe.grid.preset == Preset::Plain && recipe.grid.for_features(&dataset.features).size(rows) == 1 {
            progress.begin("Fitting", 0);
            search.describe_rows(&mut dataset)?;
            dataset.set_costs(&recipe.costs, &recipe.pair_costs)?;
            recipe.decide_by_costs(&dataset.target);
            recipe.grid.check(dataset.sample(&dataset.features.all_rows()))?;
            let only = &recipe.grid.for_features(&dataset.features).candidates(rows)[0];
            let model = Model::fit(dataset, only, recipe.seed)?;
            return Ok(Fitted::Alone(Box::new(model)));
        }
        search.run(dataset, recipe, progress)
    }

    /// The search on a model's training rows, for one that has none. It makes the choice that [`Search::fit`] made.
    pub fn repeat(self, model: &Model, progress: &dyn Progress) -> Result<Fitted> {
        let Training { schema, features, target, row_numbers, .. } = model.training().clone();
        let search = self.for_rows(&row_numbers);
        let recipe = Recipe::from_table(&search.keys, &schema)?;
        let rows_read = row_numbers.last().map_or(0, |&last| last as usize);
        let dataset = Dataset { row_numbers, rows_read, ..Dataset::of_encoded(schema, features, target) };
        search.run(dataset, recipe, progress)
    }

    /// Whether one of its metrics is of the positive class, if there is one.
    pub fn scores_positive_class(&self) -> bool {
        let Some(given) = self.keys.get("evaluate").and_then(|table| table.get("metrics")) else { return false };
        let names = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
        names.iter().filter_map(|name| Metric::from_any_name(name.as_str()?).ok()).any(Metric::is_of_positive_class)
    }

    /// With the groups and folds of these rows alone, as those of weight 0 are dropped. Without a preset, it searches
    /// as `init` would.
    fn for_rows(mut self, row_numbers: &[u32]) -> Self {
        let rows = row_numbers.len();
        if self.set_if_absent("search", "preset", if rows < Recipe::FEW_ROWS { "plain" } else { "wide" }.into())
            && rows >= Recipe::MANY_ROWS
        {
            self.set_if_absent("cv", "folds", 5.into());
        }
        let kept = |all: &Vec<u32>| row_numbers.iter().map(|&number| all[number as usize - 1]).collect::<Vec<u32>>();
        let groups =
            self.groups.map(|all| if all.len() == rows { all } else { group_codes(kept(&all).into_iter().map(Some)) });
        let folds = self.folds.map(|folds| Folds { repeats: folds.repeats.iter().map(kept).collect(), ..folds });
        Self { groups, folds, ..self }
    }

    /// Tells whether the key was absent.
    fn set_if_absent(&mut self, table: &str, key: &str, value: toml::Value) -> bool {
        let table = self.keys.entry(table).or_insert(toml::Table::new().into()).as_table_mut();
        table.filter(|table| !table.contains_key(key)).map(|table| table.insert(key.to_owned(), value)).is_some()
    }

    /// Gives the rows their groups, times and folds.
    fn describe_rows(&self, dataset: &mut Dataset) -> Result<()> {
        dataset.groups.clone_from(&self.groups);
        if let Some(name) = &self.time {
            let (times, are_dates) = times_of(dataset, name).ok_or_else(|| {
                Error::input(format!(
                    "split.time is {}, which is no column of dates or numbers without gaps",
                    quoted(name)
                ))
                .help("name a column of X that has a time in every row")
            })?;
            dataset.times = Some(times);
            dataset.time_column = Some((name.clone(), are_dates));
        }
        match self.folds.as_ref().map(|folds| (folds.kind, &folds.repeats[0])) {
            Some(_) if self.time.is_some() => {
                return Err(Error::input("split.time cannot be used with a splitter").help("give a number of folds"));
            }
            Some((FoldKind::TimeSeries, folds)) => {
                // Within a fold, the order of the rows is taken for that of time.
                let time = |(row, &fold): (usize, &u32)| f64::from(fold) * folds.len() as f64 + row as f64;
                dataset.times = Some(folds.iter().enumerate().map(time).collect());
            }
            given => dataset.folds = given.map(|(_, folds)| folds.clone()),
        }
        Ok(())
    }

    fn run(self, mut dataset: Dataset, mut recipe: Recipe, progress: &dyn Progress) -> Result<Fitted> {
        self.describe_rows(&mut dataset)?;
        recipe.plan.test = 0.0;
        let (mut outcome, kept) = Run::new(None, dataset, recipe, self.folds.as_ref(), progress)?.complete_briefly()?;
        outcome.results.experiment = self.keys.to_string();
        Ok(Fitted::Searched(Box::new(outcome), Box::new(kept)))
    }
}

/// A feature as [`Dataset::times`], and whether it holds dates.
fn times_of(dataset: &Dataset, name: &str) -> Option<(Vec<f64>, bool)> {
    let index = dataset.schema.feature_index(name)?;
    let (feature, column) = (&dataset.schema.features[index], &dataset.features.columns[index]);
    let seconds = feature.days(column).map(|days| days.iter().map(|day| day * SECONDS_IN_A_DAY).collect::<Vec<_>>());
    let are_dates = seconds.is_some();
    let times = seconds.or_else(|| Some(feature.quantity(column)?.to_vec()))?;
    (!times.iter().any(|time| time.is_nan())).then_some((times, are_dates))
}

/// A sentence on each feature of new rows that has a category which training never saw.
pub fn unseen_values(schema: &Schema, rows: &Features) -> Vec<String> {
    let mut unseen = UnseenValues::new(schema);
    unseen.add(rows, 1);
    unseen.notes(schema).collect()
}

/// A sentence on each category whose strings are quantities, such as `92%`. Plain digits may well be codes.
pub fn numbers_as_strings(schema: &Schema) -> Vec<String> {
    let sentence = |feature: &Feature| {
        let labels = &feature.kind.categories().filter(|it| it.matching == Matching::Literal)?.values;
        let mut numbers = labels.iter().filter(|label| number::is_number(label));
        (numbers.clone().count() > (labels.len() / 2).max(2)).then_some(())?;
        let example = quoted(numbers.find(|label| !label.bytes().all(|byte| byte.is_ascii_digit()))?);
        let name = quoted(&feature.name);
        Some(format!(
            "{name} holds strings such as {example}, so it is a category without an order. Convert it to numbers."
        ))
    };
    schema.features.iter().filter_map(sentence).collect()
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

/// Makes a schema read a column of sample weights, and gives that column's name.
pub fn add_weights(schema: &mut Schema) -> String {
    let mut name = "sample_weight".to_owned();
    while schema.feature_index(&name).is_some() || schema.target_names().any(|target| *target == name) {
        name.push('_');
    }
    let new = Feature { name, kind: Kind::Number(NumberStyle::default()), missing_values: Vec::new() };
    schema.weight.get_or_insert(new).name.clone()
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
