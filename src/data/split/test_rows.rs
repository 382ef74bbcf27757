//! Which rows are held out for the test.

use super::{
    Constraint, Plan, SplitInput,
    grouped::{Groups, renumber},
    ordered::{MIN_FRACTION, SortedKeys, block_sizes, crossed, group_starts, no_rows_left, trimmed},
    shuffled::{Strata, hold_out},
};
use crate::basics::{Error, Random, Result, counted};

impl Plan {
    /// For each row, 0 if it is a training row and 1 if it is a test row. Any other is neither.
    pub(super) fn parts(&self, rows: &SplitInput, seed: u64) -> Result<Vec<u32>> {
        let from = |first: usize| (0..rows.count).map(|row| u32::from(row >= first)).collect();
        let kept = rows.first_test_row.unwrap_or(rows.count - fraction_of(rows.count, self.test));
        if kept == 0 {
            return Err(Error::input(format!("of {}, none is left to train on", counted(rows.count, "row")))
                .key("split.test", None)
                .help("hold out a smaller fraction, or none with split.test = 0"));
        }
        if rows.first_test_row.is_some() || kept == rows.count {
            return match rows.constraint.times() {
                Some(times) if rows.gap > 0.0 && kept < rows.count => before_gap(from(kept), times, rows.gap),
                _ => Ok(from(kept)),
            };
        }

        let random = &mut Random::new(seed, "test rows");
        let strata = Strata::new(rows.count, rows.classes.filter(|_| self.stratify));
        Ok(match rows.constraint {
            Constraint::None if self.shuffle => {
                hold_out(&strata, rows.count - kept, random).into_iter().map(u32::from).collect()
            }
            Constraint::None => from(kept),
            Constraint::GroupsInTime(groups, times) => {
                let staggered = staggered_parts(groups, times, kept, rows.gap);
                // So that the test rows are their fraction of the rows that are used.
                let later = 1.0 / (1.0 + (1.0 / self.test - 1.0).sqrt());
                let parts = staggered.or_else(|| {
                    Some(trimmed(crossed(groups, times, &strata, &[1.0 - later, later], random)?, times, rows.gap))
                });
                parts.filter(|parts| block_sizes(parts, 2).is_some()).ok_or_else(|| no_rows_left(true, rows.gap))?
            }
            Constraint::Times(times) => {
                let sorted = SortedKeys::new(times);
                need_two(sorted.distinct(), "time", "split.time")?;
                before_gap(sorted.cut(&[kept]), times, rows.gap)?
            }
            Constraint::Groups(groups) => {
                let (groups, count) = renumber(groups.to_vec());
                need_two(count, "group", "split.group")?;
                if self.shuffle {
                    Groups::new(&groups, &strata).assign(&[kept as f64, (rows.count - kept) as f64], random)
                } else {
                    SortedKeys::new(&groups.into_iter().map(f64::from).collect::<Vec<_>>()).cut(&[kept])
                }
            }
        })
    }
}

fn before_gap(parts: Vec<u32>, times: &[f64], gap: f64) -> Result<Vec<u32>> {
    Some(trimmed(parts, times, gap)).filter(|parts| parts.contains(&0)).ok_or_else(|| no_rows_left(false, gap))
}

/// The groups that begin last as the test rows, unless that leaves either part far too small.
fn staggered_parts(groups: &[u32], times: &[f64], kept: usize, gap: f64) -> Option<Vec<u32>> {
    let starts = group_starts(groups, times);
    let sorted = Some(SortedKeys::new(&starts)).filter(|sorted| sorted.distinct() > 1)?;
    let parts = trimmed(sorted.cut(&[kept]), times, gap);
    let mut sizes = block_sizes(&parts, 2)?.into_iter().zip([kept, times.len() - kept]);
    sizes.all(|(size, wanted)| size as f64 >= MIN_FRACTION * wanted as f64).then_some(parts)
}

fn need_two(distinct: usize, what: &str, key: &str) -> Result<()> {
    if distinct >= 2 {
        return Ok(());
    }
    Err(Error::input(format!("every row has the same {what}, so no test rows can be held out"))
        .key(key, None)
        .help("name a column that tells rows apart, or remove the key"))
}

/// `rows` times `fraction`, rounded up, as exact decimals would give it: in floats, 100 x 0.07 is above 7.
pub(super) fn fraction_of(rows: usize, fraction: f64) -> usize {
    let text = fraction.to_string();
    let digits = text.split_once('.').map_or("0", |(_, digits)| digits);
    match (digits.parse::<u128>(), 10u128.checked_pow(digits.len() as u32)) {
        (Ok(numerator), Some(denominator)) => (rows as u128 * numerator).div_ceil(denominator) as usize,
        _ => rows.min(1),
    }
}
