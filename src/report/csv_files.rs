//! The CSV files, which people open in spreadsheets.

use std::borrow::Cow;

use super::OutputFile;
use crate::{
    assess::{
        NeighborVote, WhenAndWhere,
        results::{Results, Score, Source},
        wording::settings::{combinations, keys_of},
    },
    basics::{parallel, printable},
    data::{
        dataset::Schema,
        sample::{Predictions, Target},
        split::{FoldKind, Folds},
    },
};

/// Rows that one thread formats at a time.
const BLOCK: usize = 16_384;

/// The most rows times classes for which `predictions.csv` has a column for each class.
const MOST_PROBABILITIES: usize = 20_000_000;

/// A cell of users' text that no spreadsheet takes for a formula and no terminal for a command.
/// Numbers, negative ones too, stay as they are. Quoting is left to the CSV writer.
pub fn spreadsheet_safe(text: &str) -> Cow<'_, str> {
    let text = match printable(text) {
        Cow::Owned(_) => Cow::Owned(text.split('\n').map(printable).collect::<Vec<_>>().join("\n")),
        plain => plain,
    };
    let start = text.trim_start();
    let is_formula = start.starts_with(['=', '+', '-', '@']) && start.len() > 1;
    if is_formula && !start.parse().is_ok_and(f64::is_finite) { Cow::Owned(format!("'{text}")) } else { text }
}

/// What the CSV files need to know of each row. A *row* here is an index into the rows that were kept.
#[derive(Clone, Copy)]
pub struct RowFacts<'a> {
    /// How many rows the files held, dropped ones included.
    pub read: usize,
    /// Each row's number in its file, from 1.
    pub numbers: &'a [u32],
    /// Each row's id, if the experiment names an id column.
    pub ids: Option<&'a (dyn Fn(u32) -> String + Sync)>,
    /// Each row's true class or value.
    pub target: &'a Target,
    /// The names of the targets and of their classes.
    pub schema: &'a Schema,
}

