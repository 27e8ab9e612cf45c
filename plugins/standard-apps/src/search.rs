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
            if part.is_ascii() || self.ignores_other_letters(part) {
                self.lowered.push_str(part);
            } else {
                self.lowered.push_str(&part.to_lowercase());
            }
        }
        self.lowered.make_ascii_lowercase();
        self.lowered.contains(&self.needle)
    }

    /// Whether lower-casing the text's ASCII is enough, which is many times faster. Only two other
    /// letters become ASCII in lower case: the Kelvin sign, and the dotted capital I.
    fn ignores_other_letters(&self, text: &str) -> bool {
        self.needle.is_ascii() && !text.contains('\u{212a}') && !text.contains('\u{130}')
    }
}

pub fn eq_ignoring_case(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        a.eq_ignore_ascii_case(b)
    } else {
        a.to_lowercase() == b.to_lowercase()
    }
}

#[cfg(test)]
mod tests {
    use super::Query;

    #[test]
    fn every_letter_is_found_by_the_ascii_in_its_lower_case() {
        for letter in '\u{80}'..=char::MAX {
            for lower in letter.to_lowercase().filter(char::is_ascii) {
                assert!(Query::new(&lower.to_string()).is_in(&letter.to_string()), "{letter}");
            }
        }
        assert!(Query::new("ÅSE").is_in("Dear Åse") && Query::new("dear").is_in("DEAR Åse"));
    }
}
