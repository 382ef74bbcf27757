//! Text tables: CSV in its many dialects, ARFF and JSON.
//!
//! One thread cuts the text into blocks of whole rows, while all parse the blocks cut before. Each block
//! becomes a [`Chunk`] of rows, and the chunks are added to the columns in order, so that neither the
//! file nor a second copy of its numbers is ever held whole.

mod arff;
mod blocks;
mod chunk;
mod cursor;
mod decode;
mod delimited;
mod dialect;
mod grid;
mod json;

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use self::{
    blocks::BlockReader,
    chunk::{Chunk, ColumnLanes},
    cursor::{Cursor, LineError},
};
use super::{Body, Cells, Head, Hints, Input, Layout, Reading, Table, body::EachTable, format, limits, width};
use crate::{
    Result,
    basics::{Progress, parallel},
};

/// The rules by which text becomes rows.
pub trait Syntax: Send + Sync {
    /// The length of the whole rows that `text` begins with; 0 if there is none.
    fn whole_rows(&self, text: &[u8]) -> usize;

    /// The byte between cells, if a block without quotes may be read as a grid.
    fn grid_delimiter(&self) -> Option<u8> {
        None
    }

    /// Adds the rows of a block to the chunk, and gives the number of lines that they took.
    fn parse(&self, block: &[u8], plan: &[Reading], chunk: &mut Chunk) -> Result<u64, LineError>;
}

/// What the start of a file tells.
pub struct Start {
    pub head: Head,
    pub syntax: Box<dyn Syntax>,
    /// The bytes and the lines before the first row.
    pub offset: usize,
    pub lines: u64,
}

pub use self::{
    blocks::{is_too_long, too_long},
    json::{JsonCell, is_json, standard_json},
};

pub(super) fn open(input: Input, label: &str, layout: &Layout, hints: &Hints) -> Result<(Head, Box<dyn Body>)> {
    let mut blocks = BlockReader::new(decode::Decoded::new(input.stream, layout, hints)?)?;
    format::check_text(blocks.pending())?;
    if json::is_json(blocks.pending()) {
        return json::open(&blocks.into_json(input.size, label)?, label, hints.like.is_some());
    }
    let start = if arff::is_arff(&mut blocks)? {
        arff::start(&mut blocks, label)?
    } else {
        dialect::start(&mut blocks, label, layout, hints)?
    };
    blocks.begin_rows(start.offset, start.head.columns.len());
    let rows = ChunkAppender { label: label.to_owned(), line: start.lines + 1, footer: None };
    let body = TextBody { blocks, syntax: start.syntax, rows, size: input.size, consumed: input.consumed };
    Ok((start.head, Box::new(body)))
}

struct TextBody {
    blocks: BlockReader,
    syntax: Box<dyn Syntax>,
    rows: ChunkAppender,
    size: Option<u64>,
    consumed: Arc<AtomicU64>,
}

impl Body for TextBody {
    fn read(mut self: Box<Self>, plan: &[Reading], progress: &dyn Progress) -> Result<Table> {
        progress.begin("Reading", self.size.unwrap_or(0));
        let mut table = self.rows.empty_table(plan);
        // The rounds' many small tasks are handed out much sooner from inside the pool.
        rayon::scope(|_| {
            let mut round = self.first_round(plan)?;
            let mut reported = 0;
            let mut parsed = 0;
            while !round.blocks.is_empty() {
                let is_first = table.rows == 0;
                let consumed = self.consumed.load(Relaxed);
                parsed += round.blocks.iter().map(|block| block.len() as u64).sum::<u64>();
                self.advance(&mut round, plan, &mut table)?;
                // In a packed file, the bytes consumed are the fewer.
                let fraction = self.size.map_or(1.0, |size| consumed.min(parsed) as f64 / size.max(1) as f64);
                let likely_rows = (table.rows as f64 / fraction) as usize;
                // A file that seems far past a limit is refused now.
                limits::check_size(likely_rows / 4, width(plan))?;
                if is_first {
                    make_room(&mut table, plan, likely_rows);
                }
                progress.advance(consumed - std::mem::replace(&mut reported, consumed));
            }
            Result::<()>::Ok(())
        })?;
        table.footer = self.rows.footer_note();
        Ok(table)
    }

    fn stream(mut self: Box<Self>, plan: &[Reading], each: &mut EachTable) -> Result<()> {
        let mut round = self.first_round(plan)?;
        let mut parsed = 0;
        loop {
            parsed += round.blocks.iter().map(|block| block.len() as u64).sum::<u64>();
            let reached = self.size.map(|size| self.consumed.load(Relaxed).min(parsed) as f64 / size.max(1) as f64);
            let mut table = Table { reached, ..self.rows.empty_table(plan) };
            self.advance(&mut round, plan, &mut table)?;
            if round.blocks.is_empty() {
                return each(Table { footer: self.rows.footer_note(), ..table }, true);
            }
            each(table, false)?;
        }
    }
}

