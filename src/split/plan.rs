//! What kind of split is wanted, and whether the rows allow it.

use rayon::prelude::*;

use super::{
    FoldKind, Folds,
    grouped::{Groups, renumber},
    ordered::Line,
    shuffled::{Strata, deal, hold_out},
};
use crate::{
    basics::{Error, Random, Result},
    sample::gather,
};

const USUAL_FOLDS: usize = 10;

/// From this many training rows on, one repeat is the default.
const PLENTY_OF_ROWS: usize = 10_000;

const MAX_REPEATS: usize = 1_000;

/// The most fold numbers, one for each row and repeat, that are kept in memory.
const MAX_FOLD_CELLS: usize = 500_000_000;

/// How the rows are to be split.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Plan {
    /// The share of the rows to hold out for the test: at least 0, and below 1.
    pub test: f64,
    /// Whether the test rows are drawn at random; if not, they are the last ones.
    pub shuffle: bool,
    /// Whether each class is spread evenly.
    pub stratify: bool,
    /// The folds of the training rows.
    pub folds: FoldCount,
    /// How often they are drawn; by default 5 times for fewer than 10,000 training rows, else once.
    pub repeats: Option<usize>,
}

impl Default for Plan {
    fn default() -> Self {
        Self { test: 0.2, shuffle: true, stratify: true, folds: FoldCount::Usual, repeats: None }
    }
}

/// How many folds are wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FoldCount {
    /// Ten, or as many as the rows allow.
    Usual,
    /// This many, at least 2.
    Exactly(usize),
    /// One for each row, or for each group if there are groups.
    LeaveOneOut,
    /// No cross-validation.
    None,
}

/// What ties rows to each other.
#[derive(Debug, Clone, Copy, Default)]
pub enum Bond<'a> {
    /// Nothing.
    #[default]
    None,
    /// Each row's group. A group stays on one side.
    Groups(&'a [u32]),
    /// Each row's time. Rows are predicted from earlier ones only.
    Times(&'a [f64]),
}

/// What a split may know about the rows. Each slice has an item for every row, and codes count up from 0.
#[derive(Debug, Clone, Copy, Default)]
pub struct Rows<'a> {
    /// How many there are.
    pub count: usize,
    /// Their classes, for classification.
    pub classes: Option<&'a [u32]>,
    /// What ties them to each other.
    pub bond: Bond<'a>,
    /// Their folds, if those are given. They need not all occur.
    pub given_folds: Option<&'a [u32]>,
    /// If the test rows are given: the first of them. They run to the end.
    pub first_test_row: Option<usize>,
}

/// The part that each row plays.
#[derive(Debug, Clone, PartialEq)]
pub struct Split {
    /// The training rows, in rising order.
    pub train: Vec<u32>,
    /// The test rows, in rising order.
    pub test: Vec<u32>,
    /// The folds of the training rows, unless cross-validation is off.
    pub folds: Option<Folds>,
}

impl Split {
    /// The fewest rows that any model of this split learns from, which is the largest K there can be.
    pub fn fewest_known(&self) -> usize {
        self.folds.as_ref().map_or(self.train.len(), Folds::fewest_known)
    }
}

impl Plan {
    /// Holds out the test rows, and deals the others into folds.
    pub fn split(&self, rows: &Rows, seed: u64) -> Result<Split> {
        let is_test = self.test_rows(rows, seed)?;
        let [train, test] = [false, true].map(|part| rows_where(&is_test, part));
        let folds = self.folds_of(rows, &train, seed)?;
        Ok(Split { train, test, folds })
    }

    fn test_rows(&self, rows: &Rows, seed: u64) -> Result<Vec<bool>> {
        if !(0.0..1.0).contains(&self.test) {
            return Err(Error::input("the test share must be at least 0 and below 1").key("split.test", None));
        }
        let from = |first: usize| (0..rows.count).map(|row| row >= first).collect();
        let kept = rows.first_test_row.unwrap_or(rows.count - share_of(rows.count, self.test));
        if kept == 0 {
            return Err(Error::input(format!("of {} rows, none is left to learn from", rows.count))
                .key("split.test", None)
                .help("hold out a smaller share, or none with split.test = 0"));
        }
        if rows.first_test_row.is_some() || kept == rows.count {
            return Ok(from(kept));
        }

        let random = &mut Random::new(seed, "test rows");
        let strata = Strata::new(rows.count, rows.classes.filter(|_| self.stratify));
        let parts = match rows.bond {
            Bond::None if self.shuffle => return Ok(hold_out(&strata, rows.count - kept, random)),
            Bond::None => return Ok(from(kept)),
            Bond::Times(times) => {
                let line = Line::new(times);
                need_two(line.distinct(), "time", "split.time")?;
                line.cut(&[kept])
            }
            Bond::Groups(groups) => {
                let (groups, count) = renumber(groups.to_vec());
                need_two(count, "group", "split.group")?;
                if self.shuffle {
                    Groups::new(&groups, &strata).place(&[kept as f64, (rows.count - kept) as f64], random)
                } else {
                    Line::new(&groups.into_iter().map(f64::from).collect::<Vec<_>>()).cut(&[kept])
                }
            }
        };
        Ok(parts.into_iter().map(|part| part == 1).collect())
    }

    /// The folds of the rows `train`, which are in rising order.
    pub fn folds_of(&self, rows: &Rows, train: &[u32], seed: u64) -> Result<Option<Folds>> {
        if self.folds == FoldCount::None {
            return Ok(None);
        }
        let classes = rows.classes.filter(|_| self.stratify).map(|classes| gather(classes, train));
        let strata = Strata::new(train.len(), classes.as_deref());
        let of_train = |codes: &[u32]| renumber(gather(codes, train));
        let folds = match (rows.given_folds, rows.bond) {
            (Some(given), _) => self.given_folds(of_train(given)),
            (None, Bond::None) => self.shuffled_folds(&strata, seed),
            (None, Bond::Groups(groups)) => self.grouped_folds(of_train(groups), &strata, seed),
            (None, Bond::Times(times)) => self.forward_folds(&gather(times, train)),
        };
        folds.map(Some)
    }

