//! New rows with their targets. Unlike rows to predict, they keep the classes and categories that training never saw.

use super::{
    Case, Categories, Context, Encoder, Feature, Kind, Matching, Raw, Schema, Spelling, Values, batches::NeededColumns,
    kind_of_classes, labels, memory, totals, weights,
};
use crate::{
    Error, Result,
    basics::Progress,
    data::{
        sample::{Column, Features, UNSEEN, gather, group_codes},
        table::{Layout, Local, NameIndex, Reader, Source, Texts, quoted},
    },
};

/// What becomes of new rows that have no target.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unlabelled {
    /// They are kept, and the table need not have the target's column.
    Keep,
    /// They are dropped, whatever else they hold.
    Drop,
}

/// Rows to evaluate or refit a model on, from [`Schema::read_labelled`] or [`Schema::encode_labelled`].
#[derive(Debug, Clone)]
pub struct LabelledRows {
    /// The schema that read them, with their new classes, categories and groups in their sorted places.
    pub(crate) schema: Schema,
    pub(crate) features: Features,
    /// By target: each row's value or class index, or NaN where it has none.
    pub(crate) targets: Vec<Vec<f64>>,
    /// The sample weights, if the schema and the rows have their column.
    pub(crate) weights: Option<Vec<f64>>,
    /// [`UNSEEN`] for a row whose group is not known.
    pub(crate) groups: Vec<u32>,
    pub(crate) ids: Option<Texts>,
    pub(crate) row_numbers: Vec<u32>,
    pub(crate) rows_read: u32,
    /// Sentences on what was dropped or passed over.
    pub(crate) notes: Vec<String>,
}

impl Schema {
    /// Reads whole tables of new rows, one after another. `layout` is what the user says of them.
    pub fn read_labelled(
        &self,
        sources: &[Source],
        layout: &Layout,
        unlabelled: Unlabelled,
        progress: &dyn Progress,
    ) -> Result<LabelledRows> {
        let mut all = None::<LabelledRows>;
        for source in sources {
            let schema = all.as_ref().map_or(self, |earlier| &earlier.schema);
            let local = Local::fetch(source, progress)?;
            let reader = Reader::open(&local, layout, &schema.hints())?;
            let placed = |error: Error| if error.has_place() { error } else { error.at(&local.label) };
            let targets = schema.targets();
            let further: Vec<_> = targets.iter().chain(&schema.weight).chain(&schema.group).collect();
            let columns = NeededColumns::find(schema, reader.head.clone(), &further).map_err(placed)?;
            let mut table = reader.read(&columns.plan(&columns.sampled), progress)?;
            let skipped = local.note.iter().cloned().chain(columns.skipped(&mut table, true));
            let skipped = skipped.chain(totals::remove_row(&mut table, columns.sampled.decimal));
            let mut rows = schema.label(columns.cells(table), unlabelled).map_err(placed)?;
            rows.notes = skipped.chain(rows.notes.iter().map(|it| format!("{}: {it}", local.label))).collect();
            if all.as_ref().is_some_and(|earlier| earlier.weights.is_some() != rows.weights.is_some()) {
                return Err(placed(
                    Error::input("only some of the tables have sample weights").help("give them in all"),
                ));
            }
            all = Some(if let Some(earlier) = all { earlier.followed_by(&rows) } else { rows });
        }
        all.ok_or_else(|| Error::input("no new rows were given"))
    }

    /// The same for columns in memory, in any order. Extra ones are ignored.
    pub fn encode_labelled(&self, columns: Vec<(String, Values)>, unlabelled: Unlabelled) -> Result<LabelledRows> {
        self.label(memory::raw_columns(columns, &self.spelling)?, unlabelled)
    }

    /// Rows of a schema that has the same columns, in this one's codes. A category that it lacks is unseen.
    pub(crate) fn recoded(&self, features: &Features, from: &Self) -> Features {
        let pairs = from.features.iter().zip(&self.features);
        let recode = |(column, (from, to)): (&Column, _)| match column {
            Column::Categories(codes) => Column::Categories(gather_codes(&code_map(from, to), codes)),
            other => other.clone(),
        };
        Features { columns: features.columns.iter().zip(pairs).map(recode).collect() }
    }

    /// By target: for each class of another schema, its index in this one, or [`UNSEEN`].
    pub(crate) fn class_maps(&self, from: &Self) -> Vec<Vec<u32>> {
        from.targets().iter().zip(&self.targets()).map(|(from, to)| code_map(from, to)).collect()
    }

