//! Charts as files that stand alone, under their title.

use serde_json::json;

use super::{Chart, Figure, Gallery};
use crate::{
    assess::results::{Results, Value},
    basics::parallel,
    report::{
        OutputFile,
        drawing::{Canvas, Font, png, typefaces},
        folder::MARK,
        results_json,
    },
};

/// A PNG of each chart in the gallery.
pub fn png_files(results: &Results, gallery: &Gallery) -> Vec<OutputFile> {
    let renamed = with_numbers(results);
    let renamed_gallery = renamed.as_ref().map(Gallery::of);
    let experiment = &renamed.as_ref().unwrap_or(results).name;
    let file = |(&(name, ref figure), (_, original)): (&(_, Figure), &(_, Figure))| {
        let has_numbers = figure.chart.alt_text != original.chart.alt_text;
        Some(OutputFile { name, bytes: titled(&figure.chart, experiment, has_numbers)? })
    };
    let drawn = renamed_gallery.as_ref().unwrap_or(gallery);
    parallel::map(drawn.0.iter().zip(&gallery.0), file).into_iter().flatten().collect()
}

fn titled(chart: &Chart, experiment: &str, has_numbers: bool) -> Option<Vec<u8>> {
    let width = chart.picture.width;
    let title_font = Font::PLAIN.bold().sized(17.0);
    let title = title_font.wrap(&chart.title, width - 2.0);
    let mut subtitle = Font::SMALL.wrap(&format!("{experiment} · {}", chart.basis), width - 2.0);
    if has_numbers {
        let note = "Names without an installed font are numbered; report.html has the key.";
        subtitle.extend(Font::SMALL.wrap(note, width - 2.0));
    }
    let subtitle_top = title_font.height(title.len()) + 2.0;
    let head = Canvas::draw(width, subtitle_top + Font::SMALL.height(subtitle.len()) + 12.0, |canvas| {
        canvas.lines(&title, (1.0, 0.0), title_font)?;
        canvas.lines(&subtitle, (1.0, subtitle_top), Font::SMALL)
    })?;
    png(&[&head, &chart.picture], MARK)
}

/// (stand-in, name) for each name in the charts that the built-in font lacks. A PNG shows the stand-in if the system
/// has no font for the name either.
pub fn numbered_names(results: &Results) -> Vec<(String, &String)> {
    let points = results.effects.iter().flat_map(|effects| &effects.main).flat_map(|effect| &effect.points);
    let categories = points.filter_map(|point| if let Value::Text(name) = &point.0 { Some(name) } else { None });
    let sets = results.candidates.iter().filter_map(|it| Some(&it.settings.feature_space.feature_set.as_ref()?.name));
    let kinds: [(&str, Vec<&String>); 5] = [
        ("class", results.classes.iter().collect()),
        ("feature", results.features.iter().map(|feature| &feature.name).collect()),
        ("category", categories.collect()),
        ("set", sets.collect::<std::collections::BTreeSet<_>>().into_iter().collect()),
        ("name", vec![&results.name, &results.target, &results.target_unit]),
    ];
    let numbered = kinds.into_iter().flat_map(|(kind, names)| (1..).zip(names).map(move |(i, name)| (kind, i, name)));
    numbered.filter(|it| !typefaces::is_built_in(it.2)).map(|(kind, i, name)| (format!("{kind} #{i}"), name)).collect()
}

/// The results with stand-ins for the names that no font has; `None` if there are none.
fn with_numbers(results: &Results) -> Option<Results> {
    let mut missing = numbered_names(results).into_iter().filter(|(_, name)| !typefaces::can_draw(name)).peekable();
    missing.peek()?;
    let replace = |text: String, (number, name)| text.replace(&json!(name).to_string(), &json!(number).to_string());
    Results::from_json(&missing.fold(String::from_utf8(results_json(results).bytes).ok()?, replace)).ok()
}
