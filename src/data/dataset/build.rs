//! Columns and their roles become a dataset. Rows without a target go first, so that they decide nothing.

use super::{
    Context, Coordinates, DataOptions, Dataset, Dropped, Feature, FixableError, Gathered, Kind, LeftOut, Missing, Raw,
    Roles, Schema, Unusable, UnusedColumn, guess,
    inference::{self, Inferred},
    kinds::{cyclic, location, series},
    labels,
    missing_codes::{self, MissingCode},
    patterns::SeriesColumns,
    target, times, weights,
};
use crate::{
    Error, Result,
    basics::parallel,
    data::{
        sample::{Column, Features},
        table::quoted,
    },
};

/// The columns that say something of each row other than its features.
struct RoleColumns {
    targets: Vec<Raw>,
    weight: Option<Raw>,
    id: Option<Raw>,
    group: Option<Raw>,
    time: Option<Raw>,
    fold: Option<Raw>,
    coordinates: Option<[Raw; 2]>,
    unused: Vec<Raw>,
}

/// A column that may be a feature, with its place in the table.
struct InferredColumn {
    index: usize,
    raw: Raw,
    inferred: Inferred,
}

/// A column that is a feature, or the source of one.
struct EncodedColumn {
    index: usize,
    feature: Feature,
    column: Column,
}

pub fn dataset(gathered: Gathered, options: &DataOptions) -> Result<Dataset, FixableError> {
    let Gathered { mut columns, roles, mut context, label, absent, notes } = gathered;
    let names: Vec<String> = columns.iter().map(|raw| raw.name().to_owned()).collect();
    let rows_read = context.row_numbers.len();

    let no_target = context.retain(&has_a_target(&columns, &roles, options, &context), &mut columns);
    if context.training_rows() == 0 {
        let cause = format!("no row of {label} has a value in {}", quoted(&names[roles.targets[0].column]));
        return Err(Error::input(cause).key("data.target", None).into());
    }
    let zero_weight = drop_zero_weights(&mut columns, &roles, &absent, &mut context)?;
    let mut others = RoleColumns::take(&mut columns, &roles);
    let mut candidates = infer(&mut columns, &roles, options, &context)?;
    let left_out = left_out(&roles, &candidates, &names);
    refuse_absent(absent, &candidates, &roles)?;
    let places_at_zero = clear_places_at_zero(&mut candidates, &roles, &context);

    let mut incomplete = 0;
    if options.missing == Missing::Drop {
        // A shorter series leaves the columns of its later steps empty.
        let later_steps: Vec<usize> = roles.series.iter().flat_map(|it| it.parts.concat().split_off(1)).collect();
        let used = candidates.iter().filter(|it| it.is_used() && !later_steps.contains(&it.index)).map(|it| &it.raw);
        let keep = complete_rows(used.chain(&others.group).chain(&others.time), context.row_numbers.len());
        incomplete = context.retain(&keep, others.iter_mut().chain(candidates.iter_mut().map(|it| &mut it.raw)));
    }
    let first_file_rows = context.training_rows();
    refuse_emptied(first_file_rows, context.row_numbers.len(), options)?;

    // No more rows are dropped, so the columns can be encoded.
    let is_scalar = |it: &&InferredColumn| it.inferred.left_out().is_some_and(|reason| reason != Unusable::Nested);
    let unused = candidates.iter().filter(is_scalar).map(|it| &it.raw).chain(&others.unused);
    let unused = parallel::map(unused, |raw| UnusedColumn::of(raw, options.date_order, &context));
    let unused = unused.into_iter().flatten().collect();
    let sources = encode(candidates, &roles, &context)?;
    if sources.is_empty() {
        return Err(no_features(&left_out).into());
    }
    let codes_in_cycles = codes_in_cycles(&sources, &roles);
    let sources = combine_series(sources, &roles, &context)?;
    let (features, columns) = combine(sources, &roles, places_at_zero.is_some(), &context)?;
    let (mut target, mut targets) = target::encode(others.targets, &roles.targets, options, &context)?;
    targets
        .iter_mut()
        .zip(&roles.targets)
        .for_each(|(it, role)| it.missing_values = roles.missing_values[role.column].clone());
    let weight =
        others.weight.zip(roles.weight).map(|(raw, at)| weights::read(raw, &roles.missing_values[at], &context));
    let (weight, sample_weights) = weight.transpose()?.unzip();
    target.weights = sample_weights;
    let groups = others.group.map(|raw| labels_of(raw, context.row_numbers.len(), &context)).transpose()?;
    let (group_names, groups) = groups.map(|labels| (labels.categories, labels.codes)).unzip();
    let group = roles.group.zip(group_names).map(|(index, categories)| Feature {
        name: names[index].clone(),
        kind: Kind::Category(categories),
        missing_values: roles.missing_values[index].clone(),
    });
    let (times, are_dates) = others.time.map(|raw| times::of(raw, options.date_order, &context)).transpose()?.unzip();
    let schema = Schema {
        features,
        weight,
        drops_incomplete: options.missing == Missing::Drop,
        group,
        id: roles.id.map(|column| names[column].clone()),
        layout: options.layout.clone(),
        spelling: options.spelling.clone(),
        ..Schema::of_targets(targets)
    };
    Ok(Dataset {
        schema,
        features: Features { columns },
        target,
        rows_read,
        first_file_rows,
        ids: others.id.map(|raw| raw.texts()),
        unused,
        groups,
        times,
        time_column: roles.time.map(|column| names[column].clone()).zip(are_dates),
        split_coordinates: others.coordinates.map(|both| Coordinates::read(both, &context)).transpose()?,
        folds: others.fold.map(|raw| labels_of(raw, first_file_rows, &context)).transpose()?.map(|it| it.codes),
        dropped: Dropped { no_target, incomplete, zero_weight },
        left_out,
        skipped_lines: notes,
        places_at_zero: places_at_zero.unwrap_or(0),
        codes_in_cycles,
        missing_values_by_column: options.missing_values_by_column.clone(),
        row_numbers: context.row_numbers,
    })
}

