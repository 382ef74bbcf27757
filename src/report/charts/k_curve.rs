//! Scores against K.

use plotters::prelude::{Color, LineSeries, PathElement, Rectangle};

use super::{
    Chart, FULL,
    bars::{NamedBar, bars},
    k_axes::{PlottedMetric, k_axis, selection_loss, thinned},
};
use crate::{
    assess::{
        results::{Curve, CurvePoint, Results},
        wording::{
            Notation, baselines::baseline_name, capitalised, count, cv_score, meaning, name, verdict::validation,
        },
    },
    knn::settings::Weights,
    report::drawing::{
        ChartAxis, Drawn, Font, Frame, LegendKey, Marker, Picture, Plot, Point, dashed, extent, outlined_dot, stroke,
        theme, units,
    },
};

const GOOD_OPACITY: f64 = 0.1;
/// The room that a break in the y axis takes.
const BREAK: f64 = 30.0;
/// The height of the label of the chosen K.
const LABEL_HEIGHT: f64 = 22.0;

pub fn error_by_k(results: &Results, width: f64) -> Option<Chart> {
    let chart = by_k(results, selection_loss(results), width)?;
    let metric = results.selection_metric();
    if metric == results.metric() {
        return Some(Chart { title: "K against error".to_owned(), ..chart });
    }
    let caption = format!("{} is {}. {}", capitalised(&name(metric)), meaning(metric, results), chart.caption);
    Some(Chart { title: format!("K against {}, which chose it", name(metric)), caption, ..chart })
}

/// The lines of one chart, in its measure.
#[derive(Default)]
struct ScoreLines {
    validated: Vec<Point>,
    /// (K, low, high), a standard error either way.
    band: Vec<(f64, f64, f64)>,
    /// Empty if it is perfect at every K, which is uninformative.
    training: Vec<Point>,
    skips_even_k: bool,
}

impl ScoreLines {
    fn of(results: &Results, points: &[&CurvePoint], plotted: PlottedMetric) -> Self {
        let mut lines = Self::default();
        let votes_can_tie = !results.classes.is_empty() && results.chosen.voting.weights == Weights::Uniform;
        let is_loss = plotted.is_flipped || plotted.metric.lower_is_better();
        let [floor, ceiling] = if is_loss { [0.0, f64::MAX] } else { [f64::MIN, 1.0] };
        let perfect = if is_loss { floor } else { ceiling };
        for (i, point) in points.iter().enumerate() {
            let k = point.k as f64;
            let cv = results.candidates[point.candidate].cv.get(&plotted.metric);
            if let Some(score) = plotted.of(cv.and_then(|cv| cv.score)) {
                let se = cv.and_then(|cv| cv.se).unwrap_or(0.0);
                lines.validated.push((k, score));
                lines.band.push((k, (score - se).max(floor), (score + se).min(ceiling)));
            }
            // A training row is its own nearest neighbour, so at an even K it wins every tied vote. Between odd K, that
            // would make the line zigzag.
            let is_odd = |i: usize| points.get(i).is_none_or(|point| point.k % 2 == 1);
            if votes_can_tie && i > 0 && is_odd(i - 1) && !is_odd(i) && is_odd(i + 1) && points.len() > 2 {
                lines.skips_even_k = true;
            } else {
                lines.training.extend(training_score(point, plotted).map(|score| (k, score)));
            }
        }
        if lines.training.len() > 1 && lines.training.iter().all(|point| (point.1 - perfect).abs() < 1e-12) {
            lines.training.clear();
        }
        lines
    }

    fn heights(&self) -> impl Iterator<Item = f64> {
        self.band.iter().flat_map(|span| [span.1, span.2]).chain(self.training.iter().map(|point| point.1))
    }
}

fn training_score(point: &CurvePoint, plotted: PlottedMetric) -> Option<f64> {
    plotted.of(point.training.get(&plotted.metric).copied().flatten())
}

pub fn by_k(results: &Results, plotted: PlottedMetric, width: f64) -> Option<Chart> {
    let curve = results.curve.as_ref()?;
    let points = thinned(&curve.points, (1400 / results.metrics.len()).min(300), |point| point.k == results.chosen.k);
    let lines = ScoreLines::of(results, &points, plotted);
    let first = *lines.validated.first()?;
    let last = *lines.validated.last()?;
    let mut basis = format!("Cross-validation on {}", validation(results)?);
    if curve.training_rows < results.rows.train {
        basis += &format!("; training scores from a sample of {}", count(curve.training_rows));
    }
    if points.len() < curve.points.len() {
        basis += &format!("; {} of the {} values of K are drawn", points.len(), count(curve.points.len()));
    }
    let at = |(k, score): Point| format!("{} at K = {k}", Notation::of(plotted.metric, results).write(score));
    let title = format!("{} against K", plotted.name());
    if lines.validated.len() == 1 {
        let caption = "Only one K was tried. The error bar is one standard error. If the training score is far better \
                       than the validation score, the model is overfitting.";
        return Some(Chart::new(&title, basis, caption, bars(&single_k(results, plotted, &lines), width)?));
    }
    let caption = "Blue is the cross-validated score, plus or minus one standard error. Too small a K overfits: the \
                   training score is far better. Too large a K underfits: both scores get worse.";
    let alt_text = format!("{title}: from {} to {}. K = {} is chosen.", at(first), at(last), results.chosen.k);
    Some(Chart::new(&title, basis, caption, (draw(results, &points, plotted, &lines, width)?, alt_text)))
}

