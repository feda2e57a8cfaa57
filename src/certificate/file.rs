//! `certificate.json`: the predicates, cells, limits and steps.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use paretree_model::{Cells, Feature, Label, Limits, Loss};
use serde::{Deserialize, Serialize};

use super::verdict::{Checked, rejected, require};
use super::{FORMAT, Steps};
use crate::limits;
use crate::predicate::{Ladder, Merged, Vocabulary};

pub(super) const MANIFEST: &str = "certificate.json";
pub(super) const MAX_BYTES: u64 = 256 << 20;
/// Sums up to this are exact as the floats of a report.
pub(super) const MAX_TOTAL: u64 = 1 << 50;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Certificate {
    pub format: u32,
    /// The version that drew the page and the pictures beside it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drawn_by: Option<String>,
    pub labels: Vec<String>,
    pub limits: Vec<Limits>,
    pub steps: Steps,
    pub features: Vec<Ladder>,
    /// Sorted, so that they tell nothing of the order of the rows.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Cell {
    /// Its level in each feature.
    pub levels: Vec<u32>,
    /// The samples with each label that it has, by rising label.
    pub counts: Vec<(Label, u64)>,
    /// Its weight and votes, where they are not its counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weighted: Option<(Loss, Vec<(Label, Loss)>)>,
}

/// The cells of merged samples, with the statistics that the measure gave them.
pub(super) fn cells(merged: &Merged, measured: &Cells) -> Vec<Cell> {
    let cell = |at: usize| {
        let (counted, (weight, votes)) = (&merged.cells, (measured.weight(at), measured.votes(at)));
        let is_weighted = (weight, votes) != (counted.weight(at), counted.votes(at));
        Cell {
            levels: merged.features.iter().map(|feature| feature.codes[at]).collect(),
            counts: counted.votes(at).to_vec(),
            weighted: is_weighted.then(|| (weight, votes.to_vec())),
        }
    };
    let mut cells: Vec<_> = (0..merged.cells.len()).map(cell).collect();
    cells.sort_unstable();
    cells
}

/// Opens a file of a folder that anyone may have made: a link could lead anywhere, and a pipe never end.
pub(super) fn open_plain(path: &Path, most: u64) -> Checked<io::Take<File>> {
    let unreadable = |cause| rejected(format!("cannot read {}: {cause}", path.display()));
    let found = fs::symlink_metadata(path).map_err(unreadable)?;
    require!(found.is_file(), "{} is not a plain file", path.display());
    require!(found.len() <= most, "{} is over the limit of {} MiB", path.display(), most >> 20);
    Ok(File::open(path).map_err(unreadable)?.take(most))
}

impl Certificate {
    /// Reads the one in a folder. What it returns is well formed, but not yet known to be true.
    pub fn read(folder: &Path) -> Checked<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u64,
        }
        let damaged = |cause: &dyn std::error::Error| rejected(format!("{MANIFEST} is damaged: {cause}"));
        let mut bytes = Vec::new();
        open_plain(&folder.join(MANIFEST), MAX_BYTES)?.read_to_end(&mut bytes).map_err(|e| damaged(&e))?;
        let Header { format } = serde_json::from_slice(&bytes).map_err(|e| damaged(&e))?;
        require!(
            format == u64::from(FORMAT),
            "the certificate has format {format}, and this version checks only format {FORMAT}; \
             use the version of paretree that made it"
        );
        let certificate: Self = serde_json::from_slice(&bytes).map_err(|e| damaged(&e))?;
        require!(certificate.labels.len() <= limits::LABELS, "the certificate has too many labels");
        for (at, feature) in certificate.features.iter().enumerate() {
            feature.check().map_err(|cause| rejected(format!("feature {at} of the certificate: {cause}")))?;
        }
        certificate.check_cells()?;
        Ok(certificate)
    }

    fn check_cells(&self) -> Checked {
        let are_votes = |votes: &[(Label, u64)], most: u64| {
            votes.is_sorted_by(|a, b| a.0 < b.0)
                && votes.iter().all(|vote| vote.0.index() < self.labels.len() && (1..=most).contains(&vote.1))
        };
        let mut total = 0;
        for (at, Cell { levels, counts, weighted }) in self.cells.iter().enumerate() {
            require!(
                levels.len() == self.features.len()
                    && levels.iter().zip(&self.features).all(|(&level, of)| level < of.predicate.arity())
                    && !counts.is_empty()
                    && are_votes(counts, MAX_TOTAL)
                    && weighted
                        .iter()
                        .all(|(weight, votes)| *weight <= MAX_TOTAL && are_votes(votes, *weight)),
                "cell {at} of the certificate is impossible"
            );
            total += self.cells[at].samples().max(weighted.as_ref().map_or(0, |weighted| weighted.0));
            require!(total <= MAX_TOTAL, "the certificate's counts are impossible");
        }
        Ok(())
    }

    /// The weight of all cells.
    pub fn weight(&self) -> u64 {
        self.cells
            .iter()
            .map(|cell| cell.weighted.as_ref().map_or(cell.samples(), |weighted| weighted.0))
            .sum()
    }

    pub fn vocabulary(&self) -> Vocabulary {
        Vocabulary::from_ladders(self.features.clone())
    }

    /// The cells as the engines see them.
    pub fn merged(&self) -> Merged {
        let feature = |(at, Ladder { kind, predicate }): (usize, &Ladder)| Feature {
            kind: *kind,
            levels: predicate.arity(),
            cost: predicate.cost,
            codes: self.cells.iter().map(|cell| cell.levels[at]).collect(),
        };
        let mut cells = Cells::new(self.labels.len());
        for cell in &self.cells {
            match &cell.weighted {
                Some((weight, votes)) => cells.push(cell.samples(), *weight, votes),
                None => cells.push_counts(&cell.counts),
            }
        }
        let features = self.features.iter().enumerate().map(feature).collect();
        Merged { features, cells, cell_of_row: Vec::new() }
    }
}

impl Cell {
    pub fn samples(&self) -> u64 {
        self.counts.iter().map(|count| count.1).sum()
    }
}
