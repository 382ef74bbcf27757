//! For few columns: a k-d tree in 32-bit floats, with wide leaves that are stored by column.

mod build;
mod traverse;

pub(super) use build::Tree;
use traverse::{GROUP, Traversal};

use super::{
    order::LEAF,
    shortlist::{Each, LowerBound, ShortlistRequest, Shortlists},
    top_k::TopK,
};
use crate::{basics::parallel, knn::search::simd::InstructionSet};

impl Tree {
    /// Returns how many leaves the queries read in all.
    pub(in crate::knn::search::index) fn shortlist(
        &self,
        simd: InstructionSet,
        request: &ShortlistRequest,
        each: Each,
    ) -> usize {
        if request.are_the_points {
            return self.search_own_leaves(simd, request, each);
        }
        let width = self.coordinate_map.width();
        let (cells, rounding_errors) = self.coordinate_map.place(request.queries, request.ids);
        if let [_] = request.ids {
            return self.search_group(simd, request, each, request.ids, &cells, &rounding_errors);
        }
        let homes = cells.chunks_exact(width).enumerate();
        let mut homes: Vec<u64> = homes.map(|(i, row)| u64::from(self.home_leaf(row)) << 32 | i as u64).collect();
        homes.sort_unstable();
        // Even far queries share much of their way down, and a leaf is then fetched once for all of them.
        let groups = homes.chunks(homes.len().div_ceil(2 * parallel::threads()).clamp(1, GROUP));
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
        parallel::map(groups, search_group).iter().sum()
    }

    /// The points are already placed and in order.
    fn search_own_leaves(&self, simd: InstructionSet, request: &ShortlistRequest, each: Each) -> usize {
        let width = self.coordinate_map.width();
        let search = |(i, queries): (usize, &[u32])| {
            let slots = i * GROUP..i * GROUP + queries.len();
            let mut rows = Vec::with_capacity(GROUP * width);
            for slot in slots.clone() {
                rows.extend(self.leaf(slot / LEAF).iter().map(|column| column[slot % LEAF]));
            }
            self.search_group(simd, request, each, queries, &rows, &self.rounding_errors[slots])
        };
        parallel::map_in_tasks(4, self.points.chunks(GROUP).enumerate(), search).iter().sum()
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
        let factor = 1.0 - (self.coordinate_map.width() + 24) as f64 * f64::from(f32::EPSILON);
        let lower_bound =
            LowerBound { bound: &self.coordinate_map.bound, factor, rounding_errors, queries: request.queries };
        each(&Shortlists { queries, points: &self.points, kept: Some((&top_k, lower_bound)) });
        (request.advance)(queries.len() as f64);
        leaves
    }
}