/// One K makes no curve, so its scores are bars.
fn single_k(results: &Results, plotted: PlottedMetric, lines: &ScoreLines) -> Vec<NamedBar> {
    let notation = Notation::of(plotted.metric, results);
    let bar = |name, value, colour, interval| NamedBar {
        interval,
        detail: plotted.axis_title(),
        ..NamedBar::new(name, value, notation, colour)
    };
    let on = |rows: &str| format!("{} on {rows} rows, K = {}", plotted.name(), results.chosen.k);
    let mut all =
        vec![bar(on("validation"), lines.validated[0].1, theme::ACCENT, Some((lines.band[0].1, lines.band[0].2)))];
    all.extend(lines.training.first().map(|point| bar(on("training"), point.1, theme::CONTRAST, None)));
    all.extend(baseline(results, plotted).map(|(name, score)| bar(name, score, theme::FAINT, None)));
    all
}

/// Where the trivial baseline is shown. One that lies far away would flatten the curve.
#[derive(Clone, Copy, PartialEq)]
enum BaselinePlace {
    OnTheAxis,
    AboveABreak,
    InANote,
}

impl BaselinePlace {
    fn of(score: f64, lines: &ScoreLines) -> Self {
        let (low, high) = extent(lines.heights());
        let margin = 0.5 * (high - low);
        if score < low - margin {
            Self::InANote
        } else if score > high + margin && high > low {
            Self::AboveABreak
        } else {
            Self::OnTheAxis
        }
    }
}

fn draw(
    results: &Results,
    points: &[&CurvePoint],
    plotted: PlottedMetric,
    lines: &ScoreLines,
    width: f64,
) -> Option<Picture> {
    let notation = Notation::of(plotted.metric, results);
    let curve = results.curve.as_ref()?;
    let has_good_range = curve.good_range[0] < curve.good_range[1];
    let baseline = baseline(results, plotted);
    let baseline_if =
        |place| baseline.as_ref().map(|it| it.1).filter(|&score| BaselinePlace::of(score, lines) == place);
    let on_the_axis = baseline_if(BaselinePlace::OnTheAxis);
    let above_a_break = baseline_if(BaselinePlace::AboveABreak).map(|score| notation.write(score));

    let ks: Vec<_> = points.iter().map(|point| point.k).collect();
    let y = ChartAxis::new(plotted.axis_title(), lines.heights().chain(on_the_axis), notation).padded(0.03, 0.14);
    let mut frame = Frame::new(width, if width == FULL { 280.0 } else { 250.0 }, k_axis(&ks), y);
    if let Some(label) = &above_a_break {
        frame.headroom = BREAK;
        frame.left_margin = Font::SMALL.width(label) + 10.0;
    }
    frame.legend.push((LegendKey::Line(theme::ACCENT), "Cross-validation".to_owned()));
    if !lines.training.is_empty() {
        frame.legend.push((LegendKey::Line(theme::CONTRAST), "Training".to_owned()));
    }
    if has_good_range {
        let key = LegendKey::Patch(theme::GOOD.mix(2.0 * GOOD_OPACITY));
        let by =
            if plotted.metric == results.metric() { String::new() } else { format!(" in {}", name(results.metric())) };
        frame.legend.push((key, format!("Not significantly worse than the best{by}")));
    }
    let mut notes = Vec::new();
    if let Some((name, score)) = &baseline {
        let text = format!("{name}: {}", notation.write(*score));
        match BaselinePlace::of(*score, lines) {
            BaselinePlace::InANote => notes.push(format!("{text}, far below the chart.")),
            _ => frame.legend.push((LegendKey::Dashes(theme::MUTED), text)),
        }
    }
    if lines.training.is_empty() && points.iter().any(|point| training_score(point, plotted).is_some()) {
        notes.push("The training score is not drawn, as it is perfect at every K.".to_owned());
    } else if lines.skips_even_k {
        notes.push("The training score skips even K, where each row breaks tied votes in its own favour.".to_owned());
    }
    frame.note = notes.join(" ");

    frame.draw(|plot| {
        if has_good_range {
            shade_good(plot, curve)?;
        }
        if let Some(score) = on_the_axis {
            plot.chart.draw_series(dashed(plot.horizontal(score), theme::MUTED))?;
        }
        if let Some(label) = &above_a_break {
            draw_break(plot, label)?;
        }
        draw_lines(plot, lines)?;
        let k = results.chosen.k;
        if let Some(score) = plotted.of(cv_score(results, results.chosen_candidate, plotted.metric)) {
            annotate(plot, (k as f64, score), &format!("K = {k}: {}", notation.write(score)))?;
        }
        for step in results.slider.iter().flat_map(|slider| &slider.steps).filter(|step| step.k != k) {
            let [top, bottom] = plot.vertical(step.k as f64);
            // It starts under the label of the chosen K.
            let start = (top.0, top.1 - (top.1 - bottom.1) * LABEL_HEIGHT / frame.height);
            let line = PathElement::new([start, bottom], stroke(theme::TEXT.mix(0.6), 1.2));
            plot.layer(Some(step.k), false, |area| area.draw(&line));
        }
        plot.hover_strips(points.iter().map(|point| (point.k as f64, tip(results, point, plotted))));
        Ok(())
    })
}

