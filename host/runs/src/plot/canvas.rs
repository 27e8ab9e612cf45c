//! The SVG itself. All text passes through [`escape`].

use soundstage_formats::text::shortened;

/// Of an average character. No font is measured.
pub const CHARACTER: f64 = 7.2;
/// Halfway between white and black in contrast.
pub const INK: &str = "#767b83";
const COLOURS: [&str; 8] =
    ["#3f83d6", "#d9701a", "#2a9d6f", "#d1548c", "#8f6fd9", "#a38a00", "#1b9aaa", "#d6483f"];

pub fn colour(series: usize) -> &'static str {
    COLOURS[series % COLOURS.len()]
}

/// Of a label. One that needs more loses its middle.
const MOST_LINES: usize = 6;

pub struct Canvas(String);

impl Canvas {
    pub fn new(title: &str, width: f64, height: f64) -> Self {
        let mut canvas = Self(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" \
             width=\"{width}\" height=\"{height}\" role=\"img\" font-family=\"sans-serif\" \
             font-size=\"13\" fill=\"{INK}\">\n<title>{}</title>\n",
            escape(title)
        ));
        // A long title gets smaller before it is cut.
        let title = shortened(title, (width / CHARACTER) as usize - 5);
        let size = ((width - 32.0) / (0.66 * title.chars().count() as f64)).clamp(11.0, 16.0);
        canvas.text((16.0, 24.0), &format!(r#"font-size="{size:.0}" font-weight="bold""#), &title);
        canvas
    }

    pub fn add(&mut self, element: String) {
        self.0 += &element;
        self.0.push('\n');
    }

    pub fn text(&mut self, (x, y): (f64, f64), attributes: &str, text: &str) {
        if !text.is_empty() {
            self.add(format!(
                r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{}</text>"#,
                escape(text)
            ));
        }
    }

    pub fn grid_line(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64)) {
        self.add(format!(
            r#"<path d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}" stroke="{INK}" stroke-opacity="0.25"/>"#
        ));
    }

    pub fn finish(self) -> String {
        self.0 + "</svg>\n"
    }
}

/// The lines of a label that may be so wide. Labels often differ only at their ends.
pub fn wrap(text: &str, width: f64) -> Vec<String> {
    let (most, all) = ((width / CHARACTER) as usize, Vec::from_iter(text.chars()));
    let (mut lines, mut rest) = (Vec::new(), &all[..]);
    while rest.len() > most {
        let space = rest[..=most].iter().rposition(|c| *c == ' ').filter(|at| *at > most / 2);
        lines.push(String::from_iter(&rest[..space.unwrap_or(most)]));
        rest = &rest[space.map_or(most, |at| at + 1)..];
    }
    lines.push(String::from_iter(rest));
    if lines.len() > MOST_LINES {
        lines.splice(2..lines.len() + 3 - MOST_LINES, ["…".into()]);
    }
    lines
}

/// XML cannot hold control characters, even escaped.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\u{fffe}' | '\u{ffff}' | '\u{202a}'..='\u{202e}' => escaped.push(' '),
            _ if c.is_control() => escaped.push(' '),
            _ => escaped.push(c),
        }
    }
    escaped
}
