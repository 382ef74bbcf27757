//! Reads a table about which only the target is known, and guesses each setting that a run would ask for.

use super::{
    DataOptions, Dataset, Unusable, build,
    context::Raw,
    gather::{self, Gathered},
    marks::Marks,
    refusal::{Guess, Refusable, Refusal, Remedy},
    roles, usable,
};
use crate::{
    Error, Result,
    basics::Progress,
    table::{
        Cell, Local, Texts,
        names::{NameIndex, fold, quoted},
        number,
    },
};

/// Words that stand for "missing" in many files, though ksweep takes none of them so unless it is told.
const LIKELY_MISSING: [&str; 16] = [
    "-", "--", "—", "–", ".", "..", "...", "n.a.", "n.a", "none", "nil", "missing", "unknown", "#div/0!", "#value!",
    "\\n",
];

/// Each round mends every column's first fault, and a column has only so many kinds of fault.
const MOST_ROUNDS: usize = 12;

/// Fewer would not fill a test share and ten folds.
const FEWEST_GROUPS: usize = 20;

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
    /// A column that was left out and would serve as `split.group`, and the number of its groups.
    pub group: Option<(String, usize)>,
}

impl Survey {
    /// Reads the table, adding to the options until it can be read.
    pub fn take(mut options: DataOptions, progress: &dyn Progress) -> Result<Self> {
        let local = Local::fetch(&options.path, progress)?;
        let (mut guesses, mut rounds) = (Vec::new(), 0);
        loop {
            match attempt(&local, &options, progress) {
                Ok(survey) => return Ok(Self { guesses, ..survey }.with_sound_group(&local, progress)),
                Err(refusal) => {
                    let before = guesses.len();
                    guesses.extend(refusal.guesses.into_iter().filter(|guess| apply(&guess.remedy, &mut options)));
                    rounds += 1;
                    if guesses.len() == before || rounds == MOST_ROUNDS {
                        return Err(refusal.error);
                    }
                }
            }
        }
    }

