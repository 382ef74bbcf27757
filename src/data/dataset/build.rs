//! Columns and their roles become a dataset. Rows without a target go first, so that they decide nothing.

use super::{
    Context, DataOptions, Dataset, Dropped, Feature, Gathered, Kind, LeftOut, Missing, Raw, Refusable, Roles, Schema,
    Unusable, VectorKind,
    feature::{self, Inferred},
    labels, refusal, target, times,
};
use crate::{
    Error, Result,
    basics::parallel,
    data::{
        sample::{Column, Features},
        table::quoted,
    },
};

pub fn dataset(gathered: Gathered, options: &DataOptions) -> Refusable<Dataset> {
    let Gathered { mut columns, roles, mut context, label, absent, notes } = gathered;
    let names: Vec<String> = columns.iter().map(|raw| raw.name().to_owned()).collect();
    let (rows_read, task) = (context.row_numbers.len(), target::known_task(options, &roles));

    let no_target = context.retain(&target::is_present(&columns[roles.target], task, &context), &mut columns);
    if context.training_rows() == 0 {
        let cause = format!("no row of {label} has a value in {}", quoted(&names[roles.target]));
        return Err(Error::input(cause).key("data.target", None).into());
    }
    // These may be features as well, and so are copied.
    let [mut id, mut group, mut time, mut fold] =
        [roles.id, roles.group, roles.time, roles.fold].map(|role| role.map(|column| columns[column].clone()));
    let mut take = |column: usize| Raw { cells: std::mem::take(&mut columns[column].cells), ..columns[column].clone() };
    let mut candidates: Vec<Raw> = roles.features.iter().map(|(column, _)| take(*column)).collect();
    let mut target = take(roles.target);
    let mut excluded_ids: Vec<Raw> = roles.excluded_ids.iter().copied().map(take).collect();

    // Each candidate's kind, or why it is left out.
    let infer = |(raw, (_, declared)): (_, &(usize, _))| feature::infer(raw, declared, options, &context);
    let inferred = refusal::all(parallel::map(candidates.iter_mut().zip(&roles.features), infer))?;
    let left_out = left_out(&roles, &inferred, &names);
    let is_used = |&i: &usize| !matches!(inferred[i], Inferred::LeftOut(_));
    let used: Vec<usize> = (0..inferred.len()).filter(is_used).map(|i| roles.features[i].0).collect();
    // The second file may lack a column that is not used, or only for folds.
    let is_needed =
        |column| used.contains(&column) || [Some(roles.target), roles.group, roles.time].contains(&Some(column));
    absent.into_iter().find(|it| is_needed(it.0)).map_or(Ok(()), |(_, error)| Err(error))?;

    let mut incomplete = 0;
    if options.missing == Missing::Drop {
        let needed = (0..inferred.len()).filter(is_used).map(|i| &candidates[i]).chain(&group).chain(&time);
        let keep = complete_rows(needed, context.row_numbers.len());
        let others = [&mut id, &mut group, &mut time, &mut fold].into_iter().flatten().chain([&mut target]);
        incomplete = context.retain(&keep, others.chain(&mut candidates).chain(&mut excluded_ids));
    }
    let first_file_rows = context.training_rows();
    refuse_emptied(first_file_rows, context.row_numbers.len(), options)?;

    // No more rows are dropped, so the columns can be encoded.
    let ids = candidates.iter().zip(&inferred).filter(|it| matches!(it.1, Inferred::LeftOut(Unusable::Identifier)));
    let ids = ids.map(|it| it.0).chain(&excluded_ids);
    let unused_ids = ids.map(|raw| (raw.name().to_owned(), raw.group_codes())).collect();
    let encoded =
        parallel::map(candidates.into_iter().zip(inferred), |(raw, kind)| feature::encode(raw, kind, &context));
    let encoded = refusal::all(encoded)?.into_iter().flatten();
    if used.is_empty() {
        return Err(no_features(&left_out).into());
    }
    let feature = |(&column, kind): (&usize, Kind)| Feature {
        name: names[column].clone(),
        kind,
        missing_values: roles.missing_values[column].clone(),
    };
    let sources = used.iter().zip(encoded).map(|(index, (kind, column))| (*index, (feature((index, kind)), column)));
    let (features, columns) = assemble(sources.collect(), &roles, &context)?;
    let (target, classes, target_style) = target::encode(target, task, options, &context)?;
    let groups = group.map(|raw| labels_of(raw, context.row_numbers.len(), &context)).transpose()?;
    let (group, groups) = groups.map(|labels| (Kind::Category(labels.categories), labels.codes)).unzip();
    let schema = Schema {
        features,
        target: names[roles.target].clone(),
        classes,
        string_classes: false,
        target_style,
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
        target,
        rows_read,
        first_file_rows,
        ids: id.map(|raw| raw.texts()),
        unused_ids,
        groups,
        times: time.map(|raw| times::of(raw, options.date_order, &context)).transpose()?,
        folds: fold.map(|raw| labels_of(raw, first_file_rows, &context)).transpose()?.map(|it| it.codes),
        dropped: Dropped { no_target, incomplete },
        left_out,
        skipped_lines: notes,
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
            (format!("{}/{}", source.name, east.name), VectorKind::Location([source, east].into()), vec![column, more])
        } else if let Some(&(_, period)) = roles.cyclic.iter().find(|cyclic| cyclic.0 == index) {
            let least = least(&source, &column, "data.cyclic")?;
            (source.name.clone(), VectorKind::Cyclic { number: source.into(), period, least }, vec![column])
        } else {
            return Ok((source, column));
        };
        let feature = Feature { name, kind: Kind::Vector(kind), missing_values: Vec::new() };
        let column = feature.assemble(&mut columns.into_iter(), &|error, row| error.at(context.row(row)))?;
        Ok((feature, column))
    };
    sources.into_iter().map(assemble).collect()
}

