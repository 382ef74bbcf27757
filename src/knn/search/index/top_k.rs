//! A top-k buffer: keeps each query's nearest points while an index offers them.
//!
//! There is no heap. Whatever is below a query's cut-off is appended, and now and then the cut-off is
//! lowered. The one promise is that every point offered with a key below the final cut-off is kept.

use crate::knn::search::simd::{InstructionSet, Lanes, SimdTask, WIDEST};

#[derive(Debug)]
pub(super) struct TopK {
    /// How many points each query wants.
    wanted: usize,
    /// With more than this many, it is time to prune.
    capacity: usize,
    /// Where each query's keys and slots begin.
    starts: Vec<usize>,
    keys: Vec<f32>,
    slots: Vec<i32>,
    lengths: Vec<usize>,
    pub cutoffs: Vec<f32>,
}

impl TopK {
    /// `burst` is the most that is appended between two looks at [`TopK::is_full`].
    pub fn new(queries: usize, wanted: usize, burst: usize) -> Self {
        let capacity = wanted + wanted / 2 + 8;
        Self { capacity, ..Self::with_sizes(std::iter::repeat_n(capacity + burst, queries), wanted) }
    }

    /// Buffers that were offered these queries, keys and slots, all of which are below their query's cut-off.
    pub fn from_candidates(
        cutoffs: &[f32],
        wanted: usize,
        candidates: impl ExactSizeIterator<Item = (usize, f32, i32)> + Clone,
    ) -> Self {
        // Counting first, and placing afterwards, keeps each store's address from waiting on the last.
        let mut lengths = vec![0; cutoffs.len()];
        let next_place = |(query, ..): (usize, f32, i32)| {
            lengths[query] += 1;
            lengths[query] as u32 - 1
        };
        let places: Vec<u32> = candidates.clone().map(next_place).collect();
        let mut top_k = Self::with_sizes(lengths.iter().copied(), wanted);
        let starts = &top_k.starts[..];
        let keys = &mut top_k.keys[..];
        let slots = &mut top_k.slots[..];
        for ((query, key, slot), place) in candidates.zip(places) {
            let at = starts[query] + place as usize;
            keys[at] = key;
            slots[at] = slot;
        }
        top_k.cutoffs[..cutoffs.len()].copy_from_slice(cutoffs);
        Self { lengths, ..top_k }
    }

    /// Copies of some queries' buffers, each given with the buffers that it is among.
    pub fn gathered<'a>(queries: impl Iterator<Item = (&'a Self, usize)> + Clone) -> Self {
        let mut all = Self::with_sizes(queries.clone().map(|(from, query)| from.lengths[query]), 0);
        for (i, (from, query)) in queries.enumerate() {
            let (keys, slots) = from.kept(query);
            all.keys[all.starts[i]..][..keys.len()].copy_from_slice(keys);
            all.slots[all.starts[i]..][..keys.len()].copy_from_slice(slots);
            all.lengths[i] = keys.len();
            all.cutoffs[i] = from.cutoffs[query];
        }
        all
    }

    fn with_sizes(sizes: impl Iterator<Item = usize>, wanted: usize) -> Self {
        let mut end = 0;
        // Whole vectors are read and written past the end of a list.
        let starts: Vec<usize> = sizes
            .map(|size| {
                let next = end + size + WIDEST;
                std::mem::replace(&mut end, next)
            })
            .collect();
        Self {
            wanted,
            capacity: usize::MAX,
            keys: vec![0.0; end],
            slots: vec![0; end],
            lengths: vec![0; starts.len()],
            cutoffs: vec![f32::INFINITY; starts.len().next_multiple_of(2 * WIDEST)],
            starts,
        }
    }

    /// The keys and slots that a query holds.
    pub fn kept(&self, query: usize) -> (&[f32], &[i32]) {
        let start = self.starts[query];
        let length = self.lengths[query];
        (&self.keys[start..][..length], &self.slots[start..][..length])
    }

    /// Space to append to, and the length to raise by as many as were appended.
    #[inline(always)]
    pub fn tail(&mut self, query: usize, size: usize) -> (&mut [f32], &mut [i32], &mut usize) {
        let length = &mut self.lengths[query];
        let end = self.starts[query] + *length;
        (&mut self.keys[end..end + size], &mut self.slots[end..end + size], length)
    }

    #[inline(always)]
    pub fn is_full(&self, query: usize) -> bool {
        self.lengths[query] > self.capacity
    }

    /// Lowers the cut-off until few more than the wanted points remain.
    #[inline(always)]
    pub fn prune<L: Lanes>(&mut self, lanes: L, query: usize) {
        self.prune_to(lanes, query, self.wanted + self.wanted / 8 + 2);
    }

    /// Prunes for the last time, and closely, since each point that stays is measured exactly.
    pub fn finish(&mut self, simd: InstructionSet) {
        struct Finish<'a>(&'a mut TopK);
        impl SimdTask for Finish<'_> {
            type Output = ();

            #[inline(always)]
            fn run<L: Lanes>(self, lanes: L) {
                let most = self.0.wanted + self.0.wanted / 16 + 2;
                for query in 0..self.0.lengths.len() {
                    if self.0.lengths[query] > most {
                        self.0.prune_to(lanes, query, most);
                    }
                }
            }
        }
        simd.run(Finish(self));
    }

    #[inline(always)]
    fn prune_to<L: Lanes>(&mut self, lanes: L, query: usize, most: usize) {
        let start = self.starts[query];
        let length = self.lengths[query];
        let padded = length.next_multiple_of(L::WIDTH);
        let keys = &mut self.keys[start..][..length + L::WIDTH];
        let slots = &mut self.slots[start..][..length + L::WIDTH];
        keys[length..].fill(f32::INFINITY);
        let cutoff = match find_cutoff(lanes, &keys[..padded], length, self.cutoffs[query], self.wanted, most) {
            Some(cutoff) => cutoff,
            None => cut_between_ties(&keys[..length], self.cutoffs[query], self.wanted),
        };
        let mut kept = 0;
        for from in (0..padded).step_by(L::WIDTH) {
            let key = lanes.load(&keys[from..]);
            let slot = lanes.load_int(&slots[from..]);
            let mask = lanes.below(key, lanes.splat(cutoff));
            lanes.pack(mask, key, slot, &mut keys[kept..], &mut slots[kept..]);
            kept += mask.count_ones() as usize;
        }
        self.lengths[query] = kept;
        self.cutoffs[query] = cutoff;
    }
}

