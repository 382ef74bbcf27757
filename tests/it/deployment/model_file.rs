//! A model that was saved answers as before, and a file that is no sound model is refused.

use ksweep::{
    basics::Random,
    dataset::Values,
    knn::Knn,
    model::{Model, Outcome},
    sample::{Features, Sample, Task},
    settings::Settings,
};
use rayon::prelude::*;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::cases::{TASKS, awkward_columns, awkward_dataset, settings_in_turn};

/// The signature, the format and the file's length.
const OPENING: usize = 20;

fn new_rows(model: &Model, rows: usize, random: &mut Random) -> Features {
    model.schema().encode_columns(awkward_columns(rows, &["red", "blue", "", "unseen"], random)).unwrap()
}

fn small_model(turn: usize, task: Task) -> Model {
    let mut random = Random::new(turn as u64, "small model");
    let mut dataset = awkward_dataset(24, task, &mut random);
    dataset.ids = Some((0..24).map(|row| format!("é{row}")).collect());
    let model = Model::fit(dataset, &settings_in_turn(turn, task, &mut random), 0).unwrap();
    model.with_interval((0..20).map(|_| (1.0, random.normal())))
}

#[test]
fn a_reloaded_model_answers_as_the_fitted_one_alone_and_in_any_batch() {
    for (turn, task) in (0..54).flat_map(|turn| TASKS.map(|task| (turn, task))) {
        let mut random = Random::new(turn as u64, "reload");
        // Now and then there are enough rows for a batch to be searched through an index.
        let (rows, queries) = if turn % 11 == 0 { (700, 150) } else { (20 + random.below(100), 30) };
        let (dataset, settings) = (awkward_dataset(rows, task, &mut random), settings_in_turn(turn, task, &mut random));
        let sample =
            Sample { features: &dataset.features, target: &dataset.target, rows: &dataset.features.all_rows() };
        let knn = Knn::fit(sample, &settings, 7);
        let model = Model::fit(dataset, &settings, 7).unwrap().with_interval((0..50).map(|_| (1.0, random.normal())));
        let new = new_rows(&model, queries, &mut random);
        let expected = model.predict(&new).unwrap();

        let scored = knn.predict(&new, &new.all_rows()).values;
        let as_scored = scored.iter().map(|&value| match task {
            Task::Classification => Outcome::Class(&model.schema().classes[value as usize]),
            Task::Regression => Outcome::Number(value),
        });
        assert!(as_scored.eq(expected.iter().map(|prediction| prediction.value)), "{settings:?}");

        let bytes = model.to_bytes();
        let reloaded = Model::from_bytes(&bytes).unwrap();
        let mut order = new.all_rows();
        random.shuffle(&mut order);
        for batch in [&order[..0], &order[..1], &order[1..2], &order[2..9], &order[..], &order[..1]] {
            let expected: Vec<_> = batch.iter().map(|&row| expected[row as usize].clone()).collect();
            assert_eq!(reloaded.predict(&new.take(batch)).unwrap(), expected, "{settings:?}");
        }
        assert_eq!(reloaded.neighbors(&new, 3).unwrap(), model.neighbors(&new, 3).unwrap(), "{settings:?}");
        for (prediction, nearest) in expected.iter().zip(model.neighbors(&new, 1).unwrap()) {
            assert!((prediction.distance - nearest[0].distance).abs() <= 1e-9 * prediction.distance, "{settings:?}");
        }
        assert!(reloaded.to_bytes() == bytes, "{settings:?}");
    }
}

/// These two files were fitted on the first 60 generated listings, and are never made anew: if they no longer
/// open or answer as they did, neither do users' files. A new field needs a default, or else a new format.
#[test]
fn files_of_format_1_still_answer_as_they_did() {
    let listing = [
        ("neighbourhood_cleansed", "Old Town"),
        ("latitude", "38.9"),
        ("room_type", "Private room"),
        ("accommodates", "3"),
        ("bedrooms", ""),
        ("price", "$95.00"),
    ];
    let columns = listing.map(|(name, cell)| (name.to_owned(), Values::Texts([cell].into_iter().collect())));
    let is_close = |found: f64, expected: f64| (found / expected - 1.0).abs() < 1e-9;

    let model = Model::from_bytes(include_bytes!("format-1/price.ksweep")).unwrap();
    let row = model.schema().encode_columns(columns.to_vec()).unwrap();
    let (prediction, nearest) = (&model.predict(&row).unwrap()[0], model.neighbors(&row, 1).unwrap()[0][0]);
    assert!(matches!(prediction.value, Outcome::Number(price) if is_close(price, 96.38408554954545)));
    assert!(is_close(prediction.interval.unwrap().1, 187.1432671365643) && !prediction.far);
    assert_eq!((nearest.row, nearest.id, nearest.target), (22, Some("10808"), Outcome::Number(123.0)));

    let model = Model::from_bytes(include_bytes!("format-1/room-type.ksweep")).unwrap();
    let prediction = &model.predict(&model.schema().encode_columns(columns.to_vec()).unwrap()).unwrap()[0];
    assert_eq!(prediction.value, Outcome::Class("Private room"));
    assert!(is_close(prediction.probability("Entire home/apt"), 0.45759572868351406));
    assert!(is_close(prediction.distance, 0.3584920984895699));
}

