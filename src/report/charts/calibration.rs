//! The calibration curve: predicted probabilities against observed frequencies.

use plotters::prelude::{Color, PathElement};

use super::{Chart, curves::percent_axis, in_words};
use crate::{
    assess::{
        results::{CalibrationBin, Results},
        wording::{Notation, counted, percent, verdict::held_out_rows},
    },
    report::drawing::{Frame, LegendKey, Marker, dashed, outlined_dot, stroke, theme},
};

pub fn chart(results: &Results, width: f64) -> Option<Chart> {
    let diagnostics = results.diagnostics.as_ref()?;
    let calibration = diagnostics.calibration.as_ref()?;
    let (x_title, y_title) = match calibration.class {
        Some(class) => {
            (format!("Predicted probability of “{}”", results.classes[class]), "Observed frequency of that class")
        }
        None => ("Probability of the predicted class".to_owned(), "Observed accuracy"),
    };
    let legend = vec![
        (LegendKey::Point(theme::ACCENT, Marker::CIRCLE), "Rows in one bin".to_owned()),
        (LegendKey::Dashes(theme::MUTED), "Perfectly calibrated".to_owned()),
    ];
    let most = calibration.bins.iter().map(|bin| bin.rows).max()? as f64;
    let describe = |bin: &CalibrationBin| {
        let [predicted, observed] = [bin.share, bin.observed].map(percent);
        format!("Predicted {predicted}, observed {observed} of {}", counted(bin.rows, "row"))
    };
    let tip = |bin: &CalibrationBin| {
        format!("{}\n95% confidence interval {}", describe(bin), Notation::Percent.range(bin.low, bin.high))
    };
    let frame = Frame { legend, ..Frame::new(width, 260.0, percent_axis(&x_title), percent_axis(y_title)) };
    let picture = frame.draw(|plot| {
        plot.chart.draw_series(dashed([(0.0, 0.0), (1.0, 1.0)], theme::MUTED))?;
        let interval = |bin: &CalibrationBin| {
            PathElement::new([(bin.share, bin.low), (bin.share, bin.high)], stroke(theme::ACCENT.mix(0.4), 2.0))
        };
        plot.chart.draw_series(calibration.bins.iter().map(interval))?;
        let radius = |bin: &CalibrationBin| 3.0 + 4.0 * (bin.rows as f64 / most).sqrt();
        let dot = |bin: &CalibrationBin| outlined_dot((bin.share, bin.observed), radius(bin), theme::ACCENT);
        plot.chart.draw_series(calibration.bins.iter().map(dot))?;
        plot.hover_strips(calibration.bins.iter().map(|bin| (bin.share, tip(bin))));
        Ok(())
    })?;

    let caption = format!(
        "On the dashed line, a probability of 80% is right 80% of the time; below it the probability is too high. \
         Larger dots hold more rows, and error bars are 95% confidence intervals. The expected calibration error is {}.",
        Notation::Percent.difference(calibration.mean_gap)
    );
    let basis = format!("On {}", held_out_rows(diagnostics.rows, diagnostics.source));
    let alt_text = format!("{x_title}. {}.", in_words(&calibration.bins, describe));
    Some(Chart::new("Calibration curve", basis, &caption, (picture, alt_text)))
}
