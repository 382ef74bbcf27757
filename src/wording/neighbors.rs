//! A row and its neighbours, as the cells of a table.

use super::{
    metrics::target_amount,
    numbers::{UNDEFINED, amount, fixed, original, percent, signed, significant, unmark_if_small},
};
use crate::{
    results::{Answer, Neighbor, Results, Value},
    settings::TargetScale,
};

/// The row that was predicted.
pub struct Subject<'a> {
    /// What it is called.
    pub name: &'a str,
    /// Its true class or value, if that is known.
    pub actual: Option<&'a Value>,
    /// Its values of the features that are shown.
    pub values: &'a [Value],
}

/// The header, the subject, then each neighbour: name, target, any adjusted value, distance, weight and features.
pub fn table(results: &Results, subject: &Subject, neighbors: &[Neighbor]) -> Vec<Vec<String>> {
    let header = [results.data.id.as_deref().unwrap_or("row"), &results.target, "distance", "weight"];
    let actual = subject.actual.map_or(String::new(), |actual| cell(actual, &results.target_unit));
    let mut rows =
        vec![header.map(str::to_owned).to_vec(), vec![subject.name.to_owned(), actual, String::new(), String::new()]];
    rows.extend(neighbors.iter().map(|neighbor| {
        vec![
            neighbor.id.clone().unwrap_or_else(|| neighbor.row.to_string()),
            cell(&neighbor.target, &results.target_unit),
            neighbor.distance.map_or(UNDEFINED.to_owned(), |distance| significant(distance, 3)),
            percent(neighbor.weight),
        ]
    }));
    let adjustment = |neighbor: &Neighbor, place: usize| {
        let by = *neighbor.adjustments.get(place)?;
        Some(match results.chosen.voting.target_scale {
            TargetScale::Log => format!("×{}", fixed(by, 3)),
            // Amounts far below the target's own digits are not worth theirs.
            TargetScale::Plain if by.abs() < 1e-4 * neighbor.adjusted?.abs() => "0".to_owned(),
            TargetScale::Plain => signed(by, amount(by, &results.target_unit)),
        })
    };
    if neighbors.iter().any(|neighbor| neighbor.adjusted.is_some()) {
        let cells = neighbors.iter().map(|it| it.adjusted.map_or(String::new(), |value| target_amount(value, results)));
        rows.iter_mut()
            .zip(["adjusted".to_owned(), String::new()].into_iter().chain(cells))
            .for_each(|(row, cell)| row.insert(2, cell));
    }
    for (place, &feature) in results.shown_features.iter().enumerate() {
        let feature = &results.features[feature];
        let all = [subject.values].into_iter().chain(neighbors.iter().map(|neighbor| &neighbor.values[..]));
        let mut cells = column(&all.map(|values| values.get(place)).collect::<Vec<_>>(), &feature.unit);
        for (cell, neighbor) in cells[1..].iter_mut().zip(neighbors) {
            cell.extend(
                adjustment(neighbor, place).filter(|by| by != "0" && by != "×1.000").map(|by| format!("\u{a0}({by})")),
            );
        }
        rows.iter_mut().zip([feature.name.clone()].into_iter().chain(cells)).for_each(|(row, cell)| row.push(cell));
    }
    if let Some(others) = neighbors
        .iter()
        .map(|it| adjustment(it, results.shown_features.len()))
        .collect::<Option<Vec<_>>>()
        .filter(|all| !all.is_empty())
    {
        let cells =
            ["other features".to_owned(), String::new()].into_iter().chain(others.iter().map(|by| format!("({by})")));
        rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
    }
    rows
}

/// A cell of the data, or a class.
pub fn cell(value: &Value, unit: &str) -> String {
    match value {
        Value::Number(number) => original(*number, unit),
        Value::Text(text) => text.clone(),
        Value::Missing => "–".to_owned(),
    }
}

/// Cells whose numbers all have as many decimals, so that they line up.
fn column(values: &[Option<&Value>], unit: &str) -> Vec<String> {
    let mut cells: Vec<_> = values.iter().map(|value| value.map_or(String::new(), |value| cell(value, unit))).collect();
    let is_number = |value: &Option<&Value>| matches!(value, Some(Value::Number(_)));
    let numbers = cells.iter_mut().zip(values).filter(|pair| is_number(pair.1)).map(|pair| pair.0);
    let mut numbers: Vec<_> = numbers.filter(|text| !text.contains(['e', '%'])).collect();
    unmark_if_small(numbers.iter_mut().map(|text| &mut **text));
    let decimals = |text: &str| text.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let most = numbers.iter().map(|text| decimals(text)).max().unwrap_or(0);
    for text in numbers.into_iter().filter(|_| most > 0) {
        let zeros = "0".repeat(most - decimals(text));
        *text += &format!("{}{zeros}", if text.contains('.') { "" } else { "." });
    }
    cells
}

/// A sentence on each reason to doubt an answer.
pub fn warnings(answer: &Answer, results: &Results) -> Vec<String> {
    let unseen = answer.unseen.iter().map(|&feature| {
        format!("\"{}\" has a value that training never saw. Check its spelling.", results.features[feature].name)
    });
    let far = "The row is far from every training row, so the model’s score says little about this prediction.";
    unseen.chain(answer.far.then(|| far.to_owned())).collect()
}
