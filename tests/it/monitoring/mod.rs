//! Tests of a model in use: warnings, streams, `transform`, `evaluate`, `compare` and `refit`. All data is generated.

mod changes;
mod compare;
mod evaluate;
mod lines;
mod progress;
mod refit;
mod transform;
mod warnings;

use ksweep::basics::Random;

use crate::common::Sandbox;

const HEADER: &str = "guests,size,area,price\n";

/// Rows of flats without their header, in these areas. Some lack a size.
fn flats(rows: usize, areas: &[&str], seed: u64) -> String {
    let mut random = Random::new(seed, "flats");
    let row = |_| {
        let (guests, size, area) = (1 + random.below(6), 60.0 + 15.0 * random.normal(), random.below(areas.len()));
        let price = 20.0 * guests as f64 + size + 30.0 * area as f64 + 8.0 * random.normal();
        let size = if random.below(25) == 0 { String::new() } else { format!("{size:.3}") };
        format!("{guests},{size},{},{price:.2}\n", areas[area])
    };
    (0..rows).map(row).collect()
}

/// A sandbox whose folder `out` holds a run on these rows of flats, with K = 7 and these further lines.
fn trained(rows: &str, target: &str, lines: &str) -> Sandbox {
    let sandbox = Sandbox::with_data(format!("{HEADER}{rows}"));
    let usual = "search.k = 7\ncv.repeats = 1\nevaluate.baselines = false";
    sandbox.results(&format!("data.path = 'data.csv'\ndata.target = '{target}'\n{usual}\n{lines}"), &[]);
    sandbox
}
