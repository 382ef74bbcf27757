//! Scenes as a PNG, in the light colours.

use std::collections::BTreeMap;

use tiny_skia::{FillRule, LineCap, LineJoin, Path, PathBuilder, Pixmap, Stroke, StrokeDash, Transform};
use ttf_parser::{Face, GlyphId};

use super::{
    TextStyle,
    colour::Paint,
    font::{self, Glyph},
    scene::{Point, Scene, Shape},
};

/// Device pixels to a CSS pixel: enough to stay sharp on a fine screen or a slide.
const SCALE: f32 = 2.0;
const MARGIN: f32 = 20.0;

/// The scenes one under another. `software` is noted in the file.
pub fn png(scenes: &[&Scene], software: &str) -> Vec<u8> {
    let width = scenes.iter().map(|scene| scene.width).fold(0.0, f64::max);
    let height: f64 = scenes.iter().map(|scene| scene.height).sum();
    let [width, height] = [width, height].map(|length| ((length as f32 + 2.0 * MARGIN) * SCALE) as u32);
    let mut pixmap = Pixmap::new(width, height).expect("the margins give a picture a size");
    pixmap.data_mut().fill(u8::MAX);
    let place = Transform::from_scale(SCALE, SCALE).pre_translate(MARGIN, MARGIN);
    let mut painter = Painter { pixmap, place, glyphs: BTreeMap::new() };
    for scene in scenes {
        scene.shapes.iter().for_each(|shape| painter.paint(shape));
        painter.place = painter.place.pre_translate(0.0, scene.height as f32);
    }
    encoded(&painter.pixmap, software).expect("the size fits the pixels, and memory takes any write")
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

struct Painter {
    pixmap: Pixmap,
    place: Transform,
    /// By font and glyph, for text of size 1.
    glyphs: BTreeMap<(*const Face<'static>, GlyphId), Option<Path>>,
}

impl Painter {
    fn paint(&mut self, shape: &Shape) {
        match shape {
            Shape::Path { parts, paint, stroke: Some(stroke) } => {
                let dash = StrokeDash::new(vec![4.0, 5.0], 0.0).filter(|_| stroke.is_dashed);
                let (width, line_cap, line_join) = (stroke.width as f32, LineCap::Round, LineJoin::Round);
                let stroke = Stroke { width, line_cap, line_join, dash, ..Stroke::default() };
                outline(parts).inspect(|path| self.pixmap.stroke_path(path, &brush(*paint), &stroke, self.place, None));
            }
            Shape::Path { parts, paint, stroke: None } => self.fill(outline(parts), *paint),
            Shape::Circle { centre, radius, paint } => {
                self.fill(PathBuilder::from_circle(centre.0 as f32, centre.1 as f32, *radius as f32), *paint);
            }
            Shape::Text { text, at, style } => {
                let letters = self.letters(text, *at, *style);
                self.fill(letters, style.colour.into());
            }
            Shape::Hover { .. } | Shape::AtK { .. } => {}
        }
    }

    fn fill(&mut self, path: Option<Path>, paint: Paint) {
        if let Some(path) = path {
            self.pixmap.fill_path(&path, &brush(paint), FillRule::Winding, self.place, None);
        }
    }

    fn letters(&mut self, text: &str, at: Point, style: TextStyle) -> Option<Path> {
        let (mut line, mut pen) = (PathBuilder::new(), 0.0);
        for glyph in font::glyphs(text, style.is_bold)? {
            let path = self.glyphs.entry((glyph.face, glyph.id)).or_insert_with(|| glyph_outline(&glyph));
            let place = Transform::from_translate(pen + glyph.offset[0], -glyph.offset[1]);
            path.clone().and_then(|path| path.transform(place)).inspect(|path| line.push_path(path));
            pen += glyph.advance;
        }
        let size = style.size as f32;
        let place = Transform::from_translate(at.0 as f32, at.1 as f32)
            .pre_rotate(if style.is_rotated { -90.0 } else { 0.0 })
            .pre_translate(-pen * size * f32::from(style.align as u8) / 2.0, style.baseline() as f32)
            .pre_scale(size, size);
        line.finish()?.transform(place)
    }
}

fn brush(paint: Paint) -> tiny_skia::Paint<'static> {
    let [red, green, blue] = paint.colour.light();
    let mut brush = tiny_skia::Paint::default();
    brush.set_color_rgba8(red, green, blue, (paint.opacity * 255.0).round() as u8);
    brush
}

fn outline(runs: &[Vec<Point>]) -> Option<Path> {
    let mut path = PathBuilder::new();
    for run in runs {
        path.move_to(run[0].0 as f32, run[0].1 as f32);
        run[1..].iter().for_each(|&(x, y)| path.line_to(x as f32, y as f32));
    }
    path.finish()
}

fn glyph_outline(&Glyph { face, id, .. }: &Glyph) -> Option<Path> {
    let mut pen = Pen(PathBuilder::new());
    face.outline_glyph(id, &mut pen)?;
    let scale = 1.0 / f32::from(face.units_per_em());
    pen.0.finish()?.transform(Transform::from_scale(scale, -scale))
}

struct Pen(PathBuilder);

impl ttf_parser::OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
