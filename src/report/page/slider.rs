//! The slider over K. The page holds the chosen K's figures; the script only swaps in others, ready formatted.

use maud::{Markup, PreEscaped, html};
use serde_json::{Value, json};

use super::{matrix, parts::picture};
use crate::{
    assess::{
        results::{Results, Slider, SliderStep},
        wording::{capitalised, classes::ConfusionMatrix, counted, name, written_score},
    },
    report::charts::{FULL, Figure, residuals_by_k},
};

pub fn panel(results: &Results) -> Option<Markup> {
    let slider = results.slider.as_ref().filter(|slider| slider.steps.len() > 1)?;
    let place = slider.steps.iter().position(|step| step.k == results.chosen.k)?;
    let chosen = &slider.steps[place];
    let steps: Vec<_> = slider.steps.iter().map(|step| step_json(results, slider, step)).collect();
    let sample = if results.curve.as_ref()?.sampled { "a sample of " } else { "" };
    let repeat = if results.method.repeats > 1 { ", in the first repeat" } else { "" };
    Some(html! {
        div #explorer {
            div.slide {
                h3 { label for="k-slider" { "At K = " output #k-shown for="k-slider" { (chosen.k) } } }
                input #k-slider type="range" min="0" max=(steps.len() - 1) value=(place) autocomplete="off" hidden;
            }
            p.basis { "Out-of-fold predictions for " (sample) (counted(slider.rows, "training row")) (repeat) }
            div.explored {
                dl.tiles #k-metrics {
                    @for &metric in &results.metrics {
                        div { dt { (capitalised(&name(metric))) } dd data-metric=(metric.to_string()) { (written_score(&chosen.metrics, metric, results)) } }
                    }
                }
                @if let Some(errors) = Figure::new(FULL, &|width| residuals_by_k(results, width)) {
                    div.errors { (picture(&errors)) p.note { (errors.chart.caption) } }
                } @else if !chosen.confusion.is_empty() {
                    (matrix::table("k-matrix", "Out-of-fold confusion matrix at this K", &confusion(results, slider, chosen)))
                    @if chosen.confusion.len() > slider.classes.len() {
                        p.note { "The " (slider.classes.len()) " most frequent classes; the grey cell holds the others, right or wrong." }
                    }
                }
            }
            script #k-steps type="application/json" { (PreEscaped(json!(steps).to_string().replace('<', "\\u003c"))) }
        }
    })
}

fn confusion<'a>(results: &'a Results, slider: &Slider, step: &'a SliderStep) -> ConfusionMatrix<'a> {
    let class =
        |i| slider.classes.get(i).map_or((i, 0, "(others)"), |&class: &usize| (i, class + 1, &results.classes[class]));
    let classes = (0..step.confusion.len()).map(class).collect();
    ConfusionMatrix { classes, counts: &step.confusion, fractions: &step.confusion_shares }
}

fn step_json(results: &Results, slider: &Slider, step: &SliderStep) -> Value {
    let side = step.confusion.len();
    let matrix = confusion(results, slider, step);
    let cells =
        (0..side * side).map(|i| matrix::cell(&matrix, i / side, i % side).map_or(json!(0), |cell| json!(cell)));
    let scores = results.metrics.iter().map(|&metric| written_score(&step.metrics, metric, results));
    json!({ "k": step.k, "scores": scores.collect::<Vec<_>>(), "cells": cells.collect::<Vec<_>>() })
}
