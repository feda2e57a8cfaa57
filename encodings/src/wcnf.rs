//! A problem as a file for any MaxSAT solver.

use std::fmt;
use std::io::{self, BufWriter, Write};

use paretree_model::{Budget, Loss, Problem};
use rustsat::types::Lit;

use crate::{Encoding, Halt, Objective, TooLarge};

/// Why no whole file was written.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub enum WcnfError {
    /// The problem was refused, and nothing was written.
    TooLarge(TooLarge),
    /// Writing failed.
    Io(io::Error),
}

/// Writes the search for the least loss within the problem's limits, in the WCNF format of the MaxSAT
/// Evaluations since 2022. The least loss is the optimum plus the `floor` that a comment gives.
pub fn write_wcnf(problem: &Problem, out: &mut (impl Write + ?Sized)) -> Result<(), WcnfError> {
    let objective = Objective::new(problem);
    let (mut encoding, failures) = encode(problem, &objective).map_err(|_| WcnfError::TooLarge(TooLarge))?;
    let mut out = BufWriter::new(out);
    let mut write = || {
        let (class, size, cost) = (problem.limits.class.name(), problem.max_size(), problem.max_cost());
        let class = match problem.limits.ensemble {
            1 => class.to_owned(),
            most => format!("vote of at most {most} {class}s"),
        };
        writeln!(out, "c paretree: the best {class} of size at most {size} and cost at most {cost}")?;
        writeln!(
            out,
            "c Its loss (for accuracy, its errors) is the optimum of this instance plus the floor."
        )?;
        writeln!(out, "c floor {}", objective.floor)?;
        encoding.formula.drain(|clause| write_clause(&mut out, "h", clause))?;
        for &(failed, weight) in &failures {
            write_clause(&mut out, weight, &[!failed])?;
        }
        out.flush()
    };
    write().map_err(WcnfError::Io)
}

fn encode<'a>(problem: &'a Problem, objective: &Objective) -> Result<(Encoding<'a>, Vec<(Lit, Loss)>), Halt> {
    let mut encoding = Encoding::new(problem, &Budget::unlimited())?;
    for lit in encoding.cost_at_most(problem.max_cost()) {
        encoding.formula.add([lit]);
    }
    let failures = encoding.failures(&objective.demands)?;
    Ok((encoding, failures))
}

fn write_clause(out: &mut impl Write, weight: impl fmt::Display, clause: &[Lit]) -> io::Result<()> {
    write!(out, "{weight}")?;
    clause.iter().try_for_each(|lit| write!(out, " {}", lit.to_ipasir()))?;
    writeln!(out, " 0")
}
