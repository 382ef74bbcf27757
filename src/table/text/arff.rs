//! Weka's ARFF: declared attributes, then dense or sparse rows.

use std::borrow::Cow;

use super::{
    Start, Syntax,
    blocks::{self, Blocks},
    chunk::{Chunk, Lanes},
    cursor::{Cursor, Fault},
};
use crate::{
    Error, Result,
    table::{Delimiter, Head, Holds, Reading, Texts, header, names::quoted},
};

const COMMA: Delimiter = Delimiter::Byte(b',');

struct Arff {
    /// What each attribute is where a sparse row leaves it out: 0, or the first of its labels.
    defaults: Vec<Vec<u8>>,
}

/// Whether the first line that is no comment declares a relation.
pub fn is_arff(blocks: &mut Blocks) -> Result<bool> {
    loop {
        if let Some(line) = next_statement(&mut Cursor::new(blocks.pending(), COMMA)) {
            return Ok(after_keyword(line, "@relation").is_some());
        }
        if !blocks.grow()? {
            return Ok(false);
        }
    }
}

pub fn start(blocks: &mut Blocks, label: &str) -> Result<Start> {
    loop {
        let text = blocks.pending();
        let text = if blocks.ended() { text } else { &text[..blocks::whole_lines(text)] };
        if let Some(start) = read_header(text).map_err(|fault| fault.placed(label, 1))? {
            return Ok(start);
        }
        if !blocks.grow()? {
            return Err(Error::input("is ARFF, but has no @data line"));
        }
    }
}

/// `None` if the text ends before `@data`.
fn read_header(text: &[u8]) -> Result<Option<Start>, Fault> {
    let mut cursor = Cursor::new(text, COMMA);
    let mut attributes = Vec::new();
    while let Some(statement) = next_statement(&mut cursor) {
        let fault = |error| Fault { line: cursor.line - 1, error };
        if let Some(declaration) = after_keyword(statement, "@attribute") {
            attributes.push(Attribute::parse(declaration).map_err(fault)?);
        } else if after_keyword(statement, "@data").is_some() && !attributes.is_empty() {
            let mut columns = header::headings(attributes.iter().map(|attribute| attribute.name.as_str()));
            columns.iter_mut().zip(&attributes).for_each(|(column, attribute)| column.holds = attribute.holds);
            // The format fixes the decimal mark, which one made-up row tells the caller.
            let sample = attributes.iter().map(|attribute| if attribute.is_number { "0.5" } else { "text" });
            let head = Head { columns, sample: vec![sample.collect::<Texts>()], delimiter: None };
            let syntax =
                Box::new(Arff { defaults: attributes.into_iter().map(|attribute| attribute.default).collect() });
            return Ok(Some(Start { head, syntax, offset: cursor.at, lines: cursor.line }));
        } else if after_keyword(statement, "@relation").is_none() {
            let found = quoted(&String::from_utf8_lossy(statement));
            return Err(fault(Error::input(format!("expected @attribute lines and then @data, found {found}"))));
        }
    }
    Ok(None)
}

fn next_statement<'a>(cursor: &mut Cursor<'a>) -> Option<&'a [u8]> {
    while !cursor.rest().is_empty() {
        let line = cursor.take_line().trim_ascii();
        if !matches!(line, [] | [b'%', ..]) {
            return Some(line);
        }
    }
    None
}

fn after_keyword<'a>(line: &'a [u8], keyword: &str) -> Option<&'a [u8]> {
    let (start, rest) = line.split_at_checked(keyword.len())?;
    (start.eq_ignore_ascii_case(keyword.as_bytes()) && !rest.first().is_some_and(u8::is_ascii_alphanumeric))
        .then(|| rest.trim_ascii())
}

struct Attribute {
    name: String,
    holds: Holds,
    is_number: bool,
    default: Vec<u8>,
}

impl Attribute {
    fn parse(mut declaration: &[u8]) -> Result<Self> {
        let name = String::from_utf8_lossy(&take_value(&mut declaration, b" \t{")?).into_owned();
        let kind = declaration.trim_ascii();
        let is = |keywords: &[&str]| keywords.iter().any(|keyword| after_keyword(kind, keyword).is_some());
        if let Some(mut labels) = kind.strip_prefix(b"{") {
            Ok(Self { name, holds: Holds::Labels, is_number: false, default: take_value(&mut labels, b",}")?.into() })
        } else if is(&["numeric", "real", "integer"]) {
            Ok(Self { name, holds: Holds::Anything, is_number: true, default: b"0".into() })
        } else if is(&["string", "date"]) {
            Ok(Self { name, holds: Holds::Anything, is_number: false, default: Vec::new() })
        } else {
            let kind = quoted(&String::from_utf8_lossy(kind));
            Err(Error::input(format!("attribute {} has the type {kind}, which ksweep does not read", quoted(&name)))
                .help("it reads numeric, real, integer, string, date and {lists, of, labels}"))
        }
    }
}

