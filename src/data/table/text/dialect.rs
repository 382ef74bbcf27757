//! Finds the delimiter: the first lines are read with each, and the best table wins.

use super::{BlockReader, Cursor, LineError, Start, blocks, delimited::Delimited};
use crate::{
    Error, Result,
    data::table::{
        Delimiter, Head, Hints, Layout,
        header::{self, Header, Line},
        limits,
    },
};

/// Of two that do equally well, the earlier is less likely to be part of a value.
const DELIMITERS: [Delimiter; 5] =
    [Delimiter::Byte(b'\t'), Delimiter::Byte(b';'), Delimiter::Byte(b'|'), Delimiter::Byte(b','), Delimiter::Spaces];

/// The sample ends after so many lines, or after fewer if they are long.
const MAX_LINES: usize = 100;
const MIN_LINES: usize = 20;
const SAMPLE_BYTES: usize = 32 << 10;

pub fn start(blocks: &mut BlockReader, label: &str, layout: &Layout, hints: &Hints) -> Result<Start> {
    loop {
        let text = blocks.pending();
        let ended = blocks.ended();
        let (after_preamble, declared) = skip_preamble(text);
        let start = &text[after_preamble.0..text.len().min(after_preamble.0 + SAMPLE_BYTES)];
        let samples = candidates(start, layout.delimiter.or(declared), hints)
            .map(|delimiter| SampledLines::take(text, ended, after_preamble, delimiter));
        let (samples, empty): (Vec<_>, Vec<_>) = samples.partition(|sample| !sample.lines.is_empty());
        let enough =
            samples.iter().any(|sample| sample.lines.len() >= MIN_LINES || sample.bytes() >= limits::ROW_BYTES / 32);
        if !enough && blocks.grow()? {
            continue;
        }
        if ended && empty.iter().any(|sample| sample.fault.is_none()) {
            return Err(Error::input("the file is empty"));
        }
        // `max_by_key` takes the last of equals.
        let tables = samples.into_iter().rev().map(|sample| (header::find(&sample.lines, layout, hints), sample));
        return match (tables.max_by_key(rank), empty.into_iter().find_map(|sample| sample.fault)) {
            (Some((header, sample)), _) => Ok(start_of(sample, header, layout)),
            (None, Some(fault)) => Err(fault.placed(label, 1)),
            (None, None) => Err(blocks::too_long()),
        };
    }
}

/// Passes Excel's `sep=;` line, and all but the last of any opening comments, as that may be the header.
/// Gives the offset and the lines passed, and the delimiter that was declared.
fn skip_preamble(text: &[u8]) -> ((usize, u64), Option<Delimiter>) {
    let mut cursor = Cursor::new(text, Delimiter::Spaces);
    let mut passed = (0, 0);
    let mut line = cursor.take_line();
    if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', byte] = *line
        && let Ok(delimiter) = char::from(byte).to_string().parse()
    {
        return ((cursor.at, cursor.line), Some(delimiter));
    }
    let is_comment = |line: &[u8]| matches!(line, [b'#'] | [b'#', b' ' | b'#', ..]);
    while is_comment(line) {
        let next = (cursor.at, cursor.line);
        line = cursor.take_line();
        if is_comment(line) {
            passed = next;
        }
    }
    (passed, None)
}

fn candidates(start: &[u8], given: Option<Delimiter>, hints: &Hints) -> impl Iterator<Item = Delimiter> {
    let occurs = |delimiter: &Delimiter| match *delimiter {
        Delimiter::Byte(byte) => start.contains(&byte),
        Delimiter::Spaces => start.contains(&b' '),
    };
    let mut candidates: Vec<Delimiter> = match given {
        Some(delimiter) => return vec![delimiter].into_iter(),
        None => hints.like.and_then(|like| like.delimiter).into_iter().chain(DELIMITERS).filter(occurs).collect(),
    };
    // A table of one column is split by nothing.
    candidates.extend(DELIMITERS[..3].iter().find(|delimiter| !occurs(delimiter)));
    candidates.into_iter()
}

/// The first lines, as one delimiter splits them.
struct SampledLines {
    delimiter: Delimiter,
    lines: Vec<Line>,
    /// The offset and the line at which each begins, and at which the last ends.
    starts: Vec<(usize, u64)>,
    fault: Option<LineError>,
}

impl SampledLines {
    fn take(text: &[u8], ended: bool, start: (usize, u64), delimiter: Delimiter) -> Self {
        let mut sample = Self { delimiter, lines: Vec::new(), starts: vec![start], fault: None };
        let mut cursor = Cursor::new(text, delimiter);
        (cursor.at, cursor.line) = start;
        while !cursor.rest().is_empty() && !sample.is_full() {
            match take_line(&mut cursor) {
                Err(fault) => {
                    sample.fault = Some(fault);
                    break;
                }
                // The text may end in the middle of this line.
                Ok(line) if cursor.rest().is_empty() && !ended && line.cells.len() <= limits::COLUMNS => break,
                Ok(line) if line.filled_width() == 0 => {}
                Ok(line) => {
                    sample.lines.push(line);
                    sample.starts.push((cursor.at, cursor.line));
                }
            }
        }
        sample
    }

    fn bytes(&self) -> usize {
        self.starts[self.lines.len()].0 - self.starts[0].0
    }

    fn is_full(&self) -> bool {
        self.lines.len() >= if self.bytes() < SAMPLE_BYTES { MAX_LINES } else { MIN_LINES }
    }
}

fn take_line(cursor: &mut Cursor) -> Result<Line, LineError> {
    let mut line = Line { opens_with_quote: cursor.rest().starts_with(b"\""), ..Line::default() };
    loop {
        let cell = cursor.cell()?;
        // One column past the limit is enough for a refusal.
        if line.cells.len() <= limits::COLUMNS {
            line.cells.push(&String::from_utf8_lossy(cell));
        }
        if !cursor.next_cell() {
            return Ok(line);
        }
    }
}

/// How good a table the sample gives: the names found, whether it splits the rows as it does the header, and the
/// proportion of numbers among the cells.
fn rank((header, sample): &(Header, SampledLines)) -> (usize, bool, bool, usize) {
    let rows = &sample.lines[header.first_row..];
    let width = header.columns.len();
    let fitting = rows.iter().filter(|row| row.filled_width() <= width && row.cells.len() * 2 > width).count();
    let even = fitting * 5 >= rows.len() * 4;
    let (numbers, cells) = rows.iter().take(10).fold((0, 1), |(n, c), row| (n + row.numbers(), c + row.filled_width()));
    (header.hits, even && width > 1, even, 10 * numbers / cells)
}

fn start_of(SampledLines { delimiter, mut lines, starts, .. }: SampledLines, header: Header, layout: &Layout) -> Start {
    let rows = lines.split_off(header.first_row);
    let named = header.columns.iter().rposition(|column| column.named).map_or(1, |last| last + 1);
    // Some programs leave off the empty cells at the end of a row. One short row is a typo.
    let short = rows.iter().filter(|row| (2..named).contains(&row.cells.len())).count();
    let is_ragged = delimiter != Delimiter::Spaces && short >= 3 && short * 10 >= rows.len() && short < rows.len();
    let syntax =
        Delimited { delimiter, fewest: if is_ragged { 2 } else { named }, given_names: layout.columns.is_some() };
    let sample = rows.into_iter().map(|row| row.cells).collect();
    let (offset, lines) = starts[header.first_row];
    let head = Head { columns: header.columns, sample, delimiter: Some(delimiter) };
    Start { head, syntax: Box::new(syntax), offset, lines }
}
