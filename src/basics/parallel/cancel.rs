//! Ends work that its caller no longer waits for.

use std::{
    cell::OnceCell,
    panic::resume_unwind,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

thread_local! {
    static IS_CANCELLED: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

/// From now on, work on this thread unwinds soon after the flag is set.
pub fn cancel_on(flag: Arc<AtomicBool>) {
    IS_CANCELLED.with(|own| drop(own.set(flag)));
}

/// Every job of a parallel loop begins with this, and so does each step of a long job.
pub fn stop_if_cancelled() {
    if IS_CANCELLED.with(|own| own.get().is_some_and(|flag| flag.load(Relaxed))) {
        // Unlike a panic, this prints nothing.
        resume_unwind(Box::new(()));
    }
}
