//! A model as an SQLite query.
//!
//! Each value is read by way of its text, so a table that was imported from CSV, with numbers as text
//! and blanks for missing values, gives the same answers as a typed one with nulls.

use itertools::Itertools;

use super::program::{Input, Outcome, Program};
use super::syntax::{Syntax, infix_or};
use crate::predicate::{Binary, Unary};
use crate::render::put;
use crate::table::ColumnType;
use crate::{Error, Result};

/// Stops SQLite from pasting a stage into each place that uses it, which multiplies with shared nodes.
const ONCE: &str = "LIMIT 1 OFFSET 0";

pub(super) fn query(program: &Program) -> Result<String> {
    // Each stage adds columns to the one before it.
    let mut stages = vec![program.inputs.iter().map(|input| value(program, input)).collect_vec()];
    stages.push(
        program
            .derived
            .iter()
            .map(|(name, formula)| format!("{} AS {name}", Sql::formula(program, formula)))
            .collect(),
    );
    stages.extend(program.steps.iter().map(|(name, step)| vec![format!("{} AS {name}", outcome(step, 4))]));
    stages.retain(|columns| !columns.is_empty());

    let out = &mut format!("-- {}\nSELECT inputs.*, (\n", program.title);
    for (index, columns) in stages.iter().enumerate() {
        let columns = columns.join(",\n    ");
        match index {
            0 => put!(out, "  WITH stage_1 AS (SELECT\n    {columns}\n    {ONCE}\n  )"),
            _ => put!(
                out,
                ", stage_{} AS (SELECT *,\n    {columns}\n    FROM stage_{index} {ONCE}\n  )",
                index + 1
            ),
        }
    }
    put!(out, "\n  SELECT {}\n", outcome(&program.body, 2));
    if !stages.is_empty() {
        put!(out, "  FROM stage_{}\n", stages.len());
    }
    out.push_str(") AS prediction\nFROM inputs;\n");
    if out.contains('\0') {
        return Err(Error::Input("a name or label holds a NUL character, which SQL cannot express".into()));
    }
    Ok(std::mem::take(out))
}

fn value(program: &Program, Input { column, variable, kind }: &Input) -> String {
    let column = format!("inputs.\"{}\"", column.replace('"', "\"\""));
    let text = format!("TRIM(CAST({column} AS TEXT))");
    // CAST would make a number of any text. A bad JSON path is a way to stop with a message instead.
    let if_present = |number: &str| {
        [
            format!("CASE WHEN COALESCE({text}, '') IN ({}) THEN NULL", Sql::texts(&program.missing)),
            format!("WHEN CAST({number} AS REAL) = {number} THEN CAST({number} AS REAL)"),
            format!("ELSE JSON_EXTRACT('{{}}', 'unreadable value: ' || {text}) END"),
        ]
        .join("\n      ")
    };
    let value = match kind {
        ColumnType::Number => if_present(&column),
        ColumnType::Date => if_present(&format!("REPLACE(SUBSTR({text}, 1, 10), '-', '')")),
        ColumnType::Category => text.clone(),
        // SQLite stores TRUE and FALSE as the integers 1 and 0.
        ColumnType::Boolean => {
            format!(
                "CASE WHEN TYPEOF({column}) = 'integer' THEN IIF({column}, 'true', 'false') ELSE LOWER({text}) END"
            )
        }
    };
    format!("{value} AS {variable}")
}

fn outcome(part: &Outcome, indent: usize) -> String {
    match part {
        Outcome::Label(label) => Sql::text(label),
        Outcome::Number(text) | Outcome::Step(text) => text.clone(),
        Outcome::Vote(members, ties) => {
            let votes =
                |answer: &String| members.iter().map(|member| format!("({member} = {answer})")).join(" + ");
            let most = members.iter().map(votes).join(&format!(",\n{:indent$}    ", ""));
            let out = &mut format!("CASE MAX(\n{0:indent$}    {most}\n{0:indent$}  )\n", "");
            for label in ties.iter().map(|label| Sql::text(label)) {
                put!(out, "{:indent$}  WHEN {} THEN {label}\n", "", votes(&label));
            }
            format!("{out}{:indent$}END", "")
        }
        Outcome::First(cases, otherwise) => {
            let out = &mut String::from("CASE\n");
            for (check, then) in cases {
                put!(out, "{:indent$}  WHEN {} THEN {}\n", "", Sql::check(check), outcome(then, indent + 2));
            }
            format!("{out}{0:indent$}  ELSE {1}\n{0:indent$}END", "", outcome(otherwise, indent + 2))
        }
    }
}

struct Sql;

impl Syntax for Sql {
    const AND: &str = " AND ";
    const OR: &str = " OR ";
    const EQUALS: &str = "=";
    const FALSE: &str = "1 = 0";

    fn text(text: &str) -> String {
        let mut quoted = String::from("'");
        for character in text.chars() {
            match character {
                '\'' => quoted.push_str("''"),
                // A terminal would obey it, and to some other databases a backslash escapes the closing quote.
                _ if character.is_control() || character == '\\' => {
                    put!(&mut quoted, "' || char({}) || '", u32::from(character))
                }
                _ => quoted.push(character),
            }
        }
        quoted + "'"
    }

    fn present(variable: &str) -> String {
        format!("{variable} IS NOT NULL")
    }

    fn one_of(variable: &str, texts: &str) -> String {
        format!("{variable} IN ({texts})")
    }

    fn not(check: &str) -> String {
        format!("NOT COALESCE({check}, 0)")
    }

    fn count(check: &str) -> String {
        format!("COALESCE({check}, 0)")
    }

    fn unary(operation: Unary, operand: &str) -> String {
        match operation {
            Unary::Negate => format!("-{operand}"),
            Unary::Abs => format!("ABS({operand})"),
            Unary::Sqrt => format!("SQRT({operand})"),
        }
    }

    fn binary(operation: Binary, left: &str, right: &str) -> String {
        infix_or(operation, ["MIN", "MAX"], left, right)
    }

    /// SQLite already gives null for a division by zero and for the root of a negative number.
    fn finite(value: &str) -> String {
        format!("NULLIF(NULLIF({value}, 9e999), -9e999)")
    }
}
