//! Users' names as values in an experiment.

/// A TOML string on one line. The `toml` crate would break one that holds a newline.
pub fn toml_string(text: impl ToString) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04X}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.to_string().chars().map(escape).collect::<String>())
}

/// A TOML list of strings, on one line.
pub fn toml_list(items: impl IntoIterator<Item = impl ToString>) -> String {
    format!("[{}]", items.into_iter().map(toml_string).collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_survives_as_toml_on_one_line() {
        let name = "a \"b\" \\ \u{1b}[2J\n\u{7f}猫";
        let line = format!("exclude = {}", toml_list([name]));
        assert!(!line.contains(char::is_control));
        assert_eq!(line.parse::<toml::Table>().unwrap()["exclude"][0].as_str(), Some(name));
    }
}
