//! Tunes on generated flats in memory, then prices a new one and lists those most like it.
//!
//!     cargo run --example tune_in_memory

use ksweep::{Dataset, Recipe, Value, Values, basics::Random, settings::Weights};

fn main() -> ksweep::Result<()> {
    let mut recipe = Recipe::default();
    recipe.grid.k = (1..=30).collect();
    recipe.grid.weights = vec![Weights::Uniform, Weights::Distance];
    let outcome = ksweep::tune_dataset(generated_flats(1000)?, recipe)?;
    let model = outcome.model;
    println!("K = {}, with {} weights", model.settings().k, model.settings().voting.weights);

    let flat = model.schema().encode_row(&[("area", Value::Number(64.0)), ("district", Value::Text("harbour"))])?;
    let prediction = &model.predict(&flat)?[0];
    println!("The rent is about {:.0}", prediction.value);
    if let Some((low, high)) = prediction.interval {
        println!("Nine such flats in ten cost from {low:.0} to {high:.0}");
    }
    for similar in &model.neighbors(&flat, 3)?[0] {
        let values = model.schema().show_row(&model.training().features, similar.index);
        println!("  row {}: {} costs {}", similar.row, values.join(", "), similar.target);
    }
    Ok(())
}

fn generated_flats(count: usize) -> ksweep::Result<Dataset> {
    let mut random = Random::new(0, "flats");
    let rates = [("old town", 21.0), ("harbour", 16.0), ("suburb", 11.0)];
    let flats: Vec<_> = (0..count).map(|_| (25.0 + random.below(900) as f64 / 10.0, rates[random.below(3)])).collect();
    let rents = flats.iter().map(|(area, (_, rate))| (area * rate * (1.0 + 0.1 * random.normal())).round());
    let features = vec![
        ("area".to_owned(), Values::Numbers(flats.iter().map(|(area, _)| *area).collect())),
        ("district".to_owned(), Values::Texts(flats.iter().map(|(_, (district, _))| district).collect())),
    ];
    Dataset::from_columns(features, ("rent".to_owned(), Values::Numbers(rents.collect())), None)
}
