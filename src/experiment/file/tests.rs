use super::{key::Key, keys::KEYS, *};
use crate::{
    data::{dataset::Source, sample::Task, split::FoldCount},
    knn::settings::{Distance, Scaling},
    tune::metrics::Metric,
};

const DATA: &str = "data = { path = 'a.csv', target = 'y' }\n";

fn parse(text: &str, set: &[&str]) -> Result<Experiment> {
    let overrides = Overrides { data: None, set: set.iter().map(|&text| text.to_owned()).collect() };
    Experiment::parse(text, "home/case.toml", &overrides)
}

fn recipe(rest: &str, set: &[&str]) -> Recipe {
    parse(&format!("{DATA}{rest}"), set).unwrap().recipe
}

#[track_caller]
fn refuses(rest: &str, words: &str) {
    let error = parse(&format!("{DATA}{rest}"), &[]).unwrap_err();
    assert!(error.is_bad_input() && error.to_string().contains(words), "no {words:?} in:\n{error}");
    assert!(error.to_string().contains('^'), "no marker in:\n{error}");
}

#[test]
fn only_the_data_is_required() {
    let experiment = parse(DATA, &[]).unwrap();
    assert_eq!(experiment.recipe, Recipe { name: "case".to_owned(), ..Recipe::default() });
    assert_eq!(experiment.data, DataOptions::new(Source::File("home/a.csv".into()), "y"));
    assert!(parse("[data]\npath = 'a.csv'", &[]).unwrap_err().to_string().contains("data.target is missing"));
}

#[test]
fn an_error_shows_the_line_the_spot_and_the_right_name() {
    let error = parse(&format!("{DATA}\n[search]\n\tdistance = ['猫', 'manhatan']"), &["seed=1"]).unwrap_err();
    let shown = "home/case.toml, line 4: unknown distance \"猫\"\n  4 |  distance = ['猫', 'manhatan']\n    |              ^^^^\n";
    assert!(error.to_string().starts_with(shown), "{error}");
    let error = parse(&format!("{DATA}search.scalling = 'none'"), &["search.k=1"]).unwrap_err();
    let shown = "home/case.toml, line 2: unknown key \"scalling\" in [search]\n  \
                 2 | search.scalling = 'none'\n    |        ^^^^^^^^\nhelp: did you mean scaling?";
    assert_eq!(error.to_string(), shown);
}

#[test]
fn an_error_from_a_lower_module_finds_its_line() {
    let experiment = parse(&format!("{DATA}[[predict]]\nx = 1\n[[predict]]\nx = 2\nleaf.widht = 3"), &[]).unwrap();
    let error = experiment.locate(Error::input("no such feature").key("predict.1", Some("leaf.widht")));
    assert!(error.to_string().starts_with("home/case.toml, line 6:"), "{error}");
    let placed = Error::input("bad cell").at("a.csv, line 9").key("data.target", None);
    assert_eq!(experiment.locate(placed.clone()), placed);
}

#[test]
fn a_key_in_the_wrong_place_or_from_another_tool_is_pointed_home() {
    refuses("k = 3", "Write k under [search]");
    refuses("[search]\nseed = 3", "seed belongs at the top");
    refuses("[search]\nn_neighbors = 3", "did you mean k?");
    refuses("[search]\nmetric = 'cosine'", "did you mean distance?");
    refuses("[evaluate]\nmetric = 'f1'", "did you mean metrics?");
    refuses("[search]\ndata.exclude = ['a']", "write exclude = ... under [data]");
    refuses("[search]\nsearch.k = 3", "write k = ... under [search]");
    refuses("[serach]\nk = 3", "did you mean search?");
    refuses("cv = 5", "cv must be one table");
}

#[test]
fn values_of_the_wrong_form_are_refused() {
    refuses("search.k = { from = 9, to = 3 }", "9 is above 3");
    refuses("search.k = { from = 1, too = 3 }", "did you mean to?");
    refuses("search.k = { to = 4000000000 }", "4000000000");
    refuses("search.k = { to = 5, step = 0 }", "at least 1");
    refuses("search.k = [1, 2.5]", "found 2.5");
    refuses("search.k = []", "empty list");
    refuses("seed = '3'", "without quotes");
    refuses("split.test = 20", "0.2");
    refuses("split.test = nan", "a number");
    refuses("cv.folds = 1", "at least 2");
    refuses("name = '../up'", "folder");
    refuses("evaluate.require = { acuracy = 0.9 }", "did you mean \"accuracy\"?");
    refuses("evaluate.mute = ['k-at-egde']", "did you mean \"k-at-edge\"?");
    refuses("split.time = 't'\ncv.column = 'f'", "cannot be used together");
    refuses("split = { test = 0.3, path = 't.csv' }", "cannot be used together");
}

