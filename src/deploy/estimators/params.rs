//! The estimators' parameters, before and after they are checked.

use std::marker::PhantomData;

use linfa::ParamGuard;
use linfa_nn::distance::L2Dist;

use crate::{
    Error, Result,
    knn::settings::{Distance, Scaling, Settings, Ties, VoteTies, Weights},
};

/// Parameters that fit a model `M`. `D` is the type of a custom distance, if there is one.
#[derive(Debug)]
pub struct KnnParams<M, D = L2Dist>(KnnValidParams<M, D>);

/// Parameters that [`ParamGuard`] has checked.
#[derive(Debug)]
pub struct KnnValidParams<M, D = L2Dist> {
    pub(super) settings: Settings,
    pub(super) custom: Option<D>,
    model: PhantomData<fn() -> M>,
}

impl<M> KnnParams<M> {
    /// linfa's estimators take records as they are, so unlike an experiment this scales nothing by default.
    pub(super) fn new(k: usize) -> Self {
        Self(KnnValidParams { settings: Settings::new(k), custom: None, model: PhantomData }).scaling(Scaling::None)
    }
}

impl<M, D> KnnParams<M, D> {
    /// Replaces K and every other setting, such as by those that a run chose.
    pub fn settings(self, settings: Settings) -> Self {
        self.with(|old| *old = settings)
    }

    /// How the columns are brought to one scale. Each fit learns it anew, so cross-validation leaks nothing.
    pub fn scaling(self, scaling: Scaling) -> Self {
        self.with(|settings| settings.feature_space.scaling = scaling)
    }

    /// One of ksweep's own distances, which are searched through its index.
    pub fn distance(mut self, distance: Distance) -> Self {
        self.0.custom = None;
        self.with(|settings| settings.feature_space.distance = distance)
    }

    /// Any [`linfa_nn::distance::Distance`], on the scaled records. Every training record is measured, so
    /// it need be no metric. A NaN counts as infinitely far, and a negative distance is a panic.
    pub fn custom_distance<C>(self, distance: C) -> KnnParams<M, C> {
        let settings = self.distance(Distance::default()).0.settings;
        KnnParams(KnnValidParams { settings, custom: Some(distance), model: PhantomData })
    }

    /// How a neighbour's weight falls with its distance.
    pub fn weights(self, weights: Weights) -> Self {
        self.with(|settings| settings.voting.weights = weights)
    }

    /// What happens when records tie at the K-th distance.
    pub fn ties(self, ties: Ties) -> Self {
        self.with(|settings| settings.voting.ties = ties)
    }

    /// The rule for classes that tie in the vote.
    pub fn vote_ties(self, vote_ties: VoteTies) -> Self {
        self.with(|settings| settings.voting.vote_ties = vote_ties)
    }

    fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.0.settings);
        self
    }
}

impl<M, D> KnnValidParams<M, D> {
    /// K and the other settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }
}

impl<M, D> ParamGuard for KnnParams<M, D> {
    type Checked = KnnValidParams<M, D>;
    type Error = Error;

    /// Checks what can be known without the data. Fitting checks the rest.
    fn check_ref(&self) -> Result<&Self::Checked> {
        let Settings { k, feature_space, .. } = &self.0.settings;
        if *k == 0 {
            return Err(Error::input("K must be at least 1"));
        }
        // The parser knows which powers a Minkowski distance may have.
        feature_space.distance.to_string().parse::<Distance>()?;
        if self.0.custom.is_some() && feature_space.distance != Distance::default() {
            return Err(Error::input(format!("both a custom distance and \"{}\" are set", feature_space.distance))
                .help("call `custom_distance` after `settings`"));
        }
        Ok(&self.0)
    }

    fn check(self) -> Result<Self::Checked> {
        self.check_ref()?;
        Ok(self.0)
    }
}

// Derived, these would ask that the fitted model can be cloned.
impl<M, D: Clone> Clone for KnnValidParams<M, D> {
    fn clone(&self) -> Self {
        Self { settings: self.settings.clone(), custom: self.custom.clone(), model: PhantomData }
    }
}

impl<M, D: Clone> Clone for KnnParams<M, D> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
