//! A small prediction service over TCP. Each line that it reads is a JSON object of feature values,
//! and each line that it writes back is the answer. A web framework's handler would call `answer` too.
//!
//!     cargo run --example service -- reports/iris/model.ksweep 127.0.0.1:7878

use std::{
    error::Error,
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    thread,
};

use ksweep::{Model, Value, model::Outcome};
use serde_json::{Map, Value as Json, json};

const LONGEST_REQUEST: u64 = 1 << 20;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, address] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: service MODEL ADDRESS".into());
    };
    // One model serves all threads, without a lock.
    let model = &Model::load(path).map_err(|error| error.to_string())?;
    let listener = TcpListener::bind(address)?;
    println!("listening on {}", listener.local_addr()?);
    thread::scope(|scope| {
        for client in listener.incoming().flatten() {
            scope.spawn(move || converse(model, &client));
        }
    });
    Ok(())
}

fn converse(model: &Model, mut client: &TcpStream) -> io::Result<()> {
    let (mut requests, mut line) = (BufReader::new(client), String::new());
    while (&mut requests).take(LONGEST_REQUEST).read_line(&mut line)? > 0 {
        let reply = answer(model, &line).unwrap_or_else(|error| json!({ "error": error.to_string() }));
        client.write_all(format!("{reply}\n").as_bytes())?;
        line.clear();
    }
    Ok(())
}

fn answer(model: &Model, request: &str) -> Result<Json, Box<dyn Error>> {
    let fields: Map<String, Json> = serde_json::from_str(request)?;
    let mut values = Vec::new();
    for (name, field) in &fields {
        let value = match field {
            Json::Null => Value::Text(""),
            Json::String(text) => Value::Text(text),
            other => Value::Number(other.as_f64().ok_or_else(|| format!("{name:?} is no number, text or null"))?),
        };
        values.push((name.as_str(), value));
    }
    let prediction = model.predict_row(&values)?;
    let far = prediction.far;
    Ok(match prediction.value {
        Outcome::Class(class) => {
            json!({ "prediction": class, "probability": prediction.probability(class), "far": far })
        }
        Outcome::Number(value) => json!({ "prediction": value, "interval": prediction.interval, "far": far }),
    })
}
