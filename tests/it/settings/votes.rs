//! Every voting beside a plain implementation, on data full of ties and copies.

use ksweep::{
    basics::Random,
    knn::{Knn, preprocess::Preprocessor},
    sample::{Column, TargetColumn},
    settings::{
        Adjustment, Average, ClassWeights, Grid, Named, ProbabilityRule, Scaling, Settings, TargetScale, Ties, Voting,
        Weights,
    },
    tune::metrics::Metric,
};
use serde_json::json;

use super::cases::{Data, assert_close, settings};

const KNOWN: usize = 70;
const WIDTH: usize = 2;

/// Small whole numbers, whose squared distances are exact. A fifth of the rows are at the origin.
fn lattice(seed: u64) -> Data {
    let mut random = Random::new(seed, "lattice");
    let mut column = || (0..KNOWN + 8).map(|i| if i % 5 == 0 { 0.0 } else { random.below(7) as f64 }).collect();
    let columns = (0..WIDTH).map(|_| Column::Numbers(column())).collect();
    Data::new(columns, TargetColumn::Values((0..KNOWN + 8).map(|_| 1.0 + random.below(9) as f64).collect()).into())
}

fn all<T: Named>() -> Vec<T> {
    T::NAMES.iter().map(|name| name.parse().unwrap()).collect()
}

fn every_voting(data: &Data) -> Vec<Settings> {
    let mut grid = Grid { k: vec![1, 4, 17], scaling: vec![Scaling::None], weights: all(), ..Grid::default() };
    grid.adjustment = vec![Adjustment::None, Adjustment::Linear, Adjustment::HalfAdditive];
    (grid.temperature, grid.nugget) = (vec![Some(0.8)], vec![Some(0.4)]);
    grid.probabilities = all();
    match data.target.classes() {
        0 => (grid.average, grid.target_scale) = (all(), all()),
        2 => (grid.class_weights, grid.threshold) = (all(), vec![None, Some(0.25)]),
        _ => grid.class_weights = all(),
    }
    all().into_iter().flat_map(|ties| Grid { ties, ..grid.clone() }.candidates(KNOWN)).collect()
}

fn offset(data: &Data, from: usize, to: usize) -> [f64; WIDTH] {
    std::array::from_fn(|j| match &data.features.columns[j] {
        Column::Numbers(values) => values[to] - values[from],
        _ => unreachable!(),
    })
}

/// The weight of each training row, straight from the definitions.
fn plain_weights(data: &Data, query: usize, Settings { k, voting, .. }: &Settings) -> Vec<f64> {
    let distances: Vec<f64> =
        (0..KNOWN).map(|row| offset(data, query, row)).map(|[x, y]| (x * x + y * y).sqrt()).collect();
    let mut sorted = distances.clone();
    sorted.sort_by(f64::total_cmp);
    let (last, next, size) = (sorted[k - 1], sorted[*k], *k as f64);
    let places_at = |distance: f64| (1..=*k).filter(|place| sorted[place - 1] == distance).collect::<Vec<_>>();
    let count = |row: usize| {
        let tied = |rows: &[f64]| rows.iter().filter(|&&distance| distance == last).count();
        match voting.ties {
            _ if distances[row] != last => f64::from(distances[row] < last),
            Ties::Share => places_at(last).len() as f64 / tied(&distances) as f64,
            Ties::RowOrder => f64::from(tied(&distances[..row]) < places_at(last).len()),
        }
    };
    let kernel = |distance: f64| {
        let (part, places) = (if next > 0.0 { distance / next } else { 1.0 }, places_at(distance));
        let by_place =
            |weight: &dyn Fn(f64) -> f64| places.iter().map(|&i| weight(i as f64)).sum::<f64>() / places.len() as f64;
        // The normal quantiles of 1 / (2 (K + 1)), from SciPy.
        let reach = [(1, 0.674_489_750_196_081_7), (4, 1.281_551_565_544_600_4), (17, 1.914_505_825_055_557)];
        match voting.weights {
            Weights::Uniform | Weights::Kriging => 1.0,
            Weights::Softmax => (-distance / 0.8).exp(),
            Weights::Distance | Weights::InverseSquare if sorted[0] == 0.0 => f64::from(distance == 0.0),
            Weights::Distance => 1.0 / distance,
            Weights::InverseSquare => 1.0 / (distance * distance),
            Weights::Triangular => 1.0 - part,
            Weights::Epanechnikov => 0.75 * (1.0 - part * part),
            Weights::Gaussian => (-(part * reach.iter().find(|entry| entry.0 == *k).unwrap().1).powi(2) / 2.0).exp(),
            Weights::Rank => by_place(&|i| size + 1.0 - i),
            // Samworth's formula, in two dimensions.
            Weights::Optimal => by_place(&|i| (2.0 - (i * i - (i - 1.0) * (i - 1.0)) / size) / size),
        }
    };
    let mut weights: Vec<f64> =
        (0..KNOWN).map(|i| if count(i) > 0.0 { count(i) * kernel(distances[i]) } else { 0.0 }).collect();
    if weights.iter().all(|&weight| weight == 0.0) {
        weights = (0..KNOWN).map(count).collect();
    }
    if voting.weights == Weights::Kriging && last > 0.0 {
        weights = krige(data, &distances, &weights);
    }
    if voting.class_weights == ClassWeights::Balanced && voting.probabilities == ProbabilityRule::Weighted {
        (0..).zip(&mut weights).for_each(|(row, weight)| *weight /= class_count(data, data.target.of(row)));
    }
    if voting.adjustment == Adjustment::Linear {
        fit_plane(&mut weights, &(0..KNOWN).map(|row| offset(data, query, row)).collect::<Vec<_>>(), size);
    }
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}

