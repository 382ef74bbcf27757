//! ARFF, as Weka reads it: declared attributes, then dense or sparse rows.

use std::borrow::Cow;

use foldhash::HashSet;
use jiff::fmt::strtime::BrokenDownTime;

use super::{BlockReader, Chunk, ColumnLanes, Cursor, LineError, Start, Syntax, cursor};
use crate::{
    Error, Result,
    basics::counted,
    data::table::{Delimiter, Dtype, Head, Reading, Texts, header, names},
};

const COMMA: Delimiter = Delimiter::Byte(b',');

/// The fields of Java's `SimpleDateFormat` as those of `strptime`. A field is a run of one letter that begins so.
#[rustfmt::skip]
const DATE_FIELDS: [(&str, &str); 16] = [
    ("yyy", "%Y"), ("yy", "%y"), ("MMMM", "%B"), ("MMM", "%b"), ("M", "%m"), ("d", "%d"), ("EEEE", "%A"), ("E", "%a"),
    ("H", "%H"), ("h", "%I"), ("m", "%M"), ("s", "%S"), ("S", "%f"), ("a", "%p"), ("Z", "%z"), ("XXX", "%:z"),
];

struct Arff(Vec<Attribute>);

struct Attribute {
    name: String,
    dtype: Dtype,
    /// The value where a sparse row leaves it out: 0, or the first label.
    default: Vec<u8>,
    labels: HashSet<Vec<u8>>,
    /// A date's format, if it has one that `strptime` can express.
    format: Option<String>,
}

/// Whether the text opens with a relation, or soon declares an attribute.
pub fn is_arff(blocks: &mut BlockReader) -> Result<bool> {
    while next_statement(&mut Cursor::new(blocks.pending(), COMMA)).is_none() && blocks.grow()? {}
    let mut cursor = Cursor::new(blocks.pending(), COMMA);
    let declares = |(i, line)| is_keyword(line, "@attribute") || (i == 0 && is_keyword(line, "@relation"));
    Ok(std::iter::from_fn(|| next_statement(&mut cursor)).take(100).enumerate().any(declares))
}

pub fn start(blocks: &mut BlockReader, label: &str) -> Result<Start> {
    loop {
        let text = blocks.pending();
        let text = if blocks.ended() { text } else { &text[..cursor::whole_lines(text)] };
        if let Some(start) = read_header(text).map_err(|fault| fault.placed(label, 1))? {
            return Ok(start);
        }
        if !blocks.grow()? {
            return Err(Error::input("is ARFF, but has no @data line"));
        }
    }
}

/// `None` if the text ends before `@data`.
fn read_header(text: &[u8]) -> Result<Option<Start>, LineError> {
    let mut cursor = Cursor::new(text, COMMA);
    let mut attributes = Vec::new();
    while let Some(line) = next_statement(&mut cursor) {
        let fault = |error| LineError { line: cursor.line - 1, error };
        if is_keyword(line, "@attribute") {
            attributes.push(Attribute::parse(&line["@attribute".len()..]).map_err(fault)?);
        } else if is_keyword(line, "@data") && !attributes.is_empty() {
            expect_end(&line["@data".len()..]).map_err(fault)?;
            let mut columns = header::headings(attributes.iter().map(|attribute| attribute.name.as_str()));
            columns.iter_mut().zip(&attributes).for_each(|(column, attribute)| column.dtype = attribute.dtype);
            // The format fixes the decimal mark, which one made-up row tells the caller.
            let sample = columns.iter().map(|column| if column.dtype == Dtype::Strings { "text" } else { "0.5" });
            let head = Head { sample: vec![sample.collect::<Texts>()], columns, delimiter: None };
            return Ok(Some(Start { head, syntax: Box::new(Arff(attributes)), offset: cursor.at, lines: cursor.line }));
        } else if !(is_keyword(line, "@relation") && attributes.is_empty()) {
            let error = Error::input(format!("expected @attribute lines and then @data, found {}", quoted(line)));
            return Err(fault(error.help("begin a comment with %")));
        }
    }
    Ok(None)
}

fn next_statement<'a>(cursor: &mut Cursor<'a>) -> Option<&'a [u8]> {
    let lines = std::iter::from_fn(|| (!cursor.rest().is_empty()).then(|| cursor.take_line()));
    lines.map(<[u8]>::trim_ascii).find(|line| !matches!(line, [] | [b'%', ..]))
}

