//! Whether a column holds numbers, and what they are.

use super::{Context, DecimalEvidence, FixableError, NumberStyle, Raw, Remedy, units, usable};
use crate::{
    Error,
    data::{
        sample::LARGEST_NUMBER,
        table::{
            Cell, Decimal, Delimiter, Dtype, Reading, fold, listed,
            number::{self, Number},
            quoted,
        },
    },
};

/// What a column holds, going by the training cells that are not missing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Nothing,
    Numbers,
    /// At least nine in ten are numbers, but not all.
    MostlyNumbers,
    Text,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum WordMeaning {
    /// Missing, or in no row that is kept.
    Nothing,
    Number(Number),
    Text,
}

/// Words that stand for "missing" in many files, though ksweep takes none of them so unless it is told.
#[rustfmt::skip]
const LIKELY_MISSING: [&str; 16] = [
    "-", "--", "—", "–", ".", "..", "...", "n.a.", "n.a", "none", "nil", "missing", "unknown", "#div/0!", "#value!", "\\n",
];

/// `init` lists no more values than this as missing in one column.
const MAX_LISTED: usize = 1000;

/// What each word of a column means.
pub struct Profile {
    meanings: Vec<WordMeaning>,
    /// How many training rows hold each word.
    pub counts: Vec<u32>,
    training_rows: usize,
    decimal: Option<Decimal>,
    /// The column's unit, if it is known or is a word.
    unit: String,
    pub content: Content,
    /// The fraction of numbers among the training cells that are not missing.
    pub number_fraction: f64,
}

impl Profile {
    /// `unit` is the one that training found, if these are new rows.
    pub fn of(raw: &Raw, unit: Option<&str>, context: &Context) -> Self {
        let (counts, test_counts) = raw.word_counts(context);
        let decimal = decimal_of(raw, &counts, context).or_else(|| decimal_of(raw, &test_counts, context));
        let read = |text: &str| match number::parse(text.as_bytes(), decimal.or(Some(Decimal::Point))) {
            Some(number) if raw.na.numbers.contains(&number.value) => WordMeaning::Nothing,
            number => number.map_or(WordMeaning::Text, WordMeaning::Number),
        };
        let meaning = |word: usize| match raw.word(word) {
            text if counts[word] + test_counts[word] == 0 || raw.na.among_numbers(&text) => WordMeaning::Nothing,
            text => read(&text),
        };
        let meanings = (0..counts.len()).map(meaning).collect();
        let training_rows = context.training_rows();
        let known = unit.or((raw.heading.dtype == Dtype::Durations).then_some(units::SECONDS));
        let unit = known.unwrap_or_default().to_owned();
        let mut profile =
            Self { meanings, counts, training_rows, decimal, unit, content: Content::Numbers, number_fraction: 1.0 };
        if profile.texts().next().is_some() {
            let texts = profile.texts().filter(|&word| profile.counts[word] > 0);
            let texts = texts.map(|word| (&raw.cells.words()[word], profile.counts[word]));
            let unit = known.or_else(|| units::of_column(texts, profile.numbers(raw).count()));
            profile.unit = unit.unwrap_or_default().to_owned();
            for word in profile.texts().filter(|_| unit.is_some()).collect::<Vec<_>>() {
                let text = raw.word(word);
                let parts = number::split_unit(&text).filter(|parts| units::are_same(parts.1, &profile.unit));
                profile.meanings[word] = parts.map_or(WordMeaning::Text, |parts| read(parts.0));
            }
        }
        let texts: usize = profile.texts().map(|word| profile.counts[word] as usize).sum();
        if texts > 0 {
            let numbers = profile.numbers(raw).count();
            profile.number_fraction = numbers as f64 / (numbers + texts) as f64;
            profile.content = if numbers >= 9 * texts { Content::MostlyNumbers } else { Content::Text };
        } else if profile.numbers(raw).next().is_none() {
            profile.content = Content::Nothing;
        }
        profile
    }

    /// The distinct numbers in rising order, unless there are more than [`usable::FEW_VALUES`].
    pub fn few_numbers(&self, raw: &Raw) -> Option<Vec<f64>> {
        let mut distinct: Vec<f64> = Vec::new();
        for value in self.numbers(raw) {
            if let Err(place) = distinct.binary_search_by(|known| known.total_cmp(&value)) {
                (distinct.len() < usable::FEW_VALUES).then(|| distinct.insert(place, value))?;
            }
        }
        Some(distinct)
    }

