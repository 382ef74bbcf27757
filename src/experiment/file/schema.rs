//! The JSON Schema of an experiment, with which editors complete and check keys.

use serde_json::{Value, json};

use super::{key::parts, keys::KEYS};
use crate::knn::settings::form::Shape;

/// The JSON Schema (draft 7) of an experiment file.
pub fn json_schema() -> String {
    let table = || json!({ "type": "object", "additionalProperties": false, "properties": {} });
    let mut root = table();
    for key in KEYS.iter() {
        let (home, name) = parts(key.path);
        let parent = if home.is_empty() { &mut root } else { &mut root["properties"][home] };
        if parent.is_null() {
            *parent = table();
        }
        parent["properties"][name] = schema_of(key.shape);
        parent["properties"][name]["description"] = key.about.as_str().into();
    }
    root["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    root["title"] = "ksweep experiment".into();
    root["required"] = json!(["data"]);
    root["properties"]["data"]["required"] =
        KEYS.iter().filter(|key| key.required.is_some()).map(|key| parts(key.path).1).collect();
    format!("{root:#}\n")
}

fn schema_of(shape: Shape) -> Value {
    let either = |one: Value, other: Value| json!({ "anyOf": [one, other] });
    let several = |item: Value| either(item.clone(), json!({ "type": "array", "items": item }));
    match shape {
        Shape::Text => json!({ "type": "string" }),
        Shape::Label => json!({ "type": ["string", "number", "boolean"] }),
        Shape::Flag => json!({ "type": "boolean" }),
        Shape::Whole(least) => json!({ "type": "integer", "minimum": least }),
        Shape::Number => json!({ "type": "number" }),
        Shape::Fraction => json!({ "type": "number", "minimum": 0, "maximum": 1 }),
        Shape::Word(words) => {
            let with_number = words.iter().filter_map(|word| word.split_once(':'));
            let patterns =
                with_number.map(|(name, _)| json!({ "type": "string", "pattern": format!("^{name}:[0-9.]+$") }));
            patterns.fold(json!({ "enum": words }), either)
        }
        Shape::Range => {
            let part = schema_of(Shape::Whole(1));
            let parts = json!({ "from": part, "to": part, "step": part });
            json!({ "type": "object", "additionalProperties": false, "required": ["to"], "properties": parts })
        }
        Shape::Several(&item) => several(schema_of(item)),
        Shape::Either(&one, &other) => either(schema_of(one), schema_of(other)),
        // A name with a dot in it, written without quotes, is a table within the table.
        Shape::Table(&item) => {
            json!({ "type": "object", "additionalProperties": either(schema_of(item), json!({ "type": "object" })) })
        }
        Shape::Rows => several(json!({ "type": "object" })),
    }
}
