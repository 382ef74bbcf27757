//! Whether a column holds numbers, and what they are.

use super::{
    NumberStyle,
    context::{Context, Raw},
    notation::Evidence,
    refusal::{Refusable, Refusal, Remedy},
    usable,
};
use crate::{
    Error,
    sample::LARGEST_NUMBER,
    table::{
        Cell, Decimal, Delimiter, Reading,
        names::{listed, quoted},
        number::{self, Number},
    },
};

/// What a column holds, going by the cells that are not missing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Nothing,
    Numbers,
    /// At least nine in ten are numbers, but not all.
    Strays,
    Text,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Meaning {
    /// Missing, or in no row that is kept.
    Nothing,
    Number(Number),
    Text,
}

/// What each word of a column means.
pub struct Profile {
    meanings: Vec<Meaning>,
    /// How many cells hold each word.
    pub counts: Vec<u32>,
    pub decimal: Option<Decimal>,
    pub content: Content,
    /// The share of numbers among the cells that are not missing.
    pub number_share: f64,
}

impl Profile {
    pub fn of(raw: &Raw, context: &Context) -> Self {
        let counts = raw.cells.word_counts();
        let decimal = decimal_of(raw, &counts, context);
        let meaning = |(word, &count): (usize, &u32)| {
            let text = raw.word(word);
            match number::parse(text.as_bytes(), decimal.or(Some(Decimal::Point))) {
                _ if count == 0 || context.marks.hides_number(&text) => Meaning::Nothing,
                Some(number) if context.marks.numbers.contains(&number.value) => Meaning::Nothing,
                Some(number) => Meaning::Number(number),
                None => Meaning::Text,
            }
        };
        let meanings = counts.iter().enumerate().map(meaning).collect();
        let mut profile = Self { meanings, counts, decimal, content: Content::Numbers, number_share: 1.0 };
        let texts: usize = profile.texts().map(|word| profile.counts[word] as usize).sum();
        if texts > 0 {
            let numbers = profile.numbers(raw).count();
            profile.number_share = numbers as f64 / (numbers + texts) as f64;
            profile.content = if numbers >= 9 * texts { Content::Strays } else { Content::Text };
        } else if profile.numbers(raw).next().is_none() {
            profile.content = Content::Nothing;
        }
        profile
    }