/// For each row, whether it has any of the targets.
fn has_a_target(columns: &[Raw], roles: &Roles, options: &DataOptions, context: &Context) -> Vec<bool> {
    let has = roles
        .targets
        .iter()
        .map(|it| target::is_present(&columns[it.column], target::known_task(options, it), context));
    has.reduce(|any, more| any.into_iter().zip(more).map(|(a, b)| a || b).collect()).unwrap_or_default()
}

/// Gives their number.
fn drop_zero_weights(
    columns: &mut [Raw],
    roles: &Roles,
    absent: &[(usize, Error)],
    context: &mut Context,
) -> Result<usize, FixableError> {
    let Some(column) = roles.weight else { return Ok(0) };
    if let Some((_, error)) = absent.iter().find(|it| it.0 == column) {
        return Err(error.clone().help("test rows need their sample weights").into());
    }
    let (_, weights) = weights::read(columns[column].clone(), &[], context)?;
    let (training, test) = weights.split_at(context.training_rows());
    if [training, test].iter().any(|part| !part.is_empty() && part.iter().all(|&weight| weight == 0.0)) {
        return Err(Error::input("every sample weight is zero, so no row is left").key("data.weight", None).into());
    }
    Ok(context.retain(&Vec::from_iter(weights.iter().map(|&weight| weight > 0.0)), columns))
}

impl RoleColumns {
    fn take(columns: &mut [Raw], roles: &Roles) -> Self {
        // These may have a second role, and so are copied.
        let [id, weight, group, time, fold] = [roles.id, roles.weight, roles.group, roles.time, roles.fold]
            .map(|role| role.map(|column| columns[column].clone()));
        let coordinates = roles.coordinates.map(|both| both.map(|column| columns[column].clone()));
        let unused = roles.unused.iter().map(|&column| columns[column].take()).collect();
        let targets = roles.targets.iter().map(|target| columns[target.column].take()).collect();
        Self { targets, weight, id, group, time, fold, coordinates, unused }
    }

    fn iter_mut(&mut self) -> impl Iterator<Item = &mut Raw> {
        let optional =
            [&mut self.id, &mut self.weight, &mut self.group, &mut self.time, &mut self.fold].into_iter().flatten();
        optional.chain(&mut self.targets).chain(self.coordinates.iter_mut().flatten()).chain(&mut self.unused)
    }
}

impl InferredColumn {
    fn is_used(&self) -> bool {
        self.inferred.left_out().is_none()
    }
}

/// Each candidate's kind, or why it is left out.
fn infer(
    columns: &mut [Raw],
    roles: &Roles,
    options: &DataOptions,
    context: &Context,
) -> Result<Vec<InferredColumn>, FixableError> {
    let candidates = roles.features.iter().map(|(index, declared)| (*index, columns[*index].take(), declared));
    guess::all(parallel::map(candidates, |(index, mut raw, declared)| {
        let inferred = inference::infer(&mut raw, declared, options, context)?;
        Ok(InferredColumn { index, raw, inferred })
    }))
}

/// The second file may lack a column that is not used, or only for folds.
fn refuse_absent(absent: Vec<(usize, Error)>, candidates: &[InferredColumn], roles: &Roles) -> Result<()> {
    let is_feature = |column| candidates.iter().any(|it| it.index == column && it.is_used());
    let splits = [roles.group, roles.time].into_iter().flatten().chain(roles.coordinates.into_iter().flatten());
    let is_needed = |column| is_feature(column) || roles.is_target(column) || splits.clone().any(|it| it == column);
    absent.into_iter().find(|&(column, _)| is_needed(column)).map_or(Ok(()), |(_, error)| Err(error))
}

