//! The programs for smartcore and linfa-nn.

use super::{Export, Library, encode, language::Language::Rust};
use crate::knn::settings::{Distance, TargetScale, VoteTies, Weights};

pub fn program(export: &Export) -> String {
    let (dependencies, (imports, predict)) = match export.library {
        Library::Smartcore => ("smartcore@0.7", smartcore(export)),
        _ => ("linfa-nn@0.9 ndarray@0.16", linfa_nn(export)),
    };
    let summary = export.summary();
    let caveat = export.caveat();
    let opening = [("summary", &*summary), ("caveat", &caveat), ("crates", dependencies), ("imports", &imports)];
    let is_log = export.model.settings().voting.target_scale == TargetScale::Log;
    let (transform, inverse) = if is_log { (".ln()", ".exp()") } else { ("", "") };
    let target = Rust
        .section(if export.is_classifier() { "class" } else { "value" }, &[("forth", transform), ("back", inverse)]);
    [
        Rust.section("opening", &opening),
        encode::constants(export, Rust),
        target,
        Rust.section("main", &[]),
        predict,
        encode::functions(export, Rust),
        Rust.section("read", &[]),
    ]
    .concat()
}

/// The imports, and the function `predict`.
fn smartcore(export: &Export) -> (String, String) {
    let (module, model) =
        if export.is_classifier() { ("knn_classifier", "KNNClassifier") } else { ("knn_regressor", "KNNRegressor") };
    let (file, distance) = match export.distance {
        Distance::Euclidean => ("euclidian", "Euclidian::new()".to_owned()),
        Distance::Manhattan => ("manhattan", "Manhattan::new()".to_owned()),
        Distance::Minkowski(p) => ("minkowski", format!("Minkowski::new({p})")),
        Distance::Cosine => ("cosine", "Cosine::new()".to_owned()),
        Distance::Hamming => ("hamming", "Hamming::new()".to_owned()),
        _ => unreachable!("it was refused"),
    };
    let weight = if export.model.settings().voting.weights == Weights::Uniform { "Uniform" } else { "Distance" };
    let values = [("module", module), ("model", model), ("file", file), ("distance", &distance), ("weight", weight)];
    (Rust.section("smartcore imports", &values), Rust.section("smartcore", &values))
}

/// The imports, and the function `predict` with the vote that it calls.
fn linfa_nn(export: &Export) -> (String, String) {
    let distance = match export.distance {
        Distance::Euclidean => "L2Dist".to_owned(),
        Distance::Manhattan => "L1Dist".to_owned(),
        Distance::Chebyshev => "LInfDist".to_owned(),
        Distance::Minkowski(p) => format!("LpDist({p:?})"),
        _ => unreachable!("it was refused"),
    };
    let voting = export.model.settings().voting;
    // The power of the distance by which a neighbour's weight is divided.
    let power = match voting.weights {
        Weights::Uniform => 0,
        Weights::Distance => 1,
        _ => 2,
    };
    let (vote, arguments) = match export.is_classifier() {
        true => ("winner", format!("{power}, {}", voting.vote_ties == VoteTies::Nearest)),
        false => ("mean", power.to_string()),
    };
    let predict = Rust.section("linfa-nn", &[("distance", &distance), ("vote", vote), ("arguments", &arguments)]);
    (Rust.section("linfa-nn imports", &[]), predict + &Rust.section(vote, &[]) + &Rust.section("weights", &[]))
}