impl RowFacts<'_> {
    /// `splits.csv`: every row's part, and its fold in each repeat. `train` is in the folds' order of positions.
    pub fn splits_csv(&self, train: &[u32], test: &[u32], folds: Option<&Folds>) -> OutputFile {
        const TEST: u32 = u32::MAX - 1;
        const DROPPED: u32 = u32::MAX;
        let mut positions = vec![DROPPED; self.read];
        let line_of = |row: u32| self.numbers[row as usize] as usize - 1;
        (0..).zip(train).for_each(|(position, &row)| positions[line_of(row)] = position);
        test.iter().for_each(|&row| positions[line_of(row)] = TEST);

        let repeats = folds.map_or(&[][..], |folds| &folds.repeats);
        // Fold 0 is only ever the block that is never validated.
        let first_fold = u32::from(folds.is_some_and(|folds| folds.kind != FoldKind::TimeSeries));
        let mut header = vec!["row".to_owned(), "part".to_owned()];
        header.extend((1..=repeats.len()).map(|repeat| format!("fold_{repeat}")));
        let bytes = csv_file(&header, self.read, &|line, i| {
            let position = positions[i];
            line.whole(i as u32 + 1);
            line.plain(match position {
                TEST => "test",
                DROPPED => "dropped",
                _ => "train",
            });
            for folds in repeats {
                match folds.get(position as usize).filter(|&&fold| fold != Folds::UNUSED) {
                    Some(fold) => line.whole(fold + first_fold),
                    None => line.plain(""),
                }
            }
        });
        OutputFile { name: "splits.csv", bytes }
    }

    /// `predictions.csv`: the truth beside the prediction for each of these unseen rows, then its date and place.
    pub fn predictions_csv(
        &self,
        source: Source,
        rows: &[u32],
        predictions: &Predictions,
        context: &WhenAndWhere,
    ) -> OutputFile {
        let part = if source == Source::Test { "test" } else { "train" };
        let names = &self.schema.classes;
        let listed = if rows.len() * names.len() <= MOST_PROBABILITIES { &names[..] } else { &[] };
        let mut header = self.header(["part"].iter());
        if self.target.are_several() {
            header.extend(
                self.schema.target_names().flat_map(|name| [format!("actual_{name}"), format!("prediction_{name}")]),
            );
        } else {
            let last = if names.is_empty() { &["error"][..] } else { &["correct", "confidence"] };
            header.extend(["actual", "prediction"].iter().chain(last).map(|&name| name.to_owned()));
            header.extend(listed.iter().map(|class| format!("p_{class}")));
        }
        header.extend(self.target.weights.iter().map(|_| "weight".to_owned()));
        let WhenAndWhere { dates, coordinates } = context;
        let date_name = dates.iter().map(|it| if let [name] = &it.columns[..] { name.as_str() } else { "date" });
        for name in date_name.chain(coordinates.iter().flat_map(|it| it.columns.iter().rev().map(String::as_str))) {
            header.push(if header.iter().any(|taken| taken == name) {
                format!("data_{name}")
            } else {
                name.to_owned()
            });
        }
        let classes: Vec<_> = names.iter().map(|class| spreadsheet_safe(class)).collect();
        let write_prediction = |line: &mut CsvLine, i: usize| {
            let row = rows[i];
            let actual = self.target.of(row);
            let predicted = predictions.values[i];
            if classes.is_empty() {
                [actual, predicted, predicted - actual].into_iter().for_each(|value| line.number(value));
                return;
            }
            line.plain(&classes[actual as usize]);
            line.plain(&classes[predicted as usize]);
            line.whole(u32::from(actual == predicted));
            let probabilities = &predictions.probabilities;
            let all = if probabilities.is_empty() {
                vec![f64::NAN; classes.len()]
            } else {
                probabilities.of_all(i, classes.len())
            };
            line.number(all[predicted as usize]);
            all[..listed.len()].iter().for_each(|&probability| line.number(probability));
        };
        let bytes = csv_file(&header, rows.len(), &|line, i| {
            self.name(line, rows[i]);
            line.plain(part);
            if self.target.are_several() {
                for (column, predicted) in predictions.by_target().enumerate() {
                    self.write_target(line, column, self.target.get(column, rows[i]));
                    self.write_target(line, column, Some(predicted.values[i]));
                }
            } else {
                write_prediction(line, i);
            }
            let row = rows[i] as usize;
            self.target.weights.iter().for_each(|weights| line.number(weights[row]));
            dates.iter().for_each(|dates| line.plain(&dates.show(dates.values[row])));
            coordinates.iter().flat_map(|it| it.points[row].into_iter().rev()).for_each(|value| line.number(value));
        });
        OutputFile { name: "predictions.csv", bytes }
    }

    /// `suspects.csv`: each row's target beside its neighbours' prediction, in this order.
    pub fn suspects_csv(&self, suspects: &[NeighborVote]) -> OutputFile {
        let last = if self.schema.classes.is_empty() { &["error"][..] } else { &["p_actual", "p_prediction"] };
        let bytes = csv_file(&self.header(["actual", "prediction"].iter().chain(last)), suspects.len(), &|line, i| {
            let NeighborVote { row, prediction, probabilities } = suspects[i];
            let actual = self.target.of(row);
            self.name(line, row);
            if self.schema.classes.is_empty() {
                return [actual, prediction, prediction - actual].into_iter().for_each(|value| line.number(value));
            }
            [actual, prediction].into_iter().for_each(|class| line.text(&self.schema.classes[class as usize]));
            probabilities.into_iter().for_each(|probability| line.number(probability));
        });
        OutputFile { name: "suspects.csv", bytes }
    }

    /// The columns that [`RowFacts::name`] fills, and then these.
    fn header<'a>(&self, others: impl Iterator<Item = &'a &'a str>) -> Vec<String> {
        ["row"].into_iter().chain(self.ids.map(|_| "id")).chain(others.copied()).map(str::to_owned).collect()
    }

    fn write_target(&self, line: &mut CsvLine, column: usize, value: Option<f64>) {
        match value {
            Some(class) if self.target.classes() > 0 => line.text(self.schema.class_name(column, class as usize)),
            _ => line.number(value.unwrap_or(f64::NAN)),
        }
    }

    fn name(&self, line: &mut CsvLine, row: u32) {
        line.whole(self.numbers[row as usize]);
        if let Some(id_of) = self.ids {
            line.text(&id_of(row));
        }
    }
}

