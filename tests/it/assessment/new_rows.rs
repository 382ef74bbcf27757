//! Which new rows the estimate is for: dates, runs and places, and the independent rows that only look dependent.

use ksweep::{
    basics::Random,
    results::{AppliesTo, Code, Estimate, Results},
};

use super::{assess, experiment, table};
use crate::common::Sandbox;

const QUICK: &str = "cv.repeats = 1\nsearch.k = [1, 5, 15]";
const DAYS: usize = 900;

fn estimate(results: &Results) -> &Estimate {
    results.estimate.as_ref().unwrap()
}

fn has(results: &Results, code: Code) -> bool {
    results.findings.iter().any(|finding| finding.code == code)
}

fn date(day: usize) -> jiff::civil::Date {
    jiff::civil::date(2021, 1, 1) + jiff::Span::new().days(day as i64)
}

/// Shuffled days, on which three features and the target drift without telling of each other.
fn drifting(header: &str, spelled: impl Fn(usize) -> String) -> String {
    let mut random = Random::new(0, "drift");
    let steps = [0; 4].map(|_| (0..DAYS + 60).map(|_| random.normal()).collect::<Vec<_>>());
    table(&format!("{header},a,b,c,y"), DAYS, 0, |row, _| {
        let day = row * 7 % DAYS;
        let [a, b, c, y] = steps.each_ref().map(|steps| steps[day..day + 60].iter().sum::<f64>());
        format!("{},{a},{b},{c},{y}", spelled(day))
    })
}

/// Subjects in runs, with no id. Their rows lie together, and their class has nothing to do with where.
fn subjects(count: usize, each: usize, first: usize) -> String {
    table("a,b,c,d,e,f,y", count * each, first as u64, |row, noise| {
        let subject = first + row / each;
        let r = &mut Random::new(subject as u64, "subject");
        let features = [0; 6].map(|_| (r.normal() + noise.normal() / 5.0).to_string());
        format!("{},c{}", features.join(","), subject % 2)
    })
}

#[test]
fn rows_that_follow_their_dates_are_split_by_time_however_the_dates_are_written() {
    let cases: [(&str, &dyn Fn(usize) -> String); 5] = [
        ("date", &|day| date(day).to_string()),
        ("date", &|day| date(day).strftime("%d/%m/%y").to_string()),
        ("date", &|day| if day % 50 == 7 { String::new() } else { date(day).strftime("%Y%m%d").to_string() }),
        ("year", &|day| (2021.0 + day as f64 / 365.0).to_string()),
        ("year,month,day", &|day| date(day).strftime("%Y,%-m,%-d").to_string()),
    ];
    for (header, spelled) in cases {
        let sandbox = Sandbox::with_data(drifting(header, spelled));
        sandbox.run(&experiment(&format!("{QUICK}\ndata.features = ['a', 'b', 'c']")), &[]).succeeded();
        let results = Results::from_json(&sandbox.read("out/results.json")).unwrap();
        assert!(estimate(&results).applies_to == AppliesTo::Later && has(&results, Code::DependentRows), "{header}");
        let [random] = &results.other_estimates[..] else { panic!("{:?}", results.other_estimates) };
        assert!(random.applies_to == AppliesTo::Random && random.value < estimate(&results).value / 1.5);
        let is_test = |(row, line): (usize, &str)| line.contains("test").then_some(row * 7 % DAYS);
        let first = sandbox.read("out/splits.csv").lines().skip(1).enumerate().filter_map(is_test).min();
        assert!(first >= Some(715), "{header}: {first:?}, {}", estimate(&results).new_rows);
    }
}

#[test]
fn the_estimate_and_the_far_flag_hold_for_new_subjects() {
    let sandbox = Sandbox::with_data(subjects(150, 6, 0));
    let results = sandbox.results(&experiment(QUICK), &[]);
    assert!(results["estimate"]["applies_to"] == "new-groups" && results["method"]["runs_together"] == true);
    sandbox.write("new.csv", subjects(300, 2, 1000));
    let new: serde_json::Value =
        serde_json::from_str(&sandbox.ksweep(&["evaluate", "out", "new.csv", "--json"]).succeeded().stdout).unwrap();
    let accuracy = new["metrics"]["accuracy"].as_f64();
    assert!(results["estimate"]["low"].as_f64() < accuracy && accuracy < results["estimate"]["high"].as_f64());
    assert!(new["far"].as_f64().unwrap() < 0.06, "{}", new["far"]);
}

#[test]
fn few_groups_or_periods_get_a_finding_and_a_wide_interval() {
    let results = assess(&subjects(8, 40, 0), &format!("{QUICK}\ncv.folds = 10"));
    let Estimate { low, high, groups, .. } = *estimate(&results);
    assert!(groups == Some(8) && has(&results, Code::FewGroups) && low < Some(0.5) && high > Some(0.5));

    // Each year has a level of its own, so the last year's rows agree on an error that the next need not have.
    let csv = table("year,x,y", 500, 0, |row, r| format!("{},{},{}", row % 5, r.normal(), [0, 9, 1, 4, 5][row % 5]));
    let results = assess(&csv, &format!("{QUICK}\ndata.task = 'regression'\nsplit.time = 'year'"));
    assert!(has(&results, Code::FewGroups) && estimate(&results).high > Some(2.0 * estimate(&results).value));
}

