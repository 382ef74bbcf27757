//! The calibration curve: predicted probabilities against observed frequencies.

use super::{Chart, curves::percent_axis, in_words};
use crate::{
    assess::{
        results::{CalibrationBin, Results},
        wording::{Notation, counted, percent, verdict::held_out_rows},
    },
    report::drawing::{Colour, LegendKey, Marker, Plot},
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
    let legend = [
        (LegendKey::Point(Colour::ACCENT, Marker(0)), "Rows in one bin".to_owned()),
        (LegendKey::Dashes(Colour::MUTED), "Perfectly calibrated".to_owned()),
    ];
    let plot = Plot::new(width, 260.0, &legend, percent_axis(&x_title), percent_axis(y_title));
    plot.reference(&[(0.0, 0.0), (1.0, 1.0)]);
    let most = calibration.bins.iter().map(|bin| bin.rows).max()? as f64;
    for bin in &calibration.bins {
        plot.line(&[(bin.share, bin.low), (bin.share, bin.high)], Colour::ACCENT.at(0.4), 2.0);
    }
    for bin in &calibration.bins {
        plot.point((bin.share, bin.observed), 3.0 + 4.0 * (bin.rows as f64 / most).sqrt(), Colour::ACCENT);
    }
    let describe = |bin: &CalibrationBin| {
        let (predicted, observed) = (percent(bin.share), percent(bin.observed));
        format!("Predicted {predicted}, observed {observed} of {}", counted(bin.rows, "row"))
    };
    let tip = |bin: &CalibrationBin| {
        format!("{}\n95% confidence interval {}", describe(bin), Notation::Percent.range(bin.low, bin.high))
    };
    plot.hover_strips(calibration.bins.iter().map(|bin| (bin.share, tip(bin))).collect());

    let caption = format!(
        "On the dashed line, a probability of 80% is right 80% of the time; below it the probability is too high. \
         Larger dots hold more rows, and error bars are 95% confidence intervals. The expected calibration error is {}.",
        Notation::Percent.difference(calibration.mean_gap)
    );
    let basis = format!("On {}", held_out_rows(diagnostics.rows, diagnostics.source));
    let alt_text = format!("{x_title}. {}.", in_words(&calibration.bins, describe));
    Some(Chart::new("Calibration curve", basis, &caption, (plot.finish(), alt_text)))
}
