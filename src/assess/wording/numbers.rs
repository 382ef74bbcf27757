//! Numbers as people read them.

use crate::basics::grouped;

/// What stands for a value that is not defined.
pub const UNDEFINED: &str = "n/a";

/// With so many decimals, and never "-0.0".
pub fn fixed(value: f64, decimals: usize) -> String {
    let digits = format!("{:.decimals$}", value.abs());
    let is_negative = value < 0.0 && digits.contains(|c| matches!(c, '1'..='9'));
    format!("{}{}", if is_negative { "-" } else { "" }, grouped(&digits))
}

/// To about `digits` significant digits, but whole digits are never rounded away.
pub fn significant(value: f64, digits: usize) -> String {
    let size = value.abs();
    if size == 0.0 {
        "0".to_owned()
    } else if !(1e-5..1e12).contains(&size) {
        format!("{value:.*e}", digits.saturating_sub(1))
    } else {
        fixed(value, (digits as f64 - 1.0 - libm::log10(size).floor()).max(0.0) as usize)
    }
}

/// As [`significant`], without zeros that add nothing.
pub fn short(value: f64, digits: usize) -> String {
    let text = significant(value, digits);
    let (number, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    let number = if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number };
    format!("{number}{exponent}")
}

/// A fraction as a percentage. Only all is 100% and only none is 0%.
pub fn percent(fraction: f64) -> String {
    let decimals = if fraction == 0.0 || fraction == 1.0 { 0 } else { decimals_of(fraction) - 2 };
    format!("{}%", fixed(fraction * 100.0, decimals))
}

/// A fraction as a whole percentage, where room is short.
pub fn rough_percent(fraction: f64) -> String {
    match fraction {
        0.0 | 1.0 => percent(fraction),
        ..0.005 => "<1%".to_owned(),
        0.995..1.0 => ">99%".to_owned(),
        _ => format!("{}%", fixed(fraction * 100.0, 0)),
    }
}

/// A score between about 0 and 1.
pub fn ratio(value: f64) -> String {
    if value.abs() >= 10.0 { significant(value, 4) } else { fixed(value, decimals_of(value)) }
}

/// Three decimals, or as many as it takes to show the distance to 0 or 1.
fn decimals_of(fraction: f64) -> usize {
    let distance = fraction.abs().min((1.0 - fraction).abs());
    if distance < 1e-9 { 3 } else { (-libm::log10(2.0 * distance).floor()).clamp(3.0, 7.0) as usize }
}

/// A value in a column's unit, written by `write`. A `%` column holds fractions.
pub fn in_unit(value: f64, unit: &str, write: impl Fn(f64) -> String) -> String {
    if unit == "%" {
        return format!("{}%", write(value * 100.0));
    }
    let text = write(value);
    if is_word(unit) {
        return format!("{text}\u{a0}{unit}");
    }
    match text.strip_prefix('-') {
        Some(size) => format!("-{unit}{size}"),
        None => format!("{unit}{text}"),
    }
}

/// A unit such as `kg` or `°C` follows its number, and a currency sign stands before it.
fn is_word(unit: &str) -> bool {
    unit.ends_with(char::is_alphanumeric)
}

/// A computed amount, such as an error, in a column's unit.
pub fn amount(value: f64, unit: &str) -> String {
    let is_money = !matches!(unit, "" | "%") && !is_word(unit);
    match value.abs() {
        0.1..1000.0 if is_money && value.fract() != 0.0 => in_unit(value, unit, |value| fixed(value, 2)),
        size => in_unit(value, unit, |value| short(value, if is_money && size < 0.1 { 2 } else { 4 })),
    }
}

/// An amount among others that lie about `spread` apart. Values close together, such as latitudes, get more digits.
pub fn amount_among(value: f64, unit: &str, spread: Option<f64>) -> String {
    match spread.map(|spread| value.abs() / spread) {
        Some(..1e-12) => amount(0.0, unit), // Rounding error.
        Some(ratio @ 20.0..1e12) => in_unit(value, unit, |value| short(value, 4 + libm::log10(ratio) as usize)),
        _ => amount(value, unit),
    }
}

/// A number from the data, with all the digits that it is likely to have had.
pub fn original(value: f64, unit: &str) -> String {
    in_unit(value, unit, |value| short(value, 9))
}

/// Takes the thousands marks out of one column's numbers if they may be years or codes: all small, and without a unit.
pub fn unmark_if_small<'a>(numbers: impl IntoIterator<Item = &'a mut String>) {
    let numbers: Vec<_> = numbers.into_iter().collect();
    let is_small = |text: &&mut String| text.replace(',', "").parse().is_ok_and(|value: f64| value.abs() < 10_000.0);
    if numbers.iter().all(is_small) {
        numbers.into_iter().for_each(|text| text.retain(|letter| letter != ','));
    }
}

/// One such number.
pub fn unmarked(mut number: String) -> String {
    unmark_if_small([&mut number]);
    number
}

/// The text with a plus sign if `value` is above 0.
pub fn signed(value: f64, text: String) -> String {
    if value > 0.0 { format!("+{text}") } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_miss_is_never_rounded_to_perfect() {
        assert_eq!(
            [1.0, 0.99996, 29.0 / 30.0, 0.00004, 0.0].map(percent),
            ["100%", "99.996%", "96.7%", "0.004%", "0%"]
        );
        assert_eq!([0.999, 0.001, 0.5].map(rough_percent), [">99%", "<1%", "50%"]);
        assert_eq!([0.9996, -0.25, 1.0].map(ratio), ["0.9996", "-0.250", "1.000"]);
    }

    #[test]
    fn a_column_has_thousands_marks_throughout_or_not_at_all() {
        let column = |texts: [&str; 2]| {
            let mut texts = texts.map(str::to_owned);
            unmark_if_small(&mut texts);
            texts.join(" ")
        };
        assert_eq!(column(["1,978", "1,986.5"]), "1978 1986.5");
        assert_eq!(column(["9,985.3", "10,574"]), "9,985.3 10,574");
        assert_eq!(column(["$1,200", "$900"]), "$1,200 $900");
    }

    #[test]
    fn amounts_keep_their_unit_and_size() {
        assert_eq!(amount(-53.159, "$"), "-$53.16");
        assert_eq!(amount(1_234_567.8, "€"), "€1,234,568");
        assert_eq!(amount(0.925, "%"), "92.5%");
        assert_eq!([1.5e-9, 2e100, 100.0].map(|value| amount(value, "")), ["1.5e-9", "2e100", "100"]);
        assert_eq!([2015.0, -77.002808].map(|value| original(value, "")), ["2,015", "-77.002808"]);
        assert_eq!(fixed(-0.001, 1), "0.0");
        assert_eq!(amount_among(38.912341, "", Some(0.02)), "38.91234");
        assert_eq!(amount_among(-6.661e-16, "", Some(1.0)), "0");
    }
}
