use std::collections::{BTreeMap, BTreeSet};

use super::{test_rows::fraction_of, *};
use crate::{
    basics::Random,
    data::sample::{Column, Features, TargetColumn, gather},
};

fn codes(random: &mut Random, rows: usize, distinct: usize) -> Vec<u32> {
    // The lesser of two draws, so that the codes are unevenly common.
    (0..rows).map(|_| random.below(distinct).min(random.below(distinct)) as u32).collect()
}

fn count(items: impl IntoIterator<Item = bool>) -> usize {
    items.into_iter().filter(|&item| item).count()
}

fn input<'a>(count: usize, classes: Option<&'a [u32]>, constraint: Constraint<'a>) -> SplitInput<'a> {
    SplitInput { count, classes, constraint, ..SplitInput::default() }
}

fn refusal(plan: Plan, rows: SplitInput) -> String {
    plan.split(&rows, 0).unwrap_err().to_string()
}

#[test]
fn the_test_size_is_that_of_exact_decimals() {
    for rows in 1..300 {
        for percent in 0..100 {
            assert_eq!(fraction_of(rows, percent as f64 / 100.0), (rows * percent).div_ceil(100));
        }
    }
    assert_eq!(fraction_of(50, 1e-300), 1);
}

#[test]
fn every_class_is_spread_evenly() {
    let random = &mut Random::new(1, "test");
    for seed in 0..200 {
        let rows = 30 + random.below(200);
        let distinct = 2 + random.below(12);
        let folds = 2 + random.below(9);
        let classes = codes(random, rows, distinct);
        let plan = Plan { test: 0.3, folds: FoldCount::Exactly(folds), repeats: Some(2), ..Plan::default() };
        let split = plan.split(&input(rows, Some(&classes), Constraint::None), seed).unwrap();
        assert_eq!((split.test.len(), split.train.len() + split.test.len()), ((rows * 3).div_ceil(10), rows));

        let trained = gather(&classes, &split.train);
        let repeats = split.folds.unwrap().repeats;
        assert_ne!(repeats[0], repeats[1]);
        for class in 0..distinct as u32 {
            let [whole, part] = [&classes, &trained].map(|labels| count(labels.iter().map(|&label| label == class)));
            assert!((part as f64 - (whole * trained.len()) as f64 / rows as f64).abs() < 1.0);
            for fold in 0..folds as u32 {
                let here = count(trained.iter().zip(&repeats[0]).map(|pair| pair == (&class, &fold)));
                assert!((part / folds..=part.div_ceil(folds)).contains(&here));
            }
        }
    }
}

#[test]
fn a_class_of_one_row_is_learnt_from() {
    let classes = [0, 0, 0, 0, 0, 1, 1, 1, 1, 2];
    for seed in 0..20 {
        let plan = Plan { test: 0.5, ..Plan::default() };
        let split = plan.split(&input(10, Some(&classes), Constraint::None), seed).unwrap();
        assert!(split.train.contains(&9));
    }
}

#[test]
fn unshuffled_and_given_test_rows_are_the_last() {
    let plan = Plan { shuffle: false, ..Plan::default() };
    assert_eq!(plan.split(&input(11, None, Constraint::None), 0).unwrap().test, [8, 9, 10]);
    let given = SplitInput { count: 11, first_test_row: Some(9), ..SplitInput::default() };
    assert_eq!(Plan::default().split(&given, 0).unwrap().test, [9, 10]);
    let groups = input(8, None, Constraint::Groups(&[7, 7, 3, 3, 5, 1, 5, 1]));
    assert_eq!(plan.split(&groups, 0).unwrap().test, [5, 7]);
}

#[test]
fn groups_stay_whole_and_no_fold_is_empty() {
    let random = &mut Random::new(2, "test");
    for seed in 0..200 {
        let rows = 100 + random.below(200);
        let distinct = 8 + random.below(60);
        let groups = codes(random, rows, distinct);
        let classes = codes(random, rows, 3);
        let all = input(rows, Some(&classes), Constraint::Groups(&groups));
        let split = Plan { folds: FoldCount::Exactly(4), ..Plan::default() }.split(&all, seed).unwrap();

        let held_out: BTreeSet<u32> = gather(&groups, &split.test).into_iter().collect();
        assert!(split.train.iter().all(|&row| !held_out.contains(&groups[row as usize])));
        let largest = (0..distinct as u32).map(|g| count(groups.iter().map(|&group| group == g))).max().unwrap();
        assert!(split.test.len().abs_diff(rows.div_ceil(5)) <= largest.div_ceil(2));
        for repeat in split.folds.unwrap().repeats {
            let mut fold_of = BTreeMap::new();
            for (group, &fold) in gather(&groups, &split.train).into_iter().zip(&repeat) {
                assert_eq!(*fold_of.entry(group).or_insert(fold), fold);
            }
            assert_eq!(fold_of.values().collect::<BTreeSet<_>>().len(), 4);
        }
    }
}

