//! Which rows are held out for the test.

use super::{
    Constraint, Plan, SplitInput,
    grouped::{Groups, renumber},
    ordered::SortedKeys,
    shuffled::{Strata, hold_out},
};
use crate::basics::{Error, Random, Result};

impl Plan {
    /// For each row, whether it is a test row.
    pub(super) fn test_rows(&self, rows: &SplitInput, seed: u64) -> Result<Vec<bool>> {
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
        let parts = match rows.constraint {
            Constraint::None if self.shuffle => return Ok(hold_out(&strata, rows.count - kept, random)),
            Constraint::None => return Ok(from(kept)),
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
        };
        Ok(parts.into_iter().map(|part| part == 1).collect())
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

/// `rows` times `share`, rounded up, as exact decimals would give it: in floats, 100 x 0.07 is above 7.
pub(super) fn share_of(rows: usize, share: f64) -> usize {
    let text = share.to_string();
    let digits = text.split_once('.').map_or("0", |(_, digits)| digits);
    match (digits.parse::<u128>(), 10u128.checked_pow(digits.len() as u32)) {
        (Ok(numerator), Some(denominator)) => (rows as u128 * numerator).div_ceil(denominator) as usize,
        _ => rows.min(1),
    }
}