/// Reserves for the rows that the file seems to have, which spares the columns being moved as they grow.
fn make_room(table: &mut Table, plan: &[Reading], likely_rows: usize) {
    let more = (likely_rows + likely_rows / 10).saturating_sub(table.rows);
    // Only a guess, so it takes all or nothing: rows that do come will ask again.
    if Vec::<f64>::new().try_reserve(more.saturating_mul(width(plan))).is_ok() {
        for (cells, _) in table.columns.iter_mut().zip(plan).filter(|(_, reading)| **reading != Reading::Skip) {
            let _ = cells.reserve(more);
        }
    }
}

/// The blocks that are parsed together, and buffers that each round uses again.
struct Round {
    blocks: Vec<Vec<u8>>,
    spare: Vec<Vec<u8>>,
    chunks: Vec<Chunk>,
}

impl TextBody {
    fn first_round(&mut self, plan: &[Reading]) -> Result<Round> {
        let chunks: Vec<Chunk> =
            (0..2 * rayon::current_num_threads().clamp(2, 16)).map(|_| Chunk::new(plan.len())).collect();
        let mut blocks = Vec::new();
        self.blocks.cut(&*self.syntax, chunks.len(), &mut blocks)?;
        Ok(Round { blocks, spare: Vec::new(), chunks })
    }

    /// Adds a round's rows to the table, and cuts the next round meanwhile.
    fn advance(&mut self, round: &mut Round, plan: &[Reading], table: &mut Table) -> Result<()> {
        let Round { blocks, spare, chunks } = round;
        let syntax = &*self.syntax;
        let count = chunks.len();
        let chunks = &mut chunks[..blocks.len()];
        let parse = || {
            parallel::map(chunks.iter_mut().zip(&*blocks), |(chunk, block)| chunk.fill(block, syntax, plan));
            self.rows.add(chunks, blocks, plan, table)
        };
        let (cut, added) = parallel::join(|| self.blocks.cut(syntax, count, spare), parse);
        std::mem::swap(blocks, spare);
        added.and(cut)
    }
}

/// Adds chunks to a table, and counts the file's lines.
struct ChunkAppender {
    label: String,
    /// The line that the next chunk begins on.
    line: u64,
    /// The fault to raise if what looked like a footer is followed by a row.
    footer: Option<LineError>,
}

impl ChunkAppender {
    fn empty_table(&self, plan: &[Reading]) -> Table {
        Table::new(plan.len(), format!("{}, line", self.label))
    }

    fn footer_note(&self) -> Option<String> {
        let line = self.footer.as_ref()?.line;
        Some(format!("{}, line {line} is a note below the table, and was not read as a row.", self.label))
    }

    fn add(&mut self, chunks: &mut [Chunk], blocks: &[Vec<u8>], plan: &[Reading], table: &mut Table) -> Result<()> {
        let first_row = table.rows;
        for chunk in chunks.iter_mut() {
            self.place(chunk, table)?;
        }
        limits::check_size(table.rows, width(plan))?;
        let chunks = &*chunks;
        let places = &table.places;
        let added = table.rows - first_row;
        let fill = |(column, cells): (usize, &mut Cells)| {
            cells.reserve(added)?;
            chunks.iter().zip(blocks).try_for_each(|(chunk, block)| {
                let start = cells.len();
                let copied = chunk.copy_column(block, column, plan[column], cells);
                copied.map_err(|row| decode::not_utf8().at(places.row(start + row)))
            })
        };
        // Neighbouring columns share cache lines in a chunk.
        let columns = table.columns.iter_mut().enumerate().filter(|(column, _)| plan[*column] != Reading::Skip);
        parallel::map_in_tasks(1 + plan.len() / 32, columns, fill).into_iter().collect()
    }

    fn place(&mut self, chunk: &mut Chunk, table: &mut Table) -> Result<()> {
        if chunk.rows() > 0
            && let Some(fault) = self.footer.take()
        {
            return Err(fault.placed(&self.label, 0));
        }
        let lines =
            std::mem::replace(&mut chunk.outcome, Ok(0)).map_err(|fault| fault.placed(&self.label, self.line))?;
        self.footer =
            self.footer.take().or(chunk.footer.take().map(|fault| LineError { line: self.line + fault.line, ..fault }));
        chunk.row_lines().for_each(|(row, line)| table.places.note(table.rows + row, self.line + line));
        table.rows += chunk.rows();
        self.line += lines;
        Ok(())
    }
}
