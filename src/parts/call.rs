//! The command hook, run on a worker.

use std::path::PathBuf;

use paretree_model::Budget;
use serde::{Deserialize, Serialize};

use super::{Cluster, from_json};
use crate::blackbox::{Batch, BlackBox, Hook};
use crate::spec::{Config, SamplingOptions};
use crate::table::{Column, Table, Values};
use crate::{Error, Result};

/// A command that runs on a cluster, whose machines have it in the same folder.
pub(crate) struct RemoteHook<'a> {
    pub cluster: &'a dyn Cluster,
    pub config: &'a Config,
    pub local: &'a Hook,
}

#[derive(Serialize, Deserialize)]
struct Call {
    options: SamplingOptions,
    folder: PathBuf,
    label: Option<String>,
    is_numeric: bool,
    /// The name of each column, and its fields as they were written.
    columns: Vec<(String, Vec<String>)>,
}

impl BlackBox for RemoteHook<'_> {
    fn label(&self, batch: Batch, budget: &Budget) -> Result<Vec<String>> {
        let Config { sampling, folder, label, .. } = self.config;
        let fields = |column: &Column| batch.rows.iter().map(|&row| column.field(row).into_owned()).collect();
        // JSON has no infinity, and would turn it into the default.
        let timeout = sampling.timeout.map(|seconds| seconds.min(f64::MAX));
        let call = Call {
            options: SamplingOptions { timeout, ..sampling.clone() },
            folder: std::path::absolute(folder).map_err(Error::reading(folder))?,
            label: label.clone(),
            is_numeric: self.config.measure.is_numeric(),
            columns: batch.table.columns.iter().map(|column| (column.name.clone(), fields(column))).collect(),
        };
        let call = serde_json::to_string(&call).map_err(|error| Error::Input(error.to_string()))?;
        self.cluster.call(call, budget)
    }

    fn fingerprint(&self) -> Option<String> {
        self.local.fingerprint()
    }
}

/// Runs the command of a [`Cluster::call`] here, and gives its labels.
pub fn answer(call: &str, budget: &Budget) -> Result<Vec<String>> {
    let Call { options, folder, label, is_numeric, columns } = from_json(call)?;
    let command = options.black_box_command().ok_or(Error::System("the call has no command".into()))?;
    let rows: Vec<usize> = (0..columns.first().map_or(0, |column| column.1.len())).collect();
    let column = |(name, fields): &(String, Vec<String>)| {
        Column::new(name, Values::Categories(fields.iter().map(String::as_str).collect()))
    };
    let table = Table { columns: columns.iter().map(column).collect(), rows: rows.len() };
    let hook = Hook::new(command, &folder, label.as_deref(), &options)?.taking_numbers(is_numeric);
    hook.label(Batch { table: &table, rows: &rows, from_pool: false }, budget)
}
