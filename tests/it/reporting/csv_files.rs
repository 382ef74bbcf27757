use ksweep::{
    Dataset, Values,
    dataset::Schema,
    report::{RowFacts, spreadsheet_safe},
    results::Source,
    sample::{Predictions, TargetColumn},
    split::{FoldKind, Folds},
};

use super::{AWKWARD, EXPERIMENT, awkward_classes, results_in, three_classes};

fn schema() -> Schema {
    let column = |name: &str| (name.to_owned(), Values::Numbers(vec![0.5, 1.5, 2.0]));
    Dataset::from_columns(vec![column("x")], column("y"), None).unwrap().schema
}

fn records(text: &str) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}

#[test]
fn formulas_become_text_and_numbers_stay_numbers() {
    for formula in ["=1+1", "+A1", "-1+1", "@SUM(A1)", " =1", "-inf"] {
        assert_eq!(spreadsheet_safe(formula), format!("'{formula}"));
    }
    for plain in ["-5", "-1.5e-3", "+2", "-", "a=b", "two\nlines", ""] {
        assert_eq!(spreadsheet_safe(plain), plain);
    }
    assert_eq!(spreadsheet_safe("\t=1\u{1b}[2J"), "\\t=1\\u{1b}[2J");
}

#[test]
fn every_row_read_has_its_part_and_folds() {
    let target = TargetColumn::Values(vec![1.0, -2.5, 3.0, 4.0]).into();
    let id_of = |row: u32| ["a", "=b", "c,d", "e"][row as usize].to_owned();
    let rows = RowFacts { read: 5, numbers: &[1, 2, 4, 5], ids: Some(&id_of), target: &target, schema: &schema() };
    let splits = |kind| {
        let folds = Folds { kind, count: 2, repeats: vec![vec![1, 0]] };
        String::from_utf8(rows.splits_csv(&[0, 3], &[1, 2], Some(&folds)).bytes).unwrap()
    };
    assert_eq!(splits(FoldKind::KFold), "row,part,fold_1\n1,train,2\n2,test,\n3,dropped,\n4,test,\n5,train,1\n");
    assert_eq!(splits(FoldKind::TimeSeries), "row,part,fold_1\n1,train,1\n2,test,\n3,dropped,\n4,test,\n5,train,0\n");

    let predictions = Predictions { values: vec![-3.0, 3.25], ..Predictions::default() };
    let csv = rows.predictions_csv(Source::Test, &[1, 2], &predictions, &Default::default());
    let wanted = "row,id,part,actual,prediction,error\n2,'=b,test,-2.5,-3,-0.5\n4,\"c,d\",test,3,3.25,0.25\n";
    assert_eq!(String::from_utf8(csv.bytes).unwrap(), wanted);
}

#[test]
fn lines_made_on_many_threads_stay_in_order() {
    let (train, numbers): (Vec<u32>, Vec<u32>) = (0..40_000).map(|row| (row, row + 1)).unzip();
    let target = TargetColumn::Values(Vec::new()).into();
    let rows = RowFacts { read: 40_000, numbers: &numbers, ids: None, target: &target, schema: &schema() };
    let wanted: String = numbers.iter().map(|number| format!("{number},train\n")).collect();
    assert!(rows.splits_csv(&train, &[], None).bytes == format!("row,part\n{wanted}").into_bytes());
}

#[test]
fn candidates_have_their_settings_and_exact_scores() {
    let sandbox = three_classes();
    let search = "search = { k = [1, 3], class_weights = [\"equal\", \"balanced\"] }\nevaluate.metrics = [\"mcc\"]";
    sandbox.run(&format!("{EXPERIMENT}{search}"), &[]).succeeded();
    let results = results_in(&sandbox);
    let lines = records(&sandbox.read("out/candidates.csv"));
    assert_eq!(lines[0].join(","), "k,scaling,distance,weights,class_weights,chosen,mcc,mcc_fold_mean,mcc_se");
    assert_eq!(lines.len(), 5);
    for (i, (line, candidate)) in lines[1..].iter().zip(&results.candidates).enumerate() {
        assert_eq!(line[0], candidate.settings.k.to_string());
        assert_eq!(line[4], candidate.settings.voting.class_weights.to_string());
        assert_eq!(line[5] == "1", i == results.chosen_candidate);
        assert_eq!(line[6].parse().ok(), candidate.cv[&results.metric()].score);
    }
}

#[test]
fn awkward_names_are_harmless_in_csv_and_exact_in_json() {
    let sandbox = awkward_classes();
    sandbox.run(EXPERIMENT, &[]).succeeded();
    let results = results_in(&sandbox);
    let lines = records(&sandbox.read("out/predictions.csv"));
    assert!(AWKWARD.iter().all(|name| results.classes.iter().any(|class| class == name)));
    let actual: std::collections::BTreeSet<_> = lines[1..].iter().map(|line| line[2].as_str()).collect();
    assert_eq!(actual, ["</script><b>", "'=1+1", "\\u{1b}[2Jred", "-5"].into());
    let right = lines.iter().filter(|line| line[4] == "1").count();
    assert_eq!(
        Some(right as f64 / (lines.len() - 1) as f64),
        results.test.as_ref().unwrap().metrics[&results.metric()]
    );
}
