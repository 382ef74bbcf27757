//! Matches the names in the options to a table's columns.

use super::{
    DataOptions, Unusable,
    kinds::{cyclic, location},
    patterns::{Patterns, SeriesColumns},
};
use crate::{
    Error, Result,
    data::table::{self, Dtype, Heading, NameIndex, number, quoted, tidy},
};

/// In `data.missing_values` by column, this stands for every column that is not `literal`.
pub const EVERY_COLUMN: &str = "*";

/// What the user asks of a column that may become a feature.
#[derive(Debug, Clone, PartialEq)]
pub enum Declared {
    IfUsable,
    Named,
    Cyclic,
    Category,
    Ordered(Vec<String>),
    Text,
    /// It holds a series, or is one step of one.
    Series,
}

/// A column to predict.
#[derive(Debug, Clone)]
pub struct TargetRole {
    pub column: usize,
    /// Whether it is listed under `categorical`, `literal` or `ordered`, or its file says that it holds labels.
    pub is_labels: bool,
    /// Its classes from low to high, if it is ordinal.
    pub levels: Option<Vec<String>>,
}

/// The columns' roles, by their indices.
#[derive(Debug, Clone, Default)]
pub struct Roles {
    pub targets: Vec<TargetRole>,
    pub weight: Option<usize>,
    pub features: Vec<(usize, Declared)>,
    /// The latitude and the longitude, and each cyclic number with its period. All are among the features, if used.
    pub location: Option<[usize; 2]>,
    pub cyclic: Vec<(usize, f64)>,
    pub series: Vec<SeriesColumns<usize>>,
    pub id: Option<usize>,
    pub group: Option<usize>,
    pub time: Option<usize>,
    pub fold: Option<usize>,
    pub coordinates: Option<[usize; 2]>,
    /// The columns that are no candidates for a feature, and have no other role.
    pub unused: Vec<usize>,
    /// Columns that their heading alone rules out.
    pub left_out: Vec<(usize, Unusable)>,
    /// For each column, whether it is in `data.literal`, and the values that are missing in it alone.
    pub literal: Vec<bool>,
    pub missing_values: Vec<Vec<String>>,
}

struct Headings<'a> {
    headings: &'a [Heading],
    index: NameIndex<'a>,
    label: &'a str,
}

impl Roles {
    /// `label` names the table in messages.
    pub fn new(options: &DataOptions, headings: &[Heading], label: &str) -> Result<Self> {
        let (options, series) = &Patterns::new(options, headings).expanded(options)?;
        let columns = Headings { headings, index: NameIndex::of(headings), label };
        let optional = |name: &Option<String>, key| name.as_ref().map(|name| columns.find(name, key)).transpose();
        let mut roles = Self {
            targets: columns.targets(options)?,
            weight: optional(&options.weight, "data.weight")?,
            id: optional(&options.id, "data.id")?,
            group: optional(&options.group, "split.group")?,
            time: optional(&options.time, "split.time")?,
            fold: optional(&options.fold, "cv.column")?,
            literal: vec![false; headings.len()],
            missing_values: vec![Vec::new(); headings.len()],
            ..Self::default()
        };
        let exclusive = [
            (roles.id, "data.id"),
            (roles.weight, "data.weight"),
            (roles.group, "split.group"),
            (roles.fold, "cv.column"),
        ];
        for (role, key) in exclusive {
            if let Some(column) = role.filter(|&column| roles.is_target(column)) {
                let cause = format!("{} is the target", quoted(&headings[column].name));
                return Err(Error::input(cause).help("name another column").key(key, None));
            }
        }
        if let Some([first, second]) = &options.coordinates {
            let key = "split.coordinates";
            let both = [columns.find(first, key)?, columns.find(second, key)?];
            let conflicts = [
                (both[0] == both[1], "is listed twice"),
                (both.iter().any(|&it| roles.is_target(it)), "or its pair is the target"),
            ];
            refuse_any(key, first, &conflicts)?;
            roles.coordinates = Some(both);
        }
        roles.choose_features(options, series, &columns)?;
        roles.add_missing_values(options, &columns)?;
        let labels = roles
            .features
            .iter()
            .filter(|it| matches!(it.1, Declared::Category | Declared::Ordered(_) | Declared::Text));
        let others = roles.other_than_features().into_iter().chain(roles.coordinates.into_iter().flatten());
        match others.chain(labels.map(|it| it.0)).find(|&column| headings[column].dtype.is_vectors()) {
            Some(column) => Err(table::nested(&headings[column].name).at(label)),
            None => Ok(roles),
        }
    }

    pub fn is_target(&self, column: usize) -> bool {
        self.targets.iter().any(|target| target.column == column)
    }

    /// The columns that their role keeps from being features by default.
    fn other_than_features(&self) -> Vec<usize> {
        let others = [self.id, self.weight, self.group, self.time, self.fold].into_iter().flatten();
        self.targets.iter().map(|target| target.column).chain(others).collect()
    }

