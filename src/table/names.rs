//! Users' names inside messages.

use itertools::Itertools;

/// A text in quotes, with control characters escaped and a long one cut short.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN: usize = 60;
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The first few texts, quoted.
pub(super) fn some_of<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 8;
    let mut texts = texts.into_iter();
    let shown = texts.by_ref().take(SHOWN).map(quoted).join(", ");
    match texts.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// The end of a message that offers the known name nearest to a wrong one, if any is near.
pub(crate) fn suggestion<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let start = |name: &str| name.chars().take(100).collect::<String>().to_lowercase();
    let wrong = start(wrong);
    let scored = known.into_iter().map(|name| (strsim::jaro_winkler(&wrong, &start(name)), name));
    let (_, nearest) = scored.filter(|&(score, _)| score > 0.8).min_by(|a, b| b.0.total_cmp(&a.0))?;
    Some(format!("; did you mean {}?", quoted(nearest)))
}

/// The message for a column that is absent.
pub(super) fn no_column<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let help = suggestion(name, known.clone());
    let help = help.unwrap_or_else(|| format!("; the columns are {}", some_of(known)));
    format!("there is no column {}{help}", quoted(name))
}
