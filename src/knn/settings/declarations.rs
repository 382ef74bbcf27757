//! Every setting, and the words that it takes.
//!
//! [`FeatureSpace`], [`Voting`] and [`Grid`] are made from this list, and so are the keys under `[search]`, their
//! JSON Schema and their wording.

use super::{
    Calibrator, Distance, FeatureSet, FeatureWeights, Preset, Settings,
    features::{FEATURE_SETS, FEATURE_WEIGHTS},
    form::{COUNTS_OR_NONE, FRACTIONS_OR_NONE, NUMBERS_OR_NONE, word, words},
    setting::settings,
};
use crate::basics::named;

// A line gives the field and its type, whose default is the setting's; the key and its type in `Grid`; the form in
// which it is written; when results show it; and its phrase in a report. Its comment is its description in the schema.
settings! {
    /// Which features count, how they are scaled, and how distance is measured.
    feature_space: FeatureSpace {
        /// How numeric features are scaled.
        scaling: Scaling = search.scaling: Vec<Scaling>, words(), Always, "{} scaling";
        /// The distance metric.
        distance: Distance = search.distance: Vec<Distance>, words(), Always, "{} distance";
        /// Under dtw, how far a series may warp, as a fraction of its length; none is 1.
        window: Option<f64> = search.window: Vec<Option<f64>>, FRACTIONS_OR_NONE, IfChanged, "window {}";
        /// Whether each time series is normalised on its own.
        normalization: Normalization = search.normalization: Vec<Normalization>,
            words(), IfChanged, "{} normalisation of each series";
        /// Named sets of features, of which a candidate uses one.
        feature_set: Option<FeatureSet> = search.feature_sets: Vec<FeatureSet>,
            FEATURE_SETS, IfChanged, "features “{}”";
        /// Feature selection, on the training rows of each fold.
        selection: Selection = search.selection: Vec<Selection>, words(), IfChanged, "{} selection";
        /// How categorical features are encoded.
        categories: CategoryCoding = search.categories: Vec<CategoryCoding>,
            words(), IfChanged, "{} coding of categories";
        /// Feature weights: a method, or a weight for each column.
        feature_weights: FeatureWeights = search.feature_weights: Vec<FeatureWeights>,
            FEATURE_WEIGHTS, IfChanged, "{} feature weights";
        /// The number of principal components to keep.
        pca: Option<usize> = search.pca: Vec<Option<usize>>, COUNTS_OR_NONE, IfChanged, "PCA to {}";
        /// Metric learning: a projection of the rows onto learned axes.
        projection: Projection = search.projection: Vec<Projection>, words(), IfChanged, "{} projection";
    }

    /// How neighbours become a prediction.
    voting: Voting + Copy {
        /// How a neighbour's weight falls with its distance.
        weights: Weights = search.weights: Vec<Weights>, words(), Always, "{} weights";
        /// Under softmax weights, the difference in distance that divides a weight by e; none is 0.07.
        temperature: Option<f64> = search.temperature: Vec<Option<f64>>, NUMBERS_OR_NONE, IfChanged, "temperature {}";
        /// Under kriging weights, the assumed noise in the target; none is 1.
        nugget: Option<f64> = search.nugget: Vec<Option<f64>>, NUMBERS_OR_NONE, IfChanged, "nugget {}";
        /// The rule for rows that tie at the K-th distance.
        ties: Ties = search.ties: Ties, word(), IfChanged, "{} ties";
        /// The rule for classes that tie in the vote.
        vote_ties: VoteTies = search.vote_ties: VoteTies, word(), IfChanged, "{} vote ties";
        /// How the neighbours' targets are adjusted for their differences from the query.
        adjustment: Adjustment = search.adjustment: Vec<Adjustment>, words(), IfChanged, "{} adjustment";
        /// How the neighbours' values are combined. An ordinal target takes the median, or else the largest vote.
        average: Average = search.average: Vec<Average>, words(), IfChanged, "{} of the neighbours";
        /// Regression: the scale on which the neighbours' values are combined.
        target_scale: TargetScale = search.target_scale: Vec<TargetScale>, words(), IfChanged, "{} target scale";
        /// Classification: whether rare or costly classes get more weight.
        class_weights: ClassWeights = search.class_weights: Vec<ClassWeights>, words(), IfChanged, "{} class weights";
        /// Classification: whether class weights change the probabilities, or only which class is predicted.
        probabilities: ProbabilityRule = search.probabilities: Vec<ProbabilityRule>, words(), IfChanged, "{} probabilities";
        /// Two classes: the decision threshold on the probability of the positive class.
        threshold: Option<f64> = search.threshold: Vec<Option<f64>>, FRACTIONS_OR_NONE, IfChanged, "threshold {}";
        /// Classification: how the shares of the vote become probabilities.
        calibration: Calibration = search.calibration: Vec<Calibration>, words(), IfChanged, "{} calibration";
    } + learned {
        /// What the calibration learned from held-out predictions. Tuning and [`Model::fit`](crate::Model::fit) fill it in.
        calibrator: Option<Calibrator>;
    }
}

