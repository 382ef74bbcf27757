//! A whole model as one ONNX graph. All rows are preprocessed at once, and a loop then predicts each from its neighbours.
//!
//! It is a second implementation of prediction, which `tests/export` compares with the first.

mod graph;
mod inputs;
mod neighbors;
mod preprocess;
mod proto;
mod tensor;
mod vote;
mod weights;

use prost::Message;

use self::{
    graph::{Graph, ML_DOMAIN},
    inputs::Inputs,
    neighbors::{Neighbors, Points},
    proto::{Element, ModelProto, OperatorSet, Property},
    tensor::Tensor,
    vote::Vote,
};
use super::Replay;
use crate::{
    Error, Result,
    basics::Random,
    data::table::{listed, quoted},
    deploy::{Model, Training},
    knn::{
        settings::{TargetScale, Weights},
        vote::MOST_SOLVED,
    },
};

/// Those of ONNX 1.13, from 2022.
const IR_VERSION: i64 = 8;
const OPERATOR_SETS: [(&str, i64); 2] = [("", 18), (ML_DOMAIN, 3)];
/// The training rows that show how often the graph can differ.
const REPLAYED_ROWS: usize = 1000;

/// The bytes of an ONNX file. They hold the training rows, as the model measures them.
#[derive(Debug)]
pub struct Onnx<'m> {
    model: &'m Model,
    bytes: Vec<u8>,
}

impl<'m> Onnx<'m> {
    /// Refuses texts, series and sparse vectors, and a model that is too large for one file.
    pub fn new(model: &'m Model) -> Result<Self> {
        check(model)?;
        let graph = &Graph::new(model.schema().sources().map(|source| &source.name));
        let inputs = Inputs::new(graph, model.schema());
        let mut predicted = predictions(model, &inputs).into_iter();
        let mut metadata_props = Vec::new();
        for (column, suffix) in suffixes(model).enumerate() {
            let mut next = || predicted.next().expect("the loop gives these for each target");
            let classes = model.schema().classes_of(column);
            let name = &format!("prediction{suffix}");
            if classes.is_empty() {
                graph.output(name, next(), Element::Double, None);
                continue;
            }
            graph.output(name, graph.strings(&classes).take(next().integer()), Element::String, None);
            graph.output(&format!("probabilities{suffix}"), next(), Element::Double, Some(classes.len()));
            metadata_props
                .push(Property { key: format!("classes{suffix}"), value: serde_json::json!(classes).to_string() });
        }
        let file = ModelProto {
            ir_version: IR_VERSION,
            producer_name: "ksweep".to_owned(),
            producer_version: env!("CARGO_PKG_VERSION").to_owned(),
            graph: Some(graph.finish()),
            opset_import: OPERATOR_SETS
                .map(|(domain, version)| OperatorSet { domain: domain.to_owned(), version })
                .into(),
            metadata_props,
        };
        if file.encoded_len() > i32::MAX as usize {
            return Err(Error::input("the training rows take more than 2 GB, which is the limit of an ONNX file")
                .help("use `ksweep transform` and a vector index, or train on fewer rows"));
        }
        Ok(Self { model, bytes: file.encode_to_vec() })
    }

    /// The file.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// Under kriging, how many of some training rows tie with so many that the graph weighs all alike. ksweep may still
    /// krige there, as it counts equal rows as one. `None` for other weights, where no rule differs.
    pub fn replay(&self) -> Option<Replay> {
        let (model, features) = (self.model, &self.model.training.features);
        (model.settings().voting.weights == Weights::Kriging).then_some(())?;
        let rows = Random::new(0, "replay").subset(features.rows(), REPLAYED_ROWS);
        let are_many = model.knn.explain(features, &rows, model.settings().k, |it| it.len() > MOST_SOLVED).1;
        Some(Replay { rows: rows.len(), differing: are_many.into_iter().filter(|&many| many).count() })
    }
}

/// What follows the names of each target's outputs.
fn suffixes(model: &Model) -> impl Iterator<Item = String> {
    let are_several = model.training.target.are_several();
    model.schema().target_names().map(move |name| if are_several { format!("_{name}") } else { String::new() })
}

fn check(model: &Model) -> Result<()> {
    let Training { schema, features, .. } = &model.training;
    if let Some((feature, _)) = schema.features.iter().zip(&features.columns).find(|it| it.1.has_variable_length()) {
        let cause = format!("{} ({}) cannot be exported to ONNX", quoted(&feature.name), feature.kind.describe());
        return Err(Error::input(cause).help("serve the model file with `ksweep predict`, Rust or Python"));
    }
    let outputs: Vec<String> =
        suffixes(model).flat_map(|it| [format!("prediction{it}"), format!("probabilities{it}")]).collect();
    match listed(
        schema.sources().map(|source| source.name.as_str()).filter(|&name| outputs.iter().any(|it| it == name)),
    ) {
        taken if taken.is_empty() => Ok(()),
        taken => Err(Error::input(format!("the column {taken} has the name of an output of the graph"))
            .help("rename the column, and run the experiment again")),
    }
}

/// For each target, its values; or the indices of its classes, and its probabilities.
fn predictions<'g>(model: &Model, inputs: &Inputs<'g>) -> Vec<Tensor<'g>> {
    let graph = inputs.graph;
    let Training { features, target, .. } = &model.training;
    let (settings, preprocessor, dimensions) = (model.settings(), model.preprocessor(), model.knn.dimensions());
    let training = Points::of_training(graph, preprocessor, features);
    let queries = Points::new(preprocessor, inputs.coordinates(preprocessor), inputs.match_codes(preprocessor));
    let is_log = settings.voting.target_scale == TargetScale::Log;
    let additive = preprocessor.additive.iter().find(|it| settings.voting.uses_additive_model() && it.log == is_log);
    let additive = additive.map(|it| {
        let fitted = it.predict(features, &features.all_rows(), target.classes());
        [inputs.additive(it, target.classes()), graph.numbers(&[features.rows(), target.classes().max(1)], &fitted)]
    });
    graph.map(inputs.rows, |row| {
        let query = queries.take(row);
        let neighbors = &Neighbors::find(training, features.rows(), query, preprocessor, settings);
        let offsets = || training.take(neighbors.rows).offsets(query, preprocessor);
        let vote = Vote {
            settings,
            target,
            is_bounded: preprocessor.bounds_predictions,
            neighbors,
            weights: weights::shared(neighbors, settings, dimensions, offsets),
            offsets: settings.voting.adjustment.local_penalty().map(|_| (offsets(), dimensions)),
            additive: additive
                .map(|[of_queries, of_training]| [of_queries.take(row), of_training.take(neighbors.rows)]),
        };
        (0..target.columns.len()).flat_map(|column| vote.predict(column)).collect()
    })
}
