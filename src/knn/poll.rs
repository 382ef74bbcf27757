//! Joins a search to the vote: each answer becomes predictions, which go to a sink.

use crate::{
    search::{Answer, Listener, Listeners, Points, Pool, Seats, View},
    settings::Voting,
    vote::{Detail, Election, Electorate, Outcome, Voter},
};

/// Takes predictions, on one thread and in no set order.
pub(crate) trait Sink: Send {
    /// The rows at these positions are equal, and in the same fold, so they have the same predictions.
    fn take(&mut self, view: View, positions: &[u32], outcome: &Outcome);

    /// A chance to ask the election about the same voters, just after [`Sink::take`].
    fn inquire(&mut self, _election: &mut Election, _gather: &dyn Fn(Detail, &mut Vec<Voter>)) {}
}

/// The predictions that are asked for, and the sinks that threads borrow to take them.
pub(crate) struct Polls<'a, S> {
    pub each: &'a [(usize, Voting)],
    with_shares: bool,
    new_sink: &'a (dyn Fn() -> S + Sync),
    booths: Pool<(Election, S)>,
}

impl<'a, S> Polls<'a, S> {
    pub fn new(each: &'a [(usize, Voting)], with_shares: bool, new_sink: &'a (dyn Fn() -> S + Sync)) -> Self {
        Self { each, with_shares, new_sink, booths: Pool::default() }
    }

    pub fn into_sinks(self) -> Vec<S> {
        self.booths.into_values().into_iter().map(|booth| booth.1).collect()
    }
}

/// Who votes in one search, and what its queries are called in the sink.
#[derive(Clone, Copy)]
pub(super) struct Constituency<'a> {
    pub points: &'a Points,
    pub electorate: &'a Electorate,
    pub seats: Option<&'a Seats<'a>>,
    /// If one fold is searched on its own: its view, and the position of each of its queries.
    pub fold: Option<(View, &'a [u32])>,
}

impl<S: Sink> Listeners for (Constituency<'_>, &Polls<'_, S>) {
    fn lend(&self, work: &mut dyn FnMut(&mut dyn Listener)) {
        let (constituency, polls) = *self;
        let classes = constituency.electorate.classes;
        let mut booth =
            polls.booths.take(|| (Election::new(polls.each, classes, polls.with_shares), (polls.new_sink)()));
        let (election, sink) = &mut *booth;
        work(&mut Booth { constituency, election, sink, positions: Vec::new() });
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
        let Constituency { points, electorate, seats, fold } = self.constituency;
        let seen = seats.map(|seats| (seats, answer.view));
        let gather = |detail, to: &mut Vec<Voter>| electorate.voters(points, seen, answer.neighbors, detail, to);
        let outcome = self.election.hold(&gather);
        match fold {
            None => self.sink.take(answer.view, answer.positions, outcome),
            Some((view, positions)) => {
                self.positions.clear();
                self.positions.extend(answer.positions.iter().map(|&query| positions[query as usize]));
                self.sink.take(view, &self.positions, outcome);
            }
        }
        self.sink.inquire(self.election, &gather);
    }
}
