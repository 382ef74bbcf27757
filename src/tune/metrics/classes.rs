//! The metrics that follow from counting classes.

use crate::basics::algebra::dot;

/// Three counts for each class.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ClassCounts {
    /// The rows that are of the class.
    pub support: Vec<f64>,
    /// The rows that were predicted to be.
    pub predicted: Vec<f64>,
    /// The rows that are both.
    pub hits: Vec<f64>,
}

/// A score of one class against the rest.
#[derive(Debug, Clone, Copy)]
pub enum ClassScore {
    Precision,
    Recall,
    /// The recall of the rest.
    Specificity,
    /// The F-score with this beta.
    F(f64),
}

/// How the classes' scores become one.
#[derive(Debug, Clone, Copy)]
pub enum ClassAverage {
    /// The positive class's, or without one the macro average.
    Positive,
    /// The mean over the classes that are true or predicted.
    Macro,
    /// The mean over the classes that are true.
    TrueClasses,
    /// The mean by support.
    Weighted,
}

impl ClassScore {
    pub(super) fn is_one_sided(self) -> bool {
        match self {
            Self::Precision | Self::Recall | Self::Specificity => true,
            Self::F(_) => false,
        }
    }
}

impl ClassCounts {
    /// No rows yet.
    pub fn new(classes: usize) -> Self {
        Self { support: vec![0.0; classes], predicted: vec![0.0; classes], hits: vec![0.0; classes] }
    }

    /// Counts `rows` more rows of class `truth` that were predicted as `predicted`.
    pub fn add(&mut self, truth: usize, predicted: usize, rows: f64) {
        self.support[truth] += rows;
        self.predicted[predicted] += rows;
        self.hits[truth] += if truth == predicted { rows } else { 0.0 };
    }

    /// The classes' scores, averaged.
    pub fn score(&self, score: ClassScore, average: ClassAverage, positive: Option<u32>) -> f64 {
        let Self { support, predicted, hits } = self;
        let rows: f64 = support.iter().sum();
        let of_class = |class: usize| match score {
            ClassScore::Precision => ratio(hits[class], predicted[class]),
            ClassScore::Recall => ratio(hits[class], support[class]),
            ClassScore::Specificity => {
                ratio(rows - support[class] - predicted[class] + hits[class], rows - support[class])
            }
            ClassScore::F(beta) => {
                ratio((1.0 + beta * beta) * hits[class], beta * beta * support[class] + predicted[class])
            }
        };
        let weight = |class: usize| match (average, positive) {
            (ClassAverage::Positive, Some(positive)) => f64::from(class == positive as usize),
            (ClassAverage::Positive, None) | (ClassAverage::Macro, _) => {
                f64::from(support[class] + predicted[class] > 0.0)
            }
            (ClassAverage::TrueClasses, _) => f64::from(support[class] > 0.0),
            (ClassAverage::Weighted, _) => support[class],
        };
        let add = |(sum, total), class| (sum + weight(class) * of_class(class), total + weight(class));
        let (sum, total) = (0..support.len()).fold((0.0, 0.0), add);
        sum / total
    }

    /// The mean of the scores that each row would get alone: 1 for a hit in a class that counts, and else 0.
    pub(super) fn mean_over_single_rows(&self, average: ClassAverage, positive: Option<u32>) -> f64 {
        let (rows, hits) = self.rows_and_hits();
        let positive = positive.filter(|_| matches!(average, ClassAverage::Positive));
        positive.map_or(hits, |class| self.hits[class as usize]) / rows
    }

    /// The Matthews correlation coefficient.
    pub fn mcc(&self) -> f64 {
        let (rows, hits) = self.rows_and_hits();
        let variation = |counts: &[f64]| rows * rows - dot(counts, counts);
        let scale = (variation(&self.support) * variation(&self.predicted)).sqrt();
        ratio(hits * rows - dot(&self.support, &self.predicted), scale)
    }

    /// Cohen's kappa.
    pub fn kappa(&self) -> f64 {
        let (rows, hits) = self.rows_and_hits();
        let by_chance = dot(&self.support, &self.predicted);
        (hits * rows - by_chance) / (rows * rows - by_chance)
    }

    /// The sum of the squared distances between true and predicted places that chance would give.
    pub(super) fn squares_by_chance(&self) -> f64 {
        let moments = |counts: &[f64]| {
            [0, 1, 2]
                .map(|power| (0..).zip(counts).map(|(place, count)| count * f64::from(place).powi(power)).sum::<f64>())
        };
        let ([rows, sum, squares], [_, other_sum, other_squares]) = (moments(&self.support), moments(&self.predicted));
        squares + other_squares - 2.0 * sum * other_sum / rows
    }

    /// Over all classes.
    pub fn rows_and_hits(&self) -> (f64, f64) {
        (self.support.iter().sum(), self.hits.iter().sum())
    }
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
