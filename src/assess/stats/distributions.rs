//! Quantiles of the beta and Student distributions.

use statrs::function::beta::beta_reg;

/// The two-sided 95% point of the normal distribution.
pub const NORMAL_95: f64 = 1.959963984540054;

/// The two-sided 95% point of Student's t, for at least one degree of freedom.
pub fn student_95(freedom: usize) -> f64 {
    let freedom = freedom.max(1) as f64;
    (freedom * (1.0 / beta_quantile(0.05, freedom / 2.0, 0.5) - 1.0)).sqrt()
}

/// The value that a share of the beta distribution with positive shapes `a` and `b` lies below.
///
/// It bisects, as statrs's own inverse goes wrong or never ends for shapes in the millions, and so for as many rows.
pub fn beta_quantile(probability: f64, a: f64, b: f64) -> f64 {
    let mut low = 0.0_f64;
    let mut high = 1.0;
    for _ in 0..48 {
        let middle = low.midpoint(high);
        if beta_reg(a, b, middle) < probability { low = middle } else { high = middle }
    }
    low.midpoint(high)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_equal_those_of_scipy() {
        for (ours, theirs) in [
            (beta_quantile(0.025, 29.0, 2.0), 0.82783054),
            (beta_quantile(0.975, 30.0, 1.0), 0.99915643),
            (beta_quantile(0.025, 150000.5, 50000.0), 0.74810054),
            (beta_quantile(0.975, 1.0, 1e7), 0.00000037),
            (beta_quantile(0.025, 9e6, 1e6), 0.89981399),
            (student_95(1_000_000), 1.95996636),
            (student_95(1), 12.70620474),
            (student_95(4), 2.77644511),
            (student_95(200), 1.97189622),
        ] {
            assert!((ours - theirs).abs() < 1e-7, "{ours} is not {theirs}");
        }
    }
}
