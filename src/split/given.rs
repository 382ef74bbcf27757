//! Whether the test rows or folds that the user gave keep groups whole and time in order.

use super::{Constraint, Split, SplitInput};
use crate::basics::{Error, Result};

impl Split {
    /// Refuses given test rows or folds that would leak. `numbers` names each row in messages.
    pub(crate) fn check_given(&self, rows: &SplitInput, numbers: &[u32]) -> Result<()> {
        let number = |row: u32| numbers[row as usize];
        let has_test_file = rows.first_test_row.is_some();
        if has_test_file && self.test.is_empty() {
            return Err(Error::input("the test file has no row that can be used").key("split.path", None));
        }
        match rows.constraint {
            Constraint::GroupsInTime(groups, times) => {
                for constraint in [Constraint::Groups(groups), Constraint::Times(times)] {
                    self.check_given(&SplitInput { constraint, ..*rows }, numbers)?;
                }
            }
            Constraint::Groups(groups) => {
                let sides = || self.train.iter().map(|&row| (row, 0)).chain(self.test.iter().map(|&row| (row, 1)));
                if has_test_file && let Some((trained, tested)) = separated_pair(groups, sides()) {
                    let (trained, tested) = (number(trained), number(tested));
                    return Err(Error::input(format!(
                        "test row {tested} belongs together with training row {trained}"
                    ))
                    .key("split.path", None)
                    .help("keep each group, or all copies of a row, in one file; or use split.test"));
                }
                let given = self.folds.as_ref().filter(|_| rows.given_folds.is_some());
                let folds = given.map(|folds| self.train.iter().copied().zip(folds.repeats[0].iter().copied()));
                if let Some((one, other)) = folds.and_then(|folds| separated_pair(groups, folds)) {
                    let (one, other) = (number(one), number(other));
                    return Err(Error::input(format!("rows {one} and {other} are of one group, but in two folds"))
                        .key("cv.column", None)
                        .help("give each group one fold, or let cv.folds draw the folds"));
                }
            }
            Constraint::Times(times) if has_test_file => {
                let latest = self.train.iter().map(|&row| times[row as usize]).fold(f64::MIN, f64::max);
                if let Some(&early) = self.test.iter().find(|&&row| times[row as usize] <= latest) {
                    return Err(Error::input(format!(
                        "test row {} is not later than all training rows",
                        number(early)
                    ))
                    .key("split.path", None)
                    .help("keep the latest rows in the test file, or let split.test hold them out"));
                }
            }
            Constraint::Times(_) | Constraint::None => {}
        }
        Ok(())
    }
}

/// Two rows of one group that are in different parts.
fn separated_pair(groups: &[u32], mut parts: impl Iterator<Item = (u32, u32)>) -> Option<(u32, u32)> {
    let mut firsts = foldhash::HashMap::default();
    parts.find_map(|(row, part)| {
        let (first, first_part) = *firsts.entry(groups[row as usize]).or_insert((row, part));
        (first_part != part).then_some((first, row))
    })
}
