//! Finds a phrase in what someone said: by whole words, in any case and with any punctuation.
//!
//! ```
//! use soundstage_api::words::Words;
//!
//! let said = Words::of("I can’t refund all $1,040.50.");
//! assert!(said.has("can't refund") && said.has("1040.5"));
//! assert!(!said.has("can") && !said.has("40"));
//! ```

/// A text's words in lower case, and its numbers in their shortest form.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Words(pub Vec<String>);

impl Words {
    /// Splits a text. In scripts that are written without spaces, each character is a word.
    pub fn of(text: &str) -> Self {
        let letters: Vec<char> = text.to_lowercase().chars().collect();
        let are_digits = |from: usize, count: usize| {
            letters.get(from..from + count).is_some_and(|all| all.iter().all(char::is_ascii_digit))
        };
        let (mut words, mut word) = (Vec::new(), String::new());
        for (at, &letter) in letters.iter().enumerate() {
            let follows_digit = word.ends_with(|last: char| last.is_ascii_digit());
            match letter {
                '\'' | '’' => {}
                ',' if follows_digit && are_digits(at + 1, 3) && !are_digits(at + 1, 4) => {}
                '.' if follows_digit && are_digits(at + 1, 1) => word.push(letter),
                '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' => {
                    words.extend([std::mem::take(&mut word), letter.into()]);
                }
                _ if letter.is_alphanumeric() => word.push(letter),
                _ => words.push(std::mem::take(&mut word)),
            }
        }
        let words = words.into_iter().chain([word]).filter(|word| !word.is_empty());
        Self(words.map(without_spare_zeros).collect())
    }

    /// The place of the phrase's first word, where it first stands. An empty phrase stands nowhere.
    pub fn find(&self, phrase: &str) -> Option<usize> {
        let Self(phrase) = Self::of(phrase);
        self.0.windows(phrase.len().max(1)).position(|words| words == phrase)
    }

    /// Whether the phrase stands anywhere.
    pub fn has(&self, phrase: &str) -> bool {
        self.find(phrase).is_some()
    }
}

fn without_spare_zeros(word: String) -> String {
    match word.contains('.') && word.parse::<f64>().is_ok() {
        true => word.trim_end_matches('0').trim_end_matches('.').into(),
        false => word,
    }
}