    /// The words that are no numbers, if each is likely to stand for a missing one.
    pub fn likely_missing(&self, raw: &Raw) -> Option<Vec<String>> {
        let likely = |word| Some(raw.word(word).into_owned()).filter(|text| LIKELY_MISSING.contains(&&*fold(text)));
        self.texts().map(likely).collect()
    }

    /// The words that are neither numbers nor missing.
    pub fn texts(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.meanings.len()).filter(|&word| self.meanings[word] == WordMeaning::Text)
    }

    pub fn is_missing(&self, word: usize) -> bool {
        self.meanings[word] == WordMeaning::Nothing
    }

    /// The numbers that the training rows hold, in order.
    pub fn numbers(&self, raw: &Raw) -> impl Iterator<Item = f64> {
        raw.cells.iter().take(self.training_rows).filter_map(|cell| match cell {
            Cell::Number(value) => Some(value),
            Cell::Word(word) => self.number(word).map(|number| number.value),
            Cell::Empty => None,
        })
    }

    /// Makes every cell a number, or empty. Any other text is an error, whose help ends with `or_else`.
    pub fn parse(self, raw: &mut Raw, context: &Context, or_else: &str) -> Result<NumberStyle, FixableError> {
        self.refuse_text(raw, context, or_else)?;
        self.refuse_huge(raw, context)?;
        self.refuse_ambiguous(raw, context)?;
        let style = NumberStyle { decimal: self.decimal, unit: self.unit(raw, context)?.to_owned() };
        let value = |word| self.number(word).map_or(f64::NAN, |number| number.value);
        raw.cells.replace_words(&(0..self.meanings.len()).map(value).collect::<Vec<_>>());
        Ok(style)
    }

    fn number(&self, word: usize) -> Option<Number> {
        if let WordMeaning::Number(number) = self.meanings[word] { Some(number) } else { None }
    }

    fn any_number(&self, test: impl Fn(usize, Number) -> bool) -> Option<impl Fn(usize) -> bool> {
        let passes = move |word| self.number(word).is_some_and(|number| test(word, number));
        (0..self.meanings.len()).any(&passes).then_some(passes)
    }

    fn refuse_text(&self, raw: &Raw, context: &Context, or_else: &str) -> Result<(), FixableError> {
        if self.texts().next().is_none() {
            return Ok(());
        }
        let (place, text) = context.first(raw, |word| self.meanings[word] == WordMeaning::Text);
        let error = place.mark(Error::input(format!("expected a number, found {}", quoted(&text))));
        if number::is_number(&text) {
            let mark = self.decimal.unwrap_or(Decimal::Point);
            let help = format!("the decimal mark here is \"{mark}\": fix the cell, or set data.decimal{or_else}");
            return Err(error.help(help).into());
        }
        let error = error.help(format!("fix the cell, or list it under data.missing_values{or_else}"));
        let strays: Vec<String> = self.texts().take(MAX_LISTED + 1).map(|word| raw.word(word).into_owned()).collect();
        let shown = listed(strays.iter().take(3).map(String::as_str));
        let mut reason = format!("{} holds {shown} among its numbers", quoted(raw.name()));
        let is_bound = |text: &str| text.contains(['+', '<', '>', '≤', '≥']) && text.contains(char::is_numeric);
        // Beside 0, 1 and 2, a bound such as 3+ or a word that recurs is one more level. A lone word is a typo.
        let is_level = |word: usize| self.counts[word] >= 3 || is_bound(&raw.word(word));
        let are_levels = self.texts().any(is_level)
            && self.few_numbers(raw).is_some_and(|values| values.iter().all(|value| value.fract() == 0.0));
        let remedy = match self.likely_missing(raw) {
            Some(values) => Remedy::MissingValues(values),
            None if are_levels || usable::is_named_as_code(raw.name()) => Remedy::Categorical(raw.name().to_owned()),
            None if strays.len() <= MAX_LISTED && !strays.iter().any(|it| number::is_number(it)) => {
                if let Some(bound) = strays.iter().find(|it| is_bound(it)).map(|it| quoted(it)) {
                    reason += &format!("; {bound} is a bound and would get the median, so better write a number there");
                }
                Remedy::MissingValues(strays)
            }
            None => Remedy::Exclude(raw.name().to_owned()),
        };
        Err(FixableError::new(error, raw.name(), remedy, reason))
    }

    fn refuse_huge(&self, raw: &Raw, context: &Context) -> Result<(), FixableError> {
        let Some(is_huge) = self.any_number(|_, number| number.value.abs() > LARGEST_NUMBER) else { return Ok(()) };
        let (place, text) = context.first(raw, is_huge);
        let error = Error::input(format!("found {}, but a number must be finite and within ±1e100", quoted(&text)));
        let error = place.mark(error).help("fix the cell, or list it under data.missing_values");
        let reason = format!("{} holds {}", quoted(raw.name()), quoted(&text));
        Err(FixableError::new(error, raw.name(), Remedy::MissingValues(vec![text.into_owned()]), reason))
    }

    /// Where nothing in the file shows the decimal mark, `1,234` is not guessed at. Nor is `1.234` beside
    /// semicolons, which come with decimal commas.
    fn refuse_ambiguous(&self, raw: &Raw, context: &Context) -> Result<(), FixableError> {
        let marks: &[char] = if context.delimiter == Some(Delimiter::Byte(b';')) { &[',', '.'] } else { &[','] };
        let is_ambiguous =
            |word: usize, _| self.decimal.is_none() && raw.cells.words()[word].trim_end_matches('.').contains(marks);
        let Some(is_ambiguous) = self.any_number(is_ambiguous) else { return Ok(()) };
        // With 900 beside it, in a file that uses commas to delimit, it is thousands.
        let mut numbers = self.numbers(raw);
        if context.delimiter == Some(Delimiter::Byte(b',')) && numbers.any(|value| (1.0..1000.0).contains(&value.abs()))
        {
            return Ok(());
        }
        let (place, text) = context.first(raw, is_ambiguous);
        let digits = number::split_unit(&text).map_or(&*text, |parts| parts.0);
        let value = |mark| number::value_with(digits, Some(mark)).map_or(String::new(), number::shortest);
        let by_point = value(Decimal::Point);
        let by_comma = value(Decimal::Comma);
        let reason = format!("{} could be {by_point} or {by_comma}", quoted(&text));
        let error = place
            .mark(Error::input(format!("{reason}, and nothing in the file tells which")))
            .help(format!("set data.decimal = \".\" for {by_point}, or data.decimal = \",\" for {by_comma}"));
        let likelier = if marks.len() == 2 && text.contains(',') { Decimal::Comma } else { Decimal::Point };
        Err(FixableError::new(error, raw.name(), Remedy::Decimal(likelier), reason))
    }

    /// The column's one unit. Dollars beside euros are an error.
    fn unit(&self, raw: &Raw, context: &Context) -> Result<&str, FixableError> {
        let planned = if let Reading::Numbers { unit, .. } = raw.reading { unit } else { "" };
        let written = (0..self.meanings.len()).filter_map(|word| self.number(word)).map(|number| number.unit);
        let unit = [planned].into_iter().chain(written).find(|unit| !unit.is_empty()).unwrap_or("");
        let unit = if self.unit.is_empty() { unit } else { &self.unit };
        let Some(differs) = self.any_number(|_, number| !number.unit.is_empty() && number.unit != unit) else {
            return Ok(unit);
        };
        let (place, text) = context.first(raw, differs);
        let error = place.mark(Error::input(format!("found {} in a column of {unit}", quoted(&text))));
        let reason = format!("{} mixes {unit} with {}", quoted(raw.name()), quoted(&text));
        let remedy = Remedy::Exclude(raw.name().to_owned());
        Err(FixableError::new(error.help("convert the column to one unit"), raw.name(), remedy, reason))
    }
}

fn decimal_of(raw: &Raw, counts: &[u32], context: &Context) -> Option<Decimal> {
    if let Reading::Numbers { decimal: Some(decimal), .. } = raw.reading {
        return Some(decimal);
    }
    let own = || {
        let words = raw.cells.words().iter().zip(counts);
        let telling = words.filter(|(text, count)| **count > 0 && text.contains(['.', ',']));
        DecimalEvidence::of(telling.map(|(text, _)| number::split_unit(text).map_or(text, |parts| parts.0)), &raw.na)
            .decimal()
    };
    context.given_decimal.or_else(own).or(context.file_decimal)
}
