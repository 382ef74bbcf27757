//! A row and its neighbours, as the cells of a table.

use super::{
    TextTable, UNDEFINED, amount, counted, fixed, original, percent, rough_percent, signed, significant, target_amount,
    unmark_if_small,
};
use crate::{
    assess::results::{Answer, Neighbor, OtherNeighbors, Results, Value},
    knn::settings::TargetScale,
};

/// The row that was predicted.
pub struct PredictedRow<'a> {
    pub name: &'a str,
    /// Its true class or value, if that is known.
    pub actual: Option<&'a Value>,
    /// Its values of the features that are shown.
    pub values: &'a [Value],
}

/// The query, then each neighbour: name, target, any adjusted value, distance, weight and features. The last lines
/// stand for the `rest`.
pub fn table(
    results: &Results,
    query: &PredictedRow,
    neighbors: &[Neighbor],
    rest: Option<&OtherNeighbors>,
) -> TextTable {
    let mut table = TextTable { highlighted: Some(0), ..TextTable::default() };
    let unit = &results.target_unit;
    let mut add = |name: &str, of_query: &str, of_neighbor: &dyn Fn(usize, &Neighbor) -> String| {
        let cells = neighbors.iter().enumerate().map(|(i, neighbor)| of_neighbor(i, neighbor));
        table.column(name, [of_query.to_owned()].into_iter().chain(cells));
    };
    add(results.data.id.as_deref().unwrap_or("Row"), query.name, &|_, it| row_name(&it.id, it.row));
    add(&results.target, &query.actual.map_or(String::new(), |it| cell(it, unit)), &|_, it| cell(&it.target, unit));
    if neighbors.iter().any(|neighbor| neighbor.adjusted.is_some()) {
        add("Adjusted", "", &|_, it| it.adjusted.map_or(String::new(), |value| target_amount(value, results)));
    }
    add("Distance", "", &|_, it| it.distance.map_or(UNDEFINED.to_owned(), |distance| significant(distance, 3)));
    add("Weight", "", &|_, it| percent(it.weight));
    let adjustment = |neighbor: &Neighbor, place: usize| {
        let by = *neighbor.adjustments.get(place)?;
        match results.chosen.voting.target_scale {
            TargetScale::Log => Some(format!(" (×{})", fixed(by, 3))).filter(|text| text != " (×1.000)"),
            // An amount far below the target's own digits is not shown.
            TargetScale::Plain if by.abs() < 1e-4 * neighbor.adjusted?.abs() || by == 0.0 => None,
            TargetScale::Plain => Some(format!(" ({})", signed(by, amount(by, unit)))),
        }
    };
    for (place, &feature) in results.shown_features.iter().enumerate() {
        let feature = &results.features[feature];
        let all = [query.values].into_iter().chain(neighbors.iter().map(|neighbor| &neighbor.values[..]));
        let cells = column(&all.map(|values| values.get(place)).collect::<Vec<_>>(), &feature.unit);
        add(&feature.name, &cells[0], &|i, it| cells[i + 1].clone() + &adjustment(it, place).unwrap_or_default());
    }
    if neighbors.iter().any(|neighbor| !neighbor.shared_words.is_empty()) {
        add("Shared words", "", &|_, it| it.shared_words.join(", "));
    }
    let others = |neighbor: &Neighbor| adjustment(neighbor, results.shown_features.len());
    if neighbors.iter().any(|neighbor| others(neighbor).is_some()) {
        add("Other features", "", &|_, it| others(it).unwrap_or_default());
    }
    let is_adjusted = usize::from(neighbors.iter().any(|neighbor| neighbor.adjusted.is_some()));
    for (place, (value, weight)) in rest.map(|rest| parts_of(rest, results)).unwrap_or_default().into_iter().enumerate()
    {
        let mut line = vec![String::new(); table.rows[0].len()];
        line[0] = rest.filter(|_| place == 0).map(|rest| counted(rest.count, "other")).unwrap_or_default();
        line[1 + is_adjusted] = value;
        line[3 + is_adjusted] = percent(weight);
        table.rows.push(line);
        table.totals += 1;
    }
    table
}

/// Their mean, or their leading classes, each with its weight.
fn parts_of(rest: &OtherNeighbors, results: &Results) -> Vec<(String, f64)> {
    const MOST_CLASSES: usize = 2;
    if rest.votes.is_empty() {
        return vec![(rest.mean.map(|mean| target_amount(mean, results)).unwrap_or_default(), rest.weight)];
    }
    let (listed, pooled) = rest.votes.split_at(rest.votes.len().min(MOST_CLASSES));
    let pooled = (!pooled.is_empty()).then(|| ("other classes".to_owned(), pooled.iter().map(|it| it.share).sum()));
    listed.iter().map(|it| (it.class.clone(), it.share)).chain(pooled).collect()
}

/// These neighbours taken together, for that table.
pub fn others(results: &Results, neighbors: &[Neighbor]) -> Option<OtherNeighbors> {
    let all: Vec<_> =
        neighbors.iter().map(|it| (it.weight, it.adjusted.map_or(it.target.clone(), Value::Number))).collect();
    OtherNeighbors::of(&all, results.chosen.voting.target_scale == TargetScale::Log)
}

/// A row's id, or else its number.
pub fn row_name(id: &Option<String>, row: usize) -> String {
    id.clone().unwrap_or_else(|| row.to_string())
}

/// What was predicted; of several targets, for the first.
pub fn headline(answer: &Answer, results: &Results) -> String {
    let value = super::predicted(&answer.prediction, results);
    if results.targets.is_empty() { value } else { format!("{value} for {}", results.target) }
}

/// Such as "90% prediction interval $80 to $210", or the most probable classes.
pub fn uncertainty(answer: &Answer, results: &Results) -> Option<String> {
    let ends = answer.interval.map(|ends| ends.map(|end| target_amount(end, results)));
    let classes: Vec<_> =
        answer.shares.iter().take(4).map(|it| format!("{} {}", it.class, rough_percent(it.share))).collect();
    let probabilities = (!classes.is_empty()).then(|| format!("probabilities: {}", classes.join(", ")));
    ends.map(|[low, high]| format!("90% prediction interval {low} to {high}")).or(probabilities)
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

/// A sentence on each reason to doubt a prediction.
pub fn warnings(answer: &Answer, results: &Results) -> Vec<String> {
    let unseen = answer.unseen.iter().map(|&feature| {
        format!("\"{}\" has a value that training never saw. Check its spelling.", results.features[feature].name)
    });
    let far = "The row is far from every training row, so the model’s score may not hold for this prediction.";
    unseen.chain(answer.far.then(|| far.to_owned())).collect()
}
