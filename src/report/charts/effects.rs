//! One feature's effect on the target.

use plotters::prelude::LineSeries;

use super::{
    Chart,
    bars::{NamedBar, bars},
    in_words,
};
use crate::{
    assess::{
        results::{Results, Value},
        wording::{Notation, counted, neighbors::cell, signed},
    },
    data::dataset::show_date,
    report::drawing::{ChartAxis, Frame, dashed, stroke, theme},
};

/// The chart of the feature with the `rank`-th largest effect, from 0.
pub fn chart(results: &Results, width: f64, rank: usize) -> Option<Chart> {
    let effects = results.effects.as_ref()?;
    let effect = effects.main.get(rank)?;
    let feature = &results.features[effect.feature];
    let (measure, notation) = match effect.class {
        Some(class) => (format!("log-odds of “{}”", results.classes[class]), Notation::Amount("")),
        None if effects.log => (results.target.clone(), Notation::Percent),
        None => (results.target.clone(), Notation::Amount(&results.target_unit)),
    };
    let change = |effect: f64| if effects.log { libm::expm1(effect) } else { effect };
    let written = |effect: f64| signed(effect, notation.write(change(effect)));
    let number =
        |(value, effect): &(Value, f64)| if let Value::Number(x) = value { Some((*x, change(*effect))) } else { None };
    let drawn = match effect.points.iter().map(number).collect::<Option<Vec<_>>>() {
        Some(points) => {
            let values = points.iter().map(|point| point.0);
            let amount = Notation::Amount(&feature.unit);
            let x = match effect.is_date {
                true => ChartAxis::times(&feature.name, values, true),
                false => ChartAxis::new(&feature.name, values, amount),
            };
            let value = |x: f64| if effect.is_date { show_date(x.floor()) } else { amount.write(x) };
            let y = ChartAxis::new(
                format!("Change in {measure}"),
                points.iter().map(|point| point.1).chain([0.0]),
                notation,
            );
            let last = points.len().checked_sub(1)?;
            let at = |&i: &usize| format!("at {}: {}", value(points[i].0), written(effect.points[i].1));
            let picture = Frame::new(width, 180.0, x, y.padded(0.08, 0.08)).draw(|plot| {
                plot.chart.draw_series(dashed(plot.horizontal(0.0), theme::MUTED))?;
                plot.chart.draw_series(LineSeries::new(points.clone(), stroke(theme::ACCENT, 2.4)))?;
                plot.hover_strips((0..=last).map(|i| (points[i].0, at(&i))));
                Ok(())
            })?;
            (picture, format!("Line chart. {}.", in_words(&[0, points.len() / 2, last], at)))
        }
        None => {
            let bar = |(value, effect): &(Value, f64)| NamedBar {
                shown: written(*effect),
                ..NamedBar::new(cell(value, ""), change(*effect), notation, theme::ACCENT)
            };
            bars(&effect.points.iter().map(bar).collect::<Vec<_>>(), width)?
        }
    };
    let rows = counted(results.rows.train, "training row");
    let basis = format!("On {measure}, relative to an average row, in an additive model of the {rows}");
    let mut caption = "The other features are held fixed. This is an association, and need not be causal.".to_owned();
    if results.rows.test > 0 {
        caption += " The final model is refitted with the test rows too, so its adjustments for new rows can differ from this.";
    }
    Some(Chart::new(&format!("Effect of {}", feature.name), basis, &caption, drawn))
}
