//! For few columns: a k-d tree in 32-bit floats, with wide leaves that are stored by column.

mod build;
mod traverse;

use rayon::prelude::*;

use super::{
    order::LEAF,
    shortlist::{Each, LowerBound, ShortlistRequest, Shortlists},
    top_k::TopK,
};
use crate::search::simd::InstructionSet;
use build::ROWS_PER_TASK;
pub(super) use build::Tree;
use traverse::{GROUP, Traversal};

/// Queries are searched together if their leaves are among the same few.
const LEAVES_PER_GROUP: u32 = (GROUP / LEAF) as u32;

impl Tree {
    /// Returns how many leaves the queries read in all.
    pub(in crate::search::index) fn shortlist(
        &self,
        simd: InstructionSet,
        request: &ShortlistRequest,
        each: Each,
    ) -> usize {
        if request.are_the_points {
            return self.search_own_leaves(simd, request, each);
        }
        let width = self.embedding.width();
        let (cells, rounding_errors) = self.embedding.place(request.queries, request.ids);
        if let [_] = request.ids {
            return self.search_group(simd, request, each, request.ids, &cells, &rounding_errors);
        }
        let homes = cells.par_chunks_exact(width).enumerate().with_min_len(ROWS_PER_TASK);
        let mut homes: Vec<u64> = homes.map(|(i, row)| u64::from(self.home_leaf(row)) << 32 | i as u64).collect();
        homes.par_sort_unstable();
        let area = |home: &u64| (home >> 32) as u32 / LEAVES_PER_GROUP;
        let groups: Vec<&[u64]> =
            homes.chunk_by(|a, b| area(a) == area(b)).flat_map(|area| area.chunks(GROUP)).collect();
        let search_group = |group: &[u64]| {
            let members = || group.iter().map(|&home| home as u32 as usize);
            let rows: Vec<f32> = members().flat_map(|i| &cells[i * width..][..width]).copied().collect();
            let queries: Vec<u32> = members().map(|i| request.ids[i]).collect();
            self.search_group(
                simd,
                request,
                each,
                &queries,
                &rows,
                &members().map(|i| rounding_errors[i]).collect::<Vec<f64>>(),
            )
        };
        groups.into_par_iter().with_max_len(16).map(search_group).sum()
    }

    /// The points are already placed and in order.
    fn search_own_leaves(&self, simd: InstructionSet, request: &ShortlistRequest, each: Each) -> usize {
        let width = self.embedding.width();
        let search = |(i, queries): (usize, &[u32])| {
            let slots = i * GROUP..i * GROUP + queries.len();
            let mut rows = Vec::with_capacity(GROUP * width);
            for slot in slots.clone() {
                rows.extend(self.leaves[slot / LEAF * width..][..width].iter().map(|column| column[slot % LEAF]));
            }
            self.search_group(simd, request, each, queries, &rows, &self.rounding_errors[slots])
        };
        self.points.par_chunks(GROUP).enumerate().with_max_len(16).map(search).sum()
    }

    fn search_group(
        &self,
        simd: InstructionSet,
        request: &ShortlistRequest,
        each: Each,
        queries: &[u32],
        rows: &[f32],
        rounding_errors: &[f64],
    ) -> usize {
        let mut top_k = TopK::new(queries.len(), request.length.min(self.points.len()), LEAF);
        let leaves = simd.run(Traversal { tree: self, rows, top_k: &mut top_k });
        top_k.finish(simd);
        // Each difference, power and sum is rounded once; a power's roots and products a few times.
        let factor = 1.0 - (self.embedding.width() + 24) as f64 * f64::from(f32::EPSILON);
        let lower_bound =
            LowerBound { bound: &self.embedding.bound, factor, rounding_errors, queries: request.queries };
        each(&Shortlists { queries, points: &self.points, kept: Some((&top_k, lower_bound)) });
        (request.advance)(queries.len() as f64);
        leaves
    }
}
