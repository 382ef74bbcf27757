//! A seeded simulation of the estimate's bias and coverage. `docs/methods.md` gives its figures.
//!
//! ```text
//! cargo run --example coverage             the plain search, on 400 data sets of each kind
//! cargo run --example coverage -- wide     the wide search on 200 columns of noise, on 200 data sets
//! cargo run --example coverage -- wide 20  the same, on fewer
//! cargo run --example coverage -- 100 price=houses.csv    draws of 200 rows from a table, with that target
//! cargo run --example coverage -- 100 rows=2000 price=houses.csv
//! ```
//!
//! Each data set is generated, tuned and assessed as a run would do it. The truth is the score of the final model on
//! fresh rows from fresh groups, or on the table's other rows.
//!
//! The exit status is 1 if the 95% confidence intervals cover it less often than that, in one scenario or in all
//! together, or if the estimate on noise is over 0.03 from chance. A miss within three standard errors of the
//! simulation does not count.

use std::process::ExitCode;

use ksweep::{
    Recipe, Result,
    assess::{ExperimentInfo, TuningRun},
    basics::{Random, Silent},
    dataset::{DataOptions, Dataset, Source, Values},
    knn::Knn,
    results::{Curve, Estimate},
    sample::{Predictions, Sample, TargetColumn, Task},
    settings::{Grid, Preset},
    split::{Constraint, Plan, SplitInput},
    tune::{Validation, metrics::Metric},
};
use rayon::prelude::*;

/// The level of the estimate's confidence interval.
const LEVEL: f64 = 0.95;
/// How far the mean estimate on noise may lie from chance.
const MOST_BIAS: f64 = 0.03;
/// The simulation's own standard errors by which a figure may miss its limit.
const TOLERANCE: f64 = 3.0;
const GROUP_SIZE: usize = 5;
const FRESH_ROWS: usize = 5000;

#[derive(Clone, Copy)]
struct Scenario<'a> {
    /// The table to draw rows from, if they are not generated.
    table: Option<&'a Dataset>,
    rows: usize,
    metric: Metric,
    /// Whether the features say nothing about the target.
    noise: bool,
    test_rows: bool,
    groups: bool,
    preset: Preset,
    /// Whether the range of good K is judged too, which takes a full assessment.
    with_range: bool,
}

/// The results for one data set.
struct Trial {
    estimate: Estimate,
    /// The chosen candidate's uncorrected cross-validated score.
    cv_score: f64,
    truth: f64,
    /// How much more the worst K of the good range truly loses than the best K tried, and whether that one is in it.
    range: Option<(f64, bool)>,
}

