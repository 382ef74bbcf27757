//! The tables under the verdict. Each shows what fits on a screen, and says where the rest is.

use super::screen::{BOLD, Screen, WIDTH, column_widths};
use crate::{
    assess::{
        results::{HeldOut, Results, TargetScores},
        wording::{
            TextTable, capitalised,
            classes::{self, ConfusionMatrix, MOST_CLASSES},
            count, counted,
            learned::how_adjusted_combine,
            name,
            neighbors::{self, PredictedRow},
            settings::how_wide_chooses,
            targets, verdict, written_score,
        },
    },
    report::tables,
    tune::metrics::Metric,
};

const CANDIDATES: usize = 5;
const NEIGHBORS: usize = 10;

pub fn candidates(screen: &mut Screen, results: &Results) {
    let Some(validation) = verdict::validation(results) else { return };
    // Where plain KNN has won a wide search, the rest of it is left to the page.
    let is_plain =
        results.stages.first().is_some_and(|first| results.stages.iter().all(|it| it.leader == first.leader));
    let table = tables::ranking(results, CANDIDATES, is_plain);
    let all = results.curve.as_ref().filter(|_| is_plain).map_or(results.candidates.len(), |curve| curve.points.len());
    let among =
        if all >= table.rows.len() { format!(": the best of {}", counted(all, "candidate")) } else { String::new() };
    screen.heading(BOLD, &format!("Cross-validation on {validation}{among}"));
    screen.table(&table);
    if !results.stages.is_empty() && !is_plain {
        screen.heading(BOLD, "The wide search, step by step");
        screen.table(&tables::stages(results));
        screen.note(&how_wide_chooses(results));
    }
}

pub fn held_out(screen: &mut Screen, results: &Results) {
    let Some(held_out) = results.held_out() else { return };
    screen.heading(
        BOLD,
        &format!("Scores on {}", verdict::held_out_rows(held_out.rows, verdict::held_out_source(results))),
    );
    for metrics in results.metrics.chunks(6) {
        let mut table = TextTable::default();
        for &metric in metrics {
            table.column(&capitalised(&name(metric)), [written_score(&held_out.metrics, metric, results)]);
        }
        screen.table(&table);
    }
    by_target(screen, &held_out.per_target, &results.metrics);
    if let Some(matrix) = ConfusionMatrix::of(results) {
        confusion(screen, &matrix);
        by_class(screen, held_out);
    }
}

pub fn by_target(screen: &mut Screen, all: &[TargetScores], metrics: &[Metric]) {
    if !all.is_empty() {
        screen.line("", "");
        screen.table(&targets::table(&all[..all.len().min(MOST_CLASSES)], &metrics[..metrics.len().min(5)]));
    }
    if all.len() > MOST_CLASSES {
        screen.note(&format!("These are the first {MOST_CLASSES} of {} targets.", count(all.len())));
    }
}

fn confusion(screen: &mut Screen, matrix: &ConfusionMatrix) {
    let table = |numbered: bool| {
        let (rows, columns) = matrix.labels(numbered);
        let mut table = TextTable::new(["true \\ predicted"], rows.into_iter().map(|label| [label]));
        for (class, label) in columns.iter().enumerate() {
            table.column(label, matrix.counts.iter().map(|counts| count(counts[class])));
        }
        table
    };
    let fits =
        |table: &TextTable| matrix.counts.len() <= MOST_CLASSES && column_widths(table).iter().sum::<usize>() <= WIDTH;
    if let Some(table) = [matrix.has_long_names(), true].into_iter().map(table).find(fits) {
        screen.line("", "");
        screen.table(&table);
    }
}

fn by_class(screen: &mut Screen, held_out: &HeldOut) {
    let scored = classes::scored(held_out);
    screen.line("", "");
    if scored.len() > MOST_CLASSES {
        screen.table(&classes::table(held_out, &classes::weakest(held_out, 10)));
        screen.note(&format!(
            "These are the classes with the lowest F1; results.json has all {}.",
            count(held_out.per_class.len())
        ));
    } else {
        screen.table(&classes::table(held_out, &scored));
        classes::unscored(held_out).inspect(|absent| screen.note(absent));
    }
}

pub fn predictions(screen: &mut Screen, results: &Results) {
    for (number, answer) in (1..).zip(&results.predictions) {
        let prediction = neighbors::headline(answer, results);
        let from = counted(answer.neighbor_count, "neighbour");
        let uncertainty = neighbors::uncertainty(answer, results).map_or(String::new(), |text| format!(" ({text})"));
        screen.heading(BOLD, &format!("Prediction {number}: {prediction}{uncertainty}, from {from}"));
        targets::answer_table(answer, results).inspect(|table| screen.table(table));
        let nearest = &answer.neighbors[..answer.neighbors.len().min(NEIGHBORS)];
        screen.table(&neighbors::table(
            results,
            &PredictedRow { name: "New row", actual: None, values: &answer.values },
            nearest,
            neighbors::others(results, &answer.neighbors[nearest.len()..]).as_ref(),
        ));
        if nearest.iter().any(|neighbor| neighbor.adjusted.is_some()) {
            screen.note(&how_adjusted_combine(results));
        }
        if answer.neighbors.len() > NEIGHBORS {
            screen.note("The other neighbours are taken together by their weights; results.json lists them.");
        }
    }
}
