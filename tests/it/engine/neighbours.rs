//! Every engine, instruction set and number of threads finds the neighbours that a plain scan does, to the bit.

use std::{collections::BTreeMap, sync::Mutex};

use ksweep::{
    basics::Random,
    knn::{
        neighbors::{Fold, FoldMask, Neighbor, Request},
        search::{
            Columns, Engine, FoldDistances, IndexCache, InstructionSet, Norm, PointQueries, PointSearch, Points,
            ScaledDistance, Strategy,
        },
    },
    sample::{Column, Features},
    split::{FoldKind, Folds},
};

use super::awkward::{self, SHAPES, Shape, on_threads};

/// By repeat and position: the bits of each neighbouring row's distance, and that row.
type Found = BTreeMap<(u32, u32), Vec<(u64, u32)>>;

struct Case {
    features: Features,
    rows: Vec<u32>,
    folds: Folds,
    norm: Norm,
    /// Each fold's fills, centres, factors and mismatches.
    scalers: Vec<[Vec<f64>; 4]>,
    k: usize,
}

impl Case {
    /// Each fold divides by its own mean deviation, and fills with a value of its own.
    fn new(shape: Shape, (rows, width): (usize, usize), norm: Norm, kind: FoldKind, k: usize) -> Self {
        let random = &mut Random::new(rows as u64, &format!("{shape:?} {width} {norm:?}"));
        let (features, folds) = (awkward::features(shape, rows, width, random), awkward::folds(kind, rows, random));
        let mut case = Self { features, rows: (0..rows as u32).collect(), folds, norm, scalers: Vec::new(), k };
        let is_scaled = !matches!(shape, Shape::Grid | Shape::NearTies | Shape::LargeOffsets);
        let scaler = |fold: usize| {
            let train = case.folds.train(fold / case.folds.count, (fold % case.folds.count) as u32);
            let learn = |column: &&[f64]| {
                let values: Vec<f64> = train.iter().map(|&row| column[row as usize]).filter(|x| !x.is_nan()).collect();
                let mean = values.iter().sum::<f64>() / values.len() as f64;
                let spread = values.iter().map(|x| (x - mean).abs()).sum::<f64>() / values.len() as f64;
                (mean, if is_scaled && spread > 1e-9 * mean.abs() { 1.0 / spread } else { 1.0 })
            };
            let (centres, factors): (Vec<f64>, _) = case.columns().numbers.iter().map(learn).unzip();
            [
                centres.iter().map(|mean| mean.round()).collect(),
                centres,
                factors,
                vec![norm.one_hot_mismatch(); case.columns().categories.len()],
            ]
        };
        case.scalers = (0..case.folds.repeats.len() * case.folds.count).map(scaler).collect();
        case
    }

