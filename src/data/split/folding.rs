//! How the training rows are divided into folds, and whether there are enough of them.

use super::{
    Constraint, FoldCount, FoldKind, Folds, Plan, SplitInput,
    grouped::{Groups, renumber},
    ordered::{MIN_FRACTION, SortedKeys, block_sizes, crossed, group_starts, no_rows_left, trimmed},
    shuffled::{Strata, assign_folds},
};
use crate::{
    basics::{Error, Random, Result, counted, parallel},
    data::sample::gather,
};

const DEFAULT_FOLDS: usize = 10;
const DEFAULT_REPEATS: usize = 5;

/// From this many training rows on, one repeat is the default.
const PLENTY_OF_ROWS: usize = 10_000;

/// In time, the usual number of blocks falls as far as this, while over a quarter of the rows are in none.
const FEWEST_USUAL_BLOCKS: usize = 4;
/// Where groups overlap in time, this fraction of them and of the period is only learned from.
const FIRST_BLOCK: f64 = 0.6;

const MAX_REPEATS: usize = 1_000;

/// The most fold numbers, one for each row and repeat, that are kept in memory.
const MAX_FOLD_CELLS: usize = 500_000_000;

impl Plan {
    /// For a search that fits a model in every fold: by default it repeats only until it has about 1,000 predictions.
    pub(crate) fn with_few_repeats(self, rows: usize) -> Self {
        Self { repeats: self.repeats.or(Some((1000 / rows).clamp(1, DEFAULT_REPEATS))), ..self }
    }

    /// The folds of the rows `train`, which are in rising order.
    pub(crate) fn folds_of(&self, rows: &SplitInput, train: &[u32], seed: u64) -> Result<Option<Folds>> {
        if self.folds == FoldCount::None {
            return Ok(None);
        }
        let classes = rows.classes.filter(|_| self.stratify).map(|classes| gather(classes, train));
        let strata = Strata::new(train.len(), classes.as_deref());
        let of_train = |codes: &[u32]| renumber(gather(codes, train));
        let folds = match (rows.given_folds, rows.constraint) {
            (Some(given), _) => self.given_folds(of_train(given)),
            (None, Constraint::None) => self.shuffled_folds(&strata, seed),
            (None, Constraint::Groups(groups)) => self.grouped_folds(of_train(groups), &strata, seed),
            (None, _) if self.folds == FoldCount::LeaveOneOut => Err(leave_one_out_in_time()),
            (None, Constraint::Times(times)) => {
                let times = gather(times, train);
                self.time_series_folds(&times, &times, rows.gap)
            }
            (None, Constraint::GroupsInTime(groups, times)) => {
                let groups = gather(groups, train);
                let times = gather(times, train);
                let staggered = self.time_series_folds(&group_starts(&groups, &times), &times, rows.gap);
                staggered.or_else(|_| self.crossed_folds(&groups, &times, &strata, rows.gap, seed))
            }
        };
        folds.map(Some)
    }

    fn given_folds(&self, (folds, count): (Vec<u32>, usize)) -> Result<Folds> {
        if count < 2 {
            return Err(Error::input("all training rows are in one fold, which leaves none to train on")
                .key("cv.column", None)
                .help("name a column with at least two values, or remove the key"));
        }
        if ![FoldCount::Usual, FoldCount::Exactly(count)].contains(&self.folds) {
            return Err(Error::input(format!("cv.column gives {count} folds, and cv.folds asks for others"))
                .key("cv.folds", None)
                .help("remove one of the two keys"));
        }
        Ok(Folds { kind: FoldKind::KFold, count, repeats: vec![folds] })
    }

    fn shuffled_folds(&self, strata: &Strata, seed: u64) -> Result<Folds> {
        let rows = strata.rows();
        let count = self.fold_count(rows, &counted(rows, "training row"), 2)?;
        if self.folds == FoldCount::LeaveOneOut {
            return Ok(Folds { kind: FoldKind::LeaveOneOut, count, repeats: vec![(0..rows as u32).collect()] });
        }
        self.repeated(count, rows, seed, &|random| assign_folds(strata, count, random))
    }

    fn grouped_folds(&self, (groups, distinct): (Vec<u32>, usize), strata: &Strata, seed: u64) -> Result<Folds> {
        if distinct == groups.len() {
            return self.shuffled_folds(strata, seed);
        }
        let count = self.fold_count(distinct, &format!("{} among the training rows", counted(distinct, "group")), 2)?;
        if self.folds == FoldCount::LeaveOneOut {
            return Ok(Folds { kind: FoldKind::KFold, count, repeats: vec![groups] });
        }
        let wanted = vec![groups.len() as f64 / count as f64; count];
        let whole = Groups::new(&groups, strata);
        self.repeated(count, groups.len(), seed, &|random| whole.assign(&wanted, random))
    }

