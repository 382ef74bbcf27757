//! Locations, cyclic numbers and dates.

use super::*;

#[test]
fn the_nearest_place_is_that_of_the_great_circle_across_the_date_line() {
    let mut random = Random::new(0, "places");
    let mut place =
        |_| [55.0 + random.below(2000) as f64 / 100.0, (35_000 + random.below(2000)) as f64 / 100.0 % 360.0 - 180.0];
    let places: Vec<[f64; 2]> = (0..250).map(&mut place).collect();
    let csv = |places: &[[f64; 2]]| {
        table("lon,lat,y", places.len(), |i| format!("{:.2},{:.2},{i}.5", places[i][1], places[i][0]))
    };
    let sandbox = Sandbox::with_data(csv(&places[..200]));
    let results = sandbox.results(&experiment("data.location = ['lat', 'lon']\nsearch.k = 1"), &[]);
    let haversine = |a: [f64; 2], b: [f64; 2]| {
        let half = |i: usize| ((a[i] - b[i]).to_radians() / 2.0).sin().powi(2);
        2.0 * 6371.0 * (half(0) + a[0].to_radians().cos() * b[0].to_radians().cos() * half(1)).sqrt().asin()
    };
    for (found, &query) in ask(&sandbox, "neighbors", csv(&places[200..])).iter().zip(&places[200..]) {
        let nearest =
            *places[..200].iter().min_by(|a, b| haversine(**a, query).total_cmp(&haversine(**b, query))).unwrap();
        assert!((number(found, "distance") / haversine(nearest, query) - 1.0).abs() < 1e-3);
        let shown = ["lat", "lon"].map(|column| number(found, column));
        assert!(haversine(shown, nearest) < 1e-6 && found["lat"].len() + found["lon"].len() <= 12, "{found:?}");
    }
    let again = sandbox.results(results["experiment"].as_str().unwrap(), &["--scores-only"]);
    assert_eq!(again["candidates"], results["candidates"]);
}

#[test]
fn a_location_that_cannot_be_is_refused() {
    let sandbox = Sandbox::with_data(table("a,b,town,y", 30, |i| format!("{i}.5,{}.5,t{},{}", 100 + i, i % 2, i % 2)));
    let run = |lines: &str| sandbox.run(&experiment(lines), &[]);
    run("data.location = ['b', 'a']").refused(&["line 2", "100.5", "latitude first"]);
    run("data.location = ['a', 'town']").refused(&["\"town\" does not hold numbers"]);
    run("data.location = ['a']").refused(&["two columns"]);
    run("data.cyclic = { a = 0 }").refused(&["period"]);
}

#[test]
fn a_cyclic_number_wraps_around_and_is_shown_as_it_was_written() {
    let sandbox =
        Sandbox::with_data(table("month,y", 90, |i| format!("{},{}", 4 + i % 9, ["other", "winter"][i % 9 / 8])));
    sandbox.results(&experiment("data.cyclic = { month = 12 }\nsearch.k = 3"), &[]);
    assert_eq!(predictions(&sandbox, "month\n1\n3\n25\n"), ["winter", "other", "winter"]);
    assert_eq!(ask(&sandbox, "neighbors", "month\n1\n")[0]["month"], "12");

    let days = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
    let sandbox =
        Sandbox::with_data(table("day,y", 50, |i| format!("{},{}", days[i % 5], ["early", "late"][i % 5 / 3])));
    sandbox.results(&experiment(&format!("data.ordered.day = {days:?}\ndata.cyclic.day = 7\nsearch.k = 3")), &[]);
    assert_eq!(predictions(&sandbox, "day\nsun\nsat\n"), ["early", "late"]);
}

#[test]
fn a_date_is_a_number_of_days_in_the_order_of_training() {
    let date = |i: usize| if i == 30 { "NA".to_owned() } else { format!("{}/{}/2020", 1 + i % 14 * 2, 1 + i / 14) };
    let sandbox = Sandbox::with_data(table("sold,y", 56, |i| format!("{},{}", date(i), 10 * i)));
    let results = sandbox.results(&experiment("data.features = ['sold']\nsearch.k = 2"), &[]);
    assert_eq!((&results["features"][0]["kind"], &results["features"][0]["missing"]), (&"number".into(), &1.into()));
    assert_eq!(predictions(&sandbox, "sold\n2020-01-22\n2/1/2020\n"), ["105", "5"]);
    assert_eq!(ask(&sandbox, "neighbors", "sold\n2020-01-21 01:00\n")[0]["sold"], "2020-01-21");
    sandbox.ksweep_with_input(&["predict", "out"], b"sold\nsoon\n").refused(&["line 2", "not a date"]);

    let unclear = Sandbox::with_data(table("sold,y", 30, |i| format!("{}/{}/2020,{i}.5", 1 + i % 12, 1 + i / 12)));
    unclear.run(&experiment("data.features = ['sold']"), &[]).refused(&["data.date_order"]);
}

#[test]
fn init_suggests_them_from_names_and_values() {
    let line = |i: usize| format!("{}.5,-{}.5,{},{},{},{}", i % 9, i % 11, i % 24, i * 5 % 24, 9 + i % 8, i % 2);
    let sandbox = Sandbox::with_data(table("pickupLat,pickupLng,start_hour,calls_per_hour,shift_hour,y", 96, line));
    sandbox.ksweep(&["init", "data.csv", "--target", "y"]).succeeded();
    let text = sandbox.read("data.toml");
    assert!(
        text.contains(r#"location = ["pickupLat", "pickupLng"]"#) && text.contains(r#"cyclic = { "start_hour" = 24 }"#),
        "{text}"
    );
    let results = sandbox.results(&text, &["--set", "cv.folds=3", "--set", "cv.repeats=1"]);
    assert_eq!(results["features"].as_array().unwrap().len(), 4);
}

#[test]
fn a_longitude_that_is_named_first_is_still_the_longitude() {
    let line = |i: usize| format!("{}.5,{}.25,{}", 40 + i % 13, i % 17, i * 7 % 50);
    let sandbox = Sandbox::with_data(table("homeLat,homeLng,y", 80, line));
    let [usual, reversed] = ["'homeLat', 'homeLng'", "'homeLng', 'homeLat'"]
        .map(|columns| sandbox.results(&experiment(&format!("data.location = [{columns}]")), &["--scores-only"]));
    assert_eq!(reversed["features"][0]["name"], "homeLat/homeLng");
    assert_eq!(reversed["candidates"], usual["candidates"]);
}

#[test]
fn a_cyclic_time_wraps_around_by_its_own_clock_and_a_date_counts_in_utc() {
    let line = |i: usize| {
        let hour = i % 24;
        let state = if (8..17).contains(&hour) { "open" } else { "shut" };
        format!("2025-03-{:02}T{hour:02}:00:00+0{}:00,{state}", 1 + i / 24, 1 + i / 48 * 4)
    };
    let sandbox = Sandbox::with_data(table("at,y", 96, line));
    sandbox.results(&experiment("data.cyclic = { at = 1 }\nsearch.k = 3\nsplit.duplicates = 'independent'"), &[]);
    let new = "at\n2026-01-10T07:00:00-09:00\n2026-07-10T08:00:00+09:00\n2026-07-10 16:00\n17:00+02:00\n";
    assert_eq!(predictions(&sandbox, new), ["shut", "open", "open", "shut"]);

    sandbox.results(&experiment("data.features = ['at']\nsearch.k = 1"), &[]);
    assert_eq!(ask(&sandbox, "neighbors", "at\n2025-03-01T12:00:00+03:00\n")[0]["at"], "2025-03-01T09:00:00");
}
