//! Users' names as values in an experiment, and as arguments in a shell.

use crate::data::dataset::SeriesSource;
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

/// One argument for a POSIX shell.
pub fn shell_word(text: &str) -> String {
    let is_plain = !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-./=:".contains(c));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// (where, what) for the two ways to apply a finding's fix: each line in the experiment, and all of them as options.
pub fn ways_to_apply(fix: &str) -> Vec<(String, String)> {
    if let Some(line) = fix.strip_prefix("evaluate.").filter(|line| line.starts_with("mute ")) {
        return vec![("To mute it, under [evaluate]:".to_owned(), line.to_owned())];
    }
    let in_file = fix.lines().filter_map(|line| line.split_once('.')).map(|(table, line)| {
        let key = line.split(' ').next().unwrap_or_default();
        (format!("Under [{table}], replacing any line that sets \"{key}\":"), line.to_owned())
    });
    let options: Vec<_> = fix.lines().map(|line| format!("--set {}", shell_word(line))).collect();
    in_file.chain([("Or on the command line:".to_owned(), options.join(" "))]).collect()
}

/// The keys of an experiment that name `.npy` arrays, each with its path.
pub fn array_paths(experiment: &toml::Table) -> impl Iterator<Item = (String, &toml::Value)> {
    ["vectors", "series"].into_iter().flat_map(|key| {
        let all = experiment.get("data").and_then(|data| data.get(key)?.as_table()).into_iter().flatten();
        let arrays = all.filter(move |(_, it)| key == "vectors" || it.as_str().is_some_and(SeriesSource::names_array));
        arrays.map(move |(name, path)| (format!("data.{key}.{}", toml_string(name)), path))
    })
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
