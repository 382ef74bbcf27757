//! The scores of each class, as the cells of a table, and which classes are confused.

use super::{count, counted, numbers::ratio};
use crate::results::{ClassScores, HeldOut};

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

/// The three averages, each under its name.
pub fn averages(held_out: &HeldOut) -> impl Iterator<Item = (String, &ClassScores)> {
    let all = held_out.averages.iter().flat_map(|all| [&all.micro, &all.r#macro, &all.weighted]);
    all.map(|scores| (format!("{} average", scores.class), scores))
}

/// The name, then precision, recall, F1 and support.
pub fn cells(name: &str, scores: &ClassScores) -> Vec<String> {
    let ratios = [scores.precision, scores.recall, scores.f1].map(ratio);
    [name.to_owned()].into_iter().chain(ratios).chain([count(scores.support)]).collect()
}

/// Each (true class, wrong class) that occurs, the commonest first.
pub fn confused_pairs(held_out: &HeldOut) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for (actual, counts) in held_out.confusion.iter().enumerate() {
        pairs.extend(
            (0..counts.len()).filter(|&other| other != actual && counts[other] > 0).map(|other| (actual, other)),
        );
    }
    pairs.sort_by_key(|&(actual, predicted)| std::cmp::Reverse(held_out.confusion[actual][predicted]));
    pairs
}
