//! Rows that depend on each other, and so flatter any split that separates them.
//!
//! Each possible [`Cause`] divides the rows into groups. `screen` passes those whose rows are often each other's
//! nearest neighbours, and `withholding` tests them all alike: it compares plain KNN's loss without a row's group and
//! without as many other rows. This comes before the search, so it knows nothing of the chosen model.

mod copies;
mod ordering;
mod places;
mod runs;
mod screen;
mod withholding;

use std::borrow::Cow;

pub(crate) use self::ordering::restates;
use self::{
    ordering::Order,
    screen::{Learners, Screen},
    withholding::{Evidence, Withholding},
};
use crate::data::{
    dataset::{Coordinates, Dataset, DateColumn, LabelColumn},
    split::{SortedKeys, Split, counts_of, joined},
};

/// In fewer rows no test could tell.
const FEWEST_ROWS: usize = 20;
/// Fewer groups are the values of a category, such as a season, whatever they do to the loss.
const FEWEST_GROUPS: usize = 5;
const FEWEST_PERIODS: usize = 3;
/// With fewer, a split by groups is costly, and the loss must rise by [`FEW_GROUPS_RATIO`] to call for one.
const MANY_GROUPS: usize = 20;

/// The factors by which the loss must rise: for copies and identifiers, for other causes, and for few groups.
pub const COPIES_RATIO: f64 = 1.05;
const USUAL_RATIO: f64 = 1.15;
const FEW_GROUPS_RATIO: f64 = 2.0;

/// The periods that dates are cut into.
const PERIODS: usize = MANY_GROUPS;
/// The fraction of the rows that stand for later ones.
const LATEST: f64 = 0.2;
/// Of each kind of cause, so many columns are tested at most.
const MOST_TESTED: usize = 3;

/// What ties rows together.
#[derive(Debug, Clone, PartialEq)]
pub enum Cause {
    /// They have one value in this column, which names something or is no feature.
    Identifier(String),
    /// Their features are equal.
    Copies,
    /// Their features are nearly equal.
    NearCopies,
    /// Their dates are close.
    Dates(DateColumn),
    /// They have one value in this feature.
    Category(String),
    /// They lie in one square of this side.
    Places(Coordinates, f64),
    /// They stand close together in the file.
    Runs,
    /// The latest ones differ from the others.
    Trend(DateColumn),
}

impl Cause {
    /// Whether new rows may rightly be related to the known ones in this way, so that the split is left alone.
    pub fn may_be_known(&self) -> bool {
        matches!(self, Self::Category(_) | Self::Places(..) | Self::Trend(_))
    }

    /// The dates that a split would have to follow, if it is not one by groups.
    pub fn dates(&self) -> Option<&DateColumn> {
        if let Self::Dates(dates) | Self::Trend(dates) = self { Some(dates) } else { None }
    }
}

/// A cause that passed the test.
#[derive(Debug, Clone, PartialEq)]
pub struct Dependence {
    /// What ties the rows together.
    pub cause: Cause,
    /// Each row's group, as a code from 0. For dates these are periods.
    pub groups: Vec<u32>,
    /// Plain KNN's loss without a row's group, over its loss without as many other rows. It may be infinite.
    pub ratio: f64,
    /// Whether it reached the test rows of the split under which it was found, and not only the folds.
    pub reaches_test_rows: bool,
    /// Whether the split was then drawn again to follow it.
    pub is_followed: bool,
}

impl Dependence {
    /// The number of groups.
    pub fn group_count(&self) -> usize {
        counts_of(&self.groups).len()
    }
}

/// The check of one dataset.
pub(crate) struct DependenceCheck<'a> {
    dataset: &'a Dataset,
    seed: u64,
    screen: Screen,
    labels: Vec<LabelColumn>,
    dates: Vec<DateColumn>,
}

/// What a step of the check takes as settled.
pub(crate) struct Settled<'a> {
    pub split: &'a Split,
    /// The groups that it keeps together.
    pub groups: Option<&'a [u32]>,
    pub is_in_time: bool,
    /// What earlier steps found.
    pub found: &'a [Dependence],
}

impl Settled<'_> {
    fn has_dates(&self) -> bool {
        self.is_in_time || self.found.iter().any(|it| it.cause.dates().is_some())
    }
}

