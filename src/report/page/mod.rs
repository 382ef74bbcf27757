//! `report.html`: the verdict, the findings, then the evidence. One file that fetches nothing, and that
//! reads whole without its script.

mod breakdown;
mod choice;
mod comparison;
mod data;
mod dependence;
mod evaluation;
mod examples;
mod glossary;
mod index;
mod matrix;
mod notebook;
mod parts;
mod rerun;
mod scores;
mod settings;
mod slider;
mod thresholds;
mod verdict;

pub use comparison::comparison_page;
pub use evaluation::evaluation_page;
pub use index::{index_page, refresh_index};
use maud::{Markup, html};
pub use notebook::notebook_charts;

use super::{
    OutputFile,
    charts::{Gallery, png_files},
};
use crate::{
    assess::{
        results::Results,
        wording::{counted, targets},
    },
    basics::parallel,
};

/// `report.html`, and a PNG of each of its charts.
pub fn page_and_charts(results: &Results) -> Vec<OutputFile> {
    let gallery = Gallery::of(results);
    let (page, mut files) = parallel::join(|| page(results, &gallery), || png_files(results, &gallery));
    files.push(OutputFile { name: "report.html", bytes: page.into_bytes() });
    files
}

fn page(results: &Results, gallery: &Gallery) -> String {
    let sections = [
        ("choice", "Choosing K", choice::section(results, gallery)),
        ("settings", "Hyperparameters", Some(settings::section(results, gallery))),
        ("scores", "How well it predicts", scores::section(results, gallery)),
        ("breakdown", "Where and when it misses", breakdown::section(results, gallery)),
        ("model", "What it depends on", dependence::section(results, gallery)),
        ("examples", "Single predictions", examples::section(results)),
        ("data", "The data", Some(data::section(results))),
        ("run", "Repeating this run", Some(rerun::section(results))),
    ];
    let sections: Vec<_> = sections.into_iter().filter_map(|(id, title, body)| Some((id, title, body?))).collect();
    let body = html! {
        (header(results))
        main {
            (verdict::section(results))
            (verdict::findings(results))
            nav aria-label="The evidence" {
                @for (id, title, _) in &sections { a href={ "#" (id) } { (title) } }
            }
            @for (id, title, body) in &sections {
                section id=(id) { h2 { (title) } (body) }
            }
        }
        footer { "Made by " (results.generator) ". Every number here is in results.json." }
    };
    parts::document(&format!("{}: use K = {}", results.name, results.chosen.k), body)
}

fn header(results: &Results) -> Markup {
    let rows = counted(results.rows.train + results.rows.test, "row");
    html! {
        header {
            p.eyebrow { "K-nearest-neighbours report" }
            h1 { (results.name) }
            p.lede {
                "Predicting " strong { bdi { (targets::names(results)) } }
                @if !results.classes.is_empty() { " (" (counted(results.classes.len(), "class")) ")" }
                " from " (counted(results.features.len(), "feature")) " and " (rows) ". "
                @if results.holds_rows {
                    a #holds-rows href="#run" { "This page shows some rows of the data." }
                } @else {
                    a #holds-no-rows href="#run" { "This page shows no single row of the data, only summaries." }
                }
            }
        }
    }
}