fn class_count(data: &Data, class: f64) -> f64 {
    (0..KNOWN as u32).filter(|&row| data.target.of(row) == class).count() as f64
}

/// The textbook system in the variogram, with a Lagrange multiplier, solved again until no weight is negative.
fn krige(data: &Data, distances: &[f64], counts: &[f64]) -> Vec<f64> {
    let mean_distance =
        counts.iter().zip(distances).map(|(count, d)| count * d).sum::<f64>() / counts.iter().sum::<f64>();
    let mut rows: Vec<usize> = (0..KNOWN).filter(|&row| counts[row] > 0.0).collect();
    loop {
        let variogram = |a: usize, b: usize| match offset(data, a, b) {
            _ if a == b => -0.4 * mean_distance / counts[a],
            [x, y] => x.hypot(y),
        };
        let equation = |&a: &usize| rows.iter().map(|&b| variogram(a, b)).chain([1.0, distances[a]]).collect();
        let mut system: Vec<Vec<f64>> = rows.iter().map(equation).collect();
        system.push(rows.iter().map(|_| 1.0).chain([0.0, 1.0]).collect());
        for i in 0..system.len() {
            let pivot = (i..system.len()).max_by(|&a, &b| system[a][i].abs().total_cmp(&system[b][i].abs())).unwrap();
            system.swap(i, pivot);
            let unit: Vec<f64> = system[i].iter().map(|cell| cell / system[i][i]).collect();
            system
                .iter_mut()
                .for_each(|row| *row = row.iter().zip(&unit).map(|(cell, unit)| cell - row[i] * unit).collect());
            system[i] = unit;
        }
        let mut weights = vec![0.0; KNOWN];
        rows.iter().zip(&system).for_each(|(&row, solved)| weights[row] = solved[solved.len() - 1]);
        if weights.iter().all(|&weight| weight >= 0.0) {
            return weights;
        }
        rows.retain(|&row| weights[row] > 0.0);
    }
}

/// The intercept's row of the inverted normal equations, by cofactors.
fn fit_plane(weights: &mut [f64], offsets: &[[f64; WIDTH]], k: f64) {
    let sum =
        |term: &dyn Fn(f64, f64) -> f64| weights.iter().zip(offsets).map(|(w, &[x, y])| w * term(x, y)).sum::<f64>();
    let penalty = 0.2 * sum(&|x, y| x * x + y * y) / k;
    let (sx, sy, sxy) = (sum(&|x, _| x), sum(&|_, y| y), sum(&|x, y| x * y));
    let (sxx, syy) = (sum(&|x, _| x * x) + penalty, sum(&|_, y| y * y) + penalty);
    if penalty > 0.0 {
        let row = [sxx * syy - sxy * sxy, sy * sxy - sx * syy, sx * sxy - sy * sxx];
        weights.iter_mut().zip(offsets).for_each(|(weight, [x, y])| *weight *= row[0] + row[1] * x + row[2] * y);
    }
}

