//! Every key that an experiment may hold. The reader, the JSON Schema and the filled-in text all come from this list.

use std::sync::LazyLock;

use super::{
    Duplicates,
    forms::{
        COORDINATES, COSTS, FOLDS, KS, LEVELS, LOCATION, METRICS, MISSING_VALUES, MUTED, NUMBER, PERIODS, REPEATS,
        REQUIREMENTS, SEED, TEST_FRACTION, costs, missing_values, parsed, series, targets, vectors,
    },
    key::{Key, KeyReader, data, data_with, recipe},
    predict,
    render::{list_of_words, whole},
};
use crate::{
    data::{
        dataset::{Case, DateOrder, Decimal, Delimiter, Missing},
        sample::Task,
    },
    knn::settings::{
        Preset, Rule, Setting, Shown,
        form::{FLAG, LABEL, LABELS, SOME_LABELS, Shape, TEXT, word},
    },
};

/// In the order in which the filled-in text lists them.
pub static KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| {
    [top_keys, data_keys, split_keys, search_keys, output_keys].iter().flat_map(|keys| keys()).collect()
});

#[rustfmt::skip]
fn top_keys() -> Vec<Key> {
    vec![
        recipe("name", LABEL, |r| &mut r.name, "The name of the results and their folder. Default: the file's stem.")
            .filled_in(|run| Some(run.recipe.name.clone())),
        recipe("seed", SEED, |r| &mut r.seed, "The random seed. Default: 0.")
            .filled_in(|run| Some(run.recipe.seed as i64)),
    ]
}

#[rustfmt::skip]
fn data_keys() -> Vec<Key> {
    vec![
        data_with("data.path", Shape::Text, |d, field, origin| origin.source(field).map(|path| d.path = path),
            "The table: a path relative to this file, or an http(s) URL.").required("my-table.csv"),
        data_with("data.target", LABELS.shape, |d, field, _| targets(d, field),
            "The column to predict, or a list of several that share one task.").required("the column to predict"),
        data("data.weight", LABEL, |d| &mut d.weight, "A column of sample weights; never a feature."),
        data("data.features", SOME_LABELS, |d| &mut d.features,
            "The feature columns. Default: every usable column without another role.")
            .filled_in(|run| Some(list_of_words(run.dataset.schema.sources().map(|source| &source.name)))),
        data("data.exclude", LABELS, |d| &mut d.exclude, "Columns that are not features."),
        data("data.categorical", LABELS, |d| &mut d.categorical, "Number-like columns to treat as categories."),
        data("data.literal", LABELS, |d| &mut d.literal,
            "Columns whose labels are read exactly as written: only an empty cell is missing."),
        data("data.ordered", LEVELS, |d| &mut d.ordered,
            "Ordinal features or targets, each with its levels from low to high."),
        data("data.cyclic", PERIODS, |d| &mut d.cyclic, "Numbers that wrap around, each with its period."),
        data("data.location", LOCATION, |d| &mut d.location,
            "The columns of a latitude and a longitude in degrees, used as one feature."),
        data_with("data.vectors", Shape::Table(&Shape::Text), vectors,
            "Vector features by name, each from a .npy array with a row for each row of the table."),
        data("data.text", LABELS, |d| &mut d.text, "Columns of free text, each a feature under TF-IDF."),
        data_with("data.series", Shape::Table(&LABELS.shape), series,
            "Time series by name: a column of lists, a pattern of columns, a list of these, or a .npy array."),
        data("data.id", LABEL, |d| &mut d.id, "The column that names rows in outputs; never a feature."),
        data("data.task", word::<Task>(), |d| &mut d.task, "Default: by the metrics, or else the target's values.")
            .filled_in(|run| Some(run.dataset.target.task().to_string())),
        data("data.positive", LABEL, |d| &mut d.positive,
            "The class that precision, recall, f1 and a threshold refer to."),
        data("data.missing", word::<Missing>(), |d| &mut d.missing,
            "Whether missing values are imputed, or their rows dropped. Default: impute.")
            .filled_in(|run| Some(run.data.missing.to_string())),
        data_with("data.missing_values", MISSING_VALUES, |d, field, _| missing_values(d, field),
            "Values that are missing, besides the usual ones: a list, or a table of column = list."),
        data("data.columns", SOME_LABELS, |d| &mut d.layout.columns,
            "Names for the columns of a file that has no header."),
        data("data.delimiter", parsed::<Delimiter>(), |d| &mut d.layout.delimiter,
            "One character, \"tab\" or \"spaces\". Default: detected."),
        data("data.decimal", parsed::<Decimal>(), |d| &mut d.spelling.decimal, "\".\" or \",\". Default: detected."),
        data("data.encoding", TEXT, |d| &mut d.layout.encoding, "Such as \"windows-1252\". Default: detected."),
        data("data.sheet", LABEL, |d| &mut d.layout.sheet, "A workbook's sheet, by name or by its number from 1."),
        data("data.date_order", word::<DateOrder>(), |d| &mut d.date_order, "How to read a date such as 01/02/03."),
        data("data.case", word::<Case>(), |d| &mut d.spelling.case,
            "Whether labels that differ by case alone are one label."),
    ]
}

