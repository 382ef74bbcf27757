//! Long names, wrapped so that they can still be told apart.

/// The most letters of a name that are shown.
const LONGEST: usize = 200;

/// The text without its middle if it is very long: long names often differ only at their ends.
pub fn truncated(text: &str) -> String {
    let letters: Vec<char> = text.chars().collect();
    match letters.len() {
        ..=LONGEST => text.to_owned(),
        length => letters[..LONGEST / 2].iter().chain(&['…']).chain(&letters[length - LONGEST / 2..]).collect(),
    }
}

/// The text in lines no wider than `room`. A word that is too long breaks after punctuation, or else anywhere.
pub fn wrap(text: &str, room: f64, width_of: &dyn Fn(char) -> f64) -> Vec<String> {
    let fits = |text: &str| text.trim_end_matches(' ').chars().map(width_of).sum::<f64>() <= room + 1e-6;
    let breaks: [fn(char) -> bool; 3] = [|letter| letter == ' ', |letter| "_-./".contains(letter), |_| true];
    let mut pieces = vec![text];
    for breaks_after in breaks {
        let split = |piece| if fits(piece) { vec![piece] } else { piece.split_inclusive(breaks_after).collect() };
        pieces = pieces.into_iter().flat_map(split).collect();
    }
    let mut lines: Vec<String> = Vec::new();
    for piece in pieces {
        match lines.last_mut() {
            Some(line) if fits(&format!("{line}{piece}")) => line.push_str(piece),
            _ => lines.push(piece.to_owned()),
        }
    }
    lines.iter().map(|line| line.trim_end_matches(' ').to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_is_wrapped_whole() {
        let lines = |text| wrap(text, 9.0, &|_| 1.0).join("|");
        assert_eq!(lines("renewed and was satisfied"), "renewed|and was|satisfied");
        assert_eq!(lines("spend_in_year_2024"), "spend_in_|year_2024");
        assert_eq!(lines("aaaaaaaaXbbbb"), "aaaaaaaaX|bbbb");
        assert_eq!(wrap("", 9.0, &|_| 1.0), [""]);
    }

    #[test]
    fn a_very_long_name_keeps_both_ends() {
        let short = truncated(&format!("start{}end", "x".repeat(999)));
        assert!(short.starts_with("start") && short.ends_with("end") && short.chars().count() == LONGEST + 1);
    }
}
