//! Checks that a file's contents make a model. A checksum shows only that they are what someone wrote.

use super::ModelHeader;
use crate::{
    data::{
        dataset::{Feature, Kind, Storage},
        sample::Column,
    },
    deploy::{Conformal, Training, check_k},
    knn::settings::{Settings, TargetScale, Voting},
};

/// Says what is wrong, if anything is.
pub fn check(header: &ModelHeader, training: &Training) -> Result<(), String> {
    let Training { schema, features, target, .. } = training;
    if features.rows() == 0 {
        return Err("it has no training rows or no features".into());
    }
    if let Some((feature, _)) = schema.features.iter().zip(&features.columns).find(|(f, column)| !holds(f, column)) {
        return Err(format!("\"{}\" has a value that it cannot have", feature.name));
    }
    let can_be_target =
        |it: &Feature| matches!(it.kind, Kind::Number(_) | Kind::Category(_) | Kind::Ordered(_)) && it.kind.is_valid();
    if !schema.other_targets.iter().chain(&schema.weight).all(can_be_target) || target.check(features.rows()).is_err() {
        return Err("the target has a value that it cannot have".into());
    }
    let rows = features.all_rows();
    let sample = training.sample(&rows);
    let settings = &header.settings;
    // A log target may have been chosen on the training rows, and then met a 0 among the test rows.
    let voting = Voting { target_scale: TargetScale::Plain, ..settings.voting };
    let checked = check_k(settings.k, features.rows()).and(Settings { voting, ..settings.clone() }.check(sample));
    checked.map_err(|_| "its settings do not suit its rows")?;
    let allowed = settings.feature_space.features(features);
    if !(header.preprocessor.fits(features) && header.preprocessor.features().iter().all(|it| allowed.contains(it))) {
        return Err("its scaling does not suit its rows".into());
    }
    if !header.preprocessor.additive.iter().all(|model| model.fits(features, target.classes())) {
        return Err("its additive model does not suit its rows".into());
    }
    let conformal = header.conformal();
    if header.far_threshold < 0.0
        || conformal.len() != target.columns.len()
        || !conformal.iter().all(Conformal::is_valid)
    {
        return Err("its far threshold or its residuals are invalid".into());
    }
    if !header.run.suits(target.task()) {
        return Err("its metrics do not suit its target".into());
    }
    if header.level.is_some_and(|level| !(level > 0.0 && level < 1.0)) {
        return Err("the level of its interval does not lie between 0 and 1".into());
    }
    Ok(())
}

fn holds(feature: &Feature, column: &Column) -> bool {
    let has_valid_values = match (feature.kind.storage(), column) {
        (Storage::Codes(count), Column::Categories(codes)) => all_below(codes, count),
        _ => column.is_valid(),
    };
    has_valid_values && feature.kind.is_valid()
}

fn all_below(codes: &[u32], end: usize) -> bool {
    codes.iter().max().is_none_or(|&largest| (largest as usize) < end)
}
