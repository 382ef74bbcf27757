//! Which new rows a split stands for, in words, and the lines of an experiment that ask for others.

use super::{
    Duplicates, TuningRun,
    dependence::Cause,
    results::AppliesTo,
    wording::{listed, original, toml_list, toml_string},
};
use crate::data::{
    dataset::{Coordinates, DateColumn},
    split::FoldCount,
};

/// The line that turns the dependence check off.
pub const INDEPENDENT: &str = "split.duplicates = \"independent\"";

/// How new rows are unlike the known ones.
#[derive(Debug, Clone, Default)]
pub struct NewRows {
    /// Each as a clause that follows "new rows that".
    differences: Vec<(AppliesTo, String)>,
}

impl NewRows {
    /// Those that the run's split stands for.
    pub fn of_split(tuning: &TuningRun) -> Self {
        tuning.followed().fold(Self::as_given(tuning), Self::without)
    }

    /// Those that the experiment itself asks for.
    pub fn as_given(tuning: &TuningRun) -> Self {
        let TuningRun { about, dataset, recipe, .. } = tuning;
        let mut rows = Self::default();
        if dataset.groups.is_some() {
            rows.differences.push(new_value(about.group.as_deref()));
        }
        if let Some((side, coordinates)) = recipe.block.zip(dataset.declared_coordinates()) {
            rows = rows.without(&Cause::Places(coordinates, side));
        }
        if recipe.duplicates == Duplicates::Together {
            rows = rows.without(&Cause::Copies);
        }
        if tuning.has_given_times() {
            let is_calendar = dataset.time_column.as_ref().is_some_and(|column| column.1);
            let length = |gap| format!("{}{}", original(gap, ""), if is_calendar { " days" } else { "" });
            rows.differences.push(later(about.time.as_deref(), recipe.gap.filter(|&gap| gap > 0.0).map(length)));
        }
        rows
    }

    /// The same rows, if this cause ties none of them to a known one.
    pub fn without(mut self, cause: &Cause) -> Self {
        let groups = |clause: &str| (AppliesTo::NewGroups, clause.to_owned());
        let difference = match cause {
            Cause::Identifier(column) | Cause::Category(column) => new_value(Some(column)),
            Cause::Copies => groups("are no copies of rows in the data"),
            Cause::NearCopies => groups("are no near copies of rows in the data"),
            Cause::Runs => groups("belong to none of the data’s runs of similar rows"),
            Cause::Dates(dates) | Cause::Trend(dates) => later(Some(&dates.name()), None),
            Cause::Places(coordinates, side) => {
                let clause = format!("lie in squares of {} where the data has no row", side_of(coordinates, *side));
                (AppliesTo::NewPlaces, clause)
            }
        };
        self.differences.extend((!self.differences.contains(&difference)).then_some(difference));
        self
    }

    /// Of several differences, time counts first.
    pub fn applies_to(&self) -> AppliesTo {
        let has = |kind: &AppliesTo| self.differences.iter().any(|difference| difference.0 == *kind);
        [AppliesTo::Later, AppliesTo::NewPlaces, AppliesTo::NewGroups].into_iter().find(has).unwrap_or_default()
    }

    /// Such as "new rows that come later, by “date”". Without a difference, they are like the rows named in `like`.
    pub fn describe(&self, like: &str) -> String {
        match self.differences.is_empty() {
            true => format!("new rows that are drawn like {like}"),
            false => format!("new rows that {}", listed(self.differences.iter().map(|difference| &difference.1))),
        }
    }
}

/// The new rows that the followed ones among these dependences call for; `None` if none is followed.
#[cfg(feature = "cli")]
pub fn describe_followed(found: &[super::dependence::Dependence]) -> Option<String> {
    let rows = found.iter().filter(|it| it.is_followed).map(|it| &it.cause).fold(NewRows::default(), NewRows::without);
    (!rows.differences.is_empty()).then(|| rows.describe(""))
}

