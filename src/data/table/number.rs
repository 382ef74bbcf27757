//! Numbers as people write them: `.2`, `1e-3`, `$1,000.00`, `1 234,5 €`, `92%`, `(5)`.

use super::Decimal;

/// A number, and the currency or `%` that stood beside it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Number {
    /// Never NaN, but it may be infinite. A percentage is already divided by 100.
    pub value: f64,
    pub unit: &'static str,
}

/// Longer signs come before those that they end or begin with.
const UNITS: [&str; 36] = [
    "US$", "CA$", "AU$", "NZ$", "HK$", "R$", "A$", "C$", "$", "%", "€", "£", "¥", "￥", "₹", "₩", "₽", "₺", "₪", "₫",
    "฿", "₱", "₴", "₦", "元", "円", "USD", "EUR", "GBP", "CHF", "JPY", "INR", "kr.", "kr", "zł", "Kč",
];

/// Reads a whole cell. Without a `decimal` mark, only what holds neither `.` nor `,` is a number.
#[inline]
pub fn parse(text: &[u8], decimal: Option<Decimal>) -> Option<Number> {
    if (decimal == Some(Decimal::Point) || !text.contains(&b'.'))
        && let Ok(value) = fast_float2::parse::<f64, _>(text)
    {
        return (!value.is_nan()).then_some(Number { value: value + 0.0, unit: "" });
    }
    if text.iter().all(|byte| byte.is_ascii() && !byte.is_ascii_digit()) {
        return None;
    }
    parse_formatted(str::from_utf8(text).ok()?, decimal)
}

/// The value of a text that is a number with a decimal point.
pub fn value_of(text: &str) -> Option<f64> {
    parse(text.as_bytes(), Some(Decimal::Point)).map(|number| number.value)
}

/// The value of a text with the likelier decimal mark, or else with the one that makes it a number.
pub fn value_with(text: &str, likelier: Option<Decimal>) -> Option<f64> {
    let marks = [likelier.unwrap_or(Decimal::Point), Decimal::Point, Decimal::Comma];
    marks.into_iter().find_map(|mark| Some(parse(text.as_bytes(), Some(mark))?.value))
}

/// Whether the text is a number with either decimal mark.
pub fn is_number(text: &str) -> bool {
    value_with(text, None).is_some()
}

/// The unit that is spelled so, or none.
pub fn unit_named(name: &str) -> &'static str {
    UNITS.iter().find(|&&unit| unit == name).unwrap_or(&"")
}

/// The shortest text that reads back as this number.
pub fn shortest(value: f64) -> String {
    if value == 0.0 || (1e-6..1e16).contains(&value.abs()) { format!("{}", value + 0.0) } else { format!("{value:e}") }
}

/// The number as a label. One that came from a 32-bit float is spelled as that float prints: 0.1, not 0.10000000149.
pub fn as_label(value: f64) -> String {
    let is_single = f64::from(value as f32) == value && value.fract() != 0.0;
    shortest(if is_single { (value as f32).to_string().parse().unwrap_or(value) } else { value })
}

/// The digits and the word of a text such as `1248 CC`, `12.5kg` or `3 m/s²`.
pub fn split_unit(text: &str) -> Option<(&str, &str)> {
    text.trim_start_matches(['-', '−', '+', '.']).chars().next().filter(|c| c.is_numeric())?;
    let end = text.find(|c: char| c.is_alphabetic() || c == '°')?;
    let digits = text[..end].trim_end();
    let unit = &text[end..];
    let is_word =
        unit.chars().count() <= 14 && !unit.trim_end_matches(['2', '3']).contains(|c: char| c.is_ascii_digit());
    is_word.then_some((digits, unit))
}

/// Takes signs, brackets and a unit off both ends, in whichever order they stand.
fn parse_formatted(text: &str, decimal: Option<Decimal>) -> Option<Number> {
    let mut rest = text.trim();
    let mut sign = None;
    let mut unit = "";
    while !(rest.starts_with(|c: char| c.is_numeric() || c == '.' || c == ',') && rest.ends_with(char::is_numeric)) {
        if sign.is_none()
            && let Some((found, inner)) = strip_sign(rest)
        {
            sign = Some(found);
            rest = inner.trim();
        } else if unit.is_empty()
            && let Some((found, inner)) = strip_unit(rest)
        {
            unit = found;
            rest = inner.trim();
        } else {
            break;
        }
    }
    Some(Number { value: sign.unwrap_or(1.0) * magnitude(rest, decimal, unit == "%")? + 0.0, unit })
}

fn strip_sign(text: &str) -> Option<(f64, &str)> {
    let in_brackets = || text.strip_prefix('(')?.strip_suffix(')');
    let negative = text.strip_prefix(['-', '−', '–', '－']).or_else(|| text.strip_suffix('-')).or_else(in_brackets);
    negative.map(|inner| (-1.0, inner)).or_else(|| Some((1.0, text.strip_prefix('+')?)))
}

