//! What a cluster's workers are told.

use std::sync::Arc;

use paretree::explain::Job;
use paretree::model::Budget;
use paretree::parts::{Cluster, Search};
use paretree::spec::{Config, Spec};
use paretree::{Error, Result};

use crate::fixture::{Folder, HOOK, INPUTS};

/// Ends the run with the text of its first call.
struct Echo;

impl Cluster for Echo {
    fn threads(&self) -> Result<usize> {
        Ok(1)
    }

    fn search(&self, _: Arc<Search>) -> Result<()> {
        Ok(())
    }

    fn call(&self, call: String, _: &Budget) -> Result<Vec<String>> {
        Err(Error::System(call))
    }
}

#[test]
fn an_endless_timeout_stays_endless() {
    let folder = Folder::empty();
    let spec = format!("timeout = inf\nout = {:?}\n{HOOK}{INPUTS}", folder.path("out"));
    let config = Config::new(Spec::parse(&spec).unwrap()).unwrap();
    let call = Job::new(&config).cluster(&Echo, None).explain().unwrap_err().to_string();
    let call: serde_json::Value = serde_json::from_str(&call).unwrap();
    assert_eq!(call["options"]["timeout"], f64::MAX);
}
