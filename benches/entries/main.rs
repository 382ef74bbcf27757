//! Times every command and library entry on a small, a usual and a tenfold table, and prints a Markdown table.
//!
//!     cargo bench --bench entries                    # about four minutes, once built
//!     cargo bench --bench entries -- --cpu predict   # processor time, of the entries that have this word
//!
//! The table is generated: an id, six numbers (one with missing values, one in dollars), two categories, and a price to predict.
//! Experiments have the default settings. Predictions are for a tenth as many new rows, unless the entry says otherwise.
//! A time is the mean of as many runs as fit in a third of a second. Commands are timed as whole processes, and their
//! peak memory needs GNU `time`. `--cpu` needs Linux.

mod commands;
mod flats;
mod library;

use std::{error::Error, fs, hint::black_box, time::Instant};

use flats::Flats;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const SIZES: [usize; 3] = [500, 20_000, 200_000];
const SECONDS_EACH: f64 = 0.33;

fn main() -> Result {
    let (flags, words): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with("--"));
    let mut timings = Timings { by_cpu: flags.iter().any(|flag| flag == "--cpu"), words, rows: Vec::new() };
    for rows in SIZES {
        let folder = tempfile::tempdir()?;
        let (training, new) = (Flats::generate(rows, "training"), Flats::generate(rows / 10, "new"));
        fs::write(folder.path().join("flats.csv"), training.csv())?;
        fs::write(folder.path().join("new.csv"), new.csv())?;
        fs::write(folder.path().join("one.csv"), Flats::generate(1, "one").csv())?;
        fs::write(folder.path().join("flats.toml"), r#"data = { path = "flats.csv", target = "price", id = "id" }"#)?;
        library::time_all(&mut timings, folder.path(), &training, &new)?;
        commands::time_all(&mut timings, folder.path())?;
    }
    println!("| Entry | 500 rows | 20,000 rows | 200,000 rows |\n|---|---|---|---|");
    timings.rows.iter().for_each(|(entry, cells)| println!("| {entry} | {} |", cells.join(" | ")));
    Ok(())
}

/// The table in the making.
struct Timings {
    by_cpu: bool,
    /// An entry is timed if it has one of these, or if there are none.
    words: Vec<String>,
    rows: Vec<(String, Vec<String>)>,
}

impl Timings {
    /// Times an entry at the current size. Gives its cell, unless it is not wanted.
    fn time<T, E>(
        &mut self,
        entry: &str,
        mut work: impl FnMut() -> std::result::Result<T, E>,
    ) -> Result<Option<&mut String>>
    where
        E: Into<Box<dyn Error>>,
    {
        if !self.words.is_empty() && !self.words.iter().any(|word| entry.contains(word)) {
            return Ok(None);
        }
        let (start, cpu_before, mut runs) = (Instant::now(), self.by_cpu.then(cpu_seconds).transpose()?, 0.0);
        while runs == 0.0 || start.elapsed().as_secs_f64() < SECONDS_EACH {
            black_box(work().map_err(|error| format!("{entry}: {}", error.into()))?);
            runs += 1.0;
        }
        let seconds = match cpu_before {
            Some(before) => cpu_seconds()? - before,
            None => start.elapsed().as_secs_f64(),
        };
        let row = self.rows.iter().position(|row| row.0 == entry).unwrap_or_else(|| {
            self.rows.push((entry.to_owned(), Vec::new()));
            self.rows.len() - 1
        });
        self.rows[row].1.push(shown(seconds / runs));
        Ok(self.rows[row].1.last_mut())
    }
}

/// The user and system time of this process and its ended children, which Linux counts in hundredths of a second.
fn cpu_seconds() -> Result<f64> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    let after_name = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
    Ok(after_name.skip(11).take(4).map(str::parse::<f64>).sum::<std::result::Result<f64, _>>()? / 100.0)
}

fn shown(seconds: f64) -> String {
    let (value, unit) = match seconds {
        1.0.. => (seconds, "s"),
        1e-3.. => (seconds * 1e3, "ms"),
        _ => (seconds * 1e6, "µs"),
    };
    format!("{value:.*} {unit}", usize::from(value < 10.0))
}
