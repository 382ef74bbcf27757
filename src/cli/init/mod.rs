//! `ksweep init`: an experiment that runs as written, for a table and its target.

mod text;

use std::{
    fs,
    io::{self, Write},
    path::{Component, Path, PathBuf},
};

use ksweep::{
    Error, Result,
    basics::printable,
    dataset::{DataOptions, Source, Survey},
};

use super::{console, progress::with_progress, rows::Detection};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ksweep init sales.xlsx --target price              Write sales.toml
  ksweep init adult.data --target c15                Without a header, the columns are c1, c2, ...
  ksweep init labels.csv --target y --vectors e.npy  With an embedding for each row
  ksweep init data/wine.csv --target quality --out experiments/wine.toml")]
pub struct Args {
    /// The table: a file, a folder of Parquet files, or an http(s) URL
    data: String,
    /// The column to predict. For several, repeat this or give a pattern such as 'y_*'
    #[arg(long, value_name = "COLUMN", required = true)]
    target: Vec<String>,
    /// The file to write, which must not exist [default: the table's name with .toml]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// A .npy array with a vector for each row of the table, which becomes a feature
    #[arg(long, value_name = "FILE")]
    vectors: Option<String>,
    #[command(flatten)]
    detection: Detection,
}

pub fn run(args: &Args) -> Result<()> {
    let source = Source::new(&args.data, Path::new(""));
    let out = args.out.clone().unwrap_or_else(|| default_name(&source));
    if out.symlink_metadata().is_ok() {
        return Err(already_there(&out));
    }
    let mut options = DataOptions { layout: args.detection.layout(), ..DataOptions::new(source, &args.target[0]) };
    options.other_targets = args.target[1..].to_vec();
    options.vectors.extend(args.vectors.iter().map(|file| ("embedding".to_owned(), Source::new(file, Path::new("")))));
    let survey = with_progress(false, |progress| Survey::take(options, progress))?;

    let folder = out.parent().filter(|folder| !folder.as_os_str().is_empty());
    folder.map_or(Ok(()), fs::create_dir_all).map_err(|error| Error::writing(&out, &error))?;
    let path_of = |written: &String| match (Source::new(written, Path::new("")), folder) {
        (Source::File(data), Some(folder)) if data.is_relative() => {
            relative(&data, folder).map_err(|error| Error::reading(&data, &error))
        }
        _ => Ok(written.clone()),
    };
    let path = path_of(&args.data)?;
    let vectors = args.vectors.as_ref().map(path_of).transpose()?;
    write_new(&out, &text::experiment(&survey, &path, vectors.as_deref()))?;

    let guesses = survey.guesses.iter().map(|guess| format!("guessed: {}\n", printable(&text::explained(guess))));
    console::note(|_| guesses.collect());
    let name = out.display().to_string();
    let word = if name.contains(char::is_whitespace) { format!("\"{name}\"") } else { name.clone() };
    let name = printable(&name);
    let word = printable(&word);
    console::result(|_| format!("Wrote {name}: {}.\nReview it, then run: ksweep {word}\n", text::summary(&survey)))
}

/// `data/sales.csv.gz` gives `sales.toml`.
fn default_name(source: &Source) -> PathBuf {
    let mut name = PathBuf::from(Path::new(&source.to_string()).file_name().unwrap_or("experiment".as_ref()));
    if name.extension().is_some_and(|end| end.eq_ignore_ascii_case("gz") || end.eq_ignore_ascii_case("zip")) {
        name.set_extension("");
    }
    name.with_extension("toml")
}

/// The way to `data` from `folder`, with slashes that serve on any system.
fn relative(data: &Path, folder: &Path) -> io::Result<String> {
    let data = data.canonicalize()?;
    let folder = folder.canonicalize()?;
    let shared = data.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    if shared <= 1 {
        return Ok(data.display().to_string());
    }
    let steps = folder.components().skip(shared).map(|_| Component::ParentDir).chain(data.components().skip(shared));
    Ok(steps.map(|step| step.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/"))
}

fn write_new(path: &Path, text: &str) -> Result<()> {
    let mut file = fs::File::create_new(path).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => already_there(path),
        _ => Error::writing(path, &error),
    })?;
    file.write_all(text.as_bytes()).map_err(|error| {
        // Half an experiment would stand in the way of the next try.
        let _ = fs::remove_file(path);
        Error::writing(path, &error)
    })
}

fn already_there(path: &Path) -> Error {
    Error::input("already exists, and init never overwrites a file").at(path.display()).help("name another with --out")
}
