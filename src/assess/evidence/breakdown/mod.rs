//! The held-out errors by period and by place, and the segments in which they stand out.

mod grid;
mod segments;
mod sums;

use self::{
    grid::MapGrid,
    segments::{Scope, Subset, find_segments},
    sums::ErrorSums,
};
use crate::{
    assess::{
        Predicted, TuningRun,
        dependence::restates,
        results::{ErrorBreakdown, ErrorMap, MapCell, Period, Periods, Segment},
    },
    data::{
        dataset::{Coordinates, DateColumn, NamedCategories, SECONDS_IN_A_DAY},
        sample::{TargetColumn, gather},
        split::SortedKeys,
    },
};

const MOST_PERIODS: usize = 20;
const ROWS_PER_PERIOD: usize = 15;
/// A period or a cell of fewer rows is not shown.
const FEWEST_ROWS: usize = 3;
/// The columns of categories in which segments are looked for.
const MOST_COLUMNS: usize = 20;

/// When and where each row came about, as far as the data says.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct WhenAndWhere {
    /// The dates that the split follows or, without any, the likeliest ones.
    pub dates: Option<DateColumn>,
    /// The places.
    pub coordinates: Option<Coordinates>,
}

impl WhenAndWhere {
    pub(crate) fn of(tuning: &TuningRun) -> Self {
        let found = tuning.about.dependence.iter().find_map(|it| it.cause.dates().cloned());
        let dates = found.or_else(|| tuning.dataset.split_dates());
        Self {
            dates: dates.or_else(|| tuning.dataset.date_columns().into_iter().next()),
            coordinates: tuning.dataset.coordinates(),
        }
    }
}

/// The held-out rows, each with its error, its period and its cell.
struct Rows {
    errors: Vec<ErrorSums>,
    /// All 0 without dates.
    periods: Vec<u32>,
    /// Each period's first and last time; none without dates.
    spans: Vec<[f64; 2]>,
    grid: Option<MapGrid>,
    categories: Vec<NamedCategories>,
}

/// `None` for rows without dates and places.
pub fn breakdown(tuning: &TuningRun, context: &WhenAndWhere, held_out: &[&Predicted]) -> Option<ErrorBreakdown> {
    let WhenAndWhere { dates, coordinates } = context;
    (dates.is_some() || coordinates.is_some()).then_some(())?;
    let rows = Rows::new(tuning, context, held_out)?;
    let found = find_segments(&rows);
    let first = found.first().map(|it| &it.scope);
    let is_signed =
        matches!(tuning.target().first(), TargetColumn::Values(values) if values.iter().any(|&value| value < 0.0));
    let segment = |found: &segments::Found| Segment {
        category: rows.category_of(&found.scope.subset),
        area: rows.area_of(&found.scope.subset),
        period: rows.span_of(&found.scope),
        errors: found.inside.summary(),
        others: found.outside.summary(),
        is_biased: found.is_biased,
        relative_bias: found.inside.relative_bias().filter(|_| !is_signed),
    };
    let periods = dates.as_ref().filter(|_| rows.spans.len() > 1).map(|dates| Periods {
        column: dates.name(),
        is_calendar: dates.is_calendar,
        all: rows.by_period(&Subset::All),
        of_segment: first.filter(|it| it.subset != Subset::All).map_or(Vec::new(), |it| rows.by_period(&it.subset)),
    });
    let map = coordinates.as_ref().and_then(|coordinates| rows.map(coordinates, first));
    let overall = rows.errors.iter().copied().sum::<ErrorSums>();
    ((periods.is_some() || map.is_some()) && overall.is_finite()).then(|| ErrorBreakdown {
        overall: overall.summary(),
        periods,
        map,
        segments: found.iter().map(segment).collect(),
    })
}

impl Rows {
    /// Rows without a date are left out. `None` if too few remain.
    fn new(tuning: &TuningRun, context: &WhenAndWhere, held_out: &[&Predicted]) -> Option<Self> {
        let dataset = tuning.dataset;
        let has_date = |row: u32| context.dates.as_ref().is_none_or(|dates| !dates.values[row as usize].is_nan());
        let predicted = held_out.iter().flat_map(|part| part.rows.iter().zip(&part.predictions.values));
        let with_error = |(&row, &prediction)| (row, ErrorSums::of(tuning.target(), row, prediction));
        let (rows, errors): (Vec<u32>, Vec<_>) = predicted.map(with_error).filter(|it| has_date(it.0)).unzip();
        (rows.len() >= 2 * ROWS_PER_PERIOD).then_some(())?;

        let (periods, spans) = match &context.dates {
            Some(dates) => periods_of(dates, &rows),
            None => (vec![0; rows.len()], Vec::new()),
        };
        // Predictions lean towards the mean, so they would be biased in any bin of the target.
        let is_its_own = |it: &NamedCategories| it.labels.is_category || !restates(&it.labels, dataset, &[]);
        let categories = dataset.named_categories().filter(is_its_own).take(MOST_COLUMNS).map(|mut categories| {
            categories.labels.codes = gather(&categories.labels.codes, &rows);
            categories
        });
        let grid = context.coordinates.as_ref().and_then(|coordinates| MapGrid::new(coordinates, &rows));
        Some(Self { errors, periods, spans, grid, categories: categories.collect() })
    }

