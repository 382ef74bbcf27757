//! Charts as files that stand alone, under their title.

use rayon::prelude::*;

use super::{Chart, Gallery};
use crate::{
    report::{
        OutputFile,
        drawing::{Canvas, TextStyle, font::can_draw, png},
        folder::MARK,
    },
    results::Results,
};

const PLACEHOLDER_NOTE: &str =
    "Names in a script that this picture cannot show are numbered, in the data’s order; report.html has them.";

/// A PNG of each chart in the gallery.
pub fn pictures(results: &Results, gallery: &Gallery) -> Vec<OutputFile> {
    let renamed = with_placeholders(results).map(|results| (Gallery::of(&results), results.name));
    let picture = |i: usize| {
        let (name, figure) = &gallery.0[i];
        let (chart, experiment) = match &renamed {
            Some((gallery, experiment)) => (&gallery.0[i].1.chart, experiment),
            None => (&figure.chart, &results.name),
        };
        let note = (chart.alt_text != figure.chart.alt_text).then_some(PLACEHOLDER_NOTE);
        OutputFile { name, bytes: titled(chart, experiment, note) }
    };
    (0..gallery.0.len()).into_par_iter().with_max_len(1).map(picture).collect()
}

fn titled(chart: &Chart, experiment: &str, note: Option<&str>) -> Vec<u8> {
    let head = Canvas::new(chart.scene.width);
    let end = head.paragraph(&chart.title, 0.0, TextStyle::PLAIN.bold().sized(17.0));
    let experiment = TextStyle::SMALL.fit(experiment, chart.scene.width - 12.0);
    let end = head.paragraph(&format!("{experiment} · {}", chart.basis), end + 2.0, TextStyle::SMALL);
    let end = note.map_or(end, |note| head.paragraph(note, end, TextStyle::SMALL));
    png(&[&head.finish(end + 12.0), &chart.scene], MARK)
}

/// The results with numbers for the names that a PNG cannot show; `None` if it can show them all.
fn with_placeholders(results: &Results) -> Option<Results> {
    let mut copy = results.clone();
    let mut is_changed = false;
    let mut replace = |name: &mut String, placeholder: &dyn Fn() -> String| {
        if !can_draw(name) {
            (*name, is_changed) = (placeholder(), true);
        }
    };
    replace(&mut copy.name, &|| "ksweep".to_owned());
    replace(&mut copy.target, &|| "target".to_owned());
    replace(&mut copy.target_unit, &String::new);
    for (i, class) in copy.classes.iter_mut().enumerate() {
        replace(class, &|| format!("class #{}", i + 1));
    }
    let feature =
        |name: &str| format!("feature #{}", results.features.iter().take_while(|f| f.name != name).count() + 1);
    let axes = copy.regions.iter_mut().flat_map(|regions| [&mut regions.x.name, &mut regions.y.name]);
    for name in copy.features.iter_mut().map(|feature| &mut feature.name).chain(axes) {
        let original = name.clone();
        replace(name, &|| feature(&original));
    }
    let mut sets = Vec::new();
    for set in copy.candidates.iter_mut().filter_map(|candidate| candidate.settings.geometry.feature_set.as_mut()) {
        let place = sets.iter().take_while(|name| **name != set.name).count();
        if place == sets.len() {
            sets.push(set.name.clone());
        }
        replace(&mut set.name, &|| format!("set #{}", place + 1));
    }
    copy.chosen = copy.candidates.get(copy.chosen_candidate).map_or(copy.chosen, |chosen| chosen.settings.clone());
    is_changed.then_some(copy)
}