fn strip_unit(text: &str) -> Option<(&'static str, &str)> {
    // `INR1042` is more likely an order's code than its price.
    let apart = |unit: &str, inner: &&str| !unit.ends_with(|c: char| c.is_ascii_uppercase()) || inner.starts_with(' ');
    UNITS.iter().find_map(|&unit| {
        let inner = text.strip_prefix(unit).filter(|inner| apart(unit, inner)).or_else(|| text.strip_suffix(unit))?;
        Some((unit, inner))
    })
}

/// Digits in groups, a fraction and an exponent.
fn magnitude(text: &str, decimal: Option<Decimal>, percent: bool) -> Option<f64> {
    let (mark, other) = match decimal {
        Some(Decimal::Point) => (Some('.'), Some(',')),
        Some(Decimal::Comma) => (Some(','), Some('.')),
        None => (None, None),
    };
    let mut plain = [0; 64];
    let mut length = 0;
    let mut groups = DigitGroups::default();
    let mut whole_part = true;
    for c in text.chars().map(narrow) {
        if whole_part && (Some(c) == other || matches!(c, ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’')) {
            groups.separate(c, plain[0])?;
            continue;
        }
        *plain.get_mut(length)? = match c {
            '0'..='9' | 'e' | 'E' => c as u8,
            '+' | '-' if length > 0 => c as u8,
            _ if Some(c) == mark => b'.',
            _ => return None,
        };
        length += 1;
        whole_part &= c.is_ascii_digit();
        groups.digits += usize::from(whole_part);
    }
    if groups.separator.is_some() && groups.digits != 3 {
        return None;
    }
    if percent {
        // An exponent moves the point exactly; a division would round twice.
        plain.get_mut(length..length + 3)?.copy_from_slice(b"e-2");
        if let Ok(value) = fast_float2::parse(&plain[..length + 3]) {
            return Some(value);
        }
    }
    Some(fast_float2::parse::<f64, _>(&plain[..length]).ok()? / if percent { 100.0 } else { 1.0 })
}

/// The ASCII twin of a full-width character.
fn narrow(c: char) -> char {
    if ('！'..='～').contains(&c) { char::from((u32::from(c) - 0xfee0) as u8) } else { c }
}

/// Checks that thousands are separated as thousands are.
#[derive(Default)]
struct DigitGroups {
    separator: Option<char>,
    /// Digits since the last separator.
    digits: usize,
}

impl DigitGroups {
    fn separate(&mut self, separator: char, first_digit: u8) -> Option<()> {
        let is_valid = match self.separator {
            None => (1..=3).contains(&self.digits) && first_digit != b'0',
            // India writes 12,34,567.
            Some(before) => before == separator && (self.digits == 3 || (self.digits == 2 && separator == ',')),
        };
        *self = Self { separator: Some(separator), digits: 0 };
        is_valid.then_some(())
    }
}

const POWERS_OF_TEN: [u32; 8] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000];

/// The fast path: the plain number that `text` begins with, and its length. It may stop short of the
/// number's end, so the caller must see that the cell ends there.
#[inline(always)]
pub fn plain_prefix(text: &[u8], mark: Option<u8>) -> Option<(f64, usize)> {
    let window: &[u8; 18] = text.first_chunk()?;
    let negative = window[0] == b'-';
    let sign = if negative { -1 } else { 1 };
    let (whole, whole_digits) = leading_digits(&window[usize::from(negative)..])?;
    let end = usize::from(negative) + whole_digits;
    if Some(window[end]) != mark {
        return (whole_digits > 0).then_some(((sign * whole) as f64, end));
    }
    let (fraction, digits) = leading_digits(&window[end + 1..])?;
    match POWERS_OF_TEN.get(digits) {
        _ if whole_digits + digits == 0 => None,
        // Fifteen digits at most, so both sides are exact and the quotient is rounded once.
        Some(&scale) => {
            Some(((sign * (whole * i64::from(scale) + fraction)) as f64 / f64::from(scale), end + 1 + digits))
        }
        None if mark == Some(b'.') => long_prefix(text),
        None => None,
    }
}

