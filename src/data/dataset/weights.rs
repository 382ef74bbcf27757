//! The column of sample weights.

use super::{Context, Feature, FixableError, Kind, Profile, Raw, target::without_excluding};
use crate::{Error, Result, data::table::quoted};

/// Whether a column's name says that it holds sample weights. A bare "weight" is more often a measurement.
pub fn is_named_as_weight(name: &str) -> bool {
    const PREFIXES: [&str; 17] = [
        "sample",
        "sampling",
        "survey",
        "case",
        "person",
        "per",
        "household",
        "hh",
        "final",
        "fnl",
        "design",
        "instance",
        "obs",
        "observation",
        "row",
        "p",
        "svy",
    ];
    let letters: String = name.chars().filter(char::is_ascii_alphabetic).map(|it| it.to_ascii_lowercase()).collect();
    let prefix = ["weights", "weight", "wght", "wgt", "wt"].into_iter().find_map(|ending| letters.strip_suffix(ending));
    // Spelled out, these are as often in kilograms.
    let is_measurement = matches!(&*letters, "finalweight" | "personweight");
    (prefix.is_some_and(|prefix| PREFIXES.contains(&prefix)) && !is_measurement)
        || matches!(&*letters, "pwgtp" | "wgtp")
}

/// How the column is read, and its values.
pub fn read(mut raw: Raw, missing_values: &[String], context: &Context) -> Result<(Feature, Vec<f64>), FixableError> {
    let style = Profile::of(&raw, None, context).parse(&mut raw, context, "").map_err(without_excluding)?;
    let feature =
        Feature { name: raw.name().to_owned(), kind: Kind::Number(style), missing_values: missing_values.to_vec() };
    let weights = raw.cells.into_numbers();
    check(&feature.name, &weights, context)?;
    Ok((feature, weights))
}

/// Refuses a weight that is missing or negative.
pub fn check(name: &str, weights: &[f64], context: &Context) -> Result<()> {
    let Some(row) = weights.iter().position(|weight| weight.is_nan() || *weight < 0.0) else { return Ok(()) };
    let found = if weights[row].is_nan() { "missing".to_owned() } else { weights[row].to_string() };
    let error = Error::input(format!("the sample weight in {} is {found}", quoted(name)));
    Err(context.row(row).mark(error.help("give every row a weight of 0 or more; a row of weight 0 is dropped")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_of_sample_weights_are_taken_for_them() {
        for name in ["sample_weight", "Sample Weights", "perweight", "fnlwgt", "PERWT", "hh_wt", "PWGTP"] {
            assert!(is_named_as_weight(name), "{name}");
        }
        for name in ["weight", "wt", "body_weight", "birthweight", "paperweight", "final_weight", "sample"] {
            assert!(!is_named_as_weight(name), "{name}");
        }
    }
}