    fn add_missing_values(&mut self, options: &DataOptions, columns: &Headings) -> Result<()> {
        for (name, values) in &options.missing_values_by_column {
            if name == EVERY_COLUMN && columns.index.find(name).is_none() {
                let not_literal = self.missing_values.iter_mut().zip(&self.literal).filter(|(_, literal)| !**literal);
                not_literal.for_each(|(own, _)| own.extend_from_slice(values));
            } else {
                self.missing_values[columns.find(name, "data.missing_values")?].extend_from_slice(values);
            }
        }
        Ok(())
    }

    fn choose_features(
        &mut self,
        options: &DataOptions,
        series: &[SeriesColumns<String>],
        columns: &Headings,
    ) -> Result<()> {
        let mut kinds = self.kinds(options, columns)?;
        self.add_texts_and_series(&mut kinds, options, series, columns)?;
        let mut excluded = vec![false; kinds.len()];
        for name in &options.exclude {
            excluded[columns.find(name, "data.exclude")?] = true;
        }
        let listed = options.features.iter().flatten().map(|name| ("data.features", name));
        let mut named = Vec::new();
        let mut is_named = vec![false; kinds.len()];
        let location = options.location.iter().flatten().map(|name| ("data.location", name));
        let listed = listed.chain(location).chain(options.vectors.iter().map(|array| ("data.vectors", &array.0)));
        let listed = listed.chain(options.text.iter().map(|name| ("data.text", name)));
        let listed = listed.chain(series.iter().flat_map(|it| it.parts.iter().flatten()).map(|it| ("data.series", it)));
        for (key, name) in listed.chain(options.also_features.iter().map(|(key, name)| (key.as_str(), name))) {
            let column = columns.find(name, key)?;
            let is_repeat = std::mem::replace(&mut is_named[column], true);
            let conflicts = [
                (self.is_target(column), "is the target, so it cannot be a feature"),
                (Some(column) == self.weight, "is data.weight, so it cannot be a feature"),
                (Some(column) == self.id, "is data.id, so it cannot be a feature"),
                (excluded[column], "is in data.exclude as well"),
                (is_repeat && key == "data.features", "is listed twice"),
            ];
            refuse_any(key, name, &conflicts).map_err(|error| error.help("take it out of one place"))?;
            named.extend((!is_repeat).then_some(column));
        }
        let others = self.other_than_features();
        if options.features.is_none() {
            named = (0..kinds.len()).filter(|&c| is_named[c] || !(excluded[c] || others.contains(&c))).collect();
        }
        for column in named {
            let declared = kinds[column].take().or(is_named[column].then_some(Declared::Named));
            match (declared, ruled_out(&columns.headings[column])) {
                (None, Some(reason)) => self.left_out.push((column, reason)),
                (declared, _) => self.features.push((column, declared.unwrap_or(Declared::IfUsable))),
            }
        }
        let mut is_used = vec![false; kinds.len()];
        let used = self.features.iter().map(|feature| feature.0).chain(others);
        used.for_each(|column| is_used[column] = true);
        self.unused = (0..kinds.len()).filter(|&column| !is_used[column]).collect();
        Ok(())
    }

    /// Gives their columns these kinds, unless they have another. `literal` says only what is missing in a text.
    fn add_texts_and_series(
        &mut self,
        kinds: &mut [Option<Declared>],
        options: &DataOptions,
        series: &[SeriesColumns<String>],
        columns: &Headings,
    ) -> Result<()> {
        let targets: Vec<usize> = self.targets.iter().map(|target| target.column).collect();
        let mut declare = |name: &String, kind: Declared, key: &str| {
            let column = columns.find(name, key)?;
            let is_text = kind == Declared::Text && (self.literal[column] || kinds[column] == Some(Declared::Text));
            let is_placed = self.location.is_some_and(|both| both.contains(&column));
            let has_a_kind = (kinds[column].replace(kind).is_some() && !is_text) || is_placed;
            let conflicts = [(has_a_kind && !targets.contains(&column), "is given two kinds, or is in two series")];
            refuse_any(key, name, &conflicts).map_err(|error| error.help("take it out of one place")).map(|()| column)
        };
        for name in &options.text {
            declare(name, Declared::Text, "data.text")?;
        }
        for SeriesColumns { name, patterns, parts } in series {
            let mut of_part = |part: &Vec<String>| -> Result<Vec<usize>> {
                part.iter().map(|column| declare(column, Declared::Series, "data.series")).collect()
            };
            let parts = parts.iter().map(&mut of_part).collect::<Result<Vec<_>>>()?;
            let is_of_another = columns.index.find(name).is_some_and(|column| !parts.concat().contains(&column));
            let conflicts = [(parts.is_empty(), "has no columns"), (is_of_another, "is the name of another column")];
            refuse_any("data.series", name, &conflicts)?;
            self.series.push(SeriesColumns { name: name.clone(), patterns: patterns.clone(), parts });
        }
        Ok(())
    }

