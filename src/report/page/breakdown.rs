//! Where and when the chosen model misses.

use maud::{Markup, html};

use super::parts::card;
use crate::{
    assess::{results::Results, wording::breakdown::sentences},
    report::charts::Gallery,
};

pub fn section(results: &Results, gallery: &Gallery) -> Option<Markup> {
    results.breakdown.as_ref()?;
    let sentences = sentences(results);
    Some(html! {
        p.intro {
            "Each row here was predicted by a model that had not seen it."
            @if sentences.is_empty() { " No period, area or category has clearly larger errors than the rest, or a clear bias of its own." }
        }
        @if !sentences.is_empty() {
            div.card #segments { h3 { "What stands out" } @for sentence in &sentences { p { (sentence) } } }
        }
        div.cards {
            @for chart in ["error-by-period", "bias-by-period", "error-map", "bias-map"] { (card(gallery.get(chart))) }
        }
    })
}
