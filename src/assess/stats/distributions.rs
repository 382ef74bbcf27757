//! Quantiles of the beta and Student distributions.

/// The two-sided 95% point of the normal distribution.
pub const NORMAL_95: f64 = 1.959963984540054;

/// The two-sided 95% point of Student's t, for at least one degree of freedom.
pub fn student_95(freedom: usize) -> f64 {
    let freedom = freedom.max(1) as f64;
    (freedom * (1.0 / beta_quantile(0.05, freedom / 2.0, 0.5) - 1.0)).sqrt()
}

/// The value that a share of the beta distribution with shapes `a` and `b` lies below.
pub fn beta_quantile(probability: f64, a: f64, b: f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..48 {
        let middle = (low + high) / 2.0;
        if beta_cdf(middle, a, b) < probability { low = middle } else { high = middle }
    }
    (low + high) / 2.0
}

/// The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22).
fn beta_cdf(x: f64, a: f64, b: f64) -> f64 {
    // The fraction settles quickly only below the mean, so the other side goes by symmetry.
    let flipped = x > (a + 1.0) / (a + b + 2.0);
    let (x, a, b) = if flipped { (1.0 - x, b, a) } else { (x, a, b) };
    let term = |n: usize| match (n / 2) as f64 {
        m if n % 2 == 1 => -(a + m) * (a + b + m) * x / ((a + 2.0 * m) * (a + 2.0 * m + 1.0)),
        m => m * (b - m) * x / ((a + 2.0 * m - 1.0) * (a + 2.0 * m)),
    };
    let depth = 40 + 2 * a.min(b).sqrt() as usize;
    let fraction = (1..=depth).rev().fold(1.0, |tail, n| 1.0 + term(n) / tail);
    let log_beta = libm::lgamma(a) + libm::lgamma(b) - libm::lgamma(a + b);
    let probability = libm::exp(a * libm::log(x) + b * libm::log1p(-x) - log_beta) / (a * fraction);
    if flipped { 1.0 - probability } else { probability }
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
            (student_95(1), 12.70620474),
            (student_95(4), 2.77644511),
            (student_95(200), 1.97189622),
        ] {
            assert!((ours - theirs).abs() < 1e-7, "{ours} is not {theirs}");
        }
    }
}