/// Takes a value that is quoted, or that runs up to one of `ends`.
#[inline]
fn take_value<'a>(text: &mut &'a [u8], ends: &[u8]) -> Result<Cow<'a, [u8]>> {
    let rest = text.trim_ascii_start();
    let [quote @ (b'\'' | b'"'), inside @ ..] = rest else {
        let (value, after) = rest.split_at(rest.iter().position(|byte| ends.contains(byte)).unwrap_or(rest.len()));
        *text = after;
        return Ok(Cow::Borrowed(value.trim_ascii_end()));
    };
    let mut bytes = inside.iter().enumerate();
    let mut unescaped: Option<Vec<u8>> = None;
    while let Some((at, byte)) = bytes.next() {
        if byte == quote {
            *text = inside[at + 1..].trim_ascii_start();
            return Ok(unescaped.map_or(Cow::Borrowed(&inside[..at]), Cow::Owned));
        } else if *byte == b'\\' {
            let escaped = bytes.next().map(|(_, &byte)| match byte {
                b'n' => b'\n',
                b'r' => b'\r',
                b't' => b'\t',
                other => other,
            });
            unescaped.get_or_insert_with(|| inside[..at].to_vec()).extend(escaped);
        } else if let Some(unescaped) = &mut unescaped {
            unescaped.push(*byte);
        }
    }
    Err(Error::input("a quote is opened here and never closed"))
}

impl Syntax for Arff {
    fn whole_rows(&self, text: &[u8]) -> usize {
        blocks::whole_lines(text)
    }

    fn parse(&self, block: &[u8], plan: &[Reading], chunk: &mut Chunk) -> Result<u64, Fault> {
        let lanes = Lanes::new(plan, COMMA);
        let mut cursor = Cursor::new(block, COMMA);
        while !cursor.rest().is_empty() {
            let line = cursor.line;
            let (taken, goes_on) = cursor.plain_numbers(lanes.from(0), chunk.row());
            let outcome = match if goes_on { Some(cursor.take_line().trim_ascii()) } else { None } {
                Some([] | [b'%', ..]) if taken == 0 => continue,
                Some([b'{', entries @ ..]) if taken == 0 => self.sparse_row(entries, plan, chunk),
                Some(rest) => dense_row(rest, taken, plan, chunk),
                None => check_width(taken, plan.len()),
            };
            outcome.map_err(|error| Fault { line, error })?;
            chunk.finish_row(line)?;
        }
        Ok(cursor.line)
    }
}

fn dense_row(mut text: &[u8], mut column: usize, plan: &[Reading], chunk: &mut Chunk) -> Result<()> {
    loop {
        if column == plan.len() && text.trim_ascii_start().starts_with(b"{") {
            return Err(
                Error::input("this row has a weight, and ksweep does not weigh rows").help("remove the weights")
            );
        }
        let mut value = take_value(&mut text, b",\t")?;
        // A comment may follow the last value, but `92%` is a value.
        if let (true, Cow::Borrowed(last)) = (text.is_empty(), &mut value)
            && let Some(comment) = memchr::memmem::find(last, b" %").filter(|&at| at + 2 < last.len())
        {
            *last = &last[..comment];
        }
        match plan.get(column) {
            Some(&reading) => chunk.set(column, value.trim_ascii(), reading),
            None if value.is_empty() && text.is_empty() => return Ok(()),
            None => {}
        }
        column += 1;
        match text {
            [] | [b'%', ..] => return check_width(column, plan.len()),
            [b',' | b'\t', rest @ ..] => text = rest,
            _ => {}
        }
    }
}

fn check_width(values: usize, attributes: usize) -> Result<()> {
    if values == attributes {
        return Ok(());
    }
    Err(Error::input(format!("this row has {values} values, but {attributes} attributes are declared"))
        .help("write ? for a value that is missing, and quotes around one that holds a comma"))
}

impl Arff {
    fn sparse_row(&self, mut text: &[u8], plan: &[Reading], chunk: &mut Chunk) -> Result<()> {
        for (column, default) in self.defaults.iter().enumerate() {
            chunk.set(column, default, plan[column]);
        }
        while text.trim_ascii() != b"}" {
            let index = take_value(&mut text, b" \t,}")?;
            let column = str::from_utf8(&index).ok().and_then(|index| index.parse::<usize>().ok());
            let column = column.filter(|&column| column < plan.len()).ok_or_else(|| {
                let last = plan.len() - 1;
                Error::input(format!("expected a sparse row such as {{0 1.5, 3 yes}}, with indices up to {last}"))
            })?;
            chunk.set(column, take_value(&mut text, b",}")?.trim_ascii(), plan[column]);
            text = text.strip_prefix(b",").unwrap_or(text);
        }
        Ok(())
    }
}
