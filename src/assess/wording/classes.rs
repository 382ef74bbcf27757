//! The scores of each class, and the confusion matrix.

use std::{cmp::Reverse, collections::BTreeSet};

use unicode_width::UnicodeWidthStr;

use super::{TextTable, capitalised, count, counted, numbers::ratio, truncated};
use crate::assess::results::{ClassScores, HeldOut, Results};

/// The most classes that a table or a matrix shows all of.
pub const MOST_CLASSES: usize = 30;

/// The classes that are true or predicted of some row. The others have no scores, only zeros in their place.
pub fn scored(held_out: &HeldOut) -> Vec<&ClassScores> {
    let is_predicted = |class: usize| held_out.confusion.iter().any(|counts| counts[class] > 0);
    let classes = held_out.per_class.iter().enumerate();
    classes.filter(|&(class, scores)| scores.support > 0 || is_predicted(class)).map(|(_, scores)| scores).collect()
}

/// Says how many classes [`scored`] leaves out, if any.
pub fn unscored(held_out: &HeldOut) -> Option<String> {
    let absent = held_out.per_class.len() - scored(held_out).len();
    (absent > 0)
        .then(|| format!("Not listed: {} that none of these rows has or was predicted as.", counted(absent, "class")))
}

/// Of the classes that have rows, at most `most`, the lowest F1 first.
pub fn weakest(held_out: &HeldOut, most: usize) -> Vec<&ClassScores> {
    let mut weakest: Vec<_> = held_out.per_class.iter().filter(|scores| scores.support > 0).collect();
    weakest.sort_by(|a, b| a.f1.total_cmp(&b.f1));
    weakest.truncate(most);
    weakest
}

/// Precision, recall, F1 and support of these classes, and the averages over all.
pub fn table(held_out: &HeldOut, classes: &[&ClassScores]) -> TextTable {
    let row =
        |name: String, it: &ClassScores| [name, ratio(it.precision), ratio(it.recall), ratio(it.f1), count(it.support)];
    let averages = held_out.averages.iter().flat_map(|all| [&all.micro, &all.r#macro, &all.weighted]);
    let averages = averages.map(|it| row(format!("{} average", capitalised(&it.class)), it));
    let rows = classes.iter().map(|it| row(it.class.clone(), it)).chain(averages);
    TextTable { totals: 3, ..TextTable::new(["Class", "Precision", "Recall", "F1", "Support"], rows) }
}

/// Each (true class, wrong class) that occurs, the most frequent first.
pub fn confused_pairs(counts: &[Vec<usize>]) -> Vec<(usize, usize)> {
    let all = (0..counts.len()).flat_map(|actual| (0..counts.len()).map(move |predicted| (actual, predicted)));
    let mut pairs: Vec<_> = all.filter(|&(a, p)| a != p && counts[a][p] > 0).collect();
    pairs.sort_by_key(|&(actual, predicted)| Reverse(counts[actual][predicted]));
    pairs
}

/// The part of a confusion matrix that is shown.
pub struct ConfusionMatrix<'a> {
    /// Each row's index in `counts`, its class's number from 1 (or 0 for the rest pooled), and its name.
    pub classes: Vec<(usize, usize, &'a str)>,
    pub counts: &'a [Vec<usize>],
    /// Each count as a fraction of its row.
    pub fractions: &'a [Vec<f64>],
}

impl<'a> ConfusionMatrix<'a> {
    /// All classes, or of very many the 20 most often confused. `None` for regression.
    pub fn new(names: &'a [String], counts: &'a [Vec<usize>], fractions: &'a [Vec<f64>]) -> Option<Self> {
        let mut shown = BTreeSet::new();
        let most = if counts.len() > MOST_CLASSES { 20 } else { counts.len() };
        let mut classes = confused_pairs(counts).into_iter().flat_map(<[usize; 2]>::from).chain(0..most);
        while shown.len() < most {
            shown.insert(classes.next()?);
        }
        let classes = shown.into_iter().map(|class| (class, class + 1, names[class].as_str())).collect();
        (most > 0).then_some(Self { classes, counts, fractions })
    }

    /// That of the held-out rows.
    pub fn of(results: &'a Results) -> Option<Self> {
        Self::new(&results.classes, &results.held_out()?.confusion, &results.held_out()?.confusion_shares)
    }

    /// Whether a name is too long to head a column.
    pub fn has_long_names(&self) -> bool {
        self.classes.iter().any(|class| class.2.width() > 20)
    }

    /// The labels of the rows and of the columns. If `numbered`, a column has its class's number, and its row the key.
    pub fn labels(&self, numbered: bool) -> (Vec<String>, Vec<String>) {
        let labels = |&(_, number, name): &(usize, usize, &str)| match numbered && number > 0 {
            true => (format!("#{number} {}", truncated(name)), format!("#{number}")),
            false => (name.to_owned(), name.to_owned()),
        };
        self.classes.iter().map(labels).unzip()
    }

    /// The count, and its fraction of the true class; `None` if it is 0.
    pub fn cell(&self, row: usize, column: usize) -> Option<(usize, f64)> {
        let actual = self.classes[row].0;
        let predicted = self.classes[column].0;
        Some((self.counts[actual][predicted], self.fractions[actual][predicted])).filter(|cell| cell.0 > 0)
    }
}
