//! The vote of the program for linfa-nn. These functions are printed into it, and the replay calls them,
//! so they use nothing of ksweep's and hold no blank line.

/// The class with the most weight among (distance, class) pairs, nearest first.
pub fn winner(neighbors: &[(f64, usize)], power: i32, ties_to_nearest: bool) -> usize {
    let mut votes = std::collections::BTreeMap::new();
    for (neighbor, weight) in neighbors.iter().zip(weights(neighbors, power)) {
        *votes.entry(neighbor.1).or_insert(0.0) += weight;
    }
    let most = votes.values().copied().fold(0.0, f64::max);
    let mut leaders = neighbors.iter().map(|neighbor| neighbor.1).filter(|class| votes[class] >= most * (1.0 - 1e-9));
    if ties_to_nearest { leaders.next() } else { leaders.min() }.unwrap_or_default()
}

/// The weighted mean of (distance, value) pairs, nearest first.
pub fn mean(neighbors: &[(f64, f64)], power: i32) -> f64 {
    let weights = weights(neighbors, power);
    neighbors.iter().zip(&weights).map(|(neighbor, weight)| neighbor.1 * weight).sum::<f64>()
        / weights.iter().sum::<f64>()
}

/// Each neighbour's weight: 1 over a power of its distance. Unless that power is 0, those at distance 0 vote alone.
fn weights<T>(neighbors: &[(f64, T)], power: i32) -> Vec<f64> {
    let closeness = |distance: f64| if distance == 0.0 { 1.0 } else { neighbors[0].0 / distance };
    neighbors.iter().map(|neighbor| closeness(neighbor.0).powi(power)).collect()
}
