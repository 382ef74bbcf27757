//! The data in summary.

use maud::{Markup, html};

use super::parts::{Table, card};
use crate::{
    report::charts::{Figure, HALF, target},
    results::{Feature, FeatureKind, Results},
    wording::{amount_among, count, counted, percent, rough_percent, unmark_if_small, verdict::validation},
};

/// The most features or columns in a table.
const LISTED: usize = 60;
/// The most classes in one.
const CLASSES: usize = 10;

pub fn section(results: &Results) -> Markup {
    let left_out = &results.data.left_out;
    let mut unused = Table::new(["Column", "Why"], 2);
    left_out.iter().take(200).for_each(|column| unused.row("", [column.column.clone(), column.reason.clone()]));
    html! {
        div.cards { (rows(results)) (classes(results)) (card(Figure::new(HALF, &|width| target(results, width)).as_ref())) }
        div.card {
            h3 { "Features" }
            (numbers(results))
            (categories(results))
            (others(results))
            @if !left_out.is_empty() {
                details { summary { (counted(left_out.len(), "column")) " left out" } (unused.finish("Columns left out")) }
            }
        }
    }
}

fn rows(results: &Results) -> Markup {
    let (rows, method) = (results.rows, &results.method);
    let parts = [("Read", rows.read), ("Dropped", rows.dropped), ("Training", rows.train), ("Test", rows.test)];
    html! {
        div.card {
            h3 { "Rows" }
            dl.tiles { @for (name, rows) in parts { div { dt { (name) } dd { (count(rows)) } } } }
            p.note {
                @if let Some(validation) = validation(results) { "Candidates were cross-validated on " (validation) ". " }
                @if let Some(group) = &method.group { "Rows with the same “" bdi { (group) } "” always stayed on one side. " }
                @if method.copies_together { "Copies of a row always stayed on one side. " }
                @if let Some(time) = &method.time { "Rows were only predicted from earlier ones, by “" bdi { (time) } "”. " }
                @if results.held_out().is_some() { "Scaling and imputation were always learned without the rows being predicted. " }
                "The final model learns from all rows."
            }
        }
    }
}

fn classes(results: &Results) -> Markup {
    let mut classes: Vec<_> = results.data.classes.iter().collect();
    if classes.len() > CLASSES {
        classes.sort_by_key(|class| std::cmp::Reverse(class.rows));
        classes.drain(CLASSES / 2..classes.len() - CLASSES / 2);
    }
    let mut table = Table::new([&results.target, "Rows", "Share"], 1);
    classes.iter().for_each(|class| table.row("", [class.value.clone(), count(class.rows), percent(class.share)]));
    html! {
        @if !classes.is_empty() {
            div.card {
                h3 { "Classes" }
                @if classes.len() < results.classes.len() {
                    p.basis { "The commonest and the rarest of " (count(results.classes.len())) }
                }
                (table.finish("Rows in each class"))
            }
        }
    }
}

/// The features of one kind, in a table with these columns after the name and the missing values. Dates go with vectors.
fn features(results: &Results, kind: FeatureKind, mut table: Table, cells: &dyn Fn(&Feature) -> Vec<String>) -> Markup {
    let kind_of = |feature: &Feature| if feature.description.is_some() { FeatureKind::Vector } else { feature.kind };
    let all: Vec<_> = results.features.iter().filter(|feature| kind_of(feature) == kind).collect();
    let (label, plural) = match kind {
        FeatureKind::Number => ("Number features", "numbers"),
        FeatureKind::Category => ("Category features", "categories"),
        FeatureKind::Vector => ("Other features", "vectors or dates"),
    };
    for feature in all.iter().take(LISTED) {
        table.row("", [feature.name.clone(), count(feature.missing)].into_iter().chain(cells(feature)));
    }
    let table = table.finish(label);
    html! {
        @if all.len() > 20 {
            details {
                summary { (counted(all.len(), "feature")) " that are " (plural) }
                (table)
                @if all.len() > LISTED { p.note { "These are the first " (LISTED) "; results.json has them all." } }
            }
        } @else if !all.is_empty() { (table) }
    }
}

fn numbers(results: &Results) -> Markup {
    let table = Table::new(["Number", "Missing", "Mean", "Std. dev.", "Smallest", "Median", "Largest"], 1);
    features(results, FeatureKind::Number, table, &|feature| {
        let spread = feature.spread.map_or([None; 4], |s| [s.sd, s.min, s.median, s.max].map(Some));
        let shown = |value: Option<f64>| {
            value.map_or("–".to_owned(), |value| {
                amount_among(value, &feature.unit, feature.spread.map(|spread| spread.sd))
            })
        };
        let mut cells: Vec<_> = [feature.mean].into_iter().chain(spread).map(shown).collect();
        unmark_if_small(&mut cells);
        cells
    })
}

fn others(results: &Results) -> Markup {
    let table = Table::new(["Feature", "Missing", "Kind"], 1).with_text(2);
    features(results, FeatureKind::Vector, table, &|feature| Vec::from_iter(feature.description.clone()))
}

fn categories(results: &Results) -> Markup {
    let table = Table::new(["Category", "Missing", "Values", "Commonest"], 1).with_text(3);
    features(results, FeatureKind::Category, table, &|feature| {
        let commonest =
            feature.commonest.iter().map(|common| format!("{} ({})", common.value, rough_percent(common.share)));
        vec![count(feature.categories.unwrap_or(0)), commonest.collect::<Vec<_>>().join(", ")]
    })
}
