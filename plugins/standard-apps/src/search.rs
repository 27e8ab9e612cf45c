//! Comparing text while ignoring case, which here means lower-casing both sides and nothing more.

/// A substring to look for in many texts.
pub struct Query {
    needle: String,
    /// Reused for each text, so that a search does not allocate for each record.
    lowered: String,
}

impl Query {
    pub fn new(query: &str) -> Self {
        Self { needle: query.to_lowercase(), lowered: String::new() }
    }

    pub fn is_in(&mut self, text: &str) -> bool {
        self.is_in_joined(&[text])
    }

    pub fn is_in_any<'a>(&mut self, texts: impl IntoIterator<Item = &'a String>) -> bool {
        texts.into_iter().any(|text| self.is_in(text))
    }

    /// Whether it is in the text that these parts make when put together.
    pub fn is_in_joined(&mut self, parts: &[&str]) -> bool {
        self.lowered.clear();
        for part in parts {
            if part.is_ascii() {
                self.lowered.push_str(part);
            } else {
                self.lowered.push_str(&part.to_lowercase());
            }
        }
        self.lowered.make_ascii_lowercase();
        self.lowered.contains(&self.needle)
    }
}

pub fn eq_ignoring_case(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        a.eq_ignore_ascii_case(b)
    } else {
        a.to_lowercase() == b.to_lowercase()
    }
}
