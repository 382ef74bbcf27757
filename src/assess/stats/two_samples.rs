//! Tests of whether two samples come from one distribution. `sizes` are the independent cases in each.

use std::cmp::Reverse;

use statrs::distribution::{ChiSquared, ContinuousCDF, DiscreteCDF, Hypergeometric};

/// The cases that a bin of the G-test is expected to hold in the smaller sample.
const FEWEST_EXPECTED: f64 = 5.0;

/// How far apart two samples are, from 0 to 1, and how often chance alone puts them so far apart.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Difference {
    pub statistic: f64,
    pub p_value: f64,
}

/// The Kolmogorov-Smirnov test of ascending values, with Stephens's correction for small samples.
pub fn kolmogorov_smirnov([a, b]: [&[f64]; 2], sizes: [f64; 2]) -> Difference {
    let mut i = 0;
    let mut j = 0;
    let mut statistic = 0.0_f64;
    while i < a.len() && j < b.len() {
        let value = a[i].min(b[j]);
        i += a[i..].iter().take_while(|&&next| next <= value).count();
        j += b[j..].iter().take_while(|&&next| next <= value).count();
        statistic = statistic.max((i as f64 / a.len() as f64 - j as f64 / b.len() as f64).abs());
    }
    let root = (sizes[0] * sizes[1] / (sizes[0] + sizes[1])).sqrt();
    let scaled = (root + 0.12 + 0.11 / root) * statistic;
    // statrs's test takes no effective sizes.
    // The series alternates, and is summed from its far end. Below 0.2 it is 1 to 12 places.
    let tail = (1..=40).rev().fold(0.0, |rest, k| libm::exp(-2.0 * (f64::from(k) * scaled).powi(2)) - rest);
    Difference { statistic, p_value: if scaled < 0.2 { 1.0 } else { (2.0 * tail).clamp(0.0, 1.0) } }
}

/// The G-test of each category's counts in the two samples. Its statistic here is the total variation distance.
pub fn g_test(counts: &[[usize; 2]], sizes: [f64; 2]) -> Difference {
    let totals = [0, 1].map(|side| counts.iter().map(|count| count[side]).sum::<usize>());
    let fewest = FEWEST_EXPECTED * (totals[0] + totals[1]) as f64 / sizes[0].min(sizes[1]);
    let is_small = |bin: &[usize; 2]| ((bin[0] + bin[1]) as f64) < fewest;
    // Rare categories are joined by their count in both samples together, which favours neither.
    let mut counts: Vec<_> = counts.iter().copied().filter(|&count| count != [0, 0]).collect();
    counts.sort_by_key(|count| Reverse(count[0] + count[1]));
    let mut bins: Vec<[usize; 2]> = Vec::new();
    for count in counts {
        match bins.last_mut().filter(|bin| is_small(bin)) {
            Some(bin) => *bin = [bin[0] + count[0], bin[1] + count[1]],
            None => bins.push(count),
        }
    }
    let mut statistic = 0.0;
    let mut g = 0.0;
    for bin in &bins {
        let shares = [0, 1].map(|side| bin[side] as f64 / totals[side] as f64);
        let pooled = (shares[0] * sizes[0] + shares[1] * sizes[1]) / (sizes[0] + sizes[1]);
        statistic += (shares[0] - shares[1]).abs() / 2.0;
        for (share, size) in shares.into_iter().zip(sizes).filter(|side| side.0 > 0.0) {
            g += 2.0 * size * share * libm::log(share / pooled);
        }
    }
    Difference { statistic, p_value: chi_square_tail(g, bins.len().saturating_sub(1)) }
}

/// Fisher's exact test of two proportions: twice the chance of so large a difference in its direction.
pub fn fisher_exact(shares: [f64; 2], sizes: [f64; 2]) -> f64 {
    let [lower, higher] = if shares[0] < shares[1] { [0, 1] } else { [1, 0] };
    let cases = sizes.map(|size| size.round().max(1.0));
    let hits = [0, 1].map(|side| (shares[side] * cases[side]).round() as u64);
    let drawn = Hypergeometric::new((cases[0] + cases[1]) as u64, hits[lower] + hits[higher], cases[lower] as u64);
    drawn.map_or(1.0, |it| (2.0 * it.cdf(hits[lower])).min(1.0))
}

/// 1 without any degree of freedom.
fn chi_square_tail(value: f64, freedom: usize) -> f64 {
    ChiSquared::new(freedom as f64).map_or(1.0, |distribution| distribution.sf(value))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{assess::stats::sorted, basics::Random};

    #[test]
    fn the_statistic_is_the_largest_gap_between_the_distributions() {
        let mut random = Random::new(0, "test");
        for turn in 1..40 {
            let [a, b] = [turn, 17].map(|count| sorted((0..count).map(|_| random.below(9) as f64)));
            let below =
                |values: &[f64], x: f64| values.iter().filter(|&&it| it <= x).count() as f64 / values.len() as f64;
            let plain = a.iter().chain(&b).map(|&x| (below(&a, x) - below(&b, x)).abs()).fold(0.0, f64::max);
            assert_eq!(kolmogorov_smirnov([&a, &b], [turn as f64, 17.0]).statistic, plain);
        }
    }

    #[test]
    fn p_values_equal_those_of_scipy() {
        let (a, b): (Vec<f64>, Vec<f64>) = (0..200).map(|i| (f64::from(i), f64::from(i + 30))).unzip();
        for (ours, theirs) in [
            (kolmogorov_smirnov([&a, &b], [200.0; 2]).p_value, 0.019731755),
            (g_test(&[[50, 20], [30, 30], [20, 30]], [100.0, 80.0]).p_value, 0.001452022),
            (fisher_exact([0.1, 0.3], [50.0, 40.0]), 0.0323528886),
            (chi_square_tail(20.0, 5), 0.001249731),
            (chi_square_tail(5200.0, 5000), 0.023818998),
            (chi_square_tail(-1e-15, 3), 1.0),
            (chi_square_tail(0.0, 0), 1.0),
        ] {
            assert!((ours / theirs - 1.0_f64).abs() < 1e-6, "{ours} is not {theirs}");
        }
    }
}