/// Looks for a cut-off that leaves from `least` to `most` keys, by interpolating between counts.
#[inline(always)]
fn find_cutoff<L: Lanes>(lanes: L, keys: &[f32], length: usize, cutoff: f32, least: usize, most: usize) -> Option<f32> {
    let top = if cutoff.is_finite() { cutoff } else { largest(&keys[..length]) };
    let aim = (least + most) as f32 / 2.0;
    let (mut low, mut high) = ((0.0, 0.0), (top, length as f32));
    // Counts grow faster than keys, so the first guess lies above the straight line.
    let mut guess = top * (aim / length as f32).sqrt();
    for tries in 0..12 {
        let mut count = 0;
        for vector in keys.chunks_exact(L::WIDTH) {
            count += lanes.below(lanes.load(vector), lanes.splat(guess)).count_ones() as usize;
        }
        if (least..=most).contains(&count) {
            return Some(guess);
        }
        let side = if count < least { &mut low } else { &mut high };
        *side = (guess, count as f32);
        let mut share = (aim - low.1) / (high.1 - low.1);
        if low.0 == 0.0 {
            share = share.sqrt();
        }
        // Where interpolating has not helped, a few keys lie far beyond the rest.
        guess = low.0 + (high.0 - low.0) * if tries < 3 { share.clamp(0.1, 0.95) } else { share.clamp(0.25, 0.6) };
    }
    None
}

#[inline(always)]
fn largest(keys: &[f32]) -> f32 {
    // Keys are not negative, so their bits are in the same order, and compare in vectors.
    f32::from_bits(keys.iter().map(|key| key.to_bits() as i32).max().unwrap_or(0) as u32)
}

/// Cuts just after the ties of the last wanted key, or before them if they are too many to keep.
#[inline(never)]
fn cut_between_ties(keys: &[f32], cutoff: f32, wanted: usize) -> f32 {
    let mut bits: Vec<u32> = keys.iter().map(|key| key.to_bits()).collect();
    let (_, &mut last, later) = bits.select_nth_unstable(wanted - 1);
    let last = f32::from_bits(last);
    let tied = (last * 1.0001).to_bits();
    if later.iter().filter(|&&key| key <= tied).count() > wanted / 4 + 4 {
        return last;
    }
    later.iter().copied().filter(|&key| key > tied).min().map_or(cutoff, f32::from_bits)
}
