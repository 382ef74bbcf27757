//! Runs ksweep without the GIL, where Ctrl-C can stop it, and turns its errors into exceptions.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use ksweep::{
    Error, Result,
    basics::{Progress, stop_if_cancelled, with_thread_pool},
    experiment::bindings::locked,
};
use pyo3::{
    exceptions::{PyOSError, PyRuntimeError, PyValueError},
    prelude::*,
};

use crate::threads::{Workers, shared_pool};

const TICK: Duration = Duration::from_millis(100);

/// Where work runs, and who is told of it.
#[derive(FromPyObject)]
pub struct Runner<'py> {
    /// 0 for all cores.
    threads: usize,
    /// Takes the step and the fraction of it that is done, if that is known.
    show: Bound<'py, PyAny>,
    /// Takes a sentence that is said before a long wait.
    warn: Bound<'py, PyAny>,
    /// Takes the text of a finding.
    finding: Bound<'py, PyAny>,
}

impl<'py> Runner<'py> {
    /// On all cores, with nobody to tell of progress.
    pub fn quiet(py: Python<'py>) -> Self {
        let none = || py.None().into_bound(py);
        Self { threads: 0, show: none(), warn: none(), finding: none() }
    }

    /// For work that reports no progress.
    pub fn blocking<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
        let pool = shared_pool(self.threads)?;
        self.show.py().detach(|| caught(|| pool.install(work)))
    }

    /// For encoding and searching so few rows that waking a thread would be much of the time.
    pub fn brief<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
        let pool = shared_pool(self.threads)?;
        self.show.py().detach(|| caught(|| with_thread_pool(pool, work)))
    }

    /// Tells the caller of something that may mislead.
    pub fn findings(&self, code: &str, sentences: Vec<String>) -> PyResult<()> {
        sentences.into_iter().try_for_each(|it| self.finding.call1((format!("{code}: {it}"),)).map(drop))
    }

    /// Returns at once when a signal's handler raises. The work then ends with the step that it is at.
    pub fn long<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Progress) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let py = self.show.py();
        let workers = Arc::new(Workers::reserve(self.threads)?);
        let while_working = workers.clone();
        let state = Arc::new(State::default());
        let progress = state.clone();
        let (sender, mut receiver) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            let result = caught(|| while_working.pool().install(|| work(&*progress)));
            drop(while_working);
            sender.send(result).ok()
        })?;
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
                workers.cancel();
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
}

impl Progress for State {
    fn begin(&self, step: &str, total: u64) {
        *locked(&self.step) = (step.to_owned(), total);
        self.done.store(0, Relaxed);
        self.advance(0);
    }

    fn advance(&self, units: u64) {
        stop_if_cancelled();
        self.done.fetch_add(units, Relaxed);
    }

    fn warn(&self, sentence: &str) {
        locked(&self.warnings).push(sentence.to_owned());
    }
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