#[test]
fn common_mistakes_of_syntax_get_their_way_out() {
    refuses("name = “iris”", "straight quotes");
    refuses("seed =\u{a0}1", "no-break");
    refuses(r#"split.path = "C:\Users\me\test.csv""#, "backslash");
    refuses(r#"split.path = "data\test.csv""#, "backslash");
    refuses("split.test = 0,2", "decimal point");
    refuses("split.test = 20%", "0.2 for 20%");
    refuses("split.shuffle = False", "false");
    refuses("search.k = 1..40", "from = 1");
    refuses("seed: 3", "equals sign");
    refuses("seed = 1\rname = 'a'", "CR alone");
    refuses("search.k = [1,\n", "line 2");
}

#[test]
fn lists_ranges_and_lone_values_are_read() {
    assert_eq!(recipe("search.k = { from = 2, to = 9, step = 3 }", &[]).grid.k, [2, 5, 8]);
    assert_eq!(recipe("search.k = [5, 1, 5]", &[]).grid.k, [5, 1]);
    assert_eq!(recipe("search.scaling = 'none'", &[]).grid.scaling, [Scaling::None]);
    assert_eq!(recipe("search.pca = ['none', 2]", &[]).grid.pca, [None, Some(2)]);
    assert_eq!(recipe("evaluate.require.rmse = 3", &[]).require, [(Metric::Rmse, 3.0)]);
    let data = parse(&format!("{DATA}evaluate.metrics = 'r2'"), &["data.missing_values=[-200, n.a.]"]).unwrap().data;
    assert_eq!(
        (data.task_hint, data.spelling.missing_values),
        (Some(Task::Regression), vec!["-200".into(), "n.a.".into()])
    );
}

#[test]
fn keys_are_set_from_outside() {
    assert_eq!(recipe("search.k = { from = 2, to = 9 }", &["search.k.to=3"]).grid.k, [2, 3]);
    assert_eq!(recipe("search.k = 4", &["search.k=1", "search.k = [7, 8]"]).grid.k, [7, 8]);
    assert_eq!(
        recipe("", &["search.distance=[cosine, minkowski:3]"]).grid.distance,
        [Distance::Cosine, Distance::Minkowski(3.0)]
    );
    assert_eq!(recipe("cv.folds = 3", &["cv.folds=loo"]).plan.folds, FoldCount::LeaveOneOut);

    let data = parse(&format!("{DATA}split.test = 0.3"), &["split.path=t.csv", "data.target=a=b"]).unwrap().data;
    assert_eq!((data.test_path, data.target.as_str()), (Some(Source::File("t.csv".into())), "a=b"));
    assert!(parse(DATA, &["predict.x=1"]).unwrap_err().to_string().contains("list of rows"));
    for (set, start) in [("search.k=0", "--set search.k=0: "), ("serch.k=1", "--set serch.k=1: "), ("k", "--set k: ")] {
        assert!(parse(DATA, &[set]).unwrap_err().to_string().starts_with(start));
    }
}

#[test]
fn every_key_is_read_and_is_in_the_schema_and_the_manual() {
    let schema: serde_json::Value = serde_json::from_str(&json_schema()).unwrap();
    let manual = include_str!("../../../docs/experiment.md");
    for Key { path, about, .. } in KEYS.iter() {
        let error = parse(DATA, &[&format!("{path}=[[]]")]).unwrap_err();
        assert_eq!(error.key_at_fault().map(|fault| fault.0), Some(*path));
        assert_eq!(path.split('.').fold(&schema, |schema, name| &schema["properties"][name])["description"], *about);
        assert!(manual.contains(&format!("`{path}`")), "{path} is not in the manual");
    }
}

#[test]
fn damaged_text_never_panics() {
    let whole = format!("name = \"é\"\r\n{DATA}[search]\nk = {{ from = 1, to = 9 }} # 猫\n[[predict]]\na.b = 'x'\n");
    let pieces: Vec<char> = whole.chars().chain("“\t\0\u{feff}\\".chars()).collect();
    let random = &mut crate::basics::Random::new(0, "damage");
    let mut refused = 0;
    for _ in 0..3000 {
        let mut text: Vec<char> = whole.chars().collect();
        for _ in 0..=random.below(3) {
            let at = random.below(text.len());
            text[at] = pieces[random.below(pieces.len())];
        }
        text.truncate(text.len() - random.below(2) * random.below(text.len()));
        if let Err(error) = parse(&String::from_iter(text), &[]) {
            assert!(error.is_bad_input() && error.to_string().starts_with("home/case.toml"), "{error}");
            refused += 1;
        }
    }
    assert!(refused > 2000);
}
