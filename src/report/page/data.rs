//! The data in summary.

use maud::{Markup, html};

use super::parts::{card, table};
use crate::{
    assess::{
        results::{Feature, FeatureKind, Results},
        wording::{
            TextTable, amount_among, count, counted, percent, rough_percent, unmark_if_small, verdict::validation,
        },
    },
    report::charts::{Figure, HALF, numbered_names, target},
};

/// The most features or columns in a table.
const LISTED: usize = 60;
/// The most classes in one.
const CLASSES: usize = 10;

pub fn section(results: &Results) -> Markup {
    let left_out = &results.data.left_out;
    let unused =
        TextTable::new(["Column", "Why"], left_out.iter().take(200).map(|it| [it.column.clone(), it.reason.clone()]));
    let key = TextTable::new(
        ["In a PNG", "Name"],
        numbered_names(results).into_iter().map(|(number, name)| [number, name.clone()]),
    );
    html! {
        div.cards { (rows(results)) (classes(results)) (card(Figure::new(HALF, &|width| target(results, width)).as_ref())) }
        div.card {
            h3 { "Features" }
            @for kind in [FeatureKind::Number, FeatureKind::Category, FeatureKind::Vector] { (features(results, kind)) }
            @if !left_out.is_empty() {
                details { summary { (counted(left_out.len(), "column")) " left out" } (table("Columns left out", &unused)) }
            }
            @if key.rows.len() > 1 {
                details #name-key { summary { "Key to the names that a PNG numbers if no font for them is installed" } (table("Numbered names", &key)) }
            }
        }
    }
}

fn rows(results: &Results) -> Markup {
    let rows = results.rows;
    let method = &results.method;
    let parts = [("Read", rows.read), ("Dropped", rows.dropped), ("Training", rows.train), ("Test", rows.test)];
    html! {
        div.card {
            h3 { "Rows" }
            dl.tiles { @for (name, rows) in parts { div { dt { (name) } dd { (count(rows)) } } } }
            p.note {
                @if let Some(validation) = validation(results) { "Candidates were cross-validated on " (validation) ". " }
                @if let Some(group) = &method.group { "Rows with the same “" bdi { (group) } "” were never split. " }
                @if method.copies_together { "Duplicate rows were never split. " }
                @if method.runs_together { "Runs of similar rows in the file were never split. " }
                @if method.block.is_some() { "Rows in one square were never split. " }
                @if let Some(time) = &method.time { "Rows were only predicted from earlier ones, by “" bdi { (time) } "”. " }
                @if results.held_out().is_some() { "Scaling and imputation were always fitted without the rows being predicted. " }
                "The final model is fitted on all rows."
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
    let rows = classes.iter().map(|class| [class.value.clone(), count(class.rows), percent(class.share)]);
    html! {
        @if !classes.is_empty() {
            div.card {
                h3 { "Classes" }
                @if classes.len() < results.classes.len() {
                    p.basis { "The most and least frequent of " (count(results.classes.len())) }
                }
                (table("Rows in each class", &TextTable::new([&results.target, "Rows", "Percentage"], rows)))
            }
        }
    }
}

/// A feature's cells after its name and its missing values.
type FeatureColumns = fn(&Feature) -> Vec<String>;

/// The features of one kind. Dates go with vectors.
fn features(results: &Results, kind: FeatureKind) -> Markup {
    let kind_of = |feature: &Feature| if feature.description.is_some() { FeatureKind::Vector } else { feature.kind };
    let all: Vec<_> = results.features.iter().filter(|feature| kind_of(feature) == kind).collect();
    let (label, header, cells): (_, &[&str], FeatureColumns) = match kind {
        FeatureKind::Number => ("Numeric", &["Mean", "Std. dev.", "Minimum", "Median", "Maximum"], statistics),
        FeatureKind::Category => ("Categorical", &["Categories", "Most frequent"], categories),
        _ => ("Other", &["Kind"], |feature| Vec::from_iter(feature.description.clone())),
    };
    let header = [label, "Missing values"].iter().chain(header).map(|&name| name.to_owned()).collect();
    let rows = all.iter().take(LISTED).map(|it| [vec![it.name.clone(), count(it.missing)], cells(it)].concat());
    let table = table(
        &format!("{label} features"),
        &TextTable { rows: [header].into_iter().chain(rows).collect(), ..TextTable::default() },
    );
    html! {
        @if all.len() > 20 {
            details {
                summary { (count(all.len())) " " (label.to_lowercase()) " features" }
                (table)
                @if all.len() > LISTED { p.note { "These are the first " (LISTED) "; results.json has them all." } }
            }
        } @else if !all.is_empty() { (table) }
    }
}

fn statistics(feature: &Feature) -> Vec<String> {
    let spread = feature.spread.map_or([None; 4], |s| [s.sd, s.min, s.median, s.max].map(Some));
    let shown =
        |value: Option<f64>| value.map_or("–".to_owned(), |value| amount_among(value, &feature.unit, spread[0]));
    let mut cells: Vec<_> = [feature.mean].into_iter().chain(spread).map(shown).collect();
    unmark_if_small(&mut cells);
    cells
}

fn categories(feature: &Feature) -> Vec<String> {
    let frequent = feature.commonest.iter().map(|it| format!("{} ({})", it.value, rough_percent(it.share)));
    vec![count(feature.categories.unwrap_or(0)), frequent.collect::<Vec<_>>().join(", ")]
}