    fn columns(&self) -> Columns<'_> {
        let mut columns =
            Columns { numbers: Vec::new(), vectors: Vec::new(), categories: Vec::new(), rows: &self.rows };
        for column in &self.features.columns {
            match column {
                Column::Numbers(values) => columns.numbers.push(values),
                Column::Categories(codes) => columns.categories.push(codes),
                Column::Vectors(vectors) => columns.vectors.push(vectors),
                _ => unreachable!("no case has a column of variable length"),
            }
        }
        columns
    }

    /// A row's numbers, with missing ones filled, and then its codes.
    fn row(&self, columns: &Columns, fold: usize, row: u32) -> Vec<f64> {
        let cells = columns.numbers.iter().map(|column| column[row as usize]).zip(&self.scalers[fold][0]);
        let numbers = cells.map(|(x, &fill)| if x.is_nan() { fill } else { x });
        numbers.chain(columns.categories.iter().map(|codes| f64::from(codes[row as usize]))).collect()
    }

    /// The definition, spelled out: four running sums, joined in pairs, then the categories.
    fn distance(&self, fold: usize, a: &[f64], b: &[f64]) -> f64 {
        let [_, _, factors, mismatches] = &self.scalers[fold];
        if self.norm == Norm::Cosine {
            return self.cosine(fold, a, b);
        }
        let join = |sum: f64, term: f64| if self.norm == Norm::Chebyshev { sum.max(term) } else { sum + term };
        let term = |size: f64| match self.norm {
            Norm::Euclidean => size * size,
            Norm::Minkowski(3.0) => size * size * size,
            Norm::Minkowski(p) => libm::pow(size, p),
            _ => size,
        };
        let mut sums = [0.0; 4];
        for (j, factor) in factors.iter().enumerate() {
            sums[j % 4] = join(sums[j % 4], term(((a[j] - b[j]) * factor).abs()));
        }
        let differing = (factors.len()..).zip(mismatches).filter(|&(j, _)| a[j] != b[j]);
        let of_category = |size: f64| if let Norm::Minkowski(p) = self.norm { libm::pow(size, p) } else { term(size) };
        let of_numbers = join(join(sums[0], sums[1]), join(sums[2], sums[3]));
        let sum = differing.fold(of_numbers, |sum, (_, &size)| join(sum, of_category(size)));
        match self.norm {
            Norm::Euclidean => sum.sqrt(),
            Norm::Minkowski(3.0) => libm::cbrt(sum),
            Norm::Minkowski(p) => libm::pow(sum, 1.0 / p),
            _ => sum,
        }
    }

    /// Half the squared distance between unit vectors, in which a category is a 0/1 column for each value.
    fn cosine(&self, fold: usize, a: &[f64], b: &[f64]) -> f64 {
        let [_, centres, factors, _] = &self.scalers[fold];
        let unit = |row: &[f64]| {
            let mut vector: Vec<f64> = (0..factors.len()).map(|j| (row[j] - centres[j]) * factors[j]).collect();
            // Only the columns of the two rows' own values can hold a 1.
            vector.extend((factors.len()..row.len()).flat_map(|j| [row[j] == a[j], row[j] != a[j]].map(f64::from)));
            let length = vector.iter().map(|x| x * x).sum::<f64>().sqrt();
            (length > 0.0).then(|| vector.into_iter().map(move |x| x / length))
        };
        let Some((a, b)) = unit(a).zip(unit(b)) else { return 1.0 };
        let half = a.zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>() / 2.0;
        if half < 1e-24 { 0.0 } else { half }
    }

    /// The neighbours of every `step`-th row, fold by fold.
    fn by_scanning(&self, step: usize) -> Found {
        let mut found = Found::new();
        let columns = self.columns();
        for (repeat, index) in (0..self.folds.repeats.len()).flat_map(|r| self.folds.validated().map(move |f| (r, f))) {
            let fold = Fold { repeat: repeat as u32, index }.number(&self.folds);
            let mut queries = self.folds.validation(repeat, index);
            queries.retain(|&position| (position as usize).is_multiple_of(step));
            let train = if queries.is_empty() { continue } else { self.folds.train(repeat, index) };
            let train: Vec<_> = train.into_iter().map(|row| (row, self.row(&columns, fold, row))).collect();
            for position in queries {
                let query = self.row(&columns, fold, position);
                let measure = |(row, cells): &(u32, Vec<f64>)| (self.distance(fold, &query, cells).to_bits(), *row);
                let mut rows: Vec<_> = train.iter().map(measure).collect();
                rows.sort_unstable();
                let kth = f64::from_bits(rows[self.k.min(rows.len()) - 1].0);
                rows.retain(|&(bits, _)| f64::from_bits(bits) - kth <= 1e-9 * kth);
                found.insert((repeat as u32, position), rows);
            }
        }
        found
    }

    fn request(&self) -> Request {
        Request { k: self.k, ..Request::default() }
    }

    /// If `reorders`, the points are first numbered in the index's order.
    fn by_searching(&self, strategy: Strategy, reorders: bool) -> Found {
        let mut points = Points::new(&self.columns()).with_tie_groups();
        let mut each = self.scalers.iter().map(|[fills, centres, factors, mismatches]| ScaledDistance {
            norm: self.norm,
            fills,
            centres,
            factors,
            mismatches,
        });
        let mut distances = FoldDistances::one(each.next().unwrap());
        each.for_each(|scaled| distances.push(scaled));
        let cache = &match reorders {
            true => IndexCache::reordering(&mut points, &distances, &self.folds, self.request(), strategy),
            false => IndexCache::default(),
        };
        let (unique, found) = (points.unique(), Mutex::new(Found::new()));
        let mask = &FoldMask::new(unique.clone(), &self.folds);
        let queries = PointQueries::OutOfFold(&points.ids(), mask);
        let search = PointSearch { points: &points, distances: &distances, queries, cache, strategy, advance: &|_| {} };
        search.kneighbors(self.request(), &|block| {
            for query in block.queries() {
                let is_group = |it: &Neighbor| it.point as usize >= unique.count();
                assert!(query.neighbors.is_sorted_by_key(|it| (it.distance, is_group(it), unique.first_row(it.point))));
                let mut rows: Vec<(u64, u32)> = Vec::new();
                for neighbor in query.neighbors {
                    let mut train = unique.positions(neighbor.point).to_vec();
                    let is_listed = |row: u32| is_group(neighbor) && rows.iter().any(|it| it.1 == row);
                    train.retain(|&row| mask.trains_on(query.fold, row) && !is_listed(row));
                    assert_eq!(train.len(), neighbor.rows as usize);
                    rows.extend(train.into_iter().map(|row| (neighbor.distance.to_bits(), row)));
                }
                rows.sort_unstable();
                for &position in query.positions {
                    let earlier = found.lock().unwrap().insert((query.fold.repeat, position), rows.clone());
                    assert!(earlier.is_none(), "a query is answered once");
                }
            }
        });
        found.into_inner().unwrap()
    }

    fn check(&self, what: &str, engines: &[Option<Engine>], step: usize) {
        let sets = InstructionSet::available();
        let strategies = engines.iter().flat_map(|&engine| sets.iter().map(move |&simd| Strategy { engine, simd }));
        self.check_strategies(what, strategies, step);
    }

    fn check_strategies(&self, what: &str, strategies: impl Iterator<Item = Strategy>, step: usize) {
        let mut expected = self.by_scanning(step);
        if self.norm == Norm::Cosine {
            // The search takes most cosines from dot products, which round otherwise. Its own scan trusts no bound, so
            // that is held to the definition within rounding, and every engine to its bits.
            let simd = *InstructionSet::available().last().unwrap();
            let own = self.by_searching(Strategy { engine: Some(Engine::Scan), simd }, false);
            expected
                .iter()
                .for_each(|(query, rows)| assert_alike(&own[query], rows, &format!("{what}, query {query:?}")));
            expected = own;
        }
        for (i, strategy) in strategies.enumerate() {
            let found = on_threads(1 + i % 3, || self.by_searching(strategy, (i + self.k).is_multiple_of(2)));
            assert_eq!(found.len(), self.rows.len() * self.folds.repeats.len(), "{what}, {strategy:?}");
            for (query, neighbours) in &expected {
                assert!(found[query] == *neighbours, "{what}, {strategy:?}, query {query:?}");
            }
        }
    }
}