/// The fast path for a cell whose `length` is known. `text` begins with the cell, and may run on.
#[inline(always)]
pub fn plain_cell(text: &[u8], length: usize, mark: Option<u8>) -> Option<f64> {
    if let (1..=4, Some(&start)) = (length, text.first_chunk()) {
        // Pixels, counts and scores: a few digits, which take half the work of eight.
        let digits = (u32::from_le_bytes(start) ^ 0x3030_3030) << (32 - 8 * length);
        if (digits.wrapping_add(0x7676_7676) | digits) & 0x8080_8080 == 0 {
            let pairs = (digits.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff;
            return Some(f64::from(pairs.wrapping_mul(1 + (100 << 16)) >> 16));
        }
    }
    short_cell(text, length, mark).or_else(|| plain_prefix(text, mark).filter(|it| it.1 == length).map(|it| it.0))
}

/// A cell of a sign and up to eight more bytes, which are all digits but for one decimal mark.
#[inline(always)]
fn short_cell(text: &[u8], length: usize, mark: Option<u8>) -> Option<f64> {
    let window: &[u8; 9] = text.first_chunk()?;
    let negative = usize::from(window[0] == b'-');
    let length = Some(length.wrapping_sub(negative)).filter(|length| (2..=8).contains(length))?;
    let bytes = as_digits(&window[negative..])? << (64 - 8 * length);
    let marks = others(bytes) >> 7;
    let is_plain = marks & marks.wrapping_sub(1) == 0 && bytes & (marks * 0xff) == marks * u64::from(mark? ^ b'0');
    // The digits before the mark move up into its place.
    let before = (marks << 8).wrapping_sub(u64::from(marks != 0));
    let digits = joined(bytes & !before | bytes << 8 & before);
    let scale = POWERS_OF_TEN[marks.leading_zeros() as usize / 8 % 8];
    is_plain.then(|| (digits * (1 - 2 * negative as i64)) as f64 / f64::from(scale))
}

fn long_prefix(text: &[u8]) -> Option<(f64, usize)> {
    let (value, length) = fast_float2::parse_partial::<f64, _>(text).ok()?;
    (value.abs() <= crate::data::sample::LARGEST_NUMBER).then_some((value + 0.0, length))
}

/// The value and the number of the digits that `text` begins with, up to eight, found without a branch.
#[inline(always)]
fn leading_digits(text: &[u8]) -> Option<(i64, usize)> {
    let digits = as_digits(text)?;
    let count = others(digits).trailing_zeros() / 8;
    Some((joined(digits.unbounded_shl(64 - 8 * count)), count as usize))
}

const EACH: u64 = 0x0101_0101_0101_0101;

/// Eight bytes, the first one lowest, in which each digit is its value.
#[inline(always)]
fn as_digits(text: &[u8]) -> Option<u64> {
    Some(u64::from_le_bytes(*text.first_chunk()?) ^ (EACH * u64::from(b'0')))
}

/// The top bit of each byte that is no digit. After one that is not ASCII, digits may have it too.
#[inline(always)]
fn others(digits: u64) -> u64 {
    (digits.wrapping_add(EACH * 0x76) | digits) & (EACH * 0x80)
}

/// The number that eight digits make.
#[inline(always)]
fn joined(digits: u64) -> i64 {
    let pairs = (digits.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let quads = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    (quads.wrapping_mul(1 + (10_000 << 32)) >> 32) as i64
}

#[cfg(test)]
mod tests {
    use super::{Decimal::*, *};
    use crate::basics::Random;

    fn read(text: &str, decimal: Decimal) -> Option<f64> {
        parse(text.as_bytes(), Some(decimal)).map(|number| number.value)
    }

    #[test]
    fn the_usual_spellings_are_read() {
        #[rustfmt::skip]
        let with_points = [
            ("$1,000.00", 1000.0), (".2", 0.2), ("1e-3", 0.001), ("92%", 0.92), ("7.1 %", 0.071), ("-$5", -5.0),
            ("$-5", -5.0), ("($1,200)", -1200.0), ("5.5-", -5.5), ("−3", -3.0), ("1'234.5", 1234.5), ("+4", 4.0),
            ("12,34,567", 1234567.0), ("１２.５", 12.5), ("3504.", 3504.0), ("CHF 12.50", 12.5), ("1e1%", 0.1),
        ];
        for (text, value) in with_points {
            assert_eq!(read(text, Point), Some(value), "{text}");
        }
        for (text, value) in [("1.200,5", 1200.5), ("1\u{a0}234,5 €", 1234.5), ("-0,25", -0.25), ("1,5E-2", 0.015)] {
            assert_eq!(read(text, Comma), Some(value), "{text}");
        }
    }

    #[test]
    fn near_misses_are_no_numbers() {
        let misses = "|-|.|$|1,5|0,123|1,2345|,123|1,234 567|5.l|--5|$5%|1-2|nan|e5|2024-01-31|31.01.2024|1 2|(5|INR1042|1.5,000|½";
        for text in misses.split('|') {
            assert_eq!(read(text, Point), None, "{text}");
        }
        assert_eq!(read("1.5", Comma), None);
        assert_eq!(parse(b"1.234", None), None);
    }

    #[test]
    fn the_fast_path_agrees_with_the_standard_library() {
        let mut random = Random::new(1, "numbers");
        let mut taken = 0;
        for _ in 0..200_000 {
            let alphabet = b"01234567890123456789012345678901234567890123456789...--e:/\xff";
            let mut text: Vec<u8> = (0..random.below(22)).map(|_| alphabet[random.below(alphabet.len())]).collect();
            let whole = text.len();
            text.extend([b';'; 18]);
            let as_cell = plain_cell(&text, whole, Some(b'.')).map(|value| (value, whole));
            for (value, length) in [plain_prefix(&text, Some(b'.')), as_cell].into_iter().flatten() {
                let expected: f64 = str::from_utf8(&text[..length]).unwrap().parse().unwrap();
                assert_eq!(value.to_bits(), (expected + 0.0).to_bits(), "{}", text.escape_ascii());
                taken += 1;
            }
        }
        assert!(taken > 200_000);
    }
}
