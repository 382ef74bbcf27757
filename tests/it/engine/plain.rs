//! KNN by the book: scale from scratch, measure every row, weigh every row, for one K at a time.

use ksweep::{
    sample::{Column, Features, Predictions, Target},
    settings::{Distance, Scaling, Settings, Ties, VoteTies, Weights},
};

fn quantile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let place = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    below + (above - below) * place.fract()
}

/// Every row as a vector, with a 0/1 column for each value of a category.
fn vectors(features: &Features, train: &[u32], settings: &Settings) -> Vec<Vec<f64>> {
    let mut rows = vec![Vec::new(); features.rows()];
    for column in &features.columns {
        let values = match column {
            Column::Numbers(values) => values,
            Column::Categories(codes) => {
                let levels = 0..=*codes.iter().max().unwrap();
                rows.iter_mut()
                    .zip(codes)
                    .for_each(|(row, &code)| row.extend(levels.clone().map(|l| f64::from(l == code))));
                continue;
            }
            _ => unreachable!("vectors are compared with their entries as numbers"),
        };
        let observed: Vec<f64> = train.iter().map(|&row| values[row as usize]).filter(|x| !x.is_nan()).collect();
        let median = if observed.is_empty() { 0.0 } else { quantile(&observed, 0.5) };
        let filled: Vec<f64> = values.iter().map(|&x| if x.is_nan() { median } else { x }).collect();
        let learned: Vec<f64> = train.iter().map(|&row| filled[row as usize]).collect();
        let [least, low, middle, high, most] = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| quantile(&learned, share));
        let mean = if least == most { least } else { learned.iter().sum::<f64>() / learned.len() as f64 };
        let deviation = (learned.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / learned.len() as f64).sqrt();
        let (centre, spread) = match settings.feature_space.scaling {
            Scaling::ZScore => (mean, deviation),
            Scaling::MinMax => (least, most - least),
            Scaling::Robust => (middle, if high > low { high - low } else { deviation }),
            _ => (0.0, 1.0),
        };
        rows.iter_mut()
            .zip(filled)
            .for_each(|(row, x)| row.push((x - centre) / if least == most { 1.0 } else { spread }));
    }
    rows
}

fn distance(a: &[f64], b: &[f64], distance: Distance) -> f64 {
    let sizes = a.iter().zip(b).map(|(a, b)| (a - b).abs());
    match distance {
        Distance::Manhattan => sizes.sum(),
        Distance::Chebyshev => sizes.fold(0.0, f64::max),
        Distance::Minkowski(p) => sizes.map(|size| size.powf(p)).sum::<f64>().powf(1.0 / p),
        Distance::Cosine => {
            let [first, second] = [a, b].map(|row| row.iter().map(|x| x * x).sum::<f64>().sqrt());
            let half = a.iter().zip(b).map(|(a, b)| (a / first - b / second).powi(2)).sum::<f64>() / 2.0;
            if first == 0.0 || second == 0.0 { 1.0 } else { half * f64::from(half >= 1e-24) }
        }
        _ => sizes.map(|size| size * size).sum::<f64>().sqrt(),
    }
}

fn weights(distances: &[f64], settings: &Settings) -> Vec<f64> {
    let mut sorted = distances.to_vec();
    sorted.sort_by(f64::total_cmp);
    let kth = sorted[settings.k - 1];
    let ties = |d: f64| (d - kth).abs() <= 1e-9 * kth;
    let places = (settings.k - distances.iter().filter(|&&d| d < kth && !ties(d)).count()) as f64;
    let (tied, mut earlier) = (distances.iter().filter(|&&d| ties(d)).count() as f64, 0.0);
    let weight = |&d: &f64| {
        earlier += f64::from(ties(d));
        let count = match settings.voting.ties {
            _ if !ties(d) => f64::from(d < kth),
            Ties::Share => places / tied,
            Ties::RowOrder => f64::from(earlier <= places),
        };
        match settings.voting.weights {
            Weights::Uniform => count,
            _ if sorted[0] == 0.0 => count * f64::from(d == 0.0),
            _ => count / d,
        }
    };
    let weights: Vec<f64> = distances.iter().map(weight).collect();
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}

/// Adds each candidate's prediction for each of the `queries` rows. The candidates share one feature space.
pub fn predict(
    features: &Features,
    target: &Target,
    train: &[u32],
    queries: &[u32],
    candidates: &[Settings],
    to: &mut [Predictions],
) {
    let rows = vectors(features, train, &candidates[0]);
    for &query in queries {
        let measure =
            |&row: &u32| distance(&rows[query as usize], &rows[row as usize], candidates[0].feature_space.distance);
        let distances: Vec<f64> = train.iter().map(measure).collect();
        for (settings, to) in candidates.iter().zip(&mut *to) {
            let neighbors =
                || train.iter().zip(weights(&distances, settings)).map(|(&row, weight)| (target.of(row), weight));
            if target.classes() == 0 {
                to.values.push(neighbors().map(|(value, weight)| value * weight).sum());
                continue;
            }
            let (mut votes, mut nearest) = (vec![0.0; target.classes()], vec![f64::INFINITY; target.classes()]);
            for ((class, weight), &distance) in neighbors().zip(&distances).filter(|neighbor| neighbor.0.1 > 0.0) {
                votes[class as usize] += weight;
                nearest[class as usize] = nearest[class as usize].min(distance);
            }
            let top = votes.iter().copied().fold(0.0, f64::max);
            let mut leading: Vec<usize> =
                (0..votes.len()).filter(|&class| votes[class] >= top * (1.0 - 1e-9)).collect();
            if settings.voting.vote_ties == VoteTies::Nearest {
                let least = leading.iter().map(|&class| nearest[class]).fold(f64::INFINITY, f64::min);
                leading.retain(|&class| nearest[class] <= least * (1.0 + 1e-9));
            }
            to.values.push(leading[0] as f64);
            to.probabilities.push((0..).zip(votes).filter(|share| share.1 > 0.0));
        }
    }
}
