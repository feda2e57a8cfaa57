//! A simulator that is a long-lived program. A batch is one line of JSON, and so are its answers.

use std::sync::Mutex;

use paretree_model::{Budget, lock};
use serde_json::Value;

use super::{Batch, Config, Simulator, Status, record_answers};
use crate::process::{Dialogue, Program};
use crate::spec::Scalar;
use crate::table::quoted;
use crate::{Error, Result};

/// No number or status needs more bytes.
const VALUE_BYTES: usize = 1_000;

/// It starts a copy of the program whenever all the others are busy.
pub(super) struct Command {
    program: Program,
    actions: Vec<Scalar>,
    idle: Mutex<Vec<Dialogue>>,
}

impl Command {
    pub fn new(config: &Config) -> Result<Self> {
        let Some(table) = &config.spec.simulator else {
            return Err(Error::Input("the spec needs a [simulator] table with a `command`".into()));
        };
        let (words, folder) = (table.command.words()?, config.folder.clone());
        let program = Program { role: "the simulator", words, folder, timeout: config.timeout };
        let actions = config.spec.actions.iter().map(|action| action.value().clone()).collect();
        Ok(Self { program, actions, idle: Mutex::default() })
    }
}

impl Simulator for Command {
    fn step(&self, state: &mut [f64], action: usize) -> Result<Status> {
        <dyn Simulator>::step_by_batch(self, state, action)
    }

    fn is_slow(&self) -> bool {
        true
    }

    fn step_batch(&self, batch: &mut Batch, budget: &Budget) -> Result<()> {
        let requests: Vec<_> =
            batch.requests().map(|(state, action)| (state, &self.actions[action])).collect();
        let mut line = serde_json::to_vec(&requests).expect("JSON can always be written to memory");
        line.push(b'\n');
        let most_bytes = (batch.states.len() + batch.actions.len() + 100) * VALUE_BYTES;
        let idle = lock(&self.idle).pop();
        let mut dialogue = idle.map_or_else(|| Dialogue::start(&self.program), Ok)?;
        let answers = read(dialogue.ask(&line, most_bytes, budget)?);
        answers
            .and_then(|answers| record_answers(batch, &answers))
            .map_err(|cause| dialogue.failure(&cause))?;
        lock(&self.idle).push(dialogue);
        Ok(())
    }

    fn fingerprint(&self) -> Option<String> {
        Some(self.program.fingerprint())
    }
}

impl Drop for Command {
    fn drop(&mut self) {
        Dialogue::close(std::mem::take(&mut lock(&self.idle)));
    }
}

fn read(line: &[u8]) -> Result<Vec<(Vec<f64>, String)>, String> {
    serde_json::from_slice(line).map_err(|_| {
        let text = String::from_utf8_lossy(line);
        // JSON has no such numbers: Python spells them out, and others write null.
        let patched = ["-Infinity", "Infinity", "NaN"].iter().fold(text.to_string(), |text, word| text.replace(word, "null"));
        let has_null = |answer: &Value| answer[0].as_array().is_some_and(|state| state.contains(&Value::Null));
        match serde_json::from_str::<Vec<Value>>(&patched) {
            Ok(answers) if answers.iter().any(has_null) => "gave a state with NaN or an infinite number".to_owned(),
            _ => format!(
                "wrote {}, which is not a JSON list of [state, status] pairs; send all else to standard error",
                quoted(text.trim_end())
            ),
        }
    })
}