/// Both lists give a row the same distance, and only a row at the very end of one may be missing from the other.
fn assert_alike(a: &[(u64, u32)], b: &[(u64, u32)], what: &str) {
    for (own, other) in [(a, b), (b, a)] {
        for &(distance, row) in own {
            let theirs = other.iter().find(|it| it.1 == row).unwrap_or(&other[other.len() - 1]).0;
            let (distance, theirs) = (f64::from_bits(distance), f64::from_bits(theirs));
            assert!(
                (distance - theirs).abs() <= 1e-14 + 2e-9 * theirs,
                "{what}: row {row} at {distance}, not {theirs}"
            );
        }
    }
}

const ENGINES: [Option<Engine>; 3] = [Some(Engine::Scan), Some(Engine::Tree), Some(Engine::Tiles)];

fn check_every_shape(norm: Norm, engines: &[Option<Engine>]) {
    for (i, shape) in SHAPES.into_iter().enumerate() {
        for (j, width) in [1, 3, 6, 19].into_iter().enumerate() {
            let kind = if (i + j) % 3 == 0 { FoldKind::LeaveOneOut } else { FoldKind::KFold };
            let case = Case::new(shape, (150 + 37 * j, width), norm, kind, [1, 4, 17][(i + 2 * j) % 3]);
            case.check(&format!("{shape:?}, {width} columns, {kind:?}"), engines, 1);
        }
    }
}

#[test]
fn euclidean_neighbours_are_exact() {
    check_every_shape(Norm::Euclidean, &ENGINES);
}

#[test]
fn manhattan_neighbours_are_exact() {
    check_every_shape(Norm::Manhattan, &ENGINES);
}

#[test]
fn cosine_neighbours_are_exact() {
    check_every_shape(Norm::Cosine, &ENGINES);
}

/// With this many rows the folds' centres lie close, so the bound settles most queries, and a few rows are outliers.
#[test]
fn folds_that_rotate_directions_lose_no_neighbour() {
    use FoldKind::*;
    use Shape::*;
    for (shape, width, kind) in [
        (Noise, 3, LeaveOneOut),
        (Noise, 12, KFold),
        (Missing, 7, LeaveOneOut),
        (RareValues, 9, LeaveOneOut),
        (Mixed, 5, KFold),
    ] {
        let case = Case::new(shape, (1600, width), Norm::Cosine, kind, 5);
        case.check(&format!("{shape:?}, {width} columns"), &ENGINES[1..], 11);
    }
}

