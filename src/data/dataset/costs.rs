//! The costs that an experiment gives by the names of classes.

use super::{Dataset, target::class_named};
use crate::{
    Error, Result,
    data::sample::{Costs, PairCost, TargetColumn},
};

const KEY: &str = "evaluate.costs";

impl Dataset {
    /// Sets what it costs to get a row of each named class wrong, and what each pair of a true and a predicted class
    /// costs. Any other mistake costs 1.
    pub(crate) fn set_costs(&mut self, by_class: &[(String, f64)], pairs: &[(String, String, f64)]) -> Result<()> {
        let Some(first) = by_class.first().map(|it| &it.0).or(pairs.first().map(|it| &it.0)) else { return Ok(()) };
        let refuse = |class: &str, cause: &str, help: &str| Err(Error::input(cause).help(help).key(KEY, Some(class)));
        let (count, costs) = match &mut self.target.columns[..] {
            [TargetColumn::Classes { count, costs, .. }] => (*count, costs),
            [_] => return refuse(first, "a regression has no classes to give costs to", "remove this key"),
            _ => return refuse(first, "costs are for the classes of a single target", "remove this key"),
        };
        let classes = self.schema.classes_of(0);
        let index = |class: &str| class_named(class, &classes, self.schema.spelling.case, KEY);
        *costs = Costs { by_class: vec![1.0; count], pairs: Vec::new() };
        // TOML reads the bare key of a class such as 1.5 as a pair.
        let (dotted, pairs): (Vec<_>, Vec<_>) =
            pairs.iter().partition(|it| index(&format!("{}.{}", it.0, it.1)).is_ok() && index(&it.1).is_err());
        let dotted = dotted.into_iter().map(|it| (format!("{}.{}", it.0, it.1), it.2));
        for (class, cost) in &by_class.iter().cloned().chain(dotted).collect::<Vec<_>>() {
            if !(1e-9..=Costs::MOST).contains(cost) {
                return refuse(class, "a cost must be from 1e-9 to 1e9", "a class that is not named costs 1");
            }
            costs.by_class[index(class)? as usize] = *cost;
        }
        for &(ref class, ref predicted, cost) in pairs {
            if !(0.0..=Costs::MOST).contains(&cost) {
                return refuse(
                    class,
                    "the cost of a pair must be from 0 to 1e9",
                    "a mistake that is not named costs 1",
                );
            }
            let pair = PairCost { actual: index(class)?, predicted: index(predicted)?, cost };
            match costs.pairs.binary_search_by_key(&pair.classes(), PairCost::classes) {
                Ok(_) => return refuse(class, "a pair of classes is given two costs", "spell each class in one way"),
                Err(place) => costs.pairs.insert(place, pair),
            }
        }
        Ok(())
    }
}
