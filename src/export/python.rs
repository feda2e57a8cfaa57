//! A model as a Python module.

use super::program::{Outcome, Program};
use super::syntax::{Syntax, infix_or};
use crate::predicate::{Binary, Unary};
use crate::render::{put, terminal};
use crate::table::ColumnType;

const READERS: &str = r#"

def text(value):
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip()


def number(value):
    return math.nan if text(value) in MISSING else float(text(value))
"#;

const DATE: &str = r#"

def date(value):
    """An ISO date as the number YYYYMMDD."""
    if text(value) in MISSING:
        return math.nan
    day = datetime.date.fromisoformat(text(value)[:10])
    return day.year * 10000 + day.month * 100 + day.day
"#;

const ARITHMETIC: &str = r#"

def finite(x):
    return x if math.isfinite(x) else math.nan


def divide(x, y):
    return x / y if y != 0 else math.nan


def root(x):
    return math.sqrt(x) if x >= 0 else math.nan


def least(x, y):
    return math.nan if math.isnan(x) or math.isnan(y) else min(x, y)


def greatest(x, y):
    return -least(-x, -y)
"#;

pub(super) fn module(program: &Program) -> String {
    let out = &mut format!("# {}\n\n", program.title);
    let has_dates = program.reads(ColumnType::Date);
    put!(out, "{}import math\n\n", if has_dates { "import datetime\n" } else { "" });
    put!(out, "MISSING = {{{}}}\n{READERS}", Python::texts(&program.missing));
    out.push_str(if has_dates { DATE } else { "" });
    out.push_str(if program.derived.is_empty() { "" } else { ARITHMETIC });
    out.push_str("\n\ndef predict(row):\n");
    out.push_str("    \"\"\"The answer for a mapping from column names to values or their text. None is missing.\"\"\"\n");
    for input in &program.inputs {
        let (reader, after) = match input.kind {
            ColumnType::Number => ("number", ""),
            ColumnType::Date => ("date", ""),
            ColumnType::Category => ("text", ""),
            ColumnType::Boolean => ("text", ".lower()"),
        };
        put!(out, "    {} = {reader}(row[{}]){after}\n", input.variable, Python::text(&input.column));
    }
    for (variable, expression) in &program.derived {
        put!(out, "    {variable} = {}\n", Python::formula(program, expression));
    }
    for (name, step) in &program.steps {
        put!(out, "\n    def {name}():\n");
        outcome(out, step, 8);
    }
    out.push('\n');
    outcome(out, &program.body, 4);
    std::mem::take(out)
}

fn outcome(out: &mut String, part: &Outcome, indent: usize) {
    match part {
        Outcome::Label(label) => put!(out, "{:indent$}return {}\n", "", Python::text(label)),
        Outcome::Number(number) => put!(out, "{:indent$}return {number}\n", ""),
        Outcome::Step(name) => put!(out, "{:indent$}return {name}()\n", ""),
        Outcome::Vote(members, ties) => {
            put!(out, "{:indent$}votes = [{}()]\n", "", members.join("(), "));
            put!(out, "{:indent$}# Of labels with equal votes, the first wins.\n", "");
            put!(out, "{:indent$}return max([{}], key=votes.count)\n", "", Python::texts(ties));
        }
        Outcome::First(cases, otherwise) => {
            for (check, then) in cases {
                put!(out, "{:indent$}if {}:\n", "", Python::check(check));
                outcome(out, then, indent + 4);
            }
            outcome(out, otherwise, indent);
        }
    }
}

struct Python;

impl Syntax for Python {
    const AND: &str = " and ";
    const OR: &str = " or ";
    const EQUALS: &str = "==";
    const FALSE: &str = "False";

    fn text(text: &str) -> String {
        let out = &mut String::from('"');
        for char in text.chars() {
            let mut bytes = [0; 4];
            let plain = &*char.encode_utf8(&mut bytes);
            match char {
                '"' | '\\' => put!(out, "\\{char}"),
                _ if terminal(plain) != plain => put!(out, "\\u{:04x}", u32::from(char)),
                _ => out.push(char),
            }
        }
        format!("{out}\"")
    }

    fn present(variable: &str) -> String {
        format!("not math.isnan({variable})")
    }

    fn one_of(variable: &str, texts: &str) -> String {
        format!("{variable} in {{{texts}}}")
    }

    fn not(check: &str) -> String {
        format!("not ({check})")
    }

    fn count(check: &str) -> String {
        format!("int({check})")
    }

    fn unary(operation: Unary, operand: &str) -> String {
        match operation {
            Unary::Negate => format!("-{operand}"),
            Unary::Abs => format!("abs({operand})"),
            Unary::Sqrt => format!("root({operand})"),
        }
    }

    fn binary(operation: Binary, left: &str, right: &str) -> String {
        match operation {
            Binary::Divide => format!("divide({left}, {right})"),
            _ => infix_or(operation, ["least", "greatest"], left, right),
        }
    }

    fn finite(value: &str) -> String {
        format!("finite({value})")
    }
}
