//! Verdict markers such as `[[Success]]`.

use crate::without_thoughts;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vote {
    Accept,
    Reject,
}

/// The vote that a reply casts: none if it has no marker, or markers of both kinds.
pub fn vote(reply: &str) -> Option<Vote> {
    let spoken = without_thoughts(reply);
    let mut votes = spoken.split_inclusive("]]").filter_map(|piece| Some(ending(piece)?.vote));
    let first = votes.next()?;
    votes.all(|vote| vote == first).then_some(first)
}

/// What a reply says besides its vote.
pub fn reasoning(reply: &str) -> String {
    replace(&without_thoughts(reply), |_| String::new())
}

/// Turns `[[Success]]` into `((Success))`, so that a model which quotes the text casts no vote by it.
pub fn defuse(text: &str) -> String {
    replace(text, |word| format!("(({word}))"))
}

/// A piece of text that ends with a marker.
struct Ending<'a> {
    before: &'a str,
    word: &'a str,
    vote: Vote,
}

fn ending(piece: &str) -> Option<Ending<'_>> {
    let (before, word) = piece.strip_suffix("]]")?.rsplit_once("[[")?;
    let vote = match word.trim().to_lowercase().as_str() {
        "success" | "true" => Vote::Accept,
        "failure" | "false" => Vote::Reject,
        _ => return None,
    };
    Some(Ending { before, word, vote })
}

fn replace(text: &str, replacement: impl Fn(&str) -> String) -> String {
    let rewrite = |piece: &str| match ending(piece) {
        Some(Ending { before, word, .. }) => before.to_owned() + &replacement(word),
        None => piece.to_owned(),
    };
    text.split_inclusive("]]").map(rewrite).collect()
}

#[cfg(test)]
mod tests {
    use super::Vote::*;
    use super::*;

    #[test]
    fn a_reply_votes_by_its_markers() {
        let cases = [
            ("Fine. [[Success]]", Some(Accept)),
            ("**[[ fAILURE\t]]** as said", Some(Reject)),
            ("[[true]] [[SUCCESS]]", Some(Accept)),
            ("[[1, 2]] is not [[[False]]]", Some(Reject)),
            ("<think>[[Failure]]?</think>[[Success]]", Some(Accept)),
            ("[[Success]]?</think>[[Failure]]", Some(Reject)),
            ("[[Success]]<think>[[Failure]]</think>", Some(Accept)),
            ("It has a stray <think> tag. [[Failure]]", Some(Reject)),
            ("<think>so [[Success]]", None),
            ("[[Success]] or [[False]]", None),
            ("Success [Success] [[Successful]] [[é]] ]] [[", None),
            ("", None),
        ];
        for (reply, expected) in cases {
            assert_eq!(vote(reply), expected, "{reply}");
        }
    }

    #[test]
    fn defusing_leaves_no_marker_and_changes_nothing_else() {
        assert_eq!(defuse("a [[ TRUE ]] [[1]] b"), "a (( TRUE )) [[1]] b");
        for text in ["[[[[Success]]]]", "[[[Failure]]]", "]]][[false]]", "[[Suc[[true]]cess]]"] {
            assert_eq!(vote(&defuse(text)), None, "{text}");
        }
    }
}