/// For each training row and output: what the voting's additive model adds on the way to the query.
fn plain_adjustments(data: &Data, model: &Knn, query: usize, voting: &Voting) -> Vec<Vec<f64>> {
    let (classes, log) = (data.target.classes(), voting.target_scale == TargetScale::Log);
    let Some(share) = voting.adjustment.additive_share() else { return vec![vec![0.0; classes.max(1)]; KNOWN] };
    let additive = model.preprocessor().additive.iter().find(|model| model.log == log).unwrap();
    let trend = |row: usize| additive.predict(&data.features, &[row as u32], classes);
    (0..KNOWN).map(|row| trend(query).iter().zip(trend(row)).map(|(to, from)| share * (to - from)).collect()).collect()
}

fn plain_value(data: &Data, weights: &[f64], adjustments: &[Vec<f64>], voting: &Voting) -> f64 {
    let by_logs = voting.target_scale == TargetScale::Log;
    let onto_scale = |value: f64| if by_logs { value.ln() } else { value };
    let rows = || (0..).zip(adjustments).map(|(row, by)| onto_scale(data.target.of(row)) + by[0]).zip(weights);
    let up_to = |limit: f64| rows().filter(|row| row.0 <= limit).map(|row| row.1).sum::<f64>();
    let first_above =
        |share: f64| rows().map(|row| row.0).filter(|&value| up_to(value) > share).fold(f64::MAX, f64::min);
    let combined = match voting.average {
        Average::Mean => rows().map(|(value, weight)| value * weight).sum(),
        Average::Median => (first_above(0.5 - 1e-9) + first_above(0.5 + 1e-9)) / 2.0,
        Average::TrimmedMean => {
            let mut values: Vec<f64> = rows().map(|row| row.0).collect();
            values.sort_by(f64::total_cmp);
            values.dedup();
            let kept = |limit: f64| up_to(limit).clamp(0.2, 0.8);
            values.iter().map(|&value| value * (kept(value) - kept(value.next_down())) / 0.6).sum()
        }
    };
    if by_logs { combined.exp() } else { combined.max(0.0) }
}

/// A local fit goes no farther beyond the values that count than those lie from their median.
fn plain_bounds(data: &Data, query: usize, settings: &Settings) -> [f64; 2] {
    let voting = Voting { ties: settings.voting.ties, ..Voting::default() };
    let counts = plain_weights(data, query, &Settings { voting, ..settings.clone() });
    let values = || (0..).zip(&counts).filter(|row| *row.1 > 0.0).map(|(row, _)| data.target.of(row));
    let up_to =
        |limit: f64| (0..).zip(&counts).filter(|row| data.target.of(row.0) <= limit).map(|row| row.1).sum::<f64>();
    let [low, high] =
        [0.5 - 1e-9, 0.5 + 1e-9].map(|share| values().filter(|&it| up_to(it) > share).fold(f64::MAX, f64::min));
    [2.0 * values().fold(f64::MAX, f64::min) - high, 2.0 * values().fold(0.0, f64::max) - low]
}

fn plain_probabilities(data: &Data, weights: &[f64], adjustments: &[Vec<f64>]) -> Vec<f64> {
    let vote = |class: usize| {
        let of_row = |row: usize| f64::from(data.target.of(row as u32) == class as f64) + adjustments[row][class];
        (0..KNOWN).map(|row| weights[row] * of_row(row)).sum::<f64>().max(0.0)
    };
    let total: f64 = (0..data.target.classes()).map(vote).sum();
    (0..data.target.classes()).map(|class| vote(class) / total).collect()
}

/// A model that can make the predictions of all the candidates.
fn fit_for_all(data: &Data, rows: &[u32], candidates: &[Settings]) -> Knn {
    let (sample, votings) = (data.sample(rows), candidates.iter().map(|settings| settings.voting));
    let preprocessor = Preprocessor::learn(&candidates[0].feature_space, sample, 0).with_additive(votings, sample);
    Knn::with_preprocessor(sample, &candidates[0], preprocessor)
}

