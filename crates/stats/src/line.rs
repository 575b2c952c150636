//! The least-squares line.

pub struct Line {
    pub slope: f64,
    /// The height at 0.
    pub intercept: f64,
    /// The slope is the sum of the heights, each times its weight.
    pub weights: Vec<f64>,
}

impl Line {
    /// `None` unless the points lie at two places or more.
    pub fn through(points: &[(f64, f64)]) -> Option<Self> {
        let count = points.len() as f64;
        let mean_x = points.iter().map(|(x, _)| x).sum::<f64>() / count;
        let mean_y = points.iter().map(|(_, y)| y).sum::<f64>() / count;
        let spread: f64 = points.iter().map(|(x, _)| (x - mean_x).powi(2)).sum();
        if spread < 1e-12 {
            return None;
        }
        let weights: Vec<f64> = points.iter().map(|(x, _)| (x - mean_x) / spread).collect();
        let slope: f64 = weights.iter().zip(points).map(|(weight, (_, y))| weight * y).sum();
        Some(Self { slope, intercept: mean_y - slope * mean_x, weights })
    }
}
