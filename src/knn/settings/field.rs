//! One value of an experiment, read as the type that its key wants.

use std::str::FromStr;

use toml::{Table, Value};

use super::FeatureNames;
use crate::basics::{Error, Result};

/// A value, and the key that it stands under.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub key: &'a str,
    pub value: &'a Value,
    /// `None` before the data is read. Only the form of a value that names features can be checked then.
    pub features: Option<&'a dyn FeatureNames>,
}

/// A way to read a [`Field`].
type FieldReader<'a, T> = fn(Field<'a>) -> Result<T>;

impl<'a> Field<'a> {
    /// The value under a dotted key, if there is one.
    pub fn find(root: &'a Table, key: &'a str) -> Option<Self> {
        let mut names = key.split('.');
        let top = root.get(names.next()?)?;
        names.try_fold(top, |value, name| value.get(name)).map(|value| Self { key, value, features: None })
    }

    /// Names this value as the one at fault.
    pub fn fault(self, error: Error) -> Error {
        error.key(self.key, spelling(self.value).as_deref())
    }

    pub fn expected(self, what: &str) -> Error {
        let found = match self.value {
            Value::String(text) => format!("the text \"{text}\""),
            Value::Array(_) => "a list".to_owned(),
            Value::Table(_) => "a table".to_owned(),
            other => other.to_string(),
        };
        self.fault(Error::input(format!("{}: expected {what}, found {found}", self.key)))
    }

    /// Like [`Field::expected`], for a value that is written without quotes.
    fn expected_bare(self, what: &str) -> Error {
        match self.value.as_str().map(Value::from_str) {
            Some(Ok(Value::Integer(_) | Value::Float(_) | Value::Boolean(_))) => {
                self.expected(what).help("write it without quotes")
            }
            _ => self.expected(what),
        }
    }

    pub fn text(self) -> Result<&'a str> {
        self.value.as_str().ok_or_else(|| self.expected("text in quotes"))
    }

    /// The name of a column or class, which may look like a number.
    pub fn label(self) -> Result<String> {
        spelling(self.value).ok_or_else(|| self.expected("one name in quotes"))
    }

    pub fn flag(self) -> Result<bool> {
        self.value.as_bool().ok_or_else(|| self.expected_bare("true or false"))
    }

    pub fn number(self) -> Result<f64> {
        match *self.value {
            Value::Integer(whole) => Ok(whole as f64),
            Value::Float(number) if number.is_finite() => Ok(number),
            _ => Err(self.expected_bare("a number")),
        }
    }

    pub fn whole(self, least: usize) -> Result<usize> {
        let whole = self.value.as_integer().and_then(|whole| usize::try_from(whole).ok());
        let what = || format!("a whole number of at least {least}");
        whole.filter(|&whole| whole >= least).ok_or_else(|| self.expected_bare(&what()))
    }

    pub fn word<T: FromStr<Err = Error>>(self) -> Result<T> {
        self.text()?.parse().map_err(|error| self.fault(error))
    }

    /// `None` for the word "none".
    pub fn unless_none<T>(self, read: FieldReader<'a, T>) -> Result<Option<T>> {
        if self.value.as_str() == Some("none") { Ok(None) } else { read(self).map(Some) }
    }

    /// The items of a list. A lone value is a list of one.
    pub fn list<T>(self, read: FieldReader<'a, T>) -> Result<Vec<T>> {
        let items = self.value.as_array().map_or(std::slice::from_ref(self.value), Vec::as_slice);
        items.iter().map(|value| read(Field { value, ..self })).collect()
    }

    pub fn filled_list<T>(self, read: FieldReader<'a, T>) -> Result<Vec<T>> {
        if self.value.as_array().is_some_and(Vec::is_empty) {
            let error = Error::input(format!("{} has an empty list", self.key));
            return Err(self.fault(error).help("name at least one value, or remove the key"));
        }
        self.list(read)
    }

    /// The entries of a table under the user's own names. TOML takes `leaf.width = 4` for a table within
    /// the table; here it is the name `leaf.width`.
    pub fn entries<T>(self, example: &str, read: FieldReader<'a, T>) -> Result<Vec<(String, T)>> {
        let table = self.value.as_table().ok_or_else(|| self.expected(&format!("a table such as {example}")))?;
        let mut entries = Vec::new();
        for (name, value) in table {
            let field = Field { value, ..self };
            if value.is_table() {
                let inner = field.entries(example, read)?;
                entries.extend(inner.into_iter().map(|(rest, value)| (format!("{name}.{rest}"), value)));
            } else {
                entries.push((name.clone(), read(field)?));
            }
        }
        Ok(entries)
    }
}

/// How a single value is spelled; `None` for a list or a table.
pub fn spelling(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Array(_) | Value::Table(_) => None,
        other => Some(other.to_string()),
    }
}
