//! Measures the longest serial path through some work: the time that it would take on any number of cores.

use std::{cell::RefCell, panic::Location, time::Instant};

/// The threads that work is divided for while it is measured.
pub(super) const THREADS: usize = 16;

/// Stretches of work, each with the loop or join that it comes before or is the end of, and its seconds.
pub type SerialPath = Vec<(&'static Location<'static>, f64)>;

thread_local! {
    /// The path so far of the task that is being measured, and when its latest stretch began.
    static MEASURED: RefCell<Option<(SerialPath, Instant)>> = const { RefCell::new(None) };
}

/// Does the work on this thread, and returns its longest serial path.
#[track_caller]
pub fn serial_path(work: impl FnOnce()) -> SerialPath {
    path_of(Location::caller(), work)
}

pub(super) fn is_measured() -> bool {
    MEASURED.with_borrow(Option::is_some)
}

/// Does tasks that could run at once. The longest of them lies on the path.
pub(super) fn one_by_one(place: &'static Location, tasks: impl Iterator<Item = impl FnOnce()>) {
    let mut path = finish(place);
    let seconds = |path: &SerialPath| path.iter().map(|stretch| stretch.1).sum::<f64>();
    let paths = tasks.map(|task| path_of(place, task));
    path.extend(paths.max_by(|a, b| seconds(a).total_cmp(&seconds(b))).unwrap_or_default());
    MEASURED.set(Some((path, Instant::now())));
}

fn path_of(place: &'static Location, work: impl FnOnce()) -> SerialPath {
    MEASURED.set(Some((Vec::new(), Instant::now())));
    work();
    finish(place)
}

fn finish(place: &'static Location) -> SerialPath {
    let (mut path, start) = MEASURED.take().expect("a task is being measured");
    path.push((place, start.elapsed().as_secs_f64()));
    path
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::basics::parallel;

    #[test]
    fn a_path_goes_through_one_task_of_each_loop() {
        let mut sums = Vec::new();
        let path = serial_path(|| sums = parallel::map(0..5, |i| parallel::join(|| i, || 10)));
        assert_eq!(sums, (0..5).map(|i| (i, 10)).collect::<Vec<_>>());
        // Before the loop, before the join, within it, after it, and after the loop.
        assert_eq!(path.len(), 5);
        assert!(!is_measured());
    }
}
