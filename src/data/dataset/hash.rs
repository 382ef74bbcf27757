//! A dataset's fingerprint.

use xxhash_rust::xxh3::Xxh3;

use super::Dataset;
use crate::{
    basics::parallel,
    data::sample::{Column, TargetColumn},
};

impl Dataset {
    /// A hash of the names, values and roles of the kept rows, as 32 hex digits. It is the same for one
    /// table in any format. It reads all the data, so call it once.
    pub fn hash(&self) -> String {
        let column = |column: &Column| match column {
            Column::Numbers(values) => of_numbers(values),
            Column::Categories(codes) => of_codes(codes),
            Column::Vectors(vectors) => {
                let of_row = |row| of_numbers(&vectors.row(row).collect::<Vec<_>>());
                of_items(&parallel::map_in_tasks(256, 0..vectors.rows() as u32, of_row), u128::to_le_bytes)
            }
            _ => {
                of_items(&Vec::from_iter((0..column.rows() as u32).flat_map(|row| column.words(row))), u64::to_le_bytes)
            }
        };
        let mut parts: Vec<u128> = parallel::map(&self.features.columns, column);
        parts.extend(self.schema.features.iter().map(|feature| {
            of_texts([feature.name.as_str()].into_iter().chain(feature.kind.labels().into_iter().flatten()))
        }));
        for (index, name) in self.schema.target_names().enumerate() {
            parts.push(of_texts([name.as_str()].into_iter().chain(self.schema.classes_of(index))));
            parts.push(match &self.target.columns[..] {
                [TargetColumn::Classes { labels, .. }] => of_codes(labels),
                _ => of_numbers(&self.target.values(index)),
            });
        }
        parts.extend(self.target.weights.as_deref().map(of_numbers));
        parts.extend([
            of_codes(&self.row_numbers),
            self.first_file_rows as u128,
            self.groups.as_deref().map_or(0, of_codes),
            self.times.as_deref().map_or(0, of_numbers),
            self.folds.as_deref().map_or(0, of_codes),
        ]);
        format!("{:032x}", of_items(&parts, u128::to_le_bytes))
    }
}

fn of_numbers(values: &[f64]) -> u128 {
    of_items(values, f64::to_le_bytes)
}

fn of_codes(codes: &[u32]) -> u128 {
    of_items(codes, u32::to_le_bytes)
}

fn of_items<T: Copy, const N: usize>(items: &[T], bytes: impl Fn(T) -> [u8; N]) -> u128 {
    let mut hasher = Xxh3::new();
    let mut buffer = Vec::new();
    for chunk in items.chunks(2048) {
        buffer.clear();
        buffer.extend(chunk.iter().map(|&item| bytes(item)));
        hasher.update(buffer.as_flattened());
    }
    hasher.digest128()
}

fn of_texts<'a>(texts: impl Iterator<Item = &'a str>) -> u128 {
    let mut hasher = Xxh3::new();
    for text in texts {
        hasher.update(text.as_bytes());
        // No UTF-8 text holds this byte.
        hasher.update(&[0xff]);
    }
    hasher.digest128()
}
