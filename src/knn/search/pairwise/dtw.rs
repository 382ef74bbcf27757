//! Dynamic time warping: the least sum of squared differences along a path that all channels share.
//!
//! A series is one step's channels after another. Each cell of the recurrence waits for the one before, so one query
//! is warped against [`LANES`] series at once, several of its steps in each sweep.

use std::array::from_fn;

use super::{LANES, Lanes};
use crate::basics::algebra::{lane_fold, with_wide_vectors};

/// The query's steps in one sweep. Their cells stay in registers.
const STRIP: usize = 4;
const INFINITE: Lanes = [f64::INFINITY; LANES];

/// How series are warped.
#[derive(Debug, Clone, Copy)]
pub struct Warping {
    /// The values in each step.
    pub channels: usize,
    /// The Sakoe-Chiba band, as a fraction of the longer length.
    pub window: f64,
}

/// Lanes in memory, where they fill one cache line. Stores that straddle two take longer.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
struct Aligned(Lanes);

/// Working memory.
#[derive(Debug, Default)]
pub struct Buffers {
    /// The other series, value by value.
    others: Vec<Aligned>,
    /// For each diagonal: 0 within a lane's band, and else infinity.
    barriers: Vec<Aligned>,
    /// The cells of the last step that was swept, after one for the start.
    above: Vec<Aligned>,
}

/// The least and the largest of the query's values that each value of another series can be matched with.
#[derive(Debug)]
pub struct Envelope {
    lower: Vec<f64>,
    upper: Vec<f64>,
}

impl Warping {
    /// How far the other series' step may be behind the query's, and ahead of it.
    fn band(self, query_steps: usize, other_steps: usize) -> [usize; 2] {
        // 0.07 times 100 is a little over 7.
        let steps = (self.window * query_steps.max(other_steps) as f64 - 1e-9).ceil() as usize;
        [steps + query_steps.saturating_sub(other_steps), steps + other_steps.saturating_sub(query_steps)]
    }

    /// The sums between the query and up to [`LANES`] others, and whether they are exact. Once each is known to exceed
    /// its cutoff, the work is abandoned and they are only lower bounds.
    pub fn sums(self, query: &[f64], others: &[&[f64]], cutoffs: Lanes, buffers: &mut Buffers) -> (Lanes, bool) {
        let channels = self.channels;
        let query_steps = query.len() / channels;
        let others: [&[f64]; LANES] = from_fn(|lane| others[lane.min(others.len() - 1)]);
        let steps = others.map(|other| other.len() / channels);
        let longest = steps.into_iter().max().unwrap_or(0);
        let bands = steps.map(|other_steps| self.band(query_steps, other_steps));
        let widest = [0, 1].map(|side| bands.iter().map(|band| band[side]).max().unwrap_or(0));

        buffers.others.resize(longest * channels, Aligned::default());
        for (lane, other) in others.iter().enumerate() {
            buffers.others.iter_mut().zip(*other).for_each(|(to, &value)| to.0[lane] = value);
        }
        let main_diagonal = widest[0] + STRIP;
        let barrier = |diagonal: usize| {
            let is_within =
                |[behind, ahead]: [usize; 2]| (main_diagonal - behind..=main_diagonal + ahead).contains(&diagonal);
            Aligned(bands.map(|band| if is_within(band) { 0.0 } else { f64::INFINITY }))
        };
        buffers.barriers.clear();
        buffers.barriers.extend((0..=main_diagonal + widest[1] + STRIP).map(barrier));
        buffers.above.clear();
        buffers.above.resize(longest + 1, Aligned(INFINITE));
        buffers.above[0] = Aligned::default();

        let abandoned = with_wide_vectors(
            #[inline(always)]
            || match channels {
                1 => buffers.sweep_all(query, 1, widest, cutoffs),
                _ => buffers.sweep_all(query, channels, widest, cutoffs),
            },
        );
        abandoned.map_or_else(|| (from_fn(|lane| buffers.above[steps[lane]].0[lane]), true), |bounds| (bounds, false))
    }

