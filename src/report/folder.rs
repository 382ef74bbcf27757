//! The output folder: which files in it are ours, and how they are replaced. Knows nothing of their contents.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use crate::basics::{Error, Result};

/// The file that holds every number, and by which a folder is known to be ours.
pub const RESULTS_FILE: &str = "results.json";

/// These are ours in any folder that holds our `results.json`.
const RESERVED: [&str; 10] = [
    RESULTS_FILE,
    "report.html",
    "candidates.csv",
    "predictions.csv",
    "splits.csv",
    "suspects.csv",
    "model.ksweep",
    "k-vs-error.png",
    "confusion-matrix.png",
    "predicted-vs-actual.png",
];

/// People give such names to files of their own, so these are ours only if they carry [`MARK`].
const MARKED: [&str; 24] = [
    "baselines.png",
    "settings.png",
    "stages.png",
    "k-wins.png",
    "roc.png",
    "precision-recall.png",
    "calibration.png",
    "thresholds.png",
    "threshold-cost.png",
    "regions-small-k.png",
    "regions-chosen-k.png",
    "regions-large-k.png",
    "residuals.png",
    "error-by-size.png",
    "error-by-period.png",
    "bias-by-period.png",
    "error-map.png",
    "bias-map.png",
    "importance.png",
    "learning-curve.png",
    "effect-1.png",
    "effect-2.png",
    "effect-3.png",
    "effect-4.png",
];

/// Stands near the start of every picture and page that we write.
pub(super) const MARK: &str = "made by ksweep";

/// New files wait here until all of them are whole.
const STAGING: &str = ".ksweep-partial";

/// A file for the output folder.
#[derive(Debug, Clone, PartialEq)]
pub struct OutputFile {
    /// Its name, which must be one of ksweep's own.
    pub name: &'static str,
    /// All that it holds.
    pub bytes: Vec<u8>,
}

/// A file's name, and what writes it.
pub(crate) type StreamedFile<'a> = (&'static str, &'a dyn Fn(&mut File) -> io::Result<()>);

/// A folder that a run may write to.
#[derive(Debug, Clone)]
pub struct Folder {
    path: PathBuf,
}

impl Folder {
    /// Makes sure that a run could write here without harming anyone's files. Leaves nothing behind.
    pub fn check(path: &Path) -> Result<Self> {
        let folder = Self { path: path.to_owned() };
        folder.our_files()?;
        let nearest = folder.path.ancestors().find(|part| part.exists()).unwrap_or(Path::new("."));
        match tempfile::tempfile_in(nearest) {
            Ok(_) => Ok(folder),
            Err(error) => Err(refusal(path, format!("cannot be the output folder: {error}"))),
        }
    }

    /// Refuses a file that a run is to read, if writing here would replace or remove it.
    #[doc(hidden)]
    pub fn protect(&self, input: &Path) -> Result<()> {
        let Ok(read) = input.canonicalize() else { return Ok(()) };
        let folder = self.path().canonicalize().unwrap_or_default();
        match self.our_files()?.iter().any(|name| folder.join(name) == read) {
            true => Err(refusal(input, "is read by this run, which would overwrite it")),
            false => Ok(()),
        }
    }

    /// Where the folder is.
    pub fn path(&self) -> &Path {
        if self.path.as_os_str().is_empty() { Path::new(".") } else { &self.path }
    }

    /// Puts these files in place of all those of an earlier run, which stay whole if one cannot be written.
    /// An index that lists the folder is renewed.
    pub fn write(&self, files: &[OutputFile]) -> Result<()> {
        self.write_with(files, None)
    }

    /// As [`Folder::write`], with one more file that is too large to make in memory.
    pub(crate) fn write_with(&self, files: &[OutputFile], large: Option<StreamedFile>) -> Result<()> {
        let names: Vec<&str> = files.iter().map(|file| file.name).chain(large.map(|(name, _)| name)).collect();
        if let Some(name) = names.iter().find(|name| !RESERVED.contains(name) && !MARKED.contains(name)) {
            return Err(Error::failure(format!("\"{name}\" is not one of ksweep's output files")));
        }
        fs::create_dir_all(self.path()).map_err(|error| Error::writing(self.path(), &error))?;
        // Two runs take turns, where the system can lock a folder.
        let _turn = File::open(self.path()).and_then(|folder| folder.lock().map(|()| folder));
        let earlier = self.our_files()?;
        let staging = self.path.join(STAGING);
        let result = self.stage(&staging, files, large).and_then(|()| self.swap(&staging, &names, &earlier));
        let _ = fs::remove_dir_all(&staging);
        #[cfg(feature = "report")]
        let result = result.and_then(|()| super::page::refresh_index(self.path()));
        result
    }

