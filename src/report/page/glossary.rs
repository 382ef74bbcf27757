//! What each hyperparameter does, for someone who has never tuned a model.

/// One sentence on this value of this key under `[search]`.
pub fn explanation(key: &str, value: &str) -> &'static str {
    match (key, value) {
        ("scaling", "z-score") => "Each number is measured in standard deviations from its mean, so no unit dominates.",
        ("scaling", "min-max") => "Each number is measured as a fraction of its range, so no unit dominates.",
        ("scaling", "robust") => "Each number is divided by its interquartile range, which outliers cannot move.",
        ("scaling", "rank") => "Each number is replaced by its rank among the training values, which limits outliers.",
        ("scaling", "power") => "Each number is transformed to be less skewed, and then standardised.",
        ("scaling", _) => "Numbers are used as they are, so those with a large spread dominate the distance.",
        ("distance", "euclidean") => "The straight-line distance between two rows.",
        ("distance", "manhattan") => "The sum of absolute differences, so one large difference matters less.",
        ("distance", "chebyshev") => "The largest difference in any one feature.",
        ("distance", "cosine") => "Rows are near if they point in the same direction, whatever their length.",
        ("distance", "correlation") => "Rows are near if their values rise and fall together.",
        ("distance", "mahalanobis") => "The straight-line distance after the features are decorrelated.",
        ("distance", "gower") => "The mean difference over features, each as a fraction of its range or as a mismatch.",
        ("distance", "hamming") => "The fraction of features in which two rows differ.",
        ("distance", "dtw") => "Dynamic time warping: series are stretched in time to match as well as they can.",
        ("distance", _) => "Differences are raised to this power: the higher it is, the more large ones matter.",
        ("weights", "uniform") => "Each of the K neighbours has the same weight.",
        ("weights", "distance") => "A neighbour that is half as far away has twice the weight.",
        ("weights", "inverse-square") => "A neighbour that is half as far away has four times the weight.",
        ("weights", "rank" | "optimal") => "A neighbour’s weight falls with its rank by distance.",
        ("weights", "kriging") => "Near neighbours weigh more, and those that lie together share their weight.",
        ("weights", _) => "A neighbour’s weight falls smoothly with its distance.",
        ("feature_set", _) => "Only the features of this named set are used.",
        ("selection", _) => "Features are added one at a time for as long as they help; the rest are ignored.",
        ("categories", _) => "Target encoding: a category becomes its effect on the target, so similar ones are near.",
        ("feature_weights", "forest") => "Features are weighted by their importance in a small random forest.",
        ("feature_weights", "learned") => "Feature weights are learned so that neighbours predict each other best.",
        ("feature_weights", _) => "Each of these features is multiplied by its weight, and any other by 1.",
        ("pca", _) => "The numbers are reduced to this many principal components.",
        ("temperature", _) => "The lower it is, the more the nearest neighbours outweigh the others.",
        ("nugget", _) => "The higher it is, the noisier targets are taken to be, and the more even the weights.",
        ("probabilities", _) => "Class weights change the predicted class, but not the probabilities.",
        ("projection", "neural") => "A small neural network embeds rows so that neighbours predict each other best.",
        ("projection", _) => "A linear projection is learned so that neighbours predict each other best.",
        ("adjustment", "additive") => "Each neighbour’s target is adjusted for how its features differ from the row’s.",
        ("adjustment", "half-additive") => {
            "Each neighbour’s target gets half the adjustment for how its features differ."
        }
        ("adjustment", "damped") => "The prediction comes from a regularised local linear fit to the neighbours.",
        ("adjustment", _) => "The prediction comes from a local linear fit to the neighbours.",
        ("calibration", "additive") => {
            "The vote is averaged with an additive model, and scaled into true probabilities."
        }
        ("calibration", _) => "The shares of the vote are scaled so that they match how often each class is right.",
        ("window", _) => "Dynamic time warping may shift a step by at most this fraction of the series.",
        ("normalization", _) => "Each series is standardised on its own, so that only its shape counts.",
        ("average", "trimmed-mean") => "The lowest and the highest fifth of the neighbours are left out of the mean.",
        ("average", _) => "The prediction is the neighbours’ median, which one extreme neighbour cannot move.",
        ("target_scale", _) => "Targets are averaged as logarithms, which suits skewed ones such as prices.",
        ("class_weights", "costs") => "The class is predicted whose probability times its cost is largest.",
        ("class_weights", _) => "Neighbours of rare classes have more weight, so that frequent ones do not always win.",
        ("threshold", _) => "The positive class is predicted once its probability reaches this.",
        ("ties", _) => "Of rows that tie at the K-th distance, those earlier in the file are used.",
        ("vote_ties", _) => "A tied vote goes to the first class in order.",
        _ => "",
    }
}
