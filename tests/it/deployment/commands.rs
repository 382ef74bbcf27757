//! `ksweep predict` and `ksweep neighbors`, as a user runs them.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use serde_json::{Value, json};

use crate::common::{Sandbox, classification_csv, regression_csv};

pub const MODEL: &str = "out/model.ksweep";
pub const FLATS: &str = "name,rooms,weight,area,price\n\
    a,1,10%,north,\"$1,000.00\"\n\
    =b(),2,20%,north,$200.00\n\
    \"c, \"\"d\"\"\",3,,south,$300.00\n\
    e,9,40%,,$900.00\n\
    no price,5,50%,south,\n\
    f,20,50%,south,$100.00\n";

/// A sandbox with a model of all the rows of `csv`, whose distances are plain to work out.
pub fn fitted(csv: &str, data: &str, search: &str) -> Sandbox {
    let sandbox = Sandbox::with_data(csv);
    let experiment = format!(
        "data = {{ path = 'data.csv', {data} }}\nsplit.test = 0\ncv.folds = 0\nsearch = {{ scaling = 'none', {search} }}"
    );
    sandbox.results(&experiment, &[]);
    sandbox
}

pub fn flats(search: &str) -> Sandbox {
    fitted(FLATS, "target = 'price', task = 'regression', id = 'name', features = ['rooms', 'weight', 'area']", search)
}

fn output(sandbox: &Sandbox, command: &str, flags: &[&str], input: &str) -> String {
    sandbox.ksweep_with_input(&[&[command, MODEL, "-"], flags].concat(), input.as_bytes()).succeeded().stdout
}

