//! Truth and predictions become scores. Knows nothing of KNN.

crate::settings::named! {
    /// A way to score predictions.
    #[allow(missing_docs)]
    Metric, "metric" {
        Accuracy = "accuracy", Error = "error", BalancedAccuracy = "balanced-accuracy",
        Precision = "precision", Recall = "recall", F1 = "f1",
        PrecisionMacro = "precision-macro", RecallMacro = "recall-macro", F1Macro = "f1-macro",
        PrecisionMicro = "precision-micro", RecallMicro = "recall-micro", F1Micro = "f1-micro",
        PrecisionWeighted = "precision-weighted", RecallWeighted = "recall-weighted", F1Weighted = "f1-weighted",
        Mcc = "mcc", Kappa = "kappa", RocAuc = "roc-auc", Brier = "brier",
        Mae = "mae", Rmse = "rmse", Mse = "mse", MedianAe = "median-ae", Mape = "mape", R2 = "r2",
    }
}

impl Ord for Metric {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        (*self as u8).cmp(&(*other as u8))
    }
}

impl PartialOrd for Metric {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}
