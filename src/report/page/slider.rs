//! The slider over K. The page holds the chosen K's figures; the script only swaps in others, ready formatted.

use maud::{Markup, PreEscaped, html};
use serde_json::{Value, json};

use super::parts::{picture, scroller};
use crate::{
    report::{
        charts::{FULL, Figure, residuals_by_k, shade},
        drawing::TextStyle,
    },
    results::{Results, Slider, SliderStep},
    wording::{Notation, capitalised, count, counted, name, rough_percent},
};

/// With more classes than this, cells have room for a count alone.
const ROOMY: usize = 8;

pub fn panel(results: &Results) -> Option<Markup> {
    let slider = results.slider.as_ref().filter(|slider| slider.steps.len() > 1)?;
    let place = slider.steps.iter().position(|step| step.k == results.chosen.k)?;
    let chosen = &slider.steps[place];
    let steps: Vec<_> = slider.steps.iter().map(|step| step_json(results, step)).collect();
    let sample = if results.curve.as_ref()?.sampled { "a sample of " } else { "" };
    let repeat = if results.method.repeats > 1 { ", in the first repeat" } else { "" };
    Some(html! {
        div #explorer {
            div.slide {
                h3 { label for="k-slider" { "At K = " output #k-shown for="k-slider" { (chosen.k) } } }
                input #k-slider type="range" min="0" max=(steps.len() - 1) value=(place) autocomplete="off" hidden;
            }
            p.basis { "Cross-validated predictions for " (sample) (counted(slider.rows, "training row")) (repeat) }
            div.explored {
                dl.tiles #k-metrics {
                    @for (&metric, value) in results.metrics.iter().zip(scores(results, chosen)) {
                        div { dt { (capitalised(&name(metric))) } dd data-metric=(metric.to_string()) { (value) } }
                    }
                }
                @if let Some(errors) = Figure::new(FULL, &|width| residuals_by_k(results, width)) {
                    div.errors { (picture(&errors)) p.note { (errors.chart.caption) } }
                } @else {
                    (matrix(results, slider, chosen))
                }
            }
            script #k-steps type="application/json" { (PreEscaped(json!(steps).to_string().replace('<', "\\u003c"))) }
        }
    })
}

fn scores(results: &Results, step: &SliderStep) -> Vec<String> {
    let score = |&metric| Notation::of(metric, results).write(step.metrics.get(&metric).copied().flatten());
    results.metrics.iter().map(score).collect()
}

/// A cell's count, its share of its row, and how deep its colour is, from 0 to 100; `None` if it is empty.
fn cell(step: &SliderStep, actual: usize, predicted: usize) -> Option<(String, String, u8)> {
    let (rows, share) = (step.confusion[actual][predicted], step.confusion_shares[actual][predicted]);
    (rows > 0).then(|| (count(rows), rough_percent(share), (100.0 * shade(share)) as u8))
}

fn step_json(results: &Results, step: &SliderStep) -> Value {
    let side = step.confusion.len();
    let cells = (0..side * side).map(|i| cell(step, i / side, i % side).map_or(json!(0), |cell| json!(cell)));
    json!({ "k": step.k, "scores": scores(results, step), "cells": cells.collect::<Vec<_>>() })
}

fn matrix(results: &Results, slider: &Slider, step: &SliderStep) -> Markup {
    let side = step.confusion.len();
    let names: Vec<_> = (0..side)
        .map(|i| slider.classes.get(i).map_or("(others)", |&class| &results.classes[class]).to_owned())
        .collect();
    let short = TextStyle::PLAIN.fit_all(&names, 140.0);
    let is_turned = short.iter().any(|name| name.chars().count() > if side > ROOMY { 2 } else { 60 / side });
    let table = html! {
        table.matrix.dense[side > ROOMY].turned[is_turned] #k-matrix {
            thead {
                tr {
                    td.corner { "Predicted\u{a0}→ True\u{a0}↓" }
                    @for (name, short) in names.iter().zip(&short) { th scope="col" { span title=(name) { (short) } } }
                }
            }
            tbody {
                @for (actual, name) in names.iter().enumerate() {
                    tr {
                        th scope="row" { span title=(name) { (short[actual]) } }
                        @for predicted in 0..side {
                            @let (rows, share, depth) = cell(step, actual, predicted).unwrap_or_default();
                            // The other classes' own cell holds their mistakes among themselves too.
                            @let kind = if actual != predicted { "wrong" } else if actual < slider.classes.len() { "right" } else { "mixed" };
                            td class=(kind) style={ "--depth:" (depth) "%" } { b { (rows) } small { (share) } }
                        }
                    }
                }
            }
        }
    };
    html! {
        (scroller("Cross-validated confusion matrix at this K", table))
        @if side > slider.classes.len() {
            p.note { "The " (slider.classes.len()) " commonest classes; the grey cell holds the others, right or wrong." }
        }
    }
}
