//! `ksweep run`: experiments in, output folders and a summary out.

use std::path::{Path, PathBuf};

use clap::ValueHint;
use ksweep::{
    Error, Experiment, Result, Results, Run,
    basics::{Progress, printable},
    dataset::Source,
    report::{self, Folder},
    results::Requirement,
};

use super::{console, inputs::Inputs, progress::with_progress};

pub const EXAMPLES: &str = "Examples:
  ksweep run sales.toml --set search.k=9 --out nine
  ksweep run sales.toml --data 2025.csv --scores-only --json
  ksweep run plain.toml wide.toml           Also writes reports/index.html
  ksweep run big.toml --work parts --shard 1/8";

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub inputs: Inputs,
    /// The output folder, or the one above them for several experiments [default: reports/NAME]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,
    /// Print results.json in place of the summary
    #[arg(long)]
    json: bool,
    /// No progress, summary or findings
    #[arg(long, short)]
    quiet: bool,
    /// Cross-validate, choose and score the test rows; write results.json alone
    #[arg(long)]
    scores_only: bool,
    /// Keep finished searches there, and use those that are there already
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    work: Option<PathBuf>,
    /// With --work: do the I-th of N parts of the searching, then stop
    #[arg(long, value_name = "I/N", requires = "work", conflicts_with = "json", value_parser = shard)]
    shard: Option<(usize, usize)>,
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    match text.split_once('/').map(|(index, count)| (index.parse::<u32>(), count.parse::<u32>())) {
        Some((Ok(index), Ok(count))) if (1..=count).contains(&index) => Ok((index as usize, count as usize)),
        _ => Err("write I/N with I from 1 to N, as in 2/8"),
    }
}

/// Returns whether every requirement was met.
pub fn run(args: &Args) -> Result<bool> {
    let experiments = args.inputs.load()?;
    if let Some(shard) = args.shard {
        experiments.iter().try_for_each(|experiment| args.search_part(experiment, shard))?;
        return Ok(true);
    }
    let folders = args.folders(&experiments)?;
    for data in experiments.iter().map(Experiment::data) {
        for source in std::iter::once(&data.path).chain(&data.test_path) {
            if let Source::File(path) = source {
                folders.iter().try_for_each(|folder| folder.protect(path))?;
            }
        }
    }
    let several = experiments.len() > 1;
    let has_index = several && !args.scores_only;
    if has_index {
        report::check_index(args.parent())?;
    }
    if several {
        // Reading twice is cheap beside finding a typo in the last experiment after the others have run.
        with_progress(args.quiet, |progress| {
            experiments.iter().try_for_each(|it| Run::prepare(it, progress).map(drop))
        })?;
    }

    let mut all = Vec::new();
    for (experiment, folder) in experiments.iter().zip(&folders) {
        let results = with_progress(args.quiet, |progress| args.run_one(experiment, folder, progress))?;
        args.print_summary(&results, folder)?;
        all.push(results);
    }
    if has_index {
        let runs: Vec<_> = folders.iter().map(Folder::path).zip(&all).collect();
        args.print_path("Comparison", &report::write_index(args.parent(), &report::index_page(&runs))?);
    }
    if args.json {
        let texts: Vec<_> = all.iter().map(|results| report::results_json(results).bytes).collect();
        let joined = texts.join(&b","[..]);
        console::data(&if several { [&b"[\n"[..], &joined, b"]\n"].concat() } else { joined })?;
    }
    Ok(all.iter().filter(|results| !requirements_met(&results.name, &results.requirements, "estimate")).count() == 0)
}

impl Args {
    fn parent(&self) -> &Path {
        self.out.as_deref().unwrap_or(Path::new("reports"))
    }

    fn folders(&self, experiments: &[Experiment]) -> Result<Vec<Folder>> {
        if let (Some(out), [_]) = (&self.out, experiments) {
            return Ok(vec![Folder::check(out)?]);
        }
        let folder = |(i, experiment): (usize, &Experiment)| {
            let name = experiment.name();
            // Names that differ by case alone are one folder on most laptops.
            if experiments[..i].iter().any(|earlier| earlier.name().to_lowercase() == name.to_lowercase()) {
                let error =
                    Error::input(format!("another experiment is named \"{name}\" too, and would share its folder"));
                return Err(experiment.locate(error.key("name", None).help("give each its own name = \"...\"")));
            }
            Folder::check(&self.parent().join(name))
        };
        experiments.iter().enumerate().map(folder).collect()
    }

    fn run_one(&self, experiment: &Experiment, folder: &Folder, progress: &dyn Progress) -> Result<Results> {
        let run = Run::prepare(experiment, progress)?.with_work(self.work.as_deref());
        if self.scores_only {
            let results = run.scores_only()?;
            return folder.write(&[report::results_json(&results)]).map(|()| results);
        }
        let outcome = run.complete()?;
        progress.begin("Writing the report", 0);
        outcome.write(folder.path()).map(|()| outcome.results)
    }

    fn search_part(&self, experiment: &Experiment, (index, count): (usize, usize)) -> Result<()> {
        let work = self.work.as_deref();
        with_progress(self.quiet, |progress| {
            Run::prepare(experiment, progress)?.with_work(work).shard(index - 1, count)
        })?;
        if !self.quiet {
            let name = printable(experiment.name());
            console::note(|_| format!("{name}: part {index} of {count} is done. To finish, run it without --shard.\n"));
        }
        Ok(())
    }

    fn print_summary(&self, results: &Results, folder: &Folder) -> Result<()> {
        if self.quiet {
            return Ok(());
        }
        // Findings go to standard error, but a terminal shows them between the verdict and the tables.
        let part = |i: usize| {
            console::result(
                |colour| if self.json { String::new() } else { report::summary_parts(results, colour)[i].clone() },
            )
        };
        part(0)?;
        console::note(|colour| report::findings(results, colour));
        part(1)?;
        let (what, file) = if self.scores_only { ("Results", report::RESULTS_FILE) } else { ("Report", "report.html") };
        self.print_path(what, &folder.path().join(file));
        Ok(())
    }

    fn print_path(&self, what: &str, path: &Path) {
        if !self.quiet {
            console::note(|_| format!("\n{what}: {}\n", printable(&path.to_string_lossy())));
        }
    }
}

/// Names each requirement that was missed, even under `--quiet`, as the exit status needs its reason.
pub fn requirements_met(place: &str, requirements: &[Requirement], judged: &str) -> bool {
    for Requirement { metric, limit, value, .. } in requirements.iter().filter(|requirement| !requirement.met) {
        let bound = if metric.lower_is_better() { "at most" } else { "at least" };
        let found = value.map_or(format!("it has no {judged}"), |value| format!("its {judged} is {value}"));
        console::error(&Error::failure(format!("{metric} is required to be {bound} {limit}, and {found}")).at(place));
    }
    requirements.iter().all(|requirement| requirement.met)
}