/// `candidates.csv`: each candidate's settings and cross-validated scores, in the order tried.
pub fn candidates_csv(results: &Results) -> OutputFile {
    let combinations = combinations(results);
    let keys = keys_of(combinations.iter().map(|combination| &combination.hyperparameters));
    let mut combination_of = vec![0; results.candidates.len()];
    for (i, combination) in combinations.iter().enumerate() {
        combination.members.iter().for_each(|&member| combination_of[member] = i);
    }
    let mut header = vec!["k".to_owned()];
    header.extend(keys.iter().chain(&["chosen"]).map(|&key| key.to_owned()));
    let mut metrics = results.metrics.clone();
    metrics.extend(Some(results.selection_metric()).filter(|metric| !results.metrics.contains(metric)));
    for metric in &metrics {
        header.extend(["", "_fold_mean", "_se"].map(|ending| format!("{metric}{ending}")));
    }
    let bytes = csv_file(&header, results.candidates.len(), &|line, i| {
        let candidate = &results.candidates[i];
        line.whole(candidate.settings.k as u32);
        keys.iter().for_each(|key| line.text(combinations[combination_of[i]].hyperparameters.get(key)));
        line.whole(u32::from(i == results.chosen_candidate));
        for metric in &metrics {
            let Score { score, fold_mean, se } = candidate.cv.get(metric).copied().unwrap_or_default();
            [score, fold_mean, se].into_iter().for_each(|value| line.number(value.unwrap_or(f64::NAN)));
        }
    });
    OutputFile { name: "candidates.csv", bytes }
}

/// The cells of one line, as they are added.
struct CsvLine {
    record: csv::ByteRecord,
    digits: Vec<u8>,
}

impl CsvLine {
    /// Users' text.
    fn text(&mut self, text: &str) {
        self.plain(&spreadsheet_safe(text));
    }

    /// Empty where the number is not defined.
    fn number(&mut self, value: f64) {
        self.digits.clear();
        if value.is_finite() {
            serde_json::to_writer(&mut self.digits, &value).expect("memory takes any write");
        }
        self.record.push_field(self.digits.strip_suffix(b".0").unwrap_or(&self.digits));
    }

    fn whole(&mut self, value: u32) {
        self.plain(itoa::Buffer::new().format(value));
    }

    fn plain(&mut self, text: &str) {
        self.record.push_field(text.as_bytes());
    }
}

/// A CSV file of `count` lines under a header, formatted on all threads.
fn csv_file(header: &[String], count: usize, fill: &(dyn Fn(&mut CsvLine, usize) + Sync)) -> Vec<u8> {
    let head = lines(0..1, &|line, _| header.iter().for_each(|name| line.text(name)));
    let mut blocks = parallel::map((0..count).step_by(BLOCK), |first| lines(first..count.min(first + BLOCK), fill));
    blocks.insert(0, head);
    blocks.concat()
}

fn lines(range: std::ops::Range<usize>, fill: &dyn Fn(&mut CsvLine, usize)) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut line = CsvLine { record: csv::ByteRecord::new(), digits: Vec::new() };
    for i in range {
        line.record.clear();
        fill(&mut line, i);
        writer.write_byte_record(&line.record).expect("lines are of one length, and memory takes any write");
    }
    writer.into_inner().expect("memory takes any write")
}
