//! The forms in which a spec may write a value.

use std::fmt;

use schemars::JsonSchema;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};

/// A value that may be written with or without quotes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a text, a number or a boolean")]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Scalar {
    Boolean(bool),
    Integer(i64),
    Float(f64),
    Text(String),
}

/// A flag's value is taken as it is written.
impl From<String> for Scalar {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boolean(flag) => flag.fmt(out),
            Self::Integer(number) => number.fmt(out),
            Self::Float(number) => write!(out, "{number:?}"),
            Self::Text(text) => text.fmt(out),
        }
    }
}

/// A list, whose brackets may be left out around a single item.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

impl<T> OneOrMany<T> {
    /// The items.
    pub fn as_slice(&self) -> &[T] {
        match self {
            Self::One(item) => std::slice::from_ref(item),
            Self::Many(items) => items,
        }
    }
}

/// By hand, because an untagged enum would hide what is wrong with an item.
impl<'de, T: DeserializeOwned> Deserialize<'de> for OneOrMany<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let value = toml::Value::deserialize(from)?;
        let found =
            if value.is_array() { value.try_into().map(Self::Many) } else { value.try_into().map(Self::One) };
        found.map_err(|error| D::Error::custom(error.message()))
    }
}

/// For `deserialize_with`: one item or a list.
pub(super) fn items<'de, D: Deserializer<'de>, T: Clone + DeserializeOwned>(
    from: D,
) -> Result<Vec<T>, D::Error> {
    Ok(OneOrMany::deserialize(from)?.as_slice().to_vec())
}

/// For `deserialize_with`: one text or a list, with or without quotes.
pub(crate) fn texts<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Ok(items(from)?.iter().map(Scalar::to_string).collect())
}

/// For `with`: repeated `NAME=VALUE` flags are a table in a spec.
pub(super) mod pairs {
    use std::collections::BTreeMap;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer, T: Serialize>(pairs: &[(String, T)], to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(pairs.iter().map(|(name, value)| (name, value)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
        from: D,
    ) -> Result<Vec<(String, T)>, D::Error> {
        Ok(BTreeMap::deserialize(from)?.into_iter().collect())
    }
}
