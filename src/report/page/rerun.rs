//! All that is needed to run the experiment again.

use maud::{Markup, html};

use crate::assess::{
    results::Results,
    wording::{shell_word, toml_string},
};

pub fn section(results: &Results) -> Markup {
    let facts = [
        ("Data", results.data.file.clone()),
        ("Data hash", results.data.hash.clone()),
        ("Seed", results.seed.to_string()),
        ("Version", results.generator.clone()),
    ];
    html! {
        div.card {
            dl.terms { @for (name, value) in facts { div { dt { (name) } dd { code { (value) } } } } }
            @if let Some(command) = command(&results.experiment) {
                p.note { "Save the experiment below as " code { "repeat.toml" } " in the folder that holds the data, and run there:" }
                pre #command { (command) }
            }
            p.note { "The experiment, with its defaults filled in:" }
            pre #experiment { (results.experiment) }
            p.note {
                "The same data, experiment and version give the same report. "
                @if results.holds_rows {
                    "This one shows values from single rows of the data. For a report to share without them, set "
                    code { "report.rows = false" } "."
                } @else {
                    "This one lists no row. It does show the names of columns and classes, counts and means, frequent "
                    "categories, the decision regions, and predictions for the experiment’s own new rows. Under "
                    code { "report.rows = false" } ", extremes, medians and predicted values are rounded, and a category, "
                    "a bin or a decision region needs five rows. They still show about how far the most extreme row "
                    "lies, and a predicted class may be that of a single neighbour."
                }
            }
        }
    }
}

/// The command that runs the experiment in its data's folder; `None` for data in memory. It overrides the paths, as
/// those hold only where the experiment was written.
fn command(experiment: &str) -> Option<String> {
    let keys: toml::Table = experiment.parse().ok()?;
    let data = keys.get("data")?;
    let split = keys.get("split");
    let mut paths = vec![("data.path".to_owned(), data.get("path")?)];
    paths.extend(split.and_then(|split| split.get("path")).map(|path| ("split.path".to_owned(), path)));
    paths.extend(crate::assess::wording::array_paths(&keys));
    let mut command = "ksweep repeat.toml".to_owned();
    let mut names = Vec::new();
    for (key, path) in
        paths.iter().filter_map(|(key, path)| Some((key, path.as_str().filter(|it| !it.contains("://"))?)))
    {
        let name = path.rsplit(['/', '\\']).find(|part| !part.is_empty())?;
        // Two files of one name cannot lie in one folder.
        if name != path && !names.contains(&name) {
            let option = if key == "data.path" {
                format!("--data={name}")
            } else {
                format!("--set={key}={}", toml_string(name))
            };
            command += &format!(" {}", shell_word(&option));
        }
        names.push(name);
    }
    Some(command)
}