/// The name and the score of the model that ignores the features.
fn baseline(results: &Results, plotted: PlottedMetric) -> Option<(String, f64)> {
    let baseline = results.baselines.first()?;
    let score = plotted.of(*baseline.metrics.get(&plotted.metric)?)?;
    Some((capitalised(baseline_name(baseline.model, results)), score))
}

/// Shades the range that the verdict names, but for any K within it that is clearly worse than the best.
fn shade_good(plot: &mut Plot, curve: &Curve) -> Drawn {
    let [from, to] = curve.good_range;
    let is_good = |point: &CurvePoint| point.against_best.as_good && (from..=to).contains(&point.k);
    let k = |i: usize| curve.points[i.min(curve.points.len() - 1)].k as f64;
    let halfway_before = |i: usize| (k(i.saturating_sub(1)) + k(i)) / 2.0;
    let heights = plot.chart.y_range();
    let mut start = 0;
    for run in curve.points.chunk_by(|a, b| is_good(a) == is_good(b)) {
        let end = start + run.len();
        if is_good(&run[0]) {
            let corners = [(halfway_before(start), heights.start), (halfway_before(end), heights.end)];
            plot.chart.draw_series([Rectangle::new(corners, theme::GOOD.mix(GOOD_OPACITY).filled())])?;
        }
        start = end;
    }
    Ok(())
}

/// Marks a value far above the plot, beyond a break in the y axis.
fn draw_break(plot: &Plot, label: &str) -> Drawn {
    let [(left, top), (right, _)] = plot.corners();
    let level = top - BREAK + 2.0;
    let area = &plot.canvas.area;
    plot.canvas.text(label, (left - 8.0, level), Font::SMALL.right_aligned())?;
    for line in dashed([left, right].map(|x| (units(x), units(level))), theme::MUTED) {
        area.draw(&line)?;
    }
    for y in [level + 12.0, level + 16.0] {
        let slash = [(units(left - 24.0), units(y + 2.0)), (units(left - 10.0), units(y - 2.0))];
        area.draw(&PathElement::new(slash, stroke(theme::MUTED, 1.2)))?;
    }
    Ok(())
}

fn draw_lines(plot: &mut Plot, lines: &ScoreLines) -> Drawn {
    plot.band(&lines.band, theme::ACCENT.mix(0.16))?;
    plot.chart.draw_series(LineSeries::new(lines.training.clone(), stroke(theme::CONTRAST, 1.8)))?;
    plot.chart.draw_series(LineSeries::new(lines.validated.clone(), stroke(theme::ACCENT, 2.6)))?;
    if lines.validated.len() <= 15 {
        plot.chart.draw_series(lines.training.iter().map(|&point| Marker::TRIANGLE.at(point, 3.2, theme::CONTRAST)))?;
        plot.chart.draw_series(lines.validated.iter().map(|&point| Marker::CIRCLE.at(point, 3.4, theme::ACCENT)))?;
    }
    Ok(())
}

/// Marks a point, with a label in the free strip at the top of the plot.
fn annotate(plot: &mut Plot, point: Point, text: &str) -> Drawn {
    let [above, _] = plot.vertical(point.0);
    plot.chart.draw_series(LineSeries::new([above, point], stroke(theme::TEXT, 1.0)))?;
    plot.chart.draw_series([outlined_dot(point, 5.0, theme::TEXT)])?;

    let font = Font::PLAIN.bold().centred().coloured(theme::BACKGROUND);
    let half_width = font.width(text) / 2.0 + 5.0;
    let [(left, top), (right, _)] = plot.corners();
    let centre = plot.pixel(point).0.min(right - half_width).max(left + half_width);
    let corners = [(centre - half_width, top), (centre + half_width, top + LABEL_HEIGHT)];
    plot.canvas.area.draw(&Rectangle::new(corners.map(|(x, y)| (units(x), units(y))), theme::TEXT.filled()))?;
    plot.canvas.text(text, (centre, top + LABEL_HEIGHT / 2.0), font)
}

fn tip(results: &Results, point: &CurvePoint, plotted: PlottedMetric) -> String {
    let notation = Notation::of(plotted.metric, results);
    let cv = results.candidates[point.candidate].cv.get(&plotted.metric).copied().unwrap_or_default();
    let score = notation.write(plotted.of(cv.score));
    let training = notation.write(training_score(point, plotted));
    format!("K = {}\nCross-validation: {score} ± {}\nTraining: {training}", point.k, notation.write(cv.se))
}