    /// For each column, the kind that `categorical`, `ordered` or `literal` gives it.
    fn kinds(&mut self, options: &DataOptions, columns: &Headings) -> Result<Vec<Option<Declared>>> {
        let mut kinds = vec![None; columns.headings.len()];
        for name in &options.categorical {
            kinds[columns.find(name, "data.categorical")?] = Some(Declared::Category);
        }
        for (name, levels) in &options.ordered {
            let column = columns.find(name, "data.ordered")?;
            let repeats = |(i, level): (usize, &String)| levels[..i].iter().any(|other| tidy(other) == tidy(level));
            let conflicts = [
                (kinds[column] == Some(Declared::Category), "is in data.categorical as well"),
                (
                    levels.len() < 2 || levels.iter().enumerate().any(repeats),
                    "needs two or more levels, each listed once",
                ),
            ];
            refuse_any("data.ordered", name, &conflicts)?;
            kinds[column] = Some(Declared::Ordered(levels.clone()));
        }
        for name in &options.literal {
            let column = columns.find(name, "data.literal")?;
            self.literal[column] = true;
            kinds[column].get_or_insert(Declared::Category);
        }
        for target in &mut self.targets {
            target.is_labels |= kinds[target.column].is_some();
            if let Some(Declared::Ordered(levels)) = &kinds[target.column] {
                target.levels = Some(levels.clone());
            }
        }
        if let Some([first, second]) = &options.location {
            let mut both = [columns.find(first, "data.location")?, columns.find(second, "data.location")?];
            if location::is_longitude_first(both.map(|column| &*columns.headings[column].name)) {
                both.reverse();
            }
            self.location = Some(both);
        }
        if self.location.is_some_and(|[north, east]| north == east) {
            return Err(Error::input("the latitude and the longitude are one column").key("data.location", None));
        }
        for (name, period) in &options.cyclic {
            let column = columns.find(name, "data.cyclic")?;
            let conflicts = [
                (self.is_target(column), "is the target, and only features can be cyclic"),
                (self.location.is_some_and(|both| both.contains(&column)), "is in data.location as well"),
                (!cyclic::PERIODS.contains(period), "needs a period from 1e-9 to 1e15, such as 24 for hours"),
            ];
            refuse_any("data.cyclic", name, &conflicts)?;
            self.cyclic.push((column, *period));
            kinds[column].get_or_insert(Declared::Cyclic);
        }
        Ok(kinds)
    }
}

/// Refuses the column that a key names, for the first of these conflicts that holds.
fn refuse_any(key: &str, name: &str, conflicts: &[(bool, &str)]) -> Result<()> {
    let Some((_, conflict)) = conflicts.iter().find(|it| it.0) else { return Ok(()) };
    Err(Error::input(format!("{} {conflict}", quoted(name))).key(key, Some(name)))
}

fn ruled_out(heading: &Heading) -> Option<Unusable> {
    match heading.dtype {
        _ if !heading.named => Some(Unusable::Unnamed),
        Dtype::Dates | Dtype::UtcDates | Dtype::Days => Some(Unusable::Dates),
        Dtype::Nested => Some(Unusable::Nested),
        Dtype::Any | Dtype::Strings | Dtype::Labels | Dtype::Durations => None,
        Dtype::Lists | Dtype::NestedLists | Dtype::Sparse(_) | Dtype::Array => None,
    }
}

impl Headings<'_> {
    fn targets(&self, options: &DataOptions) -> Result<Vec<TargetRole>> {
        let mut targets: Vec<TargetRole> = Vec::new();
        for name in options.targets() {
            let column = self.find(name, "data.target")?;
            let conflicts = [
                (targets.iter().any(|other| other.column == column), "is listed twice"),
                (targets.len() == table::limits::TARGETS, "is past ksweep's limit of 1,000 targets"),
            ];
            refuse_any("data.target", name, &conflicts)?;
            let Heading { dtype, categorical, .. } = &self.headings[column];
            targets.push(TargetRole {
                column,
                is_labels: *dtype == Dtype::Labels || categorical.is_some(),
                levels: None,
            });
        }
        Ok(targets)
    }

    fn find(&self, name: &str, key: &str) -> Result<usize> {
        self.index.find(name).ok_or_else(|| {
            let mut help = self.index.advice(name, "columns");
            if seems_unheaded(self.headings) {
                help += "\nif the file has no header, name its columns in data.columns";
            } else if key == "data.id" {
                help += "\nto run without an id column, add --set data.id=";
            }
            Error::input(format!("{} has no column {}", self.label, quoted(name))).help(help).key(key, Some(name))
        })
    }
}

/// Whether what was taken for the header looks like a row.
pub fn seems_unheaded(headings: &[Heading]) -> bool {
    let is_number = |heading: &&Heading| {
        let name = heading.name.rsplit_once(" #").map_or(&*heading.name, |parts| parts.0);
        number::is_number(name)
    };
    headings.iter().filter(is_number).count() * 4 > headings.len()
}
