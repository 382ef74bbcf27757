//! `ksweep predict`: a model's prediction for each new row.

use ksweep::{
    Result,
    dataset::Batch,
    model::{Model, Prediction},
    sample::Task,
};

use super::{
    records::{OutputCell, OutputRecord, RecordWriter},
    rows::RowsArgs,
};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  ksweep predict reports/iris/model.ksweep flowers.csv
  ksweep predict model.ksweep flats.xlsx --level 0.8 --out prices.csv
  zcat new.csv.gz | ksweep predict model.ksweep - --format jsonl")]
pub struct Args {
    /// Regression: the coverage of the prediction interval from `low` to `high` [default: 0.9]
    #[arg(long, value_name = "FRACTION")]
    level: Option<f64>,
    #[command(flatten)]
    request: RowsArgs,
}

/// Writes one record for each new row.
pub fn run(args: &Args) -> Result<()> {
    let mut model = args.request.load_model()?;
    if let Some(level) = args.level {
        model = model.with_level(level)?;
    }
    args.request.answer(&model, "Predicting", &|has_ids| columns(&model, has_ids), &mut |batch, records, advance| {
        write(&model, batch, &model.predict_with_progress(&batch.features, advance)?, records)
    })
}

fn columns(model: &Model, has_ids: bool) -> Vec<String> {
    let mut columns = vec!["row".to_owned(), "prediction".to_owned()];
    columns.extend(has_ids.then(|| "id".to_owned()));
    match model.schema().task() {
        Task::Classification => columns.extend(model.schema().classes.iter().map(|class| format!("p_{class}"))),
        Task::Regression => columns.extend(["spread", "low", "high"].map(str::to_owned)),
    }
    columns.extend(["distance", "far"].map(str::to_owned));
    columns
}

fn write(model: &Model, batch: &Batch, predictions: &[Prediction], records: &mut RecordWriter) -> Result<()> {
    records.write(predictions.len(), &|record, i| {
        let prediction = &predictions[i];
        record.push(OutputCell::Whole(batch.first_row + i as u64));
        record.push(prediction.value.into());
        if let Some(ids) = &batch.ids {
            record.push(OutputCell::Text(&ids[i]));
        }
        match model.schema().task() {
            Task::Classification => push_probabilities(record, prediction, model.schema().classes.len()),
            Task::Regression => {
                let (low, high) = prediction.interval.unzip();
                for value in [prediction.spread, low, high] {
                    record.push(value.map_or(OutputCell::Missing, OutputCell::Number));
                }
            }
        }
        record.push(OutputCell::Number(prediction.distance));
        record.push(OutputCell::Flag(prediction.far));
    })
}

fn push_probabilities(record: &mut OutputRecord, prediction: &Prediction, classes: usize) {
    let mut voted = prediction.probabilities.iter().peekable();
    for class in 0..classes {
        record.push(
            voted
                .next_if(|next| next.index == class)
                .map_or(OutputCell::Whole(0), |next| OutputCell::Number(next.share)),
        );
    }
}
