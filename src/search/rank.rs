//! Turns a shortlist into neighbours: measures it exactly, sorts it, and cuts it after the K-th's ties.

use super::{
    Depth, Near, Points, Rulers, Seats, TIE, View,
    measure::measure,
    simd::{Kernel, Lanes, WIDEST},
};

/// Lists up to this long are sorted by counting, in vectors and without a branch.
const COUNTED: usize = 256;

/// One thread's working memory.
#[derive(Debug, Default)]
pub(super) struct Ranker {
    ruler_room: Vec<f64>,
    numbers: Vec<f64>,
    ids: Vec<u32>,
    counts: Vec<u32>,
    distances: Vec<f64>,
    keys: Vec<i32>,
    ranks: Vec<i32>,
    long_keys: Vec<u64>,
    sorted: Vec<Near>,
    /// How many of `sorted` are the answer.
    length: usize,
}

impl Ranker {
    /// The result of the last ranking.
    pub fn neighbors(&self) -> &[Near] {
        &self.sorted[..self.length]
    }
}

pub(super) struct Ranking<'a> {
    pub ranker: &'a mut Ranker,
    pub points: &'a Points,
    pub seats: Option<&'a Seats<'a>>,
    pub view: View,
    pub rulers: &'a Rulers,
    pub queries: &'a Points,
    pub query: u32,
    pub shortlist: &'a [u32],
    pub depth: Depth,
}

impl Kernel for Ranking<'_> {
    /// The neighbours are right if no point off the list is within this distance. Infinite if the list
    /// ran out, so that they are right only if it held every point.
    type Output = f64;

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) -> f64 {
        let Self { ranker, points, shortlist, .. } = self;
        let room = shortlist.len() + 4;
        if ranker.ids.len() < room {
            ranker.ids.resize(room, 0);
            ranker.counts.resize(room, 0);
            ranker.distances.resize(room, 0.0);
            ranker.sorted.resize(room, Near::default());
        }
        let count = match self.seats {
            Some(seats) => seats.keep_visible(self.view, shortlist, &mut ranker.ids, &mut ranker.counts),
            None => {
                ranker.ids[..shortlist.len()].copy_from_slice(shortlist);
                ranker.counts.iter_mut().zip(shortlist).for_each(|(to, &id)| *to = points.members(id).len() as u32);
                shortlist.len()
            }
        };
        ranker.ids[count..count + 3].fill(0);
        let view = self.seats.map_or(0, |seats| self.view.number(seats.folds));
        let ruler = self.rulers.of_view(view, self.queries, self.query, &mut ranker.ruler_room);
        ranker.numbers.resize(ruler.fills.len(), 0.0);
        let query = ruler.locate(self.queries, self.query, &mut ranker.numbers);
        let padded = count.next_multiple_of(4);
        measure(lanes.quads(), ruler, query, points, &ranker.ids[..padded], &mut ranker.distances[..padded]);
        let count = if count > 2 * self.depth.k + 32 { ranker.drop_the_far(count, self.depth) } else { count };
        if count <= COUNTED {
            ranker.sort_by_counting(lanes, points, count);
        } else {
            ranker.sort_long(points, count);
        }
        ranker.cut(count, self.depth)
    }
}

/// By distance, and then by first row.
#[inline(always)]
fn order(points: &Points, near: &Near) -> u128 {
    u128::from(near.distance.to_bits()) << 64 | u128::from(points.first_row(near.point))
}

impl Ranker {
    #[inline(always)]
    fn near(&self, i: usize) -> Near {
        Near { distance: self.distances[i], point: self.ids[i], rows: self.counts[i] }
    }

