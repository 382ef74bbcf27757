//! Long work on a saved model tells how far it is.

use ksweep::{
    Model,
    basics::Silent,
    dataset::{Layout, Source, Unlabelled},
    model::KnownRows,
};

use super::{HEADER, flats, trained};
use crate::common::Steps;

#[test]
fn evaluate_and_refit_fill_the_bar_of_their_search() {
    let sandbox = trained(&flats(200, &["a", "b"], 0), "price", "");
    let model = Model::load(sandbox.path("out")).unwrap();
    let new = [Source::File(sandbox.write("new.csv", format!("{HEADER}{}", flats(900, &["a", "b"], 1))))];
    let rows = model.schema().read_labelled(&new, &Layout::default(), Unlabelled::Drop, &Silent).unwrap();
    let steps = Steps::default();
    model.evaluate(&rows, &steps).unwrap();
    model.refit(&rows, KnownRows::Add, &steps).unwrap();
    assert_eq!(steps.finished().iter().filter(|step| step.starts_with("Predicting")).count(), 2);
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
