//! Reads a table about which only the target is known, and guesses each setting that a run would ask for.

use super::{
    Content, DataOptions, Dataset, Declared, FixableError, Gathered, Guess, Profile, Raw, Remedy, SeriesSource,
    Unusable, build, gather, inference,
    kinds::{series, vector},
    missing_codes, roles, shapes, usable, weights,
};
use crate::{
    Error, Result,
    basics::Progress,
    data::table::{Local, NameIndex, fold, quoted},
};

/// Each round fixes every column's first fault, and a column has only so many kinds of fault.
const MAX_ROUNDS: usize = 12;

/// A table, and options under which it can be read.
#[derive(Debug, Clone)]
pub struct Survey {
    /// The options, with the guesses in them.
    pub options: DataOptions,
    /// What was guessed, and why.
    pub guesses: Vec<Guess>,
    /// The names of the file's columns, in order.
    pub columns: Vec<String>,
    /// The data, as the options read it.
    pub dataset: Dataset,
}

impl Survey {
    /// Reads the table, adding to the options until it can be read.
    pub fn take(mut options: DataOptions, progress: &dyn Progress) -> Result<Self> {
        let local = Local::fetch(&options.path, progress)?;
        let mut guesses = Vec::new();
        let mut rounds = 0;
        loop {
            match attempt(&local, &options, progress) {
                Ok(survey) => return Ok(Self { guesses, ..survey }),
                Err(refusal) => {
                    let before = guesses.len();
                    guesses.extend(refusal.guesses.into_iter().filter(|guess| apply(guess, &mut options)));
                    rounds += 1;
                    if guesses.len() == before || rounds == MAX_ROUNDS {
                        return Err(refusal.error);
                    }
                }
            }
        }
    }

    /// A column that was left out and would serve as `data.id`.
    pub fn id(&self) -> Option<&str> {
        let names_rows = |name: &str, reason| match reason {
            Unusable::Counter => true,
            Unusable::Identifier => fold(name) == "id" || (name == self.columns[0] && usable::is_named_as_id(name)),
            _ => false,
        };
        self.dataset.left_out.iter().find(|it| names_rows(&it.name, it.reason)).map(|it| it.name.as_str())
    }
}

fn attempt(local: &Local, options: &DataOptions, progress: &dyn Progress) -> Result<Survey, FixableError> {
    let gathered = gather::files(local, None, options, false, progress).map_err(|mut refusal| {
        refusal.guesses.extend(match refusal.error.key_at_fault() {
            Some(("data.sheet", Some(first))) => {
                let reason = "several sheets have the target, and this is the first".to_owned();
                Some(Guess { remedy: Remedy::Sheet(first.to_owned()), reason, column: None })
            }
            Some(("data.target", _)) => numbered_columns(local, options),
            _ => None,
        });
        refusal
    })?;
    // These stop no run, but would give a worse model.
    let retry_with = |guesses: Vec<Guess>| match guesses.first() {
        Some(guess) => Err(FixableError { error: Error::input(&guess.reason), guesses }),
        None => Ok(()),
    };
    retry_with(likely_weights(&gathered))?;
    retry_with(likely_missing(&gathered))?;
    retry_with(likely_series(&gathered))?;
    retry_with(likely_texts(&gathered))?;
    let columns = gathered.columns.iter().map(|raw| raw.name().to_owned()).collect();
    let dataset = build::dataset(gathered, options)?;
    let postcodes =
        dataset.quantities().map(|(feature, _)| &feature.name).filter(|name| usable::is_named_as_postcode(name));
    let as_labels = |name: &String| {
        Guess::new(name, Remedy::Categorical(name.clone()), format!("{} is named like a postcode", quoted(name)))
    };
    retry_with(postcodes.map(as_labels).chain(shapes::guesses(&dataset)).chain(target_codes(&dataset)).collect())?;
    Ok(Survey { options: options.clone(), guesses: Vec::new(), columns, dataset })
}

/// A code in a feature may carry meaning, such as no signal, but in the target it cannot be predicted as a quantity.
fn target_codes(dataset: &Dataset) -> impl Iterator<Item = Guess> {
    missing_codes::in_target(dataset).into_iter().map(|code| {
        let reason =
            format!("{} is {} in {} rows, far from its other values", quoted(&code.column), code.value, code.rows);
        Guess::new(&code.column, Remedy::MissingValues(vec![code.value]), reason)
    })
}

/// For a file without a header, the names `c1`, `c2` and so on, if the target is one of them.
fn numbered_columns(local: &Local, options: &DataOptions) -> Option<Guess> {
    let head = gather::open(local, options).ok()?.head;
    let names: Vec<String> = (1..=head.columns.len()).map(|number| format!("c{number}")).collect();
    let reason =
        if roles::seems_unheaded(&head.columns) { "the first line holds numbers" } else { "no line names the target" };
    NameIndex::new(names.iter().map(String::as_str)).find(&options.target)?;
    let reason = format!("{reason}, so the file is taken to have no header");
    Some(Guess { remedy: Remedy::Columns(names), reason, column: None })
}

