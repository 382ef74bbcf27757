//! `ksweep transform`: rows as a model measures them, for a vector index.

use std::{io::BufWriter, path::Path};

use ksweep::{Error, Model, Result, assess::wording::counted, model::replace_file, settings::Distance};
use npyz::WriterBuilder;

use super::{
    console,
    records::OutputCell,
    rows::{RowsArgs, in_chunks},
};

/// Coordinates that are held at one time. A category of many values makes rows wide.
const CELLS_AT_ONCE: usize = 1 << 20;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  ksweep transform reports/airbnb listings.csv --out listings.npy
  ksweep transform model.ksweep new.parquet > coordinates.csv")]
pub struct Args {
    #[command(flatten)]
    request: RowsArgs,
}

/// Writes each row's coordinates, and names the distance between them.
pub fn run(Args { request }: &Args) -> Result<()> {
    let model = request.load_model()?;
    model.check_transformable()?;
    let width = model.transformed_width();
    match request.out.as_deref().filter(|out| out.extension().is_some_and(|it| it.eq_ignore_ascii_case("npy"))) {
        Some(out) if request.format.is_some() => {
            return Err(Error::input("is a NumPy array, which has no --format").at(out.display()).help("leave it out"));
        }
        Some(out) => write_array(request, &model, width, out)?,
        None => write_records(request, &model, width)?,
    }
    let distance = model.transformed_distance();
    let elsewhere = match distance {
        Distance::Euclidean => "METRIC_L2 in faiss, <-> in pgvector",
        Distance::Manhattan => "METRIC_L1 in faiss, <+> in pgvector",
        Distance::Cosine => "METRIC_INNER_PRODUCT in faiss, <=> in pgvector",
        Distance::Chebyshev => "METRIC_Linf in faiss",
        _ => "METRIC_Lp in faiss",
    };
    let width = counted(width, "coordinate");
    let k = model.settings().k;
    console::remark(&format!("each row has {width}; search with K = {k} and the distance {distance} ({elsewhere})"));
    Ok(())
}

fn write_records(request: &RowsArgs, model: &Model, width: usize) -> Result<()> {
    let columns = |has_ids: bool| {
        let names = ["row"].into_iter().chain(has_ids.then_some("id")).map(str::to_owned);
        names.chain((1..=width).map(|place| format!("x{place}"))).collect()
    };
    request.answer(model, "Transforming", &columns, &mut |batch, records, advance| {
        in_chunks(batch, CELLS_AT_ONCE.div_ceil(width), advance, |rows| {
            let cells = model.transform(&batch.features.take(rows))?;
            records.write(rows.len(), &|record, i| {
                record.push(OutputCell::Whole(batch.first_row + u64::from(rows[i])));
                batch.ids.iter().for_each(|ids| record.push(OutputCell::Text(&ids[rows[i] as usize])));
                cells[i * width..][..width].iter().for_each(|&cell| record.push(OutputCell::Number(cell)));
            })
        })
    })
}

fn write_array(request: &RowsArgs, model: &Model, width: usize, out: &Path) -> Result<()> {
    let source = request.source()?;
    let failed = |error| Error::writing(out, &error);
    replace_file(out, &mut |file| {
        let options = npyz::WriteOptions::<f64>::new().default_dtype();
        let mut array =
            options.writer(BufWriter::with_capacity(1 << 20, file)).begin_2d(width as u64).map_err(failed)?;
        let remarks = request.read(model, "Transforming", &source, &mut |part, advance| {
            let batch = part.map_err(|bad| bad.error)?;
            in_chunks(&batch, CELLS_AT_ONCE.div_ceil(width), advance, |rows| {
                array.extend(model.transform(&batch.features.take(rows))?).map_err(failed)
            })
        })?;
        remarks.iter().for_each(|remark| console::remark(remark));
        array.finish().map_err(failed)
    })
}
