//! Whether vote shares can be read as chances.

use super::{Chart, curves::share_axis, in_words};
use crate::{
    report::drawing::{Ink, Key, Marker, Plot},
    results::{CalibrationBin, Results},
    wording::{Notation, counted, percent, verdict::unseen_rows},
};

pub fn chart(results: &Results, width: f64) -> Option<Chart> {
    let diagnostics = results.diagnostics.as_ref()?;
    let calibration = diagnostics.calibration.as_ref()?;
    let (across, up) = match calibration.class {
        Some(class) => (format!("Share of the vote for “{}”", results.classes[class]), "How often it was that class"),
        None => ("The winner’s share of the vote".to_owned(), "How often the winner was right"),
    };
    let legend = [
        (Key::Point(Ink::ACCENT, Marker(0)), "Rows with a like vote".to_owned()),
        (Key::Dashes(Ink::MUTED), "Vote equals chance".to_owned()),
    ];
    let plot = Plot::new(width, 260.0, &legend, share_axis(&across), share_axis(up));
    plot.reference(&[(0.0, 0.0), (1.0, 1.0)]);
    let most = calibration.bins.iter().map(|bin| bin.rows).max()? as f64;
    for bin in &calibration.bins {
        plot.line(&[(bin.share, bin.low), (bin.share, bin.high)], Ink::ACCENT.at(0.4), 2.0);
    }
    for bin in &calibration.bins {
        plot.point((bin.share, bin.observed), 3.0 + 4.0 * (bin.rows as f64 / most).sqrt(), Ink::ACCENT);
    }
    let told = |bin: &CalibrationBin| {
        let (predicted, observed) = (percent(bin.share), percent(bin.observed));
        format!("Predicted {predicted}, observed {observed} of {}", counted(bin.rows, "row"))
    };
    let tip =
        |bin: &CalibrationBin| format!("{}\n95% interval {}", told(bin), Notation::Percent.range(bin.low, bin.high));
    plot.hover_strips(calibration.bins.iter().map(|bin| (bin.share, tip(bin))).collect());

    Some(Chart {
        title: "Can a vote be read as a chance?".to_owned(),
        basis: format!("Calibration on {}", unseen_rows(diagnostics.rows, diagnostics.source)),
        reading: format!(
            "On the dashed line, 80% of the vote comes true 80% of the time; below it the vote overstates. Larger dots \
             hold more rows, and strokes are 95% intervals. The mean gap is {}.",
            Notation::Percent.difference(calibration.mean_gap)
        ),
        alternative: format!("{across}. {}.", in_words(&calibration.bins, told)),
        scene: plot.finish(),
    })
}
