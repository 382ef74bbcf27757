//! The settings that turn neighbours into a prediction.

use serde::{Deserialize, Serialize};

use super::{is_default, named};

/// How neighbours become a prediction.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Voting {
    /// How a neighbour's say falls with its distance.
    pub weights: Weights,
    /// What happens when rows tie at the K-th distance.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ties: Ties,
    /// What happens when classes tie in the vote.
    #[serde(default, skip_serializing_if = "is_default")]
    pub vote_ties: VoteTies,
    /// Whether the weights allow for the target's slope among the neighbours.
    #[serde(default, skip_serializing_if = "is_default")]
    pub adjustment: Adjustment,
    /// Regression: how the neighbours' values are combined.
    #[serde(default, skip_serializing_if = "is_default")]
    pub average: Average,
    /// Regression: the scale on which they are combined.
    #[serde(default, skip_serializing_if = "is_default")]
    pub target_scale: TargetScale,
    /// Classification: whether rare classes' votes count for more.
    #[serde(default, skip_serializing_if = "is_default")]
    pub class_weights: ClassWeights,
    /// Two classes: the share of the vote at which the positive class wins.
    #[serde(default, skip_serializing_if = "is_default")]
    pub threshold: Option<f64>,
}

named! {
    /// How a neighbour's say falls with its distance.
    Weights, "weighting" {
        /// Every neighbour alike.
        Uniform = "uniform",
        /// 1 over the distance.
        Distance = "distance",
        /// 1 over the squared distance.
        InverseSquare = "inverse-square",
        /// Falls in a straight line, to 0 at the first row that does not count.
        Triangular = "triangular",
        /// Falls as a parabola, to 0 at the first row that does not count.
        Epanechnikov = "epanechnikov",
        /// Falls as a bell curve.
        Gaussian = "gaussian",
        /// K for the nearest, down to 1 for the K-th.
        Rank = "rank",
        /// Samworth's weights, by rank and the number of features.
        Optimal = "optimal",
    }
}

named! {
    /// What happens when rows tie at the K-th distance.
    Ties, "tie rule" {
        /// They share the places that are left.
        Share = "share",
        /// Earlier rows win.
        RowOrder = "row-order",
    }
}

named! {
    /// What happens when classes tie in the vote.
    VoteTies, "rule for tied votes" {
        /// The class with the nearest voter wins, then the first in class order.
        Nearest = "nearest",
        /// The first in class order wins.
        FirstLabel = "first-label",
    }
}

named! {
    /// Whether the weights allow for the target's slope among the neighbours.
    Adjustment, "adjustment" {
        /// They do not, and none is negative.
        None = "none",
        /// They are those of a linear fit to the neighbours, with a light ridge penalty. Some may be negative.
        Linear = "linear",
        /// The same with a heavy penalty, which suits noisy targets.
        Damped = "damped",
    }
}

named! {
    /// How the neighbours' values are combined.
    Average, "average" {
        /// The weighted mean.
        Mean = "mean",
        /// The weighted median.
        Median = "median",
    }
}

named! {
    /// The scale on which the neighbours' values are combined.
    TargetScale, "target scale" {
        /// The target's own.
        Plain = "plain",
        /// Its logarithm.
        Log = "log",
    }
}

named! {
    /// Whether rare classes' votes count for more.
    ClassWeights, "class weighting" {
        /// Every row's vote counts alike.
        Equal = "equal",
        /// A vote is divided by its class's number of training rows.
        Balanced = "balanced",
    }
}
