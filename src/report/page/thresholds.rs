//! The cases that each threshold catches, and the false alarms that it raises.

use maud::{Markup, html};

use super::parts::table;
use crate::assess::{
    results::Results,
    wording::{
        count,
        thresholds::{self, cheapest, search_table, worth_showing},
        toml_string,
        verdict::held_out_rows,
    },
};

pub fn card(results: &Results) -> Option<Markup> {
    let (diagnostics, shown) = results.diagnostics.as_ref().zip(worth_showing(results))?;
    let class = &results.classes[shown.class];
    Some(html! {
        div.card #thresholds {
            h3 { "Which threshold?" }
            p.basis {
                "Of " (held_out_rows(diagnostics.rows, diagnostics.source)) ", " (count(shown.rows[0])) " are “" bdi { (class) }
                "”. A row is flagged once its probability reaches the threshold."
            }
            (table("Cases caught at each threshold", &thresholds::table(results, shown)))
            p.note {
                "A threshold that is picked here will look a little better than it does on new rows. "
                "To get the counts of any line, put its threshold in this table, and replace the experiment’s own with it:"
            }
            pre #threshold-lines { (search_table(results, cheapest(shown)?.threshold)) }
            @if results.positive.is_none() {
                p.note { "And under [data]:" }
                pre #positive-line { "positive = " (toml_string(class)) }
            }
        }
    })
}
