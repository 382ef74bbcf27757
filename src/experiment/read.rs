//! Reads an experiment's keys, and refuses what is wrong whatever the data may be.

use super::{
    Duplicates, Recipe,
    field::{Field, Fields},
    keys,
    named::{ByName, Cell},
    origin::Origin,
    search,
};
use crate::{
    basics::{Error, Result},
    dataset::{DataOptions, Layout, Spelling},
    metrics::Metric,
    split::{FoldCount, Plan},
};

pub fn experiment(origin: &Origin) -> Result<(DataOptions, Recipe, ByName)> {
    let fields = origin.fields();
    keys::refuse_unknown(fields.0)?;
    let recipe = recipe(origin)?;
    let by_name = ByName {
        feature_sets: fields.optional("search.feature_sets", search::feature_sets)?.unwrap_or_default(),
        feature_weights: fields.choices("search.feature_weights", search::weighing)?,
        predict: fields.list("predict", |row| row.entries("{ rooms = 3 }", Cell::read))?,
    };
    let in_sets = by_name.feature_sets.iter().flat_map(|(_, columns)| columns);
    let data = DataOptions {
        task_hint: recipe.named_metrics().next().map(|(_, metric)| metric.task()),
        also_features: in_sets.map(|column| ("search.feature_sets".to_owned(), column.clone())).collect(),
        ..data(origin)?
    };
    refuse_contradictions(fields, &data, &recipe)?;
    Ok((data, recipe, by_name))
}

