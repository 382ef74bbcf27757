//! Finds the header among the first lines of a text file or a sheet, and names the columns.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::{Layout, Texts, fold, number, quoted, tidy};
use crate::Error;

/// One column of a file.
#[derive(Debug, Clone, PartialEq)]
pub struct Heading {
    /// No two are alike: a name that the file repeats is numbered, as `width #2`.
    pub name: String,
    /// Whether the file gave it a name. If not, it is called `column 3` or the like.
    pub named: bool,
    pub dtype: Dtype,
    /// Whether Parquet's metadata declares it categorical, whatever its values are stored as.
    pub categorical: Option<Categorical>,
}

/// A categorical type of pandas, Arrow or Hugging Face.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "formats"), allow(dead_code))]
pub enum Categorical {
    Unordered,
    Ordered,
}

impl Heading {
    /// The one column of a NumPy array.
    pub fn of_array(name: &str) -> Self {
        Self { name: name.to_owned(), named: true, dtype: Dtype::Array, categorical: None }
    }
}

/// What a file says that a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dtype {
    Any,
    Strings,
    /// Declared labels.
    Labels,
    Dates,
    /// Timestamps of a time zone that is not known here, so that they are given in UTC.
    #[cfg_attr(not(feature = "formats"), allow(dead_code))]
    UtcDates,
    /// Dates in memory, as days since 1970.
    Days,
    /// Durations, which are read as seconds.
    Durations,
    /// Lists of numbers.
    Lists,
    /// Lists of such lists.
    NestedLists,
    /// The rows of a sparse matrix of so many columns, each a list in which indices and values alternate.
    Sparse(usize),
    /// The rows of a NumPy array, which are the table's only column.
    Array,
    Nested,
}

impl Dtype {
    pub fn is_vectors(self) -> bool {
        matches!(self, Self::Lists | Self::NestedLists | Self::Sparse(_) | Self::Array)
    }

    /// Whether the labels are as written, since the format has its own way to say that one is missing.
    pub fn is_typed_text(self) -> bool {
        matches!(self, Self::Strings | Self::Labels)
    }
}

/// The refusal to read a column that holds [`Dtype::Nested`], or to read lists as anything but vectors.
pub fn nested(name: &str) -> Error {
    Error::input(format!("column {} holds lists, records or bytes", quoted(name)))
        .help("a feature may hold lists of numbers; spread anything else over columns of numbers, text or dates")
}

/// What the caller expects of a table. It tells a header from a title, and one delimiter from another.
#[derive(Debug, Clone, Default)]
pub struct Hints<'a> {
    /// Some names of its columns.
    pub names: Vec<&'a str>,
    /// Lists of names, of which the one that fits serves if no line holds any of `names`.
    pub unheaded: Vec<Vec<&'a str>>,
    /// The layout of a table like this one, to be tried where detection has nothing better.
    pub like: Option<&'a Layout>,
}

/// One of the first lines that are not blank.
#[derive(Debug, Clone, Default)]
pub struct Line {
    pub cells: Texts,
    pub opens_with_quote: bool,
}

/// The header that was found.
pub struct Header {
    pub columns: Vec<Heading>,
    /// The index of the first line that is a row.
    pub first_row: usize,
    /// How many of the caller's expectations it meets.
    pub hits: usize,
}

impl Line {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of cells up to the last that holds something.
    pub fn filled_width(&self) -> usize {
        (0..self.cells.len()).rfind(|&i| !self.cells[i].is_empty()).map_or(0, |i| i + 1)
    }

    /// How many of its cells are numbers.
    pub fn numbers(&self) -> usize {
        self.cells.iter().filter(|cell| number::is_number(cell)).count()
    }
}

/// Finds the header. There must be a line.
pub fn find(lines: &[Line], layout: &Layout, hints: &Hints) -> Header {
    if let Some(names) = &layout.columns {
        return with_given_names(lines, &names.iter().map(String::as_str).collect::<Vec<_>>());
    }
    let mut filled: Vec<usize> = lines.iter().map(Line::filled).collect();
    filled.sort_unstable();
    let usual = filled[filled.len() / 2];
    let first_full = lines.iter().position(|line| line.filled() * 2 > usual).unwrap_or(0);
    let (index, hits) = line_with_names(lines, first_full, &hints.names).unwrap_or((first_full, 0));
    if hits == 0
        && let Some(names) = hints.unheaded.iter().find(|names| names.len() == lines[first_full].cells.len())
    {
        return with_given_names(lines, names);
    }
    let names = aligned_names(&lines[index], &lines[index + 1..]);
    Header { columns: headings(names), first_row: index + 1, hits }
}

