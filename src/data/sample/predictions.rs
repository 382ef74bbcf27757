//! What a model predicts for some rows.

/// One prediction for each of some rows.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Predictions {
    /// The predicted value, or the predicted class's index.
    pub values: Vec<f64>,
    /// Empty for regression, and where nobody asked for them.
    pub probabilities: Probabilities,
    /// Those of the targets after the first, which have no others of their own.
    pub others: Vec<Predictions>,
}

impl Predictions {
    /// Joins those of each target. There is at least one.
    pub(crate) fn of_targets(mut each: impl Iterator<Item = Self>) -> Self {
        let first = each.next().expect("there is a target");
        Self { others: each.collect(), ..first }
    }

    /// Those of each target.
    pub fn by_target(&self) -> impl Iterator<Item = &Self> + Clone {
        std::iter::once(self).chain(&self.others)
    }

    /// Those of one target.
    pub fn of_target(&self, column: usize) -> &Self {
        column.checked_sub(1).map_or(self, |other| &self.others[other])
    }

    /// Adds a copy of the `i`-th of some other predictions.
    #[inline]
    pub(crate) fn push_from(&mut self, source: &Self, i: usize) {
        self.push_first_from(source, i);
        if !source.others.is_empty() {
            self.others.resize_with(source.others.len(), Self::default);
            self.others.iter_mut().zip(&source.others).for_each(|(to, from)| to.push_first_from(from, i));
        }
    }

    #[inline]
    fn push_first_from(&mut self, source: &Self, i: usize) {
        self.values.push(source.values[i]);
        let (from, to) = (&source.probabilities, &mut self.probabilities);
        if !from.is_empty() {
            to.rows.push(Row::default());
            to.set(to.rows.len() - 1, from.listed(i).iter().copied(), from.unlisted(i));
        }
    }
}

/// Class probabilities, row by row. Only the classes that got a vote are listed, so many classes cost nothing.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Probabilities {
    rows: Vec<Row>,
    entries: Vec<(u32, f64)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Row {
    /// Its part of the entries.
    start: u32,
    end: u32,
    unlisted: f64,
}

impl Probabilities {
    /// So many rows, to be [set](Self::set) in any order.
    pub(crate) fn with_rows(rows: usize) -> Self {
        Self { rows: vec![Row::default(); rows], entries: Vec::with_capacity(2 * rows) }
    }

    pub(crate) fn set(&mut self, i: usize, listed: impl IntoIterator<Item = (u32, f64)>, unlisted: f64) {
        let start = self.entries.len() as u32;
        self.entries.extend(listed);
        self.rows[i] = Row { start, end: self.entries.len() as u32, unlisted };
    }

    /// Adds a row of (class, probability) pairs that sum to 1.
    pub fn push(&mut self, row: impl IntoIterator<Item = (u32, f64)>) {
        self.rows.push(Row::default());
        self.set(self.rows.len() - 1, row, 0.0);
    }

    /// The (class, probability) pairs of the `i`-th prediction, in no set order.
    #[inline]
    pub fn listed(&self, i: usize) -> &[(u32, f64)] {
        &self.entries[self.rows[i].start as usize..self.rows[i].end as usize]
    }

    /// The probability of each other class: 0 unless it is calibrated. It is below every listed one, and one model has
    /// the same for all rows, so it ranks as 0 would.
    #[inline]
    pub fn unlisted(&self, i: usize) -> f64 {
        self.rows[i].unlisted
    }

    /// One class's probability in the `i`-th prediction.
    pub fn of_class(&self, i: usize, class: u32) -> f64 {
        self.listed(i).iter().find(|entry| entry.0 == class).map_or(self.unlisted(i), |entry| entry.1)
    }

    /// The probability of each of so many classes in the `i`-th prediction.
    pub fn of_all(&self, i: usize, classes: usize) -> Vec<f64> {
        let mut all = vec![self.unlisted(i); classes];
        self.listed(i).iter().for_each(|&(class, probability)| all[class as usize] = probability);
        all
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }
}