    fn holds(&self, subset: &Subset, row: usize) -> bool {
        match *subset {
            Subset::All => true,
            Subset::Category { column, code } => self.categories[column].labels.codes[row] == code,
            Subset::Area(ref area) => self.grid.as_ref().and_then(|it| it.cells[row]).is_some_and(|it| area.holds(it)),
        }
    }

    fn category_of(&self, subset: &Subset) -> Option<[String; 2]> {
        let Subset::Category { column, code } = *subset else { return None };
        let NamedCategories { labels, names } = &self.categories[column];
        Some([labels.name.clone(), names[code as usize].clone()])
    }

    fn area_of(&self, subset: &Subset) -> Option<[[f64; 2]; 2]> {
        let Subset::Area(area) = subset else { return None };
        Some(self.grid.as_ref()?.corners(area))
    }

    /// `None` for all periods.
    fn span_of(&self, Scope { periods, .. }: &Scope) -> Option<[f64; 2]> {
        (periods.len() < self.spans.len()).then(|| [self.spans[periods.start][0], self.spans[periods.end - 1][1]])
    }

    fn by_period(&self, subset: &Subset) -> Vec<Period> {
        let mut sums = vec![ErrorSums::default(); self.spans.len()];
        for row in (0..self.errors.len()).filter(|&row| self.holds(subset, row)) {
            sums[self.periods[row] as usize] += self.errors[row];
        }
        let period = |(sums, &[from, to]): (ErrorSums, &[f64; 2])| Period { from, to, errors: sums.summary() };
        sums.into_iter().zip(&self.spans).filter(|(sums, _)| sums.rows >= FEWEST_ROWS).map(period).collect()
    }

    /// Of the first segment's period alone, if that segment is local: the other periods would dilute it.
    fn map(&self, coordinates: &Coordinates, first: Option<&Scope>) -> Option<ErrorMap> {
        let grid = self.grid.as_ref()?;
        let local = first.filter(|scope| scope.subset != Subset::All);
        let is_shown = |row: usize| local.is_none_or(|scope| scope.periods.contains(&(self.periods[row] as usize)));
        let mut sums = std::collections::BTreeMap::<_, ErrorSums>::new();
        for row in (0..self.errors.len()).filter(|&row| is_shown(row)) {
            grid.cells[row].into_iter().for_each(|cell| *sums.entry(cell).or_default() += self.errors[row]);
        }
        let shown = sums.into_iter().filter(|(_, sums)| sums.rows >= FEWEST_ROWS);
        let cells: Vec<_> =
            shown.map(|(cell, sums)| MapCell { corner: grid.corner(cell), errors: sums.summary() }).collect();
        (cells.len() > 1).then(|| ErrorMap {
            columns: coordinates.columns.clone(),
            cell_size: grid.cell_size,
            aspect: grid.aspect,
            period: local.and_then(|scope| self.span_of(scope)),
            cells,
        })
    }
}

/// Each of these rows' period, and each period's first and last time.
fn periods_of(dates: &DateColumn, rows: &[u32]) -> (Vec<u32>, Vec<[f64; 2]>) {
    let unit = if dates.is_calendar { SECONDS_IN_A_DAY } else { 1.0 };
    let times: Vec<f64> = rows.iter().map(|&row| dates.values[row as usize] / unit).collect();
    let sorted = SortedKeys::new(&times);
    let count = MOST_PERIODS.min(rows.len() / ROWS_PER_PERIOD).min(sorted.distinct());
    let periods = sorted.even_blocks(count);
    let mut spans = vec![[f64::NAN; 2]; count];
    for (&period, &time) in periods.iter().zip(&times) {
        let [first, last] = spans[period as usize];
        spans[period as usize] = [first.min(time), last.max(time)];
    }
    (periods, spans)
}
