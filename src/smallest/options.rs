//! The configuration of a job on the table as it is: with every threshold, and no limits or measure.

use serde_json::Value;

use crate::explain::record::drop_unset;
use crate::predicate::Cuts;
use crate::spec::{Config, Spec};
use crate::{Error, Result};

/// Refuses the options that a command would not heed, and makes every threshold the default.
pub(crate) fn settled(config: &Config, command: &str, heeded: &[&str]) -> Result<Config> {
    let Spec { data, models, measure, sampling, output, .. } = config.spec.clone();
    let mut doubtful = Spec { models, measure, sampling, output, ..Spec::default() };
    (doubtful.data.cuts, doubtful.data.predicate) = (data.cuts, data.predicate);
    let mut given = serde_json::json!(doubtful);
    drop_unset(&mut given);
    if let Value::Object(given) = given
        && let Some(key) = given.keys().find(|key| !heeded.contains(&key.as_str()))
    {
        return Err(Error::Input(format!("`{command}` does not take the option `{key}`")));
    }
    let mut config = config.clone();
    if data.cuts.is_none() && config.predicates.is_automatic() {
        (config.spec.data.cuts, config.predicates.cuts) = (Some(Cuts::All), Cuts::All);
    }
    Ok(config)
}
