//! The pieces that every page is built from. maud escapes all text that goes into them.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::{
    basics::printable,
    report::{
        charts::{Figure, HALF},
        drawing::{svg, theme_css},
        folder::MARK,
    },
    wording::names::cut,
};

/// Whatever its text holds, the browser lets the page fetch nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// The most letters in a cell of a table.
const LONGEST_CELL: f64 = 200.0;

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
                style { (PreEscaped(theme_css())) (PreEscaped(include_str!("page.css"))) }
            }
            body { (body) script { (PreEscaped(include_str!("page.js"))) } }
        }
    };
    page.into_string().lines().flat_map(|line| [printable(line), "\n".into()]).collect()
}

/// A chart under its title, with how to read it.
pub fn figure(figure: &Figure) -> Markup {
    let chart = &figure.chart;
    html! {
        figure {
            h3 { (chart.title) }
            @if !chart.basis.is_empty() { p.basis { (chart.basis) } }
            (picture(figure))
            figcaption { (chart.caption) }
        }
    }
}

/// A chart's picture alone.
pub fn picture(Figure { chart, for_phones }: &Figure) -> Markup {
    html! {
        @if let Some(narrow) = for_phones {
            (svg(&chart.scene, "chart wide", &chart.alt_text))
            (svg(narrow, "chart narrow", &chart.alt_text))
        } @else if chart.scene.width > HALF {
            (scroller(&chart.title, svg(&chart.scene, "chart large", &chart.alt_text)))
        } @else {
            (svg(&chart.scene, "chart", &chart.alt_text))
        }
    }
}

/// A card that holds a chart, if there is one.
pub fn card(shown: Option<&Figure>) -> Markup {
    html! { @if let Some(shown) = shown { div.card { (figure(shown)) } } }
}

/// Lets something wide scroll by itself, with the keyboard too, so that the page never has to.
pub fn scroller(label: &str, content: Markup) -> Markup {
    html! { div.scroll tabindex="0" role="group" aria-label=(label) { (content) } }
}

/// A table in the making.
pub struct Table {
    header: Vec<String>,
    /// Whether each column holds text, which is aligned left, or numbers.
    is_text: Vec<bool>,
    rows: Vec<Markup>,
}

impl Table {
    /// One whose first `left` columns hold text.
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>, left: usize) -> Self {
        let header: Vec<String> = header.into_iter().map(Into::into).collect();
        Self { is_text: (0..header.len()).map(|column| column < left).collect(), header, rows: Vec::new() }
    }

    /// Aligns one more column left.
    pub fn with_text(mut self, column: usize) -> Self {
        self.is_text[column] = true;
        self
    }

    /// Adds a row, which its first cell names. `class` styles it, unless it is empty.
    pub fn row(&mut self, class: &str, cells: impl IntoIterator<Item = String>) {
        self.rows.push(html! {
            tr class=[Some(class).filter(|class| !class.is_empty())] {
                @for (column, cell) in cells.into_iter().map(|cell| cut(&cell, LONGEST_CELL, &|_| 1.0)).enumerate() {
                    @if column == 0 { th.text scope="row" { (cell) } } @else { td.text[self.is_text[column]] { (cell) } }
                }
            }
        });
    }

    /// The table, which `label` names for screen readers.
    pub fn finish(self, label: &str) -> Markup {
        let header = self.header.iter().zip(self.is_text);
        let table = html! {
            table {
                thead { tr { @for (name, is_text) in header { th.text[is_text] scope="col" { (name) } } } }
                tbody { @for row in self.rows { (row) } }
            }
        };
        scroller(label, table)
    }
}
