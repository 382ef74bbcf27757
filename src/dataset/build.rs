//! Columns and their roles become a dataset. Rows without a target go first, so that they decide nothing.

use rayon::prelude::*;

use super::{
    DataOptions, Dataset, Dropped, Feature, Kind, LeftOut, Missing, Schema, Unusable, VectorKind,
    context::{Context, Raw},
    feature::{self, Judged},
    gather::Gathered,
    labels,
    refusal::{self, Refusable},
    roles::{Demand, Roles},
    target, times,
};
use crate::{
    Error, Result,
    sample::{Column, Features},
    table::{names::quoted, retain},
};

/// The columns with a role other than that of a feature.
struct Others {
    target: Raw,
    id: Option<Raw>,
    group: Option<Raw>,
    time: Option<Raw>,
    fold: Option<Raw>,
}

pub fn dataset(gathered: Gathered, options: &DataOptions) -> Refusable<Dataset> {
    let Gathered { mut columns, roles, rows, first_file_rows, places, label, decimal, delimiter, absent, remarks } =
        gathered;
    let context = Context::new(&options.spelling, &places, rows);
    let mut context = Context { file_decimal: decimal, delimiter, first_file_rows, ..context };
    let names: Vec<String> = columns.iter().map(|raw| raw.name().to_owned()).collect();
    let task = target::known_task(options, &roles);

    let missing = target::missing(&columns[roles.target], task, &context);
    let no_target = drop_rows(&missing, &mut context, &mut columns.iter_mut().collect::<Vec<_>>(), &mut []);
    if context.training_rows() == 0 {
        return Err(Error::input(format!("no row of {label} has a value in {}", quoted(&names[roles.target])))
            .key("data.target", None)
            .into());
    }
    let (candidates, mut others) = share_out(columns, &roles);
    let judge = |(raw, (_, demand)): (Raw, &(usize, Demand))| feature::judge(raw, demand, options.date_order, &context);
    let mut judged = refusal::all(candidates.into_par_iter().zip(&roles.features).map(judge).collect())?;
    let left_out = left_out(&roles, &judged, &names);
    let is_used =
        |(feature, judged): (&(usize, _), &Judged)| (!matches!(judged, Judged::LeftOut(_))).then_some(feature.0);
    let used: Vec<usize> = roles.features.iter().zip(&judged).filter_map(is_used).collect();
    // The second file may lack a column that is not used, or only for folds.
    let is_needed =
        |column| used.contains(&column) || [Some(roles.target), roles.group, roles.time].contains(&Some(column));
    absent.into_iter().find(|it| is_needed(it.0)).map_or(Ok(()), |(_, error)| Err(error))?;

    let incomplete =
        if options.missing == Missing::Drop { drop_incomplete(&mut judged, &mut others, &mut context) } else { 0 };
    let first_file_rows = context.training_rows();
    refuse_emptied(first_file_rows, context.row_numbers.len(), options)?;
    let (kinds, columns) = finish_features(judged, &left_out, &context)?;
    let feature = |(&column, kind): (&usize, Kind)| Feature {
        name: names[column].clone(),
        kind,
        missing_values: roles.missing_values[column].clone(),
    };
    let sources = used.iter().copied().zip(used.iter().zip(kinds).map(feature).zip(columns)).collect();
    let (features, columns) = assemble(sources, &roles, &context)?;
    let typed = target::typed(others.target, task, options, &context)?;
    let groups = others.group.map(|raw| labels_of(raw, context.row_numbers.len(), &context)).transpose()?;
    let (group, groups) = groups.map(|labels| (Kind::Category(labels.categories), labels.codes)).unzip();
    let schema = Schema {
        features,
        target: names[roles.target].clone(),
        classes: typed.classes,
        string_classes: false,
        target_style: typed.style,
        target_missing_values: roles.missing_values[roles.target].clone(),
        drops_incomplete: options.missing == Missing::Drop,
        group: roles.group.as_ref().zip(group).map(feature),
        id: roles.id.map(|column| names[column].clone()),
        layout: options.layout.clone(),
        spelling: options.spelling.clone(),
    };
    Ok(Dataset {
        schema,
        features: Features { columns },
        target: typed.target,
        rows_read: rows,
        first_file_rows,
        ids: others.id.map(|raw| raw.texts()),
        groups,
        times: others.time.map(|raw| times::of(raw, options.date_order, &context)).transpose()?,
        folds: others.fold.map(|raw| labels_of(raw, first_file_rows, &context)).transpose()?.map(|it| it.codes),
        dropped: Dropped { no_target, incomplete },
        left_out,
        skipped_lines: remarks,
        row_numbers: context.row_numbers,
    })
}