fn new_value(column: Option<&str>) -> (AppliesTo, String) {
    let what = column.map_or("group".to_owned(), |column| format!("value of “{column}”"));
    (AppliesTo::NewGroups, format!("have a {what} that is not in the data"))
}

fn later(column: Option<&str>, gap: Option<String>) -> (AppliesTo, String) {
    let by = column.map_or(String::new(), |column| format!(" (by “{column}”)"));
    let how_much = gap.map_or(String::new(), |gap| format!("over {gap} "));
    (AppliesTo::Later, format!("come {how_much}later than the data{by}"))
}

/// A square's side, with its unit.
pub fn side_of(coordinates: &Coordinates, side: f64) -> String {
    let [east, north] = &coordinates.columns;
    let unit =
        if coordinates.is_on_globe { "km".to_owned() } else { format!("units of “{east}” and “{north}”") };
    format!("{} {unit}", original(side, ""))
}

/// The lines that make the split follow this cause, beside the causes in `kept`. `None` if no lines do.
pub fn lines_to_follow<'a>(
    tuning: &TuningRun,
    cause: &'a Cause,
    kept: impl Iterator<Item = &'a Cause>,
) -> Option<String> {
    let TuningRun { dataset, recipe, about, .. } = tuning;
    let has_given_parts = dataset.has_test_file() || dataset.folds.is_some();
    let has_nameless_times = tuning.has_given_times() && about.time.is_none();
    (!has_given_parts && !has_nameless_times && recipe.duplicates == Duplicates::Auto).then_some(())?;
    let is_leave_one_out = recipe.plan.folds == FoldCount::LeaveOneOut;
    let folds = is_leave_one_out.then(|| "cv.folds = 10".to_owned());

    let Some(mut lines) = naming(tuning, cause) else {
        // A split that is not fixed follows it by itself.
        let names_groups = dataset.groups.is_some() || recipe.block.is_some();
        (dataset.times.is_none() && !(names_groups && *cause == Cause::Runs) && cause.dates().is_none())
            .then_some(())?;
        let shuffle = (!recipe.plan.shuffle).then(|| "split.shuffle = true".to_owned());
        return Some(shuffle.into_iter().chain(folds).collect::<Vec<_>>().join("\n")).filter(|it| !it.is_empty());
    };
    // Naming one cause stops the others from being followed by themselves.
    let key = |line: &str| line.split(' ').next().map(str::to_owned);
    for line in kept.filter_map(|cause| naming(tuning, cause)).flatten() {
        lines.extend(lines.iter().all(|other| key(other) != key(&line)).then_some(line));
    }
    lines.extend(folds.filter(|_| cause.dates().is_some()));
    Some(lines.join("\n"))
}

/// The lines that name a cause, if an experiment can.
pub fn naming(tuning: &TuningRun, cause: &Cause) -> Option<Vec<String>> {
    Some(match cause {
        Cause::Identifier(column) | Cause::Category(column) => vec![format!("split.group = {}", toml_string(column))],
        Cause::Dates(dates) | Cause::Trend(dates) => naming_dates(dates)?,
        Cause::Places(coordinates, side) => {
            let is_declared = tuning.dataset.declared_coordinates().is_some();
            let columns = (!is_declared).then(|| format!("split.coordinates = {}", toml_list(&coordinates.columns)));
            columns.into_iter().chain([format!("split.block = {side}")]).collect()
        }
        Cause::Copies | Cause::NearCopies | Cause::Runs => return None,
    })
}

/// `split.time` is one column, without missing values. Of a year and a month, it is the year.
fn naming_dates(dates: &DateColumn) -> Option<Vec<String>> {
    dates.can_be_split_time().then_some(())?;
    let order = dates.order.map(|order| format!("data.date_order = {}", toml_string(order)));
    Some([format!("split.time = {}", toml_string(&dates.columns[0]))].into_iter().chain(order).collect())
}
