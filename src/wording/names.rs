//! Long names made short, so that they can still be told apart.

/// The text with its middle left out if it needs more than `room`: long names often differ only at their ends.
pub fn cut(text: &str, room: f64, width_of: &dyn Fn(char) -> f64) -> String {
    if text.chars().map(width_of).sum::<f64>() <= room + 1e-6 {
        return text.to_owned();
    }
    let within = |letters: &mut dyn Iterator<Item = char>| -> Vec<char> {
        let mut left = (room - width_of('…')) / 2.0;
        let fits = |&letter: &char| {
            left -= width_of(letter);
            left >= 0.0
        };
        letters.take_while(fits).collect()
    };
    let (start, end) = (within(&mut text.chars()), within(&mut text.chars().rev()));
    start.into_iter().chain(['…']).chain(end.into_iter().rev()).collect()
}

/// Names that stand side by side, each passed through `fit`. Those too long first lose the opening words that they
/// share. Any that still come out alike get their number in front.
pub fn shortened(names: &[&str], fit: &dyn Fn(&str) -> String) -> Vec<String> {
    let is_long = |name: &str| fit(name).contains('…');
    let long: Vec<&str> = names.iter().copied().filter(|name| is_long(name)).collect();
    let shared = shared_opening(&long);
    let opened =
        |name: &&str| if shared > 0 && is_long(name) { format!("…{}", &name[shared..]) } else { (*name).to_owned() };
    let opened: Vec<String> = names.iter().map(opened).collect();
    let short: Vec<String> = opened.iter().map(|name| fit(name)).collect();
    let distinct = |(i, name): (usize, &String)| match short.iter().filter(|other| *other == name).count() {
        1 => name.clone(),
        _ => fit(&format!("#{} {}", i + 1, opened[i])),
    };
    short.iter().enumerate().map(distinct).collect()
}

/// The length in bytes of the whole words with which two or more names all begin.
fn shared_opening(names: &[&str]) -> usize {
    let [first, _, ..] = names else { return 0 };
    let ends = first.match_indices([' ', '_', '-', '.', '/']).map(|(start, _)| start + 1);
    ends.take_while(|&end| names.iter().all(|name| name.len() > end && name.starts_with(&first[..end])))
        .last()
        .unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn short(names: &[&str]) -> Vec<String> {
        shortened(names, &|name| cut(name, 15.0, &|_| 1.0))
    }

    #[test]
    fn what_tells_names_apart_is_kept() {
        let names = ["renewed and was satisfied", "renewed and was dissatisfied", "left"];
        assert_eq!(short(&names), ["…satisfied", "…dissatisfied", "left"]);
    }

    #[test]
    fn names_that_would_come_out_alike_are_numbered() {
        assert_eq!(short(&["aaaaaaaaXbbbbbbbb", "aaaaaaaaYbbbbbbbb"]), ["#1 aaaa…bbbbbbb", "#2 aaaa…bbbbbbb"]);
    }
}