    /// The words that are neither numbers nor missing.
    pub fn texts(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.meanings.len()).filter(|&word| self.meanings[word] == Meaning::Text)
    }

    pub fn is_missing(&self, word: usize) -> bool {
        self.meanings[word] == Meaning::Nothing
    }

    /// The numbers that the column holds, in order.
    pub fn numbers(&self, raw: &Raw) -> impl Iterator<Item = f64> {
        raw.cells.iter().filter_map(|cell| match cell {
            Cell::Number(value) => Some(value),
            Cell::Word(word) => self.number(word).map(|number| number.value),
            Cell::Empty => None,
        })
    }

    /// The numbers, NaN where one is missing. Any other text is an error, whose help ends with `or_else`.
    pub fn into_numbers(self, raw: Raw, context: &Context, or_else: &str) -> Refusable<(Vec<f64>, NumberStyle)> {
        self.refuse_text(&raw, context, or_else)?;
        self.refuse_huge(&raw, context)?;
        self.refuse_ambiguous(&raw, context)?;
        let style = NumberStyle { decimal: self.decimal, unit: self.unit(&raw, context)?.to_owned() };
        let of_word: Vec<f64> =
            (0..self.meanings.len()).map(|word| self.number(word).map_or(f64::NAN, |n| n.value)).collect();
        Ok((raw.cells.into_numbers(&of_word), style))
    }

    fn number(&self, word: usize) -> Option<Number> {
        if let Meaning::Number(number) = self.meanings[word] { Some(number) } else { None }
    }

    fn any_number(&self, test: impl Fn(usize, Number) -> bool) -> Option<impl Fn(usize) -> bool> {
        let passes = move |word| self.number(word).is_some_and(|number| test(word, number));
        (0..self.meanings.len()).any(&passes).then_some(passes)
    }

    fn refuse_text(&self, raw: &Raw, context: &Context, or_else: &str) -> Refusable<()> {
        if self.texts().next().is_none() {
            return Ok(());
        }
        let (place, text) = context.first(raw, |word| self.meanings[word] == Meaning::Text);
        let error = Error::input(format!("expected a number, found {}", quoted(&text))).at(place);
        if number::is_number(&text) {
            let mark = self.decimal.unwrap_or(Decimal::Point);
            let help = format!("the decimal mark here is \"{mark}\": mend the cell, or set data.decimal{or_else}");
            return Err(error.help(help).into());
        }
        let error = error.help(format!("mend the cell, or list it under data.missing_values{or_else}"));
        let strays: Vec<String> = self.texts().take(20).map(|word| raw.word(word).into_owned()).collect();
        let shown = listed(strays.iter().take(3).map(String::as_str));
        let reason = format!("{} holds {shown} among its numbers", quoted(raw.name()));
        let remedy = match strays.len() {
            _ if usable::is_named_as_code(raw.name()) => Remedy::Categorical(raw.name().to_owned()),
            ..=5 if !strays.iter().any(|stray| number::is_number(stray)) => Remedy::MissingValues(strays),
            _ => Remedy::Exclude(raw.name().to_owned()),
        };
        Err(Refusal::new(error, raw.name(), remedy, reason))
    }

    fn refuse_huge(&self, raw: &Raw, context: &Context) -> Refusable<()> {
        let Some(is_huge) = self.any_number(|_, number| number.value.abs() > LARGEST_NUMBER) else { return Ok(()) };
        let (place, text) = context.first(raw, is_huge);
        let error = Error::input(format!("found {}, but a number must be finite and within ±1e100", quoted(&text)));
        let error = error.at(place).help("mend the cell, or list it under data.missing_values");
        let reason = format!("{} holds {}", quoted(raw.name()), quoted(&text));
        Err(Refusal::new(error, raw.name(), Remedy::MissingValues(vec![text.into_owned()]), reason))
    }

    /// Where nothing in the file shows the decimal mark, `1,234` is not guessed at. Nor is `1.234` beside
    /// semicolons, which come with decimal commas.
    fn refuse_ambiguous(&self, raw: &Raw, context: &Context) -> Refusable<()> {
        let doubtful: &[char] = if context.delimiter == Some(Delimiter::Byte(b';')) { &[',', '.'] } else { &[','] };
        let is_doubtful = |word: usize, _| self.decimal.is_none() && raw.cells.words()[word].contains(doubtful);
        let Some(is_doubtful) = self.any_number(is_doubtful) else { return Ok(()) };
        // With 900 beside it, in a file that uses commas to delimit, it is thousands.
        let mut numbers = self.numbers(raw);
        if context.delimiter == Some(Delimiter::Byte(b',')) && numbers.any(|value| (1.0..1000.0).contains(&value.abs()))
        {
            return Ok(());
        }
        let (place, text) = context.first(raw, is_doubtful);
        let value =
            |mark| number::parse(text.as_bytes(), Some(mark)).map_or(String::new(), |n| number::shortest(n.value));
        let (by_point, by_comma) = (value(Decimal::Point), value(Decimal::Comma));
        let reason = format!("{} could be {by_point} or {by_comma}", quoted(&text));
        let error = Error::input(format!("{reason}, and nothing in the file tells which"))
            .at(place)
            .help(format!("set data.decimal = \".\" for {by_point}, or data.decimal = \",\" for {by_comma}"));
        let likelier = if doubtful.len() == 2 && text.contains(',') { Decimal::Comma } else { Decimal::Point };
        Err(Refusal::new(error, raw.name(), Remedy::Decimal(likelier), reason))
    }

    /// The column's one unit. Dollars beside euros are an error.
    fn unit(&self, raw: &Raw, context: &Context) -> Refusable<&'static str> {
        let planned = if let Reading::Numbers { unit, .. } = raw.reading { unit } else { "" };
        let written = (0..self.meanings.len()).filter_map(|word| self.number(word)).map(|number| number.unit);
        let unit = std::iter::once(planned).chain(written).find(|unit| !unit.is_empty()).unwrap_or("");
        let Some(differs) = self.any_number(|_, number| !number.unit.is_empty() && number.unit != unit) else {
            return Ok(unit);
        };
        let (place, text) = context.first(raw, differs);
        let error = Error::input(format!("found {} in a column of {unit}", quoted(&text))).at(place);
        let reason = format!("{} mixes {unit} with {}", quoted(raw.name()), quoted(&text));
        Err(Refusal::new(
            error.help("convert the column to one unit"),
            raw.name(),
            Remedy::Exclude(raw.name().to_owned()),
            reason,
        ))
    }
}

fn decimal_of(raw: &Raw, counts: &[u32], context: &Context) -> Option<Decimal> {
    if let Reading::Numbers { decimal: Some(decimal), .. } = raw.reading {
        return Some(decimal);
    }
    let own = || {
        let words = raw.cells.words().iter().zip(counts);
        let marked = words.filter(|(text, count)| **count > 0 && text.contains(['.', ',']));
        Evidence::of(marked.map(|(text, _)| text), &context.marks).decimal()
    };
    context.given_decimal.or_else(own).or(context.file_decimal)
}
