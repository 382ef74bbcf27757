//! The target column decides the task, and becomes classes or numbers.

use std::ops::Not;

use super::{
    Case, Content, Context, DataOptions, Dataset, FixableError, LabelIndex, Matching, NumberStyle, Profile, Raw,
    Remedy, Roles,
    labels::{self, Labels},
    usable::{self, FEW_VALUES},
};
use crate::{
    Error, Result,
    basics::nearest_name,
    data::{
        sample::{Target, Task},
        table::{Cell, Dtype, limits, listed, quoted, tidy},
    },
};

/// The target, its classes, and how its numbers were written.
type Encoded = (Target, Vec<String>, NumberStyle);

/// The task, if the options or the file's own declarations tell it.
pub fn known_task(options: &DataOptions, roles: &Roles) -> Option<Task> {
    let holds_classes = options.positive.is_some() || roles.target_is_labels;
    options.task.or(options.task_hint).or(holds_classes.then_some(Task::Classification))
}

/// Asks about a value that may be a class or missing. In a feature that hardly matters, but here it decides which
/// rows are kept.
pub fn refuse_ambiguous(raw: &Raw, context: &Context) -> Result<(), FixableError> {
    const ERRORS: [&str; 8] = ["#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!"];
    let is_na = |text: &str| text == "NA" && raw.na.labels.contains(&text) && !raw.heading.dtype.is_typed_text();
    let is_ambiguous = |text: &str| is_na(text) || (ERRORS.contains(&text) && !raw.na.lists(text));
    let Some(word) = raw.cells.words().iter().position(is_ambiguous).filter(|_| !raw.literal) else { return Ok(()) };
    let Some(row) = raw.cells.iter().position(|cell| cell == Cell::Word(word)) else { return Ok(()) };
    let name = quoted(raw.name());
    let text = &raw.cells.words()[word];
    let reason = format!("in {name}, {text:?} could be a class or a missing value");
    let help =
        format!("set data.literal = [{name}] for a class, or else data.missing_values = {{ {name} = [{text:?}] }}");
    let remedy =
        if is_na(text) { Remedy::Literal(raw.name().into()) } else { Remedy::MissingValues(vec![text.into()]) };
    Err(FixableError::new(context.row(row).mark(Error::input(&reason).help(help)), raw.name(), remedy, reason))
}

/// For each row, whether it has a target.
pub fn is_present(raw: &Raw, task: Option<Task>, context: &Context) -> Vec<bool> {
    let is_na = |word| raw.na.among_numbers(&raw.word(word));
    if raw.na.numbers.is_empty() && !(0..raw.cells.words().len()).any(is_na) {
        return raw.missing(|_| false).map(bool::not).collect();
    }
    let profile = Profile::of(raw, None, context);
    let holds_classes = task.map_or_else(|| is_typed_as_classes(raw, &profile), |task| task == Task::Classification);
    if profile.content == Content::Text || (holds_classes && !raw.na.labels.is_empty()) {
        raw.missing_labels().map(bool::not).collect()
    } else {
        raw.missing(|word| profile.is_missing(word)).map(bool::not).collect()
    }
}

/// The column must have no missing values left.
pub fn encode(
    mut raw: Raw,
    task: Option<Task>,
    options: &DataOptions,
    context: &Context,
) -> Result<Encoded, FixableError> {
    if task == Some(Task::Classification) {
        return classes(raw, false, options, context);
    }
    let profile = Profile::of(&raw, None, context);
    match task.map_or_else(|| task_of(&raw, &profile), Ok)? {
        Task::Classification => classes(raw, true, options, context),
        Task::Regression if options.positive.is_some() => Err(Error::input("a regression has no positive class")
            .help("remove this key")
            .key("data.positive", None)
            .into()),
        Task::Regression => {
            let or_else = "; if the target holds classes, set data.task = \"classification\"";
            let style = profile.parse(&mut raw, context, or_else).map_err(without_excluding)?;
            Ok((Target::Values(raw.cells.into_numbers()), Vec::new(), style))
        }
    }
}

/// A target cannot be left out.
fn without_excluding(mut refusal: FixableError) -> FixableError {
    refusal.guesses.retain(|guess| !matches!(guess.remedy, Remedy::Exclude(_)));
    refusal
}

/// A few numbers are labels if the file types them as strings.
fn is_typed_as_classes(raw: &Raw, profile: &Profile) -> bool {
    raw.heading.dtype == Dtype::Strings && profile.few_numbers(raw).is_some()
}

