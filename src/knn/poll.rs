//! Joins a search to the vote: each answer becomes predictions, which go to a sink.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::census::Census;
use crate::{
    basics::algebra::Matrix,
    search::{Answer, Listener, Listeners, Points, Pool, Rulers, Seats, View},
    settings::Voting,
    vote::{Context, Detail, Election, Electorate, Outcome, Voter},
};

/// Takes predictions, on one thread and in no set order.
pub(crate) trait Sink: Send {
    /// The rows at these positions are equal, and in the same fold, so they have the same predictions.
    /// `truth` is their target, if they share one and it is at hand; looking it up would miss the cache.
    fn take(&mut self, view: View, positions: &[u32], truth: Option<f64>, outcome: &Outcome);

    /// A chance to ask the election about the same voters, just after [`Sink::take`].
    fn inquire(&mut self, _election: &mut Election, _gather: &dyn Fn(Detail, &mut Vec<Voter>), _context: &Context) {}
}

/// The predictions that are asked for, and the sinks that threads borrow to take them.
pub(crate) struct Polls<'a, S> {
    pub each: &'a [(usize, Voting)],
    with_probabilities: bool,
    new_sink: &'a (dyn Fn() -> S + Sync),
    booths: Pool<(Election, S)>,
    spares: Option<&'a Spares>,
}

/// Idle elections that were all made for the same predictions. Making one costs as much as a search of a small model.
#[derive(Debug, Default)]
pub(super) struct Spares(Mutex<Vec<Election>>);

impl Spares {
    fn idle(&self) -> MutexGuard<'_, Vec<Election>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<'a, S> Polls<'a, S> {
    pub fn new(each: &'a [(usize, Voting)], with_probabilities: bool, new_sink: &'a (dyn Fn() -> S + Sync)) -> Self {
        Self { each, with_probabilities, new_sink, booths: Pool::default(), spares: None }
    }

    /// Takes its elections from `spares`, and leaves them there.
    pub(super) fn with_spares(self, spares: Option<&'a Spares>) -> Self {
        Self { spares, ..self }
    }

    pub fn into_sinks(self) -> Vec<S> {
        let close = |(election, sink)| {
            self.spares.inspect(|spares| spares.idle().push(election));
            sink
        };
        self.booths.into_values().into_iter().map(close).collect()
    }
}

/// Who votes in one search, and what its queries are called in the sink.
#[derive(Clone, Copy)]
pub(super) struct Constituency<'a> {
    pub points: &'a Points,
    pub queries: &'a Points,
    pub rulers: &'a Rulers,
    pub electorate: &'a Electorate,
    pub census: &'a Census,
    pub seats: Option<&'a Seats<'a>>,
    /// If one fold is searched on its own: its view, and the position of each of its queries.
    pub fold: Option<(View, &'a [u32])>,
}

impl<S: Sink> Listeners for (Constituency<'_>, &Polls<'_, S>) {
    fn lend(&self, work: &mut dyn FnMut(&mut dyn Listener)) {
        let (constituency, polls) = *self;
        let classes = constituency.electorate.classes;
        let dimensions = constituency.points.dimensions();
        let new_election = || Election::new(polls.each, classes, polls.with_probabilities, dimensions);
        let election = || polls.spares.and_then(|spares| spares.idle().pop()).unwrap_or_else(new_election);
        let mut booth = polls.booths.take(|| (election(), (polls.new_sink)()));
        let (election, sink) = &mut *booth;
        work(&mut Booth { constituency, election, sink, positions: Vec::new() });
    }
}

impl Constituency<'_> {
    /// The step from the answer's query to each of the voters that its neighbours gave.
    fn offsets(&self, answer: &Answer, detail: Detail, voters: &[Voter], to: &mut Matrix<f64>) {
        let (view, room) = (self.seats.map_or(0, |seats| answer.view.number(seats.folds)), &mut Vec::new());
        let ruler = self.rulers.of_view(view, self.queries, answer.query, room);
        (to.rows, to.columns) = (voters.len(), self.points.dimensions());
        to.cells.resize(to.rows * to.columns, 0.0);
        let mut numbers = vec![0.0; to.columns];
        let query = ruler.locate(self.queries, answer.query, &mut numbers);
        let mut voters = voters.iter().enumerate();
        for near in answer.neighbors {
            let mut left =
                if let Detail::Rows(most) = detail { most.min(near.rows as usize) } else { near.rows as usize };
            while left > 0
                && let Some((i, voter)) = voters.next()
            {
                ruler.offset(query, self.points, near.point, to.row_mut(i));
                left -= voter.rows as usize;
            }
        }
    }
}

struct Booth<'a> {
    constituency: Constituency<'a>,
    election: &'a mut Election,
    sink: &'a mut dyn Sink,
    positions: Vec<u32>,
}

impl Listener for Booth<'_> {
    fn hear(&mut self, answer: &Answer) {
        let constituency @ Constituency { points, electorate, census, seats, fold, .. } = self.constituency;
        let seen = seats.map(|seats| (seats, answer.view));
        let gather = |detail, to: &mut Vec<Voter>| electorate.voters(points, seen, answer.neighbors, detail, to);
        let context = Context {
            positive: electorate.positive,
            class_size: &|class| {
                census.class_size(electorate, seats.map(|seats| seats.folds), answer.view, class) as f64
            },
            offsets: &|detail, voters, to| constituency.offsets(answer, detail, voters, to),
        };
        let outcome = self.election.hold(&gather, &context);
        match fold {
            None => {
                let truth = seats.and_then(|_| electorate.agreed(answer.query));
                self.sink.take(answer.view, answer.positions, truth, outcome);
            }
            Some((view, positions)) => {
                self.positions.clear();
                self.positions.extend(answer.positions.iter().map(|&query| positions[query as usize]));
                self.sink.take(view, &self.positions, None, outcome);
            }
        }
        self.sink.inquire(self.election, &gather, &context);
    }
}
