//! `ksweep neighbors`: the nearest training rows of each new row.

use std::collections::BTreeSet;

use ksweep::{
    Model, Result,
    dataset::{Batch, Feature},
    model::AdjustmentKind,
};

use super::{
    records::{OutputCell, RecordWriter},
    rows::{RowsArgs, in_chunks},
};

/// New rows whose neighbours are held at one time. Where rows tie, each may have thousands.
const ROWS_AT_ONCE: usize = 512;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  ksweep neighbors reports/airbnb/model.ksweep my-flat.csv -k 5
  ksweep neighbors model.ksweep new.parquet --out similar.jsonl")]
pub struct Args {
    /// How many to list; rows that tie with the last are listed too [default: the model's K]
    #[arg(short, value_name = "N")]
    k: Option<usize>,
    #[command(flatten)]
    request: RowsArgs,
}

/// Writes one record for each pair of a new row and a neighbour.
pub fn run(args: &Args) -> Result<()> {
    let model = args.request.load_model()?;
    let k = args.k.unwrap_or(model.settings().k);
    // A wrong K is refused before any input is waited for or any output written.
    model.check_k(k)?;
    args.request.answer(&model, "Finding neighbours", &|ids| columns(&model, ids), &mut |batch, records, advance| {
        in_chunks(batch, ROWS_AT_ONCE, advance, |rows| write(&model, k, batch, rows, records))
    })
}

fn columns(model: &Model, has_ids: bool) -> Vec<String> {
    let mut columns = ["row", "neighbor_row", "distance", "weight", "adjusted"].map(str::to_owned).to_vec();
    columns.extend(has_ids.then(|| "id".to_owned()));
    columns.extend(model.training().ids.is_some().then(|| "neighbor_id".to_owned()));
    let mut taken: BTreeSet<String> = columns.iter().cloned().collect();
    let schema = model.schema();
    let adjustments = model.adjustment_kind().into_iter().flat_map(|kind| {
        let prefix = if kind == AdjustmentKind::Factor { "factor" } else { "adjustment" };
        schema.features.iter().map(move |feature| format!("{prefix}_{}", feature.name))
    });
    let sources = schema.features.iter().flat_map(Feature::sources).map(|source| source.name.clone());
    for mut name in schema.target_names().cloned().chain(sources).chain(adjustments) {
        // The data may have a `weight` or a `distance` of its own.
        while !taken.insert(name.clone()) {
            name.insert_str(0, "neighbor_");
        }
        columns.push(name);
    }
    columns
}

fn write(model: &Model, k: usize, batch: &Batch, rows: &[u32], records: &mut RecordWriter) -> Result<()> {
    let lists = model.neighbors(&batch.features.take(rows), k)?;
    let pairs: Vec<_> = rows.iter().zip(&lists).flat_map(|(&row, list)| list.iter().map(move |it| (row, it))).collect();
    records.write_wide(pairs.len(), model.training().features.width(), &|record, i| {
        let (row, similar) = pairs[i];
        record.push(OutputCell::Whole(batch.first_row + u64::from(row)));
        record.push(OutputCell::Whole(similar.row.into()));
        record.push(OutputCell::Number(similar.distance));
        record.push(OutputCell::Number(similar.weight));
        record.push(similar.adjusted.into());
        for id in [batch.ids.as_ref().map(|ids| &ids[row as usize]), similar.id].into_iter().flatten() {
            record.push(OutputCell::Text(id));
        }
        model.training().targets_of(similar.index).for_each(|target| record.push(target.into()));
        let features = model.schema().features.iter().zip(&model.training().features.columns);
        features
            .for_each(|(feature, column)| feature.write(column, similar.index, &mut |value| record.push(value.into())));
        model
            .adjustments(&batch.features, row, similar.index)
            .into_iter()
            .for_each(|by| record.push(OutputCell::Number(by)));
    })
}