/// Its time of day wraps around in UTC, and 0,0 is a place like any other.
#[test]
fn a_file_of_format_2_still_answers_as_it_did() {
    let model = Model::from_bytes(include_bytes!("format-2/places.ksweep")).unwrap();
    let columns = [
        ("lat", ["52.4", "0"]),
        ("lon", ["13.6", "0"]),
        ("at", ["2026-07-10T17:00:00+05:00", "2026-07-10T03:00:00-04:00"]),
        ("sold", ["2024-03-09", "2024-03-20"]),
        ("size", ["M", "S"]),
        ("town", ["Bonn", "Ulm"]),
        ("e", ["[0.5, -1, 0, 2]", "[0, 0, 1, 0]"]),
    ];
    let columns = columns.map(|(name, cells)| (name.to_owned(), Values::Texts(cells.into_iter().collect())));
    let predictions = model.predict(&model.schema().encode_columns(columns.to_vec()).unwrap()).unwrap();
    let expected = [[105.97143362266426, 1.943844816921798], [99.23660473688334, 157.71663167259788]];
    let is_close = |found: f64, expected: f64| (found / expected - 1.0).abs() < 1e-9;
    for (prediction, [value, distance]) in predictions.iter().zip(expected) {
        assert!(matches!(prediction.value, Outcome::Number(found) if is_close(found, value)), "{prediction:?}");
        assert!(is_close(prediction.distance, distance), "{prediction:?}");
    }
}

#[test]
fn the_level_of_the_interval_is_saved() {
    let interval = |model: &Model| model.predict(&model.training().features).unwrap()[0].interval.unwrap();
    let narrow = small_model(0, Task::Regression).with_level(0.5).unwrap();
    let bytes = narrow.to_bytes();
    assert_eq!(interval(&Model::from_bytes(&bytes).unwrap()), interval(&narrow));
    assert_ne!(interval(&small_model(0, Task::Regression)), interval(&narrow));
    let (mut header, arrays) = opened(&bytes);
    header["level"] = json!(-1.0);
    assert!(refusal(&sealed(&header, arrays)).contains("level"));
}

#[test]
fn saving_replaces_the_file_and_leaves_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.ksweep");
    for task in TASKS {
        small_model(0, task).save(&path).unwrap();
        assert_eq!(Model::load(&path).unwrap().schema().task(), task);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn threads_that_share_a_fresh_model_get_its_answers() {
    let dataset = awkward_dataset(600, Task::Regression, &mut Random::new(0, "threads"));
    let [alone, shared] = [(); 2].map(|()| Model::fit(dataset.clone(), &Settings::new(5), 0).unwrap());
    let new = new_rows(&alone, 64, &mut Random::new(1, "threads"));
    let answers: Vec<_> = (0..64).into_par_iter().flat_map(|row| shared.predict(&new.take(&[row])).unwrap()).collect();
    assert_eq!(answers, alone.predict(&new).unwrap());
}

#[track_caller]
fn refusal(bytes: &[u8]) -> String {
    let error = Model::from_bytes(bytes).unwrap_err();
    assert!(error.is_bad_input());
    error.to_string()
}

#[test]
fn a_file_cut_at_any_length_is_called_cut_short() {
    let bytes = small_model(0, Task::Regression).to_bytes();
    for length in 0..bytes.len() {
        assert!(refusal(&bytes[..length]).contains("cut short"), "{length}");
    }
}

#[test]
fn a_change_to_any_byte_is_noticed() {
    let bytes = small_model(0, Task::Classification).to_bytes();
    for place in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[place] ^= 1 << (place % 8);
        let message = refusal(&changed);
        assert!(place < OPENING || message.contains("damaged"), "{place}: {message}");
    }
    assert!(refusal(&[&bytes[..], b"\n"].concat()).contains("damaged"));
}

