//! What the model depends on: its features, its rows, and its decision regions.

use maud::{Markup, html};

use super::parts::{card, figure};
use crate::{
    assess::{
        results::{Plane, Results},
        wording::learned::sentences,
    },
    report::charts::Gallery,
};

pub fn section(results: &Results, gallery: &Gallery) -> Option<Markup> {
    let charts = ["importance", "learning-curve"].map(|chart| gallery.get(chart));
    let regions = regions(results, gallery);
    let learned = sentences(results);
    (!learned.is_empty() || charts.iter().any(Option::is_some) || regions.is_some()).then(|| {
        html! {
            @if !learned.is_empty() {
                div.card #learned { h3 { "What was learned" } p { (learned.join(" ")) } }
                div.cards { @for rank in 1..=4 { (card(gallery.get(&format!("effect-{rank}")))) } }
            }
            div.cards { @for chart in charts { (card(chart)) } }
            @if let Some(regions) = regions { (regions) }
        }
    })
}

fn regions(results: &Results, gallery: &Gallery) -> Option<Markup> {
    let regions = results.regions.as_ref()?;
    let maps = ["regions-small-k", "regions-chosen-k", "regions-large-k"].map(|map| gallery.get(map));
    Some(html! {
        div.card #regions {
            h3 { "Decision regions" }
            p.basis { (maps.iter().flatten().next()?.chart.basis) }
            div.maps { @for map in maps.into_iter().flatten() { (figure(map)) } }
            p.note {
                "The background is the class that a new row would get at that spot"
                @if regions.points.is_empty() { ". " } @else { ", and the markers are training rows. " }
                @if regions.plane == Plane::PrincipalAxes { "The axes are the first two principal components of the numeric features. " }
                @if results.features.len() > 2 { "These maps come from models that see only these two axes, so they illustrate the effect of K and are not the full model." }
            }
        }
    })
}
