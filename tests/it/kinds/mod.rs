//! The kinds of feature other than numbers and categories; groups in time; rare events; doubtful labels. All data is
//! generated.

mod arrays;
mod gaps_and_blocks;
mod groups_in_time;
mod missing_codes;
mod patterns;
mod places;
mod rare_events;
mod round_trip;
mod series;
mod suspects;
mod texts;
mod vectors;

use ksweep::basics::Random;
use serde_json::Value;

use crate::common::{Sandbox, tables::*};

fn npy(dtype: &str, by_column: bool, shape: &str, bytes: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let order = if by_column { "True" } else { "False" };
    let header =
        format!("{:<117}\n", format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': ({shape}), }}"));
    b"\x93NUMPY\x01\x00\x76\x00".iter().copied().chain(header.bytes()).chain(bytes).collect()
}

fn array(vectors: &[Vec<f32>]) -> Vec<u8> {
    let shape = format!("{}, {}", vectors.len(), vectors[0].len());
    npy("<f4", false, &shape, vectors.concat().into_iter().flat_map(f32::to_le_bytes))
}

/// Vectors of many lengths, whose direction tells the class: row `i` is of class `i % 3`.
fn embeddings(rows: usize, width: usize, signal: f64) -> Vec<Vec<f32>> {
    let mut random = Random::new(0, "embeddings");
    let centres: Vec<f64> = (0..3 * width).map(|_| signal * random.normal()).collect();
    let vector = |row: usize| {
        let length = random.normal().exp();
        centres[row % 3 * width..][..width].iter().map(|centre| (length * (centre + random.normal())) as f32).collect()
    };
    (0..rows).map(vector).collect()
}

fn labels(rows: usize) -> String {
    table("y", rows, |row| format!("c{}", row % 3))
}

/// JSON Lines with the vectors under `e`, and the classes under `y`.
fn json_lines(vectors: &[Vec<f32>]) -> String {
    let line = |(row, vector): (usize, &Vec<f32>)| {
        let entries: Vec<f64> = vector.iter().map(|&entry| entry.into()).collect();
        format!("{{\"e\": {entries:?}, \"y\": \"c{}\"}}\n", row % 3)
    };
    vectors.iter().enumerate().map(line).collect()
}

fn scores(results: &Value) -> Vec<f64> {
    let candidates = results["candidates"].as_array().unwrap();
    candidates.iter().map(|candidate| candidate["cv"]["accuracy"]["score"].as_f64().unwrap()).collect()
}