fn task_of(raw: &Raw, profile: &Profile) -> Result<Task, FixableError> {
    match profile.content {
        Content::Text => return Ok(Task::Classification),
        _ if is_typed_as_classes(raw, profile) => return Ok(Task::Classification),
        // Reading it as numbers names the first stray.
        Content::MostlyNumbers => return Ok(Task::Regression),
        Content::Numbers | Content::Nothing => {}
    }
    let Some(distinct) = profile.few_numbers(raw) else { return Ok(Task::Regression) };
    match distinct[..] {
        [low, _, .., high] if distinct.iter().all(|value| value.fract() == 0.0) => {
            let reason = format!("{} holds {} whole numbers from {low} to {high}", quoted(raw.name()), distinct.len());
            let error = Error::input(format!("{reason}, which could be classes or a quantity"))
                .help(r#"set data.task = "classification" or data.task = "regression""#);
            // Classes are numbered from 0 or 1, or skip numbers; a scale such as 3 to 8 does neither.
            let is_numbering = low >= 0.0 && high <= 30.0 && (low <= 1.0 || high - low >= distinct.len() as f64);
            let remedy = Remedy::Task(likelier_task(raw.name(), is_numbering));
            Err(FixableError::new(error.key("data.target", None), raw.name(), remedy, reason))
        }
        [_, _, _, ..] => Ok(Task::Regression),
        _ => Ok(Task::Classification),
    }
}

fn likelier_task(name: &str, is_numbering: bool) -> Task {
    let of_classes = usable::name_has(name, &["class", "label", "type", "category", "group", "digit", "species"]);
    let of_numbers =
        usable::name_has(name, &["score", "rating", "quality", "count", "number", "age", "stars", "price"]);
    if of_classes || (is_numbering && !of_numbers) { Task::Classification } else { Task::Regression }
}

fn classes(raw: Raw, is_guessed: bool, options: &DataOptions, context: &Context) -> Result<Encoded, FixableError> {
    let name = quoted(raw.name());
    let labels = labels::of(raw, context)?;
    refuse_unmatched(&labels, &name, context)?;
    let values = &labels.categories.values;
    let count = values.len();
    let shown = listed(values.iter().take(3));
    check_classes(&name, count, &shown)?;
    let is_unlike_classes =
        count > FEW_VALUES && (count * 2 > labels.codes.len() || values.iter().all(usable::is_measure));
    if is_guessed && is_unlike_classes {
        let cause = format!("{name} holds {count} different texts, such as {shown}, which do not look like classes");
        let help = format!("if they are, set data.task = \"classification\"\n{AS_NUMBERS}");
        return Err(Error::input(cause).help(help).key("data.target", None).into());
    }
    let classes: Vec<String> = values.iter().map(str::to_owned).collect();
    let positive = options.positive.as_ref().map(|wanted| class_named(wanted, &classes, context.case, "data.positive"));
    let target = Target::Classes { labels: labels.codes, count, positive: positive.transpose()?, costs: Vec::new() };
    Ok((target, classes, NumberStyle::default()))
}

const AS_NUMBERS: &str =
    "to predict a number, set data.task = \"regression\", and any cell that is not a number will be shown";

/// Refuses a target of too few or too many classes. `first` lists the first of them.
pub fn check_classes(name: &str, count: usize, first: &str) -> Result<()> {
    let (cause, help) = match count {
        ..2 => (format!("{name} has only one class, {first}, so there is nothing to predict"), "choose another target"),
        2..=limits::CLASSES => return Ok(()),
        _ => (format!("{name} has {count} classes, and ksweep's limit is {}", limits::CLASSES), AS_NUMBERS),
    };
    Err(Error::input(cause).help(help).key("data.target", None))
}

/// A test file without one class of training spells them otherwise, and its score would mean nothing.
fn refuse_unmatched(Labels { categories, codes }: &Labels, name: &str, context: &Context) -> Result<()> {
    let (training, test) = codes.split_at(context.training_rows());
    let mut is_trained = vec![false; categories.codes()];
    training.iter().for_each(|&code| is_trained[code as usize] = true);
    if test.is_empty() || test.iter().any(|&code| is_trained[code as usize]) {
        return Ok(());
    }
    let [new, trained] = [false, true]
        .map(|wanted| listed(categories.values.iter().zip(&is_trained).filter(|it| *it.1 == wanted).map(|it| it.0)));
    Err(Error::input(format!("in {name}, the test rows have {new}, and none of the training classes {trained}"))
        .help("spell the classes alike in both files")
        .key("split.path", None))
}

impl Dataset {
    /// Sets what it costs to get a row of each named class wrong; 1 for the others.
    pub(crate) fn set_costs(&mut self, named: &[(String, f64)]) -> Result<()> {
        let Self { target, schema, .. } = self;
        for (class, cost) in named {
            let refuse =
                |cause: &str, help: &str| Err(Error::input(cause).help(help).key("evaluate.costs", Some(class)));
            let Target::Classes { count, costs, .. } = target else {
                return refuse("a regression has no classes to give costs to", "remove this key");
            };
            if !(1e-9..=1e9).contains(cost) {
                return refuse("a cost must be from 1e-9 to 1e9", "a class that is not named costs 1");
            }
            costs.resize(*count, 1.0);
            costs[class_named(class, &schema.classes, schema.spelling.case, "evaluate.costs")? as usize] = *cost;
        }
        Ok(())
    }
}

fn class_named(wanted: &str, classes: &[String], case: Option<Case>, key: &str) -> Result<u32> {
    let names = || classes.iter().map(String::as_str);
    LabelIndex::new(names(), Matching::Lenient, case).find(&tidy(wanted), None).ok_or_else(|| {
        let nearest = nearest_name(wanted, names()).map(|name| format!("did you mean {}? ", quoted(name)));
        Error::input(format!("{} is not a class of the target", quoted(wanted)))
            .help(format!("{}the classes are {}", nearest.unwrap_or_default(), listed(names())))
            .key(key, Some(wanted))
    })
}
