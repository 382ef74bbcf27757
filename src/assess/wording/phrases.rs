//! Plurals, lists and capitals.

use super::count;

/// Such as "a, b and c".
pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    listed_up_to(usize::MAX - 1, items)
}

/// About `most` of the items, and a count of the rest: "a, b, c and 4 more".
pub fn listed_up_to(most: usize, items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > most + 1 {
        let rest = items.split_off(most).len();
        items.push(format!("{} more", count(rest)));
    }
    match &items[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

/// The text with its first letter in upper case.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_counts_its_rest() {
        assert_eq!(listed_up_to(5, 1..=2), "1 and 2");
        assert_eq!(listed_up_to(5, 1..=9), "1, 2, 3, 4, 5 and 4 more");
    }
}
