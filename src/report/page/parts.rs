//! The pieces that every page is built from. maud escapes all text that goes into them.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::{
    assess::wording::{Fact, TextTable, truncated},
    basics::printable,
    report::{
        charts::{Chart, Figure},
        drawing::theme,
        folder::MARK,
    },
};

/// Whatever its text holds, the browser lets the page fetch nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// A whole page, with control characters spelled out.
pub fn document(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="generator" content=(MARK);
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) }
                link rel="icon" href="data:,";
                style { (PreEscaped(theme::css())) (PreEscaped(include_str!("page.css"))) }
            }
            body { (body) script { (PreEscaped(include_str!("page.js"))) } }
        }
    };
    page.into_string().lines().flat_map(|line| [printable(line), "\n".into()]).collect()
}

/// A chart under its title, with how to read it.
pub fn figure(figure: &Figure) -> Markup {
    captioned(&figure.chart, picture(figure))
}

/// Something that stands in for a chart's picture, between its title and its caption.
pub fn captioned(chart: &Chart, content: Markup) -> Markup {
    html! { figure { h3 { (chart.title) } p.basis { (chart.basis) } (content) figcaption { (chart.caption) } } }
}

/// A chart's picture alone.
pub fn picture(Figure { chart, for_phones }: &Figure) -> Markup {
    html! {
        @if let Some(narrow) = for_phones {
            (chart.picture.svg("chart wide", &chart.alt_text))
            (narrow.svg("chart narrow", &chart.alt_text))
        } @else {
            (chart.picture.svg("chart", &chart.alt_text))
        }
    }
}

/// A card that holds a chart, if there is one.
pub fn card(shown: Option<&Figure>) -> Markup {
    html! { @if let Some(shown) = shown { div.card { (figure(shown)) } } }
}

/// The labelled lines of a verdict, for a `dl.facts`.
pub fn facts(facts: impl IntoIterator<Item = Fact>) -> Markup {
    html! { @for fact in facts { div { dt.warning[fact.is_warning] { (fact.label) } dd { (fact.text) } } } }
}

/// Lets a wide table scroll by itself, with the keyboard too, so that the page never has to. Paper cannot scroll, so
/// there its font shrinks until so many `letters` fit across.
pub fn scroller(label: &str, letters: usize, table: Markup) -> Markup {
    html! { div.scroll tabindex="0" role="group" aria-label=(label) style={ "--letters:" (letters) } { (table) } }
}

/// A table, which `label` names for screen readers.
pub fn table(label: &str, table: &TextTable) -> Markup {
    let is_text = table.text_columns();
    let header = &table.rows[0];
    let rows = &table.rows[1..];
    // Text can break anywhere, but a number only at its spaces.
    let letters = |column: usize| {
        let words = rows.iter().flat_map(|row| row[column].split(' ')).map(|word| word.chars().count());
        2 + words.max().unwrap_or(0).clamp(6, if is_text[column] { 12 } else { usize::MAX })
    };
    let content = html! {
        table {
            thead { tr { @for (name, &is_text) in header.iter().zip(&is_text) { th.text[is_text] scope="col" { (truncated(name)) } } } }
            tbody {
                @for (i, row) in rows.iter().enumerate() {
                    @let class = if table.highlighted == Some(i) { Some("chosen") } else { (i + table.totals >= rows.len()).then_some("total") };
                    tr class=[class] {
                        th.text scope="row" { span { (truncated(&row[0])) } }
                        @for (cell, &is_text) in row.iter().zip(&is_text).skip(1) {
                            @if is_text { td.text { span { (truncated(cell)) } } } @else { td { (cell) } }
                        }
                    }
                }
            }
        }
    };
    scroller(label, (0..header.len()).map(letters).sum(), content)
}
