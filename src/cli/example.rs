//! `paretree example`.

use std::fs;
use std::path::Path;

use super::Printer;
use crate::{Error, Result};

const SPEC: &str = "explain.toml";
const FILES: [(&str, &str); 3] = [
    (SPEC, include_str!("../../examples/loan/explain.toml")),
    ("model.py", include_str!("../../examples/loan/model.py")),
    ("weights.json", include_str!("../../examples/loan/weights.json")),
];

pub(super) fn write(folder: &Path, printer: &Printer) -> Result<()> {
    for (name, content) in FILES {
        let path = folder.join(name);
        if path.exists() && !fs::read(&path).is_ok_and(|found| found == content.as_bytes()) {
            return Err(Error::Input(format!(
                "{} exists and differs from the example; name another folder",
                path.display()
            )));
        }
    }
    fs::create_dir_all(folder).map_err(Error::writing(folder))?;
    for (name, content) in FILES {
        let path = folder.join(name);
        fs::write(&path, content).map_err(Error::writing(&path))?;
    }
    let [spec, out] = [SPEC, "out"].map(|name| {
        let path = folder.join(name).display().to_string();
        shlex::try_quote(&path).map_or_else(|_| path.clone(), Into::into)
    });
    printer.note(&format!("Wrote a neural network that decides on loans. Explain it with:\n  paretree explain {spec} --out {out}"));
    Ok(())
}