    fn stage(&self, staging: &Path, files: &[OutputFile], large: Option<StreamedFile>) -> Result<()> {
        let _ = fs::remove_dir_all(staging); // A killed run may have left it.
        fs::create_dir(staging).map_err(|error| Error::writing(self.path(), &error))?;
        let stage = |(name, write): StreamedFile| {
            let written = File::create(staging.join(name)).and_then(|mut file| write(&mut file));
            written.map_err(|error| Error::writing(&self.path.join(name), &error))
        };
        files.iter().try_for_each(|file| stage((file.name, &|out| out.write_all(&file.bytes))))?;
        large.map_or(Ok(()), stage)
    }

    /// Makes the moves, and takes them back if one fails before the new results stand.
    fn swap(&self, staging: &Path, names: &[&str], earlier: &[&str]) -> Result<()> {
        let aside = |name: &str| staging.join(format!("earlier-{name}"));
        let mut undo = Vec::new();
        for step in moves(earlier, names) {
            let (Move::Out(name) | Move::In(name)) = step;
            let path = self.path.join(name);
            let moved = match step {
                Move::Out(_) => fs::rename(&path, aside(name)).map(|()| undo.push(name)),
                Move::In(_) => fs::rename(staging.join(name), &path).map(|()| undo.clear()),
            };
            if let Err(error) = moved {
                undo.iter().rev().for_each(|name| drop(fs::rename(aside(name), self.path.join(name))));
                return Err(Error::writing(&path, &error));
            }
        }
        Ok(())
    }

    /// Our files that are there now, or a refusal if someone else's has one of our names.
    fn our_files(&self) -> Result<Vec<&'static str>> {
        if self.path.exists() && !self.path.is_dir() {
            return Err(refusal(&self.path, "is a file, so it cannot be the output folder"));
        }
        let holds_results = is_our_results(&self.path.join(RESULTS_FILE));
        let mut ours = Vec::new();
        for name in RESERVED.into_iter().chain(MARKED) {
            let path = self.path.join(name);
            let Ok(entry) = path.symlink_metadata() else { continue };
            if entry.is_dir() || !(if RESERVED.contains(&name) { holds_results } else { starts_holding(&path, MARK) }) {
                return Err(in_the_way(&path));
            }
            ours.push(name);
        }
        Ok(ours)
    }
}