/// Looks for one kind of cause, beyond what is settled.
pub(crate) type Step = fn(&DependenceCheck, &Settled) -> Option<Dependence>;

/// Where two causes explain the same rows, the earlier one is taken.
pub(crate) const STEPS: [Step; 8] = [identifier, copies, near_copies, dates, category, places, runs, trend];

impl<'a> DependenceCheck<'a> {
    /// `None` if the rows are too few.
    pub fn new(dataset: &'a Dataset, seed: u64) -> Option<Self> {
        (dataset.features.rows() >= FEWEST_ROWS).then(|| Self {
            dataset,
            seed,
            screen: Screen::new(dataset, seed),
            labels: dataset.label_columns(),
            dates: dataset.date_columns(),
        })
    }

    /// The dependence, if these groups pass the screen and then the test.
    fn test(&self, settled: &Settled, cause: Cause, groups: Vec<u32>, order: Order) -> Option<Dependence> {
        let exposure = self.screen.exposure(&groups, &Learners::of(settled, groups.len()))?;
        let sizes = counts_of(&groups);
        let fewest = if cause.dates().is_some() { FEWEST_PERIODS } else { FEWEST_GROUPS };
        (are_enough(&sizes, fewest) && !ordering::are_classes(&groups, &self.dataset.target)).then_some(())?;

        // Groups that cut across those that are held together would leave nothing to learn from.
        let both =
            settled.groups.map(|held| joined(&groups, Some(held))).filter(|it| are_enough(&counts_of(it), fewest));
        let held = settled.groups.filter(|_| both.is_some());
        let strata = order.strata(self.dataset);
        let withholding = Withholding { dataset: self.dataset, seed: self.seed, held, strata: &strata };
        let evidence = withholding.of_groups(both.as_deref().unwrap_or(&groups), &order.scored_rows(groups.len()))?;
        counts(&cause, sizes.len(), &evidence).then_some(Dependence {
            cause,
            groups,
            ratio: evidence.ratio(),
            reaches_test_rows: exposure.reaches_test_rows,
            is_followed: false,
        })
    }

    fn untested_dates(&self, settled: &Settled) -> impl Iterator<Item = &DateColumn> {
        self.dates.iter().take(if settled.has_dates() { 0 } else { MOST_TESTED })
    }

    /// Of the label columns of one kind, the one that does most to the loss.
    fn test_labels(&self, settled: &Settled, is_category: bool) -> Option<Dependence> {
        let learners = Learners::of(settled, self.dataset.features.rows());
        let fewest = if is_category { MANY_GROUPS } else { FEWEST_GROUPS };
        let screened = |label: &'_ LabelColumn| {
            (label.is_category == is_category && are_enough(&counts_of(&label.codes), fewest)).then_some(())?;
            let exposure = self.screen.exposure(&label.codes, &learners)?;
            (is_category || !restates(label, self.dataset, &self.dates)).then_some(exposure.excess)
        };
        let mut passed: Vec<_> = self.labels.iter().filter_map(|label| Some((label, screened(label)?))).collect();
        passed.sort_by(|a, b| b.1.total_cmp(&a.1));
        let cause = if is_category { Cause::Category } else { Cause::Identifier };
        strongest(
            passed.into_iter().take(MOST_TESTED).filter_map(|(label, _)| {
                self.test(settled, cause(label.name.clone()), label.codes.clone(), Order::None)
            }),
        )
    }
}

/// Whether the loss rises enough, and significantly.
fn counts(cause: &Cause, groups: usize, evidence: &Evidence) -> bool {
    let least = match cause {
        Cause::Places(..) | Cause::Category(_) | Cause::Trend(_) => USUAL_RATIO,
        _ if groups < MANY_GROUPS => FEW_GROUPS_RATIO,
        Cause::Identifier(_) | Cause::Copies | Cause::NearCopies => COPIES_RATIO,
        Cause::Dates(_) | Cause::Runs => USUAL_RATIO,
    };
    // Where the target is a smooth function of the features, a row that lies very close by chance also helps.
    let is_by_distance = matches!(cause, Cause::Copies | Cause::NearCopies);
    evidence.is_significant && evidence.ratio() >= least && (evidence.is_large || !is_by_distance)
}

/// Whether there are so many groups, and none holds most of the rows.
fn are_enough(sizes: &[usize], fewest: usize) -> bool {
    let rows: usize = sizes.iter().sum();
    sizes.iter().filter(|&&size| size > 0).count() >= fewest && sizes.iter().all(|&size| 2 * size <= rows)
}

