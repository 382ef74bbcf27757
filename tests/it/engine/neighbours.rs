//! Every engine, instruction set and number of threads finds the neighbours that a plain sort does, to the bit.

use std::{collections::BTreeMap, sync::Mutex};

use ksweep::{
    basics::Random,
    sample::{Column, Features},
    search::{
        Answer, Columns, Depth, Engine, IndexCache, Level, Listener, Listeners, Near, Norm, Points, Ruler, Rulers,
        Searcher, Seats, Strategy, Sweep, TIE, View,
    },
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
    /// Each view's fills, centres, factors and gaps.
    rulers: Vec<[Vec<f64>; 4]>,
    k: usize,
}

impl Case {
    /// Each fold divides by its own mean deviation, and fills with a value of its own.
    fn new(shape: Shape, (rows, width): (usize, usize), norm: Norm, kind: FoldKind, k: usize) -> Self {
        let random = &mut Random::new(rows as u64, &format!("{shape:?} {width} {norm:?}"));
        let (features, folds) = (awkward::features(shape, rows, width, random), awkward::folds(kind, rows, random));
        let mut case = Self { features, rows: (0..rows as u32).collect(), folds, norm, rulers: Vec::new(), k };
        let is_scaled = !matches!(shape, Shape::Grid | Shape::NearTies | Shape::LargeOffsets);
        let ruler = |view: usize| {
            let known = case.folds.train(view / case.folds.count, (view % case.folds.count) as u32);
            let learn = |column: &&[f64]| {
                let values: Vec<f64> = known.iter().map(|&row| column[row as usize]).filter(|x| !x.is_nan()).collect();
                let mean = values.iter().sum::<f64>() / values.len() as f64;
                let spread = values.iter().map(|x| (x - mean).abs()).sum::<f64>() / values.len() as f64;
                (mean, if is_scaled && spread > 1e-9 * mean.abs() { 1.0 / spread } else { 1.0 })
            };
            let (centres, factors): (Vec<f64>, _) = case.columns().numbers.iter().map(learn).unzip();
            [
                centres.iter().map(|mean| mean.round()).collect(),
                centres,
                factors,
                vec![norm.one_hot_gap(); case.columns().categories.len()],
            ]
        };
        case.rulers = (0..case.folds.repeats.len() * case.folds.count).map(ruler).collect();
        case
    }

    fn columns(&self) -> Columns<'_> {
        let mut columns = Columns { numbers: Vec::new(), categories: Vec::new(), rows: &self.rows };
        for column in &self.features.columns {
            match column {
                Column::Numbers(values) => columns.numbers.push(values),
                Column::Categories(codes) => columns.categories.push(codes),
            }
        }
        columns
    }

    /// The definition, spelled out: four running sums, joined in pairs, then the categories.
    fn distance(&self, columns: &Columns, view: usize, a: usize, b: usize) -> f64 {
        let [fills, _, factors, gaps] = &self.rulers[view];
        let join = |sum: f64, term: f64| if self.norm == Norm::Chebyshev { sum.max(term) } else { sum + term };
        let term = |size: f64| match self.norm {
            Norm::Euclidean => size * size,
            Norm::Minkowski(3.0) => size * size * size,
            Norm::Minkowski(p) => libm::pow(size, p),
            _ => size,
        };
        let mut sums = [0.0; 4];
        for (j, column) in columns.numbers.iter().enumerate() {
            let [x, y] = [column[a], column[b]].map(|x| if x.is_nan() { fills[j] } else { x });
            sums[j % 4] = join(sums[j % 4], term(((x - y) * factors[j]).abs()));
        }
        let mismatches = columns.categories.iter().zip(gaps).filter(|(codes, _)| codes[a] != codes[b]);
        let gap_term = |gap: f64| if let Norm::Minkowski(p) = self.norm { libm::pow(gap, p) } else { term(gap) };
        let sum = mismatches
            .fold(join(join(sums[0], sums[1]), join(sums[2], sums[3])), |sum, (_, &gap)| join(sum, gap_term(gap)));
        match self.norm {
            Norm::Euclidean => sum.sqrt(),
            Norm::Minkowski(3.0) => libm::cbrt(sum),
            Norm::Minkowski(p) => libm::pow(sum, 1.0 / p),
            _ => sum,
        }
    }

    /// The neighbours of every `step`-th row.
    fn by_sorting(&self, step: usize) -> Found {
        let (mut found, columns) = (Found::new(), self.columns());
        for (repeat, fold_of) in (0..).zip(&self.folds.repeats) {
            for (position, &fold) in fold_of.iter().enumerate().step_by(step) {
                let view = View { repeat, fold }.number(&self.folds);
                let measured = |row: u32| (self.distance(&columns, view, position, row as usize).to_bits(), row);
                let mut all: Vec<(u64, u32)> =
                    self.folds.train(repeat as usize, fold).into_iter().map(measured).collect();
                all.sort_unstable();
                let kth = f64::from_bits(all[self.k - 1].0);
                all.retain(|near| f64::from_bits(near.0) - kth <= TIE * kth);
                found.insert((repeat, position as u32), all);
            }
        }
        found
    }

    /// If `arranges`, the points are first numbered in the index's order.
    fn by_searching(&self, strategy: Strategy, arranges: bool) -> Found {
        let (mut points, depth) = (Points::new(&self.columns()), Depth { k: self.k, and_next: false });
        let mut each = self.rulers.iter().map(|[fills, centres, factors, gaps]| Ruler {
            norm: self.norm,
            fills,
            centres,
            factors,
            gaps,
        });
        let mut rulers = Rulers::one(each.next().unwrap());
        each.for_each(|ruler| rulers.push(ruler));
        let cache = &match arranges {
            true => IndexCache::arranging(&mut points, &rulers, &self.folds, depth, strategy),
            false => IndexCache::default(),
        };
        let points = &points;
        let seats = &Seats::new(points, &self.folds);
        let recorder = Recorder { points, seats, found: Mutex::default() };
        Searcher { points, rulers: &rulers, seats: Some(seats), cache, strategy }.sweep(Sweep {
            queries: points,
            ids: &(0..points.count() as u32).collect::<Vec<u32>>(),
            depth,
            listeners: &recorder,
            advance: &|_| {},
        });
        recorder.found.into_inner().unwrap()
    }

    fn check(&self, what: &str, engines: &[Option<Engine>], step: usize) {
        // A scan trusts no bound. That its cosines are the book's is tested with the scores.
        let scan = Strategy { engine: Some(Engine::Scan), level: *Level::available().last().unwrap() };
        let expected = if self.norm == Norm::Cosine { self.by_searching(scan, false) } else { self.by_sorting(step) };
        let strategies = engines
            .iter()
            .flat_map(|&engine| Level::available().into_iter().map(move |level| Strategy { engine, level }));
        for (i, strategy) in strategies.enumerate() {
            let found = on_threads(1 + i % 3, || self.by_searching(strategy, (i + self.k).is_multiple_of(2)));
            assert_eq!(found.len(), self.rows.len() * self.folds.repeats.len(), "{what}, {strategy:?}");
            for (query, neighbours) in &expected {
                assert!(found[query] == *neighbours, "{what}, {strategy:?}, query {query:?}");
            }
        }
    }
}

