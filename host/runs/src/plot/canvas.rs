//! The SVG itself. All text passes through [`escape`].

pub const WIDTH: f64 = 720.0;
/// Of an average character. No font is measured.
pub const CHARACTER: f64 = 7.2;
/// Halfway between white and black in contrast.
pub const INK: &str = "#767b83";
const COLOURS: [&str; 8] =
    ["#3f83d6", "#d9701a", "#2a9d6f", "#d1548c", "#8f6fd9", "#a38a00", "#1b9aaa", "#d6483f"];

pub fn colour(series: usize) -> &'static str {
    COLOURS[series % COLOURS.len()]
}

pub struct Canvas(String);

impl Canvas {
    pub fn new(title: &str, height: f64) -> Self {
        let mut canvas = Self(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" \
             width=\"{WIDTH}\" height=\"{height}\" role=\"img\" font-family=\"sans-serif\" \
             font-size=\"13\" fill=\"{INK}\">\n<title>{}</title>\n",
            escape(title)
        ));
        canvas.text((16.0, 24.0), r#"font-size="16" font-weight="bold""#, &shorten(title, 72));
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

pub fn shorten(text: &str, most: usize) -> String {
    match text.chars().nth(most) {
        Some(_) => text.chars().take(most - 1).chain(['…']).collect(),
        None => text.into(),
    }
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
