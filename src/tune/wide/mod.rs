//! The wide search: settings are tried a few at a time, each stage starting from the leader so far.
//!
//! Every choice follows from the scores and the data's size, never from the clock. A setting that the
//! grid lists takes only those values.

mod geometries;
mod screen;
mod votes;

use geometries::STEPS;
use screen::Screen;

use super::{Candidate, Stage, Validation, choose};
use crate::{
    basics::Result,
    settings::{Geometry, Grid, Rule, Settings},
};

/// All the candidates that were scored, and the leader after each stage.
pub(super) fn search(validation: &Validation, grid: &Grid) -> Result<(Vec<Candidate>, Vec<Stage>)> {
    let screen = Screen::of(validation, grid);
    let mut search = Search::new(screen.as_ref().map_or(*validation, |screen| screen.validation(validation)), grid);
    search.explore()?;
    if screen.is_some() {
        search = search.repeated_on(*validation)?;
    } else {
        search.try_every_k()?;
    }
    Ok((search.tried, search.stages))
}

struct Search<'a> {
    validation: Validation<'a>,
    grid: &'a Grid,
    tried: Vec<Candidate>,
    stages: Vec<Stage>,
}

impl<'a> Search<'a> {
    fn new(validation: Validation<'a>, grid: &'a Grid) -> Self {
        Self { validation, grid, tried: Vec::new(), stages: Vec::new() }
    }

    fn explore(&mut self) -> Result<()> {
        self.stage("plain KNN", self.grid.candidates(self.rows()))?;
        let geometry = self.leader().geometry.clone();
        self.stage("votes", under(&[geometry], &self.first_votes()))?;
        for (name, step) in STEPS {
            let mut geometries = step(self);
            geometries.retain(|geometry| self.can_try(geometry));
            self.stage(name, under(&geometries, &self.leading_votes()))?;
        }
        let geometry = self.leader().geometry.clone();
        self.stage("votes again", under(&[geometry], &self.last_votes()))
    }

    /// Gives the leader a whole curve over K.
    fn try_every_k(&mut self) -> Result<()> {
        self.stage("K again", self.with_every_k(self.leader()))
    }

    /// Scores each stage's leader again, under a fuller validation.
    fn repeated_on(self, validation: Validation<'a>) -> Result<Self> {
        let mut full = Self::new(validation, self.grid);
        let mut by_stage: Vec<Vec<Settings>> =
            self.stages.iter().map(|stage| vec![self.tried[stage.leader].settings.clone()]).collect();
        by_stage[0] = self.grid.candidates(full.rows());
        by_stage.push(full.with_every_k(self.leader()));
        // All in one go, so that each geometry is learned and searched once.
        let (mut all, mut ends) = (Vec::new(), Vec::new());
        for candidates in by_stage {
            let new: Vec<Settings> = candidates.into_iter().filter(|settings| !all.contains(settings)).collect();
            all.extend(new);
            ends.push(all.len());
        }
        full.score(&all)?;
        for (name, end) in self.stages.iter().map(|stage| stage.name.as_str()).chain(["K again"]).zip(ends) {
            full.stages.push(Stage { name: name.to_owned(), leader: full.best_of(&full.tried[..end]) });
        }
        // The screen's leader need not lead here.
        full.try_every_k()?;
        Ok(full)
    }

    /// Scores those of the candidates that are new. Without any there is no stage.
    fn stage(&mut self, name: &str, mut candidates: Vec<Settings>) -> Result<()> {
        candidates.retain(|settings| self.tried.iter().all(|tried| tried.settings != *settings));
        if candidates.is_empty() {
            return Ok(());
        }
        self.score(&candidates)?;
        self.stages.pop_if(|stage| stage.name == name);
        self.stages.push(Stage { name: name.to_owned(), leader: self.best_of(&self.tried) });
        Ok(())
    }

    fn score(&mut self, candidates: &[Settings]) -> Result<()> {
        self.tried.extend(self.validation.score(candidates)?);
        Ok(())
    }

    fn with_every_k(&self, settings: &Settings) -> Vec<Settings> {
        self.grid.ks(self.rows()).into_iter().map(|k| Settings { k, ..settings.clone() }).collect()
    }

    /// The fewest rows that a fold learns from.
    fn rows(&self) -> usize {
        self.validation.folds.fewest_train_rows()
    }

    fn best_of(&self, candidates: &[Candidate]) -> usize {
        choose(candidates, self.validation.metrics[0], Rule::Best).unwrap_or_default()
    }

    fn leader(&self) -> &Settings {
        &self.tried[self.best_of(&self.tried)].settings
    }

    /// The best of those tried that pass the test.
    fn leader_where(&self, test: &dyn Fn(&Settings) -> bool) -> Option<Settings> {
        let mut passing: Vec<Candidate> = self.tried.iter().filter(|tried| test(&tried.settings)).cloned().collect();
        (!passing.is_empty()).then(|| passing.swap_remove(self.best_of(&passing)).settings)
    }
}

/// Each K and voting of `votes`, under each geometry.
fn under(geometries: &[Geometry], votes: &[Settings]) -> Vec<Settings> {
    let mut all: Vec<Settings> = Vec::new();
    for geometry in geometries {
        for vote in votes {
            let settings = Settings { geometry: geometry.clone(), ..vote.clone() };
            if !all.contains(&settings) {
                all.push(settings);
            }
        }
    }
    all
}

/// The values that the grid lists, or else ours.
fn listed_or<T: Clone>(listed: &[T], ours: &[T]) -> Vec<T> {
    if listed.is_empty() { ours } else { listed }.to_vec()
}