/// Joins a latitude and a longitude, and wraps the cyclic numbers. Each source comes with its place in the table.
fn assemble(
    mut sources: Vec<(usize, (Feature, Column))>,
    roles: &Roles,
    context: &Context,
) -> Result<(Vec<Feature>, Vec<Column>)> {
    let longitude = sources.iter().position(|source| roles.location.is_some_and(|[_, east]| east == source.0));
    let mut longitude = longitude.map(|i| sources.remove(i).1);
    let least = |source: &Feature, column: &Column, key| match column {
        Column::Numbers(values) => Ok(values[..context.training_rows()].iter().copied().fold(f64::MAX, f64::min)),
        _ => Err(Error::input(format!("{} does not hold numbers", quoted(&source.name)))
            .help("write it as numbers; names such as those of weekdays need their order in data.ordered")
            .key(key, Some(&source.name))),
    };
    let assemble = |(index, (source, column)): (usize, (Feature, Column))| {
        let is_latitude = roles.location.is_some_and(|[north, _]| north == index);
        let (name, kind, columns) = if let Some((east, more)) = longitude.take_if(|_| is_latitude) {
            least(&source, &column, "data.location").and(least(&east, &more, "data.location"))?;
            (format!("{}, {}", source.name, east.name), VectorKind::Location([source, east].into()), vec![column, more])
        } else if let Some(&(_, period)) = roles.cyclic.iter().find(|cyclic| cyclic.0 == index) {
            let least = least(&source, &column, "data.cyclic")?;
            (source.name.clone(), VectorKind::Cyclic { number: source.into(), period, least }, vec![column])
        } else {
            return Ok((source, column));
        };
        let feature = Feature { name, kind: Kind::Vector(kind), missing_values: Vec::new() };
        feature
            .assemble(&mut columns.into_iter(), &|error, row| error.at(context.row(row)))
            .map(|column| (feature, column))
    };
    sources.into_iter().map(assemble).collect()
}

/// Takes the rows that lack a value out of every column, and counts them.
fn drop_rows(missing: &[bool], context: &mut Context, raws: &mut [&mut Raw], numbers: &mut [&mut Vec<f64>]) -> usize {
    let count = missing.iter().filter(|&&lacks| lacks).count();
    if count > 0 {
        let keep: Vec<bool> = missing.iter().map(|lacks| !lacks).collect();
        raws.par_iter_mut().for_each(|raw| raw.cells.retain(&keep));
        numbers.par_iter_mut().for_each(|values| retain(values, &keep));
        retain(&mut context.row_numbers, &keep);
    }
    count
}

/// Moves each column to its role. One with two roles is copied.
fn share_out(mut columns: Vec<Raw>, roles: &Roles) -> (Vec<Raw>, Others) {
    let copy = |role: Option<usize>| role.map(|column| columns[column].clone());
    let (id, group, time, fold) = (copy(roles.id), copy(roles.group), copy(roles.time), copy(roles.fold));
    let mut take = |column: usize| {
        let cells = std::mem::take(&mut columns[column].cells);
        Raw { cells, ..columns[column].clone() }
    };
    let features = roles.features.iter().map(|(column, _)| take(*column)).collect();
    (features, Others { target: take(roles.target), id, group, time, fold })
}

