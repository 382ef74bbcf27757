//! A record of the progress that some work reported.

use std::sync::Mutex;

use ksweep::basics::Progress;

/// Each step's name, total and units done.
#[derive(Default)]
pub struct Steps(Mutex<Vec<(String, u64, u64)>>);

impl Progress for Steps {
    fn begin(&self, step: &str, total: u64) {
        self.0.lock().unwrap().push((step.to_owned(), total, 0));
    }

    fn advance(&self, units: u64) {
        self.0.lock().unwrap().last_mut().unwrap().2 += units;
    }
}

impl Steps {
    /// The names of those with a total, which must all have come near it.
    pub fn finished(self) -> Vec<String> {
        let mut steps = self.0.into_inner().unwrap();
        steps.retain(|step| step.1 > 0);
        for (name, total, done) in &steps {
            assert!((0.95..1.01).contains(&(*done as f64 / *total as f64)), "{name}: {done} of {total}");
        }
        steps.into_iter().map(|step| step.0).collect()
    }
}
