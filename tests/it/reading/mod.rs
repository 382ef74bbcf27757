//! Files become datasets: dialects, formats, column kinds, labels, units, refusals, new rows and `ksweep init`.

mod columns;
mod dialects;
mod downloads;
mod formats;
mod fuzz;
mod init;
mod labels;
mod new_rows;
mod refusals;
#[cfg(unix)]
mod slurm;
mod typed;
mod units;

use ksweep::{
    Result,
    basics::Silent,
    dataset::{DataOptions, Dataset, Layout, Schema, Source},
};

use crate::common::Sandbox;

/// Loads these bytes, with the target `y` and whatever else `set` sets.
fn load_with(bytes: impl AsRef<[u8]>, set: impl FnOnce(&mut DataOptions)) -> Result<Dataset> {
    let sandbox = Sandbox::with_data(bytes);
    let mut options = DataOptions::new(Source::File(sandbox.path("data.csv")), "y");
    set(&mut options);
    Dataset::load(&options, &Silent)
}

#[track_caller]
fn load(bytes: impl AsRef<[u8]>) -> Dataset {
    load_with(bytes, |_| {}).unwrap_or_else(|error| panic!("{error}"))
}

/// Loads a training file and a test file.
fn load_both(
    training: impl AsRef<[u8]>,
    test: impl AsRef<[u8]>,
    set: impl FnOnce(&mut DataOptions),
) -> Result<Dataset> {
    let sandbox = Sandbox::new();
    load_with(training, |options| {
        options.test_path = Some(Source::File(sandbox.write("test.csv", test)));
        set(options);
    })
}

/// The first feature of these new rows, as text. A missing or unseen value is empty.
fn encoded(schema: &Schema, bytes: impl AsRef<[u8]>) -> Result<Vec<String>> {
    let (sandbox, mut shown) = (Sandbox::with_data(bytes), Vec::new());
    schema.read_rows(&Source::File(sandbox.path("data.csv")), &Layout::default(), &mut |batch| {
        shown.extend(batch.features.all_rows().iter().map(|&row| schema.show_row(&batch.features, row).remove(0)));
        Ok(())
    })?;
    Ok(shown)
}

/// A column `x` of these cells, beside two classes.
fn column(cells: &[&str]) -> String {
    table("x,y", cells.len(), |i| format!("{},{}", cells[i], class(i)))
}

/// Asserts a refusal whose message has each of `words`.
#[track_caller]
fn refused<T>(outcome: Result<T>, words: &[&str]) {
    let Err(error) = outcome else { panic!("expected a refusal with {words:?}") };
    assert!(error.is_bad_input(), "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "no {word:?} in: {error}");
    }
}

fn strings(items: &[&str]) -> Vec<String> {
    items.iter().map(|&item| item.to_owned()).collect()
}

fn names(dataset: &Dataset) -> Vec<&str> {
    dataset.schema.features.iter().map(|feature| feature.name.as_str()).collect()
}

/// A feature's values, as text.
#[track_caller]
fn shown(dataset: &Dataset, name: &str) -> Vec<String> {
    let index = dataset.schema.feature_index(name).unwrap_or_else(|| panic!("no {name} in {:?}", names(dataset)));
    let show = |row| dataset.schema.features[index].show(&dataset.features.columns[index], row);
    dataset.features.all_rows().into_iter().map(show).collect()
}

/// A header, and a line for each of so many rows.
fn table(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |text, i| text + &row(i) + "\n")
}

/// `a` and `b` in turn.
fn class(row: usize) -> &'static str {
    ["a", "b"][row % 2]
}
