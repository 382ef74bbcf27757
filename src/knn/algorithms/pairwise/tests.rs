//! The search against plain definitions of the distances, on seeded rows with copies, ties and missing values.

use std::collections::BTreeMap;

use crate::{
    basics::Random,
    data::{
        sample::{Column, Documents, Features, Sample, Series, SparseVectors, TargetColumn, gather},
        split::{FoldKind, Folds},
    },
    knn::{
        FoldModels, Knn, PreprocessorCache,
        settings::{Distance, FeatureSpace, Normalization, Scaling, Settings, Voting, Weights},
    },
};

const TRAIN: usize = 70;
const ROWS: usize = 90;

type Channels = Vec<Vec<f64>>;
type Weighted = BTreeMap<String, f64>;

fn plain_dtw(a: &Channels, b: &Channels, percent: usize) -> f64 {
    let [n, m] = [a[0].len(), b[0].len()];
    let reach = (percent * n.max(m)).div_ceil(100);
    let mut cells = vec![vec![f64::INFINITY; m + 1]; n + 1];
    cells[0][0] = 0.0;
    for i in 0..n {
        for j in (0..m).filter(|&j| i <= j + reach + n.saturating_sub(m) && j <= i + reach + m.saturating_sub(n)) {
            let cost: f64 = a.iter().zip(b).map(|(a, b)| (a[i] - b[j]).powi(2)).sum();
            cells[i + 1][j + 1] = cost + cells[i][j].min(cells[i][j + 1]).min(cells[i + 1][j]);
        }
    }
    cells[n][m].sqrt()
}

fn random_series(random: &mut Random, channels: usize, lengths: usize) -> Vec<Channels> {
    let mut all: Vec<Channels> = Vec::new();
    for row in 0..ROWS {
        let steps = 25 - random.below(lengths);
        let mut walk =
            || (0..steps).scan(0.0, |at, _| Some(std::mem::replace(at, *at + random.below(5) as f64 - 2.0))).collect();
        all.push(if row % 7 == 6 { all[row / 2].clone() } else { (0..channels).map(|_| walk()).collect() });
    }
    all
}

fn series_column(all: &[Channels]) -> Column {
    let mut series = Series::new(all[0].len());
    all.iter().for_each(|channels| series.push(channels).unwrap());
    Column::Series(series)
}

fn random_texts(random: &mut Random) -> Vec<String> {
    let words = ["card", "cards", "top", "up", "refund", "a", "lost", "the", "topping", "fee", "pin", "xy"];
    let mut text = || (0..random.below(6)).map(|_| words[random.below(words.len())]).collect::<Vec<_>>().join(" ");
    (0..ROWS).map(|row| if row == ROWS - 1 { "qqq".into() } else { text() }).collect()
}

fn unit(mut vector: Weighted) -> Weighted {
    let length = vector.values().map(|it| it * it).sum::<f64>().sqrt();
    vector.values_mut().for_each(|it| *it /= length);
    vector
}

fn plain_tf_idf(texts: &[String]) -> Vec<Weighted> {
    let words = |text: &String| text.split(' ').filter(|it| it.len() > 1).map(|it| format!("word {it}")).collect();
    let n_grams = |text: &String| {
        let of_word =
            |word: Vec<u8>| (3..=5).flat_map(|n| word.windows(n)).map(|it| format!("{it:?}")).collect::<Vec<_>>();
        text.split_whitespace().flat_map(|word| of_word(format!(" {word} ").into())).collect()
    };
    let mut vectors = vec![Weighted::new(); texts.len()];
    for terms in [texts.iter().map(words).collect::<Vec<Vec<String>>>(), texts.iter().map(n_grams).collect()] {
        for (vector, own) in vectors.iter_mut().zip(&terms) {
            let weight = |term: &String| {
                let documents = terms[..TRAIN].iter().filter(|it| it.contains(term)).count() as f64;
                let frequency = 1.0 + (own.iter().filter(|it| *it == term).count() as f64).ln();
                (documents > 0.0)
                    .then(|| (term.clone(), frequency * (1.0 + ((1 + TRAIN) as f64 / (1.0 + documents)).ln())))
            };
            vector.extend(unit(own.iter().filter_map(weight).collect()));
        }
    }
    let missing = Weighted::from([("missing".into(), 1.0)]);
    vectors.into_iter().zip(texts).map(|(it, text)| if text.is_empty() { missing.clone() } else { unit(it) }).collect()
}

