//! Pictures as a PNG, in the light colours.

use std::fmt::Write;

use maud::html;
use resvg::{
    tiny_skia::{Pixmap, Transform},
    usvg::{Node, Options, Resolvers, Tree, roxmltree},
};
use unicode_script::{Script, UnicodeScript};

use super::{
    Picture,
    canvas::UNITS_PER_PIXEL,
    typefaces::{Typefaces, has_built_in},
    units,
};

/// Device pixels to a CSS pixel: enough to stay sharp on a fine screen or a slide.
const DENSITY: f64 = 2.0;
const MARGIN: f64 = 20.0;

/// The pictures one under another. `software` is noted in the file.
pub fn png(pictures: &[&Picture], software: &str) -> Option<Vec<u8>> {
    let mut content = String::new();
    let mut top = MARGIN;
    for picture in pictures {
        let _ = write!(content, "<g transform=\"translate({} {})\">{}</g>", units(MARGIN), units(top), picture.shapes);
        top += picture.height;
    }
    let width = pictures.iter().map(|picture| picture.width).fold(0.0, f64::max) + 2.0 * MARGIN;
    let mut pixmap = Pixmap::new((width * DENSITY) as u32, ((top + MARGIN) * DENSITY) as u32)?;
    pixmap.data_mut().fill(u8::MAX);

    let tree = parsed(&split_by_script(document(&content))?)?;
    let scale = (DENSITY / UNITS_PER_PIXEL) as f32;
    resvg::render(&tree, Transform::from_scale(scale, scale), &mut pixmap.as_mut());
    encoded(&pixmap, software).ok()
}

/// With the styles that the page's CSS gives a chart. The size is a placeholder, as the pixmap decides it.
fn document(content: &str) -> String {
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"1\" height=\"1\" xml:space=\"preserve\" \
         stroke-linecap=\"round\" stroke-linejoin=\"round\">{content}</svg>"
    )
}

fn parsed(svg: &str) -> Option<Tree> {
    Tree::from_str(svg, &Options::default(), &Resolvers { font: &Typefaces, ..Resolvers::default() }).ok()
}

/// resvg shapes a label as one script, and drops letters where it takes two fonts, as for Hindi within English. So in a
/// label that needs a system font, each run of one script is placed by itself.
fn split_by_script(svg: String) -> Option<String> {
    if svg.chars().all(has_built_in) {
        return Some(svg);
    }
    let mut split = String::new();
    let mut copied = 0;
    for node in roxmltree::Document::parse(&svg).ok()?.descendants().filter(roxmltree::Node::is_text) {
        let text = node.text()?;
        if !text.chars().all(has_built_in) {
            split += &svg[copied..node.range().start];
            split += &placed_runs(text, node.parent()?)?;
            copied = node.range().end;
        }
    }
    Some(split + &svg[copied..])
}

/// The content of the `<text>` element `label`, as a `<tspan>` for each run.
fn placed_runs(text: &str, label: roxmltree::Node) -> Option<String> {
    let width = |run: &String| {
        let alone = html! { text font-size=[label.attribute("font-size")] font-weight=[label.attribute("font-weight")] { (run) } };
        match parsed(&document(&alone.0)).as_ref().and_then(|tree| tree.root().children().first()) {
            Some(Node::Text(text)) => text.bounding_box().width(),
            _ => 0.0,
        }
    };
    let runs = runs_of_one_script(text);
    let widths: Vec<f32> = runs.iter().map(width).collect();
    let share_before_anchor = match label.attribute("text-anchor")? {
        "middle" => 0.5,
        "end" => 1.0,
        _ => 0.0,
    };
    let mut left = label.attribute("x")?.parse::<f32>().ok()? - share_before_anchor * widths.iter().sum::<f32>();
    let mut spans = String::new();
    for (run, width) in runs.iter().zip(widths) {
        spans += &html! { tspan x=(left) text-anchor="start" { (run) } }.0;
        left += width;
    }
    Some(spans)
}

/// Spaces and combining marks stay with the letter before them. Punctuation does not, as a font may lack it.
fn runs_of_one_script(text: &str) -> Vec<String> {
    let kind = |letter: char| (letter.script(), letter.script() == Script::Common && has_built_in(letter));
    let mut runs: Vec<String> = Vec::new();
    for letter in text.chars() {
        let follows = letter == ' ' || letter.script() == Script::Inherited;
        match runs.last_mut() {
            Some(run) if follows || run.starts_with(|first| kind(first) == kind(letter)) => run.push(letter),
            _ => runs.push(letter.to_string()),
        }
    }
    runs
}

fn encoded(pixmap: &Pixmap, software: &str) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixmap.width(), pixmap.height());
    // Every pixel is opaque, so the pixmap's premultiplied colours are the plain ones.
    encoder.set_color(png::ColorType::Rgba);
    // Charts are mostly flat colour, which packs well without filters or a hard search.
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    encoder.set_filter(png::Filter::NoFilter);
    encoder.add_text_chunk("Software".to_owned(), software.to_owned())?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixmap.data())?;
    writer.finish()?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::drawing::{Canvas, Font};

    #[test]
    fn arabic_is_joined() {
        let drawn = |text: &str| {
            let picture = Canvas::draw(100.0, 20.0, |canvas| canvas.text(text, (0.0, 10.0), Font::PLAIN));
            png(&[&picture.unwrap()], "").unwrap()
        };
        // Unicode's presentation forms name the joined letters: an initial seen, a medial ain and a final reh.
        assert!(drawn("a سعر") == drawn("a \u{feb3}\u{fecc}\u{feae}"));
        assert!(drawn("a سعر") != drawn("a \u{feb1}\u{fec9}\u{fead}"));
    }

    #[test]
    fn a_label_is_split_where_its_script_changes() {
        assert_eq!(runs_of_one_script("Effect of “कुल मूल्य” 2"), ["Effect of ", "“", "कुल मूल्य", "” 2"]);
    }
}
