//! The top of the page: what to use, what to expect, and what to beware of.

use maud::{Markup, html};

use super::parts::facts;
use crate::assess::{
    results::{Code, Results},
    wording::{Notation, capitalised, counted, meaning, name, settings::Hyperparameters, verdict, ways_to_apply},
};

pub fn section(results: &Results) -> Markup {
    html! {
        section #verdict aria-label="The verdict" {
            div.answers { (what_to_use(results)) (what_to_expect(results)) }
            dl.facts {
                (facts(verdict::details(results)))
                div {
                    @if results.findings.is_empty() {
                        dt { "Findings" } dd { "No warning was raised about the data or the search." }
                    } @else {
                        dt.warning { "Findings" }
                        dd { "Read the " a href="#findings" { (counted(results.findings.len(), "finding")) " below" } " before you rely on this." }
                    }
                }
            }
        }
    }
}

fn what_to_use(results: &Results) -> Markup {
    let k = results.chosen.k;
    let hyperparameters = Hyperparameters::chosen(results);
    html! {
        div {
            h2 { span.eyebrow { "Use " } span.big #chosen-k { "K = " (k) } }
            ul.chips { @for (key, _) in &hyperparameters.0 { li { (hyperparameters.phrase_of(&[key])) } } }
            p.note {
                "A new row is predicted from its " (counted(k, "nearest neighbour")) " among the training rows."
                @if results.candidates.len() == 1 { " No other K was tried." }
            }
        }
    }
}

fn what_to_expect(results: &Results) -> Markup {
    let Some(estimate) = &results.estimate else {
        return html! { div { h2 { span.eyebrow { "Expect " } span.big { "Unknown" } } p.note { (verdict::no_estimate(results)) } } };
    };
    let metric = name(estimate.metric);
    html! {
        div {
            h2 {
                span.eyebrow { "Expect " }
                span.big #estimate { (Notation::of(estimate.metric, results).write(estimate.value)) }
                " " span.unit { (metric) }
            }
            p.interval {
                @match verdict::interval(estimate, results) {
                    Some(ends) => { "on new rows; 95% confidence interval " strong #interval { (ends) } }
                    None => "on new rows; too few were held out for a confidence interval",
                }
            }
            p.note { (capitalised(&metric)) " is " (meaning(estimate.metric, results)) ". " (verdict::basis(estimate)) }
        }
    }
}

pub fn findings(results: &Results) -> Markup {
    html! {
        @if !results.findings.is_empty() {
            section #findings {
                h2 { "Findings" }
                @for finding in &results.findings {
                    div.card.finding {
                        h3 { (headline(finding.code)) " " code { (finding.code.to_string()) } }
                        p { (finding.message) " " (finding.advice) }
                        @for (place, line) in finding.fix.iter().flat_map(|fix| ways_to_apply(fix)) {
                            p.note { (place) }
                            pre { (line) }
                        }
                    }
                }
            }
        }
    }
}

pub fn headline(code: Code) -> &'static str {
    match code {
        Code::MissingCode => "A value that may stand for missing",
        Code::BiasedMean => "Biased predictions",
        Code::TargetLeak => "Possible target leakage",
        Code::DuplicateRows => "Duplicate rows leak across a split",
        Code::RepeatedId => "Rows with one identifier leak across a split",
        Code::DependentRows => "Rows that are close in time or in the file are alike",
        Code::FewGroups => "Few groups or periods",
        Code::TargetOutlier => "The target has extreme outliers",
        Code::IdColumn => "A feature looks like an identifier",
        Code::NoBetterThanBaseline => "Not significantly better than a trivial baseline",
        Code::DominantFeature => "One feature dominates the distance",
        Code::HighDimension => "Too many dimensions for distances to be informative",
        Code::Imbalance => "The classes are imbalanced",
        Code::RareClass => "Some classes have very few rows",
        Code::KAtEdge => "The best K may lie beyond those tried",
        Code::ManyTies => "Many rows tie at the K-th distance",
        Code::DroppedRows => "Some rows or checks were skipped",
        Code::DroppedColumns => "Some columns were left out",
    }
}