    fn label(&self, (raws, context): (Vec<Raw>, Context), unlabelled: Unlabelled) -> Result<LabelledRows> {
        let rows_read = context.row_numbers.len() as u32;
        let mut targets = self.targets();
        let names = NameIndex::of(raws.iter().map(|raw| &raw.heading));
        let wanted = self.find_features(&names)?;
        let find = |it: &Feature| names.find(&it.name).filter(|column| !wanted.contains(column));
        let targets_at: Vec<Option<usize>> = targets.iter().map(find).collect();
        let weight_at = self.weight.as_ref().and_then(find);
        let group_at = self.group.as_ref().and_then(|group| names.find(&group.name));
        let id_at = self.id.as_ref().and_then(|id| names.find(id));
        if let Some(lacking) = targets_at.iter().position(Option::is_none).filter(|_| unlabelled == Unlabelled::Drop) {
            let name = &targets[lacking].name;
            let help = names.advice(name, "columns").replace("did you mean", "is it named");
            return Err(Error::input(format!("lacks the target {}", quoted(name))).help(help));
        }
        // Lenient matching ignores case between files, so it does within one.
        let context = Context { case: context.case.or(Some(Case::Ignore)), ..context };
        let mut kept = Kept { spelling: &self.spelling, raws, context, notes: Vec::new() };
        if unlabelled == Unlabelled::Drop {
            let columns: Vec<usize> = targets_at.iter().flatten().copied().collect();
            kept.drop_lacking(&targets, &columns, targets.len(), "the target")?;
        }
        if let Some((weight, column)) = self.weight.as_ref().zip(weight_at) {
            let counts: Vec<bool> = kept.weights(weight, column)?.iter().map(|&weight| weight > 0.0).collect();
            kept.retain(&counts, "the sample weight is 0");
        }
        if self.drops_incomplete {
            kept.drop_lacking(&self.features, &wanted, 1, "a feature")?;
        }
        let rows = kept.context.row_numbers.len();
        if rows == 0 {
            let error = Error::input("has no rows to use");
            return Err(if kept.notes.is_empty() { error } else { error.help(kept.notes.join("\n")) });
        }

        let mut schema = self.clone();
        let features = schema.features.iter_mut().zip(columns_of_each(&self.features, &wanted));
        let columns = features.map(|(feature, at)| kept.extend(feature, at)).collect::<Result<_>>()?;
        let values_of = |(target, at): (&mut Feature, Option<usize>)| {
            Ok(match at.map(|column| kept.extend_labels(target, column)).transpose()? {
                Some(Column::Numbers(values)) => values,
                Some(Column::Categories(codes)) => {
                    codes.iter().map(|&it| if it == UNSEEN { f64::NAN } else { it.into() }).collect()
                }
                _ => vec![f64::NAN; rows],
            })
        };
        let values = targets.iter_mut().zip(targets_at).map(values_of).collect::<Result<_>>()?;
        let mut schema = schema.with_targets(targets);
        let groups = match schema.group.as_mut().zip(group_at).map(|(it, at)| kept.extend_labels(it, at)).transpose()? {
            Some(Column::Categories(codes)) => codes,
            _ => vec![UNSEEN; rows],
        };
        Ok(LabelledRows {
            schema,
            features: Features { columns },
            targets: values,
            weights: self.weight.as_ref().zip(weight_at).map(|(it, column)| kept.weights(it, column)).transpose()?,
            groups,
            ids: id_at.map(|column| kept.raws[column].texts()),
            row_numbers: kept.context.row_numbers,
            rows_read,
            notes: kept.notes,
        })
    }
}

/// The columns of all sources, cut into those of each feature.
fn columns_of_each<'a>(features: &[Feature], mut columns: &'a [usize]) -> Vec<&'a [usize]> {
    features.iter().map_while(|feature| columns.split_off(..feature.sources().len())).collect()
}

/// The rows of a table that have not been dropped.
struct Kept<'a> {
    spelling: &'a Spelling,
    raws: Vec<Raw>,
    context: Context,
    notes: Vec<String>,
}