    /// Every point has at least one row, so the K-th point's ties and the next point are all that can count.
    #[inline(never)]
    fn drop_the_far(&mut self, count: usize, depth: Depth) -> usize {
        let distances = &self.distances[..count];
        // Distances are not negative, so their bits are in the same order.
        let (mut nearest, mut cutoff) = (Vec::with_capacity(2 * depth.k), u64::MAX);
        for bits in distances.iter().map(|distance| distance.to_bits()) {
            if bits < cutoff {
                nearest.push(bits);
                if nearest.len() == 2 * depth.k {
                    cutoff = *nearest.select_nth_unstable(depth.k - 1).1;
                    nearest.truncate(depth.k);
                }
            }
        }
        let mut limit = f64::from_bits(*nearest.select_nth_unstable(depth.k - 1).1) * (1.0 + 2.0 * TIE);
        if depth.and_next {
            limit = distances.iter().copied().filter(|&distance| distance > limit).fold(f64::INFINITY, f64::min);
        }
        let mut kept = 0;
        for i in 0..count {
            if self.distances[i] <= limit {
                (self.distances[kept], self.ids[kept], self.counts[kept]) =
                    (self.distances[i], self.ids[i], self.counts[i]);
                kept += 1;
            }
        }
        kept
    }

    /// Ranks by the leading bits of each distance, then mends the few places where those were not enough.
    #[inline(always)]
    fn sort_by_counting<L: Lanes>(&mut self, lanes: L, points: &Points, count: usize) {
        let room = COUNTED + 4 * WIDEST;
        self.keys.resize(room, 0);
        self.ranks.resize(room, 0);
        for (i, (key, &distance)) in self.keys.iter_mut().zip(&self.distances[..count]).enumerate() {
            *key = (distance as f32).to_bits() as i32 & !(COUNTED as i32 - 1) | i as i32;
        }
        for first in (0..count).step_by(4 * L::WIDTH) {
            let (mut own, mut below) = ([lanes.splat_int(0); 4], [lanes.splat_int(0); 4]);
            for (v, own) in own.iter_mut().enumerate() {
                *own = lanes.load_int(&self.keys[first + v * L::WIDTH..]);
            }
            for &other in &self.keys[..count] {
                for v in 0..4 {
                    below[v] = lanes.count_below(below[v], lanes.splat_int(other), own[v]);
                }
            }
            for (v, &below) in below.iter().enumerate() {
                lanes.store_int(below, &mut self.ranks[first + v * L::WIDTH..]);
            }
        }
        let entries = self.distances[..count].iter().zip(&self.ids).zip(&self.counts);
        for (((&distance, &point), &rows), &rank) in entries.zip(&self.ranks) {
            self.sorted[rank as usize] = Near { distance, point, rows };
        }
        let sorted = &mut self.sorted[..count];
        for i in 1..count {
            if sorted[i].distance <= sorted[i - 1].distance {
                let (near, mut at) = (sorted[i], i);
                let place = order(points, &near);
                while at > 0 && place < order(points, &sorted[at - 1]) {
                    sorted[at] = sorted[at - 1];
                    at -= 1;
                }
                sorted[at] = near;
            }
        }
    }

    /// Likewise by the leading bits, as single words sort much faster than whole entries.
    #[inline(never)]
    fn sort_long(&mut self, points: &Points, count: usize) {
        let places = count.next_power_of_two() as u64 - 1;
        let leading = |distance: f64| distance.to_bits() & !places;
        self.long_keys.clear();
        self.long_keys.extend(self.distances[..count].iter().zip(0..).map(|(&distance, i)| leading(distance) | i));
        self.long_keys.sort_unstable();
        for rank in 0..count {
            self.sorted[rank] = self.near((self.long_keys[rank] & places) as usize);
        }
        let alike = self.sorted[..count].chunk_by_mut(|a, b| leading(a.distance) == leading(b.distance));
        alike.filter(|run| run.len() > 1).for_each(|run| run.sort_unstable_by_key(|near| order(points, near)));
    }

    #[inline(always)]
    fn cut(&mut self, count: usize, depth: Depth) -> f64 {
        let (sorted, mut rows, mut end) = (&self.sorted[..count], 0, 0);
        while end < count && rows < depth.k {
            rows += sorted[end].rows as usize;
            end += 1;
        }
        self.length = count;
        if rows < depth.k {
            return f64::INFINITY;
        }
        let kth = sorted[end - 1].distance;
        end += sorted[end..].iter().take_while(|near| near.distance - kth <= TIE * kth).count();
        if !depth.and_next {
            self.length = end;
            return kth * (1.0 + 2.0 * TIE);
        }
        self.length = count.min(end + 1);
        sorted.get(end).map_or(f64::INFINITY, |next| next.distance)
    }
}