#[rustfmt::skip]
fn split_keys() -> Vec<Key> {
    vec![
        recipe("split.test", TEST_FRACTION, |r| &mut r.plan.test,
            "The fraction of the rows held out for the test; 0 for none. Default: 0.2.")
            .filled_in(|run| run.data.test_path.is_none().then_some(run.recipe.plan.test)),
        data_with("split.path", Shape::Text, |d, field, origin| origin.source(field).map(|it| d.test_path = Some(it)),
            "A second table that holds the test rows."),
        recipe("split.shuffle", FLAG, |r| &mut r.plan.shuffle,
            "If false, the last rows are the test rows. Default: true.")
            .filled_in(|run| (run.data.test_path.is_none() && !run.is_by_time()).then_some(run.recipe.plan.shuffle)),
        recipe("split.stratify", FLAG, |r| &mut r.plan.stratify,
            "Whether the splits are stratified by class. Default: true.")
            .filled_in(|run| (run.has_classes() && !run.is_by_time()).then_some(run.recipe.plan.stratify)),
        data("split.group", LABEL, |d| &mut d.group,
            "A column whose groups stay on one side of the test split and of every fold."),
        data("split.time", LABEL, |d| &mut d.time,
            "A column of times; rows are then predicted from earlier rows only."),
        recipe("split.gap", NUMBER, |r| &mut r.gap,
            "With time: rows this close before the scored ones are not learned from. In days, for dates."),
        recipe("split.block", NUMBER, |r| &mut r.block,
            "The side of the squares that are groups: in km for data.location, or in the unit of split.coordinates."),
        data("split.coordinates", COORDINATES, |d| &mut d.coordinates,
            "Two columns of projected coordinates, such as an easting and a northing, for blocks and the map."),
        recipe("split.duplicates", word::<Duplicates>(), |r| &mut r.duplicates,
            "Whether the split follows any dependence between rows. Default: auto, which it does."),

        recipe("cv.folds", FOLDS, |r| &mut r.plan.folds, "A number of folds, \"loo\", or 0 for none. Default: 10.")
            .filled_in(|run| run.fold_count().map(whole)),
        recipe("cv.repeats", REPEATS, |r| &mut r.plan.repeats,
            "The number of cross-validation repeats. Default: 5 below 10,000 training rows, else 1.")
            .filled_in(|run| run.repeats().map(whole)),
        data("cv.column", LABEL, |d| &mut d.fold, "A column that gives each row's fold."),
    ]
}

#[rustfmt::skip]
fn search_keys() -> Vec<Key> {
    let own = [
        recipe("search.preset", word::<Preset>(), |r| &mut r.grid.preset,
            "\"wide\" tunes every setting that is not named. Default: plain.")
            .filled_in(|run| Some(run.recipe.grid.preset.to_string())),
        recipe("search.k", KS, |r| &mut r.grid.k, "The numbers of neighbours. Default: a range that suits the data.")
            .filled_in(|run| run.is_plain().then(|| run.ks().into_iter().map(whole).collect::<Vec<_>>())),
    ];
    own.into_iter().chain(Setting::all().into_iter().map(key_of_setting)).collect()
}

#[rustfmt::skip]
fn output_keys() -> Vec<Key> {
    vec![
        recipe("evaluate.metrics", METRICS, |r| &mut r.metrics,
            "The metrics; the first selects the model. Default: accuracy or mae, and others.")
            .filled_in(|run| Some(list_of_words(run.recipe.metrics_for(&run.dataset.target)))),
        recipe("evaluate.rule", word::<Rule>(), |r| &mut r.rule, "The rule that selects a candidate by its score. Default: best.")
            .filled_in(|run| Some(run.recipe.rule.to_string())),
        Key::new("evaluate.costs", COSTS,
            "The cost of getting each named class wrong, or a table of costs by predicted class; 1 for the others.",
            KeyReader::Recipe(Box::new(costs))),
        recipe("evaluate.require", REQUIREMENTS, |r| &mut r.require,
            "The required minimum of each named metric, or the maximum for a loss."),
        recipe("evaluate.baselines", FLAG, |r| &mut r.baselines,
            "Whether to run the linear, forest and boosting baselines. Default: on a sample of large data."),
        recipe("evaluate.mute", MUTED, |r| &mut r.mute, "Findings to suppress."),

        recipe("report.rows", FLAG, |r| &mut r.report_rows,
            "If false, the report shows no individual rows. Default: true."),

        data_with("predict", Shape::Rows, |_, field, _| predict::rows(field).map(drop),
            "New rows for the final model to predict, as column = value."),
    ]
}

fn key_of_setting(setting: &'static Setting) -> Key {
    let about = format!("{} Default: {}.", setting.about, setting.default_value());
    let reader = KeyReader::Recipe(Box::new(|recipe, field| (setting.read)(&mut recipe.grid, field)));
    Key::new(setting.key, setting.shape, &about, reader).filled_in(|run| {
        // Under the wide preset, naming a setting would stop it from being tuned.
        let is_fixed = !setting.is_list || (setting.shown == Shown::Always && run.is_plain());
        let applies = setting.name != "vote_ties" || run.has_classes();
        (is_fixed && applies).then(|| (setting.value)(&run.default_settings()))
    })
}