#[test]
fn chebyshev_neighbours_are_exact() {
    check_every_shape(Norm::Chebyshev, &ENGINES[..2]);
}

#[test]
fn minkowski_neighbours_are_exact() {
    check_every_shape(Norm::Minkowski(3.0), &ENGINES[1..2]);
    for (p, shape) in [(1.3, Shape::Mixed), (2.7, Shape::Outliers), (11.1, Shape::Noise)] {
        Case::new(shape, (200, 5), Norm::Minkowski(p), FoldKind::KFold, 6).check(
            &format!("power {p}"),
            &ENGINES[..2],
            1,
        );
    }
}

#[test]
fn k_may_be_every_row_that_a_fold_trains_on() {
    for (kind, k) in [(FoldKind::KFold, 75), (FoldKind::LeaveOneOut, 99)] {
        Case::new(Shape::Grid, (100, 5), Norm::Euclidean, kind, k).check("all rows", &ENGINES, 1);
    }
}

#[test]
fn tie_groups_hold_the_rows_that_match_no_infrequent_value() {
    use FoldKind::*;
    use Norm::*;
    for (norm, kind, k) in
        [(Euclidean, KFold, 20), (Chebyshev, LeaveOneOut, 3), (Cosine, KFold, 9), (Manhattan, KFold, 2)]
    {
        let case = Case::new(Shape::Infrequent, (if k == 20 { 600 } else { 200 }, 3), norm, kind, k);
        assert!(Points::new(&case.columns()).with_tie_groups().unique().tie_group(0).is_some());
        case.check(&format!("{norm:?}"), &ENGINES, 3);
    }
}

/// Such lists are sorted another way.
#[test]
fn long_lists_keep_their_ties_in_order() {
    for shape in [Shape::Grid, Shape::NearTies] {
        Case::new(shape, (420, 8), Norm::Euclidean, FoldKind::KFold, 280).check("long lists", &ENGINES[..1], 5);
    }
}

/// From this size on, the tree rotates, trials set the lists' length, and tiles compare far blocks.
#[test]
fn larger_data_is_exact_too() {
    for (i, shape) in
        [Shape::Noise, Shape::Outliers, Shape::RareValues, Shape::Mixed, Shape::LargeOffsets].into_iter().enumerate()
    {
        let norm = [Norm::Euclidean, Norm::Manhattan][i / 3];
        let case = Case::new(shape, (1800 + 130 * i, 11), norm, FoldKind::KFold, 9);
        case.check(&format!("{shape:?}"), &[None, Some(Engine::Tree), Some(Engine::Tiles)], 13);
    }
}

/// Long lists among this many points start from an estimated cut-off, which is now and then too low.
#[test]
fn an_estimated_cutoff_loses_no_neighbour() {
    use Norm::*;
    use Shape::*;
    for (shape, width, norm) in [(Noise, 14, Euclidean), (Grid, 14, Manhattan), (Categories, 50, Euclidean)] {
        Case::new(shape, (2600, width), norm, FoldKind::KFold, 24).check(&format!("{shape:?}"), &ENGINES[2..], 5);
    }
}

/// Such rows are measured in another order, after all are shortlisted.
#[test]
fn long_rows_are_each_answered_once() {
    Case::new(Shape::Noise, (700, 70), Norm::Euclidean, FoldKind::KFold, 3).check("long rows", &ENGINES[2..], 7);
}

/// With this many columns, tiles rule pairs out by shorter rows, and whole tiles by prefilters.
#[test]
fn short_rows_and_prefilters_lose_no_neighbour() {
    for (norm, width) in [(Norm::Euclidean, 99), (Norm::Euclidean, 391), (Norm::Manhattan, 203)] {
        let case = Case::new(Shape::Pixels, (900, width), norm, FoldKind::KFold, 2);
        case.check(&format!("{norm:?}, {width} columns"), &ENGINES[2..], 7);
    }
}

/// Above 50,000 points, tiles keep fewer candidates at a time, and a fold that needs its own index tries a tree again.
#[test]
fn very_many_rows_are_exact_too() {
    let simd = InstructionSet::available()[0];
    for (shape, rows, engine) in [(Shape::Noise, 51_000, Some(Engine::Tiles)), (Shape::Outliers, 68_000, None)] {
        let mut case = Case::new(shape, (rows, 9), Norm::Euclidean, FoldKind::KFold, 3);
        case.folds.repeats.truncate(1);
        case.check_strategies(&format!("{shape:?}"), [Strategy { engine, simd }].into_iter(), 1999);
    }
}