/// A file with the right length and checksum for any header and arrays.
fn sealed(header: &Value, arrays: &[u8]) -> Vec<u8> {
    let header = header.to_string();
    let length = (OPENING + 8 + header.len() + arrays.len() + 8) as u64;
    let lengths = [length.to_le_bytes(), (header.len() as u64).to_le_bytes()].concat();
    let bytes = [b"\x89ksweep\n\x01\0\0\0", &lengths[..], header.as_bytes(), arrays].concat();
    [&bytes[..], &xxh3_64(&bytes).to_le_bytes()].concat()
}

fn opened(bytes: &[u8]) -> (Value, &[u8]) {
    let (length, rest) = bytes[OPENING..bytes.len() - 8].split_first_chunk().unwrap();
    let (header, arrays) = rest.split_at(u64::from_le_bytes(*length) as usize);
    (serde_json::from_slice(header).unwrap(), arrays)
}

/// The JSON pointer of every part of `value`, but for the later items of long lists.
fn pointers(value: &Value, here: &str, all: &mut Vec<String>) {
    all.push(here.to_owned());
    match value {
        Value::Object(fields) => fields.iter().for_each(|(key, it)| pointers(it, &format!("{here}/{key}"), all)),
        Value::Array(items) => (0..5).zip(items).for_each(|(i, it)| pointers(it, &format!("{here}/{i}"), all)),
        _ => {}
    }
}

/// Whether the file was refused. One that is not must answer without a panic.
fn is_refused_or_works(bytes: &[u8]) -> bool {
    let model = match Model::from_bytes(bytes) {
        Ok(model) => model,
        Err(error) => return error.is_bad_input(),
    };
    let rows = model.training().features.take(&[0, 5, 23]);
    assert_eq!(model.predict(&rows).unwrap().len(), 3);
    assert_eq!(model.neighbors(&rows, 2).unwrap().len(), 3);
    false
}

#[test]
fn wrong_contents_under_a_right_checksum_never_panic() {
    let words = ["rank", "gower", "mahalanobis", "cosine", "log", "balanced", "optimal"];
    let mut strays = [0.0, -1.0, 1e308, 5e-324].map(|number| json!(number)).to_vec();
    strays.extend([
        json!(0),
        json!(4),
        json!(24),
        json!(u32::MAX),
        json!(u64::MAX),
        json!(null),
        json!([]),
        json!(false),
    ]);
    strays.extend(words.map(|word| json!(word)));
    let (mut refused, mut tried) = (0, 0);
    for turn in 0..9 {
        let bytes = small_model(turn, TASKS[turn % 2]).to_bytes();
        let (mut header, arrays) = opened(&bytes);
        assert!(!is_refused_or_works(&sealed(&header, arrays)));
        let mut all = Vec::new();
        pointers(&header, "", &mut all);
        for (pointer, stray) in all.iter().flat_map(|pointer| strays.iter().map(move |stray| (pointer, stray))) {
            let own = header.pointer_mut(pointer).unwrap();
            // Where no word belongs, all words are equally wrong.
            if stray.is_string() && stray != words[0] && !(own.is_string() || own.is_null()) {
                continue;
            }
            let own = std::mem::replace(own, stray.clone());
            let outcome = std::panic::catch_unwind(|| is_refused_or_works(&sealed(&header, arrays)));
            refused += usize::from(outcome.unwrap_or_else(|_| panic!("{pointer} = {stray} in {header}")));
            tried += 1;
            *header.pointer_mut(pointer).unwrap() = own;
        }
        let mut random = Random::new(turn as u64, "strays");
        for _ in 0..300 {
            let mut arrays = arrays.to_vec();
            let place = random.below(arrays.len());
            arrays[place] = [0, 1, 4, 8, 0x7f, 0xff][random.below(6)];
            is_refused_or_works(&sealed(&header, &arrays));
        }
    }
    assert!(refused > tried / 2 && refused < tried, "{refused} of {tried}");
}

#[test]
fn rows_of_the_wrong_shape_are_refused() {
    let model = small_model(0, Task::Regression);
    let rows = &model.training().features;
    let refusal = |change: fn(&mut Features)| {
        let mut rows = rows.clone();
        change(&mut rows);
        model.predict(&rows).unwrap_err().to_string()
    };
    assert!(refusal(|rows| rows.columns.truncate(2)).contains("5 features, not 2"));
    assert!(refusal(|rows| rows.columns.swap(0, 4)).contains("\"coarse\" holds categories"));
    assert!(refusal(|rows| rows.columns[1] = rows.columns[1].take(&[0])).contains("not as long"));
    assert!(
        refusal(|rows| rows.columns[0] = ksweep::sample::Column::Numbers(vec![f64::INFINITY; 24])).contains("1e100")
    );
}
