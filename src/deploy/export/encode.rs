//! The part of a program that turns a row's cells into a point. It is the same for every library.

use std::collections::BTreeSet;

use super::{
    Export,
    cells::{self, labels},
    language::Language,
};
use crate::{
    data::dataset::{Feature, Schema, USUALLY_MISSING},
    knn::preprocess::{CategoryScale, EffectScale, NumberScale, Preprocessor, ScalingCurve},
};

/// The constants that describe the columns.
pub fn constants(export: &Export, language: Language) -> String {
    let schema = export.model.schema();
    let used = used_features(&export.preprocessor);
    let features = language.texts(used.iter().map(|&feature| &schema.features[feature].name));
    let classes = language.section("classes", &[("classes", &language.texts(&schema.classes))]);
    let classes = if export.is_classifier() { &classes } else { "" };
    let k = export.model.settings().k.to_string();
    let target = language.text(&schema.target);
    language.section("constants", &[("k", &k), ("features", &features), ("target", &target), ("classes", classes)])
}

/// The function `encode`, and those that it calls.
pub fn functions(export: &Export, language: Language) -> String {
    let preprocessor = &export.preprocessor;
    let schema = export.model.schema();
    let mut encoder = ExpressionWriter { language, schema, helpers: BTreeSet::new() };
    let mut numbers: Vec<String> = preprocessor.numbers.iter().map(|scale| encoder.number(scale)).collect();
    numbers.extend(preprocessor.effects.iter().map(|scale| encoder.effect(scale)));
    let numbers: String = numbers.iter().map(|number| format!("        {number},\n")).collect();

    let mut steps = String::new();
    if let Some(projection) = &preprocessor.projection {
        let means = language.numbers(projection.means.iter().copied());
        let axes: String =
            projection.axes.iter().map(|axis| format!("        {},\n", language.numbers(axis.clone()))).collect();
        steps += &language.section("mix", &[("means", &means), ("axes", &axes)]);
    }
    if preprocessor.centres_rows {
        steps += &language.section("centre", &[]);
    }
    steps.extend(preprocessor.categories.iter().map(|scale| encoder.one_hot(scale)));

    let mut code = language.section("encode", &[("numbers", &numbers), ("steps", &steps)]);
    let usual = language.texts(USUALLY_MISSING.map(str::to_ascii_lowercase).into_iter().collect::<BTreeSet<_>>());
    code.extend(encoder.helpers.iter().map(|helper| language.section(helper, &[("usual", &usual)])));
    code + &language.section("text", &[])
}

fn used_features(preprocessor: &Preprocessor) -> BTreeSet<usize> {
    let numbers = preprocessor.numbers.iter().map(|scale| scale.feature);
    let effects = preprocessor.effects.iter().map(|scale| scale.feature);
    numbers.chain(effects).chain(preprocessor.categories.iter().map(|scale| scale.feature)).collect()
}

/// Writes an expression for each part of a preprocessor.
struct ExpressionWriter<'a> {
    language: Language,
    schema: &'a Schema,
    /// The template's sections that the expressions call.
    helpers: BTreeSet<&'static str>,
}

impl ExpressionWriter<'_> {
    fn number(&mut self, scale: &NumberScale) -> String {
        let feature = &self.schema.features[scale.feature];
        let Some(style) = feature.kind.number_style() else {
            let values = (0..labels(feature).len()).map(|level| level as f64).chain([f64::NAN]);
            return self.looked_up(feature, values.map(|value| scale.apply(value)).collect());
        };
        let rules = cells::number_rules(feature, style, self.schema, self.language);
        let cell = self.cell(feature);
        let fill = scale.fill;
        let filled = self.call("number", format!("{cell}, {fill:?}, {rules}")) + self.language.pick("", "?");
        let transformed = match &scale.curve {
            None => filled,
            Some(ScalingCurve::Rank(quantiles)) => {
                self.call("rank", format!("{filled}, {}", self.language.numbers(quantiles.clone())))
            }
            Some(ScalingCurve::Power { centre, factor, power }) => {
                self.call("yeo_johnson", format!("{}, {power:?}", scaled(filled, *centre, *factor)))
            }
        };
        scaled(transformed, scale.centre, scale.factor)
    }

    fn effect(&mut self, scale: &EffectScale) -> String {
        let feature = &self.schema.features[scale.feature];
        self.looked_up(feature, (0..=labels(feature).len() as u32).map(|code| scale.apply(code)).collect())
    }

    fn one_hot(&mut self, scale: &CategoryScale) -> String {
        let feature = &self.schema.features[scale.feature];
        let width = (labels(feature).len() + 1).to_string();
        let factor = format!("{:?}", scale.factor);
        let code = self.code(feature);
        self.language.section("one-hot", &[("code", &code), ("width", &width), ("factor", &factor)])
    }

    /// `places` has a number for each label, and a last for any other.
    fn looked_up(&mut self, feature: &Feature, places: Vec<f64>) -> String {
        let places = Language::Python.numbers(places);
        let code = self.code(feature);
        self.language.pick(format!("np.take({places}, {code})"), format!("{places}[{code}]"))
    }

    fn code(&mut self, feature: &Feature) -> String {
        let rules = cells::label_rules(feature, self.schema, self.language);
        self.call("code", format!("{}, {rules}", self.cell(feature))) + self.language.pick("", "?")
    }

    fn cell(&self, feature: &Feature) -> String {
        format!("{}[{}]", self.language.pick("table", "&row"), self.language.text(&feature.name))
    }

    fn call(&mut self, helper: &'static str, arguments: String) -> String {
        self.helpers.insert(helper);
        format!("{helper}({arguments})")
    }
}

/// `(value - centre) * factor`, less the steps that do nothing.
fn scaled(value: String, centre: f64, factor: f64) -> String {
    let sign = if centre < 0.0 { '+' } else { '-' };
    match (centre == 0.0, factor == 1.0) {
        (true, true) => value,
        (true, false) => format!("{value} * {factor:?}"),
        (false, _) => format!("({value} {sign} {:?}) * {factor:?}", centre.abs()),
    }
}
