//! The target columns decide the task, and become classes or numbers.

use std::{borrow::Cow, ops::Not};

use super::{
    Case, Content, Context, DataOptions, Feature, FixableError, Kind, LabelIndex, Matching, Profile, Raw, Remedy,
    TargetRole, guess,
    kinds::ordinal::Levels,
    labels::{self, Labels},
    schema::kind_of_classes,
    usable::{self, FEW_VALUES},
};
use crate::{
    Error, Result,
    basics::nearest_name,
    data::{
        sample::{Costs, Target, TargetColumn, Task},
        table::{Cell, Dtype, limits, listed, quoted, tidy},
    },
};

/// One target, on the rows that have it.
struct PresentTarget<'a> {
    raw: Raw,
    context: Cow<'a, Context>,
    role: &'a TargetRole,
    /// For each row of the table.
    is_present: Vec<bool>,
}

/// The task, if the options or the file's own declarations tell it.
pub fn known_task(options: &DataOptions, role: &TargetRole) -> Option<Task> {
    let holds_classes = options.positive.is_some() || role.is_labels;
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

/// The targets, and each as a feature that would be read in the same way. Every row must have at least one.
pub fn encode(
    raws: Vec<Raw>,
    roles: &[TargetRole],
    options: &DataOptions,
    context: &Context,
) -> Result<(Target, Vec<Feature>), FixableError> {
    let present = |(raw, role)| PresentTarget::new(raw, role, roles.len() > 1, options, context);
    let targets: Vec<_> = raws.into_iter().zip(roles).map(present).collect::<Result<_>>()?;
    let task = common_task(&targets, options)?;
    if options.positive.is_some() && (task == Task::Regression || roles.len() > 1) {
        let cause = if roles.len() > 1 {
            "several targets have no positive class"
        } else {
            "a regression has no positive class"
        };
        return Err(Error::input(cause).help("remove this key").key("data.positive", None).into());
    }
    let encoded = guess::all(targets.into_iter().map(|target| target.encode(task, options)).collect())?;
    let target = Target::of_values(encoded.iter().map(|(_, like, values)| (like.clone(), &values[..])), None);
    Ok((target, encoded.into_iter().map(|it| it.0).collect()))
}

/// Where one target is clearly a quantity, those that could be either are too.
fn common_task(targets: &[PresentTarget], options: &DataOptions) -> Result<Task, FixableError> {
    let task = |it: &PresentTarget| {
        known_task(options, it.role).map_or_else(|| task_of(&it.raw, &Profile::of(&it.raw, None, &it.context)), Ok)
    };
    let tasks: Vec<_> = targets.iter().map(task).collect();
    let first_of = |wanted: Task| tasks.iter().position(|task| task.as_ref().is_ok_and(|&task| task == wanted));
    match (first_of(Task::Regression), first_of(Task::Classification)) {
        (Some(numbers), Some(classes)) => {
            let [numbers, classes] = [numbers, classes].map(|index| quoted(targets[index].raw.name()));
            let error = Error::input(format!(
                "{numbers} holds numbers and {classes} holds classes, but several targets share one task"
            ));
            Err(error
                .help("predict them in separate experiments, or set data.task if both are of one kind")
                .key("data.target", None)
                .into())
        }
        (Some(_), None) => Ok(Task::Regression),
        (None, _) => tasks.into_iter().try_fold(Task::Classification, |_, task| task),
    }
}

impl<'a> PresentTarget<'a> {
    fn new(
        mut raw: Raw,
        role: &'a TargetRole,
        may_lack: bool,
        options: &DataOptions,
        context: &'a Context,
    ) -> Result<Self> {
        let mut context = Cow::Borrowed(context);
        let mut is_present = vec![true; raw.cells.len()];
        if may_lack {
            is_present = self::is_present(&raw, known_task(options, role), &context);
            context.to_mut().retain(&is_present, [&mut raw]);
        }
        if context.training_rows() == 0 {
            return Err(
                Error::input(format!("no training row has a value in {}", quoted(raw.name()))).key("data.target", None)
            );
        }
        Ok(Self { raw, context, role, is_present })
    }

    /// How it is read, a target of its kind, and each row's value or class index.
    fn encode(self, task: Task, options: &DataOptions) -> Result<(Feature, TargetColumn, Vec<f64>), FixableError> {
        let Self { mut raw, context, role, is_present } = self;
        let name = raw.name().to_owned();
        let (kind, values) = match (task, &role.levels) {
            (Task::Classification, None) => classes(raw, known_task(options, role).is_none(), &context)?,
            (Task::Classification, Some(levels)) => {
                let levels = Levels(levels.clone());
                check_classes(&quoted(&name), levels.0.len(), "")?;
                levels.parse(&mut raw, &context)?;
                (Kind::Ordered(levels), raw.cells.into_numbers())
            }
            (Task::Regression, None) => {
                let or_else = "; if the target holds classes, set data.task = \"classification\"";
                let style =
                    Profile::of(&raw, None, &context).parse(&mut raw, &context, or_else).map_err(without_excluding)?;
                (Kind::Number(style), raw.cells.into_numbers())
            }
            (Task::Regression, Some(_)) => {
                let error = Error::input(format!("{} is ordinal, so predicting it is classification", quoted(&name)));
                return Err(error
                    .help("take it out of data.ordered, or name no task or metric of regression")
                    .key("data.ordered", Some(&name))
                    .into());
            }
        };
        let positive = options.positive.as_ref().zip(kind.labels());
        let positive = positive.map(|(wanted, classes)| class_named(wanted, &classes, context.case, "data.positive"));
        let feature = Feature { name, kind, missing_values: Vec::new() };
        let like = feature.as_target(positive.transpose()?, Costs::default());
        let mut values = values.into_iter();
        let of_row = |has: bool| has.then(|| values.next()).flatten().unwrap_or(f64::NAN);
        Ok((feature, like, is_present.into_iter().map(of_row).collect()))
    }
}

impl Feature {
    /// A target that is read as this feature is, without any rows.
    pub(crate) fn as_target(&self, positive: Option<u32>, costs: Costs) -> TargetColumn {
        let is_ordinal = matches!(self.kind, Kind::Ordered(_));
        match self.kind.labels() {
            Some(classes) => {
                TargetColumn::Classes { labels: Vec::new(), count: classes.len(), positive, costs, is_ordinal }
            }
            None => TargetColumn::Values(Vec::new()),
        }
    }
}

/// A target cannot be left out.
pub fn without_excluding(mut refusal: FixableError) -> FixableError {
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

fn classes(raw: Raw, is_guessed: bool, context: &Context) -> Result<(Kind, Vec<f64>), FixableError> {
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
    Ok((kind_of_classes(values.iter(), false), labels.codes.into_iter().map(f64::from).collect()))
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

pub fn class_named(wanted: &str, classes: &[&str], case: Option<Case>, key: &str) -> Result<u32> {
    let names = || classes.iter().copied();
    LabelIndex::new(names(), Matching::Lenient, case).find(&tidy(wanted), None).ok_or_else(|| {
        let nearest = nearest_name(wanted, names()).map(|name| format!("did you mean {}? ", quoted(name)));
        Error::input(format!("{} is not a class of the target", quoted(wanted)))
            .help(format!("{}the classes are {}", nearest.unwrap_or_default(), listed(names())))
            .key(key, Some(wanted))
    })
}