/// In the file's order. Unnamed columns at its right edge are a spreadsheet's padding, and not worth a word.
fn left_out(roles: &Roles, judged: &[Judged], names: &[String]) -> Vec<LeftOut> {
    let mut reasons = vec![None; names.len()];
    roles.left_out.iter().for_each(|&(column, reason)| reasons[column] = Some(reason));
    for ((column, _), judged) in roles.features.iter().zip(judged) {
        if let Judged::LeftOut(reason) = judged {
            reasons[*column] = Some(*reason);
        }
    }
    let is_padding = |column: usize| reasons[column] == Some(Unusable::Unnamed) && names[column].starts_with("column ");
    let width = (0..names.len()).rfind(|&column| !is_padding(column)).map_or(0, |last| last + 1);
    (0..width).filter_map(|column| Some(LeftOut { name: names[column].clone(), reason: reasons[column]? })).collect()
}

fn drop_incomplete(judged: &mut [Judged], others: &mut Others, context: &mut Context) -> usize {
    let mut missing = vec![false; context.row_numbers.len()];
    let mut add =
        |column: &mut dyn Iterator<Item = bool>| missing.iter_mut().zip(column).for_each(|(lacks, new)| *lacks |= new);
    let (mut raws, mut numbers) = (Vec::new(), Vec::new());
    for column in judged {
        match column {
            Judged::Numbers(_, values) => numbers.push(values),
            Judged::Labels(raw) | Judged::Lists(raw, _) => raws.push(&mut **raw),
            Judged::LeftOut(_) => {}
        }
    }
    raws.extend(others.group.iter_mut().chain(&mut others.time));
    raws.iter().for_each(|raw| add(&mut raw.missing_labels()));
    numbers.iter().for_each(|values| add(&mut values.iter().map(|value| value.is_nan())));
    raws.extend([&mut others.target].into_iter().chain(&mut others.id).chain(&mut others.fold));
    drop_rows(&missing, context, &mut raws, &mut numbers)
}

fn refuse_emptied(first_file_rows: usize, rows: usize, options: &DataOptions) -> Result<()> {
    if first_file_rows == 0 {
        let help = "set it to \"impute\", or leave out the columns with the most missing values";
        Err(Error::input("every row lacks a feature, so none is left").help(help).key("data.missing", None))
    } else if options.test_path.is_some() && first_file_rows == rows {
        Err(Error::input("every test row lacks its target or a feature, so none is left").key("split.path", None))
    } else {
        Ok(())
    }
}

fn finish_features(
    judged: Vec<Judged>,
    left_out: &[LeftOut],
    context: &Context,
) -> Refusable<(Vec<Kind>, Vec<Column>)> {
    let finish = |judged| match judged {
        Judged::Numbers(kind, values) => Some(Ok((kind, Column::Numbers(values)))),
        Judged::Labels(raw) => Some(feature::category(*raw, context)),
        Judged::Lists(raw, width) => Some(feature::embedding(*raw, width, context)),
        Judged::LeftOut(_) => None,
    };
    let features = refusal::all(judged.into_par_iter().filter_map(finish).collect())?;
    if features.is_empty() {
        let reasons =
            left_out.iter().take(5).map(|column| format!("\n{} is left out: {}", quoted(&column.name), column.reason));
        let help = format!("name the columns to use in data.features{}", reasons.collect::<String>());
        return Err(Error::input("no column is left to be a feature").help(help).key("data.features", None).into());
    }
    Ok(features.into_iter().unzip())
}

/// The labels of the first `rows` rows, none of which may lack a value.
fn labels_of(mut raw: Raw, rows: usize, context: &Context) -> Refusable<labels::Labels> {
    raw.cells.truncate(rows);
    if let Some(row) = raw.missing_labels().position(|lacks| lacks) {
        return Err(context.unplaceable(&raw, row).into());
    }
    labels::of(raw, context)
}
