//! What each setting does, for someone who has never tuned a model.

/// One sentence on this value of this key under `[search]`.
pub fn explanation(key: &str, value: &str) -> &'static str {
    match (key, value) {
        ("scaling", "z-score") => "Each number is measured in standard deviations from its mean, so no unit dominates.",
        ("scaling", "min-max") => "Each number is measured as a share of its range, so no unit dominates.",
        ("scaling", "robust") => {
            "Each number is measured against the spread of its middle half, which outliers cannot move."
        }
        ("scaling", "rank") => "Each number is replaced by its place among the training values, which limits outliers.",
        ("scaling", "power") => "Each number is reshaped to be less skewed, then measured in standard deviations.",
        ("scaling", _) => "Numbers are used as they are, so those with a large spread count for more.",
        ("distance", "euclidean") => "How alike two rows are is the straight line between them.",
        ("distance", "manhattan") => "The features’ differences are added up, so one large difference counts for less.",
        ("distance", "chebyshev") => "Only the largest difference between two rows counts.",
        ("distance", "cosine") => "Rows are alike if they point the same way, whatever their size.",
        ("distance", "correlation") => "Rows are alike if their values rise and fall together.",
        ("distance", "mahalanobis") => "A straight line, after correlated features are discounted.",
        ("distance", "gower") => "The mean difference over features, each as a share of its range or as a mismatch.",
        ("distance", "hamming") => "The share of features in which two rows differ at all.",
        ("distance", _) => {
            "Differences are raised to this power and added: the higher it is, the more large ones count."
        }
        ("weights", "uniform") => "Each of the K neighbours has the same weight.",
        ("weights", "distance") => "A neighbour that is half as far away has twice the weight.",
        ("weights", "inverse-square") => "A neighbour that is half as far away has four times the weight.",
        ("weights", "rank" | "optimal") => {
            "The nearest neighbour has the most weight, the next a little less, and so on."
        }
        ("weights", "kriging") => "Near neighbours weigh more, and those that lie together share their weight.",
        ("weights", _) => "A neighbour’s weight falls smoothly with its distance.",
        ("feature_set", _) => "Only the features of this named set are used.",
        ("selection", _) => "Features are added one at a time for as long as they help; the rest are ignored.",
        ("categories", _) => {
            "A category becomes a number, by its effect on the target, so similar categories lie close."
        }
        ("feature_weights", "forest") => "Features count for more where a small random forest finds them useful.",
        ("feature_weights", "learned") => "Each feature counts as much as makes near rows predict each other best.",
        ("feature_weights", _) => "Each feature is multiplied by the factor that the experiment gives it.",
        ("pca", _) => "The numbers are condensed to this many principal axes, along which the rows differ most.",
        ("temperature", _) => "The lower it is, the more the nearest neighbours outweigh the others.",
        ("nugget", _) => "The higher it is, the noisier targets are taken to be, and the more even the weights.",
        ("probabilities", _) => {
            "Class weights decide which class is predicted, and leave the probabilities as they are."
        }
        ("projection", "neural") => "A small neural network places rows so that near ones predict each other best.",
        ("projection", _) => "The numbers are projected onto new axes, on which near rows predict each other best.",
        ("adjustment", "additive") => {
            "Each neighbour is adjusted, feature by feature, for how it differs from the new row."
        }
        ("adjustment", "half-additive") => {
            "Each neighbour is adjusted by half of what its differences from the new row are worth."
        }
        ("adjustment", "damped") => "The answer allows, cautiously, for how the target slopes among the neighbours.",
        ("adjustment", _) => "The answer allows for how the target slopes among the neighbours.",
        ("average", _) => "The answer is the neighbours’ middle value, which one extreme neighbour cannot move.",
        ("target_scale", _) => "Values are combined as logarithms, which suits skewed targets such as prices.",
        ("class_weights", "costs") => "The class is predicted whose probability times its cost is largest.",
        ("class_weights", _) => "Votes for rare classes count for more, so that common ones do not always win.",
        ("threshold", _) => "The positive class wins once its probability reaches this.",
        ("ties", _) => "Where rows are equally near, those earlier in the file get the last places.",
        ("vote_ties", _) => "A tied vote goes to the first class in order.",
        _ => "",
    }
}