fn plain_cosine(a: &Weighted, b: &Weighted) -> f64 {
    let entry = |vector: &Weighted, term| vector.get(term).copied().unwrap_or(0.0);
    let terms = a.keys().chain(b.keys().filter(|term| !a.contains_key(*term)));
    if a.is_empty() || b.is_empty() {
        1.0
    } else {
        terms.map(|it| (entry(a, it) - entry(b, it)).powi(2)).sum::<f64>() / 2.0
    }
}

/// New rows get the neighbours that `distance` gives, and one search for all folds gives what each fold's model does.
fn assert_exact(columns: Vec<Column>, feature_space: FeatureSpace, distance: &dyn Fn(usize, usize) -> f64) {
    let features = &Features { columns };
    let target = &TargetColumn::Values((0..ROWS).map(|row| (row * row % 17) as f64).collect()).into();
    let all = features.all_rows();
    let sample = Sample { features, target, rows: &all[..TRAIN] };
    let voting = Voting { weights: Weights::Triangular, ..Voting::default() };
    let settings = Settings { k: 4, feature_space, voting };
    settings.check(sample).unwrap();
    let model = Knn::fit(sample, &Settings { voting: Voting::default(), ..settings.clone() }, 0);
    for k in [1, 4, TRAIN] {
        for (query, mut found) in model.explain(features, &all, k, <[_]>::to_vec).1.into_iter().enumerate() {
            let mut sorted: Vec<f64> = (0..TRAIN).map(|row| distance(query, row)).collect();
            sorted.sort_by(f64::total_cmp);
            let expected: Vec<usize> =
                (0..TRAIN).filter(|&row| distance(query, row) <= sorted[k - 1] * (1.0 + 1e-9)).collect();
            found.sort_by_key(|it| it.row);
            assert_eq!(Vec::from_iter(found.iter().map(|it| it.row as usize)), expected, "{settings:?}, row {query}");
            for neighbor in found {
                let expected = distance(query, neighbor.row as usize);
                assert!((neighbor.distance - expected).abs() <= 1e-11 * expected, "{neighbor:?} against {expected}");
            }
        }
    }
    let repeats = [3, 4].map(|run| (0..TRAIN as u32).map(|row| row / run % 5).collect()).into();
    let folds = &Folds { kind: FoldKind::KFold, count: 5, repeats };
    let cache = &PreprocessorCache::default();
    let models = FoldModels::new(sample, folds, &settings.feature_space, 0, cache, TRAIN, &[(4, voting)]);
    for (repeat, shared) in models.predict(&[(4, voting)], sample.rows, false, &|_| {}).iter().enumerate() {
        for fold in 0..5 {
            let held_out = folds.validation(repeat, fold);
            let own = Knn::fit(Sample { rows: &folds.train(repeat, fold), ..sample }, &settings, 0);
            for (a, b) in own.predict(features, &held_out).values.into_iter().zip(gather(&shared[0].values, &held_out))
            {
                assert!((a - b).abs() < 1e-9, "{settings:?}");
            }
        }
    }
}

#[test]
fn series_are_warped_as_the_recurrence_says() {
    let random = &mut Random::new(0, "series");
    for (channels, lengths) in [(1, 1), (1, 25), (3, 1), (2, 9)] {
        let all = random_series(random, channels, lengths);
        for percent in [0, 4, 28, 100] {
            let window = Some(percent as f64 / 100.0);
            let feature_space = FeatureSpace { distance: Distance::Dtw, window, ..FeatureSpace::default() };
            assert_exact(vec![series_column(&all)], feature_space, &|a, b| plain_dtw(&all[a], &all[b], percent));
        }
    }
}

