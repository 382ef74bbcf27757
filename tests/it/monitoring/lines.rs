//! `predict` and `neighbors` on JSON Lines.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
    sync::mpsc,
    time::Duration,
};

use ksweep::dataset::limits::ROW_BYTES;
use serde_json::{Value, json};

use super::{HEADER, flats, trained};
use crate::deployment::commands::{self, fitted};

#[test]
fn each_line_is_answered_while_the_pipe_is_open() {
    let sandbox = fitted("x,y\n0,a\n1,a\n5,b\n6,b\n", "target = 'y', features = ['x']", "k = 1");
    for (command, key) in [("predict", "prediction"), ("neighbors", "y")] {
        let mut command = sandbox.command(&[command, "out", "-", "--format", "jsonl"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (mut stdin, stdout) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || stdout.lines().try_for_each(|line| sender.send(line.unwrap())));
        let lines = [("{\"x\":0}\n", json!("a")), ("{\"x\":\n", Value::Null), ("\n{\"X\": \"6\"}\r\n", json!("b"))];
        for (row, (line, expected)) in (1..).zip(lines) {
            stdin.write_all(line.as_bytes()).unwrap();
            let answer: Value = serde_json::from_str(&answers.recv_timeout(Duration::from_secs(60)).unwrap()).unwrap();
            assert_eq!((&answer["row"], &answer[key]), (&json!(row), &expected));
            assert_eq!(answer["error"].is_string(), expected.is_null());
        }
        drop(stdin);
        assert_eq!(child.wait().unwrap().code(), Some(2));
    }
}

#[test]
fn lines_of_many_blocks_are_answered_as_a_table_is() {
    let sandbox = trained(&flats(60, &["north", "south"], 1), "price", "");
    let rows = flats(3000, &["north", "SOUTH", "east", ""], 2);
    let record = |(i, line): (usize, &str)| {
        let cells: Vec<&str> = line.split(',').collect();
        let (size, padding) = (cells[1].parse::<f64>().ok(), "x".repeat(i % 1000));
        match i % 7 {
            0 => format!("{}\n", json!({ "area": cells[2], "size": cells[1], "Guests": cells[0] })),
            _ => format!(
                "{}\n",
                json!({ "guests": cells[0].parse::<u8>().ok(), "size": size, "area": cells[2], "note": [padding] })
            ),
        }
    };
    let lines: String = rows.lines().enumerate().map(record).collect();
    sandbox.write("new.csv", format!("{HEADER}{rows}"));
    sandbox.write("new.json", lines.trim_end());
    let expected = sandbox.ksweep(&["predict", "out", "new.csv"]).succeeded();
    for (data, input) in [("new.json", ""), ("-", &lines)] {
        let found = sandbox.ksweep_with_input(&["predict", "out", data], input.as_bytes()).succeeded();
        assert!(found.stdout == expected.stdout && found.stderr == expected.stderr, "{}", found.stderr);
    }
}

#[test]
fn a_bad_line_gets_an_error_in_its_place() {
    let (sandbox, good) =
        (commands::flats("k = 1"), r#"{"name": 9007199254740993, "rooms": 2, "weight": "20%", "area": "north"}"#);
    let faults = [
        ("nonsense", "not a JSON record"),
        (r#"{"rooms": "many", "weight": 1, "area": ""}"#, "many"),
        (r#"{"rooms": 1, "wieght": 1, "area": ""}"#, "lacks the key \"weight\""),
        (r#"{"rooms": 1, "rooms": 2, "weight": 1, "area": ""}"#, "twice"),
        (r#"{"rooms": {}, "weight": 1, "area": ""}"#, "rooms"),
        (r#"{"rooms": 1e300, "weight": 1, "area": ""}"#, "finite"),
        ("[1]", "not a JSON record"),
    ];
    sandbox.write("new.jsonl", faults.map(|(bad, _)| format!("{bad}\n\n{good}\n")).concat());
    let ended = sandbox.ksweep(&["predict", "out", "new.jsonl", "--format", "jsonl"]).refused(&["7 lines"]);
    let answers: Vec<Value> = ended.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(answers.len(), 14);
    for (i, (pair, (_, words))) in answers.chunks(2).zip(faults).enumerate() {
        let error = pair[0]["error"].as_str().unwrap();
        assert!(error.starts_with(&format!("new.jsonl, line {}", 3 * i + 1)) && error.contains(words), "{error}");
        assert_eq!((&pair[1]["row"], &pair[1]["prediction"]), (&json!(2 * i + 2), &json!(200)));
        assert_eq!(pair[1]["id"], "9007199254740993");
    }

    sandbox.ksweep(&["predict", "out", "new.jsonl", "--out", "answers.csv"]).refused(&["line 4", "many"]);
    let written = sandbox.read("answers.csv");
    assert!(written.contains("far\n1,,,,,,,\n2,200,"), "{written}");
    sandbox.write("other.jsonl", "{\"a\": 1}\n");
    sandbox.ksweep(&["predict", "out", "other.jsonl", "--out", "answers.csv"]).refused(&["lacks"]);
    assert_eq!(sandbox.read("answers.csv"), written);
}

#[test]
fn a_record_may_span_lines_in_other_json() {
    let sandbox = fitted("x,y\n0,a\n1,a\n5,b\n6,b\n", "target = 'y', features = ['x']", "k = 1");
    for json in ["{\n \"x\": 6\n}\n", "[{\"x\": 6}]\n", "{\"z\": 1,\n \"x\": 6}", "\u{feff}{\"x\": 6}"] {
        assert!(
            sandbox.ksweep_with_input(&["predict", "out", "-"], json.as_bytes()).succeeded().stdout.contains("\n1,b,")
        );
    }
}

#[test]
fn a_line_past_the_limit_gets_an_error_in_its_place_and_stops_a_whole_table() {
    let sandbox = fitted("x,y\n0,a\n1,a\n5,b\n6,b\n", "target = 'y', features = ['x']", "k = 1");
    let good = "{\"x\": 6, \"y\": \"b\"}\n";
    let long = format!("{{\"x\": 0, \"y\": \"a\", \"note\": \"{}\"}}\n", "n".repeat(ROW_BYTES + (3 << 20)));
    for (before, place) in [("", "line 1"), (good, "line 2")] {
        sandbox.write("new.json", [before, &long, good].concat());
        let ended = sandbox.ksweep(&["predict", "out", "new.json", "--format", "jsonl"]).refused(&["1 line"]);
        let answers: Vec<Value> = ended.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let [.., bad, last] = &answers[..] else { panic!("{answers:?}") };
        let error = bad["error"].as_str().unwrap();
        assert!(error.contains(place) && error.contains("32 MiB"), "{error}");
        assert_eq!((&last["row"], &last["prediction"]), (&json!(answers.len()), &json!("b")));
        sandbox.ksweep(&["evaluate", "out", "new.json"]).refused(&[place, "32 MiB"]);
        sandbox.ksweep(&["refit", "out", "new.json", "--out", "next"]).refused(&[place, "32 MiB"]);
    }
}

#[test]
fn an_absent_key_is_a_missing_value() {
    let sandbox = commands::flats("k = 1");
    let predict = |lines: &str| sandbox.ksweep_with_input(&["predict", "out", "-"], lines.as_bytes()).succeeded();
    let with_nulls = predict(
        "{\"rooms\": 9, \"weight\": null, \"area\": null}\n{\"rooms\": null, \"weight\": null, \"area\": \"north\"}\n",
    );
    let without = predict("{\"rooms\": 9, \"floor\": 2}\n{\"area\": \"north\"}\n");
    assert_eq!(without.stdout, with_nulls.stdout);
    assert_eq!(without.stderr, "note: no line has the key \"weight\", so it was missing in every row\n");
}

#[test]
fn any_line_end_gives_the_same_answers() {
    let sandbox = fitted("x,y\n0,a\n1,a\n5,b\n6,b\n", "target = 'y', features = ['x']", "k = 1");
    sandbox.write("new.csv", "x\n0\n6\n1\n");
    let expected = sandbox.ksweep(&["predict", "out", "new.csv"]).succeeded().stdout;
    for end in ["\n", "\r\n", "\r"] {
        let lines = [0, 6, 1].map(|x| format!("{{\"x\": {x}}}{end}")).concat();
        sandbox.write("new.jsonl", &lines);
        for (data, input) in [("new.jsonl", ""), ("-", &lines)] {
            let found = sandbox.ksweep_with_input(&["predict", "out", data], input.as_bytes()).succeeded();
            assert_eq!(found.stdout, expected, "{end:?} in {data}");
        }
    }
}
