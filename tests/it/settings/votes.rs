//! Every voting beside a plain implementation, on data full of ties and copies.

use ksweep::{
    basics::Random,
    knn::Knn,
    metrics::Metric,
    sample::{Column, Target},
    settings::{Adjustment, Average, ClassWeights, Grid, Named, Scaling, Settings, TargetScale, Ties, Weights},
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
    Data::new(columns, Target::Values((0..KNOWN + 8).map(|_| 1.0 + random.below(9) as f64).collect()))
}

fn all<T: Named>() -> Vec<T> {
    T::NAMES.iter().map(|name| name.parse().unwrap()).collect()
}

fn every_voting(data: &Data) -> Vec<Settings> {
    let mut grid = Grid { k: vec![1, 4, 17], scaling: vec![Scaling::None], weights: all(), ..Grid::default() };
    grid.adjustment = vec![Adjustment::None, Adjustment::Linear];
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
        Column::Categories(_) => unreachable!(),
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
            Weights::Uniform => 1.0,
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
    if voting.class_weights == ClassWeights::Balanced {
        let alike = |row: u32| (0..KNOWN as u32).filter(|&other| data.target.of(other) == data.target.of(row)).count();
        (0..).zip(&mut weights).for_each(|(row, weight)| *weight /= alike(row) as f64);
    }
    if voting.adjustment == Adjustment::Linear {
        fit_plane(&mut weights, &(0..KNOWN).map(|row| offset(data, query, row)).collect::<Vec<_>>(), size);
    }
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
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

fn plain_value(data: &Data, weights: &[f64], settings: &Settings) -> f64 {
    let by_logs = settings.voting.target_scale == TargetScale::Log;
    let onto_scale = |value: f64| if by_logs { value.ln() } else { value };
    let rows = || (0..).map(|row| onto_scale(data.target.of(row))).zip(weights);
    let up_to = |limit: f64| rows().filter(|row| row.0 <= limit).map(|row| row.1).sum::<f64>();
    let first_above =
        |share: f64| rows().map(|row| row.0).filter(|&value| up_to(value) > share).fold(f64::MAX, f64::min);
    let combined = match settings.voting.average {
        Average::Mean => rows().map(|(value, weight)| value * weight).sum(),
        Average::Median => (first_above(0.5 - 1e-9) + first_above(0.5 + 1e-9)) / 2.0,
    };
    if by_logs { combined.exp() } else { combined }
}

fn plain_shares(data: &Data, weights: &[f64]) -> Vec<f64> {
    let mut votes = vec![0.0; data.target.classes()];
    (0..).zip(weights).for_each(|(row, weight)| votes[data.target.of(row) as usize] += weight);
    let total: f64 = votes.iter().map(|vote| vote.max(0.0)).sum();
    votes.iter().map(|vote| vote.max(0.0) / total).collect()
}

#[test]
fn every_voting_equals_the_plain_one() {
    for data in [lattice(1), lattice(2).cut(&[6.5]), lattice(3).cut(&[2.5, 4.5])] {
        let (candidates, queries) = (every_voting(&data), &data.rows[KNOWN..]);
        let each: Vec<_> = candidates.iter().map(|settings| (settings.k, settings.voting)).collect();
        let together = data.fit(KNOWN, &candidates[0]).predict_each(&data.features, queries, &each, true);
        for (settings, together) in candidates.iter().zip(together) {
            let (alone, shown) = data.fit(KNOWN, settings).explain(&data.features, queries, settings.k, <[_]>::to_vec);
            assert_close(&alone.values, &together.values, 1e-12, settings);
            for (i, neighbors) in shown.iter().enumerate() {
                let (weights, mut found) = (plain_weights(&data, KNOWN + i, settings), vec![0.0; KNOWN]);
                neighbors.iter().for_each(|neighbor| found[neighbor.row as usize] = neighbor.weight);
                assert_close(&found, &weights, 1e-9, settings);
                if data.target.classes() == 0 {
                    assert_close(&[alone.values[i]], &[plain_value(&data, &weights, settings)], 1e-9, settings);
                    continue;
                }
                let probabilities = plain_shares(&data, &weights);
                let found: Vec<f64> =
                    (0..probabilities.len() as u32).map(|class| together.probabilities.of_class(i, class)).collect();
                assert_close(&found, &probabilities, 1e-9, settings);
                let winner = alone.values[i] as usize;
                match settings.voting.threshold {
                    Some(threshold) => assert_eq!(winner == 1, probabilities[1] > threshold - 1e-10, "{settings:?}"),
                    None => {
                        assert!(probabilities.iter().all(|share| *share < probabilities[winner] + 1e-9), "{settings:?}")
                    }
                }
            }
        }
    }
}

/// The shared search must give each fold its own class sizes, fills and factors.
#[test]
fn out_of_fold_votes_are_those_of_a_model_of_the_fold() {
    for data in [lattice(4), lattice(5).cut(&[6.5]), Data::mixed(40, 6).cut(&[2.0, 6.0])] {
        let mut candidates = every_voting(&data);
        candidates.retain(|settings| settings.k == 4);
        candidates.iter_mut().for_each(|settings| settings.geometry.scaling = Scaling::MinMax);
        let each: Vec<_> = candidates.iter().map(|settings| (settings.k, settings.voting)).collect();
        for folds in [data.folds(3, 2), data.leave_one_out()] {
            let repeat = folds.repeats.len() - 1;
            let shared =
                data.validation(&folds, &[Metric::Mae]).out_of_fold(&candidates, &data.rows, false).remove(repeat);
            for fold in 0..3 {
                let (known, held_out) = (folds.train(repeat, fold), folds.validation(repeat, fold));
                let model = Knn::fit(data.sample(&known), &candidates[0], 0);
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
    let data = Data::new(vec![Column::Numbers(vec![1.0, 2.0, 4.0, 0.0])], Target::Values(vec![10.0, 20.0, 90.0, 0.0]));
    let model = data.fit(3, &settings(json!({ "k": 3, "weights": "triangular" })));
    assert_close(&model.predict(&data.features, &[3]).values, &[(0.75 * 10.0 + 0.5 * 20.0) / 1.25], 1e-12, &"");
}

#[test]
fn a_target_without_a_logarithm_is_averaged_as_it_is() {
    let data = Data::new(vec![Column::Numbers(vec![0.0, 1.0, 3.0])], Target::Values(vec![-2.0, 4.0, 9.0]));
    let log = settings(json!({ "k": 2, "target_scale": "log" }));
    assert!(log.check(data.sample(&data.rows)).is_err());
    let predictions = Knn::fit(data.sample(&data.rows), &log, 0).predict(&data.features, &[0, 2]);
    assert_close(&predictions.values, &[1.0, 6.0], 1e-12, &"");
}