fn records(sandbox: &Sandbox, command: &str, flags: &[&str], input: &str) -> Vec<Value> {
    let text = output(sandbox, command, &[flags, &["--format", "jsonl"]].concat(), input);
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_classifier_gives_each_class_its_share() {
    let sandbox = fitted("x,y\n0,a\n1,a\n2,b\n3,b\n4,c\n", "target = 'y', features = ['x']", "k = 4");
    assert_eq!(
        output(&sandbox, "predict", &[], "x\n0.5\n104\n"),
        "row,prediction,p_a,p_b,p_c,distance,far\n1,a,0.5,0.5,0,0.5,false\n2,b,0.25,0.5,0.25,100,true\n"
    );
}

#[test]
fn categories_that_training_never_saw_are_counted() {
    let sandbox = flats("k = 2");
    let notes = |areas: &[&str]| {
        let rows: String = areas.iter().map(|area| format!("1,10%,{area}\n")).collect();
        let input = format!("rooms,weight,area\n{rows}");
        sandbox.ksweep_with_input(&["predict", MODEL, "-"], input.as_bytes()).succeeded().stderr
    };
    assert_eq!(notes(&["North", "", "south"]), "");
    assert_eq!(
        notes(&["north", "nroth", "south", "east"]),
        "note: \"area\" has a value that training never saw, in 2 of the rows; the first is row 2\n"
    );
}

#[test]
fn columns_come_in_any_order_and_numbers_are_read_as_in_training() {
    let sandbox = flats("k = 2");
    let expected = "row,prediction,id,spread,low,high,distance,far\n1,600,mine,400,,,0,false\n";
    assert_eq!(output(&sandbox, "predict", &[], "name,rooms,weight,area\nmine,1,0.1,north\n"), expected);
    assert_eq!(output(&sandbox, "predict", &[], " Area ;extra;weight;rooms;name\r\nnorth;?;10%;1;mine\r\n"), expected);
    sandbox.write("bare.csv", "north,1,10%,mine\n");
    let ended = sandbox.ksweep(&["predict", MODEL, "bare.csv", "--columns", "area,rooms,weight,name"]);
    assert_eq!(ended.succeeded().stdout, expected);
}

#[test]
fn a_last_row_that_looks_like_totals_is_answered() {
    let rows = "area,rooms,weight\nnorth,1,1\nsouth,1,1\nnorth,1,1\nTotal,3,3\n";
    assert_eq!(output(&flats("k = 2"), "predict", &[], rows).lines().count(), 1 + 4);
}

#[test]
fn a_table_without_rows_gives_a_header_alone() {
    let text = output(&flats("k = 2"), "predict", &[], "rooms,weight,area\n");
    assert_eq!(text, "row,prediction,spread,low,high,distance,far\n");
}

#[test]
fn a_folder_stands_for_its_model_and_a_swap_is_named() {
    let (sandbox, rows) = (flats("k = 2"), "name,rooms,weight,area\n");
    let header = sandbox.ksweep_with_input(&["predict", "out", "-"], rows.as_bytes()).succeeded().stdout;
    assert!(header.starts_with("row,prediction,id,"), "{header}");
    sandbox.ksweep(&["predict", "data.csv", MODEL]).refused(&["model first"]);
    sandbox.ksweep(&["predict", "out", "data.csv", "--out", MODEL]).refused(&["overwritten"]);
}

#[cfg(unix)]
#[test]
fn a_model_that_is_saved_again_stays_as_private_as_it_was() {
    use std::{fs, os::unix::fs::PermissionsExt};
    let sandbox = flats("k = 2");
    let path = sandbox.path(MODEL);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    ksweep::Model::load(&path).unwrap().save(&path).unwrap();
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn bad_requests_are_refused_with_their_cause() {
    let sandbox = flats("k = 2");
    let refused = |args: &[&str], input: &str, words: &[&str]| {
        assert_eq!(sandbox.ksweep_with_input(args, input.as_bytes()).refused(words).stdout, "");
    };
    refused(&["predict", MODEL], "rooms,other\n1,2\n", &["weight", "area"]);
    refused(&["predict", MODEL], "rooms,weight,area\n1,1,north\nmany,1,north\n", &["line 3", "rooms", "many"]);
    refused(&["predict", MODEL, "absent.csv"], "", &["absent.csv"]);
    refused(&["predict", MODEL, "data.csv", "--level", "95"], "", &["0.95"]);
    refused(&["predict", MODEL, "data.csv", "--level", "0.8"], "", &["no prediction interval"]);
    refused(&["neighbors", MODEL, "data.csv", "-k", "6"], "", &["from 1 to 5"]);
    refused(&["neighbors", MODEL, "data.csv", "-k", "0"], "", &["from 1 to 5"]);
}

#[test]
fn a_file_that_is_no_whole_model_of_ours_is_refused() {
    let sandbox = flats("k = 2");
    let bytes = std::fs::read(sandbox.path(MODEL)).unwrap();
    let changed = |place: usize| [&bytes[..place], &[bytes[place] + 1], &bytes[place + 1..]].concat();
    let half = bytes[..bytes.len() / 2].to_vec();
    for (file, words) in
        [(half, "cut short"), (changed(40), "damaged"), (changed(8), "newer"), (FLATS.into(), "not a ksweep model")]
    {
        sandbox.write("other.ksweep", file);
        for command in ["predict", "neighbors"] {
            sandbox.ksweep(&[command, "other.ksweep", "data.csv"]).refused(&["other.ksweep", words]);
        }
    }
}

#[test]
fn neighbors_come_with_ids_targets_and_original_values() {
    let found = records(&flats("k = 2"), "neighbors", &["-k", "5"], "rooms,weight,area\n20,50%,south\n");
    assert_eq!(found.iter().map(|record| record["neighbor_row"].clone()).collect::<Vec<_>>(), [6, 4, 3, 2, 1]);
    assert_eq!(
        found[0],
        json!({ "row": 1, "neighbor_row": 6, "distance": 0, "weight": 0.2, "adjusted": 100, "neighbor_id": "f", "price": 100,
                "rooms": 20, "neighbor_weight": 0.5, "area": "south" })
    );
    assert_eq!([&found[1]["area"], &found[2]["neighbor_weight"]], [&Value::Null; 2]);
}

#[test]
fn neighbors_without_a_vote_and_tied_ones_are_listed_too() {
    let sandbox = fitted("x,y\n0,a\n2,a\n4,b\n9,b\n", "target = 'y', features = ['x']", "k = 2, weights = 'distance'");
    assert_eq!(
        output(&sandbox, "neighbors", &[], "x\n2\n"),
        "row,neighbor_row,distance,weight,adjusted,y,x\n1,2,0,1,a,a,2\n1,1,2,0,a,a,0\n1,3,2,0,b,b,4\n"
    );
}

#[test]
fn a_pipe_and_json_hold_text_exactly_and_a_csv_file_holds_it_safely() {
    let sandbox = flats("k = 1");
    let ids_in = |csv: &str| -> Vec<String> {
        csv::Reader::from_reader(csv.as_bytes()).records().map(|record| record.unwrap()[2].to_owned()).collect()
    };
    let mut ids = ["a", "=b()", "c, \"d\"", "e", "no price", "f"];
    assert_eq!(ids_in(&output(&sandbox, "predict", &[], FLATS)), ids);
    output(&sandbox, "predict", &["--out", "answers.jsonl"], FLATS);
    assert!(sandbox.read("answers.jsonl").contains(r#""id":"=b()""#));
    assert_eq!(output(&sandbox, "predict", &["--out", "answers.csv"], FLATS), "");
    ids[1] = "'=b()";
    assert_eq!(ids_in(&sandbox.read("answers.csv")), ids);
}

#[test]
fn a_failed_command_spoils_no_file() {
    let sandbox = flats("k = 1");
    sandbox.write("answers.csv", "earlier");
    sandbox.ksweep_with_input(&["predict", MODEL, "--out", "answers.csv"], b"rooms\n1\n").refused(&["area"]);
    assert_eq!(sandbox.read("answers.csv"), "earlier");
    for input in ["./data.csv", MODEL] {
        sandbox.ksweep(&["predict", MODEL, "data.csv", "--out", input]).refused(&["overwritten"]);
    }
    assert_eq!(sandbox.read("data.csv"), FLATS);
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 4);
}

#[test]
fn answers_flow_before_the_input_ends_and_a_closed_pipe_ends_quietly() {
    let sandbox = fitted("x,y\n0,a\n1,b\n", "target = 'y', features = ['x']", "k = 1");
    let mut command = sandbox.command(&["predict", MODEL, "-"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut input, answers) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let feeder = std::thread::spawn(move || {
        let megabyte = format!("0.9,{}\n", "p".repeat(1019)).repeat(1024);
        input.write_all(b"x,padding\n").and_then(|()| (0..500).try_for_each(|_| input.write_all(megabyte.as_bytes())))
    });
    assert!(BufReader::new(answers).lines().nth(1).unwrap().unwrap().starts_with("1,b,"));
    let ended = child.wait_with_output().unwrap();
    assert!(feeder.join().unwrap().is_err(), "all the input was read before the first answer");
    assert_eq!((ended.status.code(), &ended.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn the_saved_model_answers_as_the_run_that_made_it() {
    let searches = [
        "k = [4, 6]",
        "distance = 'cosine', weights = 'distance'",
        "scaling = 'robust', ties = 'row-order'",
        "preset = 'wide'",
    ];
    for csv in [classification_csv(90, 2, 3, 1), regression_csv(90, 2, 1)] {
        let sandbox = Sandbox::with_data(csv);
        let asked = (0..12).map(|i| (f64::from(i) / 4.0 - 1.5, f64::from(i * i % 5) - 2.0));
        let rows: String = asked.clone().map(|(x1, x2)| format!("{x1},{x2}\n")).collect();
        let tables: String = asked.map(|(x1, x2)| format!("[[predict]]\nx1 = {x1}\nx2 = {x2}\n")).collect();
        for search in searches {
            let experiment = "data = { path = 'data.csv', target = 'y' }\ncv = { folds = 3, repeats = 1 }";
            let results = sandbox.results(&format!("{experiment}\nsearch = {{ {search} }}\n{tables}"), &[]);
            let found = records(&sandbox, "predict", &[], &format!("x1,x2\n{rows}"));
            assert_eq!(found.len(), 12);
            for (i, found) in found.iter().enumerate() {
                let (found, expected) = (&found["prediction"], &results["predictions"][i]["prediction"]);
                assert_eq!((found.as_str(), found.as_f64()), (expected.as_str(), expected.as_f64()), "{search}");
            }
        }
    }
}

#[test]
fn adjusted_neighbours_add_up_to_the_prediction() {
    let rows: String =
        (0..200).map(|i| (i % 7, i * 13 % 50)).map(|(a, b)| format!("{a},{b},{}\n", 90 + 20 * a + b * b / 9)).collect();
    let sandbox = Sandbox::with_data(format!("rooms,area,price\n{rows}"));
    sandbox.write("new.csv", "rooms,area\n2.5,20.5\n");
    for (scale, prefix) in [("plain", "adjustment"), ("log", "factor")] {
        let experiment = format!(
            "data = {{ path = 'data.csv', target = 'price' }}\nevaluate.baselines = false\n\
             search = {{ k = 6, weights = 'kriging', adjustment = 'additive', target_scale = '{scale}' }}\n\
             [[predict]]\nrooms = 2.5\narea = 20.5"
        );
        let results = sandbox.results(&experiment, &[]);
        let listed = sandbox.ksweep(&["neighbors", "out", "new.csv", "--format", "jsonl"]).succeeded().stdout;
        let (onto_scale, mut total) = (|value: f64| if scale == "log" { value.ln() } else { value }, 0.0);
        for record in listed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
            let number = |name: &str| onto_scale(record[name].as_f64().unwrap());
            let by_features = number("price") + number(&format!("{prefix}_rooms")) + number(&format!("{prefix}_area"));
            assert!(
                (by_features - number("adjusted")).abs() < 1e-9 && record["weight"].as_f64() >= Some(0.0),
                "{record}"
            );
            total += record["weight"].as_f64().unwrap() * by_features;
        }
        let answer = &results["predictions"][0];
        assert!((total - onto_scale(answer["prediction"].as_f64().unwrap())).abs() < 1e-9);
        assert!((answer["prediction"].as_f64().unwrap() / 186.2 - 1.0).abs() < 0.01, "{answer}");
        assert_eq!(answer["neighbors"][0]["adjustments"].as_array().unwrap().len(), 2);
        assert_eq!(results["effects"]["main"][0]["feature"], 1);
        assert!(
            sandbox.read("out/report.html").contains("Effect of area") && sandbox.path("out/effect-2.png").exists()
        );
    }
}
