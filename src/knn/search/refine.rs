//! Turns a shortlist into neighbours: measures it exactly, sorts it, and cuts it after the K-th's ties.

use super::{
    distance::FoldDistances,
    measure::measure,
    points::Points,
    simd::{Lanes, SimdTask, WIDEST},
};
use crate::knn::neighbors::{Fold, FoldMask, Neighbor, Request, TIE, UniqueRows};

/// Lists up to this long are sorted by counting, in vectors and without a branch.
const COUNTED: usize = 256;

/// One thread's working memory.
#[derive(Debug, Default)]
pub(super) struct Refiner {
    distance_buffer: Vec<f64>,
    numbers: Vec<f64>,
    list: List,
    /// Those of the neighbours, if the request wants them.
    pub offsets: Vec<f64>,
}

/// The points of a shortlist that a fold trains on, and the memory in which they are sorted.
#[derive(Debug, Default)]
struct List {
    ids: Vec<u32>,
    counts: Vec<u32>,
    distances: Vec<f64>,
    keys: Vec<i32>,
    ranks: Vec<i32>,
    long_keys: Vec<u64>,
    /// By tie group, the rows that are on the list as points. All 0 between uses.
    listed: Vec<u32>,
    sorted: Vec<Neighbor>,
    /// How many of `sorted` are the answer.
    length: usize,
}

impl Refiner {
    /// The result of the last refinement.
    pub fn neighbors(&self) -> &[Neighbor] {
        &self.list.sorted[..self.list.length]
    }
}

pub(super) struct Refinement<'a> {
    pub refiner: &'a mut Refiner,
    pub points: &'a Points,
    pub mask: Option<&'a FoldMask<'a>>,
    pub fold: Fold,
    pub distances: &'a FoldDistances,
    pub queries: &'a Points,
    pub query: u32,
    pub shortlist: &'a [u32],
    pub request: Request,
}

impl SimdTask for Refinement<'_> {
    /// The neighbours are right if no point off the list is within this distance. Infinite if the list
    /// ran out, so that they are right only if it held every point.
    type Output = f64;

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) -> f64 {
        let Self { refiner: Refiner { distance_buffer, numbers, list, offsets }, points, shortlist, request, .. } =
            self;
        let unique = &**points.unique();
        let size = shortlist.len() + 4;
        if list.ids.len() < size {
            list.ids.resize(size, 0);
            list.counts.resize(size, 0);
            list.distances.resize(size, 0.0);
            list.sorted.resize(size, Neighbor::default());
        }
        let count = match self.mask {
            Some(mask) => mask.filter(self.fold, shortlist, &mut list.ids, &mut list.counts),
            None => {
                list.ids[..shortlist.len()].copy_from_slice(shortlist);
                list.counts.iter_mut().zip(shortlist).for_each(|(to, &id)| *to = unique.positions(id).len() as u32);
                shortlist.len()
            }
        };
        let count = if unique.has_tie_groups() { list.subtract_from_groups(unique, count) } else { count };
        list.ids[count..count + 3].fill(0);
        let fold = self.mask.map_or(0, |mask| self.fold.number(mask.folds));
        let scaled = self.distances.of_fold(fold, self.queries, self.query, distance_buffer);
        numbers.resize(scaled.fills.len(), 0.0);
        let query = scaled.scale_row(self.queries, self.query, numbers);
        let padded = count.next_multiple_of(4);
        measure(lanes.blocks(), scaled, query, points, &list.ids[..padded], &mut list.distances[..padded]);
        let count = if count > 3 * request.k + 32 { list.drop_distant(count, request) } else { count };
        if count <= COUNTED {
            list.sort_by_counting(lanes, unique, count);
        } else {
            list.sort_long(unique, count);
        }
        let radius;
        (list.length, radius) = request.cut(&list.sorted[..count]);

        offsets.resize(if request.with_offsets { list.length * points.dimensions() } else { 0 }, 0.0);
        for (to, neighbor) in offsets.chunks_exact_mut(points.dimensions().max(1)).zip(&list.sorted) {
            scaled.offset(query, points, neighbor.point, to);
        }
        radius
    }
}

/// By distance, then points before tie groups, and then by first row.
#[inline(always)]
fn order(unique: &UniqueRows, neighbor: &Neighbor) -> u128 {
    let is_group = u64::from(neighbor.point as usize >= unique.count());
    u128::from(neighbor.distance.to_bits()) << 64
        | u128::from(is_group << 32 | u64::from(unique.first_row(neighbor.point)))
}

