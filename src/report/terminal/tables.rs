//! The tables under the answer. Each shows what fits on a screen, and says where the rest is.

use unicode_width::UnicodeWidthStr;

use super::{Screen, grid};
use crate::{
    results::{HeldOut, Results},
    wording::{
        Notation, classes, count, counted, cv_score,
        learned::how_adjusted_combine,
        name,
        names::shortened,
        neighbors::{self, Subject},
        predicted, rough_percent,
        settings::{Words, by_rank, families, how_wide_chooses, label, varied_keys},
        target_amount, verdict,
    },
};

const CANDIDATES: usize = 5;
const CLASSES: usize = 30;
const NEIGHBORS: usize = 10;

pub fn candidates(screen: &mut Screen, results: &Results) {
    let Some(validation) = verdict::validation(results) else { return };
    let families = families(results);
    let mut shown: Vec<usize> = match &families[..] {
        [only] => only.members.clone(),
        _ => families.iter().map(|family| family.leader).collect(),
    };
    shown.sort_by(|&a, &b| by_rank(results, a, b));
    shown.truncate(CANDIDATES);
    if !shown.contains(&results.chosen_candidate) {
        shown.push(results.chosen_candidate);
    }
    let words: Vec<_> = shown.iter().map(|&i| Words::of(&results.candidates[i].settings)).collect();
    let keys = varied_keys(&words.iter().collect::<Vec<_>>());

    let mut header = vec![String::new()];
    header.extend(keys.iter().map(|key| label(key)).chain(["K".to_owned()]));
    header.extend(results.metrics.iter().map(|&metric| name(metric)));
    header.insert(keys.len() + 3, "± se".to_owned());
    let mut rows = vec![header];
    for (&i, words) in shown.iter().zip(&words) {
        let (candidate, first) = (&results.candidates[i], results.metric());
        let mut row = vec![if i == results.chosen_candidate { "chosen" } else { "" }.to_owned()];
        row.extend(keys.iter().map(|key| words.get(key).to_owned()).chain([candidate.settings.k.to_string()]));
        row.extend(results.metrics.iter().map(|&m| Notation::of(m, results).write(cv_score(results, i, m))));
        let se = candidate.cv.get(&first).and_then(|score| score.se);
        row.insert(keys.len() + 3, Notation::of(first, results).write(se));
        rows.push(row);
    }
    let among = match results.candidates.len() {
        all if !results.stages.is_empty() => format!(": the leaders among {}", counted(all, "candidate")),
        all if all > shown.len() => format!(": the best of {}", counted(all, "candidate")),
        _ => String::new(),
    };
    screen.heading(&format!("Cross-validation on {validation}{among}"));
    screen.table(&rows, keys.len() + 1);
}

pub fn stages(screen: &mut Screen, results: &Results) {
    if results.stages.is_empty() {
        return;
    }
    let notation = Notation::of(results.metric(), results);
    let mut rows = vec![vec!["step".to_owned(), name(results.metric()), "loss removed".to_owned()]];
    for stage in &results.stages {
        rows.push(vec![stage.name.clone(), notation.write(stage.score), Notation::Percent.write(stage.gain)]);
    }
    screen.heading("The wide search, step by step");
    screen.table(&rows, 1);
    screen.note(&how_wide_chooses(results));
}

pub fn held_out(screen: &mut Screen, results: &Results) {
    let Some(held_out) = results.held_out() else { return };
    screen.heading(&format!("Scores on {}", verdict::unseen_rows(held_out.rows, verdict::held_out_source(results))));
    let score = |&metric| Notation::of(metric, results).write(held_out.metrics.get(&metric).copied().flatten());
    for metrics in results.metrics.chunks(6) {
        screen.table(&[metrics.iter().map(|&metric| name(metric)).collect(), metrics.iter().map(score).collect()], 0);
    }
    if !held_out.per_class.is_empty() {
        confusion(screen, results, held_out);
        by_class(screen, held_out);
    }
}

fn confusion(screen: &mut Screen, results: &Results, held_out: &HeldOut) {
    if results.classes.len() > CLASSES {
        return;
    }
    let names = shortened(&results.classes.iter().map(String::as_str).collect::<Vec<_>>(), &grid::clipped);
    let table = |numbered: bool| {
        let labels = (1..).zip(&names);
        let columns = labels.clone().map(|(i, class)| if numbered { format!("#{i}") } else { class.clone() });
        let mut rows = vec![["true \\ predicted".to_owned()].into_iter().chain(columns).collect::<Vec<_>>()];
        for ((i, class), counts) in labels.zip(&held_out.confusion) {
            let label = if numbered { format!("#{i} {class}") } else { class.clone() };
            rows.push([label].into_iter().chain(counts.iter().map(|&rows| count(rows))).collect());
        }
        rows
    };
    let fits = |rows: &Vec<Vec<String>>| {
        let widest =
            |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0).min(grid::CELL_WIDTH);
        grid::span(&(0..rows[0].len()).map(widest).collect::<Vec<_>>()) <= grid::WIDTH
    };
    if let Some(rows) = [false, true].into_iter().map(table).find(fits) {
        screen.text.push('\n');
        screen.table(&rows, 1);
    }
}

fn by_class(screen: &mut Screen, held_out: &HeldOut) {
    let scored = classes::scored(held_out);
    let is_cut = scored.len() > CLASSES;
    let shown = if is_cut { classes::weakest(held_out, 10) } else { scored };
    let mut rows = vec![["class", "precision", "recall", "F1", "support"].map(str::to_owned).to_vec()];
    let names = shortened(&shown.iter().map(|scores| scores.class.as_str()).collect::<Vec<_>>(), &grid::clipped);
    rows.extend(names.iter().zip(&shown).map(|(name, scores)| classes::cells(name, scores)));
    rows.extend(classes::averages(held_out).map(|(name, scores)| classes::cells(&name, scores)));
    screen.text.push('\n');
    screen.table(&rows, 1);
    if is_cut {
        let all = count(held_out.per_class.len());
        screen.note(&format!("These are the {} classes with the lowest F1; results.json has all {all}.", shown.len()));
    } else if let Some(absent) = classes::unscored(held_out) {
        screen.note(&absent);
    }
}

pub fn answers(screen: &mut Screen, results: &Results) {
    for (number, answer) in (1..).zip(&results.predictions) {
        let prediction = predicted(&answer.prediction, results);
        let probability = answer.shares.iter().find(|probability| probability.class == prediction);
        let vote = probability
            .map_or(String::new(), |probability| format!(", with probability {}", rough_percent(probability.share)));
        let ends = answer.interval.map(|ends| ends.map(|end| target_amount(end, results)));
        let interval = ends.map_or(String::new(), |[low, high]| format!(" (90% prediction interval {low} to {high})"));
        let from = counted(answer.neighbor_count, "neighbour");
        screen.heading(&format!("Prediction {number}: {prediction}{interval}{vote}, from {from}"));
        let subject = Subject { name: "new row", actual: None, values: &answer.values };
        let nearest = &answer.neighbors[..answer.neighbors.len().min(NEIGHBORS)];
        screen.table(&neighbors::table(results, &subject, nearest), if results.classes.is_empty() { 1 } else { 2 });
        if nearest.iter().any(|neighbor| neighbor.adjusted.is_some()) {
            screen.note(&how_adjusted_combine(results));
        }
        if answer.neighbors.len() > NEIGHBORS {
            screen.note(&format!("These are the nearest {NEIGHBORS}; results.json has them all."));
        }
    }
}
