//! Literals and templates in the two languages. Users' text enters code only through [`Language::text`].

/// The language of a program.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Language {
    Python,
    Rust,
}

impl Language {
    /// A string literal, with every character escaped that could end it, hide in it or steer a terminal.
    pub fn text(self, text: &str) -> String {
        let spell = |c: char| match c {
            '"' | '\\' => format!("\\{c}"),
            ' '..='~' => c.to_string(),
            _ if c.is_alphanumeric() => c.to_string(),
            _ if self == Self::Rust => c.escape_unicode().to_string(),
            _ => format!("\\U{:08x}", u32::from(c)),
        };
        format!("\"{}\"", text.chars().map(spell).collect::<String>())
    }

    pub fn texts<S: AsRef<str>>(self, texts: impl IntoIterator<Item = S>) -> String {
        self.list(texts.into_iter().map(|text| self.text(text.as_ref())))
    }

    pub fn numbers(self, numbers: impl IntoIterator<Item = f64>) -> String {
        self.list(numbers.into_iter().map(|number| format!("{number:?}")))
    }

    /// A list in Python, a slice in Rust.
    pub fn list(self, items: impl Iterator<Item = String>) -> String {
        format!("{}[{}]", self.pick("", "&"), items.collect::<Vec<_>>().join(", "))
    }

    pub fn flag(self, flag: bool) -> &'static str {
        if flag { self.pick("True", "true") } else { self.pick("False", "false") }
    }

    pub fn pick<T>(self, python: T, rust: T) -> T {
        if self == Self::Python { python } else { rust }
    }

    /// A section of the language's template, with each `«key»` replaced. What is put in is never searched for keys.
    pub fn section(self, name: &str, values: &[(&str, &str)]) -> String {
        let template = self.pick(include_str!("templates/python.txt"), include_str!("templates/rust.txt"));
        let mut sections = template.split("§ ").filter_map(|section| section.split_once('\n'));
        let (_, text) = sections.find(|section| section.0 == name).expect("the template has every section");
        let value_of = |key: &str| values.iter().find(|value| value.0 == key).expect("every key has a value").1;
        text.split(['«', '»']).enumerate().map(|(i, part)| if i % 2 == 0 { part } else { value_of(part) }).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_literal() {
        let text = "é\"\\\n\u{202e}";
        assert_eq!(Language::Python.text(text), r#""é\"\\\U0000000a\U0000202e""#);
        assert_eq!(Language::Rust.text(text), r#""é\"\\\u{a}\u{202e}""#);
    }
}
