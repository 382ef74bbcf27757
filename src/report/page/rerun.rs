//! All that is needed to run the experiment again.

use maud::{Markup, html};

use crate::results::Results;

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
            details open {
                summary { "The experiment, with its defaults filled in" }
                pre { (results.experiment) }
            }
            p.note {
                "The same data, experiment and version give the same report. "
                @if results.holds_rows {
                    "This one shows values from single rows of the data. For a report to share without them, set "
                    code { "report.rows = false" } "."
                } @else {
                    "This one lists no row. It does show the names of columns and classes, counts and means, common "
                    "categories, the decision regions, and answers to the experiment’s own new rows. Under "
                    code { "report.rows = false" } ", extremes, medians and predicted values are rounded, and a category "
                    "or a band needs five rows. They still show about how far the most extreme row lies, and a "
                    "predicted class may be that of a single neighbour."
                }
            }
        }
    }
}