/// In the file's order. Unnamed columns at its right edge are a spreadsheet's padding, and not worth a word.
fn left_out(roles: &Roles, inferred: &[Inferred], names: &[String]) -> Vec<LeftOut> {
    let mut reasons = vec![None; names.len()];
    roles.left_out.iter().for_each(|&(column, reason)| reasons[column] = Some(reason));
    for ((column, _), inferred) in roles.features.iter().zip(inferred) {
        if let Inferred::LeftOut(reason) = inferred {
            reasons[*column] = Some(*reason);
        }
    }
    let is_padding = |column: usize| reasons[column] == Some(Unusable::Unnamed) && names[column].starts_with("column ");
    let width = (0..names.len()).rfind(|&column| !is_padding(column)).map_or(0, |last| last + 1);
    (0..width).filter_map(|column| Some(LeftOut { name: names[column].clone(), reason: reasons[column]? })).collect()
}

/// For each row, whether it has a value in all of these columns.
fn complete_rows<'a>(columns: impl Iterator<Item = &'a Raw>, rows: usize) -> Vec<bool> {
    let mut is_complete = vec![true; rows];
    for raw in columns {
        is_complete.iter_mut().zip(raw.missing_labels()).for_each(|(complete, is_missing)| *complete &= !is_missing);
    }
    is_complete
}

fn refuse_emptied(first_file_rows: usize, rows: usize, options: &DataOptions) -> Result<()> {
    if first_file_rows == 0 {
        let help = "set it to \"impute\", or leave out the columns with the most missing values";
        Err(Error::input("every row has a missing value, so none is left").help(help).key("data.missing", None))
    } else if options.test_path.is_some() && first_file_rows == rows {
        Err(Error::input("every test row lacks its target or a feature, so none is left").key("split.path", None))
    } else {
        Ok(())
    }
}

fn no_features(left_out: &[LeftOut]) -> Error {
    let reasons = left_out.iter().take(5).map(|it| format!("\n{} is left out: {}", quoted(&it.name), it.reason));
    let help = format!("name the columns to use in data.features{}", reasons.collect::<String>());
    Error::input("no column is left to be a feature").help(help).key("data.features", None)
}

/// The labels of the first `rows` rows, none of which may lack a value.
fn labels_of(mut raw: Raw, rows: usize, context: &Context) -> Refusable<labels::Labels> {
    raw.cells.truncate(rows);
    if let Some(row) = raw.missing_labels().position(|lacks| lacks) {
        return Err(context.unplaceable(&raw, row).into());
    }
    labels::of(raw, context)
}