    fn given_folds(&self, (folds, count): (Vec<u32>, usize)) -> Result<Folds> {
        if count < 2 {
            return Err(Error::input("all training rows are in one fold, which leaves none to learn from")
                .key("cv.column", None)
                .help("name a column with at least two values, or remove the key"));
        }
        if ![FoldCount::Usual, FoldCount::Exactly(count)].contains(&self.folds) {
            return Err(Error::input(format!("cv.column gives {count} folds, and cv.folds asks for others"))
                .key("cv.folds", None)
                .help("remove one of the two keys"));
        }
        Ok(Folds { kind: FoldKind::Rotating, count, repeats: vec![folds] })
    }

    fn shuffled_folds(&self, strata: &Strata, seed: u64) -> Result<Folds> {
        let rows = strata.rows();
        let count = self.fold_count(rows, &format!("{rows} training rows"), 2)?;
        if self.folds == FoldCount::LeaveOneOut {
            return Ok(Folds { kind: FoldKind::LeaveOneOut, count, repeats: vec![(0..rows as u32).collect()] });
        }
        self.repeated(count, rows, seed, &|random| deal(strata, count, random))
    }

    fn grouped_folds(&self, (groups, distinct): (Vec<u32>, usize), strata: &Strata, seed: u64) -> Result<Folds> {
        if distinct == groups.len() {
            return self.shuffled_folds(strata, seed);
        }
        let count = self.fold_count(distinct, &format!("{distinct} groups among the training rows"), 2)?;
        if self.folds == FoldCount::LeaveOneOut {
            return Ok(Folds { kind: FoldKind::Rotating, count, repeats: vec![groups] });
        }
        let wanted = vec![groups.len() as f64 / count as f64; count];
        let whole = Groups::new(&groups, strata);
        self.repeated(count, groups.len(), seed, &|random| whole.place(&wanted, random))
    }

    fn forward_folds(&self, times: &[f64]) -> Result<Folds> {
        if self.folds == FoldCount::LeaveOneOut {
            return Err(Error::input("leave-one-out would learn from the future, which split.time forbids")
                .key("cv.folds", None)
                .help("give a number of folds, such as 10"));
        }
        let line = Line::new(times);
        let supply = format!("{} distinct times among the training rows", line.distinct());
        let count = self.fold_count(line.distinct() - 1, &supply, 1)? + 1;
        let cuts: Vec<usize> = (1..count).map(|block| (block * times.len()).div_ceil(count)).collect();
        Ok(Folds { kind: FoldKind::Forward, count, repeats: vec![line.cut(&cuts)] })
    }

    /// The number of folds, where `supply` allows `most` and `least` are needed.
    fn fold_count(&self, most: usize, supply: &str, least: usize) -> Result<usize> {
        let count = match self.folds {
            FoldCount::Exactly(count) => count,
            FoldCount::Usual => USUAL_FOLDS.min(most),
            FoldCount::LeaveOneOut | FoldCount::None => most,
        };
        let error = if most < least {
            Error::input(format!("there are too few rows to cross-validate: {supply}"))
                .help("bring more rows, or try a single K with cv.folds = 0")
        } else if count > most {
            Error::input(format!("{count} folds cannot be made from {supply}")).help(format!("use at most {most}"))
        } else if count < least {
            Error::input(format!("cross-validation needs at least {least} folds"))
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
        let repeats = self.repeats.unwrap_or(if rows < PLENTY_OF_ROWS { 5 } else { 1 });
        let most = MAX_REPEATS.min(MAX_FOLD_CELLS / rows).max(1);
        if !(1..=most).contains(&repeats) {
            return Err(Error::input(format!("with {rows} training rows there can be 1 to {most} repeats"))
                .key("cv.repeats", None)
                .help("beyond 10 repeats, scores hardly get steadier"));
        }
        let repeat = |repeat: usize| draw(&mut Random::new(seed, &format!("folds {repeat}")));
        Ok(Folds { kind: FoldKind::Rotating, count, repeats: (0..repeats).into_par_iter().map(repeat).collect() })
    }
}

fn rows_where(marks: &[bool], wanted: bool) -> Vec<u32> {
    // Without a branch, as the marks are random.
    let mut rows = vec![0; marks.iter().filter(|&&mark| mark == wanted).count() + 1];
    let mut count = 0;
    for (row, &mark) in (0..).zip(marks) {
        rows[count] = row;
        count += usize::from(mark == wanted);
    }
    rows.truncate(count);
    rows
}

fn need_two(distinct: usize, what: &str, key: &str) -> Result<()> {
    if distinct >= 2 {
        return Ok(());
    }
    Err(Error::input(format!("every row has the same {what}, so no test rows can be held out"))
        .key(key, None)
        .help("name a column that tells rows apart, or remove the key"))
}

/// `rows` times `share`, rounded up, as exact decimals would give it: in floats, 100 x 0.07 is above 7.
pub(super) fn share_of(rows: usize, share: f64) -> usize {
    let text = share.to_string();
    let digits = text.split_once('.').map_or("0", |(_, digits)| digits);
    match (digits.parse::<u128>(), 10u128.checked_pow(digits.len() as u32)) {
        (Ok(numerator), Some(denominator)) => (rows as u128 * numerator).div_ceil(denominator) as usize,
        _ => rows.min(1),
    }
}