fn strongest(found: impl Iterator<Item = Dependence>) -> Option<Dependence> {
    found.reduce(|best, next| if next.ratio > best.ratio { next } else { best })
}

/// The times by which a split follows these dates. A row without one counts as the earliest, and so is never scored.
pub(crate) fn times_of(dates: &DateColumn) -> Cow<'_, [f64]> {
    if !dates.values.iter().any(|value| value.is_nan()) {
        return Cow::Borrowed(&dates.values);
    }
    let earliest = dates.values.iter().copied().fold(f64::INFINITY, f64::min);
    dates.values.iter().map(|&value| if value.is_nan() { earliest } else { value }).collect()
}

fn identifier(check: &DependenceCheck, settled: &Settled) -> Option<Dependence> {
    check.test_labels(settled, false)
}

fn category(check: &DependenceCheck, settled: &Settled) -> Option<Dependence> {
    check.test_labels(settled, true)
}

fn copies(check: &DependenceCheck, settled: &Settled) -> Option<Dependence> {
    check.screen.has_equal_rows().then_some(())?;
    let groups = copies::beyond_chance(check.dataset, 0.0, check.seed)?;
    check.test(settled, Cause::Copies, groups, Order::None)
}

fn near_copies(check: &DependenceCheck, settled: &Settled) -> Option<Dependence> {
    let radius = check.screen.radius_of_near_copies(&Learners::of(settled, check.dataset.features.rows()))?;
    let groups = copies::beyond_chance(check.dataset, radius, check.seed)?;
    check.test(settled, Cause::NearCopies, groups, Order::None)
}

fn dates(check: &DependenceCheck, settled: &Settled) -> Option<Dependence> {
    strongest(check.untested_dates(settled).filter_map(|dates| {
        let times = times_of(dates);
        let sorted = SortedKeys::new(&times);
        let periods = sorted.even_blocks(sorted.distinct().min(PERIODS));
        check.test(settled, Cause::Dates(dates.clone()), periods, Order::Dates(dates, &check.dates))
    }))
}

fn places(check: &DependenceCheck, settled: &Settled) -> Option<Dependence> {
    let coordinates = check.dataset.coordinates()?;
    let side = places::side_of_squares(&coordinates)?;
    let squares = coordinates.squares(side);
    check.test(settled, Cause::Places(coordinates, side), squares, Order::None)
}

/// The shortest runs that do nearly as much to the loss as any longer ones.
fn runs(check: &DependenceCheck, settled: &Settled) -> Option<Dependence> {
    let rows = check.dataset.features.rows();
    (!settled.has_dates()).then_some(())?;
    check.screen.exposure(&runs::even(rows), &Learners::of(settled, rows))?;
    let all = runs::at_each_length(&check.dataset.features).into_iter();
    let found: Vec<_> = all.filter_map(|groups| check.test(settled, Cause::Runs, groups, Order::File)).collect();
    let largest = found.iter().map(|it| it.ratio).reduce(f64::max)?;
    // A file in the order of its places or categories has no runs beyond those.
    let known = settled.found.iter().filter(|it| it.cause.may_be_known()).map(|it| it.ratio).fold(0.0, f64::max);
    found.into_iter().find(|it| it.ratio * USUAL_RATIO >= largest).filter(|it| it.ratio > known * USUAL_RATIO)
}

/// Rows that are near in time need not be near neighbours for this, so it has no screen.
fn trend(check: &DependenceCheck, settled: &Settled) -> Option<Dependence> {
    strongest(check.untested_dates(settled).filter_map(|dates| {
        let times = times_of(dates);
        let groups = SortedKeys::new(&times).cut(&[((1.0 - LATEST) * times.len() as f64) as usize]);
        let strata = Order::Dates(dates, &check.dates).strata(check.dataset);
        let withholding =
            Withholding { dataset: check.dataset, seed: check.seed, held: settled.groups, strata: &strata };
        let evidence = withholding.of_latest(&groups)?;
        let cause = Cause::Trend(dates.clone());
        let ratio = evidence.ratio();
        counts(&cause, 2, &evidence).then_some(Dependence {
            cause,
            groups,
            ratio,
            reaches_test_rows: true,
            is_followed: false,
        })
    }))
}
