//! Colours, by the part that they play. Each has a light and a dark form.

use std::fmt::Write;

/// A colour of the theme.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Colour(pub(super) u8);

/// (name in CSS, on light, on dark). The series follow Okabe and Ito's hues, which colour-blind readers can
/// tell apart; right and wrong are blue and orange for the same reason.
const THEME: [(&str, u32, u32); 17] = [
    ("background", 0xffffff, 0x171c24),
    ("text", 0x1b2430, 0xe9edf3),
    ("muted", 0x566173, 0xa3aebe),
    ("faint", 0x9aa5b4, 0x6b7788),
    ("grid", 0xe6eaf0, 0x2a323e),
    ("accent", 0x1a62d0, 0x74aeff),
    ("contrast", 0xc25700, 0xffab5e),
    ("right", 0x2f7df0, 0x2f6fdc),
    ("wrong", 0xf58518, 0xb85a0a),
    ("good", 0x00876c, 0x3fc9a7),
    ("series1", 0x0072b2, 0x4c9be0),
    ("series2", 0xe69f00, 0xf0b030),
    ("series3", 0x009e73, 0x25b98e),
    ("series4", 0xcc79a7, 0xe096c0),
    ("series5", 0xd55e00, 0xf07030),
    ("series6", 0x56b4e9, 0xaee0ff),
    ("series7", 0x3d3d3d, 0xf0e442),
];

impl Colour {
    pub const BACKGROUND: Self = Self(0);
    pub const TEXT: Self = Self(1);
    pub const MUTED: Self = Self(2);
    pub const FAINT: Self = Self(3);
    pub const GRID: Self = Self(4);
    pub const ACCENT: Self = Self(5);
    pub const CONTRAST: Self = Self(6);
    pub const RIGHT: Self = Self(7);
    pub const WRONG: Self = Self(8);
    pub const GOOD: Self = Self(9);

    /// How many series can be told apart.
    pub const SERIES: usize = 7;

    /// The colour of the `i`-th series; grey once they run out.
    pub fn series(i: usize) -> Self {
        if i < Self::SERIES { Self((THEME.len() - Self::SERIES + i) as u8) } else { Self::FAINT }
    }

    /// This colour, letting so much of itself show.
    pub fn at(self, opacity: f64) -> Paint {
        Paint { colour: self, opacity }
    }

    pub(super) fn name(self) -> &'static str {
        THEME[self.0 as usize].0
    }

    pub(super) fn light(self) -> [u8; 3] {
        let [_, red, green, blue] = THEME[self.0 as usize].1.to_be_bytes();
        [red, green, blue]
    }
}

/// A colour and how opaque it is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Paint {
    pub colour: Colour,
    pub opacity: f64,
}

impl From<Colour> for Paint {
    fn from(colour: Colour) -> Self {
        colour.at(1.0)
    }
}

/// The colours as CSS variables, and the classes by which the SVG uses them. Print is always light.
pub fn theme_css() -> String {
    let (mut light, mut dark, mut classes) = (String::new(), String::new(), String::new());
    for (name, on_light, on_dark) in THEME {
        let _ = write!(light, "--{name}:#{on_light:06x};");
        let _ = write!(dark, "--{name}:#{on_dark:06x};");
        let _ = write!(classes, ".f-{name}{{fill:var(--{name})}}.s-{name}{{fill:none;stroke:var(--{name})}}");
    }
    format!(":root{{{light}}}\n@media screen and (prefers-color-scheme:dark){{:root{{{dark}}}}}\n{classes}\n")
}