impl Kept<'_> {
    /// A feature, from the columns of its sources.
    fn encode(&self, feature: &Feature, columns: &[usize]) -> Result<Column> {
        let encode = |(source, &at): (_, &usize)| {
            Encoder::new(source, self.spelling).column(self.raws[at].clone(), &self.context)
        };
        let sources: Vec<Column> = feature.sources().iter().zip(columns).map(encode).collect::<Result<_>>()?;
        feature.combine(&mut sources.into_iter(), &|error, row| self.context.row(row).mark(error))
    }

    fn weights(&self, feature: &Feature, column: usize) -> Result<Vec<f64>> {
        let encoded = self.encode(feature, &[column])?;
        let values = feature.quantity(&encoded).unwrap_or_default();
        weights::check(&feature.name, values, &self.context).map(|()| values.to_vec())
    }

    /// Drops the rows that lack at least `fewest` of the features.
    fn drop_lacking(&mut self, features: &[Feature], columns: &[usize], fewest: usize, what: &str) -> Result<()> {
        let mut lacking = vec![0; self.context.row_numbers.len()];
        for (feature, columns) in features.iter().zip(columns_of_each(features, columns)) {
            let mut feature = feature.clone();
            allow_missing(&mut feature, true);
            let column = self.encode(&feature, columns)?;
            (0..).zip(&mut lacking).for_each(|(row, count)| *count += usize::from(feature.is_missing(&column, row)));
        }
        self.retain(&Vec::from_iter(lacking.into_iter().map(|count| count < fewest)), &format!("{what} is missing"));
        Ok(())
    }

    fn retain(&mut self, keep: &[bool], why: &str) {
        if let dropped @ 1.. = self.context.retain(keep, &mut self.raws) {
            self.notes.push(format!("{why} in {dropped} of the rows, which are left out."));
        }
    }

    /// Encodes a feature, and adds to a category the values that it lacks.
    fn extend(&self, feature: &mut Feature, columns: &[usize]) -> Result<Column> {
        let encoded = self.encode(feature, columns)?;
        let (Some(known), Column::Categories(codes)) = (feature.kind.categories(), &encoded) else {
            return Ok(encoded);
        };
        if !codes.contains(&UNSEEN) {
            return Ok(encoded);
        }
        let is_new: Vec<bool> = codes.iter().map(|&code| code == UNSEEN).collect();
        let mut raw = self.raws[columns[0]].clone();
        raw.set_na(feature.na_values(self.spelling));
        raw.literal = known.matching == Matching::Literal;
        let mut context = self.context.clone();
        context.retain(&is_new, [&mut raw]);
        let new = labels::of(raw, &context)?;

        let all = known.union(&new.categories);
        let of_known = known.codes_in(&all);
        let of_new = new.categories.codes_in(&all);
        let mut new_codes = new.codes.iter().map(|&code| of_new[code as usize]);
        let code = |&code: &u32| of_known.get(code as usize).copied().or_else(|| new_codes.next());
        feature.kind = Kind::Category(all);
        Ok(Column::Categories(codes.iter().filter_map(code).collect()))
    }

    /// The same for a column in which a missing value is no label, and becomes [`UNSEEN`].
    fn extend_labels(&self, feature: &mut Feature, column: usize) -> Result<Column> {
        let mut encoded = self.extend(feature, &[column])?;
        if let (Some(categories), Column::Categories(codes)) = (feature.kind.categories(), &mut encoded) {
            codes.iter_mut().filter(|code| **code == categories.missing_code()).for_each(|code| *code = UNSEEN);
        }
        allow_missing(feature, false);
        Ok(encoded)
    }
}

/// Says whether "missing" is one of a category's values.
fn allow_missing(feature: &mut Feature, has_missing: bool) {
    if let Some(categories) = feature.kind.categories() {
        feature.kind = Kind::Category(Categories { has_missing, ..categories.clone() });
    }
}

/// For each code of one category, that of the same value in another, or [`UNSEEN`].
fn code_map(from: &Feature, to: &Feature) -> Vec<u32> {
    match from.kind.categories().zip(to.kind.categories()) {
        Some((from, to)) => from.codes_in(to),
        None => {
            let [from, to] = [from, to].map(|it| it.kind.labels().unwrap_or_default());
            from.iter().map(|label| to.iter().position(|it| it == label).map_or(UNSEEN, |at| at as u32)).collect()
        }
    }
}

fn gather_codes(map: &[u32], codes: &[u32]) -> Vec<u32> {
    codes.iter().map(|&code| map.get(code as usize).copied().unwrap_or(UNSEEN)).collect()
}