/// The line that holds most of the names, and how many it holds.
fn line_with_names(lines: &[Line], first_full: usize, names: &[&str]) -> Option<(usize, usize)> {
    let wanted: HashSet<Cow<str>> = names.iter().map(|name| fold(name)).collect();
    let mut best = None;
    let mut best_rank = (0, 0);
    for (index, line) in lines.iter().enumerate() {
        // Below a line that could be the header, a name may as well be a value, such as `y` for yes.
        let ambiguous = index > first_full;
        let heads = |next: &Line| index == first_full + 1 || next.numbers() > 0;
        if ambiguous && (line.numbers() > 0 || !lines.get(index + 1).is_some_and(heads)) {
            continue;
        }
        let recurs = |column: usize, cell: &str| lines[index + 1..].iter().any(|l| l.cells.get(column) == Some(cell));
        let is_hit = |&(column, cell): &(usize, &str)| {
            wanted.contains(&*fold(uncommented(cell))) && !(ambiguous && recurs(column, cell))
        };
        let rank = (line.cells.iter().enumerate().filter(is_hit).count(), line.filled());
        if rank.0 > 0 && rank > best_rank {
            best = Some((index, rank.0));
            best_rank = rank;
        }
    }
    best
}

fn with_given_names(lines: &[Line], names: &[&str]) -> Header {
    let fits = |line: &Line| line.filled_width() <= names.len() && line.cells.len() >= names.len();
    // A first cell that others repeat is a value, in a row whose other values are missing.
    let is_unique = |line: &Line| lines.iter().filter(|other| other.cells[0] == line.cells[0]).count() == 1;
    let is_title = |line: &Line| line.filled_width() == 1 && names.len() > 1 && line.numbers() == 0 && is_unique(line);
    let first = lines.iter().position(|line| !is_title(line) && !line.cells[0].starts_with("# ")).unwrap_or(0);
    let repeated = lines[first].cells.iter().zip(names).filter(|(cell, name)| fold(cell) == fold(name)).count();
    let is_header = repeated * 2 > names.len() && (lines[first].numbers() == 0 || repeated == names.len());
    let hits = usize::from(lines.iter().filter(|line| fits(line)).count() * 2 > lines.len());
    Header { columns: headings(names.iter().copied()), first_row: first + usize::from(is_header), hits }
}

/// NumPy writes its header as a comment.
fn uncommented(cell: &str) -> &str {
    cell.strip_prefix("# ").unwrap_or(cell)
}

/// The header's names, one for each cell of the rows.
fn aligned_names<'a>(header: &'a Line, rows: &[Line]) -> Vec<&'a str> {
    let mut names: Vec<&str> = header.cells.iter().collect();
    let all = |test: &dyn Fn(&Line) -> bool| !rows.is_empty() && rows.iter().all(test);
    let first_cells: HashSet<&str> = rows.iter().map(|row| &row.cells[0]).collect();
    if names[0] == "#" && all(&|row| row.cells.len() + 1 == names.len()) {
        names.remove(0);
    } else if header.opens_with_quote
        && first_cells.len() == rows.len()
        && all(&|row| row.opens_with_quote && row.filled_width() == names.len() + 1)
    {
        // R's `write.table` has no heading for its row names.
        names.insert(0, "");
    } else if names[0].starts_with("# ") && !names[0].starts_with("# of ") {
        names[0] = uncommented(names[0]);
    }
    names
}

/// Tidy and distinct names for these columns.
pub fn headings<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<Heading> {
    let names: Vec<Cow<str>> = names.into_iter().map(tidy).collect();
    let mut uses: HashMap<&str, (usize, usize)> = HashMap::default();
    names.iter().for_each(|name| uses.entry(name).or_default().0 += 1);
    let mut columns = Vec::with_capacity(names.len());
    for (i, given) in names.iter().enumerate() {
        let mut name = if given.is_empty() { format!("column {}", i + 1) } else { given.to_string() };
        if let Some((2.., seen)) = uses.get_mut(&**given).filter(|_| !given.is_empty()) {
            *seen += 1;
            name = format!("{name} #{seen}");
        }
        while name != *given && uses.contains_key(&*name) {
            name.push('_');
        }
        let named = !(given.is_empty() || given.starts_with("Unnamed: ") || given.starts_with("__index_level_"));
        columns.push(Heading { name, named, dtype: Dtype::Any, categorical: None });
    }
    columns
}
