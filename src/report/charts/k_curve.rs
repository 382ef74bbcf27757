//! Scores against K.

use super::{
    Chart, FULL,
    bars::{Bar, bars},
    k_axes::{PlottedMetric, k_axis, loss, thinned},
};
use crate::{
    assess::{
        results::{Curve, CurvePoint, Results},
        wording::{
            Notation, capitalised, count, cv_score,
            verdict::{baseline_name, validation},
        },
    },
    knn::settings::Weights,
    report::drawing::{Axis, Colour, LegendKey, Marker, Plot, Point, Rect, Scene, TextStyle, extent},
};

const GOOD: f64 = 0.1;
const BAND: f64 = 0.16;

pub fn error_by_k(results: &Results, width: f64) -> Option<Chart> {
    Some(Chart { title: "K against error".to_owned(), ..by_k(results, loss(results), width)? })
}

/// The lines of one chart, in its measure.
#[derive(Default)]
struct Lines {
    validated: Vec<Point>,
    /// (K, low, high), a standard error either way.
    band: Vec<(f64, f64, f64)>,
    /// Empty if it is perfect at every K, which is uninformative.
    training: Vec<Point>,
    skips_even_k: bool,
}

impl Lines {
    fn of(results: &Results, points: &[&CurvePoint], plotted: PlottedMetric) -> Self {
        let mut lines = Self::default();
        let votes_can_tie = !results.classes.is_empty() && results.chosen.voting.weights == Weights::Uniform;
        let is_loss = plotted.is_flipped || plotted.metric.lower_is_better();
        let (floor, ceiling, perfect) = if is_loss { (0.0, f64::MAX, 0.0) } else { (f64::MIN, 1.0, 1.0) };
        for (i, point) in points.iter().enumerate() {
            let (k, cv) = (point.k as f64, results.candidates[point.candidate].cv.get(&plotted.metric));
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
    let lines = Lines::of(results, &points, plotted);
    let (first, last) = (*lines.validated.first()?, *lines.validated.last()?);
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
        return Some(Chart::new(&title, basis, caption, bars(&single_k(results, plotted, &lines), width)));
    }
    let caption = "Blue is the cross-validated score, plus or minus one standard error. Too small a K overfits: the \
                   training score is far better. Too large a K underfits: both scores get worse.";
    let alt_text = format!("{title}: from {} to {}. K = {} is chosen.", at(first), at(last), results.chosen.k);
    Some(Chart::new(&title, basis, caption, (draw(results, &points, plotted, &lines, width)?, alt_text)))
}

/// One K makes no curve, so its scores are bars.
fn single_k(results: &Results, plotted: PlottedMetric, lines: &Lines) -> Vec<Bar> {
    let notation = Notation::of(plotted.metric, results);
    let bar = |name, value, colour, interval| Bar {
        interval,
        detail: plotted.axis_title(),
        ..Bar::new(name, value, notation, colour)
    };
    let on = |rows: &str| format!("{} on {rows} rows, K = {}", plotted.name(), results.chosen.k);
    let mut all =
        vec![bar(on("validation"), lines.validated[0].1, Colour::ACCENT, Some((lines.band[0].1, lines.band[0].2)))];
    all.extend(lines.training.first().map(|point| bar(on("training"), point.1, Colour::CONTRAST, None)));
    all.extend(baseline(results, plotted).map(|(name, score)| bar(name, score, Colour::FAINT, None)));
    all
}

fn draw(results: &Results, points: &[&CurvePoint], plotted: PlottedMetric, lines: &Lines, width: f64) -> Option<Scene> {
    let notation = Notation::of(plotted.metric, results);
    let curve = results.curve.as_ref()?;
    let [from, to] = curve.good_range;
    let mut legend = vec![(LegendKey::Line(Colour::ACCENT), "Cross-validation".to_owned())];
    legend.extend(lines.training.first().map(|_| (LegendKey::Line(Colour::CONTRAST), "Training".to_owned())));
    legend.extend(
        (from < to).then(|| {
            (LegendKey::Patch(Colour::GOOD.at(2.0 * GOOD)), "Not significantly worse than the best".to_owned())
        }),
    );
    let mut notes = Vec::new();
    let (mut near, mut beyond) = (None, None);
    if let Some((name, score)) = baseline(results, plotted) {
        // One that lies far away would flatten the curve.
        let (low, high) = extent(lines.heights());
        let (margin, text) = (0.5 * (high - low), format!("{name}: {}", notation.write(score)));
        if score < low - margin {
            notes.push(format!("{text}, far below the chart."));
        } else {
            legend.push((LegendKey::Dashes(Colour::MUTED), text));
            *(if score > high + margin && high > low { &mut beyond } else { &mut near }) = Some(score);
        }
    }
    if lines.training.is_empty() && points.iter().any(|point| training_score(point, plotted).is_some()) {
        notes.push("The training score is not drawn, as it is perfect at every K.".to_owned());
    } else if lines.skips_even_k {
        notes.push("The training score skips even K, where each row breaks tied votes in its own favour.".to_owned());
    }

    let ks: Vec<_> = points.iter().map(|point| point.k).collect();
    let y = Axis::new(plotted.axis_title(), lines.heights().chain(near), notation).padded(0.03, 0.14);
    let y = y.with_break(beyond.map(|score| notation.write(score)));
    let plot = Plot::new(width, if width == FULL { 280.0 } else { 250.0 }, &legend, k_axis(&ks), y);
    if from < to {
        shade_good(&plot, curve);
    }
    near.inspect(|&score| plot.canvas.dashes(&plot.horizontal(score), Colour::MUTED));
    draw_lines(&plot, lines);
    for step in results.slider.iter().flat_map(|slider| &slider.steps).filter(|step| step.k != results.chosen.k) {
        plot.canvas.at_k(step.k, false, || plot.canvas.line(&plot.vertical(step.k as f64), Colour::TEXT.at(0.6), 1.2));
    }
    if let Some(score) = plotted.of(cv_score(results, results.chosen_candidate, plotted.metric)) {
        let k = results.chosen.k;
        annotate(&plot, (k as f64, score), &format!("K = {k}: {}", notation.write(score)));
    }
    plot.hover_strips(points.iter().map(|point| (point.k as f64, tip(results, point, plotted))).collect());
    Some(plot.finish_with_note(&notes.join(" ")))
}

/// The name and the score of the model that ignores the features.
fn baseline(results: &Results, plotted: PlottedMetric) -> Option<(String, f64)> {
    let baseline = results.baselines.first()?;
    let score = plotted.of(*baseline.metrics.get(&plotted.metric)?)?;
    Some((capitalised(baseline_name(baseline.model, results.task)), score))
}

/// Shades the range that the verdict names, but for any K within it that is clearly worse than the best.
fn shade_good(plot: &Plot, curve: &Curve) {
    let place = |i: usize| plot.x_pixel(curve.points[i.min(curve.points.len() - 1)].k as f64);
    let [from, to] = curve.good_range;
    let is_good = |point: &CurvePoint| point.against_best.as_good && (from..=to).contains(&point.k);
    let mut start = 0;
    for run in curve.points.chunk_by(|a, b| is_good(a) == is_good(b)) {
        let end = start + run.len();
        if is_good(&run[0]) {
            let (left, right) = ((place(start.max(1) - 1) + place(start)) / 2.0, (place(end - 1) + place(end)) / 2.0);
            plot.canvas.rect(Rect { left, right, ..plot.area }, Colour::GOOD.at(GOOD));
        }
        start = end;
    }
}

fn draw_lines(plot: &Plot, lines: &Lines) {
    plot.band(&lines.band, Colour::ACCENT.at(BAND));
    plot.line(&lines.training, Colour::CONTRAST, 1.8);
    plot.line(&lines.validated, Colour::ACCENT, 2.6);
    if lines.validated.len() <= 15 {
        lines.training.iter().for_each(|&point| plot.canvas.marker(plot.at(point), 3.2, Colour::CONTRAST, Marker(1)));
        lines.validated.iter().for_each(|&point| plot.canvas.dot(plot.at(point), 3.4, Colour::ACCENT));
    }
}

/// Marks a point, with a label in the free strip at the top of the plot.
fn annotate(plot: &Plot, point: Point, text: &str) {
    let (style, (x, y)) = (TextStyle::PLAIN.bold().centred().coloured(Colour::BACKGROUND), plot.at(point));
    let half_width = style.width(text) / 2.0 + 5.0;
    let (centre, top) = (x.min(plot.area.right - half_width).max(plot.area.left + half_width), plot.area.top);
    plot.canvas.line(&[(x, top + 20.0), (x, y)], Colour::TEXT, 1.0);
    plot.canvas.rect(Rect::between((centre - half_width, top), (centre + half_width, top + 22.0)), Colour::TEXT);
    plot.canvas.text(text, (centre, top + 11.0), style);
    plot.point(point, 5.0, Colour::TEXT);
}

fn tip(results: &Results, point: &CurvePoint, plotted: PlottedMetric) -> String {
    let notation = Notation::of(plotted.metric, results);
    let cv = results.candidates[point.candidate].cv.get(&plotted.metric).copied().unwrap_or_default();
    let (score, training) = (notation.write(plotted.of(cv.score)), notation.write(training_score(point, plotted)));
    format!("K = {}\nCross-validation: {score} ± {}\nTraining: {training}", point.k, notation.write(cv.se))
}
