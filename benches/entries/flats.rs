//! A generated table of flats, as a file, as columns and as an array.

use ksweep::{Values, basics::Random};
use ndarray::Array2;

const NUMBERS: [&str; 6] = ["area", "rooms", "east", "north", "age", "fees"];
const HEATINGS: [&str; 4] = ["gas", "oil", "district heating", "heat pump"];

pub struct Flats(Vec<Flat>);

struct Flat {
    /// As [`NUMBERS`] names them. One age in twenty is missing.
    numbers: [f64; 6],
    town: String,
    heating: &'static str,
    price: f64,
}

impl Flats {
    pub fn generate(rows: usize, purpose: &str) -> Self {
        let mut random = Random::new(0, purpose);
        let flat = |_| {
            let (town, heating) = (random.below(30).min(random.below(30)), random.below(4));
            let area = (70.0 * (0.4 * random.normal()).exp()).round();
            let rooms = (area / 28.0 + 0.5 * random.normal()).round().max(1.0);
            let [east, north] = [(); 2].map(|()| (random.normal() * 1e4).round() / 1e3);
            let age = random.below(90) as f64;
            let fees = (area * 300.0 * (0.2 * random.normal()).exp()).round() / 100.0;
            let rate = 4000.0 + 40.0 * town as f64 + 150.0 * heating as f64 - 60.0 * east.hypot(north) - 8.0 * age;
            let price = (area * rate.max(500.0) * (0.1 * random.normal()).exp()).round();
            let age = if random.below(20) == 0 { f64::NAN } else { age };
            let (town, heating) = (format!("Town {town}"), HEATINGS[heating]);
            Flat { numbers: [area, rooms, east, north, age, fees], town, heating, price }
        };
        Self((0..rows).map(flat).collect())
    }

    pub fn csv(&self) -> String {
        let line = |(row, Flat { numbers, town, heating, price }): (usize, &Flat)| {
            let [area, rooms, east, north, age, fees] = numbers;
            format!("F{row},{area},{rooms},{east},{north},{age},${fees:.2},{town},{heating},{price}\n")
        };
        format!("id,{},town,heating,price\n", NUMBERS.join(","))
            + &self.0.iter().enumerate().map(line).collect::<String>()
    }

    pub fn features(&self) -> Vec<(String, Values)> {
        let number = |i: usize| (NUMBERS[i], Values::Numbers(self.0.iter().map(|flat| flat.numbers[i]).collect()));
        let texts = [
            ("town", Values::Texts(self.0.iter().map(|flat| &flat.town).collect())),
            ("heating", Values::Texts(self.0.iter().map(|flat| flat.heating).collect())),
        ];
        (0..NUMBERS.len()).map(number).chain(texts).map(|(name, values)| (name.to_owned(), values)).collect()
    }

    pub fn prices(&self) -> Vec<f64> {
        self.0.iter().map(|flat| flat.price).collect()
    }

    /// The number columns alone.
    pub fn records(&self) -> Array2<f64> {
        Array2::from_shape_fn((self.0.len(), NUMBERS.len()), |(row, column)| self.0[row].numbers[column])
    }
}
