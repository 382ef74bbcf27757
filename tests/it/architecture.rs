//! Imports go one way: each part uses only those above it in the table of `docs/architecture.md`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::common::in_repository;

/// The table's first column.
fn parts() -> Vec<String> {
    let manual = fs::read_to_string(in_repository("docs/architecture.md")).unwrap();
    let rows = manual.lines().skip_while(|line| !line.starts_with("| Part ")).skip(2);
    rows.map_while(|row| Some(row.strip_prefix("| `")?.split('`').next()?.to_owned())).collect()
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// The names that some code takes from the crate's root.
fn names_from_root(code: &str) -> Vec<String> {
    let code: String = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let first_word = |text: &str| text.trim_start().chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
    let mut names: Vec<String> = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let Some(group) = rest.strip_prefix('{') else {
            names.push(first_word(rest));
            continue;
        };
        names.push(first_word(group));
        let mut depth = 0;
        for (at, c) in group.char_indices() {
            match c {
                '{' => depth += 1,
                '}' if depth == 0 => break,
                '}' => depth -= 1,
                ',' if depth == 0 => names.push(first_word(&group[at + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn names_are_found_in_paths_and_in_groups() {
    let code = "// crate::a\nuse crate::{\n b::{x, y},\n c,\n};\nfn f() { crate::d::g() }";
    assert_eq!(names_from_root(code), ["b", "c", "d"]);
}

#[test]
fn each_folder_is_a_part_that_imports_only_from_those_above_it() {
    let parts = parts();
    let folders = fs::read_dir(in_repository("src")).unwrap().filter(|entry| entry.as_ref().unwrap().path().is_dir());
    assert_eq!(folders.count(), parts.len());
    // The last part may import anything.
    for (place, part) in parts[..parts.len() - 1].iter().enumerate() {
        for path in rust_files(&in_repository("src").join(part)) {
            for name in names_from_root(&fs::read_to_string(&path).unwrap()) {
                let is_allowed = parts[..=place].contains(&name) || name == "Error" || name == "Result";
                assert!(is_allowed, "{} uses crate::{name}", path.display());
            }
        }
    }
}
