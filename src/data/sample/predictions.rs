//! What a model predicts for some rows.

/// One prediction for each of some rows.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Predictions {
    /// The predicted value, or the predicted class's index.
    pub values: Vec<f64>,
    /// Empty for regression, and where nobody asked for them.
    pub probabilities: Probabilities,
}

impl Predictions {
    /// Adds a copy of the `i`-th of some other predictions.
    #[inline]
    pub(crate) fn push_from(&mut self, others: &Self, i: usize) {
        self.values.push(others.values[i]);
        let (from, to) = (&others.probabilities, &mut self.probabilities);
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
