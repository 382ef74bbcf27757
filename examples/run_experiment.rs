//! Runs an experiment file, writes its report, and predicts one flower with its model.
//!
//!     cargo run --example run_experiment

use ksweep::Value::Number;

fn main() -> ksweep::Result<()> {
    let outcome = ksweep::run_experiment("experiments/iris.toml")?;
    println!("K = {}", outcome.results.chosen.k);
    outcome.write("target/examples-output/iris")?;

    let model = ksweep::Model::load("target/examples-output/iris/model.ksweep")?;
    let flower = [
        ("sepal.length", Number(6.4)),
        ("sepal.width", Number(2.9)),
        ("petal.length", Number(5.1)),
        ("petal.width", Number(1.6)),
    ];
    let prediction = model.predict_row(&flower)?;
    println!("The flower is a {}", prediction.value);
    for probability in prediction.probabilities {
        println!("  {:>3.0}% {}", 100.0 * probability.share, probability.class);
    }
    Ok(())
}