    /// Blocks in the order of `starts`, which are the rows' own times or those at which their groups begin.
    fn time_series_folds(&self, starts: &[f64], times: &[f64], gap: f64) -> Result<Folds> {
        let sorted = SortedKeys::new(starts);
        let available = format!("{} among the training rows", counted(sorted.distinct(), "distinct time"));
        let mut count = self.fold_count(sorted.distinct() - 1, &available, 1)? + 1;
        loop {
            let blocks = trimmed(sorted.even_blocks(count), times, gap);
            // Each cut costs the rows of a gap, and of the groups that span it.
            let used: usize = block_sizes(&blocks, count).into_iter().flatten().sum();
            let can_fall = |least: usize| self.folds == FoldCount::Usual && count > least;
            match used as f64 / times.len() as f64 {
                ..0.75 if can_fall(FEWEST_USUAL_BLOCKS) => count -= 1,
                ..MIN_FRACTION if can_fall(2) => count -= 1,
                ..MIN_FRACTION => return Err(no_rows_left(false, gap)),
                _ => return Ok(Folds { kind: FoldKind::TimeSeries, count, repeats: vec![blocks] }),
            }
        }
    }

    /// Every further fold would have only its own groups in its own period, so one is the usual number.
    fn crossed_folds(&self, groups: &[u32], times: &[f64], strata: &Strata, gap: f64, seed: u64) -> Result<Folds> {
        let validated = if let FoldCount::Exactly(count) = self.folds { count.min(times.len()) } else { 1 };
        let fractions = [vec![FIRST_BLOCK], vec![(1.0 - FIRST_BLOCK) / validated as f64; validated]].concat();
        let blocks = crossed(groups, times, strata, &fractions, &mut Random::new(seed, "folds 0"));
        let count = fractions.len();
        match blocks.map(|blocks| trimmed(blocks, times, gap)).filter(|it| block_sizes(it, count).is_some()) {
            Some(blocks) => Ok(Folds { kind: FoldKind::TimeSeries, count, repeats: vec![blocks] }),
            None if validated > 1 => {
                let cause = format!("{validated} folds cannot each have groups and a period of their own");
                Err(Error::input(cause).key("cv.folds", None).help("use fewer, or leave out cv.folds"))
            }
            None => Err(no_rows_left(true, gap)),
        }
    }

    /// The number of folds, where `available` allows `most` and `least` are needed.
    fn fold_count(&self, most: usize, available: &str, least: usize) -> Result<usize> {
        let count = match self.folds {
            FoldCount::Exactly(count) => count,
            FoldCount::Usual => DEFAULT_FOLDS.min(most),
            FoldCount::LeaveOneOut | FoldCount::None => most,
        };
        let error = if most < least {
            Error::input(format!("there are too few rows to cross-validate: {available}"))
                .help("add more rows, or try a single K with cv.folds = 0")
        } else if count > most {
            // A time series can have one fold, but cv.folds cannot ask for that.
            let help = if most > 1 { format!("use at most {most}") } else { "leave out cv.folds".to_owned() };
            Error::input(format!("{count} folds cannot be made from {available}")).help(help)
        } else {
            return Ok(count);
        };
        Err(error.key("cv.folds", None))
    }

    fn repeated(
        &self,
        count: usize,
        rows: usize,
        seed: u64,
        draw: &(dyn Fn(&mut Random) -> Vec<u32> + Sync),
    ) -> Result<Folds> {
        let repeats = self.repeats.unwrap_or(if rows < PLENTY_OF_ROWS { DEFAULT_REPEATS } else { 1 });
        let most = MAX_REPEATS.min(MAX_FOLD_CELLS / rows).max(1);
        if repeats > most {
            return Err(Error::input(format!("with {rows} training rows there can be 1 to {most} repeats"))
                .key("cv.repeats", None)
                .help("beyond 10 repeats, scores hardly change"));
        }
        let repeat = |repeat: usize| draw(&mut Random::new(seed, &format!("folds {repeat}")));
        Ok(Folds { kind: FoldKind::KFold, count, repeats: parallel::map(0..repeats, repeat) })
    }
}

fn leave_one_out_in_time() -> Error {
    Error::input("leave-one-out would train on later rows, which split.time forbids")
        .key("cv.folds", None)
        .help("give a number of folds, such as 10")
}