/// Columns of numbers with so many missing values spelled `-` or the like that a run would take them for text.
fn likely_missing(gathered: &Gathered) -> Vec<Guess> {
    let guess = |raw: &Raw| {
        let profile = Some(Profile::of(raw, None, &gathered.context)).filter(|it| it.content == Content::Text)?;
        let values =
            profile.likely_missing(raw).filter(|_| profile.few_numbers(raw).is_none_or(|few| few.len() > 2))?;
        let reason = format!("{} holds {} among its numbers", quoted(raw.name()), quoted(&values[0]));
        Some(Guess::new(raw.name(), Remedy::MissingValues(values), reason))
    };
    gathered.columns.iter().filter(|raw| raw.cells.len() > 0).filter_map(guess).collect()
}

/// The columns that may become features, and of which the user has said nothing.
fn undeclared(gathered: &Gathered) -> impl Iterator<Item = &Raw> {
    let features = gathered.roles.features.iter();
    features.filter(|feature| feature.1 == Declared::IfUsable).map(|feature| &gathered.columns[feature.0])
}

fn likely_weights(gathered: &Gathered) -> Vec<Guess> {
    let guess = |raw: &Raw| {
        let name = quoted(raw.name());
        let reason = format!("{name} is named like a sample weight; to let it count, set weight = {name}");
        Guess::new(raw.name(), Remedy::Exclude(raw.name().to_owned()), reason)
    };
    undeclared(gathered).filter(|raw| weights::is_named_as_weight(raw.name())).map(guess).collect()
}

fn likely_series(gathered: &Gathered) -> Vec<Guess> {
    let is_series = |raw: &&Raw| vector::may_hold_lists(raw) && series::looks_like_series(raw, &gathered.context);
    let guess = |raw: &Raw| {
        let reason = format!("the lists in {} look like values in time", quoted(raw.name()));
        Guess::new(raw.name(), Remedy::Series(raw.name().to_owned()), reason)
    };
    undeclared(gathered).filter(is_series).map(guess).collect()
}

fn likely_texts(gathered: &Gathered) -> Vec<Guess> {
    let is_text = |raw: &&Raw| inference::is_prose(raw, &gathered.context);
    let guess = |raw: &Raw| {
        Guess::new(raw.name(), Remedy::Text(raw.name().to_owned()), format!("{} holds free text", quoted(raw.name())))
    };
    undeclared(gathered).filter(is_text).map(guess).collect()
}

/// Whether the guess changed the options.
fn apply(guess: &Guess, options: &mut DataOptions) -> bool {
    fn set<T: Clone>(option: &mut Option<T>, value: &T) -> bool {
        let was_unset = option.is_none();
        option.get_or_insert_with(|| value.clone());
        was_unset
    }
    fn add<T: Clone + PartialEq>(list: &mut Vec<T>, items: &[T]) -> bool {
        let new: Vec<T> = items.iter().filter(|item| !list.contains(item)).cloned().collect();
        list.extend_from_slice(&new);
        !new.is_empty()
    }
    match &guess.remedy {
        Remedy::Task(task) => set(&mut options.task, task),
        Remedy::Decimal(decimal) => set(&mut options.spelling.decimal, decimal),
        Remedy::Case(case) => set(&mut options.spelling.case, case),
        Remedy::Sheet(sheet) => set(&mut options.layout.sheet, sheet),
        Remedy::Columns(names) => set(&mut options.layout.columns, names),
        Remedy::MissingValues(values) => {
            let lists = &mut options.missing_values_by_column;
            let name = guess.column.clone().unwrap_or_default();
            let index = lists.iter().position(|list| list.0 == name).unwrap_or(lists.len());
            lists.extend((index == lists.len()).then(|| (name, Vec::new())));
            add(&mut lists[index].1, values)
        }
        Remedy::Location(names) => set(&mut options.location, names),
        Remedy::Cyclic(name, period) => add(&mut options.cyclic, &[(name.clone(), *period)]),
        Remedy::Literal(name) => add(&mut options.literal, std::slice::from_ref(name)),
        Remedy::Categorical(name) => add(&mut options.categorical, std::slice::from_ref(name)),
        Remedy::Text(name) => add(&mut options.text, std::slice::from_ref(name)),
        Remedy::Series(name) => add(&mut options.series, &[(name.clone(), SeriesSource::Columns(vec![name.clone()]))]),
        Remedy::Exclude(name) => add(&mut options.exclude, std::slice::from_ref(name)),
    }
}
