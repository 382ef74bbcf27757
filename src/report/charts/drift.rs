//! Where a drifted feature's rows lay in training, and where they lie now.

use super::{
    Chart,
    bars::{NamedBar, bars},
};
use crate::{
    assess::{
        results::{DriftBin, FeatureDrift},
        wording::{Notation, capitalised, percent},
    },
    report::drawing::theme,
};

pub fn chart(drift: &FeatureDrift, width: f64) -> Option<Chart> {
    let bar = |bin: &DriftBin| NamedBar {
        shown: format!("{} → {}", percent(bin.training), percent(bin.new)),
        before: Some(bin.training),
        ..NamedBar::new(bin.values.clone(), bin.new, Notation::Percent, theme::CONTRAST)
    };
    let caption = "The share of the rows with these values: grey in training, and orange in the new rows.";
    let drawn = bars(&drift.bins.iter().map(bar).collect::<Vec<_>>(), width)?;
    Some(Chart::new(&drift.name, capitalised(&drift.summary), caption, drawn))
}
