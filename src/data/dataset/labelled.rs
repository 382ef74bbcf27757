//! New rows with their targets. Unlike rows to predict, they keep the classes and categories that training never saw.

use super::{
    Case, Categories, Context, Encoder, Feature, Kind, Matching, Raw, Schema, Spelling, Values, batches::NeededColumns,
    labels, matching, memory, totals,
};
use crate::{
    Error, Result,
    basics::Progress,
    data::{
        sample::{Column, Features, Task, UNSEEN, gather, group_codes},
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
    /// Each row's value or class index; NaN where it has none.
    pub(crate) target: Vec<f64>,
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
            let target = schema.target_feature();
            let further: Vec<_> = [&target].into_iter().chain(&schema.group).collect();
            let columns = NeededColumns::find(schema, reader.head.clone(), &further).map_err(placed)?;
            let mut table = reader.read(&columns.plan(&columns.sampled), progress)?;
            let skipped = local.note.iter().cloned().chain(columns.skipped(&mut table, true));
            let skipped = skipped.chain(totals::remove_row(&mut table, columns.sampled.decimal));
            let mut rows = schema.label(columns.cells(table), unlabelled).map_err(placed)?;
            rows.notes = skipped.chain(rows.notes.iter().map(|it| format!("{}: {it}", local.label))).collect();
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

    /// For each class of another schema, its index in this one, or [`UNSEEN`].
    pub(crate) fn class_map(&self, from: &Self) -> Vec<u32> {
        code_map(&from.target_feature(), &self.target_feature())
    }

    /// The target, as a feature that would be read in the same way.
    fn target_feature(&self) -> Feature {
        let kind = match self.task() {
            Task::Regression => Kind::Number(self.target_style.clone()),
            Task::Classification => Kind::Category(Categories {
                values: self.classes.iter().collect(),
                numeric: !self.string_classes && self.classes.iter().all(|it| matching::value(it, None).is_some()),
                has_missing: false,
                matching: if self.string_classes { Matching::Literal } else { Matching::Lenient },
            }),
        };
        Feature { name: self.target.clone(), kind, missing_values: self.target_missing_values.clone() }
    }

    fn label(&self, (raws, context): (Vec<Raw>, Context), unlabelled: Unlabelled) -> Result<LabelledRows> {
        let rows_read = context.row_numbers.len() as u32;
        let mut target = self.target_feature();
        let names = NameIndex::of(raws.iter().map(|raw| &raw.heading));
        let wanted = self.find_features(&names)?;
        let target_at = names.find(&self.target).filter(|column| !wanted.contains(column));
        let group_at = self.group.as_ref().and_then(|group| names.find(&group.name));
        let id_at = self.id.as_ref().and_then(|id| names.find(id));
        if target_at.is_none() && unlabelled == Unlabelled::Drop {
            let help = names.advice(&self.target, "columns").replace("did you mean", "is it named");
            return Err(Error::input(format!("lacks the target {}", quoted(&self.target))).help(help));
        }
        // Lenient matching ignores case between files, so it does within one.
        let context = Context { case: context.case.or(Some(Case::Ignore)), ..context };
        let mut kept = Kept { spelling: &self.spelling, raws, context, notes: Vec::new() };
        if unlabelled == Unlabelled::Drop {
            kept.drop_lacking(std::slice::from_ref(&target), target_at.as_slice(), "the target")?;
        }
        if self.drops_incomplete {
            kept.drop_lacking(&self.features, &wanted, "a feature")?;
        }
        let rows = kept.context.row_numbers.len();
        if rows == 0 {
            let error = Error::input("has no rows to use");
            return Err(if kept.notes.is_empty() { error } else { error.help(kept.notes.join("\n")) });
        }

        let mut schema = self.clone();
        let features = schema.features.iter_mut().zip(columns_of_each(&self.features, &wanted));
        let columns = features.map(|(feature, at)| kept.extend(feature, at)).collect::<Result<_>>()?;
        let values = match target_at.map(|column| kept.extend_labels(&mut target, column)).transpose()? {
            Some(Column::Numbers(values)) => values,
            Some(Column::Categories(codes)) => {
                codes.iter().map(|&it| if it == UNSEEN { f64::NAN } else { it.into() }).collect()
            }
            _ => vec![f64::NAN; rows],
        };
        schema.classes = target.kind.labels().into_iter().flatten().map(str::to_owned).collect();
        let groups = match schema.group.as_mut().zip(group_at).map(|(it, at)| kept.extend_labels(it, at)).transpose()? {
            Some(Column::Categories(codes)) => codes,
            _ => vec![UNSEEN; rows],
        };
        Ok(LabelledRows {
            schema,
            features: Features { columns },
            target: values,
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

    fn drop_lacking(&mut self, features: &[Feature], columns: &[usize], what: &str) -> Result<()> {
        let mut keep = vec![true; self.context.row_numbers.len()];
        for (feature, columns) in features.iter().zip(columns_of_each(features, columns)) {
            let mut feature = feature.clone();
            allow_missing(&mut feature, true);
            let column = self.encode(&feature, columns)?;
            (0..).zip(&mut keep).for_each(|(row, keep)| *keep &= !feature.is_missing(&column, row));
        }
        if let dropped @ 1.. = self.context.retain(&keep, &mut self.raws) {
            self.notes.push(format!("{what} is missing in {dropped} of the rows, which are left out."));
        }
        Ok(())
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
    from.kind.categories().zip(to.kind.categories()).map_or(Vec::new(), |(from, to)| from.codes_in(to))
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
        let classes = schema.class_map(&self.schema);
        for value in self.target.iter_mut().filter(|value| !classes.is_empty() && !value.is_nan()) {
            *value = classes[*value as usize].into();
        }
        if let Some((from, to)) = self.schema.group.as_ref().zip(schema.group.as_ref()) {
            self.groups = gather_codes(&code_map(from, to), &self.groups);
        }
        let ids_of = |rows: &Self| rows.ids.clone().unwrap_or_else(|| rows.row_numbers.iter().map(|_| "").collect());
        let has_ids = self.ids.is_some() || later.ids.is_some();
        self.ids = has_ids.then(|| ids_of(&self).iter().chain(ids_of(later).iter()).collect());
        self.target.extend(&later.target);
        self.groups.extend(&later.groups);
        self.row_numbers.extend(later.row_numbers.iter().map(|number| number.saturating_add(self.rows_read)));
        self.notes.extend_from_slice(&later.notes);
        Self { schema, features, rows_read: self.rows_read.saturating_add(later.rows_read), ..self }
    }

    /// A copy of the rows whose index passes the test.
    pub(crate) fn filtered(&self, test: impl Fn(usize) -> bool) -> Self {
        let rows: Vec<u32> = self.features.all_rows().into_iter().filter(|&row| test(row as usize)).collect();
        Self {
            schema: self.schema.clone(),
            features: self.features.take(&rows),
            target: gather(&self.target, &rows),
            groups: gather(&self.groups, &rows),
            ids: self.ids.as_ref().map(|ids| rows.iter().map(|&row| &ids[row as usize]).collect()),
            row_numbers: gather(&self.row_numbers, &rows),
            rows_read: self.rows_read,
            notes: self.notes.clone(),
        }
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
            && covers((&schema.target_feature(), &self.schema.target_feature()))
    }
}
