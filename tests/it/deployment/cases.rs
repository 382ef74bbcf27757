//! Generated data and settings for the tests of this folder.

use std::fmt::Debug;

use ksweep::{
    basics::Random,
    dataset::{Dataset, Values},
    sample::Task,
    settings::{Distance, FeatureSet, FeatureSpace, FeatureWeights, Named, Projection, Settings},
};

pub const TASKS: [Task; 2] = [Task::Classification, Task::Regression];

/// Five features that make trouble: coarse numbers that tie, missing values, a large offset, and a category.
pub fn awkward_columns(rows: usize, colours: &[&str], random: &mut Random) -> Vec<(String, Values)> {
    let mut numbers = |draw: fn(&mut Random) -> f64| Values::Numbers((0..rows).map(|_| draw(random)).collect());
    let mut columns = vec![
        ("coarse".to_owned(), numbers(|random| random.below(4) as f64)),
        (
            "gaps".to_owned(),
            numbers(|random| if random.below(6) == 0 { f64::NAN } else { random.below(3) as f64 / 10.0 }),
        ),
        ("offset".to_owned(), numbers(|random| 1.7e9 + random.below(3) as f64)),
        ("skewed".to_owned(), numbers(|random| random.normal().exp().round())),
    ];
    let colour = (0..rows).map(|_| colours[random.below(colours.len())]);
    columns.push(("colour".to_owned(), Values::Texts(colour.collect())));
    columns
}

/// [`awkward_columns`], with two classes or a positive number as the target.
pub fn awkward_dataset(rows: usize, task: Task, random: &mut Random) -> Dataset {
    let columns = awkward_columns(rows, &["red", "green", "blue", ""], random);
    let Values::Numbers(coarse) = &columns[0].1 else { unreachable!() };
    let signal = coarse.iter().map(|x| x + random.normal());
    let target = match task {
        Task::Classification => Values::Texts(signal.map(|y| if y > 2.0 { "yes" } else { "no" }).collect()),
        Task::Regression => Values::Numbers(signal.map(f64::exp).collect()),
    };
    let mut dataset = Dataset::from_columns(columns, ("y".to_owned(), target), Some(task)).unwrap();
    if let ksweep::sample::TargetColumn::Classes { positive, .. } = &mut dataset.target.columns[0] {
        *positive = Some(1);
    }
    dataset
}

/// Rows of normal numbers, among which no two distances tie.
pub fn points(rows: usize, width: usize, random: &mut Random) -> Vec<Vec<f64>> {
    (0..rows).map(|_| (0..width).map(|_| random.normal()).collect()).collect()
}

/// The rows as columns that are named `x1`, `x2`, ...
pub fn columns_of(points: &[Vec<f64>]) -> Vec<(String, Values)> {
    let column = |i: usize| (format!("x{}", i + 1), Values::Numbers(points.iter().map(|point| point[i]).collect()));
    (0..points[0].len()).map(column).collect()
}

pub fn dataset_of(points: &[Vec<f64>], target: Vec<f64>, task: Task) -> Dataset {
    Dataset::from_columns(columns_of(points), ("y".to_owned(), Values::Numbers(target)), Some(task)).unwrap()
}

/// Settings for [`awkward_dataset`]. Successive turns go through the scalings, distances and weightings;
/// the other settings are drawn.
pub fn settings_in_turn(turn: usize, task: Task, random: &mut Random) -> Settings {
    let mut settings = Settings::new(1 + random.below(12));
    let (feature_space, voting) = (&mut settings.feature_space, &mut settings.voting);
    feature_space.scaling = in_turn(turn + turn / 9);
    feature_space.distance = Some(in_turn(turn)).filter(|&it| it != Distance::Dtw).unwrap_or(Distance::Euclidean);
    feature_space.feature_set =
        (random.below(4) == 0).then(|| FeatureSet { name: "some".into(), features: vec![0, 1, 4] });
    feature_space.selection = in_turn(random.below(6) / 5);
    feature_space.feature_weights = match random.below(4) {
        0 => FeatureWeights::Forest,
        1 => FeatureWeights::Given(vec![2.0, 1.0, 0.5, 0.0, 3.0]),
        2 if random.below(3) == 0 => FeatureWeights::Learned,
        _ => FeatureWeights::Equal,
    };
    feature_space.categories = in_turn(random.below(3) / 2);
    if !matches!(feature_space.distance, Distance::Gower | Distance::Hamming) {
        feature_space.pca = (random.below(4) == 0).then_some(2);
        feature_space.projection = in_turn(random.below(8) / 7);
    }
    if turn % Distance::NAMES.len() < 2 && turn % 3 == 1 {
        let (scaling, distance) = (feature_space.scaling, feature_space.distance);
        *feature_space = FeatureSpace { scaling, distance, projection: Projection::Neural, ..FeatureSpace::default() };
    }
    voting.weights = in_turn(turn);
    voting.adjustment = in_turn(random.below(8).saturating_sub(3));
    voting.ties = in_turn(random.below(100));
    if task == Task::Regression {
        voting.average = in_turn(random.below(100));
        voting.target_scale = in_turn(random.below(100));
    } else {
        voting.vote_ties = in_turn(random.below(100));
        voting.class_weights = in_turn(random.below(100));
        voting.threshold = (random.below(3) == 0).then_some(0.3);
    }
    settings
}

fn in_turn<T: Named + Debug>(turn: usize) -> T {
    T::NAMES[turn % T::NAMES.len()].parse().unwrap()
}
