//! What Python needs to know of a model and its search, as JSON.

use ksweep::{
    Model, Results,
    dataset::{Feature, Kind, Matching, VectorKind},
    experiment::bindings,
    report::spreadsheet_safe,
    sample::Column,
};
use serde_json::{Value, json};

/// The names, the classes and the settings.
pub fn model(model: &Model) -> Value {
    let schema = model.schema();
    let mut cyclic = serde_json::Map::new();
    let mut location = None;
    let mut text = Vec::new();
    let mut series = serde_json::Map::new();
    for feature in &schema.features {
        match &feature.kind {
            Kind::Vector(VectorKind::Cyclic(it)) => drop(cyclic.insert(feature.name.clone(), json!(it.period))),
            Kind::Vector(VectorKind::Location(it)) => location = Some(it.degrees.each_ref().map(|it| &it.name)),
            Kind::Text(_) => text.push(&feature.name),
            Kind::Series(it) => drop(series.insert(feature.name.clone(), json!(it.patterns(&feature.name)))),
            _ => {}
        }
    }
    let sources = schema.sources().enumerate();
    let local_times: Vec<_> = sources.filter(|it| matches!(it.1.kind, Kind::LocalTime(_))).map(|it| it.0).collect();
    json!({
            "columns": schema.sources().map(|source| &source.name).collect::<Vec<_>>(),
            "local_times": local_times,
            "cyclic": cyclic,
            "location": location,
            "text": text,
            "series": series,
            "sparse_width": match &model.training().features.columns[..] { [Column::Sparse(it)] => it.width(), _ => 0 },
            "is_unscaled": matches!(schema.features[..], [Feature { kind: Kind::Vector(_) | Kind::Text(_) | Kind::Series(_), .. }]),
            "is_vector": matches!(schema.features[..], [Feature { kind: Kind::Vector(_), .. }]),
            "costs": model.training().target.costs().by_class,
            "pair_costs": model.training().target.costs().pairs,
            "features": schema.features.iter().map(|feature| &feature.name).collect::<Vec<_>>(),
            "targets": schema.targets().iter().map(target).collect::<Vec<_>>(),
            "estimate": model.estimate(),
            "last_row": model.training().row_numbers.last(),
            "positive": model.training().target.positive(),
            "rows": model.training().features.rows(),
            "settings": model.settings(),
            "distance": if model.check_transformable().is_ok() { model.transformed_distance() } else { model.settings().feature_space.distance }.to_string(),
    })
}

fn target(target: &Feature) -> Value {
    let classes = target.kind.labels().unwrap_or_default();
    json!({
        "name": target.name,
        "classes": classes,
        "classes_in_csv": classes.iter().map(|class| spreadsheet_safe(class)).collect::<Vec<_>>(),
        "strings": target.kind.categories().is_some_and(|it| it.matching == Matching::Literal),
    })
}

/// What a run found.
pub fn summary(results: &Results) -> Value {
    let fix = |line: &String| line.parse::<toml::Table>().ok();
    json!({
        "candidates": results.candidates,
        "chosen": results.chosen_candidate,
        "ranking": bindings::ranking(results),
        "metrics": results.metrics,
        "is_loss": results.metric().lower_is_better(),
        "is_wide": !results.stages.is_empty(),
        "findings": results.findings,
        "fixes": results.findings.iter().map(|finding| finding.fix.as_ref().and_then(fix)).collect::<Vec<_>>(),
        "verdict": bindings::verdict(results),
    })
}
