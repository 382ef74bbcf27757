//! The page that compares several experiments.

use std::path::Path;

use maud::{Markup, html};

use super::parts::{card, document, scroller};
use crate::{
    report::charts::{FULL, Figure, estimates},
    results::Results,
    wording::{Notation, capitalised, count, counted, name, settings::Words, verdict},
};

/// The page that compares these runs, whose folders lie beside it.
pub fn index_page(runs: &[(&Path, &Results)]) -> String {
    // Only scores of one target by one metric can share an axis.
    let mut groups: Vec<Vec<&Results>> = Vec::new();
    for &(_, results) in runs {
        let key = (&results.target, results.metric());
        match groups.iter_mut().find(|group| (&group[0].target, group[0].metric()) == key) {
            Some(group) => group.push(results),
            None => groups.push(vec![results]),
        }
    }
    let table = html! {
        table {
            thead { tr { @for name in ["Experiment", "Use", "Expect", "Other models", "Findings"] { th.text scope="col" { (name) } } } }
            tbody { @for (folder, results) in runs { (row(folder, results)) } }
        }
    };
    let title = format!("{} compared", counted(runs.len(), "experiment"));
    let body = html! {
        header { p.eyebrow { "K-nearest-neighbours reports" } h1 { (title) } }
        main {
            section #experiments { h2 { "The verdicts" } div.card { (scroller("The experiments", table)) } }
            @for group in &groups { (card(Figure::new(FULL, &|width| estimates(group, width)).as_ref())) }
        }

    };
    document(&title, body)
}

fn row(folder: &Path, results: &Results) -> Markup {
    let codes: Vec<_> = results.findings.iter().map(|finding| finding.code.to_string()).collect();
    html! {
        tr {
            th.text scope="row" {
                a href=(link(folder)) { (results.name) }
                small { bdi { (results.target) } ", from " (count(results.rows.train + results.rows.test)) " rows" }
            }
            td.text { strong { "K = " (results.chosen.k) } small { (Words::chosen(results).phrase()) } }
            td.text {
                @if let Some(estimate) = &results.estimate {
                    strong { (Notation::of(estimate.metric, results).write(estimate.value)) } " " (name(estimate.metric))
                    @if let Some(ends) = verdict::interval(estimate, results) { small { (ends) } }
                } @else { "Unknown" }
                @if results.requirements.iter().any(|requirement| !requirement.met) { small.missed { "A requirement is missed" } }
            }
            td.text { @for clause in verdict::standings(results) { small { (capitalised(&clause)) } } }
            td.text { small { @if codes.is_empty() { "None" } @else { (codes.join(", ")) } } }
        }
    }
}

fn link(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().as_encoded_bytes().iter().map(|&byte| match byte {
        b'-' | b'_' | b'.' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    });
    format!("{}/report.html", name.collect::<String>())
}
