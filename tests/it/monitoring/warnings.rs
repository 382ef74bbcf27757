//! `[[predict]]` warns where `ksweep predict` does.

use serde_json::json;

use super::{flats, trained};

#[test]
fn a_far_row_and_a_mistyped_category_are_named_everywhere() {
    let row = |guests, area| format!("{{ guests = {guests}, size = 60, area = '{area}' }}");
    let lines = format!("predict = [{}, {}, {}]", row(3, "north"), row(400, "north"), row(3, "nroth"));
    let sandbox = trained(&flats(200, &["north", "south"], 1), "price", &lines);
    let stderr = sandbox.ksweep(&["case.toml", "--out", "out"]).succeeded().stderr;
    assert!(!stderr.contains("prediction 1") && stderr.contains("prediction 2\n  The row is far"), "{stderr}");
    assert!(stderr.contains("prediction 3\n  \"area\" has a value that training never saw"), "{stderr}");
    let page = sandbox.read("out/report.html");
    assert!(page.contains("The row is far") && page.contains("training never saw"));

    let answers = sandbox.json("out/results.json")["predictions"].take();
    let input = b"guests,size,area\n3,60,north\n400,60,north\n3,60,nroth\n";
    let predicted = sandbox.ksweep_with_input(&["predict", "out", "-"], input).succeeded().stdout;
    for (i, line) in predicted.lines().skip(1).enumerate() {
        assert_eq!(answers[i]["far"], line.ends_with("true"));
        assert_eq!(answers[i]["unseen"], if i == 2 { json!([2]) } else { json!([]) });
    }
}
