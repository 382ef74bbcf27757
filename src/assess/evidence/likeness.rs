//! What makes a text or a series like its neighbours, for people to see.

use crate::{
    assess::results::SeriesChannel,
    data::sample::{Column, Features, terms},
    knn::preprocess::{Preprocessor, SeriesScale},
};

const MOST_WORDS: usize = 6;
const MOST_CHANNELS: usize = 3;
const MOST_POINTS: usize = 150;

/// A row of some features.
type Row<'a> = (&'a Features, u32);

/// The words that the texts of two rows share, the rarest in training first.
pub fn shared_words(preprocessor: &Preprocessor, rows: [Row; 2]) -> Vec<String> {
    let mut shared: Vec<(f64, String)> = Vec::new();
    for scale in &preprocessor.sparse {
        let [first, second] = rows.map(|(features, row)| match &features.columns[scale.feature] {
            Column::Texts(documents) => terms::normalized(&documents.texts()[row as usize]),
            _ => String::new(),
        });
        let mut of_second: foldhash::HashSet<&str> = terms::words(&second).collect();
        let words = terms::words(&first).filter(|word| of_second.remove(word));
        shared.extend(words.filter_map(|word| Some((scale.idf(terms::term_of_word(word))?, word.to_owned()))));
    }
    shared.sort_by(|a, b| b.0.total_cmp(&a.0));
    shared.into_iter().take(MOST_WORDS).map(|(_, word)| word).collect()
}

/// The first channels of a row's series.
pub fn series(preprocessor: &Preprocessor, (features, row): Row) -> Vec<SeriesChannel> {
    let of_feature = |scale: &SeriesScale| {
        let all = scale.values(features, row);
        let channels = scale.warping().channels;
        let steps = all.len() / channels;
        let points = steps.min(MOST_POINTS);
        let channel = |channel: usize| {
            let mean = |point: usize| {
                let stretch = point * steps / points..(point + 1) * steps / points;
                let mean =
                    stretch.clone().map(|step| all[step * channels + channel]).sum::<f64>() / stretch.len() as f64;
                format!("{mean:.3e}").parse().unwrap_or(mean)
            };
            let values = (0..points).map(mean).collect();
            SeriesChannel { feature: scale.feature, channel: (channels > 1).then_some(channel + 1), steps, values }
        };
        (0..channels.min(MOST_CHANNELS)).map(channel).collect::<Vec<_>>()
    };
    preprocessor.series.iter().flat_map(of_feature).take(MOST_CHANNELS).collect()
}
