//! What each format of text must supply to be read in blocks.

use super::{chunk::Chunk, cursor::Fault};
use crate::table::{Head, Reading};

/// The rules by which text becomes rows.
pub trait Syntax: Send + Sync {
    /// The length of the whole rows that `text` begins with; 0 if there is none.
    fn whole_rows(&self, text: &[u8]) -> usize;

    /// The byte between cells, if a block without quotes may be read as a grid.
    fn grid_delimiter(&self) -> Option<u8> {
        None
    }

    /// Adds the rows of a block to the chunk, and gives the number of lines that they took.
    fn parse(&self, block: &[u8], plan: &[Reading], chunk: &mut Chunk) -> Result<u64, Fault>;
}

/// What the start of a file tells.
pub struct Start {
    pub head: Head,
    pub syntax: Box<dyn Syntax>,
    /// The bytes and the lines before the first row.
    pub offset: usize,
    pub lines: u64,
}
