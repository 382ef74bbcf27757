//! The output folder, the CSV files, the terminal summary and the page. `tests/browser` opens the page itself.

mod csv_files;
mod folder;
mod index;
mod page;
mod terminal;

use ksweep::results::Results;

use crate::common::{Sandbox, classification_csv};

const EXPERIMENT: &str = "data = { path = \"data.csv\", target = \"y\" }\ncv.repeats = 2\n";

/// Class names that a browser, a spreadsheet or a terminal might obey, and a number that must stay one.
const AWKWARD: [&str; 4] = ["</script><b>", "=1+1", "\u{1b}[2Jred", "-5"];

/// A sandbox with three classes in `data.csv`.
fn three_classes() -> Sandbox {
    Sandbox::with_data(classification_csv(90, 3, 3, 1))
}

/// A sandbox whose classes have the [`AWKWARD`] names.
fn awkward_classes() -> Sandbox {
    let rename = |csv: String, (i, name): (usize, &str)| csv.replace(&format!(",c{i}\n"), &format!(",{name}\n"));
    Sandbox::with_data(AWKWARD.into_iter().enumerate().fold(classification_csv(80, 2, 4, 2), rename))
}

/// The results in the folder `out`.
fn results_in(sandbox: &Sandbox) -> Results {
    Results::from_json(&sandbox.read("out/results.json")).unwrap()
}
