//! The longest serial path of a command, as a share of its work. More cores cannot shorten that part.
//!
//!     cargo bench --bench serial_path -- experiments/airbnb.toml --out target/report

use std::{collections::BTreeMap, time::Instant};

fn main() {
    let arguments = std::env::args().filter(|argument| argument != "--bench").chain(["--quiet".into()]);
    let start = Instant::now();
    let path = ksweep::basics::serial_path(|| {
        ksweep::cli::main(arguments.map(Into::into));
    });
    let work = start.elapsed().as_secs_f64();

    let mut by_place = BTreeMap::new();
    path.iter().for_each(|&(place, seconds)| *by_place.entry(place).or_insert(0.0) += seconds);
    let mut longest: Vec<_> = by_place.into_iter().collect();
    longest.sort_by(|a, b| b.1.total_cmp(&a.1));
    let serial: f64 = longest.iter().map(|stretch| stretch.1).sum();
    println!("work {work:.2} s, longest serial path {serial:.2} s, or {:.1}%", 100.0 * serial / work);
    for (place, seconds) in longest.iter().take(12) {
        println!("{:5.1}% up to the end of the tasks at {place}", 100.0 * seconds / work);
    }
}
