//! Whether the test rows or folds that the user gave keep groups whole and time in order.

use super::{Split, SplitInput};
use crate::basics::{Error, Result};

impl Split {
    /// Refuses given test rows or folds that would leak. `numbers` names each row in messages.
    pub(crate) fn check_given(&self, rows: &SplitInput, numbers: &[u32]) -> Result<()> {
        let number = |row: u32| numbers[row as usize];
        let has_test_file = rows.first_test_row.is_some();
        if has_test_file && self.test.is_empty() {
            return Err(Error::input("the test file has no row that can be used").key("split.path", None));
        }
        let groups = rows.constraint.groups();
        let sides = self.train.iter().map(|&row| (row, 0)).chain(self.test.iter().map(|&row| (row, 1)));
        if let Some([trained, tested]) = groups.filter(|_| has_test_file).and_then(|it| separated_pair(it, sides)) {
            let cause = format!("test row {} belongs together with training row {}", number(tested), number(trained));
            let help = "keep each group, and all duplicates of a row, in one file; or use split.test";
            return Err(Error::input(cause).key("split.path", None).help(help));
        }
        let mut given = self.folds.iter().filter(|_| rows.given_folds.is_some()).flat_map(|folds| &folds.repeats);
        let in_two_folds =
            |folds: &Vec<u32>| separated_pair(groups?, self.train.iter().copied().zip(folds.iter().copied()));
        if let Some([one, other]) = given.find_map(in_two_folds) {
            let cause = format!("rows {} and {} are of one group, but in two folds", number(one), number(other));
            let help = "keep each group in one fold, or give a number of folds";
            return Err(Error::input(cause).key("cv.column", None).help(help));
        }
        let Some(times) = rows.constraint.times().filter(|_| has_test_file) else { return Ok(()) };
        let latest = self.train.iter().map(|&row| times[row as usize]).fold(f64::MIN, f64::max);
        let Some(&early) = self.test.iter().find(|&&row| times[row as usize] <= latest) else { return Ok(()) };
        Err(Error::input(format!("test row {} is not later than all training rows", number(early)))
            .key("split.path", None)
            .help("keep the latest rows in the test file, or let split.test hold them out"))
    }
}

/// Two rows of one group that are in different parts.
fn separated_pair(groups: &[u32], mut parts: impl Iterator<Item = (u32, u32)>) -> Option<[u32; 2]> {
    let mut firsts = foldhash::HashMap::default();
    parts.find_map(|(row, part)| {
        let (first, first_part) = *firsts.entry(groups[row as usize]).or_insert((row, part));
        (first_part != part).then_some([first, row])
    })
}