fn main() -> Result<ExitCode> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let preset = if words.iter().any(|word| word == "wide") { Preset::Wide } else { Preset::Plain };
    let usual = if preset == Preset::Wide { 200 } else { 400 };
    let count: u64 = words.iter().find_map(|word| word.parse().ok()).unwrap_or(usual);
    let (sizes, tables): (Vec<_>, Vec<_>) =
        words.iter().filter_map(|word| word.split_once('=')).partition(|it| it.0 == "rows");
    if !tables.is_empty() {
        return on_tables(&tables, sizes.iter().find_map(|it| it.1.parse().ok()).unwrap_or(200), preset, count);
    }

    println!(
        "| Metric | Data | Test rows | Groups | Covered | Width | Truth | Estimate | Winner's CV score | Best K in range | Worst K in range |"
    );
    println!("|---|---|---|---|--:|--:|--:|--:|--:|--:|--:|");
    let (mut holds, mut all) = (true, Vec::new());
    for scenario in scenarios(preset) {
        let trials = (0..count).into_par_iter().map(|seed| scenario.run(seed)).collect::<Result<Vec<_>>>()?;
        scenario.print(&trials);
        holds &= covers(&trials) & (!scenario.noise || is_unbiased(&trials));
        all.extend(trials);
    }
    println!("\nCovered in all: {:.1}% of {} data sets.", 100.0 * mean(&all, Trial::covered), all.len());
    Ok(if holds & covers(&all) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Prints a line for each (target, file). Errors and widths are relative to the true loss.
fn on_tables(tables: &[(&str, &str)], rows: usize, preset: Preset, count: u64) -> Result<ExitCode> {
    println!("| Data | Metric | Covered | Width | Error | Bias |\n|---|---|--:|--:|--:|--:|");
    let mut all = Vec::new();
    for &(target, file) in tables {
        let table = Dataset::load(&DataOptions::new(Source::new(file, "".as_ref()), target), &Silent)?;
        let metric = if table.target.task() == Task::Regression { Metric::Mae } else { Metric::Error };
        let (table, noise, groups, with_range) = (Some(&table), false, false, false);
        let scenario = Scenario { table, rows, metric, noise, test_rows: true, groups, preset, with_range };
        let trials = (0..count).into_par_iter().map(|seed| scenario.run(seed)).collect::<Result<Vec<_>>>()?;
        let error = |trial: &Trial| trial.estimate.value / trial.truth - 1.0;
        println!(
            "| {file} | {metric} | {:.0}% | {:.2} | {:.1}% | {:+.1}% |",
            100.0 * mean(&trials, Trial::covered),
            mean(&trials, |trial| (trial.high() - trial.low()) / trial.truth),
            100.0 * mean(&trials, |trial| error(trial).powi(2)).sqrt(),
            100.0 * mean(&trials, error),
        );
        all.extend(trials);
    }
    println!("\nCovered in all: {:.1}% of {} draws.", 100.0 * mean(&all, Trial::covered), all.len());
    Ok(if covers(&all) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn mean(trials: &[Trial], of: impl Fn(&Trial) -> f64) -> f64 {
    trials.iter().map(of).sum::<f64>() / trials.len() as f64
}

/// Whether the intervals cover the truth as often as their level says.
fn covers(trials: &[Trial]) -> bool {
    let least = LEVEL - TOLERANCE * (LEVEL * (1.0 - LEVEL) / trials.len() as f64).sqrt();
    let holds = mean(trials, Trial::covered) >= least;
    if !holds {
        eprintln!("error: that coverage is under {:.1}%", 100.0 * least);
    }
    holds
}

/// Whether the mean estimate on noise is at chance level.
fn is_unbiased(trials: &[Trial]) -> bool {
    let estimate = mean(trials, |trial| trial.estimate.value);
    let variance = mean(trials, |trial| (trial.estimate.value - estimate).powi(2));
    let most = MOST_BIAS.max(TOLERANCE * (variance / trials.len() as f64).sqrt());
    let holds = (estimate - 0.5).abs() <= most;
    if !holds {
        eprintln!("error: that estimate is over {most:.3} from chance");
    }
    holds
}

fn scenarios(preset: Preset) -> Vec<Scenario<'static>> {
    // The wide search gets fewer rows and one repeat, which is quicker and gives more selection bias.
    let rows = if preset == Preset::Wide { 100 } else { 200 };
    let mut all = Vec::new();
    for (metric, noise) in
        [(Metric::Accuracy, false), (Metric::F1, false), (Metric::Mae, false), (Metric::Accuracy, true)]
    {
        for (test_rows, groups) in [(false, false), (true, false), (false, true), (true, true)] {
            let with_range = !(noise || test_rows || groups);
            all.push(Scenario { table: None, rows, metric, noise, test_rows, groups, preset, with_range });
        }
    }
    all.retain(|scenario| preset == Preset::Plain || (scenario.noise && !scenario.groups));
    all
}

impl Scenario<'_> {
    /// The rows to tune on, then the fresh ones. The rows of a group lie close together and share a shift in the target.
    fn generate(&self, seed: u64) -> Result<(Dataset, Vec<u32>)> {
        let mut random = Random::new(seed, "coverage");
        if let Some(table) = self.table {
            let mut rows = table.features.all_rows();
            random.shuffle(&mut rows);
            rows.truncate(self.rows + FRESH_ROWS);
            let (features, target) = (table.features.take(&rows), table.target.take(&rows));
            return Ok((Dataset { features, target, first_file_rows: rows.len(), ..table.clone() }, Vec::new()));
        }
        let width = if self.preset == Preset::Wide { 200 } else { 4 };
        let size = if self.groups { GROUP_SIZE } else { 1 };
        let (mut columns, mut responses, mut groups) = (vec![Vec::new(); width], Vec::new(), Vec::new());
        for group in 0..(self.rows + FRESH_ROWS) / size {
            let (centre, shift): (Vec<f64>, f64) = ((0..width).map(|_| random.normal()).collect(), random.normal());
            for _ in 0..size {
                let x: Vec<f64> = centre.iter().map(|centre| centre + 0.4 * random.normal()).collect();
                let signal = if self.noise { 0.0 } else { x[0] + (2.0 * x[1]).sin() + 0.5 * x[0] * x[2] };
                responses.push(signal + 0.6 * shift + 0.4 * random.normal());
                columns.iter_mut().zip(x).for_each(|(column, x)| column.push(x));
                groups.push(group as u32);
            }
        }
        // Balanced classes for accuracy, a quarter positive for F1, and skewed values, like prices, for MAE.
        let target = responses.into_iter().map(|response| match self.metric {
            Metric::Mae => (response / 2.0).exp(),
            Metric::F1 => f64::from(response > 1.0),
            _ => f64::from(response > 0.0),
        });
        let named = columns.into_iter().enumerate().map(|(j, values)| (format!("x{j}"), Values::Numbers(values)));
        let target = ("y".to_owned(), Values::Numbers(target.collect()));
        let mut dataset = Dataset::from_columns(named.collect(), target, Some(self.metric.task()))?;
        if let TargetColumn::Classes { positive, .. } = &mut dataset.target.columns[0] {
            *positive = Some(1);
        }
        Ok((dataset, groups))
    }

    fn run(&self, seed: u64) -> Result<Trial> {
        let (dataset, groups) = self.generate(seed)?;
        let (features, target, metrics) = (&dataset.features, &dataset.target, &[self.metric]);
        let classes = match target.first() {
            TargetColumn::Classes { labels, .. } => Some(&labels[..self.rows]),
            TargetColumn::Values(_) => None,
        };
        let groups = self.groups.then(|| &groups[..self.rows]);
        let rows = SplitInput {
            count: self.rows,
            classes,
            constraint: groups.map_or(Constraint::None, Constraint::Groups),
            ..SplitInput::default()
        };
        let repeats = (self.preset == Preset::Wide).then_some(1);
        let split =
            &Plan { test: if self.test_rows { 0.2 } else { 0.0 }, repeats, ..Plan::default() }.split(&rows, seed)?;

        let sample = Sample { features, target, rows: &split.train };
        let folds = split.folds.as_ref().expect("the default plan has folds");
        let preprocessors = &Default::default();
        let validation = Validation { sample, folds, metrics, seed, preprocessors, progress: &Silent, work: None };
        let grid = Grid { preset: self.preset, ..Grid::default() };
        let recipe = &Recipe { seed, grid, baselines: Some(false), ..Recipe::default() };
        let (tuned, store) = &validation.tune_and_keep(&validation.space(&recipe.grid), recipe.rule)?;
        let tuning = TuningRun {
            about: ExperimentInfo::default(),
            recipe,
            dataset: &dataset,
            split,
            groups,
            tuned,
            metrics,
            store,
            progress: &Silent,
        };

        let winner = &tuned.candidates[tuned.chosen];
        let all_rows = features.all_rows();
        let (rows, fresh) = all_rows.split_at(self.rows);
        let model = Knn::fit(Sample { rows, ..sample }, &winner.settings, seed);
        let true_score = |predictions: &Predictions| self.metric.score(target, fresh, predictions, None);
        let results = if self.with_range { tuning.full().results } else { tuning.scores_only() };
        let range = results.curve.map(|curve| {
            let each: Vec<_> = curve.points.iter().map(|point| (point.k, winner.settings.voting)).collect();
            let predictions = model.predict_each(features, fresh, &each, false);
            judge_range(
                &curve,
                &predictions.iter().map(|given| self.metric.loss(true_score(given))).collect::<Vec<_>>(),
            )
        });
        Ok(Trial {
            estimate: results.estimate.expect("these metrics are always defined"),
            cv_score: winner.scores[0].score,
            truth: true_score(&model.predict(features, fresh)),
            range,
        })
    }

    /// Prints the scenario's line of the table.
    fn print(&self, trials: &[Trial]) {
        let mean = |of: fn(&Trial) -> f64| mean(trials, of);
        let estimate = mean(|trial| trial.estimate.value);
        let yes = |is: bool| if is { "yes" } else { "no" };
        let range = if self.with_range {
            let holds_best = mean(|trial| f64::from(trial.range.is_some_and(|range| range.1)));
            format!(
                "{:.0}% | +{:.0}%",
                100.0 * holds_best,
                100.0 * mean(|trial| trial.range.map_or(0.0, |range| range.0))
            )
        } else {
            "|".to_owned()
        };
        println!(
            "| {} | {} | {} | {} | {:.1}% | {:.3} | {:.3} | {estimate:.3} | {:.3} | {range} |",
            self.metric,
            if self.noise { "noise" } else { "signal" },
            yes(self.test_rows),
            yes(self.groups),
            100.0 * mean(Trial::covered),
            mean(|trial| trial.high() - trial.low()),
            mean(|trial| trial.truth),
            mean(|trial| trial.cv_score),
        );
    }
}

/// [`Trial::range`], from the true loss at each K of the curve.
fn judge_range(curve: &Curve, losses: &[f64]) -> (f64, bool) {
    let least = losses.iter().copied().fold(f64::INFINITY, f64::min);
    let mut inside = curve.points.iter().zip(losses).filter(|pair| pair.0.against_best.as_good).map(|pair| *pair.1);
    (inside.clone().fold(least, f64::max) / least - 1.0, inside.any(|loss| loss == least))
}

impl Trial {
    /// 1 if the interval holds the truth, else 0.
    fn covered(&self) -> f64 {
        f64::from((self.low()..=self.high()).contains(&self.truth))
    }

    fn low(&self) -> f64 {
        self.estimate.low.unwrap_or(f64::NAN)
    }

    fn high(&self) -> f64 {
        self.estimate.high.unwrap_or(f64::NAN)
    }
}