fn is_keyword(line: &[u8], keyword: &str) -> bool {
    line.split_at_checked(keyword.len()).is_some_and(|(start, rest)| {
        start.eq_ignore_ascii_case(keyword.as_bytes()) && !rest.first().is_some_and(u8::is_ascii_alphanumeric)
    })
}

fn quoted(text: &[u8]) -> String {
    names::quoted(&String::from_utf8_lossy(text))
}

impl Attribute {
    fn parse(mut line: &[u8]) -> Result<Self> {
        let name = String::from_utf8_lossy(&take_value(&mut line)?.unwrap_or_default()).into_owned();
        let mut default = None;
        let mut labels = HashSet::default();
        let mut format = None;
        let dtype = if take_brace(&mut line, b'{') {
            while let Some(label) = take_value(&mut line)? {
                default.get_or_insert_with(|| label.to_vec());
                labels.insert(label.into_owned());
            }
            if !take_brace(&mut line, b'}') {
                return Err(Error::input("the list of labels is not closed on this line").help("end it with }"));
            }
            expect_end(line).map(|()| Dtype::Labels)?
        } else {
            // What follows a type is passed over, as many files give a range there.
            match &take_value(&mut line)?.unwrap_or_default().to_ascii_lowercase()[..] {
                b"numeric" | b"real" | b"integer" => Dtype::Any,
                b"string" => Dtype::Strings,
                b"date" => {
                    format = take_value(&mut line)?.and_then(|format| strptime_format(&format));
                    Dtype::Dates
                }
                kind => {
                    let cause = format!("attribute {name:?} has the type {}, which ksweep does not read", quoted(kind));
                    return Err(Error::input(cause).help("it reads numeric, real, integer, string, date and {labels}"));
                }
            }
        };
        let default = default.unwrap_or_else(|| if dtype == Dtype::Any { b"0".into() } else { Vec::new() });
        Ok(Self { name, dtype, default, labels, format })
    }

    /// Sets a cell. A date is rewritten year first, unless it is to keep its spelling.
    #[inline]
    fn set(&self, chunk: &mut Chunk, column: usize, value: &[u8], reading: Reading) -> Result<()> {
        match &self.format {
            _ if value.is_empty() || reading == Reading::Skip => chunk.set(column, b"", reading),
            None if self.dtype == Dtype::Labels && !self.labels.contains(value) => {
                let cause = format!("{} is not a declared label of {}", quoted(value), names::quoted(&self.name));
                return Err(Error::input(cause).help("fix the value, or add it to the @attribute line"));
            }
            Some(format) if reading != Reading::Text => {
                let wrong = || Error::input(format!("{} is not a date in the declared format", quoted(value)));
                chunk.set(column, iso_date(format, value).ok_or_else(wrong)?.as_bytes(), reading);
            }
            _ => chunk.set(column, value, reading),
        }
        Ok(())
    }
}

fn strptime_format(java: &[u8]) -> Option<String> {
    let mut format = String::new();
    let mut is_quoted = false;
    for run in str::from_utf8(java).ok()?.chars().collect::<Vec<_>>().chunk_by(|a, b| a == b) {
        let text: String = run.iter().collect();
        match run[0] {
            '\'' => is_quoted ^= run.len() % 2 == 1,
            'a'..='z' | 'A'..='Z' if !is_quoted => format += DATE_FIELDS.iter().find(|it| text.starts_with(it.0))?.1,
            _ => format += &text.replace('%', "%%"),
        }
    }
    Some(format)
}

/// As in Java, what follows the date is passed over, and the fields that it lacks are those of 1970-01-01.
fn iso_date(format: &str, text: &[u8]) -> Option<String> {
    let (time, _) = BrokenDownTime::parse_prefix(format, text).ok()?;
    let date = jiff::civil::Date::new(time.year().unwrap_or(1970), time.month().unwrap_or(1), time.day().unwrap_or(1));
    let offset = time.offset().map_or(0, |offset| offset.seconds());
    let utc = date.ok()?.to_datetime(time.to_time().ok()?).checked_sub(jiff::SignedDuration::from_secs(offset.into()));
    Some(utc.ok()?.to_string())
}

/// The text without the commas and spaces that it begins with; none if a comment follows them.
#[inline]
fn skip_separators(text: &[u8]) -> &[u8] {
    let rest = &text[text.iter().take_while(|&&byte| byte <= b' ' || byte == b',').count()..];
    if rest.starts_with(b"%") { &[] } else { rest }
}

