//! A row's series, drawn over those of its neighbours.

use plotters::prelude::LineSeries;

use super::{Chart, HALF, THIRD};
use crate::{
    assess::{
        results::{Neighbor, Results, SeriesChannel, Value},
        wording::{Notation, counted},
    },
    knn::settings::Normalization,
    report::drawing::{ChartAxis, Frame, LegendKey, stroke, theme},
};

/// A chart for each of the row's channels. Neighbours of another class than the predicted one stand out.
pub fn charts(results: &Results, own: &[SeriesChannel], neighbors: &[Neighbor], predicted: &Value) -> Vec<Chart> {
    let width = if own.len() > 2 { THIRD } else { HALF };
    let chart = |(place, channel): (usize, &SeriesChannel)| {
        let differs = |neighbor: &Neighbor| !results.classes.is_empty() && neighbor.target != *predicted;
        let others: Vec<_> =
            neighbors.iter().filter_map(|it| Some((points(it.series.get(place)?), differs(it)))).collect();
        let own = points(channel);
        let all = || others.iter().flat_map(|other| &other.0).chain(&own);
        let name = &results.features[channel.feature].name;
        let title = channel.channel.map_or(name.clone(), |number| format!("{name}, channel {number}"));
        let is_normalized = results.chosen.feature_space.normalization == Normalization::ZScore;
        let label = if is_normalized { format!("{title} (z-score)") } else { title.clone() };
        let x = ChartAxis::counting("Step", all().map(|point| point.0));
        let y = ChartAxis::new(label, all().map(|point| point.1), Notation::Amount("")).padded(0.05, 0.05);
        let colour = |differs: bool| if differs { theme::CONTRAST } else { theme::FAINT };
        let mut legend = vec![(LegendKey::Line(theme::ACCENT), "This row".to_owned())];
        for (differs, name) in [(false, "Neighbours"), (true, "Of another class")] {
            legend.extend(
                others.iter().any(|it| it.1 == differs).then(|| (LegendKey::Line(colour(differs)), name.into())),
            );
        }
        let picture = Frame { legend, ..Frame::new(width, 130.0, x, y) }.draw(|plot| {
            for (points, differs) in others.iter().rev() {
                plot.chart.draw_series(LineSeries::new(points.clone(), stroke(colour(*differs), 1.1)))?;
            }
            plot.chart.draw_series(LineSeries::new(own.clone(), stroke(theme::ACCENT, 2.2)))?;
            Ok(())
        })?;
        let alt_text = format!(
            "Line chart of {title} over {}, and of {}.",
            counted(channel.steps, "step"),
            counted(others.len(), "neighbour")
        );
        Some(Chart::new(&title, String::new(), "", (picture, alt_text)))
    };
    own.iter().enumerate().filter_map(chart).collect()
}

/// Each value at the middle of its stretch, with steps counted from 1.
fn points(channel: &SeriesChannel) -> Vec<(f64, f64)> {
    let stretch = channel.steps as f64 / channel.values.len() as f64;
    channel.values.iter().enumerate().map(|(i, &value)| ((i as f64 + 0.5) * stretch + 0.5, value)).collect()
}
