//! The errors that a model usually makes, for those on new rows to be compared with.

use serde::{Deserialize, Serialize};

/// Each part is empty for the other task, and in model files before format 3.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct UsualErrors {
    /// By class: the rows that were given it rightly, and all of its rows.
    pub hits: Vec<[u32; 2]>,
    pub residuals: Option<ResidualMoments>,
}

/// Of predicted less actual values.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct ResidualMoments {
    pub mean: f64,
    pub sd: f64,
    pub rows: usize,
}

impl UsualErrors {
    /// From each row's predicted value, actual value and weight, among so many classes.
    pub fn learn(rows: &[[f64; 3]], classes: usize) -> Self {
        let mut hits = vec![[0; 2]; classes];
        for &[predicted, actual, _] in rows.iter().filter(|_| classes > 0) {
            let [right, all] = &mut hits[actual as usize];
            *right += u32::from(predicted == actual);
            *all += 1;
        }
        let total: f64 = rows.iter().map(|row| row[2]).sum();
        let mean_of =
            |term: &dyn Fn(f64) -> f64| rows.iter().map(|it| it[2] * term(it[0] - it[1])).sum::<f64>() / total;
        let mean = mean_of(&|error| error);
        let sd = mean_of(&|error| (error - mean).powi(2)).sqrt();
        let residuals = (classes == 0 && sd.is_finite()).then_some(ResidualMoments { mean, sd, rows: rows.len() });
        Self { hits, residuals }
    }

    pub fn is_valid(&self) -> bool {
        self.hits.iter().all(|[right, all]| right <= all)
    }
}