fn take_brace(text: &mut &[u8], brace: u8) -> bool {
    skip_separators(text).strip_prefix(&[brace]).map(|rest| *text = rest).is_some()
}

fn expect_end(text: &[u8]) -> Result<()> {
    match skip_separators(text) {
        [] => Ok(()),
        [b'{', ..] => {
            Err(Error::input("this row has a weight, and ksweep does not weigh rows").help("remove the weights"))
        }
        rest => Err(Error::input(format!("expected the end of the line, found {}", quoted(rest)))),
    }
}

/// Takes the next value, unless a brace or the end of the line comes first. `?` without quotes is empty.
#[inline]
fn take_value<'a>(text: &mut &'a [u8]) -> Result<Option<Cow<'a, [u8]>>> {
    let rest = skip_separators(text);
    let [quote @ (b'\'' | b'"'), inside @ ..] = rest else {
        let length = rest.iter().take_while(|&&byte| byte > b' ' && !matches!(byte, b',' | b'%' | b'{' | b'}')).count();
        let value = &rest[..length];
        *text = &rest[length..];
        return Ok((length > 0).then(|| Cow::Borrowed(if value == b"?" { &value[..0] } else { value })));
    };
    let plain = inside.iter().take_while(|&byte| byte != quote && *byte != b'\\').count();
    let mut value = Cow::Borrowed(&inside[..plain]);
    let mut bytes = inside[plain..].iter();
    while let Some(byte) = bytes.next() {
        if byte == quote {
            *text = bytes.as_slice();
            return Ok(Some(value));
        }
        value.to_mut().push(match (byte == &b'\\').then(|| bytes.next()).flatten() {
            Some(b'n') => b'\n',
            Some(b'r') => b'\r',
            Some(b't') => b'\t',
            escaped => *escaped.unwrap_or(byte),
        });
    }
    Err(Error::input("a quote is opened here and never closed"))
}

impl Syntax for Arff {
    fn whole_rows(&self, text: &[u8]) -> usize {
        cursor::whole_lines(text)
    }

    fn parse(&self, block: &[u8], plan: &[Reading], chunk: &mut Chunk) -> Result<u64, LineError> {
        let lanes = ColumnLanes::new(plan, COMMA);
        let mut cursor = Cursor::new(block, COMMA);
        while !cursor.rest().is_empty() {
            let line = cursor.line;
            let (taken, goes_on) = cursor.plain_numbers(lanes.from(0), chunk.row());
            let outcome = match skip_separators(if goes_on { cursor.take_line() } else { &[] }) {
                [] if taken == 0 => continue,
                [b'{', entries @ ..] if taken == 0 => self.sparse_row(entries, plan, chunk),
                rest => self.dense_row(rest, taken, plan, chunk),
            };
            outcome.map_err(|error| LineError { line, error })?;
            chunk.finish_row(line)?;
        }
        Ok(cursor.line)
    }
}

impl Arff {
    fn dense_row(&self, mut text: &[u8], mut column: usize, plan: &[Reading], chunk: &mut Chunk) -> Result<()> {
        while let Some(value) = take_value(&mut text)? {
            if let Some(attribute) = self.0.get(column) {
                attribute.set(chunk, column, &value, plan[column])?;
            }
            column += 1;
        }
        if column == plan.len() {
            return expect_end(text);
        }
        Err(Error::input(format!(
            "this row has {}, but the header declares {}",
            counted(column, "value"),
            counted(plan.len(), "attribute")
        ))
        .help("write ? for a value that is missing, and quotes around one that holds a comma, a space or %"))
    }

    fn sparse_row(&self, mut text: &[u8], plan: &[Reading], chunk: &mut Chunk) -> Result<()> {
        for (column, attribute) in self.0.iter().enumerate() {
            chunk.set(column, &attribute.default, plan[column]);
        }
        while !take_brace(&mut text, b'}') {
            let index = take_value(&mut text)?.and_then(|index| str::from_utf8(&index).ok()?.parse::<usize>().ok());
            let (column, value) = index.filter(|&i| i < plan.len()).zip(take_value(&mut text)?).ok_or_else(|| {
                let last = plan.len() - 1;
                Error::input(format!("expected a sparse row such as {{0 1.5, 3 yes}}, with indices up to {last}"))
            })?;
            self.0[column].set(chunk, column, &value, plan[column])?;
        }
        expect_end(text)
    }
}
