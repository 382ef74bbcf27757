//! A progress bar, for long work and only on a terminal.

use std::{
    io::{self, IsTerminal},
    sync::{
        LazyLock,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use ksweep::basics::{Progress, Silent, printable};

use super::console;

/// Work that ends sooner shows no bar.
const DELAY: Duration = Duration::from_millis(400);

const TICK: Duration = Duration::from_millis(100);

/// There is one standard error, so there is one bar. All else that is written there suspends it.
pub static BAR: LazyLock<ProgressBar> = LazyLock::new(ProgressBar::hidden);

/// Does `work` under a bar, unless `quiet`, and clears the bar away.
pub fn with_progress<T>(quiet: bool, work: impl FnOnce(&dyn Progress) -> T) -> T {
    if quiet {
        return work(&Silent);
    }
    let (running, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let _running = running;
        scope.spawn(move || {
            let goes_on = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if io::stderr().is_terminal() && goes_on(DELAY) {
                BAR.set_draw_target(ProgressDrawTarget::stderr());
                while goes_on(TICK) {
                    BAR.tick();
                }
                BAR.finish_and_clear();
                BAR.set_draw_target(ProgressDrawTarget::hidden());
            }
        });
        work(&Bar)
    })
}

struct Bar;

impl Progress for Bar {
    fn begin(&self, step: &str, total: u64) {
        let template = if total == 0 {
            "{spinner} {msg}, {elapsed} so far"
        } else {
            "{spinner} {msg} [{wide_bar}] {percent:>3}%, {eta} left "
        };
        let style = ProgressStyle::with_template(template).expect("both templates are valid");
        BAR.reset();
        BAR.set_length(total);
        BAR.set_style(style.progress_chars("=> "));
        BAR.set_message(printable(step).into_owned());
    }

    fn advance(&self, units: u64) {
        BAR.inc(units);
    }

    fn warn(&self, sentence: &str) {
        console::remark(sentence);
    }
}
