//! Standard output and standard error. A reader that has left is no error.

use std::io::{self, ErrorKind::BrokenPipe, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use ksweep::{Error, Result, basics::printable};

/// Writes bytes to standard output, exactly.
pub fn data(bytes: &[u8]) -> Result<()> {
    write_out(&mut io::stdout().lock(), bytes)
}

/// Writes text for people to standard output. `text` is told whether it may use colour.
pub fn result(text: impl FnOnce(bool) -> String) -> Result<()> {
    let colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    write_out(&mut anstream::stdout().lock(), text(colour).as_bytes())
}

/// Writes text for people to standard error. `text` is told whether it may use colour.
pub fn note(text: impl FnOnce(bool) -> String) {
    let colour = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
    let text = text(colour);
    // There is nowhere left to say that this failed.
    let _ = super::progress::BAR.suspend(|| anstream::stderr().write_all(text.as_bytes()));
}

/// Writes a sentence to standard error.
pub fn remark(sentence: &str) {
    note(|_| format!("note: {}\n", printable(sentence)));
}

pub fn error(error: &Error) {
    let red = AnsiColor::Red.on_default().bold();
    note(|_| format!("{red}error:{red:#} {error}\n"));
}

fn write_out(out: &mut dyn Write, bytes: &[u8]) -> Result<()> {
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() != BrokenPipe => Err(Error::writing("standard output".as_ref(), &error)),
        _ => Ok(()),
    }
}
