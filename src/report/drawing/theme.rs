//! Colours, by the part that they play. Charts are drawn in the light ones, and the page's CSS swaps in the dark.

use std::fmt::Write;

use plotters::style::RGBColor;

pub const BACKGROUND: RGBColor = rgb(0xffffff);
pub const TEXT: RGBColor = rgb(0x1b2430);
pub const MUTED: RGBColor = rgb(0x566173);
pub const FAINT: RGBColor = rgb(0x9aa5b4);
pub const GRID: RGBColor = rgb(0xe6eaf0);
pub const ACCENT: RGBColor = rgb(0x1a62d0);
pub const CONTRAST: RGBColor = rgb(0xc25700);
pub const GOOD: RGBColor = rgb(0x00876c);
// Blue and orange, which colour-blind readers can tell apart.
pub const RIGHT: RGBColor = rgb(0x2f7df0);
pub const WRONG: RGBColor = rgb(0xf58518);

/// After Okabe and Ito's hues, for the same reason.
pub const SERIES: [RGBColor; 7] =
    [rgb(0x0072b2), rgb(0xe69f00), rgb(0x009e73), rgb(0xcc79a7), rgb(0xd55e00), rgb(0x56b4e9), rgb(0x3d3d3d)];

/// (name in CSS, on light, on dark). The CSS finds a colour by its light value, so no two may share one.
const THEME: [(&str, RGBColor, RGBColor); 17] = [
    ("background", BACKGROUND, rgb(0x171c24)),
    ("text", TEXT, rgb(0xe9edf3)),
    ("muted", MUTED, rgb(0xa3aebe)),
    ("faint", FAINT, rgb(0x6b7788)),
    ("grid", GRID, rgb(0x2a323e)),
    ("accent", ACCENT, rgb(0x74aeff)),
    ("contrast", CONTRAST, rgb(0xffab5e)),
    ("right", RIGHT, rgb(0x2f6fdc)),
    ("wrong", WRONG, rgb(0xb85a0a)),
    ("good", GOOD, rgb(0x3fc9a7)),
    ("series1", SERIES[0], rgb(0x4c9be0)),
    ("series2", SERIES[1], rgb(0xf0b030)),
    ("series3", SERIES[2], rgb(0x25b98e)),
    ("series4", SERIES[3], rgb(0xe096c0)),
    ("series5", SERIES[4], rgb(0xf07030)),
    ("series6", SERIES[5], rgb(0xaee0ff)),
    ("series7", SERIES[6], rgb(0xf0e442)),
];

const fn rgb(hex: u32) -> RGBColor {
    let [_, red, green, blue] = hex.to_be_bytes();
    RGBColor(red, green, blue)
}

/// The colour of the `i`-th series; grey once they run out.
pub fn series(i: usize) -> RGBColor {
    SERIES.get(i).copied().unwrap_or(FAINT)
}

/// The colours as CSS variables, and the rules by which the charts follow them. Print is always light.
pub fn css() -> String {
    // In capitals, as plotters writes them.
    let hex = |RGBColor(red, green, blue)| format!("#{red:02X}{green:02X}{blue:02X}");
    let mut light = String::new();
    let mut dark = String::new();
    let mut rules = String::new();
    for (name, on_light, on_dark) in THEME {
        let _ = write!(light, "--{name}:{};", hex(on_light));
        let _ = write!(dark, "--{name}:{};", hex(on_dark));
        for property in ["fill", "stroke"] {
            let _ = write!(rules, "[{property}=\"{}\"]{{{property}:var(--{name})}}", hex(on_light));
        }
    }
    format!(":root{{{light}}}\n@media screen and (prefers-color-scheme:dark){{:root{{{dark}}}}}\n{rules}\n")
}