/// One rename, out of the folder or into it.
#[derive(Debug, Clone, Copy)]
enum Move<'a> {
    Out(&'a str),
    In(&'a str),
}

/// The earlier files leave, the new results replace the old, and the new files follow. So wherever this stops, the
/// files are all of one run, and have their results beside them.
fn moves<'a>(earlier: &[&'a str], new: &[&'a str]) -> Vec<Move<'a>> {
    let others = |names: &[&'a str]| names.iter().copied().filter(|&name| name != RESULTS_FILE).collect::<Vec<_>>();
    let results = match new.contains(&RESULTS_FILE) {
        true => Some(Move::In(RESULTS_FILE)),
        false => earlier.contains(&RESULTS_FILE).then_some(Move::Out(RESULTS_FILE)),
    };
    others(earlier).into_iter().map(Move::Out).chain(results).chain(others(new).into_iter().map(Move::In)).collect()
}

/// Writes the page that compares the runs in `parent`, and returns its path.
pub fn write_index(parent: &Path, page: &str) -> Result<PathBuf> {
    let path = check_index(parent)?;
    replace(&path, page.as_bytes()).map(|()| path)
}

fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    crate::deploy::replace_file(path, &mut |file| file.write_all(bytes).map_err(|error| Error::writing(path, &error)))
}

/// Makes sure that the page which compares the runs in `parent` would overwrite nobody's file, and returns its path.
pub fn check_index(parent: &Path) -> Result<PathBuf> {
    let path = parent.join("index.html");
    if path.symlink_metadata().is_ok() && !starts_holding(&path, MARK) { Err(in_the_way(&path)) } else { Ok(path) }
}

/// Writes `evaluation.html` and `evaluation.json`, which may lie beside a run's files. Returns the page's path.
#[cfg(feature = "report")]
pub fn write_evaluation(folder: &Path, evaluation: &crate::assess::results::Evaluation) -> Result<PathBuf> {
    write_page(folder, "evaluation", &super::page::evaluation_page(evaluation), &super::evaluation_json(evaluation))
}

/// The same for `comparison.html` and `comparison.json`.
#[cfg(feature = "report")]
pub fn write_comparison(folder: &Path, comparison: &crate::assess::results::ModelComparison) -> Result<PathBuf> {
    write_page(folder, "comparison", &super::page::comparison_page(comparison), &super::comparison_json(comparison))
}

#[cfg(feature = "report")]
fn write_page(folder: &Path, stem: &str, html: &str, numbers: &[u8]) -> Result<PathBuf> {
    let [page, json] = ["html", "json"].map(|extension| folder.join(stem).with_extension(extension));
    for (path, is_ours) in [(&page, starts_holding(&page, MARK)), (&json, is_our_results(&json))] {
        if path.symlink_metadata().is_ok() && !is_ours {
            return Err(in_the_way(path));
        }
    }
    fs::create_dir_all(folder).map_err(|error| refusal(folder, format!("cannot be the output folder: {error}")))?;
    replace(&json, numbers)?;
    replace(&page, html.as_bytes()).map(|()| page)
}

fn refusal(path: &Path, cause: impl Into<String>) -> Error {
    Error::input(cause).at(path.display()).help("name another folder with --out")
}

fn in_the_way(path: &Path) -> Error {
    refusal(path, "is in the way: ksweep cannot tell that it wrote this, and will not overwrite it")
        .help("move it, or name another folder with --out")
}

fn is_our_results(path: &Path) -> bool {
    #[derive(serde::Deserialize)]
    struct Signed {
        generator: String,
    }
    // Our own layout shows in the first bytes; a file that someone has reformatted is read in full.
    starts_holding(path, "\"generator\": \"ksweep ")
        || fs::read(path).is_ok_and(|bytes| {
            serde_json::from_slice::<Signed>(&bytes).is_ok_and(|signed| signed.generator.starts_with("ksweep "))
        })
}

fn starts_holding(path: &Path, text: &str) -> bool {
    let mut start = Vec::with_capacity(256);
    let read: io::Result<_> = File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
    read.is_ok() && memchr::memmem::find(&start, text.as_bytes()).is_some()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn no_moment_mixes_two_runs() {
        let earlier = ["report.html", RESULTS_FILE, "model.ksweep", "roc.png"];
        for new in [&["model.ksweep", "report.html", RESULTS_FILE, "splits.csv"][..], &[RESULTS_FILE]] {
            let mut run_of: BTreeMap<&str, u8> = earlier.map(|name| (name, 1)).into();
            for step in moves(&earlier, new) {
                match step {
                    Move::Out(name) => run_of.remove(name),
                    Move::In(name) => run_of.insert(name, 2),
                };
                assert!(run_of.values().all(|run| *run == run_of[RESULTS_FILE]), "{run_of:?} after {step:?}");
            }
            assert_eq!(run_of, new.iter().map(|&name| (name, 2)).collect());
        }
    }

    #[test]
    fn a_move_that_fails_puts_the_earlier_files_back() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Folder { path: scratch.path().to_owned() };
        let staging = scratch.path().join(STAGING);
        let earlier = [RESULTS_FILE, "report.html", "model.ksweep"];
        earlier.iter().for_each(|name| fs::write(folder.path.join(name), "earlier").unwrap());
        fs::create_dir(&staging).unwrap();
        // The new results were never staged, so they cannot be moved in.
        assert!(folder.swap(&staging, &[RESULTS_FILE], &earlier).is_err());
        assert_eq!(earlier.map(|name| fs::read_to_string(folder.path.join(name)).unwrap()), ["earlier"; 3]);
    }
}
