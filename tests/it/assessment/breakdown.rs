//! The errors by period and by place.

use ksweep::results::{Results, Value};

use super::{assess, experiment, table};
use crate::common::Sandbox;

const BY_TIME: &str = "data.location = ['lat', 'lon']\nsplit.time = 'sold'\nsearch.k = 9";
/// 2023-01-01, in days since 1970.
const FIRST_DAY: f64 = 19_358.0;
const RISE_DAY: usize = 400;

/// Homes in four districts. In the north-east one, prices rise by this factor on [`RISE_DAY`].
fn homes(rise: f64) -> String {
    table("lat,lon,size,district,sold,y", 2000, 0, |_, r| {
        let [north, east, size] = [r.uniform(), r.uniform(), 50.0 + 100.0 * r.uniform()];
        let district = ["SW", "SE", "NW", "NE"][2 * usize::from(north > 0.5) + usize::from(east > 0.5)];
        let day = r.below(500);
        let sold = jiff::civil::date(2023, 1, 1) + jiff::Span::new().days(day as i64);
        let price = size * (1.0 + r.normal() / 20.0) * if district == "NE" && day >= RISE_DAY { rise } else { 1.0 };
        format!("{:.5},{:.5},{size},{district},{sold},{price}", 47.0 + north, 8.0 + east)
    })
}

#[test]
fn a_rise_in_one_district_after_one_date_is_named_by_its_label_or_its_area() {
    let without_label =
        homes(1.3).replace(",SW,", ",,").replace(",SE,", ",,").replace(",NW,", ",,").replace(",NE,", ",,");
    for (csv, has_label) in [(homes(1.3), true), (without_label, false)] {
        let sandbox = Sandbox::with_data(csv);
        let summary = sandbox.run(&experiment(BY_TIME), &[]).succeeded().stdout;
        let breakdown = Results::from_json(&sandbox.read("out/results.json")).unwrap().breakdown.unwrap();
        let segment = &breakdown.segments[0];
        match has_label {
            true => assert_eq!(segment.category, Some(["district", "NE"].map(str::to_owned))),
            false => assert_eq!(segment.area, Some([[8.5, 47.5], [9.0, 48.0]])),
        }
        assert!((segment.period.unwrap()[0] - FIRST_DAY - RISE_DAY as f64).abs() < 25.0);
        assert!(segment.is_biased && (segment.relative_bias.unwrap() - (1.0 / 1.3 - 1.0)).abs() < 0.04);
        assert!(summary.split_whitespace().collect::<Vec<_>>().join(" ").contains("too low on average"));
        assert!(["error-by-period", "bias-map"].iter().all(|it| sandbox.path(&format!("out/{it}.png")).exists()));
    }
}

#[test]
fn the_periods_add_up_to_predictions_csv_and_even_errors_have_no_segment() {
    let sandbox = Sandbox::with_data(homes(1.0));
    sandbox.run(&experiment(&format!("{BY_TIME}\nsplit.test = 0")), &[]).succeeded();
    let breakdown = Results::from_json(&sandbox.read("out/results.json")).unwrap().breakdown.unwrap();
    assert_eq!(breakdown.segments, []);

    let (data, predictions) = (sandbox.read("data.csv"), sandbox.read("out/predictions.csv"));
    let data: Vec<Vec<&str>> = data.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(predictions.lines().next(), Some("row,part,actual,prediction,error,sold,lat,lon"));
    let day_and_error = |line: &str| {
        let cells: Vec<&str> = line.split(',').collect();
        let own = &data[cells[0].parse::<usize>().unwrap()];
        assert!(
            cells[5] == own[4]
                && cells[6].parse::<f64>() == own[0].parse()
                && cells[7].parse::<f64>() == own[1].parse()
        );
        let days = cells[5].parse::<jiff::civil::Date>().unwrap() - jiff::civil::date(1970, 1, 1);
        (f64::from(days.get_days()), cells[4].parse::<f64>().unwrap())
    };
    let errors: Vec<(f64, f64)> = predictions.lines().skip(1).map(day_and_error).collect();
    for period in breakdown.periods.unwrap().all {
        let own: Vec<f64> =
            errors.iter().filter(|it| (period.from..=period.to).contains(&it.0)).map(|it| it.1).collect();
        assert_eq!(own.len(), period.errors.rows);
        super::assert_close(own.iter().map(|it| it.abs()).sum::<f64>() / own.len() as f64, period.errors.error);
        super::assert_close(own.iter().sum::<f64>() / own.len() as f64, period.errors.bias.unwrap());
    }
}

#[test]
fn a_page_without_rows_has_no_breakdown() {
    assert_eq!(assess(&homes(1.3), &format!("{BY_TIME}\nreport.rows = false")).breakdown, None);
}

#[test]
fn the_effect_of_a_date_is_a_curve() {
    let results = assess(&homes(3.0), "data.features = ['sold']\nsearch = { k = 9, adjustment = 'additive' }");
    let effect = &results.effects.unwrap().main[0];
    let (Some((Value::Number(first), early)), Some((_, late))) = (effect.points.first(), effect.points.last()) else {
        panic!("{effect:?}")
    };
    assert!(effect.is_date && (first - FIRST_DAY).abs() < 20.0 && late - early > 30.0);
}
