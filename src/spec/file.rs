//! Reads a spec from TOML, and lays flags over it.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Serialize;
use toml::{Table, Value};

use super::{Spec, schema};
use crate::table::{quoted, suggestion};
use crate::{Error, Result, limits};

impl Spec {
    /// Reads a spec file. Its paths become relative to the working folder.
    pub fn read(path: &Path) -> Result<Self> {
        let mut spec = Self::parse(&read_text(path)?).map_err(|error| in_file(path, error))?;
        let folder = path.parent().unwrap_or(Path::new(""));
        for path in [&mut spec.data.data, &mut spec.sampling.test, &mut spec.output.out].into_iter().flatten()
        {
            if path != Path::new("-") {
                *path = folder.join(&*path);
            }
        }
        Ok(spec)
    }

    /// From the text of a spec.
    pub fn parse(text: &str) -> Result<Self> {
        Self::from_table(parse_table(text)?)
    }

    /// From keys and values. An unknown key is an error.
    pub fn from_table(mut table: Table) -> Result<Self> {
        table.iter_mut().for_each(|(_, value)| dates_to_text(value));
        let spec: Self = table.clone().try_into().map_err(|error| locate(&table, &error))?;
        // Flattened groups pass over keys that they do not know, so those are the ones that got lost.
        let kept = to_table(&spec)?;
        table.keys().filter(|key| !kept.contains_key(*key)).try_for_each(|key| check_key(key))?;
        Ok(spec)
    }

    /// This spec, with every option that `flags` gives taken from there.
    pub fn overlaid(&self, flags: &Self) -> Result<Self> {
        Self::from_table(with_flags(self, flags)?)
    }
}

fn to_table(spec: &impl Serialize) -> Result<Table> {
    Table::try_from(spec).map_err(|error| Error::Input(format!("an option cannot be stored: {error}")))
}

/// The text of a spec file.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(limits::ROW_BYTES as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(Error::reading(path))? > limits::ROW_BYTES {
        return Err(in_file(path, format!("a spec may have at most {} MiB", limits::ROW_BYTES >> 20)));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        return Err(in_file(path, "this is not UTF-8 text; save it as UTF-8"));
    }
    Ok(text.into_owned())
}

fn in_file(path: &Path, cause: impl Display) -> Error {
    Error::Input(format!("{}: {cause}", path.display()))
}

/// The keys and values of TOML text. An error names its line.
pub(crate) fn parse_table(text: &str) -> Result<Table> {
    text.parse().map_err(|error: toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start));
        let place = before.map_or(String::new(), |before| format!("line {}: ", before.split('\n').count()));
        Error::Input(format!("{place}{}", error.message()))
    })
}

/// The keys of a spec, under those that `flags` gives. A value that it has by default was not given.
pub(crate) fn with_flags<S: Default + Serialize>(spec: &S, flags: &S) -> Result<Table> {
    let (mut table, mut given, unset) = (to_table(spec)?, to_table(flags)?, to_table(&S::default())?);
    given.retain(|key, value| unset.get(key) != Some(&*value));
    overlay(&mut table, given);
    Ok(table)
}

fn overlay(under: &mut Table, over: Table) {
    for (key, value) in over {
        match (under.get_mut(&key), value) {
            (Some(Value::Table(under)), Value::Table(over)) => overlay(under, over),
            (_, value) => drop(under.insert(key, value)),
        }
    }
}

/// TOML lets a date go without quotes, and it means the same.
fn dates_to_text(value: &mut Value) {
    match value {
        Value::Datetime(date) => *value = Value::String(date.to_string()),
        Value::Array(items) => items.iter_mut().for_each(dates_to_text),
        Value::Table(table) => table.iter_mut().for_each(|(_, value)| dates_to_text(value)),
        _ => {}
    }
}

/// Flattened groups also lose the key of a wrong value, so each key is tried alone.
fn locate(table: &Table, error: &toml::de::Error) -> Error {
    let fails = |key: &String, value: &Value| {
        Table::from_iter([(key.clone(), value.clone())]).try_into::<Spec>().err()
    };
    let Some((key, value, error)) =
        table.iter().find_map(|(key, value)| Some((key, value, fails(key, value)?)))
    else {
        return Error::Input(error.message().to_owned());
    };
    let tables = value.as_array().into_iter().flatten().take_while(|item| item.is_table());
    let place =
        match tables.into_iter().position(|item| fails(key, &Value::Array(vec![item.clone()])).is_some()) {
            Some(position) => format!("[[{key}]] number {}", position + 1),
            None => format!("`{key}`"),
        };
    Error::Input(format!("{place}: {}", plain_words(error.message())))
}

/// A message of serde's, without Rust's names for types.
pub(crate) fn plain_words(message: &str) -> String {
    if let Some((key, known)) = message.strip_prefix("unknown field `").and_then(|rest| rest.split_once('`'))
    {
        let help = suggestion(key, known.split('`').skip(1).step_by(2)).filter(|_| !is_known(key));
        let misplaced = is_known(key).then(|| "; move it above the first line in square brackets".into());
        return format!("unknown key {}{}", quoted(key), help.or(misplaced).unwrap_or(known.into()));
    }
    let whole = "a whole number that is not negative";
    let types =
        [("u32", whole), ("u64", whole), ("usize", whole), ("f64", "a number"), ("a sequence", "a list")];
    let reworded = |(name, words)| {
        Some(format!("{}expected {words}", message.strip_suffix(name)?.strip_suffix("expected ")?))
    };
    types.into_iter().find_map(reworded).unwrap_or_else(|| message.to_owned())
}

fn keys() -> Vec<String> {
    let properties = schema().get("properties").and_then(|value| value.as_object().cloned());
    properties.into_iter().flatten().map(|(key, _)| key).collect()
}

fn is_known(key: &str) -> bool {
    keys().iter().any(|known| known == key)
}

fn check_key(key: &str) -> Result<()> {
    if is_known(key) {
        return Ok(());
    }
    let help = suggestion(key, keys().iter().map(String::as_str));
    let help = help.unwrap_or_else(|| "; a key has the name of its flag, as in max_size".into());
    Err(Error::Input(format!("unknown key {}{help}", quoted(key))))
}