    /// Keeps the group only if it is no feature, and the table can be read with it: a gap in it would stop a run.
    fn with_sound_group(mut self, local: &Local, progress: &dyn Progress) -> Self {
        self.group = self.group.filter(|(name, _)| {
            self.dataset.left_out.iter().any(|column| column.name == *name)
                && attempt(local, &DataOptions { group: Some(name.clone()), ..self.options.clone() }, progress).is_ok()
        });
        self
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

fn attempt(local: &Local, options: &DataOptions, progress: &dyn Progress) -> Refusable<Survey> {
    let gathered = gather::files(local, None, options, progress).map_err(|error| {
        let guess = match error.key_at_fault() {
            Some(("data.sheet", Some(first))) => Some(Guess {
                remedy: Remedy::Sheet(first.to_owned()),
                reason: "several sheets have the target, and this is the first".to_owned(),
                column: None,
            }),
            Some(("data.target", _)) => numbered_columns(local, options),
            _ => None,
        };
        Refusal { error, guesses: guess.into_iter().collect() }
    })?;
    if let guesses @ [_, ..] = &likely_marks(&gathered, options)[..] {
        return Err(Refusal { error: Error::input("marks of missing values remain"), guesses: guesses.to_vec() });
    }
    let columns = gathered.columns.iter().map(|raw| raw.name().to_owned()).collect();
    let (labels, group) = (Labels::of(&gathered), repeating_id(&gathered));
    let survey = |dataset| Survey { options: options.clone(), guesses: Vec::new(), columns, dataset, group };
    build::dataset(gathered, options).map(survey).map_err(|mut refusal| {
        for guess in &mut refusal.guesses {
            if let (Remedy::MissingValues(marks), Some(column)) = (&guess.remedy, &guess.column)
                && marks.iter().any(|mark| labels.would_lose(mark))
            {
                guess.remedy = Remedy::Exclude(column.clone());
            }
        }
        refusal
    })
}

/// Of the identifiers that have two rows or more to a value, the one with most values.
fn repeating_id(gathered: &Gathered) -> Option<(String, usize)> {
    let groups = |raw: &Raw| {
        let filled = raw.cells.iter().filter(|&cell| cell != Cell::Empty);
        let count = filled.map(|cell| cell.pack().to_bits()).collect::<foldhash::HashSet<_>>().len();
        (FEWEST_GROUPS..=raw.cells.len() / 2).contains(&count).then(|| (raw.name().to_owned(), count))
    };
    let ids = gathered.columns.iter().filter(|raw| usable::is_named_as_id(raw.name()));
    ids.filter_map(groups).max_by_key(|group| group.1)
}

/// The words of the columns that hold text. A mark of a gap counts in every column, and must not take these.
struct Labels {
    classes: Texts,
    others: Vec<Texts>,
}

impl Labels {
    /// Longer lists are free text, which is left out anyway.
    const MOST: usize = 10_000;

    fn of(gathered: &Gathered) -> Self {
        let words = |raw: &Raw| {
            let counted = raw.cells.words().iter().zip(raw.cells.word_counts()).take(Self::MOST);
            let texts: Vec<_> = counted.filter(|(text, _)| !number::is_number(text)).collect();
            let holds_text = texts.iter().map(|(_, count)| *count as usize).sum::<usize>() * 10 > raw.cells.len();
            texts.into_iter().filter(|_| holds_text).map(|(text, _)| text).collect::<Texts>()
        };
        let target = &gathered.columns[gathered.roles.target];
        let has_numbers = target.cells.words().iter().any(number::is_number) || holds_parsed_numbers(target);
        let classes = if has_numbers { Texts::default() } else { words(target) };
        Self { classes, others: gathered.columns.iter().map(words).collect() }
    }

    fn would_lose(&self, mark: &str) -> bool {
        let has = |words: &Texts| words.iter().any(|word| word == mark);
        has(&self.classes) || (!LIKELY_MISSING.contains(&&*fold(mark)) && self.others.iter().any(has))
    }
}

fn holds_parsed_numbers(raw: &Raw) -> bool {
    raw.cells.iter().any(|cell| matches!(cell, Cell::Number(_)))
}

/// For a file without a header, the names `c1`, `c2` and so on, if the target is one of them.
fn numbered_columns(local: &Local, options: &DataOptions) -> Option<Guess> {
    let head = gather::open(local, options).ok()?.head;
    let names: Vec<String> = (1..=head.columns.len()).map(|number| format!("c{number}")).collect();
    let reason =
        if roles::seems_unheaded(&head.columns) { "the first line holds numbers" } else { "no line names the target" };
    NameIndex::new(names.iter().map(String::as_str)).find(&options.target)?;
    Some(Guess {
        remedy: Remedy::Columns(names),
        reason: format!("{reason}, so the file is taken to have no header"),
        column: None,
    })
}

/// Columns of numbers with so many gaps spelled `-` or the like that a run would take them for text.
fn likely_marks(gathered: &Gathered, options: &DataOptions) -> Vec<Guess> {
    let marks = Marks::new(&options.spelling.missing_values, None);
    let labels = Labels::of(gathered);
    let guess = |raw: &Raw| {
        let words = || raw.cells.words().iter().filter(|text| !marks.hides_number(text));
        let texts: Vec<String> = words().filter(|text| !number::is_number(text)).take(4).map(str::to_owned).collect();
        let is_mark = |text: &String| LIKELY_MISSING.contains(&&*fold(text)) && !labels.would_lose(text);
        let has_numbers = || words().count() > texts.len() + 2 || holds_parsed_numbers(raw);
        ((1..4).contains(&texts.len()) && texts.iter().all(is_mark) && has_numbers()).then(|| Guess {
            reason: format!("{} holds {} among its numbers", quoted(raw.name()), quoted(&texts[0])),
            remedy: Remedy::MissingValues(texts),
            column: Some(raw.name().to_owned()),
        })
    };
    gathered.columns.iter().filter_map(guess).collect()
}

/// Whether the remedy changed the options.
fn apply(remedy: &Remedy, options: &mut DataOptions) -> bool {
    fn set<T: Clone>(option: &mut Option<T>, value: &T) -> bool {
        let was_unset = option.is_none();
        option.get_or_insert_with(|| value.clone());
        was_unset
    }
    fn add(list: &mut Vec<String>, items: &[String]) -> bool {
        let new: Vec<String> = items.iter().filter(|item| !list.contains(item)).cloned().collect();
        list.extend_from_slice(&new);
        !new.is_empty()
    }
    match remedy {
        Remedy::Task(task) => set(&mut options.task, task),
        Remedy::Decimal(decimal) => set(&mut options.spelling.decimal, decimal),
        Remedy::Case(case) => set(&mut options.spelling.case, case),
        Remedy::Sheet(sheet) => set(&mut options.layout.sheet, sheet),
        Remedy::Columns(names) => set(&mut options.layout.columns, names),
        Remedy::MissingValues(marks) => add(&mut options.spelling.missing_values, marks),
        Remedy::Categorical(name) => add(&mut options.categorical, std::slice::from_ref(name)),
        Remedy::Exclude(name) => add(&mut options.exclude, std::slice::from_ref(name)),
    }
}
