//! What each chart shows, and the words that go with it. Knows nothing of the page around it.

mod bars;
mod breakdown;
mod calibration;
mod comparisons;
mod confusion;
mod curves;
mod drift;
mod effects;
mod errors;
mod histogram;
mod importance;
mod k_axes;
mod k_curve;
mod k_wins;
mod learning;
mod png_files;
mod regions;
mod series;
mod settings;
mod thresholds;

pub use comparisons::estimates;
pub use confusion::{confusion_matrix, shade};
pub use drift::chart as drift;
pub use errors::{prediction_error, residuals_by_k};
pub use histogram::target;
pub use k_axes::{PlottedMetric, selection_loss};
pub use k_curve::by_k;
pub use png_files::{numbered_names, png_files};
pub use series::charts as series_over_neighbors;

use self::breakdown::Measure;
use super::drawing::Picture;
use crate::{assess::results::Results, basics::parallel};

/// The width of a chart that fills the page.
pub const FULL: f64 = 860.0;
/// The width of one that shares it with another, or fills a phone.
pub const HALF: f64 = 400.0;
/// The width of one in a row of three.
const THIRD: f64 = 290.0;

/// A picture and its words.
pub struct Chart {
    pub title: String,
    /// Which rows and model it shows.
    pub basis: String,
    /// How to read it.
    pub caption: String,
    /// What it shows, for those who cannot see it.
    pub alt_text: String,
    pub picture: Picture,
}

impl Chart {
    fn new(title: &str, basis: String, caption: &str, (picture, alt_text): (Picture, String)) -> Self {
        Self { title: title.to_owned(), basis, caption: caption.to_owned(), alt_text, picture }
    }
}

/// Each item in words, as one list for a chart's alternative text.
fn in_words<T>(items: &[T], describe: impl Fn(&T) -> String) -> String {
    items.iter().map(describe).collect::<Vec<_>>().join("; ")
}

/// Draws a chart at a width, if the results hold what it shows.
type Draw = fn(&Results, f64) -> Option<Chart>;

/// Every chart that has a file. The slowest to paint are first.
const CHARTS: [(&str, f64, Draw); 27] = [
    ("k-vs-error.png", FULL, k_curve::error_by_k),
    ("confusion-matrix.png", HALF, confusion::chart),
    ("predicted-vs-actual.png", HALF, errors::predicted_against_actual),
    ("settings.png", FULL, settings::chart),
    ("regions-small-k.png", THIRD, |results, width| regions::map(results, width, std::cmp::Ordering::Less)),
    ("regions-chosen-k.png", THIRD, |results, width| regions::map(results, width, std::cmp::Ordering::Equal)),
    ("regions-large-k.png", THIRD, |results, width| regions::map(results, width, std::cmp::Ordering::Greater)),
    ("baselines.png", HALF, comparisons::baselines),
    ("stages.png", HALF, comparisons::stages),
    ("k-wins.png", HALF, k_wins::chart),
    ("roc.png", HALF, |results, width| curves::chart(results, width, curves::CurveKind::Roc)),
    ("precision-recall.png", HALF, |results, width| curves::chart(results, width, curves::CurveKind::PrecisionRecall)),
    ("calibration.png", HALF, calibration::chart),
    ("thresholds.png", HALF, thresholds::precision_and_recall),
    ("threshold-cost.png", HALF, thresholds::cost),
    ("residuals.png", HALF, errors::residuals),
    ("error-by-size.png", HALF, errors::by_size),
    ("error-by-period.png", HALF, |results, width| breakdown::by_period(results, width, Measure::Size)),
    ("bias-by-period.png", HALF, |results, width| breakdown::by_period(results, width, Measure::Bias)),
    ("error-map.png", HALF, |results, width| breakdown::on_map(results, width, Measure::Size)),
    ("bias-map.png", HALF, |results, width| breakdown::on_map(results, width, Measure::Bias)),
    ("importance.png", HALF, importance::chart),
    ("effect-1.png", HALF, |results, width| effects::chart(results, width, 0)),
    ("effect-2.png", HALF, |results, width| effects::chart(results, width, 1)),
    ("effect-3.png", HALF, |results, width| effects::chart(results, width, 2)),
    ("effect-4.png", HALF, |results, width| effects::chart(results, width, 3)),
    ("learning-curve.png", HALF, learning::chart),
];

/// The few charts that sum a search up.
pub fn overview(results: &Results) -> impl Iterator<Item = Chart> {
    let charts: [Draw; 3] = [k_curve::error_by_k, confusion::chart, errors::residuals];
    charts.into_iter().filter_map(|draw| draw(results, HALF))
}

/// A chart for the page. A full-width one is laid out a second time for phones, where its text would be too small.
pub struct Figure {
    pub chart: Chart,
    pub for_phones: Option<Picture>,
}

impl Figure {
    pub fn new(width: f64, draw: &dyn Fn(f64) -> Option<Chart>) -> Option<Self> {
        let for_phones = (width == FULL).then(|| draw(HALF)).flatten().map(|chart| chart.picture);
        Some(Self { chart: draw(width)?, for_phones })
    }
}

/// The charts that these results have, by the names of their files.
pub struct Gallery(Vec<(&'static str, Figure)>);

impl Gallery {
    pub fn of(results: &Results) -> Self {
        let drawn = parallel::map(&CHARTS, |&(file, width, draw)| {
            Some((file, Figure::new(width, &|width| draw(results, width))?))
        });
        Self(drawn.into_iter().flatten().collect())
    }

    /// The chart whose file has this stem.
    pub fn get(&self, stem: &str) -> Option<&Figure> {
        self.0.iter().find(|entry| entry.0.strip_suffix(".png") == Some(stem)).map(|entry| &entry.1)
    }
}