impl LabelledRows {
    /// These rows and then later ones, which this schema has read. Their numbers follow on.
    pub(crate) fn followed_by(mut self, later: &Self) -> Self {
        let schema = later.schema.clone();
        let mut features = schema.recoded(&self.features, &self.schema);
        features.columns.iter_mut().zip(&later.features.columns).for_each(|(column, more)| column.append(more));
        for ((values, classes), more) in
            self.targets.iter_mut().zip(schema.class_maps(&self.schema)).zip(&later.targets)
        {
            for value in values.iter_mut().filter(|value| !classes.is_empty() && !value.is_nan()) {
                *value = classes[*value as usize].into();
            }
            values.extend(more);
        }
        let weights_of = |rows: &Self| rows.weights.clone().unwrap_or_else(|| vec![1.0; rows.row_numbers.len()]);
        let has_weights = self.weights.is_some() || later.weights.is_some();
        self.weights = has_weights.then(|| [weights_of(&self), weights_of(later)].concat());
        if let Some((from, to)) = self.schema.group.as_ref().zip(schema.group.as_ref()) {
            self.groups = gather_codes(&code_map(from, to), &self.groups);
        }
        let ids_of = |rows: &Self| rows.ids.clone().unwrap_or_else(|| rows.row_numbers.iter().map(|_| "").collect());
        let has_ids = self.ids.is_some() || later.ids.is_some();
        self.ids = has_ids.then(|| ids_of(&self).iter().chain(ids_of(later).iter()).collect());
        self.groups.extend(&later.groups);
        self.row_numbers.extend(later.row_numbers.iter().map(|number| number.saturating_add(self.rows_read)));
        self.notes.extend_from_slice(&later.notes);
        Self { schema, features, rows_read: self.rows_read.saturating_add(later.rows_read), ..self }
    }

    /// The same rows, where the classes of another schema's targets are classes too. An ordinal target gets no more.
    pub(crate) fn with_classes_of(self, other: &Schema) -> Self {
        let union = |(own, other): (Feature, Feature)| match own.kind.categories().zip(other.kind.labels()) {
            Some((known, labels)) => {
                let more = kind_of_classes(labels.into_iter(), false);
                Feature { kind: Kind::Category(known.union(more.categories().unwrap_or(known))), ..own }
            }
            None => own,
        };
        let targets = self.schema.targets().into_iter().zip(other.targets()).map(union).collect();
        let schema = self.schema.clone().with_targets(targets);
        let none = Self { schema, notes: Vec::new(), rows_read: 0, ..self.filtered(|_| false) };
        self.followed_by(&none)
    }

    /// A copy of the rows whose index passes the test.
    pub(crate) fn filtered(&self, test: impl Fn(usize) -> bool) -> Self {
        let rows: Vec<u32> = self.features.all_rows().into_iter().filter(|&row| test(row as usize)).collect();
        Self {
            schema: self.schema.clone(),
            features: self.features.take(&rows),
            targets: self.targets.iter().map(|values| gather(values, &rows)).collect(),
            weights: self.weights.as_ref().map(|weights| gather(weights, &rows)),
            groups: gather(&self.groups, &rows),
            ids: self.ids.as_ref().map(|ids| rows.iter().map(|&row| &ids[row as usize]).collect()),
            row_numbers: gather(&self.row_numbers, &rows),
            rows_read: self.rows_read,
            notes: self.notes.clone(),
        }
    }

    /// Whether a row has any of the targets.
    pub(crate) fn has_target(&self, row: usize) -> bool {
        self.targets.iter().any(|values| !values[row].is_nan())
    }

    /// Each row's group as a code from 0, where a row without one is a group of its own.
    pub(crate) fn group_codes(&self) -> Vec<u32> {
        group_codes(self.groups.iter().map(|&group| (group != UNSEEN).then_some(group)))
    }

    /// Whether they have the columns of this schema, and all of its classes and categories.
    pub(crate) fn cover(&self, schema: &Schema) -> bool {
        let covers = |(from, to): (&Feature, &Feature)| match from.kind.categories().zip(to.kind.categories()) {
            Some((old, new)) => from.name == to.name && !old.codes_in(new).contains(&UNSEEN),
            None => from == to,
        };
        schema.features.len() == self.schema.features.len()
            && schema.features.iter().zip(&self.schema.features).all(covers)
            && schema.other_targets.len() == self.schema.other_targets.len()
            && schema.targets().iter().zip(&self.schema.targets()).all(covers)
    }
}
