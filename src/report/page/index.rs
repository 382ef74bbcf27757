//! The page that compares several experiments.

use std::{fs, path::Path};

use maud::{Markup, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::{
    parts::{card, document, facts},
    verdict::headline,
};
use crate::{
    Result,
    assess::{
        results::Results,
        wording::{Fact, counted, verdict::summary},
    },
    report::{
        RESULTS_FILE,
        charts::{FULL, Figure, estimates},
        check_index,
        ranking::{Ranking, rankings},
        write_index,
    },
};

/// The page that compares these runs, whose folders lie beside it.
pub fn index_page(runs: &[(&Path, &Results)]) -> String {
    let all: Vec<_> = runs.iter().map(|run| run.1).collect();
    let chart = |ranking: &Ranking| Figure::new(FULL, &|width| estimates(ranking, width));
    let title = format!("{} compared", counted(runs.len(), "experiment"));
    let body = html! {
        header { p.eyebrow { "K-nearest-neighbours reports" } h1 { (title) } }
        main {
            @for ranking in rankings(&all) { (card(chart(&ranking).as_ref())) }
            section #experiments { h2 { "The verdicts" } @for (folder, results) in runs { (verdict(folder, results)) } }
        }
    };
    document(&title, body)
}

/// Renews the index beside this folder from the results that are there now, if it lists the folder.
pub fn refresh_index(folder: &Path) -> Result<()> {
    let folder = std::path::absolute(folder).unwrap_or_default();
    let Some(parent) = folder.parent() else { return Ok(()) };
    let page = check_index(parent).ok().and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default();
    let place = |folder: &Path| page.find(&format!("href=\"{}/", link(folder)));
    if place(&folder).is_none() {
        return Ok(());
    }
    let listed = fs::read_dir(parent).into_iter().flatten().flatten().filter_map(|entry| {
        let folder = entry.path();
        let place = place(&entry.path())?;
        let results = Results::from_json(&fs::read_to_string(folder.join(RESULTS_FILE)).ok()?).ok()?;
        Some((place, folder, results))
    });
    let mut listed: Vec<_> = listed.collect();
    listed.sort_by_key(|run| run.0);
    let runs: Vec<_> = listed.iter().map(|(_, folder, results)| (folder.as_path(), results)).collect();
    write_index(parent, &index_page(&runs)).map(drop)
}

fn verdict(folder: &Path, results: &Results) -> Markup {
    let findings = results.findings.iter().map(|it| format!("{} ({}).", headline(it.code), it.code));
    let findings = findings.map(|text| Fact { label: "Finding", text, is_warning: true });
    // `--scores-only` neither hashes the data nor writes a page.
    let file = if results.data.hash.is_empty() { RESULTS_FILE } else { "report.html" };
    html! {
        div.card {
            h3 { a href={ (link(folder)) "/" (file) } { (results.name) } }
            p.basis { bdi { (results.target) } ", from " (counted(results.rows.train + results.rows.test, "row")) ", with seed " (results.seed) }
            dl.facts { (facts(summary(results).into_iter().chain(findings))) }
        }
    }
}

fn link(folder: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    percent_encode(folder.file_name().unwrap_or_default().as_encoded_bytes(), ESCAPED).to_string()
}
