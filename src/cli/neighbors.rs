//! `ksweep neighbors`: the training rows that are most like each new row.

use std::collections::BTreeSet;

use ksweep::{
    Result,
    dataset::{Batch, Feature, Kind},
    model::{Model, Training},
    sample::Column,
};

use super::predict::{
    records::{Cell, Record, Records},
    request::Request,
};

/// New rows whose neighbours are held at one time. Where rows tie, each may have thousands.
const ROWS_AT_ONCE: usize = 512;

const EXAMPLES: &str = "Examples:
  ksweep neighbors reports/airbnb/model.ksweep my-flat.csv -k 5
  ksweep neighbors model.ksweep new.parquet --out similar.jsonl";

/// The arguments of `ksweep neighbors`.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    request: Request,
    /// How many to list; rows that tie with the last are listed too [default: the model's K]
    #[arg(short, value_name = "N")]
    k: Option<usize>,
}

/// Writes one record for each pair of a new row and a neighbour.
pub fn run(args: &Args) -> Result<()> {
    let model = Model::load(&args.request.model)?;
    let k = args.k.unwrap_or(model.settings().k);
    // A wrong K is refused before any input is waited for or any output written.
    model.check_k(k)?;
    args.request.answer(&model, &|has_ids| columns(&model, has_ids), &mut |batch, records| {
        batch.features.all_rows().chunks(ROWS_AT_ONCE).try_for_each(|rows| write(&model, k, batch, rows, records))
    })
}

fn columns(model: &Model, has_ids: bool) -> Vec<String> {
    let mut columns = ["row", "neighbor_row", "distance", "weight"].map(str::to_owned).to_vec();
    columns.extend(has_ids.then(|| "id".to_owned()));
    columns.extend(model.training().ids.is_some().then(|| "neighbor_id".to_owned()));
    let mut taken: BTreeSet<String> = columns.iter().cloned().collect();
    let schema = model.schema();
    for name in std::iter::once(&schema.target).chain(schema.features.iter().map(|feature| &feature.name)) {
        // The data may have a `weight` or a `distance` of its own.
        let mut name = name.clone();
        while !taken.insert(name.clone()) {
            name.insert_str(0, "neighbor_");
        }
        columns.push(name);
    }
    columns
}

fn write(model: &Model, k: usize, batch: &Batch, rows: &[u32], records: &mut Records) -> Result<()> {
    let lists = model.neighbors(&batch.features.take(rows), k)?;
    let pairs: Vec<_> = rows.iter().zip(&lists).flat_map(|(&row, list)| list.iter().map(move |it| (row, it))).collect();
    records.write(pairs.len(), &|record, i| {
        let (row, similar) = pairs[i];
        record.push(Cell::Whole(batch.first_row + u64::from(row)));
        record.push(Cell::Whole(similar.row.into()));
        record.push(Cell::Number(similar.distance));
        record.push(Cell::Number(similar.weight));
        for id in [batch.ids.as_ref().map(|ids| &ids[row as usize]), similar.id].into_iter().flatten() {
            record.push(Cell::Text(id));
        }
        record.push(similar.target.into());
        push_features(record, model.training(), similar.index);
    })
}

/// Adds a training row's features, unscaled. Numbers are written without their units, so that programs can read them.
pub fn push_features(record: &mut Record, training: &Training, index: u32) {
    for (feature, column) in training.schema.features.iter().zip(&training.features.columns) {
        record.push(original(feature, column, index as usize));
    }
}

fn original<'a>(feature: &'a Feature, column: &Column, row: usize) -> Cell<'a> {
    let text = match (&feature.kind, column) {
        (Kind::Ordered(levels), Column::Numbers(values)) if !values[row].is_nan() => {
            levels.get(values[row] as usize).map(String::as_str)
        }
        (Kind::Category(categories), Column::Categories(codes)) => categories.values.get(codes[row] as usize),
        (_, Column::Numbers(values)) => return Cell::Number(values[row]),
        (_, Column::Categories(_)) => None,
    };
    text.map_or(Cell::Missing, Cell::Text)
}
