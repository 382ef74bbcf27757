//! Runs ksweep without the GIL, where Ctrl-C can stop it, and turns its errors into exceptions.

use std::{
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use ksweep::{
    Error, Result,
    basics::{Progress, with_thread_pool},
    experiment::bindings::locked,
};
use pyo3::{
    exceptions::{PyOSError, PyRuntimeError, PyValueError},
    prelude::*,
};
use rayon::{ThreadPool, ThreadPoolBuilder};

const TICK: Duration = Duration::from_millis(100);
/// As much as the command line's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Where work runs, and who is told of it.
#[derive(FromPyObject)]
pub struct Runner<'py> {
    /// 0 for all cores.
    threads: usize,
    /// Takes the step and the fraction of it that is done, if that is known.
    show: Bound<'py, PyAny>,
    /// Takes a sentence that is said before a long wait.
    warn: Bound<'py, PyAny>,
}

impl<'py> Runner<'py> {
    /// On all cores, with nobody to tell of progress.
    pub fn quiet(py: Python<'py>) -> Self {
        Self { threads: 0, show: py.None().into_bound(py), warn: py.None().into_bound(py) }
    }

    /// For work that reports no progress.
    pub fn blocking<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
        let pool = pool(self.threads)?;
        self.show.py().detach(|| caught(|| pool.install(work)))
    }

    /// For encoding and searching so few rows that waking a thread would be much of the time.
    pub fn brief<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
        let pool = pool(self.threads)?;
        self.show.py().detach(|| caught(|| with_thread_pool(pool, work)))
    }

    /// Returns at once when a signal's handler raises. The work then ends at its next report of progress.
    pub fn long<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Progress) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let py = self.show.py();
        let pool = pool(self.threads)?;
        let state = Arc::new(State::default());
        let progress = state.clone();
        let (sender, mut receiver) = mpsc::channel();
        thread::Builder::new().spawn(move || sender.send(caught(|| pool.install(|| work(&*progress)))).ok())?;
        loop {
            let receiver = &mut receiver;
            match py.detach(move || receiver.recv_timeout(TICK)) {
                Ok(result) => return self.pass_warnings(&state).and(result),
                Err(RecvTimeoutError::Disconnected) => return Err(bug("its thread ended without a result")),
                Err(RecvTimeoutError::Timeout) => {}
            }
            let (step, total) = locked(&state.step).clone();
            let fraction = (total > 0).then(|| state.done.load(Relaxed) as f64 / total as f64);
            let told = py.check_signals().and_then(|()| self.pass_warnings(&state));
            if let Err(error) = told.and_then(|()| self.show.call1((step, fraction))) {
                state.cancelled.store(true, Relaxed);
                return Err(error);
            }
        }
    }

    fn pass_warnings(&self, state: &State) -> PyResult<()> {
        let sentences = std::mem::take(&mut *locked(&state.warnings));
        sentences.into_iter().try_for_each(|sentence| self.warn.call1((sentence,)).map(drop))
    }
}

#[derive(Default)]
struct State {
    /// Its name, and its units.
    step: Mutex<(String, u64)>,
    done: AtomicU64,
    warnings: Mutex<Vec<String>>,
    cancelled: AtomicBool,
}

impl Progress for State {
    fn begin(&self, step: &str, total: u64) {
        *locked(&self.step) = (step.to_owned(), total);
        self.done.store(0, Relaxed);
        self.advance(0);
    }

    fn advance(&self, units: u64) {
        if self.cancelled.load(Relaxed) {
            // Unlike a panic, this prints nothing.
            resume_unwind(Box::new(()));
        }
        self.done.fetch_add(units, Relaxed);
    }

    fn warn(&self, sentence: &str) {
        locked(&self.warnings).push(sentence.to_owned());
    }
}

/// This process's pool of so many threads. A forked process inherits its parent's pools without their threads, so it
/// starts its own. Rayon's global pool cannot be replaced in that way, and must never be used.
fn pool(threads: usize) -> PyResult<&'static ThreadPool> {
    // It is locked only under the GIL, so never during a fork.
    static POOLS: Mutex<Pools> = Mutex::new(Pools { process: 0, by_threads: BTreeMap::new() });
    let mut pools = locked(&POOLS);
    let process = std::process::id();
    if pools.process != process {
        *pools = Pools { process, by_threads: BTreeMap::new() };
    }
    if let Some(pool) = pools.by_threads.get(&threads) {
        return Ok(pool);
    }
    let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    let pool = builder.thread_name(|index| format!("ksweep-{index}")).build();
    let pool = pool.map_err(|error| PyOSError::new_err(format!("the threads cannot be started: {error}")))?;
    Ok(pools.by_threads.entry(threads).or_insert(Box::leak(Box::new(pool))))
}

/// They are never dropped, as that would signal threads that a fork may have left behind.
struct Pools {
    process: u32,
    by_threads: BTreeMap<usize, &'static ThreadPool>,
}

/// Turns an error or a panic into an exception.
fn caught<T>(work: impl FnOnce() -> Result<T>) -> PyResult<T> {
    let ended = catch_unwind(AssertUnwindSafe(work));
    let text = |fault: Box<dyn std::any::Any + Send>| {
        bug(fault.downcast_ref::<String>().map(String::as_str).or(fault.downcast_ref().copied()).unwrap_or("it failed"))
    };
    ended.map_err(text)?.map_err(exception)
}

fn exception(error: Error) -> PyErr {
    if error.is_bad_input() { PyValueError::new_err(error.to_string()) } else { PyOSError::new_err(error.to_string()) }
}

fn bug(cause: &str) -> PyErr {
    PyRuntimeError::new_err(format!("ksweep has a bug: {cause}\nhelp: please report it, with the call that you made"))
}