named! {
    /// How a number column is brought to a common scale.
    Scaling, "scaling" {
        /// Minus the mean, divided by the standard deviation.
        ZScore = "z-score",
        /// Minus the minimum, divided by the range.
        MinMax = "min-max",
        /// Minus the median, divided by the interquartile range.
        Robust = "robust",
        /// The value's quantile among the training values.
        Rank = "rank",
        /// A Yeo-Johnson power transform, then a z-score.
        Power = "power",
        /// As it is.
        None = "none",
    }
}

named! {
    /// Whether each time series is normalised on its own.
    Normalization, "normalisation" {
        /// It is not, so its level and amplitude count.
        None = "none",
        /// Each channel gets a mean of 0 and a standard deviation of 1, so only its shape counts.
        ZScore = "z-score",
    }
}

named! {
    /// Whether a subset of the features is picked.
    Selection, "selection" {
        /// Every feature is used.
        All = "all",
        /// Features are added one at a time for as long as they help.
        Forward = "forward",
    }
}

named! {
    /// How categorical features are encoded.
    CategoryCoding, "coding of categories" {
        /// One-hot encoding: its values are all equally far from each other.
        OneHot = "one-hot",
        /// Target encoding: each value becomes its effect on the target.
        Effect = "effect",
    }
}

named! {
    /// Whether the numbers are projected onto new axes.
    Projection, "projection" {
        /// They are not.
        None = "none",
        /// By the linear map under which near rows predict each other best.
        Learned = "learned",
        /// Numbers and categories together, by a small neural network beside such a map.
        Neural = "neural",
    }
}

named! {
    /// How a neighbour's weight falls with its distance.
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
        /// The exponential of minus the distance over the temperature.
        Softmax = "softmax",
        /// Ordinary kriging, which allows for how near the neighbours are to each other. None is negative.
        Kriging = "kriging",
    }
}

named! {
    /// The rule for rows that tie at the K-th distance.
    Ties, "tie rule" {
        /// They share the remaining weight equally.
        Share = "share",
        /// Earlier rows win.
        RowOrder = "row-order",
    }
}

named! {
    /// The rule for classes that tie in the vote.
    VoteTies, "rule for tied votes" {
        /// The class with the nearest neighbour wins, then the first in class order.
        Nearest = "nearest",
        /// The first in class order wins.
        FirstLabel = "first-label",
    }
}

named! {
    /// How the neighbours' targets are adjusted for their differences from the query.
    Adjustment, "adjustment" {
        /// It does not.
        None = "none",
        /// The weights are those of a linear fit to the neighbours, with a light ridge penalty. Some may be negative.
        Linear = "linear",
        /// The same with a heavy penalty, which suits noisy targets.
        Damped = "damped",
        /// Each neighbour's target is adjusted to the query, feature by feature, by an additive model.
        Additive = "additive",
        /// The same, but by half as much.
        HalfAdditive = "half-additive",
    }
}

impl Adjustment {
    /// How much of the additive adjustment is made, if any is.
    pub fn additive_share(self) -> Option<f64> {
        match self {
            Self::None | Self::Linear | Self::Damped => None,
            Self::Additive => Some(1.0),
            Self::HalfAdditive => Some(0.5),
        }
    }

    /// The penalty of the local linear fit, times K, if one is made.
    pub(crate) fn local_penalty(self) -> Option<f64> {
        match self {
            Self::None | Self::Additive | Self::HalfAdditive => None,
            Self::Linear => Some(0.2),
            Self::Damped => Some(2.0),
        }
    }
}

named! {
    /// How the neighbours' values are combined.
    Average, "average" {
        /// The weighted mean.
        Mean = "mean",
        /// The weighted median.
        Median = "median",
        /// The weighted mean without the lowest and the highest fifth.
        TrimmedMean = "trimmed-mean",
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
    /// Whether rare or costly classes get more weight.
    ClassWeights, "class weighting" {
        /// Every row's vote counts alike.
        Equal = "equal",
        /// A vote is divided by the number, or the total sample weight, of its class's training rows.
        Balanced = "balanced",
        /// The class of least expected cost is predicted. The probabilities stay as they are.
        Costs = "costs",
    }
}

named! {
    /// Whether class weights change the probabilities.
    ProbabilityRule, "rule for probabilities" {
        /// They do: a probability is a fraction of the weighted vote.
        Weighted = "weighted",
        /// They only decide which class is predicted, so probabilities stay calibrated.
        Unweighted = "unweighted",
    }
}

named! {
    /// How the shares of the vote become probabilities.
    Calibration, "calibration" {
        /// They are the probabilities.
        None = "none",
        /// Temperature scaling, and smoothing so that no class is impossible. The classes keep their order.
        Temperature = "temperature",
        /// The same, after the shares are averaged with an additive model's probabilities.
        Additive = "additive",
    }
}