/// The number of rows at 0,0, if that is a missing location.
fn clear_places_at_zero(candidates: &mut [InferredColumn], roles: &Roles, context: &Context) -> Option<usize> {
    let position =
        |index| candidates.iter().position(|it| it.index == index && matches!(it.inferred, Inferred::Numbers(_)));
    let [north, east] = roles.location?.map(position);
    let both = candidates.get_disjoint_mut([north?, east?]).ok()?;
    location::clear_zeros(both.map(|it| &mut it.raw.cells), context.training_rows())
}

fn encode(
    candidates: Vec<InferredColumn>,
    roles: &Roles,
    context: &Context,
) -> Result<Vec<EncodedColumn>, FixableError> {
    let encoded = guess::all(parallel::map(candidates, |InferredColumn { index, raw, inferred }| {
        let name = raw.name().to_owned();
        let missing_values = roles.missing_values[index].clone();
        let named = |(kind, column)| EncodedColumn { index, feature: Feature { name, kind, missing_values }, column };
        Ok(inferred.encode(raw, context)?.map(named))
    }))?;
    Ok(encoded.into_iter().flatten().collect())
}

fn codes_in_cycles(sources: &[EncodedColumn], roles: &Roles) -> Vec<MissingCode> {
    let in_cycle = |&(index, period): &(usize, f64)| {
        let EncodedColumn { feature, column, .. } = sources.iter().find(|source| source.index == index)?;
        Some(missing_codes::in_column(&feature.name, feature.quantity(column)?, Some(period)))
    };
    roles.cyclic.iter().filter_map(in_cycle).flatten().collect()
}

/// Puts each series in the place of its first column.
fn combine_series(mut sources: Vec<EncodedColumn>, roles: &Roles, context: &Context) -> Result<Vec<EncodedColumn>> {
    for SeriesColumns { name, patterns, parts } in &roles.series {
        let indices = parts.concat();
        let place = sources.iter().position(|source| indices.contains(&source.index)).unwrap_or(0);
        if indices.len() == 1
            && matches!(sources[place].column, Column::Series(_))
            && sources[place].feature.name == *name
        {
            continue;
        }
        let order: foldhash::HashMap<usize, usize> = indices.iter().copied().zip(0..).collect();
        let mut own: Vec<_> = sources.extract_if(.., |source| order.contains_key(&source.index)).collect();
        own.sort_by_key(|source| order[&source.index]);
        let (features, columns): (Vec<_>, Vec<_>) = own.into_iter().map(|it| (it.feature, it.column)).unzip();
        let mut features = features.into_iter();
        let feature = series::fit_combined(
            name,
            patterns,
            parts.iter().map(|it| features.by_ref().take(it.len()).collect()).collect(),
        )?;
        let column = feature.combine(&mut columns.into_iter(), &|error, row| context.row(row).mark(error))?;
        sources.insert(place, EncodedColumn { index: indices[0], feature, column });
    }
    Ok(sources)
}

/// Joins a latitude and a longitude, and wraps the cyclic numbers.
fn combine(
    mut sources: Vec<EncodedColumn>,
    roles: &Roles,
    zero_is_missing: bool,
    context: &Context,
) -> Result<(Vec<Feature>, Vec<Column>)> {
    let longitude = sources.iter().position(|source| roles.location.is_some_and(|[_, east]| east == source.index));
    let mut longitude = longitude.map(|position| sources.remove(position));
    let combine = |EncodedColumn { index, feature, column }| {
        let is_latitude = roles.location.is_some_and(|[north, _]| north == index);
        let (feature, columns) = if let Some(east) = longitude.take_if(|_| is_latitude) {
            (location::fit([feature, east.feature], zero_is_missing), vec![column, east.column])
        } else if let Some(&(_, period)) = roles.cyclic.iter().find(|&&(cyclic, _)| cyclic == index) {
            (cyclic::fit(feature, &column, period, context.training_rows())?, vec![column])
        } else {
            return Ok((feature, column));
        };
        let column = feature.combine(&mut columns.into_iter(), &|error, row| context.row(row).mark(error))?;
        Ok((feature, column))
    };
    sources.into_iter().map(combine).collect()
}

/// In the file's order. Unnamed columns at its right edge are a spreadsheet's padding, and not worth a word.
fn left_out(roles: &Roles, candidates: &[InferredColumn], names: &[String]) -> Vec<LeftOut> {
    let mut reasons = vec![None; names.len()];
    roles.left_out.iter().for_each(|&(column, reason)| reasons[column] = Some(reason));
    candidates.iter().for_each(|it| reasons[it.index] = it.inferred.left_out());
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
pub fn labels_of(mut raw: Raw, rows: usize, context: &Context) -> Result<labels::Labels, FixableError> {
    raw.cells.truncate(rows);
    if let Some(row) = raw.missing_labels().position(|lacks| lacks) {
        return Err(context.unplaceable(&raw, row).into());
    }
    labels::of(raw, context)
}
