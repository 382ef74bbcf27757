//! `results.json`, laid out for people to read and for programs to compare line by line.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::{OutputFile, RESULTS_FILE};
use crate::assess::results::{Evaluation, ModelComparison, Results};

/// Values nested deeper than this share a line, so that a matrix is not one number to a line.
const OPEN_DEPTH: usize = 2;

/// `results.json`.
pub fn results_json(results: &Results) -> OutputFile {
    OutputFile { name: RESULTS_FILE, bytes: laid_out(results) }
}

/// `evaluation.json`.
pub fn evaluation_json(evaluation: &Evaluation) -> Vec<u8> {
    laid_out(evaluation)
}

/// `comparison.json`.
pub fn comparison_json(comparison: &ModelComparison) -> Vec<u8> {
    laid_out(comparison)
}

fn laid_out(results: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(1 << 16);
    let mut serializer = Serializer::with_formatter(&mut bytes, Indentation::default());
    results.serialize(&mut serializer).expect("results have only text for keys, and memory takes any write");
    bytes.push(b'\n');
    bytes
}

#[derive(Default)]
struct Indentation {
    depth: usize,
    is_empty: bool,
}

impl Indentation {
    fn open(&mut self, out: &mut (impl Write + ?Sized), bracket: &[u8]) -> io::Result<()> {
        self.depth += 1;
        self.is_empty = true;
        out.write_all(bracket)
    }

    fn item(&mut self, out: &mut (impl Write + ?Sized), first: bool) -> io::Result<()> {
        self.is_empty = false;
        if self.depth <= OPEN_DEPTH {
            out.write_all(&b",\n    "[usize::from(first)..2 + 2 * self.depth])
        } else {
            out.write_all(if first { b"" } else { b", " })
        }
    }

    fn close(&mut self, out: &mut (impl Write + ?Sized), bracket: &[u8]) -> io::Result<()> {
        self.depth -= 1;
        if !std::mem::take(&mut self.is_empty) && self.depth < OPEN_DEPTH {
            out.write_all(&b"\n  "[..1 + 2 * self.depth])?;
        }
        out.write_all(bracket)
    }
}

impl Formatter for Indentation {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"[")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.item(out, first)
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"{")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.item(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"}")
    }
}
