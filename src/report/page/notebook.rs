//! The charts that a notebook shows under the verdict.

use maud::html;

use crate::{assess::results::Results, report::charts::overview};

/// HTML of the validation curve, and of the confusion matrix or the residuals.
pub fn notebook_charts(results: &Results) -> String {
    let figures = html! {
        div style="display:flex;flex-wrap:wrap;gap:1em;margin-top:.8em" {
            @for chart in overview(results) {
                figure style="margin:0;max-width:26em" {
                    figcaption { b { (chart.title) } br; small { (chart.basis) } }
                    (chart.picture.standalone_svg(&chart.alt_text))
                }
            }
        }
    };
    figures.into_string()
}