#[test]
fn groups_of_a_rare_class_reach_every_fold() {
    let groups: Vec<u32> = (0..500).map(|row| row / 5).collect();
    let classes: Vec<u32> = groups.iter().map(|&group| u32::from(group < 10)).collect();
    let rows = input(500, Some(&classes), Constraint::Groups(&groups));
    for seed in 0..20 {
        let split = Plan { folds: FoldCount::Exactly(4), ..Plan::default() }.split(&rows, seed).unwrap();
        assert_eq!((split.test.len(), gather(&classes, &split.test).iter().sum::<u32>()), (100, 10));
        let trained = gather(&classes, &split.train);
        let folds = split.folds.unwrap();
        assert_ne!(folds.repeats[0], folds.repeats[1]);
        for fold in 0..4 {
            assert_eq!(gather(&trained, &folds.validation(0, fold)).iter().sum::<u32>(), 10);
        }
    }
}

#[test]
fn folds_and_test_rows_follow_time() {
    let random = &mut Random::new(3, "test");
    for _ in 0..200 {
        let rows = 100 + random.below(200);
        let distinct = 8 + random.below(100);
        let times: Vec<f64> = codes(random, rows, distinct).into_iter().map(f64::from).collect();
        let all = input(rows, None, Constraint::Times(&times));
        let split = Plan { folds: FoldCount::Exactly(3), ..Plan::default() }.split(&all, 0).unwrap();

        let miss = |held_out: usize| held_out.abs_diff(rows.div_ceil(5));
        let nearest = times.iter().map(|cut| miss(count(times.iter().map(|time| time >= cut)))).min();
        assert_eq!(Some(miss(split.test.len())), nearest);
        let folds = split.folds.unwrap();
        assert_eq!((folds.kind, folds.count, folds.repeats.len()), (FoldKind::TimeSeries, 4, 1));
        let mut blocks: Vec<_> = (0..4).map(|fold| gather(&split.train, &folds.validation(0, fold))).collect();
        blocks.push(split.test);
        for pair in blocks.windows(2) {
            let latest = gather(&times, &pair[0]).into_iter().reduce(f64::max).unwrap();
            assert!(latest < gather(&times, &pair[1]).into_iter().reduce(f64::min).unwrap());
        }
    }
}

#[test]
fn leave_one_out_leaves_out_a_row_or_a_group() {
    let plan = Plan { test: 0.0, folds: FoldCount::LeaveOneOut, repeats: Some(3), ..Plan::default() };
    let folds = |constraint| plan.split(&input(4, None, constraint), 0).unwrap().folds.unwrap();
    assert_eq!(
        folds(Constraint::None),
        Folds { kind: FoldKind::LeaveOneOut, count: 4, repeats: vec![vec![0, 1, 2, 3]] }
    );
    let by_group = Folds { kind: FoldKind::KFold, count: 3, repeats: vec![vec![0, 1, 0, 2]] };
    assert_eq!(folds(Constraint::Groups(&[5, 2, 5, 9])), by_group);
}

#[test]
fn the_defaults_suit_the_number_of_rows() {
    let shape = |count| {
        let plan = Plan { test: 0.0, ..Plan::default() };
        let folds = plan.split(&input(count, None, Constraint::None), 0).unwrap().folds.unwrap();
        (folds.count, folds.repeats.len())
    };
    assert_eq!([shape(6), shape(9_999), shape(10_000)], [(6, 5), (10, 5), (10, 1)]);
}

#[test]
fn splits_that_cannot_be_made_are_refused() {
    let rows = |count, constraint| input(count, None, constraint);
    let five = Plan { test: 0.0, folds: FoldCount::Exactly(5), ..Plan::default() };
    assert!(refusal(five, rows(4, Constraint::None)).contains("5 folds cannot be made from 4 training rows"));
    assert!(refusal(five, rows(6, Constraint::Groups(&[0, 0, 1, 1, 2, 2]))).contains("3 groups"));
    assert!(refusal(five, rows(5, Constraint::Times(&[1.0, 2.0, 3.0, 4.0, 5.0]))).contains("at most 4"));
    assert!(refusal(five, SplitInput { given_folds: Some(&[3, 3]), ..rows(2, Constraint::None) }).contains("one fold"));
    assert!(refusal(Plan::default(), rows(1, Constraint::None)).contains("none is left"));
    assert!(refusal(Plan::default(), rows(3, Constraint::Times(&[1.0; 3]))).contains("same time"));
    assert!(refusal(Plan::default(), rows(3, Constraint::Groups(&[1; 3]))).contains("same group"));
}

#[test]
fn copies_agree_in_every_feature_and_the_target() {
    let numbers = Column::Numbers(vec![0.0, -0.0, f64::NAN, -f64::NAN, 0.0, 0.0]);
    let features = Features { columns: vec![numbers, Column::Categories(vec![0, 0, 0, 0, 1, 0])] };
    assert_eq!(
        copy_groups(&features, &TargetColumn::Values(vec![1.0, 1.0, 1.0, 1.0, 1.0, 2.0]).into()),
        [0, 0, 1, 1, 2, 3]
    );
}
