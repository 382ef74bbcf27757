//! A progress bar, for long work and only on a terminal.

use std::{
    io::{self, IsTerminal},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use ksweep::basics::{Progress, Silent, printable};

use super::console;

/// Work that ends sooner shows no bar.
const DELAY: Duration = Duration::from_millis(400);

const TICK: Duration = Duration::from_millis(100);

/// Does `work` under a bar, unless `quiet`, and clears the bar away.
pub fn with_progress<T>(quiet: bool, work: impl FnOnce(&dyn Progress) -> T) -> T {
    if quiet {
        return work(&Silent);
    }
    let bar = &Bar(ProgressBar::hidden());
    let (running, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let _running = running;
        scope.spawn(move || {
            let goes_on = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if io::stderr().is_terminal() && goes_on(DELAY) {
                bar.0.set_draw_target(ProgressDrawTarget::stderr());
                while goes_on(TICK) {
                    bar.0.tick();
                }
                bar.0.finish_and_clear();
            }
        });
        work(bar)
    })
}

struct Bar(ProgressBar);

impl Progress for Bar {
    fn begin(&self, step: &str, total: u64) {
        let template = if total == 0 {
            "{spinner} {msg}, {elapsed} so far"
        } else {
            "{spinner} {msg} [{wide_bar}] {percent:>3}%, {eta} left "
        };
        let style = ProgressStyle::with_template(template).expect("both templates are valid");
        self.0.set_style(style.progress_chars("=> "));
        self.0.set_message(printable(step).into_owned());
        self.0.set_length(total);
        self.0.reset();
    }

    fn advance(&self, units: u64) {
        self.0.inc(units);
    }

    fn warn(&self, sentence: &str) {
        self.0.suspend(|| console::remark(sentence));
    }
}
