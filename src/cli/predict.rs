//! `ksweep predict`: a model's prediction for each new row.

use ksweep::{
    Result,
    dataset::Batch,
    model::{Model, Prediction},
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
    /// The coverage of the prediction interval from `low` to `high` [default: 0.9]. For classes, that of a prediction
    /// set, which is added as `in_CLASS`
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
    let targets: Vec<_> =
        (0..model.training().target.columns.len()).map(|it| TargetColumns::new(&model, it, args.level)).collect();
    args.request.answer(&model, "Predicting", &|has_ids| columns(&targets, has_ids), &mut |batch, records, advance| {
        write(&targets, batch, &model.predict_with_progress(&batch.features, advance)?, records)
    })
}

/// What is written for one target.
struct TargetColumns<'m> {
    /// What follows the stem of a column's name: `_NAME` for one of several targets.
    suffix: String,
    classes: Vec<&'m str>,
    /// The least probability in a prediction set, if sets are written.
    threshold: Option<f64>,
}

impl<'m> TargetColumns<'m> {
    fn new(model: &'m Model, target: usize, level: Option<f64>) -> Self {
        let name = model.schema().target_names().nth(target).filter(|_| model.training().target.are_several());
        Self {
            suffix: name.map_or(String::new(), |name| format!("_{name}")),
            classes: model.schema().classes_of(target),
            threshold: level.and_then(|level| model.set_threshold(target, level)),
        }
    }

    /// Those that tell how sure the prediction is.
    fn names(&self) -> Vec<String> {
        let Self { suffix, classes, threshold } = self;
        if classes.is_empty() {
            let stems = ["spread", "low", "high"].into_iter().skip(usize::from(!suffix.is_empty()));
            return stems.map(|stem| format!("{stem}{suffix}")).collect();
        }
        let stems = ["p"].into_iter().chain(threshold.map(|_| "in"));
        stems.flat_map(|stem| classes.iter().map(move |class| format!("{stem}{suffix}_{class}"))).collect()
    }

    fn push(&self, record: &mut OutputRecord, prediction: &Prediction) {
        if self.classes.is_empty() {
            let (low, high) = prediction.interval.unzip();
            let values = prediction.spread.map(Some).into_iter().chain([low, high]);
            return values.for_each(|value| record.push(value.map_or(OutputCell::Missing, OutputCell::Number)));
        }
        let probabilities = || {
            let mut voted = prediction.probabilities.iter().peekable();
            (0..self.classes.len())
                .map(move |class| voted.next_if(|next| next.index == class).map_or(0.0, |next| next.share))
        };
        probabilities().for_each(|probability| record.push(OutputCell::Number(probability)));
        if let Some(threshold) = self.threshold {
            probabilities().for_each(|probability| record.push(OutputCell::Whole((probability >= threshold).into())));
        }
    }
}

fn columns(targets: &[TargetColumns], has_ids: bool) -> Vec<String> {
    let mut columns = vec!["row".to_owned()];
    columns.extend(targets.iter().map(|target| format!("prediction{}", target.suffix)));
    columns.extend(has_ids.then(|| "id".to_owned()));
    columns.extend(targets.iter().flat_map(TargetColumns::names));
    columns.extend(["distance", "far"].map(str::to_owned));
    columns
}

fn write(
    targets: &[TargetColumns],
    batch: &Batch,
    by_target: &[Vec<Prediction>],
    records: &mut RecordWriter,
) -> Result<()> {
    records.write(batch.features.rows(), &|record, i| {
        record.push(OutputCell::Whole(batch.first_row + i as u64));
        by_target.iter().for_each(|predictions| record.push(predictions[i].value.into()));
        if let Some(ids) = &batch.ids {
            record.push(OutputCell::Text(&ids[i]));
        }
        targets.iter().zip(by_target).for_each(|(target, predictions)| target.push(record, &predictions[i]));
        record.push(OutputCell::Number(by_target[0][i].distance));
        record.push(OutputCell::Flag(by_target[0][i].far));
    })
}