impl List {
    #[inline(always)]
    fn neighbor(&self, i: usize) -> Neighbor {
        Neighbor { distance: self.distances[i], point: self.ids[i], rows: self.counts[i] }
    }

    /// Takes each point's rows from its tie group's, and drops the groups that have none left.
    #[inline(never)]
    fn subtract_from_groups(&mut self, unique: &UniqueRows, count: usize) -> usize {
        self.listed.resize(unique.count_with_groups(), 0);
        let of_each: Vec<_> = self.ids[..count].iter().map(|&id| unique.tie_group(id)).collect();
        let mut kept = 0;
        for (group, rows) in of_each.iter().zip(&self.counts) {
            group.iter().for_each(|&group| self.listed[group as usize] += rows);
        }
        for i in 0..count {
            self.counts[kept] = self.counts[i] - self.listed[self.ids[i] as usize];
            self.ids[kept] = self.ids[i];
            kept += usize::from(self.counts[kept] > 0);
        }
        of_each.into_iter().flatten().for_each(|group| self.listed[group as usize] = 0);
        kept
    }

    /// Every point has at least one row, so the K-th point's ties and the next point are all that can count.
    #[inline(never)]
    fn drop_distant(&mut self, count: usize, request: Request) -> usize {
        let distances = &self.distances[..count];
        // Distances are not negative, so their bits are in the same order.
        let mut nearest = Vec::with_capacity(2 * request.k);
        let mut cutoff = u64::MAX;
        for bits in distances.iter().map(|distance| distance.to_bits()) {
            if bits < cutoff {
                nearest.push(bits);
                if nearest.len() == 2 * request.k {
                    cutoff = *nearest.select_nth_unstable(request.k - 1).1;
                    nearest.truncate(request.k);
                }
            }
        }
        let mut limit = f64::from_bits(*nearest.select_nth_unstable(request.k - 1).1) * (1.0 + 2.0 * TIE);
        if request.and_next {
            limit = distances.iter().copied().filter(|&distance| distance > limit).fold(f64::INFINITY, f64::min);
        }
        let mut kept = 0;
        for i in 0..count {
            if self.distances[i] <= limit {
                self.distances[kept] = self.distances[i];
                self.ids[kept] = self.ids[i];
                self.counts[kept] = self.counts[i];
                kept += 1;
            }
        }
        kept
    }

    /// Ranks by the leading bits of each distance, then fixes the few places where those were not enough.
    #[inline(always)]
    fn sort_by_counting<L: Lanes>(&mut self, lanes: L, unique: &UniqueRows, count: usize) {
        let size = COUNTED + 4 * WIDEST;
        self.keys.resize(size, 0);
        self.ranks.resize(size, 0);
        for (i, (key, &distance)) in self.keys.iter_mut().zip(&self.distances[..count]).enumerate() {
            *key = (distance as f32).to_bits() as i32 & !(COUNTED as i32 - 1) | i as i32;
        }
        for first in (0..count).step_by(4 * L::WIDTH) {
            let mut own = [lanes.splat_int(0); 4];
            let mut below = [lanes.splat_int(0); 4];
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
            self.sorted[rank as usize] = Neighbor { distance, point, rows };
        }
        let sorted = &mut self.sorted[..count];
        for i in 1..count {
            if sorted[i].distance <= sorted[i - 1].distance {
                let neighbor = sorted[i];
                let mut at = i;
                let place = order(unique, &neighbor);
                while at > 0 && place < order(unique, &sorted[at - 1]) {
                    sorted[at] = sorted[at - 1];
                    at -= 1;
                }
                sorted[at] = neighbor;
            }
        }
    }

    /// Likewise by the leading bits, as single words sort much faster than whole entries.
    #[inline(never)]
    fn sort_long(&mut self, unique: &UniqueRows, count: usize) {
        let places = count.next_power_of_two() as u64 - 1;
        let leading = |distance: f64| distance.to_bits() & !places;
        self.long_keys.clear();
        self.long_keys.extend(self.distances[..count].iter().zip(0..).map(|(&distance, i)| leading(distance) | i));
        self.long_keys.sort_unstable();
        for rank in 0..count {
            self.sorted[rank] = self.neighbor((self.long_keys[rank] & places) as usize);
        }
        let alike = self.sorted[..count].chunk_by_mut(|a, b| leading(a.distance) == leading(b.distance));
        alike.filter(|run| run.len() > 1).for_each(|run| run.sort_unstable_by_key(|neighbor| order(unique, neighbor)));
    }
}
