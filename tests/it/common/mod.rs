//! What the integration tests share: a scratch folder to run the binary in, and generated data.

mod steps;
pub mod tables;

use std::{
    fmt::Write as _,
    fs,
    io::Write as _,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use ksweep::basics::Random;
use serde_json::Value;
pub use steps::Steps;

/// A path within the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A scratch folder, which is the binary's working directory and is removed when dropped.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A sandbox whose `data.csv` holds `csv`.
    pub fn with_data(csv: impl AsRef<[u8]>) -> Self {
        let sandbox = Self::new();
        sandbox.write("data.csv", csv);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The binary with these arguments, not yet started.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ksweep"));
        command.args(args).current_dir(self.0.path()).env_remove("CLICOLOR_FORCE");
        command
    }

    /// Runs the binary to its end.
    pub fn ksweep(&self, args: &[&str]) -> Ended {
        self.ksweep_with_input(args, b"")
    }

    /// Runs the binary to its end, with `input` on its standard input.
    pub fn ksweep_with_input(&self, args: &[&str], input: &[u8]) -> Ended {
        let mut command = self.command(args);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ended { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Saves `experiment` as `case.toml`, and runs it into the folder `out`.
    pub fn run(&self, experiment: &str, flags: &[&str]) -> Ended {
        self.write("case.toml", experiment);
        self.ksweep(&[&["case.toml", "--out", "out"], flags].concat())
    }

    /// The `results.json` of a [`Sandbox::run`] that must succeed.
    #[track_caller]
    pub fn results(&self, experiment: &str, flags: &[&str]) -> Value {
        self.run(experiment, flags).succeeded();
        self.json("out/results.json")
    }
}

/// How the binary ended.
#[derive(Debug)]
pub struct Ended {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self
    }

    /// Asserts exit status 2, and a message that has each of `words`.
    #[track_caller]
    pub fn refused(self, words: &[&str]) -> Self {
        assert_eq!(self.status, Some(2), "{}", self.stderr);
        for word in words {
            assert!(self.stderr.contains(word), "no {word:?} in:\n{}", self.stderr);
        }
        self
    }
}

/// CSV with the columns `x1`, `x2`, ... and `y`: overlapping clouds of the classes `c0`, `c1`, ..., in turn.
pub fn classification_csv(rows: usize, features: usize, classes: usize, seed: u64) -> String {
    let mut random = Random::new(seed, "centres");
    let centres: Vec<f64> = (0..classes * features).map(|_| 1.5 * random.normal()).collect();
    generated_csv(rows, features, seed, |row, point| {
        point.iter_mut().zip(&centres[row % classes * features..]).for_each(|(x, centre)| *x += centre);
        format!("c{}", row % classes)
    })
}

/// CSV with the columns `x1`, `x2`, ... and `y`: a positive, noisy function of the features.
pub fn regression_csv(rows: usize, features: usize, seed: u64) -> String {
    let mut noise = Random::new(seed, "noise");
    generated_csv(rows, features, seed, |_, point| {
        let signal: f64 = point.iter().zip(1..).map(|(x, place)| x.sin() / f64::from(place)).sum();
        format!("{:.4}", 50.0 + 10.0 * signal + noise.normal())
    })
}

fn generated_csv(
    rows: usize,
    features: usize,
    seed: u64,
    mut label: impl FnMut(usize, &mut [f64]) -> String,
) -> String {
    let mut random = Random::new(seed, "points");
    let mut csv = String::new();
    (1..=features).for_each(|column| write!(csv, "x{column},").unwrap());
    csv.push_str("y\n");
    for row in 0..rows {
        let mut point: Vec<f64> = (0..features).map(|_| random.normal()).collect();
        let y = label(row, &mut point);
        point.iter().for_each(|x| write!(csv, "{x:.5},").unwrap());
        writeln!(csv, "{y}").unwrap();
    }
    csv
}
