//! Long work on a saved model tells how far it is.

use std::sync::Mutex;

use ksweep::{
    Model,
    basics::{Progress, Silent},
    dataset::{Layout, Source, Unlabelled},
    model::KnownRows,
};

use super::{HEADER, flats, trained};

/// Each step's name, its units, and those that were done.
#[derive(Default)]
struct Steps(Mutex<Vec<(String, u64, u64)>>);

impl Progress for Steps {
    fn begin(&self, step: &str, total: u64) {
        self.0.lock().unwrap().push((step.to_owned(), total, 0));
    }

    fn advance(&self, units: u64) {
        self.0.lock().unwrap().last_mut().unwrap().2 += units;
    }
}

#[test]
fn evaluate_and_refit_fill_the_bar_of_their_search() {
    let sandbox = trained(&flats(200, &["a", "b"], 0), "price", "");
    let model = Model::load(sandbox.path("out")).unwrap();
    let new = [Source::File(sandbox.write("new.csv", format!("{HEADER}{}", flats(900, &["a", "b"], 1))))];
    let rows = model.schema().read_labelled(&new, &Layout::default(), Unlabelled::Drop, &Silent).unwrap();
    let steps = Steps::default();
    model.evaluate(&rows, &steps).unwrap();
    model.refit(&rows, KnownRows::Add, &steps).unwrap();
    let mut steps = steps.0.into_inner().unwrap();
    steps.retain(|step| step.0.starts_with("Predicting"));
    let is_full = |(_, total, done): &(_, u64, u64)| (*done as f64 / *total as f64 - 1.0).abs() < 0.01;
    assert!(steps.len() == 2 && steps.iter().all(is_full), "{steps:?}");
}

#[test]
fn each_batch_tells_how_far_into_its_file_it_reaches() {
    let sandbox = trained(&flats(50, &["a"], 0), "price", "");
    let (model, rows) = (Model::load(sandbox.path("out")).unwrap(), 100_000);
    let csv = format!("guests,size,area,note\n{}", format!("1,60,a,{}\n", "x".repeat(90)).repeat(rows));
    for text in [csv, "{\"guests\": 1, \"size\": 60, \"area\": \"a\"}\n".repeat(rows)] {
        let (source, mut read, mut batches) = (Source::File(sandbox.write("new", text)), 0, 0);
        let stream = model.schema().read_stream(&source, &Layout::default(), &mut |batch, reached| {
            (read, batches) = (read + batch.unwrap().features.rows(), batches + 1);
            assert!((reached.unwrap() - read as f64 / rows as f64).abs() < 0.01, "{reached:?} at row {read}");
            Ok(())
        });
        assert!(stream.is_ok() && read == rows && batches > 1);
    }
}