struct Recorder<'a> {
    points: &'a Points,
    seats: &'a Seats<'a>,
    found: Mutex<Found>,
}

impl Listeners for Recorder<'_> {
    fn lend(&self, work: &mut dyn FnMut(&mut dyn Listener)) {
        work(&mut { self });
    }
}

impl Listener for &Recorder<'_> {
    fn hear(&mut self, answer: &Answer) {
        let first_row = |near: &Near| self.points.members(near.point)[0];
        assert!(answer.neighbors.is_sorted_by_key(|near| (near.distance, first_row(near))));
        let mut rows = Vec::new();
        for near in answer.neighbors {
            let seen = self.points.members(near.point).iter().filter(|&&row| self.seats.sees(answer.view, row));
            assert_eq!(seen.clone().count(), near.rows as usize);
            rows.extend(seen.map(|&row| (near.distance.to_bits(), row)));
        }
        rows.sort_unstable();
        for &position in answer.positions {
            let earlier = self.found.lock().unwrap().insert((answer.view.repeat, position), rows.clone());
            assert!(earlier.is_none(), "a query is answered once");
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

/// With this many rows the folds' centres lie close, so the bound settles most queries, and a few rows stray.
#[test]
fn folds_that_turn_directions_lose_no_neighbour() {
    use {FoldKind::*, Shape::*};
    for (shape, width, kind) in [
        (Noise, 3, LeaveOneOut),
        (Noise, 12, KFold),
        (Gaps, 7, LeaveOneOut),
        (RareValues, 9, LeaveOneOut),
        (Mixed, 5, KFold),
    ] {
        let case = Case::new(shape, (1600, width), Norm::Cosine, kind, 5);
        case.check(&format!("{shape:?}, {width} columns"), &ENGINES[1..], 1);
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
fn k_may_be_every_row_that_a_fold_knows() {
    for (kind, k) in [(FoldKind::KFold, 75), (FoldKind::LeaveOneOut, 99)] {
        Case::new(Shape::Grid, (100, 5), Norm::Euclidean, kind, k).check("all rows", &ENGINES, 1);
    }
}

/// Such lists are sorted another way.
#[test]
fn long_lists_keep_their_ties_in_order() {
    for shape in [Shape::Grid, Shape::NearTies] {
        Case::new(shape, (420, 8), Norm::Euclidean, FoldKind::KFold, 280).check("long lists", &ENGINES[..1], 5);
    }
}

/// From this size on, the tree rotates, a pilot sets the lists' length, and tiles meet far blocks.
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

/// Long lists among this many points start from a guessed cut-off, which is now and then too low.
#[test]
fn a_guessed_cutoff_loses_no_neighbour() {
    use {Norm::*, Shape::*};
    for (shape, width, norm) in [(Noise, 14, Euclidean), (Grid, 14, Manhattan), (Categories, 50, Euclidean)] {
        Case::new(shape, (2600, width), norm, FoldKind::KFold, 24).check(&format!("{shape:?}"), &ENGINES[2..], 5);
    }
}

/// With this many columns, tiles rule pairs out by shorter rows, and whole tiles by screens.
#[test]
fn short_rows_and_screens_lose_no_neighbour() {
    for (norm, width) in [(Norm::Euclidean, 99), (Norm::Euclidean, 391), (Norm::Manhattan, 203)] {
        let case = Case::new(Shape::Pixels, (900, width), norm, FoldKind::KFold, 2);
        case.check(&format!("{norm:?}, {width} columns"), &ENGINES[2..], 7);
    }
}
