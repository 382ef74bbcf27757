//! Ticks on an axis of dates, which are days since 1970.

use jiff::{
    SignedDuration,
    civil::{Date, DateTime},
};

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
const SECONDS_IN_A_DAY: f64 = 86_400.0;
const MINUTES_IN_A_DAY: f64 = 1440.0;
const DAYS_IN_A_MONTH: f64 = 30.4;

const MINUTE_STEPS: [f64; 12] = [1.0, 2.0, 5.0, 15.0, 30.0, 60.0, 180.0, 360.0, 720.0, 1440.0, 2880.0, 10_080.0];
const MONTH_STEPS: [i32; 13] = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24_000];

/// About `most` round moments between two, with their labels.
pub fn ticks(low: f64, high: f64, most: usize) -> Vec<(f64, String)> {
    let least_days = (high - low) / most.max(1) as f64;
    let minutes = MINUTE_STEPS.into_iter().find(|&minutes| minutes >= least_days * MINUTES_IN_A_DAY);
    // Up to two months would have too few first days.
    match minutes.or((high - low < 2.0 * DAYS_IN_A_MONTH).then_some(14.0 * MINUTES_IN_A_DAY)) {
        Some(minutes) => every_minutes(low, high, minutes),
        None => {
            let months = MONTH_STEPS.into_iter().find(|&months| f64::from(months) * DAYS_IN_A_MONTH >= least_days);
            months.and_then(|months| every_months(low, high, months)).unwrap_or_default()
        }
    }
}

fn every_minutes(low: f64, high: f64, minutes: f64) -> Vec<(f64, String)> {
    let steps = |days: f64| days * MINUTES_IN_A_DAY / minutes;
    let tick = |step: i64| {
        let days = step as f64 * minutes / MINUTES_IN_A_DAY;
        let format = if days.fract() == 0.0 { "%Y-%m-%d" } else { "%H:%M" };
        Some((days, moment(days)?.strftime(format).to_string()))
    };
    (steps(low).ceil() as i64..=steps(high).floor() as i64).filter_map(tick).collect()
}

fn every_months(low: f64, high: f64, months: i32) -> Option<Vec<(f64, String)>> {
    let [first, last] = [moment(low)?, moment(high)?].map(|it| i32::from(it.year()) * 12 + i32::from(it.month()) - 1);
    let tick = |month: i32| {
        let date = Date::new(month.div_euclid(12) as i16, month.rem_euclid(12) as i8 + 1, 1).ok()?;
        let days = date.duration_since(EPOCH.date()).as_secs_f64() / SECONDS_IN_A_DAY;
        (days >= low).then(|| (days, date.strftime(if months < 12 { "%Y-%m" } else { "%Y" }).to_string()))
    };
    Some((first..=last).filter(|month| month % months == 0).filter_map(tick).collect())
}

fn moment(days: f64) -> Option<DateTime> {
    EPOCH.checked_add(SignedDuration::from_secs((days * SECONDS_IN_A_DAY).round() as i64)).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn ticks_are_round_dates_at_any_span() {
        // 2024-01-31.
        let labels =
            |days: f64| super::ticks(19_753.0, 19_753.0 + days, 4).into_iter().map(|it| it.1).collect::<Vec<_>>();
        assert_eq!(labels(0.5), ["2024-01-31", "03:00", "06:00", "09:00", "12:00"]);
        assert_eq!(labels(3.0), ["2024-01-31", "2024-02-01", "2024-02-02", "2024-02-03"]);
        assert_eq!(labels(300.0), ["2024-04", "2024-07", "2024-10"]);
        assert_eq!(labels(2500.0), ["2026", "2028", "2030"]);
        assert!(labels(1e12).is_empty());
    }
}
