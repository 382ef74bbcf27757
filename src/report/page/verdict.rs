//! The top of the page: what to use, what to expect, and what to beware of.

use maud::{Markup, html};

use crate::{
    results::{Code, Results},
    sample::Task,
    settings::Rule,
    wording::{
        Notation, capitalised, count, counted, meaning, name,
        settings::{Words, placed},
        verdict,
    },
};

pub fn section(results: &Results) -> Markup {
    let facts = [
        ("Other K", verdict::good_range(results)),
        ("Features", verdict::selection(results)),
        ("Other models", verdict::standing(results)),
        ("Wide search", verdict::search_gain(results)),
    ];
    html! {
        section #verdict aria-label="The verdict" {
            div.answers { (what_to_use(results)) (what_to_expect(results)) }
            dl.facts {
                @if let Some(test_score_warning) = verdict::test_score_warning(results) { div { dt.missed { "Caution" } dd { (test_score_warning) } } }
                @for (label, text) in facts {
                    @if let Some(text) = text { div { dt { (label) } dd { (text) } } }
                }
                @for requirement in &results.requirements {
                    div {
                        @if requirement.met { dt.met { "✓ Required" } } @else { dt.missed { "✗ Missed" } }
                        dd { (verdict::requirement(requirement, results)) }
                    }
                }
                div {
                    @if results.findings.is_empty() {
                        dt { "Findings" } dd { "No warning was raised about the data or the search." }
                    } @else {
                        dt.missed { "Findings" }
                        dd { "Read the " a href="#findings" { (counted(results.findings.len(), "finding")) " below" } " before you rely on this." }
                    }
                }
            }
        }
    }
}

fn what_to_use(results: &Results) -> Markup {
    let k = results.chosen.k;
    let how = match (k, results.task) {
        (1, _) => "A new row gets the answer of the one training row that is most like it.".to_owned(),
        (_, Task::Classification) => {
            format!("A new row is classed by a vote of the {} training rows most like it.", count(k))
        }
        (_, Task::Regression) => {
            format!("A new row’s value is worked out from the {} training rows most like it.", count(k))
        }
    };
    let words = Words::of(&results.chosen);
    html! {
        div {
            h2 { span.eyebrow { "Use " } span.big #chosen-k { "K = " (k) } }
            ul.chips { @for (key, _) in &words.0 { li { (words.phrase_of(&[key])) } } }
            p.note {
                (how)
                @if results.candidates.len() == 1 { " No other K was tried." }
                @else if results.method.rule == Rule::OneSe { " This is the largest K within one standard error of the best." }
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
                    None => "on new rows; too few were held out for an interval",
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
                        @for (place, line) in finding.fix.iter().flat_map(|fix| fix.lines()).map(placed) {
                            p.note { "In the experiment, " (place) }
                            pre { (line) }
                        }
                    }
                }
            }
        }
    }
}

fn headline(code: Code) -> &'static str {
    match code {
        Code::TargetLeak => "Possible target leakage",
        Code::DuplicateRows => "Duplicate rows leak across a split",
        Code::RepeatedId => "Rows with one identifier leak across a split",
        Code::TargetOutlier => "Some targets lie far from all others",
        Code::IdColumn => "A feature looks like an identifier",
        Code::NoBetterThanBaseline => "Not clearly better than guessing",
        Code::DominantFeature => "One feature dominates the distance",
        Code::HighDimension => "Too many features to tell near from far",
        Code::Imbalance => "The classes are imbalanced",
        Code::RareClass => "Some classes have very few rows",
        Code::KAtEdge => "The best K may lie beyond those tried",
        Code::ManyTies => "Many rows are equally near",
        Code::DroppedRows => "Some rows were left out",
        Code::DroppedColumns => "Some columns were left out",
    }
}