fn data(origin: &Origin) -> Result<DataOptions> {
    let fields = origin.fields();
    let required = |key, example: &str| {
        let lacking = || Error::input(format!("{key} is missing")).help(format!("under [data], write {example}"));
        fields.get(key).ok_or_else(|| lacking().key(key, None))
    };
    let path = origin.source(required("data.path", r#"path = "my-table.csv""#)?)?;
    let target = required("data.target", r#"target = "the column to predict""#)?.label()?;
    let labels = |key| fields.list(key, Field::label);
    let some_labels = |key| fields.optional(key, |field| field.filled_list(Field::label));
    let label = |key| fields.optional(key, Field::label);
    let levels = |field: Field| field.entries(r#"{ size = ["S", "M", "L"] }"#, |field| field.filled_list(Field::label));
    let by_column = fields.get("data.missing_values").filter(|field| field.value.is_table());
    let of_columns = |field: Field| field.entries("{ glucose = [0] }", |field| field.filled_list(Field::label));
    Ok(DataOptions {
        literal: labels("data.literal")?,
        missing_values_by_column: by_column.map(of_columns).transpose()?.unwrap_or_default(),
        features: some_labels("data.features")?,
        exclude: labels("data.exclude")?,
        categorical: labels("data.categorical")?,
        ordered: fields.optional("data.ordered", levels)?.unwrap_or_default(),
        id: label("data.id")?,
        task: fields.optional("data.task", Field::word)?,
        positive: label("data.positive")?,
        missing: fields.optional("data.missing", Field::word)?.unwrap_or_default(),
        layout: Layout {
            columns: some_labels("data.columns")?,
            delimiter: fields.optional("data.delimiter", Field::word)?,
            encoding: fields.optional("data.encoding", Field::text)?.map(str::to_owned),
            sheet: label("data.sheet")?,
        },
        spelling: Spelling {
            missing_values: if by_column.is_some() { Vec::new() } else { labels("data.missing_values")? },
            decimal: fields.optional("data.decimal", Field::word)?,
            case: fields.optional("data.case", Field::word)?,
        },
        test_path: fields.get("split.path").map(|field| origin.source(field)).transpose()?,
        group: label("split.group")?,
        time: label("split.time")?,
        date_order: fields.optional("data.date_order", Field::word)?,
        fold: label("cv.column")?,
        ..DataOptions::new(path, target)
    })
}

fn recipe(origin: &Origin) -> Result<Recipe> {
    let (fields, usual) = (origin.fields(), Recipe::default());
    Ok(Recipe {
        name: fields.optional("name", name)?.unwrap_or_else(|| origin.stem()),
        seed: fields.optional("seed", |field| field.whole(0))?.map_or(usual.seed, |seed| seed as u64),
        plan: Plan {
            test: fields.optional("split.test", test_share)?.unwrap_or(usual.plan.test),
            shuffle: fields.optional("split.shuffle", Field::flag)?.unwrap_or(usual.plan.shuffle),
            stratify: fields.optional("split.stratify", Field::flag)?.unwrap_or(usual.plan.stratify),
            folds: fields.optional("cv.folds", fold_count)?.unwrap_or(usual.plan.folds),
            repeats: fields.optional("cv.repeats", |field| field.whole(1))?,
        },
        duplicates: fields.optional("split.duplicates", Field::word)?.unwrap_or_default(),
        grid: search::grid(fields)?,
        metrics: fields.choices("evaluate.metrics", Field::word)?,
        rule: fields.optional("evaluate.rule", Field::word)?.unwrap_or_default(),
        require: fields.optional("evaluate.require", requirements)?.unwrap_or_default(),
        baselines: fields.optional("evaluate.baselines", Field::flag)?,
        mute: fields.list("evaluate.mute", Field::word)?,
        report_rows: fields.optional("report.rows", Field::flag)?.unwrap_or(usual.report_rows),
    })
}

/// The name becomes a folder under `reports`, and must not lead out of it.
fn name(field: Field) -> Result<String> {
    let name = field.label()?;
    if name.trim_matches(['.', ' ']).is_empty() || name.contains(|c: char| c.is_control() || "/\\".contains(c)) {
        return Err(field.expected("a name that a folder could have").help("to choose the folder, use --out"));
    }
    Ok(name)
}

fn test_share(field: Field) -> Result<f64> {
    const HELP: &str = "write 0.2 to hold out 20% of the rows, or 0 for none";
    let share = field.number().map_err(|error| error.help(HELP))?;
    if (0.0..1.0).contains(&share) { Ok(share) } else { Err(field.expected("a share below 1").help(HELP)) }
}

fn fold_count(field: Field) -> Result<FoldCount> {
    match (field.value.as_str(), field.whole(0)) {
        (Some("loo"), _) => Ok(FoldCount::LeaveOneOut),
        (_, Ok(0)) => Ok(FoldCount::None),
        (_, Ok(count @ 2..)) => Ok(FoldCount::Exactly(count)),
        _ => Err(field
            .expected("a number of folds")
            .help("write a whole number of at least 2, or \"loo\" for leave-one-out, or 0 for none")),
    }
}

fn requirements(field: Field) -> Result<Vec<(Metric, f64)>> {
    let requirement = |(name, limit): (String, f64)| match name.parse::<Metric>() {
        Ok(metric) => Ok((metric, limit)),
        Err(error) => Err(error.key(field.key, Some(&name))),
    };
    field.entries("{ accuracy = 0.9 }", Field::number)?.into_iter().map(requirement).collect()
}

fn refuse_contradictions(fields: Fields, data: &DataOptions, recipe: &Recipe) -> Result<()> {
    let together = recipe.duplicates == Duplicates::Together;
    let has_share = fields.get("split.test").is_some() && recipe.plan.test > 0.0;
    let (group, time, column) = (data.group.is_some(), data.time.is_some(), data.fold.is_some());
    let pairs = [
        (group && time, "split.group", "split.time"),
        (column && time, "split.time", "cv.column"),
        (has_share && data.test_path.is_some(), "split.path", "split.test"),
        (together && group, "split.group", "split.duplicates"),
        (together && time, "split.time", "split.duplicates"),
        (together && column, "cv.column", "split.duplicates"),
    ];
    match pairs.into_iter().find(|pair| pair.0) {
        Some((_, one, other)) => Err(Error::input(format!("{one} and {other} cannot be used together"))
            .key(other, None)
            .help("each says how the rows are split; remove one of them")),
        None => Ok(()),
    }
}
