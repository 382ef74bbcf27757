//! Searches that are kept, resumed or spread over shards give the bits of one plain run.

use std::{fs, path::Path};

use ksweep::{
    sample::TargetColumn,
    settings::{Distance, Grid, Scaling},
    split::FoldKind,
    tune::Validation,
};

use super::{
    awkward::Shape,
    scores::{Problem, bits, grid},
};

/// One search that folds share, and one that they cannot.
fn both_kinds() -> Grid {
    Grid { distance: vec![Distance::Euclidean, Distance::Mahalanobis], ..grid(Scaling::ZScore, Distance::Euclidean) }
}

fn scored(problem: &Problem, work: Option<&Path>) -> String {
    bits(&Validation { work, ..problem.validation() }.score(&both_kinds().candidates(0)).unwrap())
}

/// Each file and when it was written.
fn listing(folder: &Path) -> Vec<(std::path::PathBuf, std::time::SystemTime)> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap());
    let mut files: Vec<_> =
        entries.map(|entry| (entry.path(), entry.metadata().unwrap().modified().unwrap())).collect();
    files.sort();
    files
}

#[test]
fn shards_leave_nothing_to_search() {
    for (classes, kind) in [(0, FoldKind::KFold), (3, FoldKind::LeaveOneOut), (2, FoldKind::TimeSeries)] {
        let (problem, folder) = (Problem::new(Shape::Missing, 150, classes, kind), tempfile::tempdir().unwrap());
        let validation = Validation { work: Some(folder.path()), ..problem.validation() };
        (0..3).for_each(|index| validation.shard(&both_kinds(), index, 3).unwrap());
        let files = listing(folder.path());
        assert_eq!(scored(&problem, Some(folder.path())), scored(&problem, None));
        assert_eq!(listing(folder.path()), files);
    }
}

#[test]
fn damaged_and_swapped_parts_are_done_again() {
    let (problem, folder) = (Problem::new(Shape::Noise, 150, 0, FoldKind::KFold), tempfile::tempdir().unwrap());
    let expected = scored(&problem, Some(folder.path()));
    let files = listing(folder.path());
    for (i, (path, _)) in files.iter().enumerate() {
        let mut bytes = fs::read(path).unwrap();
        match i % 3 {
            0 => bytes[6] ^= 0x40,
            1 => bytes.truncate(bytes.len() / 2),
            _ => bytes = fs::read(&files[(i + 1) % files.len()].0).unwrap(),
        }
        fs::write(path, bytes).unwrap();
    }
    assert_eq!(scored(&problem, Some(folder.path())), expected);
}

#[test]
fn parts_of_other_data_are_not_used() {
    let (mut problem, folder) = (Problem::new(Shape::Noise, 150, 0, FoldKind::KFold), tempfile::tempdir().unwrap());
    let before = scored(&problem, Some(folder.path()));
    let TargetColumn::Values(values) = &mut problem.target.columns[0] else { unreachable!() };
    values[0] += 1.0;
    let after = scored(&problem, Some(folder.path()));
    assert_ne!(after, before);
    assert_eq!(after, scored(&problem, None));
}
