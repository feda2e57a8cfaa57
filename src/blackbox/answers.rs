//! Reads the standard output of a hook. Where a line may be out of place, no label is taken at all.

use itertools::Itertools;

use crate::table::quoted;

/// Words that head a column of labels, and that are hardly ever labels themselves.
const HEADERS: [&str; 9] =
    ["label", "labels", "prediction", "predictions", "predicted", "class", "target", "output", "y_pred"];

/// The label of each of so many inputs, or what the black box did wrong, in words that follow its name.
///
/// A first line that is the name of the `label` column, or a usual name for one, is skipped.
pub fn read_answers(output: &[u8], inputs: usize, label: Option<&str>) -> Result<Vec<String>, String> {
    let lines = read_lines(output, inputs, label)?;
    let scores = lines.iter().filter(|line| is_score(line)).unique().collect_vec();
    if scores.len() > 20 || (scores.len() > 8 && scores.len() * 2 > inputs) {
        return Err(format!(
            "wrote probabilities or scores such as {} in place of labels; let it print the class that it chooses",
            quoted(scores[0])
        ));
    }
    Ok(lines)
}

/// As [`read_answers`], where scores are answers too.
pub(super) fn read_lines(output: &[u8], inputs: usize, label: Option<&str>) -> Result<Vec<String>, String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(output);
    if malformed {
        return Err("wrote bytes that are not UTF-8 text".into());
    }
    let mut lines: Vec<String> = text.trim_end().lines().map(unquote).collect();
    if let [first, rest @ ..] = &lines[..] {
        let is_name = HEADERS.into_iter().chain(label).any(|name| name.eq_ignore_ascii_case(first));
        // A label may equal its column's name, as `fraud` does. With the right count it is then no header.
        let may_be_label = lines.len() == inputs && (inputs == 1 || label == Some(first));
        if is_name && !may_be_label && !rest.contains(first) {
            lines.remove(0);
        }
    }
    if lines.len() != inputs {
        return Err(wrong_count(&lines, inputs));
    }
    if let Some(at) = lines.iter().position(String::is_empty) {
        return Err(format!("wrote an empty line in place of label {}", at + 1));
    }
    if let Some(line) = lines.iter().find(|line| line.contains(|c: char| c.is_control() && c != '\t')) {
        return Err(format!(
            "wrote {}, which has control characters; logs belong on standard error",
            quoted(line)
        ));
    }
    Ok(lines)
}

/// A label may be quoted as a field of CSV.
fn unquote(line: &str) -> String {
    let line = line.trim();
    let inner = line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let field = inner.filter(|inner| !inner.replace("\"\"", "").contains('"'));
    field.map_or_else(|| line.to_owned(), |field| field.replace("\"\"", "\"").trim().to_owned())
}

/// One or more numbers with a fraction among them, such as `0.83` or `[0.17, 0.83]`.
fn is_score(line: &str) -> bool {
    // A fraction has a point or a negative exponent.
    if !line.contains(['.', '-']) {
        return false;
    }
    let parts = line.split([',', ';', ' ', '\t', '[', ']', '(', ')']).filter(|part| !part.is_empty());
    let mut fractions = parts.map(|part| part.parse().ok().map(|number: f64| number.fract().abs() > 0.0));
    fractions.fold_options(false, |any, fraction| any || fraction).unwrap_or(false)
}

fn wrong_count(lines: &[String], inputs: usize) -> String {
    let counted = format!("wrote {} lines for {inputs} inputs", lines.len());
    if lines.len() < inputs {
        return format!("{counted}; it must write one label for each row below the header");
    }
    // Labels repeat, and chatter tends to be long and new.
    let counts = lines.iter().counts();
    let odd = lines.iter().enumerate().min_by_key(|(_, line)| (counts[line], std::cmp::Reverse(line.len())));
    let example = odd.map_or(String::new(), |(at, line)| format!(" (line {} is {})", at + 1, quoted(line)));
    format!(
        "{counted}{example}; it must write only labels, with no header or answer for ours, and logs to standard error"
    )
}
