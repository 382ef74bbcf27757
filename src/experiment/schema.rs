//! The JSON Schema of an experiment, with which editors complete and check keys.

use serde_json::{Value, json};

use super::keys::{KEYS, Shape, parts};
use crate::settings::{Distance, Named};

/// The JSON Schema (draft 7) of an experiment file.
pub fn json_schema() -> String {
    let table = || json!({ "type": "object", "additionalProperties": false, "properties": {} });
    let mut root = table();
    for &(path, shape, about) in KEYS {
        let (home, name) = parts(path);
        let parent = if home.is_empty() { &mut root } else { &mut root["properties"][home] };
        if parent.is_null() {
            *parent = table();
        }
        parent["properties"][name] = schema_of(shape);
        parent["properties"][name]["description"] = about.into();
    }
    root["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    root["title"] = "ksweep experiment".into();
    root["required"] = json!(["data"]);
    root["properties"]["data"]["required"] = json!(["path", "target"]);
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
        Shape::Share => json!({ "type": "number", "minimum": 0, "maximum": 1 }),
        Shape::Word(words) => json!({ "enum": words }),
        Shape::Distance => {
            either(json!({ "enum": Distance::NAMES }), json!({ "type": "string", "pattern": "^minkowski:[0-9.]+$" }))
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
