//! Every pair of keys and kinds of feature, through every command: whatever is accepted runs, and whatever is written
//! reads back. A new key or kind belongs in `options.rs`, and a new command in `commands.rs`.

mod commands;
mod options;

use std::collections::BTreeSet;

use ksweep::{Experiment, Run, basics::Random};
use options::{Choice, TARGETS, choices, experiment, write_tables};
use rayon::prelude::*;

use crate::common::{Sandbox, Steps};

/// Experiments that between them hold every pair of choices that ksweep accepts together.
struct Covering {
    sandbox: Sandbox,
    choices: Vec<Choice>,
    /// Pairs of indices into `choices`, the smaller first.
    uncovered: BTreeSet<(usize, usize)>,
    random: Random,
}

impl Covering {
    fn new(seed: u64) -> Self {
        let sandbox = Sandbox::new();
        write_tables(&sandbox);
        let choices = choices();
        let pairs = (0..choices.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        let uncovered = pairs.filter(|&(a, b)| choices[a].key != choices[b].key).collect();
        Self { sandbox, choices, uncovered, random: Random::new(seed, "pairs") }
    }

    fn text(&self, case: &[usize]) -> String {
        experiment(&case.iter().map(|&i| &self.choices[i]).collect::<Vec<_>>())
    }

    fn is_accepted(&self, case: &[usize]) -> bool {
        let keys: BTreeSet<&str> = case.iter().map(|&i| self.choices[i].key).collect();
        let prepare = || {
            let experiment = Experiment::load(self.sandbox.write("case.toml", self.text(case)))?;
            Run::prepare(&experiment, &Steps::default()).map(drop)
        };
        keys.len() == case.len() && prepare().inspect_err(|error| assert!(error.is_bad_input(), "{error}")).is_ok()
    }

    /// The pair with a target that suits it, if there is one. The targets come first among the choices.
    fn start(&mut self, (a, b): (usize, usize)) -> Option<Vec<usize>> {
        let mut starts = if a < TARGETS { vec![vec![a, b]] } else { (0..TARGETS).map(|it| vec![it, a, b]).collect() };
        self.random.shuffle(&mut starts);
        starts.into_iter().find(|case| self.is_accepted(case))
    }

    /// Adds choices while they are accepted, each time the one that covers the most new pairs.
    fn extend(&mut self, mut case: Vec<usize>) -> Vec<usize> {
        let mut others: Vec<usize> = (0..self.choices.len()).collect();
        self.random.shuffle(&mut others);
        loop {
            others.retain(|&other| case.iter().all(|&it| self.choices[it].key != self.choices[other].key));
            let gain = |&new: &usize| case.iter().filter(|&&it| self.uncovered.contains(&ordered(it, new))).count();
            others.sort_by_cached_key(gain);
            let Some(next) = others.pop().filter(|next| gain(next) > 0) else { return case };
            case.push(next);
            if !self.is_accepted(&case) {
                case.pop();
            }
        }
    }
}

fn ordered(a: usize, b: usize) -> (usize, usize) {
    (a.min(b), a.max(b))
}

impl Iterator for Covering {
    type Item = Vec<usize>;

    fn next(&mut self) -> Option<Vec<usize>> {
        loop {
            let pair = self.uncovered.pop_first()?;
            let Some(start) = self.start(pair) else { continue };
            let case = self.extend(start);
            self.uncovered.retain(|(a, b)| !(case.contains(a) && case.contains(b)));
            return Some(case);
        }
    }
}

#[test]
fn whatever_is_accepted_runs_and_whatever_is_written_reads_back() {
    let seed = std::env::var("KSWEEP_PAIRS_SEED").map_or(0, |seed| seed.parse().unwrap());
    let mut covering = Covering::new(seed);
    let cases: Vec<Vec<usize>> = covering.by_ref().collect();
    for (i, choice) in covering.choices.iter().enumerate() {
        assert!(cases.iter().any(|case| case.contains(&i)), "{choice:?} is never accepted");
    }
    let texts: Vec<String> = cases.iter().map(|case| covering.text(case)).collect();
    let fault = |text: &String| commands::try_all(text).err().map(|fault| format!("{text}\n=> {fault}\n"));
    let faults: Vec<String> = texts.par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{} of {} cases:\n{}", faults.len(), texts.len(), faults.join("\n"));
}
