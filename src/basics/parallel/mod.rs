//! Parallel loops, scratch memory that threads borrow in turn, and the bound on jobs at once.

mod cancel;
mod serial_path;

use std::{
    cell::Cell,
    ops::{Deref, DerefMut},
    panic::Location,
    sync::{Mutex, MutexGuard, PoisonError},
};

pub use cancel::{cancel_on, stop_if_cancelled};
use rayon::{ThreadPool, prelude::*};
pub use serial_path::serial_path;

thread_local! {
    /// Where this thread's parallel loops run, if not on rayon's current pool.
    static THREAD_POOL: Cell<Option<&'static ThreadPool>> = const { Cell::new(None) };
}

/// Runs `work` on this thread, and the parallel loops of a model's methods on `pool`. Unlike [`ThreadPool::install`],
/// it wakes no thread for work without such a loop, which would take longer than a prediction of one row does.
pub fn with_thread_pool<T>(pool: &'static ThreadPool, work: impl FnOnce() -> T) -> T {
    struct Restore(Option<&'static ThreadPool>);
    impl Drop for Restore {
        fn drop(&mut self) {
            THREAD_POOL.set(self.0);
        }
    }
    let _restore = Restore(THREAD_POOL.replace(Some(pool)));
    work()
}

fn install<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match THREAD_POOL.get() {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// The number of threads that a parallel loop would have.
pub fn threads() -> usize {
    if serial_path::is_measured() {
        return serial_path::THREADS;
    }
    THREAD_POOL.get().map_or_else(rayon::current_num_threads, ThreadPool::current_num_threads)
}

/// What `work` makes of each item, in their order.
#[track_caller]
pub fn map<I: Send, T: Send>(items: impl IntoIterator<Item = I>, work: impl Fn(I) -> T + Sync) -> Vec<T> {
    map_in_tasks(1, items, work)
}

/// The same, where a thread takes at least `per_task` items at a time.
#[track_caller]
pub fn map_in_tasks<I: Send, T: Send>(
    per_task: usize,
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    let mut slots = Vec::new();
    for item in items {
        slots.push(Mutex::new((Some(item), None)));
    }
    for_each_index(slots.len(), per_task.max(1), &|i| {
        stop_if_cancelled();
        let (item, result) = &mut *locked(&slots[i]);
        *result = item.take().map(&work);
    });
    let mut results = Vec::with_capacity(slots.len());
    for slot in &slots {
        results.push(locked(slot).1.take().expect("every index was visited"));
    }
    results
}

/// A rayon iterator is compiled anew for each closure, which slows the build. All loops share this one.
#[inline(never)]
#[track_caller]
fn for_each_index(count: usize, per_task: usize, work: &(dyn Fn(usize) + Sync)) {
    // One task is not worth starting the threads for.
    if count <= per_task {
        return (0..count).for_each(work);
    }
    if serial_path::is_measured() {
        let task = |first: usize| move || (first..count.min(first + per_task)).for_each(work);
        return serial_path::one_by_one(Location::caller(), (0..count).step_by(per_task).map(task));
    }
    install(|| (0..count).into_par_iter().with_min_len(per_task).with_max_len(per_task).for_each(work));
}

/// Both results, perhaps from two threads.
#[track_caller]
pub fn join<A: Send, B: Send>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    let mut first = None;
    let mut second = None;
    let both: [Box<dyn FnOnce() + Send>; 2] = [Box::new(|| first = Some(a())), Box::new(|| second = Some(b()))];
    run_all(both);
    first.zip(second).expect("both have run")
}

#[inline(never)]
#[track_caller]
fn run_all([a, b]: [Box<dyn FnOnce() + Send + '_>; 2]) {
    if serial_path::is_measured() {
        return serial_path::one_by_one(Location::caller(), [a, b].into_iter());
    }
    install(|| rayon::join(a, b));
}

/// The fewest jobs for one parallel task, where each job copies a table of this size. Large jobs go one at a time,
/// which bounds memory; each is then searched on all cores.
pub fn min_jobs_per_task(rows: usize, columns: usize) -> usize {
    if rows * (columns + 8) > 1 << 20 { 1 << 30 } else { 1 }
}

/// A panic on another thread is passed on by rayon, so a poisoned lock needs no handling here.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Holds as many values as were ever in use at once.
#[derive(Debug)]
pub struct Pool<T>(Mutex<Vec<T>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::new(Vec::new()))
    }
}

impl<T> Pool<T> {
    /// Borrows a value, or makes one if all are in use.
    pub fn take(&self, make: impl FnOnce() -> T) -> Loan<'_, T> {
        let idle = locked(&self.0).pop();
        Loan { value: Some(idle.unwrap_or_else(make)), pool: self }
    }

    /// All the values, in no set order.
    pub fn into_values(self) -> Vec<T> {
        std::mem::take(&mut *locked(&self.0))
    }
}

/// A value that goes back to its pool when dropped.
pub struct Loan<'a, T> {
    value: Option<T>,
    pool: &'a Pool<T>,
}

impl<T> Deref for Loan<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().expect("a loan holds its value until it is dropped")
    }
}

impl<T> DerefMut for Loan<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.value.as_mut().expect("a loan holds its value until it is dropped")
    }
}

impl<T> Drop for Loan<'_, T> {
    fn drop(&mut self) {
        locked(&self.pool.0).extend(self.value.take());
    }
}