    /// The query's envelope, for other series whose steps number from `shortest` to `longest`.
    pub fn envelope(self, query: &[f64], [shortest, longest]: [usize; 2]) -> Envelope {
        let steps = query.len() / self.channels;
        let [of_shortest, of_longest] = [shortest, longest].map(|other_steps| self.band(steps, other_steps));
        let later = of_shortest[0].max(of_longest[0]);
        let earlier = of_longest[1];
        let extreme = |pick: fn(f64, f64) -> f64, neutral: f64| {
            let mut values = query.to_vec();
            values.resize(steps.max(longest) * self.channels, neutral);
            for reach in [later, earlier] {
                self.spread(&mut values, reach, pick);
                values.reverse();
            }
            values
        };
        Envelope { lower: extreme(f64::min, f64::INFINITY), upper: extreme(f64::max, f64::NEG_INFINITY) }
    }

    /// Replaces each step by the extreme of it and so many later ones. The reach doubles with each pass.
    #[inline(always)]
    fn spread(self, values: &mut [f64], reach: usize, pick: fn(f64, f64) -> f64) {
        let mut reached = 0;
        while reached < reach {
            let steps = (reached + 1).min(reach - reached);
            for i in steps * self.channels..values.len() {
                values[i - steps * self.channels] = pick(values[i - steps * self.channels], values[i]);
            }
            reached += steps;
        }
    }
}

impl Envelope {
    /// A lower bound of the sum between the query and another series (Keogh and Ratanamahatana 2005).
    #[inline(always)]
    pub fn lower_bound(&self, other: &[f64]) -> f64 {
        let beyond = |difference: f64| if difference > 0.0 { difference * difference } else { 0.0 };
        let above = lane_fold(other, &self.upper[..other.len()], 0.0, |x, upper| beyond(x - upper), |a, b| a + b);
        let below = lane_fold(other, &self.lower[..other.len()], 0.0, |x, lower| beyond(lower - x), |a, b| a + b);
        // The recurrence adds in another order.
        (above + below) * (1.0 - 1e-10)
    }
}

#[inline(always)]
fn least(a: Lanes, b: Lanes) -> Lanes {
    from_fn(|lane| if a[lane] < b[lane] { a[lane] } else { b[lane] })
}

impl Buffers {
    /// Fills in the cells up to the query's last step, or else gives the bounds at which it stopped.
    #[inline(always)]
    fn sweep_all(&mut self, query: &[f64], channels: usize, band: [usize; 2], cutoffs: Lanes) -> Option<Lanes> {
        let steps = query.len() / channels;
        let in_strips = steps - steps % STRIP;
        for first in (0..in_strips).step_by(STRIP) {
            let bounds = self.sweep::<STRIP>(query, first, channels, band);
            if (0..LANES).fold(true, |all, lane| all & (bounds[lane] > cutoffs[lane])) {
                return Some(bounds);
            }
        }
        for first in in_strips..steps {
            self.sweep::<1>(query, first, channels, band);
        }
        None
    }

    /// Advances by so many of the query's steps, from the `first`. Gives the least cell of the last of them.
    #[inline(always)]
    fn sweep<const STEPS: usize>(&mut self, query: &[f64], first: usize, channels: usize, band: [usize; 2]) -> Lanes {
        let start = first.saturating_sub(band[0]);
        let end = (first + STEPS + band[1]).min(self.above.len() - 1);
        let query = &query[first * channels..][..STEPS * channels];
        let barriers = self.barriers[band[0] + STRIP + start - first - (STEPS - 1)..].windows(STEPS);
        let others = self.others[start * channels..].chunks_exact(channels);
        let mut corner = std::mem::replace(&mut self.above[start].0, INFINITE);
        let mut left = [INFINITE; STEPS];
        let mut bounds = INFINITE;
        for ((Aligned(above), other), barriers) in self.above[start + 1..=end].iter_mut().zip(others).zip(barriers) {
            let mut cell = *above;
            let mut diagonal = std::mem::replace(&mut corner, cell);
            for step in 0..STEPS {
                let mut cost = barriers[STEPS - 1 - step].0;
                for (channel, Aligned(other)) in other.iter().enumerate() {
                    let own = query[step * channels + channel];
                    cost = from_fn(|lane| cost[lane] + (own - other[lane]) * (own - other[lane]));
                }
                let before = least(least(diagonal, left[step]), cell);
                cell = from_fn(|lane| before[lane] + cost[lane]);
                diagonal = std::mem::replace(&mut left[step], cell);
            }
            *above = cell;
            bounds = least(bounds, cell);
        }
        bounds
    }
}