#[test]
fn normalised_series_differ_only_by_their_shape() {
    let all = random_series(&mut Random::new(0, "shapes"), 2, 5);
    let z_scores = |values: &Vec<f64>| {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let deviation = (values.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / values.len() as f64).sqrt();
        values.iter().map(|it| (it - mean) / deviation).collect()
    };
    let shapes: Vec<Channels> = all.iter().map(|channels| channels.iter().map(z_scores).collect()).collect();
    let normalization = Normalization::ZScore;
    let feature_space = FeatureSpace { distance: Distance::Dtw, normalization, ..FeatureSpace::default() };
    assert_exact(vec![series_column(&all)], feature_space, &|a, b| plain_dtw(&shapes[a], &shapes[b], 100));
}

#[test]
fn texts_are_at_the_cosine_distance_of_their_tf_idf() {
    let texts = random_texts(&mut Random::new(0, "texts"));
    let vectors = plain_tf_idf(&texts);
    let column = Column::Texts(Documents::new(texts.iter().collect()));
    let feature_space = FeatureSpace { distance: Distance::Cosine, ..FeatureSpace::default() };
    let rounded = |distance: f64| if distance < 1e-24 { 0.0 } else { distance };
    assert_exact(vec![column], feature_space, &|a, b| rounded(plain_cosine(&vectors[a], &vectors[b])));
}

#[test]
fn sparse_vectors_are_as_far_apart_as_dense_ones_even_where_their_lengths_cancel() {
    let random = &mut Random::new(0, "sparse");
    for offset in [0.0, 1e9] {
        let mut entry = |column: usize| (random.below(9) as f64 - 6.0).max(0.0) * [1.0, -0.5][column % 2];
        let mut dense: Vec<Vec<f64>> = (0..ROWS).map(|_| (0..7).map(&mut entry).collect()).collect();
        dense.iter_mut().step_by(2).for_each(|row| row[0] += offset);
        let mut vectors = SparseVectors::new(7000).unwrap();
        dense.iter().for_each(|row| vectors.push((0..).step_by(999).zip(row.iter().copied())).unwrap());
        let differences = |a: usize, b: usize| dense[a].iter().zip(&dense[b]).map(|(a, b)| (a - b).abs());
        let check = |distance, plain: &dyn Fn(usize, usize) -> f64| {
            assert_exact(
                vec![Column::Sparse(vectors.clone())],
                FeatureSpace { distance, ..FeatureSpace::default() },
                plain,
            );
        };
        check(Distance::Euclidean, &|a, b| differences(a, b).map(|it| it * it).sum::<f64>().sqrt());
        check(Distance::Manhattan, &|a, b| differences(a, b).sum());
    }
}

#[test]
fn the_squared_distances_of_several_kinds_add_up() {
    let random = &mut Random::new(0, "together");
    let [first, second] = [1, 2].map(|channels| random_series(random, channels, 4));
    let texts = random_texts(random);
    let vectors = plain_tf_idf(&texts);
    let numbers: Vec<f64> = (0..ROWS).map(|_| 9.0 * random.normal()).collect();
    let codes: Vec<u32> = (0..ROWS).map(|_| random.below(3) as u32).collect();
    let columns = vec![
        series_column(&first),
        Column::Numbers(numbers.clone()),
        Column::Texts(Documents::new(texts.iter().collect())),
        Column::Categories(codes.clone()),
        series_column(&second),
    ];
    let feature_space =
        FeatureSpace { distance: Distance::Dtw, window: Some(0.1), scaling: Scaling::None, ..FeatureSpace::default() };
    assert_exact(columns, feature_space, &|a, b| {
        let series = plain_dtw(&first[a], &first[b], 10).powi(2) + plain_dtw(&second[a], &second[b], 10).powi(2);
        let others = (numbers[a] - numbers[b]).powi(2) + 2.0 * f64::from(codes[a] != codes[b]);
        (series + others + 2.0 * plain_cosine(&vectors[a], &vectors[b])).sqrt()
    });
}
