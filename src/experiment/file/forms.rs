//! The forms of the keys that have one of their own.

use std::str::FromStr;

use super::{Recipe, check::MAX_CANDIDATES, origin::Origin};
use crate::{
    assess::results::Code,
    basics::{Error, Result, nearest_name},
    data::{
        dataset::{DataOptions, SeriesSource},
        split::{FOLDS_HELP, FoldCount, TEST_HELP},
    },
    knn::settings::{
        field::Field,
        form::{Form, LABELS, Shape, words},
    },
    tune::metrics::Metric,
};

pub const SEED: Form<u64> = Form { shape: Shape::Whole(0), read: |field| field.whole(0).map(|seed| seed as u64) };
pub const REPEATS: Form<usize> = Form { shape: Shape::Whole(1), read: |field| field.whole(1) };
pub const MUTED: Form<Vec<Code>> = Form { read: |field| field.list(Field::word), ..words() };

pub const METRICS: Form<Vec<Metric>> = Form {
    read: |field| field.filled_list(|item| Metric::from_any_name(item.text()?).map_err(|error| item.fault(error))),
    ..words()
};

pub const TEST_FRACTION: Form<f64> =
    Form { shape: Shape::Fraction, read: |field| field.number().map_err(|error| error.help(TEST_HELP)) };

pub const LEVELS: Form<Vec<(String, Vec<String>)>> = Form {
    shape: Shape::Table(&LABELS.shape),
    read: |field| field.entries(r#"{ size = ["S", "M", "L"] }"#, |levels| levels.filled_list(Field::label)),
};

pub const PERIODS: Form<Vec<(String, f64)>> =
    Form { shape: Shape::Table(&Shape::Number), read: |field| field.entries("{ hour = 24 }", Field::number) };

pub const COSTS: Shape = Shape::Table(&Shape::Either(&Shape::Number, &PERIODS.shape));

pub fn costs(recipe: &mut Recipe, field: Field) -> Result<()> {
    for (class, value) in field.value.as_table().ok_or_else(|| field.expected("a table such as { fraud = 10 }"))? {
        let cost = Field { value, ..field };
        if cost.value.is_table() {
            let by_prediction = cost.entries("{ ok = 10, mild = 2 }", Field::number)?.into_iter();
            recipe.pair_costs.extend(by_prediction.map(|(predicted, cost)| (class.clone(), predicted, cost)));
        } else {
            recipe.costs.push((class.clone(), cost.number()?));
        }
    }
    Ok(())
}

pub fn targets(data: &mut DataOptions, field: Field) -> Result<()> {
    data.other_targets = field.filled_list(Field::label)?;
    data.target = data.other_targets.remove(0);
    Ok(())
}

pub const LOCATION: Form<[String; 2]> = Form {
    shape: LABELS.shape,
    read: |field| {
        let error = || field.fault(Error::input("a location is two columns").help(r#"write ["lat", "lon"]"#));
        field.list(Field::label)?.try_into().map_err(|_| error())
    },
};

pub const COORDINATES: Form<[String; 2]> = Form {
    shape: LABELS.shape,
    read: |field| {
        let error =
            || field.fault(Error::input("coordinates are two columns").help(r#"write ["easting", "northing"]"#));
        field.list(Field::label)?.try_into().map_err(|_| error())
    },
};

pub const NUMBER: Form<f64> = Form { shape: Shape::Number, read: |field| field.number() };

pub fn vectors(data: &mut DataOptions, field: Field, origin: &Origin) -> Result<()> {
    for (name, path) in field.entries(r#"{ text = "embeddings.npy" }"#, Ok)? {
        data.vectors.push((name, origin.source(path)?));
    }
    Ok(())
}

pub fn series(data: &mut DataOptions, field: Field, origin: &Origin) -> Result<()> {
    for (name, source) in field.entries(r#"{ beat = "t*" }"#, Ok)? {
        let source = match source.value.as_str().is_some_and(SeriesSource::names_array) {
            true => SeriesSource::Array(origin.source(source)?),
            false => SeriesSource::Columns(source.filled_list(Field::label)?),
        };
        data.series.push((name, source));
    }
    Ok(())
}

pub const FOLDS: Form<FoldCount> = Form {
    shape: Shape::Either(&Shape::Whole(0), &Shape::Word(&["loo"])),
    read: |field| match (field.value.as_str(), field.whole(0)) {
        (Some("loo"), _) => Ok(FoldCount::LeaveOneOut),
        (_, Ok(0)) => Ok(FoldCount::None),
        (_, Ok(count)) => Ok(FoldCount::Exactly(count)),
        _ => Err(field.expected("a number of folds").help(FOLDS_HELP)),
    },
};

pub const REQUIREMENTS: Form<Vec<(Metric, f64)>> = Form {
    shape: Shape::Table(&Shape::Number),
    read: |field| {
        let requirement = |(name, limit): (String, f64)| match Metric::from_any_name(&name) {
            Ok(metric) => Ok((metric, limit)),
            Err(error) => Err(error.key(field.key, Some(&name))),
        };
        field.entries("{ accuracy = 0.9 }", Field::number)?.into_iter().map(requirement).collect()
    },
};

pub const KS: Form<Vec<usize>> = Form {
    shape: Shape::Either(&Shape::Several(&Shape::Whole(1)), &Shape::Range),
    read: |field| {
        if field.value.is_table() {
            return range(field);
        }
        let help = "write 9, or [1, 3, 11], or { from = 1, to = 40, step = 1 }";
        field.filled_list(|k| k.whole(1)).map_err(|error| error.help(help))
    },
};

/// Text that the type parses, where the choices are no fixed list.
pub const fn parsed<T: FromStr<Err = Error>>() -> Form<T> {
    Form { shape: Shape::Text, read: |field| field.word() }
}

pub const MISSING_VALUES: Shape = Shape::Either(&LABELS.shape, &Shape::Table(&LABELS.shape));

pub fn missing_values(data: &mut DataOptions, field: Field) -> Result<()> {
    if field.value.is_table() {
        data.missing_values_by_column =
            field.entries("{ glucose = [0] }", |values| values.filled_list(Field::label))?;
    } else {
        data.spelling.missing_values = field.list(Field::label)?;
    }
    Ok(())
}

fn range(field: Field) -> Result<Vec<usize>> {
    const PARTS: [&str; 3] = ["from", "to", "step"];
    const FORM: &str = "write a range as { from = 1, to = 40, step = 1 }";
    let entries = field.entries("{ from = 1, to = 40 }", |part| part.whole(1))?;
    if let Some((stray, _)) = entries.iter().find(|entry| !PARTS.contains(&entry.0.as_str())) {
        let help = nearest_name(stray, PARTS).map_or(FORM.to_owned(), |near| format!("did you mean {near}?"));
        return Err(Error::input(format!("unknown key \"{stray}\" in a range")).key(field.key, Some(stray)).help(help));
    }
    let [from, to, step] = PARTS.map(|part| entries.iter().find(|entry| entry.0 == part).map(|entry| entry.1));
    let from = from.unwrap_or(1);
    let step = step.unwrap_or(1);
    let error = match to {
        None => Error::input("this range has no end").help(FORM),
        Some(to) if from > to => Error::input(format!("this range is empty: {from} is above {to}")).help(FORM),
        Some(to) if (to - from) / step >= MAX_CANDIDATES => {
            Error::input(format!("K from {from} to {to} makes more than {MAX_CANDIDATES} candidates"))
                .help("end the range sooner, or give it a step")
        }
        Some(to) => return Ok((from..=to).step_by(step).collect()),
    };
    Err(field.fault(error))
}