#[test]
fn every_voting_equals_the_plain_one() {
    for data in [lattice(1), lattice(2).cut(&[6.5]), lattice(3).cut(&[2.5, 4.5])] {
        let (candidates, queries) = (every_voting(&data), &data.rows[KNOWN..]);
        let each: Vec<_> = candidates.iter().map(|settings| (settings.k, settings.voting)).collect();
        let model = fit_for_all(&data, &data.rows[..KNOWN], &candidates);
        for (settings, together) in candidates.iter().zip(model.predict_each(&data.features, queries, &each, true)) {
            let own = Knn::with_preprocessor(data.sample(&data.rows[..KNOWN]), settings, model.preprocessor().clone());
            let ((alone, shown), voting) =
                (own.explain(&data.features, queries, settings.k, <[_]>::to_vec), &settings.voting);
            assert_close(&alone.values, &together.values, 1e-12, settings);
            for (i, neighbors) in shown.iter().enumerate() {
                let (weights, mut found) = (plain_weights(&data, KNOWN + i, settings), vec![0.0; KNOWN]);
                neighbors.iter().for_each(|neighbor| found[neighbor.row as usize] = neighbor.weight);
                assert_close(&found, &weights, 1e-9, settings);
                let adjustments = plain_adjustments(&data, &model, KNOWN + i, voting);
                if data.target.classes() == 0 {
                    let is_local = voting.adjustment == Adjustment::Linear;
                    let [low, high] = if is_local { plain_bounds(&data, KNOWN + i, settings) } else { [0.0, f64::MAX] };
                    let value = plain_value(&data, &weights, &adjustments, voting).clamp(low, high);
                    assert_close(&[alone.values[i]], &[value], 1e-9, settings);
                    continue;
                }
                let mut votes = plain_probabilities(&data, &weights, &adjustments);
                let found: Vec<f64> =
                    (0..votes.len() as u32).map(|class| together.probabilities.of_class(i, class)).collect();
                assert_close(&found, &votes, 1e-9, settings);
                if voting.probabilities == ProbabilityRule::Unweighted {
                    (0..).zip(&mut votes).for_each(|(class, vote)| *vote /= class_count(&data, class.into()));
                }
                let (winner, total) = (alone.values[i] as usize, votes.iter().sum::<f64>());
                match voting.threshold {
                    Some(threshold) => assert_eq!(winner == 1, votes[1] / total > threshold - 1e-10, "{settings:?}"),
                    None => assert!(votes.iter().all(|vote| *vote < votes[winner] + 1e-9), "{settings:?}"),
                }
            }
        }
    }
}

/// The shared search must give each fold its own class sizes, fills and factors.
#[test]
fn out_of_fold_votes_are_those_of_a_model_of_the_fold() {
    let all_data = [lattice(4), lattice(5).cut(&[6.5]), Data::mixed(40, 6).cut(&[2.0, 6.0])];
    for (data, is_additive) in all_data.iter().flat_map(|data| [(data, false), (data, true)]) {
        let mut candidates = every_voting(data);
        // With an additive model to fit, each fold has a search of its own.
        candidates.retain(|it| it.k == 4 && it.voting.adjustment.additive_share().is_some() == is_additive);
        candidates.iter_mut().for_each(|settings| settings.feature_space.scaling = Scaling::MinMax);
        let each: Vec<_> = candidates.iter().map(|settings| (settings.k, settings.voting)).collect();
        for folds in [data.folds(3, 2), data.leave_one_out()] {
            let repeat = folds.repeats.len() - 1;
            let shared =
                data.validation(&folds, &[Metric::Mae]).out_of_fold(&candidates, &data.rows, false).remove(repeat);
            for fold in 0..3 {
                let (known, held_out) = (folds.train(repeat, fold), folds.validation(repeat, fold));
                let model = fit_for_all(data, &known, &candidates);
                for (i, own) in model.predict_each(&data.features, &held_out, &each, false).iter().enumerate() {
                    assert_close(
                        &ksweep::sample::gather(&shared[i].values, &held_out),
                        &own.values,
                        1e-9,
                        &candidates[i],
                    );
                }
            }
        }
    }
}

#[test]
fn a_kernel_works_when_k_is_every_row() {
    let data = Data::new(
        vec![Column::Numbers(vec![1.0, 2.0, 4.0, 0.0])],
        TargetColumn::Values(vec![10.0, 20.0, 90.0, 0.0]).into(),
    );
    let model = data.fit(3, &settings(json!({ "k": 3, "weights": "triangular" })));
    assert_close(&model.predict(&data.features, &[3]).values, &[(0.75 * 10.0 + 0.5 * 20.0) / 1.25], 1e-12, &"");
}

#[test]
fn a_target_without_a_logarithm_is_averaged_as_it_is() {
    let data = Data::new(vec![Column::Numbers(vec![0.0, 1.0, 3.0])], TargetColumn::Values(vec![-2.0, 4.0, 9.0]).into());
    let log = settings(json!({ "k": 2, "target_scale": "log" }));
    assert!(log.check(data.sample(&data.rows)).is_err());
    let predictions = Knn::fit(data.sample(&data.rows), &log, 0).predict(&data.features, &[0, 2]);
    assert_close(&predictions.values, &[1.0, 6.0], 1e-12, &"");
}
