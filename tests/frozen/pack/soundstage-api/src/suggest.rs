//! "Did you mean ...?" for misspelt names.

/// The known name that is most like `name`, if any is close enough to be what was meant.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing takes the product of the lengths, and no real name is this long.
    let name = name.chars().take(200).collect::<String>().to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let spelling = strsim::normalized_damerau_levenshtein(&name, &candidate);
        let part = name.len().min(candidate.len()) >= 3
            && (candidate.contains(&name) || name.contains(&candidate));
        match name.split('_').eq(candidate.rsplit('_')) {
            true => 0.9 + 0.1 * spelling,
            false if part => 0.6 + 0.4 * spelling,
            false => spelling,
        }
    };
    (known.into_iter().map(|candidate| (likeness(candidate), candidate)))
        .filter(|(likeness, _)| *likeness >= 0.55)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, candidate)| candidate)
}

/// The end of a message about an unknown name: the nearest known one, else a short list of them all,
/// else nothing.
///
/// ```
/// use soundstage_api::suggest::hint;
///
/// assert_eq!(hint("sendmail", ["send_email", "search"]), "; did you mean `send_email`?");
/// assert_eq!(hint("email_send", ["send_email", "email_add"]), "; did you mean `send_email`?");
/// assert_eq!(hint("fly", ["walk", "run"]), "; expected one of `walk`, `run`");
/// ```
pub fn hint<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match nearest(name, known.iter().copied()) {
        Some(nearest) => format!("; did you mean `{nearest}`?"),
        None if (1..=16).contains(&known.len()) => {
            format!("; expected one of `{}`", known.join("`, `"))
        }
        None => String::new(),
    }
}
