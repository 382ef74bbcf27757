//! Which rows are held out for the test.

use super::{
    Constraint, Plan, SplitInput,
    grouped::{Groups, renumber},
    ordered::{GroupsInTime, MIN_FRACTION, SortedKeys, too_much_overlap},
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
            return Ok(from(kept));
        }

        let random = &mut Random::new(seed, "test rows");
        let strata = Strata::new(rows.count, rows.classes.filter(|_| self.stratify));
        Ok(match rows.constraint {
            Constraint::None if self.shuffle => {
                hold_out(&strata, rows.count - kept, random).into_iter().map(u32::from).collect()
            }
            Constraint::None => from(kept),
            Constraint::GroupsInTime(groups, times) => {
                let both = GroupsInTime::new(groups, times.to_vec());
                let sorted = SortedKeys::new(&both.starts);
                let parts = (sorted.distinct() > 1).then(|| both.cut(&sorted, &[kept]));
                let trains = |parts: &Vec<u32>| parts.iter().filter(|&&part| part == 0).count() as f64;
                parts.filter(|parts| trains(parts) >= MIN_FRACTION * kept as f64).ok_or_else(too_much_overlap)?
            }
            Constraint::Times(times) => {
                let sorted = SortedKeys::new(times);
                need_two(sorted.distinct(), "time", "split.time")?;
                sorted.cut(&[kept])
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
