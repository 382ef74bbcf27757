//! The metrics that need their rows in order.

/// A probability rounded to 9 places, as a whole number, so that rounding noise breaks no tie.
#[inline]
pub fn rank_of_probability(probability: f64) -> u32 {
    // Adding 2^52 leaves no room for a fraction, so it rounds half to even without a library call.
    const WHOLE: f64 = (1u64 << 52) as f64;
    (probability * 1e9 + WHOLE).to_bits() as u32
}

/// A probability as it is kept for ranking. These sort by class and then by probability.
#[derive(Debug, Clone, Copy)]
pub(super) struct RankedProbability(pub u64);

impl RankedProbability {
    #[inline]
    pub fn new(class: u32, probability: f64, is_true: bool) -> Self {
        Self(u64::from(class) << 32 | u64::from(rank_of_probability(probability)) << 1 | u64::from(is_true))
    }

    pub fn class(self) -> usize {
        (self.0 >> 32) as usize
    }

    pub fn rank(self) -> u32 {
        self.0 as u32 >> 1
    }

    pub fn is_true(self) -> bool {
        self.0 & 1 == 1
    }
}

/// A curve over the thresholds on one class's probability.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RankingCurve {
    Roc,
    PrecisionRecall,
}

impl RankingCurve {
    /// Whether its score takes this class in. Of two classes, each has the other's ROC curve.
    #[inline(always)]
    pub(super) fn scores(self, class: u32, classes: usize, positive: Option<u32>) -> bool {
        match self {
            Self::Roc => classes > 2 || class == positive.unwrap_or(1),
            Self::PrecisionRecall => positive.is_none_or(|positive| class == positive),
        }
    }
}

/// The sum of each threshold's precision times the recall that it adds. Entries are as for [`auc`], in falling rank.
pub(super) fn average_precision(
    falling: impl Iterator<Item = (u32, bool, f64)>,
    positives: f64,
    negatives: f64,
) -> f64 {
    let mut entries = falling.filter(|entry| entry.0 > 0 && entry.2 > 0.0).peekable();
    let mut sum = 0.0;
    let mut claimed = 0.0;
    let mut found = 0.0;
    let mut before = 0.0;
    while let Some((rank, positive, weight)) = entries.next() {
        claimed += weight;
        found += f64::from(positive) * weight;
        if entries.peek().is_none_or(|next| next.0 != rank) {
            sum += (found - before) * found / claimed;
            before = found;
        }
    }
    (sum + (positives - found) * positives / (positives + negatives)) / positives
}

/// The area under one class's ROC curve, from (rank, is positive, weight) entries in rising rank.
///
/// `positives` and `negatives` are the weights of all rows; those that are not listed have rank 0.
/// NaN if either is 0.
pub fn auc(rising: impl Iterator<Item = (u32, bool, f64)>, positives: f64, negatives: f64) -> f64 {
    // Weights are kept as [negative, positive]. A pair is won if the positive has the higher rank.
    let mut listed = [0.0; 2];
    let mut tied = [0.0; 2];
    let mut rank = 0;
    let mut won = 0.0;
    let mut close = |tied: [f64; 2]| {
        won += tied[1] * (listed[0] + tied[0] / 2.0);
        listed = [listed[0] + tied[0], listed[1] + tied[1]];
    };
    for (next, positive, weight) in rising.filter(|entry| entry.0 > 0) {
        if next != rank {
            close(std::mem::take(&mut tied));
            rank = next;
        }
        tied[usize::from(positive)] += weight;
    }
    close(tied);
    won += (negatives - listed[0]) * (listed[1] + (positives - listed[1]) / 2.0);
    if positives > 0.0 && negatives > 0.0 { won / (positives * negatives) } else { f64::NAN }
}

/// The median of (value, weight) entries in rising value, whose weights sum to `total`; NaN if that is 0.
pub fn weighted_median(rising: impl Iterator<Item = (f64, f64)>, total: f64) -> f64 {
    let mut passed = 0.0;
    let mut lower = None;
    for (value, weight) in rising {
        passed += weight;
        if 2.0 * passed > total {
            return lower.map_or(value, |lower: f64| (lower + value) / 2.0);
        }
        if 2.0 * passed == total {
            lower.get_or_insert(value);
        }
    }
    f64::NAN
}
