//! This process's thread pools. A forked process inherits its parent's pools without their threads, so it starts its
//! own. Rayon's global pool cannot be replaced in that way, and must never be used.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, Ordering::SeqCst},
};

use ksweep::{basics::cancel_on, experiment::bindings::locked};
use pyo3::{exceptions::PyOSError, prelude::*};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// As much as the command line's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// A pool. None is ever dropped, as that would signal threads that a fork may have left behind.
pub struct Workers {
    pool: ThreadPool,
    process: u32,
    threads: usize,
    /// Whether any number of callers use it at once, so that it cannot be cancelled.
    is_shared: bool,
    is_reserved: AtomicBool,
    is_cancelled: Arc<AtomicBool>,
}

/// The pool of so many threads for brief work.
pub fn shared_pool(threads: usize) -> PyResult<&'static ThreadPool> {
    Ok(&Workers::find(threads, true)?.pool)
}

impl Workers {
    /// A pool for one caller, whose work can then be cancelled without anybody else's.
    pub fn reserve(threads: usize) -> PyResult<Reservation> {
        let workers = Self::find(threads, false)?;
        workers.is_reserved.store(true, SeqCst);
        workers.is_cancelled.store(false, SeqCst);
        Ok(Reservation(workers))
    }

    fn find(threads: usize, is_shared: bool) -> PyResult<&'static Self> {
        // It is locked only under the GIL, so never during a fork.
        static ALL: Mutex<Vec<&'static Workers>> = Mutex::new(Vec::new());
        let mut all = locked(&ALL);
        let process = std::process::id();
        all.retain(|it| it.process == process);
        let suits = |it: &&Self| it.threads == threads && it.is_shared == is_shared && !it.is_reserved.load(SeqCst);
        if let Some(idle) = all.iter().copied().find(suits) {
            return Ok(idle);
        }
        let is_cancelled = Arc::new(AtomicBool::new(false));
        let flag = is_cancelled.clone();
        let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
        let builder =
            builder.thread_name(|index| format!("ksweep-{index}")).start_handler(move |_| cancel_on(flag.clone()));
        let pool =
            builder.build().map_err(|error| PyOSError::new_err(format!("the threads cannot be started: {error}")))?;
        let new =
            Box::leak(Box::new(Self { pool, process, threads, is_shared, is_reserved: false.into(), is_cancelled }));
        all.push(new);
        Ok(new)
    }
}

/// It lasts until the work has ended and its caller has stopped waiting.
pub struct Reservation(&'static Workers);

impl Reservation {
    pub fn pool(&self) -> &ThreadPool {
        &self.0.pool
    }

    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, SeqCst);
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.0.is_reserved.store(false, SeqCst);
    }
}
