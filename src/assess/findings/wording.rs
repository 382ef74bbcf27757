//! Numbers and names as findings write them.

/// The names that a message lists before it counts the rest.
const MOST_LISTED: usize = 5;

/// A line of TOML that sets a key to a list of strings.
pub fn list_line(key: &str, items: impl IntoIterator<Item = impl Into<String>>) -> String {
    let quote = |item: String| {
        let escape = |c: char| match c {
            '"' | '\\' => format!("\\{c}"),
            _ if c.is_control() => format!("\\u{:04X}", u32::from(c)),
            _ => c.to_string(),
        };
        format!("\"{}\"", item.chars().map(escape).collect::<String>())
    };
    format!("{key} = [{}]", items.into_iter().map(|item| quote(item.into())).collect::<Vec<_>>().join(", "))
}

/// "a", "a and b", or "a, b, c, d, e and 3 more".
pub fn listed(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    if items.len() > MOST_LISTED + 1 {
        let rest = items.split_off(MOST_LISTED).len();
        items.push(format!("{rest} more"));
    }
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// "1 row" or "3 rows".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A share in percent, with a decimal where a whole number would say none or all.
pub fn percent(share: f64) -> String {
    let percent = 100.0 * share;
    match percent {
        _ if percent > 0.0 && percent < 0.1 => "under 0.1%".to_owned(),
        _ if percent > 99.9 && percent < 100.0 - 1e-9 => "over 99.9%".to_owned(),
        0.1..5.0 | 99.0..=99.9 => format!("{percent:.1}%"),
        _ => format!("{percent:.0}%"),
    }
}

/// A score to at least three significant digits, and more where it would round to a flawless 1.
pub fn figure(value: f64) -> String {
    match value.abs() {
        0.995..1.0 => format!("{value:.5}"),
        0.0 | 0.1..10.0 => format!("{value:.3}"),
        10.0..1000.0 => format!("{value:.1}"),
        1000.0..1e9 => format!("{value:.0}"),
        0.001..0.1 => format!("{value:.5}"),
        _ => format!("{value:.2e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_survives_as_toml_on_one_line() {
        let name = "a \"b\" \\ \u{1b}[2J\n猫";
        let line = list_line("exclude", [name]);
        assert!(!line.contains(char::is_control));
        assert_eq!(line.parse::<toml::Table>().unwrap()["exclude"][0].as_str(), Some(name));
    }

    #[test]
    fn a_long_list_counts_its_rest() {
        assert_eq!(listed((1..=2).map(|n| n.to_string())), "1 and 2");
        assert_eq!(listed((1..=9).map(|n| n.to_string())), "1, 2, 3, 4, 5 and 4 more");
    }
}