#[test]
fn what_may_be_known_leaves_the_split_alone_and_its_line_makes_it_the_estimate() {
    let site = |row: usize| {
        let r = &mut Random::new((row % 60) as u64, "site");
        [45.0 + 3.0 * r.uniform(), 5.0 + 4.0 * r.uniform(), 10.0 * r.normal()]
    };
    let places = table("lat,lon,y", 720, 0, |row, r| {
        let [north, east, level] = site(row);
        format!("{},{},{}", north + r.normal() / 1e3, east + r.normal() / 1e3, level + r.normal())
    });
    let shops =
        table("shop,x,y", 720, 0, |row, r| format!("s{},{},{}", row % 60, r.normal(), site(row)[2] + r.normal()));
    let trend = table("date,x,y", DAYS, 0, |row, r| {
        format!("{},{},{}", date(row), r.normal(), row as f64 / 200.0 + r.normal())
    });
    let cases = [
        (&places, "data.location = ['lat', 'lon']", AppliesTo::NewPlaces),
        (&places, "", AppliesTo::NewPlaces),
        (&shops, "", AppliesTo::NewGroups),
        (&trend, "", AppliesTo::Later),
    ];
    for (csv, line, applies_to) in cases {
        let lines = format!("{QUICK}\n{line}");
        let results = assess(csv, &lines);
        let [other] = &results.other_estimates[..] else { panic!("{applies_to:?}: {:?}", results.other_estimates) };
        assert_eq!([estimate(&results).applies_to, other.applies_to], [AppliesTo::Random, applies_to]);
        let followed = assess(csv, &format!("{lines}\n{}", other.fix.as_ref().unwrap()));
        assert!(estimate(&followed).new_rows == other.new_rows && followed.other_estimates.is_empty());
        assert!(
            estimate(&followed).value > 1.3 * estimate(&results).value && other.value > 1.3 * estimate(&results).value
        );
    }
}

#[test]
fn an_order_or_a_label_that_a_column_explains_is_no_dependence() {
    let mut random = Random::new(0, "rows");
    let rows: Vec<[f64; 2]> = (0..800).map(|_| [random.normal(), random.normal()]).collect();
    let y = |row: &[f64; 2]| (3.0 * row[0]).sin() + row[1];
    let sorted_in = |pieces: usize, key: &dyn Fn(&[f64; 2]) -> f64| {
        let mut rows = rows.clone();
        rows.chunks_mut(800 / pieces).for_each(|piece| piece.sort_by(|a, b| key(a).total_cmp(&key(b))));
        table("a,b,y", 800, 0, |row, _| format!("{},{},{}", rows[row][0], rows[row][1], y(&rows[row])))
    };
    let with = |name: &str, cell: &dyn Fn(&[f64; 2]) -> String| {
        table(&format!("a,b,y,{name}"), 800, 0, |row, _| {
            format!("{},{},{},{}", rows[row][0], rows[row][1], y(&rows[row]), cell(&rows[row]))
        })
    };
    let tables = [
        sorted_in(1, &y),
        sorted_in(3, &y),
        sorted_in(1, &|row| -row[0]),
        with("band", &|row| format!("b{}", (4.0 * y(row)).floor())),
        with("band", &|row| format!("b{}", (5.0 * row[0]).floor())),
        with("date", &|row| date((2000.0 + 400.0 * row[0]) as usize).to_string()),
    ];
    for (case, csv) in tables.iter().enumerate() {
        let results = assess(csv, &format!("{QUICK}\ndata.features = ['a', 'b']"));
        assert!(
            estimate(&results).applies_to == AppliesTo::Random && results.other_estimates.is_empty(),
            "case {case}"
        );
    }
}

#[test]
fn a_fixed_split_stays_and_gets_a_finding() {
    let csv = drifting("date", |day| date(day).to_string());
    for line in ["split.shuffle = false", "cv.folds = 'loo'"] {
        let [warned, silent] =
            ["", "split.duplicates = 'independent'"].map(|it| assess(&csv, &format!("{QUICK}\n{line}\n{it}")));
        assert!(warned.candidates == silent.candidates && has(&warned, Code::DependentRows));
        assert!(warned.other_estimates[0].applies_to == AppliesTo::Later && silent.other_estimates.is_empty());
    }
}

#[test]
fn test_rows_without_a_class_give_no_estimate_that_needs_it() {
    let csv = table("day,x,y", 500, 0, |row, r| {
        let is_fault = row < 390 && row % 8 == 0;
        format!("{row},{},{}", r.normal() + 9.0 * f64::from(is_fault), if is_fault { "fault" } else { "ok" })
    });
    let sandbox = Sandbox::with_data(csv);
    for (metric, is_defined) in [("balanced-accuracy", false), ("recall", false), ("mcc", false), ("accuracy", true)] {
        let lines = format!("data.positive = 'fault'\nsplit.time = 'day'\nevaluate.metrics = '{metric}'");
        let ended = sandbox.run(&experiment(&format!("{lines}\nevaluate.require = {{ {metric} = 0 }}")), &[]);
        assert_eq!(ended.status, Some(if is_defined { 0 } else { 3 }), "{metric}");
        assert_eq!(sandbox.json("out/results.json")["estimate"].is_object(), is_defined);
        assert!(ended.stdout.contains("“fault”"), "{}", ended.stdout);
    }
}
